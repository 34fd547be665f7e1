"""A person's answer to a gate, in any work tree."""

import os
from collections.abc import Mapping

from feedback_hooks.gates.answer import GateForm, read_form, write_answer
from feedback_hooks.gates.store import Gate
from feedback_hooks.gates.trees import find_gate
from feedback_hooks.repo.roles import require_person
from feedback_hooks.repo.root import StrPath, open_project
from feedback_hooks.repo.sources import Source


def answer(name: StrPath, values: Mapping[str, str | bool | None], *, root: StrPath | None = None) -> Gate:
    """Fill in the gate that `[TREE:]NAME` means, and mark it done unless `values` has `done`.

    A key is a field's path, such as `test_passed` or `variants.A.decision`. `logs` adds to the gate's log.
    """
    return write_answer(open_form(name, root), values)


def open_form(name: StrPath, root: StrPath | None) -> GateForm:
    require_person("answer")
    store = find_gate(open_project(root), os.fspath(name))
    return read_form(Source(store.project), store)
