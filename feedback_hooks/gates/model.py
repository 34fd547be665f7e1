"""A gate as the commands and the API return it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from feedback_hooks.formats.diagnostics import Diagnostic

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
