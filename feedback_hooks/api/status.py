"""What became of each entry."""

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.overview.status import Status
from feedback_hooks.overview.status import status as read_status
from feedback_hooks.repo.root import open_project


def status(root: StrPath | None = None, *, hide_old: bool = False, all_threads: bool = False) -> Status:
    """What became of each entry, here and in other work trees, and the open gates.

    Of the entries that are archived and finished, only the last ten come with their threads, unless `all_threads`.
    `hide_old` leaves the others out.
    """
    return read_status(open_project(root), hide_old, all_threads)
