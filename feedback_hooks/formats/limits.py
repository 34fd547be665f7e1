"""The sizes past which input is refused."""

from __future__ import annotations

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.textfile import TextFile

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
