"""The marked blocks that `setup` keeps in other people's files."""

import re
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.textfile import TextFile

BEGIN = "feedback-hooks: begin"
END = "feedback-hooks: end"


class Block(NamedTuple):
    """Offsets into the file's text. They take in both marker lines, whole."""

    start: int
    end: int


def find_block(file: TextFile) -> Block | None:
    begins, ends = _marker_lines(file, BEGIN), _marker_lines(file, END)
    if not begins and not ends:
        return None
    if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
        row, column = file.locate([*begins, *ends][0].start())
        hint = f"Keep one `{BEGIN}` line with one `{END}` line after it, or delete them all."
        raise InvalidInputError(file.error("bad-config", row, column, "the block's markers do not pair up", hint))
    return Block(begins[0].start(), ends[0].end())


def _marker_lines(file: TextFile, marker: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?m)^[ \t]*(#|<!--) {marker}\b.*\n?", file.text))


def ended(text: str, newline: str) -> str:
    """The text, ready for another line."""
    if not text or text.endswith("\n"):
        return text
    return text + newline


def with_paragraph(file: TextFile, lines: list[str]) -> str:
    """The file's text, then a blank line, then `lines`."""
    if not file.text:
        return file.joined(lines)
    return ended(file.text, file.newline) + file.newline + file.joined(lines)


def without_paragraph(file: TextFile, block: Block) -> str:
    """The reverse of `with_paragraph`."""
    before = file.text[: block.start]
    if before.endswith(file.newline * 2):
        before = before.removesuffix(file.newline)
    return before + file.text[block.end :]
