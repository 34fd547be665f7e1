"""Comparing two versions of the channel. It judges the result, not the tool that made it, and asks git nothing."""

from collections.abc import Callable, Hashable, Iterator, Sequence, Set
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from feedback_hooks.channel.fields import impact_rank
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.guard import findings
from feedback_hooks.channel.guard.findings import Finding
from feedback_hooks.channel.guard.pairing import Pair, checksum_of_words, comparable, pair_links, words_of
from feedback_hooks.channel.guard.snapshot import Snapshot
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.notes import passages
from feedback_hooks.channel.restatement import restatement
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.channel.threads.rules import State, in_order, opening_events, verdict


class Outside(NamedTuple):
    """What the two versions cannot tell. It is asked only about what would otherwise be a finding.

    `events` gives a thread's events that count here but are committed elsewhere, or nowhere.
    `was_settled` says whether an issue that was missing before the change had been settled before it went.
    `as_said` gives an entry that the change adds as a person's command wrote it, if that is known.
    """

    events: Callable[[str], Sequence[Event]]
    was_settled: Callable[[Link], bool]
    as_said: Callable[[Link], Link | None]


class Standing(Enum):
    """How a piece of feedback stands by the files alone."""

    OPEN = auto()
    SETTLED = auto()  # Its issue says so, or has gone to HISTORY.md.
    WITHDRAWN = auto()  # It is ticked, and never had an issue.
    MISSING = auto()  # Its issue is nowhere.
    FINISHED = auto()  # Its issue is nowhere, and its record does not say that it is unsettled.


def compare(before: Snapshot, after: Snapshot, outside: Outside, foreign: Set[Hashable] = frozenset()) -> list[Finding]:
    """What the change from `before` to `after` did that nobody has answered for. `foreign` is as for `pair_links`."""
    change = _Change(before, after, outside, foreign)
    if not after.channel.exists:
        if not before.channel.feedback.entries and not before.channel.feedback.notes:
            return list(change.thread_findings())
        return [findings.file_removed(before.channel), *change.thread_findings()]
    if _is_unreadable(before.channel) or _is_unreadable(after.channel):  # That has an error of its own.
        return []
    found = []
    for pair in change.pairs:
        found += change.losses(pair)
        found += change.edits(pair)
    return [*found, *_notes_findings(before.channel, after.channel), *change.thread_findings()]


def _is_unreadable(channel: Channel) -> bool:
    return any(problem.code != "repeated-id" for problem in channel.feedback.faults)


def _standing(channel: Channel, link: Link) -> Standing:
    if link.unprocessed or (link.issue and link.issue.is_unsettled):
        return Standing.OPEN
    if link.withdrawn:
        return Standing.WITHDRAWN
    if link.issue or channel.archive.names_issue(link.issue_id):
        return Standing.SETTLED
    if link.record and not link.record.unsettled:
        return Standing.FINISHED
    return Standing.MISSING


