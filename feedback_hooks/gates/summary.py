"""A gate in short, for lists, the inbox and an agent's brief."""

import json
from datetime import datetime, timezone
from pathlib import PurePosixPath
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.textfile import GATE_BYTES
from feedback_hooks.formats.wording import one_line
from feedback_hooks.gates.gate_types import GATE_TYPES
from feedback_hooks.gates.parse import read_gates
from feedback_hooks.gates.store import Gate, GateState, digest
from feedback_hooks.gates.template import opened_at
from feedback_hooks.gates.user_input import answer_lines
from feedback_hooks.repo.sources import Source


class GateSummary(NamedTuple):
    path: str
    type: str
    id: str | None
    state: GateState
    title: str
    questions: list[str]
    opened: datetime | None  # None if another tool wrote the gate, or if it is invalid.
    answer: str  # A markdown list, or empty until the gate is answered.
    fingerprint: str  # It changes with the answer and with each opening. It is empty until the gate is answered.
    diagnostics: list[Diagnostic]

    @property
    def name(self) -> str:
        """What `answer` takes."""
        return PurePosixPath(self.path).stem

    @property
    def done(self) -> bool:
        return self.state == "answered"

    @property
    def text(self) -> str:
        """What the gate asks, on one line."""
        return one_line(" ".join(self.questions)) or self.title


def summarise_gates(source: Source) -> list[GateSummary]:
    return [_summarise(source, gate) for gate in read_gates(source)]


def _summarise(source: Source, gate: Gate) -> GateSummary:
    stamp = ""
    if gate.data is not None:
        stamp = opened_at(source.text_file(gate.path, GATE_BYTES))
    answer = fingerprint = ""
    if gate.done:
        answer = "\n".join(_answer_lines(gate))
        fingerprint = digest(json.dumps([gate.path, stamp, gate.data, gate.comments], sort_keys=True).encode())
    return GateSummary(
        path=gate.path,
        type=gate.type,
        id=gate.id,
        state=gate.state,
        title=GATE_TYPES[gate.type].title.format(id=gate.id),
        questions=gate.questions,
        opened=_time_of(stamp),
        answer=answer,
        fingerprint=fingerprint,
        diagnostics=gate.diagnostics,
    )


def _answer_lines(gate: Gate) -> list[str]:
    """The log is not read here, since it may be long."""
    if GATE_TYPES[gate.type].has_log:
        return [*answer_lines(gate, if_empty="Done."), "- Closing the gate prints its log, if there is one."]
    return answer_lines(gate)


def _time_of(stamp: str) -> datetime | None:
    try:
        return datetime.fromisoformat(stamp).replace(tzinfo=timezone.utc)
    except ValueError:
        return None
