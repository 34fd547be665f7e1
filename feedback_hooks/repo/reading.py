"""Reading a file from disk, within a size limit."""

from __future__ import annotations

import os
import stat

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.limits import MIB


def check_size(path: str, size: int, limit: int) -> None:
    if size > limit:
        message = f"the file is larger than the limit of {limit // MIB} MiB"
        raise InvalidInputError(error("too-large", message, "Move some of it to another file.", path))


def read_bytes(full_path: str, shown_path: str, limit: int) -> bytes | None:
    """The file's bytes, or None if there is no such file."""
    try:
        status = os.stat(full_path)
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would hang the commit.
            hint = "Give the path of a text file."
            raise InvalidInputError(error("unreadable", "this is not a regular file", hint, shown_path))
        check_size(shown_path, status.st_size, limit)
        with open(full_path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
