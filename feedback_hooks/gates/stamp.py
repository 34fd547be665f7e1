"""The comment that says when a gate was opened.

An editor's buffer, `git stash` or a checkout can put an answered gate back over a newer one of the same name.
For a retest the two ask the same, so only this line tells them apart.
"""

from __future__ import annotations

import re
from datetime import datetime, timezone

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.textfile import TextFile

STAMP = re.compile(r"# Opened at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}) UTC\.")


def time_now() -> str:
    return f"{datetime.now(timezone.utc):%Y-%m-%d %H:%M:%S.%f}"


def stamp_line(time: str) -> str:
    return f"# Opened at {time} UTC."


def opened_at(file: TextFile) -> str:
    """The time in the file's stamp. It is empty if another tool wrote the gate, or the person deleted the line."""
    stamp = STAMP.search(file.text)
    if stamp is None:
        return ""
    return stamp[1]


def check_not_outdated(file: TextFile, blank: TextFile) -> list[Diagnostic]:
    """An error if `file` comes from an earlier opening than `blank`, the gate that is open now."""
    stamp = STAMP.search(file.text)
    current = opened_at(blank)
    if stamp is None or stamp[1] >= current:
        return []
    row, column = file.locate(stamp.start())
    message = f"this is the text of an earlier gate, put back over the one that was opened at {current[:19]} UTC"
    hint = f"Copy {blank.path} over it, and answer that. If this does answer the new gate, delete this line."
    return [file.error("gate-replaced", row, column, message, hint)]
