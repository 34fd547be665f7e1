"""What an agent asks when it opens a gate, checked and turned into the gate's first fields."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error, raise_errors
from feedback_hooks.formats.schema import load_schema, violations
from feedback_hooks.formats.wording import listed, quoted
from feedback_hooks.gates.comments import instruction_lines, read_instructions
from feedback_hooks.gates.fields import Fields, with_defaults
from feedback_hooks.gates.gate_types import GATE_TYPES, GateType, Items


class GateRequest(NamedTuple):
    type: GateType
    id: str | None
    fields: Fields  # Every field that the person will see, with its starting value.
    instructions: list[str]  # What to test, as it reads back from the gate.


def usage_error(message: str, hint: str) -> InvalidInputError:
    return InvalidInputError(error("usage", message, hint))


def gate_request(
    type_name: str,
    gate_id: str | None = None,
    items: Sequence[str] = (),
    questions: Sequence[str] = (),
    given_fields: Mapping[str, Any] | None = None,
) -> GateRequest:
    gate_type = GATE_TYPES.get(type_name.replace("-", "_"))
    if gate_type is None:
        raise usage_error(f"there is no gate type called {quoted(type_name)}", f"Choose {listed(GATE_TYPES)}.")
    if gate_id is None:
        gate_id = gate_type.default_id
    _check_id(gate_type, gate_id)

    fields = _checked_fields(gate_type, given_fields or {})
    if gate_type.items:
        _add_items(gate_type, gate_type.items, fields, items)
    elif items:
        raise usage_error(f"{gate_type.name} gates have no items", "Leave --item out.")

    instructions = []
    if gate_type.has_instructions:
        instructions = read_instructions(instruction_lines(questions))
    elif questions:
        _question_list(gate_type, fields).extend({"question": question} for question in questions)
    return GateRequest(gate_type, gate_id, with_defaults(fields, load_schema(gate_type.schema)), instructions)


def _check_id(gate_type: GateType, gate_id: str | None) -> None:
    if not gate_type.id_pattern:
        if gate_id is not None:
            raise usage_error(f"{gate_type.name} gates have no ID", "Leave --id out.")
    elif not gate_id:
        raise usage_error("this gate needs an ID", gate_type.id_hint)
    elif not re.fullmatch(gate_type.id_pattern, gate_id):
        raise usage_error(f"{quoted(gate_id)} is not a prompt's ID", gate_type.id_hint)


def _checked_fields(gate_type: GateType, given_fields: Mapping[str, Any]) -> Fields:
    # Going through JSON gives a deep copy in which tuples are lists and keys are text.
    fields: Fields = {"done": False, **json.loads(json.dumps(dict(given_fields)))}
    if gate_type.items:
        fields.setdefault(gate_type.items.field, {})
    raise_errors(
        error(violation.code, f"in the given fields, {violation.message}", violation.hint)
        for violation in violations(gate_type.schema, fields)
    )
    if fields["done"]:
        raise usage_error("a gate cannot start as done", "Leave `done` for the person to set.")
    return fields


def _add_items(gate_type: GateType, items: Items, fields: Fields, names: Sequence[str]) -> None:
    section = fields[items.field]
    for name in names:
        section.setdefault(name, {})
    if items.are_required and not section:
        raise usage_error(f"this {gate_type.name} gate needs its {items.field}", "Give each letter: --item A --item B.")
    for name, item in section.items():
        if not re.fullmatch(items.name_pattern, name):
            message = f"{quoted(name)} cannot name an item of this {gate_type.name} gate"
            raise usage_error(message, f"Use one like {items.example}.")
        if items.rejectable_pattern and re.fullmatch(items.rejectable_pattern, name):
            item.setdefault("rejected", False)


def _question_list(gate_type: GateType, fields: Fields) -> list[Fields]:
    """The list in `fields` that the agent's questions are added to."""
    if gate_type.question_field:
        holder, key = fields, gate_type.question_field
    elif gate_type.items and gate_type.items.question_field:
        items = list(fields[gate_type.items.field].values())
        if len(items) != 1:
            message = f"it is unclear which {gate_type.items.label.lower()} the question is about"
            raise usage_error(message, "Give the fields with --from.")
        holder, key = items[0], gate_type.items.question_field
    else:
        hint = "Use `feedback-hooks ask`, or an audit_questions or review_questions gate."
        raise usage_error(f"{gate_type.name} gates have no questions", hint)
    questions: list[Fields] = holder.setdefault(key, [])
    return questions
