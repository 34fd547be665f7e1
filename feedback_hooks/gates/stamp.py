"""The comment that says when a gate was opened.

An editor's buffer, `git stash` or a checkout can put an answered gate back over a newer one of the same name.
For a retest the two ask the same, so only this line tells them apart.
"""

from __future__ import annotations

import re
from datetime import datetime, timezone

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo.writing import PRIVATE_FOLDER

STAMP = re.compile(r"# Opened at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}) UTC\.")


def stamp_line() -> str:
    return f"# Opened at {datetime.now(timezone.utc):%Y-%m-%d %H:%M:%S.%f} UTC."


def opened_at(file: TextFile) -> str:
    """Empty if another tool wrote the gate, or the person has deleted the line."""
    found = STAMP.search(file.text)
    return found[1] if found else ""


def blank_path(gate_path: str) -> str:
    """Where the gate is kept as `open` wrote it, until it is closed."""
    *plan_dir, folder, name = f"./{gate_path}".split("/")
    return "/".join([*plan_dir[1:], PRIVATE_FOLDER, f"{folder}-{name}.blank"])


def earlier_opening(file: TextFile, blank: TextFile) -> list[Diagnostic]:
    found, current = STAMP.search(file.text), opened_at(blank)
    if not found or found[1] >= current:
        return []
    message = f"this is the text of an earlier gate, put back over the one that was opened at {current[:19]} UTC"
    hint = f"Copy {blank.path} over it, and answer that. If this does answer the new gate, delete this line."
    return [file.error("gate-replaced", *file.locate(found.start()), message, hint)]
