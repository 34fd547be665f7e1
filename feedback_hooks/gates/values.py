"""Converting a gate's YAML nodes to the values that its schema expects.

Where the person's meaning is clear but YAML reads it otherwise, the value is what was meant, with a warning.
Where words would be lost, it is an error.
"""

import re
from bisect import bisect_left
from copy import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.schema import KeyPath
from feedback_hooks.formats.wording import quoted
from feedback_hooks.formats.yaml_hints import BLOCK_HINT, quoting_hint
from feedback_hooks.formats.yaml_nodes import Node, YamlComment, YamlDocument
from feedback_hooks.gates.gate_types import Fields, Rules, member_rules, takes_flag
from feedback_hooks.gates.template import IN_A_COMMENT

_TRUE_WORDS = ("true", "yes", "y", "on")
_FALSE_WORDS = ("false", "no", "n", "off")
_STANDARD_TAGS = ("tag:yaml.org,2002:str", "tag:yaml.org,2002:map", "tag:yaml.org,2002:seq")
_DIGIT = re.compile("[0-9]")
# The escapes that a program writes or a person means. Any other is taken for a backslash that was meant as itself.
_MEANT_ESCAPES = (
    r"""\\[\\"/uU\r\n]""",
    r"\\x[89A-F][0-9A-F]",  # A character beyond ASCII.
    r"(?<=[ \t])\\ ",  # A space at the start of a folded line.
    r"(?:(?<=\w\w[.!?:,;)])|(?<=\\n))(?:\\r)?\\n(?:\\t)*",  # A line break after a sentence, or after another.
    r"(?:\\r)?\\n(?![a-z_.à-ÿ])(?:\\t)*",  # A line break before what is no file's name.
)
_ESCAPE = re.compile("|".join([*_MEANT_ESCAPES, r"\\(?P<unmeant>.)"]))


class ValuePlace(NamedTuple):
    """The nodes of one field. For a list's item and for the root, both are the same node."""

    key: Node
    value: Node


class Values(NamedTuple):
    data: Any
    diagnostics: list[Diagnostic]
    places: dict[KeyPath, ValuePlace]
    refused: set[KeyPath]  # The paths that have an error already.

    def nearest_place(self, path: KeyPath) -> ValuePlace:
        """The place of the field at `path` or, if the file lacks it, of the field that should hold it."""
        while path not in self.places:
            path = path[:-1]
        return self.places[path]


def read_values(document: YamlDocument, root: Node, schema: Rules, own_comments: list[YamlComment]) -> Values:
    converter = _Converter(
        document,
        own_comments,
        used_anchors={alias.alias_of for alias in document.aliases},
        scalar_starts=[scalar.start for scalar in document.scalars if scalar.end > scalar.start],
    )
    data = converter.convert(ValuePlace(root, root), schema, ())
    return Values(data, converter.diagnostics, converter.places, converter.refused)


def flag_meant(word: str) -> bool | None:
    """The flag that a word such as `Yes` or `off` stands for, or None."""
    word = word.strip().lower()
    if word in _TRUE_WORDS:
        return True
    if word in _FALSE_WORDS:
        return False
    return None


def choice_meant(word: str) -> str | None:
    """A choice such as `Feature flag` in the schemas' spelling, or None for no word."""
    return re.sub(r"[\s_]", "-", word.strip().lower()) or None


