"""Small helpers for putting people's text into messages."""

import re
from collections.abc import Iterable

from feedback_hooks.formats.diagnostics import InvalidInputError, error

# The C0 and C1 controls but for tab and newline.
_CONTROLS = (*range(0x00, 0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0))
# These reorder text on screen.
_DIRECTION_OVERRIDES = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))

_SPELLED_OUT_IN_FILES = {code: f"[U+{code:04X}]" for code in _CONTROLS}
_SPELLED_OUT_ON_SCREEN = {code: f"[U+{code:04X}]" for code in _CONTROLS + _DIRECTION_OVERRIDES}


def without_controls(text: str) -> str:
    """Spell out control characters, for text that goes into a file."""
    if text.isprintable():  # Much quicker than translate.
        return text
    return text.translate(_SPELLED_OUT_IN_FILES)


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey rather than show."""
    if text.isprintable():
        return text
    return text.translate(_SPELLED_OUT_ON_SCREEN)


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[: max(limit - 3, 0)] + "..."


def shorten_middle(text: str, limit: int) -> str:
    """For a qualified name, whose end tells it from its neighbours."""
    if len(text) <= limit:
        return text
    start = text[: limit // 3] + "..."
    return start + text[len(start) - limit :]


def quoted(text: str) -> str:
    """A short sample of `text`, in quotes."""
    return '"' + shorten(one_line(text[:400]), 60) + '"'


def counted(number: int, singular: str, plural: str = "") -> str:
    """Such as "1 issue" or "2 issues". `plural` is for nouns that do not just add an s."""
    if number == 1:
        return f"1 {singular}"
    return f"{number} {plural or singular + 's'}"


def listed(names: Iterable[str], conjunction: str = "or") -> str:
    """Such as "a, b or c"."""
    *others, last = names
    if not others:
        return last
    return f"{', '.join(others)} {conjunction} {last}"


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known name that `word` most resembles, letter case aside."""
    from difflib import get_close_matches  # Only a misspelling needs it, so a clean hook run does not load it.

    by_folded = {name.casefold(): name for name in known}
    matches = get_close_matches(word[:80].casefold(), by_folded, n=1, cutoff=cutoff)
    if not matches:
        return None
    return by_folded[matches[0]]


_SECONDS_IN_UNIT = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600, "d": 86400}
_NUMBER = r"[0-9]{1,9}(?:\.[0-9]{1,9})?"


def seconds_in(duration: str) -> float:
    """A bare number counts as seconds."""
    if not re.fullmatch(rf"{_NUMBER}|(?:{_NUMBER}(?:ms|[smhd]) ?){{1,4}}", duration):
        raise InvalidInputError(error("usage", f"{quoted(duration)} is not a time", "Write one like 90s, 30m or 12h."))
    parts = re.findall(r"([0-9.]+)([a-z]*)", duration)
    return sum(float(number) * _SECONDS_IN_UNIT[unit] for number, unit in parts)


def with_suggestion(hint: str, word: str, known: Iterable[str], mark: str = "") -> str:
    """The hint, after the known name that `word` most resembles, if there is one."""
    meant = nearest(word, known)
    if meant is None:
        return hint
    return f"Did you mean {mark}{meant}{mark}? {hint}"
