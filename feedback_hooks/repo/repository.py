"""What can be learnt about a git repository without loading GitPython."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from feedback_hooks.repo.git import Git

_OPERATIONS = (
    "rebase-merge",
    "rebase-apply",
    "sequencer",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "MERGE_AUTOSTASH",
    "BISECT_LOG",
)


class Repository:
    """`top` is the work tree, and `git_dir` is its own git folder (not the shared one of a linked work tree)."""

    def __init__(self, top: str, git_dir: str) -> None:
        self.top = top
        self.git_dir = git_dir

    @classmethod
    def find(cls, start: str) -> Repository | None:
        folder, child = start, ""
        while folder != child:
            dot_git = os.path.join(folder, ".git")
            if os.path.isfile(dot_git):
                return cls(folder, os.path.join(folder, _first_line(dot_git).removeprefix("gitdir: ")))
            if os.path.exists(os.path.join(dot_git, "HEAD")):
                return cls(folder, dot_git)
            folder, child = os.path.dirname(folder), folder
        return None

    @property
    def git(self) -> Git:
        from feedback_hooks.repo.git import Git

        return Git(self.top)

    def file(self, name: str) -> str:
        return os.path.join(self.git_dir, name)

    def has(self, name: str) -> bool:
        return os.path.exists(self.file(name))

    def is_mid_operation(self) -> bool:
        """Whether a rebase, cherry-pick, revert or bisect is under way. REBASE_HEAD outlives its rebase."""
        return any(map(self.has, _OPERATIONS))

    def branch(self) -> str:
        head = _first_line(self.file("HEAD"))
        if head.endswith("/.invalid"):  # The reftable format keeps HEAD elsewhere.
            head = "ref: " + (self.git.attempt("symbolic-ref", "HEAD") or "")
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else "HEAD"

    def list_files(self, *arguments: str) -> list[str]:
        """`git ls-files`: the one question that every commit asks, at a thirtieth of GitPython's start-up."""
        command = ["ls-files", "-z", *arguments]
        output = _spawn(["git", "-C", self.top, *command])
        if output is None:
            output = self.git.output(*command)  # This reports the failure properly.
        return os.fsdecode(output).split("\0")[:-1]


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline()).rstrip("\r\n")


def _spawn(command: list[str]) -> bytes | None:
    """A command's output, or None if it could not be had this way."""
    if sys.platform == "win32":  # pragma: no cover
        return None
    reader, writer = os.pipe()
    with open(reader, "rb") as pipe:
        actions = [(os.POSIX_SPAWN_DUP2, writer, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
        try:
            process = os.posix_spawnp(command[0], command, os.environ, file_actions=actions)
        except OSError:
            return None
        finally:
            os.close(writer)
        output = pipe.read()
    return None if os.waitpid(process, 0)[1] else output
