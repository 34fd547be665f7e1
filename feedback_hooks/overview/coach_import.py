"""Coach reports on disk: checking a folder for a stall, and bringing a report into the feedback channel."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from feedback_hooks.channel.add import add
from feedback_hooks.channel.files import Channel
from feedback_hooks.coach.report import Report, all_criteria, ranked_issues, read_report, severity_rank, text_of
from feedback_hooks.coach.signature import signature
from feedback_hooks.coach.stall import DEFAULT_TURNS, StallResult, find_stalls
from feedback_hooks.coach.text import feedback_text
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, raise_errors
from feedback_hooks.formats.wording import one_line, printable, shorten
from feedback_hooks.overview.discovery import files_under, is_report
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

_CRITERIA_IN_ENTRY = 50
_CRITERION_CHARACTERS = 1000


@dataclass(frozen=True)
class ImportResult:
    """`feedback_id` is None if nothing was added, and `reason` then says why."""

    feedback_id: str | None
    stalled: bool
    reason: str = ""
    diagnostics: list[Diagnostic] = field(default_factory=list)


def check_for_stall(project: Project, paths: Iterable[str], turns: int = DEFAULT_TURNS) -> StallResult:
    reports: dict[str, Report] = {}
    faults: list[Diagnostic] = []
    for path in paths:
        found, broken = _read_all(project, _reports_at(project, path))
        own_paths = _reports_in(project, path)
        own = {name: found[name] for name in own_paths if name in found}
        # A subfolder may hold another task, or an older run of one of the folder's own.
        own_tasks = {report["task_id"] for report in own.values()}
        reports |= own | {name: report for name, report in found.items() if report["task_id"] not in own_tasks}
        faults += [each.as_warning() if own_paths and each.path not in own_paths else each for each in broken]
    raise_errors(faults)
    result = find_stalls(reports, turns)
    result.diagnostics.extend(faults)
    return result


def _reports_at(project: Project, path: str) -> list[str]:
    if not os.path.isdir(project.absolute(path)):
        return [path]
    found = [each for each in files_under(project, path) if is_report(project, each)]
    if not found:
        message = f"this folder holds no report called {project.settings.coach_reports.rpartition('/')[2]}"
        raise InvalidInputError(error("no-such-file", message, "Check the path, or set `coach_reports`.", path))
    return found


def _reports_in(project: Project, folder: str) -> list[str]:
    names = Source(project).names_in(folder)
    return [f"{folder}/{name}".removeprefix("./") for name in names if is_report(project, name)]


def _read_all(project: Project, paths: list[str]) -> tuple[dict[str, Report], list[Diagnostic]]:
    reports, faults = {}, []
    for path in paths:
        try:
            reports[path] = read_report(Source(project), path)
        except InvalidInputError as fault:
            faults += fault.diagnostics
    return reports, faults


def import_report(project: Project, path: str, turns: int = DEFAULT_TURNS) -> ImportResult:
    """Whether it is a stall is judged by the reports beside it, up to its own turn."""
    report = read_report(Source(project), path)
    if report["decision"] == "approve" and not ranked_issues(report) and not all_criteria(report):
        return ImportResult(None, False, "it approves the work, and names no issue")
    beside, faults = _read_all(project, _reports_in(project, path.rpartition("/")[0] or "."))
    earlier = {
        name: other
        for name, other in beside.items()
        if other["task_id"] == report["task_id"] and other["turn"] < report["turn"]
    }
    stall = find_stalls(earlier | {path: report}, turns)
    task = shorten(printable(one_line(report["task_id"])), 100).encode(errors="replace").decode()
    origin = f"Coach report: {task} turn {int(report['turn'])} ({signature(report)[:12]})"

    def is_imported(channel: Channel) -> bool:
        return any(origin in file.text for file in (channel.feedback.file, channel.state.file, channel.history))

    label, _, text = origin.partition(": ")
    values = _entry(report, task, path, len(stall.tasks[0].turns) if stall.stalled else 0)
    new_id = add(project, values, {label: text}, unless=is_imported, stores_key=False)
    warnings = [fault.as_warning() for fault in faults] + stall.diagnostics
    return ImportResult(new_id, stall.stalled, "" if new_id else "it has been imported before", warnings)


def _entry(report: Report, task: str, path: str, stalled_turns: int) -> dict[str, str]:
    issues, criteria = ranked_issues(report), all_criteria(report)
    is_severe = report["decision"] == "feedback" and (not issues or criteria or severity_rank(issues[0]) <= 2)
    gist = shorten(one_line(text_of(issues[0], "description") if issues else text_of(report, "rationale")), 80)
    expected = [f"- {shorten(one_line(each), _CRITERION_CHARACTERS)}" for each in criteria[:_CRITERIA_IN_ENTRY]]
    expected += [f"- ... and {len(criteria) - len(expected)} more"] if len(criteria) > len(expected) else []
    whole_report = f"`feedback-hooks coach text --full {path}` prints the whole report."
    values = {
        "title": f"{task}, turn {int(report['turn'])}: {gist or 'the coach sent the work back'}",
        "impact": "MAJOR" if is_severe else "MINOR",
        "type": "concern",
        "description": f"The coach says:\n{feedback_text(report)}",
        "expected": "\n".join(["These criteria are met:", *expected]) if expected else "The coach approves the work.",
        "proposed_action": f"Mend these, worst first. {whole_report}",
    }
    if stalled_turns:
        values |= {
            "title": f"{task} has stalled for {stalled_turns} turns: {gist or 'the same feedback each time'}",
            "impact": "BLOCKER",
            "owner": "human",
            "proposed_action": f"Find out why the agent cannot mend this, and tell it how to go on. {whole_report}",
        }
    return {key: re.sub("[\ud800-\udfff]", "?", text) for key, text in values.items()}
