"""The one way to git.

Quick queries are plain child processes, and their answers are noted for a replay. Merges and history go through
GitPython's command layer, which takes 100 ms to load. Its object layer is not used: that ignores GIT_INDEX_FILE, and
fails on index v4, split indexes and SHA-256 repositories.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import EnvironmentFaultError, error
from feedback_hooks.formats.wording import one_line, shorten
from feedback_hooks.repo import git_process, inputs
from feedback_hooks.repo.git_process import Locations
from feedback_hooks.repo.objects import ObjectReader, shared_reader

_REGULAR_FILE_MODE = "100"
_NO_GIT = error("git", "git could not be started", "Install git, and put it on PATH.")


class IndexEntry(NamedTuple):
    """`tag` is H for an ordinary file, S if it is skipped in the work tree, and lower case if assumed unchanged."""

    tag: str
    mode: str
    blob: str
    stage: int
    path: str

    @property
    def is_regular_file(self) -> bool:
        return self.mode.startswith(_REGULAR_FILE_MODE)


def literal(path: str) -> str:
    """A pathspec that matches just `path`, or what is under it."""
    return f":(literal){path}"


class Git(NamedTuple):
    """Git in the work tree `top`. `locations` replaces variables such as GIT_DIR, where they are set."""

    top: Path
    locations: Locations = ()

    # Typed queries. None of them puts a commit's id in a replay's notes.

    def index_entries(self, pathspecs: Sequence[str]) -> list[IndexEntry]:
        """What is staged. In a hook, that is what the commit will hold."""
        if not pathspecs:
            return []
        entries = []
        for record in self.records("ls-files", "--stage", "-v", "--", *pathspecs):
            details, path = record.split("\t", 1)
            tag, mode, blob, stage = details.split()
            entries.append(IndexEntry(tag, mode, blob, int(stage), path))
        return entries

    def tree_files(self, revision: str, pathspecs: Sequence[str]) -> dict[str, str] | None:
        """The blob of each regular file that `revision` holds there; None if there is no such commit."""
        if revision.startswith("-"):
            return None
        if not pathspecs:
            return {} if self.is_commit(revision) else None
        status, output = self._ask(("ls-tree", "-z", "-r", f"{revision}^{{commit}}", "--", *pathspecs))
        if status:
            return None
        files = {}
        for record in _split(output):
            details, path = record.split("\t", 1)
            mode, _, blob = details.split()
            if mode.startswith(_REGULAR_FILE_MODE):
                files[path] = blob
        return files

    def staged_changes(self, pathspecs: Sequence[str]) -> list[str]:
        """The paths at which the index differs from HEAD. Before the first commit, that is all that it holds."""
        changes = self.blobs_before_staged_changes(pathspecs)
        if changes is None:
            return [entry.path for entry in self.index_entries(pathspecs)]
        return list(changes)

    def blobs_before_staged_changes(self, pathspecs: Sequence[str]) -> dict[str, str | None] | None:
        """HEAD's blob, if any, for each path at which the index differs from it; None before the first commit."""
        if not pathspecs:
            return {}
        status, output = self._ask(_staged_changes_query(pathspecs))
        if status:
            return None
        records = _split(output)
        blobs: dict[str, str | None] = {}
        for details, path in zip(records[::2], records[1::2], strict=True):
            old_mode, _, old_blob, _, _ = details.removeprefix(":").split()
            blobs[path] = None
            if old_mode.startswith(_REGULAR_FILE_MODE):
                blobs[path] = old_blob
        return blobs

    def expect_no_staged_changes(self, pathspecs: Sequence[str]) -> None:
        """Let this run's note serve the next commit too, which is likely to leave these paths alone."""
        inputs.passes_if_git_says_nothing(str(self.top), self.locations, _staged_changes_query(pathspecs))

    def object_ids(self, names: Sequence[str]) -> list[str | None]:
        """The tree or blob that each name, such as `main:.vibe`, stands for; None where there is none."""
        if not names:
            return []
        request = os.fsencode("".join(f"{name}\n" for name in names))
        answers = self.text("cat-file", "--batch-check=%(objectname)", stdin=request).split("\n")
        ids: list[str | None] = []
        for answer in answers:
            if " " in answer:  # "NAME missing"
                ids.append(None)
            else:
                ids.append(answer)
        return ids

    def ref_names(self, *patterns: str) -> list[str]:
        return self.text("for-each-ref", "--format=%(refname)", *patterns).splitlines()

    def commits_of_refs(self, *patterns: str) -> dict[str, str]:
        lines = self.text("for-each-ref", "--format=%(refname) %(objectname)", *patterns).splitlines()
        return {ref: commit for ref, _, commit in (line.rpartition(" ") for line in lines)}

    def empty_tree(self) -> str:
        """What to compare with before the first commit."""
        return self.text("hash-object", "-t", "tree", "--stdin")

    def is_commit(self, revision: str) -> bool:
        return not revision.startswith("-") and self.succeeds("cat-file", "-e", f"{revision}^{{commit}}")

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        return self.succeeds("merge-base", "--is-ancestor", ancestor, descendant)

    def is_ignored(self, path: str) -> bool:
        return self.succeeds("check-ignore", "--quiet", "--", f"./{path}")

    def config(self, key: str, *options: str) -> str | None:
        return self._text_or_none(self._ask(("config", "--get", *options, key)))

    def config_matching(self, pattern: str) -> list[tuple[str, str]]:
        """Each key that matches a regular expression, with its value, in the order that git reads them."""
        _, output = self._ask(("config", "--get-regexp", "-z", pattern))
        parts = [record.partition("\n") for record in _split(output)]
        return [(key, value) for key, _, value in parts]

    def hook_names(self, event: str) -> list[str]:
        """The hooks that git lists for an event; none before git 2.54. A disabled one has a word before its name."""
        _, output = self._ask(("hook", "list", "-z", event))
        return _split(output)

    def symbolic_ref(self, name: str) -> str | None:
        """The ref that `name`, such as HEAD, points to."""
        return self._text_or_none(self._ask(("symbolic-ref", "--quiet", name)))

    def file_at(self, blob: str, path: str) -> bytes:
        """A blob as it would be checked out at `path`, so that line ends, git-crypt and Git LFS read as on disk."""
        return self.output("cat-file", "--filters", f"--path={path}", blob)

    def object_reader(self) -> ObjectReader:
        return shared_reader(str(self.top), self.locations)

    # Commits' ids change with every commit, so a run that asks for one is not worth keeping.

    def commit_id(self, revision: str) -> str | None:
        inputs.not_replayable()
        if revision.startswith("-"):
            return None
        return self.attempt("rev-parse", "--quiet", "--verify", f"{revision}^{{commit}}")

    def merge_base(self, first: str, second: str) -> str | None:
        inputs.not_replayable()
        return self.attempt("merge-base", first, second)

    # Any command.

    def output(self, *arguments: str, env: Mapping[str, str] | None = None, stdin: bytes = b"") -> bytes:
        """The output of a command that must succeed. `env` holds further variables."""
        if git_process.is_query(arguments) and not env:
            status, output = self._ask(arguments, stdin)
            if status == 0:
                return output
        # A query that failed is run again, for git's complaint.
        status, output, complaint = self.status_and_output(*arguments, env=env, stdin=stdin)
        if status:
            raise _failure(arguments[0], complaint)
        return output

    def text(self, *arguments: str, env: Mapping[str, str] | None = None, stdin: bytes = b"") -> str:
        return os.fsdecode(self.output(*arguments, env=env, stdin=stdin)).removesuffix("\n")

    def records(self, command: str, *arguments: str) -> list[str]:
        """The NUL-separated output of a command that takes -z."""
        return _split(self.output(command, "-z", *arguments))

    def attempt(self, *arguments: str) -> str | None:
        """The output of a question to which failure means no."""
        return self._text_or_none(self._ask(arguments))

    def succeeds(self, *arguments: str) -> bool:
        return self.attempt(*arguments) is not None

    def status_and_output(
        self, *arguments: str, env: Mapping[str, str] | None = None, stdin: bytes = b""
    ) -> tuple[int, bytes, str]:
        """A command's exit status, its output and its complaint."""
        inputs.not_replayable()
        variables = {**git_process.environment(self.locations), **(env or {})}
        try:
            status, output, complaint = git_process.run(str(self.top), variables, arguments, stdin)
        except OSError as fault:
            raise EnvironmentFaultError(_NO_GIT) from fault
        return status, output, os.fsdecode(complaint).rstrip("\n")

    # Through GitPython.

    def history(self, command: str, *arguments: str) -> str:
        """The output of `log` or `rev-list`."""
        status, output, complaint = self._through_gitpython((command, *arguments))
        if status:
            raise _failure(command, complaint)
        return os.fsdecode(output).removesuffix("\n")

    def merge_texts(self, base: str, ours: str, theirs: str, *options: str) -> str:
        """Git's own three-way merge of lines, conflict markers and all."""
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            paths = []
            for name, text in (("ours", ours), ("base", base), ("theirs", theirs)):
                path = Path(folder, name)
                path.write_bytes(text.encode())
                paths.append(str(path))
            conflicts, output, complaint = self._through_gitpython(("merge-file", "--stdout", *options, *paths))
        if not 0 <= conflicts <= 127:
            raise _failure("merge-file", complaint)
        return output.decode()

    def _through_gitpython(self, arguments: tuple[str, ...]) -> tuple[int, bytes, str]:
        inputs.not_replayable()
        try:
            import git
        except ImportError as fault:  # GitPython looks for git as it loads.
            raise EnvironmentFaultError(_NO_GIT) from fault
        result: tuple[int, bytes, str] = git.Git(self.top).execute(  # type: ignore[call-overload, unused-ignore]
            git_process.command_line(str(self.top), arguments),
            env=git_process.environment(self.locations),
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
        return result

    def _ask(self, arguments: tuple[str, ...], stdin: bytes = b"") -> tuple[int, bytes]:
        try:
            return inputs.git_result(str(self.top), self.locations, arguments, stdin)
        except OSError as fault:
            raise EnvironmentFaultError(_NO_GIT) from fault

    @staticmethod
    def _text_or_none(result: tuple[int, bytes]) -> str | None:
        status, output = result
        if status:
            return None
        return os.fsdecode(output).removesuffix("\n")


def _staged_changes_query(pathspecs: Sequence[str]) -> tuple[str, ...]:
    return ("diff-index", "-z", "--cached", "--raw", "--no-renames", "HEAD", "--", *pathspecs)


def _split(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _failure(command: str, complaint: str) -> EnvironmentFaultError:
    return EnvironmentFaultError(
        error(
            "git", f"git {command} failed: {shorten(one_line(complaint), 300)}", "Mend what git reports, and try again."
        )
    )
