"""Whether the channel is checked out."""

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.channel.files import left_out_by_sparse_checkout
from feedback_hooks.formats.diagnostics import Diagnostic, FeedbackHooksError
from feedback_hooks.repo.root import open_project


def checkout_warnings(root: StrPath | None = None) -> list[Diagnostic]:
    """A warning if a sparse checkout leaves the channel out."""
    try:
        missing = left_out_by_sparse_checkout(open_project(root))
    except (FeedbackHooksError, OSError):  # A command such as `schema list` needs no project.
        return []
    return [diagnostic.as_warning() for diagnostic in missing]
