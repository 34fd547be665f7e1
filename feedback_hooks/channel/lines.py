"""What a line of the channel is, as people write it: a field, an entry's header, or something that looks like one.

Every pattern here runs in linear time. One that few runs need stays a string, since compiling it would slow them all.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from feedback_hooks.channel.fields import CORE_FIELDS, EMPHASIS, clean_value, key_of_label, read_impact
from feedback_hooks.channel.identifiers import id_pattern
from feedback_hooks.formats.markdown import SPACES
from feedback_hooks.formats.wording import nearest, quoted

_LONGEST_LABEL = 60
_START_OF_LINE = 80
_LIST_ITEM = re.compile(rf"[{SPACES}]*([-*+]|[0-9]{{1,9}}[.)])[{SPACES}]*(\[[ \xa0xX]\](?!\())?")
_ID_THEN_TITLE = (
    r"[\W\d_]{0,24}(\w ?\][\W_]{0,8})?feedback[-_–‑]\d{1,18}[*_`]{0,3}(\s*[:：]|\s+[-–—]|\s*$)"
    r"|[\W\d_]{0,12}\[.{0,3}\][\W_]{0,8}feedback[-_–‑ ]\d"
)


class LineForm(Enum):
    CHECKBOX = auto()  # - [ ] text
    FIELD = auto()  # - Label: text
    BULLET = auto()  # - text, or -text
    TEXT = auto()


class Line(NamedTuple):
    """A classified line. Its `content` follows the bullet and the checkbox or label.

    `box_column` is that of the mark in a checkbox. `key` is a field's key in the table of fields, if it is there.
    """

    text: str
    form: LineForm
    content_column: int
    bullet_end: int = 0
    box_column: int = 0
    key: str = ""
    label: str = ""
    label_column: int = 0

    @property
    def content(self) -> str:
        return self.text[self.content_column :]

    @property
    def is_ticked(self) -> bool:
        return self.form is LineForm.CHECKBOX and self.text[self.box_column] in "xX"

    @property
    def is_core_field(self) -> bool:
        return self.key in CORE_FIELDS

    @property
    def states_impact(self) -> bool:
        """Whether it is an Impact field with a real value: the surest sign of an entry."""
        return self.key == "impact" and read_impact(clean_value("impact", self.content)) is not None

    @property
    def starts_with_id(self) -> bool:
        """Whether it starts as an entry's header does, whatever became of its bullet and checkbox."""
        start = self._lowered_start()
        return "feedback" in start and any(map(str.isdigit, start)) and re.match(_ID_THEN_TITLE, start) is not None

    @property
    def shows_header(self) -> bool:
        """Whether it has a box and then `FEEDBACK-`, as the header of an entry or of an example does."""
        before, _, after = self._lowered_start().partition("]")
        in_the_box = before.rpartition("[")[2]
        return len(in_the_box) <= 3 and "feedback-" in after[:16]

    @property
    def is_header_or_core_field(self) -> bool:
        return self.is_core_field or (self.form is LineForm.CHECKBOX and self.shows_header)

    def _lowered_start(self) -> str:
        return self.text.lstrip(SPACES)[:_START_OF_LINE].lower()


class _Label(NamedTuple):
    key: str
    text: str
    open_emphasis: str  # What must close it after the colon, as in `**Impact:**`.


@lru_cache(maxsize=64)  # Half the lines of a channel are the same few, such as `- Status: OPEN`.
def classify(text: str) -> Line:
    item = _LIST_ITEM.match(text)
    if item is None:
        return Line(text, LineForm.TEXT, skip_spaces(text))
    bullet_end = item.end(1)
    if item[2]:
        return Line(text, LineForm.CHECKBOX, skip_spaces(text, item.end()), bullet_end, box_column=item.start(2) + 1)
    return _as_field(text, bullet_end, item.end()) or Line(text, LineForm.BULLET, item.end(), bullet_end)


def skip_spaces(text: str, column: int = 0) -> int:
    """The first column from `column` on that holds no space."""
    return len(text) - len(text[column:].lstrip(SPACES))


def _as_field(text: str, bullet_end: int, start: int) -> Line | None:
    written, colon, _ = text[start : start + _LONGEST_LABEL].replace("：", ":").partition(":")
    if not colon or text.startswith("**", bullet_end - 1):
        return None
    label = _read_label(written)
    if label is None:
        return None
    column = start + len(written) + 1
    if text.startswith(label.open_emphasis, column):
        column += len(label.open_emphasis)
    # Without these spaces, it may be a word with a hyphen before it, or the colon of a URL or a time.
    is_spaced = start > bullet_end and not text[column : column + 1].strip(SPACES)
    if not is_spaced and label.key not in CORE_FIELDS:
        return None
    return Line(text, LineForm.FIELD, skip_spaces(text, column), bullet_end, 0, label.key, label.text, start)


@lru_cache(maxsize=32)  # Nearly every field starts in one of a dozen ways.
def _read_label(written: str) -> _Label | None:
    label = written.strip(EMPHASIS + SPACES)
    if not label[:1].isalpha():
        return None
    closer = opening_emphasis(written)[::-1]
    if written.rstrip(SPACES).endswith(closer):
        closer = ""
    return _Label(key_of_label(label), label, closer)


def opening_emphasis(text: str) -> str:
    return text[: len(text) - len(text.lstrip(EMPHASIS))]


