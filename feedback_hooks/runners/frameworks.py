"""What a hook must know of pre-commit and prek while it runs. Both are called frameworks here."""

from pathlib import PurePosixPath

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.textfile import SETTINGS_BYTES
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.runners.jobs import GIT_HOOKS, HOOK_IDS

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


def jobs_left_to_framework(project: Project, name: str) -> set[str]:
    """The jobs of the hook `name` that a framework runs at the same moment, so that a plain hook need not."""
    if name not in GIT_HOOKS or project.repository is None or not _any_config_names_us(project):
        return set()
    # Few repositories get this far, and the others' hooks load no config parser.
    from feedback_hooks.runners.launches import launches_beside_plain_hook

    launches = launches_beside_plain_hook(project, name)
    if not launches:
        return set()
    from feedback_hooks.runners.framework_config import jobs_run_by

    jobs: set[str] = set()
    for launch in launches:
        try:
            jobs |= jobs_run_by(project, launch, name)
        except InvalidInputError:  # The framework will refuse such a config too.
            continue
    return jobs


def _any_config_names_us(project: Project) -> bool:
    top = project.require_repository().top
    for folder in folders_above(project):
        for name in CONFIG_NAMES:
            config = inputs.read_bytes(top / folder / name, name, SETTINGS_BYTES) or b""
            if any(word.encode() in config for word in (*HOOK_IDS, "feedback-hooks")):
                return True
    return False
