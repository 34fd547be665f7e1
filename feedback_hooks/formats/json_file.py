"""JSON with positions: where a syntax error is, and where each value lies."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, raise_errors
from feedback_hooks.formats.pasted import known_mistake
from feedback_hooks.formats.schema import KeyPath
from feedback_hooks.formats.textfile import NESTING, TextFile, too_deep
from feedback_hooks.formats.wording import quoted

_DECODER = json.JSONDecoder()
_SEPARATORS = re.compile(r"[\s,:]*")
_OPENING = ("[", "{")
_CLOSING = ("]", "}")


class Span(NamedTuple):
    """The offsets of one member of an object or array. An array's member starts with its value."""

    start: int
    value_start: int
    end: int


class JsonFile:
    """A file that `parse_json` has read."""

    def __init__(self, file: TextFile, value: Any) -> None:
        self.file = file
        self.value = value
        self._members_by_offset: dict[int, dict[str | int, Span]] = {}

    def members(self, offset: int = 0) -> dict[str | int, Span]:
        if offset not in self._members_by_offset:
            self._members_by_offset[offset] = find_members(self.file.text, offset)
        return self._members_by_offset[offset]

    def locate(self, path: KeyPath) -> tuple[int, int]:
        """The row and column of the value at `path`, or of the nearest value that holds it."""
        offset = _skip_separators(self.file.text, 0)
        for key in path:
            members = self.members(offset)
            if key not in members:
                break
            offset = members[key].value_start
        return self.file.locate(offset)


def parse_json(file: TextFile) -> JsonFile:
    """Raises InvalidInputError for bad syntax, a repeated key or too deep a nesting."""
    raise_errors(file.problems())
    if file.text.count("[") + file.text.count("{") > NESTING:
        _check_nesting(file)
    try:
        return JsonFile(file, json.loads(file.text, object_pairs_hook=_without_repeats))
    except _RepeatedKeyError:
        raise InvalidInputError(next(_repeated_keys(file))) from None
    except json.JSONDecodeError as exception:
        cause = exception.msg.removesuffix(" at").removesuffix(" starting")
        raise InvalidInputError(_syntax_error(file, exception.pos, cause)) from None
    except ValueError:  # Python's limit on the digits of an integer.
        raise InvalidInputError(_syntax_error(file, 0, "a number is too long")) from None


class _RepeatedKeyError(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedKeyError
    return members


def _syntax_error(file: TextFile, offset: int, cause: str) -> Diagnostic:
    if not file.text.strip():
        cause = "the file is empty"
    row, column = file.locate(offset)
    hint = "JSON has no comments and no comma after a last item. If the file was cut short, write it again."
    as_reported = file.error("json-syntax", row, column, f"not valid JSON: {cause}", hint)
    return known_mistake(file, "json-syntax", row) or as_reported


def _brackets_and_strings(text: str) -> Iterator[tuple[int, str]]:
    """Each bracket outside a string, and each whole string, with its offset."""
    string_start = None
    for match in re.finditer(r'\\.|[][{}"]', text):
        token = match[0]
        if token == '"' and string_start is None:
            string_start = match.start()
        elif token == '"' and string_start is not None:
            yield string_start, text[string_start : match.end()]
            string_start = None
        elif string_start is None:
            yield match.start(), token


def _check_nesting(file: TextFile) -> None:
    depth = 0
    for offset, token in _brackets_and_strings(file.text):
        if token in _OPENING:
            depth += 1
        elif token in _CLOSING:
            depth = max(depth - 1, 0)
        if depth > NESTING:
            raise InvalidInputError(too_deep(file, *file.locate(offset)))


def _repeated_keys(file: TextFile) -> Iterator[Diagnostic]:
    keys_by_depth: list[set[str]] = []
    for offset, token in _brackets_and_strings(file.text):
        end = offset + len(token)
        if token in _OPENING:
            keys_by_depth.append(set())
        elif token in _CLOSING:
            keys_by_depth.pop()
        elif ":" in file.text[end : _skip_separators(file.text, end)]:
            key = json.loads(token)
            if key in keys_by_depth[-1]:
                row, column = file.locate(offset)
                hint = "Keep one: the first would be lost."
                yield file.error("repeated-key", row, column, f"the key {quoted(key)} is repeated", hint)
            keys_by_depth[-1].add(key)


def _skip_separators(text: str, offset: int) -> int:
    separators = _SEPARATORS.match(text, offset)
    assert separators is not None
    return separators.end()


def find_members(text: str, offset: int) -> dict[str | int, Span]:
    """The members of the value at `offset` in valid JSON, by key or index."""
    offset = _skip_separators(text, offset)
    opening = text[offset]
    if opening not in _OPENING:
        return {}
    members: dict[str | int, Span] = {}
    start = _skip_separators(text, offset + 1)
    while text[start] not in _CLOSING:
        if opening == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = _skip_separators(text, key_end)
        else:
            key, value_start = len(members), start
        _, end = _DECODER.raw_decode(text, value_start)
        members[key] = Span(start, value_start, end)
        start = _skip_separators(text, end)
    return members
