"""Where files are read from: the disk, the index or a commit."""

from __future__ import annotations

import os

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.limits import MARKDOWN_BYTES
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import quoted
from feedback_hooks.repo.reading import check_size, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from feedback_hooks.repo.root import Project


class Source:
    """The files on disk. It remembers what it read, so that a writer can tell whether that still stands."""

    def __init__(self, project: Project, assumed: Mapping[str, bytes | None] | None = None) -> None:
        self.project = project
        self.seen = dict(assumed or {})

    def read(self, path: str, limit: int = MARKDOWN_BYTES) -> bytes | None:
        if path not in self.seen:
            self.seen[path] = read_bytes(self.project.absolute(path), path, limit)
        return self.seen[path]

    def text_file(self, path: str, limit: int = MARKDOWN_BYTES) -> TextFile:
        return TextFile(path, self.read(path, limit))

    def still_stands(self, path: str) -> bool:
        return read_bytes(self.project.absolute(path), path, MARKDOWN_BYTES) == self.seen[path]

    def names_in(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(self.project.absolute(folder)))
        except (FileNotFoundError, NotADirectoryError):
            return []


class GitSource(Source):
    """Tracked files as git holds them; ignored and untracked ones from disk.

    `blobs` maps git's paths to objects. `on_disk` does so for the files whose copy on disk git knows to be the same.
    """

    def __init__(self, project: Project, blobs: dict[str, str | None], on_disk: dict[str, str] | None = None) -> None:
        super().__init__(project)
        self.blobs = blobs
        self.on_disk = on_disk or {}

    def blob_id(self, path: str) -> str | None:
        return self.blobs.get(self.project.git_path(path) or "")

    def read(self, path: str, limit: int = MARKDOWN_BYTES) -> bytes | None:
        name = self.project.git_path(path) or ""
        blob = self.blobs.get(name)
        if name not in self.blobs or (blob and blob == self.on_disk.get(name)):
            return super().read(path, limit)
        if blob is None:
            return None
        git = self.project.require_repository().git
        check_size(path, int(git.text("cat-file", "-s", blob)), limit)
        # With its filters, so that line ends, git-crypt and Git LFS read as they do on disk.
        return git.output("cat-file", "--filters", f"--path={name}", blob)

    def names_in(self, folder: str) -> list[str]:
        prefix = f"{self.project.git_path(folder)}/"
        tracked = {path.removeprefix(prefix): blob for path, blob in self.blobs.items() if path.startswith(prefix)}
        return sorted(name for name in {*tracked, *super().names_in(folder)} if tracked.get(name, True))


def literal_pathspecs(project: Project, paths: list[str]) -> list[str]:
    return [f":(literal){name}" for name in map(project.git_path, paths) if name]


def staged(project: Project, paths: list[str], patterns: list[str] | None = None) -> GitSource:
    """What a commit would hold under `paths` and git's `patterns`. Git honours GIT_INDEX_FILE."""
    source = GitSource(project, {})
    pathspecs = literal_pathspecs(project, paths) + (patterns or [])
    if project.repository and pathspecs:
        # Each file is listed with the tag H, and once more with another if the disk may differ.
        for record in project.repository.list_files("--stage", "--cached", "--modified", "-v", "--", *pathspecs):
            details, path = record.split("\t", 1)
            tag, mode, blob, stage = details.split()
            if stage == "0" and mode.startswith("100"):
                source.blobs[path] = blob
                source.on_disk[path] = blob if tag == "H" else ""
    return source


def at_revision(project: Project, revision: str, paths: list[str]) -> GitSource:
    """What `revision` holds under `paths`. A file that is tracked now but absent there does not exist."""
    git = project.require_repository().git
    commit = git.commit_id(revision)
    if commit is None:
        hint = "Name a commit, branch or tag that this clone has."
        raise InvalidInputError(error("usage", f"{quoted(revision)} is not a commit", hint))
    index = staged(project, paths)
    blobs: dict[str, str | None] = dict.fromkeys(index.blobs)
    if pathspecs := literal_pathspecs(project, paths):
        for record in git.records("ls-tree", "-r", commit, "--", *pathspecs):
            details, path = record.split("\t", 1)
            mode, _, blob = details.split()
            if mode.startswith("100"):
                blobs[path] = blob
    return GitSource(project, blobs, index.on_disk)
