"""Interrupting a command before each of its writes."""

import itertools
import shutil
import sys

from support import Repo

# Runs the command, and does ACTION just before its Nth change to a file of the repository.
AT_STEP = """
import os, signal, sys
from feedback_hooks.cli import main
steps = 0
def watch(event, arguments):
    global steps
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    changes = (writes or event in ("os.rename", "os.remove")) and ".vibe" in str(arguments[0])
    if changes or (event == "subprocess.Popen" and "update-index" in arguments[1]):
        steps += 1
        if steps == {step}:
            {action}
sys.addaudithook(watch)
sys.exit(main())
"""
KILL = "os.kill(os.getpid(), signal.SIGKILL)"


def at_every_step(repo, action, *arguments):
    """A copy of the repository for each step, after `action` was done there."""
    for step in itertools.count(1):
        copy = Repo(shutil.copytree(repo.root, repo.root.parent / f"step{step}"))
        script = AT_STEP.format(step=step, action=f"print('ACTED', flush=True); {action}")
        if "ACTED" not in copy.shell(sys.executable, "-c", script, *arguments, check=False).out:
            assert step > 4
            return
        yield copy
