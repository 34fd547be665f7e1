"""usage: interrupt_support.py STATEMENT ARGUMENT...

Runs the command in copies of the current folder, called step1, step2 and so on. In each, STATEMENT is run just before
that change to the channel, the ledger or the index. It prints how many steps there were. Each run is a fork of
this process, which saves loading the package again.
"""

import importlib
import os
import pkgutil
import shutil
import signal
import sys
from pathlib import Path

import feedback_hooks
from feedback_hooks.cli import main

NEVER_REACHED = 99


def is_step(event, arguments):
    if event == "subprocess.Popen":
        return not {"update-index", "add"}.isdisjoint(arguments[1])
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if not (is_write or event in ("os.rename", "os.remove")):
        return False
    return ".vibe" in str(arguments[0]) or ".git/feedback-hooks" in str(arguments[0])


def run_and_exit(wanted_step, statement, arguments):
    steps = 0

    def watch(event, details):
        nonlocal steps
        if is_step(event, details):
            steps += 1
            if steps == wanted_step:
                exec(statement, {"os": os, "signal": signal})

    sys.addaudithook(watch)
    main(arguments)
    if steps < wanted_step:
        os._exit(NEVER_REACHED)
    os._exit(0)


def count_steps(statement, arguments):
    original = Path.cwd()
    step = 0
    while True:
        step += 1
        os.chdir(shutil.copytree(original, original.parent / f"step{step}"))
        child = os.fork()
        if child == 0:
            run_and_exit(step, statement, arguments)
        _, status = os.waitpid(child, 0)
        if os.waitstatus_to_exitcode(status) == NEVER_REACHED:
            return step - 1


if __name__ == "__main__":
    for module in pkgutil.walk_packages(feedback_hooks.__path__, "feedback_hooks."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    for library in ("locket", "git", "jsonschema"):
        importlib.import_module(library)
    print("\n", count_steps(sys.argv[1], sys.argv[2:]))
