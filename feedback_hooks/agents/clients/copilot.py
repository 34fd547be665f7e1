"""GitHub Copilot CLI. Its events do not say which they are, so each hook passes `--event`."""

from feedback_hooks.agents.clients.vocabulary import (
    Action,
    Client,
    HookCall,
    JsonObject,
    Moment,
    Payload,
    Reply,
    hook_command,
    text_field,
)
from feedback_hooks.repo.tool_calls import EDIT, PATCH, READ, SHELL, WRITE

_MOMENTS = {
    "sessionStart": Moment.START,
    "userPromptSubmitted": Moment.PROMPT,
    "preToolUse": Moment.BEFORE_TOOL,
    "postToolUse": Moment.AFTER_TOOL,
    "postToolUseFailure": Moment.AFTER_TOOL,
    "agentStop": Moment.STOP,
    "preCompact": Moment.COMPACTION,
}

_TOOLS = (
    "toolName",
    "toolArgs",
    (
        ("create", WRITE, "path", "file_text"),
        ("edit", EDIT, "path", "old_str", "new_str"),
        ("apply_patch", PATCH, "input"),
        ("bash", SHELL, "command"),
        ("powershell", SHELL, "command"),
        ("view", READ, "path"),
        *((name, READ) for name in ("glob", "grep", "web_fetch", "ask_user", "task")),
    ),
)


def _read_call(payload: Payload, event: str) -> HookCall:
    return HookCall(
        event,
        _MOMENTS[event],
        folder=text_field(payload, "cwd"),
        session=text_field(payload, "sessionId"),
        subagent=text_field(payload, "agentId"),
        is_continuing=bool(payload.get("stop_hook_active")),
    )


def _is_from_vs_code(payload: Payload) -> bool:
    """Its events name themselves."""
    return payload.has("hookEventName") or payload.has("hook_event_name")


def _write_reply(call: HookCall, reply: Reply) -> JsonObject:
    if reply.action is Action.DENY_CALL:
        return {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
    if reply.action is Action.BLOCK_STOP:
        return {"decision": "block", "reason": reply.text}
    return {"additionalContext": reply.text}


def _call_time(payload: Payload) -> float | None:
    milliseconds = payload.get("timestamp")
    if isinstance(milliseconds, int | float):
        return milliseconds / 1000
    return None


def _config_entry(event: str) -> JsonObject:
    command = hook_command("copilot", "--event", event)
    return {"type": "command", "bash": command, "powershell": command}


CLIENT = Client(
    name="copilot",
    title="Copilot CLI",
    moments=_MOMENTS,
    read_call=_read_call,
    write_reply=_write_reply,
    budget=9_500,  # It cuts at 10,240, and says nothing.
    call_time=_call_time,
    tools=_TOOLS,
    config_path=".github/hooks/feedback-hooks.json",
    config_defaults={"version": 1},
    config_events=tuple(_MOMENTS),
    config_entry=_config_entry,
    optional_events=("preCompact", "postToolUseFailure"),
    program="copilot",
    markers=(".github/hooks", ".github/copilot-instructions.md"),
    trust="Copilot CLI runs the hooks only in a folder that you trust. Start it there once without -p, and agree.",
    is_foreign=_is_from_vs_code,
    starts_beside_first_prompt=True,
    off_switch=("disableAllHooks", True),
)
