"""Events: one thing that was said, its file, and the order of a thread. See schemas/thread-event.schema.json."""

import heapq
import json
import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timezone
from enum import Enum
from typing import Any, NamedTuple, TypeVar

from feedback_hooks.channel.fields import Impact
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import one_line, shorten
from feedback_hooks.repo.roles import Role
from feedback_hooks.repo.trees import Address

SCHEMA = "thread-event"
VERSION = 1
QUESTION_PREFIX = "Q-"
THREADS = "threads"
SUFFIX = ".json"
_TITLE_LENGTH = 200
_PRETTIER_WIDTH = 80
_as_json = json.JSONEncoder(ensure_ascii=False).encode
_TIME = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d{1,9})?(Z|[+-]\d\d:\d\d)")
_DAMAGED_HINT = "An event never changes. Restore the file, or delete it and say it again."

Value = TypeVar("Value")
_ID = re.compile(r"FEEDBACK-[0-9]{1,18}|Q-[0-9a-f]{1,32}")


class Kind(str, Enum):
    """The command that wrote an event."""

    SAY = "say"
    ASK = "ask"
    REPLY = "reply"
    RESOLVE = "resolve"
    REOPEN = "reopen"
    AMEND = "amend"
    WITHDRAW = "withdraw"
    ACCEPT = "accept"
    ALLOW = "allow"


PAST_TENSE = {
    Kind.SAY: "said it",
    Kind.ASK: "asked",
    Kind.REPLY: "replied",
    Kind.RESOLVE: "resolved it",
    Kind.REOPEN: "reopened it",
    Kind.AMEND: "amended it",
    Kind.WITHDRAW: "withdrew it",
    Kind.ACCEPT: "accepted it",
    Kind.ALLOW: "lifted it",
}
FIRST_KINDS = (Kind.SAY, Kind.ASK)
ANSWER_KINDS = (Kind.REPLY, Kind.RESOLVE)
OPENING_KINDS = (Kind.REOPEN, Kind.AMEND)
CLOSING_KINDS = (Kind.WITHDRAW, Kind.ACCEPT)


class Quote(NamedTuple):
    """Lines of a file, from `line` on, as they were when someone pointed at them. Line 0 stands for the whole file.

    `source` names the ledger's copy of the file. Lines that are `removed` had stood just above `line`.
    """

    path: str
    line: int
    text: str
    source: str = ""
    removed: bool = False


class Rule(NamedTuple):
    """What a rule enforces, by the names of its flags. `until` is a time, or empty."""

    protect: tuple[str, ...] = ()
    forbid_command: tuple[str, ...] = ()
    forbid_text: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    until: str = ""

    @property
    def waits_for_path(self) -> bool:
        """Whether an agent is told of it only once it touches one of `paths`."""
        return bool(self.paths) and not (self.protect or self.forbid_command or self.forbid_text)


class Event(NamedTuple):
    """`key` is its thread's, and `name` is its file's, without `.json`. The schema describes the other fields."""

    name: str
    key: str
    kind: Kind
    entry_id: str = ""
    title: str = ""
    text: str = ""
    role: Role = Role.PERSON
    author: str = ""
    tree: str = ""
    time: str = ""
    head: str | None = None
    after: tuple[str, ...] = ()
    evidence: str | None = None
    tree_id: str = ""
    impact: Impact | None = None
    type: str = ""
    expected: str = ""
    action: str = ""
    at: tuple[Quote, ...] = ()
    to: tuple[Address, ...] | None = None
    on_default_branch: bool = False
    options: tuple[str, ...] = ()
    restates_entry: bool = False
    entry_checksum: str = ""
    not_given: bool = False
    rule: Rule | None = None
    check: str | None = None
    checked: bool | None = None
    from_prompt: bool = False
    # Only the ledger's copy has these: the agent's session, whether a file was written into its tree too, and whether
    # a `resolve` came before the commit of its work.
    session: str = ""
    was_shared: bool = False
    was_uncommitted: bool = False

    @property
    def is_persons(self) -> bool:
        return self.role is Role.PERSON

    @property
    def address(self) -> Address:
        """The tree that it was said in."""
        return Address(self.tree, self.tree_id)

    @property
    def opens(self) -> bool:
        """Only a person reopens or amends, whatever a file says."""
        return self.kind in OPENING_KINDS and self.is_persons

    @property
    def closes(self) -> bool:
        return self.kind in CLOSING_KINDS and self.is_persons

    def shared_copy(self) -> "Event":
        """What goes into git. Logs hold secrets, so the evidence stays behind."""
        quotes = tuple(quote._replace(source="") for quote in self.at)
        return self._replace(at=quotes, evidence=None, session="", was_shared=False, was_uncommitted=False)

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
        document |= {name: value for name, value in _unlike_defaults(self).items() if name in _PLAIN_OPTIONAL_FIELDS}
        if self.rule is not None:
            document["rule"] = _unlike_defaults(self.rule)
        if self.impact:
            document["impact"] = self.impact.value
        if self.options:
            document["options"] = list(self.options)
        if self.at:
            document["at"] = list(map(_unlike_defaults, self.at))
        if self.to is not None:
            document["to"] = [address._asdict() for address in self.to]
        return document

    def as_bytes(self) -> bytes:
        """The file. A lone surrogate, which UTF-8 cannot hold, becomes its JSON escape."""
        *others, last = self.as_json().items()
        lines = ["{", *(_member(name, value, ",") for name, value in others), _member(*last, ""), "}", ""]
        return "\n".join(lines).encode(errors="backslashreplace")


