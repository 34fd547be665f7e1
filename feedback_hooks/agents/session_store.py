"""Sessions in the local store: one document each, so that one session's progress never spoils another's replay."""

from contextlib import suppress
from hashlib import sha256
from typing import Any

from feedback_hooks.agents.session import Denial, Session
from feedback_hooks.agents.vocabulary import HookCall
from feedback_hooks.repo import inputs
from feedback_hooks.repo.store import Document, LocalStore

_FOLDER = "sessions"
# A session that is dropped too early only gets the brief again.
MOST_SESSIONS = 200


def document_name(client: str, call: HookCall) -> str:
    """A client chooses its IDs, so they are never used as paths."""
    identity = ascii((call.session, call.subagent))
    return f"{_FOLDER}/{client}-{sha256(identity.encode()).hexdigest()[:24]}.json"


def read_session(store: LocalStore, name: str) -> Session:
    """A session that is unknown, or whose document is damaged, has been given nothing."""
    try:
        return _from_json(store.read(name))
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        return Session()


def write_session(store: LocalStore, name: str, session: Session) -> bool:
    """Call this under the store's lock. It says whether the session was recorded."""
    if not inputs.exists(store.folder / name):
        _drop_idle_sessions(store)
    return store.write(name, _as_json(session))


def mark_as_running(store: LocalStore, name: str) -> None:
    """The document's time decides which sessions are dropped first."""
    if inputs.exists(store.folder / name):
        inputs.touch(store.folder / name)


def _drop_idle_sessions(store: LocalStore) -> None:
    names = [f"{_FOLDER}/{name}" for name in store.names(_FOLDER)]
    if len(names) < MOST_SESSIONS:
        return
    with suppress(OSError):
        names.sort(key=lambda name: (store.folder / name).stat().st_mtime, reverse=True)
    for name in names[MOST_SESSIONS - 1 :]:
        store.delete(name)


def _as_json(session: Session) -> Document:
    document: dict[str, Any] = session._asdict()
    if session.parent:
        document["parent"] = _as_json(session.parent)
    return document


def _from_json(document: Document) -> Session:
    session = Session(
        given=dict(document["given"]),
        held=tuple(map(str, document["held"])),
        was_briefed=bool(document["was_briefed"]),
        running_subagents=int(document["running_subagents"]),
    )
    if document["denial"]:
        time, blockers, siblings = document["denial"]
        session = session._replace(denial=Denial(float(time), tuple(map(str, blockers)), int(siblings)))
    if document["parent"]:
        session = session._replace(parent=_from_json(document["parent"]))
    return session