_ID = re.compile(id_pattern("(?i:FEEDBACK)"))
_MARKER = re.compile(r"<!--\s*[Pp]rocessed:\s*(ISSUE-\w[\w.-]{0,40}?)\s*-->")


class Header(NamedTuple):
    """`id` is empty unless a well-formed one follows the checkbox. `issue` is the ID in the processed marker."""

    ticked: bool = False
    box_column: int = 0
    id: str = ""
    id_span: tuple[int, int] | None = None
    title: str = ""
    issue: str = ""
    issue_span: tuple[int, int] = (0, 0)


def read_header(line: Line) -> Header | None:
    """The header that a list item with a checkbox makes."""
    if line.form is not LineForm.CHECKBOX:
        return None
    ticked = line.is_ticked
    title = line.content
    issue, issue_span = "", (0, 0)
    marker = find_marker(line.text, ticked)
    if marker:
        issue, issue_span = marker[1], marker.span(1)
        title = without_marker(marker)[line.content_column :]
    entry_id, id_span = "", None
    emphasis = opening_emphasis(title)
    found = _ID.match(title, len(emphasis))
    if found:
        entry_id = f"FEEDBACK-{found[1]}"
        id_span = (line.content_column + found.start(), line.content_column + found.end())
        title = _after_separator(title[found.end() :], closer=emphasis[::-1])
    return Header(ticked, line.box_column, entry_id, id_span, title.strip(SPACES), issue, issue_span)


def find_marker(text: str, ticked: bool) -> re.Match[str] | None:
    """The processed marker. In the middle of an unticked entry's title, one is only being talked about."""
    markers = list(_MARKER.finditer(text))
    if markers and (ticked or not text[markers[-1].end() :].strip()):
        return markers[-1]
    return None


def without_marker(marker: re.Match[str]) -> str:
    """The text in which `marker` was found, less the marker."""
    return marker.string[: marker.start()].rstrip() + marker.string[marker.end() :]


def processed_marker(issue_id: str) -> str:
    return f"<!-- processed: {issue_id} -->"


def _after_separator(text: str, closer: str) -> str:
    """The title after the ID's colon or dash. `closer` ends emphasis that began before the ID, wherever it stands."""
    if text.startswith(closer):
        text = text.removeprefix(closer)
        closer = ""
    text = text.lstrip(SPACES)
    if text.startswith((":", "：", "–", "—")):
        text = text[1:]
    elif text[:2].rstrip(SPACES) == "-":
        text = text[2:]
    if text.startswith(closer):
        return text.removeprefix(closer)
    return text.rstrip().removesuffix(closer)


_HEADER_FORM = "`- [ ] FEEDBACK-001: A short title`"
_PLACEHOLDER_ID = r"(?i)[*_`]{0,3}(FEEDBACK(?:-(?:N{1,4}|X{1,4}|\?{1,4}|#{1,4})?)?)[*_`]{0,3}(?=:| - )"
_ATTEMPTED_ID = r"[*_`]{0,3}(([A-Za-z][A-Za-z-]{1,12}?)[\W_]{0,2}[0-9][\w.-]{0,30})"


class Lookalike(NamedTuple):
    """The error for such a line. `id_span` is where `fix` could put an ID."""

    code: str
    column: int
    message: str
    hint: str
    id_span: tuple[int, int] | None = None


def explain_lookalike(line: Line, has_fields: bool, in_announced_list: bool) -> Lookalike:
    """`in_announced_list` is for a line that may be an item of a list that the entry above it announced."""
    if line.form is not LineForm.CHECKBOX:
        message = "this looks like an entry, but it has no header with a `- [ ]` checkbox"
        return Lookalike("no-checkbox", skip_spaces(line.text), message, f"Start the entry with {_HEADER_FORM}.")

    start = line.content_column
    placeholder = re.compile(_PLACEHOLDER_ID).match(line.text, start)
    attempt = re.compile(_ATTEMPTED_ID).match(line.text, start)
    if placeholder:
        id_span = placeholder.span(1)
    elif attempt and _resembles_feedback(attempt[2]):
        message = f"{quoted(attempt[1])} is not a feedback ID"
        hint = f"Write FEEDBACK, a hyphen and a number, as in {_HEADER_FORM}, or run `feedback-hooks fix`."
        return Lookalike("bad-id", attempt.start(1), message, hint, attempt.span(1))
    elif in_announced_list:
        hint = (
            "If it is part of the text above, indent it under that field. "
            "If not, put a blank line above it and run `feedback-hooks fix`."
        )
        return Lookalike("missing-id", start, "this checkbox is read as an entry, but has no ID or fields", hint)
    elif not has_fields and not line.text[start:].strip():
        return Lookalike("missing-id", start, "this checkbox is empty", "Write your feedback after it, or delete it.")
    else:
        id_span = (start, start)

    if has_fields:
        hint = f"Run `feedback-hooks fix` to number it, or write it as {_HEADER_FORM}."
        return Lookalike("missing-id", start, "this entry has no ID", hint, id_span)
    hint = "Run `feedback-hooks fix` to make it a whole entry."
    return Lookalike("missing-id", start, "this entry has no ID or fields", hint, id_span)


def _resembles_feedback(prefix: str) -> bool:
    return prefix.upper() == "FB" or nearest(prefix, ["FEEDBACK"]) is not None
