"""The local store: JSON documents in git's common folder, shared by all work trees and never committed.

Agents' sandboxes often make that folder read-only. So a write says whether it worked, and never raises.
"""

import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.writing import give_to_owner

Document = dict[str, Any]

_FOLDER = "feedback-hooks/store"
# A hook would rather do without the store than hold up an agent. A person's command can wait.
_LOCK_SECONDS = 5
_PATIENT_LOCK_SECONDS = 60


class LocalStore(NamedTuple):
    """Documents have names such as `sessions/abc.json`."""

    folder: Path

    def read(self, name: str) -> Document:
        """An empty document if there is none, or if it is damaged."""
        try:
            document = json.loads(self.read_bytes(name) or b"{}")
        except (ValueError, RecursionError):
            return {}
        if not isinstance(document, dict):
            return {}
        return document

    def read_bytes(self, name: str) -> bytes | None:
        try:
            return inputs.read_bytes(self.folder / name)
        except (OSError, InvalidInputError):
            return None

    def names(self, folder: str) -> list[str]:
        try:
            names = inputs.list_folder(self.folder / folder)
        except OSError:
            return []
        return [name for name in names if not name.startswith(".")]

    def write(self, name: str, document: Document) -> bool:
        return self.write_bytes(name, json.dumps(document).encode())

    def write_bytes(self, name: str, data: bytes) -> bool:
        """Replace the document whole, so that a reader needs no lock."""
        inputs.not_replayable()
        target = self.folder / name
        copy = target.with_name(f".{os.getpid()}.tmp")
        try:
            _make_folder(target.parent)
            copy.write_bytes(data)
            give_to_owner(copy, like=target.parent)
            copy.replace(target)
        except OSError:
            with suppress(OSError):
                copy.unlink()
            return False
        return True

    def delete(self, name: str) -> None:
        inputs.not_replayable()
        with suppress(OSError):
            (self.folder / name).unlink()

    def update(self, name: str, change: Callable[[Document], Document | None]) -> bool:
        """Write what `change` makes of the document, under the lock. It returns None to leave it as it is."""
        with self.locked() as is_held:
            if not is_held:
                return False
            changed = change(self.read(name))
            return changed is None or self.write(name, changed)

    @contextmanager
    def locked(self, patient: bool = False) -> Iterator[bool]:
        """Hold the store's lock, and say whether that worked. One process may take it again while it holds it."""
        from filelock import FileLock

        inputs.not_replayable()
        seconds = _LOCK_SECONDS
        if patient:
            seconds = _PATIENT_LOCK_SECONDS
        lock_file = self.folder / ".lock"
        try:
            _make_folder(self.folder)
            lock = FileLock(lock_file, is_singleton=True)
            lock.acquire(timeout=seconds, poll_interval=0.005)
        except (OSError, NotImplementedError):  # A time-out is an OSError too.
            yield False
            return
        try:
            give_to_owner(lock_file, like=self.folder)
            yield True
        finally:
            lock.release()


def local_store(project: Project) -> LocalStore | None:
    """The store of this project's root. There is none outside git."""
    if project.repository is None:
        return None
    folder = _FOLDER
    if project.git_prefix:  # One repository may hold several roots.
        folder += f"-{_short_hash(project.git_prefix)}"
    return LocalStore(project.repository.common_dir / folder)


def tree_id(project: Project) -> str:
    """What the store calls this work tree. It stays the same when the tree moves, or switches branch."""
    repository = project.repository
    if repository is None or repository.git_dir == repository.common_dir:
        return "main"
    return _short_hash(repository.git_dir.name)


def _short_hash(text: str) -> str:
    return f"{zlib.crc32(os.fsencode(text)):08x}"


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        give_to_owner(folder, like=folder.parent)
