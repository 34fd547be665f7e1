"""Moving processed entries to the archive."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date
from itertools import zip_longest

from feedback_hooks.channel.archive import record_lines, undated
from feedback_hooks.channel.checks import check_processed
from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.inject import Delivery
from feedback_hooks.channel.scanner import Feedback
from feedback_hooks.formats.diagnostics import Diagnostic, errors_in, in_file_order
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import update


@dataclass(frozen=True)
class AckResult:
    """`files` are the paths that were written, or in a dry run would be."""

    archived: list[Delivery] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not errors_in(self.diagnostics)


def ack(project: Project, dry_run: bool = False) -> AckResult:
    return update(project, project.settings.channel_dir, _plan, dry_run)


def _plan(source: Source) -> tuple[AckResult, list[TextFile]]:
    channel = Channel(source)
    feedback = channel.feedback
    entries = feedback.processed
    if feedback.faults or not entries:
        return AckResult(diagnostics=in_file_order(feedback.diagnostics)), []
    archive = channel.archive
    history_problems = archive.file.problems() + archive.section.outline.conflicts()
    diagnostics = feedback.diagnostics + history_problems
    if errors_in(history_problems):
        return AckResult(diagnostics=in_file_order(diagnostics)), []

    for warning in check_processed(channel, [entry for entry in entries if entry.issue]):
        warning.hint = "The archive keeps all of its text. If the agent must still hear it, add it as a new entry."
        diagnostics.append(warning)
    already_there = {undated(archive.lines_of(record)) for record in archive.records}
    today = date.today().isoformat()
    records = (record_lines(entry, today) for entry in entries)
    lines = [line for record in records if undated(record) not in already_there for line in record]
    last_record_end = archive.records[-1].end if archive.records else 0
    files = [archive.section.appended(lines, last_record_end)] if lines else []
    files.append(feedback.file.edited((start, end, "") for start, end in _spans_to_remove(feedback.file, entries)))
    if joined := _entry_that_would_change(feedback, files[-1]):
        message = "with the processed entries gone, text that belongs to no entry would be read as part of one"
        hint = "Deal with the stray text first."
        fault = feedback.file.error("stray-text", joined.start, joined.indent, message, hint)
        return AckResult(diagnostics=in_file_order([*diagnostics, fault])), []
    result = AckResult(list(map(Delivery.of, entries)), [file.path for file in files], in_file_order(diagnostics))
    return result, files


def _entry_that_would_change(feedback: Feedback, new_file: TextFile) -> Entry | None:
    staying = [entry for entry in feedback.entries if entry.broken or not entry.ticked]
    for before, after in zip_longest(staying, Feedback(new_file).entries):
        if not (before and after and before.as_object() == after.as_object()):
            return before or feedback.processed[-1]
    return None


def _spans_to_remove(file: TextFile, entries: list[Entry]) -> list[tuple[int, int]]:
    """Each run of entries, and one of the two blank lines that would be left side by side."""
    runs: list[tuple[int, int]] = []
    for entry in entries:
        adjoins = runs and not "".join(file.lines[runs[-1][1] : entry.start]).strip()
        runs.append((runs.pop()[0] if adjoins else entry.start, entry.end))
    spans = []
    for start, end in runs:
        if not file.line(end).strip():
            if start == 0:
                end += 1
            elif not file.line(start - 1).strip():
                start -= 1
        spans.append((start, end))
    return spans
