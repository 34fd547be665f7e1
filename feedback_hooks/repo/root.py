"""The project: a root folder, its settings, and the git repository around it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import EnvironmentFaultError, InvalidInputError, error
from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import Git
from feedback_hooks.repo.repository import DETACHED, Repository, find_repository
from feedback_hooks.repo.settings import (
    DEFAULT_CHANNEL_DIR,
    SETTINGS_FILES,
    Settings,
    has_settings,
    read_settings,
    settings_from,
)

StrPath = inputs.StrPath


def as_list(given: StrPath | int | Iterable[StrPath | int]) -> list[str]:
    """An argument of the API. A lone string is one item: iterated, `questions="Why?"` would ask four."""
    if isinstance(given, str | os.PathLike | int):
        return [str(given)]
    return [str(item) for item in given]


class Project(NamedTuple):
    """Paths are passed around relative to `root`, with forward slashes, as diagnostics show them."""

    root: Path
    settings: Settings
    repository: Repository | None

    def absolute(self, path: StrPath) -> Path:
        return _normalised(self.root / path)

    def relative(self, path: StrPath) -> str:
        """A path that someone gave: relative to the current folder or, where only that can be meant, the root."""
        full = self._meant_by(path)
        if not full.is_relative_to(self.root):  # It may still lead there, through a symlink above the root.
            full = inputs.real_path(full.parent) / full.name
        if full.is_relative_to(self.root):
            return full.relative_to(self.root).as_posix()
        return full.as_posix()

    def _meant_by(self, path: StrPath) -> Path:
        from_here = _normalised(inputs.current_folder() / path)
        from_root = self.absolute(path)
        for candidate in (from_here, from_root):
            if inputs.exists(candidate) or inputs.is_symlink(candidate):
                return candidate
        if inputs.is_dir(from_root.parent):
            return from_root
        return from_here

    def git_path(self, path: str) -> str | None:
        """What git calls the file that `path` leads to; None outside a repository's work tree."""
        if self.repository is None:
            return None
        try:
            return inputs.real_path(self.absolute(path)).relative_to(self.repository.top).as_posix()
        except ValueError:
            return None

    @property
    def git_prefix(self) -> str:
        """What git puts before a path that is relative to the root: empty, or a folder and a slash."""
        if self.repository and self.root == self.repository.top:
            return ""
        folder = self.git_path(".")
        if folder in (None, "."):
            return ""
        return f"{folder}/"

    def require_repository(self) -> Repository:
        if self.repository is None:
            raise InvalidInputError(error("not-a-repository", f"{self.root} is not in git", "Run `git init` first."))
        return self.repository

    @property
    def plan_dir(self) -> str:
        pattern = self.settings.plan_dir
        if "{branch}" not in pattern:
            return pattern
        branch = DETACHED
        if self.repository:
            branch = self.repository.branch()
        folder = pattern.replace("{branch}", re.sub(r"[^A-Za-z0-9_-]", "-", branch))
        # envoy counts in UTF-16, so it writes two dashes for a character such as an emoji.
        envoys_branch = re.sub("[\U00010000-\U0010ffff]", "--", branch)
        envoys_folder = pattern.replace("{branch}", re.sub(r"[^A-Za-z0-9_-]", "-", envoys_branch))
        if envoys_folder == folder or inputs.is_dir(self.absolute(folder)):
            return folder
        if inputs.is_dir(self.absolute(envoys_folder)):
            return envoys_folder
        return folder

    def holds(self, real_path: Path) -> bool:
        """Whether a path without symlinks is in the work tree, and not among git's own files."""
        top = self.root
        if self.repository:
            top = self.repository.top
            if real_path.is_relative_to(self.repository.common_dir) and self.repository.common_dir.is_relative_to(top):
                return False
        if not real_path.is_relative_to(top):
            return False
        return all(part.lower() != ".git" for part in real_path.relative_to(top).parts)


def open_project(root: StrPath | None = None, must_exist: bool = True) -> Project:
    """The project at `root`, or the one around the current folder."""
    if root is None:
        folder = find_root(inputs.current_folder())
    else:
        folder = inputs.real_path(root)
    if must_exist and not inputs.is_dir(folder):
        raise InvalidInputError(error("usage", f"{root} is not a folder", "Give --repo-root a folder that exists."))
    repository = find_repository(folder)
    if repository and not inputs.is_dir(folder / DEFAULT_CHANNEL_DIR) and not has_settings(folder):
        return Project(folder, _settings_left_out(folder, repository), repository)
    return Project(folder, read_settings(folder), repository)


def refuse_bare_repository(project: Project) -> None:
    """No agent works in that folder, so it has no feedback, and none that is written there would be read."""
    if inputs.is_dir(project.absolute(project.settings.channel_dir)):
        return
    is_bare = False
    with suppress(EnvironmentFaultError):  # Git need not be installed.
        is_bare = Git(project.root).attempt("rev-parse", "--is-bare-repository") == "true"
    if is_bare:
        message = f"{project.root} is in a bare repository, and not in a work tree"
        hint = "Run this in one of the folders that `git worktree list` shows."
        raise InvalidInputError(error("bare-repository", message, hint))


def _settings_left_out(root: Path, repository: Repository) -> Settings:
    """A sparse checkout may leave out the settings, which say where the channel is. Without one, these are defaults."""
    git_paths = {name: (root / name).relative_to(repository.top).as_posix() for name in SETTINGS_FILES}
    blobs = repository.left_out_files(list(git_paths.values()))

    def read(name: str) -> bytes | None:
        path = git_paths[name]
        if path not in blobs:
            return None
        return repository.git.file_at(blobs[path], path)

    return settings_from(read)


def find_root(start: StrPath) -> Path:
    """The nearest folder upwards that holds the channel or the settings, or is a work tree's top; else `start`."""
    first = inputs.real_path(start)
    repository = find_repository(first)
    for folder in (first, *first.parents):
        if repository and folder == repository.top:
            return folder
        if inputs.is_dir(folder / DEFAULT_CHANNEL_DIR) or has_settings(folder):
            return folder
    return first


def _normalised(path: Path) -> Path:
    """Without `..`, which pathlib keeps."""
    if ".." in path.parts:
        return Path(os.path.normpath(path))
    return path
