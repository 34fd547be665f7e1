"""Notes: the prose of FEEDBACK.md outside its entries, and diagnostics for what may have been meant as an entry."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from feedback_hooks.channel.fields import EMPHASIS, clean_value
from feedback_hooks.channel.lines import LineForm, classify, skip_spaces
from feedback_hooks.channel.scanner import Scan
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.markdown import Heading, LineKind, Outline, indent_of, without_comments
from feedback_hooks.formats.schema import load_schema

STATE_TEMPLATE = "# STATE\n\n## Active issues\n\n- None.\n"
EXAMPLE_INTRODUCTION = "Tell the agent something:"
FEEDBACK_TEMPLATE = f"""\
# FEEDBACK

<!--
{EXAMPLE_INTRODUCTION} run `feedback-hooks say "..."`,
or copy this example below the comment and number it.
Impact is BLOCKER, MAJOR, MINOR or QUESTION.
Type is bug, feature, concern or question.
Standing orders go under a heading of their own, called Notes.

- [ ] FEEDBACK-NNN: A short title
  - Impact: MAJOR
  - Type: bug
  - Description: What you saw. Indent further lines
    like this one.
  - Expected: What must be true for this to be settled.
  - Proposed action: What the agent should do first.
-->
"""

_LINES_FROM_VERSION_0_1 = (
    "Tell the agent something: run `feedback-hooks add`, or copy this example below the comment and number it.",
    "Impact is BLOCKER, MAJOR, MINOR or QUESTION. Type is bug, feature, concern or question.",
)
# Whatever else stands in the example's comment was typed there by someone.
TEMPLATE_LINES = frozenset(line.strip() for line in (*FEEDBACK_TEMPLATE.splitlines(), *_LINES_FROM_VERSION_0_1))


_LONGEST_HEADING = 60


class Passage(NamedTuple):
    """A line or a code fence, on rows `start` up to `end`. `headings` are those above it, outermost first."""

    start: int
    end: int
    headings: tuple[Heading, ...]

    @property
    def is_under_notes_heading(self) -> bool:
        return any(heading.title.strip(EMPHASIS + ": ").lower() == "notes" for heading in self.headings)


def passages(outline: Outline, loose_rows: Sequence[int]) -> Iterator[Passage]:
    sentence_rows: set[int] = set()
    headings = {}
    for heading in outline.headings:
        if _is_sentence_over_a_rule(heading):
            sentence_rows.update(range(heading.start, heading.end - 1))
        else:
            headings[heading.start] = heading

    above: tuple[Heading, ...] = ()
    for row in loose_rows:
        kind = outline.kinds[row]
        block = outline.blocks.get(row)
        if row in headings:
            outer = (heading for heading in above if heading.level < headings[row].level)
            above = (*outer, headings[row])
        elif block is None:
            if kind not in (LineKind.HEADING, LineKind.RULE) or row in sentence_rows:
                yield Passage(row, row + 1, above)
        elif block.fence:
            if not is_example(outline, row):
                yield Passage(row, block.end, above)
        elif text_after_comment(outline.lines[block.end - 1]).strip():
            yield Passage(block.end - 1, block.end, above)


def is_example(outline: Outline, row: int) -> bool:
    """Whether a fence or comment starts on this row, and shows an entry's header."""
    block = outline.blocks.get(row)
    if block is None:
        return False
    return any(classify(line).shows_header for line in outline.lines[block.start : block.end])


def text_after_comment(last_line: str) -> str:
    return without_comments(last_line.partition("-->")[2])


def _is_sentence_over_a_rule(heading: Heading) -> bool:
    """Markdown takes a paragraph with `---` straight under it for a heading."""
    underlined_rows = heading.end - heading.start - 1
    if underlined_rows == 0:
        return False
    return underlined_rows > 1 or len(heading.title) > _LONGEST_HEADING or heading.title.endswith((".", "!"))


# Inline code may show a comment, and stays. Neither pattern reads past the next place where it could start.
_CODE_OR_COMMENT = r"(?s)(`[^`]*`)|[ \t]?<!--(?:(?!<!--|-->).)*-->"


def notes(outline: Outline, loose_rows: Sequence[int]) -> str:
    """All prose outside entries and comments, with the headings over it. It is empty if there is none."""
    paragraphs = []
    shown: set[Heading] = set()
    for run in _runs(outline, loose_rows):
        for heading in run[0].headings:
            if heading not in shown and not _is_file_title(heading):
                shown.add(heading)
                paragraphs.append(f"{'#' * heading.level} {heading.title}")
        paragraphs.append(_text_of(outline, run))
    return "\n\n".join(paragraphs)


def _runs(outline: Outline, loose_rows: Sequence[int]) -> list[list[Passage]]:
    """The passages, grouped where one follows straight on another. A code fence stands alone."""
    kinds = outline.kinds
    runs: list[list[Passage]] = []
    for passage in passages(outline, loose_rows):
        follows_on = bool(runs) and runs[-1][-1].end == passage.start
        if follows_on and LineKind.FENCED not in (kinds[passage.start - 1], kinds[passage.start]):
            runs[-1].append(passage)
        else:
            runs.append([passage])
    return runs


def _is_file_title(heading: Heading) -> bool:
    return heading.level == 1 and heading.title.lower() in ("feedback", "feedback.md")


def _text_of(outline: Outline, run: list[Passage]) -> str:
    kinds = outline.kinds
    lines = []
    for row in range(run[0].start, run[-1].end):
        line = outline.file.line(row)
        if kinds[row] is LineKind.COMMENT:
            line = text_after_comment(line).lstrip()
        lines.append(line.rstrip())
    text = "\n".join(lines)
    if kinds[run[0].start] in (LineKind.FENCED, LineKind.INDENTED):
        return text
    return re.sub(_CODE_OR_COMMENT, r"\1", text).rstrip()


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
                line, report = classify(outline.lines[row]), outline.file.warning
                if line.shows_header or line.is_core_field:
                    report = outline.file.error
                return [report("stray-text", row, indent_of(outline.lines[row]), message, hint)]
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
        if outline.kinds[row] not in (LineKind.TEXT, LineKind.INDENTED):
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
        if line.form is LineForm.TEXT or text.startswith("**"):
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
