"""The three versions of a merge, git's own merge of their lines, and conflict markers."""

from typing import NamedTuple

from feedback_hooks.channel.files import Channel
from feedback_hooks.formats.textfile import split_lines
from feedback_hooks.repo.git import Git

_USUAL_MARKER_SIZE = 7
_LONG_MARKER_SIZE = 31  # So that no line of the file is mistaken for a marker.
_MARKERS = _OURS, _BASE, _THEIRS, _END = "<", "|", "=", ">"


class Hunk(NamedTuple):
    """A run of merged lines. Unless it is a conflict, `kept` holds them."""

    kept: list[str]
    base: list[str]
    moved: list[str]
    is_conflict: bool


class Resolutions(NamedTuple):
    """A text's lines with every conflict resolved for one side, and for the other."""

    ours: list[str]
    theirs: list[str]


def merge_lines(git: Git, base: str, kept: str, moved: str) -> list[Hunk]:
    merged = git.merge_texts(base, kept, moved, "--diff3", f"--marker-size={_LONG_MARKER_SIZE}")
    hunks = [Hunk([], [], [], is_conflict=False)]
    lines = hunks[-1].kept
    for line in split_lines(merged):
        marker = _marker(line, _LONG_MARKER_SIZE)
        if marker in (_OURS, _END):
            hunks.append(Hunk([], [], [], is_conflict=marker == _OURS))
            lines = hunks[-1].kept
        elif marker == _BASE:
            lines = hunks[-1].base
        elif marker == _THEIRS:
            lines = hunks[-1].moved
        else:
            lines.append(line)
    return hunks


def merge_cleanly(git: Git, base: str, kept: str, moved: str) -> str | None:
    """None if there is a conflict."""
    hunks = merge_lines(git, base, kept, moved)
    if any(hunk.is_conflict for hunk in hunks):
        return None
    return "".join(line for hunk in hunks for line in hunk.kept)


def resolutions(text: str) -> Resolutions:
    """The result is the same whether or not the markers show the base, as diff3's do."""
    found = Resolutions([], [])
    part = _END
    for line in text.splitlines():
        marker = line[:1] in _MARKERS and _marker(line, _USUAL_MARKER_SIZE)
        if marker and (marker == _OURS or part != _END):
            part = marker
            continue
        if part in (_END, _OURS):
            found.ours.append(line)
        if part in (_END, _THEIRS):
            found.theirs.append(line)
    return found


def _marker(line: str, size: int) -> str:
    """The character that a marker line repeats; nothing for any other line."""
    character = line[:1]
    if character in _MARKERS and line.split()[0] == character * size:
        return character
    return ""


class Sides(NamedTuple):
    """`keeper` is the side that keeps its numbers. The two sets hold the IDs of issues in which the sides differ."""

    base: Channel
    keeper: Channel
    mover: Channel
    keeper_is_ours: bool
    git: Git
    issues_with_threads: frozenset[str] = frozenset()
    reopened_issues: frozenset[str] = frozenset()

    def conflict(self, kept: str, moved: str, newline: str) -> str:
        ours, theirs = (kept, moved) if self.keeper_is_ours else (moved, kept)
        return f"<<<<<<< ours{newline}{ours}======={newline}{theirs}>>>>>>> theirs{newline}"
