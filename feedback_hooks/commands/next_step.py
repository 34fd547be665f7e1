"""next."""

from typing import Any

from feedback_hooks.commands.parser import Parser, add_thresholds
from feedback_hooks.output.printing import Call, Outcome
from feedback_hooks.reports.next_step import NextResult, next_step

_ENTRIES_LISTED = 10


def define_next(parser: Parser) -> None:
    add_thresholds(parser)
    parser.add_argument("--rev", metavar="REV", help="judge this commit, not the work tree")
    parser.add_argument("--base", metavar="REV", help="take this commit for home, as in a pull request")
    parser.set_handler(run_next)


def run_next(call: Call, **flags: Any) -> Outcome:
    return next_outcome(next_step(call.repo_root, **flags))


def next_outcome(result: NextResult) -> Outcome:
    lines = [f"{result.recommended_role}: {result.reason}"]
    for waiting in result.waiting[:_ENTRIES_LISTED]:
        place = f"{waiting.path}:{waiting.line}: " if waiting.path else ""
        lines.append(f"  {place}{waiting.message}")
    if len(result.waiting) > _ENTRIES_LISTED:
        lines.append(f"  ... and {len(result.waiting) - _ENTRIES_LISTED} more")
    return Outcome(result.exit_code, lines, result.as_json(), result.diagnostics, annotations=result.waiting)
