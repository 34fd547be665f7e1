"""coach junit, text, stall and import."""

from collections.abc import Sequence
from dataclasses import asdict

from feedback_hooks.actions.coach_import import detect_stall, import_report
from feedback_hooks.coach.report import APPROVE, all_criteria, read_report
from feedback_hooks.coach.stall import DEFAULT_TURNS, TaskProgress, signature
from feedback_hooks.coach.text import feedback_text
from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.diagnostics import AWAITS, CLEAR
from feedback_hooks.formats.wording import counted, listed, one_line, shorten
from feedback_hooks.output.printing import Call, Outcome
from feedback_hooks.repo.sources import Source


def define_coach(parser: Parser) -> None:
    _define_junit(parser.add_command("junit", "write a task's next report from JUnit XML"))
    _define_text(parser.add_command("text", "print what the working agent must mend"))
    _define_stall(parser.add_command("stall", "fail if the last turns got the same feedback"))
    _define_import(parser.add_command("import", "add a report to FEEDBACK.md, once"))


def _define_junit(parser: Parser) -> None:
    parser.add_argument("paths", metavar="XML", nargs="+", help="the files that the test runner wrote, or their folder")
    parser.add_argument("--task", metavar="ID", required=True, help="the task that the tests judge")
    parser.add_argument("--out", metavar="DIR", help="the folder of the task's reports; default: .vibe/coach/ID")
    parser.add_argument("--exit-code", metavar="N", type=int, help="the test command's; any but 0 sends the turn back")
    parser.set_handler(run_junit)


def run_junit(
    call: Call, paths: Sequence[str], task: str, out: str | None = None, exit_code: int | None = None
) -> Outcome:
    from feedback_hooks.coach.junit import coach_junit  # It loads junitparser.

    result = coach_junit(paths, task=task, out=out, root=call.repo_root, exit_code=exit_code)
    verdict = "sent back"
    if result.decision == APPROVE:
        verdict = "approved"
    lines = [f"Turn {result.turn} is {verdict}: {result.rationale}", f"Wrote {result.path}"]
    return Outcome(CLEAR, lines, asdict(result), result.diagnostics)


def _define_text(parser: Parser) -> None:
    _add_report(parser)
    parser.add_argument("--full", action="store_true", help="lift the caps, and add the rest of the report")
    parser.set_handler(run_text)


def run_text(call: Call, path: str, full: bool = False) -> Outcome:
    report = read_report(Source(call.project), call.project.relative(path))
    text = feedback_text(report, full=full)
    data = {
        "task_id": report["task_id"],
        "turn": report["turn"],
        "decision": report["decision"],
        "rationale": report.get("rationale"),
        "text": text,
        "full_text": feedback_text(report, full=True),
        "missing_criteria": all_criteria(report),
        "signature": signature(report),
    }
    return Outcome(CLEAR, [text], data)


def _define_stall(parser: Parser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a folder of reports, or the reports")
    _add_turns(parser)
    parser.set_handler(run_stall)


def run_stall(call: Call, paths: Sequence[str], turns: int = DEFAULT_TURNS) -> Outcome:
    result = detect_stall(paths, turns=turns, root=call.repo_root)
    data = {"stalled": result.stalled, "tasks": [asdict(task) for task in result.tasks]}
    lines = [_progress_line(task, turns) for task in result.tasks]
    return Outcome(AWAITS if result.stalled else CLEAR, lines, data, result.diagnostics)


def _progress_line(task: TaskProgress, turns: int) -> str:
    name = shorten(one_line(task.task_id), 100)
    if task.stalled:
        return f"{name} has stalled: turns {task.turns[0]} to {task.last_turn} got the same feedback.\n{task.feedback}"
    if task.approved:
        return f"{name} has not stalled: turn {task.last_turn} was approved."
    if not task.turns:
        return f"{name} has not stalled: at turn {task.last_turn}, the coach deferred its decision."
    stood = counted(len(task.turns), "turn")
    return f"{name} has not stalled: at turn {task.last_turn}, this feedback has stood for {stood} of {turns}."


def _define_import(parser: Parser) -> None:
    _add_report(parser)
    _add_turns(parser)
    parser.set_handler(run_import)


def run_import(call: Call, path: str, turns: int = DEFAULT_TURNS) -> Outcome:
    result = import_report(path, turns=turns, root=call.repo_root)
    if result.feedback_id is None:
        lines = [f"Nothing to import: {result.reason}."]
    elif result.stalled:
        lines = [f"Added {result.feedback_id}, a BLOCKER for a person: the loop has stalled."]
    else:
        lines = [f"Added {result.feedback_id}."]
    if result.resolved:
        lines.append(f"Resolved {listed(result.resolved, 'and')}, from earlier in this task.")
    data = {"id": result.feedback_id, "stalled": result.stalled, "resolved": result.resolved}
    return Outcome(CLEAR, lines, data, result.diagnostics)


def _add_report(parser: Parser) -> None:
    parser.add_argument("path", metavar="REPORT", help="a coach_turn_N.json")


def _add_turns(parser: Parser) -> None:
    parser.add_argument("--turns", metavar="N", type=int, help="how many turns make a stall; default: 3")
