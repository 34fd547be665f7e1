"""The person in the chat: a prompt that is exactly one of our command lines runs as theirs."""

import os
import sys

from feedback_hooks.agents.brief import BLOCKER_RANK, STATE_PREFIX, TOLD, Message, indented
from feedback_hooks.agents.clients.vocabulary import HookCall, Moment, Payload, text_field
from feedback_hooks.enforcement.shell_lines import only_command
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import IN_PROMPT, ROLE_VARIABLE
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.shell_command import COMMAND_NAME

_COMMANDS = ("say", "rule", "allow", "reply", "withdraw", "accept")
# Unlike `-m`, this cannot be led to a module of the repository's.
_PROGRAM = (
    "import sys; sys.path[:1] = filter(None, sys.path[:1]); from feedback_hooks.cli import main; sys.exit(main())"
)
_GEMINI_PREAMBLE = "<hook_context>", "</hook_context>"


def run_prompt(project: Project, payload: Payload, call: HookCall) -> list[Message]:
    """What to tell the agent, if the prompt was a command."""
    if call.moment is not Moment.PROMPT or call.subagent or not payload.field_has("prompt", COMMAND_NAME):
        return []
    inputs.not_replayable()
    prompt = (text_field(payload, "prompt") or "").strip()
    if prompt.startswith(_GEMINI_PREAMBLE[0]):
        prompt = prompt.rpartition(_GEMINI_PREAMBLE[1])[2].strip()
    words = only_command(prompt)
    if len(words) < 2 or words[0] != COMMAND_NAME or words[1] not in _COMMANDS or "\0" in prompt:
        return []
    import subprocess

    done = subprocess.run(
        [sys.executable, "-c", _PROGRAM, *words[1:]],
        cwd=project.root,
        env=os.environ | {ROLE_VARIABLE: IN_PROMPT},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    heading = (
        "The person's prompt is a command, and it has been run as theirs. Do not run it again. Tell them its output:"
    )
    lines = [heading, *indented(done.stdout + done.stderr)]
    return [Message(BLOCKER_RANK - 1, lines, "the terminal", {f"{STATE_PREFIX}prompt {inputs.now()}": TOLD})]
