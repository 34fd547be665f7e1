"""`setup`, `doctor`, and installing or removing the plain git hooks alone."""

from collections.abc import Iterable

from feedback_hooks.installation import install as plain_hooks
from feedback_hooks.installation.doctor import DoctorResult, examine
from feedback_hooks.installation.edits import SetupResult
from feedback_hooks.installation.setup import set_up, take_down
from feedback_hooks.repo.root import StrPath, as_list, open_project
from feedback_hooks.runners.scripts import find_hooks_folder


def install(root: StrPath | None = None) -> dict[str, str]:
    """Install the plain git hooks, and return what was done, by hook."""
    return plain_hooks.install(find_hooks_folder(open_project(root)))


def uninstall(root: StrPath | None = None) -> dict[str, str]:
    """Remove the plain git hooks and restore those that were there. Return what was done, by hook."""
    return plain_hooks.uninstall(find_hooks_folder(open_project(root)))


def doctor(root: StrPath | None = None) -> DoctorResult:
    """Whether each git hook will fire, and whether each agent client is set up."""
    return examine(open_project(root))


def setup(
    root: StrPath | None = None,
    *,
    clients: Iterable[str] = (),
    runner: str | None = None,
    dry_run: bool = False,
    remove: bool = False,
) -> SetupResult:
    """Create the channel, and add the git hooks, the clients' hooks and a block in AGENTS.md.

    With no `clients`, those that the repository or PATH shows are set up. `remove` undoes all but the channel.
    """
    project = open_project(root)
    if remove:
        return take_down(project, as_list(clients), runner, dry_run)
    return set_up(project, as_list(clients), runner, dry_run)
