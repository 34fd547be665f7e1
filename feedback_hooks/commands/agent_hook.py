"""The adapter for Claude Code's hooks. It always exits 0: there, 2 erases the user's prompt or loops the agent."""

from __future__ import annotations

import json
import os
import sys

from feedback_hooks.agents.brief import (
    DEFAULT_CHARACTERS,
    FEWEST_CHARACTERS,
    brief,
    brief_of_a_fault,
    reason_to_go_on,
)
from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.wording import one_line, printable
from feedback_hooks.output.outcome import Call, Outcome
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project, find_root, open_project

_USAGE = "usage: feedback-hooks agent-hook [--max-chars N], with a Claude Code hook's JSON on stdin"


def define_agent_hook(parser: Parser) -> None:
    parser.add_argument("--max-chars", metavar="N", type=int, help="default: 8000")
    parser.set_handler(run_agent_hook)


def run_agent_hook(call: Call, max_chars: int = DEFAULT_CHARACTERS) -> Outcome:
    if sys.stdin.isatty():
        return Outcome(lines=[_USAGE])
    try:
        reply = _reply(call, inputs.read_event(), max(max_chars, FEWEST_CHARACTERS))
    except Exception as fault:
        inputs.not_replayable()
        _complain(f"nothing was checked: {fault}")
        return Outcome()
    return Outcome(verbatim=reply)


def _reply(call: Call, event: inputs.Event, max_chars: int) -> str:
    name, cwd = event.get("hook_event_name"), event.get("cwd")
    if name not in ("SessionStart", "UserPromptSubmit", "Stop") or (name == "Stop" and event.get("stop_hook_active")):
        return ""
    if name == "Stop":
        reason = reason_to_go_on(_project(call, cwd), max_chars)
        return reason and json.dumps({"decision": "block", "reason": reason})
    try:
        return brief(_project(call, cwd), max_chars).text
    except (InvalidInputError, OSError) as fault:
        return brief_of_a_fault(str(fault), max_chars).text  # On exit code 0, the agent never sees stderr.


def _project(call: Call, cwd: object) -> Project:
    return open_project(call.repo_root or find_root(os.path.abspath(cwd if isinstance(cwd, str) else ".")))


def _complain(message: str) -> None:
    print(f"feedback-hooks agent-hook: {printable(one_line(message))[:300]}", file=sys.stderr)
