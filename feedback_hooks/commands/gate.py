"""The gate commands. Those that give an answer print it as JSON in every format, since agents read it."""

import json
import os
from pathlib import Path
from typing import Any

from feedback_hooks.api import gates
from feedback_hooks.commands.parser import Parser
from feedback_hooks.commands.typed_text import read_piped_text
from feedback_hooks.formats.diagnostics import AWAITS, CLEAR, INVALID, InvalidInputError, error
from feedback_hooks.formats.json_file import parse_json
from feedback_hooks.formats.textfile import GATE_BYTES, TextFile
from feedback_hooks.formats.wording import seconds_in, shorten
from feedback_hooks.gates.gate_types import GATE_TYPES
from feedback_hooks.gates.paths import gate_path
from feedback_hooks.gates.plan_updates import ReviewNote
from feedback_hooks.gates.store import Gate, OpenedGate
from feedback_hooks.gates.summary import GateSummary, summarise_gates
from feedback_hooks.gates.trees import other_projects
from feedback_hooks.gates.wait import timeout_or_default, wait_and_close, wait_for_answer
from feedback_hooks.output.printing import Call, Outcome, show_diagnostics
from feedback_hooks.output.wait_progress import printed_progress
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.trees import this_tree

_EXIT_CODE_BY_STATE = {"answered": CLEAR, "open": AWAITS, "invalid": INVALID}
_QUESTION_CHARACTERS = 300


def define_gate(parser: Parser) -> None:
    _define_open(parser.add_command("open", "write a gate, notify the person, and print its path"))
    _define_wait(parser.add_command("wait", "wait until a gate is answered"))
    _define_read(parser.add_command("read", "print a gate's answer, and change nothing"))
    _define_close(parser.add_command("close", "record a gate's answer, and delete its files"))
    _define_ask(parser.add_command("ask", "open, wait and close in one"))
    parser.add_command("list", "list the gates of every work tree").set_handler(run_list)


def _define_open(parser: Parser) -> None:
    _add_request(parser)
    parser.set_handler(run_open)


def _open(call: Call, fields_file: str | None = None, **request: Any) -> OpenedGate:
    """The flags of `_add_request`, but for --from, have the names of `open_gate`'s parameters."""
    return gates.open_gate(fields=_read_fields(call, fields_file), root=call.repo_root, **request)


def run_open(call: Call, **request: Any) -> Outcome:
    opened = _open(call, **request)
    shown_path = opened.path
    if Path.cwd().resolve() != call.project.root:
        shown_path = str(call.project.absolute(opened.path))
    data = {
        "path": opened.path,
        "type": opened.type,
        "id": opened.id,
        "log_path": opened.log_path,
        "resumed": opened.resumed,
    }
    return Outcome(CLEAR, [shown_path], data, opened.diagnostics)


def _define_wait(parser: Parser) -> None:
    _add_path(parser)
    _add_timeout(parser)
    parser.set_handler(run_wait)


def run_wait(call: Call, path: str, timeout: float | None = None) -> Outcome:
    with printed_progress() as progress:
        gate = wait_for_answer(call.project, gate_path(call.project, path), timeout, progress)
    return _outcome_of_waiting(gate)


def _define_read(parser: Parser) -> None:
    _add_path(parser)
    parser.set_handler(run_read)


def run_read(call: Call, path: str) -> Outcome:
    return _outcome(gates.read_gate(path, root=call.project.root))


def _define_close(parser: Parser) -> None:
    _add_path(parser)
    _add_review_note(parser)
    parser.set_handler(run_close)


def run_close(call: Call, path: str, context: str = "", changes_suggested: bool = False) -> Outcome:
    gate = gates.close_gate(path, context=context, changes_suggested=changes_suggested, root=call.project.root)
    return _outcome(gate)


def _define_ask(parser: Parser) -> None:
    _add_request(parser)
    _add_timeout(parser)
    _add_review_note(parser)
    parser.set_handler(run_ask)


def run_ask(
    call: Call, timeout: float | None = None, context: str = "", changes_suggested: bool = False, **request: Any
) -> Outcome:
    seconds = timeout_or_default(timeout)
    opened = _open(call, **request)
    show_diagnostics(opened.diagnostics)
    with printed_progress() as progress:
        gate = wait_and_close(call.project, opened, seconds, progress, ReviewNote(context, changes_suggested))
    return _outcome_of_waiting(gate)


