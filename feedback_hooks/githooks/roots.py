"""The root that a hook is given. A branch or a sparse checkout may lack it, but a mistaken one must not pass."""

import posixpath

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.repo import inputs
from feedback_hooks.repo.repository import Repository
from feedback_hooks.repo.root import Project, StrPath, open_project


def open_hook_project(root: StrPath | None) -> Project:
    project = open_project(root, must_exist=False)
    if inputs.is_dir(project.root):
        return project
    git_path = project.git_path(".")
    if project.repository and git_path and exists_anywhere(project.repository, git_path):
        return project
    message = f"this hook is set to check {git_path or root}, but no branch has such a folder"
    hint = (
        "Correct --repo-root in the runner's config. It is relative to where the hook runs, which for prek is the"
        " config's folder. For plain hooks, run `feedback-hooks install` in the folder that has the channel."
    )
    raise InvalidInputError(error("no-such-root", message, hint))


def exists_anywhere(repository: Repository, git_path: str) -> bool:
    """Whether a folder is in any branch or work tree."""
    if inputs.is_dir(repository.top / git_path):
        return True
    git = repository.git
    revisions = ["HEAD", *git.ref_names("refs/heads", "refs/remotes")]
    if any(git.object_ids([f"{revision}:{posixpath.normpath(git_path)}" for revision in revisions])):
        return True
    lines = git.text("worktree", "list", "--porcelain").splitlines()
    tops = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
    return any(inputs.is_dir(f"{top}/{git_path}") for top in tops)
