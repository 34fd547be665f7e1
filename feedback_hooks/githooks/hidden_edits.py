"""Unstaged edits that pre-commit or prek has put aside while our hook runs.

If we staged a change near one, the framework could not apply its patch again,
and all of the user's unstaged work would be stranded in that patch.
"""

from __future__ import annotations

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress

from feedback_hooks.repo.repository import Repository

_PATCH_NAME = re.compile(r"patch\d+-(\d+)|\d+-(\d+)\.patch")
_OLDEST_OWN_PATCH_SECONDS = 3600  # Process IDs come round again, above all in containers.
_OLDEST_UNATTRIBUTED_PATCH_SECONDS = 300


def with_hidden_edits(repository: Repository, git_paths: list[str]) -> list[str]:
    if os.environ.get("PRE_COMMIT") != "1":
        return []
    headers = [header for patch in _patches_of_this_run() for header in _diff_headers(patch)]
    return [
        path
        for path in git_paths
        if any(header.endswith(b"/" + os.fsencode(path)) for header in headers) or _was_rewritten(repository, path)
    ]


def _was_rewritten(repository: Repository, git_path: str) -> bool:
    """Hiding an edit writes the file. A merge does too, and leaves no COMMIT_EDITMSG to compare with."""
    if "PRE_COMMIT_IS_SQUASH_MERGE" in os.environ or not repository.has("COMMIT_EDITMSG"):
        return False
    paths = os.path.join(repository.top, git_path), repository.file("COMMIT_EDITMSG")
    return os.path.exists(paths[0]) and os.stat(paths[0]).st_mtime_ns > os.stat(paths[1]).st_mtime_ns


def _patch_folders() -> list[str]:
    env = os.environ
    cache = env.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    prek_home = env.get("PREK_HOME") or os.path.join(env.get("LOCALAPPDATA") or cache, "prek")
    pre_commit_home = env.get("PRE_COMMIT_HOME") or os.path.join(cache, "pre-commit")
    return [pre_commit_home, os.path.join(os.path.expanduser(prek_home), "patches")]


def _patches_of_this_run() -> Iterator[str]:
    ancestors = _ancestors()
    oldest = time.time() - (_OLDEST_OWN_PATCH_SECONDS if ancestors else _OLDEST_UNATTRIBUTED_PATCH_SECONDS)
    for folder in _patch_folders():
        with suppress(OSError):
            for entry in os.scandir(folder):
                name = _PATCH_NAME.fullmatch(entry.name)
                if name and (not ancestors or int(name[1] or name[2]) in ancestors) and entry.stat().st_mtime > oldest:
                    yield entry.path


def _diff_headers(patch: str) -> list[bytes]:
    with open(patch, "rb") as file:
        headers = [line.rstrip(b'\r\n"') for line in file if line.startswith(b"diff --git ")]
    # Git writes unusual names with C's escapes.
    return [header.decode("unicode_escape").encode("latin-1", "replace") for header in headers]


def _ancestors() -> set[int]:
    """Empty where the system will not say, as on Windows."""
    found: set[int] = set()
    with suppress(OSError, ValueError, IndexError):
        process = os.getppid() if os.name == "posix" else 0
        while process > 0 and process not in found:
            parent = _parent_of(process)
            found.add(process)
            process = parent
    return found


def _parent_of(process: int) -> int:
    if os.path.exists("/proc/self/stat"):
        with open(f"/proc/{process}/stat", "rb") as file:
            return int(file.read().rpartition(b")")[2].split()[1])
    return int(subprocess.run(["ps", "-o", "ppid=", "-p", str(process)], capture_output=True, check=False).stdout)
