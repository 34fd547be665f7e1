"""`ack`: moving processed entries to the archive, and keeping their records true."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from feedback_hooks.actions.inject import Delivery
from feedback_hooks.actions.staging import stage_new_archive
from feedback_hooks.channel.archive import FINISHED_ISSUES, UNSETTLED_LINE, record_lines, says_unsettled
from feedback_hooks.channel.checks import check_processed, lost_issues
from feedback_hooks.channel.entry_edits import store_keys
from feedback_hooks.channel.feedback_file import FeedbackFile
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import plain_words
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.channel.sections import find_section
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, errors_in, in_file_order, raise_errors
from feedback_hooks.formats.textfile import LineEdit, TextFile
from feedback_hooks.ledger.load import load
from feedback_hooks.ledger.places import Places
from feedback_hooks.ledger.remember import note_progress
from feedback_hooks.repo.root import StrPath, open_project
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


def ack(root: StrPath | None = None, *, dry_run: bool = False) -> AckResult:
    """Move processed entries to HISTORY.md."""
    project = open_project(root)
    if dry_run:
        return update(project, project.settings.channel_dir, _plan, dry_run)
    note_progress(load(Places(project), only=lambda *_: False))
    result = update(project, project.settings.channel_dir, _plan)
    return replace(result, diagnostics=result.diagnostics + stage_new_archive(project, result.files))


def _plan(source: Source) -> tuple[AckResult, list[TextFile]]:
    channel = Channel(source)
    feedback = channel.feedback
    entries = feedback.processed
    if feedback.faults or not entries:
        return AckResult(diagnostics=in_file_order(feedback.diagnostics)), []
    history_problems = _history_problems(channel)
    diagnostics = feedback.diagnostics + history_problems
    if errors_in(history_problems):
        return AckResult(diagnostics=in_file_order(diagnostics)), []

    standings = load(Places(source.project, channel=channel)).standings()
    unsettled = {found.copy.key for found in standings if found.copy and found.is_open}
    diagnostics += check_processed(channel, [entry for entry in entries if entry.issue])
    diagnostics += lost_issues(
        channel, [channel.link(found.copy.key) for found in standings if found.copy and found.has_lost_issue]
    )
    planned = _archived(channel, [channel.links.of_entry(entry).key for entry in entries], unsettled)
    errors = _stray_text_errors(feedback, planned.feedback, entries)
    if errors:
        return AckResult(diagnostics=in_file_order(diagnostics + errors)), []
    files = planned.planned_files()
    archived = [Delivery.of(entry) for entry in entries]
    return AckResult(archived, [file.path for file in files], in_file_order(diagnostics)), files


def _history_problems(channel: Channel) -> list[Diagnostic]:
    return channel.history.problems() + channel.archive.section.outline.conflicts()


def archive_entries(channel: Channel, keys: Iterable[str]) -> Channel:
    """Plan to move these entries, which are settled, to the archive."""
    links = [channel.link(key) for key in dict.fromkeys(keys)]
    entries = [link.entry for link in links if link.entry]
    if not entries:
        return channel
    feedback = channel.feedback
    raise_errors(feedback.faults + _history_problems(channel))
    if any(entry.broken for entry in entries):
        raise InvalidInputError(*errors_in(feedback.diagnostics))
    planned = _archived(channel, [link.key for link in links], unsettled=())
    raise_errors(_stray_text_errors(feedback, planned.feedback, entries))
    return planned


def _archived(channel: Channel, keys: list[str], unsettled: Collection[str]) -> Channel:
    channel = store_keys(channel, keys)
    today = date.today().isoformat()
    entries = []
    lines = []
    for link in map(channel.link, keys):
        if link.entry:
            entries.append(link.entry)
            record = record_lines(link.entry._replace(issue=link.issue_id), today, link.key in unsettled)
            if not _is_archived(channel, link.entry, record):
                lines += record
    file = channel.feedback.file
    files = [file.edited(_removals(file, sorted(entries, key=lambda entry: entry.start)))]
    if lines:
        files.append(channel.archive.appended(lines))
    return channel.with_files(files)


def _is_archived(channel: Channel, entry: Entry, new_record: list[str]) -> bool:
    """Whether a record that differs only in its date is there already, after a crash or a stale save."""
    records = channel.archive.with_number(entry.number)
    return any(_undated(record.lines) == _undated(new_record) for record in records)


def _undated(lines: Sequence[str]) -> str:
    text = "\n".join(line for line in lines if not says_unsettled(line))
    _, _, after_date = text.partition("FEEDBACK-")
    return plain_words(after_date)


def archive_issues(channel: Channel, keys: Iterable[str]) -> Channel:
    """Plan to move these entries' issues, as they are, to HISTORY.md."""
    links = map(channel.links.by_key, keys)
    issues = sorted((link.issue for link in links if link and link.issue), key=lambda issue: issue.start)
    if not issues:
        return channel
    raise_errors(channel.state.problems() + _history_problems(channel))
    history = channel.history
    held = "\n".join(["", *history.bare_lines, ""])
    texts = ["\n".join(channel.state.lines_of(issue)) for issue in issues]
    lines = [line for text in texts if f"\n{text}\n" not in held for line in text.split("\n")]
    if lines:
        history = _with_finished_issues(channel, lines)
    return channel.with_files([history, channel.state.file.edited(_removals(channel.state.file, issues))])


