"""Running a command in this process as its own process would run it: through the fast path."""

import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest
from support import Ran, as_bytes, restore_environment

from feedback_hooks import cli
from feedback_hooks.commands import main as commands_main
from feedback_hooks.repo.cache import FOLDER_NAME


class Result(NamedTuple):
    ran: Ran
    replayed: bool


class Terminal(io.StringIO):
    def isatty(self):
        return True


def run_cached(repo, *arguments, stdin=b"", env=None, terminal=False):
    out = io.StringIO()
    err = io.StringIO()
    if terminal:
        err = Terminal()
    full_runs = []
    run = commands_main.run

    def counted_run(arguments):
        full_runs.append(arguments)
        return run(arguments)

    environment = dict(os.environ)
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
        patch.chdir(repo.root)
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_bytes(stdin)), encoding="utf-8"))
        patch.setattr(commands_main, "run", counted_run)
        os.environ.update(repo.env | (env or {}))
        try:
            code = cli.replay_or_run(list(arguments))
        finally:
            restore_environment(environment)
    return Result(Ran(code, out.getvalue(), err.getvalue()), replayed=not full_runs)


def cache_files(repo):
    return sorted((repo.root / ".git" / FOLDER_NAME).glob("*"))
