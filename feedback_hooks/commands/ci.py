"""ci."""

from typing import Any

from feedback_hooks.commands.next_step import next_outcome
from feedback_hooks.commands.parser import Parser, add_base, add_strict, add_thresholds
from feedback_hooks.commands.validate import validation_outcome
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, system_error
from feedback_hooks.ledger.load import load
from feedback_hooks.ledger.places import Places
from feedback_hooks.output.forges import job_summary
from feedback_hooks.output.printing import Call, Outcome
from feedback_hooks.repo import inputs
from feedback_hooks.reports.ci import CiResult, ci
from feedback_hooks.reports.status import status_of


def define_ci(parser: Parser) -> None:
    add_base(parser)
    add_strict(parser)
    add_thresholds(parser)
    parser.set_handler(run_ci)


def run_ci(call: Call, **flags: Any) -> Outcome:
    if call.format is None and inputs.variable("GITHUB_ACTIONS") == "true":
        call.format = "github"
    result = ci(call.repo_root, **flags)
    checked = validation_outcome(result.validation)
    advised = next_outcome(result.next)
    summary_path = inputs.variable("GITHUB_STEP_SUMMARY")
    problems = []
    if summary_path:
        problems = _append_summary(call, result, summary_path)
    lines = list(checked.lines)
    if result.validation.ok or result.next.exit_code:  # "proceed" must not be the last word of a failed job.
        lines += advised.lines
    events = [event.as_json() for event in result.persons_events]
    return Outcome(
        code=result.exit_code,
        lines=lines,
        data={**checked.data, **advised.data, "persons_events": events},
        diagnostics=[*checked.diagnostics, *problems],
        annotations=advised.annotations,
    )


def _append_summary(call: Call, result: CiResult, path: str) -> list[Diagnostic]:
    """A summary that cannot be written is a warning, and leaves the verdict as it is."""
    try:
        entries = status_of(load(Places(call.project, uses_ledger=False)), hide_old=True).entries
    except InvalidInputError:  # The job's errors say why.
        entries = []
    try:
        with open(path, "a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(job_summary(result, entries))
    except OSError as fault:
        return [system_error(fault).as_warning()]
    return []
