"""Our hooks in a client's config: finding, adding and removing them. All else in the config is kept."""

import re
import shutil
from pathlib import Path

from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.clients.vocabulary import Client, JsonObject

# However it is started: by path, through `uvx` or as `python -m feedback_hooks`, and with or without `--client`.
_OUR_COMMAND = re.compile(r"feedback[-_]hooks\b.*\sagent-hook\b")
_IGNORING_FAILURE = re.compile(r"(?:\|\||;) *(?:exit 0|true) *$")
_SECOND_COMMAND = re.compile(r"[;|\n]|(?<![<>])&")
_COMMAND_KEYS = ("command", "bash", "powershell")


class UnknownConfigShape(ValueError):
    """The config is JSON, but not a client's settings. The message says what is wrong with it."""


def clients_in_use(root: str | Path) -> list[Client]:
    """Those that the repository or PATH shows. Cursor is set up only on request, as its dialect is untested."""
    return [client for client in CLIENTS.values() if client.name != "cursor" and _is_in_use(client, Path(root))]


def _is_in_use(client: Client, root: Path) -> bool:
    return any((root / marker).exists() for marker in client.markers) or shutil.which(client.program) is not None


def our_commands(config: object) -> dict[str, list[str]]:
    """The commands that run `agent-hook`, by event."""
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
    names_client = re.compile(rf"--client[ =]{client.name}\b")
    return [
        event
        for event in client.config_events
        if not any(names_client.search(command) for command in commands.get(event, []))
    ]


def with_our_hooks(client: Client, config: JsonObject) -> JsonObject:
    """Adds the hooks that are missing, in place of any that lack `--client`. One that a person has adapted stays."""
    hooks = dict(_hooks_of(config))
    for event in missing_events(client, config):
        entries = hooks.get(event, [])
        if not isinstance(entries, list):
            raise UnknownConfigShape(f'"{event}" under "hooks" is not a list')
        hooks[event] = [*_without_ours(entries), client.config_entry(event)]
    return {**client.config_defaults, **config, "hooks": hooks}


def without_our_hooks(client: Client, config: JsonObject) -> JsonObject:
    """Removes our hooks, and whatever was there only to hold them. An empty result means that the file can go."""
    ours = our_commands(config)
    if not ours:
        return config
    hooks = dict(_hooks_of(config))
    for event in ours:
        hooks[event] = _without_ours(hooks[event])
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


def _without_ours(entries: list[JsonObject]) -> list[JsonObject]:
    """A hook that runs another command as well is the person's own."""
    kept = []
    for entry in entries:
        commands = _our_commands_in(entry)
        if not commands or ("hooks" not in entry and _SECOND_COMMAND.search(_IGNORING_FAILURE.sub("", commands[0]))):
            kept.append(entry)
            continue
        others_in_group = _without_ours(entry.get("hooks", []))
        if others_in_group:
            kept.append({**entry, "hooks": others_in_group})
    return kept
