"""After a command has written to the channel: staging its new files, and the commit to advise."""

from collections.abc import Sequence

from feedback_hooks.channel.files import FEEDBACK, HISTORY
from feedback_hooks.formats.diagnostics import Diagnostic, warning
from feedback_hooks.formats.wording import listed
from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.repository import find_repository
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.settings import Settings
from feedback_hooks.repo.shell_command import path_from_here, shell_word, shell_words
from feedback_hooks.repo.sources import literal_pathspecs

_IDS_NAMED = 3


def commit_subject(project: Project, ids: Sequence[str]) -> str:
    """The `commit_message` setting, for the injection of these entries."""
    return project.settings.commit_message.replace("{ids}", _named(ids))


def subject_for(project: Project, action: str, ids: Sequence[str]) -> str:
    """Such as "Resolve FEEDBACK-003". A project that sets `commit_message` has rules for subjects, so it gets that."""
    if project.settings.commit_message == Settings._field_defaults["commit_message"]:
        return f"{action} {_named(ids)}"
    return commit_subject(project, ids)


def _named(ids: Sequence[str]) -> str:
    if len(ids) > _IDS_NAMED:
        return f"{len(ids)} feedback entries"
    return listed(ids, "and")


def commit_command(subject: str, paths: Sequence[str], git: str = "git") -> str:
    return f"{git} commit -m {shell_word(subject)} -- {shell_words(paths)}"


def untracked_among(project: Project, paths: Sequence[str]) -> list[str]:
    """Git's names for those of `paths` that it neither tracks nor ignores."""
    pathspecs = literal_pathspecs(project, list(paths))
    if not pathspecs:
        return []
    return project.require_repository().git.records("ls-files", "--others", "--exclude-standard", "--", *pathspecs)


def stage_new_files(project: Project, paths: Sequence[str]) -> bool:
    """Stage those of `paths` that git does not track yet, so that `git commit -a` cannot leave them out.

    It says whether that worked. A sandbox may forbid it, or another git may hold the index.
    """
    new_paths = untracked_among(project, paths)
    return not new_paths or project.require_repository().git.succeeds("add", "--", *map(literal, new_paths))


def stage_for_commit(project: Project, paths: Sequence[str], subject: str, folder: str) -> str | None:
    """Stage the new files among `paths`, and return the command that commits `folder`; None if git ignores them."""
    if not paths:
        return None
    git_path = project.git_path(paths[0])
    if not git_path or project.require_repository().git.is_ignored(git_path):
        return None
    git = "git"
    if find_repository(inputs.current_folder()) == project.repository:
        folder = path_from_here(project.absolute(folder))
    else:
        git = f"git -C {shell_word(path_from_here(project.root))}"
    commit = commit_command(subject, [folder], git)
    if stage_new_files(project, paths):
        return commit
    return f"{git} add {shell_word(folder)}\n  {commit}"  # Only a new line joins commands in every shell.


def stage_new_archive(project: Project, written: Sequence[str]) -> list[Diagnostic]:
    """Stage a new HISTORY.md, or `git commit -a` would take the entries' removal and leave their archive behind."""
    path = next((path for path in written if path.endswith(HISTORY)), None)
    feedback_path = project.git_path(f"{project.settings.channel_dir}/{FEEDBACK}")
    if not path or not feedback_path:
        return []
    if not project.require_repository().git.index_entries([literal(feedback_path)]) or stage_new_files(project, [path]):
        return []
    hint = f"Run `git add {shell_word(path)}` before you commit, or the archived entries will be in no commit."
    return [warning("not-staged", "this file is new, and git would not stage it", hint, path)]
