"""What became of each entry."""

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.overview.status import Status
from feedback_hooks.overview.status import status as read_status
from feedback_hooks.repo.root import open_project


def status(root: StrPath | None = None) -> Status:
    """What became of each entry, and the open gates."""
    return read_status(open_project(root))