def _with_finished_issues(channel: Channel, lines: list[str]) -> TextFile:
    """Their section goes above the records. An archive that ends the file is quicker to read."""
    records = channel.archive.section
    section = find_section(records.outline, FINISHED_ISSUES)
    if section.heading is None and records.heading:
        row = records.heading.start
        return channel.history.edited([(row, row, channel.history.joined([f"## {FINISHED_ISSUES}", "", *lines, ""]))])
    rows = range(section.start, section.end)
    return section.appended(lines, max((row + 1 for row in rows if section.outline.lines[row].strip()), default=0))


def _removals(file: TextFile, entries: Sequence[Entry | Issue]) -> list[LineEdit]:
    """Each run of entries goes, with one of the two blank lines that would be left side by side."""
    runs: list[tuple[int, int]] = []
    for entry in entries:
        start = entry.start
        if runs and not "".join(file.lines[runs[-1][1] : start]).strip():
            start, _ = runs.pop()
        runs.append((start, entry.end))
    edits = []
    for start, end in runs:
        if not file.line(end).strip():
            if start == 0:
                end += 1
            elif not file.line(start - 1).strip():
                start -= 1
        edits.append((start, end, ""))
    return edits


def _stray_text_errors(before: FeedbackFile, after: FeedbackFile, removed: list[Entry]) -> list[Diagnostic]:
    """An error if any entry that stays would be read differently."""
    gone = set(removed)
    staying = [entry for entry in before.entries if entry not in gone]
    changed = [old for old, new in zip(staying, after.entries, strict=False) if old.as_object() != new.as_object()]
    if not changed and len(staying) == len(after.entries):
        return []
    if changed:
        culprit = changed[0]
    else:
        culprit = removed[-1]
    message = "with the processed entries gone, text that belongs to no entry would be read as part of one"
    hint = "Move that text under `## Notes`, or delete it, and run this again."
    return [before.file.error("stray-text", culprit.start, culprit.indent, message, hint)]


def set_unsettled(channel: Channel, key: str, unsettled: bool) -> Channel:
    """Plan to set or clear the line of a record that says that it is unsettled."""
    record = channel.link(key).record
    if record is None or record.unsettled == unsettled:
        return channel
    raise_errors(_history_problems(channel))
    file = channel.history
    if unsettled:
        edits = [(record.end, record.end, file.joined([UNSETTLED_LINE]))]
    else:
        edits = [(row, row + 1, "") for row in range(record.start, record.end) if says_unsettled(file.line(row))]
    return channel.with_files([file.edited(edits)])
