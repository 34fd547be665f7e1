"""An agent's question to a person: a thread that has no entry. Its key is its ID, such as Q-3f9a."""

from collections.abc import Iterable
from typing import NamedTuple

from feedback_hooks.channel.threads.event import QUESTION_PREFIX, Event, Kind
from feedback_hooks.channel.threads.rules import State, in_order, verdict
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.store import Document, local_store

_COLLECTED = "collected.json"
_MOST_COLLECTED = 1000


class Question(NamedTuple):
    """`is_collected` says that the agent has had the latest answer: `ask` returned it, or the agent wrote after it."""

    asked: Event
    events: tuple[Event, ...]
    asked_here: bool
    is_collected: bool

    @property
    def id(self) -> str:
        return self.asked.key

    @property
    def text(self) -> str:
        return self.asked.text

    @property
    def options(self) -> tuple[str, ...]:
        return self.asked.options

    @property
    def answers(self) -> tuple[Event, ...]:
        """A person answers with `reply`. Words that come with their other commands are answers too."""
        return tuple(event for event in self.events if event.is_persons and event.text and event is not self.asked)

    @property
    def awaits_person(self) -> bool:
        return not self.answers and verdict(self.events, settled_by_hand=False).state is State.OPEN


def is_question_key(key: str) -> bool:
    return key.startswith(QUESTION_PREFIX)


def question_from(project: Project, events: Iterable[Event], asked_here: bool) -> Question | None:
    """None if no `ask` is among the events."""
    ordered = in_order(events)
    asked = next((event for event in ordered if event.kind is Kind.ASK), None)
    if asked is None:
        return None
    question = Question(asked, ordered, asked_here, is_collected=False)
    if not question.answers:
        return question
    latest = question.answers[-1].name
    agent_wrote_after = any(latest in event.after for event in ordered if not event.is_persons)
    return question._replace(is_collected=agent_wrote_after or _collected(project).get(question.id) == latest)


def mark_collected(project: Project, question: Question) -> None:
    """Note that `ask` has returned the question's latest answer."""
    store = local_store(project)
    if store is None or not question.answers:
        return

    def add(document: Document) -> Document:
        document[question.id] = question.answers[-1].name
        return dict(list(document.items())[-_MOST_COLLECTED:])

    store.update(_COLLECTED, add)


def _collected(project: Project) -> Document:
    store = local_store(project)
    if store is None:
        return {}
    return store.read(_COLLECTED)
