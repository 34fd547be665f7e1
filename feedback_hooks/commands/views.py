"""status, inbox and show."""

import sys
from functools import partial

from feedback_hooks.commands.parser import ID_HELP, Parser
from feedback_hooks.formats.diagnostics import InvalidInputError, error, errors_in
from feedback_hooks.output.inbox_page import inbox_page
from feedback_hooks.output.page import keep_showing
from feedback_hooks.output.printing import Call, Outcome, as_json, exit_code_for
from feedback_hooks.output.show_page import show_page
from feedback_hooks.output.status_page import status_page
from feedback_hooks.reports.inbox import inbox_with_problems
from feedback_hooks.reports.status import show, status


def define_status(parser: Parser) -> None:
    parser.add_argument("--all", action="store_true", help="hide no old entry")
    parser.add_argument("--tree", metavar="TREE", help="only what is for this work tree")
    parser.add_argument("--watch", action="store_true", help="keep it up to date, until you press Ctrl-C")
    parser.set_handler(run_status)


def run_status(call: Call, all: bool = False, tree: str | None = None, watch: bool = False) -> Outcome:
    is_json = call.format == "json"
    look = partial(status, call.repo_root, hide_old=not (all or is_json), all_threads=all, tree=tree)
    if watch and (is_json or not sys.stdout.isatty()):
        raise InvalidInputError(error("usage", "--watch needs a terminal", "Leave it out, or use --format json."))
    if watch:
        keep_showing(lambda: status_page(look()))
        return Outcome()
    result = look()
    outcome = Outcome(exit_code_for(not errors_in(result.diagnostics)), diagnostics=result.diagnostics)
    if not is_json:
        return outcome._replace(page=partial(status_page, result))
    data = {
        "agents": as_json(result.agents),
        "entries": as_json(result.entries),
        "gates": [as_json(gate, "tree", "question") for gate in result.gates],
        "elsewhere": as_json(result.elsewhere),
        "gates_elsewhere": as_json(result.gates_elsewhere),
    }
    return outcome._replace(data=data)


def _add_remote(parser: Parser) -> None:
    parser.add_argument("--remote", action="store_true", help="take in the fetched branches too")


def define_inbox(parser: Parser) -> None:
    _add_remote(parser)
    parser.set_handler(run_inbox)


def run_inbox(call: Call, remote: bool = False) -> Outcome:
    items, problems = inbox_with_problems(call.repo_root, remote)
    warnings = [problem.as_warning() for problem in problems]
    return Outcome(data={"items": as_json(items)}, diagnostics=warnings, page=partial(inbox_page, items))


def define_show(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help=ID_HELP)
    _add_remote(parser)
    parser.set_handler(run_show)


def run_show(call: Call, id: str, remote: bool = False) -> Outcome:
    result = show(id, remote=remote, root=call.repo_root)
    code = exit_code_for(not errors_in(result.diagnostics))
    data = as_json(result, "by_agent", "diagnostics")
    return Outcome(code, data=data, diagnostics=result.diagnostics, page=partial(show_page, result))
