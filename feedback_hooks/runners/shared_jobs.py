"""Where both a framework and the plain hooks are installed, a job that both have is the framework's."""

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.textfile import SETTINGS_BYTES
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.runners.frameworks import CONFIG_NAMES, folders_above
from feedback_hooks.runners.jobs import GIT_HOOKS, HOOK_IDS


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
