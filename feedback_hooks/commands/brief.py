"""brief."""

from feedback_hooks.agents.brief import DEFAULT_CHARACTERS
from feedback_hooks.agents.situation import whole_brief
from feedback_hooks.commands.parser import Parser
from feedback_hooks.output.printing import Call, Outcome


def define_brief(parser: Parser) -> None:
    parser.add_argument("--max-chars", metavar="N", type=int, help=f"default: {DEFAULT_CHARACTERS}")
    parser.set_handler(run_brief)


def run_brief(call: Call, max_chars: int = DEFAULT_CHARACTERS) -> Outcome:
    brief = whole_brief(call.repo_root, max_chars)
    data = {"text": brief.text, "shown": len(brief.shown), "left_out": len(brief.left_out)}
    if not brief.text:
        return Outcome(data=data)
    return Outcome(lines=[brief.text], data=data)
