"""What a person reads: the inbox, and one entry with its thread."""

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.conversation.inbox import InboxItem
from feedback_hooks.conversation.inbox import inbox as read_inbox
from feedback_hooks.conversation.show import ShowResult
from feedback_hooks.conversation.show import show as read_thread
from feedback_hooks.repo.root import open_project


def inbox(root: StrPath | None = None, *, remote: bool = False) -> list[InboxItem]:
    """What awaits a person in any work tree or local branch and, with `remote`, any fetched one."""
    return read_inbox(open_project(root), remote)


def show(id: str | int, *, remote: bool = False, root: StrPath | None = None) -> ShowResult:
    """An entry or a question, who was given it, and its thread. A reply that a person is shown leaves the inbox."""
    return read_thread(open_project(root), str(id), remote)
