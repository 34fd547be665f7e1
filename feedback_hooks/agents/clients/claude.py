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
from feedback_hooks.repo.tool_calls import EDIT, READ, SHELL, WRITE

_MOMENTS = {
    "SessionStart": Moment.START,
    "SubagentStart": Moment.START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "PostToolUseFailure": Moment.AFTER_TOOL,
    "PostToolBatch": Moment.AFTER_TOOL,
    "Stop": Moment.STOP,
    "SubagentStop": Moment.STOP,
}
# Copilot and Cursor run this config too. Copilot adds `timestamp` to the event, and Cursor adds the others.
_OTHER_CLIENTS_FIELDS = ("timestamp", "cursor_version", "conversation_id", "workspace_roots")

WAKE = 75
# The client wakes for exit code 2, which a version without this command would give every time.
_WAITER = {
    "type": "command",
    "command": f"feedback-hooks agent-wait ; [ $? -ne {WAKE} ] || exit 2",
    "asyncRewake": True,
    "timeout": 86_400,
}
_TOOLS = (
    "tool_name",
    "tool_input",
    (
        ("Write", WRITE, "file_path", "content"),
        ("Edit", EDIT, "file_path", "old_string", "new_string"),
        ("MultiEdit", EDIT, "file_path", "old_string", "new_string"),
        ("NotebookEdit", WRITE, "notebook_path", "new_source"),
        ("Bash", SHELL, "command"),
        ("PowerShell", SHELL, "command"),
        ("Read", READ, "file_path"),
        *(
            (name, READ)
            for name in ("Glob", "Grep", "WebFetch", "WebSearch", "AskUserQuestion", "ExitPlanMode", "Agent", "Task")
        ),
    ),
)


def _read_call(payload: Payload, event: str) -> HookCall:
    call = read_nested_call(payload, event, _MOMENTS[event])
    return call._replace(is_heard=not payload.field_is("source", "fork"))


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
    tools=_TOOLS,
    config_path=".claude/settings.json",
    config_defaults={},
    # PostToolBatch rather than PostToolUse, which skips a command that failed.
    config_events=("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolBatch", "Stop"),
    config_entry=_config_entry,
    program="claude",
    markers=(".claude", "CLAUDE.md"),
    trust="Claude Code runs the hooks once you trust the folder. `claude --bare` skips them.",
    project_variable="CLAUDE_PROJECT_DIR",
    is_foreign=_is_from_another_client,
    adds_text_before_tool=True,
    more_config_entries={"Stop": {"hooks": [_WAITER]}},
    local_config_path=".claude/settings.local.json",
    off_switch=("disableAllHooks", True),
    own_instructions="CLAUDE.md",
)
