"""The order of a thread's events, and whether they leave its entry open. Nothing here reads a file."""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.repo.roles import Role

OPENING_KINDS = (Kind.REOPEN, Kind.AMEND)
CLOSING_KINDS = (Kind.WITHDRAW, Kind.ACCEPT)


class State(str, Enum):
    OPEN = "open"
    RESOLVED = "resolved"
    CLOSED = "closed"


class Verdict(NamedTuple):
    """`event` is the one that decided. An entry that is resolved with no event was settled by hand."""

    state: State
    event: Event | None = None


def verdict(events: Sequence[Event], settled_by_hand: bool) -> Verdict:
    """Whether an entry is open, given the events that count in a tree. The first rule that holds decides."""
    closing = current_events(events, CLOSING_KINDS)
    if closing:
        return Verdict(State.CLOSED, closing[-1])
    resolving = current_events(events, (Kind.RESOLVE,))
    if resolving:
        return Verdict(State.RESOLVED, resolving[-1])
    opening = opening_events(events)
    if opening:
        return Verdict(State.OPEN, opening[-1])
    if settled_by_hand:
        return Verdict(State.RESOLVED)
    return Verdict(State.OPEN)


def opening_events(events: Sequence[Event]) -> list[Event]:
    """A person's `reopen` and `amend` events."""
    return [event for event in events if event.kind in OPENING_KINDS and _is_allowed(event)]


def current_events(events: Sequence[Event], kinds: Sequence[Kind]) -> list[Event]:
    """The events of these kinds that had seen every `reopen` and `amend`.

    An event cannot answer what it has not seen. So of two concurrent events, the one that opens the entry wins.
    """
    candidates = [event for event in events if event.kind in kinds and _is_allowed(event)]
    opening = {event.name for event in opening_events(events)}
    if not opening:
        return candidates
    by_name = {event.name: event for event in events}
    return [event for event in candidates if opening <= _seen_by(event, by_name)]


def without_doubtful_endings(events: Sequence[Event], unreadable: set[str]) -> tuple[Event, ...]:
    """An event that cannot be read may be a `reopen`. So what had not seen one of those names settles nothing."""
    by_name = {event.name: event for event in events}
    unknown = unreadable - by_name.keys()
    endings = (Kind.RESOLVE, *CLOSING_KINDS)
    return tuple(event for event in events if event.kind not in endings or unknown <= _seen_by(event, by_name))


def in_order(events: Iterable[Event]) -> tuple[Event, ...]:
    """Each event once, after all that it had seen. Clocks differ, so time only orders those that are unrelated."""
    by_name = {event.name: event for event in events}
    waiting = sorted(by_name.values(), key=lambda event: (event.time, event.name))
    unplaced = set(by_name)
    ordered = []
    while waiting:
        # Only edited files can form a cycle. The oldest event then breaks it.
        event = next((event for event in waiting if unplaced.isdisjoint(event.after)), waiting[0])
        waiting.remove(event)
        unplaced.remove(event.name)
        ordered.append(event)
    return tuple(ordered)


def _is_allowed(event: Event) -> bool:
    """Only a person reopens, amends, withdraws or accepts, whatever a file says."""
    return event.role is Role.PERSON or event.kind not in (*OPENING_KINDS, *CLOSING_KINDS)


def _seen_by(event: Event, by_name: dict[str, Event]) -> set[str]:
    """The names that `event` had seen, directly or through another event."""
    seen: set[str] = set()
    pending = set(event.after)
    while pending:
        name = pending.pop()
        seen.add(name)
        if name in by_name:
            pending.update(set(by_name[name].after) - seen)
    return seen
