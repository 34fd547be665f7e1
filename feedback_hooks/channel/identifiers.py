"""What identifies an entry: its ID, its key, and its words in a form that a formatter leaves the same."""

from __future__ import annotations

import os
import re
import zlib

from feedback_hooks.formats.wording import without_controls

# The quote marks and the list number that start a line.
_LINE_START = re.compile(r"^[ \t>]*(?:[0-9]{1,9}[.)](?!\S))?", re.MULTILINE)
# A bullet, a quote mark, a heading's marks, a rule or a table's border.
_MARKUP_WORD = re.compile(r"[-:]+|\+|>+|#+|={3,}")
# Escapes and emphasis, and what a formatter adds to code or takes from it.
_IGNORED = str.maketrans("|", " ", "\\*_`~'\";,()")
_AUTOLINK = r"<([^\s<>.:@]{1,200}[.:@][^\s<>]{1,2000})>"


def plain_words(text: str) -> str:
    """The text without its markup and its spaces. It is for comparing, not for showing."""
    if not text.replace("\n", "").isprintable():
        text = "\n".join(without_controls(line) for line in text.splitlines())
    text = _LINE_START.sub("", text)
    if "&" in text:
        from html import unescape  # Its table takes milliseconds to load, and few texts need it.

        text = unescape(unescape(text))  # One formatter escapes an entity that another turns into its character.
    if "<" in text:
        text = re.sub(_AUTOLINK, r"\1", text)
    words = text.translate(_IGNORED).split()
    return "".join([word for word in words if word[0].isalnum() or not _MARKUP_WORD.fullmatch(word)])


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


KEY_PATTERN = "[0-9a-f]{8}"
KEY_COMMENT = re.compile(rf"<!--\s*key:\s*({KEY_PATTERN})\s*-->")


def new_key() -> str:
    return os.urandom(4).hex()


def derived_key(feedback_id: str, title: str, description: str, repeat: int = 0) -> str:
    """The key of an entry that stores none. `repeat` tells apart entries whose ID and words are the same."""
    identity = f"{feedback_id}\n{plain_words(title)}\n{plain_words(description)}\n{repeat}"
    return f"{zlib.crc32(identity.encode(errors='replace')):08x}"


def key_comment(key: str) -> str:
    return f"<!-- key: {key} -->"


def key_in(owner_text: str) -> str:
    """The key that an Owner field stores, or nothing."""
    comment = KEY_COMMENT.search(owner_text)
    if comment is None:
        return ""
    return comment[1]


def without_key(owner_text: str) -> str:
    return KEY_COMMENT.sub("", owner_text).rstrip()
