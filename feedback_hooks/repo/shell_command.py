"""Commands that we print: how a shell can start this package, and words that sh, cmd and PowerShell all take."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

from feedback_hooks.repo import inputs

COMMAND_NAME = "feedback-hooks"
_PROGRAM_FILES = (COMMAND_NAME, f"{COMMAND_NAME}.exe")
_PLAIN_WORD = re.compile(r"[\w./:+=-]+")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["$`\\!]')


def shell_word(text: str) -> str:
    """Double quotes are preferred, since cmd knows no others."""
    if _PLAIN_WORD.fullmatch(text):
        return text
    if _SPECIAL_IN_DOUBLE_QUOTES.search(text):
        return shlex.quote(text)
    return f'"{text}"'


def shell_words(words: Iterable[str]) -> str:
    return " ".join(map(shell_word, words))


def path_from_here(path: Path) -> str:
    """With forward slashes. No relative path leads to another of Windows' drives."""
    try:
        return Path(os.path.relpath(path, inputs.current_folder())).as_posix()
    except ValueError:
        return path.as_posix()


def shell_command(uses_login_shell: bool = False, without_own_folder: bool = False) -> str:
    """The bare name where PATH has it, else the full path. A hook cannot see the PATH that a login shell sets."""
    folders = (inputs.variable("PATH") or "").split(os.pathsep)
    if without_own_folder and folders[0] == os.path.dirname(sys.executable):
        del folders[0]
    on_path = _find_program(folders)
    if on_path and not uses_login_shell:
        return COMMAND_NAME
    program = _find_program([os.path.dirname(sys.executable)]) or on_path
    if program:
        return shell_word(program.as_posix())
    return shell_words([Path(sys.executable).as_posix(), "-m", "feedback_hooks"])


def on_login_path() -> bool:
    """Whether the user's login shell finds the command."""
    import subprocess  # Only `doctor` asks, and a hook must not load it.

    if os.name == "nt":
        return shell_command() == COMMAND_NAME
    shell = os.environ.get("SHELL") or "/bin/sh"
    try:
        done = subprocess.run(
            [shell, "-l", "-c", f"command -v {COMMAND_NAME}"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


def _find_program(folders: list[str]) -> Path | None:
    for folder in filter(os.path.isabs, folders):
        for name in _PROGRAM_FILES:
            if inputs.is_file(Path(folder, name)):
                return Path(folder, name)
    return None
