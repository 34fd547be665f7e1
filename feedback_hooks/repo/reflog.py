"""How a work tree's HEAD has moved since an earlier look."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import Git

_MOST_MOVES = 300
_MARK_LINES = 3  # The same line may well come twice within a second.


class HeadMove(NamedTuple):
    """`is_new_work` is true of a commit, and false of a switch, a reset, a merge, a pick or a step of a rebase."""

    before: str
    after: str
    action: str
    is_new_work: bool

    @property
    def leaves_work_behind(self) -> bool:
        """Whether the files may still be as `before` has them, as after `reset --soft`."""
        return self.before != self.after and not (self.is_new_work or self.action.startswith(("merge", "pull")))


def moves_since(git: Git, mark: Sequence[str]) -> tuple[list[HeadMove], list[str]]:
    """The moves, oldest first, and the mark for next time. There are none if the reflog lacks the mark."""
    lines = _log(git)
    start = next((row for row in range(len(lines)) if mark and lines[row : row + len(mark)] == list(mark)), 0)
    moves = _moves_in(lines)
    return moves[len(moves) - start :], lines[:_MARK_LINES]


def undone_by_reset(git: Git) -> list[str]:
    """The commits that HEAD has just been reset from, as when someone squashes them."""
    return [move.before for move in takewhile(lambda move: move.action == "reset", reversed(_moves_in(_log(git))))]


def _log(git: Git) -> list[str]:
    inputs.not_replayable()
    log = git.attempt("log", "--walk-reflogs", f"-{_MOST_MOVES}", "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
    return (log or "").splitlines()


def _moves_in(lines: Sequence[str]) -> list[HeadMove]:
    steps = [[*line.split(" ", 2), ""] for line in reversed(lines)]
    moves = []
    is_rebasing = False
    for (before, *_), (after, _, action, *_) in pairwise(steps):
        kind = action.partition(":")[0]
        if kind.endswith(("(start)", "(finish)", "(abort)", "checkout")):  # `rebase --quit` logs nothing itself.
            is_rebasing = kind.endswith("(start)")
        moves.append(
            HeadMove(before, after, kind, kind in ("commit", "commit (amend)", "revert", "am") and not is_rebasing)
        )
    return moves
