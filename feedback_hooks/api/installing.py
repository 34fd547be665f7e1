"""Installing and removing the plain git hooks, and `doctor`."""

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.installation import install as plain_hooks
from feedback_hooks.installation.doctor import DoctorResult, examine
from feedback_hooks.repo.root import open_project


def install(root: StrPath | None = None) -> dict[str, str]:
    """Install the plain git hooks, and return what was done, by hook."""
    return plain_hooks.install(open_project(root))


def uninstall(root: StrPath | None = None) -> dict[str, str]:
    """Remove the plain git hooks and restore those that were there. Return what was done, by hook."""
    return plain_hooks.uninstall(open_project(root))


def doctor(root: StrPath | None = None) -> DoctorResult:
    """Whether each git hook will fire, and whether each agent client is set up."""
    return examine(open_project(root))
