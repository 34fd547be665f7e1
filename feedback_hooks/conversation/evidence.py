"""A resolution's evidence: the end of some output, which is where test runners put their verdict."""

import re
from typing import BinaryIO

from feedback_hooks.channel.identifiers import with_plain_newlines
from feedback_hooks.formats.textfile import MIB, decode

EVIDENCE_CHARACTERS = 8000
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")


def end_of(output: str) -> str | None:
    """Whole lines where it can. None if there is nothing but blank space."""
    text = with_plain_newlines(_COLOUR.sub("", output[-MIB:])).rstrip().lstrip("\n")
    if len(text) > EVIDENCE_CHARACTERS:
        cut = text[-EVIDENCE_CHARACTERS:]
        text = "[...]\n" + (cut.partition("\n")[2] or cut)
    return text or None


def read_end(stream: BinaryIO) -> str:
    """A log of any length, in bounded memory."""
    previous, last, is_cut = b"", stream.read(MIB), False
    for chunk in iter(lambda: stream.read(MIB), b""):
        previous, last, is_cut = last, chunk, bool(previous)
    data = previous + last
    if is_cut:  # The cut may have split a character.
        data = data[data.find(b"\n") + 1 :]
    return decode(data).text
