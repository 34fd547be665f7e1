"""Finding the coach reports under some paths, and checking them for a stall."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import PurePosixPath

from feedback_hooks.coach.report import Report, ReportFolder, read_folder, read_reports
from feedback_hooks.coach.stall import StallResult, find_stalls
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, raise_errors
from feedback_hooks.overview.discovery import files_under, is_report
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source


def check_for_stall(project: Project, paths: Iterable[str], turns: int) -> StallResult:
    """Each path is a report, or a folder of them."""
    reports: dict[str, Report] = {}
    problems: list[Diagnostic] = []
    for path in paths:
        if project.absolute(path).is_dir():
            found, broken = _reports_under(project, path)
        else:
            found, broken = read_reports(Source(project), [path])
        reports |= found
        problems += broken
    raise_errors(problems)
    result = find_stalls(reports, turns)
    return StallResult(result.tasks, result.diagnostics + problems)


def reports_in(project: Project, folder: str) -> ReportFolder:
    return read_folder(Source(project), folder, _file_pattern(project))


def _reports_under(project: Project, folder: str) -> tuple[dict[str, Report], list[Diagnostic]]:
    """The folder's own reports, and those of other tasks in its subfolders, which may also hold older runs."""
    own = reports_in(project, folder)
    deeper_paths = [
        path
        for path in files_under(project, folder)
        if is_report(project, path) and PurePosixPath(path).parent != PurePosixPath(folder)
    ]
    deeper, problems = read_reports(Source(project), deeper_paths)
    if own.reports or own.problems:
        problems = [problem.as_warning() for problem in problems]
    elif not deeper_paths:
        message = f"this folder holds no report called {_file_pattern(project)}"
        raise InvalidInputError(error("no-such-file", message, "Check the path, or set `coach_reports`.", folder))

    own_tasks = {report["task_id"] for report in own.reports.values()}
    of_other_tasks = {path: report for path, report in deeper.items() if report["task_id"] not in own_tasks}
    return own.reports | of_other_tasks, own.problems + problems


def _file_pattern(project: Project) -> str:
    return PurePosixPath(project.settings.coach_reports).name