@dataclass
class _Converter:
    document: YamlDocument
    own_comments: list[YamlComment]
    used_anchors: set[Node | None]
    scalar_starts: list[int]
    diagnostics: list[Diagnostic] = field(default_factory=list)
    places: dict[KeyPath, ValuePlace] = field(default_factory=dict)
    refused: set[KeyPath] = field(default_factory=set)

    def convert(self, place: ValuePlace, rules: Rules, path: KeyPath) -> Any:
        """The value at `place`. One that does not fit the rules comes back as text, for the schema to refuse."""
        self.places[path] = place
        node = place.value
        expected = rules.get("type")
        if _has_unknown_tag(node):
            self._lost_words(node, path, "a word that starts with ! is read as a tag, and would be lost")
        elif node.anchor and expected == "string" and node not in self.used_anchors:
            self._lost_words(node, path, "a word that starts with & is read as an anchor, and would be lost")
        elif node.is_scalar and rules:
            return self._scalar(place, rules, path)
        elif expected == "string":
            message = f"{quoted(place.key.text)} takes text, but YAML reads this as a list or as keys"
            self._refuse("bad-value", node.start, path, message, BLOCK_HINT)
        elif node.is_mapping and expected == "object":
            return self._mapping(node, rules, path)
        elif node.is_sequence and expected == "array":
            return [
                self.convert(ValuePlace(item, item), rules["items"], (*path, index))
                for index, item in enumerate(node.children)
            ]
        return node.as_text()

    def _scalar(self, place: ValuePlace, rules: Rules, path: KeyPath) -> Any:
        if "enum" in rules:
            return self._choice(place.value, rules["enum"])
        if rules["type"] == "string":
            return self._text(place.value, path)
        if place.value.is_null and "null" in rules["type"]:
            return None
        if takes_flag(rules):
            return self._flag(place.value, path)
        return self._emptied_section(place, rules, path)

    def _mapping(self, node: Node, rules: Rules, path: KeyPath) -> Fields:
        fields: Fields = {}
        for key, value in node.pairs:
            if not key.is_scalar or _has_unknown_tag(key):
                hint = "Remove the brackets or the !."
                self._refuse("bad-value", key.start, (*path, ""), "a key must be one word", hint)
            elif key.text in fields:
                first_line = self.document.row_of(self.places[(*path, key.text)].key.start) + 1
                message = f"the key {quoted(key.text)} is repeated; the first is on line {first_line}"
                self._refuse("repeated-key", key.start, (*path, ""), message, "Keep one of the two.")
            else:
                fields[key.text] = self.convert(
                    ValuePlace(key, value), member_rules(rules, key.text), (*path, key.text)
                )
        absent_keys = [name for name in rules.get("properties", {}) if name not in fields]
        if absent_keys:
            self._check_swallowed_keys(node, absent_keys, path)
        return fields | _defaults(rules, fields)

    def _check_swallowed_keys(self, node: Node, absent_keys: list[str], path: KeyPath) -> None:
        """Wrong indentation or a missing quote can turn `test_passed: false` into a line of the text above it."""
        absent_key = re.compile(rf"[\r\n][ \t]*({'|'.join(absent_keys)}):")
        for key, value in node.pairs:
            if not value.is_scalar or not value.style or value.alias_of or key.text == "question":
                continue
            swallowed = absent_key.search(self.document.file.text, value.start, value.end)
            if swallowed:
                message = f"`{swallowed[1]}` is read as part of the text of {quoted(key.text)}"
                hint = "Line it up with the other keys, and close any quote above it."
                self._refuse("swallowed-key", swallowed.start(1), (*path, swallowed[1]), message, hint)

    def _emptied_section(self, place: ValuePlace, rules: Rules, path: KeyPath) -> Any:
        """A list or mapping whose members the person has deleted."""
        is_empty = place.value.is_null or not place.value.text.strip()
        if not path or not is_empty:
            return place.value.text
        if rules["type"] == "array":
            self._respell(place.key, "this section is empty", "[]")
            return []
        self._respell(place.key, "this section is empty", "{}")
        return _defaults(rules, {})

    def _text(self, node: Node, path: KeyPath) -> str:
        source = self.document.file.text
        comments = self._comments_on_or_under(node)
        following = next((comment for comment in comments if comment.start >= node.end), None)
        if node.is_plain and following and not source[node.end : following.start].strip(" \t"):
            message = "everything from the # on is read as a comment, and would be lost"
            self._refuse("lost-words", following.start, path, message, self._quoting_hint(node))
            return node.text
        if node.is_block_text and not node.text and _DIGIT.match(source, node.start + 1):
            self._lost_words(node, path, f"{node.style} and a digit are read as YAML, and would be lost")
        if comments:
            hint = "Move them into the text above, without the #."
            self.diagnostics.append(self.document.warning("comment", comments[0].start, IN_A_COMMENT, hint))

        if node.is_plain and not node.text:
            self._respell(node, "this field has no value", '""')
        elif node.is_number_or_keyword:
            self._respell(node, f"YAML does not read {quoted(node.text)} as text", quoted(node.text))
        elif node.style == '"' and not node.alias_of and path[-1] != "question":  # A program wrote the question.
            self._check_escapes(node, path)
        return node.text

    def _comments_on_or_under(self, node: Node) -> list[YamlComment]:
        """The person's comments from this value's key up to the next key."""
        if node.alias_of:
            return []
        starts = self.scalar_starts
        start = starts[max(bisect_left(starts, node.start) - 1, 0)]
        if self.document.row_of(start) >= self.document.row_of(node.start):
            start = node.start
        next_scalar = bisect_left(starts, max(node.end, node.start + 1))
        if next_scalar < len(starts):
            end = starts[next_scalar]
        else:
            end = len(self.document.file.text)
        first = bisect_left(self.own_comments, start, key=lambda comment: comment.start)
        last = bisect_left(self.own_comments, end, key=lambda comment: comment.start)
        return self.own_comments[first:last]

    def _check_escapes(self, node: Node, path: KeyPath) -> None:
        """Refuse a path such as "src\\new", which double quotes turn into something else."""
        for escape in _ESCAPE.finditer(self.document.file.text, node.start, node.end):
            if escape["unmeant"]:
                message = f"in double quotes, {escape[0]} is an escape, so this word would not be read as it was typed"
                hint = "For a backslash, use single quotes. For several lines: " + BLOCK_HINT
                self._refuse("escape", escape.start(), path, message, hint)
                return

    def _flag(self, node: Node, path: KeyPath) -> bool | str:
        flag = flag_meant(node.text)
        if flag is None:
            written = quoted(node.text) if node.text.strip() else "empty"
            self._refuse("bad-value", node.start, path, f"`{path[-1]}` cannot be {written}", "Write true or false.")
            return node.text
        if not node.is_number_or_keyword:
            self._respell(node, f"YAML reads {quoted(node.text)} as text here", str(flag).lower())
        return flag

    def _choice(self, node: Node, choices: list[str | None]) -> str | None:
        if node.is_null:
            return None
        meant = choice_meant(node.text)
        if node.text in choices or meant not in choices:
            return node.text
        self._respell(node, f"{quoted(node.text)} is not spelt as envoy expects", meant or "null")
        return meant

    def _respell(self, node: Node, cause: str, portable: str) -> None:
        hint = f"Write {portable}, so that every reader agrees."
        self.diagnostics.append(self.document.warning("spelling", node.start, f"{cause}; taken as {portable}", hint))

    def _lost_words(self, node: Node, path: KeyPath, message: str) -> None:
        self._refuse("lost-words", node.start, path, message, self._quoting_hint(node))

    def _quoting_hint(self, node: Node) -> str:
        row, column = self.document.file.locate(node.start)
        if node.is_block_text or self.document.row_of(node.end) == row:
            return quoting_hint(self.document.file.line(row)[column : column + 1000])
        return BLOCK_HINT

    def _refuse(self, code: str, offset: int, path: KeyPath, message: str, hint: str) -> None:
        self.refused.add(path)
        self.diagnostics.append(self.document.error(code, offset, message, hint))


def _has_unknown_tag(node: Node) -> bool:
    return bool(node.tag) and node.tag not in _STANDARD_TAGS


def _defaults(rules: Rules, given: Fields) -> Fields:
    """The default of each member that is not given."""
    members = rules.get("properties", {})
    return {
        name: copy(member["default"]) for name, member in members.items() if "default" in member and name not in given
    }
