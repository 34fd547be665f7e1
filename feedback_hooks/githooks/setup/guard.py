"""Turning the `guard` setting on and off in the settings file."""

import re

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo.settings import OWN_FILE, settings_from

_LINE = "guard = true"
_TABLE_HEADER = re.compile(r"""(?m)^[ \t]*\[ *tool *\. *["']?feedback-hooks["']? *\][^\r\n]*""")
_GUARD_LINE = re.compile(r"""(?m)^[ \t]*["']?guard["']? *= *(true|false)\b[^\r\n]*(\r?\n)?""")


def with_guard(file: TextFile) -> str:
    """`guard = false` is someone's decision, and stays."""
    if _guard_is_on(file, file.text) or _own_line(file, "false"):
        return file.text
    header = _TABLE_HEADER.search(file.text)
    if header:
        text = file.text[: header.end()] + file.newline + _LINE + file.text[header.end() :]
    else:
        text = _LINE + file.newline + file.text
    if not _guard_is_on(file, text):
        hint = f"Add `{_LINE}` to the settings of feedback-hooks there."
        raise InvalidInputError(error("bad-config", "`setup` cannot edit settings in this layout", hint, file.path))
    return text


def without_guard(file: TextFile) -> str:
    line = _own_line(file, "true")
    if line is None:
        return file.text
    return file.text[: line.start()] + file.text[line.end() :]


def _own_line(file: TextFile, value: str) -> re.Match[str] | None:
    """In pyproject.toml, another tool's table may have a `guard` too."""
    start, end = 0, len(file.text)
    if file.path != OWN_FILE:
        header = _TABLE_HEADER.search(file.text)
        if header is None:
            return None
        start = header.end()
        next_table = file.text.find("\n[", start)
        if next_table >= 0:
            end = next_table + 1
    line = _GUARD_LINE.search(file.text, start, end)
    if line and line[1] == value:
        return line
    return None


def _guard_is_on(file: TextFile, text: str) -> bool:
    try:
        return settings_from({file.path: text.encode()}.get).guard
    except InvalidInputError:
        return False
