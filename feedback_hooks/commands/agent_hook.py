"""agent-hook and agent-wait. Neither exits 2, which to a client erases a prompt, denies a call or holds the agent."""

from typing import Any

from feedback_hooks.agents.brief import DEFAULT_CHARACTERS
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.clients.claude import WAKE
from feedback_hooks.agents.hook import answer_event
from feedback_hooks.agents.situation import whole_brief
from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import listed
from feedback_hooks.output.printing import Call, Outcome, send_verbatim, tell
from feedback_hooks.repo import inputs

_USAGE = "usage: feedback-hooks agent-hook [--client NAME] [--event NAME], with a hook's JSON on stdin"


def define_agent_hook(parser: Parser) -> None:
    # All are plain, optional strings: a slip in one flag must not cost the others, and with them the dialect.
    parser.add_argument("--client", metavar="NAME", nargs="?", help=f"{listed(CLIENTS)}; default: claude")
    parser.add_argument("--event", metavar="NAME", nargs="?", help="the client's name for the event; Copilot needs it")
    parser.add_argument("--max-chars", metavar="N", nargs="?", help="less text than the client takes")
    parser.set_handler(run_agent_hook)


def run_agent_hook(
    call: Call, client: str | None = None, event: str | None = None, max_chars: str | None = None
) -> Outcome:
    if inputs.stdin_is_terminal():
        return Outcome(lines=[_USAGE])
    answer_event(_read_event(), call.repo_root, client, event, _as_number(max_chars), send_verbatim)
    return Outcome()


def define_agent_wait(parser: Parser) -> None:
    parser.set_handler(run_agent_wait)


def run_agent_wait(call: Call) -> Outcome:
    from feedback_hooks.agents.waiter import agent_wait  # The hook of a tool call need not load it.

    inputs.not_replayable()
    if inputs.stdin_is_terminal() or not agent_wait(_read_event(), call.repo_root):
        return Outcome()
    tell("A person has given feedback through feedback-hooks. It follows. If it does not, run `feedback-hooks brief`.")
    return Outcome(WAKE)


def _read_event() -> dict[str, Any]:
    try:
        return inputs.read_payload().document
    except ValueError as fault:
        raise InvalidInputError(
            error("usage", f"nothing was checked: {fault}", "Send a hook's JSON on stdin.")
        ) from None


def _as_number(max_chars: str | None) -> int | None:
    if max_chars is None:
        return None
    if not max_chars.isdecimal():
        tell("feedback-hooks agent-hook: ignoring --max-chars, which takes a number")
        return None
    return int(max_chars)


def define_brief(parser: Parser) -> None:
    parser.add_argument("--max-chars", metavar="N", type=int, help=f"default: {DEFAULT_CHARACTERS}")
    parser.set_handler(run_brief)


def run_brief(call: Call, max_chars: int = DEFAULT_CHARACTERS) -> Outcome:
    brief = whole_brief(call.repo_root, max_chars)
    data = {"text": brief.text, "shown": len(brief.shown), "left_out": len(brief.left_out)}
    if not brief.text:
        return Outcome(data=data)
    return Outcome(lines=[brief.text], data=data)
