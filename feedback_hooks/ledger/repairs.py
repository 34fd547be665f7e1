"""What a tree's Markdown should say of a typed entry, given how it stands there. Nothing here reads a file."""

from typing import NamedTuple

from feedback_hooks.channel.fields import Impact, IssueStatus
from feedback_hooks.ledger.events import Event, Kind, current_events
from feedback_hooks.ledger.feedback import Feedback, Progress
from feedback_hooks.ledger.standing import Standing


class Edits(NamedTuple):
    """The changes that bring FEEDBACK.md, STATE.md and HISTORY.md into step. `Edits()` is none."""

    restore_entry: bool = False
    restore_issue: bool = False
    tick: bool = False
    status: IssueStatus | None = None
    impact: Impact | None = None


def repairs(feedback: Feedback, standing: Standing) -> Edits:
    copy = standing.copy
    if standing.has_lost_entry:
        return Edits(restore_entry=True)
    if copy is None:
        return Edits()
    if not standing.is_open:
        if standing.settled_by is None:
            return Edits()
        if copy.progress is Progress.ACTIVE:
            return Edits(status=IssueStatus.RESOLVED)
        return Edits(tick=copy.progress is Progress.UNPROCESSED)
    edits = Edits(restore_issue=standing.has_lost_issue, impact=_amended_impact(standing))
    if copy.issue and copy.progress is Progress.SETTLED and not _holds_current_resolve(feedback, standing):
        return edits._replace(status=IssueStatus.OPEN)
    return edits


def _amended_impact(standing: Standing) -> Impact | None:
    """The Impact of the last `amend`, if that is in force and the entry here says otherwise."""
    amended = [event.impact for event in standing.events if event.opens and event.impact]
    if standing.copy and amended and amended[-1] is standing.impact and standing.impact is not standing.copy.impact:
        return standing.impact
    return None


def _holds_current_resolve(feedback: Feedback, standing: Standing) -> bool:
    """Another addressee's resolve comes with its Status. Setting that back would only start a conflict."""
    resolves: list[Event] = [event for event in current_events(standing.events) if event.kind is Kind.RESOLVE]
    return any(feedback.is_held(event, standing.tree.place) for event in resolves)
