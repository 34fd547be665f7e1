"""Optional settings, from .feedback-hooks.toml or pyproject.toml."""

import os
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, in_file_order, raise_errors
from feedback_hooks.formats.textfile import SETTINGS_BYTES, TextFile
from feedback_hooks.repo import inputs

DEFAULT_CHANNEL_DIR = ".vibe"
OWN_FILE = ".feedback-hooks.toml"
PYPROJECT = "pyproject.toml"
SETTINGS_FILES = (OWN_FILE, PYPROJECT)
_TABLE = "[tool.feedback-hooks]"
# A line that opens our table or `tool` itself, in any of TOML's spellings.
_TABLE_START = r"""(?m)^[ \t\[]{0,20}(tool ?\. ?["']?feedback[-_]hooks["']? ?[].=]|tool ?[]=])"""
_FILES_REMEMBERED = 6  # Other work trees and commits may have other settings.

# Gives the bytes of a file in the root, by its name, or None.
Reader = Callable[[str], bytes | None]


class Settings(NamedTuple):
    channel_dir: str = DEFAULT_CHANNEL_DIR
    plan_dir: str = f"{DEFAULT_CHANNEL_DIR}/plan"
    post_commit: str = "stage"
    coach_reports: str = "coach_turn_*.json"
    guard: bool = True
    commit_message: str = "Inject {ids}"
    share: bool = False


def read_settings(root: Path) -> Settings:
    return settings_from(_reader_of(root))


def settings_from(read: Reader) -> Settings:
    """The settings that `read` finds, which may be those of a commit."""
    file = _find_file(read)
    if file is None:
        return Settings()
    values = _values_of(file)
    values.setdefault("plan_dir", values.get("channel_dir", DEFAULT_CHANNEL_DIR) + "/plan")
    for key in ("channel_dir", "plan_dir", "coach_reports"):
        if key in values:
            values[key] = _tidy_path(values[key])
    return Settings(**values)


def settings_file(folder: Path) -> TextFile | None:
    """The file that holds this folder's settings, if one does."""
    return _find_file(_reader_of(folder))


def has_settings(folder: Path) -> bool:
    return settings_file(folder) is not None


def _reader_of(folder: Path) -> Reader:
    return lambda name: inputs.read_bytes(folder / name, name, SETTINGS_BYTES)


def _find_file(read: Reader) -> TextFile | None:
    for name in SETTINGS_FILES:
        data = read(name)
        if data is not None:
            file = TextFile(name, data)
            if name == OWN_FILE or _has_our_table(file.text):
                return file
    return None


def _has_our_table(text: str) -> bool:
    """Judged without parsing, so that a broken pyproject.toml which is not ours stops nothing."""
    if "feedback-hooks" not in text and "feedback_hooks" not in text:
        return False
    # The name alone proves nothing: it may be a dependency's.
    return _TABLE in text or re.search(_TABLE_START, text) is not None


def _tidy_path(path: str) -> str:
    in_any_locale = os.fsdecode(path.encode())
    return posixpath.normpath(in_any_locale.replace("\\", "/"))


def _values_of(file: TextFile) -> dict[str, Any]:
    """Valid files are remembered, since loading the TOML and schema libraries would triple a hook's time."""
    known = inputs.recall("settings") or {}
    key = file.path, file.data
    if key not in known:
        known = dict(list(known.items())[-_FILES_REMEMBERED:])
        known[key] = _checked_values(file)
        inputs.remember("settings", known)
    return dict(known[key])


def _checked_values(file: TextFile) -> dict[str, Any]:
    from feedback_hooks.formats.schema import violations
    from feedback_hooks.formats.toml_file import parse_toml

    raise_errors(file.problems())
    values = _our_table(file, parse_toml(file))
    errors = []
    for violation in violations("settings", values):
        row, column = _locate(file, violation.path)
        errors.append(file.error("settings", row, column, violation.message, violation.hint))
    raise_errors(in_file_order(errors))
    return dict(values)


def _our_table(file: TextFile, document: dict[str, Any]) -> Any:
    tools = document.get("tool")
    if not isinstance(tools, dict):
        tools = {}
    if "feedback_hooks" in tools:
        row, column = file.locate(max(file.text.find("tool.feedback_hooks"), 0))
        raise InvalidInputError(file.error("settings", row, column, "the table is misspelt", f"Write {_TABLE}."))
    is_copied_from_pyproject = list(document) == ["tool"] and list(tools) == ["feedback-hooks"]
    if file.path == PYPROJECT or is_copied_from_pyproject:
        return tools.get("feedback-hooks", {})
    return document


def _locate(file: TextFile, key_path: tuple[str | int, ...]) -> tuple[int, int]:
    """The position of a setting's key; else that of the table."""
    table_start = max(file.text.find(_TABLE), 0)
    if key_path:
        key_pattern = re.compile(rf"(?m)^[^#=\n]{{0,40}}?({re.escape(str(key_path[0]))})\b")
        key = key_pattern.search(file.text, table_start)
        if key:
            return file.locate(key.start(1))
    return file.locate(table_start)
