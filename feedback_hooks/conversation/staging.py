"""After a command has written to the channel: staging its new files, and the commit to make."""

import os
import shlex
from collections.abc import Sequence

from feedback_hooks.channel.files import FEEDBACK, HISTORY
from feedback_hooks.formats.diagnostics import Diagnostic, warning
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


def stage_new_archive(project: Project, written: Sequence[str]) -> list[Diagnostic]:
    """After the first `ack`, `git commit -a` would take the entries' removal and leave their archive behind."""
    path = next((path for path in written if path.endswith(HISTORY)), None)
    git_path = path and project.git_path(path)
    feedback_path = project.git_path(f"{project.settings.channel_dir}/{FEEDBACK}")
    if not path or not git_path or not feedback_path:
        return []
    git = project.require_repository().git
    is_new = git.records("ls-files", "--others", "--exclude-standard", "--", literal(git_path))
    if not is_new or not git.index_entries([literal(feedback_path)]) or git.succeeds("add", "--", literal(git_path)):
        return []
    hint = f"Run `git add {shlex.quote(path)}` before you commit, or the archived entries will be in no commit."
    return [warning("not-staged", "this file is new, and git would not stage it", hint, path)]
