"""Running one command line. This is the one place where an exception becomes an exit code."""

import argparse
import os
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module

from feedback_hooks import __version__
from feedback_hooks.channel.files import left_out_by_sparse_checkout
from feedback_hooks.commands.parser import (
    COMMANDS,
    COMMANDS_BY_NAME,
    EVERY_DAY,
    GROUPS,
    Command,
    Handler,
    Parser,
    read_common_options,
)
from feedback_hooks.formats.diagnostics import (
    CLEAR,
    FAULT,
    INTERRUPTED,
    INVALID,
    Diagnostic,
    FeedbackHooksError,
    InvalidInputError,
    error,
    system_error,
)
from feedback_hooks.formats.wording import quoted, with_suggestion
from feedback_hooks.output.printing import FORMATS, Call, Outcome, show_outcome, tell
from feedback_hooks.repo import inputs, replay
from feedback_hooks.repo.roles import refuse_in_prompt

_EXAMPLE = """\
for example:
  feedback-hooks say "The export drops the last row" --check "pytest -q"
  feedback-hooks rule "Leave billing alone" --protect /billing/ --until 7d
  feedback-hooks accept --resolved"""
_EXIT_CODES = "Exit codes: 0 all clear, 1 something awaits, 2 invalid input, 3 the environment\nor a bug."


def run(arguments: Sequence[str]) -> int:
    """Run the command that `arguments` name, print its outcome, and return the exit code."""
    options, words = read_common_options(arguments)
    command = _find_command(words)
    call = Call(options.repo_root, debug="--debug" in words)
    never_fails = command is not None and command.never_fails
    if options.format in FORMATS and not never_fails:  # Even a usage error comes in the right format.
        call.format = options.format

    if command is None or command.name not in replay.REPLAYABLE:
        inputs.not_replayable()

    try:
        if command is None:
            outcome = _without_command(call, arguments, words)
        else:
            outcome = _run_command(call, command, arguments)
    except SystemExit:  # argparse has printed the help or the version.
        inputs.not_replayable()
        call.format = "text"
        outcome = Outcome()
    except (Exception, KeyboardInterrupt) as fault:
        outcome = _failure(fault, call.debug)
    code = _print(call, outcome)
    if never_fails and code in (INVALID, FAULT, INTERRUPTED):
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
    """The few that a person needs, and then the names of the rest."""
    lines = ["Steer coding agents: say it once, and see it answered.", ""]
    lines += [f"  {command.name:<9}{command.summary}" for command in COMMANDS if command.group == EVERY_DAY]
    lines += ["", _EXAMPLE, ""]
    for group in GROUPS:
        lines += [f"{group}:", f"  {' '.join(command.name for command in COMMANDS if command.group == group)}"]
    return "\n".join([*lines, "", "Each has its own --help."])


def _find_command(words: Sequence[str]) -> Command | None:
    if words and not words[0].startswith("-"):
        return COMMANDS_BY_NAME.get(words[0])
    return next((COMMANDS_BY_NAME[word] for word in words if word in COMMANDS_BY_NAME), None)


def _without_command(call: Call, arguments: Sequence[str], words: Sequence[str]) -> Outcome:
    """The help, the version, or a usage error."""
    parser = build_parser([])
    names = [word for word in words if not word.startswith("-")]
    if names:
        hint = with_suggestion("See `feedback-hooks --help`.", names[0], COMMANDS_BY_NAME, "`")
        raise InvalidInputError(error("usage", f"there is no command called {quoted(names[0])}", hint))
    if call.format == "json" or any(word != "--debug" for word in words):
        parser.parse_args(arguments)  # This answers --help and --version, and refuses all else.
    return Outcome(INVALID, parser.format_help().splitlines())


def _run_command(call: Call, command: Command, arguments: Sequence[str]) -> Outcome:
    options = vars(_parse(command, arguments))
    handler: Handler = options.pop("handler")
    for common in ("repo_root", "format", "debug"):
        options.pop(common, None)
    if call.repo_root:
        refuse_in_prompt("--repo-root")
    outcome = handler(call, **options)
    if command.is_hook or any(diagnostic.code == "sparse-checkout" for diagnostic in outcome.diagnostics):
        return outcome
    # A channel that is not checked out looks like none at all, so whatever was said may be wrong.
    return outcome._replace(diagnostics=[*outcome.diagnostics, *_checkout_warnings(call)])


def _checkout_warnings(call: Call) -> list[Diagnostic]:
    try:
        return [diagnostic.as_warning() for diagnostic in left_out_by_sparse_checkout(call.project)]
    except (FeedbackHooksError, OSError):  # A command such as `schema list` needs no project.
        return []


def _parse(command: Command, arguments: Sequence[str]) -> argparse.Namespace:
    parser = build_parser([command])
    if not command.never_fails:
        options, unknown = parser.parse_known_args(arguments)
        if unknown:
            hint = f"See `feedback-hooks {command.name} --help`. Text that starts with a dash goes after `--`."
            raise InvalidInputError(error("usage", f"unrecognized arguments: {' '.join(unknown)}", hint))
        return options
    # A mistyped flag must not keep a BLOCKER from the agent.
    try:
        options, ignored = parser.parse_known_args(arguments)
    except InvalidInputError:
        options = parser.parse_args([command.name])
        ignored = [word for word in arguments if word != command.name]
    if ignored:
        tell(f"feedback-hooks {command.name}: ignoring {' '.join(ignored)}; see --help")
    return options


def _failure(fault: BaseException, debug: bool) -> Outcome:
    if isinstance(fault, InvalidInputError):
        return _failed(INVALID, fault.diagnostics)
    inputs.not_replayable()
    if isinstance(fault, KeyboardInterrupt):
        return _failed(INTERRUPTED, [error("interrupted", "interrupted")])
    if isinstance(fault, FeedbackHooksError):
        return _failed(FAULT, fault.diagnostics)
    if isinstance(fault, OSError):
        return _failed(FAULT, [system_error(fault)])
    if debug:
        sys.excepthook(type(fault), fault, fault.__traceback__)
    message = f"a bug in feedback-hooks ({fault!r:.200}); run it again with --debug, and report what that prints"
    return _failed(FAULT, [error("bug", message)])


def _failed(code: int, diagnostics: list[Diagnostic]) -> Outcome:
    data = {"ok": False, "errors": [str(diagnostic) for diagnostic in diagnostics], "warnings": []}
    return Outcome(code, data=data, diagnostics=diagnostics)


def _print(call: Call, outcome: Outcome) -> int:
    try:
        show_outcome(call, outcome)
    except BrokenPipeError:  # A reader that left early, such as `head`, is no fault.
        _discard_stdout()
    except OSError:
        _discard_stdout()
        return FAULT
    except KeyboardInterrupt:
        inputs.not_replayable()
        return INTERRUPTED
    return outcome.code


def _discard_stdout() -> None:
    """Otherwise Python would try to flush it again as it exits, and complain."""
    inputs.not_replayable()
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
