"""`ask`: an agent's question to a person, which outlasts the shell that asked it.

Each tree lists its pending questions in the channel's private folder. That is how the same text finds its thread
again, and unlike the local store it can be written in a sandbox.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from secrets import token_hex
from typing import NamedTuple

from feedback_hooks.channel.files import left_out_by_sparse_checkout
from feedback_hooks.channel.kept import keep_event, kept_thread_keys
from feedback_hooks.channel.questions import Question, is_question_key, mark_collected
from feedback_hooks.channel.threads.event import QUESTION_PREFIX, Event, Kind
from feedback_hooks.channel.threads.files import threads_folder
from feedback_hooks.channel.threads.writing import event_file, new_event
from feedback_hooks.conversation.staging import stage_new_files
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, raise_errors, warning
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import listed, one_line, shorten
from feedback_hooks.overview.items import question_in
from feedback_hooks.overview.viewpoint import viewpoint_of
from feedback_hooks.repo.commits import subject_for
from feedback_hooks.repo.notifier import Notification, notify
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.store import tree_id
from feedback_hooks.repo.writing import PRIVATE_FOLDER, locked

_POLL_SECONDS = 0.5
_NOTIFIED_CHARACTERS = 700  # It leaves room in the message for the options and the command.
_ID_BYTES = 2
_CROWDED = 1000  # From this many questions on, IDs are longer, so that two clones stay unlikely to pick the same.


@dataclass(frozen=True)
class AskResult:
    """`answer` is None until a person has replied, and stays so if the question is `closed` without a reply.

    `resumed` says that the question had been asked before. `commit` is the command that commits a new question.
    """

    id: str
    answer: str | None
    closed: bool
    resumed: bool
    commit: str | None
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def is_pending(self) -> bool:
        return self.answer is None and not self.closed


class _Asked(NamedTuple):
    event: Event
    is_new: bool


def ask_question(project: Project, text: str, options: Sequence[str]) -> AskResult:
    """Ask, or resume the same question."""
    if not text:
        raise InvalidInputError(error("empty-text", "`ask` needs a question", 'Run: feedback-hooks ask "..."'))
    raise_errors(left_out_by_sparse_checkout(project))
    event, is_new = _ask_once(project, text, options)
    if not is_new:
        resumed = AskResult(event.key, None, closed=False, resumed=True, commit=None)
        if options and tuple(options) != event.options:
            message = f"{event.key} was asked before, so these options were not passed on"
            hint = f'To offer them, run `feedback-hooks reply {event.key} "..."`.'
            resumed.diagnostics.append(warning("options-ignored", message, hint))
        return _with_any_answer(project, resumed)

    keep_event(project, event)
    path = event_file(project, event).path
    commit = stage_new_files(project, [path], subject_for(project, "Ask", event.key))
    warnings = notify(project, _notification(event, path))
    return AskResult(event.key, None, closed=False, resumed=False, commit=commit, diagnostics=warnings)


def wait_for_reply(project: Project, result: AskResult, seconds: float) -> AskResult:
    """The result once the question is answered or closed. After `seconds`, it is as it was, with a warning."""
    deadline = time.monotonic() + seconds
    while result.is_pending:
        remaining = deadline - time.monotonic()
        if remaining <= 0:
            hint = "The question stays open. Wait again to go on."
            timeout = warning("timeout", f"no answer within {seconds:g}s", hint)
            return replace(result, diagnostics=[*result.diagnostics, timeout])
        time.sleep(min(remaining, _POLL_SECONDS))
        result = _with_any_answer(project, result)
    return result


def _ask_once(project: Project, text: str, options: Sequence[str]) -> _Asked:
    digest = _digest(project, text)
    with locked(project, project.settings.channel_dir) as writer:
        source = Source(project)
        pending = _read_pending(source)
        if digest in pending:
            question = question_in(viewpoint_of(source), pending[digest])
            if question:
                return _Asked(question.asked, is_new=False)
        question_id = _unused_id(source)
        event = new_event(project, question_id, Kind.ASK, question_id, text, text, options=options)
        # The list goes first. If a kill leaves it without its thread, the next run asks afresh.
        writer.write([_pending_file(project, pending | {digest: question_id}), event_file(project, event)])
    return _Asked(event, is_new=True)


def _unused_id(source: Source) -> str:
    folder = threads_folder(source.project.settings.channel_dir)
    taken = set(filter(is_question_key, [*source.names_in(folder), *kept_thread_keys(source.project)]))
    size = _ID_BYTES
    if len(taken) >= _CROWDED:
        size *= 2
    while True:
        question_id = QUESTION_PREFIX + token_hex(size)
        if question_id not in taken:
            return question_id


def _notification(asked: Event, path: str) -> Notification:
    lines = [shorten(asked.text, _NOTIFIED_CHARACTERS)]
    if asked.options:
        lines.append(shorten(f"Options: {listed(asked.options)}", 200))
    lines.append(f'feedback-hooks reply {asked.key} "..."')
    return Notification("ask", f"{asked.tree} has a question", "\n".join(lines), id=asked.key, path=path)


def _with_any_answer(project: Project, result: AskResult) -> AskResult:
    question = question_in(viewpoint_of(Source(project)), result.id)
    if question is None or question.awaits_person:
        return result
    _finish(project, question)
    answer = "\n\n".join(event.text for event in question.answers) or None
    return replace(result, answer=answer, closed=answer is None)


def _finish(project: Project, question: Question) -> None:
    """From here on, the same text is a new question."""
    mark_collected(project, question)
    with locked(project, project.settings.channel_dir) as writer:
        pending = _read_pending(Source(project))
        others = {digest: question_id for digest, question_id in pending.items() if question_id != question.id}
        writer.write([_pending_file(project, others)])


def _digest(project: Project, text: str) -> str:
    """Work trees may share one channel through a symlink, so the tree is part of it."""
    return sha256(json.dumps([tree_id(project), one_line(text)]).encode()).hexdigest()[:16]


def _pending_path(project: Project) -> str:
    return f"{project.settings.channel_dir}/{PRIVATE_FOLDER}/pending-questions.json"


def _read_pending(source: Source) -> dict[str, str]:
    """Each pending question's ID, by the digest of its text. A damaged list counts as empty."""
    try:
        pending = dict(json.loads(source.read(_pending_path(source.project)) or b"{}"))
    except (TypeError, ValueError):
        return {}
    return {digest: str(question_id) for digest, question_id in pending.items()}


def _pending_file(project: Project, pending: dict[str, str]) -> TextFile:
    return TextFile(_pending_path(project), json.dumps(pending).encode())
