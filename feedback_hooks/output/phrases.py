"""How ages, and those who are waited for, are put into words."""

from collections.abc import Sequence

from feedback_hooks.formats.wording import counted
from feedback_hooks.ledger.events import parse_time
from feedback_hooks.repo import inputs
from feedback_hooks.reports.rows import PERSON

_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def age(time: str | None) -> str:
    """Such as "3 minutes ago". `time` is as an event has it."""
    elapsed = _elapsed(time)
    if elapsed is None:
        return "at an unknown time"
    number, unit = elapsed
    if number == 0:
        return "just now"
    return f"{counted(number, unit)} ago"


def short_age(time: str | None) -> str:
    """Such as "3m", for a table; empty if the time is not known."""
    elapsed = _elapsed(time)
    if elapsed is None:
        return ""
    number, unit = elapsed
    if number == 0:
        return "now"
    return f"{number}{unit[0]}"


def _elapsed(time: str | None) -> tuple[int, str] | None:
    """In the largest unit that fits. A time in the future, from another machine's clock, counts as now."""
    moment = parse_time(time or "")
    if moment is None:
        return None
    seconds = inputs.now() - moment.timestamp()
    for unit, length in _UNITS:
        if seconds >= length:
            return int(seconds // length), unit
    return 0, "minute"


def waited_for(names: Sequence[str]) -> list[str]:
    """The trees, and then the person."""
    return [{PERSON: "a person"}.get(name, name) for name in names]
