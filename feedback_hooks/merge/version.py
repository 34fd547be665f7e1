"""One side of a merge: its files cut into whole entries, issues and records, and what each ID names there."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from feedback_hooks.channel.files import FEEDBACK, HISTORY, STATE, Channel
from feedback_hooks.channel.ids import id_pattern
from feedback_hooks.channel.record import record_lines
from feedback_hooks.channel.rendering import issue_lines
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.merge.identity import fingerprint, item_fingerprint, number_in, title_key

PLACEHOLDER = "placeholder"


class Name(NamedTuple):
    """What an ID stands for. `content` is empty where only the title is known. `source` is an issue's entry."""

    title: str
    content: str = ""
    source: int | None = None


@dataclass(slots=True)
class Piece:
    """A line of prose (`key` is empty), or a whole item together with the blank lines above it."""

    text: str
    key: str = ""
    gap: str = ""
    content: str = ""  # The same for an entry and for its record.


class Version:
    def __init__(self, channel: Channel) -> None:
        self.highest = {"FEEDBACK": channel.highest_feedback_number(), "ISSUE": channel.highest_issue_number()}
        self.names: dict[str, dict[int, Name]] = {"FEEDBACK": {}, "ISSUE": {}}
        self.as_injected: set[str] = set()  # The content of each entry's issue, before anyone has touched it.
        entries, records = self._entries(channel), self._records(channel)
        self.pieces = {FEEDBACK: entries, HISTORY: records, STATE: self._issues(channel)}
        files = {FEEDBACK: channel.feedback.file, STATE: channel.state.file, HISTORY: channel.history}
        self.newlines = {name: file.newline for name, file in files.items() if file.text}
        for found in re.finditer(id_pattern("ISSUE") + r":(.{0,200})", channel.history.text):
            self.names["ISSUE"].setdefault(int(found[1]), Name(title_key(found[2]), fingerprint([found[2]])))

    def _entries(self, channel: Channel) -> list[Piece]:
        items = []
        for entry in channel.feedback.entries:
            content = item_fingerprint(record_lines(entry, ""))
            piece = _item(channel.feedback.file, entry.start, entry.end, entry.id, content)
            self.as_injected.add(item_fingerprint(issue_lines(entry, "")))
            self._note_feedback(entry.id, entry.issue, entry.title, piece)
            items.append((entry.start, entry.end, piece))
        return _with_prose(channel.feedback.file, items)

    def _records(self, channel: Channel) -> list[Piece]:
        archive, items = channel.archive, []
        for record in archive.records:
            content = item_fingerprint(archive.lines_of(record))
            piece = _item(archive.file, record.start, record.end, f"{record.id} {record.issue}", content)
            self._note_feedback(record.id, record.issue, record.title, piece)
            items.append((record.start, record.end, piece))
        return _with_prose(archive.file, items)

    def _issues(self, channel: Channel) -> list[Piece]:
        state = channel.state
        items = [(row, row + 1, Piece(state.file.lines[row], PLACEHOLDER)) for row in state.section.placeholder_rows()]
        for issue in state.issues:
            piece = _item(state.file, issue.start, issue.end, issue.id, item_fingerprint(state.lines_of(issue)))
            if issue.feedback_number is not None:
                self.names["FEEDBACK"].setdefault(issue.feedback_number, Name(title_key(issue.title)))
            if (number := number_in(issue.id)) is not None:
                name = Name(title_key(issue.title), piece.content, issue.feedback_number)
                self.names["ISSUE"][number] = name
            items.append((issue.start, issue.end, piece))
        return _with_prose(state.file, items)

    def _note_feedback(self, feedback_id: str, issue_id: str, title: str, piece: Piece) -> None:
        number = number_in(feedback_id)
        if number is not None:
            self.names["FEEDBACK"].setdefault(number, Name(title_key(title), piece.content))
        if (issue_number := number_in(issue_id)) is not None:
            self.names["ISSUE"].setdefault(issue_number, Name(title_key(title), source=number))


def _item(file: TextFile, start: int, end: int, key: str, content: str) -> Piece:
    text = "".join(file.lines[start:end])
    return Piece(text, key or fingerprint([text]), content=content)


def _with_prose(file: TextFile, items: Iterable[tuple[int, int, Piece]]) -> list[Piece]:
    pieces: list[Piece] = []
    done, newline = 0, file.newline
    for start, end, piece in sorted(items, key=lambda item: item[0]):
        if start >= done:
            top = start
            while top > done and not file.lines[top - 1].strip():
                top -= 1
            piece.gap = "".join(file.lines[top:start]) if start else newline
            pieces += [*map(Piece, file.lines[done:top]), piece]
            done = end
    pieces += map(Piece, file.lines[done:])
    if pieces and not pieces[-1].text.endswith(("\n", "\r")):
        pieces[-1].text += newline
    return pieces
