"""validate."""

from collections.abc import Sequence

from feedback_hooks.commands.parser import Parser, add_strict
from feedback_hooks.formats.wording import counted
from feedback_hooks.output.printing import Call, Outcome, exit_code_for
from feedback_hooks.reports.validate import ValidationResult, validate


def define_validate(parser: Parser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="default: all that can be found")
    add_strict(parser)
    parser.set_handler(run_validate)


def run_validate(call: Call, paths: Sequence[str] = (), strict: bool = False) -> Outcome:
    return validation_outcome(validate(call.repo_root, paths, strict=strict))


def validation_outcome(result: ValidationResult, quiet: bool = False) -> Outcome:
    """With `quiet`, as in a hook, the diagnostics are all that is printed."""
    data = {"ok": result.ok, "errors": result.errors, "warnings": result.warnings, "files": result.files}
    outcome = Outcome(exit_code_for(result.ok), data=data, diagnostics=result.diagnostics)
    if quiet:
        return outcome
    return outcome._replace(lines=[_summary(result)])


def _summary(result: ValidationResult) -> str:
    found = f"{counted(len(result.errors), 'error')}, {counted(len(result.warnings), 'warning')}"
    if result.errors:
        return f"{found}."
    if not result.ok:
        return f"{found}: under --strict, warnings fail."
    if not result.files:
        return "Nothing to check."
    return f"Checked {counted(len(result.files), 'file')}: {found}."
