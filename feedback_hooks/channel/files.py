"""The channel's files, each read and scanned once, and only if it is needed."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from weakref import WeakValueDictionary

from feedback_hooks.channel.archive import Archive
from feedback_hooks.channel.feedback_file import FeedbackFile, scan_feedback
from feedback_hooks.channel.identifiers import highest_number, without_peoples_text
from feedback_hooks.channel.links import Link, Links
from feedback_hooks.channel.state import StateFile, scan_state
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.settings import SETTINGS_FILES
from feedback_hooks.repo.sources import Source


class Scans:
    """A file, read as whichever of the channel's files it is."""

    def __init__(self, file: TextFile) -> None:
        self._file = file

    @cached_property
    def feedback(self) -> FeedbackFile:
        return scan_feedback(self._file)

    @cached_property
    def state(self) -> StateFile:
        return scan_state(self._file)

    @cached_property
    def archive(self) -> Archive:
        return Archive(self._file)


_in_use: WeakValueDictionary[tuple[str, bytes | None], Scans] = WeakValueDictionary()
_links_in_use: WeakValueDictionary[tuple[Scans, ...], Links] = WeakValueDictionary()


def scans_of(file: TextFile) -> Scans:
    """Files with the same path and content share these, for as long as someone holds them."""
    return _in_use.setdefault((file.path, file.data), Scans(file))


FEEDBACK = "FEEDBACK.md"
STATE = "STATE.md"
HISTORY = "HISTORY.md"
LOOP_RESULT = "LOOP_RESULT.json"
NAMES = (FEEDBACK, STATE, HISTORY, LOOP_RESULT)


def channel_path(project: Project, name: str) -> str:
    """The path from the root of the channel's file called `name`."""
    return _path(project.settings.channel_dir, name)


def channel_paths(project: Project) -> list[str]:
    return [channel_path(project, name) for name in NAMES]


def guarded_paths(folder: str) -> list[str]:
    """What the guard compares: the channel in `folder`, and the settings."""
    return [*(_path(folder, name) for name in (FEEDBACK, STATE, HISTORY, "threads")), *SETTINGS_FILES]


def _path(folder: str, name: str) -> str:
    return f"{folder}/{name}".removeprefix("./")


def left_out_by_sparse_checkout(project: Project) -> list[Diagnostic]:
    """Such a channel looks like none at all, and a new one would be committed over it."""
    repository = project.repository
    path = channel_path(project, FEEDBACK)
    name = project.git_path(path)
    if repository is None or not name or not repository.left_out_files([name]):
        return []
    hint = f"Run `git sparse-checkout add {project.git_path(project.settings.channel_dir)}` at the repository's top."
    return [error("sparse-checkout", "this file is tracked, but the sparse checkout leaves it out", hint, path)]


class Channel:
    """The channel as `source` has it. A plan for a change returns a new Channel, from `with_files`."""

    def __init__(self, source: Source, folder: str | None = None) -> None:
        self.source = source
        self.folder = folder or source.project.settings.channel_dir
        self._planned: dict[str, TextFile] = {}
        self._scans: dict[str, Scans] = {}
        self._needs_triage = False

    def file(self, name: str) -> TextFile:
        return self._planned.get(_path(self.folder, name)) or self._unchanged_file(name)

    def _unchanged_file(self, name: str) -> TextFile:
        return self.source.text_file(_path(self.folder, name))

    def _scans_of(self, name: str) -> Scans:
        if name not in self._scans:
            self._scans[name] = scans_of(self.file(name))
        return self._scans[name]

    @cached_property
    def feedback(self) -> FeedbackFile:
        return self._scans_of(FEEDBACK).feedback

    @cached_property
    def state(self) -> StateFile:
        return self._scans_of(STATE).state

    @cached_property
    def archive(self) -> Archive:
        return self._scans_of(HISTORY).archive

    @property
    def history(self) -> TextFile:
        return self.archive.file

    @cached_property
    def links(self) -> Links:
        scans = self._scans_of(FEEDBACK), self._scans_of(STATE), self._scans_of(HISTORY)
        return _links_in_use.setdefault(scans, Links(self.feedback, self.state, self.archive))

    @property
    def exists(self) -> bool:
        """Whether there is a FEEDBACK.md."""
        return self.file(FEEDBACK).exists

    @property
    def is_in_use(self) -> bool:
        """Whether there is a FEEDBACK.md, or else an issue from feedback, as in a work tree that ignores that file."""
        if self.exists:
            return True
        try:
            state = self.file(STATE)
        except InvalidInputError:  # Without a channel, that file is none of our business.
            return False
        return "FEEDBACK-" in state.text and any(issue.feedback_id for issue in self.state.issues)

    def link(self, key: str) -> Link:
        """The link with a key that the caller has from this channel."""
        link = self.links.by_key(key)
        if link is None:
            raise KeyError(key)
        return link

    def highest_feedback_number(self) -> int:
        """An example in FEEDBACK.md, or a mention in a person's text, takes no number."""
        entries = [entry.id for entry in self.feedback.entries]
        issues = [issue.feedback_id for issue in self.state.issues]
        return highest_number("FEEDBACK", " ".join(entries + issues), *self._texts_that_take_numbers)

    def highest_issue_number(self) -> int:
        markers = [entry.issue for entry in self.feedback.entries]
        issues = [issue.id for issue in self.state.issues]
        return highest_number("ISSUE", " ".join(markers + issues), *self._texts_that_take_numbers)

    @cached_property
    def _texts_that_take_numbers(self) -> list[str]:
        return [without_peoples_text(file.text) for file in (self.state.file, self.history)]

    def with_files(self, files: Iterable[TextFile], needs_triage: bool = False) -> Channel:
        """The channel as it will be once these files are written. `needs_triage` says that an issue has opened."""
        changed = {file.path: file for file in files}
        channel = Channel(self.source, self.folder)
        channel._planned = self._planned | changed
        channel._needs_triage = self._needs_triage or needs_triage
        for name, scans in self._scans.items():
            if _path(self.folder, name) not in changed:
                channel._scans[name] = scans
        return channel

    def planned_files(self) -> list[TextFile]:
        """The files to write, in an order that a rerun can finish from: events first, and FEEDBACK.md last."""
        own_paths = [_path(self.folder, name) for name in NAMES]
        files = [file for path, file in self._planned.items() if path not in own_paths]
        for name in (HISTORY, STATE, FEEDBACK):
            file = self._planned.get(_path(self.folder, name))
            if file is None or file.data == self._unchanged_file(name).data:
                continue
            if name == STATE:
                files += self._with_loop_result(file)
            else:
                files.append(file)
        return files

    def _with_loop_result(self, new_state: TextFile) -> list[TextFile]:
        """The files to write for a new STATE.md. A LOOP_RESULT.json that did not match before is not ours to mend.

        It goes first: after a crash between the two, the rerun writes the very state that it describes.
        """
        if not self.file(LOOP_RESULT).exists:
            return [new_state]
        from feedback_hooks.channel.loop_result import for_new_state, matching_result

        result = matching_result(self.file(LOOP_RESULT), self._unchanged_file(STATE))
        if result is None:
            return [new_state]
        return [for_new_state(result, new_state, self._needs_triage), new_state]

    def loop_result_is_out_of_step(self) -> bool:
        if not self.file(LOOP_RESULT).exists:
            return False
        from feedback_hooks.channel.loop_result import matching_result

        return matching_result(self.file(LOOP_RESULT), self._unchanged_file(STATE)) is None
