"""Unstaged edits that pre-commit or prek has put aside in a patch while our hook runs.

If we staged a change near one, the framework could not apply its patch again,
and all of the user's unstaged work would be stranded there.
"""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import IndexEntry, literal
from feedback_hooks.repo.processes import ancestor_process_ids, is_running
from feedback_hooks.repo.repository import Repository
from feedback_hooks.repo.root import Project
from feedback_hooks.runners.frameworks import follows_merge

# Each framework puts its process's ID in the name.
_PATCH_NAME = re.compile(r"patch\d+-(\d+)|\d+-(\d+)\.patch")
_FILE_IN_PATCH = re.compile(rb"(?m)^diff --git (.*?)\"?\r?$(?:\n(?:\w+ )+mode .*)*(?:\nindex (\w+))?")
_OLDEST_PATCH_SECONDS = 3600  # Process IDs come round again, above all in containers.


def with_hidden_edits(repository: Repository, entries: list[IndexEntry]) -> list[str]:
    """The paths among `entries` that have such edits."""
    ancestors = set(ancestor_process_ids())
    patches = _recent_patches(ancestors)
    hidden = []
    for entry in entries:
        if ancestors:
            is_in_patch = any(_old_blob(entry, patch) is not None for patch in patches)
        else:
            is_in_patch = any(_was_taken_from(repository, entry, patch) for patch in patches)
        if is_in_patch or _is_newer_than_commit(repository, entry.path):
            hidden.append(entry.path)
    return hidden


def is_hidden_now(project: Project, path: str) -> bool:
    """Whether a framework that is still running has put aside edits of this file, as seen from outside its hooks."""
    git_path = project.git_path(path)
    inputs.not_replayable()
    patches = [patch for patch in _recent_patches(set()) if is_running(_writer_of(patch))]
    if git_path is None or not patches:
        return False
    repository = project.require_repository()
    entries = repository.git.index_entries([literal(git_path)])
    return any(_was_taken_from(repository, entry, patch) for entry in entries for patch in patches)


def _writer_of(patch: Path) -> int:
    name = _PATCH_NAME.fullmatch(patch.name)
    assert name is not None
    return int(name[1] or name[2])


def _was_taken_from(repository: Repository, entry: IndexEntry, patch: Path) -> bool:
    """Whether a patch is this repository's: it starts from our blob, and our file was written after it."""
    old_blob = _old_blob(entry, patch)
    if old_blob is None or not entry.blob.startswith(old_blob):
        return False
    return _modified(repository.top / entry.path) >= _modified(patch)


def _is_newer_than_commit(repository: Repository, git_path: str) -> bool:
    """Whether the file was written after the commit began, as when a framework hides an edit. Unknown in a merge."""
    if follows_merge() or not repository.has("COMMIT_EDITMSG"):
        return False
    return _modified(repository.top / git_path) > _modified(repository.file("COMMIT_EDITMSG"))


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _patch_folders() -> list[Path]:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    pre_commit_home = Path(os.environ.get("PRE_COMMIT_HOME") or cache / "pre-commit")
    prek_home = Path(os.environ.get("PREK_HOME") or Path(os.environ.get("LOCALAPPDATA") or cache, "prek"))
    return [Path(os.path.expanduser(folder)) for folder in (pre_commit_home, prek_home / "patches")]


def _recent_patches(ancestors: set[int]) -> list[Path]:
    """The patches that one of our ancestors wrote; all of them if the ancestors are unknown."""
    oldest = time.time() - _OLDEST_PATCH_SECONDS
    patches = []
    for folder in _patch_folders():
        for path in folder.glob("*patch*"):
            if not _PATCH_NAME.fullmatch(path.name) or (ancestors and _writer_of(path) not in ancestors):
                continue
            if _modified(path) > oldest:
                patches.append(path)
    return patches


def _old_blob(entry: IndexEntry, patch: Path) -> str | None:
    """The abbreviated blob that the patch changes at the entry's path; None if it leaves that path alone."""
    with suppress(FileNotFoundError):  # Another repository's run may remove its own.
        for header, old_blob in _FILE_IN_PATCH.findall(patch.read_bytes()):
            # Git writes unusual names with C's escapes.
            header = header.decode("unicode_escape").encode("latin-1", "replace")
            if header.endswith(b"/" + os.fsencode(entry.path)):
                return str(old_blob, "ascii")
    return None
