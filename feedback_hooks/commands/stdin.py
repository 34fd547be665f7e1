"""Text that is piped to a command."""

import sys

from feedback_hooks.formats.decoding import decode
from feedback_hooks.repo import inputs


def read_piped_text(limit: int) -> str:
    """All of stdin, which may hold `limit` bytes."""
    inputs.not_replayable()
    data = sys.stdin.buffer.read(limit + 1)
    inputs.check_size("stdin", len(data), limit)
    return decode(data).text
