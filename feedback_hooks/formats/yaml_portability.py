"""YAML that libyaml accepts, but that a strict YAML 1.2 reader such as envoy's refuses or reads otherwise."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.markdown import indent_of
from feedback_hooks.formats.textfile import UTF8
from feedback_hooks.formats.wording import quoted
from feedback_hooks.formats.yaml_nodes import OLD_LINE_BREAKS, Node, YamlDocument

_MOST_ALIASES = 99
# Keys that come back spelt the same after a reader has taken them for a number or a flag.
_STABLE_KEY = re.compile(r"0|-?[1-9][0-9]{0,14}|true|false")
_DELETE_LINE = "Delete the line."


class _Finding(NamedTuple):
    offset: int
    subject: str
    hint: str


def portability_warnings(document: YamlDocument) -> list[Diagnostic]:
    findings = [*_in_characters(document), *_in_tabs(document), *_in_structure(document)]
    if document.root:
        findings += _in_node(document, document.root, parent_column=-1, in_flow=False)
    return [
        document.warning("not-portable", offset, f"{subject}, which envoy refuses or reads otherwise", hint)
        for offset, subject, hint in findings
    ]


def _in_characters(document: YamlDocument) -> Iterator[_Finding]:
    file = document.file
    if file.encoding != UTF8 and not file.has_legacy_encoding:  # A legacy encoding has a warning of its own.
        yield _Finding(0, f"the file is {file.encoding.upper()}", "Save it as UTF-8.")
    line_break = re.search(rf"\r(?!\n)|[{OLD_LINE_BREAKS}]", file.text)
    if line_break:
        yield _Finding(line_break.start(), f"the line break U+{ord(line_break[0]):04X}", "Use an ordinary line break.")
    mark = re.search(r"(?m)^\ufeff", file.text)
    if mark:
        subject = "an invisible byte order mark inside the file"
        yield _Finding(mark.start(), subject, "Delete it, or type the line again.")


def _in_tabs(document: YamlDocument) -> Iterator[_Finding]:
    """Tabs between keys are fine. Those in or just after text of several lines, or before an item's keys, are not."""
    for offset in document.tabs_read_as_spaces:
        line = document.file.line(document.row_of(offset))
        if _continues_text(document, offset) or re.match(r" *-\s+[^\s{]", line):
            yield _Finding(offset, "a tab in this line's indentation", "Indent with spaces.")
            return


def _continues_text(document: YamlDocument, offset: int) -> bool:
    following = bisect_left(document.scalars, offset, key=lambda scalar: scalar.start)
    if following == 0:
        return False
    previous = document.scalars[following - 1]
    return previous.is_block_text or offset < previous.end


def _in_structure(document: YamlDocument) -> Iterator[_Finding]:
    text = document.file.text
    if document.version not in (None, (1, 2)):
        yield _Finding(max(text.find("%YAML"), 0), "a %YAML line for another version than 1.2", _DELETE_LINE)
    if document.second_document is not None:
        yield _Finding(document.second_document, "a closing `---`", _DELETE_LINE)
    document_ends = list(re.finditer(r"(?m)^\.\.\.(?!\S)", text))
    if len(document_ends) > 1:
        yield _Finding(document_ends[1].start(), "a second `...`", _DELETE_LINE)
    if document.root and document.aliases and _expanded_aliases(document.root) > _MOST_ALIASES:
        yield _Finding(document.aliases[-1].start, f"{_MOST_ALIASES + 1} aliases or more", "Write the values out.")
    for comment in document.comments():
        if comment.start > 0 and not text[comment.start - 1].isspace():
            yield _Finding(comment.start, "a comment with no space before its #", "Put a space before the #.")


def _expanded_aliases(node: Node) -> int:
    count = sum(_expanded_aliases(child) for child in node.children)
    if node.alias_of:
        count += 1
    return count


def _in_node(document: YamlDocument, node: Node, parent_column: int, in_flow: bool) -> Iterator[_Finding]:
    """`in_flow` says that the node is inside quotes or brackets, whose lines have been checked already."""
    if node.alias_of:
        return
    if node.style in ('"', "'", "[", "{") and not in_flow:
        in_flow = True
        yield from _in_continued_lines(document, node, parent_column)
    if node.is_block_text and document.column_of(node.start) <= parent_column:
        subject = f"a `{node.style}` no deeper than its key"
        yield _Finding(node.start, subject, "Put it on the key's line, after the colon.")
    for key, _ in node.pairs:
        if document.file.text.endswith("?", 0, key.start):
            yield _Finding(key.start - 1, "a ? straight before a key", "Delete it.")
        if key.is_number_or_keyword and not _STABLE_KEY.fullmatch(key.text):
            yield _Finding(key.start, f"the unquoted key {quoted(key.text)}", "Put the key in quotes.")
    if node.children:
        column = _column_of_members(document, node)
        for child in node.children:
            yield from _in_node(document, child, column, in_flow)


def _column_of_members(document: YamlDocument, collection: Node) -> int:
    """Where a mapping's keys, or a list's dashes, stand."""
    first_member = collection.children[0]
    if collection.is_mapping:
        return document.column_of(first_member.start)
    if collection.anchor:  # The list starts at its anchor, on the line above.
        return indent_of(document.file.line(document.row_of(first_member.start)))
    return document.column_of(collection.start)


def _in_continued_lines(document: YamlDocument, node: Node, parent_column: int) -> Iterator[_Finding]:
    for row in range(document.row_of(node.start) + 1, document.row_of(node.end - 1) + 1):
        line = document.file.line(row)
        least_indent = parent_column + 1
        if not node.is_scalar and line.lstrip().startswith(("]", "}", "#")):
            least_indent = parent_column
        if line.strip() and indent_of(line) < least_indent:
            offset = document.file.line_starts[row] + indent_of(line)
            yield _Finding(offset, "text continued no deeper than its key", "Indent this line.")
            return
