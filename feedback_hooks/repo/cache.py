"""Files in git's folder that only save time. One that is missing, damaged or from another installation is ignored.

A replay loads this module, so it imports next to nothing.
"""

import marshal
import os
import sys
import zlib

import feedback_hooks.schemas  # type: ignore[import-not-found]

FOLDER_NAME = "feedback-hooks-cache"
_MOST_FILES = 64
_LARGEST_FILE = 8 * 1024 * 1024
_CHECKSUM_BYTES = 12
# Later versions of marshal's format depend on reference counts, so equal values could give different bytes.
_MARSHAL_VERSION = 2


class Cache:
    """`installation` tells this copy of the package from any other."""

    def __init__(self, folder: str, installation: bytes) -> None:
        self._folder = folder
        self._installation = installation

    def load(self, name: str) -> object:
        """What was saved under `name`, or None."""
        try:
            with open(os.path.join(self._folder, name), "rb", buffering=0) as file:
                status = os.fstat(file.fileno())
                if not _is_ours(status) or status.st_size > _LARGEST_FILE:
                    return None
                data = file.read()
        except OSError:
            return None
        header_size = 2 * _CHECKSUM_BYTES
        body = data[header_size:]
        if data[:header_size] != self._installation + checksum(body):
            return None
        return marshal.loads(body)

    def save(self, name: str, value: object) -> None:
        """`value` is made of built-in types alone."""
        body = marshal.dumps(value)  # type: ignore[arg-type]
        path = os.path.join(self._folder, name)
        copy = f"{path}.{os.getpid()}"
        try:
            if not os.path.exists(path):
                self._make_room()
            with open(copy, "wb", opener=_open_privately) as file:
                file.write(self._installation + checksum(body) + body)
            os.replace(copy, path)
        except OSError:  # Agents' sandboxes often make git's folder read-only.
            return

    def _make_room(self) -> None:
        if not os.path.isdir(self._folder):
            os.mkdir(self._folder)
        files = sorted(os.scandir(self._folder), key=lambda file: file.stat().st_mtime_ns, reverse=True)
        for file in files[_MOST_FILES - 1 :]:
            os.unlink(file)


def _open_privately(path: str, flags: int) -> int:
    """What is cached may quote a file that others cannot read."""
    return os.open(path, flags, 0o600)


def checksum(data: bytes) -> bytes:
    """It guards against accidents, not forgery. hashlib would add a fifth to the time of a replay."""
    parts = (len(data), zlib.crc32(data), zlib.adler32(data))
    return b"".join(part.to_bytes(4, "big") for part in parts)


def fingerprint(value: object) -> bytes:
    """The checksum of a value that is made of built-in types."""
    return checksum(marshal.dumps(value, _MARSHAL_VERSION))  # type: ignore[arg-type]


def open_cache(start: str) -> Cache | None:
    """The cache of the work tree around `start`. There is none outside git, or in someone else's repository."""
    if os.environ.get("FEEDBACK_HOOKS_NO_CACHE", "0") not in ("", "0"):
        return None
    try:
        git_dir = os.environ.get("GIT_DIR") or _find_git_dir(os.path.join(os.getcwd(), start))
        if git_dir is None or not _is_ours(os.stat(git_dir)):
            return None
        return Cache(os.path.join(git_dir, FOLDER_NAME), _installation())
    except (OSError, ValueError):
        return None


def _find_git_dir(start: str) -> str | None:
    """A wrong guess can only put the cache in a less useful place, since nothing in it depends on where it is."""
    folder = os.path.abspath(start)
    while True:
        git_dir = os.path.join(folder, ".git")
        if os.path.isfile(git_dir):
            with open(git_dir, "rb") as link:
                git_dir = os.path.join(folder, os.fsdecode(link.readline().removeprefix(b"gitdir:").strip()))
        if os.path.isfile(os.path.join(git_dir, "HEAD")):
            return git_dir
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def _is_ours(status: os.stat_result) -> bool:
    """Python tells no file's owner on Windows."""
    return sys.platform == "win32" or status.st_uid == os.geteuid()


def _installation() -> bytes:
    """A fingerprint that changes with the interpreter, and with any of the package's modules or schemas."""
    facts: list[object] = [sys.version, sys.getfilesystemencoding()]
    folders = [*feedback_hooks.__path__, *feedback_hooks.schemas.__path__]
    while folders:
        for file in os.scandir(folders.pop()):
            if file.name.endswith((".py", ".json")):
                status = file.stat()
                facts.append((file.path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            elif file.name != "__pycache__" and file.is_dir():
                folders.append(file.path)
    return fingerprint(facts)
