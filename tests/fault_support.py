"""Interrupting a command before each of its writes."""

import sys
from pathlib import Path

from support import Repo

KILL = "os.kill(os.getpid(), signal.SIGKILL)"


def at_every_step(repo, action, *arguments):
    """A copy of the repository for each step of the command, after the statement `action` was run at that step."""
    ran = repo.shell(sys.executable, Path(__file__).with_name("interrupt_support.py"), action, *arguments)
    steps = int(ran.out.split()[-1])
    assert steps >= 4
    return [Repo(repo.root.parent / f"step{step}", repo.env) for step in range(1, steps + 1)]
