"""Asking a person a question in a YAML file."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from feedback_hooks.api.arguments import StrPath, as_list
from feedback_hooks.gates import closing, listing, opening, reading
from feedback_hooks.gates.listing import gate_path
from feedback_hooks.gates.opening import OpenedGate
from feedback_hooks.gates.reading import Gate
from feedback_hooks.gates.waiting import Waiter
from feedback_hooks.repo.root import Project, find_root, open_project
from feedback_hooks.repo.sources import Source


def open_gate(
    gate_type: str,
    *,
    id: str | int | None = None,
    items: Sequence[str] = (),
    questions: Sequence[str] = (),
    fields: Mapping[str, Any] | None = None,
    replace: bool = False,
    root: StrPath | None = None,
) -> OpenedGate:
    """Write a gate and notify the person, or resume the same gate if it is open."""
    gate_id = None if id is None else str(id)
    return opening.open_gate(
        open_project(root), gate_type, gate_id, as_list(items), as_list(questions), fields, replace
    )


def read_gate(path: StrPath, *, root: StrPath | None = None) -> Gate:
    """A gate as it stands. An invalid one has no `data`, and its `diagnostics` say why."""
    project, gate = _project_and_gate(root, path)
    return reading.read_gate(Source(project), gate)


def wait_for_gate(path: StrPath, *, timeout: float | None = None, root: StrPath | None = None) -> Gate:
    """Block until the gate is answered. After `timeout` seconds, the result's `done` is false."""
    return Waiter(*_project_and_gate(root, path), timeout).wait()


def close_gate(
    path: StrPath, *, context: str = "", changes_suggested: bool = False, root: StrPath | None = None
) -> Gate:
    """Record the answer and delete the gate. If the result's `done` is false, nothing was changed."""
    return closing.close_gate(*_project_and_gate(root, path), context, changes_suggested)


def ask_gate(
    gate_type: str,
    *,
    id: str | int | None = None,
    items: Sequence[str] = (),
    questions: Sequence[str] = (),
    fields: Mapping[str, Any] | None = None,
    replace: bool = False,
    timeout: float | None = None,
    context: str = "",
    changes_suggested: bool = False,
    root: StrPath | None = None,
) -> Gate:
    """Open, wait and close in one."""
    opened = open_gate(gate_type, id=id, items=items, questions=questions, fields=fields, replace=replace, root=root)
    gate = Waiter(open_project(root), opened.path, timeout, opened.token).wait_and_close(context, changes_suggested)
    gate.diagnostics += opened.diagnostics
    return gate


def list_gates(root: StrPath | None = None) -> list[Gate]:
    """The gates in the plan's folder, without their logs."""
    return listing.list_gates(Source(open_project(root)))


def _project_and_gate(root: StrPath | None, path: StrPath) -> tuple[Project, str]:
    project = open_project(find_root(os.path.dirname(path)) if root is None and os.path.isabs(path) else root)
    return project, gate_path(project, path)
