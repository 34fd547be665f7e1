"""What the `git push` above us sends, going by its command line. It serves where a runner keeps git's own list."""

import argparse
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import Git
from feedback_hooks.repo.processes import ancestor_process_ids
from feedback_hooks.repo.repository import BRANCHES


def refs_being_pushed(git: Git) -> dict[str, str]:
    """Each local ref that differs from the remote's as last fetched, with the name of that fetched ref."""
    inputs.not_replayable()
    push = _running_push()
    if push is None or push.delete or not push.words:
        return {}
    remote, *refspecs = push.words
    if push.all:
        refspecs = git.ref_names(BRANCHES)
    pushed = {}
    for refspec in refspecs:
        source, _, target = refspec.removeprefix("+").partition(":")
        ref = source and (git.attempt("rev-parse", "--verify", "--quiet", "--symbolic-full-name", source) or source)
        fetched = f"refs/remotes/{remote}/{(target or ref).removeprefix(BRANCHES)}"
        if ref and git.commit_id(ref) != git.commit_id(fetched):
            pushed[ref] = fetched
    return pushed


def _running_push() -> argparse.Namespace | None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--all", "--branches", "--mirror", action="store_true")
    parser.add_argument("--delete", "-d", action="store_true")
    parser.add_argument("--push-option", "-o", "--receive-pack", "--exec", "--repo", "--recurse-submodules")
    with suppress(OSError, argparse.ArgumentError):
        for process in ancestor_process_ids():
            program, *arguments = _command_line(process) or [""]
            if os.path.basename(program) == "git" and "push" in arguments:
                push, others = parser.parse_known_args(arguments[arguments.index("push") + 1 :])
                push.words = [word for word in others if not word.startswith("-")]
                return push
    return None


def _command_line(process: int) -> list[str]:
    if Path("/proc/self/cmdline").exists():
        return os.fsdecode(Path(f"/proc/{process}/cmdline").read_bytes()).split("\0")[:-1]
    listed = subprocess.run(["ps", "-o", "args=", "-p", str(process)], capture_output=True, check=False)
    return os.fsdecode(listed.stdout).split()
