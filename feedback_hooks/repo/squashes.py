"""Whether a branch's work has reached another by a squash or a rebase, which leave no trace in the ancestry."""

import os

from feedback_hooks.repo.git import Git, literal

_PATCH = ("--patch", "--unified=0", "--no-ext-diff", "--no-textconv")
_MOST_PATHSPECS = 200


def was_squashed_into(git: Git, target: str, commit: str) -> bool:
    """Whether `target`, since the two parted, has added and removed every line that `commit` has. Both are ids.

    Of a very large change, only the first files are compared.
    """
    base = git.merge_base(target, commit)
    if base is None or base in (commit, target):
        return False
    paths = git.records("diff-tree", "-r", "--name-only", base, commit)[:_MOST_PATHSPECS]
    pathspecs = ["--", *map(literal, paths)]
    wanted = _changed_lines(git.output("diff-tree", *_PATCH, base, commit, *pathspecs))
    taken = _changed_lines(git.output("log", "--format=", *_PATCH, f"{base}..{target}", *pathspecs))
    return wanted <= taken


def _changed_lines(patch: bytes) -> set[tuple[str, bytes]]:
    """Each with the heading of its file. A binary file has only the line that says so."""
    lines, heading = set(), ""
    for line in patch.split(b"\n"):
        if line.startswith(b"diff --git "):
            heading = os.fsdecode(line)
        elif line.startswith((b"+", b"-", b"Binary files ")):
            lines.add((heading, line))
    return lines
