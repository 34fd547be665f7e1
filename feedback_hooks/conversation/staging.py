"""After a command has written to the channel: staging its new files, and the commit to make."""

import os
import shlex
from collections.abc import Sequence

from feedback_hooks.channel.files import FEEDBACK
from feedback_hooks.repo import inputs
from feedback_hooks.repo.commits import commit_command
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.root import Project


def stage_new_files(project: Project, paths: Sequence[str], subject: str) -> str | None:
    """Stage those of `paths` that git does not track yet, so that `git commit -a` cannot leave them out.

    Returns the command that commits the channel; None if git ignores the channel, or there is no git.
    """
    channel_dir = project.settings.channel_dir
    git_paths = [git_path for git_path in map(project.git_path, paths) if git_path]
    feedback_path = project.git_path(f"{channel_dir}/{FEEDBACK}")
    if not git_paths or feedback_path is None:
        return None
    git = project.require_repository().git
    if git.is_ignored(feedback_path):
        return None
    new_paths = git.records("ls-files", "--others", "--exclude-standard", "--", *map(literal, git_paths))
    folder = os.path.relpath(project.absolute(channel_dir), inputs.current_folder())
    commit = commit_command(subject, [folder])
    if new_paths and not git.succeeds("add", "--", *map(literal, new_paths)):  # A sandbox may forbid it.
        return f"git add {shlex.quote(folder)} && {commit}"
    return commit
