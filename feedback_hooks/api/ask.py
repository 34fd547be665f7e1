"""An agent's question to a person."""

from collections.abc import Sequence

from feedback_hooks.api.arguments import StrPath, as_list
from feedback_hooks.channel.identifiers import with_plain_newlines
from feedback_hooks.conversation.ask import AskResult, ask_question, wait_for_reply
from feedback_hooks.formats.wording import one_line
from feedback_hooks.repo.root import open_project


def ask(text: str, *, options: Sequence[str] = (), wait: float | None = None, root: StrPath | None = None) -> AskResult:
    """Ask a person, and return at once or after `wait` seconds at most.

    The same text in the same tree resumes the question, until its answer has been returned.
    """
    suggestions = [one_line(option) for option in as_list(options) if option.strip()]
    result = ask_question(open_project(root), with_plain_newlines(text).strip(), suggestions)
    if wait is None:
        return result
    return wait_on(result, wait, root)


def wait_on(asked: AskResult, seconds: float, root: StrPath | None) -> AskResult:
    return wait_for_reply(open_project(root), asked, seconds)
