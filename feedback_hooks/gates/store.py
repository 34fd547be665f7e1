"""What is remembered of a gate, out of `git status`, and from that where it stands in its life.

While a gate is open there is a *ticket*, which names this opening of it, and a *blank*, the file as it was first
written. Closing it leaves a *receipt* with the answer, for other agents that waited on it.

    UNOPENED --open--> OPEN --close--> RECORDED --(the file is deleted)--> CLOSED --open--> OPEN

A gate that is removed by hand while it is open is DELETED. If git or an editor's late save brings a closed gate back,
it is RECORDED again if the bytes are the same, and RESTORED if they are not.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.gates.gate_types import GateType, questions_in, require_gate_name
from feedback_hooks.gates.paths import GATES_FOLDER, log_path
from feedback_hooks.gates.template import opened_at
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.trees import this_tree
from feedback_hooks.repo.writing import PRIVATE_FOLDER, Writer, locked, safe_target

GateState = Literal["open", "answered", "invalid"]


@dataclass
class Gate:
    """A gate as it was read.

    `data` holds the fields with their defaults filled in, and is None if the gate is invalid. `comments` are the
    person's own. `questions` are what the agent asked, or what it wants tested.
    """

    path: str
    type: str
    id: str | None = None
    data: dict[str, Any] | None = None
    logs: str | None = None
    comments: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)

    @property
    def done(self) -> bool:
        return self.data is not None and bool(self.data.get("done"))

    @property
    def state(self) -> GateState:
        if self.data is None:
            return "invalid"
        if self.done:
            return "answered"
        return "open"

    def as_json(self) -> dict[str, Any]:
        answer = {"path": self.path, "type": self.type, "id": self.id, "done": self.done, "data": self.data}
        if self.logs is not None:
            answer["logs"] = self.logs
        return answer | {"comments": self.comments}


@dataclass
class OpenedGate:
    """The result of opening a gate. `resumed` says that it was open already, and was left as it was."""

    path: str
    type: str
    id: str | None
    log_path: str | None
    resumed: bool
    token: str = field(repr=False)
    diagnostics: list[Diagnostic] = field(default_factory=list)


# Tickets and receipts with no version are those of 0.1.0. They have the same keys, but for a receipt's `questions`.
VERSION = 1


class Ticket(NamedTuple):
    token: str  # It names one opening of the gate, so that an answer only goes to those who asked for it.
    notified: str  # The digest of the last text whose problems the person was told of.
    records_before: Mapping[str, int]  # Once a close has begun: the length of the list in each of the plan's files.


class GateReceipt(NamedTuple):
    token: str
    gate_digest: str
    log_digest: str
    gate: Gate


def digest(content: bytes | None) -> str:
    return sha256(content or b"").hexdigest()[:16]


def new_ticket(token: str = "") -> Ticket:
    return Ticket(token or os.urandom(6).hex(), notified="", records_before={})


def blank_path(gate_path: str) -> str:
    gate = PurePosixPath(gate_path)
    return str(gate.parent.parent / PRIVATE_FOLDER / f"{gate.parent.name}-{gate.name}.blank")


class GateStore(NamedTuple):
    """The stored files of the gate at `path`. Each method reads the disk afresh."""

    project: Project
    path: str
    type: GateType
    id: str | None

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def name(self) -> str:
        """What `answer` takes."""
        return PurePosixPath(self.path).stem

    @property
    def tree(self) -> str:
        return this_tree(self.project).name

    @property
    def title(self) -> str:
        return self.type.title.format(id=self.id)

    @property
    def log_path(self) -> str | None:
        if self.type.has_log:
            return log_path(self.path)
        return None

    def in_plan(self, path: str) -> str:
        """The path from the root of a file in this gate's plan folder."""
        return str(PurePosixPath(self.path).parent.parent / path)

    @contextmanager
    def locked(self) -> Iterator[Writer]:
        # The gate and its log are copied into the record, so neither may be a symlink that leads outside.
        safe_target(self.project, self.path)
        if self.log_path:
            safe_target(self.project, self.log_path)
        with locked(self.project, self.in_plan(".")) as writer:
            yield writer

    def blank(self) -> TextFile:
        """The gate as it was opened. It does not exist if another tool wrote the gate."""
        return Source(self.project).text_file(blank_path(self.path))

    def ticket(self) -> Ticket | None:
        """The gate's ticket, unless it is missing or damaged."""
        try:
            stored = self._load("ticket")
            return Ticket(stored["token"], stored["notified"], stored["records_before"])
        except (KeyError, TypeError, ValueError):
            return None

    def receipt(self) -> GateReceipt | None:
        """The receipt of the last close, unless it is missing or damaged."""
        try:
            stored = self._load("receipt")
            return GateReceipt(stored["token"], stored["contents"], stored["log"], self._gate_from_json(stored["gate"]))
        except (KeyError, TypeError, ValueError):
            return None

    def ticket_file(self, ticket: Ticket) -> TextFile:
        return self._file("ticket", ticket._asdict())

    def receipt_file(self, receipt: GateReceipt) -> TextFile:
        gate = vars(receipt.gate) | {"diagnostics": [problem.as_json() for problem in receipt.gate.diagnostics]}
        stored = {"token": receipt.token, "contents": receipt.gate_digest, "log": receipt.log_digest, "gate": gate}
        return self._file("receipt", stored)

    def ensure_ticket(self, writer: Writer) -> Ticket:
        """The gate's ticket. A gate that another tool wrote, or that git brought, gets one here."""
        ticket = self.ticket()
        if ticket:
            return ticket
        receipt = self.receipt()
        file = Source(self.project).text_file(self.path)
        if receipt and receipt.gate_digest == digest(file.data) and opened_at(file):
            # Git brought back an answer that was closed. With its old token, it is not recorded again.
            ticket = new_ticket(receipt.token)
        else:
            ticket = new_ticket()
        writer.write([self.ticket_file(ticket)])
        return ticket

    def delete_ticket_and_blank(self, writer: Writer) -> None:
        writer.delete(blank_path(self.path))
        writer.delete(self._path("ticket"))

    def _path(self, suffix: str) -> str:
        return self.in_plan(f"{PRIVATE_FOLDER}/{self.file_name}.{suffix}")

    def _file(self, suffix: str, stored: Mapping[str, object]) -> TextFile:
        return TextFile(self._path(suffix), json.dumps({"version": VERSION, **stored}).encode())

    def _load(self, suffix: str) -> dict[str, Any]:
        stored = dict(json.loads(Source(self.project).read(self._path(suffix)) or b"{}"))
        if stored.get("version", 0) > VERSION:
            message = f"a newer feedback-hooks wrote this gate's {suffix}"
            raise InvalidInputError(error("unreadable", message, "Upgrade feedback-hooks.", self._path(suffix)))
        return stored

    def _gate_from_json(self, stored: Mapping[str, Any]) -> Gate:
        gate = Gate(**stored)
        gate.diagnostics = [Diagnostic(**diagnostic) for diagnostic in stored["diagnostics"]]
        gate.questions = gate.questions or questions_in(self.type, stored["data"])
        return gate


