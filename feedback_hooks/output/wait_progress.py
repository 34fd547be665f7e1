"""Showing on stderr what a command waits for and, on a terminal, for how long."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.gates.wait import WaitProgress
from feedback_hooks.output.printing import show_diagnostics, tell


class _PrintedProgress(WaitProgress):
    def __init__(self) -> None:
        self._clock_line = ""
        self._is_introduced = False

    def show_time(self, path: str, waited: float, timeout: float) -> None:
        if not self._is_introduced:
            self._is_introduced = True
            tell(f"Waiting for a person to answer {path}")
        if not sys.stderr.isatty():
            return
        line = f"  {timedelta(seconds=int(waited))} of {timedelta(seconds=int(timeout))}; Ctrl-C keeps the file"
        if line != self._clock_line:
            self._clock_line = line
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def show_problems(self, diagnostics: list[Diagnostic]) -> None:
        self.clear()
        show_diagnostics(diagnostics)

    def clear(self) -> None:
        if self._clock_line:
            print(f"\r{' ' * len(self._clock_line)}\r", end="", file=sys.stderr, flush=True)
        self._clock_line = ""


@contextmanager
def printed_progress() -> Iterator[WaitProgress]:
    progress = _PrintedProgress()
    try:
        yield progress
    finally:
        progress.clear()
