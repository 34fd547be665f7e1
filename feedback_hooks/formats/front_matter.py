"""Editing a markdown file's YAML front matter in place, so that comments, order and the body keep their bytes.

Each function raises InvalidInputError where an edit could not be made safely.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.markdown import indent_of
from feedback_hooks.formats.textfile import GATE_BYTES, TextFile
from feedback_hooks.formats.yaml_nodes import Node, NodeKind
from feedback_hooks.formats.yaml_tree import parse_yaml
from feedback_hooks.formats.yaml_writer import one_line_scalar


class FrontMatter(NamedTuple):
    file: TextFile
    root: Node
    closing_row: int

    def length_of(self, key: str) -> int:
        """The number of items in the list under `key`."""
        value = self.root.get(key)
        if value is None:
            return 0
        return len(value.children)

    def with_value(self, key: str, text: str) -> TextFile:
        """The file with `key` set to `text`."""
        value = self.root.get(key)
        scalar = one_line_scalar(text)
        if value is None:
            edited = _inserted(self.file, self.closing_row, [f"{self._margin()}{key}: {scalar}"])
        elif not value.is_scalar:
            raise _refusal(self.file, f"`{key}` holds more than one value")
        elif value.start == value.end:
            edited = self._replaced(value.start, value.end, f" {scalar}")
        elif value.is_block_text:  # Its last line end is part of it.
            edited = self._replaced(value.start, value.end, scalar + self.file.newline)
        else:
            edited = self._replaced(value.start, value.end, scalar)
        return self._verified(edited, key, text)

    def with_item(self, key: str, record: Mapping[str, object]) -> TextFile:
        """The file with `record` at the end of the list under `key`."""
        value = self.root.get(key)
        members = [f"{name}: {one_line_scalar(item)}" for name, item in record.items()]
        earlier_items = []
        if value is None:
            lines = [f"{self._margin()}{key}:", *_block_item(members, self._margin() + "  ")]
            edited = _inserted(self.file, self.closing_row, lines)
        elif value.is_null or (value.is_sequence and not value.children):
            edited = self._with_first_item(value, members)
        elif value.is_sequence:
            edited = self._with_last_item(value, members)
            earlier_items = value.as_text()
        else:
            raise _refusal(self.file, f"`{key}` is not a list")
        return self._verified(edited, key, [*earlier_items, _as_text(record)])

    def _with_first_item(self, empty: Node, members: list[str]) -> TextFile:
        """The file with a list of one item in place of a null or a `[]`."""
        start = len(self.file.text[: empty.start].rstrip(" "))
        without_value = self._replaced(start, empty.end, "")
        rows_removed = len(self.file.lines) - len(without_value.lines)
        lines = _block_item(members, self._margin() + "  ")
        return _inserted(without_value, self._row_after(empty) - rows_removed, lines)

    def _with_last_item(self, items: Node, members: list[str]) -> TextFile:
        if items.style == "[":
            end = items.children[-1].end
            return self._replaced(end, end, ", {" + ", ".join(members) + "}")
        first_row, _ = self.file.locate(items.start)
        if items.anchor or items.tag:  # These stand on the key's line.
            first_row += 1
        margin = " " * indent_of(self.file.line(first_row))
        return _inserted(self.file, self._row_after(items), _block_item(members, margin))

    def _margin(self) -> str:
        """The indentation of the top-level keys."""
        if not self.root.children:
            return ""
        _, column = self.file.locate(self.root.children[0].start)
        return " " * column

    def _row_after(self, node: Node) -> int:
        row, _ = self.file.locate(node.end - 1)
        return row + 1

    def _replaced(self, start: int, end: int, text: str) -> TextFile:
        return self.file.with_text(self.file.text[:start] + text + self.file.text[end:])

    def _verified(self, edited: TextFile, key: str, expected: object) -> TextFile:
        """Anchors, flow mappings and the like could make an edit mean something else, so read it back."""
        with suppress(InvalidInputError):
            if read_front_matter(edited).root.as_text() == self.root.as_text() | {key: expected}:
                return edited
        raise _refusal(self.file, f"`{key}` is written in a way that cannot be edited in place")


def read_front_matter(file: TextFile) -> FrontMatter:
    """A file that has no front matter gains an empty one."""
    if file.line(0).rstrip() != "---":
        file = file.with_text(file.joined(["---", "---"]) + file.text)
    closing_rows = (row for row in range(1, len(file.lines)) if file.line(row).rstrip() in ("---", "..."))
    closing_row = next(closing_rows, None)
    if closing_row is None or file.line_starts[closing_row] > GATE_BYTES:
        raise _refusal(file, "the front matter has no closing `---` within 1 MiB")

    root = parse_yaml(TextFile(file.path, "".join(file.lines[:closing_row]).encode())).root
    if root is None or root.is_null:
        root = Node(NodeKind.MAPPING, 0, 0)
    if not root.is_mapping:
        raise _refusal(file, "the front matter is not a set of keys and values")
    return FrontMatter(file, root, closing_row)


def _refusal(file: TextFile, cause: str) -> InvalidInputError:
    return InvalidInputError(error("front-matter", cause, path=file.path))


def _inserted(file: TextFile, row: int, lines: list[str]) -> TextFile:
    return file.edited([(row, row, file.joined(lines))])


def _block_item(members: list[str], margin: str) -> list[str]:
    first, *further = members
    return [f"{margin}- {first}", *(f"{margin}  {member}" for member in further)]


def _as_text(record: Mapping[str, object]) -> dict[str, str]:
    """The record as `Node.as_text` will read it back."""
    texts = {}
    for name, value in record.items():
        if isinstance(value, str):
            texts[name] = value
        else:
            texts[name] = one_line_scalar(value)
    return texts