def gate_store(project: Project, path: str) -> GateStore:
    gate_type, gate_id = require_gate_name(path)
    if PurePosixPath(path).parent.name != GATES_FOLDER or Path(path).is_absolute():
        message = f"a gate must be in a folder called {GATES_FOLDER}, inside the repository"
        raise InvalidInputError(error("gate-name", message, "Use the path that `gate open` printed.", path))
    return GateStore(project, path, gate_type, gate_id)


class GateStage(Enum):
    UNOPENED = auto()
    OPEN = auto()
    DELETED = auto()
    RECORDED = auto()
    CLOSED = auto()
    RESTORED = auto()


def stage_of(source: Source, store: GateStore) -> GateStage:
    contents = source.read(store.path)
    ticket = store.ticket()
    receipt = store.receipt()
    if receipt and ticket and ticket.token != receipt.token:
        receipt = None  # It belongs to an earlier opening.

    if contents is None:
        if receipt:
            return GateStage.CLOSED
        if ticket:
            return GateStage.DELETED
        return GateStage.UNOPENED
    if receipt and receipt.gate_digest == digest(contents):
        return GateStage.RECORDED
    if receipt and not ticket:
        return GateStage.RESTORED
    return GateStage.OPEN


def closed_answer(source: Source, store: GateStore) -> Gate | None:
    """The answer of a gate that is CLOSED, or None at any other stage."""
    receipt = store.receipt()
    if receipt and stage_of(source, store) is GateStage.CLOSED:
        return receipt.gate
    return None
