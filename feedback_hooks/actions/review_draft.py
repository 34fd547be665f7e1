"""A review's draft: a tree's changes as a quoted diff, and the comments that a person has typed into it."""

import operator
import re
import shutil
import tempfile
from bisect import bisect_left
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.textfile import MIB
from feedback_hooks.formats.wording import printable
from feedback_hooks.ledger.quotes import LONGEST_LINE, lines_in
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.root import Project

MOST_LINES = 100_000
_LARGEST_FILE = 8 * MIB  # Git then treats it as binary.
_CONFIG = f"'core.quotePath=false' 'core.splitIndex=false' 'core.bigFileThreshold={_LARGEST_FILE}'"
_MOST_CANDIDATES = 200
_CONTEXT = 50
_HUNK = re.compile(r"@@ -[0-9,]+ \+([0-9]+)(,0)?")
INSTRUCTIONS = "<!-- Type each comment under the line that it is about. Text above the diff is a general comment. -->"


class DiffLine(NamedTuple):
    """`line` is in the file as it now is: for a removed line the next that remains, and for a file's header 0."""

    text: str
    path: str
    line: int


class ReviewDraft(NamedTuple):
    """`files` has each file's lines as they were when the diff was taken."""

    diff: list[DiffLine]
    files: dict[str, list[str]]

    @property
    def text(self) -> str:
        return "\n".join([INSTRUCTIONS, "", *(f"> {line.text}" for line in self.diff), ""])


class Comment(NamedTuple):
    """It is general if it is `on` no line. It `is_unsure` if so little was left quoted that another line would fit."""

    text: str
    on: DiffLine | None
    is_unsure: bool = False


def take_draft(project: Project, base: str) -> ReviewDraft:
    """The tree against `base`, with its new files. Git is given a copy of the index, so the agent's is not touched."""
    repository = project.require_repository()
    git, prefix = repository.git, project.git_prefix
    scope = ("--", literal(prefix or "."), f":(exclude,literal){prefix}{project.settings.channel_dir}")
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "index")
        if repository.has("index"):
            shutil.copy2(repository.file("index"), index)
        env = {"GIT_INDEX_FILE": str(index), "GIT_CONFIG_PARAMETERS": _CONFIG}
        git.status_and_output("add", "--intent-to-add", "--ignore-errors", "--ignore-removal", *scope[:2], env=env)
        diff = ("diff", "--no-ext-diff", "--no-textconv", "--submodule=short", "--find-renames", base)
        paths = _new_paths(git.text(*diff, "--name-status", "-z", *scope, env=env))
        lines = git.output(*diff, *scope, env=env).decode(errors="replace").split("\n")[:-1]
    if len(lines) > MOST_LINES:
        message = f"the diff has {len(lines):,} lines, and a review may have {MOST_LINES:,}"
        hint = "Leave generated files out with `-diff` in .gitattributes, or give PATH:LINE: lines with --from."
        raise InvalidInputError(error("too-large", message, hint))
    paths = [path.removeprefix(prefix) for path in paths]
    return ReviewDraft(_placed(lines, paths), {path: lines_in(project, path) or [] for path in paths})


def _new_paths(listing: str) -> list[str]:
    """Each file's path in the output of `--name-status -z`. A rename or a copy has two, and the new one is last."""
    fields = iter(listing.split("\0")[:-1])
    paths = []
    for status in fields:
        if status.startswith(("R", "C")):
            next(fields)
        paths.append(next(fields))
    return paths


def _placed(lines: Sequence[str], paths: Sequence[str]) -> list[DiffLine]:
    """The files come in the order of `paths`. One that has changed its type has its header twice."""
    placed = []
    files, header, path, number = iter(paths), "", "", 0
    for line in lines:
        hunk = _HUNK.match(line)
        if line.startswith("diff --git "):
            if line != header:
                header, path = line, next(files)
            number = 0
        elif hunk:
            number = int(hunk[1]) + bool(hunk[2])
        placed.append(DiffLine(printable(line[: LONGEST_LINE + 1].rstrip()), path, number))
        if line.startswith("\\"):  # "No newline at end of file" is about the line above.
            placed[-1] = placed[-1]._replace(line=placed[-2].line)
        elif number and line.startswith((" ", "+")):
            number += 1
    return placed


def comments_in(draft: ReviewDraft, typed: str) -> list[Comment]:
    """A `>` line is the diff's if the diff has it further on. Any other line is part of a comment."""
    lines = [line.rstrip() for line in typed.replace(INSTRUCTIONS, "").split("\n")]
    diff = [f"> {line.text}".rstrip() for line in draft.diff]
    rows_by_text: dict[str, list[int]] = {}
    for row, text in enumerate(diff):
        rows_by_text.setdefault(text, []).append(row)
    blocks: list[tuple[Comment, list[str]]] = [(Comment("", None), [])]
    cursor, is_unsure = 0, False
    for position, line in enumerate(lines):
        rows = rows_by_text.get(line, [])
        rows = rows[bisect_left(rows, cursor) :][:_MOST_CANDIDATES]
        goes_on = cursor < len(diff) and (
            line == diff[cursor] or (not rows and _is_edited(lines, position, diff, cursor))
        )
        # Someone who quotes code in their comment goes on with the diff where they left it.
        if not goes_on and (not rows or _resumes(lines, position, diff, cursor)):
            blocks[-1][1].append(line)
            continue
        if not goes_on:
            fits = [_fit(lines, position, diff, row) for row in rows]
            cursor, is_unsure = rows[fits.index(max(fits))], fits.count(max(fits)) > 1
        blocks.append((Comment("", draft.diff[cursor], is_unsure), [line[len(diff[cursor]) :]]))
        cursor += 1
    texts = [(comment, "\n".join(text).strip()) for comment, text in blocks]
    return [comment._replace(text=text) for comment, text in texts if text]


def _is_edited(lines: Sequence[str], position: int, diff: Sequence[str], cursor: int) -> bool:
    """Whether the line is the diff's at `cursor`, trimmed, or with a comment typed at its end."""
    line, original = lines[position], diff[cursor]
    original_follows = _quoted_from(lines, position + 1)[:1] == [original]
    is_twice_in_diff = diff[cursor + 1 : cursor + 2] == [original]
    if not line.startswith(">") or (original_follows and not is_twice_in_diff):
        return False
    words = line[1:].strip()
    if len(line) > len(original):
        return line.startswith(f"{original} ") and len(original) > len("> +")
    return len(words) > 2 and (original.startswith(line) or original[3:].lstrip().startswith(words))


def _quoted_from(lines: Sequence[str], position: int) -> list[str]:
    return [line for line in lines[position : position + _CONTEXT] if line.startswith(">")]


def _resumes(lines: Sequence[str], position: int, diff: Sequence[str], cursor: int) -> bool:
    """Whether the next quoted lines after this run of them carry on from `cursor`."""
    rows = range(position, min(position + _CONTEXT, len(lines)))
    end = next((row for row in rows if not lines[row].startswith(">")), None)
    following = diff[cursor : cursor + 2]
    return end is not None and bool(following) and _quoted_from(lines, end)[: len(following)] == following


def _fit(lines: Sequence[str], position: int, diff: Sequence[str], row: int) -> int:
    """How many quoted lines from `position` on agree with the diff from `row` on."""
    agreements = map(operator.eq, _quoted_from(lines, position), diff[row : row + _CONTEXT])
    return sum(takewhile(bool, agreements))
