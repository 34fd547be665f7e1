"""Judging a commit that joins two lines of work. What the other line brings is no finding."""

from collections.abc import Hashable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from feedback_hooks.channel.guard.comparison import Outside, compare
from feedback_hooks.channel.guard.findings import Act, Finding
from feedback_hooks.channel.guard.pairing import names_of, pair_links
from feedback_hooks.channel.guard.snapshot import Snapshot
from feedback_hooks.channel.links import Link


class Arrival(Enum):
    """What of the other side must be in the result."""

    WHOLE = auto()  # All that it holds, as in a merge.
    ADDITIONS = auto()  # The entries that the change adds, as in a pick.
    ANY_PART = auto()


class Incoming(NamedTuple):
    """A change that is being merged, squashed, picked or rebased: from `base` to `tip`."""

    base: Snapshot
    tip: Snapshot
    arrival: Arrival


def compare_merge(head: Snapshot, incoming: list[Incoming], result: Snapshot, outside: Outside) -> list[Finding]:
    """What the result does to each side, other than what another side had done already."""
    found = _against(head, incoming, result, outside)
    for change in incoming:
        if change.arrival is Arrival.WHOLE:
            ours = Incoming(change.base, head, Arrival.WHOLE)
            others = [ours, *(other for other in incoming if other is not change)]
            found += _without(_against(change.tip, others, result, outside), found)
        elif change.arrival is Arrival.ADDITIONS:
            found += _without(_additions_dropped(change, head, result, outside), found)
    return found


def _additions_dropped(change: Incoming, head: Snapshot, result: Snapshot, outside: Outside) -> list[Finding]:
    added = _added_by(change)
    if not added:
        return []
    found = compare(change.tip, result, outside, foreign=_names_in(head.channel.links.current) - added)
    return [finding for finding in found if finding.act is Act.ENTRY_REMOVED and finding.names & added]


def _against(side: Snapshot, others: list[Incoming], result: Snapshot, outside: Outside) -> list[Finding]:
    added = [_added_by(change) for change in others]
    found = compare(side, result, outside, foreign=set().union(*added))
    for change in others:
        if found:
            found = _without(found, compare(change.base, change.tip, outside))
        if found:
            found = _without_shared(found, change, result, outside)
    return found


def _added_by(change: Incoming) -> set[Hashable]:
    pairs = pair_links(change.base.channel, change.tip.channel)
    return _names_in(pair.latest for pair in pairs if pair.old is None)


def _without_shared(found: list[Finding], change: Incoming, result: Snapshot, outside: Outside) -> list[Finding]:
    """Feedback that the base lacks reached both sides apart, by a squash or a pick. Either side's copy will do."""
    at_base = _names_in(change.base.channel.links.all())
    at_tip = _names_in(change.tip.channel.links.all())
    altered = {name for finding in compare(change.tip, result, outside) for name in finding.names}
    as_at_tip = at_tip - at_base - altered
    return [finding for finding in found if finding.names.isdisjoint(as_at_tip)]


def _names_in(links: Iterable[Link]) -> set[Hashable]:
    return {name for link in links for name in names_of(link)}


def _without(found: list[Finding], excused: list[Finding]) -> list[Finding]:
    known = {(finding.act, name) for finding in excused for name in finding.names}
    return [finding for finding in found if not any((finding.act, name) in known for name in finding.names)]
