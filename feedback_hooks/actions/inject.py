"""`inject`: turning unprocessed entries into issues."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from feedback_hooks.channel.checks import not_delivered, reused_ids
from feedback_hooks.channel.entry_edits import set_issue_ids
from feedback_hooks.channel.entry_rules import entry_errors
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import issue_id
from feedback_hooks.channel.issue import Issue, issue_lines
from feedback_hooks.channel.quoting import text_lines
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.channel.state import unseen_by_agentctl
from feedback_hooks.formats.diagnostics import Diagnostic, FeedbackHooksError, errors_in, in_file_order, raise_errors
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.ledger.load import load
from feedback_hooks.ledger.places import Places, Scope
from feedback_hooks.ledger.remember import keep_entries
from feedback_hooks.repo.root import Project, StrPath, open_project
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
        return cls(entry.id, entry.issue or None, text_lines(entry.title)[0], entry.impact.value)


@dataclass(frozen=True)
class InjectResult:
    """`files` are the paths that were written, or in a dry run would be."""

    injected: list[Delivery] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not errors_in(self.diagnostics)


def inject(root: StrPath | None = None, *, dry_run: bool = False) -> InjectResult:
    """Turn each valid, unprocessed entry into an issue in STATE.md."""
    project = open_project(root)
    result = update(project, project.settings.channel_dir, plan_injection, dry_run)
    if not dry_run:
        keep_injected(project, result)
    return result


def keep_injected(project: Project, result: InjectResult) -> None:
    if not result.injected or project.repository is None:
        return
    places = Places(project, Scope.OWN_FILES)
    issue_ids = {delivery.issue_id for delivery in result.injected}
    links = [link for link in places.own.current_links if link.issue_id in issue_ids]
    with suppress(FeedbackHooksError):  # The injection stands, and a hook keeps the entry once it gives it.
        keep_entries(load(places, only=lambda *_: False), places.own, links)


def plan_injection(source: Source) -> tuple[InjectResult, list[TextFile]]:
    """Every valid, unprocessed entry is injected, unless a whole file is at fault."""
    channel = Channel(source)
    if not channel.exists:
        return InjectResult(), []
    feedback = channel.feedback
    state_problems = channel.state.problems()
    diagnostics = feedback.diagnostics + state_problems
    ready = []
    for entry in feedback.unprocessed:
        errors = entry_errors(feedback.file, entry)
        diagnostics += errors
        if not errors and not entry.broken:
            ready.append(entry)
    if feedback.faults or errors_in(state_problems) or not ready:
        return InjectResult(diagnostics=in_file_order(diagnostics)), []

    issue_ids = _issue_ids(channel, ready)
    planned = _with_issues(channel, issue_ids)
    for entry in ready:
        diagnostics += _warnings(channel, entry)
    if planned.state is not channel.state:
        diagnostics += unseen_by_agentctl(planned.state)
    files = planned.planned_files()
    injected = [Delivery.of(entry._replace(issue=issue_ids[entry])) for entry in ready]
    return InjectResult(injected, [file.path for file in files], in_file_order(diagnostics)), files


def inject_entries(channel: Channel, keys: Iterable[str]) -> Channel:
    """Plan an issue for each of these entries that is unprocessed."""
    links = map(channel.link, dict.fromkeys(keys))
    entries = [link.entry for link in links if link.entry and link.unprocessed]
    if not entries:
        return channel
    feedback = channel.feedback
    raise_errors(feedback.faults + channel.state.problems())
    for entry in entries:
        errors = entry_errors(feedback.file, entry)
        if entry.broken:
            errors += errors_in(feedback.diagnostics)
        raise_errors(errors)
    return _with_issues(channel, _issue_ids(channel, entries))


def _issue_ids(channel: Channel, entries: list[Entry]) -> dict[Entry, str]:
    """An entry that a crash or a stale save left unmarked has its issue already."""
    numbers = count(channel.highest_issue_number() + 1)
    return {entry: channel.links.of_entry(entry).issue_id or issue_id(next(numbers)) for entry in entries}


def _with_issues(channel: Channel, issue_ids: dict[Entry, str]) -> Channel:
    lines = []
    by_key = {}
    for entry, new_id in issue_ids.items():
        link = channel.links.of_entry(entry)
        by_key[link.key] = new_id
        if link.issue is None:
            lines += issue_lines(entry, new_id, link.key)
    planned = set_issue_ids(channel, by_key)
    if not lines:
        return planned
    return planned.with_files([channel.state.appended(lines)], needs_triage=True)


def _warnings(channel: Channel, entry: Entry) -> list[Diagnostic]:
    issue = channel.links.of_entry(entry).issue
    if issue is None:
        return reused_ids(channel, [entry])
    found = not_delivered(channel, entry, issue)
    if not issue.is_unsettled:
        found.append(_not_reopened(channel.feedback.file, entry, issue))
    return found


def _not_reopened(file: TextFile, entry: Entry, issue: Issue) -> Diagnostic:
    message = f"all of {entry.id} is in {issue.id} already, which is settled, so it was only marked"
    hint = f'To raise it again, run `feedback-hooks reopen {entry.number} "why"`, or add a new entry.'
    return file.warning("not-delivered", entry.start, entry.box_column, message, hint)
