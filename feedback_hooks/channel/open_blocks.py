"""Code fences and comments in FEEDBACK.md that were left open, and so hide entries or fields."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.fields import CORE_FIELDS
from feedback_hooks.channel.headers import read_header
from feedback_hooks.channel.lines import Form, classify
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.markdown import Block, Outline, indent_of

_ROWS_TO_IMPACT = 3  # How far below a header its Impact may be, for the two to pass for an entry.


def blocks_left_open(outline: Outline, entries: Sequence[Entry]) -> list[Diagnostic]:
    """Errors for fences and comments that hide, or might be meant to hide, an entry or a field."""
    last_row = _row_of_last_part(entries)
    found = []
    for block in outline.blocks.values():
        if _is_left_open(outline, block, last_row):
            message = f"this {block.name} is left open over an entry or its fields"
            hint = f"Close it with {block.closer} where it should end."
            found.append(outline.file.error("left-open", block.start, block.column, message, hint))
    return found


def _row_of_last_part(entries: Sequence[Entry]) -> int:
    """The row of the file's last header or core field, or -1."""
    if not entries:
        return -1
    last = entries[-1]
    return max((field.row for field in last.fields.values() if field.key in CORE_FIELDS), default=last.start)


def _is_left_open(outline: Outline, block: Block, row_of_last_part: int) -> bool:
    if block.closed:
        return _ends_by_accident(outline.lines, block) and _hides_entry(outline, block)
    is_empty = not any(line.strip() for line in outline.lines[block.start + 1 : block.end])
    if block.fence and is_empty:
        # It may close a fence begun on a label's line, or be the odd one out of fences that paired up wrongly.
        fences = (other for other in outline.blocks.values() if other.fence)
        return block == outline.open_block and any(_hides_entry(outline, fence) for fence in fences)
    return block.end <= row_of_last_part or _hides_entry(outline, block)


def _hides_entry(outline: Outline, block: Block) -> bool:
    after_comment = outline.lines[block.start].partition("-->")[2]
    for text in (after_comment, *outline.lines[block.start + 1 : block.end]):
        line = classify(text)
        if line.is_core_field or line.form is Form.CHECKBOX or line.starts_with_id:
            return True
    return False


def _ends_by_accident(lines: Sequence[str], block: Block) -> bool:
    """Whether what closes it is the end of another fence or comment, or an arrow in someone's text."""
    if not block.fence:
        before, _, after = lines[block.end - 1].partition("-->")
        spans_lines = block.end - block.start > 1
        return bool(after.strip()) or (spans_lines and "<!--" in before)
    inner = lines[block.start + 1 : block.end - 1]
    if any(line.lstrip().startswith(block.fence) and indent_of(line) < block.column + 4 for line in inner):
        return True
    has_header = any(indent_of(line) < 2 and classify(line).shows_header for line in inner)
    return has_header and any(_ends_in_fence(line, block.fence) for line in inner)


def _ends_in_fence(line: str, fence: str) -> bool:
    text, found, language = line.strip().partition(fence)
    return bool(text and found) and (not language or language.isalnum())


def entries_quoted_by_accident(outline: Outline, entries: Sequence[Entry]) -> list[Diagnostic]:
    """When two entries each forget to close a fence, the two pair up, and the second entry reads as a quotation."""
    found: list[Diagnostic] = []
    for entry in entries:
        for row in range(entry.start, entry.end):
            block = outline.blocks.get(row)
            if block and block.fence:
                found += _unindented_entries_in(outline, block, entry.indent)
    return found


def _unindented_entries_in(outline: Outline, fence: Block, margin: int) -> Iterator[Diagnostic]:
    for row in range(fence.start, fence.end - 1):
        indent = indent_of(outline.lines[row])
        header = read_header(classify(outline.lines[row]))
        if indent > margin or header is None or not header.id:
            continue
        below = outline.lines[row + 1 : min(row + 1 + _ROWS_TO_IMPACT, fence.end)]
        if any(classify(line).states_impact for line in below):
            message = f"{header.id} is inside the code fence from line {fence.start + 1}, so it is not an entry"
            hint = f"To send it, close that fence with {fence.closer} above it. To quote it, indent the fence."
            yield outline.file.warning("left-open", row, indent, message, hint)
