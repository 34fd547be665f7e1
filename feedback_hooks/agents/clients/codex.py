"""Codex. It fails a hook whose reply has a key that it does not know."""

from feedback_hooks.agents.clients.vocabulary import (
    Client,
    HookCall,
    JsonObject,
    Moment,
    Payload,
    hook_command,
    read_nested_call,
    write_nested_reply,
)
from feedback_hooks.repo.tool_calls import PATCH, SHELL

_MOMENTS = {
    "SessionStart": Moment.START,
    "SubagentStart": Moment.START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "Stop": Moment.STOP,
}

_TOOLS = (
    "tool_name",
    "tool_input",
    (
        ("apply_patch", PATCH, "command"),
        ("Bash", SHELL, "command"),
    ),
)


def _read_call(payload: Payload, event: str) -> HookCall:
    return read_nested_call(payload, event, _MOMENTS[event])


def _call_time(payload: Payload) -> float | None:
    return None  # Its events have no time.


def _config_entry(event: str) -> JsonObject:
    command = hook_command("codex")
    return {"hooks": [{"type": "command", "command": command, "commandWindows": command}]}


CLIENT = Client(
    name="codex",
    title="Codex",
    moments=_MOMENTS,
    read_call=_read_call,
    write_reply=write_nested_reply,
    budget=9_000,
    call_time=_call_time,
    tools=_TOOLS,
    config_path=".codex/hooks.json",
    config_defaults={},
    config_events=tuple(_MOMENTS),
    config_entry=_config_entry,
    program="codex",
    markers=(".codex",),
    trust="Codex runs the hooks only after you trust the project, and then the hooks with /hooks.",
    uses_login_shell=True,
    own_instructions="AGENTS.override.md",
)
