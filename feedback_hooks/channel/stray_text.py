"""Diagnostics for text in FEEDBACK.md that belongs to no entry, but may have been meant as one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from feedback_hooks.channel.fields import clean_value
from feedback_hooks.channel.lines import Form, classify, skip_spaces
from feedback_hooks.channel.prose import is_example, passages
from feedback_hooks.channel.scanner import Scan
from feedback_hooks.channel.templates import EXAMPLE_INTRODUCTION, TEMPLATE_LINES
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.markdown import Kind, Outline, indent_of
from feedback_hooks.formats.schema import load_schema


def check_loose_text(outline: Outline, scan: Scan) -> list[Diagnostic]:
    """At most one diagnostic for a line."""
    found = [
        *_filled_in_example(outline),
        *_stray_prose(outline, scan),
        *_fields_without_header(outline, scan.loose_rows),
    ]
    return list({diagnostic.line: diagnostic for diagnostic in found}.values())


def _filled_in_example(outline: Outline) -> list[Diagnostic]:
    """An entry typed over the example from `init`, inside its comment."""
    for block in outline.blocks.values():
        if block.end - block.start <= 2 or not outline.lines[block.start + 1].strip().startswith(EXAMPLE_INTRODUCTION):
            continue
        for row in range(block.start, block.end):
            if outline.lines[row].strip() not in TEMPLATE_LINES:
                message = "this is inside the example's comment, so it reaches nobody"
                hint = "Move the entry below the `-->`, or use `feedback-hooks add`."
                return [outline.file.warning("stray-text", row, indent_of(outline.lines[row]), message, hint)]
    return []


def _stray_prose(outline: Outline, scan: Scan) -> Iterator[Diagnostic]:
    """One warning for each run of prose that is neither an introduction nor under `## Notes`."""
    introduction_end = _end_of_introduction(outline, scan)
    previous_end = None
    for passage in passages(outline, scan.loose_rows):
        starts_run = passage.start != previous_end
        previous_end = passage.end
        if starts_run and passage.start >= introduction_end and not passage.is_under_notes_heading:
            message = "this text belongs to no entry, so it is passed to agents as notes, which nobody answers for"
            hint = "If that is meant, put it under `## Notes`. If not, indent it under a field, or make it an entry."
            column = skip_spaces(outline.file.line(passage.start))
            yield outline.file.warning("stray-text", passage.start, column, message, hint)


def _end_of_introduction(outline: Outline, scan: Scan) -> int:
    """The row of the first entry or example. A file with neither has no introduction."""
    rows = [row for row in scan.loose_rows if is_example(outline, row)]
    if scan.entries:
        rows.append(scan.entries[0].start)
    return min(rows, default=0)


def _fields_without_header(outline: Outline, loose_rows: Sequence[int]) -> Iterator[Diagnostic]:
    """Lines that were meant as an entry, although no header or bullet says so."""
    for rows in _runs_of_text(outline, loose_rows):
        texts = _core_fields_in([outline.lines[row] for row in rows])
        if len(texts) > 2 and "description" in texts and _makes_a_choice(texts):
            message = "this looks like an entry, but it has no header with a `- [ ]` checkbox"
            hint = "Start it with `- [ ] FEEDBACK-001: A short title`, and each field with `  - `."
            yield outline.file.error("no-checkbox", rows[0], indent_of(outline.lines[rows[0]]), message, hint)


def _runs_of_text(outline: Outline, loose_rows: Sequence[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for row in loose_rows:
        if outline.kinds[row] not in (Kind.TEXT, Kind.INDENTED):
            continue
        if runs and runs[-1][-1] == row - 1:
            runs[-1].append(row)
        else:
            runs.append([row])
    return runs


def _core_fields_in(lines: list[str]) -> dict[str, str]:
    """The text of each line that is a core field, or would be with a bullet, by key."""
    texts = {}
    for text in lines:
        line = classify(text)
        if line.form is Form.TEXT or text.startswith("**"):
            line = classify(f"- {text}")
        if line.is_core_field:
            texts[line.key] = line.content
    return texts


def _makes_a_choice(texts: dict[str, str]) -> bool:
    """Whether Impact or Type has one real value. A legend lists every choice instead."""
    properties = load_schema("feedback-entry")["properties"]
    for key in ("impact", "type"):
        text = texts.get(key, "")
        if len(text.split()) == 1 and clean_value(key, text) in properties[key]["enum"]:
            return True
    return False
