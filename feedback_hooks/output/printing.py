"""An outcome, printed in the format that was asked for."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.wording import printable
from feedback_hooks.output.diagnostics import diagnostic_lines
from feedback_hooks.output.outcome import Call, Outcome
from feedback_hooks.repo import inputs


def show(call: Call, outcome: Outcome) -> None:
    if outcome.verbatim:
        show_diagnostics(outcome.diagnostics)
        print(outcome.verbatim, flush=True)
    elif call.format == "json":
        diagnostics = [diagnostic.as_json() for diagnostic in outcome.diagnostics]
        print(json.dumps({**outcome.data, "diagnostics": diagnostics}), flush=True)
    elif call.format == "github":
        _show_for_github(call, outcome)
    elif call.format == "gitlab":
        _show_for_gitlab(call, outcome)
    elif outcome.page and has_colour(sys.stdout):
        from feedback_hooks.output.page import print_in_colour  # Hooks do not load rich.

        show_diagnostics(outcome.diagnostics)
        print_in_colour(outcome.page())
    else:
        show_diagnostics(outcome.diagnostics)
        _write(sys.stdout, _text_of(outcome))


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    colour = has_colour(sys.stderr)
    lines = [line for diagnostic in diagnostics for line in diagnostic_lines(diagnostic, colour)]
    _write(sys.stderr, lines)


def tell(line: str) -> None:
    """Progress, kept out of stdout."""
    _write(sys.stderr, _as_plain_text([line]))


def has_colour(stream: TextIO) -> bool:
    """Hooks print diagnostics and must not load rich, so this is not left to it."""
    if not stream.isatty() or inputs.variable("NO_COLOR") or inputs.variable("TERM") == "dumb":
        return False
    # The old Windows console prints escape codes as they are.
    return sys.platform != "win32" or inputs.variable("WT_SESSION") is not None


def _show_for_github(call: Call, outcome: Outcome) -> None:
    # Hooks do not load the forges' formats.
    from feedback_hooks.api.findings import findings_of
    from feedback_hooks.output.github import annotation

    for finding in findings_of([*outcome.diagnostics, *outcome.annotations], root=call.repo_root):
        print(annotation(finding))
    _write(sys.stdout, [_without_workflow_commands(line) for line in _text_of(outcome)])


def _show_for_gitlab(call: Call, outcome: Outcome) -> None:
    """The report is redirected to a file, so the job's log gets the text on stderr."""
    from feedback_hooks.api.findings import findings_of
    from feedback_hooks.output.gitlab import code_quality_report

    show_diagnostics(outcome.diagnostics)
    _write(sys.stderr, _text_of(outcome))
    findings = findings_of([*outcome.diagnostics, *outcome.annotations], root=call.repo_root)
    print(json.dumps(code_quality_report(findings), indent=2), flush=True)


def _text_of(outcome: Outcome) -> list[str]:
    if outcome.page:
        return _as_plain_text(line.plain for line in outcome.page())
    return _as_plain_text(outcome.lines)


def _as_plain_text(texts: Iterable[str]) -> list[str]:
    """Single lines, with nothing in them that a terminal would obey."""
    return [printable(line) for text in texts for line in text.split("\n")]


def _write(stream: TextIO, lines: Sequence[str]) -> None:
    if lines and inputs.variable("GITHUB_ACTIONS"):
        lines = [_without_workflow_commands(line) for line in lines]
    stream.write("".join(f"{line}\n" for line in lines))
    stream.flush()


def _without_workflow_commands(line: str) -> str:
    """GitHub's runner obeys lines that start with `::` or hold `##[`. Someone's text must not be taken for one."""
    if line.lstrip().startswith("::"):
        line = f"> {line}"
    return line.replace("##[", "## [")