_PLAIN_OPTIONAL_FIELDS = {
    "tree_id": str,
    "type": str,
    "expected": str,
    "action": str,
    "on_default_branch": bool,
    "restates_entry": bool,
    "entry_checksum": str,
    "not_given": bool,
    "check": str,
    "checked": bool,
    "from_prompt": bool,
    "session": str,
    "was_shared": bool,
    "was_uncommitted": bool,
}


def _unlike_defaults(value: Event | Quote | Rule) -> dict[str, Any]:
    defaults = value._field_defaults
    return {name: field for name, field in value._asdict().items() if name not in defaults or field != defaults[name]}


def _member(name: str, value: object, comma: str) -> str:
    """As prettier writes it, with a short list of texts on one line, so that a formatter leaves the file alone."""
    on_one_line = f'  "{name}": {_as_json(value)}{comma}'
    is_list_of_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
    if not isinstance(value, list | tuple | dict) or (is_list_of_texts and len(on_one_line) <= _PRETTIER_WIDTH):
        return on_one_line
    return f'  "{name}": ' + json.dumps(value, indent=2, ensure_ascii=False).replace("\n", "\n  ") + comma


def is_question_key(key: str) -> bool:
    return key.startswith(QUESTION_PREFIX)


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


# Files


def threads_folder(channel_dir: str) -> str:
    return f"{channel_dir}/{THREADS}".removeprefix("./")


def shared_file(channel_dir: str, event: Event) -> TextFile:
    return TextFile(f"{threads_folder(channel_dir)}/{event.key}/{event.name}{SUFFIX}", event.shared_copy().as_bytes())


def event_key(path: str) -> str | None:
    """The key of the thread that `path` is an event of; None if it is not where a shared event would be."""
    parts = path.split("/")
    if len(parts) >= 3 and parts[-3] == THREADS and is_event_name(parts[-1]):
        return parts[-2]
    return None


def is_event_name(file_name: str) -> bool:
    """Editors and file managers leave other files beside them."""
    return file_name.endswith(SUFFIX) and not file_name.startswith(".")


def event_name(path: str) -> str:
    return posixpath.basename(path).removesuffix(SUFFIX)


def parse_event(file: TextFile, key: str, name: str) -> Event | None:
    """None if the file is no event that this release knows. `what_is_wrong` then says why, at a greater cost."""
    try:
        return _event_from(key, name, json.loads(file.text))
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        return None


def _event_from(key: str, name: str, document: Any) -> Event | None:
    if _typed(int, document["version"]) != VERSION or parse_time(document["time"]) is None:
        return None
    optional: dict[str, Any] = {
        field: _typed(kind, document[field]) for field, kind in _PLAIN_OPTIONAL_FIELDS.items() if field in document
    }
    if "impact" in document:
        optional["impact"] = Impact(document["impact"])
    if "to" in document:
        optional["to"] = tuple(Address(_typed(str, to["name"]), _typed(str, to["id"])) for to in document["to"])
    if "rule" in document:
        optional["rule"] = _rule_from(document["rule"])
    return Event(
        name=name,
        key=key,
        kind=Kind(document["kind"]),
        entry_id=_label(document["entry"]["id"]),
        title=_typed(str, document["entry"]["title"]),
        text=_typed(str, document["text"]),
        role=Role(document["role"]),
        author=_typed(str, document["author"]),
        tree=_typed(str, document["tree"]),
        time=document["time"],
        head=_text_or_none(document["head"]),
        after=tuple(seen.removesuffix(SUFFIX) for seen in _texts(document["after"])),
        evidence=_text_or_none(document["evidence"]),
        options=_texts(document.get("options", [])),
        at=tuple(map(_quote_from, document.get("at", ()))),
        **optional,
    )


def _label(entry_id: object) -> str:
    """What is no ID is left out. The thread then goes by its key."""
    match = _ID.fullmatch(_typed(str, entry_id))
    return match[0] if match else ""


