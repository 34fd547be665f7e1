"""Our hooks in a client's config: finding, adding and removing them. All else in the config is kept."""

import json
import re
import shutil
from pathlib import Path

from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.clients.vocabulary import Action, Client, HookCall, JsonObject, Moment, Reply

# However it is started: by path, through `uvx` or as `python -m feedback_hooks`, and with or without `--client`.
_OUR_COMMAND = re.compile(r"feedback[-_]hooks\b.*\sagent-(?:hook|wait)\b")
_WAITER = re.compile(r"\sagent-wait\b")
# What `setup` puts after the command, or a person in its place.
_ENDING = re.compile(r"(?: ; set \w+ \w+ ; eval '[^']*')? *(?:\|\||;) *(?:exit 0|true) *$")
_SECOND_COMMAND = re.compile(r"[;|\n]|(?<![<>])&")
_COMMAND_KEYS = ("command", "bash", "powershell")
_NOT_INSTALLED = (
    "feedback-hooks is not installed here, so no feedback from people will reach you by itself. "
    "Tell the user, and read the files that AGENTS.md names."
)


class UnknownConfigShape(ValueError):
    """The config is JSON, but not a client's settings. The message says what is wrong with it."""


def clients_in_use(root: str | Path) -> list[Client]:
    """Those that the repository or PATH shows. Cursor is set up only on request, as its dialect is untested."""
    return [client for client in CLIENTS.values() if client.name != "cursor" and _is_in_use(client, Path(root))]


def _is_in_use(client: Client, root: Path) -> bool:
    return any((root / marker).exists() for marker in client.markers) or shutil.which(client.program) is not None


def our_commands(config: object) -> dict[str, list[str]]:
    """The commands that run `agent-hook` or `agent-wait`, by event."""
    found = {}
    for event, entries in _hooks_of(config).items():
        if not isinstance(entries, list):
            continue  # Gemini CLI once kept switches here, such as `enabled`.
        commands = [command for entry in entries for command in _our_commands_in(entry)]
        if commands:
            found[event] = commands
    return found


def missing_events(client: Client, config: object) -> list[str]:
    """The events for which the config does not run `agent-hook` in this client's dialect."""
    commands = our_commands(config)
    runs_hook = re.compile(rf"agent-hook\b.*--client[ =]{client.name}\b")
    return [event for event in client.config_events if not any(map(runs_hook.search, commands.get(event, [])))]


def with_our_hooks(client: Client, config: JsonObject) -> JsonObject:
    """Adds the hooks that are missing, and brings the others up to date. A command that a person has adapted stays."""
    hooks = dict(_hooks_of(config))
    missing = missing_events(client, config)
    for event in client.config_events:
        entries = _entries_at(hooks, event)
        if event in missing:  # Any that is there lacks `--client`.
            hooks[event] = [*_without_ours(client, entries), config_entry(client, event)]
        else:
            hooks[event] = [_updated(client, event, entry) for entry in entries]
    for event, further_entry in client.more_config_entries.items():
        entries = _entries_at(hooks, event)
        if not any(_WAITER.search(command) for entry in entries for command in _our_commands_in(entry)):
            hooks[event] = [*entries, further_entry]
    return {**client.config_defaults, **config, "hooks": hooks}


def with_hooks_like(client: Client, shared: JsonObject, local: JsonObject) -> JsonObject:
    """The local config with our hooks as the shared one has them. Claude Code runs identical commands only once."""
    updated = with_our_hooks(client, local)
    usual, in_local = our_commands(with_our_hooks(client, {})), our_commands(updated)
    for event, commands in our_commands(shared).items():
        if in_local.get(event) == usual.get(event) != commands:
            hooks = [hook for entry in shared["hooks"][event] if _our_commands_in(entry) for hook in _hooks_in(entry)]
            copies = [{"hooks": [hook]} for hook in hooks if not _without_ours(client, [hook])]
            updated["hooks"][event] = [*_without_ours(client, _entries_at(updated["hooks"], event)), *copies]
    return updated


def _hooks_in(entry: JsonObject) -> list[JsonObject]:
    return list(entry.get("hooks", [entry]))


