"""Cursor, as its documentation describes it. Its prompt hook cannot add text, so it has none here."""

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
from feedback_hooks.repo.tool_calls import READ, SHELL, WRITE

_MOMENTS = {
    "sessionStart": Moment.START,
    "preToolUse": Moment.BEFORE_TOOL,
    "postToolUse": Moment.AFTER_TOOL,
    "postToolUseFailure": Moment.AFTER_TOOL,
    "stop": Moment.STOP,
    "preCompact": Moment.COMPACTION,
}

_TOOLS = (
    "tool_name",
    "tool_input",
    (
        ("Write", WRITE, "file_path", "content"),
        ("Delete", WRITE, "file_path", "content"),
        ("Shell", SHELL, "command"),
        ("Read", READ, "file_path"),
        *((name, READ) for name in ("Grep", "Task")),
    ),
)


def _read_call(payload: Payload, event: str) -> HookCall:
    workspace = _first_workspace_root(payload)
    call = HookCall(
        event,
        _MOMENTS[event],
        folder=text_field(payload, "cwd") or workspace,
        session=text_field(payload, "conversation_id"),
        workspace=workspace,
        is_heard=event != "postToolUseFailure",
    )
    if call.moment is not Moment.STOP:
        return call
    return call._replace(
        is_continuing=bool(payload.get("loop_count")),
        is_heard=not _was_cut_short(payload),
        is_planning=payload.get("composer_mode") == "plan",
    )


def _first_workspace_root(payload: Payload) -> str | None:
    roots = payload.get("workspace_roots")
    if isinstance(roots, list) and roots and isinstance(roots[0], str):
        return roots[0]
    return None


def _write_reply(call: HookCall, reply: Reply) -> JsonObject:
    if reply.action is Action.DENY_CALL:
        return {"permission": "deny", "agent_message": reply.text}
    if reply.action is Action.BLOCK_STOP:
        return {"followup_message": reply.text}
    return {"additional_context": reply.text}


def _was_cut_short(payload: Payload) -> bool:
    """A turn that the user aborted, or that failed, is not followed up."""
    return payload.field_is("status", "aborted") or payload.field_is("status", "error")


def _call_time(payload: Payload) -> float | None:
    return None  # Its events have no time.


def _config_entry(event: str) -> JsonObject:
    return {"command": hook_command("cursor", "--event", event)}


CLIENT = Client(
    name="cursor",
    title="Cursor",
    moments=_MOMENTS,
    read_call=_read_call,
    write_reply=_write_reply,
    budget=8_000,  # Its limit is not documented.
    call_time=_call_time,
    tools=_TOOLS,
    config_path=".cursor/hooks.json",
    config_defaults={"version": 1},
    config_events=tuple(_MOMENTS),
    config_entry=_config_entry,
    optional_events=("preCompact", "postToolUseFailure"),
    program="cursor-agent",
    markers=(".cursor", ".cursorrules"),
    trust="Cursor runs the hooks only in a workspace that you trust.",
    project_variable="CURSOR_PROJECT_DIR",
)
