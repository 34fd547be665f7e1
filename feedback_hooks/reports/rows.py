"""An entry and its events as `status` and `show` give them. This only formats a verdict."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from feedback_hooks.channel.fields import IssueStatus
from feedback_hooks.formats.wording import one_line
from feedback_hooks.ledger.events import Event, Kind
from feedback_hooks.ledger.feedback import HOME, LEDGER, Form
from feedback_hooks.ledger.load import Ledger
from feedback_hooks.ledger.standing import Overall, Reason

PERSON = "person"


class Stage(str, Enum):
    """In the order in which `status` lists them."""

    WRITTEN = "written"
    LOST = "lost"
    INJECTED = "injected"
    TRIAGED = "triaged"
    RULE = "rule"
    RESOLVED = "resolved"
    WITHDRAWN = "withdrawn"
    ARCHIVED = "archived"


STAGE_AFTER = {Kind.RESOLVE: Stage.RESOLVED, Kind.WITHDRAW: Stage.WITHDRAWN, Kind.ACCEPT: Stage.ARCHIVED}


class ThreadEvent(NamedTuple):
    """One thing that was said. `name` is its file's, and `merged` is false while it awaits a merge into home.

    `checked` says whether a `resolve` passed its entry's check. It is None where the entry has none.
    """

    name: str
    kind: str
    text: str
    role: str
    author: str
    tree: str
    time: str
    head: str | None
    after: tuple[str, ...]
    evidence: str | None
    impact: str | None
    merged: bool
    checked: bool | None = None
    from_prompt: bool = False
    to: tuple[str, ...] = ()


class EntryStatus(NamedTuple):
    """`stage` is written, lost, injected, triaged, resolved, withdrawn or archived; or rule, for one in force.

    `issue_status` and `owner` are those of its active issue, if it has one. `answers` has each tree's last answer.
    `waiting_for` names the trees that owe one, and "person" if the next move is a person's. `ref` is what to type
    after `show`. `written` and `author` are None where this clone does not know them.
    """

    id: str
    title: str
    impact: str
    stage: str
    issue: str | None
    issue_status: str | None
    owner: str | None
    open: bool = False
    delivered_to: tuple[str, ...] = ()
    last_event: ThreadEvent | None = None
    answers: tuple[ThreadEvent, ...] = ()
    waiting_for: tuple[str, ...] = ()
    tree: str = ""
    key: str = ""
    ref: str = ""
    written: str | None = None
    settled_by_hand: bool = False
    author: str | None = None
    to: tuple[str, ...] = ()
    shared: bool = False
    check: str | None = None

    @property
    def is_finished(self) -> bool:
        is_settled = self.issue_status in (None, IssueStatus.RESOLVED) and not self.open
        return self.stage == Stage.ARCHIVED and is_settled and not self.waiting_for


def thread_event(ledger: Ledger, event: Event) -> ThreadEvent:
    return ThreadEvent(
        name=event.name,
        kind=event.kind.value,
        text=event.text,
        role=event.role.value,
        author=event.author,
        tree=ledger.places.name_of(event.address),
        time=event.time,
        head=event.head,
        after=event.after,
        evidence=event.evidence,
        impact=event.impact and event.impact.value,
        merged=is_merged(ledger, event),
        checked=event.checked,
        from_prompt=event.from_prompt,
        to=tuple(map(ledger.places.name_of, event.to or ())),
    )


def thread_events(ledger: Ledger, events: Iterable[Event]) -> tuple[ThreadEvent, ...]:
    return tuple(thread_event(ledger, event) for event in events)


def is_merged(ledger: Ledger, event: Event) -> bool:
    """Whether home has a shared event's file. For a private one, whether it has the work of the event's branch."""
    places, home = ledger.places, ledger.places.home
    feedback = ledger.by_key.get(event.key)
    if feedback is None or event.name not in feedback.holders or feedback.is_question:
        return False
    if feedback.is_shared and home.refs:
        return feedback.is_held(event, HOME) or (home.files is not None and feedback.is_held(event, home.files.id))
    if event.tree == home.branch or not home.refs:
        return True
    return event.kind is Kind.RESOLVE and places.home_has_work(event.tree, event.head or "", event.was_uncommitted)


def entry_row(ledger: Ledger, verdict: Overall) -> EntryStatus:
    places, found = ledger.places, verdict.nearest
    feedback = found.feedback
    waiting_for = [tree.name for tree in verdict.waiting]
    if verdict.waits_for_person:
        waiting_for.append(PERSON)
    stage = _stage(verdict)
    origin = feedback.first_event or feedback.kept
    copy = found.copy or feedback.copies.get(found.terms.source)
    # The ledger's copy has the issue as it once was.
    issue = copy.issue if copy and (found.copy or found.terms.source != LEDGER) else None
    return EntryStatus(
        id=found.id,
        title=one_line(found.title),
        impact=found.impact.value,
        stage=stage.value,
        issue=(copy and copy.issue_id) or None,
        issue_status=issue and issue.status.value,
        owner=issue and issue.owner,
        open=verdict.is_open,
        delivered_to=tuple(dict.fromkeys(receipt.tree for receipt in places.receipts.of(feedback))),
        last_event=thread_event(ledger, feedback.events[-1]) if feedback.events else None,
        answers=thread_events(ledger, verdict.answers),
        waiting_for=tuple(waiting_for),
        tree=_source_name(ledger, verdict),
        key=feedback.key,
        ref=ledger.ref(found),
        written=(origin and origin.time) or None,
        settled_by_hand=stage is Stage.RESOLVED and found.reason is Reason.BY_HAND,
        author=(origin and origin.author) or None,
        to=tuple(map(places.name_of, found.terms.to)),
        shared=feedback.is_shared,
        check=found.terms.check and found.terms.check.check,
    )


def _source_name(ledger: Ledger, verdict: Overall) -> str:
    """Where a said entry was said. For a typed one, the nearest tree that holds it."""
    feedback = verdict.nearest.feedback
    holder = next((found.tree for found in verdict.standings if found.copy), None)
    if holder:
        return holder.name
    if HOME in feedback.copies:
        return ledger.places.home.branch
    if feedback.copies.keys() == {LEDGER}:
        kept = feedback.copies[LEDGER]
        branch = next((branch for branch in ledger.places.every_branch if branch.link(kept.key, kept.id)), None)
    else:
        branch = next((place for place in ledger.places.all if place.id in feedback.copies), None)
    if branch:
        return branch.name
    if feedback.kept:
        return ledger.places.name_of(feedback.kept.tree)
    return ledger.places.name_of(next((event.address for event in feedback.events), verdict.nearest.tree.address))


def _stage(verdict: Overall) -> Stage:
    found = verdict.nearest
    copy = found.copy or found.feedback.copies.get(found.terms.source)
    if found.is_rule and found.is_open:
        return Stage.RULE
    if verdict.is_lost:
        return Stage.LOST
    if copy and copy.form is Form.RECORD:
        return Stage.ARCHIVED
    if verdict.is_open:
        if copy and not copy.issue_id:
            return Stage.WRITTEN
        if found.is_answered or (verdict.answers and not verdict.standings[0].is_for_tree):
            return Stage.TRIAGED
        return Stage.INJECTED
    if found.reason in (Reason.TICKED, Reason.EXPIRED):
        return Stage.WITHDRAWN
    if found.settled_by is None or (copy and found.settled_by.kind is Kind.ACCEPT):  # This tree has not archived it.
        return Stage.RESOLVED
    return STAGE_AFTER[found.settled_by.kind]
