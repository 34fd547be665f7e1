"""Locked, atomic writes."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Protocol, TypeVar

from feedback_hooks.formats.diagnostics import EnvironmentFaultError, error
from feedback_hooks.formats.limits import MARKDOWN_BYTES
from feedback_hooks.repo.reading import check_size, read_bytes
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.symlinks import safe_target

PRIVATE_FOLDER = ".feedback-hooks"
_LOCK_SECONDS = 60
_ATTEMPTS = 20

Result = TypeVar("Result")


class NewContent(Protocol):
    path: str
    data: bytes | None


def update(
    project: Project,
    folder: str,
    plan: Callable[[Source], tuple[Result, Sequence[NewContent]]],
    dry_run: bool = False,
) -> Result:
    """Write the files that `plan` returns, in order. If one that it read has changed meanwhile, plan again."""
    source = Source(project)
    result, files = plan(source)
    if dry_run or not files:
        return result
    with locked(project, folder) as writer:
        for _ in range(_ATTEMPTS):
            if all(map(source.still_stands, source.seen)) and writer.write(files, source):
                return result
            source = Source(project)
            result, files = plan(source)
    raise EnvironmentFaultError(error("busy", f"something keeps changing the files in {folder}", "Try again."))


@contextmanager
def locked(project: Project, folder: str) -> Iterator[Writer]:
    """Hold `folder`'s lock. The system frees it if the holder dies.

    It lives in the folder, where work trees that share the folder share it, under a .gitignore of its own.
    """
    from filelock import FileLock, Timeout

    private = f"{folder}/{PRIVATE_FOLDER}"
    ignore, lock_path = (safe_target(project, f"{private}/{name}") for name in (".gitignore", "lock"))
    os.makedirs(os.path.dirname(ignore), exist_ok=True)
    if not os.path.isfile(ignore) or not os.path.getsize(ignore):
        with open(ignore, "ab") as file:
            file.write(b"*\n")
    lock = FileLock(lock_path)
    try:
        lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.02)
    except Timeout:
        message = f"another feedback-hooks has held {private}/lock for {_LOCK_SECONDS} seconds"
        raise EnvironmentFaultError(error("busy", message, "Let it finish, or stop it, and try again.")) from None
    try:
        for path in (os.path.dirname(ignore), ignore, lock_path):
            _give_to_owner(path, os.stat(project.absolute(folder)))
        yield Writer(project, os.path.dirname(ignore))
    finally:
        lock.release()


class Writer:
    """Replaces files whole. Only `locked` makes one."""

    def __init__(self, project: Project, scratch: str) -> None:
        self._project = project
        self._scratch = scratch

    def write(self, files: Sequence[NewContent], source: Source | None = None) -> bool:
        """Replace each file in turn; False, part way, if it no longer holds what `source` read.

        Every copy is made before the first replacement, so a full disk or a read-only file changes nothing.
        """
        copies: list[tuple[str, str]] = []
        try:
            for number, file in enumerate(files):
                target = safe_target(self._project, file.path)
                check_size(file.path, len(file.data or b""), MARKDOWN_BYTES)
                copies.append((self._copy_path(target, number), target))
                _write_copy(*copies[-1], file)
            for file, (copy, target) in zip(files, copies, strict=True):
                if source is None or file.path not in source.seen:
                    _patiently(os.replace, copy, target)
                elif not _replace_if_unchanged(copy, target, source.seen[file.path]):
                    return False
        finally:
            for copy, _ in copies:
                with suppress(OSError):
                    os.unlink(copy)
        return True

    def delete(self, path: str) -> None:
        folder, _, name = path.rpartition("/")
        with suppress(FileNotFoundError):
            _patiently(os.unlink, os.path.join(safe_target(self._project, folder), name))

    def _copy_path(self, target: str, number: int) -> str:
        folder = os.path.dirname(target)
        os.makedirs(folder, exist_ok=True)
        same_disk = os.stat(folder).st_dev == os.stat(self._scratch).st_dev
        return os.path.join(self._scratch if same_disk else folder, f".feedback-hooks-{number}.tmp")


def _write_copy(copy: str, target: str, content: NewContent) -> None:
    old = os.stat(target) if os.path.exists(target) else None
    if old and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):
        message = f"{content.path} is read-only, so nothing was written"
        raise EnvironmentFaultError(error("cannot-write", message, "Make it writable and try again."))
    try:
        with suppress(FileNotFoundError):
            os.unlink(copy)
        with open(copy, "xb") as file:
            _give_to_owner(copy, old or os.stat(os.path.dirname(target)))
            if old:
                os.chmod(copy, stat.S_IMODE(old.st_mode))
            file.write(content.data or b"")
            file.flush()
            os.fsync(file.fileno())
    except OSError as fault:
        message = f"{content.path} could not be written ({fault.strerror}), so nothing was"
        raise EnvironmentFaultError(error("cannot-write", message, "Mend that and try again.")) from fault


def _replace_if_unchanged(copy: str, target: str, expected: bytes | None) -> bool:
    """An editor takes no lock. If it saves in place just as we rename, a second link lets us put its file back."""
    old = f"{copy}.old"
    with suppress(OSError):
        os.unlink(old)
    with suppress(OSError):  # Not every file system has links.
        os.link(target, old)
    try:
        if read_bytes(target, target, MARKDOWN_BYTES) != expected:
            return False
        _patiently(os.replace, copy, target)
        if read_bytes(old, target, MARKDOWN_BYTES) in (expected, None):
            return True
        _patiently(os.replace, old, target)
        return False
    finally:
        with suppress(OSError):
            os.unlink(old)


def _patiently(change: Callable[..., None], *paths: str) -> None:
    """Windows refuses to replace or delete a file while a virus scanner or another reader has it open."""
    for pause in (0.01, 0.05, 0.2, 0.5) if os.name == "nt" else ():  # pragma: no cover
        with suppress(PermissionError):
            return change(*paths)
        time.sleep(pause)
    return change(*paths)


def _give_to_owner(path: str, model: os.stat_result) -> None:
    """What root writes in someone's repository, under sudo or from a container, must stay usable by them."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        with suppress(OSError):
            os.chown(path, model.st_uid, model.st_gid)
