"""Finding the thread of an entry that stores no key, once a typo in it has been mended.

A tree that does not hold an entry cannot store a key in it. Its thread goes under the key that the old words gave.
"""

from functools import cached_property

from feedback_hooks.channel.links import Link
from feedback_hooks.channel.questions import is_question_key
from feedback_hooks.channel.threads.event import Event, title_in_event
from feedback_hooks.formats.wording import nearest
from feedback_hooks.overview.versions import UNREADABLE, Version

_SIMILAR_TITLE = 0.8


def could_be_about(event: Event, link: Link) -> bool:
    """Whether the event names this entry as it may have read before a small edit."""
    if link.original.stored_key or event.entry_id != link.id:
        return False
    return nearest(event.title, [title_in_event(link.title)[:80]], _SIMILAR_TITLE) is not None


class UnclaimedThreads:
    """The threads in `versions` that belong to none of their entries, and in which only agents have written."""

    def __init__(self, versions: list[Version], other_keys: set[str]) -> None:
        self._versions = versions
        self._other_keys = other_keys

    def keys_for(self, link: Link) -> tuple[str, ...]:
        return tuple(event.key for event in self._events_by_id.get(link.id, []) if could_be_about(event, link))

    @cached_property
    def _events_by_id(self) -> dict[str, list[Event]]:
        """One event of each thread, by the ID that it names."""
        by_id: dict[str, list[Event]] = {}
        for key, version in self._unclaimed().items():
            events = version.thread(key).events
            if events and not any(event.is_persons for event in events):
                by_id.setdefault(events[0].entry_id, []).append(events[0])
        return by_id

    def _unclaimed(self) -> dict[str, Version]:
        holders = {key: version for version in self._versions for key in version.thread_keys()}
        if not holders:
            return {}
        claimed = set(self._other_keys)
        for version in self._versions:
            claimed.update(link.key for link in version.current_links())
            try:
                claimed.update(version.channel.archive.stored_keys())
            except UNREADABLE:
                return {}
        return {key: version for key, version in holders.items() if key not in claimed and not is_question_key(key)}
