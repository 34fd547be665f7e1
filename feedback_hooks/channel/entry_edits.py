"""Plans that change an entry, or its record once it is archived. Every other byte stays."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from feedback_hooks.channel.archive import WITHDRAWN, Record
from feedback_hooks.channel.fields import Impact, Owner
from feedback_hooks.channel.files import FEEDBACK, Channel
from feedback_hooks.channel.identifiers import KEY_COMMENT, key_comment
from feedback_hooks.channel.lines import classify, processed_marker
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.formats.textfile import LineEdit, TextFile


def _edited(channel: Channel, in_feedback: list[LineEdit], in_history: list[LineEdit]) -> Channel:
    files = []
    if in_feedback:
        files.append(channel.file(FEEDBACK).edited(in_feedback))
    if in_history:
        files.append(channel.history.edited(in_history))
    return channel.with_files(files)


def store_keys(channel: Channel, keys: Iterable[str]) -> Channel:
    """Store each key in its entry and its record, where it is not stored yet."""
    return with_keys(channel, map(channel.link, dict.fromkeys(keys)))


def replace_keys(channel: Channel, new_keys: Mapping[str, str]) -> Channel:
    """Store a new key in the entry and the record that each old one names."""
    return with_keys(channel, [channel.link(old_key)._replace(key=key) for old_key, key in new_keys.items()])


def with_keys(channel: Channel, links: Iterable[Link]) -> Channel:
    """Store the key of each link. They may be from before a change of IDs, since that moves no row."""
    in_feedback = []
    in_history = []
    feedback_file = channel.file(FEEDBACK)
    for link in links:
        if link.entry and link.entry.fields and link.entry.stored_key != link.key:
            in_feedback.append(_key_edit(feedback_file, link.entry, link.key))
        if link.record and link.record.stored_key != link.key:
            in_history.append(_key_edit(channel.history, link.record.as_entry(), link.key))
    return _edited(channel, in_feedback, in_history)


def _key_edit(file: TextFile, entry: Entry, key: str) -> LineEdit:
    owner = entry.fields.get("owner")
    if owner:
        text = "".join(file.lines[owner.row : owner.end])
        if KEY_COMMENT.search(text):
            return owner.row, owner.end, KEY_COMMENT.sub(key_comment(key), text, count=1)
        return file.line_edit(owner.row, f"{file.line(owner.row).rstrip()} {key_comment(key)}")
    # Among the fields, it is clear of the two places that other branches change: the header, and the entry's end.
    row = entry.end
    bullet = "  - "
    written = [field for field in entry.all_fields if field.key and field.row > entry.start]
    if written:
        row = written[-1].row
        bullet = file.line(row)[: classify(file.line(row)).label_column]
    return row, row, file.joined([f"{bullet}Owner: {Owner.AGENT} {key_comment(key)}"])


def set_entry_impact(channel: Channel, key: str, impact: Impact) -> Channel:
    link = channel.link(key)
    in_feedback = []
    in_history = []
    if link.entry:
        in_feedback.append(_impact_edit(channel.feedback.file, link.entry, impact))
    if link.record:
        in_history.append(_impact_edit_of_record(channel.history, link.record, impact))
    return _edited(channel, in_feedback, in_history)


def _impact_edit(file: TextFile, entry: Entry, impact: Impact) -> LineEdit:
    """A remark or a comment beside a readable Impact stays."""
    field = entry.fields.get("impact")
    if field is None:
        row = min((field.row for field in entry.all_fields), default=entry.end)
        return row, row, file.joined([f"{' ' * entry.indent}  - Impact: {impact}"])
    label = file.line(field.row)[: field.text_column]
    text = "".join(file.lines[field.row : field.end])[len(label) :]
    if field.value.isalpha():
        return field.row, field.end, label + re.sub(field.value, impact, text, count=1, flags=re.IGNORECASE)
    return field.row, field.end, file.joined([f"{label.rstrip()} {impact}"])


def _impact_edit_of_record(file: TextFile, record: Record, impact: Impact) -> LineEdit:
    """The header has it, and so does a field, if the entry had a remark on it."""
    text = "".join(file.lines[record.start : record.end])
    text = re.sub(rf"(,\s+Impact:\s+){record.impact}\)(?= *[\r\n]|$)", rf"\g<1>{impact})", text, count=1)
    text = re.sub(r"(?m)^([ \t]+[-*+] +Impact: [*_`]*)\w+", rf"\g<1>{impact}", text, count=1)
    return record.start, record.end, text


def withdraw_entry(channel: Channel, key: str) -> Channel:
    """Tick an unprocessed entry, so that it is never injected."""
    entry = channel.link(key).entry
    if entry is None or entry.ticked or not entry.box_column:
        return channel
    file = channel.feedback.file
    return _edited(channel, [file.line_edit(entry.start, _ticked(file, entry))], [])


def set_issue_ids(channel: Channel, issue_ids: Mapping[str, str]) -> Channel:
    """Mark the entry or the record with each key as processed into the given issue."""
    in_feedback = []
    in_history = []
    for key, issue_id in issue_ids.items():
        link = channel.link(key)
        if link.entry and link.entry.issue != issue_id:
            in_feedback.append(_marker_edit(channel.feedback.file, link.entry, issue_id))
        if link.record and link.record.issue != issue_id:
            header = link.record.lines[0].replace(f"-> {link.record.issue or WITHDRAWN}:", f"-> {issue_id}:", 1)
            in_history.append(channel.history.line_edit(link.record.start, header))
    return _edited(channel, in_feedback, in_history)


def _marker_edit(file: TextFile, entry: Entry, issue_id: str) -> LineEdit:
    if entry.issue:
        line = file.line(entry.issue_row)
        start, end = entry.issue_span
        return file.line_edit(entry.issue_row, line[:start] + issue_id + line[end:])
    header = _ticked(file, entry).removesuffix(" ")
    return file.line_edit(entry.start, f"{header} {processed_marker(issue_id)}")


def _ticked(file: TextFile, entry: Entry) -> str:
    line = file.line(entry.start)
    return f"{line[: entry.box_column]}x{line[entry.box_column + 1 :]}"
