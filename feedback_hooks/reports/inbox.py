"""`inbox`: what awaits a person in any work tree or branch, worst and oldest first."""

from collections.abc import Iterator
from typing import NamedTuple

from feedback_hooks.channel.fields import Impact, IssueStatus, Owner, impact_rank
from feedback_hooks.channel.identifiers import feedback_number
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.wording import listed, one_line
from feedback_hooks.gates.paths import gate_summaries
from feedback_hooks.ledger.events import ANSWER_KINDS, PAST_TENSE, Event, format_time, seen_by
from feedback_hooks.ledger.feedback import HOME, Form
from feedback_hooks.ledger.load import Ledger
from feedback_hooks.ledger.places import UNREADABLE, Place, Places
from feedback_hooks.ledger.standing import Overall, Reason, Standing, State, is_settled_by_hand, unread_by_person
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import StrPath
from feedback_hooks.repo.shell_command import shell_word
from feedback_hooks.repo.trees import Tree
from feedback_hooks.reports.presence import NO_CLIENT, presence_in
from feedback_hooks.reports.rows import entry_row, is_merged
from feedback_hooks.reports.rules import breaches
from feedback_hooks.reports.status import load_with_branches

_PROGRAM = "feedback-hooks"
# An agent that has asked is waiting, so that ranks with a MAJOR entry.
_AN_AGENT_WAITS = Impact.MAJOR.value


class InboxItem(NamedTuple):
    """`kind` is question, gate, reply, resolution, decision, stall, lost, gone, broken or prompt.

    `command` is what to type. `text` is what the agent said or asked, and `title` is the entry's. `time` is None where
    it is not known. `key` is set where two entries have one ID.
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
    key: str = ""


def inbox(root: StrPath | None = None, *, remote: bool = False) -> list[InboxItem]:
    """What awaits a person in any work tree or local branch and, with `remote`, any fetched one."""
    return inbox_with_problems(root, remote)[0]


def inbox_with_problems(root: StrPath | None, remote: bool) -> tuple[list[InboxItem], list[Diagnostic]]:
    ledger = load_with_branches(root, remote)
    places = ledger.places
    places.receipts.expect_many(len(ledger.feedback))
    items: list[InboxItem] = []
    for tree in places.work_trees:
        try:
            items += [*_gates(places, tree), *_decisions_without_entry(places, tree)]
        except UNREADABLE:
            continue
    for feedback in ledger.feedback:
        items += _items_of(ledger, ledger.overall(feedback))
    items += _breaches(ledger)
    if remote:  # `show` leaves fetched branches out unless it is told. The other commands take them in.
        items = [item._replace(command=item.command.replace(" show ", " show --remote ")) for item in items]
    return sorted(items, key=lambda item: (impact_rank(item.impact), item.time or "")), ledger.problems


def _breaches(ledger: Ledger) -> Iterator[InboxItem]:
    for key, paths_by_tree in breaches(ledger).items():
        found = ledger.here(ledger.by_key[key])
        for tree, paths in paths_by_tree.items():
            command = f"{_PROGRAM} allow {ledger.ref(found)} --to {shell_word(tree)}"
            text = "\n".join(["An agent has broken this rule in:", *paths])
            yield InboxItem("broken", found.id, tree, text, command, Impact.BLOCKER.value, found.title)


def _gates(places: Places, tree: Tree) -> Iterator[InboxItem]:
    for gate in gate_summaries(places.files_of(tree).channel.source):
        if gate.done:
            continue
        name = gate.name
        if tree != places.here:
            name = f"{tree.name}:{name}"
        item = InboxItem(
            "gate", gate.name, tree.name, gate.text, f"{_PROGRAM} answer {shell_word(name)}", _AN_AGENT_WAITS
        )
        if gate.opened:
            item = item._replace(time=format_time(gate.opened.timestamp()))
        yield item


def _decisions_without_entry(places: Places, tree: Tree) -> Iterator[InboxItem]:
    """An agent's own issue has no thread, so the decision goes to it as a new entry."""
    files = places.files_of(tree)
    for issue in files.channel.state.issues:
        if issue.status is not IssueStatus.DECISION_REQUIRED or issue.feedback_id:
            continue
        if places.home.files not in (None, files) and _is_undecided_in(
            places.ancestor_of(files), issue.id, issue.title
        ):
            continue  # It is listed once, as home's.
        name = issue.id or one_line(issue.title)[:40]
        command = f"{_PROGRAM} say --to {shell_word(tree.name)} {shell_word(f'Decision on {name}: ...')}"
        yield InboxItem("decision", issue.id, tree.name, issue.title, command, (issue.impact or Impact.MAJOR).value)


def _is_undecided_in(place: Place | None, issue_id: str, title: str) -> bool:
    if place is None:
        return False
    undecided = [issue for issue in place.channel.state.issues if issue.status is IssueStatus.DECISION_REQUIRED]
    return any((issue.id, issue.title) == (issue_id, title) for issue in undecided)


def _items_of(ledger: Ledger, verdict: Overall) -> Iterator[InboxItem]:
    found = verdict.nearest
    feedback = found.feedback
    row = entry_row(ledger, verdict)
    item = InboxItem("", row.id, row.tree, row.title, "", row.impact, row.title, row.written)
    ref = row.ref
    if ref != row.id:
        item = item._replace(key=ref)
    elif not feedback.is_question:
        ref = str(feedback_number(ref))
    if feedback.is_question and feedback.first_event and found.awaits_reply:
        asked = feedback.first_event
        item = item._replace(kind="question", text=asked.text, title="", impact=_AN_AGENT_WAITS, options=asked.options)
        yield item._replace(command=f'{_PROGRAM} reply {ref} "..."')
    elif not (verdict.is_coachs_turn and (verdict.resolutions or not verdict.is_open)):
        yield from _answers(ledger, verdict, item, ref)
        if found.state is not State.CLOSED and not verdict.resolutions:
            yield from _settled_by_hand(ledger, verdict, item, ref)
        if verdict.is_open and not verdict.resolutions and not feedback.is_question:
            yield from _of_open_entry(ledger, verdict, item, ref)


