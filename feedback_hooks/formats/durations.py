"""Lengths of time as people write them: 90s, 30m, 1h30m."""

import re

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import quoted

_SECONDS_IN_UNIT = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600, "d": 86400}
_NUMBER = r"[0-9]{1,9}(?:\.[0-9]{1,9})?"


def seconds_in(duration: str) -> float:
    """A bare number counts as seconds."""
    if not re.fullmatch(rf"{_NUMBER}|(?:{_NUMBER}(?:ms|[smhd]) ?){{1,4}}", duration):
        raise InvalidInputError(error("usage", f"{quoted(duration)} is not a time", "Write one like 90s, 30m or 12h."))
    parts = re.findall(r"([0-9.]+)([a-z]*)", duration)
    return sum(float(number) * _SECONDS_IN_UNIT[unit] for number, unit in parts)
