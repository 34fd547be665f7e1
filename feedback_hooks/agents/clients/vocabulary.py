"""The client-neutral terms of the policy, and the format that Claude Code, Codex and Gemini CLI mostly share."""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, NamedTuple

from feedback_hooks.repo import inputs
from feedback_hooks.repo.tool_calls import Dialect

# What a client sends on stdin. A replay depends on each field that is read, so read only what decides the reply.
Payload = inputs.Payload
JsonObject = dict[str, Any]


class Moment(Enum):
    """The point in an agent's work at which a client runs a hook."""

    START = "start"
    PROMPT = "prompt"
    BEFORE_TOOL = "before-tool"
    AFTER_TOOL = "after-tool"
    STOP = "stop"
    COMPACTION = "compaction"


class Action(Enum):
    ADD_TEXT = "add-text"
    DENY_CALL = "deny-call"
    BLOCK_STOP = "block-stop"


class Reply(NamedTuple):
    action: Action
    text: str


class HookCall(NamedTuple):
    """One run of a hook. Only what stays the same from one tool call to the next belongs here."""

    event: str
    moment: Moment
    folder: str | None
    session: str | None
    subagent: str | None = None
    is_continuing: bool = False
    """An earlier stop of this turn was blocked."""
    is_planning: bool = False
    workspace: str | None = None
    """The client's project folder, where the event names it."""
    runs_subagent: bool = False
    """The tool starts a subagent, whose own events will look like its parent's."""
    is_heard: bool = True
    """A reply to this event will reach the model."""


class Client(NamedTuple):
    """One coding agent's dialect, and how it is set up."""

    name: str
    title: str
    moments: Mapping[str, Moment]
    """The client's name for each event that the hook answers."""
    read_call: Callable[[Payload, str], HookCall]
    write_reply: Callable[[HookCall, Reply], JsonObject]
    budget: int
    """The most bytes of text that reach the model whole."""
    call_time: Callable[[Payload], float | None] | None
    """When the client issued a tool call, in seconds, if the event says. None where it reports each batch's end."""

    tools: Dialect
    """Which paths, text and command each of its tool calls holds."""

    config_path: str
    config_defaults: JsonObject
    """What the config must hold besides `hooks`."""
    config_events: tuple[str, ...]
    config_entry: Callable[[str], JsonObject]
    """The item that `setup` adds to one event's list of hooks."""
    program: str
    markers: tuple[str, ...]
    """Files and folders which show that a repository is used with this client."""
    trust: str
    """What the person must agree to before the client runs a repository's hooks."""

    project_variable: str | None = None
    is_foreign: Callable[[Payload], bool] | None = None
    """Whether the event is from another program, which runs this config too but has a dialect of its own."""
    alters_angle_brackets: bool = False
    adds_text_before_tool: bool = False
    uses_login_shell: bool = False
    """The agent's commands get a login shell's PATH, which may lack what the hook's PATH has."""
    starts_beside_first_prompt: bool = False
    """It runs the hooks for a session's start and for its first prompt at the same time."""

    optional_events: tuple[str, ...] = ()
    """Those of `config_events` without which feedback still arrives, if later."""
    more_config_entries: Mapping[str, JsonObject] = {}
    """One further item for an event's list of hooks, which runs `agent-wait`."""
    local_config_path: str | None = None
    """A config that git ignores. From the main tree's top, it serves every folder and work tree."""
    config_has_comments: bool = False
    off_switch: tuple[str, bool] | None = None
    """The dotted key, and its value, that turn all hooks off."""
    own_instructions: str | None = None
    """The file that it reads in place of AGENTS.md, where there is one."""
    reads_agents_md: bool = True


def text_field(payload: Payload, name: str) -> str | None:
    value = payload.get(name)
    if isinstance(value, str) and value:
        return value
    return None


def hook_command(client_name: str, *flags: str) -> str:
    """A hook's command line, before `agents/client_config.py` makes it safe where the command is missing."""
    return " ".join(["feedback-hooks agent-hook --client", client_name, *flags])


def read_nested_call(payload: Payload, event: str, moment: Moment) -> HookCall:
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


def write_nested_reply(call: HookCall, reply: Reply) -> JsonObject:
    if reply.action is Action.BLOCK_STOP:
        return {"decision": "block", "reason": reply.text}
    if reply.action is Action.DENY_CALL:
        fields = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
    else:
        fields = {"additionalContext": reply.text}
    return {"hookSpecificOutput": {"hookEventName": call.event, **fields}}


def nested_config_entry(command: str) -> JsonObject:
    return {"hooks": [{"type": "command", "command": command}]}
