"""Finding each piece of feedback again after a change that may have renumbered, reformatted or archived it."""

import re
import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from typing import NamedTuple

from feedback_hooks.channel.fields import CHOICE_FIELDS
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import feedback_number, id_pattern, plain_words, without_key
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.quoting import AS_QUOTED_BELOW
from feedback_hooks.channel.restatement import restatement
from feedback_hooks.channel.scanner import Entry

_FIRST_WORD = re.compile(r"[^\W_]+")
_ANY_ID = re.compile(id_pattern("(?i:FEEDBACK|ISSUE)"))


class Pair(NamedTuple):
    """A piece of feedback before a change and after it. `old` is None if it is new, and `new` is None if it is gone."""

    old: Link | None
    new: Link | None

    @property
    def links(self) -> list[Link]:
        return [link for link in (self.new, self.old) if link]

    @property
    def latest(self) -> Link:
        return self.links[0]


def comparable(text: str) -> str:
    """The text's words. `fix` renumbers the IDs that a text mentions, so those do not count."""
    return plain_words(_ANY_ID.sub("ID", text).removeprefix(AS_QUOTED_BELOW))


def gist(link: Link) -> tuple[str, str]:
    return comparable(link.title), comparable(link.value("description"))


def words_of(entry: Entry) -> list[str]:
    """All that an entry says but its Impact, in a form that its archive record shares."""
    texts = [entry.title, entry.owner.value]
    for field in entry.all_fields:
        if field.key not in CHOICE_FIELDS:
            texts.append(f"{field.key} {comparable(field.text)}")
        elif field.has_remark:
            texts.append(_FIRST_WORD.sub("", without_key(field.text), count=1))
    if entry.value("type").isalpha():
        texts.append(entry.value("type"))
    return sorted(map(comparable, texts))


def checksum_of_words(link: Link) -> str:
    words = comparable(restatement(link))
    return f"{zlib.crc32(words.encode(errors='replace')):08x}"


def _number(link: Link) -> int | None:
    if not link.id:
        return None
    return feedback_number(link.id)


Evidence = Sequence[Callable[[Link], Hashable]]

# What two links may share to be the same feedback, the best evidence first.
_SAME_FEEDBACK: Evidence = (
    lambda link: (link.key, link.id),
    lambda link: (_number(link), gist(link)),
    lambda link: link.key,
    gist,
)
_SAME_IDS: Evidence = (lambda link: (_number(link), link.issue_id), _number)


def names_of(link: Link) -> frozenset[Hashable]:
    """What tells it from other feedback on any branch."""
    return frozenset([link.key, gist(link)])


def pair_links(before: Channel, after: Channel, foreign: Set[Hashable] = frozenset()) -> list[Pair]:
    """A pair for each link that is current in either version.

    `foreign` has the names of feedback that a merge brings. It may have taken the IDs of other feedback.
    """
    old_links = list(before.links.current)
    old_issues_alone = [link for link in old_links if link.has_only_issue]
    with_entries = [link for link in after.links.current if not link.has_only_issue]
    issues_alone = [link for link in after.links.current if link.has_only_issue]

    found: dict[Link, Link] = {}
    _match(found, old_issues_alone, issues_alone, _SAME_FEEDBACK)
    _match(found, old_links, with_entries, _SAME_FEEDBACK)
    finished = list(_newly_finished(after, [link for link in old_links if link not in found]))
    _match(found, old_links, finished, _SAME_FEEDBACK)
    if any(link.entry and link not in found for link in old_links):  # It may be both renumbered and archived.
        _match(found, old_links, _records_not_in(before, after), _SAME_FEEDBACK)
    edited = [link for link in (*with_entries, *finished) if not foreign or foreign.isdisjoint(names_of(link))]
    _match(found, old_links, edited, _SAME_IDS)
    _match(found, old_links, issues_alone, (*_SAME_FEEDBACK, *_SAME_IDS))

    matched = set(found.values())
    pairs = [Pair(link, found.get(link)) for link in old_links]
    return pairs + [Pair(None, link) for link in with_entries if link not in matched]


def _newly_finished(after: Channel, old_links: list[Link]) -> Iterable[Link]:
    """The archive's records that have the key, the number or the issue of one of these links."""
    for old in old_links:
        candidates = [after.links.by_key(old.key, old.id), after.links.by_issue_id(old.issue_id)]
        if old.id:
            candidates.append(after.links.by_feedback_number(feedback_number(old.id)))
        yield from (link for link in candidates if link and link.record)


def _records_not_in(before: Channel, after: Channel) -> list[Link]:
    earlier = {record.lines for record in before.archive.records}
    return [link for link in after.links.all() if link.record and link.record.lines not in earlier]


def _match(found: dict[Link, Link], old_links: list[Link], new_links: Iterable[Link], evidence: Evidence) -> None:
    """Add to `found` what can be paired of the links that are not in it yet."""
    new_links = list(dict.fromkeys(new_links))
    for name_of in evidence:
        waiting = [link for link in old_links if link not in found]
        if not waiting:
            return
        taken = set(found.values())
        free: dict[Hashable, list[Link]] = {}
        for link in reversed(new_links):  # Backwards, so that `pop` gives the first.
            if link not in taken:
                free.setdefault(name_of(link), []).append(link)
        for link in waiting:
            candidates = free.get(name_of(link))
            if candidates and not _have_different_keys(link, candidates[-1]):
                found[link] = candidates.pop()


def _have_different_keys(old: Link, new: Link) -> bool:
    return old.key != new.key and bool(old.original.stored_key) and bool(new.original.stored_key)
