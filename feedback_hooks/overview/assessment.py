"""How an entry stands in one tree: open or not, at which stage, and whether that tree has answered it."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from feedback_hooks.channel.fields import Impact, IssueStatus, Owner, impact_rank, read_impact
from feedback_hooks.channel.files import FEEDBACK, HISTORY, STATE
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.channel.threads.ownership import events_about
from feedback_hooks.channel.threads.rules import (
    State,
    Verdict,
    current_events,
    opening_events,
    verdict,
    without_doubtful_endings,
)
from feedback_hooks.overview.item import Item, Stage
from feedback_hooks.overview.losses import seen_settled, settled_in_history
from feedback_hooks.overview.versions import Version
from feedback_hooks.overview.viewpoint import Conversation, Holding, Viewpoint

EVERY_TREE = "all"
_ANSWERS = (Kind.REPLY, Kind.RESOLVE)


class Subject(NamedTuple):
    """An entry to assess. `here` is this tree's copy, `home` is home's, and `kept` is the local store's."""

    here: Holding | None = None
    home: Holding | None = None
    kept: Holding | None = None

    @property
    def nearest(self) -> Holding:
        holding = self.here or self.home or self.kept
        assert holding is not None
        return holding

    @property
    def speaker(self) -> Holding:
        """Home's words win, unless all that home has left is the issue."""
        if self.home and (self.home.link.entry or self.home.link.record):
            return self.home
        return self.nearest

    @property
    def keys(self) -> tuple[str, ...]:
        """A stored key comes first, since it is the one that a merge will keep."""
        links = [holding.link for holding in self if holding]
        links.sort(key=lambda link: link.key != link.original.stored_key)
        keys = [link.key for link in links] + [key for link in links for key in link.keys]
        return tuple(dict.fromkeys(keys))


def own_subject(viewpoint: Viewpoint, link: Link) -> Subject:
    return Subject(Holding(viewpoint.own, link), viewpoint.counterpart_at_home(link))


def assess(viewpoint: Viewpoint, subjects: Sequence[Subject]) -> list[Item]:
    all_keys = [subject.keys + viewpoint.former_keys(subject.speaker.link) for subject in subjects]
    with_threads = viewpoint.keys_with_threads([key for keys in all_keys for key in keys])
    conversations = [
        _conversation(viewpoint, subject, tuple(key for key in keys if key in with_threads))
        for subject, keys in zip(subjects, all_keys, strict=True)
    ]
    undecided = [
        subject
        for subject, conversation in zip(subjects, conversations, strict=True)
        if verdict(conversation.events, settled_by_hand=False).event is None
    ]
    settled_by_hand = _settled_by_hand(viewpoint, undecided)
    items = []
    for subject, conversation in zip(subjects, conversations, strict=True):
        decided = verdict(conversation.events, subject.keys[0] in settled_by_hand)
        items.append(_item(viewpoint, subject, conversation, decided))
    return items


def _conversation(viewpoint: Viewpoint, subject: Subject, keys: tuple[str, ...]) -> Conversation:
    conversation = viewpoint.conversation(keys)
    events = events_about(subject.speaker.link, conversation.events)
    issue = subject.nearest.link.issue
    if conversation.problems and issue and issue.is_unsettled:
        unreadable = {PurePosixPath(problem.path).stem for problem in conversation.problems}
        events = without_doubtful_endings(events, unreadable)
    return conversation._replace(events=events)


def _settled_by_hand(viewpoint: Viewpoint, undecided: list[Subject]) -> set[str]:
    """The keys of those that are settled in this tree's files or home's. History is read last, for what is missing."""
    settled = {subject.keys[0] for subject in undecided if subject.kept}
    if settled:  # These have left this tree, issue and all.
        settled.intersection_update(seen_settled(viewpoint.project))
    missing: dict[Version, dict[str, Link]] = {}
    missing_keys: dict[Version, set[str]] = {}
    for subject in undecided:
        for version, link in _holdings_that_can_settle(subject):
            if version not in missing_keys and link.issue is None:
                missing_keys[version] = {absent.key for absent in version.channel.links.missing}
            if link.issue is None and link.key in missing_keys[version]:
                missing.setdefault(version, {})[subject.keys[0]] = link
            elif _is_settled(link):
                settled.add(subject.keys[0])
    for version, links in missing.items():
        unexplained = [link for key, link in links.items() if key not in settled]
        finished = _finished_before_deletion(version, unexplained)
        settled.update(key for key, link in links.items() if link.key in finished)
    return settled


def _holdings_that_can_settle(subject: Subject) -> list[Holding]:
    holdings = [holding for holding in (subject.here, subject.home) if holding]
    if subject.here and subject.home and subject.here.version is subject.home.version:
        return holdings[:1]
    if subject.home and _has_resolve(subject.home.version, subject.keys):
        # `resolve` set that Status, not a hand. It answers for other trees only once it is committed.
        return holdings[:-1]
    return holdings


def _has_resolve(version: Version, keys: tuple[str, ...]) -> bool:
    return any(event.kind is Kind.RESOLVE for key in keys for event in version.thread(key).events)


