"""coach text, stall and import."""

from __future__ import annotations

from collections.abc import Sequence

from feedback_hooks.api.coach import detect_stall, import_report
from feedback_hooks.coach.report import all_criteria, read_report
from feedback_hooks.coach.signature import signature
from feedback_hooks.coach.stall import DEFAULT_TURNS, TaskProgress
from feedback_hooks.coach.text import feedback_text
from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.wording import counted, one_line, shorten
from feedback_hooks.output.outcome import AWAITS, CLEAR, Call, Outcome
from feedback_hooks.repo.sources import Source


def define_coach(parser: Parser) -> None:
    _define_text(parser.add_command("text", "print what the working agent must mend"))
    _define_stall(parser.add_command("stall", "fail if the last turns got the same feedback"))
    _define_import(parser.add_command("import", "add a report to FEEDBACK.md, once"))


def _define_text(parser: Parser) -> None:
    parser.add_argument("path", metavar="REPORT", help="a coach_turn_N.json")
    parser.add_argument("--full", action="store_true", help="lift the caps, and add the rest of the report")
    parser.set_handler(run_text)


def run_text(call: Call, path: str, full: bool = False) -> Outcome:
    report = read_report(Source(call.project), call.project.relative(path))
    text = feedback_text(report, full)
    data = {key: report.get(key) for key in ("task_id", "turn", "decision", "rationale")}
    data |= {"text": text, "full_text": feedback_text(report, full=True), "missing_criteria": all_criteria(report)}
    return Outcome(lines=[text], data=data | {"signature": signature(report)})


def _define_stall(parser: Parser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a folder of reports, or the reports")
    parser.add_argument("--turns", metavar="N", type=int, help="how many turns make a stall; default: 3")
    parser.set_handler(run_stall)


def run_stall(call: Call, paths: Sequence[str], turns: int = DEFAULT_TURNS) -> Outcome:
    result = detect_stall(paths, turns=turns, root=call.repo_root)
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


def _define_import(parser: Parser) -> None:
    parser.add_argument("path", metavar="REPORT", help="a coach_turn_N.json")
    parser.add_argument("--turns", metavar="N", type=int, help="how many turns make a stall; default: 3")
    parser.set_handler(run_import)


def run_import(call: Call, path: str, turns: int = DEFAULT_TURNS) -> Outcome:
    result = import_report(path, turns=turns, root=call.repo_root)
    line = f"Added {result.feedback_id}" + (
        ", a BLOCKER for a person: the loop has stalled." if result.stalled else "."
    )
    lines = [line if result.feedback_id else f"Nothing to import: {result.reason}."]
    return Outcome(CLEAR, lines, {"id": result.feedback_id, "stalled": result.stalled}, result.diagnostics)
