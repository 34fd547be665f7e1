"""The IDs of entries and issues."""

from __future__ import annotations

import re

ANY_ISSUE_ID = re.compile(r"ISSUE-\w+(?:[.-]\w+)*")

# The header of an archive record or of an issue from feedback, up to its title; then the title and indented lines.
_ITEM_WITH_PEOPLES_TEXT = re.compile(
    r"^([-*+] {1,3}(?:\d{4}-\d\d-\d\d FEEDBACK-\d+ -> [^\s:]+:|\[.\] ISSUE-\d+: FEEDBACK-\d+\b)).*(?:\n(?:[ \t].*)?$)*",
    re.MULTILINE,
)


def feedback_id(number: int) -> str:
    return f"FEEDBACK-{number:03d}"


def issue_id(number: int) -> str:
    return f"ISSUE-{number:03d}"


def feedback_number(plain_id: str) -> int:
    return int(plain_id.removeprefix("FEEDBACK-"))


def id_pattern(prefix: str) -> str:
    """A plain numbered ID. One such as ISSUE-47.5-R1 is someone else's."""
    return rf"{prefix}-([0-9]{{1,18}})(?![^\W_]|[.-]\w)"


def highest_number(prefix: str, *texts: str) -> int:
    numbers = (int(digits) for text in texts for digits in re.findall(id_pattern(prefix), text))
    return max(numbers, default=0)


def with_plain_newlines(text: str) -> str:
    if "\r" in text:
        return text.replace("\r\n", "\n").replace("\r", "\n")
    return text


def without_peoples_text(text: str) -> str:
    """STATE.md or HISTORY.md with each record and each issue from feedback cut down to its own IDs."""
    return "\n".join(_ITEM_WITH_PEOPLES_TEXT.split(with_plain_newlines(text)))
