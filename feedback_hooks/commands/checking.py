"""validate, next and ci."""

from __future__ import annotations

import os

from feedback_hooks.formats.wording import counted
from feedback_hooks.output.outcome import CLEAR, INVALID, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from feedback_hooks.output.outcome import Call
    from feedback_hooks.overview.next_step import NextResult
    from feedback_hooks.overview.validation import ValidationResult

_ENTRIES_LISTED = 10


def run_validate(call: Call, paths: Sequence[str] = (), strict: bool = False) -> Outcome:
    from feedback_hooks.overview.validation import validate

    return validation_outcome(validate(call.project, map(call.project.relative, paths), strict))


def run_validate_channel(call: Call, strict: bool = False) -> Outcome:
    from feedback_hooks.channel.files import Channel
    from feedback_hooks.overview.validation import ValidationResult
    from feedback_hooks.repo.sources import Source

    result = ValidationResult(strict)
    result.check_channel(Channel(Source(call.project)))
    return validation_outcome(result)


def validation_outcome(result: ValidationResult, quiet: bool = False) -> Outcome:
    errors, warnings = result.errors, result.warnings
    found = f"{counted(len(errors), 'error')}, {counted(len(warnings), 'warning')}"
    if not result.ok:
        summary = f"{found}." if errors else f"{found}: under --strict, warnings fail."
    else:
        summary = f"Checked {counted(len(result.files), 'file')}: {found}." if result.files else "Nothing to check."
    data = {"ok": result.ok, "errors": errors, "warnings": warnings, "files": result.files}
    return Outcome(CLEAR if result.ok else INVALID, [] if quiet else [summary], data, result.diagnostics)


def run_next(call: Call, min_impact: str = "QUESTION", fail_on: Sequence[str] = (), rev: str | None = None) -> Outcome:
    from feedback_hooks.overview.next_step import next_step

    return next_outcome(next_step(call.project, min_impact, fail_on, rev))


def next_outcome(result: NextResult) -> Outcome:
    lines = [f"{result.recommended_role}: {result.reason}"]
    lines += [f"  {each.path}:{each.line}: {each.message}" for each in result.waiting[:_ENTRIES_LISTED]]
    if result.unprocessed > _ENTRIES_LISTED:
        lines.append(f"  ... and {result.unprocessed - _ENTRIES_LISTED} more")
    return Outcome(result.exit_code, lines, result.as_json(), result.diagnostics, result.waiting)


def run_ci(call: Call, strict: bool = False, min_impact: str = "QUESTION", fail_on: Sequence[str] = ()) -> Outcome:
    from feedback_hooks.overview.validation import validate

    if call.format is None and os.environ.get("GITHUB_ACTIONS") == "true":
        call.format = "github"
    result = validate(call.project, strict=strict)
    # `next` names the unprocessed entries itself, and its diagnostics are among those of `validate`.
    result.diagnostics = [each for each in result.diagnostics if each.code != "unprocessed"]
    checked, routed = validation_outcome(result), run_next(call, min_impact, fail_on)
    code = max(checked.code, routed.code)
    return Outcome(
        code, checked.lines + routed.lines, checked.data | routed.data, result.diagnostics, routed.annotations
    )
