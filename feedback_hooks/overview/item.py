"""One piece of feedback, as it stands in one tree."""

from enum import Enum
from typing import NamedTuple

from feedback_hooks.channel.fields import Impact, Owner
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.restatement import written_fields
from feedback_hooks.channel.threads.event import Event
from feedback_hooks.channel.threads.rules import State
from feedback_hooks.formats.diagnostics import Diagnostic


class Stage(str, Enum):
    """In the order in which `status` lists them."""

    WRITTEN = "written"
    LOST = "lost"
    INJECTED = "injected"
    TRIAGED = "triaged"
    RESOLVED = "resolved"
    WITHDRAWN = "withdrawn"
    ARCHIVED = "archived"


class Item(NamedTuple):
    """An entry with its issue and its thread.

    `link` is this tree's if `own`, and otherwise that of the place it travels from, which `tree` names. `speaker`
    has the words that count: home's, where home has the entry too.
    """

    link: Link
    speaker: Link
    own: bool
    tree: str
    # An entry that was edited before its key was stored has two. New events go under the first.
    keys: tuple[str, ...]
    impact: Impact
    owner: Owner
    state: State
    stage: Stage
    events: tuple[Event, ...] = ()
    # The event that gave it its state. There is none if it is settled by hand, or was never settled.
    deciding_event: Event | None = None
    # This tree's own `reply` or `resolve`, if it had seen every `reopen` and `amend`.
    answer: Event | None = None
    triaged: bool = False
    addressed_here: bool = False
    # A BLOCKER that another tree's agent resolved, and that no person has accepted yet.
    is_standing: bool = False
    # `path:line`, if this tree's files hold it.
    place: str = ""
    # What to type after `reply` or `show`.
    ref: str = ""
    # The agent's session that wrote it, if one did and that is known.
    session: str = ""
    # Home has it too.
    is_at_home: bool = False
    # It was taken away before any commit had it, and the local store has the only copy.
    is_only_in_store: bool = False
    # What is wrong with its thread's files in this tree.
    problems: tuple[Diagnostic, ...] = ()

    @property
    def key(self) -> str:
        return self.keys[0]

    @property
    def id(self) -> str:
        return self.link.id

    @property
    def issue_id(self) -> str:
        return self.link.issue_id

    @property
    def title(self) -> str:
        return self.speaker.title

    @property
    def by_agent(self) -> bool:
        return self.speaker.by_agent

    @property
    def words(self) -> tuple[tuple[str, str], ...]:
        """The label and text of each field that its writer filled in."""
        return written_fields(self.speaker)

    @property
    def is_open(self) -> bool:
        return self.state is State.OPEN

    @property
    def lost(self) -> bool:
        return self.stage is Stage.LOST

    @property
    def unprocessed(self) -> bool:
        """Whether this tree's FEEDBACK.md has it, open and not injected yet."""
        return self.own and self.is_open and self.link.unprocessed and not self.is_only_in_store

    @property
    def persons_events(self) -> tuple[Event, ...]:
        return tuple(event for event in self.events if event.is_persons)

    @property
    def is_for_an_agent(self) -> bool:
        """An agent that hands the issue to a person must still answer the entry."""
        return Owner.AGENT in (self.owner, self.speaker.owner)

    @property
    def needs_answer(self) -> bool:
        """Whether a person waits for this tree's agent in particular."""
        is_for_this_tree = self.impact is Impact.BLOCKER or self.addressed_here
        is_the_agents = self.is_for_an_agent and not self.by_agent
        return self.is_open and is_for_this_tree and is_the_agents and self.answer is None
