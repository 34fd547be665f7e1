"""How long ago something happened, in words."""

from feedback_hooks.channel.threads.event import parse_time
from feedback_hooks.formats.wording import counted
from feedback_hooks.repo import inputs

_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def age(time: str) -> str:
    """Such as "3 minutes ago". `time` is as an event has it."""
    moment = parse_time(time)
    if moment is None:
        return "at an unknown time"
    seconds = inputs.now() - moment.timestamp()
    for unit, length in _UNITS:
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"
