"""brief."""

from feedback_hooks.agents.brief import DEFAULT_CHARACTERS, brief
from feedback_hooks.commands.parser import Parser
from feedback_hooks.output.outcome import Call, Outcome


def define_brief(parser: Parser) -> None:
    parser.add_argument("--max-chars", metavar="N", type=int, help="default: 8000")
    parser.set_handler(run_brief)


def run_brief(call: Call, max_chars: int = DEFAULT_CHARACTERS) -> Outcome:
    result = brief(call.project, max_chars)
    data = {"text": result.text, "shown": result.shown, "left_out": result.left_out}
    return Outcome(lines=[result.text] if result.text else [], data=data)
