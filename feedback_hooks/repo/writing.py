"""Locked, atomic writes that stay inside the work tree."""

import os
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from feedback_hooks.formats.diagnostics import EnvironmentFaultError, InvalidInputError, error
from feedback_hooks.formats.textfile import MARKDOWN_BYTES, TextFile
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project, refuse_bare_repository
from feedback_hooks.repo.sources import Source


def safe_target(project: Project, path: str) -> Path:
    """Where `path` really leads. A symlink may lead out of the work tree only if git does not track it."""
    inputs.not_replayable()
    full = project.absolute(path)
    real = inputs.real_path(full)
    repository = project.repository
    if repository is None or project.holds(real):
        return real
    for link in _links_on_the_way(full):
        if not project.holds(link):
            continue
        name = link.relative_to(repository.top).as_posix()
        if repository.git.index_entries([f":(literal,icase){name}"]):
            message = f"{name} is a tracked symlink that leads out of the work tree, so nothing was written"
            hint = f"Put a real file or folder there. If the link is your own, `git rm --cached {name}`."
            raise InvalidInputError(error("unsafe-path", message, hint, path))
    return real


def _links_on_the_way(path: Path) -> set[Path]:
    """Every symlink that is followed on the way to `path`, those in other links' targets included."""
    links: set[Path] = set()
    pending = [path]
    while pending:
        current = pending.pop()
        if not current.name:
            continue
        pending.append(current.parent)
        link = inputs.real_path(current.parent) / current.name
        if link not in links and link.is_symlink():
            links.add(link)
            pending.append(link.parent / link.readlink())
    return links


PRIVATE_FOLDER = ".feedback-hooks"
_LOCK_SECONDS = 60
_ATTEMPTS = 20
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.2, 0.4, 0.5, 0.5, 1.0)

Result = TypeVar("Result")


def update(
    project: Project,
    folder: str,
    plan: Callable[[Source], tuple[Result, Sequence[TextFile]]],
    dry_run: bool = False,
) -> Result:
    """Write the files that `plan` returns, in order. If one that it read has changed meanwhile, plan again."""
    source = Source(project)
    result, files = plan(source)
    if dry_run or not files:
        return result
    with locked(project, folder) as writer:
        for _ in range(_ATTEMPTS):
            is_current = all(source.still_stands(path) for path in source.seen)
            if is_current and writer.write(files, source):
                return result
            source = Source(project)
            result, files = plan(source)
    raise EnvironmentFaultError(error("busy", f"something keeps changing the files in {folder}", "Try again."))


class Writer:
    """Replaces files whole. Only `locked` makes one."""

    def __init__(self, project: Project, scratch: Path) -> None:
        self._project = project
        self._scratch = scratch

    def write(self, files: Sequence[TextFile], source: Source | None = None) -> bool:
        """Replace each file in turn; False, part way, if it no longer holds what `source` read.

        Every copy is made before the first replacement, so a full disk or a read-only file changes nothing.
        """
        copies: list[tuple[Path, Path]] = []
        try:
            for number, file in enumerate(files):
                target = safe_target(self._project, file.path)
                inputs.check_size(file.path, len(file.data or b""), MARKDOWN_BYTES)
                copy = self._copy_path(target, number)
                copies.append((copy, target))
                _write_copy(copy, target, file)
            for file, (copy, target) in zip(files, copies, strict=True):
                if source is None or file.path not in source.seen:
                    _with_retries(os.replace, copy, target)
                elif not _replace_if_unchanged(copy, target, source.seen[file.path]):
                    return False
        finally:
            for copy, _ in copies:
                with suppress(OSError):
                    copy.unlink()
        return True

    def delete(self, path: str) -> None:
        folder, _, name = path.rpartition("/")
        with suppress(FileNotFoundError):
            _with_retries(os.unlink, safe_target(self._project, folder) / name)

    def _copy_path(self, target: Path, number: int) -> Path:
        """In the ignored scratch folder, unless that is on another disk, where no rename could reach the target."""
        name = f".feedback-hooks-{number}.tmp"
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.parent.stat().st_dev == self._scratch.stat().st_dev:
            return self._scratch / name
        return target.parent / name


@contextmanager
def locked(project: Project, folder: str) -> Iterator[Writer]:
    """Hold `folder`'s lock. It lives in the folder, so that work trees which share the folder share it too."""
    private = make_private_folder(project, folder)
    with holding(safe_target(project, f"{folder}/{PRIVATE_FOLDER}/lock"), _LOCK_SECONDS):
        yield Writer(project, private)


@contextmanager
def holding(lock_file: Path, seconds: float) -> Iterator[None]:
    """Hold a lock, which the system frees if its holder dies."""
    import locket  # type: ignore[import-untyped]  # Most hooks write nothing.

    inputs.not_replayable()
    lock = locket.lock_file(lock_file, timeout=seconds, retry_period=0.005)
    try:
        lock.acquire()
    except locket.LockError:
        message = f"another feedback-hooks has held {lock_file} for {seconds:g} seconds"
        raise EnvironmentFaultError(error("busy", message, "Let it finish, or stop it, and try again.")) from None
    try:
        give_to_owner(lock_file, like=lock_file.parent)
        yield
    finally:
        lock.release()


