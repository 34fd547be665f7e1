"""Answering for an entry. `id` is 3, FEEDBACK-003, ISSUE-004, TREE:3, or a question's ID."""

from dataclasses import replace

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.channel.fields import IMPACTS
from feedback_hooks.channel.identifiers import with_plain_newlines
from feedback_hooks.channel.threads.event import Kind
from feedback_hooks.conversation.evidence import end_of
from feedback_hooks.conversation.responses import Response, ThreadResult, respond
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import listed, quoted
from feedback_hooks.repo.notifier import Notification, notify
from feedback_hooks.repo.roles import Role
from feedback_hooks.repo.root import open_project


def reply(id: str | int, text: str, *, root: StrPath | None = None) -> ThreadResult:
    """Answer, or remark. An agent's reply counts as its tree's answer, and leaves the entry open."""
    return _respond(root, id, Response(Kind.REPLY, _clean(text)))


def resolve(id: str | int, text: str, *, evidence: str | None = None, root: StrPath | None = None) -> ThreadResult:
    """Settle an entry. `evidence` is output that shows the work is done; its end is kept."""
    if evidence is not None:
        evidence = end_of(evidence)
    return _respond(root, id, Response(Kind.RESOLVE, _clean(text), evidence))


def reopen(id: str | int, text: str, *, root: StrPath | None = None) -> ThreadResult:
    """Open an entry again, archived or not, and deliver it again with `text`. For a person."""
    return _respond(root, id, Response(Kind.REOPEN, _clean(text)))


def amend(
    id: str | int, text: str | None = None, *, impact: str | None = None, root: StrPath | None = None
) -> ThreadResult:
    """Add `text`, or change the impact; with neither, send the entry as it has been edited. For a person."""
    if text is not None and not _clean(text):
        hint = "Give the text to add. To send the entry as you have edited it, give no text at all."
        raise InvalidInputError(error("empty-text", "the text is empty", hint))
    if impact is not None:
        impact = impact.strip().upper()
        if impact not in IMPACTS:
            raise InvalidInputError(
                error("bad-field", f"Impact cannot be {quoted(impact)}", f"Write {listed(IMPACTS)}.")
            )
    return _respond(root, id, Response(Kind.AMEND, _clean(text or ""), impact=impact))


def withdraw(id: str | int, text: str = "", *, root: StrPath | None = None) -> ThreadResult:
    """Close an entry everywhere, and tell the agents that had it. For a person."""
    return _respond(root, id, Response(Kind.WITHDRAW, _clean(text)))


def accept(id: str | int, *, root: StrPath | None = None) -> ThreadResult:
    """Close an entry everywhere, and archive it. For a person."""
    return _respond(root, id, Response(Kind.ACCEPT))


def _clean(text: str) -> str:
    return with_plain_newlines(text).strip()


def _respond(root: StrPath | None, typed_id: str | int, response: Response) -> ThreadResult:
    project = open_project(root)
    result = respond(project, str(typed_id), response)
    event = result.event
    if event.role != Role.AGENT:
        return result
    if response.kind is Kind.RESOLVE:
        title = f"{event.tree} resolved {result.id}"
    else:
        title = f"{event.tree} replied to {result.id}"
    notification = Notification(event.kind, title, event.text, id=result.id, path=result.files[0])
    return replace(result, diagnostics=result.diagnostics + notify(project, notification))
