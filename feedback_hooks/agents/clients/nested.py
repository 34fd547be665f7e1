"""The format that Claude Code introduced, and that Codex and Gemini CLI follow for the most part."""

from feedback_hooks.agents.vocabulary import Action, HookCall, JsonObject, Moment, Payload, Reply, text_field


def read_call(payload: Payload, event: str, moment: Moment) -> HookCall:
    call = HookCall(
        event,
        moment,
        folder=text_field(payload, "cwd"),
        session=text_field(payload, "session_id"),
        subagent=text_field(payload, "agent_id"),
    )
    if moment is not Moment.STOP:
        return call
    return call._replace(
        is_continuing=bool(payload.get("stop_hook_active")),
        is_planning=payload.field_is("permission_mode", "plan"),
    )


def write_reply(call: HookCall, reply: Reply) -> JsonObject:
    if reply.action is Action.BLOCK_STOP:
        return {"decision": "block", "reason": reply.text}
    if reply.action is Action.DENY_CALL:
        fields = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
    else:
        fields = {"additionalContext": reply.text}
    return {"hookSpecificOutput": {"hookEventName": call.event, **fields}}


def config_entry(command: str) -> JsonObject:
    return {"hooks": [{"type": "command", "command": command}]}