class _Change:
    """The comparison of two versions. Each part is worked out when it is first needed."""

    def __init__(self, before: Snapshot, after: Snapshot, outside: Outside, foreign: Set[Hashable]) -> None:
        self.before = before
        self.after = after
        self.outside = outside
        self.foreign = foreign

    @cached_property
    def pairs(self) -> list[Pair]:
        return pair_links(self.before.channel, self.after.channel, self.foreign)

    # Feedback that is removed or closed

    def losses(self, pair: Pair) -> list[Finding]:
        finding = self._loss(pair)
        if finding and self._state(pair) is State.OPEN:
            return [finding]
        return []

    def _loss(self, pair: Pair) -> Finding | None:
        """The finding that the pair makes, unless it was settled or its thread settles it."""
        before = self.before.channel
        after = self.after.channel
        old, new = pair
        still_has_entry = new is not None and not new.has_only_issue
        if old and not old.has_only_issue and not still_has_entry:
            if self._was_completed(old):
                return None
            return findings.entry_removed(before, pair)

        standing = Standing.MISSING
        if new:
            standing = _standing(after, new)
        elif after.archive.names_issue(pair.latest.issue_id):
            standing = Standing.SETTLED
        if standing is Standing.OPEN and _is_unsettled_record(old) and new and new.record and not new.record.unsettled:
            return findings.marked_finished(after, pair)
        if standing is Standing.OPEN or (old and standing is _standing(before, old)):
            return None
        if standing is Standing.WITHDRAWN:
            return findings.ticked(after, pair)
        if standing is Standing.SETTLED:
            return findings.settled_by_hand(before, after, pair)
        return findings.issue_removed(before, after, pair)

    def _was_completed(self, old: Link) -> bool:
        """Whether `fix` or a person has made a bare checkbox into an entry, whose title may be shorter."""
        if old.entry is None or (old.id and not old.entry.is_bare):
            return False
        return comparable(old.title) in self._words_after

    @cached_property
    def _words_after(self) -> str:
        return comparable(self.after.channel.feedback.file.text)

    def _state(self, pair: Pair) -> State:
        """What settles it is an event, or having been settled by hand before this change."""
        events = self._events(pair)
        settled = pair.old is not None and self._was_settled_by_hand(pair.old)
        if verdict(events, settled).state is State.OPEN:
            events += [event for link in pair.links for event in self.outside.events(link.key)]
        return verdict(events, settled).state

    def _was_settled_by_hand(self, old: Link) -> bool:
        standing = _standing(self.before.channel, old)
        if standing is Standing.MISSING:
            return self.outside.was_settled(old)
        return standing is not Standing.OPEN

    def _events(self, pair: Pair) -> list[Event]:
        """The events that it had before, and those that the change adds."""
        keys = {link.key for link in pair.links}
        events = [event for key in keys for event in self.before.thread(key)]
        return events + self._added_to(pair)

    def _added_to(self, pair: Pair) -> list[Event]:
        """Where two trees derive different keys for one entry, its events may go by the other tree's."""
        events = []
        for key in {link.key for link in pair.links}:
            events += self._added_events.get(key, [])
        return events + self._added_under_other_keys.get(pair.latest.id, [])

    @cached_property
    def _added_events(self) -> dict[str, list[Event]]:
        by_key: dict[str, list[Event]] = {}
        for path in self.after.event_files_unlike(self.before):
            event = self.after.event_at(path)
            if event and self.before.same_event_file(path) is None:
                by_key.setdefault(event.key, []).append(event)
        return by_key

    @cached_property
    def _added_under_other_keys(self) -> dict[str, list[Event]]:
        """By the ID of the entry that each names, if it names that entry's title too."""
        own_keys = {link.key for pair in self.pairs for link in pair.links}
        titles = {pair.latest.id: comparable(pair.latest.title) for pair in self.pairs}
        by_id: dict[str, list[Event]] = {}
        for key in self._added_events.keys() - own_keys:
            for event in self._added_events[key]:
                if titles.get(event.entry_id) == comparable(event.title):
                    by_id.setdefault(event.entry_id, []).append(event)
        return by_id

    # Words and Impact

    def edits(self, pair: Pair) -> list[Finding]:
        if pair.new is None or not (pair.old or pair.new).issue_id:
            return []
        new = pair.new
        if pair.old is None and not opening_events(self._events(pair)):
            pair = Pair(self.outside.as_said(new), new)
        found = list(self._lowered_impacts(pair, new))
        if pair.old and _words_differ(pair.old, new) and not self._amends_words(pair, new):
            found.append(findings.words_changed(self.after.channel, pair))
        if found and self._state(pair) is State.CLOSED:
            return []
        return found

    def _lowered_impacts(self, pair: Pair, new: Link) -> Iterator[Finding]:
        after = self.after.channel
        old = pair.old or new
        entry = new.as_entry()
        if entry and _is_lower(new.impact, old.impact) and not self._amends_impact(pair, new.impact):
            if new.entry:
                file = after.feedback.file
            else:
                file = after.history
            yield findings.impact_lowered(pair, file, entry.fields["impact"].row, old.impact, new.impact)

        issue = new.issue
        if issue is None or issue.impact is None:
            return
        # Triage may raise an Impact, and may bring it back down as far as the person's own.
        earlier = old.impact
        if pair.old and pair.old.issue:
            earlier = pair.old.issue.impact or earlier
        if not _is_lower(issue.impact, earlier):
            return
        if entry and not _is_lower(issue.impact, new.impact):
            return
        if not self._amends_impact(pair, issue.impact):
            field = issue.field("Impact") or issue.field("Severity")
            assert field is not None
            yield findings.impact_lowered(pair, after.state.file, field.row, earlier, issue.impact)

    def _amendments(self, pair: Pair) -> list[Event]:
        """Oldest first. A command stages its event, which may then be committed before the files that it changed."""
        return [event for event in opening_events(in_order(self._events(pair))) if event.kind is Kind.AMEND]

    def _amends_impact(self, pair: Pair, impact: str) -> bool:
        impacts = [event.impact for event in self._amendments(pair) if event.impact]
        return bool(impacts) and impacts[-1] == impact

    def _amends_words(self, pair: Pair, new: Link) -> bool:
        amendments = self._amendments(pair)
        if not amendments:
            return False
        latest = amendments[-1]
        if latest.entry_checksum:
            return latest.entry_checksum == checksum_of_words(new)
        if not latest.restates_entry and latest in self._added_to(pair):
            return True
        restated = [event.text for event in amendments if event.restates_entry]
        return bool(restated) and comparable(restated[-1]) == comparable(restatement(new))

    # Threads

    def thread_findings(self) -> Iterator[Finding]:
        for path in self.before.event_files_unlike(self.after):
            event = self.before.event_at(path)
            if event is None:
                continue
            new_path = self.after.same_event_file(path)
            if new_path is None:
                if event.is_persons:
                    yield findings.event_removed(path, event.entry_id)
            elif self.after.event_at(new_path) != event and self._is_unsettled_thread(event.key):
                yield findings.event_changed(new_path, event.entry_id)

    def _is_unsettled_thread(self, key: str) -> bool:
        link = self.before.channel.links.by_key(key)
        if link:
            return self._state(Pair(link, None)) is State.OPEN
        events = self.before.thread(key) + self._added_events.get(key, [])
        return verdict(events, settled_by_hand=False).state is State.OPEN


