"""Plans that change an entry's issue in STATE.md. Except for `restore_issues`, they skip an issue that is missing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from itertools import count

from feedback_hooks.channel.entry_edits import set_issue_ids
from feedback_hooks.channel.fields import EXTRA_FIELDS, FIELDS, Field, Impact, IssueStatus, read_status
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import ANY_ISSUE_ID, issue_id
from feedback_hooks.channel.issue import EVIDENCE_LABEL, Issue, header_lines, issue_fields, issue_lines
from feedback_hooks.channel.lines import classify
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.quoting import field_lines
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.channel.state import StateFile
from feedback_hooks.formats.diagnostics import raise_errors
from feedback_hooks.formats.markdown import indent_of
from feedback_hooks.formats.textfile import LineEdit

_FIRST_WORD = re.compile(r"in.progress|decision.required|[a-z]+", re.IGNORECASE)
_LABELS_THAT_TRIAGE_OWNS = ("Status", EVIDENCE_LABEL)


def set_statuses(channel: Channel, statuses: Mapping[str, IssueStatus]) -> Channel:
    """Set the Status of the issue with each key, and mend whatever would make it count as something else."""
    state = channel.state
    edits = []
    misplaced = []
    for key, status in statuses.items():
        issue = channel.link(key).issue
        if issue is None:
            continue
        edits += _checkbox_edits(state, issue, status)
        if issue.status_text != status or issue.is_put_off:
            is_readable = read_status(issue.status_text) is not None and not (status.is_settled or issue.is_put_off)
            edits.append(_choice_edit(state, issue, "Status", status, keep_rest=is_readable))
        if not issue.in_section and not status.is_settled:
            misplaced.append(key)
    channel = _edited(channel, edits, needs_triage=IssueStatus.OPEN in statuses.values())
    return _moved_to_active_issues(channel, misplaced)


def _checkbox_edits(state: StateFile, issue: Issue, status: IssueStatus) -> list[LineEdit]:
    if issue.has_checkbox and (status is IssueStatus.RESOLVED or not issue.ticked):
        return []
    line = classify(state.file.line(issue.start))
    if line.box_column:
        unticked = f"{line.text[: line.box_column]} {line.text[line.box_column + 1 :]}"
        return [state.file.line_edit(issue.start, unticked)]
    text = state.section.outline.lines[issue.start]
    return [state.file.line_edit(issue.start, f"- [ ] {text[text.find(issue.id) :]}")]


def _moved_to_active_issues(channel: Channel, keys: list[str]) -> Channel:
    issues = [issue for issue in (channel.link(key).issue for key in keys) if issue]
    if not issues:
        return channel
    lines = [line for issue in issues for line in channel.state.lines_of(issue)]
    channel = _edited(channel, [(issue.start, issue.end, "") for issue in issues])
    return channel.with_files([channel.state.appended(lines)])


def set_issue_impact(channel: Channel, key: str, impact: Impact) -> Channel:
    issue = channel.link(key).issue
    if issue is None or issue.impact is impact:
        return channel
    edit = _choice_edit(channel.state, issue, "Impact", impact, keep_rest=issue.impact is not None)
    return _edited(channel, [edit])


def _choice_edit(state: StateFile, issue: Issue, label: str, value: str, keep_rest: bool) -> LineEdit:
    """With `keep_rest`, what follows the old value on its line stays."""
    field = issue.field(label)
    if field is None:
        return issue.title_end, issue.title_end, _beside_fields(state, issue, field_lines(label, value))
    line = classify(state.file.line(field.row))
    start = line.text[: line.content_column]
    if keep_rest and line.content:
        return state.file.line_edit(field.row, start + _FIRST_WORD.sub(value, line.content, count=1))
    return state.file.line_edit(field.row, f"{start.rstrip()} {value}")


def append_to_issue(channel: Channel, key: str, label: str, text: str) -> Channel:
    """Add a person's words at the issue's end, as a field with this label."""
    issue = channel.link(key).issue
    if issue is None:
        return channel
    added = _beside_fields(channel.state, issue, field_lines(label, text))
    return _edited(channel, [(issue.end, issue.end, added)], needs_triage=True)


def rerender_issue(channel: Channel, key: str) -> Channel:
    """Write the entry, as it now stands, into its issue. The Status and the fields that others added stay."""
    link = channel.link(key)
    entry = _entry_to_render(link)
    issue = link.issue
    if entry is None or issue is None:
        return channel
    state = channel.state
    header = header_lines(entry, issue.id)
    if issue.ticked:
        header[0] = header[0].replace("[ ]", "[x]", 1)
    fields = issue_fields(entry, key)
    replaced = {*fields, *(FIELDS[extra].label_in_issue for extra in EXTRA_FIELDS)}
    added = []
    for field in issue.fields:
        if field.label in _LABELS_THAT_TRIAGE_OWNS:
            fields[field.label] = _lines_at_usual_indent(state, field)
        elif field.label not in replaced:
            added += _lines_at_usual_indent(state, field)
    lines = [*header, *(line for field in fields.values() for line in field), *added]
    return _edited(channel, [(issue.start, issue.end, state.file.joined(lines))], needs_triage=True)


def restore_issues(channel: Channel, keys: Iterable[str]) -> Channel:
    """Put back, as OPEN, the issue of the entry or record with each key.

    It has its old ID. If something else has taken that, or it never had one, it gets the next.
    """
    links = [link for link in map(channel.link, dict.fromkeys(keys)) if link.issue is None]
    if not links:
        return channel
    raise_errors(channel.state.problems())
    numbers = count(channel.highest_issue_number() + 1)
    taken = set(channel.state.by_id)
    issue_ids = {}
    lines = []
    for link in links:
        restored_id = link.issue_id
        if restored_id in taken or not ANY_ISSUE_ID.fullmatch(restored_id):
            restored_id = issue_id(next(numbers))
        taken.add(restored_id)
        issue_ids[link.key] = restored_id
        entry = _entry_to_render(link)
        assert entry is not None
        lines += issue_lines(entry, restored_id, link.key)
    new_state = channel.state.appended(lines)
    return set_issue_ids(channel, issue_ids).with_files([new_state], needs_triage=True)


def _entry_to_render(link: Link) -> Entry | None:
    """agentctl's records keep only a title, which then has to stand for the texts that every issue needs."""
    entry = link.as_entry()
    if entry is None:
        return None
    lacking = {key: Field(key, FIELDS[key].label, entry.title, entry.title) for key in ("description", "expected")}
    return entry._replace(fields={**lacking, **entry.fields})


def _edited(channel: Channel, edits: list[LineEdit], needs_triage: bool = False) -> Channel:
    if not edits:
        return channel
    raise_errors(channel.state.problems())
    return channel.with_files([channel.state.file.edited(edits)], needs_triage)


def _beside_fields(state: StateFile, issue: Issue, lines: list[str]) -> str:
    """Lines that are written for fields with an indent of two, moved to where this issue has its fields."""
    outline = state.section.outline
    indent = indent_of(outline.lines[issue.start]) + 2
    if issue.fields:
        indent = indent_of(outline.lines[issue.fields[0].row])
    return state.file.joined(" " * indent + line[2:] for line in lines)


def _lines_at_usual_indent(state: StateFile, field: Field) -> list[str]:
    lines = state.section.outline.lines[field.row : field.end]
    margin = " " * indent_of(lines[0])
    return [f"  {line.removeprefix(margin)}".rstrip() for line in lines]
