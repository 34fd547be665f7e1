"""What one session, or one subagent, has been given."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from feedback_hooks.agents.message import NOTHING, Given, Message

# Subjects that are out of force are remembered up to this number, since a switch of branch may bring them back.
MOST_PAST_SUBJECTS = 1000
# The version of a subject that the agent had, but lost with its context.
_FORGOTTEN = "forgotten"


class Denial(NamedTuple):
    """A denied tool call, whose batch may not be over."""

    time: float
    blockers: tuple[str, ...]
    siblings: int = 0
    """How many more calls have been denied with it."""


class Session(NamedTuple):
    given: Given = NOTHING
    held: tuple[str, ...] = ()
    """The keys of the entries for which a stop has been blocked."""
    was_briefed: bool = False
    denial: Denial | None = None
    parent: "Session | None" = None
    """Where a client's events do not name the subagent: the session that waits for this one."""
    running_subagents: int = 0

    def having(self, messages: Iterable[Message]) -> "Session":
        given = dict(self.given)
        for message in messages:
            given.update(message.gives)
        return self._replace(given=given)

    def has_had(self, message: Message) -> bool:
        return bool(message.gives) and message.gives.items() <= self.given.items()

    def forgetting(self, messages: Iterable[Message]) -> "Session":
        """These are new again. The session is still told if one is withdrawn."""
        given = dict(self.given)
        for message in messages:
            for subject in given.keys() & message.gives.keys():
                given[subject] = _FORGOTTEN
        return self._replace(given=given)

    def held_for(self, messages: Iterable[Message]) -> "Session":
        keys = [message.key for message in messages if message.asks_for_action and message.key not in self.held]
        return self._replace(held=(*self.held, *keys))

    def pruned(self, current_subjects: Collection[str]) -> "Session":
        past = [subject for subject in self.given if subject not in current_subjects]
        dropped = set(past[:-MOST_PAST_SUBJECTS])
        return self._replace(
            given={subject: version for subject, version in self.given.items() if subject not in dropped},
            held=tuple(key for key in self.held if key not in dropped),
        )

    def entering_subagent(self) -> "Session":
        """Subagents that run side by side cannot be told apart, so they share one record."""
        if self.parent:
            return self._replace(running_subagents=self.running_subagents + 1)
        return Session(parent=self, running_subagents=1)

    def leaving_subagent(self) -> "Session":
        if self.running_subagents > 1:
            return self._replace(running_subagents=self.running_subagents - 1)
        return self.parent or self
