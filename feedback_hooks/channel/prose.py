"""The prose of FEEDBACK.md: what lies outside its entries and is no comment, heading, rule or example."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from feedback_hooks.channel.fields import EMPHASIS
from feedback_hooks.channel.lines import classify
from feedback_hooks.formats.markdown import Heading, Kind, Outline, without_comments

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
            if kind not in (Kind.HEADING, Kind.RULE) or row in sentence_rows:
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
