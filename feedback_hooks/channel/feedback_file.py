"""FEEDBACK.md, scanned, with the faults that make the whole file unsafe to act on."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from feedback_hooks.channel.fields import CORE_FIELDS
from feedback_hooks.channel.lines import LineForm, classify, read_header
from feedback_hooks.channel.notes import check_loose_text, notes
from feedback_hooks.channel.scanner import Entry, scan_entries
from feedback_hooks.formats.diagnostics import Diagnostic, errors_in
from feedback_hooks.formats.markdown import Block, Outline, indent_of, read_outline
from feedback_hooks.formats.textfile import TextFile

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
        if line.is_core_field or line.form is LineForm.CHECKBOX or line.starts_with_id:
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


class FeedbackFile(NamedTuple):
    """`faults` are those of the `diagnostics` that make the whole file unsafe to act on.

    `loose_rows` start the lines, fences and comments of the `outline` that belong to no entry.
    """

    file: TextFile
    outline: Outline
    entries: tuple[Entry, ...]
    loose_rows: tuple[int, ...]
    diagnostics: list[Diagnostic]
    faults: list[Diagnostic]

    @property
    def unprocessed(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.ticked]

    @property
    def notes(self) -> str:
        return notes(self.outline, self.loose_rows)

    @property
    def processed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.ticked and not entry.broken]


def scan_feedback(file: TextFile) -> FeedbackFile:
    problems = file.problems()
    if errors_in(problems):
        return FeedbackFile(file, read_outline(TextFile(file.path, b"")), (), (), problems, errors_in(problems))

    outline = read_outline(file, ends_paste=lambda text: classify(text).is_header_or_core_field)
    scan = scan_entries(outline)
    conflicts = outline.conflicts()
    faults = errors_in(conflicts)
    if faults:  # A conflict's own side effects are not worth reporting.
        return FeedbackFile(file, outline, scan.entries, (), problems + faults, faults)

    diagnostics = problems + conflicts + scan.diagnostics
    left_open = blocks_left_open(outline, scan.entries)
    if not left_open:
        diagnostics += entries_quoted_by_accident(outline, scan.entries)
    diagnostics += check_loose_text(outline, scan)
    faults = _repeated_ids(file, scan.entries) + left_open
    return FeedbackFile(file, outline, scan.entries, scan.loose_rows, diagnostics + faults, faults)


def _repeated_ids(file: TextFile, entries: Iterable[Entry]) -> list[Diagnostic]:
    first_use: dict[int, Entry] = {}
    found = []
    for entry in entries:
        if not entry.id or entry.id_span is None:
            continue
        first = first_use.setdefault(entry.number, entry)
        if first is not entry:
            message = f"duplicate ID: {entry.id} is already used on line {first.start + 1}"
            hint = "Run `feedback-hooks fix` to renumber it."
            found.append(file.error("repeated-id", entry.start, entry.id_span[0], message, hint))
    return found
