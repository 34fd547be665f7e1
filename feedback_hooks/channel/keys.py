"""Keys, which tie a thread to its entry through renumbering, formatting and archiving."""

from __future__ import annotations

import os
import re
import zlib

from feedback_hooks.channel.words import plain_words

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
