"""The versions of the channel that the guard compares: the index, or a commit."""

import posixpath
from collections.abc import Mapping
from functools import cached_property

from feedback_hooks.channel.files import FEEDBACK, HISTORY, STATE, Channel, guarded_paths
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.ledger.events import Event, event_key, event_name, threads_folder
from feedback_hooks.ledger.places import Place, is_ignored
from feedback_hooks.ledger.threads import read_event
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.settings import SETTINGS_FILES, Settings, settings_from
from feedback_hooks.repo.sources import GitSource, committed, staged


class Version(Place):
    """A place that knows the blob of each event file, and whether its own settings leave the guard on.

    STATE.md or HISTORY.md is read from disk if git ignores it. Any other file that git lacks does not exist.
    """

    def __init__(self, tracked: GitSource, folder: str, revision: str) -> None:
        project = tracked.project
        blobs = dict(tracked.blobs)
        for name in (FEEDBACK, STATE, HISTORY):
            git_path = project.git_path(f"{folder}/{name}") or ""
            is_on_disk = (
                git_path not in blobs and name != FEEDBACK and inputs.exists(project.absolute(f"{folder}/{name}"))
            )
            if not (is_on_disk and is_ignored(project, name)):
                blobs.setdefault(git_path, None)
        source = GitSource(project, blobs, lists_disk=False)
        super().__init__(revision, revision, Channel(source, folder), revision)
        self._blobs = blobs
        self.has_settings = any(map(tracked.blob_id, SETTINGS_FILES))
        self.guard = _settings_of(tracked).guard

    @cached_property
    def _event_blobs(self) -> dict[str, str]:
        """By the path below `threads/`, since the channel's folder may have moved."""
        prefix = f"{self.project.git_path(self.threads_folder)}/"
        below = {
            git_path.removeprefix(prefix): blob for git_path, blob in self._blobs.items() if git_path.startswith(prefix)
        }
        return {path: blob for path, blob in below.items() if blob}

    def event_files_unlike(self, other: "Version") -> list[str]:
        """The event files that `other` lacks, or has with other bytes, by their paths below `threads/`."""
        unlike = self._event_blobs.items() - other._event_blobs.items()
        return sorted(path for path, _ in unlike if event_key(self.path_of(path)))

    def has_event_file(self, path: str) -> bool:
        return path in self._event_blobs

    def path_of(self, event_file: str) -> str:
        return f"{threads_folder(self.channel.folder)}/{event_file}"

    def event_at(self, path: str) -> Event | None:
        """None if the file is damaged, or from a later release."""
        return read_event(self.reader_of(self.path_of(path)), posixpath.dirname(path), event_name(path))[0]


def head_and_index(project: Project, changes: Mapping[str, str | None]) -> tuple[Version, Version]:
    """`changes` has HEAD's blob for each path at which the two differ."""
    folder = project.settings.channel_dir
    index = staged(project, guarded_paths(folder))
    head = GitSource(project, {**index.blobs, **changes}, git_only=True)
    after = Version(index, folder, "")
    if _settings_of(head).channel_dir == folder or head.blob_id(f"{folder}/{FEEDBACK}"):
        return Version(head, folder, "HEAD"), after
    return version_at(project, "HEAD"), after


def version_at(project: Project, revision: str | None) -> Version:
    """A commit's channel, in the folder that its own settings name if it has none in ours."""
    folder = project.settings.channel_dir
    source = _committed(project, revision, folder)
    own_folder = _settings_of(source).channel_dir
    if own_folder != folder and source.blob_id(f"{folder}/{FEEDBACK}") is None:
        return Version(_committed(project, revision, own_folder), own_folder, revision or "none")
    return Version(source, folder, revision or "none")


def _committed(project: Project, revision: str | None, folder: str) -> GitSource:
    """Where there is no such commit, as before a root commit, there are no files."""
    source = None
    if revision:
        source = committed(project, revision, guarded_paths(folder))
    return source or GitSource(project, {}, git_only=True)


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
