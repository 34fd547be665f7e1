"""FEEDBACK.md, scanned."""

from collections.abc import Iterable
from typing import NamedTuple

from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.lines import classify
from feedback_hooks.channel.open_blocks import blocks_left_open, entries_quoted_by_accident
from feedback_hooks.channel.scanner import scan_entries
from feedback_hooks.channel.stray_text import check_loose_text
from feedback_hooks.formats.diagnostics import Diagnostic, errors_in
from feedback_hooks.formats.markdown import Outline, read_outline
from feedback_hooks.formats.textfile import TextFile


class Feedback(NamedTuple):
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
    def processed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.ticked and not entry.broken]


def scan_feedback(file: TextFile) -> Feedback:
    problems = file.problems()
    if errors_in(problems):
        return Feedback(file, read_outline(TextFile(file.path, b"")), (), (), problems, errors_in(problems))

    outline = read_outline(file, ends_paste=lambda text: classify(text).is_header_or_core_field)
    scan = scan_entries(outline)
    conflicts = outline.conflicts()
    faults = errors_in(conflicts)
    if faults:  # A conflict's own side effects are not worth reporting.
        return Feedback(file, outline, scan.entries, (), problems + faults, faults)

    diagnostics = problems + conflicts + scan.diagnostics
    left_open = blocks_left_open(outline, scan.entries)
    if not left_open:
        diagnostics += entries_quoted_by_accident(outline, scan.entries)
    diagnostics += check_loose_text(outline, scan)
    faults = _repeated_ids(file, scan.entries) + left_open
    return Feedback(file, outline, scan.entries, scan.loose_rows, diagnostics + faults, faults)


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
