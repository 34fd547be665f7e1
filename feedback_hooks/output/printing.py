"""What a command hands back, and how that is printed in each format."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from feedback_hooks.formats.diagnostics import CLEAR, ERROR, INVALID, WARNING, Diagnostic
from feedback_hooks.formats.wording import printable
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project, open_project

if TYPE_CHECKING:  # Hooks do not load rich.
    from rich.text import Text

FORMATS = ("text", "json", "github", "gitlab")


def exit_code_for(is_valid: bool) -> int:
    if is_valid:
        return CLEAR
    return INVALID


def as_json(result: Any, *left_out: str) -> Any:
    """A result with each named tuple in it as an object, and without the fields `left_out`."""
    if isinstance(result, list | tuple) and not hasattr(result, "_fields"):
        return [as_json(item) for item in result]
    if isinstance(result, tuple):
        return {name: as_json(value) for name, value in result._asdict().items() if name not in left_out}  # type: ignore[attr-defined]
    if isinstance(result, Mapping):
        return dict(result)
    return result


class Call:
    """The options that every command takes. `format` is None unless it was given."""

    def __init__(self, repo_root: str | None = None, format: str | None = None, debug: bool = False) -> None:
        self.repo_root = repo_root
        self.format = format
        self.debug = debug

    @cached_property
    def project(self) -> Project:
        return open_project(self.repo_root)


class Outcome(NamedTuple):
    """A command's exit code, and what it has to say in each format."""

    code: int = CLEAR
    lines: Sequence[str] = ()  # For people.
    data: Mapping[str, object] = MappingProxyType({})  # For `--format json`.
    diagnostics: Sequence[Diagnostic] = ()
    annotations: Sequence[Diagnostic] = ()  # Shown in a forge's format alone, since `lines` say the same.
    page: Callable[[], Sequence["Text"]] | None = None  # Makes styled lines, which take the place of `lines`.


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


def show_outcome(call: Call, outcome: Outcome) -> None:
    if call.format == "json":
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


def send_verbatim(text: str) -> None:
    """For another program, at once."""
    print(text, flush=True)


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
    from feedback_hooks.output.forges import annotation
    from feedback_hooks.reports.forge_findings import findings_of

    for finding in findings_of([*outcome.diagnostics, *outcome.annotations], root=call.repo_root):
        print(annotation(finding))
    _write(sys.stdout, [_without_workflow_commands(line) for line in _text_of(outcome)])


def _show_for_gitlab(call: Call, outcome: Outcome) -> None:
    """The report is redirected to a file, so the job's log gets the text on stderr."""
    from feedback_hooks.output.forges import code_quality_report
    from feedback_hooks.reports.forge_findings import findings_of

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


_WIDTH = 110
_LAST_COLUMN_SHOWN_FROM_THE_START = 90
_ONE_COLUMN_WIDE = "".join(map(chr, range(ord(" "), ord("~") + 1)))


def excerpt(diagnostic: Diagnostic) -> list[str]:
    """Two lines, or none if the source is blank."""
    line = diagnostic.source
    if not line.strip():
        return []
    column = diagnostic.column - 1
    start = 0
    if column > _LAST_COLUMN_SHOWN_FROM_THE_START:
        start = column - _WIDTH // 2
    end = start + _WIDTH

    shown = _for_a_terminal(line[start:column])
    # Hooks do not load rich, which knows how wide other characters are. So only ASCII stands before the caret.
    left_out = shown.rstrip(_ONE_COLUMN_WIDE)
    before = shown.removeprefix(left_out)
    if start > 0 or left_out:
        before = "..." + before
    after = _for_a_terminal(line[column:end])
    if len(line) > end:
        after += "..."

    number = f"  {diagnostic.line}"
    return [f"{number} | {before}{after}", f"{' ' * len(number)} | {' ' * len(before)}^"]


def _for_a_terminal(text: str) -> str:
    return printable(text).replace("\t", "    ")
