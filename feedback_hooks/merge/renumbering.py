"""Giving entries their missing IDs and renumbering repeated ones, with the links between the files intact."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import TypeVar

from feedback_hooks.channel.comparison import holds_entry
from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.ids import feedback_id, issue_id
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.record import Record
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.merge.identity import ANY_ID, Move, title_key

# How long others have known an ID with this title: the lower, the longer.
Seniority = Callable[[str, str], int]
Numbered = TypeVar("Numbered", Entry, Issue)


class Renumbering:
    """`files` are the changed ones, in an order that a rerun can finish from. `doubts` are mentions left alone."""

    def __init__(self, channel: Channel, seniority: Seniority = lambda *_: 0) -> None:
        self._channel = channel
        self._seniority = seniority
        self._issue_of = _links(channel)
        self._entry_ids = self._new_entry_ids()
        self._issue_ids = self._new_issue_ids()
        self._relabelled = self._issues_of_renumbered_entries()
        self.moves = [
            Move(each.id, new, each.title) for ids in (self._entry_ids, self._issue_ids) for each, new in ids.items()
        ]
        edited = (
            _with_lines(channel.state.file, dict(self._issue_headers())),
            _with_lines(channel.history, dict(self._record_headers())),
            _with_lines(channel.feedback.file, dict(self._entry_headers())),
        )
        self.files = [file for file in edited if file]
        self.doubts = list(self._doubts())
        self.moves += self._relabelled.values()

    def _new_entry_ids(self) -> dict[Entry, str]:
        channel = self._channel
        entries = channel.feedback.entries
        moving = set(self._juniors([(entry.number, entry) for entry in entries if entry.id]))
        archived: dict[int, set[str]] = {}
        for record in channel.archive.records:
            archived.setdefault(record.number, set()).add(title_key(record.title))
        for entry in entries:
            if entry.id and entry.number in archived:
                # One that a stale save or a killed `ack` brought back is the archived entry itself.
                is_same = title_key(entry.title) in archived[entry.number] and (entry.ticked or entry in self._issue_of)
                moving.update(() if is_same else [entry])
        numbers = count(channel.highest_feedback_number() + 1)
        needy = (entry for entry in entries if entry in moving or (entry.id_span and not entry.id))
        return {entry: feedback_id(next(numbers)) for entry in needy}

    def _new_issue_ids(self) -> dict[Issue, str]:
        channel = self._channel
        issues = channel.state.issues
        moving = set(self._juniors([(issue.id, issue) for issue in issues if issue.id]))
        # Another entry went into an issue of this number, which has since been resolved.
        holders: list[Entry | Record] = [*channel.feedback.processed, *channel.archive.records]
        spent = {each.issue: title_key(each.title) for each in holders if each not in self._issue_of}
        for holder, issue in self._issue_of.items():
            if issue.id in spent and spent[issue.id] != title_key(holder.title):
                moving.add(issue)
        numbers = count(channel.highest_issue_number() + 1)
        return {issue: issue_id(next(numbers)) for issue in issues if issue in moving}

    def _issues_of_renumbered_entries(self) -> dict[Issue, Move]:
        """Someone gave an entry another ID by hand, and its issue still has the old one."""
        links = ((entry, self._issue_of.get(entry)) for entry in self._channel.feedback.processed)
        return {
            issue: Move(issue.feedback_id, entry.id, entry.title)
            for entry, issue in links
            if issue
            and entry.issue == issue.id
            and entry not in self._entry_ids
            and issue.feedback_number != entry.number
        }

    def _juniors(self, keyed: Sequence[tuple[object, Numbered]]) -> Iterator[Numbered]:
        """Of those that share a key, all but the one that keeps it."""
        groups: dict[object, list[Numbered]] = {}
        for key, each in keyed:
            groups.setdefault(key, []).append(each)
        for group in groups.values():
            if len(group) > 1:
                yield from sorted(group, key=self._claim)[1:]

    def _claim(self, each: Entry | Issue) -> tuple[int, bool]:
        return self._seniority(each.id, title_key(each.title)), isinstance(each, Entry) and not each.ticked

    def _current_issue_id(self, holder: Entry | Record) -> str:
        issue = self._issue_of.get(holder) if holder.issue else None
        return self._issue_ids.get(issue, issue.id) if issue else holder.issue

    def _entry_headers(self) -> Iterator[tuple[int, str]]:
        feedback = self._channel.feedback
        for entry in feedback.entries:
            line = feedback.file.line(entry.start)
            line = line[: entry.issue_span[0]] + self._current_issue_id(entry) + line[entry.issue_span[1] :]
            if entry in self._entry_ids and entry.id_span:
                start, end = entry.id_span
                new = (
                    self._entry_ids[entry]
                    if start < end
                    else f"{' ' * (line[start - 1] == ']')}{self._entry_ids[entry]}: "
                )
                line = line[:start] + new + line[end:]
            yield entry.start, line

    def _issue_headers(self) -> Iterator[tuple[int, str]]:
        state = self._channel.state
        sources = {issue: move.new for issue, move in self._relabelled.items()}
        sources |= {self._issue_of[entry]: new for entry, new in self._entry_ids.items() if entry in self._issue_of}
        for issue in state.issues:
            line = state.file.line(issue.start).replace(issue.id, self._issue_ids.get(issue, issue.id), 1)
            yield issue.start, line.replace(issue.feedback_id, sources.get(issue, issue.feedback_id), 1)

    def _record_headers(self) -> Iterator[tuple[int, str]]:
        archive = self._channel.archive
        for record in archive.records:
            line = archive.file.line(record.start)
            yield record.start, line.replace(f"-> {record.issue}:", f"-> {self._current_issue_id(record)}:", 1)

    def _doubts(self) -> Iterator[Diagnostic]:
        """Free text that names a repeated ID could mean either of the two."""
        channel = self._channel
        new_ids = {move.old: move.new for move in self.moves if move.old}
        headers = {
            channel.feedback.file: {entry.start for entry in channel.feedback.entries},
            channel.state.file: {issue.start for issue in channel.state.issues},
            channel.history: {record.start for record in channel.archive.records},
        }
        for file, header_rows in headers.items() if new_ids else ():
            for row, line in enumerate(file.bare_lines):
                found = next((each for each in ANY_ID.finditer(line) if each[0] in new_ids), None)
                if found and row not in header_rows:
                    message = f"{found[0]} named two things, and one is now {new_ids[found[0]]}"
                    yield file.warning(
                        "ambiguous-id", row, found.start(), message, "If this line means that one, edit it."
                    )


def _with_lines(file: TextFile, lines: dict[int, str]) -> TextFile | None:
    changed = {row: line for row, line in lines.items() if line != file.line(row)}
    return file.with_lines(changed) if changed else None


def _links(channel: Channel) -> dict[Entry | Record, Issue]:
    """The active issue of each entry and record, by the best evidence there is. Numbers alone may be repeated."""
    state = channel.state
    holders: list[Entry | Record] = [*channel.feedback.entries, *channel.archive.records]
    titles: dict[object, str] = {each: title_key(each.title) for each in [*holders, *state.issues]}
    unclaimed = [issue for issue in state.issues if issue.feedback_id]
    links: dict[Entry | Record, Issue] = {}

    def link(key_of_holder: Callable[[Entry | Record], object], key_of_issue: Callable[[Issue], object]) -> None:
        waiting: dict[object, list[Issue]] = {}
        claimed = set(links.values())
        for issue in reversed(unclaimed):
            if issue not in claimed:
                waiting.setdefault(key_of_issue(issue), []).append(issue)
        for holder in holders:
            if holder not in links and (issues := waiting.get(key_of_holder(holder))):
                whole = [each for each in issues[-8:] if _holds(channel, holder, each)]
                if whole or holder.issue:
                    links[holder] = (whole or issues)[-1]
                    issues.remove(links[holder])

    link(lambda each: (each.issue, titles[each]), lambda issue: (issue.id, titles[issue]))
    # An entry that is not marked yet, or whose issue a killed `fix` had renumbered already.
    link(lambda each: (not each.issue or each.issue in state.by_id) and titles[each], lambda issue: titles[issue])
    link(lambda each: (each.issue, each.id), lambda issue: (issue.id, issue.feedback_id))
    return links


def _holds(channel: Channel, holder: Entry | Record, issue: Issue) -> bool:
    return isinstance(holder, Entry) and holds_entry(issue, holder)
