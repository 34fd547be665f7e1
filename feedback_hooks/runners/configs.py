"""Reading a runner's config file, in whichever format it has."""

import json
import re
from pathlib import Path
from typing import Any

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.textfile import SETTINGS_BYTES, TextFile
from feedback_hooks.formats.toml_file import parse_toml
from feedback_hooks.repo import inputs

_JSON_STRING = r'("(?:\\.|[^"\\])*")'
# Replacing a match with its first group keeps a string, and drops the other thing.
_STRING_OR_COMMENT = rf"(?s){_JSON_STRING}|//[^\r\n]*|/\*.*?\*/"
_STRING_OR_TRAILING_COMMA = rf"{_JSON_STRING}|,(?=\s*[]}}])"


def read_config(top: Path, path: str) -> TextFile:
    """`path` is from the repository's top."""
    return TextFile(path, inputs.read_bytes(top / path, path, SETTINGS_BYTES))


def parse_config(file: TextFile) -> dict[str, Any]:
    if file.path.endswith(".toml"):
        return parse_toml(file)
    if file.path.endswith((".json", ".jsonc")):
        config = _parse_json_with_comments(file)
    else:
        from feedback_hooks.formats.yaml_config import load_config

        config = load_config(file)
    if config is None:
        return {}
    if not isinstance(config, dict):
        raise InvalidInputError(file.error("bad-config", 0, 0, "this is not a mapping of settings", "Mend the file."))
    return config


def json_comments(text: str) -> list[str]:
    return [found[0] for found in re.finditer(_STRING_OR_COMMENT, text) if not found[1]]


def blank_json_comments(text: str) -> str:
    """Everything else keeps its line and column."""
    return re.sub(_STRING_OR_COMMENT, lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _parse_json_with_comments(file: TextFile) -> Any:
    text = re.sub(_STRING_OR_TRAILING_COMMA, r"\1", blank_json_comments(file.text))
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as exception:
        message = f"not valid JSON: {exception}"
        raise InvalidInputError(file.error("bad-config", 0, 0, message, "Mend the file.")) from None


def as_mapping(value: object) -> dict[str, Any]:
    """Configs are other tools' to check. Here, a value of the wrong type counts as empty."""
    if isinstance(value, dict):
        return value
    return {}


def as_mappings(value: object) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [item for item in value if isinstance(item, dict)]
    return []


def as_texts(value: object) -> list[str]:
    if isinstance(value, list):
        return [str(item) for item in value if isinstance(item, str | int)]
    if isinstance(value, str):
        return [value]
    return []
