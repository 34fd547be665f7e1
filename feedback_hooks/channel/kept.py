"""The local store's copies of what commands wrote, which outlast a stash, a reset or a removed work tree.

Where a sandbox forbids the write, the copy waits in the channel's private folder for the next hook.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from feedback_hooks.channel.threads.event import QUESTION_PREFIX, Event, Kind, event_from_json
from feedback_hooks.channel.threads.files import SUFFIX, THREADS, event_path, is_event_name, parse_event
from feedback_hooks.channel.threads.rules import CLOSING_KINDS
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.store import Document, LocalStore, local_store, tree_id
from feedback_hooks.repo.writing import PRIVATE_FOLDER, safe_target

_ENTRIES = "entries.json"
_RECENT = "recent.json"
_ANSWERED = "answered.json"
# Hooks read these threads even when their entries are archived, so that a person's last words are delivered.
_RECENT_THREADS = 10
_RECENT_QUESTIONS = 50


class KeptEntry(NamedTuple):
    """`text` is the entry as FEEDBACK.md held it. `tree_id`, `tree` and `head` say where it was written."""

    key: str
    id: str
    issue_id: str
    text: str
    tree_id: str
    tree: str
    head: str
    time: str
    session: str = ""
    # Until a commit is known to have it, its absence from that tree is a loss.
    is_uncommitted: bool = True


def keep_entry(project: Project, entry: KeptEntry) -> None:
    _keep(project, {"entry": entry._asdict()})


def keep_event(project: Project, event: Event) -> None:
    document = {**event.as_json(), "origin": tree_id(project)}
    _keep(project, {"key": event.key, "name": event.name, "event": document})


def kept_entries(project: Project) -> dict[str, KeptEntry]:
    """By key, oldest first."""
    store = local_store(project)
    if store is None:
        return {}
    entries = map(_entry_from_json, store.read(_ENTRIES).values())
    return {entry.key: entry for entry in entries if entry}


def change_kept_entries(project: Project, forget: Iterable[str] = (), committed: Iterable[str] = ()) -> None:
    """Drop the entries with the keys in `forget`, and note that a commit has those in `committed`."""
    store = local_store(project)
    forget = set(forget)
    committed = set(committed)
    if store is None or not (forget or committed):
        return

    def change(document: Document) -> Document:
        for key in committed & document.keys():
            document[key]["is_uncommitted"] = False
        return {key: fields for key, fields in document.items() if key not in forget}

    store.update(_ENTRIES, change)


def kept_events(project: Project, key: str) -> list[Event]:
    """The events of a thread that commands wrote in this clone."""
    store = local_store(project)
    if store is None:
        return []
    paths = [f"{THREADS}/{key}/{name}" for name in store.names(f"{THREADS}/{key}") if is_event_name(name)]
    events = [parse_event(TextFile(path, store.read_bytes(path))) for path in paths]
    return [event for event in events if event]


def kept_thread_keys(project: Project) -> list[str]:
    store = local_store(project)
    if store is None:
        return []
    return store.names(THREADS)


def recent_keys(project: Project) -> dict[str, str]:
    """The threads that a person last wrote in, and the latest questions. Each key has its entry's ID."""
    return _index(project, _RECENT)


def answered_keys(project: Project) -> dict[str, str]:
    """The threads in which an agent wrote last, or that no person has closed since."""
    return _index(project, _ANSWERED)


def _index(project: Project, name: str) -> dict[str, str]:
    store = local_store(project)
    if store is None:
        return {}
    return {key: str(entry_id) for key, entry_id in store.read(name).items()}


def keep_waiting_copies(project: Project) -> None:
    """Move into the store what a command in a sandbox could not put there."""
    store = local_store(project)
    if store is None:
        return
    folder = project.absolute(_waiting_folder(project))
    for name in filter(is_event_name, inputs.list_folder(folder)):
        with suppress(OSError, ValueError, InvalidInputError):
            copy = json.loads(inputs.read_bytes(folder / name) or b"")
            if isinstance(copy, dict) and _put_in_store(store, copy):
                (safe_target(project, _waiting_folder(project)) / name).unlink()


def _keep(project: Project, copy: Document) -> None:
    store = local_store(project)
    if store is None or _put_in_store(store, copy):
        return
    with suppress(OSError):
        folder = safe_target(project, _waiting_folder(project))
        folder.mkdir(exist_ok=True)
        (folder / f"{inputs.now():.6f}-{os.getpid()}{SUFFIX}").write_text(json.dumps(copy), encoding="ascii")


def _waiting_folder(project: Project) -> str:
    return f"{project.settings.channel_dir}/{PRIVATE_FOLDER}/to-keep"


def _put_in_store(store: LocalStore, copy: Document) -> bool:
    """False if the copy is damaged, or the store cannot be written."""
    entry = _entry_from_json(copy.get("entry"))
    if entry:
        return store.update(_ENTRIES, lambda document: {**document, entry.key: entry._asdict()})
    event = event_from_json(str(copy.get("key")), str(copy.get("name")), copy.get("event"))
    if event is None or not _has_safe_path(event):
        return False
    if not store.write(event_path(THREADS, event), copy["event"]):
        return False
    if event.is_persons or event.key.startswith(QUESTION_PREFIX):
        store.update(_RECENT, lambda document: _with_recent(document, event))
    return store.update(_ANSWERED, lambda document: _with_answered(document, event))


def _has_safe_path(event: Event) -> bool:
    """A waiting copy comes from the work tree, and its key and name become a path in the store."""
    return (event.key + event.name).replace("-", "").isalnum()


def _with_answered(document: Document, event: Event) -> Document | None:
    """The index of answered threads after this event; None if it stays as it is."""
    is_question = event.key.startswith(QUESTION_PREFIX)
    if not event.is_persons:
        return {**document, event.key: event.entry_id}
    if event.key in document and (is_question or event.kind in (*CLOSING_KINDS, Kind.RESOLVE)):
        return {key: entry_id for key, entry_id in document.items() if key != event.key}
    return None


def _with_recent(document: Document, event: Event) -> Document:
    document.pop(event.key, None)
    document[event.key] = event.entry_id
    questions = [key for key in document if key.startswith(QUESTION_PREFIX)]
    others = [key for key in document if not key.startswith(QUESTION_PREFIX)]
    return {key: document[key] for key in others[-_RECENT_THREADS:] + questions[-_RECENT_QUESTIONS:]}


def _entry_from_json(fields: object) -> KeptEntry | None:
    if not isinstance(fields, dict):
        return None
    try:
        entry = KeptEntry(**{name: fields[name] for name in KeptEntry._fields})
    except KeyError:
        return None
    if not all(isinstance(value, str | bool) for value in entry):
        return None
    return entry
