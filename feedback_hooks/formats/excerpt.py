"""The source line of a diagnostic, with a caret under its column."""

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.wording import printable

_WIDTH = 110
_LAST_COLUMN_SHOWN_FROM_THE_START = 90
_ONE_COLUMN_WIDE = "".join(map(chr, range(ord(" "), ord("~") + 1)))


def excerpt(diagnostic: Diagnostic) -> list[str]:
    """Two lines, or none if the source is blank."""
    line = diagnostic.source
    if not line.strip():
        return []
    column = diagnostic.column - 1
    start = 0
    if column > _LAST_COLUMN_SHOWN_FROM_THE_START:
        start = column - _WIDTH // 2
    end = start + _WIDTH

    shown = _for_a_terminal(line[start:column])
    # Hooks do not load rich, which knows how wide other characters are. So only ASCII stands before the caret.
    left_out = shown.rstrip(_ONE_COLUMN_WIDE)
    before = shown.removeprefix(left_out)
    if start > 0 or left_out:
        before = "..." + before
    after = _for_a_terminal(line[column:end])
    if len(line) > end:
        after += "..."

    number = f"  {diagnostic.line}"
    return [f"{number} | {before}{after}", f"{' ' * len(number)} | {' ' * len(before)}^"]


def _for_a_terminal(text: str) -> str:
    return printable(text).replace("\t", "    ")
