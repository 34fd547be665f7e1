"""Running one command line. This is the one place where an exception becomes an exit code."""

import argparse
import os
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module

from feedback_hooks import __version__
from feedback_hooks.commands.parser import Parser, read_common_options
from feedback_hooks.commands.table import COMMANDS, COMMANDS_BY_NAME, GROUPS, Command
from feedback_hooks.formats.diagnostics import Diagnostic, FeedbackHooksError, InvalidInputError, error, system_error
from feedback_hooks.output.outcome import CLEAR, FAULT, FORMATS, INTERRUPTED, INVALID, Call, Outcome
from feedback_hooks.output.printing import show, tell

_EXIT_CODES = "Exit codes: 0 all clear, 1 something awaits, 2 invalid input, 3 the environment\nor a bug."


def run(arguments: Sequence[str]) -> int:
    """Run the command that `arguments` name, print its outcome, and return the exit code."""
    call, command = _look_ahead(arguments)
    outcome = _outcome_or_failure(call, command, arguments)
    code = _print(call, outcome)
    if command and command.always_exits_0:
        return CLEAR
    return code


def build_parser(commands: Iterable[Command]) -> Parser:
    """A parser that knows `commands`. Their modules are imported."""
    parser = Parser(
        prog="feedback-hooks",
        usage="%(prog)s COMMAND [options]",
        description=_list_commands(),
        epilog=_EXIT_CODES,
    )
    parser.add_argument("--version", action="version", version=f"feedback-hooks {__version__}")
    subparsers = parser.add_subparsers(prog=parser.prog, metavar="COMMAND", required=True, help=argparse.SUPPRESS)
    for command in commands:
        module = import_module(f"feedback_hooks.commands.{command.module}")
        define = getattr(module, "define_" + command.name.replace("-", "_"))
        define(subparsers.add_parser(command.name, description=command.summary))
    return parser


def _list_commands() -> str:
    lines = ["Carry people's feedback to coding agents."]
    for group in GROUPS:
        lines += ["", f"{group}:"]
        lines += [f"  {command.name:<12}{command.summary}" for command in COMMANDS if command.group == group]
    return "\n".join(lines)


def _look_ahead(arguments: Sequence[str]) -> tuple[Call, Command | None]:
    """The common options and the command. This never fails, so that even a usage error comes in the right format."""
    options, words = read_common_options(arguments)
    command = _find_command(words)
    call = Call(options.repo_root, debug="--debug" in words)
    if options.format in FORMATS and not (command and command.always_exits_0):
        call.format = options.format
    return call, command


def _find_command(words: Sequence[str]) -> Command | None:
    if words and not words[0].startswith("-"):
        return COMMANDS_BY_NAME.get(words[0])
    return next((COMMANDS_BY_NAME[word] for word in words if word in COMMANDS_BY_NAME), None)


def _outcome_or_failure(call: Call, command: Command | None, arguments: Sequence[str]) -> Outcome:
    try:
        options = vars(_parse(command, arguments))
        handler = options.pop("handler")
        for common in ("repo_root", "format", "debug"):
            options.pop(common, None)
        outcome: Outcome = handler(call, **options)
        return outcome
    except SystemExit:  # argparse has printed the help or the version.
        call.format = "text"
        return Outcome()
    except InvalidInputError as fault:
        return _failure(INVALID, fault.diagnostics)
    except FeedbackHooksError as fault:
        return _failure(FAULT, fault.diagnostics)
    except KeyboardInterrupt:
        return _failure(INTERRUPTED, [error("interrupted", "interrupted")])
    except OSError as fault:
        return _failure(FAULT, [system_error(fault)])
    except Exception as fault:
        if call.debug:
            sys.excepthook(type(fault), fault, fault.__traceback__)
        return _failure(FAULT, [error("bug", f"a bug in feedback-hooks ({fault!r:.200}); --debug shows where")])


def _parse(command: Command | None, arguments: Sequence[str]) -> argparse.Namespace:
    if command is None:
        return build_parser(COMMANDS).parse_args(arguments)
    parser = build_parser([command])
    if not command.always_exits_0:
        return parser.parse_args(arguments)
    # A mistyped flag must not keep a BLOCKER from the agent.
    try:
        options, ignored = parser.parse_known_args(arguments)
    except InvalidInputError:
        options = parser.parse_args([command.name])
        ignored = [word for word in arguments if word != command.name]
    if ignored:
        tell(f"feedback-hooks {command.name}: ignoring {' '.join(ignored)}; see --help")
    return options


def _failure(code: int, diagnostics: list[Diagnostic]) -> Outcome:
    data = {"ok": False, "errors": [str(diagnostic) for diagnostic in diagnostics], "warnings": []}
    return Outcome(code, data=data, diagnostics=diagnostics)


def _print(call: Call, outcome: Outcome) -> int:
    try:
        show(call, outcome)
    except BrokenPipeError:  # A reader that left early, such as `head`, is no fault.
        _discard_stdout()
    except OSError:
        _discard_stdout()
        return FAULT
    except KeyboardInterrupt:
        return INTERRUPTED
    return outcome.code


def _discard_stdout() -> None:
    """Otherwise Python would try to flush it again as it exits, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
