"""A diagnostic as a person reads it: its position and cause, the line at fault, and the fix."""

from feedback_hooks.formats.diagnostics import ERROR, WARNING, Diagnostic
from feedback_hooks.formats.excerpt import excerpt
from feedback_hooks.formats.wording import printable

_COLOURS = {ERROR: "\033[1;31m", WARNING: "\033[1;33m"}
_PLAIN = "\033[0m"


def diagnostic_lines(diagnostic: Diagnostic, colour: bool = False) -> list[str]:
    severity = f"{diagnostic.severity}:"
    if colour:
        severity = _COLOURS[diagnostic.severity] + severity + _PLAIN
    path = _on_one_line(diagnostic.path)
    cause = f"{_on_one_line(diagnostic.message)} [{diagnostic.code}]"
    if diagnostic.code == "unprocessed" and diagnostic.severity == WARNING:
        return [f"{severity} {path}: {cause}"]  # The form in which agentctl says it.

    position = "feedback-hooks"
    if path:
        position = f"{path}:{diagnostic.line}:{diagnostic.column}"
    lines = [f"{position}: {severity} {cause}", *excerpt(diagnostic)]
    if diagnostic.hint:
        lines += f"  fix: {printable(diagnostic.hint)}".split("\n")
    return lines


def _on_one_line(text: str) -> str:
    return printable(text).replace("\n", " ")
