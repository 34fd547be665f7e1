"""The channel's files, each read and scanned once, and only if it is needed."""

from __future__ import annotations

import re
from functools import cached_property

from feedback_hooks.channel.scanner import Feedback
from feedback_hooks.formats.diagnostics import error
from feedback_hooks.repo import inputs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from feedback_hooks.channel.archive import Archive
    from feedback_hooks.channel.state import State
    from feedback_hooks.formats.diagnostics import Diagnostic
    from feedback_hooks.formats.textfile import TextFile
    from feedback_hooks.repo.root import Project
    from feedback_hooks.repo.sources import Source

NAMES = FEEDBACK, STATE, HISTORY, LOOP_RESULT = "FEEDBACK.md", "STATE.md", "HISTORY.md", "LOOP_RESULT.json"


def channel_paths(project: Project) -> list[str]:
    return [f"{project.settings.channel_dir}/{name}".removeprefix("./") for name in NAMES]


def left_out_by_sparse_checkout(project: Project) -> list[Diagnostic]:
    """Such a channel looks like none at all, and a new one would be committed over it."""
    repository, path = project.repository, channel_paths(project)[0]
    if not (repository and repository.has("info/sparse-checkout")) or inputs.exists(project.absolute(path)):
        return []
    name = project.git_path(path)
    if not (name and repository.list_files("-t", "--", f":(literal){name}") == [f"S {name}"]):
        return []
    hint = f"Run `git sparse-checkout add {project.git_path(project.settings.channel_dir)}` at the repository's top."
    return [error("sparse-checkout", "this file is tracked, but the sparse checkout leaves it out", hint, path)]


def id_pattern(prefix: str) -> str:
    """A plain numbered ID. One such as ISSUE-47.5-R1 is someone else's."""
    return rf"{prefix}-([0-9]{{1,18}})(?![^\W_]|[.-]\w)"


def highest_number(prefix: str, *texts: str) -> int:
    return max((int(digits) for text in texts for digits in re.findall(id_pattern(prefix), text)), default=0)


class Channel:
    def __init__(self, source: Source, folder: str | None = None) -> None:
        self.source = source
        self.folder = folder or source.project.settings.channel_dir

    def file(self, name: str) -> TextFile:
        return self.source.text_file(self._path(name))

    def _path(self, name: str) -> str:
        return f"{self.folder}/{name}".removeprefix("./")

    def searchable(self, name: str) -> bytes:
        """The file as bytes in which ASCII is itself. Decoding a long history would slow every commit."""
        data = self.source.read(self._path(name)) or b""
        return self.file(name).text.encode() if b"\0" in data[:8] else data

    @cached_property
    def feedback(self) -> Feedback:
        return Feedback(self.file(FEEDBACK))

    @cached_property
    def state(self) -> State:
        from feedback_hooks.channel.state import State

        return State(self.file(STATE))

    @cached_property
    def history(self) -> TextFile:
        return self.file(HISTORY)

    @cached_property
    def archive(self) -> Archive:
        from feedback_hooks.channel.archive import Archive

        return Archive(self.history)

    @property
    def exists(self) -> bool:
        return self.feedback.file.exists

    def highest_feedback_number(self) -> int:
        # Examples in FEEDBACK.md's fences and comments take no number.
        mentioned = highest_number("FEEDBACK", self.state.file.text, self.history.text)
        return max([mentioned, *(entry.number for entry in self.feedback.entries if entry.id)])

    def highest_issue_number(self) -> int:
        markers = " ".join(entry.issue for entry in self.feedback.entries)
        return highest_number("ISSUE", self.state.file.text, self.history.text, markers)
