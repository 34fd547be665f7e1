"""`feedback validate`, `feedback inject` and `feedback ack`, as agentctl spells them."""

from feedback_hooks.commands.channel import define_ack, define_inject
from feedback_hooks.commands.parser import COMMANDS_BY_NAME, Parser, add_strict
from feedback_hooks.commands.validate import validation_outcome
from feedback_hooks.output.printing import Call, Outcome
from feedback_hooks.reports.validate import validate_channel


def define_feedback(parser: Parser) -> None:
    _define_validate(parser.add_command("validate", "check FEEDBACK.md and STATE.md"))
    define_inject(parser.add_command("inject", COMMANDS_BY_NAME["inject"].summary))
    define_ack(parser.add_command("ack", COMMANDS_BY_NAME["ack"].summary))


def _define_validate(parser: Parser) -> None:
    add_strict(parser)
    parser.set_handler(run_validate)


def run_validate(call: Call, strict: bool = False) -> Outcome:
    return validation_outcome(validate_channel(call.repo_root, strict=strict))
