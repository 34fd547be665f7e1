"""`next`: who should act now, and whether anything awaits."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import NamedTuple

from feedback_hooks.channel.checks import top_impact, unprocessed_reason
from feedback_hooks.channel.fields import IMPACTS, Impact, IssueStatus, Owner, impact_rank
from feedback_hooks.channel.files import FEEDBACK, Channel, channel_paths, left_out_by_sparse_checkout
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.formats.diagnostics import (
    AWAITS,
    CLEAR,
    INVALID,
    Diagnostic,
    InvalidInputError,
    error,
    errors_in,
    in_file_order,
)
from feedback_hooks.formats.wording import listed, one_line, quoted
from feedback_hooks.gates.paths import gate_summaries, gates_folder
from feedback_hooks.ledger.events import ANSWER_KINDS, current_events, threads_folder
from feedback_hooks.ledger.feedback import HOME
from feedback_hooks.ledger.load import Ledger, load
from feedback_hooks.ledger.places import Places
from feedback_hooks.ledger.remember import note_progress
from feedback_hooks.ledger.standing import Standing, standing
from feedback_hooks.repo.base import Base, find_base, settings_at
from feedback_hooks.repo.root import Project, StrPath, as_list, open_project
from feedback_hooks.repo.sources import Source, at_revision

FAIL_ON = ("stop", "issues", "gates", "blockers")
UNANSWERED_BLOCKER = "unanswered-blocker"
UNANSWERED_ENTRY = "unanswered-entry"
_NAMES_LISTED = 5


class NextResult(SimpleNamespace):
    """`exit_code` is 1 while feedback (or what `fail_on` names) awaits, and 2 if the feedback cannot be read.

    `waiting` has a diagnostic for each unprocessed entry, and for each unanswered one that fails the check.
    """

    def __init__(self) -> None:
        self.recommended_role = "proceed"
        self.reason = "No feedback awaits."
        self.unprocessed = 0
        self.top_impact: str | None = None
        self.exit_code = CLEAR
        self.diagnostics: list[Diagnostic] = []
        self.waiting: list[Diagnostic] = []

    def as_json(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in ("recommended_role", "reason", "unprocessed", "top_impact")}


class Check(NamedTuple):
    """What to judge, and what fails. With `is_ci` the ledger is not read, and a request must answer what names it."""

    min_impact: str = Impact.QUESTION
    fail_on: frozenset[str] = frozenset()
    revision: str = ""
    base: Base | None = None
    is_ci: bool = False


class _Awaiting(NamedTuple):
    """What awaits in a tree. `failing` are unanswered entries that fail the check, each with its diagnostic's code."""

    unreadable: list[Diagnostic]
    stop_reason: str
    unprocessed: list[Entry]
    is_injected_on_disk: bool
    to_triage: list[Standing]
    from_elsewhere: list[Standing]
    failing: list[tuple[str, Standing]]
    answered_gates: list[str]
    gates: list[str]


def next_step(
    root: StrPath | None = None,
    *,
    min_impact: str = "QUESTION",
    fail_on: Iterable[str] = (),
    rev: str | None = None,
    base: str | None = None,
) -> NextResult:
    """Who should act now, and whether anything awaits. `base` stands for home, as in a pull request."""
    check = checked_thresholds(min_impact, fail_on)
    project = open_project(root)
    if base is not None:
        check = check._replace(base=find_base(project, base))
    if rev == "":
        raise InvalidInputError(error("usage", "--rev is empty", "Name a commit, branch or tag that this clone has."))
    return judge(project, check._replace(revision=rev or ""))


def has_unprocessed_feedback(root: StrPath | None = None) -> tuple[bool, str]:
    """Whether feedback awaits, and why. Feedback that cannot be read awaits too."""
    ledger = _load(open_project(root), Check())
    reason = _feedback_reason(_awaiting(ledger, errors_in(_diagnostics(ledger.places.own.channel)), Check()))
    return bool(reason), reason