def _answers(ledger: Ledger, verdict: Overall, item: InboxItem, ref: str) -> Iterator[InboxItem]:
    """A resolution stays until a person answers it. Other words stay until they have been shown whole."""
    feedback, receipts = verdict.nearest.feedback, ledger.places.receipts

    def said(kind: str, event: Event, command: str) -> InboxItem:
        tree, text = ledger.places.name_of(event.address), event.text
        if event.is_persons:
            text = f"{event.author}: {text}"
        return item._replace(kind=kind, tree=tree, text=text, time=event.time, command=f"{_PROGRAM} {command}")

    resolutions = verdict.resolutions
    if feedback.is_question:
        resolutions = ()
    for event in resolutions:
        yield said("resolution", event, f"accept {ref}")._replace(merged=is_merged(ledger, event))
    unread = unread_by_person(feedback, ())
    if unread:
        unread = unread_by_person(feedback, receipts.shown(feedback))
    if current_role() is Role.PERSON:
        receipts.note_shown(feedback, [event for event in unread if event in resolutions])
    for event in unread:
        if event.kind not in ANSWER_KINDS:
            yield said("prompt", event, f"show {ref}")._replace(
                text=f"A prompt {PAST_TENSE[event.kind]}. {event.text}".strip()
            )
    covered = seen_by(resolutions, feedback.events)
    replies = [event for event in unread if event not in resolutions and event.kind in ANSWER_KINDS]
    replies = [
        event
        for event in replies
        if event.name not in covered or all(event.tree != other.tree for other in resolutions)
    ]
    for event in {event.address: event for event in replies}.values():
        yield said("reply", event, f"show {ref}")


def _settled_by_hand(ledger: Ledger, verdict: Overall, item: InboxItem, ref: str) -> Iterator[InboxItem]:
    """A person's entry, not archived yet, with no event to show for it. Home comes first."""
    feedback, home = verdict.nearest.feedback, ledger.places.home
    by_hand = [found for found in verdict.standings if found.reason is Reason.BY_HAND]
    is_listed = any(
        copy.form is Form.ENTRY
        for place, copy in feedback.copies.items()
        if place in (HOME, verdict.nearest.tree.place)
    )
    if not by_hand or not is_listed or verdict.nearest.terms.by_agent:
        return
    tree = by_hand[0].tree.name
    if is_settled_by_hand(feedback, by_hand[0].tree, HOME):
        tree = home.branch
    item = item._replace(kind="resolution", tree=tree, text="Settled by hand, with no evidence.")
    yield item._replace(command=f"{_PROGRAM} accept {ref}", merged=home.branch in ("", tree))


def _of_open_entry(ledger: Ledger, verdict: Overall, item: InboxItem, ref: str) -> Iterator[InboxItem]:
    found = verdict.nearest
    lost = [other.tree for other in verdict.standings if other.is_lost and other.tree.top]
    for tree in lost:
        command = f"{_PROGRAM} fix"
        if tree != ledger.places.here:
            command += f" --repo-root {shell_word(str(ledger.places.files_of(tree).project.root))}"
        yield item._replace(kind="lost", tree=tree.name, command=command)
    if found.feedback.is_nowhere and not lost:
        text = "No tree or branch has it any more. Reopen it to put it back here, or withdraw it."
        yield item._replace(kind="lost", text=text, command=f'{_PROGRAM} reopen {ref} "..."')
    person_spoke_last = bool(found.feedback.events) and found.feedback.events[-1].is_persons
    undecided = [other.tree.name for other in verdict.standings if _awaits_decision(other)]
    if found.terms.owner is Owner.HUMAN and found.terms.words.coach_report:
        yield item._replace(kind="stall", command=f'{_PROGRAM} resolve {ref} "..."')
    elif undecided and not person_spoke_last:
        yield item._replace(kind="decision", tree=undecided[0], command=f'{_PROGRAM} reply {ref} "..."')
    elif found.is_persons_to_settle and not undecided:
        yield item._replace(kind="decision", command=f'{_PROGRAM} resolve {ref} "..."')
    if verdict.gone:
        names = [ledger.places.name_of(address) for address in verdict.gone]
        text = f"It is for {listed(names, 'and')}, which has gone. Pass it on with `amend --to`, or withdraw it."
        yield item._replace(kind="gone", tree=names[0], text=text, command=f"{_PROGRAM} withdraw {ref}")
    elif found.feedback.first_event and not (found.feedback.is_shared or found.terms.by_agent):
        agents = presence_in(ledger.places, verdict.reaches)
        unserved = [agent.tree for agent in agents if agent.state == NO_CLIENT]
        if unserved and (len(unserved) == len(agents) or (found.terms.to and not found.terms.is_for_every_tree)):
            text = f"No client is set up in {listed(unserved)}, so no agent there will get it. Run `setup` there."
            yield item._replace(kind="gone", tree=unserved[0], text=text, command=f"{_PROGRAM} setup")


def _awaits_decision(found: Standing) -> bool:
    issue = found.copy and found.copy.issue
    return found.is_open and issue is not None and (issue.is_put_off or issue.status is IssueStatus.DECISION_REQUIRED)
