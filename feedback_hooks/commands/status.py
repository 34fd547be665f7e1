"""status."""

from dataclasses import asdict
from functools import partial

from feedback_hooks.api.status import status
from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.diagnostics import errors_in
from feedback_hooks.output.printing import Call, Outcome, exit_code_for
from feedback_hooks.output.status_page import status_page


def define_status(parser: Parser) -> None:
    parser.add_argument("--all", action="store_true", help="hide no old entry")
    parser.set_handler(run_status)


def run_status(call: Call, all: bool = False) -> Outcome:
    hide_old = not all and call.format != "json"
    result = status(call.repo_root, hide_old=hide_old, all_threads=all)
    data = {
        "entries": [asdict(entry) for entry in result.entries],
        "gates": [{"path": gate.path, "type": gate.type, "state": gate.state} for gate in result.gates],
        "elsewhere": [asdict(entry) for entry in result.elsewhere],
        "gates_elsewhere": [asdict(gate) for gate in result.gates_elsewhere],
    }
    code = exit_code_for(not errors_in(result.diagnostics))
    return Outcome(code, data=data, diagnostics=result.diagnostics, page=partial(status_page, result))
