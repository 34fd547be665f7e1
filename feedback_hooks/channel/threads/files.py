"""Reading and checking the event files under a channel's `threads/` folder."""

import json
import posixpath
from typing import NamedTuple

from feedback_hooks.channel.threads.event import SCHEMA, VERSION, Event, Kind, event_from_json
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError
from feedback_hooks.formats.textfile import EVENT_BYTES, TextFile
from feedback_hooks.repo.sources import Source

THREADS = "threads"
SUFFIX = ".json"

_DAMAGED_HINT = "An event never changes. Restore the file with git, or delete it and say it again."


class Thread(NamedTuple):
    """The events that could be read, in no particular order, and what is wrong with the other files."""

    events: tuple[Event, ...] = ()
    problems: tuple[Diagnostic, ...] = ()


def threads_folder(channel_dir: str) -> str:
    return f"{channel_dir}/{THREADS}".removeprefix("./")


def event_path(folder: str, event: Event) -> str:
    return f"{folder}/{event.key}/{event.name}{SUFFIX}"


def event_key(path: str) -> str | None:
    """The key of the thread that `path` is an event of; None if it is not where an event would be."""
    parts = path.split("/")
    if len(parts) >= 3 and parts[-3] == THREADS and is_event_name(parts[-1]):
        return parts[-2]
    return None


def is_event_name(file_name: str) -> bool:
    """Editors and file managers leave other files beside them."""
    return file_name.endswith(SUFFIX) and not file_name.startswith(".")


def read_thread(source: Source, folder: str, key: str) -> Thread:
    """`folder` is the channel's threads folder."""
    events: list[Event] = []
    problems: list[Diagnostic] = []
    for file_name in filter(is_event_name, source.names_in(f"{folder}/{key}")):
        found = read_event(source, f"{folder}/{key}/{file_name}")
        events += found.events
        problems += found.problems
    return Thread(tuple(events), tuple(problems))


def check_event(source: Source, path: str) -> list[Diagnostic]:
    return list(read_event(source, path).problems)


def read_event(source: Source, path: str) -> Thread:
    """One file, as a thread of at most one event."""
    try:
        file = source.text_file(path, EVENT_BYTES)
        if not file.exists:
            return Thread()
        event = parse_event(file)
        if event:
            return Thread(events=(event,))
        return Thread(problems=tuple(_what_is_wrong(file)))
    except InvalidInputError as exception:
        return Thread(problems=tuple(exception.diagnostics))


def parse_event(file: TextFile) -> Event | None:
    folder, file_name = posixpath.split(file.path)
    key = posixpath.basename(folder)
    try:
        document = json.loads(file.text)
    except (ValueError, RecursionError):
        return None
    return event_from_json(key, file_name.removesuffix(SUFFIX), document)


def _what_is_wrong(file: TextFile) -> list[Diagnostic]:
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
