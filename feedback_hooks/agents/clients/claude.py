"""Claude Code."""

from feedback_hooks.agents.clients.vocabulary import (
    Client,
    HookCall,
    JsonObject,
    Moment,
    Payload,
    hook_command,
    nested_config_entry,
    read_nested_call,
    write_nested_reply,
)

_MOMENTS = {
    "SessionStart": Moment.START,
    "SubagentStart": Moment.START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "PostToolBatch": Moment.AFTER_TOOL,
    "Stop": Moment.STOP,
    "SubagentStop": Moment.STOP,
}
# Copilot and Cursor run this config too. Copilot adds `timestamp` to the event, and Cursor adds the others.
_OTHER_CLIENTS_FIELDS = ("timestamp", "cursor_version", "conversation_id", "workspace_roots")


def _read_call(payload: Payload, event: str) -> HookCall:
    return read_nested_call(payload, event, _MOMENTS[event])


def _is_from_another_client(payload: Payload) -> bool:
    return any(payload.has(name) for name in _OTHER_CLIENTS_FIELDS)


def _config_entry(event: str) -> JsonObject:
    return nested_config_entry(hook_command("claude"))


CLIENT = Client(
    name="claude",
    title="Claude Code",
    moments=_MOMENTS,
    read_call=_read_call,
    write_reply=write_nested_reply,
    budget=9_500,
    call_time=None,
    config_path=".claude/settings.json",
    config_defaults={},
    # PostToolBatch rather than PostToolUse, which skips a command that failed.
    config_events=("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolBatch", "Stop"),
    config_entry=_config_entry,
    program="claude",
    markers=(".claude", "CLAUDE.md"),
    trust="Claude Code runs the hooks once you trust the folder. `claude --bare` skips them.",
    project_variable="CLAUDE_PROJECT_DIR",
    drops_reply=_is_from_another_client,
    adds_text_before_tool=True,
    local_config_path=".claude/settings.local.json",
    off_switch=("disableAllHooks", True),
    own_instructions="CLAUDE.md",
)
