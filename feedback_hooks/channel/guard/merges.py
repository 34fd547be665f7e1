"""Judging a commit that joins two lines of work. What the other line brings is no finding."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from feedback_hooks.channel.guard.comparison import Outside, compare
from feedback_hooks.channel.guard.findings import Finding
from feedback_hooks.channel.guard.pairing import names_of, pair_links
from feedback_hooks.channel.guard.snapshot import Snapshot
from feedback_hooks.channel.links import Link


class Incoming(NamedTuple):
    """A change that is being merged, squashed, picked or rebased: from `base` to `tip`.

    `is_whole` says that all that `tip` holds must arrive, as in a merge, and not only this change.
    """

    base: Snapshot
    tip: Snapshot
    is_whole: bool


def compare_merge(head: Snapshot, incoming: list[Incoming], result: Snapshot, outside: Outside) -> list[Finding]:
    """What the result does to each side, other than what another side had done already."""
    found = _against(head, incoming, result, outside)
    for change in incoming:
        if change.is_whole:
            ours = Incoming(change.base, head, is_whole=True)
            others = [ours, *(other for other in incoming if other is not change)]
            found += _without(_against(change.tip, others, result, outside), found)
    return found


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
