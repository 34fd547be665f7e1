"""An entry and its events as `status` and `show` give them."""

from dataclasses import dataclass, replace

from feedback_hooks.channel.archive import Record
from feedback_hooks.channel.deliveries import deliveries_of
from feedback_hooks.channel.fields import Impact, IssueStatus, read_impact
from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.formats.wording import one_line
from feedback_hooks.overview.item import Stage
from feedback_hooks.overview.progress import latest_answers, waiting_for
from feedback_hooks.overview.survey import Survey, Topic


@dataclass(frozen=True)
class ThreadEvent:
    """One thing that was said. `name` is its file's, and `merged` is false while it awaits a merge into home."""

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


@dataclass(frozen=True)
class EntryStatus:
    """`stage` is written, lost, injected, triaged, resolved, withdrawn or archived.

    `issue_status` and `owner` are those of its active issue, if it has one. `answers` has each tree's last answer.
    `waiting_for` names the trees that have none yet, and "person" if the next move is a person's. `ref` is what to
    type after `show`, and `written` is when it was added, if this clone knows.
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

    @property
    def is_finished(self) -> bool:
        is_settled = self.issue_status in (None, IssueStatus.RESOLVED) and not self.open
        return self.stage == Stage.ARCHIVED and is_settled and not self.waiting_for


def thread_event(event: Event, merged: bool) -> ThreadEvent:
    return ThreadEvent(
        name=event.name,
        kind=event.kind.value,
        text=event.text,
        role=event.role.value,
        author=event.author,
        tree=event.tree,
        time=event.time,
        head=event.head,
        after=event.after,
        evidence=event.evidence,
        impact=event.impact,
        merged=merged,
    )


def thread_events(topic: Topic, events: list[Event] | tuple[Event, ...]) -> tuple[ThreadEvent, ...]:
    return tuple(thread_event(event, topic.needs_no_merge(event)) for event in events)


def entry_row(survey: Survey, topic: Topic) -> EntryStatus:
    item, issue = topic.item, topic.item.link.issue
    receipts = deliveries_of(survey.project, item.keys)
    row = EntryStatus(
        id=item.id,
        title=one_line(item.title),
        impact=item.impact.value,
        stage=item.stage.value,
        issue=item.issue_id or None,
        issue_status=None,
        owner=None,
        open=item.is_open,
        delivered_to=tuple(dict.fromkeys(receipt.tree for receipt in receipts)),
        answers=thread_events(topic, latest_answers(topic)),
        waiting_for=tuple(waiting_for(survey, topic)),
        tree=item.tree,
        key=item.key,
        ref=item.ref,
        settled_by_hand=item.stage is Stage.RESOLVED and item.deciding_event is None,
    )
    if issue:
        row = replace(row, issue_status=issue.status.value, owner=str(issue.owner))
    if issue and issue.impact and not any(event.impact for event in topic.events):
        row = replace(row, impact=issue.impact.value)
    if topic.events:
        row = replace(row, last_event=thread_events(topic, topic.events[-1:])[0])
    if item.key in survey.viewpoint.kept:
        row = replace(row, written=survey.viewpoint.kept[item.key].time or None)
    return row


def row_after_answer(row: EntryStatus, answer: ThreadEvent) -> EntryStatus:
    """How the entry stands in the tree that gave `answer`."""
    row = replace(row, tree=answer.tree, last_event=answer)
    if answer.kind == Kind.RESOLVE:
        return replace(row, stage=Stage.RESOLVED.value, open=False)
    return replace(row, stage=Stage.TRIAGED.value)


def archived_row(record: Record, tree: str) -> EntryStatus:
    """A finished entry, without reading its thread."""
    impact = read_impact(record.impact or "") or Impact.BLOCKER
    title, stage = one_line(record.title), Stage.ARCHIVED.value
    return EntryStatus(
        record.id, title, impact.value, stage, record.issue or None, None, None, tree=tree, ref=record.id
    )
