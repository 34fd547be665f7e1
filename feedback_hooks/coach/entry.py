"""A coach report as a feedback entry, with the field that says which report it came from."""

from feedback_hooks.coach.origin import Origin
from feedback_hooks.coach.report import (
    SEND_BACK,
    Report,
    Severity,
    all_criteria,
    ranked_issues,
    severity_of,
    text_of,
    turn_of,
)
from feedback_hooks.coach.stall import signature
from feedback_hooks.coach.text import feedback_text
from feedback_hooks.formats.wording import one_line, printable, shorten
from feedback_hooks.repo.shell_command import shell_word

_TASK_CHARACTERS = 100
_GIST_CHARACTERS = 80
_CRITERIA = 50
_CRITERION_CHARACTERS = 1000


def origin_of(report: Report) -> Origin:
    task = shorten(printable(one_line(report["task_id"])), _TASK_CHARACTERS)
    return Origin(_encodable(task), turn_of(report), signature(report)[:12])


def entry_values(report: Report, path: str) -> dict[str, str]:
    """An entry for the working agent."""
    origin = origin_of(report)
    values = {
        "title": f"{origin.task}, turn {origin.turn}: {_gist(report) or 'the coach sent the work back'}",
        "impact": _impact(report),
        "type": "concern",
        "description": f"The coach says:\n{feedback_text(report)}",
        "expected": _expected(all_criteria(report)),
        "proposed_action": f"Mend these, worst first. {_how_to_read(path)}",
    }
    return {key: _encodable(text) for key, text in values.items()}


def stall_entry_values(report: Report, path: str, turns: int) -> dict[str, str]:
    """A BLOCKER for a person, when the last `turns` reports gave this one's feedback."""
    gist = _gist(report) or "the same feedback each time"
    action = f"Find out why the agent cannot mend this, and tell it how to go on. {_how_to_read(path)}"
    return entry_values(report, path) | {
        "title": _encodable(f"{origin_of(report).task} has stalled for {turns} turns: {gist}"),
        "impact": "BLOCKER",
        "owner": "human",
        "proposed_action": _encodable(action),
    }


def _gist(report: Report) -> str:
    issues = ranked_issues(report)
    if issues:
        text = text_of(issues[0], "description")
    else:
        text = text_of(report, "rationale")
    return shorten(one_line(text), _GIST_CHARACTERS)


def _impact(report: Report) -> str:
    issues = ranked_issues(report)
    has_only_minor_issues = issues and severity_of(issues[0]) >= Severity.MINOR and not all_criteria(report)
    if report["decision"] == SEND_BACK and not has_only_minor_issues:
        return "MAJOR"
    return "MINOR"


def _expected(criteria: list[str]) -> str:
    if not criteria:
        return "The coach approves the work."
    lines = [f"- {shorten(one_line(criterion), _CRITERION_CHARACTERS)}" for criterion in criteria[:_CRITERIA]]
    if len(criteria) > _CRITERIA:
        lines.append(f"- ... and {len(criteria) - _CRITERIA} more")
    return "\n".join(["These criteria are met:", *lines])


def _how_to_read(path: str) -> str:
    return f"`feedback-hooks coach text --full {shell_word(path)}` prints the whole report."


def _encodable(text: str) -> str:
    """JSON may hold a lone surrogate, which no file can."""
    return text.encode(errors="replace").decode()
