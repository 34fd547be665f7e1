"""A gate's fields as YAML for a person to fill in. Default formatters leave it as it is."""

from __future__ import annotations

from collections.abc import Sequence

from feedback_hooks.formats.yaml_writer import key_text, one_line_scalar, scalar_lines
from feedback_hooks.gates.comments import ABOVE_FIELD, HOW_TO_TYPE, instruction_lines
from feedback_hooks.gates.fields import Fields
from feedback_hooks.gates.gate_types import GateType
from feedback_hooks.gates.stamp import stamp_line

# `done` comes last, so that half a save is never a finished answer.
_LAST_FIELDS = ("thoughts", "done")


def template_text(gate_type: GateType, fields: Fields, instructions: Sequence[str], opened_at: str) -> str:
    """The whole file. `opened_at` is the time for its stamp, or empty for none."""
    heading = [gate_type.introduction, *HOW_TO_TYPE]
    if opened_at:
        heading.append(stamp_line(opened_at))
    paragraphs = [heading]
    if instructions:
        paragraphs.append(instruction_lines(instructions))
    for name in in_written_order(fields):
        lines = _member_lines(name, fields[name])
        if name in ABOVE_FIELD:
            lines.insert(0, ABOVE_FIELD[name])
        paragraphs.append(lines)
    return "\n\n".join("\n".join(lines).rstrip("\n") for lines in paragraphs) + "\n"


def bare_text(fields: Fields, comments: Sequence[str]) -> str:
    """The whole file, under the given comments and with none of ours."""
    lines = [line for name in in_written_order(fields) for line in _member_lines(name, fields[name])]
    return "\n".join([*comments, *lines]) + "\n"


def in_written_order(fields: Fields) -> list[str]:
    """The names of the gate's own fields, in the order in which the person meets them."""
    first = [name for name in fields if name not in _LAST_FIELDS]
    return first + [name for name in _LAST_FIELDS if name in fields]


def _member_lines(name: str, value: object) -> list[str]:
    key = f"{key_text(name)}:"
    if value == "" and name != "question":
        return [f"{key} |-", ""]  # The empty line is the one to type on.
    if isinstance(value, str):
        first, *further = scalar_lines(value)
        return [f"{key} {first}", *_indented(further)]
    if isinstance(value, dict) and value:
        return [key, *_indented(_mapping_lines(value))]
    if isinstance(value, list) and value:
        return [key, *_indented([line for item in value for line in _list_item_lines(item)])]
    return [f"{key} {one_line_scalar(value)}"]


def _mapping_lines(fields: Fields) -> list[str]:
    return [line for name, value in fields.items() for line in _member_lines(name, value)]


def _list_item_lines(fields: Fields) -> list[str]:
    first, *further = _mapping_lines(fields)
    return [f"- {first}", *_indented(further)]


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]
