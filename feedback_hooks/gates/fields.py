"""Walking a gate's fields with its schema."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from feedback_hooks.formats.schema import KeyPath, load_schema
from feedback_hooks.gates.gate_types import GateType

Fields = dict[str, Any]
Rules = Mapping[str, Any]  # The part of a schema that describes one value.


def member_rules(rules: Rules, key: str | int) -> Rules:
    """The rules for one member of a list or mapping. They are empty for a member that is not allowed."""
    if isinstance(key, int):
        item_rules: Rules = rules.get("items", {})
        return item_rules
    return rules.get("properties", {}).get(key) or rules.get("additionalProperties") or {}


def rules_at(gate_type: GateType, path: KeyPath) -> Rules:
    rules: Rules = load_schema(gate_type.schema)
    for key in path:
        rules = member_rules(rules, key)
    return rules


def with_defaults(value: Any, rules: Rules) -> Any:
    """A copy of a valid value with every default filled in, and its keys in the schema's order."""
    if isinstance(value, list):
        return [with_defaults(item, rules["items"]) for item in value]
    if not isinstance(value, dict):
        return value
    if "properties" not in rules:
        return {name: with_defaults(item, rules["additionalProperties"]) for name, item in value.items()}
    complete = {}
    for name, member in rules["properties"].items():
        if name in value or "default" in member:
            complete[name] = with_defaults(value.get(name, member.get("default")), member)
    return complete


def questions_in(gate_type: GateType, fields: Fields) -> list[str]:
    """The agent's questions, in order, those on the gate's items included."""
    return [question for _, question in _questions_by_item(gate_type, fields)]


def what_is_asked(gate_type: GateType, fields: Fields) -> set[tuple[str, str]]:
    """The items and the questions, which a person's answer leaves as they are."""
    asked = set(_questions_by_item(gate_type, fields))
    if gate_type.items:
        asked.update((name, "") for name in fields.get(gate_type.items.field, {}))
    return asked


def _questions_by_item(gate_type: GateType, fields: Fields) -> list[tuple[str, str]]:
    """Pairs of an item's name and a question. The name is empty for a question on the gate as a whole."""
    questions = [("", asked["question"]) for asked in fields.get(gate_type.question_field, [])]
    if gate_type.items:
        for name, item in fields.get(gate_type.items.field, {}).items():
            questions += [(name, asked["question"]) for asked in item.get(gate_type.items.question_field, [])]
    return questions
