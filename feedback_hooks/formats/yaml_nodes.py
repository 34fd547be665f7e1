"""A YAML document as a tree of nodes with positions.

Scalars stay as they were typed: `yaml.safe_load` follows YAML 1.1, where `no` is false and `12:30` is 750.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.textfile import TextFile

# Line breaks to libyaml, but text in YAML 1.2.
OLD_LINE_BREAKS = "\x85\u2028\u2029"

_NULLS = ("", "~", "null", "Null", "NULL")
_NUMBER_OR_FLAG = re.compile(
    r"true|True|TRUE|false|False|FALSE|0o[0-7]+|0x[0-9a-fA-F]+|\.(nan|NaN|NAN)"
    r"|[-+]?((\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|\.(inf|Inf|INF))"
)
_COMMENT = re.compile(r"#[^\r\n]*")


class NodeKind(Enum):
    SCALAR = "scalar"
    SEQUENCE = "sequence"
    MAPPING = "mapping"


@dataclass(eq=False, slots=True)
class Node:
    """The part of the file from offset `start` up to `end`."""

    kind: NodeKind
    start: int
    end: int
    text: str = ""
    style: str = ""  # Its opening character. It is empty for a plain scalar or a block collection.
    anchor: str = ""
    tag: str = ""
    children: list[Node] = field(default_factory=list)  # A mapping's alternate between keys and values.
    alias_of: Node | None = None
    size: int = 1  # The number of nodes, with aliases expanded.
    height: int = 0  # The levels of nesting, with aliases expanded.

    @property
    def is_scalar(self) -> bool:
        return self.kind is NodeKind.SCALAR

    @property
    def is_sequence(self) -> bool:
        return self.kind is NodeKind.SEQUENCE

    @property
    def is_mapping(self) -> bool:
        return self.kind is NodeKind.MAPPING

    @property
    def is_plain(self) -> bool:
        return self.is_scalar and not self.style and not self.tag

    @property
    def is_block_text(self) -> bool:
        return self.style in ("|", ">")

    @property
    def is_null(self) -> bool:
        return self.is_plain and self.text in _NULLS

    @property
    def is_number_or_keyword(self) -> bool:
        """Whether YAML 1.2's core schema reads this scalar as something other than text."""
        return self.is_null or (self.is_plain and _NUMBER_OR_FLAG.fullmatch(self.text) is not None)

    @property
    def pairs(self) -> list[tuple[Node, Node]]:
        """A mapping's keys and values. Other nodes have none."""
        if not self.is_mapping:
            return []
        return list(zip(self.children[::2], self.children[1::2], strict=True))

    def get(self, name: str) -> Node | None:
        for key, value in self.pairs:
            if key.text == name:
                return value
        return None

    def as_text(self) -> Any:
        """The node as lists and dictionaries, in which every scalar is its text."""
        if self.is_mapping:
            return {key.text: value.as_text() for key, value in self.pairs}
        if self.is_sequence:
            return [child.as_text() for child in self.children]
        return self.text


class YamlComment(NamedTuple):
    start: int
    text: str  # With its #.


class YamlDocument(NamedTuple):
    file: TextFile
    root: Node | None  # None in a file with no content.
    scalars: list[Node]  # In file order, without aliases.
    aliases: list[Node]
    version: tuple[int, int] | None  # From a %YAML line.
    second_document: int | None  # Where a second, empty document starts.
    tabs_read_as_spaces: list[int]

    def error(self, code: str, offset: int, message: str, hint: str) -> Diagnostic:
        row, column = self.file.locate(offset)
        return self.file.error(code, row, column, message, hint)

    def warning(self, code: str, offset: int, message: str, hint: str) -> Diagnostic:
        row, column = self.file.locate(offset)
        return self.file.warning(code, row, column, message, hint)

    def row_of(self, offset: int) -> int:
        return self.file.locate(offset)[0]

    def column_of(self, offset: int) -> int:
        return self.file.locate(offset)[1]

    def comments(self) -> Iterator[YamlComment]:
        """The parser drops comments, but any `#` between two scalars starts one."""
        gap_start = 0
        for scalar in self.scalars:
            gap_end = scalar.start
            if scalar.is_block_text:  # The rest of the line that opens it can only be a comment.
                gap_end = self.file.line_starts[self.row_of(scalar.start) + 1]
            yield from self._comments_between(gap_start, gap_end)
            gap_start = max(gap_start, scalar.end, gap_end)
        yield from self._comments_between(gap_start, len(self.file.text))

    def _comments_between(self, start: int, end: int) -> Iterator[YamlComment]:
        for comment in _COMMENT.finditer(self.file.text, start, end):
            yield YamlComment(comment.start(), comment[0].rstrip())
