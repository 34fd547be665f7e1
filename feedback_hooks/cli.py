"""The command line's entry point, and the one place where an exception becomes an exit code."""

from __future__ import annotations

import gc
import os
import sys

from feedback_hooks.formats.diagnostics import FeedbackHooksError, InvalidInputError, error, system_error
from feedback_hooks.output.outcome import FAULT, FORMATS, INTERRUPTED, INVALID, Call, Outcome
from feedback_hooks.output.printing import show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# Run on every commit or prompt. With no flags of their own, they are spared argparse's start-up.
_FREQUENT = {"next": "checking:run_next", "validate": "checking:run_validate", "hook": "hook:run_hook"}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if argv is None:  # The process is ours. Little that it makes is garbage, and looking costs a fifth of the time.
        gc.set_threshold(200_000)
    _prepare_streams()
    call = Call()
    words = _take_global_options(arguments, call)
    if "agent-hook" in words and words[0].startswith(("agent-hook", "-")):
        from feedback_hooks.commands.agent_hook import run_agent_hook

        return run_agent_hook(call, words)
    outcome = _run(call, arguments, words)
    try:
        show(call, outcome)
    except OSError as fault:
        # Python would complain again as it exits. A reader that left early, such as `head`, is no fault.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return outcome.code if isinstance(fault, BrokenPipeError) else FAULT
    except KeyboardInterrupt:
        return INTERRUPTED
    return outcome.code


def _run(call: Call, arguments: list[str], words: list[str]) -> Outcome:
    try:
        handler, options = _parse(call, arguments, words)
        module, _, function = f"feedback_hooks.commands.{handler}".partition(":")
        __import__(module)
        outcome: Outcome = getattr(sys.modules[module], function)(call, **options)
        return outcome
    except FeedbackHooksError as fault:
        code, diagnostics = INVALID if isinstance(fault, InvalidInputError) else FAULT, fault.diagnostics
    except KeyboardInterrupt:
        code, diagnostics = INTERRUPTED, [error("interrupted", "interrupted")]
    except OSError as fault:
        code, diagnostics = FAULT, [system_error(fault)]
    except Exception as fault:
        message = f"a bug in feedback-hooks ({fault!r:.200}); --debug shows where"
        code, diagnostics = FAULT, [error("bug", message)]
        if call.debug:
            import traceback

            traceback.print_exc()
    data = {"ok": False, "errors": list(map(str, diagnostics)), "warnings": []}
    return Outcome(code, data=data, diagnostics=diagnostics)


def _parse(call: Call, arguments: list[str], words: list[str]) -> tuple[str, dict[str, Any]]:
    if words and words[0] in _FREQUENT and not any(word.startswith("-") for word in words):
        if words[0] == "hook" and len(words) > 1:
            return _FREQUENT["hook"], {"name": words[1], "git_arguments": words[2:]}
        if words[0] != "hook" and len(words) == 1:
            return _FREQUENT[words[0]], {}
    from feedback_hooks.commands.arguments import parse

    return parse(call, arguments)


def _take_global_options(arguments: list[str], call: Call) -> list[str]:
    """Set the well-formed ones on `call`, so that even a usage error comes in the right format. Returns the rest."""
    words = []
    remaining = arguments[::-1]
    while remaining and remaining[-1] != "--":
        word = remaining.pop()
        name, equals, value = word.partition("=")
        value = value if equals or not remaining else remaining[-1]
        if word == "--debug":
            call.debug = True
        elif (name == "--format" and value in FORMATS) or (name == "--repo-root" and value and value[0] != "-"):
            setattr(call, name[2:].replace("-", "_"), value)
            del remaining[len(remaining) - (not equals) :]
        else:
            words.append(word)
    return words + remaining[::-1]


def _prepare_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # On Windows a pipe would get the ANSI code page.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
