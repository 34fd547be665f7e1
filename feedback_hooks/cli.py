"""The command line's entry point. It replays an unchanged run, or calls `commands`.

Installed hooks import `main_and_exit` or `main` by name. Every import here adds to each commit and each tool call.
"""

import atexit
import gc
import os
import sys

from feedback_hooks.repo.cache import open_cache
from feedback_hooks.repo.recording import HeadStart, Recording
from feedback_hooks.repo.replay import REPLAYABLE, Replayer

_INTERRUPTED = 130


def main(argv: list[str] | tuple[str, ...] | None = None) -> int:
    """Run a command line, by default the process's own, and return its exit code."""
    _prepare_streams()
    if argv is not None:
        return _run_in_full(list(argv))
    # The process is ours. Little that it makes is garbage, and looking for it costs a fifth of the time.
    # A command that waits collects its own, in `inputs.pause`.
    gc.set_threshold(10_000_000)
    try:
        return replay_or_run(sys.argv[1:])
    except KeyboardInterrupt:  # It came before `commands` had been loaded, or after it was done.
        return _INTERRUPTED
    finally:
        gc.freeze()  # Nor need the interpreter look as it exits.


def main_and_exit() -> None:
    """The whole life of a process. Python would spend up to a twentieth of it on freeing memory just before the end."""
    code = main()
    atexit._run_exitfuncs()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, ValueError):  # Python's own exit knows what to say.
        sys.exit(code)
    os._exit(code)


def replay_or_run(arguments: list[str]) -> int:
    # Only `commands` parses the arguments. It marks the run if one of these words was not the command after all.
    may_replay = any(command in arguments for command in REPLAYABLE)
    cache = open_cache(_likely_root(arguments))
    if cache is None or not may_replay:
        head_start = HeadStart(cache, next(filter(str.isalpha, arguments[:1]), ""))
        try:
            head_start.start()
            with Recording(cache, is_replayable=False, head_start=head_start):
                return _run_in_full(arguments)
        finally:
            head_start.finish()
    recording = Recording(cache, is_replayable=True)
    replayer = Replayer(cache, arguments, recording)
    try:
        code = replayer.replay()
        if code is None:
            with recording:
                code = _run_in_full(arguments)
            replayer.keep(code)
        return code
    finally:
        recording.early_queries.finish()


def _run_in_full(arguments: list[str]) -> int:
    from feedback_hooks.commands.main import run

    return run(arguments)


def _likely_root(arguments: list[str]) -> str:
    """Where to look for the cache."""
    if "--repo-root" in arguments[:-1]:
        return arguments[arguments.index("--repo-root") + 1]
    return os.curdir


def _prepare_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if not hasattr(stream, "reconfigure"):
            continue
        stream.reconfigure(errors="backslashreplace")
        if not stream.isatty():  # On Windows a pipe would get the ANSI code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
