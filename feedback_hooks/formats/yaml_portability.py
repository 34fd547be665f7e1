"""What libyaml takes, but a strict YAML 1.2 reader such as envoy's refuses or reads otherwise."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from feedback_hooks.formats.decoding import UTF8
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.markdown import indent_of
from feedback_hooks.formats.wording import quoted
from feedback_hooks.formats.yaml_tree import MAPPING, OLD_LINE_BREAKS, SCALAR, Node, YamlDocument

_ALIASES = 100
_OWN_SPELLING = re.compile(r"0|-?[1-9][0-9]{0,14}|true|false")


def portability_warnings(document: YamlDocument) -> list[Diagnostic]:
    return [
        document.warning("not-portable", offset, f"{what}, which envoy refuses or reads otherwise", hint)
        for offset, what, hint in _findings(document)
    ]


def _findings(document: YamlDocument) -> Iterator[tuple[int, str, str]]:
    file = document.file
    if file.encoding != UTF8 and not file.has_legacy_encoding:
        yield 0, f"the file is {file.encoding.upper()}", "Save it as UTF-8."
    if found := re.search(rf"\r(?!\n)|[{OLD_LINE_BREAKS}]", file.text):
        yield found.start(), f"the line break U+{ord(found[0]):04X}", "Use an ordinary line break."
    if found := re.search(r"(?m)^\ufeff", file.text):
        yield found.start(), "an invisible byte order mark inside the file", "Delete it, or type the line again."
    yield from _awkward_tabs(document)
    if document.version not in (None, (1, 2)):
        yield max(file.text.find("%YAML"), 0), "a %YAML line for another version than 1.2", "Delete the line."
    if document.second_document is not None:
        yield document.second_document, "a closing `---`", "Delete the line."
    if ends := list(re.finditer(r"(?m)^\.\.\.(?!\S)", file.text))[1:]:
        yield ends[0].start(), "a second `...`", "Delete the line."
    if document.root and document.aliases and _expanded_aliases(document.root) >= _ALIASES:
        yield document.aliases[-1].start, f"{_ALIASES} aliases or more", "Write the values out."
    for comment in document.comments():
        if file.text[comment.start - 1 : comment.start].strip():
            yield comment.start, "a comment with no space before its #", "Put a space before the #."
    if document.root:
        yield from _in_node(document, document.root, -1)


def _awkward_tabs(document: YamlDocument) -> Iterator[tuple[int, str, str]]:
    """Between keys they are fine; not in or straight after text of several lines, nor before a list item's keys."""
    starts = [scalar.start for scalar in document.scalars]
    for offset in document.tabs_read_as_spaces:
        above = document.scalars[index - 1] if (index := bisect_left(starts, offset)) else None
        line = document.file.line(document.file.locate(offset)[0]).lstrip(" ")
        if (above and (above.style in ("|", ">") or offset < above.end)) or re.match(r"-\s+[^\s{]", line):
            yield offset, "a tab in this line's indentation", "Indent with spaces."
            return


def _expanded_aliases(node: Node) -> int:
    return bool(node.alias_of) + sum(map(_expanded_aliases, node.children))


def _in_node(
    document: YamlDocument, node: Node, parent_column: int, in_flow: bool = False
) -> Iterator[tuple[int, str, str]]:
    if node.alias_of:
        return
    if node.style in ('"', "'", "[", "{") and not in_flow:
        in_flow = True
        yield from _shallow_lines(document, node, parent_column)
    if node.style in ("|", ">") and document.file.locate(node.start)[1] <= parent_column:
        yield node.start, f"a `{node.style}` no deeper than its key", "Put it on the key's line, after the colon."
    for key in node.children[::2] if node.kind == MAPPING else []:
        if document.file.text[key.start - 1 : key.start] == "?":
            yield key.start - 1, "a ? straight before a key", "Delete it."
        if key.is_number_or_keyword and not _OWN_SPELLING.fullmatch(key.text):
            yield key.start, f"the unquoted key {quoted(key.text)}", "Put the key in quotes."
    if node.kind != SCALAR and node.children:
        row, column = document.file.locate(node.children[0].start)
        own_column = column if node.kind == MAPPING else document.file.locate(node.start)[1]
        own_column = indent_of(document.file.line(row)) if node.anchor and node.kind != MAPPING else own_column
        for child in node.children:
            yield from _in_node(document, child, own_column, in_flow)


def _shallow_lines(document: YamlDocument, node: Node, parent_column: int) -> Iterator[tuple[int, str, str]]:
    first, last = document.file.locate(node.start)[0], document.file.locate(node.end - 1)[0]
    for row in range(first + 1, last + 1):
        line = document.file.line(row)
        may_stand_level = node.kind != SCALAR and line.lstrip()[:1] in ("]", "}", "#")
        if line.strip() and indent_of(line) + may_stand_level <= parent_column:
            yield document.offset(row, indent_of(line)), "text continued no deeper than its key", "Indent this line."
            return
