"""Changing a JSON document's value while keeping the text of every part that stays the same."""

import json
import re
from typing import Any, NamedTuple

from feedback_hooks.formats.json_file import find_members

_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")


class _Member(NamedTuple):
    """A member of an object, or an item of an array. Its text is `before + label + text + after`."""

    before: str
    key: str | int | None
    label: str  # The key and its colon, as they were written.
    text: str
    after: str


class _Layout(NamedTuple):
    indent: str
    newline: str


def with_value(text: str, value: Any, newline: str = "\n") -> str:
    """`text` is blank, or valid JSON with no repeated key. What is added follows its indentation."""
    first_indent = _FIRST_INDENT.search(text)
    layout = _Layout(first_indent[1] if first_indent else "  ", newline)
    body = text.strip()
    if not body:
        return _written(value, newline, layout) + newline
    return text.replace(body, _changed(body, value, newline, layout), 1)


def _changed(text: str, new: Any, space_before: str, layout: _Layout) -> str:
    old = json.loads(text)
    if old == new:
        return text
    is_same_kind_of_container = isinstance(old, dict | list) and type(old) is type(new)
    if not is_same_kind_of_container or not old or not new:
        return _written(new, space_before, layout)
    members, closing = _split(text)
    if isinstance(new, dict):
        members = _changed_members(members, new, layout)
    else:
        members = _changed_items(members, new, layout)
    return text[0] + ",".join(f"{part.before}{part.label}{part.text}{part.after}" for part in members) + closing


def _changed_members(members: list[_Member], new: dict[Any, Any], layout: _Layout) -> list[_Member]:
    kept = [
        member._replace(text=_changed(member.text, new[member.key], member.before, layout))
        for member in members
        if member.key in new
    ]
    before = members[-1].before
    old_keys = {member.key for member in members}
    for key, value in new.items():
        if key not in old_keys:
            kept.append(_Member(before, key, f"{json.dumps(key)}: ", _written(value, before, layout), ""))
    return kept


def _changed_items(items: list[_Member], new: list[Any], layout: _Layout) -> list[_Member]:
    unused = list(items)
    before = items[-1].before
    kept = []
    for value in new:
        same = next((item for item in unused if json.loads(item.text) == value), None)
        if same:
            unused.remove(same)
        kept.append(same or _Member(before, None, "", _written(value, before, layout), ""))
    return kept


def _split(text: str) -> tuple[list[_Member], str]:
    """The members of a container that is not empty, and its closing bracket with the space before it."""
    members = []
    position = 1
    for key, (start, value_start, end) in find_members(text, 0).items():
        comma = max(text.find(",", end), end)  # The last member has none.
        members.append(
            _Member(text[position:start], key, text[start:value_start], text[value_start:end], text[end:comma])
        )
        position = comma + 1
    return members, text[end:]


def _written(value: Any, space_before: str, layout: _Layout) -> str:
    """On several lines if it starts a line, else on one."""
    _, starts_line, margin = space_before.rpartition("\n")
    if not starts_line:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, indent=layout.indent, ensure_ascii=False).replace("\n", layout.newline + margin)
