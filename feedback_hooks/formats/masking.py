"""Taking secrets and this machine's paths out of a program's output, before it is written where git can reach it.

Mask a text before cutting it, since half a secret is no longer recognised.
"""

import json
import os
import re
import tempfile
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import quote

MASK = "[masked]"

# A word also starts after a colour code, or after a line break that is written as an escape.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=[0-9\[]m)|(?<=\\[nt]))"
# The dots are those with which a test runner shortens a long value.
_TOKEN_END = r"(?:[\w-]|\.\.\.)"
_TOKEN_SHAPES = (
    rf"(?:gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt|cbt)-|xox[a-z]-|xapp-)(?=[\w-]{{6}}){_TOKEN_END}{{12,}}",
    rf"(?:[sr]k_(?:live|test)_|whsec_|sk-ant-|sk-proj-|pypi-AgE|AIza|GOCSPX-|ya29\.|dckr_pat_){_TOKEN_END}{{12,}}",
    r"(?:sk-|npm_|hf_|gsk_|xai-|shpat_|do[opr]_v1_)[A-Za-z0-9]{20}[\w-]*",
    r"sk-(?=[a-z-]{0,20}[A-Z0-9])[\w-]{32,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"SG\.[\w-]{16,64}\.[\w-]{16,}",
    r"(?<![_-])eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*",  # A JSON Web Token.
)
_SECRET_NAME = r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|account|private|secret)[_-]?key)"
# Each pattern's `label`, where it has one, says what was masked, and is kept.
_SECRETS = (
    # If the log ends inside the key, its remaining lines are known by their alphabet.
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----(?:(?:[^-]|-(?!----)){0,20000}-----END [A-Z ]{1,50}-----"
    r"|(?:(?:\s|\\n){1,20}[\w+/=]{16,})*)",
    rf"{_WORD_START}(?:{'|'.join(_TOKEN_SHAPES)})",
    r"(?P<label>hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]+",
    r"(?P<label>://[^\s/:@]{0,100}:)[^\s/]{1,500}(?=@)",
    r"""(?P<label>(?i:authorization)["']?[:=] ?["']?(?i:bearer|basic|token) )[\w.~+/=-]{8,}""",
    r"(?P<label>Bearer )[\w.~+/=-]{20,}",
    # A setting, a header or a query's parameter. In source code, a call or a name with no digit stands there.
    rf"""(?P<label>(?i:{_SECRET_NAME})["']?(?:=|: ?)["']?)(?=[^\s"'&,;]{{0,200}}[0-9])[\w.~+/=!@#$%^*-]{{8,}}""",
    rf"(?P<label>{_SECRET_NAME.upper()}=)[\w.~+/=!@#%^*-]{{8,}}",
)

_SECRET_VARIABLE = re.compile(
    r"(?i)token(?!s|iz)|secret|passw|passphrase|credential|apikey|(?:^|_)(?:key|pass|pat|auth|dsn|cookie)$|_pwd$|_key_[a-z]"
)
_VARIABLE_OF_A_PATH = re.compile(r"(?i)_(?:file|path|dir)$")
# To mask a value such as `true`, `8080` or `postgres` would garble every text.
_ORDINARY_VALUE = re.compile(r".{0,5}|[0-9]{6,7}|[a-z]{6,8}")
_SHORTEST_PIECE = 6
_LONGEST_PIECE = 120

_PATH_START = r"(?:file://(?:/(?=[A-Za-z]:))?|(?<![\w.~/>-])|(?<=[0-9\[]m)|(?<=\\[nt])|(?<=-[IL])|(?<=[^a-z]>))"
_SEPARATOR = r"(?:/|\\{1,2})"
_FOLDER_END = r"(?![\w-]|\.\w)"
_PATH_CHARACTER = r"""[^\s:'"`,;<>()\[\]\x1b]"""
_TEMPORARY_FOLDERS = ("/private/var/folders", "/private/tmp", "/var/folders", "/var/tmp", "/tmp")
_ANYONES_HOME = rf"(?:/home|/Users|[A-Za-z]:{_SEPARATOR}Users){_SEPARATOR}[\w.-]{{1,64}}(?={_SEPARATOR})"
_LIBRARY_FOLDER = r"(?:site-packages|dist-packages|node_modules)"


class Masker:
    """Masks for the project at `root`, with the secrets that this process's environment holds."""

    def __init__(self, root: Path) -> None:
        self._values = _secret_values()
        self._secrets = [re.compile(pattern) for pattern in _SECRETS]
        roots = _any_spelling(str(root), os.path.realpath(root))
        home = _any_spelling(os.path.expanduser("~"))
        temporary = _any_spelling(*_TEMPORARY_FOLDERS, tempfile.gettempdir())
        # The first that matches decides, since a project may be inside any of the others.
        self._paths = re.compile(
            rf"(?=[/A-Za-z])(?:{_PATH_START})(?:(?P<inside>{roots}{_SEPARATOR}(?=[\w.@\[]))|(?P<root>{roots}{_FOLDER_END})"
            rf"|(?P<library>(?:[A-Za-z]:)?{_SEPARATOR}[\w.]{_PATH_CHARACTER}{{0,300}}?{_SEPARATOR}(?={_LIBRARY_FOLDER}))"
            rf"|(?P<temporary>{temporary}{_SEPARATOR}{_PATH_CHARACTER}*)"
            rf"|(?P<home>{home}{_FOLDER_END}|{_ANYONES_HOME}))"
        )

    def text(self, text: str) -> str:
        """The text with neither secrets nor this machine's paths."""
        return self._paths.sub(_portable_path, self.without_secrets(text))

    def data(self, value: Any) -> Any:
        """A copy of a JSON value in which every text is masked, keys included."""
        if isinstance(value, dict):
            return {self.text(key): self.data(member) for key, member in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        if isinstance(value, str):
            return self.text(value)
        return value

    def without_secrets(self, text: str) -> str:
        for value in self._values:
            text = _without_value(text, value)
        for secret in self._secrets:
            text = secret.sub(lambda found: found.groupdict().get("label", "") + MASK, text)
        return text


def _secret_values() -> list[str]:
    """Each secret variable's value as it may be printed, the longest first."""
    values = set()
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name) and not _VARIABLE_OF_A_PATH.search(name):
            values.update([json.dumps(value)[1:-1], repr(value)[1:-1], quote(os.fsencode(value), safe="")])
            values.update(line.strip() for line in value.splitlines())
    secrets = [value for value in values if not _ORDINARY_VALUE.fullmatch(value)]
    return sorted(secrets, key=lambda value: (-len(value), value))


def _without_value(text: str, value: str) -> str:
    """A test runner shortens a long value to its two ends, which are masked too."""
    text = text.replace(value, MASK)
    if "..." in text and (value[:_SHORTEST_PIECE] in text or value[-_SHORTEST_PIECE:] in text):
        for length in range(min(len(value), _LONGEST_PIECE), _SHORTEST_PIECE - 1, -1):
            text = text.replace(f"{value[:length]}...", f"{MASK}...").replace(f"...{value[-length:]}", f"...{MASK}")
    return text


def _any_spelling(*folders: str) -> str:
    """A pattern for these folders with either kind of slash, and as a URL has them. It never matches a bare `/`."""
    spellings = [spelling for folder in folders for spelling in (folder, quote(os.fsencode(folder), safe="/\\:"))]
    parts = [re.split(r"[/\\]", spelling.rstrip("/\\")) for spelling in dict.fromkeys(spellings)]
    patterns = [_SEPARATOR.join(map(re.escape, names)) for names in parts if len(names) > 1]
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def _portable_path(path: re.Match[str]) -> str:
    if path.lastgroup != "temporary":
        return {"inside": "", "root": ".", "library": ".../", "home": "~"}[str(path.lastgroup)]
    # A file's own name is kept, unless that differs from run to run as well.
    file = PureWindowsPath(path["temporary"])  # It splits at either kind of slash.
    if file.suffix and not file.name.startswith("tmp"):
        return f"<tmp>/{file.name}"
    return "<tmp>"
