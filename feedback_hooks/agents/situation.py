"""All that an agent in this tree may be told, and the selections of it that the policy asks for."""

from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from feedback_hooks.agents import entry_messages
from feedback_hooks.agents.answer_messages import answer_as_news, answer_in_brief, earlier_answers, gate_messages
from feedback_hooks.agents.message import (
    BLOCKER_RANK,
    NOTES_RANK,
    STATE_PREFIX,
    TOLD,
    Given,
    Message,
    indented,
    rank_of,
)
from feedback_hooks.agents.session import Session
from feedback_hooks.channel.fields import Impact, IssueStatus, Owner
from feedback_hooks.channel.files import FEEDBACK, Channel, left_out_by_sparse_checkout
from feedback_hooks.channel.identifiers import plain_words
from feedback_hooks.channel.questions import Question
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError
from feedback_hooks.formats.wording import one_line, shorten
from feedback_hooks.overview.item import Item
from feedback_hooks.overview.items import in_force
from feedback_hooks.repo.root import Project

_NOTES = "notes"
_NO_NOTES = ""
_LEFT_OUT = f"{STATE_PREFIX}left out"
_FAULT = f"{STATE_PREFIX}fault"


class Situation(NamedTuple):
    command: str
    """How the agent's shell starts this package."""
    project: Project | None = None
    items: tuple[Item, ...] = ()
    not_for_here: tuple[Item, ...] = ()
    questions: tuple[Question, ...] = ()
    notes: Message | None = None
    states: tuple[Message, ...] = ()
    """Gates, faults, and issues that are not from feedback. Those that give a subject can be news."""

    def given_at_first(self) -> Given:
        """What a session that has just begun need not be told."""
        if self.project is None:
            return {}
        return earlier_answers(self.project, self.questions)

    def printed_brief(self) -> list[Message]:
        """What the `brief` command prints. A BLOCKER that another tree has resolved is one line there."""
        given = dict(self.given_at_first())
        for item in self.items:
            if item.is_standing:
                given.update(entry_messages.everything_of(item))
        return self.whole_brief(given)

    def whole_brief(self, given: Given) -> list[Message]:
        entries = [entry_messages.brief_message(item, given, self.command) for item in self.items]
        answers = [answer_in_brief(question, given, self.command) for question in self.questions]
        return _present([*entries, self.notes or self._notes_news(given), *answers, *self._lifted(given), *self.states])

    def news(self, given: Given, session: str | None) -> list[Message]:
        entries = [entry_messages.news_message(item, given, session, self.command) for item in self.items]
        answers = [answer_as_news(question, given, self.command) for question in self.questions]
        states = [message for message in self.states if _is_new(message, given)]
        return _present([*entries, self._notes_news(given), *answers, *self._lifted(given), *states])

    def reminders(self) -> list[Message]:
        return _present(entry_messages.reminder_message(item, self.command) for item in self.items)

    def untriaged(self) -> list[Message]:
        """Unprocessed entries, the agent's BLOCKERs that it has not taken up, and a channel that is not checked out."""
        items = [item for item in self.items if item.is_open and (item.unprocessed or _is_untriaged_blocker(item))]
        entries = [entry_messages.brief_message(item, {}, self.command) for item in items]
        return _present([*entries, *(message for message in self.states if _LEFT_OUT in message.gives)])

    def subjects(self) -> set[str]:
        subjects = {_NOTES}
        for item in self.items:
            subjects.update([*item.keys, *(event.name for event in item.persons_events)])
        for question in self.questions:
            subjects.update(answer.name for answer in question.answers)
        return subjects | self._state_subjects()

    def without_past_states(self, session: Session) -> Session:
        current = self._state_subjects()
        given = {
            subject: version
            for subject, version in session.given.items()
            if subject in current or not subject.startswith(STATE_PREFIX)
        }
        return session._replace(given=given)

    def _lifted(self, given: Given) -> list[Message | None]:
        return [entry_messages.lifted_message(item, given, self.command) for item in self.not_for_here]

    def _state_subjects(self) -> set[str]:
        return {subject for message in self.states for subject in message.gives}

    def _notes_news(self, given: Given) -> Message | None:
        if self.notes and _is_new(self.notes, given):
            return self.notes
        is_readable = self._state_subjects().isdisjoint([_FAULT, _LEFT_OUT])
        if self.notes is None and is_readable and given.get(_NOTES, _NO_NOTES) != _NO_NOTES:
            lines = ["Notes: those that you were given have been removed, and no longer apply."]
            return Message(NOTES_RANK, lines, FEEDBACK, {_NOTES: _NO_NOTES})
        return None


