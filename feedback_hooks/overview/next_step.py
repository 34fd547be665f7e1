"""`next`: who should act now, and whether anything awaits."""

import sys
from collections.abc import Iterable
from types import SimpleNamespace
from typing import NamedTuple

from feedback_hooks.channel.checks import top_impact, unprocessed_reason
from feedback_hooks.channel.fields import IMPACTS, Impact, IssueStatus, Owner, impact_rank
from feedback_hooks.channel.files import FEEDBACK, Channel, channel_paths, left_out_by_sparse_checkout
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.kept import keep_waiting_copies
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.channel.threads.files import threads_folder
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, errors_in, in_file_order
from feedback_hooks.formats.wording import listed, one_line, quoted
from feedback_hooks.gates.listing import gate_summaries
from feedback_hooks.gates.paths import gates_folder
from feedback_hooks.overview.item import Item
from feedback_hooks.overview.items import items_in_force
from feedback_hooks.overview.viewpoint import Viewpoint, viewpoint_of
from feedback_hooks.repo.base import Base, find_base, settings_at
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source, at_revision

FAIL_ON = ("stop", "issues", "gates", "blockers")
_CLEAR, _AWAITS, _INVALID = 0, 1, 2
_NAMES_LISTED = 5


class NextResult(SimpleNamespace):
    """`exit_code` is 1 while feedback (or what `fail_on` names) awaits, and 2 if the feedback cannot be read.

    `waiting` has a diagnostic for each unprocessed entry, and for each BLOCKER that fails the check.
    """

    def __init__(self) -> None:
        self.recommended_role = "proceed"
        self.reason = "No feedback awaits."
        self.unprocessed = 0
        self.top_impact: str | None = None
        self.exit_code = _CLEAR
        self.diagnostics: list[Diagnostic] = []
        self.waiting: list[Diagnostic] = []

    def as_json(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in ("recommended_role", "reason", "unprocessed", "top_impact")}


class _Situation(NamedTuple):
    """What awaits in a tree. `failing_issues` are those of `to_triage` that count for `--fail-on issues`."""

    unreadable: list[Diagnostic]
    stop_reason: str
    unprocessed: list[Entry]
    is_injected_on_disk: bool
    to_triage: list[Item]
    failing_issues: list[Item]
    from_elsewhere: list[Item]
    failing_blockers: list[Item]
    answered_gates: list[str]
    gates: list[str]


def next_step(
    project: Project,
    min_impact: str = Impact.QUESTION,
    fail_on: Iterable[str] = (),
    revision: str | None = None,
    base: str | None = None,
) -> NextResult:
    fail_on, min_impact = set(fail_on), min_impact.upper()
    _check_thresholds(min_impact, fail_on)
    keep_waiting_copies(project)
    found_base = None
    if base is not None:
        found_base = find_base(project, base)
    viewpoint = _viewpoint(project, revision, found_base)
    channel = viewpoint.own.channel
    result = NextResult()
    result.diagnostics = _diagnostics(channel)
    situation = _situation(viewpoint, errors_in(result.diagnostics), min_impact, fail_on)
    result.recommended_role, result.reason = _advice(situation, min_impact)
    if revision is None:
        for problem in left_out_by_sparse_checkout(project):
            result.diagnostics.append(problem.as_warning())
            if result.recommended_role == "proceed":
                result.reason = f"{problem.path} is not checked out, so feedback may await."
    result.unprocessed = len(situation.unprocessed)
    result.top_impact = top_impact(situation.unprocessed)
    result.waiting = _unprocessed_errors(channel, situation)
    result.waiting += [_unanswered_error(channel, item) for item in situation.failing_blockers]
    result.exit_code = _exit_code(situation, fail_on)
    return result


def _check_thresholds(min_impact: str, fail_on: set[str]) -> None:
    if min_impact not in IMPACTS:
        raise InvalidInputError(
            error("usage", f"--min-impact cannot be {quoted(min_impact)}", f"Write {listed(IMPACTS)}.")
        )
    unknown = sorted(fail_on.difference(FAIL_ON))
    if unknown:
        hint = f"Write any of {listed(FAIL_ON, 'and')}, separated by commas."
        raise InvalidInputError(error("usage", f"--fail-on cannot be {quoted(unknown[0])}", hint))


def has_unprocessed_feedback(project: Project) -> tuple[bool, str]:
    viewpoint = viewpoint_of(Source(project))
    situation = _situation(viewpoint, errors_in(_diagnostics(viewpoint.own.channel)), Impact.QUESTION, set())
    reason = _feedback_reason(situation)
    return bool(reason), reason


def _viewpoint(project: Project, revision: str | None, base: Base | None) -> Viewpoint:
    if revision is None:
        return viewpoint_of(Source(project), base=base)
    paths = [*channel_paths(project), threads_folder(project.settings.channel_dir), gates_folder(project)]
    return viewpoint_of(at_revision(project, revision, paths), revision, base)


