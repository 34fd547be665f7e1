"""Writing scalars that YAML 1.1 and 1.2 read alike.

PyYAML's emitter will not do: it leaves `1e3` and `09` without quotes, and those are numbers in YAML 1.2.
"""

import json
import re

_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_KEYWORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
_LIKE_A_KEY = re.compile(r" *[a-z_]+:(?!//)")
_VARIANT_ID = re.compile(r"[0-9]+_[A-DF-Z]")  # Not E, which some readers take for an exponent.
# Python does not count these as printable, but they are part of ordinary writing.
_JOINERS_AND_SPACES = "\xa0\u200c\u200d\u3000"
_LONGEST_QUOTED_TEXT = 40


def one_line_scalar(value: object) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    if _WORD.fullmatch(value) and value.lower() not in _KEYWORDS:
        return value
    return '"' + "".join(map(_escaped, value)) + '"'


def key_text(name: str) -> str:
    if _VARIANT_ID.fullmatch(name):
        return name
    return one_line_scalar(name)


def scalar_lines(text: str) -> list[str]:
    """What follows the key's colon, and then any lines to indent under the key."""
    # Formatters fold a long text in quotes, and change its quotes if it holds any. They leave a block alone.
    reads_better_as_block = "\n" in text or '"' in text or len(text) > _LONGEST_QUOTED_TEXT
    if reads_better_as_block and _fits_a_block(text):
        return ["|-", *text.split("\n")]
    return [one_line_scalar(text)]


def _fits_a_block(text: str) -> bool:
    """Whether `|-` holds this text exactly, even after an editor has trimmed the ends of its lines."""
    lines = text.split("\n")
    if text != text.strip() or any(line != line.rstrip() for line in lines):
        return False
    if any(_LIKE_A_KEY.match(line) for line in lines):  # It would read as a key that was indented by mistake.
        return False
    return all(_is_literal(character) for line in lines for character in line)


def _is_literal(character: str) -> bool:
    return character.isprintable() or character in _JOINERS_AND_SPACES


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    if _is_literal(character):
        return character
    if ord(character) <= 0xFFFF:
        return f"\\u{ord(character):04X}"
    return f"\\U{ord(character):08X}"