def _is_settled(link: Link) -> bool:
    """With no issue, and none missing, it was withdrawn or its issue went to HISTORY.md."""
    if link.unprocessed:
        return False
    return link.issue is None or link.issue.status.is_settled


def _finished_before_deletion(version: Version, links: list[Link]) -> set[str]:
    if not links:
        return set()
    finished = set()
    if not version.revision:
        finished = set(seen_settled(version.project))
    return finished | settled_in_history(version, [link for link in links if link.key not in finished])


def _item(viewpoint: Viewpoint, subject: Subject, conversation: Conversation, decided: Verdict) -> Item:
    link = subject.nearest.link
    answers = current_events(conversation.events, _ANSWERS)
    own_answers = [event for event in answers if viewpoint.is_own_word(event, conversation)]
    impact = _impact(subject, conversation)
    triaged = _is_triaged(subject, conversation, answers)
    return Item(
        link=link,
        speaker=subject.speaker.link,
        own=subject.here is not None,
        tree=subject.nearest.version.name,
        keys=tuple(dict.fromkeys([*subject.keys, *(event.key for event in conversation.events)])),
        impact=impact,
        owner=_owner(viewpoint, subject),
        state=decided.state,
        stage=_stage(subject, decided, triaged),
        events=conversation.events,
        deciding_event=decided.event,
        answer=_last(own_answers),
        triaged=triaged,
        addressed_here=not {EVERY_TREE, *viewpoint.names}.isdisjoint(subject.speaker.link.deliver_to),
        is_standing=impact is Impact.BLOCKER and _is_resolved_by_others(decided, answers, own_answers),
        place=_place(subject.here),
        ref=link.id or link.key,
        is_at_home=subject.home is not None,
        problems=conversation.problems,
    )


def _last(events: Sequence[Event]) -> Event | None:
    if not events:
        return None
    return events[-1]


def _is_resolved_by_others(decided: Verdict, answers: list[Event], own_answers: list[Event]) -> bool:
    resolves = [event for event in answers if event.kind is Kind.RESOLVE]
    if decided.state is not State.RESOLVED or not resolves:
        return False
    return not any(event.is_persons or event in own_answers for event in resolves)


def _impact(subject: Subject, conversation: Conversation) -> Impact:
    """What the person last gave it. Triage may raise that in its own tree, but cannot lower it."""
    version, link = subject.speaker
    impact = link.impact
    changes = [event for event in opening_events(conversation.events) if event.impact]
    if changes and not _has_applied(version, changes[-1]):
        impact = read_impact(changes[-1].impact or "") or impact
    if subject.here and subject.here.link.issue and subject.here.link.issue.impact:
        raised_to = subject.here.link.issue.impact
        if impact_rank(raised_to) < min(impact_rank(impact), impact_rank(subject.here.link.impact)):
            return raised_to
    return impact


def _has_applied(version: Version, amend: Event) -> bool:
    """Whether the version's entry shows the `amend` already, so that any difference is a later edit."""
    return amend.tree == version.name and any(event.name == amend.name for event in version.thread(amend.key).events)


def _owner(viewpoint: Viewpoint, subject: Subject) -> Owner:
    """Triage may hand an issue to a person. A pull request cannot, by itself."""
    link = subject.nearest.link
    if viewpoint.base and subject.home:
        link = subject.home.link
    if link.issue is None:
        return link.owner
    if link.issue.owner == Owner.HUMAN:
        return Owner.HUMAN
    return Owner.AGENT


def _is_triaged(subject: Subject, conversation: Conversation, answers: list[Event]) -> bool:
    if any(not event.is_persons and event.name in conversation.held for event in answers):
        return True
    if subject.here is None or subject.here.link.issue is None:
        return False
    # A Status that was set before a person spoke again, from another tree, is no answer to them.
    has_heard_all = all(event.name in conversation.held for event in opening_events(conversation.events))
    status = subject.here.link.issue.status
    return has_heard_all and status is not IssueStatus.OPEN and not status.is_settled


def _stage(subject: Subject, decided: Verdict, triaged: bool) -> Stage:
    link = subject.nearest.link
    is_archived = link.entry is None and link.record is not None
    if decided.state is State.OPEN:
        if subject.here and link.issue is None and not link.unprocessed:
            return Stage.LOST
        if is_archived:
            return Stage.ARCHIVED
        if link.unprocessed:
            return Stage.WRITTEN
        if triaged:
            return Stage.TRIAGED
        return Stage.INJECTED
    if is_archived:
        return Stage.ARCHIVED
    if decided.event:
        if decided.event.kind is Kind.WITHDRAW:
            return Stage.WITHDRAWN
        return Stage.RESOLVED
    if link.withdrawn:
        return Stage.WITHDRAWN
    if link.issue and link.issue.status is IssueStatus.DEFERRED:
        return Stage.TRIAGED
    return Stage.RESOLVED


def _place(here: Holding | None) -> str:
    if here is None:
        return ""
    channel, link = here.version.channel, here.link
    if link.issue and not link.unprocessed:
        return f"{channel.file(STATE).path}:{link.issue.start + 1}"
    if link.entry:
        return f"{channel.file(FEEDBACK).path}:{link.entry.start + 1}"
    return f"{channel.file(HISTORY).path}:{link.original.start + 1}"
