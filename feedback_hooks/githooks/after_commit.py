"""Injecting after a commit or a merge, without ever costing the user an edit."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
from dataclasses import dataclass

from feedback_hooks.channel.inject import InjectResult, inject
from feedback_hooks.formats.diagnostics import EnvironmentFaultError
from feedback_hooks.formats.wording import listed
from feedback_hooks.githooks.hidden_edits import with_hidden_edits
from feedback_hooks.repo.git import Git, literal
from feedback_hooks.repo.repository import Repository
from feedback_hooks.repo.root import Project

_RETRY = "It will be injected after a later commit, or when you run `feedback-hooks inject`."


@dataclass(frozen=True)
class AfterCommit:
    result: InjectResult
    advice: list[str]


def inject_after_commit(project: Project) -> AfterCommit:
    plan = inject(project, dry_run=True)
    repository = project.repository
    if not plan.files:
        return AfterCommit(plan, [])
    if repository is None:
        return AfterCommit(inject(project), [])
    git = repository.git
    git_paths = [name for name in map(project.git_path, plan.files) if name]
    tracked = _tracked(git, git_paths)
    unstaged, staged = _edited(git, tracked)
    feedback_is_staged = project.git_path(plan.files[-1]) in staged
    if _was_revert(git):
        obstacle = "this commit is a revert"
    elif edited := unstaged or with_hidden_edits(repository, tracked):
        obstacle = f"there are unstaged edits in {listed(edited, 'and')}"
    else:
        obstacle = f"there are staged edits in {plan.files[-1]}" if feedback_is_staged else ""
    if obstacle:
        return AfterCommit(InjectResult(), [f"Feedback was not injected: {obstacle}.", _RETRY])

    result = inject(project)
    if not tracked or not result.injected:
        return AfterCommit(result, [])
    # A follow-up commit must not take along what the user has staged.
    commits = project.settings.post_commit == "commit" and not staged
    advice = _stage_or_commit(repository, tracked, _subject(result), commits)
    for path in git_paths:
        if path not in tracked and git.attempt("check-ignore", "--quiet", "--", path) is None:
            advice.append(f"{path} is not tracked, so others will not see the issue until you `git add` it.")
    return AfterCommit(result, advice)


def _tracked(git: Git, git_paths: list[str]) -> list[str]:
    """Not those marked assume-unchanged or skip-worktree, where git would not show us the user's edits."""
    records = git.records("ls-files", "-v", "--", *map(literal, git_paths)) if git_paths else []
    return [record[2:] for record in records if record.startswith("H ")]


def _edited(git: Git, tracked: list[str]) -> tuple[list[str], list[str]]:
    """Those with unstaged edits, and those with staged ones."""
    arguments = ("--porcelain", "--no-renames", "--untracked-files=no", "--", *map(literal, tracked))
    records = git.records("status", *arguments) if tracked else []
    return [each[3:] for each in records if each[1] != " "], [each[3:] for each in records if each[0] != " "]


def _was_revert(git: Git) -> bool:
    """Injecting would undo the revert of an injection. Only the reflog tells."""
    subject = git.attempt("log", "--walk-reflogs", "--no-show-signature", "-1", "--format=%gs", "HEAD") or ""
    return bool(re.match(r'revert|commit: Revert "', subject))


def _subject(result: InjectResult) -> str:
    ids = [delivery.feedback_id for delivery in result.injected]
    return f"Inject {listed(ids, 'and') if len(ids) <= 3 else f'{len(ids)} feedback entries'}"


def _stage_or_commit(repository: Repository, tracked: list[str], subject: str, commits: bool) -> list[str]:
    git, names = repository.git, listed(tracked, "and")
    # Hooks run at the top, but the user will type this where they ran git.
    here = os.path.join(repository.top, os.environ.get("GIT_PREFIX", ""))
    paths = (os.path.relpath(os.path.join(repository.top, path), here).replace(os.sep, "/") for path in tracked)
    command = f'  git commit -m "{subject}" -- {shlex.join(paths)}'
    try:
        git.output("update-index", "--", *tracked)  # `git add` refuses a tracked file in an ignored folder.
        if commits:
            return [f"Committed {names} as {_follow_up_commit(git, tracked, subject)[:10]}."]
    except EnvironmentFaultError as fault:
        return [f"{fault.diagnostics[0].message}", "Commit the injection before you push, pull or merge:", command]
    return [f"Staged {names}. Commit the injection before you push, pull or merge:", command]


def _follow_up_commit(git: Git, tracked: list[str], subject: str) -> str:
    """By plumbing, so that no hook runs again and nothing else in the index comes along."""
    head = git.text("rev-parse", "HEAD")
    with tempfile.TemporaryDirectory() as folder:
        own_index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        git.output("read-tree", head, env=own_index)
        for record in git.records("ls-files", "--stage", "--", *map(literal, tracked)):
            details, path = record.split("\t", 1)
            git.output("update-index", "--add", "--cacheinfo", *details.split()[:2], path, env=own_index)
        tree = git.text("write-tree", env=own_index)
    for name in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"):
        os.environ.pop(name, None)  # Git exports those of the commit before, which may be someone else's.
    signing = ["-S"] if git.attempt("config", "--type=bool", "commit.gpgSign") == "true" else []
    commit = git.text("commit-tree", *signing, "-p", head, "-m", subject, tree)
    git.output("update-ref", "-m", f"commit: {subject}", "HEAD", commit, head)
    return commit
