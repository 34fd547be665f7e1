"""Which issue, archive record and key are an entry's, within one version of the channel."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple, TypeVar

from feedback_hooks.channel.archive import Archive, Record
from feedback_hooks.channel.feedback_file import FeedbackFile
from feedback_hooks.channel.fields import Impact, Owner, read_impact, read_owner
from feedback_hooks.channel.identifiers import derived_key, feedback_number, id_pattern, plain_words
from feedback_hooks.channel.issue import Issue, holds_entry
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.channel.state import StateFile
from feedback_hooks.formats.textfile import TextFile

MOST_CANDIDATES = 8  # Of the things that share an ID, only so many are compared, which keeps linking linear.

Holder = Entry | Record  # What holds a person's words, and may have an issue.


class _Rule(NamedTuple):
    """An issue is a holder's if the two have the same `*_name`, and `confirms` holds."""

    holder_name: Callable[[Holder], Hashable]
    issue_name: Callable[[Issue], Hashable]
    confirms: Callable[[Holder, Issue], bool]


def same_title(one: Holder | Issue, other: Holder | Issue) -> bool:
    return one.title == other.title or plain_words(one.title) == plain_words(other.title)


def _same_id_and_title(holder: Holder, issue: Issue) -> bool:
    return holder.id == issue.feedback_id and same_title(holder, issue)


def _is_related(holder: Holder, issue: Issue) -> bool:
    """Triage may retitle an issue, but an agent that rewrites STATE.md may give its ID to something else."""
    if holder.id and holder.number == issue.feedback_number:
        return True
    text = "\n".join([issue.title, *(field.text for field in issue.fields)])
    if holder.id and holder.id in text:
        return True
    description = plain_words(holder.value("description"))
    return same_title(holder, issue) or (bool(description) and description in plain_words(text))


def _was_made_from(holder: Holder, issue: Issue) -> bool:
    """For an issue that has been renumbered, or whose entry a crash or a stale save left unmarked."""
    if holder.issue:
        return same_title(holder, issue)
    return isinstance(holder, Entry) and holds_entry(issue, holder)


def _number(holder: Holder) -> int:
    if not holder.id:
        return -1  # Not None, which would match every issue that is not from feedback.
    return holder.number


# The best evidence first.
_RULES = (
    _Rule(lambda holder: holder.issue, lambda issue: issue.id, _same_id_and_title),
    _Rule(lambda holder: holder.issue, lambda issue: issue.id, same_title),
    _Rule(lambda holder: holder.issue, lambda issue: issue.id, _is_related),
    _Rule(_number, lambda issue: issue.feedback_number, _was_made_from),
)
# An entry must not take, by its IDs alone, an issue that has the title of a record with the same IDs.
RULES_BY_TITLE = tuple(rule for rule in _RULES if rule.confirms is not _is_related)


def assign_issues(
    holders: Sequence[Holder], issues: Sequence[Issue], rules: Sequence[_Rule] = _RULES
) -> dict[Holder, Issue]:
    """Each holder's issue, if it has one. No issue is given to two."""
    assigned: dict[Holder, Issue] = {}
    for rule in rules:
        if len(assigned) in (len(holders), len(issues)):
            break
        claimed = set(assigned.values())
        unclaimed: dict[Hashable, list[Issue]] = {}
        for issue in issues:
            if issue.id and issue not in claimed:
                unclaimed.setdefault(rule.issue_name(issue), []).append(issue)
        for holder in holders:
            if holder in assigned:
                continue
            candidates = unclaimed.get(rule.holder_name(holder), [])
            for issue in candidates[:MOST_CANDIDATES]:
                if rule.confirms(holder, issue):
                    assigned[holder] = issue
                    candidates.remove(issue)
                    break
    return assigned


Item = TypeVar("Item")


