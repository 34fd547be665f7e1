"""The field of an imported entry that says which report it came from."""

import re
from typing import NamedTuple

from feedback_hooks.formats.wording import one_line

ORIGIN_LABEL = "Coach report"

_ORIGIN = r"(?P<task>.{1,400}?) turn (?P<turn>[0-9]{1,100}) \((?P<signature>[0-9a-f]{12})\)"


class Origin(NamedTuple):
    """The task's ID and the report's signature are shortened."""

    task: str
    turn: int
    signature: str

    def __str__(self) -> str:
        return f"{self.task} turn {self.turn} ({self.signature})"


def parse_origin(text: str) -> Origin | None:
    """The origin that `text` starts with."""
    parts = re.match(_ORIGIN, one_line(text))
    if parts is None:
        return None
    return Origin(parts["task"], int(parts["turn"]), parts["signature"])