def run_list(call: Call) -> Outcome:
    here = summarise_gates(Source(call.project))
    lines = [line for gate in here for line in _listed_lines(gate, gate.path)]
    elsewhere = [
        (this_tree(project).name, gate)
        for project in other_projects(call.project)
        for gate in summarise_gates(Source(project))
    ]
    lines += [line for tree, gate in elsewhere for line in _listed_lines(gate, f"{tree}:{gate.path}")]
    data = {
        "gates": [_listed_json(gate) for gate in here],
        "elsewhere": [_listed_json(gate) | {"tree": tree} for tree, gate in elsewhere],
    }
    diagnostics = [diagnostic for gate in here for diagnostic in gate.diagnostics]
    return Outcome(CLEAR, lines or ["No gate is open."], data, diagnostics)


def _listed_lines(gate: GateSummary, name: str) -> list[str]:
    lines = [f"{gate.state:<9} {gate.type:<17} {name}"]
    if gate.questions:
        lines.append(f"  {shorten(gate.text, _QUESTION_CHARACTERS)}")
    return lines


def _listed_json(gate: GateSummary) -> dict[str, object]:
    return {
        "path": gate.path,
        "type": gate.type,
        "id": gate.id,
        "state": gate.state,
        "done": gate.done,
        "questions": gate.questions,
    }


def _read_fields(call: Call, name: str | None) -> dict[str, Any] | None:
    if name is None:
        return None
    if name == "-":
        file = TextFile("stdin", read_piped_text(GATE_BYTES).encode())
    else:
        file = Source(call.project).text_file(call.project.relative(name), GATE_BYTES)
    if not file.exists:
        raise InvalidInputError(error("no-such-file", "there is no such file", "Check the path.", file.path))
    fields = parse_json(file).value
    if not isinstance(fields, dict):
        hint = "See `feedback-hooks schema show TYPE`."
        raise InvalidInputError(error("bad-value", "the gate's fields must be a JSON object", hint, file.path))
    return fields


def _outcome(gate: Gate) -> Outcome:
    printed = gate.as_json() | {"diagnostics": [diagnostic.as_json() for diagnostic in gate.diagnostics]}
    return Outcome(_EXIT_CODE_BY_STATE[gate.state], [_readable_json(printed)], gate.as_json(), gate.diagnostics)


def _outcome_of_waiting(gate: Gate) -> Outcome:
    """A gate that is invalid at the time-out still awaits its answer."""
    if gate.done:
        return _outcome(gate)
    return _outcome(gate)._replace(code=AWAITS)


def _readable_json(value: object) -> str:
    text = json.dumps(value, indent=2, ensure_ascii=False)
    if text.replace("\n", "").isprintable() and not os.environ.get("GITHUB_ACTIONS"):
        return text
    # What a terminal or a runner would obey is escaped in JSON's own way, since the printer's would change the answer.
    return json.dumps(value, indent=2).replace("##[", "#\\u0023[")


def _add_path(parser: Parser) -> None:
    parser.add_argument("path", metavar="PATH", help="the gate's file; its bare name will do")


def _add_request(parser: Parser) -> None:
    parser.add_argument("gate_type", metavar="TYPE", help=", ".join(GATE_TYPES))
    parser.add_argument("--id", metavar="ID", help="the prompt: 3, or 3_A for a variant")
    parser.add_argument(
        "--item", metavar="NAME", action="append", dest="items", help="an approach, prompt or variant; may be repeated"
    )
    parser.add_argument(
        "--question", metavar="TEXT", action="append", dest="questions", help="or what to test; may be repeated"
    )
    parser.add_argument("--from", metavar="FILE", dest="fields_file", help="the gate's fields as JSON; - for stdin")
    parser.add_argument(
        "--replace", action="store_true", help="if the gate is open already, record its text and start afresh"
    )


def _add_timeout(parser: Parser) -> None:
    help_text = "such as 90s or 30m; default: BLOCKING_GATE_TIMEOUT_MS, else 12h"
    parser.add_argument("--timeout", metavar="TIME", type=seconds_in, help=help_text)


def _add_review_note(parser: Parser) -> None:
    parser.add_argument("--context", metavar="TEXT", help="the review_context of an audit's or a review's record")
    parser.add_argument(
        "--changes-suggested", action="store_true", help="record that the audit or the review suggested changes"
    )
