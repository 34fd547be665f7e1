"""ci."""

import os
from collections.abc import Sequence

from feedback_hooks.api.validation import validate
from feedback_hooks.commands.next_step import run_next
from feedback_hooks.commands.parser import Parser, add_strict, add_thresholds
from feedback_hooks.commands.validate import validation_outcome
from feedback_hooks.output.outcome import Call, Outcome


def define_ci(parser: Parser) -> None:
    add_strict(parser)
    add_thresholds(parser)
    parser.set_handler(run_ci)


def run_ci(call: Call, strict: bool = False, min_impact: str = "QUESTION", fail_on: Sequence[str] = ()) -> Outcome:
    if call.format is None and os.environ.get("GITHUB_ACTIONS") == "true":
        call.format = "github"
    result = validate(call.repo_root, strict=strict)
    # `next` names the unprocessed entries itself, and its diagnostics are among those of `validate`.
    result.diagnostics = [diagnostic for diagnostic in result.diagnostics if diagnostic.code != "unprocessed"]
    checked = validation_outcome(result)
    advised = run_next(call, min_impact, fail_on)
    return Outcome(
        code=max(checked.code, advised.code),
        lines=[*checked.lines, *advised.lines],
        data={**checked.data, **advised.data},
        diagnostics=result.diagnostics,
        annotations=advised.annotations,
    )
