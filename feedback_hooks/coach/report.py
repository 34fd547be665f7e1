"""Reading a coach report.

A report that is given in Python has not been through the schema, so the accessors accept values of any type.
"""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, in_file_order
from feedback_hooks.formats.json_file import parse_json
from feedback_hooks.formats.schema import violations
from feedback_hooks.formats.textfile import REPORT_BYTES, TextFile
from feedback_hooks.repo.sources import Source

Report = Mapping[str, Any]
ReportIssue = Mapping[str, Any]

SCHEMA = "coach-report"
# A report's decisions.
APPROVE = "approve"
SEND_BACK = "feedback"
DEFERRED = "deferred"


class Severity(IntEnum):
    """The most severe first."""

    MUST_FIX = 0
    MAJOR = 1
    SHOULD_FIX = 2
    MINOR = 3
    CONSIDER = 4


_SEVERITY_BY_WORD = {
    "must_fix": Severity.MUST_FIX,
    "critical": Severity.MUST_FIX,
    "error": Severity.MUST_FIX,
    "major": Severity.MAJOR,
    "minor": Severity.MINOR,
    "consider": Severity.CONSIDER,
    "warning": Severity.CONSIDER,
}


def report_file(source: Source, path: str) -> TextFile:
    """The file of a coach report or a JUnit report, which must exist."""
    file = source.text_file(path, REPORT_BYTES)
    if not file.exists:
        raise InvalidInputError(error("no-such-file", "there is no such report", "Check the path.", path))
    return file


def read_report(source: Source, path: str) -> Report:
    """Read a valid report. Otherwise InvalidInputError says all that is wrong with it."""
    file = report_file(source, path)
    document = parse_json(file)
    errors = []
    for violation in violations(SCHEMA, document.value):
        row, column = document.locate(violation.path)
        errors.append(file.error(violation.code, row, column, violation.message, violation.hint))
    if errors:
        raise InvalidInputError(*in_file_order(errors))
    report: Report = document.value
    return report


def turn_of(report: Report) -> int:
    """JSON Schema counts `3.0` as a whole number too."""
    return int(report["turn"])


def severity_of(issue: ReportIssue) -> Severity:
    """An unknown word counts as `should_fix`."""
    return _SEVERITY_BY_WORD.get(text_of(issue, "severity").lower(), Severity.SHOULD_FIX)


def ranked_issues(report: Report) -> list[ReportIssue]:
    """The issues, most severe first. Those of one severity keep the file's order."""
    issues: list[ReportIssue] = []
    for issue in _as_list(report.get("issues")):
        if isinstance(issue, Mapping):
            issues.append(issue)
        else:
            issues.append({"description": issue})
    return sorted(issues, key=severity_of)


def text_of(holder: Mapping[str, Any], key: str) -> str:
    value = holder.get(key)
    if value is None:
        return ""
    return str(value).strip()


def criteria_of(issue: ReportIssue) -> list[str]:
    return _texts(issue.get("missing_criteria"))


def failures_of(issue: ReportIssue) -> Mapping[str, Any]:
    """Why each of the issue's criteria is not met, where the report says."""
    failures = issue.get("failures")
    if isinstance(failures, Mapping):
        return failures
    return {}


def reason_of(failures: Mapping[str, Any], criterion: str) -> str:
    """The first line of a criterion's failure. The others are the test's output."""
    return text_of(failures, criterion).partition("\n")[0]


def other_criteria(report: Report) -> list[str]:
    """The criteria that only `validation_results.requirements.missing` names."""
    section: Any = report
    for key in ("validation_results", "requirements", "missing"):
        if not isinstance(section, Mapping):
            return []
        section = section.get(key)
    if not isinstance(section, list):
        return []
    in_issues = set(_criteria_in_issues(report))
    return [criterion for criterion in _texts(section) if criterion not in in_issues]


def all_criteria(report: Report) -> list[str]:
    """Every criterion that is not met, once."""
    return list(dict.fromkeys(_criteria_in_issues(report) + other_criteria(report)))


def _criteria_in_issues(report: Report) -> list[str]:
    return [criterion for issue in ranked_issues(report) for criterion in criteria_of(issue)]


def _texts(value: object) -> list[str]:
    return [str(item) for item in _as_list(value) if str(item).strip()]


def _as_list(value: object) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if value:
        return [value]
    return []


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
