"""Gemini CLI."""

from datetime import datetime

from feedback_hooks.agents.clients.vocabulary import (
    Action,
    Client,
    HookCall,
    JsonObject,
    Moment,
    Payload,
    Reply,
    hook_command,
    nested_config_entry,
    read_nested_call,
    text_field,
    write_nested_reply,
)
from feedback_hooks.repo.tool_calls import EDIT, READ, SHELL, WRITE

_MOMENTS = {
    "SessionStart": Moment.START,
    "BeforeAgent": Moment.PROMPT,
    "BeforeTool": Moment.BEFORE_TOOL,
    "AfterTool": Moment.AFTER_TOOL,
    "AfterAgent": Moment.STOP,
}

_TOOLS = (
    "tool_name",
    "tool_input",
    (
        ("write_file", WRITE, "file_path", "content"),
        ("replace", EDIT, "file_path", "old_string", "new_string"),
        ("run_shell_command", SHELL, "command"),
        ("read_file", READ, "file_path"),
        *(
            (name, READ)
            for name in ("glob", "grep_search", "list_directory", "read_many_files", "ask_user", "invoke_agent")
        ),
    ),
)


def _read_call(payload: Payload, event: str) -> HookCall:
    call = read_nested_call(payload, event, _MOMENTS[event])
    is_dropped = payload.has("tool_response", "error") or payload.field_is("source", "clear")
    return call._replace(runs_subagent=payload.field_is("tool_name", "invoke_agent"), is_heard=not is_dropped)


def _write_reply(call: HookCall, reply: Reply) -> JsonObject:
    if reply.action is Action.DENY_CALL:
        return {"decision": "deny", "reason": reply.text}
    return write_nested_reply(call, reply)


def _call_time(payload: Payload) -> float | None:
    timestamp = text_field(payload, "timestamp") or ""
    try:
        return datetime.fromisoformat(timestamp.replace("Z", "+00:00")).timestamp()
    except ValueError:
        return None


def _config_entry(event: str) -> JsonObject:
    return nested_config_entry(hook_command("gemini"))


CLIENT = Client(
    name="gemini",
    title="Gemini CLI",
    moments=_MOMENTS,
    read_call=_read_call,
    write_reply=_write_reply,
    budget=9_500,  # Its own limit of 40,000 includes the tool's result.
    call_time=_call_time,
    tools=_TOOLS,
    config_path=".gemini/settings.json",
    config_defaults={},
    config_events=tuple(_MOMENTS),
    config_entry=_config_entry,
    program="gemini",
    markers=(".gemini", "GEMINI.md"),
    trust="Gemini CLI runs the hooks only in a folder that you trust.",
    project_variable="GEMINI_PROJECT_DIR",
    alters_angle_brackets=True,
    config_has_comments=True,
    off_switch=("hooksConfig.enabled", False),
    own_instructions="GEMINI.md",
    reads_agents_md=False,
)