def checked_thresholds(min_impact: str, fail_on: Iterable[str]) -> Check:
    check = Check(min_impact.upper(), frozenset(as_list(fail_on)))
    if check.min_impact not in IMPACTS:
        message = f"--min-impact cannot be {quoted(check.min_impact)}"
        raise InvalidInputError(error("usage", message, f"Write {listed(IMPACTS)}."))
    unknown = sorted(check.fail_on.difference(FAIL_ON))
    if unknown:
        hint = f"Write any of {listed(FAIL_ON, 'and')}, separated by commas."
        raise InvalidInputError(error("usage", f"--fail-on cannot be {quoted(unknown[0])}", hint))
    return check


def judge(project: Project, check: Check) -> NextResult:
    ledger = _load(project, check)
    note_progress(ledger)
    channel = ledger.places.own.channel
    result = NextResult()
    result.diagnostics = _diagnostics(channel)
    awaiting = _awaiting(ledger, errors_in(result.diagnostics), check)
    result.recommended_role, result.reason = _advice(ledger, awaiting, check.min_impact)
    if not check.is_ci:  # That validates the events too.
        result.diagnostics += [problem.as_warning() for problem in ledger.problems]
    if not check.revision:
        for problem in left_out_by_sparse_checkout(project):
            result.diagnostics.append(problem.as_warning())
            if result.recommended_role == "proceed":
                result.reason = f"{problem.path} is not checked out, so feedback may await."
    result.unprocessed = len(awaiting.unprocessed)
    result.top_impact = top_impact(awaiting.unprocessed)
    result.waiting = _unprocessed_errors(channel, awaiting)
    result.waiting += [_unanswered_error(ledger, code, found) for code, found in awaiting.failing]
    result.exit_code = _exit_code(awaiting, check.fail_on)
    return result


def _load(project: Project, check: Check) -> Ledger:
    source = Source(project)
    if check.revision:
        paths = [*channel_paths(project), threads_folder(project.settings.channel_dir), gates_folder(project)]
        source = at_revision(project, check.revision, paths)
    channel = Channel(source)
    return load(Places(project, channel=channel, revision=check.revision, base=check.base, uses_ledger=not check.is_ci))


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


def _awaiting(ledger: Ledger, unreadable: list[Diagnostic], check: Check) -> _Awaiting:
    channel = ledger.places.own.channel
    floor = impact_rank(check.min_impact)
    standings = [found for found in ledger.standings() if not (found.feedback.is_question or found.is_rule)]
    if check.revision:  # What the work tree has lost was never in that commit.
        standings = [found for found in standings if not found.has_lost_entry]
    important = [found for found in standings if impact_rank(found.impact) <= floor]
    unanswered = [found for found in important if found.is_in_force and not (found.is_answered or found.is_unprocessed)]
    # A said entry counts as an issue of every tree that it is for.
    to_triage = [found for found in unanswered if found.copy or found.feedback.first_event or found.is_lost]
    gates = gate_summaries(channel.source)
    unprocessed = _unprocessed(ledger, standings, floor)
    return _Awaiting(
        unreadable=unreadable,
        stop_reason=_stop_reason(channel, standings),
        unprocessed=unprocessed,
        is_injected_on_disk=bool(check.revision and unprocessed) and _is_injected_on_disk(ledger, unprocessed),
        to_triage=to_triage,
        from_elsewhere=[
            found for found in unanswered if found.owes_answer and found.copy is None and not found.is_lost
        ],
        failing=_failing(ledger, standings, check),
        answered_gates=[gate.path for gate in gates if gate.done],
        gates=[gate.path for gate in gates],
    )


def _unprocessed(ledger: Ledger, standings: list[Standing], floor: int) -> list[Entry]:
    """An entry that its thread has settled needs no issue any more."""
    own = ledger.places.own
    try:
        entries = own.channel.feedback.unprocessed
    except InvalidInputError:
        return []
    if own.links is None:
        return [entry for entry in entries if impact_rank(entry.impact) <= floor]
    held = {found.copy.key: found for found in standings if found.copy}
    waiting = {key for key, found in held.items() if not found.settled_by and impact_rank(found.impact) <= floor}
    return [entry for entry in entries if own.links.of_entry(entry).key in waiting]


