"""When the agents of a tree were in a tool call that can write, and whether they are at work.

Each hook adds a line to the tree's log, which a replay can do too. A prompt starts the log anew.
"""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from feedback_hooks.ledger.store import Store
from feedback_hooks.repo import inputs
from feedback_hooks.repo.processes import is_running
from feedback_hooks.repo.trees import Tree

OPENED = "opened"
CLOSED = "closed"
AT_WORK = "working"
IDLE = "idle"
WAITERS = "waiters"

_CLOCK_TICK = 0.01  # A file's time comes from a coarser clock.


class Mark(NamedTuple):
    time: float
    word: str
    client: str
    session: str


class CallLog:
    """With `is_closing`, the hook that asks is the one at the end of such a call.

    With `is_new_turn`, a person is speaking, so a call that never reported its end was refused or interrupted.
    """

    def __init__(self, store: Store, tree: Tree, is_closing: bool = False, is_new_turn: bool = False) -> None:
        self.path = None
        if store.folder and tree.id:
            self.path = store.folder / "calls" / tree.id
        self._is_closing = is_closing
        self._is_new_turn = is_new_turn

    def add(self, word: str, client: str, session: str) -> None:
        if self.path:
            inputs.log_time(self.path, f"{word} {client} {session}")

    def clear(self) -> None:
        if self.path:
            inputs.remove(self.path)

    @cached_property
    def marks(self) -> list[Mark]:
        inputs.not_replayable()
        if self.path is None:
            return []
        lines = (inputs.read_bytes(self.path) or b"").decode(errors="replace").splitlines()
        rows = [line.split(" ") for line in lines]
        return [
            Mark(float(row[0]), *row[1:]) for row in rows if len(row) == 4 and row[0].replace(".", "", 1).isdecimal()
        ]

    @property
    def latest(self) -> dict[str, Mark]:
        """Each session's last mark."""
        return {mark.session: mark for mark in self.marks}

    @property
    def is_open(self) -> bool:
        return self._is_closing or bool(self._under_way)

    @property
    def _under_way(self) -> list[Mark]:
        return [mark for mark in self.latest.values() if mark.word == OPENED and not self._is_new_turn]

    def was_open_at(self, time: float) -> bool:
        return any(start - _CLOCK_TICK <= time <= end for start, end in self._spans)

    @cached_property
    def _spans(self) -> list[tuple[float, float]]:
        """Of two calls side by side, the second closes after the first has."""
        spans = []
        previous: dict[str, Mark] = {}
        for mark in self.marks:
            before = previous.get(mark.session)
            if before and (before.word == OPENED or before.word == mark.word == CLOSED):
                spans.append((before.time, mark.time))
            previous[mark.session] = mark
        return spans + [(mark.time, float("inf")) for mark in self._under_way]


def waiter_file(store: Store) -> Path | None:
    """It names the one waiter that may wake this client's process, and the tree in which that waits."""
    process = inputs.variable("CLAUDE_PID") or ""
    if store.folder is None or not process.isdecimal():
        return None
    return store.folder / WAITERS / process


def dismiss_waiter(store: Store) -> None:
    path = waiter_file(store)
    if path:
        inputs.remove(path)


def has_waiter(store: Store, tree: Tree) -> bool:
    """Whether an idle agent there will be woken."""
    if store.folder is None:
        return False
    claims = [
        inputs.first_line(store.folder / WAITERS / name) or "" for name in inputs.list_folder(store.folder / WAITERS)
    ]
    processes = [claim.removeprefix(f"{tree.id} ") for claim in claims]
    return any(process.isdecimal() and is_running(int(process)) for process in processes)
