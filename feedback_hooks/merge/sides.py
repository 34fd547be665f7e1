"""The three versions of a merge, once their numbers agree."""

from typing import NamedTuple

from feedback_hooks.channel.files import Channel
from feedback_hooks.merge.line_merge import with_markers
from feedback_hooks.repo.git import Git


class Sides(NamedTuple):
    """`keeper` is the side that keeps its numbers. `issues_with_threads` holds their IDs."""

    base: Channel
    keeper: Channel
    mover: Channel
    keeper_is_ours: bool
    git: Git
    issues_with_threads: frozenset[str] = frozenset()

    def conflict(self, kept: str, moved: str, newline: str) -> str:
        if self.keeper_is_ours:
            return with_markers(kept, moved, newline)
        return with_markers(moved, kept, newline)
