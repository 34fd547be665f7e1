"""Mending merges, IDs and bare checkboxes, and putting back what was lost."""

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.merge.fix import fix as fix_channel
from feedback_hooks.merge.results import FixResult
from feedback_hooks.overview.repairs import restore
from feedback_hooks.repo.root import open_project


def fix(root: StrPath | None = None, *, dry_run: bool = False, keep: str | None = None) -> FixResult:
    """Merge the channel's files, mend IDs and bare checkboxes, put back what was lost, and match issues to threads."""
    return fix_channel(open_project(root), restore, dry_run, keep)