class Link(NamedTuple):
    """One piece of feedback, in each place that has it. At least one of `entry`, `record` and `issue` is set.

    `issue_id` is that of its issue, even if the issue has left STATE.md. It is empty if it never had one.
    """

    key: str
    entry: Entry | None
    record: Record | None
    issue: Issue | None
    issue_id: str

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def original(self) -> Entry | Record | Issue:
        """The best source of the person's words."""
        original = self.entry or self.record or self.issue
        assert original is not None
        return original

    @property
    def has_only_issue(self) -> bool:
        """Whether neither FEEDBACK.md nor the archive has the entry."""
        return self.entry is None and self.record is None

    @property
    def id(self) -> str:
        return _feedback_id(self.original)

    @property
    def title(self) -> str:
        return self.original.title

    @property
    def impact(self) -> Impact:
        """The Impact that the person gave it. One that cannot be read might be the highest."""
        return read_impact(self.original.impact or "") or Impact.BLOCKER

    @property
    def owner(self) -> Owner:
        return read_owner(self.value("owner"))

    @property
    def by_agent(self) -> bool:
        return self.original.by_agent

    @property
    def deliver_to(self) -> tuple[str, ...]:
        return self.original.deliver_to

    @property
    def unprocessed(self) -> bool:
        return self.entry is not None and not self.entry.ticked

    @property
    def withdrawn(self) -> bool:
        """Whether it was ticked, or archived, without ever having an issue."""
        return not self.issue_id and not self.unprocessed

    @property
    def keys(self) -> tuple[str, ...]:
        """Its key and, if it was edited after it was injected, the one that was derived from its words before that.

        A tree that does not hold the entry cannot store a key in it, so it may have started a thread under that one.
        """
        if self.issue is None or self.issue.stored_key:
            return (self.key,)
        injected_words = (self.issue.title, self.issue.value("description"))
        if injected_words == (self.title, self.value("description")):
            return (self.key,)
        return tuple(dict.fromkeys([self.key, derived_key(self.id, *injected_words)]))

    @property
    def stored_key(self) -> str:
        """The key that its entry or record stores, or else its issue."""
        if self.original.stored_key or self.issue is None:
            return self.original.stored_key
        return self.issue.stored_key

    @property
    def claimed_key(self) -> str:
        """The key that it would have if it were alone. `key` is another if something else has taken that."""
        return self.stored_key or derived_key(self.id, self.title, self.value("description"))

    def value(self, key: str) -> str:
        return self.original.value(key)

    def entry_text(self, feedback_file: TextFile) -> str:
        """Its lines in FEEDBACK.md, with plain line ends; empty if it has none there."""
        if self.entry is None:
            return ""
        return "\n".join([*feedback_file.bare_lines[self.entry.start : self.entry.end], ""])

    def as_entry(self) -> Entry | None:
        """The entry, from FEEDBACK.md or else from the archive. None if only the issue is left."""
        if self.entry is None and self.record:
            return self.record.as_entry()
        return self.entry