def read_situation(project: Project, command: str) -> Situation:
    found = in_force(project)
    states = [*_own_issue_messages(found.channel), *gate_messages(project, command)]
    if found.problems:
        states.append(_fault_message(str(found.problems[0]), command))
    states += map(_left_out_message, left_out_by_sparse_checkout(project))
    return Situation(
        command,
        project,
        tuple(sorted(found.items, key=_order_in_files)),
        tuple(found.not_for_here),
        tuple(question for question in found.questions if question.asked_here and not question.is_collected),
        _notes_message(found.notes, found.channel),
        tuple(states),
    )


def situation_of_fault(cause: str, command: str) -> Situation:
    """Nothing could be read. The agent is told so, since it never sees the stderr of a hook that exits 0."""
    return Situation(command, states=(_fault_message(cause, command),))


def _present(messages: Iterable[Message | None]) -> list[Message]:
    return [message for message in messages if message is not None]


def _order_in_files(item: Item) -> tuple[int, int]:
    """New entries, then this tree's issues, then what is lost or comes from elsewhere."""
    if item.unprocessed:
        return 0, 0
    if item.own and item.link.issue:
        return 1, item.link.issue.start
    return 2, 0


def _is_new(message: Message, given: Given) -> bool:
    return any(given.get(subject) != version for subject, version in message.gives.items())


def _is_untriaged_blocker(item: Item) -> bool:
    return item.impact == Impact.BLOCKER and item.owner != Owner.HUMAN and not entry_messages.is_taken_up(item)


def _version_of(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def _notes_message(notes: str, channel: Channel) -> Message | None:
    if not notes.strip():
        return None
    lines = ["Notes from people, which hold for all your work and need no answer:", *indented(notes)]
    return Message(NOTES_RANK, lines, f"{channel.folder}/{FEEDBACK}", {_NOTES: _version_of(plain_words(notes))})


def _own_issue_messages(channel: Channel) -> list[Message]:
    """Issues that do not come from feedback, but that stop the work."""
    try:
        state = channel.state
    except InvalidInputError:  # It is among the problems.
        return []
    messages = []
    for issue in state.issues:
        if issue.feedback_id or issue.status.is_settled:
            continue
        if issue.impact == Impact.BLOCKER or issue.status == IssueStatus.DECISION_REQUIRED:
            place = f"{state.file.path}:{issue.start + 1}"
            heading = f"{issue.impact_text} {issue.id} ({issue.status}, owner {issue.owner}, {place}): {issue.title}"
            lines = [heading.strip()]
            if issue.status == IssueStatus.OPEN:
                lines += indented("\n".join(line.strip() for line in state.lines_of(issue)[1:]))
            messages.append(Message(rank_of(issue.impact or ""), lines, place, from_person=False))
    return messages


def _fault_message(cause: str, command: str) -> Message:
    line = f"Some feedback cannot be read; run `{command} validate`. {shorten(one_line(cause), 300)}"
    return Message(BLOCKER_RANK, [line], f"`{command} validate`", {_FAULT: TOLD}, blocks_stop=False)


def _left_out_message(problem: Diagnostic) -> Message:
    line = f"You may be missing feedback, since the sparse checkout leaves out {problem.path}. {problem.hint}"
    return Message(BLOCKER_RANK, [line], problem.path, {_LEFT_OUT: TOLD})
