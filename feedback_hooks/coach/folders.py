"""Reading several coach reports, where one that is broken does not hide the others."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from feedback_hooks.coach.report import Report, read_report
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError
from feedback_hooks.repo.sources import Source


class ReportFolder(NamedTuple):
    path: str
    reports: dict[str, Report]  # The valid ones, by path.
    problems: list[Diagnostic]


def read_folder(source: Source, folder: str, file_pattern: str) -> ReportFolder:
    """The reports in the folder itself, not in its subfolders."""
    names = [name for name in source.names_in(folder) if fnmatchcase(name, file_pattern)]
    reports, problems = read_reports(source, [str(PurePosixPath(folder, name)) for name in names])
    return ReportFolder(folder, reports, problems)


def read_reports(source: Source, paths: Iterable[str]) -> tuple[dict[str, Report], list[Diagnostic]]:
    """The valid reports by path, and the errors in the others."""
    reports = {}
    problems = []
    for path in paths:
        try:
            reports[path] = read_report(source, path)
        except InvalidInputError as refusal:
            problems += refusal.diagnostics
    return reports, problems
