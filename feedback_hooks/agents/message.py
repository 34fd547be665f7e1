"""One thing that an agent is told."""

from collections.abc import Mapping
from typing import NamedTuple

from feedback_hooks.channel.fields import Impact, impact_rank

# What a session has been given: the version of each subject. A subject is an entry, an event, a gate or the notes.
Given = Mapping[str, str]
NOTHING: Given = {}
# The version of a subject that never changes.
TOLD = "told"
# Subjects with this prefix are states that come and go. One that comes back is new again.
STATE_PREFIX = "state:"

BLOCKER_RANK = 0
NOTES_RANK = 1


def rank_of(impact: str) -> int:
    """BLOCKERs come first, then the notes, then the rest by impact."""
    if impact == Impact.BLOCKER:
        return BLOCKER_RANK
    return NOTES_RANK + impact_rank(impact)


class Message(NamedTuple):
    rank: int
    lines: list[str]
    """A heading line, and indented lines under it."""
    source: str
    """Where the rest can be read if the message is cut."""
    gives: Given = NOTHING
    key: str = ""
    """The entry or question that it is about."""
    from_person: bool = True
    new_blocker: str = ""
    """The ID of a BLOCKER that the session has yet to read."""
    asks_for_action: bool = False
    """It is about an entry for which a stop is blocked once."""
    blocks_stop: bool = True
    """While it is new, the agent may not stop without having read it."""


def indented(text: str) -> list[str]:
    """People's words are indented, so that none of their lines can pass for a heading line."""
    return [f"    {line}" for line in text.splitlines() if line.strip()]


def labelled(label: str, text: str) -> list[str]:
    first, _, rest = text.strip().partition("\n")
    return [f"  - {label}: {' '.join(first.splitlines())}", *indented(rest)]