def _is_unsettled_record(link: Link | None) -> bool:
    return link is not None and link.record is not None and link.record.unsettled


def _is_lower(impact: str, other: str) -> bool:
    return impact_rank(impact) > impact_rank(other)


def _words_differ(old: Link, new: Link) -> bool:
    old_entry = old.as_entry()
    new_entry = new.as_entry()
    if old_entry is None or new_entry is None:
        return False
    if _is_title_only_record(old, old_entry) or _is_title_only_record(new, new_entry):
        return False
    return words_of(old_entry) != words_of(new_entry)


def _is_title_only_record(link: Link, entry: Entry) -> bool:
    """agentctl's records keep only one line."""
    return link.entry is None and "description" not in entry.fields


def _notes_findings(before: Channel, after: Channel) -> list[Finding]:
    """The finding is at the first line of notes that is new, or else at the first that is gone."""
    old_words = comparable(before.feedback.notes)
    new_words = comparable(after.feedback.notes)
    if old_words == new_words:
        return []
    for feedback, other_words in ((after.feedback, old_words), (before.feedback, new_words)):
        for passage in passages(feedback.outline, feedback.loose_rows):
            text = "\n".join(feedback.file.bare_lines[passage.start : passage.end])
            if comparable(text) not in other_words:
                return [findings.notes_changed(feedback.file, passage.start)]
    return [findings.notes_changed(after.feedback.file, 0)]
