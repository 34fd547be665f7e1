"""Making whole entries of bare checkboxes, such as `- [ ] Use Postgres`."""

from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.entry_rules import misspelt_fields
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.new_entry import NewEntry, entry_lines
from feedback_hooks.channel.remark import remark_values
from feedback_hooks.formats.markdown import indent_of


def bare_checkboxes(channel: Channel) -> list[Entry]:
    """One with a field such as `Impakt` is not among them: that was meant to have a value of its own."""
    return [entry for entry in channel.feedback.entries if entry.is_bare and not misspelt_fields(entry)]


def with_fields(channel: Channel, entries: list[Entry]) -> Channel:
    """Each of these entries gains the fields that `say` would give its text, and keeps the lines that it has.

    None gains a key, so that two branches that complete the same checkbox write the same.
    """
    if not entries:
        return channel
    file = channel.feedback.file
    edits = []
    for entry in entries:
        new_entry = NewEntry(remark_values(entry.title), description_last=True)
        _, *fields = entry_lines(entry.id, new_entry)
        margin = " " * _field_indent(channel, entry)
        lines = [(margin + line.removeprefix("  ")).rstrip() for line in fields]
        edits.append((entry.end, entry.end, file.joined(lines)))
    return channel.with_files([file.edited(edits)])


def _field_indent(channel: Channel, entry: Entry) -> int:
    """Beside the bullets that it has, or else under its checkbox."""
    lines = channel.feedback.outline.lines
    if entry.all_fields:
        return indent_of(lines[entry.all_fields[-1].row])
    return max(lines[entry.start].index("["), entry.indent + 2)
