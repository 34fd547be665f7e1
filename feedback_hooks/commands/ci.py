"""ci."""

from collections.abc import Sequence

from feedback_hooks.api.ci import ci
from feedback_hooks.commands.next_step import next_outcome
from feedback_hooks.commands.parser import Parser, add_base, add_strict, add_thresholds
from feedback_hooks.commands.validate import validation_outcome
from feedback_hooks.output.outcome import Call, Outcome
from feedback_hooks.repo import inputs


def define_ci(parser: Parser) -> None:
    add_base(parser)
    add_strict(parser)
    add_thresholds(parser)
    parser.set_handler(run_ci)


def run_ci(
    call: Call, base: str | None = None, strict: bool = False, min_impact: str = "QUESTION", fail_on: Sequence[str] = ()
) -> Outcome:
    if call.format is None and inputs.variable("GITHUB_ACTIONS") == "true":
        call.format = "github"
    result = ci(call.repo_root, strict=strict, min_impact=min_impact, fail_on=fail_on, base=base)
    checked = validation_outcome(result.validation)
    advised = next_outcome(result.next)
    return Outcome(
        code=result.exit_code,
        lines=[*checked.lines, *advised.lines],
        data={**checked.data, **advised.data},
        diagnostics=checked.diagnostics,
        annotations=advised.annotations,
    )
