"""People's text as it is written in an issue or an archive record, and read back from there.

agentctl reads STATE.md line by line and knows no fences, so every further line of a text is quoted.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from feedback_hooks.channel.fields import Field, clean_value
from feedback_hooks.channel.lines import LineForm, classify
from feedback_hooks.formats.markdown import indent_of
from feedback_hooks.formats.wording import without_controls

AS_QUOTED_BELOW = "As quoted below."


def text_lines(text: str) -> list[str]:
    """Split at every character that any reader takes for a line end, with control characters spelled out."""
    return [without_controls(line) for line in text.strip().splitlines()] or [""]


def quoted_lines(lines: list[str], indent: str = "    ") -> list[str]:
    return [f"{indent}> {line}".rstrip() for line in lines]


def field_lines(label: str, text: str) -> list[str]:
    lines = text_lines(text)
    if lines[0].startswith(("```", "~~~")):  # Left on the label's line, it would no longer open its fence.
        lines = [AS_QUOTED_BELOW, *lines]
    return [f"  - {label}: {lines[0]}".rstrip(), *quoted_lines(lines[1:])]


def unquoted(first: str, further: Sequence[str]) -> str:
    """The text of a first line and those under it. One that is not quoted was wrapped, and joins the line above."""
    parts = [first.strip()]
    for line in further:
        text = line.strip()
        if text.startswith(">"):
            parts += ["\n", text[1:].removeprefix(" ")]
        elif text:
            parts += [" ", text]
    return "".join(parts).strip()


class ItemBody(NamedTuple):
    """What stands under the header of an issue or a record. The title's further lines end at `title_end`."""

    title_end: int
    fields: tuple[Field, ...]


def read_body(lines: Sequence[str], first_row: int, is_prose: Callable[[int], bool] = lambda row: True) -> ItemBody:
    """The fields among `lines`, which start on `first_row`. A bare bullet beside them is a field with no label."""
    fields: list[Field] = []
    margin = None
    for row, text in enumerate(lines, first_row):
        start = _field_start(text)
        if start is None or not is_prose(row):
            continue
        if margin is None and start.label:
            margin = start.indent
        if margin is None or start.indent < margin + 2:
            fields.append(Field(start.key, start.label, start.text, start.value, row, row + 1))

    body_end = first_row + len(lines)
    for index in reversed(range(len(fields))):  # Each part ends where the next one starts.
        field = fields[index]
        if field.end < body_end:
            further = lines[field.end - first_row : body_end - first_row]
            text = unquoted(field.text, further).removeprefix(f"{AS_QUOTED_BELOW}\n")
            fields[index] = Field(field.key, field.label, text, clean_value(field.key, text), field.row, body_end)
        body_end = field.row
    return ItemBody(body_end, tuple(fields))


class _FieldStart(NamedTuple):
    """What a field is, if it has no further lines."""

    key: str
    label: str
    text: str
    value: str
    indent: int


@lru_cache(maxsize=64)  # Half the lines are the same few. Their fields then share one text, too.
def _field_start(text: str) -> _FieldStart | None:
    line = classify(text)
    if line.form is LineForm.TEXT:
        return None
    content = line.content.strip()
    return _FieldStart(line.key, line.label, content, clean_value(line.key, content), indent_of(text))
