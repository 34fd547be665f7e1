"""`--at FILE:LINE[-LINE]`: a place in the work tree, quoted in an entry."""

import re
from typing import NoReturn

from feedback_hooks.formats.diagnostics import InvalidInputError, error, raise_errors
from feedback_hooks.formats.wording import counted, quoted
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

MOST_LINES = 200
_LONGEST_LINE = 1000
# Compilers and editors add a column after the line.
_PLACE = re.compile(r"(?s)(.+?):([0-9]{1,9})(?:-([0-9]{1,9})|:[0-9]{1,9})?:?")


def quotation(project: Project, place: str) -> str:
    """The place's name, and its lines in a code fence."""
    match = _PLACE.fullmatch(place.strip())
    if match is None:
        _refuse(f"{quoted(place)} names no line", "Write --at FILE:LINE, or --at FILE:LINE-LINE.")
    path, first = project.relative(match[1]), int(match[2])
    last = int(match[3] or first)
    if not 1 <= first <= last:
        _refuse(f"{quoted(place)} is not a range of lines", "Lines count from 1. Put the first line first.")
    if last - first >= MOST_LINES:
        _refuse(f"--at quotes at most {MOST_LINES} lines", "Name the lines that matter most.")
    lines = _lines_of(project, path)
    if last > len(lines):
        _refuse(f"{path} has only {counted(len(lines), 'line')}", "Check the line's number.")
    span = str(first)
    if last > first:
        span = f"{first}-{last}"
    excerpt = "\n".join(line[:_LONGEST_LINE].rstrip() for line in lines[first - 1 : last])
    longest_run = max(map(len, re.findall("`+", excerpt)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"At {path}:{span}:\n\n{fence}text\n{excerpt}\n{fence}"


def _lines_of(project: Project, path: str) -> list[str]:
    """The entry will be committed, so it must not carry off what git is told to leave out, such as a secret."""
    full_path = project.absolute(path)
    if not project.holds(inputs.real_path(full_path)):
        _refuse(f"{path} is outside the work tree", "Name a file of the project, or paste the lines into the text.")
    if not inputs.is_file(full_path):
        _refuse(f"there is no file {path}", "Check the path.")
    git_path = project.git_path(path)
    if git_path and project.require_repository().git.is_ignored(git_path):
        _refuse(f"git ignores {path}, so its lines are not quoted", "Name the place in the text instead.")
    file = Source(project).text_file(path)
    raise_errors(file.problems())
    return file.bare_lines


def _refuse(message: str, hint: str) -> NoReturn:
    raise InvalidInputError(error("bad-place", message, hint))
