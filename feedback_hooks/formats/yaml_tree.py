"""Building a YAML document's tree from PyYAML's parser events, within the limits on size and depth."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import yaml

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.textfile import NESTING, YAML_NODES, TextFile, too_deep
from feedback_hooks.formats.yaml_hints import explain_syntax_error
from feedback_hooks.formats.yaml_nodes import OLD_LINE_BREAKS, Node, NodeKind, YamlDocument

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# Tabs that libyaml refuses although their meaning is plain: on a blank or comment line, and after a list's dash.
_HARMLESS_TABS = re.compile(r"(?m)^[ \t]+(?=#|\r?$)|^ *-\t")


def parse_yaml(file: TextFile) -> YamlDocument:
    """Raises InvalidInputError for bad syntax, and for a document past the limits."""
    # Unused characters stand in for the old line breaks, so that libyaml reads those as text.
    stand_ins = _unused_characters(file.text, len(OLD_LINE_BREAKS))
    text = file.text.translate(str.maketrans(OLD_LINE_BREAKS, stand_ins))
    if not text.endswith(("\n", "\r")):
        text += "\n"  # In YAML 1.2, a block's last line ends in a newline whether or not the file does.
    try:
        try:
            return _TreeBuilder(file, stand_ins).build(text)
        except yaml.scanner.ScannerError:
            tabs = [space.start() for space in _HARMLESS_TABS.finditer(text) if "\t" in space[0]]
            text = _HARMLESS_TABS.sub(lambda space: space[0].replace("\t", " "), text)
            return _TreeBuilder(file, stand_ins).build(text)._replace(tabs_read_as_spaces=tabs)
    except yaml.YAMLError as failure:
        raise InvalidInputError(explain_syntax_error(file, failure)) from None


def _unused_characters(text: str, number: int) -> str:
    """Characters that the text holds neither as they are nor as escapes."""
    used = {ord(character) for character in set(text)}
    used.update(int(digits, 16) for digits in re.findall(r"\\U([0-9A-Fa-f]{8})", text))
    unused = (chr(code) for code in range(0x10FFFD, 0xFFFF, -1) if code not in used)
    return "".join(islice(unused, number))


@dataclass
class _TreeBuilder:
    file: TextFile
    stand_ins: str
    roots: list[Node] = field(default_factory=list)  # One for each document.
    open_collections: list[Node] = field(default_factory=list)
    scalars: list[Node] = field(default_factory=list)
    aliases: list[Node] = field(default_factory=list)
    anchors: dict[str, Node] = field(default_factory=dict)
    node_count: int = 0

    def build(self, text: str) -> YamlDocument:
        version = None
        second_document = None
        event: Any
        for event in yaml.parse(text, Loader=_LOADER):
            start = self._offset(event.start_mark)
            end = self._offset(event.end_mark)
            if isinstance(event, yaml.DocumentStartEvent):
                version = version or event.version
                if len(self.roots) == 1:
                    second_document = start
            elif isinstance(event, yaml.AliasEvent):
                self._add(self._counted(self._alias(event, start, end)))
            elif isinstance(event, yaml.ScalarEvent):
                self._add(self._counted(self._scalar(event, start, end)))
            elif isinstance(event, yaml.CollectionStartEvent):
                self.open_collections.append(self._counted(_collection(event, start, end)))
            elif isinstance(event, yaml.CollectionEndEvent):
                self._close_collection(end)

        if not all(root.is_null for root in self.roots[1:]):
            message = "a second YAML document starts here, and would not be read"
            raise self._syntax_error(second_document or 0, message, "Merge the two; drop the `---`.")
        root = next(iter(self.roots), None)
        return YamlDocument(self.file, root, self.scalars, self.aliases, version, second_document, [])

    def _offset(self, mark: Any) -> int:
        line_start = self.file.line_starts[min(mark.line, len(self.file.lines))]
        return min(line_start + int(mark.column), len(self.file.text))

    def _alias(self, event: Any, start: int, end: int) -> Node:
        target = self.anchors.get(event.anchor)
        if target is None:
            message = "text that starts with * is read as an alias, and there is no such anchor before it"
            raise self._syntax_error(start, message, "Put the text in quotes.")
        alias = Node(target.kind, start, end, target.text, target.style, children=target.children, alias_of=target)
        alias.size = target.size
        alias.height = target.height
        self.aliases.append(alias)
        return alias

    def _scalar(self, event: Any, start: int, end: int) -> Node:
        text = event.value.translate(str.maketrans(self.stand_ins, OLD_LINE_BREAKS))
        scalar = Node(NodeKind.SCALAR, start, end, text, event.style or "", event.anchor or "", event.tag or "")
        if scalar.tag == "tag:yaml.org,2002:bool" and text in ("true", "false"):
            scalar.tag = ""
        self.scalars.append(scalar)
        return scalar

    def _close_collection(self, end: int) -> None:
        collection = self.open_collections.pop()
        if collection.style:
            collection.end = end
        else:  # The parser ends a block where the next key starts, after any comments.
            collection.end = collection.children[-1].end
        self._add(collection)

    def _counted(self, node: Node) -> Node:
        self.node_count += node.size
        if len(self.open_collections) + node.height > NESTING:
            raise InvalidInputError(too_deep(self.file, *self.file.locate(node.start)))
        if self.node_count > YAML_NODES:
            row, column = self.file.locate(node.start)
            message = f"more than {YAML_NODES:,} YAML nodes once aliases are expanded, which is the limit"
            raise InvalidInputError(self.file.error("too-large", row, column, message, "Use fewer items or aliases."))
        return node

    def _add(self, node: Node) -> None:
        """Add a finished node. Its anchor counts only from here, so that no alias can point into its own anchor."""
        if node.anchor:
            self.anchors[node.anchor] = node
        if not self.open_collections:
            self.roots.append(node)
            return
        parent = self.open_collections[-1]
        parent.children.append(node)
        parent.size += node.size
        parent.height = max(parent.height, node.height + 1)

    def _syntax_error(self, offset: int, message: str, hint: str) -> InvalidInputError:
        row, column = self.file.locate(offset)
        return InvalidInputError(self.file.error("yaml-syntax", row, column, message, hint))


def _collection(event: Any, start: int, end: int) -> Node:
    if isinstance(event, yaml.MappingStartEvent):
        kind, bracket = NodeKind.MAPPING, "{"
    else:
        kind, bracket = NodeKind.SEQUENCE, "["
    collection = Node(kind, start, end, anchor=event.anchor or "", tag=event.tag or "", height=1)
    if event.flow_style:
        collection.style = bracket
    return collection
