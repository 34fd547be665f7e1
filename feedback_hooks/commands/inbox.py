"""inbox and show."""

from dataclasses import asdict

from feedback_hooks.api.inbox import inbox, show
from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.diagnostics import errors_in
from feedback_hooks.output.outcome import Call, Outcome, exit_code_for


def _add_remote(parser: Parser) -> None:
    parser.add_argument("--remote", action="store_true", help="take in the fetched branches too")


def define_inbox(parser: Parser) -> None:
    _add_remote(parser)
    parser.set_handler(run_inbox)


def run_inbox(call: Call, remote: bool = False) -> Outcome:
    items = inbox(call.repo_root, remote=remote)
    lines = [f"{item.kind} {item.id} ({item.tree}): {item.text}\n  {item.command}" for item in items]
    return Outcome(lines=lines or ["Nothing awaits you."], data={"items": [asdict(item) for item in items]})


def define_show(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="3, FEEDBACK-003, ISSUE-004, TREE:3, or a question's ID")
    _add_remote(parser)
    parser.set_handler(run_show)


def run_show(call: Call, id: str, remote: bool = False) -> Outcome:
    result = show(id, remote=remote, root=call.repo_root)
    lines = [f"{result.entry.id}: {result.entry.title}"]
    lines += [f"{label}: {text}" for label, text in result.fields.items()]
    lines += [f"{event.kind} by {event.author} in {event.tree}: {event.text}" for event in result.events]
    data = {
        "entry": asdict(result.entry),
        "fields": result.fields,
        "events": [asdict(event) for event in result.events],
        "deliveries": [receipt._asdict() for receipt in result.deliveries],
    }
    return Outcome(exit_code_for(not errors_in(result.diagnostics)), lines, data, result.diagnostics)
