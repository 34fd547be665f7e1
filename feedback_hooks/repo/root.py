"""The project: a root folder, its settings, and the git repository around it."""

from __future__ import annotations

import os

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.repo.repository import Repository
from feedback_hooks.repo.settings import DEFAULT_CHANNEL_DIR, Settings, settings_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    StrPath = str | os.PathLike[str]


def find_root(start: str) -> str:
    """The nearest folder upwards that holds the channel, `.git` or the settings; else `start`."""
    folder = start
    while not (
        os.path.isdir(os.path.join(folder, DEFAULT_CHANNEL_DIR))
        or os.path.exists(os.path.join(folder, ".git"))
        or settings_file(folder)
    ):
        folder, child = os.path.dirname(folder), folder
        if folder == child:
            return start
    return folder


class Project:
    """Paths are passed around relative to `root`, with forward slashes, as diagnostics show them."""

    def __init__(self, root: StrPath | None = None, must_exist: bool = True) -> None:
        self.root = os.path.realpath(find_root(os.getcwd()) if root is None else root)
        if must_exist and not os.path.isdir(self.root):
            raise InvalidInputError(error("usage", f"{root} is not a folder", "Check the repository's root."))
        self.settings = Settings(self.root)
        self.repository = Repository.find(self.root)

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def relative(self, path: StrPath) -> str:
        """A path that someone gave: relative to the current folder or, where only that can be meant, the root."""
        here, at_root = os.path.abspath(path), self.absolute(os.fspath(path))
        existing = (each for each in (here, at_root) if os.path.lexists(each))
        full = next(existing, at_root if os.path.isdir(os.path.dirname(at_root)) else here)
        if not _inside(full, self.root):  # It may still lead there, through a symlink above the root.
            full = os.path.join(os.path.realpath(os.path.dirname(full)), os.path.basename(full))
        return _relative(full, self.root) if _inside(full, self.root) else full.replace(os.sep, "/")

    def git_path(self, path: str) -> str | None:
        """What git calls the file that `path` leads to; None outside a repository's work tree."""
        real = os.path.realpath(self.absolute(path))
        if self.repository and _inside(real, self.repository.top):
            return _relative(real, self.repository.top)
        return None

    @property
    def git_prefix(self) -> str:
        """What git puts before a path that is relative to the root: empty, or a folder and a slash."""
        return f"{self.git_path('.') or '.'}/".removeprefix("./")

    def require_repository(self) -> Repository:
        if self.repository is None:
            raise InvalidInputError(error("not-a-repository", f"{self.root} is not in git", "Run `git init` first."))
        return self.repository

    @property
    def plan_dir(self) -> str:
        pattern = self.settings.plan_dir
        if "{branch}" not in pattern:
            return pattern
        branch = self.repository.branch() if self.repository else "HEAD"
        safe = "".join(each if each.isascii() and (each.isalnum() or each in "_-") else "-" for each in branch)
        return pattern.replace("{branch}", safe)

    def holds(self, real_path: str) -> bool:
        """Whether a path without symlinks is in the work tree, and not among git's own files."""
        top = self.repository.top if self.repository else self.root
        return _inside(real_path, top) and ".git" not in _relative(real_path, top).lower().split("/")


def _inside(path: str, folder: str) -> bool:
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


def _relative(path: str, folder: str) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")
