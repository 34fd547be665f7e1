"""The values that Impact, Status and Owner take."""

from __future__ import annotations

from enum import Enum


class Choice(str, Enum):
    """A value that compares and prints as its text."""

    __str__ = str.__str__


class Impact(Choice):
    """Highest first."""

    BLOCKER = "BLOCKER"
    MAJOR = "MAJOR"
    MINOR = "MINOR"
    QUESTION = "QUESTION"


class Status(Choice):
    OPEN = "OPEN"
    IN_PROGRESS = "IN_PROGRESS"
    BLOCKED = "BLOCKED"
    DECISION_REQUIRED = "DECISION_REQUIRED"
    DEFERRED = "DEFERRED"
    RESOLVED = "RESOLVED"

    @property
    def is_settled(self) -> bool:
        return self in (Status.RESOLVED, Status.DEFERRED)


class Owner(Choice):
    AGENT = "agent"
    HUMAN = "human"


IMPACTS = tuple(impact.value for impact in Impact)

_IMPACT_BY_WORD = {impact.value: impact for impact in Impact}
_RESOLVED_BY_SYNONYM = dict.fromkeys(("DONE", "FIXED", "CLOSED"), Status.RESOLVED)
_STATUS_BY_WORD = {status.value: status for status in Status} | _RESOLVED_BY_SYNONYM


def read_impact(word: str) -> Impact | None:
    return _IMPACT_BY_WORD.get(word)


def read_status(word: str) -> Status | None:
    return _STATUS_BY_WORD.get(word)


def impact_rank(impact: str | None) -> int:
    """0 for the highest. An impact that cannot be read might be the highest."""
    if impact in IMPACTS:
        return IMPACTS.index(impact)
    return 0
