"""One of the versions that the guard compares: the index, or a commit."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from functools import cached_property

from feedback_hooks.channel.files import FEEDBACK, HISTORY, STATE, Channel, guarded_paths
from feedback_hooks.channel.threads.event import Event
from feedback_hooks.channel.threads.files import event_key, read_event, threads_folder
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.settings import Settings, settings_from
from feedback_hooks.repo.sources import GitSource, committed, staged


class Snapshot:
    """`event_blobs` has the blob of each event file, by its path. Only the threads that are asked for are read.

    `guard` is that setting, as this version has it.
    """

    def __init__(self, channel: Channel, event_blobs: Mapping[str, str], guard: bool) -> None:
        self.channel = channel
        self.guard = guard
        self._event_blobs = event_blobs
        self._events: dict[str, Event | None] = {}

    @cached_property
    def _paths(self) -> dict[str, dict[str, str]]:
        """The path of each event, by its thread's key and its file name."""
        paths: dict[str, dict[str, str]] = {}
        for path in self._event_blobs:
            paths.setdefault(event_key(path) or "", {})[posixpath.basename(path)] = path
        return paths

    def thread(self, key: str) -> list[Event]:
        events = map(self.event_at, self._paths.get(key, {}).values())
        return [event for event in events if event]

    def event_at(self, path: str) -> Event | None:
        """None if the file is damaged, or from a later release."""
        if path not in self._events:
            self._events[path] = next(iter(read_event(self.channel.source, path).events), None)
        return self._events[path]

    def same_event_file(self, path: str) -> str | None:
        """The path here of the event file that another version has at `path`. The channel's folder may have moved."""
        return self._paths.get(event_key(path) or "", {}).get(posixpath.basename(path))

    def event_files_unlike(self, other: Snapshot) -> list[str]:
        """The event files that `other` lacks, or has with other bytes."""
        return [path for path, blob in self._event_blobs.items() if other._event_blobs.get(path) != blob]


def staged_snapshots(project: Project, changes: Mapping[str, str | None]) -> tuple[Snapshot, Snapshot]:
    """HEAD and the index. `changes` has HEAD's blob for each path at which the two differ."""
    folder = project.settings.channel_dir
    index = staged(project, guarded_paths(folder))
    head = GitSource(project, {**index.blobs, **changes}, git_only=True)
    after = _snapshot(index, folder)
    if _settings_of(head).channel_dir == folder or head.blob_id(f"{folder}/{FEEDBACK}"):
        return _snapshot(head, folder), after
    return snapshot_at(project, "HEAD"), after


def snapshot_at(project: Project, revision: str | None) -> Snapshot:
    """A commit's channel, in the folder that its own settings name if it has none in ours."""
    folder = project.settings.channel_dir
    source = _committed(project, revision, folder)
    own_folder = _settings_of(source).channel_dir
    if own_folder != folder and source.blob_id(f"{folder}/{FEEDBACK}") is None:
        return _snapshot(_committed(project, revision, own_folder), own_folder)
    return _snapshot(source, folder)


def _committed(project: Project, revision: str | None, folder: str) -> GitSource:
    """Where there is no such commit, as before a root commit, there are no files."""
    source = None
    if revision:
        source = committed(project, revision, guarded_paths(folder))
    return source or GitSource(project, {}, git_only=True)


def _snapshot(tracked: GitSource, folder: str) -> Snapshot:
    """STATE.md or HISTORY.md is read from disk if git ignores it. Any other file that git lacks does not exist."""
    project = tracked.project
    blobs = dict(tracked.blobs)
    for name in (FEEDBACK, STATE, HISTORY):
        git_path = project.git_path(f"{folder}/{name}") or ""
        if git_path not in blobs and (name == FEEDBACK or not _is_ignored(project, f"{folder}/{name}")):
            blobs[git_path] = None

    threads = threads_folder(folder)
    prefix = f"{project.git_path(threads)}/"
    event_blobs = {
        f"{threads}/{git_path.removeprefix(prefix)}": blob
        for git_path, blob in blobs.items()
        if blob and git_path.startswith(prefix) and event_key(git_path)
    }
    return Snapshot(Channel(GitSource(project, blobs), folder), event_blobs, _settings_of(tracked).guard)


def _is_ignored(project: Project, path: str) -> bool:
    git_path = project.git_path(path)
    if git_path is None:
        return True
    return inputs.exists(project.absolute(path)) and project.require_repository().git.is_ignored(git_path)


def _settings_of(source: GitSource) -> Settings:
    """Settings that git does not hold, or that cannot be read, are the defaults."""

    def read(name: str) -> bytes | None:
        if source.blob_id(name) is None:
            return None
        return source.read(name)

    try:
        return settings_from(read)
    except InvalidInputError:
        return Settings()
