"""The block structure of markdown, line by line: what is code, a comment, a heading or text.

It follows CommonMark, with two departures. No-break and zero-width spaces indent, since people paste them.
HTML other than a comment is plain text, so that a fence straight under `<details>` is still a fence.
"""

import re
from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.textfile import NESTING, TextFile

_UNUSUAL_SPACES = "\xa0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"
SPACES = " \t" + _UNUSUAL_SPACES

_CODE_INDENT = 4
_QUOTE = 0  # In the stack of containers. A list item is there as the width of its marker.
_BLOCK_STARTERS = frozenset("->*+_=#`~<0123456789")
_COLOUR = r"\x1b\[[0-9;]{0,40}m"
_LIST_MARKER = re.compile(r"[-*+]|([0-9]{1,9})[.)]")
_PLAIN_STARTS = frozenset(f"- {letter}" for letter in "[ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")
_HEADING_MARKS = re.compile(r"#{1,6}(?= |$)")
_CONFLICT_MARKER = re.compile(r"(<{7}|>{7})( |$)")


class LineKind(Enum):
    """What a line is part of."""

    BLANK = auto()
    TEXT = auto()
    INDENTED = auto()
    HEADING = auto()
    RULE = auto()
    FENCED = auto()
    COMMENT = auto()


_NOT_PROSE = (LineKind.BLANK, LineKind.FENCED, LineKind.COMMENT)


class Block(NamedTuple):
    """A code fence or an HTML comment, on rows `start` up to `end`. `fence` is empty for a comment."""

    start: int
    end: int
    column: int
    fence: str
    closed: bool = False

    @property
    def name(self) -> str:
        if self.fence:
            return "code fence"
        return "comment"

    @property
    def closer(self) -> str:
        return self.fence[:20] or "-->"


class Heading(NamedTuple):
    """A heading outside any list or quote, on rows `start` up to `end`."""

    start: int
    end: int
    level: int
    title: str


class Outline(NamedTuple):
    """The structure of a markdown file.

    `lines` are its lines with tabs, odd spaces and colours made plain, and `kinds` says what each is part of.
    `blocks` are keyed by their first row. `open_block` is one that would swallow whatever is appended to the file.
    """

    file: TextFile
    lines: tuple[str, ...]
    kinds: tuple[LineKind, ...]
    blocks: Mapping[int, Block]
    headings: tuple[Heading, ...]
    open_block: Block | None

    def is_prose(self, row: int) -> bool:
        return self.kinds[row] not in _NOT_PROSE

    def next_written_row(self, row: int) -> int:
        """The first row from `row` on that is not blank, or the file's end."""
        while row < len(self.kinds) and self.kinds[row] is LineKind.BLANK:
            row += 1
        return row

    def conflicts(self) -> list[Diagnostic]:
        """Merge conflict markers. In a closed fence at the margin they may be a quotation, and only warn."""
        if "<<<<<<<" not in self.file.text and ">>>>>>>" not in self.file.text:
            return []
        quoted_rows: set[int] = set()
        for block in self.blocks.values():
            if block.fence and block.closed and block.column == 0:
                quoted_rows.update(range(block.start, block.end))
        found = []
        in_conflict = False
        for row, line in enumerate(self.lines):
            if _CONFLICT_MARKER.match(line):
                if not in_conflict:
                    found.append(_conflict(self.file, row, row in quoted_rows))
                in_conflict = line.startswith("<")
        return found


def _conflict(file: TextFile, row: int, may_be_quoted: bool) -> Diagnostic:
    message = "an unresolved merge conflict"
    hint = "Run `feedback-hooks fix` while the merge is under way, or resolve the conflict by hand."
    if may_be_quoted:
        return file.warning("conflict", row, 0, message, f"{hint} If it is only quoted here, indent it.")
    return file.error("conflict", row, 0, message, hint)


def read_outline(file: TextFile, ends_paste: Callable[[str], bool] | None = None) -> Outline:
    """Read the file's block structure.

    CommonMark ends a fence in a list item at the first unindented line, but people paste logs that way.
    With `ends_paste`, such a fence runs on to its closing line, unless `ends_paste` holds for a line before that.
    A fence may then also open at the end of such a line, and the `~~~^^^` of a traceback opens none.
    """
    lines = tuple(file.bare_lines)
    if any(character in file.text for character in f"\x1b\t{_UNUSUAL_SPACES}"):
        lines = tuple(map(_with_plain_spaces, lines))
    return _OutlineReader(file, lines, ends_paste).read()


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def without_comments(text: str) -> str:
    """The text less its HTML comments. One that is never closed runs to the end."""
    first, *commented = text.split("<!--")
    return first + "".join(part.partition("-->")[2] for part in commented)


