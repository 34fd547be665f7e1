"""A pretended agent session: it sends `agent-hook` each client's events, and reads the replies as that client would."""

import json
import time
from datetime import datetime, timezone
from typing import NamedTuple

START, PROMPT, BEFORE_TOOL, AFTER_TOOL, STOP = range(5)
EVENTS = {
    "claude": ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolBatch", "Stop"),
    "codex": ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"),
    "gemini": ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"),
    "copilot": ("sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "agentStop"),
    "cursor": ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"),
}
TEXT = object()  # Where a reply's shape has the text.


def payload(client, moment, folder, session, when=None):
    when = when or time.time()
    event = EVENTS[client][moment]
    if client == "copilot":
        return {"sessionId": session, "cwd": str(folder), "timestamp": when * 1000}
    if client == "cursor":
        return {"conversation_id": session, "hook_event_name": event, "workspace_roots": [str(folder)]}
    fields = {"session_id": session, "hook_event_name": event, "cwd": str(folder)}
    if client == "gemini":
        fields["timestamp"] = datetime.fromtimestamp(when, timezone.utc).isoformat().replace("+00:00", "Z")
    return fields


def reply_shape(client, moment):
    """The one reply that the client understands at this moment."""
    nested = {"hookEventName": EVENTS[client][moment]}
    denial = {"permissionDecision": "deny", "permissionDecisionReason": TEXT}
    if moment == STOP:
        return {"cursor": {"followup_message": TEXT}}.get(client, {"decision": "block", "reason": TEXT})
    if moment == BEFORE_TOOL:
        shapes = {
            "gemini": {"decision": "deny", "reason": TEXT},
            "copilot": denial,
            "cursor": {"permission": "deny", "agent_message": TEXT},
        }
        return shapes.get(client, {"hookSpecificOutput": nested | denial})
    shapes = {"copilot": {"additionalContext": TEXT}, "cursor": {"additional_context": TEXT}}
    return shapes.get(client, {"hookSpecificOutput": nested | {"additionalContext": TEXT}})


def text_in(reply, shape):
    """The text of a reply, which must have exactly this shape."""
    if shape is TEXT:
        return reply
    if not isinstance(shape, dict):
        assert reply == shape
        return ""
    assert reply.keys() == shape.keys()
    return "".join(text_in(reply[key], shape[key]) for key in shape)


class Agent(NamedTuple):
    """Each method sends one event, and returns the text that the model would get."""

    tree: object
    client: str = "claude"
    session: str | None = "session-1"
    fields: dict | None = None

    def subagent(self, name):
        return self._replace(fields={"agent_id": name})

    def flags(self, moment):
        if self.client == "copilot":
            return ["--client", self.client, "--event", EVENTS[self.client][moment]]
        return ["--client", self.client]

    def event(self, moment, when=None, **more):
        return payload(self.client, moment, self.tree.root, self.session, when) | (self.fields or {}) | more

    def send(self, moment, **more):
        ran = self.tree.ok("agent-hook", *self.flags(moment), stdin=self.event(moment, **more))
        assert ran.err == ""
        if not ran.out:
            return ""
        return text_in(json.loads(ran.out), reply_shape(self.client, moment))

    def start(self, **more):
        return self.send(START, **more)

    def prompt(self, **more):
        return self.send(PROMPT, **more)

    def before_tool(self, **more):
        return self.send(BEFORE_TOOL, **more)

    def after_tool(self, **more):
        return self.send(AFTER_TOOL, **more)

    def stop(self, **more):
        return self.send(STOP, **more)

    def stop_again(self):
        """The stop that follows a blocked one."""
        return self.stop(stop_hook_active=True, loop_count=1)

    def runs(self, *arguments):
        """A command in the agent's own shell."""
        return self.tree.with_env(CLAUDECODE="1", CLAUDE_CODE_SESSION_ID=self.session).ok(*arguments)
