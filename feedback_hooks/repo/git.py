"""Git commands. The only importer of GitPython, and only of its command layer.

GitPython's object layer ignores GIT_INDEX_FILE, and fails on index v4, split indexes and SHA-256 repositories.
"""

from __future__ import annotations

import os
import tempfile

from feedback_hooks.formats.diagnostics import EnvironmentFaultError, error
from feedback_hooks.formats.wording import one_line, shorten

try:
    import git
except ImportError as fault:  # GitPython looks for git as it loads.
    raise EnvironmentFaultError(error("git", "git could not be started", "Install git, and put it on PATH.")) from fault


def literal(path: str) -> str:
    """A pathspec that matches just `path`."""
    return f":(literal){path}"


class Git:
    def __init__(self, top: str) -> None:
        self._git = git.Git(top)

    def status_and_output(self, *arguments: str, env: dict[str, str] | None = None) -> tuple[int, bytes, str]:
        result: tuple[int, bytes, str] = self._git.execute(  # type: ignore[call-overload, unused-ignore]
            [git.Git.GIT_PYTHON_GIT_EXECUTABLE, *arguments],
            env=env,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
        return result

    def output(self, *arguments: str, env: dict[str, str] | None = None) -> bytes:
        status, output, complaint = self.status_and_output(*arguments, env=env)
        if status:
            message = f"git {arguments[0]} failed: {shorten(one_line(complaint), 300)}"
            raise EnvironmentFaultError(error("git", message))
        return output

    def text(self, *arguments: str, env: dict[str, str] | None = None) -> str:
        return os.fsdecode(self.output(*arguments, env=env)).removesuffix("\n")

    def records(self, command: str, *arguments: str) -> list[str]:
        """The NUL-separated output of a command that takes -z."""
        return os.fsdecode(self.output(command, "-z", *arguments)).split("\0")[:-1]

    def attempt(self, *arguments: str) -> str | None:
        """The output of a question to which failure means no."""
        status, output, _ = self.status_and_output(*arguments)
        return None if status else os.fsdecode(output).removesuffix("\n")

    def merge_texts(self, base: str, ours: str, theirs: str, *options: str) -> str:
        """Git's own three-way merge of lines, conflict markers and all."""
        with tempfile.TemporaryDirectory() as folder:
            paths = [os.path.join(folder, name) for name in ("ours", "base", "theirs")]
            for path, text in zip(paths, (ours, base, theirs), strict=True):
                with open(path, "wb") as file:
                    file.write(text.encode())
            conflicts, output, complaint = self.status_and_output("merge-file", "--stdout", *options, *paths)
        if not 0 <= conflicts <= 127:
            raise EnvironmentFaultError(error("git", f"git merge-file failed: {one_line(complaint)}"))
        return output.decode()

    def commit_id(self, revision: str) -> str | None:
        if revision.startswith("-"):
            return None
        return self.attempt("rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}")
