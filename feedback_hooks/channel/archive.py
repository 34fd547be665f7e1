"""The feedback archive in HISTORY.md. It may be long, so a record is read only when it is asked for."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from feedback_hooks.channel.fields import FIELDS, Field
from feedback_hooks.channel.identifiers import (
    ANY_ISSUE_ID,
    KEY_COMMENT,
    feedback_number,
    with_plain_newlines,
    without_peoples_text,
)
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.lines import LineForm, classify
from feedback_hooks.channel.quoting import field_lines, quoted_lines, read_body, text_lines, unquoted
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.channel.sections import Section, find_section
from feedback_hooks.channel.state import issues_in
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.markdown import read_outline
from feedback_hooks.formats.textfile import TextFile

WITHDRAWN = "withdrawn"
FINISHED_ISSUES = "Finished issues"
UNSETTLED_TEXT = "When archived: unsettled"
UNSETTLED_LINE = f"  - {UNSETTLED_TEXT}"
# A formatter may change the bullet, or the spaces after it.
HEADER = re.compile(
    r"^[-*+][ \xa0]{1,3}(\d{4}-\d\d-\d\d)[ \xa0](FEEDBACK-[0-9]{1,18})[ \xa0]->[ \xa0]([^\s:]{1,60}):[ \xa0]?",
    re.MULTILINE,
)

_HEADER_CHOICES = ("type", "impact")
_CHOICES = r"\s?\(Type:\s(\w{0,80}),\sImpact:\s(\w{0,80})\)$"
_UNLABELLED = "Note"


class Record(NamedTuple):
    """An archived entry, on rows `start` up to `end`, whose text is `lines`. `issue` is empty if it was withdrawn.

    Its fields are read only when they are asked for, since an archive may be long.
    """

    date: str
    id: str
    issue: str
    title: str
    type: str
    impact: str
    start: int
    lines: tuple[str, ...]

    @property
    def end(self) -> int:
        return self.start + len(self.lines)

    @property
    def number(self) -> int:
        return feedback_number(self.id)

    @property
    def unsettled(self) -> bool:
        """Whether it was archived before anything had settled it. Records from version 0.1 never say so."""
        return any(map(says_unsettled, self.lines))

    @property
    def stored_key(self) -> str:
        return self.as_entry().stored_key

    @property
    def by_agent(self) -> bool:
        return self.as_entry().by_agent

    @property
    def deliver_to(self) -> tuple[str, ...]:
        return self.as_entry().deliver_to

    def value(self, key: str) -> str:
        return self.as_entry().value(key)

    def as_entry(self) -> Entry:
        """The entry that was archived. Its rows are those of HISTORY.md."""
        return _entry_of(self)


@lru_cache(maxsize=512)  # An archived entry that is still open is asked for each of its fields, in several passes.
def _entry_of(record: Record) -> Entry:
    fields: dict[str, Field] = {}
    other_fields = []
    for field in read_body(record.lines[1:], record.start + 1).fields:
        if field.key and field.key not in fields:
            fields[field.key] = field
        elif field.label == _UNLABELLED:
            other_fields.append(field._replace(label=""))
        elif not says_unsettled(record.lines[field.row - record.start]):
            other_fields.append(field)
    for key, value in zip(_HEADER_CHOICES, (record.type, record.impact), strict=True):
        fields.setdefault(key, Field(key, FIELDS[key].label, value, value, record.start, record.start + 1))
    other = tuple(other_fields)
    return Entry(
        record.id, record.title, fields, other, ticked=True, issue=record.issue, start=record.start, end=record.end
    )


def says_unsettled(line: str) -> bool:
    return line.strip(" \t-*+") == UNSETTLED_TEXT


def read_record(header: re.Match[str], start: int, lines: Sequence[str]) -> Record:
    """The record that starts on the first of `lines`, which may run on past its end."""
    date, feedback_id, target = header.groups()
    lines = lines[: _length_of_item(lines)]
    title_end = 1
    while title_end < len(lines) and classify(lines[title_end]).form is LineForm.TEXT:
        title_end += 1
    first, newline, further = unquoted(lines[0][len(header[0]) :], lines[1:title_end]).partition("\n")
    entry_type = impact = ""
    choices = re.search(_CHOICES, first)
    if choices:
        first = first[: choices.start()]
        entry_type, impact = choices.groups()
    issue = target
    if target == WITHDRAWN:
        issue = ""
    return Record(date, feedback_id, issue, first + newline + further, entry_type, impact, start, tuple(lines))


def _length_of_item(lines: Sequence[str]) -> int:
    """How many lines are the list item: its first, those that are indented, and text that runs on from those."""
    length = 1
    for index, line in enumerate(lines[1:], start=1):
        if not line.strip():
            continue
        if not line[0].isspace():
            is_text = classify(line).form is LineForm.TEXT and not line.startswith(("#", "<!--"))
            if index != length or not is_text:
                break
        length = index + 1
    return length


def record_lines(entry: Entry, date: str, unsettled: bool = False) -> list[str]:
    title, *more_title = text_lines(entry.title)
    choices = f"(Type: {_header_choice(entry, 'type')}, Impact: {_header_choice(entry, 'impact')})"
    lines = [f"- {date} {entry.id} -> {entry.issue or WITHDRAWN}: {title} {choices}", *quoted_lines(more_title, "  ")]
    for field in entry.all_fields:
        header_says_it_all = field.key in _HEADER_CHOICES and field.text.strip("*_`").isalpha()
        if not header_says_it_all:
            lines += field_lines(_label(field), field.text)
    if unsettled:
        lines.append(UNSETTLED_LINE)
    return lines


def _header_choice(entry: Entry, key: str) -> str:
    if entry.value(key).isalpha():
        return entry.value(key)
    return "unknown"


def _label(field: Field) -> str:
    if field.key:
        return FIELDS[field.key].label
    return field.label or _UNLABELLED


_TITLE = "Feedback archive"
# A search for this is several times quicker than one for a pattern that starts with `^`.
_LIST_ITEM_AT_MARGIN = re.compile(r"\n(?=[-*+])")
# The start of a line that is not blank, and not indented under a list item.
_OUTER_LINE = re.compile(r"\n(?!  | ?\n| ?\Z)")
_HEADING_OR_LINE_WITH_ISSUE = r"(?m)^(?:#.*|.*?ISSUE-.*)"
_BEFORE_FIRST_WORD = r"[\W\d_xX]{0,60}"  # A bullet, a checkbox, a date.
_FINISHED = r"(?i)(?<!not )\b(?:archived|closed|completed|deferred|done|finished|fixed|resolved|settled)\b"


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

    @cached_property
    def finished_issues(self) -> tuple[Issue, ...]:
        """The issues that `accept` has moved here. One that was reopened and accepted again is here twice."""
        if FINISHED_ISSUES not in self.file.text:
            return ()
        section = find_section(self.section.outline, FINISHED_ISSUES)
        return tuple(issues_in(section.outline, range(section.start, section.end), in_section=True))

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

    def names_issue(self, issue_id: str) -> bool:
        """Whether the issue has been moved here. A record, a person's text or a mere mention does not say so."""
        return issue_id in self._moved_issues

    @cached_property
    def _moved_issues(self) -> set[str]:
        """Those that begin a line, and those on a line that says they are finished, or under such a heading."""
        moved = set()
        heading = ""
        for match in re.finditer(_HEADING_OR_LINE_WITH_ISSUE, HEADER.sub("", without_peoples_text(self._text))):
            line = match[0]
            if line.startswith("#"):
                heading = line
            if re.search(_FINISHED, line) or re.search(_FINISHED, heading):
                moved.update(ANY_ISSUE_ID.findall(line))
            else:
                start = re.match(_BEFORE_FIRST_WORD, line)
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