def _with_plain_spaces(line: str) -> str:
    if "\x1b" in line:
        line = re.sub(_COLOUR, "", line)
    if not line.isascii():
        for space in _UNUSUAL_SPACES:
            line = line.replace(space, " ")
    if "\t" in line:
        line = line.expandtabs(_CODE_INDENT)
    return line


def _opening_fence(text: str) -> str:
    """The run of backticks or tildes with which `text` opens a code fence, or nothing."""
    if not text.startswith(("```", "~~~")):
        return ""
    info = text.lstrip(text[0])
    if text[0] == "`" and "`" in info:
        return ""
    return text[: len(text) - len(info)]


def _closes_fence(text: str, fence: str) -> bool:
    return text.startswith(fence) and not text.lstrip(fence[0]).strip(" ")


def _closes_block(rest: str, block: Block) -> bool:
    if not block.fence:
        return "-->" in rest
    return indent_of(rest) < _CODE_INDENT and _closes_fence(rest.lstrip(" "), block.fence)


def _is_rule(text: str) -> bool:
    if text[0] not in "-*_":
        return False
    marks = text.count(text[0])
    return marks >= 3 and marks + text.count(" ") == len(text)


def _is_underline(text: str) -> bool:
    return text[0] in "=-" and not text.rstrip(" ").strip(text[0])


def _is_traceback_pointer(text: str) -> bool:
    return text.startswith("~") and "^" in text and not text.strip("~^ ")


def _marker_width(text: str, interrupts_paragraph: bool) -> int:
    """How far a list item's content lies from the start of its marker, or 0 where `text` starts no item."""
    marker = _LIST_MARKER.match(text)
    if marker is None:
        return 0
    width = marker.end()
    spaces = indent_of(text[width:])
    is_empty = width + spaces == len(text)
    if interrupts_paragraph and (is_empty or int(marker[1] or 1) != 1):
        return 0
    if is_empty or spaces > _CODE_INDENT:
        return width + 1
    if spaces == 0:
        return 0
    return width + spaces


