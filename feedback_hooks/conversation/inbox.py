"""`inbox`: what awaits a person in any work tree or branch, worst and oldest first."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

from feedback_hooks.channel.fields import Impact, IssueStatus, Owner, impact_rank
from feedback_hooks.channel.questions import Question
from feedback_hooks.channel.threads.event import Event, format_time
from feedback_hooks.channel.threads.rules import State
from feedback_hooks.conversation.lookup import reference_to
from feedback_hooks.conversation.shown import unread_replies
from feedback_hooks.formats.wording import listed, one_line
from feedback_hooks.gates.listing import gate_summaries
from feedback_hooks.overview.assessment import EVERY_TREE, assess, own_subject
from feedback_hooks.overview.coach_entries import is_coachs_turn, is_stall
from feedback_hooks.overview.items import lost_entries
from feedback_hooks.overview.progress import (
    latest_answers,
    resolutions_to_accept,
    settled_by_hand_in,
    trees_with_status,
)
from feedback_hooks.overview.survey import Survey, Topic, survey_of_branches
from feedback_hooks.overview.versions import UNREADABLE, Version
from feedback_hooks.repo.root import Project

_PROGRAM = "feedback-hooks"
# An agent that has asked is waiting, so that ranks with a MAJOR entry.
_AN_AGENT_WAITS = Impact.MAJOR.value


@dataclass(frozen=True)
class InboxItem:
    """`kind` is question, gate, reply, resolution, decision, stall, lost or gone. `command` is what to type.

    `text` is what the agent said or asked, and `title` is the entry's. `time` is None where it is not known.
    """

    kind: str
    id: str
    tree: str
    text: str
    command: str
    impact: str
    title: str = ""
    time: str | None = None
    options: tuple[str, ...] = ()
    merged: bool | None = None


def inbox(project: Project, remote: bool = False) -> list[InboxItem]:
    survey = survey_of_branches(project, remote)
    items = [item for question in survey.questions for item in _of_question(project, question)]
    for version in survey.trees.values():
        try:
            items += [*_gates(survey, version), *_decisions_without_entry(survey, version)]
        except UNREADABLE:
            continue
    namesakes: dict[str, list[Topic]] = {}
    for topic in survey.topics:
        namesakes.setdefault(topic.item.id, []).append(topic)
    for topic in survey.topics:
        if topic.item.state is not State.CLOSED or topic.events:
            items += _of_topic(survey, topic, reference_to(topic, namesakes[topic.item.id]))
    if remote:
        items = [_looking_at_fetched_branches(item) for item in items]
    return sorted(items, key=lambda item: (impact_rank(item.impact), item.time or ""))


def _looking_at_fetched_branches(item: InboxItem) -> InboxItem:
    """A reply is read with `show`, which leaves those out unless it is told. The other commands take them in."""
    if item.kind == "reply":
        return replace(item, command=f"{item.command} --remote")
    return item


def _of_question(project: Project, question: Question) -> Iterator[InboxItem]:
    asked = question.asked
    item = InboxItem("question", question.id, asked.tree, asked.text, "", _AN_AGENT_WAITS, time=asked.time)
    if question.awaits_person:
        yield replace(item, command=f'{_PROGRAM} reply {question.id} "..."', options=question.options)
        return
    for reply in _last_of_each_tree(unread_replies(project, question.id, question.events)):
        command = f"{_PROGRAM} show {question.id}"
        yield replace(_said(item, "reply", reply), command=command, title=asked.title, impact=Impact.QUESTION.value)


def _gates(survey: Survey, version: Version) -> Iterator[InboxItem]:
    for gate in gate_summaries(version.channel.source):
        if gate.done:
            continue
        name = gate.name
        if version is not survey.viewpoint.own:
            name = f"{version.name}:{name}"
        item = InboxItem("gate", gate.name, version.name, gate.text, "", _AN_AGENT_WAITS)
        if gate.opened:
            item = replace(item, time=format_time(gate.opened.timestamp()))
        yield replace(item, command=f"{_PROGRAM} answer {shlex.quote(name)}")


def _decisions_without_entry(survey: Survey, version: Version) -> Iterator[InboxItem]:
    """An agent's own issue has no thread, so the decision goes to it as a new entry."""
    home = survey.viewpoint.home.tip
    for issue in version.channel.state.issues:
        if issue.status is not IssueStatus.DECISION_REQUIRED or issue.feedback_id:
            continue
        if home and version is not survey.viewpoint.home.tree and _is_inherited(survey, version, issue.id, issue.title):
            continue
        name = issue.id or one_line(issue.title)[:40]
        command = f"{_PROGRAM} say --to {shlex.quote(version.name)} {shlex.quote(f'Decision on {name}: ...')}"
        yield InboxItem("decision", issue.id, version.name, issue.title, command, (issue.impact or Impact.MAJOR).value)


