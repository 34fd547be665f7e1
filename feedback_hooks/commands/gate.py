"""The gate commands. Those that give an answer print it as JSON in every format, since agents read it."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.json_file import parse_json
from feedback_hooks.formats.limits import GATE_BYTES
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.gates.closing import close_gate
from feedback_hooks.gates.kinds import KINDS
from feedback_hooks.gates.listing import gate_path, list_gates
from feedback_hooks.gates.opening import OpenedGate, open_gate
from feedback_hooks.gates.reading import Gate, read_gate
from feedback_hooks.gates.waiting import Waiter, default_timeout, seconds_in
from feedback_hooks.output.outcome import AWAITS, CLEAR, INVALID, Call, Outcome
from feedback_hooks.output.printing import show_diagnostics, tell
from feedback_hooks.repo.inputs import check_size
from feedback_hooks.repo.sources import Source

if TYPE_CHECKING:
    from feedback_hooks.formats.diagnostics import Diagnostic


def define_gate(parser: Parser) -> None:
    _define_open(parser.add_command("open", "write a gate, notify the person, and print its path"))
    _define_wait(parser.add_command("wait", "wait until a gate is answered"))
    _define_read(parser.add_command("read", "print a gate's answer, and change nothing"))
    _define_close(parser.add_command("close", "record a gate's answer, and delete its files"))
    _define_ask(parser.add_command("ask", "open, wait and close in one"))
    _define_list(parser.add_command("list", "list the gates in the plan's folder"))


def _define_read(parser: Parser) -> None:
    _add_path(parser)
    parser.set_handler(run_read)


def run_read(call: Call, path: str) -> Outcome:
    return _answer(read_gate(Source(call.project), gate_path(call.project, path)))


def _define_list(parser: Parser) -> None:
    parser.set_handler(run_list)


def run_list(call: Call) -> Outcome:
    gates = list_gates(Source(call.project))
    lines = [f"{gate.state:<9} {gate.type:<17} {gate.path}" for gate in gates] or ["No gate is open."]
    listing = [{key: getattr(gate, key) for key in ("path", "type", "id", "state", "done")} for gate in gates]
    return Outcome(CLEAR, lines, {"gates": listing}, [each for gate in gates for each in gate.diagnostics])


def _define_open(parser: Parser) -> None:
    _add_question(parser)
    parser.set_handler(run_open)


def run_open(call: Call, **question: Any) -> Outcome:
    opened = _open(call, **question)
    data = {key: getattr(opened, key) for key in ("path", "type", "id", "log_path", "resumed")}
    is_at_root = os.path.realpath(os.getcwd()) == str(call.project.root)
    return Outcome(
        CLEAR, [opened.path if is_at_root else str(call.project.absolute(opened.path))], data, opened.diagnostics
    )


def _define_wait(parser: Parser) -> None:
    _add_path(parser)
    _add_timeout(parser)
    parser.set_handler(run_wait)


def run_wait(call: Call, path: str, timeout: str | None = None) -> Outcome:
    waiter = Waiter(call.project, gate_path(call.project, path), _seconds(timeout))
    return _after_waiting(waiter, waiter.wait)


def _define_close(parser: Parser) -> None:
    _add_path(parser)
    _add_review_record(parser)
    parser.set_handler(run_close)


def run_close(call: Call, path: str, context: str = "", changes_suggested: bool = False) -> Outcome:
    return _answer(close_gate(call.project, gate_path(call.project, path), context, changes_suggested))


def _define_ask(parser: Parser) -> None:
    _add_question(parser)
    _add_timeout(parser)
    _add_review_record(parser)
    parser.set_handler(run_ask)


def run_ask(
    call: Call, timeout: str | None = None, context: str = "", changes_suggested: bool = False, **question: Any
) -> Outcome:
    seconds = _seconds(timeout)
    opened = _open(call, **question)
    show_diagnostics(opened.diagnostics)
    waiter = Waiter(call.project, opened.path, seconds, opened.token)
    return _after_waiting(waiter, lambda: waiter.wait_and_close(context, changes_suggested))


def _seconds(timeout: str | None) -> float:
    return default_timeout() if timeout is None else seconds_in(timeout)


def _open(
    call: Call,
    gate_type: str,
    gate_id: str | None = None,
    items: Sequence[str] = (),
    questions: Sequence[str] = (),
    fields_file: str | None = None,
    replace: bool = False,
) -> OpenedGate:
    fields = None if fields_file is None else _read_fields(call, fields_file)
    return open_gate(call.project, gate_type, gate_id, items, questions, fields, replace)


def _read_fields(call: Call, name: str) -> dict[str, Any]:
    if name == "-":
        data = sys.stdin.buffer.read(GATE_BYTES + 1)
        check_size("stdin", len(data), GATE_BYTES)
        file = TextFile("stdin", data)
    else:
        file = Source(call.project).text_file(call.project.relative(name), GATE_BYTES)
    if not file.exists:
        raise InvalidInputError(error("no-such-file", "there is no such file", "Check the path.", file.path))
    fields = parse_json(file).value
    if not isinstance(fields, dict):
        hint = "See `feedback-hooks schema show TYPE`."
        raise InvalidInputError(error("bad-value", "the gate's fields must be a JSON object", hint, file.path))
    return fields


def _after_waiting(waiter: Waiter, wait: Callable[[], Gate]) -> Outcome:
    progress = _Progress(waiter)
    waiter.on_poll, waiter.on_slips = progress.update, progress.show_slips
    try:
        gate = wait()
    finally:
        progress.clear()
    return _answer(gate)._replace(code=CLEAR if gate.done else AWAITS)


class _Progress:
    """What is waited for, and on a terminal for how long."""

    def __init__(self, waiter: Waiter) -> None:
        self._waiter = waiter
        self._shown = ""
        self._introduced = False

    def update(self, seconds: float) -> None:
        if not self._introduced:
            self._introduced = True
            tell(f"Waiting for a person to answer {self._waiter.ledger.path}")
        line = f"  {_clock(seconds)} of {_clock(self._waiter.timeout)}; Ctrl-C keeps the file"
        if line != self._shown and sys.stderr.isatty():
            self._shown = line
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def show_slips(self, diagnostics: list[Diagnostic]) -> None:
        self.clear()
        show_diagnostics(diagnostics)

    def clear(self) -> None:
        if self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", file=sys.stderr, flush=True)
        self._shown = ""


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{seconds:02d}"


def _answer(gate: Gate) -> Outcome:
    code = INVALID if gate.data is None else CLEAR if gate.done else AWAITS
    whole = gate.as_json() | {"diagnostics": [each.as_json() for each in gate.diagnostics]}
    return Outcome(code, [_readable_json(whole)], gate.as_json(), gate.diagnostics)


def _readable_json(value: object) -> str:
    text = json.dumps(value, indent=2, ensure_ascii=False)
    # What a terminal would obey has to be escaped in JSON's own way, or the printer's way would change the answer.
    is_safe = text.replace("\n", "").isprintable() and not os.environ.get("GITHUB_ACTIONS")
    return text if is_safe else json.dumps(value, indent=2).replace("##[", "#\\u0023[")


def _add_path(parser: Parser) -> None:
    parser.add_argument("path", metavar="PATH", help="the gate's file; its bare name will do")


def _add_question(parser: Parser) -> None:
    parser.add_argument("gate_type", metavar="TYPE", help=", ".join(KINDS))
    parser.add_argument("--id", metavar="ID", dest="gate_id", help="the prompt: 3, or 3_A for a variant")
    parser.add_argument(
        "--item", metavar="NAME", action="append", dest="items", help="an approach, prompt or variant; may be repeated"
    )
    parser.add_argument("--question", metavar="TEXT", action="append", dest="questions", help="may be repeated")
    parser.add_argument("--from", metavar="FILE", dest="fields_file", help="the gate's fields as JSON; - for stdin")
    parser.add_argument(
        "--replace", action="store_true", help="if the gate is open already, record its text and start afresh"
    )


def _add_timeout(parser: Parser) -> None:
    parser.add_argument(
        "--timeout", metavar="TIME", help="such as 90s or 30m; default: BLOCKING_GATE_TIMEOUT_MS, else 12h"
    )


def _add_review_record(parser: Parser) -> None:
    parser.add_argument("--context", metavar="TEXT", help="the review_context of an audit's or a review's record")
    parser.add_argument(
        "--changes-suggested", action="store_true", help="record that the audit or the review suggested changes"
    )