def _is_injected_on_disk(ledger: Ledger, unprocessed: list[Entry]) -> bool:
    """Whether the work tree has injected a commit's entries since. `inject` would then do nothing."""
    try:
        processed = Channel(Source(ledger.places.project)).feedback.processed
    except InvalidInputError:
        return False
    return {(entry.id, entry.title) for entry in unprocessed} <= {(entry.id, entry.title) for entry in processed}


def _failing(ledger: Ledger, standings: list[Standing], check: Check) -> list[tuple[str, Standing]]:
    """These checks need an agent's event: a Status is no answer to them."""
    if check.base:
        standings = _as_the_base_sees_it(ledger, standings, check)
    asking = [found for found in standings if found.asks_for_answer]
    asking = [found for found in asking if found.is_open or (check.base and _is_open_at_base(found))]
    unanswered = [found for found in asking if found.answer is None]
    failing = {}
    if check.is_ci and check.base and not ledger.places.is_on_default_branch:
        failing = {found.feedback.key: (UNANSWERED_ENTRY, found) for found in unanswered if found.names_branch}
    if "blockers" in check.fail_on:
        if check.base:
            unanswered = [found for found in asking if _is_at_base(found) and not _is_answered_in_request(found)]
        blockers = [found for found in unanswered if found.impact is Impact.BLOCKER]
        failing |= {found.feedback.key: (UNANSWERED_BLOCKER, found) for found in blockers}
    return list(failing.values())


def _is_answered_in_request(found: Standing) -> bool:
    """Each pull request answers its base's BLOCKERs itself, and its author may be a person."""
    answers = [event for event in current_events(found.events) if event.kind in ANSWER_KINDS]
    return any(not found.feedback.is_held(event, HOME) for event in answers)


def _as_the_base_sees_it(ledger: Ledger, standings: list[Standing], check: Check) -> list[Standing]:
    """A pull request cannot move the channel out of the check's sight."""
    assert check.base is not None
    project = ledger.places.project
    settings = settings_at(project, check.base)
    if settings.channel_dir == project.settings.channel_dir:
        return standings
    return _load(project._replace(settings=settings), check).standings()


def _is_at_base(found: Standing) -> bool:
    first = found.feedback.first_event
    return HOME in found.feedback.copies or (first is not None and found.feedback.is_held(first, HOME))


def _is_open_at_base(found: Standing) -> bool:
    """A pull request's own edit of a Status or a checkbox is no answer to what its base still asks."""
    if found.settled_by or not _is_at_base(found):
        return False
    return standing(found.feedback, found.tree._replace(place=HOME)).is_open


def _stop_reason(channel: Channel, standings: list[Standing]) -> str:
    """An issue from feedback counts as its standing has it, and the agent's own as STATE.md does."""
    try:
        if channel.loop_result_is_out_of_step():
            return "LOOP_RESULT.json does not match STATE.md. Record the loop's result first."
        listed_issues = [issue for issue in channel.state.issues if issue.in_section and issue.has_checkbox]
    except InvalidInputError:
        return ""
    from_feedback = {found.copy.issue_id: found for found in standings if found.copy and found.copy.issue}
    undecided, is_persons_by_blocker = [], {}
    for issue in listed_issues:
        name = issue.id or issue.title[:60]
        is_open, impact = issue.is_unsettled and not issue.is_put_off, issue.impact
        if issue.id in from_feedback:
            is_open, impact = from_feedback[issue.id].is_in_force, from_feedback[issue.id].impact
        if is_open and issue.status is IssueStatus.DECISION_REQUIRED:
            undecided.append(name)
        if is_open and impact is Impact.BLOCKER:
            is_persons_by_blocker[name] = issue.owner == Owner.HUMAN
    if undecided:
        return f"A person must decide: {_some(undecided)}."
    has_said_blocker = any(
        found.is_in_force and found.impact is Impact.BLOCKER and not found.feedback.copies for found in standings
    )
    if is_persons_by_blocker and all(is_persons_by_blocker.values()) and not has_said_blocker:
        return f"Every open BLOCKER waits for a person: {_some(is_persons_by_blocker)}."
    return ""


