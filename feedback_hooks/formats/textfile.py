"""Bytes as text, in a file that can be written back in its own encoding and line ends, and the limits on its size."""

import codecs
import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import ERROR, WARNING, Diagnostic, InvalidInputError, error
from feedback_hooks.formats.wording import quoted

UTF8 = "utf-8"
WINDOWS_1252 = "cp1252"
LATIN_1 = "latin_1"

_CANDIDATES = ["utf_8", "utf_16", "utf_32", WINDOWS_1252, LATIN_1]
# A character beyond ASCII, but for those that Windows-1252's É”, ß“ and é » spell by chance.
_SIGN_OF_UTF8 = r"[^\x00-\x7f\u0240-\u027f\u07c0-\u07ff\u983b]"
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
        return Decoded(body.decode(UTF8), UTF8, utf8_bom)
    except UnicodeDecodeError:
        return _detected(body, utf8_bom)


def _detected(body: bytes, utf8_bom: bytes) -> Decoded:
    from charset_normalizer import from_bytes  # Hooks do not load it for plain UTF-8, which it would read the same.

    match = from_bytes(
        body, cp_isolation=_CANDIDATES, threshold=math.inf, preemptive_behaviour=False, steps=1, chunk_size=1
    ).best()
    assert match is not None
    if not match.bom:
        return Decoded(str(match), match.encoding, utf8_bom)
    bom = next(bom for bom in _CODEC_OF_BOM if body.startswith(bom))
    return Decoded(str(match), _CODEC_OF_BOM[bom], utf8_bom + bom)


# (start, end, text): the text replaces the lines from `start` up to `end`.
LineEdit = tuple[int, int, str]

_ONLY_PYTHON_SPLITS_AT = "\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029"
_LEGACY_ENCODINGS = {WINDOWS_1252: "Windows-1252", LATIN_1: "Latin-1"}


def split_lines(text: str) -> list[str]:
    """Lines as editors count them, each with its line end."""
    if any(character in text for character in _ONLY_PYTHON_SPLITS_AT):
        return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    return text.splitlines(keepends=True)


def line_end_of(line: str) -> str:
    return line.removeprefix(line.rstrip("\r\n"))


