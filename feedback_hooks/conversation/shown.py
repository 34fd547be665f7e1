"""Which of the agents' replies a person has read. A reply leaves the inbox once it has been shown."""

from collections.abc import Sequence

from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.store import local_store


def mark_shown(project: Project, key: str, events: Sequence[Event]) -> None:
    store = local_store(project)
    if store and unread_replies(project, key, events):
        names = [event.name for event in events]
        store.write(_document(key), {"events": list({*_shown(project, key), *names})})


def unread_replies(project: Project, key: str, events: Sequence[Event]) -> list[Event]:
    """Whoever has written in the thread since has read them too."""
    replies = [event for event in events if event.kind is Kind.REPLY and not event.is_persons]
    if not replies:
        return []
    read = {name for event in events if event.is_persons for name in event.after}.union(_shown(project, key))
    return [reply for reply in replies if reply.name not in read]


def _shown(project: Project, key: str) -> list[str]:
    store = local_store(project)
    if store is None:
        return []
    names = store.read(_document(key)).get("events")
    if not isinstance(names, list):
        return []
    return [str(name) for name in names]


def _document(key: str) -> str:
    return f"shown/{key}.json"