class Links:
    """The links of one channel. Only `all`, and `by_key` for a derived key, read the whole archive."""

    def __init__(self, feedback: FeedbackFile, state: StateFile, archive: Archive) -> None:
        self._feedback = feedback
        self._state = state
        self._archive = archive

    @cached_property
    def current(self) -> tuple[Link, ...]:
        """A link for every entry, every issue from feedback and every unsettled record."""
        entries = self._feedback.entries
        record_of = {entry: self._record_of(entry) for entry in entries}
        issue_of = assign_issues(entries, self._state.issues, RULES_BY_TITLE)
        issues_left = _without(self._state.issues, issue_of.values())
        records = _without(self._records_for(issues_left), record_of.values())
        issue_of |= assign_issues([*_without(entries, issue_of), *records], issues_left)
        orphans = [issue for issue in _without(issues_left, issue_of.values()) if issue.feedback_id]

        taken: set[str] = set()
        link_of = {}
        for entry in sorted(entries, key=_order_of_writing):
            link_of[entry] = self._link(taken, entry, record_of[entry], issue_of.get(entry))
        links = [link_of[entry] for entry in entries]
        for record in records:
            if record.unsettled or record in issue_of:
                links.append(self._link(taken, None, record, issue_of.get(record)))
        for issue in orphans:
            links.append(self._link(taken, None, None, issue))
        return tuple(links)

    def has_moved_to_history(self, issue_id: str) -> bool:
        return self._archive.names_issue(issue_id)

    def all(self) -> list[Link]:
        """The current links, then one for every other record."""
        finished = _without(self._archive.records, (link.record for link in self.current))
        return [*self.current, *(self._archived(record) for record in finished)]

    def of_entry(self, entry: Entry) -> Link:
        return self._by_entry[entry]

    def by_key(self, key: str, feedback_id: str | None = None) -> Link | None:
        """A derived key comes from the entry's ID. Given that ID, the rest of the archive is left unread."""
        if key in self._by_key:
            return self._by_key[key]
        holder = self._archive.holder_of(key)
        if holder:
            return self._archived(holder)
        if feedback_id is None:
            return self._all_by_key.get(key)
        if not re.fullmatch(id_pattern("FEEDBACK"), feedback_id):
            return None
        with_same_id = map(self._archived, self._archive.with_number(feedback_number(feedback_id))[:MOST_CANDIDATES])
        return next((link for link in with_same_id if link.key == key), None)

    def of_record(self, record: Record) -> Link:
        return self._by_record.get(record) or self._archived(record)

    def by_feedback_number(self, number: int) -> Link | None:
        """Where a number has been used twice, the current link, or else the latest."""
        return self._by_number.get(number) or self._latest(self._archive.with_number(number))

    def by_issue_id(self, issue_id: str) -> Link | None:
        return self._by_issue_id.get(issue_id) or self._latest(self._archive.with_issue(issue_id))

    @cached_property
    def _by_entry(self) -> dict[Entry, Link]:
        return {link.entry: link for link in self.current if link.entry}

    @cached_property
    def _by_record(self) -> dict[Record, Link]:
        return {link.record: link for link in self.current if link.record}

    @cached_property
    def _by_key(self) -> dict[str, Link]:
        return {link.key: link for link in self.current}

    @cached_property
    def _all_by_key(self) -> dict[str, Link]:
        return {link.key: link for link in reversed(self.all())}

    @cached_property
    def _by_number(self) -> dict[int, Link]:
        return {feedback_number(link.id): link for link in reversed(self.current) if link.id}

    @cached_property
    def _by_issue_id(self) -> dict[str, Link]:
        return {link.issue_id: link for link in reversed(self.current) if link.issue_id}

    def _latest(self, records: list[Record]) -> Link | None:
        if not records:
            return None
        return self._archived(records[-1])

    def _archived(self, record: Record) -> Link:
        return Link(self._key_of_record(record), None, record, None, record.issue)

    def _record_of(self, entry: Entry) -> Record | None:
        """An entry has a record if a stale save brought it back, or `ack` was killed before it could remove it."""
        if not entry.id or not entry.ticked:
            return None
        for record in self._archive.with_number(entry.number)[:MOST_CANDIDATES]:
            if record.issue == entry.issue and same_title(record, entry):
                return record
        return None

    def _records_for(self, issues: list[Issue]) -> list[Record]:
        """The unsettled records, and those that may own one of these issues, in the order of the file."""
        records = set(self._archive.unsettled())
        for issue_id in {issue.id for issue in issues}:
            records.update(self._archive.with_issue(issue_id))
        return sorted(records, key=lambda record: record.start)

    def _link(self, taken: set[str], entry: Entry | None, record: Record | None, issue: Issue | None) -> Link:
        """A link with a key that is not in `taken`. The key is added to `taken`."""
        original = entry or record or issue
        assert original is not None
        key = ""
        if record:
            key = self._key_of_record(record)
        if not key or key in taken:
            key = self._first_free_key(original, issue, taken)
        taken.add(key)
        return Link(key, entry, record, issue, _issue_id(issue or original))

    def _key_of_record(self, record: Record) -> str:
        stored = record.stored_key
        if stored and self._archive.holder_of(stored) == record:
            return stored
        return derived_key(record.id, record.title, record.value("description"))

    def _first_free_key(self, original: Entry | Record | Issue, issue: Issue | None, taken: set[str]) -> str:
        """A repeated key is its first holder's, and the archive comes first."""
        feedback_id = _feedback_id(original)
        archived = set()
        if feedback_id:
            with_same_id = self._archive.with_number(feedback_number(feedback_id))[:MOST_CANDIDATES]
            archived = {self._key_of_record(record) for record in with_same_id}

        def is_free(key: str) -> bool:
            return key not in taken and key not in archived and self._archive.holder_of(key) is None

        return next(filter(is_free, _possible_keys(original, issue)))


def _order_of_writing(entry: Entry) -> tuple[bool, bool, int]:
    """A sort key that puts an original before its copy, which is injected later and numbered higher."""
    is_uninjected = not entry.issue
    lacks_id = not entry.id
    number = 0
    if entry.id:
        number = entry.number
    return is_uninjected, lacks_id, number


def _possible_keys(original: Entry | Record | Issue, issue: Issue | None) -> Iterator[str]:
    """The stored key, then the derived one. The row tells apart those whose ID and words are the same as well."""
    if original.stored_key:
        yield original.stored_key
    elif issue and issue.stored_key:  # The entry's comment has been deleted.
        yield issue.stored_key
    for repeat in chain([0, 1], count(original.start + 2)):
        yield derived_key(_feedback_id(original), original.title, original.value("description"), repeat)


def _without(items: Iterable[Item], excluded: Iterable[object]) -> list[Item]:
    excluded = set(excluded)
    return [item for item in items if item not in excluded]


def _issue_id(holder: Entry | Record | Issue) -> str:
    if isinstance(holder, Issue):
        return holder.id
    return holder.issue


def _feedback_id(original: Entry | Record | Issue) -> str:
    if isinstance(original, Issue):
        return original.feedback_id
    return original.id
