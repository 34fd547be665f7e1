"""`next`: who should act now, and whether anything awaits."""

from __future__ import annotations

from types import SimpleNamespace

from feedback_hooks.channel.checks import top_impact, unprocessed_reason
from feedback_hooks.channel.choices import IMPACTS, impact_rank
from feedback_hooks.channel.files import Channel, channel_paths, left_out_by_sparse_checkout
from feedback_hooks.formats.diagnostics import InvalidInputError, error, errors_in, in_file_order
from feedback_hooks.gates.listing import list_gates
from feedback_hooks.gates.paths import gates_folder
from feedback_hooks.repo.sources import Source, at_revision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from feedback_hooks.channel.entry import Entry
    from feedback_hooks.channel.issue import Issue
    from feedback_hooks.formats.diagnostics import Diagnostic
    from feedback_hooks.repo.root import Project

FAIL_ON = ("stop", "issues", "gates")


class NextResult(SimpleNamespace):
    """`exit_code` is 1 while feedback (or what `fail_on` names) awaits, and 2 if the feedback cannot be read."""

    def __init__(self) -> None:
        self.recommended_role = "proceed"
        self.reason = "No feedback awaits."
        self.unprocessed = 0
        self.top_impact: str | None = None
        self.exit_code = 0
        self.diagnostics: list[Diagnostic] = []
        self.waiting: list[Diagnostic] = []  # One for each unprocessed entry, at its line.

    def as_json(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in ("recommended_role", "reason", "unprocessed", "top_impact")}


def next_step(
    project: Project, min_impact: str = IMPACTS[-1], fail_on: Iterable[str] = (), revision: str | None = None
) -> NextResult:
    fail_on, min_impact = set(fail_on), min_impact.upper()
    if min_impact not in IMPACTS or not fail_on.issubset(FAIL_ON):
        hint = f"--min-impact takes one of {', '.join(IMPACTS)}; --fail-on takes any of {','.join(FAIL_ON)}."
        raise InvalidInputError(error("usage", "unknown impact, or unknown kind to fail on", hint))
    paths = [*channel_paths(project), gates_folder(project)]
    source = Source(project) if revision is None else at_revision(project, revision, paths)
    channel, result = Channel(source), NextResult()
    entries, issues, stop = _read(channel, result)
    entries = [entry for entry in entries if impact_rank(entry.impact) <= impact_rank(min_impact)]
    if min_impact != IMPACTS[-1]:
        result.reason = f"No feedback of impact {min_impact} or higher awaits."
    to_triage = [
        issue.id
        for issue in issues
        if issue.feedback_id and issue.status == "OPEN" and impact_rank(issue.impact) <= impact_rank(min_impact)
    ]
    unreadable = errors_in(result.diagnostics)
    if revision is None:
        result.diagnostics += [each.as_warning() for each in left_out_by_sparse_checkout(project)]
    gates = list_gates(source)
    answered = [gate.path for gate in gates if gate.done]

    if stop:
        advice = "stop", stop
    elif entries or unreadable:
        advice = "issues_triage", _feedback_reason(entries, unreadable)
    elif to_triage:
        advice = "issues_triage", f"Issues from feedback are still OPEN: {_some(to_triage)}. Triage them."
    elif answered:
        advice = "close_gate", f"Answered: {_some(answered)}. Run feedback-hooks gate close on it."
    elif gates:
        advice = "wait_for_gate", f"Waiting for a person to answer {_some([gate.path for gate in gates])}."
    else:
        advice = result.recommended_role, result.reason
    result.recommended_role, result.reason = advice
    result.unprocessed, result.top_impact = len(entries), top_impact(entries)
    result.waiting = [_waiting(channel, entry) for entry in entries]
    awaits = {"stop": bool(stop), "issues": bool(to_triage), "gates": bool(gates)}
    result.exit_code = 2 if unreadable else int(bool(entries) or any(awaits[kind] for kind in fail_on))
    return result


def has_unprocessed_feedback(project: Project) -> tuple[bool, str]:
    result = NextResult()
    entries = _read(Channel(Source(project)), result)[0]
    reason = _feedback_reason(entries, errors_in(result.diagnostics))
    return bool(reason), reason


def _feedback_reason(entries: list[Entry], unreadable: list[Diagnostic]) -> str:
    if entries:
        return unprocessed_reason(entries)
    return f"The feedback cannot be read: {unreadable[0]}" if unreadable else ""


def _read(channel: Channel, result: NextResult) -> tuple[list[Entry], list[Issue], str]:
    """The unprocessed entries, the active issues, and any reason to stop."""
    try:
        entries = channel.feedback.unprocessed
    except InvalidInputError as fault:
        result.diagnostics = fault.diagnostics
        return [], [], ""
    result.diagnostics = in_file_order(channel.feedback.diagnostics)
    try:
        problems, issues, stop = channel.state.problems(), list(channel.state.issues), stop_reason(channel)
    except InvalidInputError as fault:
        problems, issues, stop = fault.diagnostics, [], ""
    if channel.exists:  # The exit code speaks of FEEDBACK.md alone.
        result.diagnostics += [problem.as_warning() for problem in errors_in(problems)]
    return entries, issues, stop


def stop_reason(channel: Channel) -> str:
    if channel.loop_result_is_out_of_step():
        return "LOOP_RESULT.json does not match STATE.md. Record the loop's result first."
    issues = channel.state.issues
    if undecided := [issue.id or issue.title[:60] for issue in issues if issue.status == "DECISION_REQUIRED"]:
        return f"A person must decide: {_some(undecided)}."
    blockers = [issue for issue in issues if issue.impact == "BLOCKER" and issue.is_unsettled]
    if blockers and all(issue.owner == "human" for issue in blockers):
        return f"Every open BLOCKER waits for a person: {_some([issue.id or issue.title[:60] for issue in blockers])}."
    return ""


def _waiting(channel: Channel, entry: Entry) -> Diagnostic:
    message = f"{entry.name} ({entry.impact}) is unprocessed: {' '.join(entry.title[:100].split())}"
    hint = "Run `feedback-hooks inject`, and commit the result."
    return channel.feedback.file.error("unprocessed", entry.start, 0, message, hint)


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
