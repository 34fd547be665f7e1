"""The feedback archive in HISTORY.md. It may be long, so a record is read only when it is asked for."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from feedback_hooks.channel.ids import ANY_ISSUE_ID, feedback_number, with_plain_newlines, without_peoples_text
from feedback_hooks.channel.keys import KEY_COMMENT
from feedback_hooks.channel.record import HEADER, UNSETTLED_TEXT, Record, read_record
from feedback_hooks.channel.sections import Section, find_section
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.markdown import read_outline
from feedback_hooks.formats.textfile import TextFile

_TITLE = "Feedback archive"
# A search for this is several times quicker than one for a pattern that starts with `^`.
_LIST_ITEM_AT_MARGIN = re.compile(r"\n(?=[-*+])")
# The start of a line that is not blank, and not indented under a list item.
_OUTER_LINE = re.compile(r"\n(?!  | ?\n| ?\Z)")
_HEADING_OR_LINE_WITH_ISSUE = re.compile(r"(?m)^(?:#.*|.*?ISSUE-.*)")
_BEFORE_FIRST_WORD = re.compile(r"[\W\d_xX]{0,60}")  # A bullet, a checkbox, a date.
_FINISHED = re.compile(r"(?i)(?<!not )\b(?:archived|closed|completed|deferred|done|finished|fixed|resolved|settled)\b")


class Archive:
    """`section` and `records` read the whole file. The look-ups go by an index of the records' header lines."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self._read: dict[int, Record] = {}

    @cached_property
    def section(self) -> Section:
        return find_section(read_outline(self.file), _TITLE)

    @cached_property
    def records(self) -> tuple[Record, ...]:
        """The records under `## Feedback archive`."""
        return tuple(self._record(index) for index in self._indexes_in_section)

    @property
    def record_count(self) -> int:
        return len(self._indexes_in_section)

    def newest_first(self) -> Iterator[Record]:
        """`records`, backwards, each read only when it is reached."""
        return (self._record(index) for index in reversed(self._indexes_in_section))

    @cached_property
    def _indexes_in_section(self) -> list[int]:
        if self._ends_in_nothing_but_records():
            return list(range(len(self._headers)))
        return [index for index, row in enumerate(self._rows) if _holds(self.section, row)]

    def _ends_in_nothing_but_records(self) -> bool:
        """Whether the first record is in the section, and only records follow. That spares reading the outline."""
        if not self._headers:
            return False
        first = self._headers[0]
        if len(_OUTER_LINE.findall(self._text, first.start())) != len(self._headers) - 1:
            return False
        beginning = TextFile(self.file.path, self._text[: first.end()].encode())
        return _holds(find_section(read_outline(beginning), _TITLE), self._rows[0])

    def appended(self, lines: list[str]) -> TextFile:
        last_record_end = max((record.end for record in self.records), default=0)
        return self.section.appended(lines, last_record_end)

    def conflicts(self) -> list[Diagnostic]:
        if "<<<<<<<" not in self.file.text:
            return []
        return self.section.outline.conflicts()

    def with_number(self, number: int) -> list[Record]:
        return [self._record(index) for index in self._indexes_by_number.get(number, [])]

    def with_issue(self, issue_id: str) -> list[Record]:
        return [self._record(index) for index in self._indexes_by_issue.get(issue_id, [])]

    def holder_of(self, key: str) -> Record | None:
        """The first record that stores this key."""
        for offset in self._offsets_by_key.get(key, []):
            record = self._record_at(offset)
            if record and record.stored_key == key:
                return record
        return None

    def stored_keys(self) -> list[str]:
        """Every key that the file holds, oldest first."""
        return list(self._offsets_by_key)

    def unsettled(self) -> list[Record]:
        flags = re.finditer(UNSETTLED_TEXT, self._text)
        records = dict.fromkeys(self._record_at(flag.start()) for flag in flags)
        return [record for record in records if record and record.unsettled]

    def has_issue(self, issue_id: str) -> bool:
        """Whether the issue has gone to HISTORY.md: it is named there, other than by an unsettled record."""
        records = self.with_issue(issue_id)
        return any(not record.unsettled for record in records) or self.names_issue(issue_id)

    def names_issue(self, issue_id: str) -> bool:
        """Whether the issue has been moved here. A record, a person's text or a mere mention does not say so."""
        return issue_id in self._moved_issues

    @cached_property
    def _moved_issues(self) -> set[str]:
        """Those that begin a line, and those on a line that says they are finished, or under such a heading."""
        moved = set()
        heading = ""
        for match in _HEADING_OR_LINE_WITH_ISSUE.finditer(HEADER.sub("", without_peoples_text(self._text))):
            line = match[0]
            if line.startswith("#"):
                heading = line
            if _FINISHED.search(line) or _FINISHED.search(heading):
                moved.update(ANY_ISSUE_ID.findall(line))
            else:
                start = _BEFORE_FIRST_WORD.match(line)
                first_word = start and ANY_ISSUE_ID.match(line, start.end())
                if first_word:
                    moved.add(first_word[0])
        return moved

    @cached_property
    def _text(self) -> str:
        return with_plain_newlines(self.file.text)

    @cached_property
    def _headers(self) -> list[re.Match[str]]:
        starts = [0, *(line.end() for line in _LIST_ITEM_AT_MARGIN.finditer(self._text))]
        headers = (HEADER.match(self._text, start) for start in starts)
        return [header for header in headers if header]

    @cached_property
    def _rows(self) -> list[int]:
        rows = []
        row = offset = 0
        for header in self._headers:
            row += self._text.count("\n", offset, header.start())
            offset = header.start()
            rows.append(row)
        return rows

    @cached_property
    def _indexes_by_number(self) -> dict[int, list[int]]:
        indexes: dict[int, list[int]] = {}
        for index, header in enumerate(self._headers):
            indexes.setdefault(feedback_number(header[2]), []).append(index)
        return indexes

    @cached_property
    def _indexes_by_issue(self) -> dict[str, list[int]]:
        indexes: dict[str, list[int]] = {}
        for index, header in enumerate(self._headers):
            indexes.setdefault(header[3], []).append(index)
        return indexes

    @cached_property
    def _offsets_by_key(self) -> dict[str, list[int]]:
        offsets: dict[str, list[int]] = {}
        for comment in KEY_COMMENT.finditer(self._text):
            offsets.setdefault(comment[1], []).append(comment.start())
        return offsets

    def _record_at(self, offset: int) -> Record | None:
        """The last record that starts at or before this offset of the text, if there is one."""
        index = bisect_right(self._headers, offset, key=lambda header: header.start()) - 1
        if index < 0:
            return None
        return self._record(index)

    def _record(self, index: int) -> Record:
        if index not in self._read:
            header = self._headers[index]
            end = len(self._text)
            if index + 1 < len(self._headers):
                end = self._headers[index + 1].start()
            lines = self._text[header.start() : end].split("\n")
            self._read[index] = read_record(header, self._rows[index], lines)
        return self._read[index]


def _holds(section: Section, row: int) -> bool:
    return section.start <= row < section.end and section.outline.is_prose(row)