class TextFile:
    """A file's bytes, read as text. `data` is None for a file that does not exist. Rows and columns count from 0."""

    def __init__(self, path: str, data: bytes | None) -> None:
        self.path = path
        self.data = data

    @property
    def exists(self) -> bool:
        return self.data is not None

    @cached_property
    def _decoded(self) -> Decoded:
        return decode(self.data or b"")

    @cached_property
    def text(self) -> str:
        return self._decoded.text

    @property
    def encoding(self) -> str:
        return self._decoded.encoding

    @property
    def bom(self) -> bytes:
        return self._decoded.bom

    @property
    def has_legacy_encoding(self) -> bool:
        """Whether the bytes are no form of Unicode, so that the encoding is a guess."""
        return self.encoding in _LEGACY_ENCODINGS

    @cached_property
    def is_damaged_utf8(self) -> bool:
        """Whether it is UTF-8 with stray bytes, so that `text` has garbled every accent but theirs."""
        return self.has_legacy_encoding and bool(re.search(_SIGN_OF_UTF8, (self.data or b"").decode(UTF8, "ignore")))

    def mended(self) -> "TextFile":
        """For a program's output, which nobody can correct: damaged UTF-8 with U+FFFD for each stray byte."""
        if not self.is_damaged_utf8:
            return self
        return TextFile(self.path, (self.data or b"").decode(UTF8, "replace").encode())

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def bare_lines(self) -> list[str]:
        """The lines without their line ends. Most readers need only these, so `lines` is not filled for them."""
        if any(character in self.text for character in _ONLY_PYTHON_SPLITS_AT):
            return [line.rstrip("\r\n") for line in self.lines]
        return self.text.splitlines()

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset of each line, and then that of the text's end."""
        return list(accumulate(map(len, self.lines), initial=0))

    @cached_property
    def newline(self) -> str:
        """The line end that most of the file uses."""
        crlf = self.text.count("\r\n")
        counts = {"\n": self.text.count("\n") - crlf, "\r\n": crlf, "\r": self.text.count("\r") - crlf}
        return max(counts, key=lambda line_end: counts[line_end])

    def line(self, row: int) -> str:
        """One line without its line end; past the end of the file, an empty one."""
        if row >= len(self.bare_lines):
            return ""
        return self.bare_lines[row]

    def locate(self, offset: int) -> tuple[int, int]:
        """The row and column of an offset into `text`. Its end counts as part of the last line."""
        last_row = max(len(self.lines) - 1, 0)
        row = min(bisect_right(self.line_starts, offset) - 1, last_row)
        return row, offset - self.line_starts[row]

    def error(self, code: str, row: int, column: int, message: str, hint: str) -> Diagnostic:
        return Diagnostic(ERROR, code, self.path, row + 1, column + 1, message, hint, self.line(row))

    def warning(self, code: str, row: int, column: int, message: str, hint: str) -> Diagnostic:
        return Diagnostic(WARNING, code, self.path, row + 1, column + 1, message, hint, self.line(row))

    def problems(self) -> list[Diagnostic]:
        """What is wrong with the bytes, whatever the format."""
        if "\0" in self.text:
            row, column = self.locate(self.text.index("\0"))
            hint = "Save it as UTF-8 text. (UTF-16 looks like this if it is cut short or has no byte order mark.)"
            return [self.error("nul-bytes", row, column, "the file holds NUL bytes", hint)]
        if not self.has_legacy_encoding:
            return []
        body = (self.data or b"").removeprefix(self.bom)
        before = re.split("[\udc80-\udcff]", body.decode(UTF8, "surrogateescape"), maxsplit=1)[0]
        offset = len(before.encode())
        if self.is_damaged_utf8:
            message = f"the file is UTF-8, but this byte, 0x{body[offset]:02X}, is not"
            hint = "Type the character again, and save the file as UTF-8."
            readable = self.mended()
            return [readable.error("encoding", *readable.locate(len(before)), message, hint)]
        message = f"the file is not valid UTF-8, so it was read as {_LEGACY_ENCODINGS[self.encoding]}"
        hint = "Check that its accents look right, and save it as UTF-8."
        return [self.warning("encoding", *self.locate(offset), message, hint)]

    def with_text(self, text: str) -> "TextFile":
        """The same file, holding `text`."""
        try:
            return TextFile(self.path, self.bom + text.encode(self.encoding))
        except UnicodeEncodeError as exception:
            raise InvalidInputError(self._cannot_encode(text, exception.start)) from None

    def _cannot_encode(self, text: str, offset: int) -> Diagnostic:
        sample = quoted(text[max(offset - 20, 0) : offset + 20])
        encoding = _LEGACY_ENCODINGS.get(self.encoding, self.encoding.upper())
        message = f"the file is {encoding}, which cannot hold U+{ord(text[offset]):04X} in {sample}"
        if self.has_legacy_encoding:
            return error("cannot-encode", message, "Save the file as UTF-8.", self.path)
        return error("cannot-encode", message, "Pass the text as UTF-8.", self.path)

    def edited(self, edits: Iterable[LineEdit]) -> "TextFile":
        """The same file after edits that do not overlap. Every other line keeps its bytes."""
        parts: list[str] = []
        next_row = 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            parts += self.lines[next_row:start]
            if text:
                if parts and not parts[-1].endswith(("\n", "\r")):
                    parts.append(self.newline)
                parts.append(text)
            next_row = max(next_row, end)
        parts += self.lines[next_row:]
        return self.with_text("".join(parts))

    def line_edit(self, row: int, line: str) -> LineEdit:
        """An edit that rewrites one row. The row keeps its own line end, or its lack of one."""
        return row, row + 1, line + line_end_of(self.lines[row])

    def with_lines(self, lines: Mapping[int, str]) -> "TextFile":
        """The same file with these rows rewritten."""
        return self.edited(self.line_edit(row, line) for row, line in lines.items())

    def joined(self, lines: Iterable[str]) -> str:
        """New lines, ended as this file ends its own."""
        return "".join(line + self.newline for line in lines)


MIB = 1024 * 1024
MARKDOWN_BYTES = 32 * MIB
GATE_BYTES = 1 * MIB
REPORT_BYTES = 8 * MIB
SETTINGS_BYTES = 1 * MIB
EVENT_BYTES = 1 * MIB
NESTING = 64
YAML_NODES = 100_000


def too_deep(file: TextFile, row: int, column: int) -> Diagnostic:
    message = f"nested more than {NESTING} levels deep, which is the limit"
    return file.error("too-deep", row, column, message, "Flatten it.")
