"""Asking a person a question in a YAML file."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from feedback_hooks.gates import close, parse, wait
from feedback_hooks.gates.answer import GateForm, read_form, write_answer
from feedback_hooks.gates.open import gate_request, open_or_resume
from feedback_hooks.gates.paths import gate_path
from feedback_hooks.gates.plan_updates import ReviewNote
from feedback_hooks.gates.store import Gate, OpenedGate
from feedback_hooks.gates.trees import find_gate
from feedback_hooks.gates.wait import WaitProgress
from feedback_hooks.repo.roles import require_person
from feedback_hooks.repo.root import Project, StrPath, as_list, find_root, open_project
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
    request = gate_request(gate_type, gate_id, as_list(items), as_list(questions), fields or {})
    return open_or_resume(open_project(root), request, replace)


def read_gate(path: StrPath, *, root: StrPath | None = None) -> Gate:
    """A gate as it stands. An invalid one has no `data`, and its `diagnostics` say why."""
    project = _project_of(path, root)
    return parse.read_gate(Source(project), gate_path(project, path))


def wait_for_gate(path: StrPath, *, timeout: float | None = None, root: StrPath | None = None) -> Gate:
    """Block until the gate is answered. After `timeout` seconds, the result's `done` is false."""
    project = _project_of(path, root)
    return wait.wait_for_answer(project, gate_path(project, path), timeout, WaitProgress())


def close_gate(
    path: StrPath, *, context: str = "", changes_suggested: bool = False, root: StrPath | None = None
) -> Gate:
    """Record the answer and delete the gate. If the result's `done` is false, nothing was changed."""
    project = _project_of(path, root)
    return close.close_gate(project, gate_path(project, path), ReviewNote(context, changes_suggested))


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
    seconds = wait.timeout_or_default(timeout)
    opened = open_gate(gate_type, id=id, items=items, questions=questions, fields=fields, replace=replace, root=root)
    note = ReviewNote(context, changes_suggested)
    gate = wait.wait_and_close(open_project(root), opened, seconds, WaitProgress(), note)
    gate.diagnostics += opened.diagnostics
    return gate


def list_gates(root: StrPath | None = None) -> list[Gate]:
    """The gates in this tree's plan folder, without their logs."""
    return parse.read_gates(Source(open_project(root)))


def _project_of(path: StrPath, root: StrPath | None) -> Project:
    """With no root given, a gate's absolute path says which project it is in."""
    if root is None and Path(path).is_absolute():
        root = find_root(Path(path).parent)
    return open_project(root)


def answer(name: StrPath, values: Mapping[str, str | bool | None], *, root: StrPath | None = None) -> Gate:
    """Fill in the gate that `[TREE:]NAME` means, and mark it done unless `values` has `done`.

    A key is a field's path, such as `test_passed` or `variants.A.decision`. `logs` adds to the gate's log.
    """
    return write_answer(open_form(name, root), values)


def open_form(name: StrPath, root: StrPath | None) -> GateForm:
    require_person("answer")
    store = find_gate(open_project(root), os.fspath(name))
    return read_form(Source(store.project), store)
