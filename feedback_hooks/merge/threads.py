"""What threads settle in a merge: an entry's key, and the Impact and Status that commands set on the two sides."""

from collections.abc import Iterable

from feedback_hooks.channel.entry_edits import replace_keys, set_entry_impact, store_keys
from feedback_hooks.channel.fields import Impact, IssueStatus
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import feedback_number
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.issue_edits import set_issue_impact, set_statuses
from feedback_hooks.channel.links import Link
from feedback_hooks.ledger.events import Event, Kind
from feedback_hooks.ledger.places import Places, Scope
from feedback_hooks.ledger.threads import Threads
from feedback_hooks.merge.identity import title_words
from feedback_hooks.merge.line_merge import Sides


def with_keys_of_threads(channel: Channel, links: Iterable[Link]) -> Channel:
    """Store the key of each of `links` that has a thread, since a derived key changes with the entry's ID."""
    threads = Threads(Places(channel.source.project, Scope.OWN_FILES))
    return store_keys(channel, [link.key for link in links if threads.has(link.key) and link.stored_key != link.key])


def with_shared_keys(sides: Sides) -> Sides:
    """A key that one side has stored goes into every version of that entry, so that the merge cannot drop it."""
    links = [*sides.mover.links.all(), *sides.keeper.links.all()]
    stored = {_id_and_title(link): link.key for link in links if link.id and link.key == link.original.stored_key}

    def with_keys(channel: Channel) -> Channel:
        keyless = [link for link in channel.links.all() if not link.original.stored_key]
        return replace_keys(
            channel, {link.key: stored[_id_and_title(link)] for link in keyless if _id_and_title(link) in stored}
        )

    if not stored:
        return sides
    return sides._replace(base=with_keys(sides.base), keeper=with_keys(sides.keeper), mover=with_keys(sides.mover))


def _id_and_title(link: Link) -> tuple[str, str]:
    """The ID alone will not do: the archive may have two entries under one."""
    return link.id, title_words(link.title)


def settled_by_threads(sides: Sides) -> Sides:
    """Where commands have changed an entry on both sides, give every version the same Impact and the same Status."""
    project = sides.keeper.source.project
    threads = Threads(Places(project, Scope.OWN_FILES))  # Git has merged those on disk already.
    issue_ids = set()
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
        impact = _last_impact(events)
        if impact and kept.impact != moved.impact:
            impacts[kept.key] = impact
        if kept.issue and moved.issue and kept.issue.status != moved.issue.status:
            statuses[kept.key] = _merged_status(sides.base, kept.issue, moved.issue)

    base, keeper, mover = (_with_values(side, impacts, statuses) for side in (sides.base, sides.keeper, sides.mover))
    return sides._replace(base=base, keeper=keeper, mover=mover, issues_with_threads=frozenset(issue_ids))


def _issue_text(channel: Channel, link: Link) -> list[str]:
    if link.issue is None:
        return []
    return channel.state.lines_of(link.issue)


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
