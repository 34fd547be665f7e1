"""Text that a person gives on stdin, or in git's editor."""

import sys
from pathlib import Path

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.textfile import decode
from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import Git
from feedback_hooks.repo.git_process import git_program


def read_piped_text(limit: int) -> str:
    """All of stdin, which may hold `limit` bytes."""
    inputs.not_replayable()
    data = sys.stdin.buffer.read(limit + 1)
    inputs.check_size("stdin", len(data), limit)
    return decode(data).text


# Git would drop lines that start with #, but in markdown those are headings.
_INSTRUCTIONS = "<!-- Write your feedback above. The first line is its title. To cancel, leave it empty. -->"


def text_from_editor() -> str:
    import tempfile

    editor = Git(inputs.current_folder()).attempt("var", "GIT_EDITOR")
    if not editor:
        raise InvalidInputError(
            error("usage", "git knows of no editor", "Give the text as an argument, or set EDITOR.")
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "FEEDBACK_MESSAGE.md")
        path.write_text(f"\n\n{_INSTRUCTIONS}\n", encoding="utf-8")
        status = run_editor(editor, path)
        text = decode(path.read_bytes()).text.replace(_INSTRUCTIONS, "").strip()
    if status:
        message = f"the editor failed (exit code {status}), so nothing was said"
        raise InvalidInputError(error("usage", message, "Try again, or give the text as an argument."))
    return text


def run_editor(editor: str, path: Path) -> int:
    """The setting is a command for sh, on Windows too. Git knows where its sh is, and runs an alias with it."""
    import subprocess

    alias = "feedback-hooks-editor"
    return subprocess.call([git_program(), "-c", f"alias.{alias}=!{editor}", alias, path.as_posix()])
