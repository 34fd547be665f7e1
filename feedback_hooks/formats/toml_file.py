"""TOML, with the position of a syntax error."""

import re
import sys
from typing import Any

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError
from feedback_hooks.formats.pasted import known_mistake
from feedback_hooks.formats.textfile import TextFile

if sys.version_info >= (3, 11):
    import tomllib
else:  # pragma: no cover
    import tomli as tomllib


def parse_toml(file: TextFile) -> dict[str, Any]:
    try:
        return tomllib.loads(file.text)
    except (ValueError, RecursionError) as exception:
        raise InvalidInputError(_syntax_error(file, exception)) from None


def _syntax_error(file: TextFile, exception: Exception) -> Diagnostic:
    # Before Python 3.14, the position is only in the message.
    cause, _, place = str(exception).partition(" (at ")
    position = re.search(r"line (\d+), column (\d+)", place)
    if position:
        row, column = int(position[1]) - 1, int(position[2]) - 1
    else:
        row, column = len(file.lines) - 1, 0
    hint = 'Write each setting as key = "value", with straight quotes and forward slashes.'
    as_reported = file.error("settings", row, column, f"not valid TOML: {cause}", hint)
    return known_mistake(file, "settings", row) or as_reported
