"""Matching the entries and issues of three versions, to find the numbers that the base and the mover must take.

The keeper is the side of a merge that keeps its numbers, and the mover is the other.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import feedback_id, feedback_number, id_pattern, issue_id, plain_words
from feedback_hooks.merge.identity import (
    ANY_ID,
    Move,
    entry_words,
    issue_words,
    number_in,
    title_words,
)

# The new number for each old one that changes.
NewNumbers = dict[int, int]

_ISSUE_IN_HISTORY = re.compile(id_pattern("ISSUE") + r":(.{0,200})")


class Renames(NamedTuple):
    entries: NewNumbers
    issues: NewNumbers

    def apply(self, text: str) -> str:
        return ANY_ID.sub(self._new_id, text)

    def _new_id(self, old: re.Match[str]) -> str:
        number = int(old[2])
        if old[1] == "ISSUE":
            if number in self.issues:
                return issue_id(self.issues[number])
        elif number in self.entries:
            return feedback_id(self.entries[number])
        return old[0]


class Alignment(NamedTuple):
    """`moves` describes the mover's renames."""

    base: Renames
    mover: Renames
    moves: list[Move]


class _Identity(NamedTuple):
    """What a number stands for in one version. Whatever is not known is empty."""

    title: str
    words: str = ""
    # The same words, with each ID that they mention replaced by its title, which renumbering does not change.
    words_with_titles: str = ""
    key: str = ""
    is_key_stored: bool = False


_Identities = dict[int, _Identity]
# Two numbers stand for the same thing if this gives both the same value. None matches nothing.
_Evidence = Callable[[int, _Identity], Hashable]


def _key(number: int, identity: _Identity) -> Hashable:
    return identity.key or None


def _number_and_words(number: int, identity: _Identity) -> Hashable:
    if not identity.words:
        return None
    return number, identity.words


def _words(number: int, identity: _Identity) -> Hashable:
    return identity.words or None


def _words_with_titles(number: int, identity: _Identity) -> Hashable:
    return identity.words_with_titles or None


def _number_and_title(number: int, identity: _Identity) -> Hashable:
    return number, title_words(identity.title)


def _title(number: int, identity: _Identity) -> Hashable:
    return title_words(identity.title) or None


def _number(number: int, identity: _Identity) -> Hashable:
    return number


# The strongest comes first. Between a side and its base, a thing may also have been edited.
_BETWEEN_SIDES = (_key, _number_and_words, _words, _words_with_titles)
_FROM_THE_BASE = (*_BETWEEN_SIDES, _number_and_title, _title, _number)


def align(base: Channel, keeper: Channel, mover: Channel, untracked: Channel) -> Alignment:
    """A new number is above all that any version uses, and all in the channel's `untracked` files."""
    versions = (base, keeper, mover)
    entry_floor = max(channel.highest_feedback_number() for channel in (*versions, untracked))
    issue_floor = max(channel.highest_issue_number() for channel in (*versions, untracked))

    base_entries, keeper_entries, mover_entries = map(_entry_identities, versions)
    base_entry_numbers, entry_numbers = _new_numbers(base_entries, keeper_entries, mover_entries, entry_floor)

    base_issues = _issue_identities(base, base_entry_numbers)
    keeper_issues = _issue_identities(keeper, {})
    mover_issues = _issue_identities(mover, entry_numbers)
    base_issue_numbers, issue_numbers = _new_numbers(base_issues, keeper_issues, mover_issues, issue_floor)

    moves = [Move(feedback_id(old), feedback_id(new), mover_entries[old].title) for old, new in entry_numbers.items()]
    moves += [Move(issue_id(old), issue_id(new), mover_issues[old].title) for old, new in issue_numbers.items()]
    return Alignment(Renames(base_entry_numbers, base_issue_numbers), Renames(entry_numbers, issue_numbers), moves)


def _entry_identities(channel: Channel) -> _Identities:
    links = [link for link in channel.links.all() if link.id]
    titles = {link.id: link.title for link in links} | {link.issue_id: link.title for link in links}

    def title_of(mention: re.Match[str]) -> str:
        if mention[0] in titles:
            return title_words(titles[mention[0]])
        return mention[0]

    identities: _Identities = {}
    # An issue without an entry names a number only if no entry or record does.
    for link in sorted(links, key=lambda link: link.has_only_issue):
        identity = _Identity(link.title, key=link.key, is_key_stored=link.key == link.original.stored_key)
        entry = link.as_entry()
        if entry:
            identity = identity._replace(words=entry_words(entry))
            if "FEEDBACK-" in identity.words or "ISSUE-" in identity.words:
                identity = identity._replace(words_with_titles=entry_words(entry, title_of))
        identities.setdefault(feedback_number(link.id), identity)
    return identities


