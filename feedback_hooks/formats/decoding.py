"""Bytes to text, for every file and log."""

import codecs
import math
from typing import NamedTuple

UTF8 = "utf-8"
WINDOWS_1252 = "cp1252"
LATIN_1 = "latin_1"

_CANDIDATES = ["utf_8", "utf_16", "utf_32", WINDOWS_1252, LATIN_1]
# The library does not name the byte order, which is needed to write a file back as it was.
_CODEC_OF_BOM = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Decoded(NamedTuple):
    """`bom + text.encode(encoding)` gives the bytes back."""

    text: str
    encoding: str
    bom: bytes


def decode(data: bytes) -> Decoded:
    """Any bytes as text. It never fails, since Latin-1 has a character for every byte."""
    body = data.removeprefix(codecs.BOM_UTF8)
    utf8_bom = data[: len(data) - len(body)]
    try:
        # Valid UTF-8 is not left to detection, which takes it for Windows-1252 if it holds a zero-width space.
        return Decoded(body.decode(UTF8), UTF8, utf8_bom)
    except UnicodeDecodeError:
        return _detected(body, utf8_bom)


def _detected(body: bytes, utf8_bom: bytes) -> Decoded:
    from charset_normalizer import from_bytes  # Nearly every file is UTF-8, so hooks seldom load it.

    match = from_bytes(body, cp_isolation=_CANDIDATES, threshold=math.inf, preemptive_behaviour=False).best()
    assert match is not None
    if not match.bom:
        return Decoded(str(match), match.encoding, utf8_bom)
    bom = next(bom for bom in _CODEC_OF_BOM if body.startswith(bom))
    return Decoded(str(match), _CODEC_OF_BOM[bom], utf8_bom + bom)