def config_entry(client: Client, event: str) -> JsonObject:
    """The item that `setup` adds to the event's list of hooks."""
    entry = client.config_entry(event)
    if "hooks" in entry:
        return {**entry, "hooks": [_with_endings(client, event, hook) for hook in entry["hooks"]]}
    return _with_endings(client, event, entry)


def _with_endings(client: Client, event: str, hook: JsonObject) -> JsonObject:
    """Some clients deny a call when its hook fails, so none may.

    `;` is the only operator: PowerShell 5 cannot parse `||`, and cmd passes the rest as arguments, which we ignore.
    """
    ending = " ; exit 0"
    if client.moments[event] is Moment.START:
        reply = client.write_reply(HookCall(event, Moment.START, None, None), Reply(Action.ADD_TEXT, _NOT_INSTALLED))
        warn = f'if [ -z "$(command -v feedback-hooks)" ]; then echo {json.dumps(json.dumps(reply))}; fi'
        # PowerShell has no `eval`, and this `set` keeps it from saying so. To sh, the `set` is harmless.
        ending = f" ; set ErrorActionPreference SilentlyContinue ; eval '{warn}'{ending}"
    return {**hook, **{key: hook[key] + ending for key in _COMMAND_KEYS if key in hook}}


def _updated(client: Client, event: str, entry: JsonObject) -> JsonObject:
    """The entry with today's command where it has our bare one. Its other keys, such as a time-out, stay."""
    commands = _our_commands_in(entry)
    if not commands:
        return entry
    if "hooks" in entry:
        return {**entry, "hooks": [_updated(client, event, hook) for hook in entry["hooks"]]}
    (bare_hook,) = _hooks_in(client.config_entry(event))
    if [_ENDING.sub("", commands[0])] != _our_commands_in(bare_hook):
        return entry
    return {**entry, **_with_endings(client, event, bare_hook)}


def _entries_at(hooks: JsonObject, event: str) -> list[JsonObject]:
    entries = hooks.get(event, [])
    if not isinstance(entries, list):
        raise UnknownConfigShape(f'"{event}" under "hooks" is not a list')
    return entries


def without_our_hooks(client: Client, config: JsonObject) -> JsonObject:
    """Removes our hooks, and whatever was there only to hold them. An empty result means that the file can go."""
    ours = our_commands(config)
    if not ours:
        return config
    hooks = dict(_hooks_of(config))
    for event in ours:
        hooks[event] = _without_ours(client, hooks[event])
        if not hooks[event]:
            del hooks[event]
    if hooks:
        return {**config, "hooks": hooks}
    rest = {key: value for key, value in config.items() if key != "hooks"}
    if rest == client.config_defaults:
        return {}
    return rest


def _hooks_of(config: object) -> JsonObject:
    if not isinstance(config, dict):
        raise UnknownConfigShape("it is not a JSON object")
    hooks = config.get("hooks", {})
    if not isinstance(hooks, dict):
        raise UnknownConfigShape('"hooks" is not an object')
    return hooks


def _our_commands_in(entry: object) -> list[str]:
    """An entry is one hook, or a group with `hooks` of its own."""
    if not isinstance(entry, dict):
        return []
    if isinstance(entry.get("hooks"), list):
        return [command for hook in entry["hooks"] for command in _our_commands_in(hook)]
    commands = [entry.get(key) for key in _COMMAND_KEYS]
    return [command for command in commands if isinstance(command, str) and _OUR_COMMAND.search(command)][:1]


def _without_ours(client: Client, entries: list[JsonObject]) -> list[JsonObject]:
    kept = []
    for entry in entries:
        commands = _our_commands_in(entry)
        if not commands or ("hooks" not in entry and _runs_another_command(client, commands[0])):
            kept.append(entry)
            continue
        others_in_group = _without_ours(client, entry.get("hooks", []))
        if others_in_group:
            kept.append({**entry, "hooks": others_in_group})
    return kept


def _runs_another_command(client: Client, command: str) -> bool:
    """Such a hook is the person's own."""
    if any(command in _our_commands_in(entry) for entry in client.more_config_entries.values()):
        return False
    return _SECOND_COMMAND.search(_ENDING.sub("", command)) is not None
