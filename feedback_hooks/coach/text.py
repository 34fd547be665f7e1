"""A report as text for the working agent, worst first: either short and bounded, or whole."""

import json
from collections.abc import Mapping
from typing import Any

from feedback_hooks.coach.report import (
    APPROVE,
    DEFERRED,
    Report,
    ReportIssue,
    criteria_of,
    failures_of,
    other_criteria,
    ranked_issues,
    reason_of,
    text_of,
)
from feedback_hooks.formats.wording import counted, one_line, printable, shorten, shorten_middle

NO_FEEDBACK = "No specific feedback provided"

_OTHER_CRITERIA = "- Acceptance criteria not met:"
# The caps of the short text.
_ISSUES = 3
_CRITERIA = 5
_CRITERION_CHARACTERS = 100
_TEST_NAME_CHARACTERS = 200
_FAILURE_CHARACTERS = 160
_TEXT_CHARACTERS = 600
_OUTPUT_CHARACTERS = 500
_OUTPUT_LINES = 10
_DETAILS = 6
_DETAIL_CHARACTERS = 80


def feedback_text(report: Report, full: bool = False) -> str:
    lines = []
    if report.get("decision") == APPROVE:
        lines.append("Approved.")
    elif report.get("decision") == DEFERRED:
        lines.append("Deferred: the coach has not decided.")
    if full:
        lines += _whole_report(report)
    else:
        lines += _short_report(report)
    # A lone surrogate is valid JSON, but no file or terminal can take it.
    return "\n".join(lines or [NO_FEEDBACK]).encode(errors="backslashreplace").decode()


def _short_report(report: Report) -> list[str]:
    issues = ranked_issues(report)
    rationale = text_of(report, "rationale")
    criteria = other_criteria(report)
    lines = [line for issue in issues[:_ISSUES] for line in _short_issue(issue)]
    if rationale and not issues:
        lines.append(_capped(rationale))
    if criteria:
        lines += [_OTHER_CRITERIA, *_short_criteria(criteria, {})]
    if len(issues) > _ISSUES:
        lines.append(f"... and {counted(len(issues) - _ISSUES, 'more issue')}")
    return lines


def _short_issue(issue: ReportIssue) -> list[str]:
    description = _capped(text_of(issue, "description")) or "(no description)"
    criteria = criteria_of(issue)
    if criteria:
        return [f"- {description.removesuffix(':')}:", *_short_criteria(criteria, failures_of(issue))]
    lines = [f"- {description}"]
    suggestion = text_of(issue, "suggestion")
    if suggestion:
        lines.append(f"  Suggestion: {_capped(suggestion)}")
    return lines + _short_output(text_of(issue, "test_output")) + _short_details(issue.get("details"))


def _short_criteria(criteria: list[str], failures: Mapping[str, Any]) -> list[str]:
    lines = []
    for criterion in criteria[:_CRITERIA]:
        if criterion in failures:
            name = shorten_middle(printable(one_line(criterion)), _TEST_NAME_CHARACTERS)
        else:
            name = printable(one_line(criterion[:_CRITERION_CHARACTERS]))[:_CRITERION_CHARACTERS]
        lines.append(f"  • {name}")
        cause = reason_of(failures, criterion)
        if cause:
            lines.append(f"    {shorten(printable(one_line(cause)), _FAILURE_CHARACTERS)}")
    if len(criteria) > _CRITERIA:
        lines.append(f"  ({len(criteria) - _CRITERIA} more)")
    return lines


def _short_output(output: str) -> list[str]:
    if not output:
        return []
    label = "  Test output:"
    if len(output) > _OUTPUT_CHARACTERS or len(output.splitlines()) > _OUTPUT_LINES:
        label = "  Test output (its end):"
    last_lines = output[-_OUTPUT_CHARACTERS:].splitlines()[-_OUTPUT_LINES:]
    return _labelled(label, printable("\n".join(last_lines))[-_OUTPUT_CHARACTERS:])


def _short_details(details: object) -> list[str]:
    if not details:
        return []
    if not isinstance(details, Mapping):
        return [f"  Details: {_capped(_as_text(details))}"]
    given = {key: value for key, value in details.items() if not _is_empty(value)}
    if not given:
        return []

    shown: list[str] = []
    for key, value in given.items():
        if not isinstance(value, list | Mapping):
            detail = printable(one_line(f"{key}={_as_text(value)}"))
            if len(detail) <= _DETAIL_CHARACTERS and len(shown) < _DETAILS:
                shown.append(detail)
    line = f"  Details: {', '.join(shown)}".rstrip()
    if len(given) > len(shown):
        line += f" ({len(given) - len(shown)} more)"
    return [line]


def _capped(text: str) -> str:
    text = printable(one_line(text))
    if len(text) <= _TEXT_CHARACTERS:
        return text
    return f"{text[:_TEXT_CHARACTERS]}... ({counted(len(text) - _TEXT_CHARACTERS, 'more character')})"


def _whole_report(report: Report) -> list[str]:
    issues = ranked_issues(report)
    rationale = text_of(report, "rationale")
    criteria = other_criteria(report)
    lines = [line for issue in issues for line in _whole_issue(issue)]
    if rationale and not issues:
        lines.append(printable(rationale))
    if criteria:
        lines += [_OTHER_CRITERIA, *_whole_criteria(criteria, {})]
    if rationale and issues:
        lines += _labelled("Rationale:", rationale)
    return lines


def _whole_issue(issue: ReportIssue) -> list[str]:
    description = text_of(issue, "description")
    criteria = criteria_of(issue)
    failures = failures_of(issue)
    if criteria:
        description = description.removesuffix(":") + ":"
    lines = _labelled("-", description) + _whole_criteria(criteria, failures)

    shown_keys = {"description", "missing_criteria"}
    if failures and failures.keys() <= set(criteria):
        shown_keys.add("failures")
    for key in dict.fromkeys(["suggestion", "test_output", "details", *issue]):
        if key not in shown_keys and not _is_empty(issue.get(key)):
            label = one_line(printable(str(key))).replace("_", " ").capitalize()
            lines += _labelled(f"  {label}:", _as_text(issue[key]))
    return lines


def _whole_criteria(criteria: list[str], failures: Mapping[str, Any]) -> list[str]:
    lines = []
    for criterion in criteria:
        lines += _labelled("  •", f"{criterion}\n{text_of(failures, criterion)}")
    return lines


def _labelled(label: str, text: str) -> list[str]:
    """The text's first line beside the label, and the others indented under it."""
    first, *further = map(printable, text.strip().splitlines() or [""])
    return [f"{label} {first}", *(f"    {line}".rstrip() for line in further)]


def _is_empty(value: object) -> bool:
    """Zero and false say something, so they are not empty."""
    return value in (None, "", [], {})


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)
