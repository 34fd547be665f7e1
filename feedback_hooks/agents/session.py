"""What one session, or one subagent, has been given, and the document in which that is kept."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from feedback_hooks.agents.brief import NOTHING, STATE_PREFIX, Given, Message
from feedback_hooks.agents.clients.vocabulary import HookCall
from feedback_hooks.ledger.store import Document, Store
from feedback_hooks.repo import inputs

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
    """What a stop has been blocked for."""
    was_briefed: bool = False
    denial: Denial | None = None
    parent: "Session | None" = None
    """Where a client's events do not name the subagent: the session that waits for this one."""
    running_subagents: int = 0
    lacks_brief: bool = False
    """It has lost its context, or has started, at a moment when it could not be told anything."""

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
            for subject in given.keys() & message.gives.keys() - {f"{message.key}:id"}:
                given[subject] = _FORGOTTEN
        return self._replace(given=given)

    def held_for(self, messages: Iterable[Message]) -> "Session":
        holds = [message.holds for message in messages if message.holds and message.holds not in self.held]
        return self._replace(held=(*self.held, *holds))

    def without_past_holds(self) -> "Session":
        """A state that has gone, such as a breach, blocks a stop again if it comes back."""
        return self._replace(
            held=tuple(hold for hold in self.held if hold in self.given or not hold.startswith(STATE_PREFIX))
        )

    def pruned(self, current_subjects: Collection[str]) -> "Session":
        past = [subject for subject in self.given if subject not in current_subjects]
        dropped = set(past[:-MOST_PAST_SUBJECTS])
        return self._replace(
            given={subject: version for subject, version in self.given.items() if subject not in dropped},
            held=tuple(hold for hold in self.held if hold.partition(":")[0] not in dropped),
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


_FOLDER = "sessions"
# A session that is dropped too early only gets the brief again.
MOST_SESSIONS = 200


def session_name(client: str, call: HookCall) -> str:
    """A client chooses its IDs, so they are never used as paths."""
    identity = ascii((call.session, call.subagent))
    return f"{client}-{sha256(identity.encode()).hexdigest()[:24]}"


def _document(name: str) -> str:
    return f"{_FOLDER}/{name}.json"


def read_session(store: Store, name: str) -> Session:
    """A session that is unknown, or whose document is damaged, has been given nothing."""
    try:
        return _from_json(store.documents(_document(name))[0])
    except (AttributeError, IndexError, KeyError, TypeError, ValueError, RecursionError):
        return Session()


def write_session(store: Store, name: str, session: Session) -> bool:
    """Call this under the store's lock. It says whether the session was recorded."""
    if store.folder and not inputs.exists(store.folder / _document(name)):
        _drop_idle_sessions(store.folder / _FOLDER)
    return store.save(_document(name), _as_json(session))


def mark_as_running(store: Store, name: str) -> None:
    """The document's time decides which sessions are dropped first."""
    if store.folder and inputs.exists(store.folder / _document(name)):
        inputs.touch(store.folder / _document(name))


def _drop_idle_sessions(folder: Path) -> None:
    files = [folder / name for name in inputs.list_folder(folder)]
    if len(files) < MOST_SESSIONS:
        return
    with suppress(OSError):
        files.sort(key=lambda file: file.stat().st_mtime, reverse=True)
        for file in files[MOST_SESSIONS - 1 :]:
            file.unlink()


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
        lacks_brief=bool(document.get("lacks_brief")),
    )
    if document["denial"]:
        time, blockers, siblings = document["denial"]
        session = session._replace(denial=Denial(float(time), tuple(map(str, blockers)), int(siblings)))
    if document["parent"]:
        session = session._replace(parent=_from_json(document["parent"]))
    return session
