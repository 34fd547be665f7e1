"""The log beside a gate, into which any program may have written in any encoding."""

from __future__ import annotations

import codecs
import re

from feedback_hooks.formats.diagnostics import warning
from feedback_hooks.formats.textfile import TextFile

_CHARACTERS = 40_000


class Log:
    """`text` is all of it but the placeholder. `to_keep` is that too, or the bytes themselves if they were in doubt."""

    def __init__(self, path: str, data: bytes, placeholder: str) -> None:
        data = re.sub(re.escape(placeholder.encode()) + rb"(\r?\n)?", b"", data, count=1)
        parts = [TextFile(path, part) for part in _by_encoding(data)]
        is_mixed = len(parts) > 1 or parts[0].has_legacy_encoding or "\0" in parts[0].text
        message = "the log is not all UTF-8, so some of it may be misread"
        self.diagnostics = [warning("encoding", message, "The copy in logs/ keeps its bytes.", path)] * is_mixed
        text = "".join(map(_line_by_line, parts))
        self.text = text.replace(placeholder, "", 1).replace("\r\n", "\n").lstrip("\n").rstrip()
        self.to_keep = data if self.diagnostics else f"{self.text}\n".encode()

    def head_and_tail(self) -> str:
        text, kept = self.text, _CHARACTERS // 2 - 50
        if len(text) <= _CHARACTERS:
            return text
        return f"{text[:kept]}\n[... {len(text) - 2 * kept:,} characters left out ...]\n{text[-kept:]}"


def _by_encoding(data: bytes) -> list[bytes]:
    """Windows PowerShell's >> appends UTF-16, with no byte order mark, to whatever was typed before."""
    if not data.endswith(b"\n\0") or data.startswith(codecs.BOM_UTF16_LE):
        return [data]
    first_ascii = max(data.index(b"\0") - 1, 0)
    start = data.rfind(b"\n", 0, first_ascii) + 1
    if data[start:first_ascii].decode(errors="surrogateescape").isprintable():  # Typed, with no newline after it.
        start = first_ascii
    try:
        tail = data[start:].decode("utf-16-le").removeprefix("\ufeff").encode()
    except UnicodeDecodeError:
        return [data]
    return [data[:start], tail] if start else [tail]


def _line_by_line(file: TextFile) -> str:
    """One character that was cut short must not garble every other line."""
    if not file.has_legacy_encoding:
        return file.text
    return "".join(TextFile(file.path, line).text for line in (file.data or b"").splitlines(keepends=True))
