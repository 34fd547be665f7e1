"""The command line's entry point. Installed hooks import `main` by this name."""

import gc
import os
import sys
from collections.abc import Sequence

from feedback_hooks.commands.main import run


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if argv is None:  # The process is ours. Little that it makes is garbage, and looking costs a fifth of the time.
        gc.set_threshold(200_000)
    _prepare_streams()
    return run(arguments)


def _prepare_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # On Windows a pipe would get the ANSI code page.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
