"""Reading a coach report."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from feedback_hooks.formats.diagnostics import InvalidInputError, error, in_file_order
from feedback_hooks.formats.json_file import parse_json
from feedback_hooks.formats.limits import REPORT_BYTES
from feedback_hooks.formats.schema import violations
from feedback_hooks.repo.sources import Source

Report = Mapping[str, Any]
SCHEMA = "coach-report"
_RANKS = {"must_fix": 0, "critical": 0, "error": 0, "major": 1, "minor": 3, "consider": 4, "warning": 4}
_SHOULD_FIX_OR_UNKNOWN = 2


def read_report(source: Source, path: str) -> Report:
    """A valid report. Otherwise InvalidInputError says all that is wrong with it."""
    file = source.text_file(path, REPORT_BYTES)
    if not file.exists:
        raise InvalidInputError(error("no-such-file", "there is no such report", "Check the path.", path))
    document = parse_json(file)
    found = violations(SCHEMA, document.value)
    if found:
        faults = (file.error(each.code, *document.locate(each.path), each.message, each.hint) for each in found)
        raise InvalidInputError(*in_file_order(faults))
    report: Report = document.value
    return report


def severity_rank(issue: Report) -> int:
    """0 for the most severe."""
    return _RANKS.get(text_of(issue, "severity").lower(), _SHOULD_FIX_OR_UNKNOWN)


def ranked_issues(report: Report) -> list[Report]:
    """Most severe first, and ties in file order."""
    issues = (each if isinstance(each, Mapping) else {"description": each} for each in _as_list(report.get("issues")))
    return sorted(issues, key=severity_rank)


def text_of(holder: Report, key: str) -> str:
    value = holder.get(key)
    return "" if value is None else str(value).strip()


def criteria_of(issue: Report) -> list[str]:
    return [str(each) for each in _as_list(issue.get("missing_criteria")) if str(each).strip()]


def other_criteria(report: Report) -> list[str]:
    """Those that only `validation_results.requirements.missing` names."""
    section: Any = report
    for key in ("validation_results", "requirements", "missing"):
        section = section.get(key) if isinstance(section, Mapping) else None
    in_issues = {criterion for issue in ranked_issues(report) for criterion in criteria_of(issue)}
    listed = criteria_of({"missing_criteria": section}) if isinstance(section, list) else []
    return [each for each in listed if each not in in_issues]


def all_criteria(report: Report) -> list[str]:
    in_issues = (criterion for issue in ranked_issues(report) for criterion in criteria_of(issue))
    return list(dict.fromkeys([*in_issues, *other_criteria(report)]))


def _as_list(value: object) -> list[Any]:
    # A report given in Python has not been through the schema.
    return list(value) if isinstance(value, list | tuple) else [value] if value else []
