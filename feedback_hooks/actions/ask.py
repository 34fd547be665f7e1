"""`ask`: an agent's question to a person, which outlasts the shell that asked it."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from feedback_hooks.actions.say import wants_sharing
from feedback_hooks.actions.speaking import (
    has_remote,
    load_for_speaking,
    new_event,
    record,
    stage_events,
    write_into_tree,
)
from feedback_hooks.channel.identifiers import with_plain_newlines
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, warning
from feedback_hooks.formats.wording import listed, one_line, shorten
from feedback_hooks.ledger.events import QUESTION_PREFIX, Event, Kind, is_question_key, title_in_event
from feedback_hooks.ledger.load import Ledger, load
from feedback_hooks.ledger.places import Places, project_with_feedback
from feedback_hooks.ledger.receipts import BY_ASK
from feedback_hooks.ledger.standing import Standing
from feedback_hooks.ledger.store import SAID
from feedback_hooks.repo import inputs
from feedback_hooks.repo.notifier import Notification, notify
from feedback_hooks.repo.roles import shell_session
from feedback_hooks.repo.root import StrPath, as_list

_POLL_SECONDS = 0.5
_NOTIFIED_CHARACTERS = 700  # It leaves room in the message for the options and the command.
_ID_BYTES = 2
_CROWDED = 1000  # From this many threads on, IDs are longer, so that two clones stay unlikely to pick the same.


class AskResult(NamedTuple):
    """`answer` is None until a person has replied, and stays so if the question is `closed` without a reply.

    `resumed` says that the question had been asked before. `commit` is the command that commits a shared question.
    `only_this_clone` says that it is not shared, in a clone that has a remote and that no person seems to use.
    """

    id: str
    answer: str | None
    closed: bool
    resumed: bool
    commit: str | None
    diagnostics: Sequence[Diagnostic] = ()
    only_this_clone: bool = False

    @property
    def is_pending(self) -> bool:
        return self.answer is None and not self.closed


def ask(
    text: str,
    *,
    options: Sequence[str] = (),
    wait: float | None = None,
    share: bool = False,
    root: StrPath | None = None,
) -> AskResult:
    """Ask a person, and return at once or after `wait` seconds at most.

    The same text in the same tree resumes the question, until its answer has been returned.
    """
    text = with_plain_newlines(text).strip()
    if not text:
        raise InvalidInputError(error("empty-text", "`ask` needs a question", 'Run: feedback-hooks ask "..."'))
    suggestions = tuple(one_line(option) for option in as_list(options) if option.strip())
    project = project_with_feedback(root)
    is_shared, problems = wants_sharing(project, share)
    with Places(project).store.locked():  # Two shells may ask the same at once.
        ledger = load_for_speaking(project)
        pending = _pending(ledger, text)
        if pending is None:
            key = _unused_id(ledger)
            asked = new_event(ledger.places, key, Kind.ASK, key, text, text, options=suggestions, was_shared=is_shared)
            record(ledger.places, SAID, [asked])
    if pending:
        asked = pending.events[0]
    commit = None
    if is_shared and not (pending and pending.later_words):
        commit = stage_events(project, write_into_tree(project, [asked]), "Ask", [asked.key])
    result = AskResult(asked.key, None, closed=False, resumed=pending is not None, commit=commit, diagnostics=problems)
    if pending:
        result = _with_any_answer(ledger, result._replace(diagnostics=problems + _ignored_options(asked, suggestions)))
    else:
        is_unheard = not is_shared and not _has_had_person(ledger) and has_remote(project)
        result = result._replace(
            diagnostics=problems + notify(project, _notification(asked)), only_this_clone=is_unheard
        )
    if wait is None:
        return result
    return wait_for_reply(result, wait, root)


def wait_for_reply(result: AskResult, seconds: float, root: StrPath | None) -> AskResult:
    """The result once the question is answered or closed. After `seconds`, it is as it was, with a warning."""
    project = project_with_feedback(root)
    deadline = time.monotonic() + seconds
    while result.is_pending:
        remaining = deadline - time.monotonic()
        if remaining <= 0:
            timeout = warning(
                "timeout", f"no answer within {seconds:g}s", "The question stays open. Wait again to go on."
            )
            return result._replace(diagnostics=[*result.diagnostics, timeout])
        inputs.pause(min(remaining, _POLL_SECONDS))
        result = _with_any_answer(load(Places(project)), result)
    return result


def _pending(ledger: Ledger, text: str) -> Standing | None:
    """This tree's question with these words, unless `ask` has returned how it ended."""
    title = title_in_event(text)
    ledger.fetch(
        {key: "" for key, summary in ledger.summaries().items() if is_question_key(key) and summary.title == title}
    )
    for found in map(ledger.here, (feedback for feedback in ledger.feedback if feedback.is_question)):
        asked = found.feedback.first_event
        if asked is None or not found.is_for_tree or one_line(asked.text) != one_line(text):
            continue
        if found.awaits_reply or not ledger.places.receipts.has_returned(found):
            return found
    return None


def _unused_id(ledger: Ledger) -> str:
    size = _ID_BYTES
    if len(ledger.feedback) + len(ledger.threads.finished) >= _CROWDED:
        size *= 2
    while True:
        question_id = QUESTION_PREFIX + os.urandom(size).hex()
        if not ledger.threads.has(question_id):
            return question_id


def _has_had_person(ledger: Ledger) -> bool:
    return ledger.places.receipts.has_had_person() or ledger.places.store.has_earlier


def _ignored_options(asked: Event, options: tuple[str, ...]) -> list[Diagnostic]:
    if not options or options == asked.options:
        return []
    message = f"{asked.key} was asked before, so these options were not passed on"
    return [warning("options-ignored", message, f'To offer them, run `feedback-hooks reply {asked.key} "..."`.')]


def _notification(asked: Event) -> Notification:
    lines = [shorten(asked.text, _NOTIFIED_CHARACTERS)]
    if asked.options:
        lines.append(shorten(f"Options: {listed(asked.options)}", 200))
    lines.append(f'feedback-hooks reply {asked.key} "..."')
    return Notification("ask", f"{asked.tree} has a question", "\n".join(lines), id=asked.key)


def _with_any_answer(ledger: Ledger, result: AskResult) -> AskResult:
    """Once an answer has been returned, the same text is a new question."""
    ledger.fetch({result.id: ""})
    if result.id not in ledger.by_key:
        return result
    found = ledger.here(ledger.by_key[result.id])
    if found.awaits_reply:
        return result
    given = {result.id: [event.name for event in found.events]}
    ledger.places.receipts.note_given(found.tree, BY_ASK, shell_session(), given)
    answer = "\n\n".join(event.text for event in found.later_words if event.text) or None
    return result._replace(answer=answer, closed=answer is None)