def _quote_from(fields: Any) -> Quote:
    source, removed = _typed(str, fields.get("source", "")), _typed(bool, fields.get("removed", False))
    return Quote(_typed(str, fields["path"]), _typed(int, fields["line"]), _typed(str, fields["text"]), source, removed)


def _rule_from(fields: Any) -> Rule:
    protect, commands, texts, paths = (_texts(fields.get(name, [])) for name in Rule._fields[:4])
    until = fields.get("until", "")
    if until != "" and parse_time(until) is None:
        raise ValueError(until)
    return Rule(protect, commands, texts, paths, until)


def _typed(kind: type[Value], value: object) -> Value:
    if type(value) is not kind:
        raise TypeError
    return value


def _text_or_none(value: object) -> str | None:
    if value is None:
        return None
    return _typed(str, value)


def _texts(value: object) -> tuple[str, ...]:
    return tuple(_typed(str, item) for item in _typed(list, value))


def what_is_wrong(file: TextFile) -> list[Diagnostic]:
    """Why `parse_event` refused the file. Bad JSON raises InvalidInputError."""
    # Hooks read events on every run, and seldom meet one that is wrong.
    from feedback_hooks.formats.json_file import parse_json
    from feedback_hooks.formats.schema import violations

    parsed = parse_json(file)
    unknown_key = _key_from_a_later_release(parsed.value)
    if unknown_key:
        message = f"this event has an unknown {unknown_key}, so it settles nothing"
        hint = "A later release may have written it. Upgrade feedback-hooks."
        return [file.warning("unknown-event", *parsed.locate((unknown_key,)), message, hint)]
    errors = [
        file.error("bad-event", *parsed.locate(violation.path), violation.message, _DAMAGED_HINT)
        for violation in violations(SCHEMA, parsed.value)
    ]
    # The schema's pattern lets through times such as the 31st of February.
    return errors or [file.error("bad-event", *parsed.locate(("time",)), "`time` is not a real time", _DAMAGED_HINT)]


def _key_from_a_later_release(document: object) -> str:
    """`version` or `kind`, if that is well formed but unknown."""
    if not isinstance(document, dict):
        return ""
    version, kind = document.get("version"), document.get("kind")
    if isinstance(version, int) and version != VERSION:
        return "version"
    if isinstance(kind, str) and kind not in [known.value for known in Kind]:
        return "kind"
    return ""


# The order of a thread


def in_order(events: Iterable[Event]) -> tuple[Event, ...]:
    """Each event once, after all that it had seen. Clocks differ, so time only orders those that are unrelated."""
    by_name = {event.name: event for event in events}
    unplaced_before = {name: by_name.keys() & event.after for name, event in by_name.items()}
    followers: dict[str, list[str]] = {}
    for name, earlier_names in unplaced_before.items():
        for earlier in earlier_names:
            followers.setdefault(earlier, []).append(name)
    ready = sorted((by_name[name].time, name) for name, earlier in unplaced_before.items() if not earlier)
    ordered = []
    while ready:
        _, name = heapq.heappop(ready)
        ordered.append(by_name.pop(name))
        for follower in followers.get(name, ()):
            unplaced_before[follower].remove(name)
            if not unplaced_before[follower]:
                heapq.heappush(ready, (by_name[follower].time, follower))
    # Only edited files can form a cycle.
    return (*ordered, *sorted(by_name.values(), key=lambda event: (event.time, event.name)))


def current_events(events: Sequence[Event], unreadable: Collection[str] = ()) -> list[Event]:
    """Those of the ordered `events` that had seen every `reopen` and `amend`, and every event that might be one.

    An event cannot answer what it has not seen. So of two concurrent events, the one that opens the entry wins.
    """
    openings = [*unreadable, *(event.name for event in events if event.opens)]
    # For each name, the openings that it is or had seen, as bits.
    seen = {name: 1 << position for position, name in enumerate(openings)}
    every_opening = (1 << len(openings)) - 1
    for event in events:
        bits = seen.get(event.name, 0)
        for earlier in event.after:
            bits |= seen.get(earlier, 0)
        seen[event.name] = bits
    return [event for event in events if seen[event.name] == every_opening and not event.not_given]


def seen_by(watchers: Iterable[Event], events: Sequence[Event]) -> set[str]:
    """The names that any of `watchers` had seen, directly or through another of the ordered `events`."""
    seen = {name for watcher in watchers for name in watcher.after}
    for event in reversed(events):
        if event.name in seen:
            seen.update(event.after)
    return seen


def after_seeing(events: Sequence[Event]) -> list[str]:
    """The `after` of an event whose author has seen these: the latest of them, and every `reopen` and `amend`."""
    followed = {name for event in events for name in event.after}
    return [event.name for event in events if event.opens or event.name not in followed]
