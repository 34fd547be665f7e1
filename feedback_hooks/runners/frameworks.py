"""What a hook must know of pre-commit and prek while it runs. Both are called frameworks here."""

from pathlib import PurePosixPath

from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project

PRE_COMMIT = "pre-commit"
PREK = "prek"
PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
# prek reads the first of these that a folder has.
CONFIG_NAMES = ("prek.toml", PRE_COMMIT_CONFIG, ".pre-commit-config.yml")


def is_run_by_framework() -> bool:
    return inputs.variable("PRE_COMMIT") == "1"


def follows_merge() -> bool:
    """Whether a hook id is being run after a merge, not after a commit. Older versions of prek do not say."""
    if inputs.variable("PRE_COMMIT_IS_SQUASH_MERGE") is not None:
        return True
    return (inputs.variable("GIT_REFLOG_ACTION") or "").startswith(("merge", "pull"))


def pushed_ref() -> tuple[str, str, str] | None:
    """The one ref that a framework tells its pre-push hooks of: its revision, its name, and the remote's tip."""
    name = inputs.variable("PRE_COMMIT_LOCAL_BRANCH")
    revision = inputs.variable("PRE_COMMIT_TO_REF") or name  # A first push has no PRE_COMMIT_TO_REF.
    if not revision:
        return None
    return revision, name or revision, inputs.variable("PRE_COMMIT_FROM_REF") or ""


def folders_above(project: Project) -> list[str]:
    """From the repository's top down to the project's root."""
    root = PurePosixPath(project.git_path(".") or ".")
    return [str(folder) for folder in (*reversed(root.parents), root)]
