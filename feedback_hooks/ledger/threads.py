"""Reading threads from the ledger and from each place, and the index that lets a finished one stay unread."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, system_error
from feedback_hooks.formats.textfile import EVENT_BYTES, TextFile
from feedback_hooks.ledger.events import Event, event_name, in_order, is_event_name, parse_event, what_is_wrong
from feedback_hooks.ledger.feedback import HOME, LEDGER
from feedback_hooks.ledger.places import Place, Places, Scope
from feedback_hooks.ledger.store import SAID, TYPED
from feedback_hooks.repo import inputs

_INDEX = "finished"
_FEW_THREADS = 20  # Reading so many takes less time than writing the index.


class Thread(NamedTuple):
    """The fields of a `Feedback` that come from event files."""

    events: tuple[Event, ...]
    holders: dict[str, frozenset[str]]
    unreadable: frozenset[str]
    problems: tuple[Diagnostic, ...]


class Summary(NamedTuple):
    """A finished thread, in short. `ending` is the kind of the event that ended it."""

    id: str
    title: str
    impact: str
    ending: str
    time: str
    author: str
    tree: str
    to: tuple[str, ...]
    is_said: bool
    is_shared: bool


class _File(NamedTuple):
    name: str
    place: str
    read: Callable[[], TextFile]
    is_from_earlier_store: bool = False


class Threads:
    """A thread's *marks* are its files' names in the ledger, and its folder's id in each commit.

    The index has the marks that each finished thread had. One with any other mark is read again.
    """

    def __init__(self, places: Places) -> None:
        self._places = places
        self._store = places.store
        self._all = places.all  # This also finds what waits in other trees.
        self._ledger_files = self._store.files_in(TYPED)
        if places.scope > Scope.OWN_FILES:
            self._ledger_files |= self._store.files_in(SAID)
        self._read: dict[tuple[str, ...], Thread] = {}
        index: Any = self._store.recall(_INDEX) or ({}, set(), set())
        self._summaries: dict[str, tuple[Any, ...]] = index[0]
        self._known_marks: set[str] = index[1]
        # Home can be rewritten, so these must still be there.
        self._marks_needed_at_home: set[str] = index[2]
        self._newly_finished: dict[str, bool] = {}

    # Which threads there are

    @cached_property
    def _commits(self) -> list[Place]:
        head = None
        if self._places.scope > Scope.OWN_FILES and self._places.own.thread_keys:
            head = self._places.head
        return [place for place in (*self._all, head) if place and place.thread_versions]

    @cached_property
    def _home_marks(self) -> frozenset[str]:
        return frozenset().union(*(commit.thread_versions for commit in self._places.home.commits))

    @cached_property
    def _earlier_keys(self) -> frozenset[str]:
        folder = self._store.earlier_threads()
        if folder is None:
            return frozenset()
        return frozenset(inputs.list_growing_folder(folder))

    @cached_property
    def _changed_keys(self) -> set[str]:
        """Those of the threads that have a mark which the index does not know, or have lost one that it needs."""
        keys = set(map(_key_of, filter(is_event_name, self._ledger_files.keys() - self._known_marks)))
        if self._summaries:
            marks = set().union(*(commit.thread_versions - self._known_marks for commit in self._commits))
            keys.update(self._summaries.keys() & map(_key_of, marks | (self._marks_needed_at_home - self._home_marks)))
        return keys

    @cached_property
    def finished(self) -> dict[str, tuple[Any, ...]]:
        """The fields of a Summary for each thread that is known to be finished."""
        for key in self._changed_keys:
            self._summaries.pop(key, None)
        return self._summaries

    def unfinished_keys(self, skips_archived: bool = True) -> list[str]:
        """Those of all other threads, except where only the files of a place that has archived the entry have one."""
        keys = self._changed_keys.union(self._earlier_keys).difference(self.finished)
        for place in self._all:
            unknown = place.thread_keys.difference(self.finished, keys)
            if unknown and skips_archived and place.links:
                unknown = unknown.difference(place.channel.archive.stored_keys())
            keys |= unknown
        return sorted(key for key in keys if not key.startswith("."))

    def has(self, key: str) -> bool:
        in_ledger = key in self._changed_keys or key in self.finished or key in self._earlier_keys
        return in_ledger or any(key in place.thread_keys for place in self._all)

    # Reading one

    def thread(self, keys: tuple[str, ...]) -> Thread:
        if keys not in self._read:
            self._read[keys] = self._read_thread(keys)
        return self._read[keys]

    def _read_thread(self, keys: tuple[str, ...]) -> Thread:
        """Of two copies of an event, the ledger's counts: nobody has edited it, and it has the evidence."""
        events: dict[str, Event] = {}
        holders: dict[str, set[str]] = {}
        problems: list[Diagnostic] = []
        for key in keys:
            for file in self._files_of(key):
                holders.setdefault(file.name, set()).add(file.place)
                # This tree's own file is read in any case, so that damage to it is reported.
                if file.name in events and file.place != self._places.own.id:
                    continue
                event, faults = read_event(file.read, key, file.name)
                if event:
                    events.setdefault(
                        file.name, event._replace(was_shared=event.was_shared or file.is_from_earlier_store)
                    )
                elif file.place in (LEDGER, HOME, self._places.own.id):
                    problems += faults
        counted = {LEDGER, HOME, self._places.own.id}
        unreadable = frozenset(name for name in holders.keys() - events.keys() if holders[name] & counted)
        held = {name: frozenset(holders[name]) for name in events}
        return Thread(in_order(events.values()), held, unreadable, tuple(dict.fromkeys(problems)))

    def _files_of(self, key: str) -> list[_File]:
        files = [
            _File(event_name(name).partition(".")[2], LEDGER, partial(_ledger_file, self._ledger_files[name] / name))
            for name in self._ledger_names(key)
        ]
        folder = self._store.earlier_threads()
        if folder and key in self._earlier_keys:
            for name in filter(is_event_name, inputs.list_folder(folder / key)):
                files.append(_File(event_name(name), LEDGER, partial(_ledger_file, folder / key / name), True))
        home = self._places.home.commits
        for place in self._all:
            names = [place.id]
            if place in home:
                names.append(HOME)
            for path in place.event_paths(key):
                files += [_File(event_name(path), name, place.reader_of(path)) for name in names]
        return files

    def _ledger_names(self, key: str) -> list[str]:
        names = self._sorted_ledger_names
        return list(filter(is_event_name, names[bisect_left(names, f"{key}.") : bisect_left(names, f"{key}/")]))

    @cached_property
    def _sorted_ledger_names(self) -> list[str]:
        return sorted(self._ledger_files)

    # The index

    def finish(self, key: str, summary: Summary, is_ended_in_ledger: bool) -> None:
        """Note that a thread has no more to say to anyone."""
        if key not in self.finished:
            self.finished[key] = tuple(summary)
            self._newly_finished[key] = is_ended_in_ledger

    def save_index(self) -> None:
        if len(self._newly_finished) <= _FEW_THREADS or self._places.scope is Scope.OWN_FILES:
            return
        marks = self._known_marks.union(self._ledger_files, *(commit.thread_versions for commit in self._commits))
        marks = {mark for mark in marks if _key_of(mark) in self.finished}
        at_home = {mark for mark in self._home_marks if self._newly_finished.get(_key_of(mark)) is False}
        at_home |= {mark for mark in self._marks_needed_at_home & self._home_marks if _key_of(mark) in self.finished}
        self._store.remember(_INDEX, (self.finished, marks, at_home))
        self._newly_finished.clear()


def _key_of(mark: str) -> str:
    return mark.partition(".")[0]


def _ledger_file(path: Path) -> TextFile:
    return TextFile(str(path), inputs.read_bytes(path, limit=EVENT_BYTES))


def read_event(read: Callable[[], TextFile], key: str, name: str) -> tuple[Event | None, list[Diagnostic]]:
    """The event in a file, or else what is wrong with the file."""
    try:
        file = read()
        event = parse_event(file, key, name)
        if event or not file.exists:
            return event, []
        return None, what_is_wrong(file)
    except InvalidInputError as fault:
        return None, fault.diagnostics
    except OSError as fault:
        return None, [system_error(fault)]
