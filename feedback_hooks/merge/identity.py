"""Recognising an entry or an issue by what it says, whatever its number."""

from __future__ import annotations

import re
from hashlib import sha256
from typing import NamedTuple

from feedback_hooks.channel.ids import id_pattern
from feedback_hooks.channel.quoting import text_lines
from feedback_hooks.formats.wording import one_line

ANY_ID = re.compile(id_pattern("((?i:FEEDBACK)|ISSUE)"))


class Move(NamedTuple):
    """`old` is empty for an entry that had no ID."""

    old: str
    new: str
    title: str


def number_in(plain_id: str) -> int | None:
    found = ANY_ID.fullmatch(plain_id)
    return int(found[2]) if found else None


def title_key(title: str) -> str:
    """IDs are masked, since the text may mention one that has been renumbered."""
    return ANY_ID.sub("#", one_line(text_lines(title)[0].replace("&lt;", "<")))


def fingerprint(lines: list[str]) -> str:
    return sha256("\n".join(line.rstrip() for line in lines).encode()).hexdigest()[:20]


def item_fingerprint(lines: list[str]) -> str:
    """Of a record or an issue, less what its header says before the title: its date and its own IDs."""
    title = re.sub(r"^FEEDBACK-[0-9]+ - ", "", lines[0].partition(": ")[2])
    return fingerprint([title, *lines[1:]])
