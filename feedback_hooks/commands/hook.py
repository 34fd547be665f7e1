"""`hook NAME`, where NAME is a git hook or one of our hook ids. With nothing to say, it prints nothing."""

from typing import Any

from feedback_hooks.commands.parser import Parser, add_strict, add_thresholds
from feedback_hooks.githooks.run import HookResult, run_hook
from feedback_hooks.output.printing import Call, Outcome
from feedback_hooks.runners.jobs import CHECK_PUSH, INJECT, JOBS_BY_NAME


def define_hook(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="a git hook such as pre-commit, or a hook id such as check-all")
    parser.add_argument("git_arguments", metavar="ARG", nargs="*", help="what git passes to the hook")
    add_strict(parser)
    add_thresholds(parser)
    parser.set_handler(run_git_hook)


def run_git_hook(call: Call, name: str, **flags: Any) -> Outcome:
    result = run_hook(name, root=call.repo_root, **flags)
    outcome = _outcome_of_job(name, result)
    return outcome._replace(
        code=result.exit_code, lines=[*outcome.lines, *result.advice], diagnostics=result.diagnostics
    )


def _outcome_of_job(name: str, result: HookResult) -> Outcome:
    """What the command that does the same job would say. Its module is imported only when it is needed."""
    if result.details is None:
        return Outcome()
    if INJECT in JOBS_BY_NAME[name]:
        from feedback_hooks.commands.channel import injection_outcome

        return injection_outcome(result.details)
    if CHECK_PUSH in JOBS_BY_NAME[name]:
        from feedback_hooks.commands.next_step import next_outcome

        outcome = next_outcome(result.details)
        if not result.refused_ref:
            return Outcome(data=outcome.data)
        return outcome._replace(lines=[f"{result.refused_ref}: {result.details.reason}", *outcome.lines[1:]])
    from feedback_hooks.commands.validate import validation_outcome

    return validation_outcome(result.details, quiet=True)