def _is_inherited(survey: Survey, version: Version, issue_id: str, title: str) -> bool:
    """Whether the tree only has it because home had. It is then listed once, as home's."""
    base = survey.viewpoint_in(version).merge_base
    if base is None or survey.viewpoint.home.tree is None:
        return False
    undecided = [issue for issue in base.channel.state.issues if issue.status is IssueStatus.DECISION_REQUIRED]
    return any((issue.id, issue.title) == (issue_id, title) for issue in undecided)


def _of_topic(survey: Survey, topic: Topic, ref: str) -> Iterator[InboxItem]:
    entry, ref = topic.item, shlex.quote(ref)
    title = one_line(entry.title)
    item = InboxItem("", entry.id, entry.tree, title, "", entry.impact.value, title)
    if entry.key in survey.viewpoint.kept:
        item = replace(item, time=survey.viewpoint.kept[entry.key].time or None)

    resolutions = resolutions_to_accept(topic)
    if is_coachs_turn(entry.link) and (resolutions or not entry.is_open):
        return
    for event in resolutions:
        merged = topic.needs_no_merge(event)
        yield replace(_said(item, "resolution", event), command=f"{_PROGRAM} accept {ref}", merged=merged)
    replies = unread_replies(survey.project, entry.key, topic.events)
    for reply in _last_of_each_tree(replies):
        if not any(reply.name in event.after for event in resolutions):
            yield replace(_said(item, "reply", reply), command=f"{_PROGRAM} show {ref}")
    if entry.state is State.CLOSED or resolutions:
        return
    tree = settled_by_hand_in(topic)
    if tree:
        by_hand = replace(item, kind="resolution", tree=tree, text="Settled by hand, with no evidence.")
        yield replace(by_hand, command=f"{_PROGRAM} accept {ref}", merged=topic.home in ("", tree))
    if entry.is_open:
        yield from _of_open_topic(survey, topic, item, ref)


def _of_open_topic(survey: Survey, topic: Topic, item: InboxItem, ref: str) -> Iterator[InboxItem]:
    entry = topic.item
    for version in _lost_in(survey, topic):
        command = f"{_PROGRAM} fix"
        if version is not survey.viewpoint.own:
            command += f" --repo-root {shlex.quote(str(version.project.root))}"
        yield replace(item, kind="lost", tree=version.name, command=command)

    person_spoke_last = bool(topic.events) and topic.events[-1].is_persons
    undecided = trees_with_status(topic, IssueStatus.DECISION_REQUIRED)
    if is_stall(entry.link):
        yield replace(item, kind="stall", command=f'{_PROGRAM} resolve {ref} "..."')
    elif undecided and not person_spoke_last:
        yield replace(item, kind="decision", tree=undecided[0], command=f'{_PROGRAM} reply {ref} "..."')
    elif entry.owner is Owner.HUMAN and not undecided:
        yield replace(item, kind="decision", command=f'{_PROGRAM} resolve {ref} "..."')

    gone = _trees_that_have_gone(survey, topic)
    if gone:
        text = f"It is for {listed(gone, 'and')}, which no work tree is called any more."
        yield replace(item, kind="gone", tree=gone[0], text=text, command=f"{_PROGRAM} withdraw {ref}")


def _said(item: InboxItem, kind: str, event: Event) -> InboxItem:
    return replace(item, kind=kind, tree=event.tree, text=event.text, time=event.time)


def _last_of_each_tree(events: list[Event]) -> list[Event]:
    return list({event.tree: event for event in events}.values())


def _lost_in(survey: Survey, topic: Topic) -> list[Version]:
    """The work trees that hold the entry without its issue, or that wrote it and lost it."""
    lost = []
    for version, link in topic.holdings:
        if not version.revision and link.issue is None and not link.unprocessed:
            viewpoint = survey.viewpoint_in(version)
            (item,) = assess(viewpoint, [own_subject(viewpoint, link)])
            if item.lost:
                lost.append(version)
    kept = survey.viewpoint.kept.get(topic.item.key)
    origin = kept and not topic.holdings and survey.trees_by_id.get(kept.tree_id)
    if origin and any(item.key == topic.item.key for item in lost_entries(survey.viewpoint_in(origin))):
        lost.append(origin)
    return lost


def _trees_that_have_gone(survey: Survey, topic: Topic) -> list[str]:
    """Those that it was written in or addressed to in this clone, and that went without answering it."""
    kept = survey.viewpoint.kept.get(topic.item.key)
    if kept is None or topic.item.by_agent:
        return []
    names = {name for tree in survey.trees for name in tree.names} | {EVERY_TREE}
    names |= {event.tree for event in latest_answers(topic)}
    gone = [name for name in topic.item.speaker.deliver_to if name not in names]
    if not topic.holdings and kept.tree_id not in survey.trees_by_id:
        gone.append(kept.tree)
    return list(dict.fromkeys(gone))