def _advice(ledger: Ledger, awaiting: _Awaiting, min_impact: str) -> tuple[str, str]:
    """The role that should act, and why."""
    if awaiting.stop_reason:
        return "stop", awaiting.stop_reason
    if awaiting.unprocessed or awaiting.unreadable:
        return "issues_triage", _feedback_reason(awaiting)
    unanswered = [found for _, found in awaiting.failing] or awaiting.from_elsewhere
    unanswered = unanswered or [found for found in awaiting.to_triage if not found.feedback.copies]
    if unanswered:
        names = _some(f"{ledger.label(found)} ({found.impact})" for found in unanswered)
        return "issues_triage", f"This tree has not answered {names}. Run feedback-hooks brief, then reply or resolve."
    if awaiting.to_triage:
        return "issues_triage", _triage_reason(ledger, awaiting.to_triage)
    if awaiting.answered_gates:
        return "close_gate", f"Answered: {_some(awaiting.answered_gates)}. Run feedback-hooks gate close PATH."
    if awaiting.gates:
        return "wait_for_gate", f"Waiting for a person to answer {_some(awaiting.gates)}."
    if min_impact != Impact.QUESTION:
        return "proceed", f"No feedback of impact {min_impact} or higher awaits."
    return "proceed", "No feedback awaits."


def _feedback_reason(awaiting: _Awaiting) -> str:
    if awaiting.is_injected_on_disk:
        return unprocessed_reason(awaiting.unprocessed, "The injection is in the work tree, but not in this commit.")
    if awaiting.unprocessed:
        return unprocessed_reason(awaiting.unprocessed)
    if awaiting.unreadable:
        return f"The feedback cannot be read: {awaiting.unreadable[0]}"
    return ""


def _triage_reason(ledger: Ledger, to_triage: list[Standing]) -> str:
    rows = {issue.id: issue.start for issue in ledger.places.own.channel.state.issues}
    names = [(found.copy and found.copy.issue_id) or found.id for found in to_triage]
    names.sort(key=lambda name: (name not in rows, rows.get(name, 0)))
    reason = f"Issues from feedback are still OPEN: {_some(names)}. Triage them."
    lost = [found.id for found in to_triage if found.is_lost]
    if lost:
        return f"{reason} Lost: {_some(lost)}; run feedback-hooks fix."
    return reason


def _exit_code(awaiting: _Awaiting, fail_on: frozenset[str]) -> int:
    if awaiting.unreadable:
        return INVALID
    awaits = {"stop": awaiting.stop_reason, "issues": awaiting.to_triage, "gates": awaiting.gates}
    if awaiting.unprocessed or awaiting.failing or any(awaits.get(kind) for kind in fail_on):
        return AWAITS
    return CLEAR


def _unprocessed_errors(channel: Channel, awaiting: _Awaiting) -> list[Diagnostic]:
    errors = []
    hint = "Run `feedback-hooks inject`. If git tracks the channel, commit the result."
    if awaiting.is_injected_on_disk:
        hint = "Commit the injection that the work tree has."
    for entry in awaiting.unprocessed:
        message = f"{entry.name} ({entry.impact}) is unprocessed: {one_line(entry.title[:100])}"
        errors.append(channel.feedback.file.error("unprocessed", entry.start, 0, message, hint))
    return errors


def _unanswered_error(ledger: Ledger, code: str, found: Standing) -> Diagnostic:
    message = f"{ledger.label(found)} ({found.impact}) has no answer from this tree: {one_line(found.title[:100])}"
    hint = f'Its agent runs `feedback-hooks reply {ledger.ref(found)} "..."` or `resolve`.'
    if found.feedback.is_shared:
        hint += " CI sees that once it is committed."
    own = ledger.places.own
    diagnostic = error(code, message, hint)
    if found.feedback.copies:
        link = found.copy and own.link(found.copy.key, found.id)
        row = 0
        if link and link.entry:
            row = link.entry.start
        diagnostic = own.channel.file(FEEDBACK).error(code, row, 0, message, hint)
    diagnostic.impact = found.impact
    return diagnostic


def _some(names: Iterable[str]) -> str:
    names = list(names)
    first = ", ".join(names[:_NAMES_LISTED])
    if len(names) > _NAMES_LISTED:
        return f"{first} and {len(names) - _NAMES_LISTED} more"
    return first
