"""A piece of feedback as a value: its words, its events, its copies, and which places hold each."""

import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from types import MappingProxyType
from typing import NamedTuple

from feedback_hooks.channel.fields import FIELDS, Impact, IssueStatus, Owner
from feedback_hooks.channel.identifiers import id_pattern, plain_words
from feedback_hooks.coach.origin import ORIGIN_LABEL, Origin, parse_origin
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.wording import one_line
from feedback_hooks.ledger.events import FIRST_KINDS, Event, Kind, Quote, is_question_key
from feedback_hooks.repo.trees import Address

# The places that mean the same from every tree. Any other is a tree's own `place`.
LEDGER = "the ledger"
HOME = "home's commit"  # With a channel that git ignores, the main tree's files.
HOME_FILES = "home's files"

DESCRIPTION = FIELDS["description"].label
_RULE_LABELS = ("Protected files", "Forbidden commands", "Forbidden text", "Only in")
_ANY_ID = id_pattern("(?i:FEEDBACK|ISSUE)")


def comparable(text: str) -> str:
    """A text without what a formatter changes, and without the IDs that it mentions, which `fix` renumbers."""
    return plain_words(re.sub(_ANY_ID, "ID", text))


class Words(NamedTuple):
    """What an entry says: its title, and the label and text of each field that its writer filled in."""

    title: str
    fields: tuple[tuple[str, str], ...] = ()

    @property
    def text(self) -> str:
        lines = [self.title]
        for label, text in self.fields:
            lines.append(f"{label}: {text}".removeprefix(": "))
        return "\n".join(lines)

    @property
    def in_short(self) -> str:
        return self.without_repetition().text

    def without_repetition(self) -> "Words":
        """A remark's title is only the start of its description, which then takes its place."""
        for position, (label, text) in enumerate(self.fields):
            if label == DESCRIPTION and one_line(text[:1000]).startswith(one_line(self.title).removesuffix("...")):
                return Words(text.strip(), self.fields[:position] + self.fields[position + 1 :])
        return self

    @property
    def checksum(self) -> str:
        return f"{zlib.crc32(comparable(self.text).encode(errors='replace')):08x}"

    def reads_as(self, other: "Words") -> bool:
        """agentctl's records keep only a title, and so do not differ from anything."""
        return self == other or not (self.fields and other.fields) or self.checksum == other.checksum

    @property
    def coach_report(self) -> Origin | None:
        """The report that `coach import` made it from. In an issue, that field is at the end of the description."""
        _, label, text = self.text.rpartition(f"\n{ORIGIN_LABEL}: ")
        if not label:
            return None
        return parse_origin(text)


def words_of_event(event: Event, changed: Collection[Quote] = ()) -> Words:
    """What a `say`, an `ask` or an `amend` that restates its entry has to say. Some quotes may have `changed` since."""
    if event.restates_entry:
        title, _, fields = event.text.partition("\n")
        return Words(title, (("", fields),))
    if event.kind is Kind.ASK:
        labelled = {"Question": event.text, "Options": "\n".join(event.options)}
    else:
        labelled = {
            DESCRIPTION: "\n\n".join([event.text, *(_quoted(quote, quote in changed) for quote in event.at)]),
            FIELDS["expected"].label: event.expected,
            FIELDS["proposed_action"].label: event.action,
        }
    if event.rule is not None:
        labelled |= {label: ", ".join(values) for label, values in zip(_RULE_LABELS, event.rule[:4], strict=True)}
        labelled["Until"] = event.rule.until
    return Words(event.title, tuple((label, text) for label, text in labelled.items() if text))


