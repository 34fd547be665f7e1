"""An outcome as text, JSON or GitHub's annotations."""

from __future__ import annotations

import os
import sys

from feedback_hooks.formats.diagnostics import ERROR, FeedbackHooksError
from feedback_hooks.formats.excerpt import excerpt
from feedback_hooks.formats.wording import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TextIO

    from feedback_hooks.formats.diagnostics import Diagnostic
    from feedback_hooks.output.outcome import Call, Outcome


def show(call: Call, outcome: Outcome) -> None:
    if outcome.verbatim:
        show_diagnostics(outcome.diagnostics)
        print(outcome.verbatim, flush=True)
    elif call.format == "json":
        import json

        print(json.dumps({**outcome.data, "diagnostics": [each.as_json() for each in outcome.diagnostics]}))
    elif call.format == "github":
        folder = _folder_in_repository(call)
        _write(sys.stdout, (_annotation(each, folder) for each in [*outcome.diagnostics, *outcome.annotations]))
        _write(sys.stdout, outcome.lines, inert=True)
    else:
        show_diagnostics(outcome.diagnostics)
        _write(sys.stdout, outcome.lines, inert=bool(os.environ.get("GITHUB_ACTIONS")))


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    colour = sys.stderr.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if os.name == "nt" and "WT_SESSION" not in os.environ:  # The old console prints escape codes as they are.
        colour = False
    sys.stderr.write("".join(_as_text(each, colour) for each in diagnostics))
    sys.stderr.flush()


def tell(line: str) -> None:
    """Progress, kept out of stdout."""
    _write(sys.stderr, [line])


def _write(stream: TextIO, lines: Iterable[str], inert: bool = False) -> None:
    parts = (part for line in lines for part in line.split("\n"))
    stream.write("".join(f"{printable(_inert(part) if inert else part)}\n" for part in parts))
    stream.flush()


def _as_text(diagnostic: Diagnostic, colour: bool) -> str:
    severity = f"{diagnostic.severity}:"
    if colour:
        severity = f"\033[1;{31 if diagnostic.severity == ERROR else 33}m{severity}\033[0m"
    path, message = (printable(text).replace("\n", " ") for text in (diagnostic.path, diagnostic.message))
    if diagnostic.code == "unprocessed" and diagnostic.severity != ERROR:  # The form in which agentctl says it.
        return f"{severity} {path}: {message} [{diagnostic.code}]\n"
    position = f"{path}:{diagnostic.line}:{diagnostic.column}: " if path else "feedback-hooks: "
    lines = [f"{position}{severity} {message} [{diagnostic.code}]", *excerpt(diagnostic)]
    if diagnostic.hint:
        lines.append(f"  fix: {printable(diagnostic.hint)}")
    return "".join(f"{_inert(line) if os.environ.get('GITHUB_ACTIONS') else line}\n" for line in lines)


def _folder_in_repository(call: Call) -> str:
    """GitHub wants paths from the repository's top, which may be above the root."""
    try:
        return call.project.git_prefix
    except (FeedbackHooksError, OSError):  # The fault is what is being reported.
        return ""


def _annotation(diagnostic: Diagnostic, folder: str) -> str:
    place = {"file": folder + diagnostic.path, "line": diagnostic.line, "col": diagnostic.column}
    properties = {**(place if diagnostic.path else {}), "title": diagnostic.code}
    escaped = (
        f"{key}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    message = "\n".join(filter(None, (diagnostic.message, diagnostic.hint)))
    return f"::{diagnostic.severity} {','.join(escaped)}::{_escape(message)}"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _inert(line: str) -> str:
    """Someone's text must not be taken for a workflow command, in either of the runner's two syntaxes."""
    return (f"> {line}" if line.lstrip().startswith("::") else line).replace("##[", "## [")
