"""What a single line of the channel is, as people write it. Every pattern here runs in linear time."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from feedback_hooks.channel.choices import read_impact
from feedback_hooks.channel.fields import CORE_FIELDS, EMPHASIS, clean_value, key_of_label
from feedback_hooks.formats.markdown import SPACES

_LONGEST_LABEL = 60
_START_OF_LINE = 80
_LIST_ITEM = re.compile(rf"[{SPACES}]*([-*+]|[0-9]{{1,9}}[.)])[{SPACES}]*(\[[ \xa0xX]\](?!\())?")
_ID_THEN_TITLE = re.compile(
    r"[\W\d_]{0,24}(\w ?\][\W_]{0,8})?feedback[-_–‑]\d{1,18}[*_`]{0,3}(\s*[:：]|\s+[-–—]|\s*$)"
    r"|[\W\d_]{0,12}\[.{0,3}\][\W_]{0,8}feedback[-_–‑ ]\d"
)


class Form(Enum):
    CHECKBOX = auto()  # - [ ] text
    FIELD = auto()  # - Label: text
    BULLET = auto()  # - text, or -text
    TEXT = auto()


class Line(NamedTuple):
    """A classified line. Its `content` follows the bullet and the checkbox or label.

    `box_column` is that of the mark in a checkbox. `key` is a field's key in the table of fields, if it is there.
    """

    text: str
    form: Form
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
        return self.form is Form.CHECKBOX and self.text[self.box_column] in "xX"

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
        return "feedback" in start and _ID_THEN_TITLE.match(start) is not None

    @property
    def shows_header(self) -> bool:
        """Whether it has a box and then `FEEDBACK-`, as the header of an entry or of an example does."""
        before, _, after = self._lowered_start().partition("]")
        in_the_box = before.rpartition("[")[2]
        return len(in_the_box) <= 3 and "feedback-" in after[:16]

    @property
    def is_header_or_core_field(self) -> bool:
        return self.is_core_field or (self.form is Form.CHECKBOX and self.shows_header)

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
        return Line(text, Form.TEXT, skip_spaces(text))
    bullet_end = item.end(1)
    if item[2]:
        return Line(text, Form.CHECKBOX, skip_spaces(text, item.end()), bullet_end, box_column=item.start(2) + 1)
    return _as_field(text, bullet_end, item.end()) or Line(text, Form.BULLET, item.end(), bullet_end)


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
    return Line(text, Form.FIELD, skip_spaces(text, column), bullet_end, 0, label.key, label.text, start)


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