def _issue_identities(channel: Channel, entry_numbers: NewNumbers) -> _Identities:
    """An issue from feedback is known by its entry, so two sides that injected one entry have made one issue."""

    def from_entry(title: str, number: int) -> _Identity:
        return _Identity(title, words=f"from entry {entry_numbers.get(number, number)}")

    found: list[tuple[str, _Identity]] = []
    source_of = {link.issue: number_in(link.id) for link in channel.links.current}
    for issue in channel.state.issues:
        source = source_of.get(issue)
        if source is None:
            found.append((issue.id, _Identity(issue.title, words=issue_words(channel.state.lines_of(issue)))))
        else:
            found.append((issue.id, from_entry(issue.title, source)))
    for link in channel.links.all():
        source = number_in(link.id)
        if source is not None:
            found.append((link.issue_id, from_entry(link.title, source)))
    for match in _ISSUE_IN_HISTORY.finditer(channel.history.text):
        found.append((issue_id(int(match[1])), _Identity(match[2].strip(), words=plain_words(match[2]))))

    identities: _Identities = {}
    for plain_id, identity in found:
        number = number_in(plain_id)
        if number is not None:
            identities.setdefault(number, identity)
    return identities


def _new_numbers(
    base: _Identities, keeper: _Identities, mover: _Identities, floor: int
) -> tuple[NewNumbers, NewNumbers]:
    """The base's new numbers, and the mover's. A number that nothing has had is above `floor`."""
    unused = count(floor + 1)
    base_to_keeper = _match(base, keeper, _FROM_THE_BASE)
    base_to_mover = _match(base, mover, _FROM_THE_BASE)

    for_mover = {base_to_mover[number]: base_to_keeper[number] for number in base_to_mover.keys() & base_to_keeper}
    mover_only = _without(mover, set(for_mover))
    keeper_only = _without(keeper, set(for_mover.values()))
    for_mover |= _match(mover_only, keeper_only, _BETWEEN_SIDES)
    for number in sorted(mover.keys() - for_mover):
        for_mover[number] = _free_number(number, number in keeper, unused)

    for_base = {}
    taken = {*keeper, *for_mover.values()}
    for number in base:
        if number in base_to_keeper:
            for_base[number] = base_to_keeper[number]
        elif number in base_to_mover:
            for_base[number] = for_mover[base_to_mover[number]]
        else:  # Both sides have deleted it.
            for_base[number] = _free_number(number, number in taken, unused)
    return _changes_only(for_base), _changes_only(for_mover)


def _free_number(number: int, is_taken: bool, unused: Iterator[int]) -> int:
    if is_taken:
        return next(unused)
    return number


def _without(identities: _Identities, numbers: set[int]) -> _Identities:
    return {number: identity for number, identity in identities.items() if number not in numbers}


def _changes_only(numbers: NewNumbers) -> NewNumbers:
    return {old: new for old, new in sorted(numbers.items()) if old != new}


def _match(left: _Identities, right: _Identities, kinds_of_evidence: Sequence[_Evidence]) -> dict[int, int]:
    """The number in `right` for each number of `left` that stands for the same thing."""
    matches: dict[int, int] = {}
    for evidence in kinds_of_evidence:
        if len(matches) in (len(left), len(right)):
            break
        candidates: dict[Hashable, list[int]] = {}
        # Backwards, so that `pop` gives the first.
        for number, identity in reversed(_without(right, set(matches.values())).items()):
            candidates.setdefault(evidence(number, identity), []).append(number)
        for number, identity in _without(left, set(matches)).items():
            wanted = evidence(number, identity)
            if wanted is None:
                continue
            numbers = candidates.get(wanted)
            if numbers and _keys_allow(evidence, identity, right[numbers[-1]]):
                matches[number] = numbers.pop()
    return matches


def _keys_allow(evidence: _Evidence, one: _Identity, other: _Identity) -> bool:
    """A key is evidence only if one of the two stores it. If both store one, nothing else is."""
    if evidence is _key:
        return one.is_key_stored or other.is_key_stored
    return not (one.is_key_stored and other.is_key_stored)
