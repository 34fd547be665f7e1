"""People's text as it is written in an issue or an archive record, and read back from there.

agentctl reads STATE.md line by line and knows no fences, so every further line of a text is quoted.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from feedback_hooks.channel.fields import Field, clean_value
from feedback_hooks.channel.lines import Form, Line, classify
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
    starts: list[tuple[int, Line]] = []
    margin = None
    for index, text in enumerate(lines):
        line = classify(text)
        if line.form is Form.TEXT or not is_prose(first_row + index):
            continue
        if margin is None and line.form is Form.FIELD:
            margin = indent_of(text)
        if margin is None or indent_of(text) < margin + 2:
            starts.append((index, line))

    # Each part ends where the next one starts.
    boundaries = [index for index, _ in starts] + [len(lines)]
    title_end, *ends = boundaries
    fields = []
    for (index, line), end in zip(starts, ends, strict=True):
        text = unquoted(line.content, lines[index + 1 : end]).removeprefix(f"{AS_QUOTED_BELOW}\n")
        fields.append(
            Field(line.key, line.label, text, clean_value(line.key, text), first_row + index, first_row + end)
        )
    return ItemBody(first_row + title_end, tuple(fields))
