"""`hook NAME`, where NAME is a git hook or one of our hook ids. With nothing to say, it prints nothing."""

from __future__ import annotations

import sys

from feedback_hooks.channel.files import Channel, left_out_by_sparse_checkout
from feedback_hooks.commands.parser import Parser, add_strict, add_thresholds
from feedback_hooks.formats.diagnostics import FeedbackHooksError, InvalidInputError, error, errors_in, system_error
from feedback_hooks.formats.wording import listed, quoted
from feedback_hooks.githooks.runners import HOOK_IDS, JOBS, jobs_left_to_framework
from feedback_hooks.output.outcome import CLEAR, Outcome
from feedback_hooks.repo import inputs
from feedback_hooks.repo.sources import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from feedback_hooks.output.outcome import Call
    from feedback_hooks.repo.root import Project


def define_hook(parser: Parser) -> None:
    parser.add_argument(
        "name", metavar="NAME", help="a git hook such as pre-commit, or a hook id such as check-feedback"
    )
    parser.add_argument("git_arguments", metavar="ARG", nargs="*", help="what git passes to the hook")
    add_strict(parser)
    add_thresholds(parser)
    parser.set_handler(run_hook)


def run_hook(
    call: Call,
    name: str,
    git_arguments: Sequence[str] = (),
    strict: bool = False,
    min_impact: str = "QUESTION",
    fail_on: Sequence[str] = (),
) -> Outcome:
    if name not in JOBS and name not in HOOK_IDS:
        hint = f"Choose {listed([*JOBS, *HOOK_IDS])}."
        raise InvalidInputError(error("usage", f"there is no hook called {quoted(name)}", hint))
    call.root_must_exist = False  # A branch or a sparse checkout may lack it, and yet a pushed commit have it.
    jobs = set(JOBS.get(name, [name]))
    if "inject-feedback" in jobs:
        return _after_commit(call, name)
    if "feedback-next" in jobs:
        return _before_push(call.project, name, "".join(git_arguments[:1]), min_impact, fail_on)
    from feedback_hooks.commands.validate import validation_outcome
    from feedback_hooks.githooks.before_commit import check_commit

    return validation_outcome(check_commit(call.project, jobs - _run_elsewhere(call.project, name), strict), quiet=True)


def _run_elsewhere(project: Project, name: str) -> set[str]:
    return jobs_left_to_framework(project, name) if project.repository and name in JOBS else set()


def _after_commit(call: Call, name: str) -> Outcome:
    """The commit has been made, so whatever happens here is news, not a failure."""
    try:
        project = call.project
        if _is_busy(project, name):
            return Outcome()
        feedback = Channel(Source(project)).feedback
        if not (feedback.unprocessed or errors_in(feedback.diagnostics)) or _run_elsewhere(project, name):
            return Outcome()
        from feedback_hooks.commands.channel import injection_outcome
        from feedback_hooks.githooks.after_commit import inject_after_commit

        inputs.not_replayable()
        done = inject_after_commit(project)
    except (FeedbackHooksError, OSError) as fault:
        causes = fault.diagnostics if isinstance(fault, FeedbackHooksError) else [system_error(fault)]
        return Outcome(CLEAR, ["Feedback was not injected."], diagnostics=causes)
    outcome = injection_outcome(done.result)
    refused = [] if done.result.ok else ["Feedback with errors was not injected. Mend it, and commit again."]
    return Outcome(CLEAR, [*outcome.lines, *done.advice, *refused], outcome.data, outcome.diagnostics)


def _is_busy(project: Project, name: str) -> bool:
    repository = project.repository
    if repository is None:
        return False
    after_merge = name == "post-merge" or inputs.variable("PRE_COMMIT_IS_SQUASH_MERGE") is not None
    return repository.is_mid_operation() or (not after_merge and repository.has("MERGE_HEAD"))


def _before_push(project: Project, name: str, remote: str, min_impact: str, fail_on: Sequence[str]) -> Outcome:
    from feedback_hooks.commands.next_step import next_outcome
    from feedback_hooks.githooks.before_push import revisions_to_judge, why_refused_though_clear
    from feedback_hooks.overview.next_step import next_step

    stdin = inputs.read_stdin().decode(errors="replace") if name in JOBS and not sys.stdin.isatty() else ""
    outcome = Outcome()
    for revision, label in revisions_to_judge(project, stdin, remote, bool(_run_elsewhere(project, name))).items():
        result = next_step(project, min_impact, fail_on, revision)
        outcome = next_outcome(result)
        if outcome.code:
            lines = [f"{label}: {result.reason}", *outcome.lines[1:]]
            if absent := left_out_by_sparse_checkout(project):
                outcome = outcome._replace(diagnostics=[*outcome.diagnostics, *absent])
            elif revision and not next_step(project, min_impact, fail_on).exit_code:
                lines.append(why_refused_though_clear(project, revision, label))
            return outcome._replace(lines=lines)
    return Outcome(data=outcome.data)
