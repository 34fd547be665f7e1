"""A gate as a flat list of the fields that a person fills in, built from its schema."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.schema import KeyPath, load_schema
from feedback_hooks.formats.wording import listed, nearest, quoted
from feedback_hooks.gates.fields import Fields, Rules, member_rules
from feedback_hooks.gates.gate_types import GateType
from feedback_hooks.gates.template import in_written_order
from feedback_hooks.gates.values import choice_meant, flag_meant

Value = str | bool | None
LOGS = "logs"
DONE = "done"
_KEYS_IN_A_HINT = 12


class FormField(NamedTuple):
    path: KeyPath
    label: str
    rules: Rules
    value: Value

    @property
    def key(self) -> str:
        """What `--set` calls it, such as `variants.A.decision`. Questions count from 1, as in diagnostics."""
        parts = [str(part + 1) if isinstance(part, int) else part for part in self.path]
        return ".".join(parts)

    @property
    def is_flag(self) -> bool:
        return self.rules.get("type") == "boolean"

    @property
    def choices(self) -> list[str]:
        return [choice for choice in self.rules.get("enum", []) if choice is not None]


def form_fields(gate_type: GateType, data: Fields) -> list[FormField]:
    """The fields in the file's order, with the log before `thoughts` and `done`."""
    schema = load_schema(gate_type.schema)
    fields = []
    for name in in_written_order(data):
        if name == "thoughts" and gate_type.has_log:
            fields.append(FormField((LOGS,), "Paste any output for the log.", {"type": "string"}, ""))
        rules = member_rules(schema, name)
        if gate_type.items and name == gate_type.items.field:
            for item_name, item in data[name].items():
                subject = f"{gate_type.items.label} {item_name}: "
                fields += _fields_in(item, member_rules(rules, item_name), (name, item_name), subject)
        else:
            fields += _fields_in(data[name], rules, (name,), "")
    return fields


def checked_values(fields: list[FormField], given: Mapping[str, Value]) -> dict[KeyPath, Value]:
    """The given values by their fields' paths, each as the type that its field takes."""
    values = {}
    for key, value in given.items():
        field = _field_called(fields, key)
        if field.path in values:
            raise InvalidInputError(error("repeated-key", f"`{field.key}` is given twice", "Keep one of the two."))
        values[field.path] = _converted(field, value)
    return values


def keys_hint(fields: list[FormField]) -> str:
    keys = [field.key for field in fields]
    if len(keys) > _KEYS_IN_A_HINT:
        keys = [*keys[:_KEYS_IN_A_HINT], f"{len(keys) - _KEYS_IN_A_HINT} more"]
    return f"This gate's keys are {listed(keys, 'and')}."


def _fields_in(value: Any, rules: Rules, path: KeyPath, subject: str) -> Iterator[FormField]:
    if isinstance(value, list):
        for index, asked in enumerate(value):
            answer_rules = member_rules(rules["items"], "answer")
            yield FormField((*path, index, "answer"), subject + asked["question"], answer_rules, asked["answer"])
    elif isinstance(value, dict):
        for name, member in rules["properties"].items():
            if name in value:
                yield from _fields_in(value[name], member, (*path, name), subject)
            elif member.get("type") == "boolean":  # An optional flag, which is off until it is set.
                yield from _fields_in(False, member, (*path, name), subject)
    else:
        # A description may go on to say how to write the value in YAML.
        label = rules["description"].partition(" Write ")[0]
        yield FormField(path, subject + label, rules, value)


def _field_called(fields: list[FormField], key: str) -> FormField:
    """The field with this key or, failing that, the only one whose key ends so."""
    matches = [field for field in fields if field.key == key]
    if not matches:
        matches = [field for field in fields if field.key.endswith(f".{key}")]
    if len(matches) == 1:
        return matches[0]
    if matches:
        hint = f"Name one, such as `{matches[0].key}`."
        raise InvalidInputError(error("unknown-key", f"{len(matches)} fields are called {quoted(key)}", hint))
    hint = keys_hint(fields)
    meant = nearest(key, [field.key for field in fields])
    if meant:
        hint = f"Did you mean `{meant}`? {hint}"
    raise InvalidInputError(error("unknown-key", f"unknown key {quoted(key)}", hint))


def _converted(field: FormField, value: Value) -> Value:
    if field.is_flag:
        flag = flag_meant(str(value))
        if flag is None:
            raise _bad_value(field, value, "Write true or false.")
        return flag
    if field.choices:
        if value is None:
            return None
        choice = choice_meant(str(value))
        if choice not in field.choices:
            raise _bad_value(field, value, f"Write {listed(field.choices)}.")
        return choice
    if not isinstance(value, str):
        raise _bad_value(field, value, "Give text.")
    if re.search("[\ud800-\udfff]", value):  # It is what Python makes of an argument that is not UTF-8.
        raise _bad_value(field, value, "Pass the text as UTF-8.")
    return value


def _bad_value(field: FormField, value: Value, hint: str) -> InvalidInputError:
    return InvalidInputError(error("bad-value", f"`{field.key}` cannot be {quoted(str(value))}", hint))
