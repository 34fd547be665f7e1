"""The raw looks at the world that a run notes and a replay repeats.

A replay loads this module, so it imports only what the interpreter has loaded already. Other code uses `inputs`.
"""

import os
import stat
import time

from feedback_hooks.repo.cache import fingerprint

FILE = "file"
FOLDER = "folder"
SPECIAL = "special"

_LONGEST_HEAD_FILE = 4096
_LONGEST_STAMP_FILE = 65_536
_LONGEST_NUMBER = 100
_DEEPEST = 50
_COARSEST_CLOCK_SECONDS = 2  # That of FAT.


def kind(path: str) -> str | None:
    """FILE, FOLDER or SPECIAL, through any symlink; None if nothing can be found there."""
    try:
        mode = os.stat(path).st_mode
    except (OSError, ValueError):
        return None
    if stat.S_ISREG(mode):
        return FILE
    if stat.S_ISDIR(mode):
        return FOLDER
    return SPECIAL


def contents(path: str, limit: int) -> bytes | int | str | None:
    """The file's bytes; its size if that is past `limit`; SPECIAL if it is not a regular file; None if it is absent."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would hang the commit.
            return SPECIAL
        if status.st_size > limit:
            return status.st_size
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def symbolic_ref(path: str) -> str | None:
    """The ref that a HEAD file names. A detached HEAD gives None, so that its commit's id is not noted."""
    if os.path.islink(path):  # With core.preferSymlinkRefs.
        return os.readlink(path)
    data = contents(path, _LONGEST_HEAD_FILE)
    if isinstance(data, bytes) and data.startswith(b"ref:"):
        return os.fsdecode(data.removeprefix(b"ref:").strip())
    return None


def listing(path: str) -> list[str]:
    try:
        return sorted(os.listdir(path))
    except (FileNotFoundError, NotADirectoryError):
        return []


def folder_stamp(path: str) -> tuple[int, int] | None:
    """A value that changes whenever a name in the folder does; None if it changed too lately to be sure of that."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    if time.time() - status.st_mtime < _COARSEST_CLOCK_SECONDS:
        return None
    return status.st_ino, status.st_mtime_ns


def stamp(paths: tuple[str, ...]) -> str:
    """A value that changes whenever one of these files does, or a name in one of these folders."""
    found: list[object] = []
    for path in paths:
        try:
            status = os.lstat(path)
            found.append((status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        except OSError:
            found.append(None)
    return fingerprint(found).hex()


def holds_stamp(file: str, paths: tuple[str, ...]) -> bool:
    data = contents(file, _LONGEST_STAMP_FILE)
    return isinstance(data, bytes) and stamp(paths).encode() in data


def is_past(seconds: float) -> bool:
    return time.time() >= seconds


def is_newer_than(path: str, seconds: float) -> bool:
    try:
        return 0 <= time.time() - os.stat(path).st_mtime < seconds
    except OSError:
        return False


def is_symlink(path: str) -> bool:
    return os.path.islink(path)


def is_executable(path: str) -> bool:
    return os.access(path, os.X_OK)


def real_path(path: str) -> str:
    return os.path.realpath(path)


def variable(name: str) -> str | None:
    return os.environ.get(name)


def variable_names(prefix: str) -> list[str]:
    return sorted(name for name in os.environ if name.startswith(prefix))


def touch(path: str) -> None:
    """Set the file's time to now, making it if need be. Agents' sandboxes often forbid that, which is no fault."""
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab"):
            os.utime(path)
    except OSError:
        return


def log_time(path: str, words: str) -> None:
    """Add a line to a file: the time, and then `words`."""
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab") as file:
            file.write(f"{time.time():.6f} {words}\n".encode())
    except OSError:
        return


def remove(path: str) -> None:
    """Delete a file, if that is allowed."""
    try:
        os.unlink(path)
    except OSError:
        return


def event_from(data: bytes) -> object:
    """A client's JSON. A model wrote part of it, and nothing in that part may keep the rest from being read."""
    import json
    import re

    text = data.decode("utf-8-sig", errors="replace")
    decoder = json.JSONDecoder(parse_int=lambda digits: int(digits[:_LONGEST_NUMBER]), strict=False)
    try:
        return decoder.decode(text)
    except RecursionError:
        depth, shallow = 0, []
        for token in re.findall(r'"(?:[^"\\]|\\.)*"?|[][{}]|[^][{}"]+', text):
            depth += token in ("[", "{")
            if depth < _DEEPEST:
                shallow.append(token)
            elif depth == _DEEPEST and token in ("[", "{"):
                shallow.append("null")
            depth -= token in ("]", "}")
        return decoder.decode("".join(shallow))


def event_is_object(event: object) -> bool:
    return isinstance(event, dict)


def event_field(event: object, *keys: str) -> object:
    value = event
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def event_has(event: object, *keys: str) -> bool:
    return event_field(event, *keys) is not None


def event_field_is(event: object, key: str, value: object) -> bool:
    return event_field(event, key) == value


def event_field_has(event: object, key: str, words: str) -> bool:
    value = event_field(event, key)
    return isinstance(value, str) and words in value
