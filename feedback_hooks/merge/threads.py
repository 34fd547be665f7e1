"""What threads settle in a merge: the Impact and Status that commands set on the two sides, and which issues stay."""

from feedback_hooks.channel.entry_edits import set_entry_impact
from feedback_hooks.channel.fields import Impact, IssueStatus
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import feedback_number
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.issue_edits import set_issue_impact, set_statuses
from feedback_hooks.channel.links import Link
from feedback_hooks.ledger.events import Event, Kind, current_events
from feedback_hooks.ledger.places import Places, Scope
from feedback_hooks.ledger.threads import Threads
from feedback_hooks.merge.line_merge import Sides


def settled_by_threads(sides: Sides) -> Sides:
    """Where commands have changed an entry on both sides, give every version the same Impact and the same Status."""
    project = sides.keeper.source.project
    threads = Threads(Places(project, Scope.OWN_FILES))  # Git has merged those on disk already.
    issue_ids = set()
    reopened = set()
    impacts: dict[str, Impact] = {}
    statuses: dict[str, IssueStatus] = {}
    for kept in sides.keeper.links.all():
        if not threads.has(kept.key) or not kept.id:
            continue
        moved = sides.mover.links.by_feedback_number(feedback_number(kept.id))
        if moved is None or _issue_text(sides.keeper, kept) == _issue_text(sides.mover, moved):
            continue
        issue_ids.add(kept.issue_id)
        events = threads.thread((kept.key,)).events
        if all(event.kind is Kind.REPLY for event in events):  # These say nothing of Impact or Status.
            continue
        if _is_reopened(events):
            reopened.add(kept.issue_id)
        impact = _last_impact(events)
        if impact and kept.impact != moved.impact:
            impacts[kept.key] = impact
        if kept.issue and moved.issue and kept.issue.status != moved.issue.status:
            statuses[kept.key] = _merged_status(sides.base, kept.issue, moved.issue)

    base, keeper, mover = (_with_values(side, impacts, statuses) for side in (sides.base, sides.keeper, sides.mover))
    return Sides(base, keeper, mover, sides.keeper_is_ours, sides.git, frozenset(issue_ids), frozenset(reopened))


def _issue_text(channel: Channel, link: Link) -> list[str]:
    if link.issue is None:
        return []
    return channel.state.lines_of(link.issue)


def _is_reopened(events: tuple[Event, ...]) -> bool:
    """Whether there is a `reopen` or an `amend` that whatever settled the entry had not seen."""
    is_settled = any(event.closes or event.kind is Kind.RESOLVE for event in current_events(events))
    return not is_settled and any(event.opens for event in events)


def _last_impact(events: tuple[Event, ...]) -> Impact | None:
    return next((event.impact for event in reversed(events) if event.opens and event.impact), None)


def _merged_status(base: Channel, kept: Issue, moved: Issue) -> IssueStatus:
    """If both sides changed it, it is OPEN. After the merge, `fix` sets whichever Status the thread calls for."""
    old_status = IssueStatus.OPEN
    if kept.id in base.state.by_id:
        old_status = base.state.by_id[kept.id].status
    if kept.status is old_status:
        return moved.status
    if moved.status is old_status:
        return kept.status
    return IssueStatus.OPEN


def _with_values(channel: Channel, impacts: dict[str, Impact], statuses: dict[str, IssueStatus]) -> Channel:
    for key, impact in impacts.items():
        if channel.links.by_key(key):
            channel = set_entry_impact(channel, key, impact)
            channel = set_issue_impact(channel, key, impact)
    return set_statuses(channel, {key: status for key, status in statuses.items() if channel.links.by_key(key)})