def _diagnostics(channel: Channel) -> list[Diagnostic]:
    """The exit code speaks of FEEDBACK.md alone, so what is wrong with STATE.md only warns."""
    try:
        found = in_file_order(channel.feedback.diagnostics)
    except InvalidInputError as fault:
        return fault.diagnostics
    try:
        state_errors = errors_in(channel.state.problems())
    except InvalidInputError as fault:
        state_errors = fault.diagnostics
    if channel.exists:
        found += [problem.as_warning() for problem in state_errors]
    return found


def _situation(viewpoint: Viewpoint, unreadable: list[Diagnostic], min_impact: str, fail_on: set[str]) -> _Situation:
    channel = viewpoint.own.channel
    items = items_in_force(viewpoint)
    floor = impact_rank(min_impact)
    guard = viewpoint.project.settings.guard
    important = [item for item in items if impact_rank(_triaged_impact(item)) <= floor]
    failing_issues = []
    if "issues" in fail_on:
        failing_issues = [item for item in important if _fails_as_an_issue(item, guard)]
    failing_blockers = []
    if "blockers" in fail_on:
        failing_blockers = _unanswered_blockers(viewpoint, items)
    gates = gate_summaries(channel.source)
    unprocessed = [entry for entry in _unprocessed(channel, items) if impact_rank(entry.impact) <= floor]
    return _Situation(
        unreadable=unreadable,
        stop_reason=_stop_reason(channel, items),
        unprocessed=unprocessed,
        is_injected_on_disk=_is_injected_on_disk(viewpoint, unprocessed),
        to_triage=failing_issues or [item for item in important if _needs_triage(item)],
        failing_issues=failing_issues,
        from_elsewhere=[item for item in important if item.needs_answer and not item.own],
        failing_blockers=failing_blockers,
        answered_gates=[gate.path for gate in gates if gate.done],
        gates=[gate.path for gate in gates],
    )


def _unprocessed(channel: Channel, items: list[Item]) -> list[Entry]:
    """An entry that its thread has settled needs no issue any more."""
    settled = {item.link.entry for item in items if item.own and item.deciding_event and not item.is_open}
    try:
        return [entry for entry in channel.feedback.unprocessed if entry not in settled]
    except InvalidInputError:
        return []


def _is_injected_on_disk(viewpoint: Viewpoint, unprocessed: list[Entry]) -> bool:
    """Whether a commit is judged whose entries the work tree has injected since. `inject` would then do nothing."""
    if not (unprocessed and viewpoint.own.revision):
        return False
    try:
        processed = Channel(Source(viewpoint.project)).feedback.processed
    except InvalidInputError:
        return False
    return {(entry.id, entry.title) for entry in unprocessed} <= {(entry.id, entry.title) for entry in processed}


def _triaged_impact(item: Item) -> str | None:
    if item.own and item.link.issue and not item.events:
        return item.link.issue.impact
    return item.impact


def _needs_triage(item: Item) -> bool:
    return item.own and item.is_open and not item.unprocessed and not item.triaged


def _fails_as_an_issue(item: Item, guard: bool) -> bool:
    """Without `guard`, only a thread can change the verdict that STATE.md itself gives."""
    issue = item.link.issue
    if item.is_only_in_store or not item.own:
        return False
    if guard:
        return _needs_triage(item)
    if issue is None or issue.unreadable:
        return False
    if item.events:
        return _needs_triage(item)
    return issue.status is IssueStatus.OPEN


def _unanswered_blockers(viewpoint: Viewpoint, items: list[Item]) -> list[Item]:
    base = viewpoint.base
    if base:
        # A pull request cannot move the channel out of the check's sight.
        settings = settings_at(viewpoint.project, base)
        if settings.channel_dir != viewpoint.project.settings.channel_dir:
            project = viewpoint.project._replace(settings=settings)
            items = items_in_force(_viewpoint(project, viewpoint.own.revision or None, base))
        items = [item for item in items if item.is_at_home and item.speaker.impact is Impact.BLOCKER]
    blockers = [item for item in items if item.impact is Impact.BLOCKER and item.is_for_an_agent]
    unanswered = [item for item in blockers if item.answer is None]
    return [item for item in unanswered if item.is_open or (base and _is_settled_only_here(item))]


def _is_settled_only_here(item: Item) -> bool:
    """A pull request's own edit of a Status or a checkbox is no answer to what its base still asks."""
    at_home = item.speaker
    return item.deciding_event is None and (at_home.unprocessed or bool(at_home.issue and at_home.issue.is_unsettled))


