"""The table of an entry's fields, and the values that its choices take.

The table drives the scanner, the issue, the archive record and `add`. To add an optional field, add a row to it, and
describe it in the feedback-entry schema.
"""

import re
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.markdown import SPACES, without_comments
from feedback_hooks.formats.wording import listed, quoted, with_suggestion


class Choice(str, Enum):
    """A value that compares and prints as its text."""

    __str__ = str.__str__


class Impact(Choice):
    """Highest first."""

    BLOCKER = "BLOCKER"
    MAJOR = "MAJOR"
    MINOR = "MINOR"
    QUESTION = "QUESTION"


class IssueStatus(Choice):
    OPEN = "OPEN"
    IN_PROGRESS = "IN_PROGRESS"
    BLOCKED = "BLOCKED"
    DECISION_REQUIRED = "DECISION_REQUIRED"
    DEFERRED = "DEFERRED"
    RESOLVED = "RESOLVED"

    @property
    def is_settled(self) -> bool:
        return self is IssueStatus.RESOLVED


class Owner(Choice):
    AGENT = "agent"
    HUMAN = "human"


IMPACTS = tuple(impact.value for impact in Impact)

TYPES = ("bug", "feature", "concern", "question")
_IMPACT_BY_WORD = {impact.value: impact for impact in Impact}
_RESOLVED_BY_SYNONYM = dict.fromkeys(("DONE", "FIXED", "CLOSED"), IssueStatus.RESOLVED)
_STATUS_BY_WORD = {status.value: status for status in IssueStatus} | _RESOLVED_BY_SYNONYM


def read_impact(word: str) -> Impact | None:
    return _IMPACT_BY_WORD.get(word)


def checked_impact(typed: str) -> Impact:
    return Impact(_checked("Impact", typed.strip().upper(), IMPACTS))


def checked_type(typed: str) -> str:
    return _checked("Type", typed.strip().lower(), TYPES)


def _checked(label: str, value: str, choices: tuple[str, ...]) -> str:
    if value in choices:
        return value
    hint = with_suggestion(f"Write {listed(choices)}.", value, choices)
    raise InvalidInputError(error("bad-field", f"{label} cannot be {quoted(value)}", hint))


def read_status(word: str) -> IssueStatus | None:
    return _STATUS_BY_WORD.get(word)


def impact_rank(impact: str | None) -> int:
    """0 for the highest. An impact that cannot be read might be the highest."""
    if impact in IMPACTS:
        return IMPACTS.index(impact)
    return 0


EMPHASIS = "*_`"

_REMARK = re.compile(r"\s#")


class FieldSpec(NamedTuple):
    """One kind of field.

    A `core` field gives an entry its shape: it is recognised wherever it stands, may not be repeated, and a near
    miss of its label is an error. Any other is read only where a field of an unknown name would be, so adding one
    makes no valid file invalid. `letter_case` is set for a choice, and gives its clean spelling.
    `issue_label` is its label in an issue, where that differs.
    """

    key: str
    label: str
    core: bool = False
    letter_case: Callable[[str], str] | None = None
    issue_label: str = ""

    @property
    def is_choice(self) -> bool:
        return self.letter_case is not None

    @property
    def label_in_issue(self) -> str:
        return self.issue_label or self.label


_TABLE = (
    FieldSpec("impact", "Impact", core=True, letter_case=str.upper),
    FieldSpec("type", "Type", core=True, letter_case=str.lower),
    FieldSpec("description", "Description", core=True, issue_label="Notes"),
    FieldSpec("expected", "Expected", core=True, issue_label="Unblock Condition"),
    FieldSpec("proposed_action", "Proposed action", core=True),
    FieldSpec("owner", "Owner", core=True, letter_case=str.lower),
    FieldSpec("deliver_to", "Deliver to"),
    FieldSpec("written_by", "Written by"),
)

FIELDS = {spec.key: spec for spec in _TABLE}
CORE_FIELDS = tuple(spec.key for spec in _TABLE if spec.core)
CHOICE_FIELDS = tuple(spec.key for spec in _TABLE if spec.is_choice)
EXTRA_FIELDS = tuple(spec.key for spec in _TABLE if not spec.core)


class Field(NamedTuple):
    """A labelled part of an entry, an issue or a record, on rows `row` up to `end`.

    `key` is empty for a label that is not in the table, and `label` is empty for a bare bullet.
    `text` is as written, less the indentation. `value` is the same, except that a choice is in its clean spelling.
    """

    key: str
    label: str
    text: str
    value: str
    row: int = 0
    end: int = 0
    label_column: int = 0
    text_column: int = 0

    @property
    def has_remark(self) -> bool:
        """Whether it is a choice like `MINOR # but worse in production`. A closed comment is no remark."""
        if self.key not in CHOICE_FIELDS or self.text.isalpha():
            return False
        return "#" in without_comments(self.text) or "<!--" in self.text.rpartition("-->")[2]


def read_owner(value: str) -> Owner:
    """An entry is an agent's to settle unless it says that it is a person's."""
    if value == Owner.HUMAN:
        return Owner.HUMAN
    return Owner.AGENT


def key_of_label(label: str) -> str:
    """The key of the field with this label, however it is spaced and capitalised, or nothing."""
    squeezed = _squeezed(label)
    for spec in _TABLE:
        if _squeezed(spec.label) == squeezed:
            return spec.key
    return ""


def _squeezed(label: str) -> str:
    return "".join(label.lower().replace("_", " ").replace("-", " ").split())


def clean_value(key: str, text: str) -> str:
    """A choice without its emphasis, comments and letter case. Any other field's text is its value."""
    spec = FIELDS.get(key)
    if spec is None or spec.letter_case is None:
        return text
    if "<!--" in text or "#" in text:
        lines = without_comments(text).split("\n")
        text = "\n".join(_REMARK.split(line, maxsplit=1)[0] for line in lines)
    text = text.strip(EMPHASIS + SPACES + "\n")
    if text.isalpha():
        return spec.letter_case(text)
    return text


def tree_names(deliver_to: str) -> tuple[str, ...]:
    """The names in a `Deliver to` field, which commas or line ends separate. A formatter's escapes are undone."""
    text = without_comments(deliver_to).replace("\\", "")
    names = (name.strip(SPACES + "`") for name in re.split("[,\n]", text))
    return tuple(dict.fromkeys(name for name in names if name))


def names_an_agent(written_by: str) -> bool:
    return written_by.strip(EMPHASIS + SPACES).lower() == "agent"
