"""Turning unprocessed entries into issues."""

from __future__ import annotations

from dataclasses import dataclass, field

from feedback_hooks.channel import checks
from feedback_hooks.channel.entry import Entry, issue_id
from feedback_hooks.channel.entry_rules import entry_errors
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.loop_result import with_loop_result
from feedback_hooks.channel.rendering import issue_lines, issue_test, text_lines
from feedback_hooks.channel.state import Issue, State
from feedback_hooks.formats.diagnostics import Diagnostic, errors_in, in_file_order
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import update


@dataclass(frozen=True)
class Delivery:
    """An entry and its issue. `issue_id` is None for an entry that was withdrawn."""

    feedback_id: str
    issue_id: str | None
    title: str
    impact: str

    @classmethod
    def of(cls, entry: Entry) -> Delivery:
        return cls(entry.id, entry.issue or None, text_lines(entry.title)[0], entry.impact)


@dataclass(frozen=True)
class InjectResult:
    """`files` are the paths that were written, or in a dry run would be."""

    injected: list[Delivery] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not errors_in(self.diagnostics)


def inject(project: Project, dry_run: bool = False) -> InjectResult:
    return update(project, project.settings.channel_dir, _plan, dry_run)


def _plan(source: Source) -> tuple[InjectResult, list[TextFile]]:
    channel = Channel(source)
    if not channel.exists:
        return InjectResult(), []
    feedback, state = channel.feedback, channel.state
    state_problems = state.problems()
    diagnostics = feedback.diagnostics + state_problems
    ready = []
    for entry in feedback.unprocessed:
        errors = entry_errors(feedback.file, entry)
        diagnostics += errors
        if not errors and not entry.broken:
            ready.append(entry)
    if feedback.faults or errors_in(state_problems) or not ready:
        return InjectResult(diagnostics=in_file_order(diagnostics)), []

    healed, fresh = _assign_issues(channel, ready)
    diagnostics += checks.reused_ids(channel, fresh) + checks.check_processed(channel, healed)
    diagnostics += [_not_reopened(feedback.file, each) for each in healed if not state.by_id[each.issue].is_unsettled]
    files = []
    if fresh:
        lines = [line for entry in fresh for line in issue_lines(entry, entry.issue)]
        new_state = state.section.appended(lines, state.last_issue_end)
        diagnostics += State(new_state).unseen_by_agentctl()
        files += with_loop_result(channel, new_state, needs_triage=True)
    files.append(feedback.file.with_lines({entry.start: _marked(feedback.file, entry) for entry in ready}))
    result = InjectResult(list(map(Delivery.of, ready)), [file.path for file in files], in_file_order(diagnostics))
    return result, files


def _assign_issues(channel: Channel, entries: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Set each entry's issue. Returns those that a crash or a stale save left unmarked, and the new ones."""
    state = channel.state
    issues_from: dict[int | None, list[Issue]] = {}
    for issue in state.issues:
        issues_from.setdefault(issue.feedback_number, []).append(issue)
    highest = channel.highest_issue_number()
    healed: list[Entry] = []
    fresh: list[Entry] = []
    for entry in entries:
        candidates = issues_from.get(entry.number, [])
        holds = issue_test(entry) if candidates else None
        existing = next((each for each in candidates if holds and holds(each, state.lines_of(each))), None)
        (healed if existing else fresh).append(entry)
        entry.issue = existing.id if existing else issue_id(highest + len(fresh))
    return healed, fresh


def _not_reopened(file: TextFile, entry: Entry) -> Diagnostic:
    message = f"all of {entry.id} is in {entry.issue} already, which is settled, so it was only marked"
    hint = f"To raise it again, set the Status of {entry.issue} to OPEN and untick it, or add a new entry."
    return file.warning("not-delivered", entry.start, entry.box_column, message, hint)


def _marked(file: TextFile, entry: Entry) -> str:
    line, box = file.line(entry.start), entry.box_column
    return f"{line[:box]}x{line[box + 1 :]}  <!-- processed: {entry.issue} -->"
