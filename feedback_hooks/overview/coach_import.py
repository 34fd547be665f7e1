"""Bringing a coach report into the feedback channel."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from feedback_hooks.channel.add import add
from feedback_hooks.channel.files import Channel
from feedback_hooks.coach.entry import entry_values, origin_of, stall_entry_values
from feedback_hooks.coach.origin import ORIGIN_LABEL
from feedback_hooks.coach.report import APPROVE, DEFERRED, Report, all_criteria, ranked_issues, read_report
from feedback_hooks.coach.stall import StallResult, find_stalls
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.overview.coach_stalls import reports_in
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

_NOTHING_TO_MEND = {
    APPROVE: "it approves the work, and names no issue",
    DEFERRED: "the coach deferred its decision, and names no issue",
}


@dataclass(frozen=True)
class ImportResult:
    """`feedback_id` is None if nothing was added, and `reason` then says why."""

    feedback_id: str | None
    stalled: bool
    reason: str = ""
    diagnostics: list[Diagnostic] = field(default_factory=list)


def import_report(project: Project, path: str, turns: int) -> ImportResult:
    report = read_report(Source(project), path)
    if report["decision"] in _NOTHING_TO_MEND and not ranked_issues(report) and not all_criteria(report):
        return ImportResult(None, False, _NOTHING_TO_MEND[report["decision"]])
    stall = _stall_at(project, path, report, turns)
    origin = origin_of(report)

    def is_imported(channel: Channel) -> bool:
        files = (channel.feedback.file, channel.state.file, channel.history)
        return any(f"{ORIGIN_LABEL}: {origin}" in file.text for file in files)

    if stall.stalled:
        values = stall_entry_values(report, path, len(stall.tasks[0].turns))
    else:
        values = entry_values(report, path)
    new_id = add(project, values, {ORIGIN_LABEL: str(origin)}, unless=is_imported, stores_key=False)
    if new_id is None:
        return ImportResult(None, stall.stalled, "it has been imported before", stall.diagnostics)
    return ImportResult(new_id, stall.stalled, "", stall.diagnostics)


def _stall_at(project: Project, path: str, report: Report, turns: int) -> StallResult:
    """Judge the report's task by the reports beside it, up to its own turn."""
    folder = reports_in(project, str(PurePosixPath(path).parent))
    earlier = {
        other_path: other
        for other_path, other in folder.reports.items()
        if other["task_id"] == report["task_id"] and other["turn"] < report["turn"]
    }
    result = find_stalls(earlier | {path: report}, turns)
    return StallResult(result.tasks, [problem.as_warning() for problem in folder.problems] + result.diagnostics)
