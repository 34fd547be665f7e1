"""Checking an unprocessed entry against its schema."""

from __future__ import annotations

from collections.abc import Mapping

from feedback_hooks.channel.fields import CORE_FIELDS, FIELDS, Field
from feedback_hooks.channel.lines import classify, skip_spaces
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.schema import Violation, how_to_fill_in, load_schema, violations
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import nearest, quoted

SCHEMA = "feedback-entry"

# How like a core field's label another label must be, to be taken for a misspelling of it.
_LIKENESS_IF_PRESENT = 0.9
_LIKENESS_IF_OPTIONAL = 0.75
_LIKENESS_IF_REQUIRED = 0.55


def entry_violations(values: Mapping[str, object]) -> list[Violation]:
    """How the values break the schema. A field of the table that the schema does not describe may hold any text."""
    described = load_schema(SCHEMA)["properties"]
    return violations(SCHEMA, {key: value for key, value in values.items() if key in described or key not in FIELDS})


def entry_errors(file: TextFile, entry: Entry) -> list[Diagnostic]:
    has_fields = any(key in entry.fields for key in CORE_FIELDS)
    if entry.broken and not entry.id and not (entry.box_column and has_fields):
        return []  # Mending its header comes first.
    misspelt = misspelt_fields(entry)
    if entry.is_bare and not misspelt:
        hint = "Run `feedback-hooks fix` to make it a whole entry."
        return [_at_header(file, entry, f"{entry.id} has no fields", hint)]

    found = []
    for key, field in misspelt.items():
        message = f"unknown field {quoted(field.label)}"
        hint = f"Did you mean `{FIELDS[key].label}`?"
        found.append(file.error("misspelt-field", field.row, field.label_column, message, hint))
    for violation in entry_violations(entry.as_object()):
        key = str(violation.path[0])
        message = violation.message
        if entry.id:
            message = f"{entry.id}: {message}"
        if key in entry.fields:
            field = entry.fields[key]
            found.append(file.error("bad-field", field.row, field.text_column, message, violation.hint))
        elif key == "title":
            found.append(file.error("missing-title", entry.start, entry.box_column + 3, message, violation.hint))
        elif key != "id" and key not in misspelt:
            found.append(_at_header(file, entry, message, _how_to_add(file, entry, key)))
    return found


def _at_header(file: TextFile, entry: Entry, message: str, hint: str) -> Diagnostic:
    return file.error("missing-field", entry.start, skip_spaces(file.line(entry.start)), message, hint)


def misspelt_fields(entry: Entry) -> dict[str, Field]:
    """The fields whose label is a near miss of a core field's, by the key that was meant."""
    misspelt = {}
    for field in entry.other_fields:
        meant = next((key for key in CORE_FIELDS if _is_near_miss(entry, field, key)), None)
        if meant:
            misspelt[meant] = field
    return misspelt


def _is_near_miss(entry: Entry, field: Field, key: str) -> bool:
    """A looser match will do when the entry lacks the field `key`."""
    schema = load_schema(SCHEMA)
    label = FIELDS[key].label
    if key == "owner" and field.label[:1] not in "Oo" and field.text.lower() not in schema["properties"][key]["enum"]:
        return False  # `Power: 5 W` is no misspelling of Owner.
    if key in entry.fields:
        likeness = _LIKENESS_IF_PRESENT
    elif len(field.label) > 3 and field.label.lower() in label.lower():
        return True
    elif key in schema["required"]:
        likeness = _LIKENESS_IF_REQUIRED
    else:
        likeness = _LIKENESS_IF_OPTIONAL
    return nearest(field.label, [FIELDS[core].label for core in CORE_FIELDS], likeness) == label


def _how_to_add(file: TextFile, entry: Entry, key: str) -> str:
    label = FIELDS[key].label
    for row in range(entry.start + 1, entry.end):
        line = classify(file.line(row))
        if line.text[line.bullet_end :].lstrip(" \t\xa0*_`•–—").lower().startswith(label.lower()):
            return f"Line {row + 1} is read as text. Write it as `- {label}: ...`, in line with the other fields."
    advice = how_to_fill_in(load_schema(SCHEMA)["properties"][key])
    hint = f"Add a line `  - {label}: ...`. {advice}"
    if key == "proposed_action":
        hint += " (It is required, although agentctl lets it go.)"
    return hint
