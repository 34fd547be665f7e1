"""What is remembered of a gate, out of `git status`: a ticket and a blank while it is open, then a receipt."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.gates.kinds import GATES_FOLDER, log_path
from feedback_hooks.gates.reading import Gate, kind_of
from feedback_hooks.gates.stamp import blank_path, opened_at
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.symlinks import safe_target
from feedback_hooks.repo.writing import PRIVATE_FOLDER, Writer, locked


def digest(content: bytes | None) -> str:
    return sha256(content or b"").hexdigest()[:16]


@dataclass
class Ticket:
    """`token` names this opening of the gate, so that an answer only ever goes to those who asked for it."""

    token: str = field(default_factory=lambda: os.urandom(6).hex())
    notified: str = ""  # The digest of the last text that the person was told about.
    records_before: dict[str, int] = field(default_factory=dict)  # By file, once a close has begun.


@dataclass
class Receipt:
    token: str
    contents: str  # The digests of the gate and of its log.
    log: str
    gate: Gate


class Ledger:
    def __init__(self, project: Project, path: str) -> None:
        self.kind, self.id = kind_of(path)
        folder, _, self.name = path.rpartition("/")
        plan_dir, _, folder_name = folder.rpartition("/")
        if folder_name != GATES_FOLDER or os.path.isabs(path):
            message = f"a gate must be in a folder called {GATES_FOLDER}, inside the repository"
            raise InvalidInputError(error("gate-name", message, "Use the path that `gate open` printed.", path))
        self.project = project
        self.path = path
        self.log_path = log_path(path) if self.kind.log_placeholder else None
        self._plan_dir = plan_dir or "."
        self._ticket_path, self._receipt_path = (
            self.in_plan(f"{PRIVATE_FOLDER}/{self.name}.{suffix}") for suffix in ("ticket", "receipt")
        )

    def in_plan(self, path: str) -> str:
        return f"{self._plan_dir}/{path}".removeprefix("./")

    @contextmanager
    def locked(self) -> Iterator[Writer]:
        # A tracked symlink must not get a file from outside copied into the record, either.
        for path in filter(None, (self.path, self.log_path)):
            safe_target(self.project, path)
        with locked(self.project, self._plan_dir) as writer:
            yield writer

    def ticket(self) -> Ticket | None:
        try:
            return Ticket(**self._load(self._ticket_path))
        except (TypeError, ValueError):
            return None

    def receipt(self) -> Receipt | None:
        try:
            stored = self._load(self._receipt_path)
            found = [Diagnostic(**each) for each in stored["gate"].pop("diagnostics")]
            return Receipt(**stored | {"gate": Gate(**stored["gate"], diagnostics=found)})
        except (TypeError, ValueError, KeyError):
            return None

    def last_answer(self) -> Gate | None:
        """For a gate whose file is gone: its answer, unless it has been opened again since."""
        ticket, receipt = self.ticket(), self.receipt()
        return receipt.gate if receipt and (ticket is None or ticket.token == receipt.token) else None

    def blank(self) -> TextFile:
        """The gate as `open` wrote it. It does not exist if another tool wrote the gate."""
        return Source(self.project).text_file(blank_path(self.path))

    def ticket_file(self, ticket: Ticket) -> TextFile:
        return TextFile(self._ticket_path, json.dumps(vars(ticket)).encode())

    def receipt_file(self, receipt: Receipt) -> TextFile:
        gate = vars(receipt.gate) | {"diagnostics": [each.as_json() for each in receipt.gate.diagnostics]}
        return TextFile(self._receipt_path, json.dumps(vars(receipt) | {"gate": gate}).encode())

    def ticket_or_new(self, writer: Writer) -> Ticket:
        """A gate that another tool wrote, or that git brought, gets its ticket when it is first needed.

        An answer that git brought back after its close gets its old one, so that it is not recorded again.
        """
        ticket = self.ticket()
        if ticket is None:
            receipt, file = self.receipt(), Source(self.project).text_file(self.path)
            is_back = receipt and receipt.contents == digest(file.data) and opened_at(file)
            ticket = Ticket(receipt.token) if receipt and is_back else Ticket()
            writer.write([self.ticket_file(ticket)])
        return ticket

    def drop_ticket(self, writer: Writer) -> None:
        writer.delete(blank_path(self.path))
        writer.delete(self._ticket_path)

    def _load(self, path: str) -> Any:
        return json.loads(Source(self.project).read(path) or b"")
