"""Which commits a push sends."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from feedback_hooks.repo.repository import Repository
    from feedback_hooks.repo.root import Project


def revisions_to_judge(project: Project, stdin: str, remote: str, framework_follows: bool) -> dict[str | None, str]:
    """Each revision, with a name for it. None stands for the work tree."""
    branch, repository = os.environ.get("PRE_COMMIT_LOCAL_BRANCH", ""), project.repository
    tips: dict[str | None, str] = {}
    if stdin.strip():
        refs = [parts for line in stdin.splitlines() if len(parts := line.rsplit(maxsplit=3)) == 4]
        refs = [ref for ref in refs if ref[1].strip("0")]  # A deletion pushes only zeros.
        theirs = _tip_for_framework(repository, refs, remote) if repository and framework_follows else None
        tips = {tip: name.removeprefix("refs/heads/") for name, tip, _, _ in refs if tip != theirs}
    elif tip := os.environ.get("PRE_COMMIT_TO_REF") or branch:  # A first push has no PRE_COMMIT_TO_REF.
        tips = {tip: branch.removeprefix("refs/heads/") or tip}
    elif remote:  # Someone's script may have used up stdin.
        tips = {"HEAD": "HEAD"}
    else:  # Run by hand or in CI.
        tips = {None: "The work tree", "HEAD": "HEAD"}
    # A tag may point at a blob, and HEAD may be unborn.
    return {tip: name for tip, name in tips.items() if tip is None or (repository and repository.git.commit_id(tip))}


def _tip_for_framework(repository: Repository, refs: list[list[str]], remote: str) -> str | None:
    """It judges one ref: the first that moves a known commit, or that brings this remote new ones."""
    git = repository.git
    for _, tip, _, old_tip in refs:
        if git.commit_id(old_tip) or git.attempt("rev-list", "-1", tip, "--not", f"--remotes={remote}"):
            return tip
    return None


def why_refused_though_clear(project: Project, revision: str, name: str) -> str:
    """Here, `inject` would have nothing to do."""
    git = project.require_repository().git
    if name.startswith("refs/tags/"):
        return "The tag is on a commit from before the injection. Move it to a later one, and push again."
    if git.commit_id(revision) == git.commit_id("HEAD"):
        return "The work tree is clear, but that is not committed yet. Commit it, and push again."
    return f"That is in {name}, not in this work tree. Check it out first."
