"""What became of each entry."""

from __future__ import annotations

from dataclasses import dataclass

from feedback_hooks.channel.checks import check_processed, lost_issues
from feedback_hooks.channel.choices import IMPACTS, impact_rank
from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.issue import Issue
from feedback_hooks.formats.diagnostics import Diagnostic, in_file_order
from feedback_hooks.formats.wording import one_line
from feedback_hooks.gates.listing import list_gates
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

STAGES = ("written", "lost", "injected", "triaged", "resolved", "withdrawn", "archived")


@dataclass(frozen=True)
class EntryStatus:
    """`stage` is one of STAGES. `issue_status` and `owner` are those of its active issue, if it has one."""

    id: str
    title: str
    impact: str
    stage: str
    issue: str | None
    issue_status: str | None
    owner: str | None

    @property
    def is_finished(self) -> bool:
        return self.stage == "archived" and self.issue_status in (None, "RESOLVED")


@dataclass(frozen=True)
class GateStatus:
    """`state` is open, answered or invalid."""

    path: str
    type: str
    state: str


@dataclass(frozen=True)
class Status:
    """`entries` come highest impact first."""

    entries: list[EntryStatus]
    gates: list[GateStatus]
    diagnostics: list[Diagnostic]


def status(project: Project) -> Status:
    source = Source(project)
    channel = Channel(source)
    gates = [GateStatus(gate.path, gate.type, gate.state) for gate in list_gates(source)]
    if not channel.exists:
        return Status([], gates, [])
    feedback, issues = channel.feedback, channel.state.by_id
    warnings = check_processed(channel, feedback.processed) + lost_issues(channel, channel.links.missing)
    lost = {link.entry for link in channel.links.missing}
    rows = []
    for entry in feedback.entries:
        issue = issues.get(entry.issue) if entry.ticked else None
        stage = "lost" if entry in lost else _stage(entry, issue)
        rows.append(_row(entry.id, entry.title, entry.impact, stage, entry.issue, issue))
    for record in channel.archive.records:
        impact = record.impact if record.impact in IMPACTS else IMPACTS[0]
        rows.append(_row(record.id, record.title, impact, "archived", record.issue, issues.get(record.issue)))
    # An entry that was deleted by hand lives on in its issue.
    known = {row.issue for row in rows}
    for issue in issues.values():
        if issue.feedback_id and issue.id not in known:
            rows.append(_row(issue.feedback_id, issue.title, issue.impact_text, _issue_stage(issue), issue.id, issue))
    rows.sort(key=lambda row: (impact_rank(row.impact), STAGES.index(row.stage)))
    return Status(rows, gates, in_file_order(feedback.diagnostics + channel.state.problems() + warnings))


def _stage(entry: Entry, issue: Issue | None) -> str:
    if not entry.ticked:
        return "written"
    if not entry.issue:
        return "withdrawn"
    return _issue_stage(issue) if issue else "resolved"


def _issue_stage(issue: Issue) -> str:
    return {"OPEN": "injected", "RESOLVED": "resolved"}.get(issue.status, "triaged")


def _row(entry_id: str, title: str, impact: str, stage: str, issue_id: str, issue: Issue | None) -> EntryStatus:
    impact = issue.impact.value if issue and issue.impact else str(impact)
    of_issue = (issue.status.value, issue.owner) if issue else (None, None)
    return EntryStatus(entry_id, one_line(title), impact, stage, issue_id or None, *of_issue)
