"""Parts of files that go into an event: the lines that `--at` quotes, and a resolution's evidence."""

import re
from pathlib import Path
from typing import BinaryIO, NoReturn

from feedback_hooks.channel.identifiers import with_plain_newlines
from feedback_hooks.formats.diagnostics import InvalidInputError, error, raise_errors
from feedback_hooks.formats.textfile import MIB, TextFile
from feedback_hooks.formats.wording import counted, quoted
from feedback_hooks.ledger.events import Quote
from feedback_hooks.ledger.places import Places
from feedback_hooks.ledger.quotes import keep_source, lines_in
from feedback_hooks.repo import inputs
from feedback_hooks.repo.repository import find_repository
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

MOST_LINES = 200
# Compilers and editors add a column after the line.
_PLACE = r"(?s)(.+?):([0-9]{1,9})(?:-([0-9]{1,9})|:[0-9]{1,9})?:?"


def quote(places: Places, project: Project, place: str) -> Quote:
    """The lines that `place` names, as `project` has them. Its path is as someone would type it in this tree."""
    typed_in = places.project
    match = re.fullmatch(_PLACE, place.strip())
    if match is None:
        _refuse(f"{quoted(place)} names no line", "Write --at FILE:LINE, or --at FILE:LINE-LINE.")
    path, first = typed_in.relative(match[1]), int(match[2])
    if typed_in.absolute(path).is_relative_to(project.root) and not typed_in.root.is_relative_to(project.root):
        path = project.relative(typed_in.absolute(path))
    last = int(match[3] or first)
    if not 1 <= first <= last:
        _refuse(f"{quoted(place)} is not a range of lines", "Lines count from 1. Put the first line first.")
    if last - first >= MOST_LINES:
        _refuse(f"--at quotes at most {MOST_LINES} lines", "Name the lines that matter most.")
    lines = _lines_of(project, path)
    if last > len(lines):
        _refuse(f"{path} has only {counted(len(lines), 'line')}", "Check the line's number.")
    return Quote(path, first, "\n".join(lines[first - 1 : last]), keep_source(places, lines))


def _lines_of(project: Project, path: str) -> list[str]:
    """The file's lines. An ignored file is refused, since it may hold secrets and the entry may be shared."""
    full_path = project.absolute(path)
    if not project.holds(inputs.real_path(full_path)):
        _refuse(f"{path} is outside the work tree", "Name a file of the project, or paste the lines into the text.")
    if not inputs.is_file(full_path):
        _refuse(f"there is no file {path}", "Check the path.")
    if is_ignored_file(full_path):
        _refuse(f"git ignores {path}, so its lines are not quoted", "Name the place in the text instead.")
    raise_errors(Source(project).text_file(path).problems())
    return lines_in(project, path) or []


def is_ignored_file(path: Path) -> bool:
    """Whether the repository that holds the file, which may be a submodule, ignores it."""
    path = inputs.real_path(path)
    repository = find_repository(path.parent)
    if repository is None:
        return False
    is_in_git_folder = ".git" in path.relative_to(repository.top).parts
    return is_in_git_folder or repository.git.is_ignored(path.relative_to(repository.top).as_posix())


def _refuse(message: str, hint: str) -> NoReturn:
    raise InvalidInputError(error("bad-place", message, hint))


EVIDENCE_CHARACTERS = 8000
_COLOUR = r"\x1b\[[0-9;]{0,40}[mK]"


def end_of(output: str) -> str | None:
    """The end of a program's output, in whole lines where it can be. None if there is nothing but blank space."""
    text = with_plain_newlines(re.sub(_COLOUR, "", output[-MIB:])).rstrip().lstrip("\n")
    if len(text) > EVIDENCE_CHARACTERS:
        cut = text[-EVIDENCE_CHARACTERS:]
        text = "[...]\n" + (cut.partition("\n")[2] or cut)
    return text or None


def read_end(stream: BinaryIO) -> str:
    """The end of a log. It is decoded whole, since only its first bytes say that it is UTF-16."""
    return TextFile("", stream.read()).mended().text[-MIB:]