def _quoted(quote: Quote, has_changed: bool) -> str:
    place = quote.path
    if quote.line and not has_changed:
        place += f":{quote.line}"
        if "\n" in quote.text and not quote.removed:
            place += f"-{quote.line + quote.text.count(chr(10))}"
    if has_changed:
        place += ", where those lines have changed since"
    elif quote.removed:
        place += ", where this was removed"
    if not quote.text.strip():
        return f"At {place}."
    longest_run = max(map(len, re.findall("`+", quote.text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"At {place}:\n\n{fence}text\n{quote.text}\n{fence}"


class Form(Enum):
    """The best that a place has of a typed entry."""

    ENTRY = auto()
    RECORD = auto()
    ISSUE = auto()


class Progress(Enum):
    """How far a typed entry has come, by one place's Markdown alone."""

    UNPROCESSED = auto()
    TICKED = auto()  # It never had an issue.
    ACTIVE = auto()  # Its issue is in STATE.md, and is not settled.
    SETTLED = auto()  # Its issue says so, or has gone to HISTORY.md, or had been settled when it was archived.
    MISSING = auto()  # Its issue is nowhere.
    FORGOTTEN = auto()  # Version 0.1.0 archived it without a word on whether it was settled, and its issue has gone.


class IssueState(NamedTuple):
    """What triage has made of an entry's issue."""

    status: IssueStatus
    impact: Impact | None = None
    owner: str = Owner.AGENT.value
    is_put_off: bool = False


class Copy(NamedTuple):
    """A typed entry as one place has it. `key` is what that place calls it. `impact` is None if it cannot be read."""

    key: str
    id: str
    words: Words
    impact: Impact | None
    progress: Progress
    form: Form = Form.ENTRY
    issue_id: str = ""
    issue: IssueState | None = None
    owner: Owner = Owner.AGENT
    by_agent: bool = False
    deliver_to: tuple[str, ...] = ()
    is_bare: bool = False


class Kept(NamedTuple):
    """The ledger's copy of a typed entry. `text` is as FEEDBACK.md held it in `tree`, whose HEAD was `head`."""

    key: str
    id: str
    title: str
    issue_id: str
    text: str
    tree: Address
    head: str = ""
    time: str = ""
    author: str = ""
    session: str = ""
    # It is a BLOCKER, or is addressed.
    is_for_others: bool = True
    # This clone first met it in a commit, which may have been anyone's.
    came_in_commit: bool = False
    was_committed: bool = False


class Feedback(NamedTuple):
    """One entry or question, with all that the places which were loaded hold of it.

    New events go under the first of `keys`. An entry has more if it was edited before a key was stored.
    """

    keys: tuple[str, ...]
    # In order. `holders` has the places that hold each, by its name.
    events: tuple[Event, ...] = ()
    holders: Mapping[str, frozenset[str]] = MappingProxyType({})
    # The names of the events that cannot be read anywhere, and what is wrong with any of the files.
    unreadable: frozenset[str] = frozenset()
    problems: tuple[Diagnostic, ...] = ()
    # The agents' shared resolves whose files have gone from the trees that made them.
    undone: frozenset[str] = frozenset()
    # By place. The ledger's is made from `kept`.
    copies: Mapping[str, Copy] = MappingProxyType({})
    kept: Kept | None = None
    # The places whose issue is gone, but was settled when it was last seen.
    settled_in: frozenset[str] = frozenset()
    # The places whose copy differs from home's only because they are behind it.
    behind: frozenset[str] = frozenset()
    # A typed entry that only the ledger has: no tree or branch does.
    is_nowhere: bool = False
    # For a typed entry: its events go into git.
    is_in_tracked_channel: bool = False
    # For a rule: its time is up.
    has_expired: bool = False

    @property
    def key(self) -> str:
        return self.keys[0]

    @property
    def first_event(self) -> Event | None:
        """The `say` or `ask` that it is. A typed entry has none."""
        for event in self.events:
            if event.kind in FIRST_KINDS:
                return event
        return None

    @property
    def is_question(self) -> bool:
        return is_question_key(self.key)

    @property
    def is_shared(self) -> bool:
        if self.copies:
            return self.is_in_tracked_channel
        return any(places - {LEDGER} for places in self.holders.values())

    def is_held(self, event: Event, *places: str) -> bool:
        return not self.holders[event.name].isdisjoint(places)

    def with_events(self, events: Sequence[Event], place: str) -> "Feedback":
        """As it will be once `place` holds these too."""
        new = [event for event in events if event.name not in self.holders]
        holders = {**self.holders, **{event.name: frozenset([place]) for event in new}}
        return self._replace(
            events=(*self.events, *new), holders=holders, undone=self.undone - {event.name for event in events}
        )

    def id_in(self, place: str) -> str:
        """Its number as a label, such as FEEDBACK-003, as this place has it or would be told it."""
        if place in self.copies:
            return self.copies[place].id
        for name in (HOME, HOME_FILES, *self.copies):
            if name in self.copies:
                return self.copies[name].id
        return (self.first_event or self.events[0]).entry_id
