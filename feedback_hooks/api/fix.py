"""Mending IDs and merge conflicts."""

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.merge.fix import fix as fix_channel
from feedback_hooks.merge.results import FixResult
from feedback_hooks.repo.root import open_project


def fix(root: StrPath | None = None, *, dry_run: bool = False, keep: str | None = None) -> FixResult:
    """Mend missing and repeated IDs, and a conflicted merge of the channel's files."""
    return fix_channel(open_project(root), lambda channel, is_merging: (channel, []), dry_run, keep)
