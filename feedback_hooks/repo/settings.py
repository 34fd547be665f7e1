"""Optional settings, from .feedback-hooks.toml or pyproject.toml."""

from __future__ import annotations

import os
import re

from feedback_hooks.formats.diagnostics import InvalidInputError, in_file_order, raise_errors
from feedback_hooks.formats.limits import SETTINGS_BYTES
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo.reading import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEFAULT_CHANNEL_DIR = ".vibe"
_OWN_FILE = ".feedback-hooks.toml"
_PYPROJECT = "pyproject.toml"
_TABLE = "[tool.feedback-hooks]"


class Settings:
    def __init__(self, root: str) -> None:
        file = settings_file(root)
        values = _read(file) if file else {}
        self.channel_dir: str = _tidy(values.get("channel_dir", DEFAULT_CHANNEL_DIR))
        self.plan_dir: str = _tidy(values.get("plan_dir", f"{self.channel_dir}/plan"))
        self.post_commit: str = values.get("post_commit", "stage")
        self.coach_reports: str = _tidy(values.get("coach_reports", "coach_turn_*.json"))


def _tidy(path: str) -> str:
    in_any_locale = os.fsdecode(path.encode())
    return os.path.normpath(in_any_locale.replace("\\", "/")).replace(os.sep, "/")


def settings_file(folder: str) -> TextFile | None:
    """The file that holds this folder's settings, if one does."""
    for name in (_OWN_FILE, _PYPROJECT):
        data = read_bytes(os.path.join(folder, name), name, SETTINGS_BYTES)
        if data is not None:
            file = TextFile(name, data)
            if name == _OWN_FILE or _has_our_table(file.text):
                return file
    return None


def _has_our_table(text: str) -> bool:
    if "feedback-hooks" not in text and "feedback_hooks" not in text:
        return False
    # The name alone proves nothing: it may be a dependency's.
    pattern = r"""(?m)^[ \t\[]{0,20}(tool ?\. ?["']?feedback[-_]hooks["']? ?[].=]|tool ?[]=])"""
    return _TABLE in text or bool(re.search(pattern, text))


def _read(file: TextFile) -> dict[str, Any]:
    from feedback_hooks.formats.schema import violations

    raise_errors(file.problems())
    values = _plain_values(file)
    if values is None:
        values = _parse(file)
        found = violations("settings", values)
        if found:
            faults = (file.error("settings", *_locate(file, each.path), each.message, each.hint) for each in found)
            raise InvalidInputError(*in_file_order(faults))
    return values


def _plain_values(file: TextFile) -> dict[str, Any] | None:
    """Valid `key = "text"` lines, the usual case, read without the TOML and schema libraries. Otherwise None."""
    from feedback_hooks.formats.schema import load_schema

    lines = [line.strip() for line in file.bare_lines]
    if file.path == _PYPROJECT:
        if lines.count(_TABLE) != 1 or file.text.count("tool.feedback") != 1:
            return None
        lines = lines[lines.index(_TABLE) + 1 :]
        lines = lines[: next((row for row, line in enumerate(lines) if line.startswith("[")), None)]
    rules = load_schema("settings")["properties"]
    values: dict[str, Any] = {}
    for line in lines:
        if line and not line.startswith("#"):
            key, _, rest = line.partition(' = "')
            value = rest[:-1]
            if key not in rules or key in values or not rest.endswith('"') or '"' in value or "\\" in value:
                return None
            if not (value in rules[key]["enum"] if "enum" in rules[key] else re.search(rules[key]["pattern"], value)):
                return None
            values[key] = value
    return values


def _parse(file: TextFile) -> Any:
    from feedback_hooks.formats.toml_file import parse_toml

    document = parse_toml(file)
    tools = document.get("tool")
    tools = tools if isinstance(tools, dict) else {}
    if "feedback_hooks" in tools:
        position = file.locate(max(file.text.find("tool.feedback_hooks"), 0))
        raise InvalidInputError(file.error("settings", *position, "the table is misspelt", f"Write {_TABLE}."))
    if file.path == _PYPROJECT or (list(document) == ["tool"] and list(tools) == ["feedback-hooks"]):
        return tools.get("feedback-hooks", {})
    return document


def _locate(file: TextFile, path: tuple[str | int, ...]) -> tuple[int, int]:
    start = max(file.text.find(_TABLE), 0)
    key = re.compile(rf"(?m)^[^#=\n]{{0,40}}?({re.escape(str(path[0]))})\b").search(file.text, start) if path else None
    return file.locate(key.start(1) if key else start)
