"""Mending merges, IDs and bare checkboxes, and putting back what was lost."""

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.channel.threads.files import event_key
from feedback_hooks.conversation.staging import stage_new_files
from feedback_hooks.merge.fix import FixResult
from feedback_hooks.merge.fix import fix as fix_channel
from feedback_hooks.overview.repairs import restore
from feedback_hooks.repo.root import open_project


def fix(root: StrPath | None = None, *, dry_run: bool = False, keep: str | None = None) -> FixResult:
    """Merge the channel's files, mend IDs and bare checkboxes, put back what was lost, and match issues to threads."""
    project = open_project(root)
    result = fix_channel(project, restore, dry_run, keep)
    if not dry_run:
        stage_new_files(project, [path for path in result.files if event_key(path)], "Fix feedback")
    return result
