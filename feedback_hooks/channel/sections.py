"""A `## Section` of STATE.md or HISTORY.md."""

import posixpath
from typing import NamedTuple

from feedback_hooks.channel.lines import LineForm, classify
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.markdown import Heading, LineKind, Outline, indent_of
from feedback_hooks.formats.textfile import TextFile

_PLACEHOLDERS = ("none", "no active issues")
_LONGEST_PLACEHOLDER = 40


class Section(NamedTuple):
    """Rows `start` up to `end`, under the heading. If there is no such heading, both are the file's end."""

    outline: Outline
    title: str
    heading: Heading | None
    start: int
    end: int

    def placeholder_rows(self) -> list[int]:
        """Lines such as `- None.` that say the section is empty. Under subheadings, only the last counts."""
        rows = list(range(self.start, self.end))
        subheadings = [heading.start for heading in self.outline.headings if self.start <= heading.start < self.end]
        if subheadings:
            rows = [row for row in rows if not subheadings[0] <= row < subheadings[-1]]
        return [row for row in rows if self._is_placeholder(row)]

    def _is_placeholder(self, row: int) -> bool:
        line = self.outline.lines[row]
        if len(line) >= _LONGEST_PLACEHOLDER or line.lower().strip(" -*_().") not in _PLACEHOLDERS:
            return False
        stands_alone = not self._runs_on(row) and not self._runs_on(row + 1)
        return stands_alone and indent_of(line) < 2 and self.outline.is_prose(row)

    def _runs_on(self, row: int) -> bool:
        """Whether this line and the one above it are one piece of text."""
        kinds = self.outline.kinds
        if not self.start < row < self.end or kinds[row - 1] is not LineKind.TEXT or kinds[row] is not LineKind.TEXT:
            return False
        line = self.outline.lines[row]
        return indent_of(line) >= 2 or classify(line).form is LineForm.TEXT

    def appended(self, items: list[str], last_item_end: int) -> TextFile:
        """The file with these lines at the section's end. The section, or the file, is created if need be."""
        file = self.outline.file
        lines = self.outline.lines
        self._refuse_open_block()
        if self.heading is None:
            return file.edited([(self.end, self.end, file.joined([*self._new_heading(), *items]))])

        placeholders = self.placeholder_rows()
        row = self.end
        while row > self.start and self.outline.kinds[row - 1] in (LineKind.BLANK, LineKind.RULE):
            row -= 1
        above = row - 1
        if above in placeholders:
            above -= 1
        if lines[above].strip() and row != last_item_end:
            items = ["", *items]
        if row < len(lines) and lines[row].strip():
            items = [*items, ""]
        removals = [(placeholder, placeholder + 1, "") for placeholder in placeholders]
        return file.edited([*removals, (row, row, file.joined(items))])

    def _refuse_open_block(self) -> None:
        block = self.outline.open_block
        if block and block.start < self.end:
            message = f"this {block.name} is never closed, so `## {self.title}` cannot be written to"
            hint = f"Close it with {block.closer} where it should end."
            raise InvalidInputError(self.outline.file.error("left-open", block.start, block.column, message, hint))

    def _new_heading(self) -> list[str]:
        heading = [f"## {self.title}", ""]
        if not self.outline.lines:
            name = posixpath.basename(self.outline.file.path).removesuffix(".md")
            return [f"# {name}", "", *heading]
        if self.outline.lines[-1].strip():
            return ["", *heading]
        return heading


def find_section(outline: Outline, title: str) -> Section:
    """The first section with just this title, or else the first whose title starts with it."""
    file_end = len(outline.lines)
    named = [heading for heading in outline.headings if heading.level == 2 and _starts_with(heading, title)]
    if not named:
        return Section(outline, title, None, file_end, file_end)
    exact = (heading for heading in named if _plain_title(heading) == title.lower())
    heading = next(exact, named[0])
    later = (other.start for other in outline.headings if other.start >= heading.end and other.level <= 2)
    return Section(outline, title, heading, heading.end, next(later, file_end))


def _plain_title(heading: Heading) -> str:
    return " ".join(heading.title.lower().split()).lstrip("*_")


def _starts_with(heading: Heading, title: str) -> bool:
    words = _plain_title(heading)
    return words.startswith(title.lower()) and not words[len(title) : len(title) + 1].isalnum()
