"""A record of the feedback archive: an entry as `ack` wrote it to HISTORY.md."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.fields import FIELDS, Field
from feedback_hooks.channel.ids import feedback_number
from feedback_hooks.channel.lines import Form, classify
from feedback_hooks.channel.quoting import field_lines, quoted_lines, read_body, text_lines, unquoted

WITHDRAWN = "withdrawn"
UNSETTLED_TEXT = "When archived: unsettled"
UNSETTLED_LINE = f"  - {UNSETTLED_TEXT}"
# A formatter may change the bullet, or the spaces after it.
HEADER = re.compile(
    r"^[-*+][ \xa0]{1,3}(\d{4}-\d\d-\d\d)[ \xa0](FEEDBACK-[0-9]{1,18})[ \xa0]->[ \xa0]([^\s:]{1,60}):[ \xa0]?",
    re.MULTILINE,
)

_HEADER_CHOICES = ("type", "impact")
_CHOICES = re.compile(r"\s?\(Type:\s(\w{0,80}),\sImpact:\s(\w{0,80})\)$")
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


@lru_cache(maxsize=8)  # Whoever asks for one field usually asks for the next.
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
    while title_end < len(lines) and classify(lines[title_end]).form is Form.TEXT:
        title_end += 1
    first, newline, further = unquoted(lines[0][len(header[0]) :], lines[1:title_end]).partition("\n")
    entry_type = impact = ""
    choices = _CHOICES.search(first)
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
            is_text = classify(line).form is Form.TEXT and not line.startswith(("#", "<!--"))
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
