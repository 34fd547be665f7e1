"""coach text, stall and import."""

from __future__ import annotations

from collections.abc import Sequence

from feedback_hooks.coach.report import all_criteria, read_report
from feedback_hooks.coach.signature import signature
from feedback_hooks.coach.stall import DEFAULT_TURNS, TaskProgress
from feedback_hooks.coach.text import feedback_text
from feedback_hooks.formats.wording import counted, one_line, shorten
from feedback_hooks.output.outcome import AWAITS, CLEAR, Call, Outcome
from feedback_hooks.overview.coach_import import check_for_stall, import_report
from feedback_hooks.repo.sources import Source


def run_text(call: Call, path: str, full: bool = False) -> Outcome:
    report = read_report(Source(call.project), call.project.relative(path))
    text = feedback_text(report, full)
    data = {key: report.get(key) for key in ("task_id", "turn", "decision", "rationale")}
    data |= {"text": text, "full_text": feedback_text(report, full=True), "missing_criteria": all_criteria(report)}
    return Outcome(lines=[text], data=data | {"signature": signature(report)})


def run_stall(call: Call, paths: Sequence[str], turns: int = DEFAULT_TURNS) -> Outcome:
    result = check_for_stall(call.project, map(call.project.relative, paths), turns)
    data = {"stalled": result.stalled, "tasks": [vars(task) for task in result.tasks]}
    lines = [_progress(task, turns) for task in result.tasks]
    return Outcome(AWAITS if result.stalled else CLEAR, lines, data, result.diagnostics)


def _progress(task: TaskProgress, turns: int) -> str:
    name = shorten(one_line(task.task_id), 100)
    if task.stalled:
        return f"{name} has stalled: turns {task.turns[0]} to {task.last_turn} got the same feedback.\n{task.feedback}"
    if task.approved:
        return f"{name} has not stalled: turn {task.last_turn} was approved."
    stood = counted(len(task.turns), "turn")
    return f"{name} has not stalled: at turn {task.last_turn}, this feedback has stood for {stood} of {turns}."


def run_import(call: Call, path: str, turns: int = DEFAULT_TURNS) -> Outcome:
    result = import_report(call.project, call.project.relative(path), turns)
    line = f"Added {result.feedback_id}" + (
        ", a BLOCKER for a person: the loop has stalled." if result.stalled else "."
    )
    lines = [line if result.feedback_id else f"Nothing to import: {result.reason}."]
    return Outcome(CLEAR, lines, {"id": result.feedback_id, "stalled": result.stalled}, result.diagnostics)
