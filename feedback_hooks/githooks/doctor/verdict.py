"""What `doctor` concludes about one way in which a hook might be run."""

from enum import Enum
from typing import NamedTuple

INSTALL = "feedback-hooks install"


class Firing(Enum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"


class Verdict(NamedTuple):
    """`detail` says what runs the hook, or why nothing does. `fix` is what mends it, or what would tell."""

    firing: Firing
    detail: str
    fix: str = ""


def fires(detail: str) -> Verdict:
    return Verdict(Firing.YES, detail)


def does_not_fire(detail: str, fix: str) -> Verdict:
    return Verdict(Firing.NO, detail, fix)


def cannot_tell(detail: str) -> Verdict:
    return Verdict(Firing.UNKNOWN, detail, "try the hook on a spare branch, with a new entry in FEEDBACK.md")