def _stop_reason(channel: Channel, items: list[Item]) -> str:
    settled = {item.link.issue for item in items if item.own and item.deciding_event and not item.is_open}
    try:
        if channel.loop_result_is_out_of_step():
            return "LOOP_RESULT.json does not match STATE.md. Record the loop's result first."
        issues = [issue for issue in channel.state.issues if issue not in settled and _is_listed(issue)]
    except InvalidInputError:
        return ""
    undecided = [issue for issue in issues if issue.status is IssueStatus.DECISION_REQUIRED]
    if undecided:
        return f"A person must decide: {_some(map(_name_of, undecided))}."
    blockers = [issue for issue in issues if issue.impact is Impact.BLOCKER and not issue.status.is_settled]
    if blockers and all(issue.owner == Owner.HUMAN for issue in blockers):
        return f"Every open BLOCKER waits for a person: {_some(map(_name_of, blockers))}."
    return ""


def _is_listed(issue: Issue) -> bool:
    return issue.in_section and issue.has_checkbox


def _advice(situation: _Situation, min_impact: str) -> tuple[str, str]:
    """The role that should act, and why."""
    if situation.stop_reason:
        return "stop", situation.stop_reason
    if situation.unprocessed or situation.unreadable:
        return "issues_triage", _feedback_reason(situation)
    unanswered = situation.failing_blockers or situation.from_elsewhere
    if unanswered:
        names = _some(f"{item.ref} ({item.impact})" for item in unanswered)
        return "issues_triage", f"This tree has not answered {names}. Run feedback-hooks brief, then reply or resolve."
    if situation.to_triage:
        return "issues_triage", _triage_reason(situation.to_triage)
    if situation.answered_gates:
        return "close_gate", f"Answered: {_some(situation.answered_gates)}. Run feedback-hooks gate close PATH."
    if situation.gates:
        return "wait_for_gate", f"Waiting for a person to answer {_some(situation.gates)}."
    if min_impact != Impact.QUESTION:
        return "proceed", f"No feedback of impact {min_impact} or higher awaits."
    return "proceed", "No feedback awaits."


def _feedback_reason(situation: _Situation) -> str:
    if situation.is_injected_on_disk:
        return unprocessed_reason(situation.unprocessed, "The injection is in the work tree, but not in this commit.")
    if situation.unprocessed:
        return unprocessed_reason(situation.unprocessed)
    if situation.unreadable:
        return f"The feedback cannot be read: {situation.unreadable[0]}"
    return ""


def _triage_reason(items: list[Item]) -> str:
    items = sorted(items, key=_row_in_state)
    reason = f"Issues from feedback are still OPEN: {_some(item.issue_id or item.id for item in items)}. Triage them."
    lost = [item.id for item in items if item.lost]
    if lost:
        return f"{reason} Lost: {_some(lost)}; run feedback-hooks fix."
    return reason


def _row_in_state(item: Item) -> int:
    if item.link.issue is None:
        return sys.maxsize
    return item.link.issue.start


def _exit_code(situation: _Situation, fail_on: set[str]) -> int:
    if situation.unreadable:
        return _INVALID
    awaits = {
        "stop": situation.stop_reason,
        "issues": situation.failing_issues,
        "gates": situation.gates,
        "blockers": situation.failing_blockers,
    }
    if situation.unprocessed or any(awaits[kind] for kind in fail_on):
        return _AWAITS
    return _CLEAR


def _unprocessed_errors(channel: Channel, situation: _Situation) -> list[Diagnostic]:
    errors = []
    hint = "Run `feedback-hooks inject`. If git tracks the channel, commit the result."
    if situation.is_injected_on_disk:
        hint = "Commit the injection that the work tree has."
    for entry in situation.unprocessed:
        message = f"{entry.name} ({entry.impact}) is unprocessed: {one_line(entry.title[:100])}"
        errors.append(channel.feedback.file.error("unprocessed", entry.start, 0, message, hint))
    return errors


def _unanswered_error(channel: Channel, item: Item) -> Diagnostic:
    message = f"{item.ref} (BLOCKER) has no answer from this tree: {one_line(item.title[:100])}"
    hint = (
        f'Act on it, then run `feedback-hooks reply {item.ref} "..."` or `resolve`. CI sees that once it is committed.'
    )
    row = 0
    if item.own and item.link.entry and not item.is_only_in_store:
        row = item.link.entry.start
    found = channel.file(FEEDBACK).error("unanswered-blocker", row, 0, message, hint)
    found.impact = Impact.BLOCKER
    return found


def _name_of(issue: Issue) -> str:
    return issue.id or issue.title[:60]


def _some(names: Iterable[str]) -> str:
    names = list(names)
    first = ", ".join(names[:_NAMES_LISTED])
    if len(names) > _NAMES_LISTED:
        return f"{first} and {len(names) - _NAMES_LISTED} more"
    return first
