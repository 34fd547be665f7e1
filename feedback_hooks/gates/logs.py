"""The log beside a gate, into which any program may have written in any encoding."""

from __future__ import annotations

import re
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic, warning
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.gates.gate_types import GateType
from feedback_hooks.gates.paths import log_path
from feedback_hooks.repo.sources import Source

_EXCERPT_CHARACTERS = 40_000
_ROOM_FOR_NOTICE = 100  # The line that says how much was left out.


class Log(NamedTuple):
    """A log without its placeholder."""

    data: bytes
    text: str
    diagnostics: list[Diagnostic]

    def excerpt(self) -> str:
        """The text or, if it is too long for an agent, its head and its tail."""
        if len(self.text) <= _EXCERPT_CHARACTERS:
            return self.text
        kept = (_EXCERPT_CHARACTERS - _ROOM_FOR_NOTICE) // 2
        left_out = len(self.text) - 2 * kept
        return f"{self.text[:kept]}\n[... {left_out:,} characters left out ...]\n{self.text[-kept:]}"


def read_log(source: Source, gate_type: GateType, gate_path: str) -> Log:
    path = log_path(gate_path)
    # The placeholder goes first, since what was appended to it may be in another encoding.
    placeholder_line = re.escape(gate_type.log_placeholder.encode()) + rb"(\r?\n)?"
    data = re.sub(placeholder_line, b"", source.read(path) or b"", count=1)
    file = TextFile(path, data)

    diagnostics = []
    if file.has_legacy_encoding or "\0" in file.text:
        message = "the log is not all UTF-8, so some of it may be misread"
        diagnostics.append(warning("encoding", message, "The copy in logs/ keeps its bytes.", path))
    text = file.text.replace(gate_type.log_placeholder, "", 1).replace("\0", "").replace("\r\n", "\n")
    return Log(data, text.lstrip("\n").rstrip(), diagnostics)
