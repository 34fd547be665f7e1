"""Injecting after a commit or a merge, without ever costing the user an edit."""

import os
import re
import tempfile
from pathlib import Path

from feedback_hooks.actions.inject import InjectResult, keep_injected, plan_injection
from feedback_hooks.actions.staging import commit_command, commit_subject, untracked_among
from feedback_hooks.channel.files import FEEDBACK, channel_path
from feedback_hooks.formats.diagnostics import EnvironmentFaultError
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import listed
from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import Git, IndexEntry, literal
from feedback_hooks.repo.repository import Repository
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source, literal_pathspecs
from feedback_hooks.repo.writing import update
from feedback_hooks.runners.frameworks import is_run_by_framework
from feedback_hooks.runners.hidden_edits import with_hidden_edits

_RETRY = "It will be injected after a later commit, or when you run `feedback-hooks inject`."
_COMMIT_IT = "Commit the injection before you push, pull or merge:"
_REVERT_IN_REFLOG = re.compile(r'revert|commit: Revert "')
_REVERT_IN_MESSAGE = re.compile(r'\ARevert "|^This reverts commit ', re.MULTILINE)


class _DeferredError(Exception):
    """Injecting now would harm the user's work. The message says how."""


def inject_and_stage(project: Project) -> tuple[InjectResult, list[str]]:
    """Returns the result, and advice for whoever made the commit."""
    try:
        result = update(project, project.settings.channel_dir, _plan_unless_deferred)
    except _DeferredError as reason:
        return InjectResult(), [f"Feedback was not injected: {reason}.", _RETRY]
    keep_injected(project, result)
    advice = []
    if result.injected and project.repository:
        advice += _stage_or_commit(project, result)
        advice += _untracked_notes(project, result.files)
    if not result.ok:
        advice.append("Feedback with errors was not injected. Mend it, and commit again.")
    return result, advice


def _plan_unless_deferred(source: Source) -> tuple[InjectResult, list[TextFile]]:
    result, files = plan_injection(source)
    if files and source.project.repository:
        _check_safe_to_write(source.project, result.files)
    return result, files


def _check_safe_to_write(project: Project, paths: list[str]) -> None:
    repository = project.require_repository()
    if _head_is_revert(repository.git):
        raise _DeferredError("this commit is a revert")
    tracked = _tracked(project, paths)
    if not tracked:
        return
    pathspecs = [literal(entry.path) for entry in tracked]
    states = repository.git.records("status", "--porcelain", "--no-renames", "--untracked-files=no", "--", *pathspecs)
    # Each is "XY PATH", where X is blank unless edits are staged, and Y unless there are unstaged ones.
    edited = [state[3:] for state in states]
    unstaged = [state[3:] for state in states if state[1] != " "]
    if not unstaged and is_run_by_framework():
        unstaged = with_hidden_edits(repository, tracked)
    if unstaged:
        raise _DeferredError(f"there are unstaged edits in {listed(unstaged, 'and')}")
    feedback = channel_path(project, FEEDBACK)
    if project.git_path(feedback) in edited:
        raise _DeferredError(f"there are staged edits in {feedback}")


def _tracked(project: Project, paths: list[str]) -> list[IndexEntry]:
    """Not those marked assume-unchanged or skip-worktree, where git would not show us the user's edits."""
    entries = project.require_repository().git.index_entries(literal_pathspecs(project, paths))
    return [entry for entry in entries if entry.tag == "H"]


def _head_is_revert(git: Git) -> bool:
    """Injecting would undo the revert of an injection. The reflog tells, whatever the message; but it may be off."""
    last_action = git.attempt("log", "--walk-reflogs", "--no-show-signature", "-1", "--format=%gs", "HEAD")
    if last_action:
        return bool(_REVERT_IN_REFLOG.match(last_action))
    message = git.attempt("log", "--no-show-signature", "-1", "--format=%B", "HEAD") or ""
    return bool(_REVERT_IN_MESSAGE.search(message))


def _stage_or_commit(project: Project, result: InjectResult) -> list[str]:
    repository = project.require_repository()
    git = repository.git
    tracked = [entry.path for entry in _tracked(project, result.files)]
    if not tracked:
        return []
    names = listed(tracked, "and")
    subject = commit_subject(project, [delivery.feedback_id for delivery in result.injected])
    command = "  " + commit_command(subject, [_from_users_folder(repository, path) for path in tracked])
    # A follow-up commit must not take along what the user has staged.
    pathspecs = [literal(path) for path in tracked]
    should_commit = project.settings.post_commit == "commit" and not git.staged_changes(pathspecs)
    try:
        git.output("update-index", "--", *tracked)  # `git add` refuses a tracked file in an ignored folder.
        if should_commit:
            commit = _follow_up_commit(git, tracked, subject)
            return [f"Committed {names} as {commit[:10]}."]
    except EnvironmentFaultError as exception:
        return [exception.diagnostics[0].message, _COMMIT_IT, command]
    return [f"Staged {names}. {_COMMIT_IT}", command]


def _from_users_folder(repository: Repository, git_path: str) -> str:
    """Hooks run at the top, but the user will type the command where they ran git."""
    users_folder = repository.top / (inputs.variable("GIT_PREFIX") or "")
    return Path(os.path.relpath(repository.top / git_path, users_folder)).as_posix()


def _follow_up_commit(git: Git, tracked: list[str], subject: str) -> str:
    """By plumbing, so that no hook runs again and nothing else in the index comes along."""
    head = git.text("rev-parse", "HEAD")
    with tempfile.TemporaryDirectory() as folder:
        own_index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        git.output("read-tree", head, env=own_index)
        for entry in git.index_entries([literal(path) for path in tracked]):
            git.output("update-index", "--add", "--cacheinfo", entry.mode, entry.blob, entry.path, env=own_index)
        tree = git.text("write-tree", env=own_index)
    for name in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"):
        os.environ.pop(name, None)  # Git exports those of the commit before, which may be someone else's.
    options = ["-p", head, "-m", subject]
    if git.config("commit.gpgSign", "--type=bool") == "true":
        options.append("-S")
    commit = git.text("commit-tree", *options, tree)
    git.output("update-ref", "-m", f"commit: {subject}", "HEAD", commit, head)
    return commit


def _untracked_notes(project: Project, paths: list[str]) -> list[str]:
    untracked = untracked_among(project, paths)
    return [f"{path} is not tracked, so others will not see the issue until you `git add` it." for path in untracked]
