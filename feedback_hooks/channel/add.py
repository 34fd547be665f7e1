"""Starting a channel, and adding an entry to it."""

from __future__ import annotations

from collections.abc import Sequence

from feedback_hooks.channel.feedback import Feedback
from feedback_hooks.channel.files import FEEDBACK, STATE, Channel, left_out_by_sparse_checkout
from feedback_hooks.channel.ids import feedback_id
from feedback_hooks.channel.new_entry import NewEntry, check_new_entry, entry_lines
from feedback_hooks.channel.templates import FEEDBACK_TEMPLATE, STATE_TEMPLATE
from feedback_hooks.formats.diagnostics import raise_errors
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import update


def init(project: Project) -> list[str]:
    """Create the files that are missing, and return their paths."""

    def plan(source: Source) -> tuple[list[str], list[TextFile]]:
        files = with_missing_files(Channel(source)).planned_files()
        return [file.path for file in files], files

    raise_errors(left_out_by_sparse_checkout(project))
    return update(project, project.settings.channel_dir, plan)


def with_missing_files(channel: Channel) -> Channel:
    """Plan FEEDBACK.md and STATE.md from their templates, where they do not exist."""
    created = []
    for name, template in ((STATE, STATE_TEMPLATE), (FEEDBACK, FEEDBACK_TEMPLATE)):
        file = channel.file(name)
        if not file.exists:
            created.append(file.with_text(template))
    return channel.with_files(created)


def append_entry(channel: Channel, entry: NewEntry, number_floor: int = 0) -> Channel:
    """Plan a new last entry, numbered above the channel and above `number_floor`."""
    check_new_entry(entry)
    return restore_entry(channel, entry_lines(_id_for(channel, entry, number_floor), entry))


def _id_for(channel: Channel, entry: NewEntry, number_floor: int) -> str:
    for issue in channel.state.issues:
        # An earlier attempt at the same write got as far as STATE.md.
        if entry.key and issue.feedback_id and issue.stored_key == entry.key:
            return issue.feedback_id
    return feedback_id(max(channel.highest_feedback_number(), number_floor) + 1)


def restore_entry(channel: Channel, lines: Sequence[str]) -> Channel:
    """Plan a new last entry from its lines, as they are."""
    if not channel.exists:
        channel = channel.with_files([channel.file(FEEDBACK).with_text(FEEDBACK_TEMPLATE)])
    feedback = channel.feedback
    raise_errors(problem for problem in feedback.faults if problem.code != "repeated-id")
    if _needs_blank_line(feedback):
        lines = ["", *lines]
    end = len(feedback.file.lines)
    channel = channel.with_files([feedback.file.edited([(end, end, feedback.file.joined(lines))])])
    raise_errors(problem for problem in channel.feedback.faults if problem.code == "left-open")
    return channel


def _needs_blank_line(feedback: Feedback) -> bool:
    """Entries follow each other directly, unless the file sets them apart: formatters rewrite a list with gaps."""
    lines = feedback.file.bare_lines
    if not lines or not lines[-1].strip():
        return False
    entries = feedback.entries
    if not entries or entries[-1].end < len(lines):
        return True
    if len(entries) > 1 and entries[-2].end < entries[-1].start:
        return True
    return not feedback.file.line(entries[-1].start + 1).strip()
