"""One thing that was said in a thread, and its JSON. schemas/thread-event.schema.json describes the format."""

import json
import re
from datetime import datetime, timezone
from enum import Enum
from typing import Any, NamedTuple

from feedback_hooks.formats.wording import one_line, shorten
from feedback_hooks.repo.roles import Role

SCHEMA = "thread-event"
VERSION = 1
QUESTION_PREFIX = "Q-"

_TITLE_LENGTH = 200
_PRETTIER_WIDTH = 80
_TIME = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d{1,9})?(Z|[+-]\d\d:\d\d)")


class Kind(str, Enum):
    """The command that wrote an event."""

    REPLY = "reply"
    RESOLVE = "resolve"
    REOPEN = "reopen"
    AMEND = "amend"
    WITHDRAW = "withdraw"
    ACCEPT = "accept"
    ASK = "ask"


class Event(NamedTuple):
    """`key` is its thread's folder and `name` its file, without `.json`. `after` names the events that it had seen."""

    name: str
    key: str
    kind: Kind
    entry_id: str
    title: str
    text: str
    role: Role
    author: str
    tree: str
    time: str
    head: str | None = None
    after: tuple[str, ...] = ()
    evidence: str | None = None
    impact: str | None = None
    options: tuple[str, ...] = ()
    # An `amend` whose text is the whole entry, as it has been edited.
    restates_entry: bool = False
    # For an `amend`, a checksum of the entry's words as the person saw them.
    entry_checksum: str | None = None
    # The store's id for the tree that it was written in. Only the store's copy has it.
    origin: str = ""

    @property
    def is_persons(self) -> bool:
        return self.role is Role.PERSON

    def as_json(self) -> dict[str, Any]:
        document: dict[str, Any] = {
            "version": VERSION,
            "kind": self.kind.value,
            "entry": {"id": self.entry_id, "title": self.title},
            "text": self.text,
            "role": self.role.value,
            "author": self.author,
            "tree": self.tree,
            "time": self.time,
            "head": self.head,
            "after": list(self.after),
            "evidence": self.evidence,
        }
        if self.impact:
            document["impact"] = self.impact
        if self.options:
            document["options"] = list(self.options)
        if self.restates_entry:
            document["restates_entry"] = True
        if self.entry_checksum:
            document["entry_checksum"] = self.entry_checksum
        return document

    def as_bytes(self) -> bytes:
        """The file. A lone surrogate, which UTF-8 cannot hold, becomes its JSON escape."""
        *others, last = self.as_json().items()
        lines = ["{", *(_member(name, value, ",") for name, value in others), _member(*last, ""), "}", ""]
        return "\n".join(lines).encode(errors="backslashreplace")


def _member(name: str, value: object, comma: str) -> str:
    """As prettier writes it, with a short list on one line, so that a formatter leaves the file alone."""
    on_one_line = f'  "{name}": {json.dumps(value, ensure_ascii=False)}{comma}'
    if isinstance(value, list) and len(on_one_line) <= _PRETTIER_WIDTH:
        return on_one_line
    return f'  "{name}": ' + json.dumps(value, indent=2, ensure_ascii=False).replace("\n", "\n  ") + comma


def event_from_json(key: str, name: str, document: Any) -> Event | None:
    """None if `document` is not an event that this release knows. The schema then says why, at a greater cost."""
    try:
        event = Event(
            name=name,
            key=key,
            kind=Kind(document["kind"]),
            entry_id=_text(document["entry"]["id"]),
            title=_text(document["entry"]["title"]),
            text=_text(document["text"]),
            role=Role(document["role"]),
            author=_text(document["author"]),
            tree=_text(document["tree"]),
            time=_text(document["time"]),
            head=_text_or_none(document["head"]),
            after=tuple(seen.removesuffix(".json") for seen in _texts(document["after"])),
            evidence=_text_or_none(document["evidence"]),
            impact=_text_or_none(document.get("impact")),
            options=_texts(document.get("options", [])),
            restates_entry=document.get("restates_entry") is True,
            entry_checksum=_text_or_none(document.get("entry_checksum")),
            origin=str(document.get("origin", "")),
        )
    except (KeyError, TypeError, ValueError):
        return None
    version = document.get("version")
    if version != VERSION or isinstance(version, bool) or parse_time(event.time) is None:
        return None
    return event


def title_in_event(title: str) -> str:
    return shorten(one_line(title), _TITLE_LENGTH)


def format_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse_time(text: str) -> datetime | None:
    """To the second; None if it is not a time."""
    match = _TIME.fullmatch(text)
    if match is None:
        return None
    try:
        return datetime.fromisoformat(match[1] + match[2].replace("Z", "+00:00"))
    except ValueError:
        return None


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _text_or_none(value: object) -> str | None:
    if value is None:
        return None
    return _text(value)


def _texts(value: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise TypeError
    return tuple(map(_text, value))
