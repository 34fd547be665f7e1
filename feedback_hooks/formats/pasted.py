"""Pasting and typing mistakes for which a parser reports the wrong line or cause."""

import re
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.textfile import TextFile


class _Mistake(NamedTuple):
    pattern: str  # Matches at the start of a line. Its group is the place to point at.
    message: str
    hint: str


_MISTAKES = (
    _Mistake(r"(```)", "the data is wrapped in a markdown code fence", "Delete the ``` lines."),
    _Mistake(
        r"""[ -]{0,80}[\w"'-]{1,60} ?[:=]?(\xa0)""",
        "a no-break space stands beside this key",
        "Type an ordinary space.",
    ),
    _Mistake(
        r"[ -]{0,80}[a-z_]{1,60}(:)[^\s/]",
        "no space follows this key's colon",
        "Put a space after the colon.",
    ),
)


def row_above(file: TextFile, row: int) -> int:
    """The nearest row above `row` that is neither blank nor a comment, or else the first."""
    for above in range(row - 1, 0, -1):
        line = file.line(above).strip()
        if line and not line.startswith("#"):
            return above
    return 0


def known_mistake(file: TextFile, code: str, reported_row: int) -> Diagnostic | None:
    """The real cause of a syntax error that a parser reported at `reported_row`, if it is a known mistake."""
    for row in sorted({0, row_above(file, reported_row), reported_row}):
        for mistake in _MISTAKES:
            match = re.match(mistake.pattern, file.line(row))
            if match:
                return file.error(code, row, match.start(1), mistake.message, mistake.hint)
    return None
