"""The Python API. Import these from `feedback_hooks`.

`root` is the repository's root; by default it is found as the command line finds it. Nothing here prints.
Bad input raises InvalidInputError, except where a result carries `diagnostics` for it.
"""

from __future__ import annotations

import os

from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from feedback_hooks.channel.ack import AckResult
    from feedback_hooks.channel.inject import InjectResult
    from feedback_hooks.coach.stall import StallResult
    from feedback_hooks.gates.opening import OpenedGate
    from feedback_hooks.gates.reading import Gate
    from feedback_hooks.merge.fix import FixResult
    from feedback_hooks.overview.coach_import import ImportResult
    from feedback_hooks.overview.next_step import NextResult
    from feedback_hooks.overview.status import Status
    from feedback_hooks.overview.validation import ValidationResult
    from feedback_hooks.repo.root import StrPath


def init(root: StrPath | None = None) -> list[str]:
    """Create FEEDBACK.md and STATE.md where they are missing, and return the paths created."""
    from feedback_hooks.channel import add

    return add.init(Project(root))


def add_entry(
    root: StrPath | None,
    title: str,
    *,
    impact: str,
    type: str,
    description: str,
    expected: str,
    action: str,
    owner: str | None = None,
) -> str:
    """Append an entry to FEEDBACK.md, and return its ID."""
    from feedback_hooks.channel.add import add

    values = {"title": title, "impact": impact, "type": type, "description": description, "expected": expected}
    return str(add(Project(root), values | {"proposed_action": action} | ({"owner": owner} if owner else {})))


def validate(
    root: StrPath | None = None, paths: StrPath | Iterable[StrPath] = (), *, strict: bool = False
) -> ValidationResult:
    """Check the files at `paths`; with none, the channel and every gate and coach report that can be found."""
    from feedback_hooks.overview import validation

    project = Project(root)
    return validation.validate(project, map(project.relative, _several(paths)), strict)


def inject(root: StrPath | None = None, *, dry_run: bool = False) -> InjectResult:
    """Turn each valid, unprocessed entry into an issue in STATE.md."""
    from feedback_hooks.channel import inject

    return inject.inject(Project(root), dry_run)


def ack(root: StrPath | None = None, *, dry_run: bool = False) -> AckResult:
    """Move processed entries to HISTORY.md."""
    from feedback_hooks.channel import ack

    return ack.ack(Project(root), dry_run)


def next_step(
    root: StrPath | None = None, *, min_impact: str = "QUESTION", fail_on: Iterable[str] = (), rev: str | None = None
) -> NextResult:
    """Who should act now, and whether anything awaits."""
    from feedback_hooks.overview import next_step as routing

    return routing.next_step(Project(root), min_impact, _several(fail_on), rev)


def has_unprocessed_feedback(root: StrPath | None = None) -> tuple[bool, str]:
    """Whether feedback awaits, and why. Feedback that cannot be read awaits too."""
    from feedback_hooks.overview import next_step as routing

    return routing.has_unprocessed_feedback(Project(root))


def status(root: StrPath | None = None) -> Status:
    """What became of each entry, and the open gates."""
    from feedback_hooks.overview import status

    return status.status(Project(root))


def brief(root: StrPath | None = None, *, max_chars: int = 8000) -> str:
    """What an agent must know now; empty if there is nothing."""
    from feedback_hooks.agents import brief

    return brief.brief(Project(root), max_chars).text


def fix(root: StrPath | None = None, *, dry_run: bool = False, keep: str | None = None) -> FixResult:
    """Mend missing and repeated IDs, and a conflicted merge of the channel's files."""
    from feedback_hooks.merge import fix as fixing

    return fixing.fix(Project(root), dry_run, keep)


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
    from feedback_hooks.gates import opening

    gate_id = None if id is None else str(id)
    return opening.open_gate(Project(root), gate_type, gate_id, _several(items), _several(questions), fields, replace)


def read_gate(path: StrPath, *, root: StrPath | None = None) -> Gate:
    """A gate as it stands. An invalid one has no `data`, and its `diagnostics` say why."""
    from feedback_hooks.gates import reading

    project, gate = _project_and_gate(root, path)
    return reading.read_gate(Source(project), gate)


def wait_for_gate(path: StrPath, *, timeout: float | None = None, root: StrPath | None = None) -> Gate:
    """Block until the gate is answered. After `timeout` seconds, the result's `done` is false."""
    from feedback_hooks.gates.waiting import Waiter

    return Waiter(*_project_and_gate(root, path), timeout).wait()


def close_gate(
    path: StrPath, *, context: str = "", changes_suggested: bool = False, root: StrPath | None = None
) -> Gate:
    """Record the answer and delete the gate. If the result's `done` is false, nothing was changed."""
    from feedback_hooks.gates import closing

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
    from feedback_hooks.gates.waiting import Waiter

    opened = open_gate(gate_type, id=id, items=items, questions=questions, fields=fields, replace=replace, root=root)
    gate = Waiter(Project(root), opened.path, timeout, opened.token).wait_and_close(context, changes_suggested)
    gate.diagnostics += opened.diagnostics
    return gate


def list_gates(root: StrPath | None = None) -> list[Gate]:
    """The gates in the plan's folder, without their logs."""
    from feedback_hooks.gates import listing

    return listing.list_gates(Source(Project(root)))


def read_report(path: StrPath) -> Mapping[str, Any]:
    """A coach report, checked against its schema."""
    from feedback_hooks.coach import report

    project = Project()
    return report.read_report(Source(project), project.relative(path))


def extract_feedback(report: Mapping[str, Any] | StrPath, *, full: bool = False) -> str:
    """What the working agent must mend, from a report or its path. The text is bounded unless `full`."""
    from feedback_hooks.coach.text import feedback_text

    return feedback_text(_loaded(report), full)


def feedback_signature(report: Mapping[str, Any] | StrPath) -> str:
    """An MD5 in hex that is the same for two reports when nothing moved between them."""
    from feedback_hooks.coach.signature import signature

    return signature(_loaded(report))


def detect_stall(paths: StrPath | Iterable[StrPath], *, turns: int = 3, root: StrPath | None = None) -> StallResult:
    """Whether any task's last `turns` reports gave the same feedback. A path is a report or a folder of them."""
    from feedback_hooks.overview.coach_import import check_for_stall

    project = Project(root)
    return check_for_stall(project, map(project.relative, _several(paths)), turns)


def import_report(path: StrPath, *, turns: int = 3, root: StrPath | None = None) -> ImportResult:
    """Add a report to FEEDBACK.md, once. On a stall it is a BLOCKER for a person."""
    from feedback_hooks.overview import coach_import as coaching

    project = Project(root)
    return coaching.import_report(project, project.relative(path), turns)


def _several(given: StrPath | Iterable[StrPath]) -> list[str]:
    """A lone string is one item. Iterated, `questions="Why?"` would ask four."""
    return list(map(str, [given] if isinstance(given, str | os.PathLike) else given))


def _loaded(report: Mapping[str, Any] | StrPath) -> Mapping[str, Any]:
    return read_report(report) if isinstance(report, str | os.PathLike) else report


def _project_and_gate(root: StrPath | None, path: StrPath) -> tuple[Project, str]:
    from feedback_hooks.gates.listing import gate_path
    from feedback_hooks.repo.root import find_root

    project = Project(find_root(os.path.dirname(path)) if root is None and os.path.isabs(path) else root)
    return project, gate_path(project, path)
