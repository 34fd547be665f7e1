"""inbox and show."""

from dataclasses import asdict
from functools import partial

from feedback_hooks.api.inbox import inbox, show
from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.diagnostics import errors_in
from feedback_hooks.output.inbox_page import inbox_page
from feedback_hooks.output.printing import Call, Outcome, exit_code_for
from feedback_hooks.output.show_page import show_page


def _add_remote(parser: Parser) -> None:
    parser.add_argument("--remote", action="store_true", help="take in the fetched branches too")


def define_inbox(parser: Parser) -> None:
    _add_remote(parser)
    parser.set_handler(run_inbox)


def run_inbox(call: Call, remote: bool = False) -> Outcome:
    items = inbox(call.repo_root, remote=remote)
    return Outcome(data={"items": [asdict(item) for item in items]}, page=partial(inbox_page, items))


def define_show(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="3, FEEDBACK-003, ISSUE-004, TREE:3, or a question's ID")
    _add_remote(parser)
    parser.set_handler(run_show)


def run_show(call: Call, id: str, remote: bool = False) -> Outcome:
    result = show(id, remote=remote, root=call.repo_root)
    data = {
        "entry": asdict(result.entry),
        "fields": result.fields,
        "events": [asdict(event) for event in result.events],
        "deliveries": [receipt._asdict() for receipt in result.deliveries],
    }
    code = exit_code_for(not errors_in(result.diagnostics))
    return Outcome(code, data=data, diagnostics=result.diagnostics, page=partial(show_page, result))