def make_private_folder(project: Project, folder: str) -> Path:
    """The folder for our own files inside `folder`. It has a .gitignore of its own."""
    ignore_file = safe_target(project, f"{folder}/{PRIVATE_FOLDER}/.gitignore")
    refuse_bare_repository(project)
    make_folder(ignore_file.parent)
    if not ignore_file.is_file() or ignore_file.stat().st_size == 0:
        with ignore_file.open("ab") as file:
            file.write(b"*\n")
        give_to_owner(ignore_file, like=ignore_file.parent)
    return ignore_file.parent


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        give_to_owner(folder, like=folder.parent)


def replace_whole(target: Path, data: bytes, is_durable: bool, mode: int = 0o666) -> None:
    replace_in(target.parent, {target.name: data}, is_durable, mode)


def replace_in(folder: Path, data_by_name: Mapping[str, bytes], is_durable: bool, mode: int) -> None:
    """Write our own files so that a reader needs no lock. Durable ones have reached the disk on return."""
    inputs.not_replayable()
    make_folder(folder)
    copies = {name: folder / f".{os.urandom(6).hex()}.tmp" for name in data_by_name}
    try:
        for name, copy in copies.items():
            with open(copy, "xb", opener=partial(os.open, mode=mode)) as file:
                file.write(data_by_name[name])
            give_to_owner(copy, like=folder)
        for copy in copies.values() if is_durable else ():  # Once all are written, the disk takes many in one go.
            with open(copy, "r+b", buffering=0) as written:
                os.fsync(written.fileno())
        for name, copy in copies.items():
            _with_retries(os.replace, copy, folder / name)
    except OSError:
        for copy in copies.values():
            copy.unlink(missing_ok=True)
        raise
    if is_durable:
        _flush_folder(folder)


def rewrite(target: Path, data: bytes) -> None:
    """Write a file that may be someone else's, and keep it as private as it is."""
    mode = 0o666
    with suppress(FileNotFoundError):
        mode = stat.S_IMODE(target.stat().st_mode)
    replace_whole(target, data, is_durable=False, mode=mode)


def _flush_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot flush one.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _write_copy(copy: Path, target: Path, content: TextFile) -> None:
    is_new = not target.exists()
    if not is_new and _is_read_only(target):
        message = f"{content.path} is read-only, so nothing was written"
        raise EnvironmentFaultError(error("cannot-write", message, "Make it writable and try again."))
    try:
        copy.unlink(missing_ok=True)
        with copy.open("xb") as file:
            if is_new:
                give_to_owner(copy, like=target.parent)
            else:
                give_to_owner(copy, like=target)
                copy.chmod(stat.S_IMODE(target.stat().st_mode))
            file.write(content.data or b"")
            file.flush()
            os.fsync(file.fileno())
    except OSError as fault:
        message = f"{content.path} could not be written ({fault.strerror}), so nothing was changed"
        raise EnvironmentFaultError(error("cannot-write", message, "Mend that and try again.")) from fault


def _is_read_only(path: Path) -> bool:
    """Root may write any file, so the mode counts too."""
    anyone_may_write = path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    return not anyone_may_write or not os.access(path, os.W_OK)


def _replace_if_unchanged(copy: Path, target: Path, expected: bytes | None) -> bool:
    """An editor takes no lock. If it saves in place just as we rename, a second link lets us put its file back."""
    old = copy.with_name(f"{copy.name}.old")
    is_linked = False
    with suppress(OSError):  # Not every file system has links, and Windows may keep an earlier run's.
        old.unlink(missing_ok=True)
        os.link(target, old)
        is_linked = True
    try:
        if inputs.read_bytes(target) != expected:
            return False
        _with_retries(os.replace, copy, target)
        if not is_linked or inputs.read_bytes(old, str(target)) in (expected, None):
            return True
        _with_retries(os.replace, old, target)
        return False
    finally:
        with suppress(OSError):
            old.unlink()


def _with_retries(change: Callable[..., None], *paths: Path) -> None:
    """Windows refuses to replace or delete a file that another program has open, also when seen from WSL."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            change(*paths)
            return
        time.sleep(pause)
    try:
        change(*paths)
    except PermissionError as fault:  # It would name our copy, which means nothing to a person.
        cause = f"{fault.strerror}, perhaps because another program has it open"
        raise PermissionError(fault.errno, cause, str(paths[-1])) from fault


def give_to_owner(path: Path, like: Path) -> None:
    """What root writes in someone's repository, under sudo or from a container, must stay usable by them."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        with suppress(OSError):
            status = like.stat()
            os.chown(path, status.st_uid, status.st_gid)