class _OutlineReader:
    """The state of one pass over a file's lines."""

    def __init__(self, file: TextFile, lines: tuple[str, ...], ends_paste: Callable[[str], bool] | None) -> None:
        self.file = file
        self.lines = lines
        self.ends_paste = ends_paste
        self.kinds = [LineKind.BLANK] * len(lines)
        self.blocks: dict[int, Block] = {}
        self.headings: list[Heading] = []
        self.containers: list[int] = []
        self.item_is_empty = False
        self.paragraph_start: int | None = None
        self.block: Block | None = None

    def read(self) -> Outline:
        row = 0
        while row < len(self.lines):
            row = self._read_line(row)
        open_block = self.block
        if self.containers:  # An unindented line ends the container, and the block with it.
            open_block = None
        return Outline(self.file, self.lines, tuple(self.kinds), self.blocks, tuple(self.headings), open_block)

    def _read_line(self, row: int) -> int:
        """Classify a line, and return the next row to read."""
        end = self._read_plain_items(row)
        if end > row:
            return end
        rest, depth = self._enter_containers(self.lines[row])
        if self.block:
            if depth == len(self.containers):
                return self._extend(self.block, row + 1, _closes_block(rest, self.block))
            paste_end = self._end_of_paste(self.block, row)
            if paste_end is not None:
                return self._extend(self.block, paste_end, closes=True)
            self.block = None
        self._read_rest(row, rest, depth)
        if "```" in rest and self.kinds[row] is LineKind.TEXT:
            return self._read_fence_beside_label(row)
        return row + 1

    def _read_plain_items(self, start: int) -> int:
        """A short cut for most of a channel: a run of `- Text`, at most two deep, and of words that continue those."""
        lines = self.lines
        if self.block or not lines[start] or (lines[start][0] == " " and self.containers[:1] != [2]):
            return start
        last_item, end = None, start
        for row in range(start, len(lines)):
            line = lines[row]
            if "`" in line:
                break
            if line.removeprefix("  ")[:3] in _PLAIN_STARTS:
                last_item = row
            elif last_item is None or not line.lstrip(" ")[:1].isalpha():
                break
            end = row + 1
        if last_item is not None:
            self.kinds[start:end] = [LineKind.TEXT] * (end - start)
            self.containers = [2, 2] if lines[last_item][0] == " " else [2]
            self.item_is_empty = False
            self.paragraph_start = last_item
        return end

    def _read_fence_beside_label(self, row: int) -> int:
        """Read a fence that opens at the end of a field's line. Otherwise its closing line would open a new one."""
        line = self.lines[row]
        if not (self.ends_paste and self.ends_paste(line)):
            return row + 1
        if line.count("```") != 1 or " " in line.rstrip().partition("```")[2]:
            return row + 1
        end = row + 1
        while end < len(self.lines) and not self.ends_paste(self.lines[end]):
            end += 1
        fence_rows = [below for below in range(row + 1, end) if "```" in self.lines[below]]
        if len(fence_rows) % 2 == 0 or not _closes_fence(self.lines[fence_rows[0]].lstrip(" "), "```"):
            return row + 1
        self.paragraph_start = None
        block = Block(row + 1, row + 1, line.find("```"), "```")
        return self._extend(block, fence_rows[0] + 1, closes=True)

    def _enter_containers(self, rest: str) -> tuple[str, int]:
        """Strip the quote marks and indentation of the open containers that this line continues, and count them."""
        depth = 0
        indent = indent_of(rest)
        for width in self.containers:
            if width == _QUOTE:
                if indent >= _CODE_INDENT or not rest.startswith(">", indent):
                    break
                rest = rest[indent + 1 :].removeprefix(" ")
                indent = indent_of(rest)
            elif indent == len(rest):
                if self.item_is_empty and depth == len(self.containers) - 1:
                    break
            elif indent >= width:
                rest = rest[width:]
                indent -= width
            else:
                break
            depth += 1
        return rest, depth

    def _extend(self, block: Block, end: int, closes: bool) -> int:
        """Make `block` run up to `end`, and return that row."""
        kind = LineKind.FENCED if block.fence else LineKind.COMMENT
        for row in range(block.end, end):
            self.kinds[row] = kind
        self.block = Block(block.start, end, block.column, block.fence, closes)
        self.blocks[block.start] = self.block
        if closes:
            self.block = None
        return end

    def _end_of_paste(self, block: Block, start: int) -> int | None:
        """The row after the closing line of a fence whose text has left its list item, if there is one."""
        if not self.ends_paste or not block.fence or _QUOTE in self.containers:
            return None
        for row in range(start, len(self.lines)):
            line = self.lines[row]
            if _closes_fence(line.lstrip(" "), block.fence):
                return row + 1
            if block.fence[:3] in line or self.ends_paste(line):
                break
        return None

    def _read_rest(self, row: int, rest: str, depth: int) -> None:
        """Open the containers that start on this line, then read what they hold."""
        self.item_is_empty = False
        while True:
            text = rest.lstrip(" ")
            indent = len(rest) - len(text)
            if not text or indent >= _CODE_INDENT or text[0] not in _BLOCK_STARTERS:
                kind = self._plain_kind(row, text, indent)
                break
            interrupts = self.paragraph_start is not None and depth == len(self.containers)
            kind = self._read_leaf(row, text, depth, interrupts)
            if kind is not LineKind.TEXT or depth >= NESTING:
                break
            width = _marker_width(text, interrupts)
            if width:
                self.containers[depth:] = [indent + width]
                rest = text[width:]
                self.item_is_empty = not rest.strip(" ")
            elif text.startswith(">"):
                self.containers[depth:] = [_QUOTE]
                rest = text[1:].removeprefix(" ")
            else:
                break
            depth += 1
            self.paragraph_start = None
        self.kinds[row] = kind
        if kind is not LineKind.TEXT or not text:
            del self.containers[depth:]
            self.paragraph_start = None
        elif self.paragraph_start is None:  # A paragraph that has begun runs on, even past its containers.
            del self.containers[depth:]
            self.paragraph_start = row

    def _plain_kind(self, row: int, text: str, indent: int) -> LineKind:
        """The kind of a line on which nothing more opens."""
        if not text and not self.lines[row].strip(" "):
            return LineKind.BLANK
        if text and indent >= _CODE_INDENT and self.paragraph_start is None:
            return LineKind.INDENTED
        return LineKind.TEXT

    def _read_leaf(self, row: int, text: str, depth: int, under_paragraph: bool) -> LineKind:
        """Read a heading, a rule, or the start of a fence or comment. Anything else is text."""
        if under_paragraph and _is_underline(text):
            start = self.paragraph_start or 0
            self.kinds[start:row] = [LineKind.HEADING] * (row - start)
            level = 1 if text.startswith("=") else 2
            return self._add_heading(Heading(start, row + 1, level, " ".join(self.lines[start:row]).strip()), depth)
        if text[0] in "-*_":
            return LineKind.RULE if _is_rule(text) else LineKind.TEXT
        marks = _HEADING_MARKS.match(text)
        if marks:
            title = text[marks.end() :].rstrip(" #").strip()
            return self._add_heading(Heading(row, row + 1, marks.end(), title), depth)
        if self.ends_paste and _is_traceback_pointer(text):
            return LineKind.TEXT
        fence = _opening_fence(text)
        if not fence and not text.startswith("<!--"):
            return LineKind.TEXT
        block = Block(row, row, self.file.line(row).find(text[:3]), fence)
        self._extend(block, row + 1, closes=not fence and "-->" in text)
        return self.kinds[row]

    def _add_heading(self, heading: Heading, depth: int) -> LineKind:
        if depth == 0:
            self.headings.append(heading)
        return LineKind.HEADING
