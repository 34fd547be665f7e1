"""Setting a repository up in one step."""

from collections.abc import Iterable

from feedback_hooks.api.arguments import StrPath, as_list
from feedback_hooks.installation.edits import SetupResult
from feedback_hooks.installation.setup import set_up, take_down
from feedback_hooks.repo.root import open_project


def setup(
    root: StrPath | None = None,
    *,
    clients: Iterable[str] = (),
    runner: str | None = None,
    dry_run: bool = False,
    remove: bool = False,
) -> SetupResult:
    """Create the channel, turn `guard` on, and add the git hooks, the clients' hooks and a block in AGENTS.md.

    With no `clients`, those that the repository or PATH shows are set up. `remove` undoes all but the channel.
    """
    project = open_project(root)
    if remove:
        return take_down(project, as_list(clients), runner, dry_run)
    return set_up(project, as_list(clients), runner, dry_run)
