"""Telling an entry's own events from those of an earlier entry whose key it has taken."""

from collections.abc import Sequence

from feedback_hooks.channel.identifiers import plain_words
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.threads.event import Event, title_in_event


def events_about(link: Link, events: Sequence[Event]) -> tuple[Event, ...]:
    """Those of a thread's events that name the entry's ID or its title, and those that they had seen.

    A copy of an entry is left with its key when the original is deleted or typed over. What settled the original must
    not settle the copy.
    """
    if all(event.entry_id == link.id for event in events):
        return tuple(events)
    titles = {plain_words(title_in_event(holder.title)) for holder in (link.original, link.issue) if holder}
    own = [event for event in events if event.entry_id == link.id or plain_words(event.title) in titles]
    names = {name for event in own for name in (event.name, *event.after)}
    return tuple(event for event in events if event.name in names)
