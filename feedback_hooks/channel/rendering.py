"""An entry, written as an issue."""

from __future__ import annotations

from feedback_hooks.channel.choices import Status
from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.fields import EXTRA_FIELDS, FIELDS, Field
from feedback_hooks.channel.issue import AS_THE_FEEDBACK_PUT_IT, EVIDENCE_LABEL
from feedback_hooks.channel.keys import derived_key, without_key
from feedback_hooks.channel.quoting import field_lines, quoted_lines, text_lines

_AGENTCTL_TAKES_FOR_EMPTY = ("none", "none.", "tbd", "todo", "unknown", "n/a")


def issue_lines(entry: Entry, issue_id: str) -> list[str]:
    lines = header_lines(entry, issue_id)
    for lines_of_field in issue_fields(entry).values():
        lines += lines_of_field
    return lines


def header_lines(entry: Entry, issue_id: str) -> list[str]:
    """agentctl takes text in angle brackets for a placeholder, here and in the Unblock Condition."""
    title, *more_title = text_lines(entry.title)
    return [f"- [ ] {issue_id}: {entry.id} - {title.replace('<', '&lt;')}", *quoted_lines(more_title, "  ")]


def issue_fields(entry: Entry) -> dict[str, list[str]]:
    """The lines of each field of a new issue, by label and in order."""
    fields = {
        "Impact": field_lines("Impact", entry.impact),
        "Status": field_lines("Status", Status.OPEN),
        "Owner": field_lines("Owner", entry.owner),
        FIELDS["expected"].label_in_issue: _unblock_condition(entry),
        EVIDENCE_LABEL: field_lines(EVIDENCE_LABEL, _evidence_needed(entry)),
        FIELDS["description"].label_in_issue: _notes(entry),
    }
    for key in ("proposed_action", *EXTRA_FIELDS):
        if key in entry.fields:
            label = FIELDS[key].label_in_issue
            fields[label] = field_lines(label, entry.fields[key].text)
    return fields


def _evidence_needed(entry: Entry) -> str:
    """It names a key that cannot be derived, so that the issue keeps its thread where FEEDBACK.md is absent.

    That is no comment, as it is in the entry, because agentctl would take one for a placeholder.
    """
    text = "Output that shows the expected behaviour."
    if entry.stored_key in ("", derived_key(entry.id, entry.title, entry.value("description"))):
        return text
    return f"{text} (Key {entry.stored_key})"


def _unblock_condition(entry: Entry) -> list[str]:
    expected = entry.value("expected")
    first, *further = field_lines(FIELDS["expected"].label_in_issue, expected)
    if text_lines(expected)[0].strip().lower() in _AGENTCTL_TAKES_FOR_EMPTY:
        first += AS_THE_FEEDBACK_PUT_IT
    return [first.replace("<", "&lt;"), *further]


def _notes(entry: Entry) -> list[str]:
    """The type and the description, then the remarks on choices and the fields that the table does not have."""
    label = f"{FIELDS['description'].label_in_issue}: {entry.value('type').capitalize()}"
    lines = field_lines(label, entry.value("description"))
    remarks = [entry.fields[key] for key in FIELDS if key in entry.fields and entry.fields[key].has_remark]
    for field in (*remarks, *entry.other_fields):
        lines += quoted_lines(text_lines(_with_label(field)))
    return lines


def _with_label(field: Field) -> str:
    if field.label:
        return f"{field.label}: {without_key(field.text)}"
    return f"- {field.text}"
