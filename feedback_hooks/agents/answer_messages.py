"""What an agent is told of a person's answers: to its questions, and in gates."""

from collections.abc import Iterable

from feedback_hooks.agents.message import STATE_PREFIX, TOLD, Given, Message, labelled, rank_of
from feedback_hooks.channel.deliveries import deliveries_of
from feedback_hooks.channel.fields import Impact
from feedback_hooks.channel.questions import Question
from feedback_hooks.formats.wording import one_line, shorten
from feedback_hooks.gates.listing import gate_summaries
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

_RANK = rank_of(Impact.MAJOR)
# The version of an answer that had reached its agent before this session began.
_BEFORE_ITS_TIME = "before its time"
_WAITING_GATES = {"open": "waits for a person", "invalid": "waits for a person to mend it"}


def earlier_answers(project: Project, questions: Iterable[Question]) -> Given:
    """What a new session counts as given. Otherwise every session would start with every answer there has been."""
    given = {}
    for question in questions:
        receipts = deliveries_of(project, [question.id])
        for answer in question.answers:
            if any(receipt.time >= answer.time for receipt in receipts):
                given[answer.name] = _BEFORE_ITS_TIME
    return given


def answer_in_brief(question: Question, given: Given, command: str) -> Message | None:
    return _answer_message(question, given, (_BEFORE_ITS_TIME,), command)


def answer_as_news(question: Question, given: Given, command: str) -> Message | None:
    return _answer_message(question, given, (_BEFORE_ITS_TIME, TOLD), command)


def _answer_message(question: Question, given: Given, skipped: tuple[str, ...], command: str) -> Message | None:
    answers = [answer for answer in question.answers if given.get(answer.name) not in skipped]
    if not answers:
        return None
    lines = [f"Answer to {question.id}, which was asked in this tree: {shorten(one_line(question.text), 300)}"]
    for answer in answers:
        lines += labelled("The person answered", answer.text)
    gives = {answer.name: TOLD for answer in answers}
    return Message(_RANK, lines, f"`{command} show {question.id}`", gives, question.id)


def gate_messages(project: Project, command: str) -> list[Message]:
    messages = []
    for gate in gate_summaries(Source(project)):
        path = gate.path
        if gate.done:
            heading = f"A person has answered {path}. Run `{command} gate close {path}` and act on the answer."
            lines = [heading, *(f"  {line}" for line in gate.answer.splitlines())]
            gives = {f"{STATE_PREFIX}{path}": gate.fingerprint}
            messages.append(Message(_RANK, lines, f"`{command} gate read {path}`", gives))
        else:
            line = f"{path} {_WAITING_GATES[gate.state]}. `{command} gate wait {path}` returns the answer."
            messages.append(Message(_RANK, [line], path, from_person=False))
    return messages
