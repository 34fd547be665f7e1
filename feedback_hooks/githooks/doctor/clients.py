"""Whether each agent client's hooks are set up, and when they last ran."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from feedback_hooks.agents.client_config import UnknownConfigShape, clients_in_use, missing_events, our_commands
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.presence import last_runs_in_any_tree
from feedback_hooks.agents.shell_command import on_login_path
from feedback_hooks.agents.vocabulary import Client
from feedback_hooks.channel.threads.event import format_time
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, warning
from feedback_hooks.formats.json_file import parse_json
from feedback_hooks.formats.wording import listed
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source


@dataclass(frozen=True)
class ClientHealth:
    """`last_run` is when the client's hook last ran in any work tree, in ISO 8601; None if it never has."""

    client: str
    configured: bool
    detail: str
    fix: str = ""
    last_run: str | None = None


def examine_clients(project: Project) -> list[ClientHealth]:
    """Those that are set up, and those that the repository or PATH shows."""
    in_use = clients_in_use(project.root)
    last_runs = {name: format_time(time.timestamp()) for name, time in last_runs_in_any_tree(project).items()}
    found = []
    for client in CLIENTS.values():
        if client in in_use or project.absolute(client.config_path).exists():
            found.append(_examine_client(project, client, last_runs.get(client.name)))
    return found


def _examine_client(project: Project, client: Client, last_run: str | None) -> ClientHealth:
    path = client.config_path
    set_up = f"feedback-hooks setup --client {client.name}"
    try:
        config = _read_config(project, client)
        missing = missing_events(client, config)
    except (InvalidInputError, UnknownConfigShape):
        return ClientHealth(client.name, False, f"{path} cannot be read", f"mend it, then: {set_up}", last_run)
    if not our_commands(config):
        return ClientHealth(client.name, False, f"{path} has none of our hooks", set_up, last_run)
    if missing:
        return ClientHealth(client.name, False, f"{path} lacks our hook at {listed(missing, 'and')}", set_up, last_run)
    if config.get("disableAllHooks") is True:
        return ClientHealth(client.name, False, f"{path} turns all hooks off", "take out disableAllHooks", last_run)
    return ClientHealth(client.name, True, f"set up in {path}", "", last_run)


def _read_config(project: Project, client: Client) -> dict[str, object]:
    file = Source(project).text_file(client.config_path)
    if not file.text.strip():
        return {}
    config: dict[str, object] = parse_json(file).value
    return config


def path_warnings(clients: list[Client]) -> list[Diagnostic]:
    """Clients find the command on PATH, and say nothing when they do not."""
    if not clients:
        return []
    folder = Path(sys.executable).parent
    hint = f"Install it with `pipx` or `uv tool`, or add {folder} to PATH in your shell's profile."
    if shutil.which("feedback-hooks") is None:
        return [warning("not-on-path", "feedback-hooks is not on PATH, so the clients' hooks deliver nothing", hint)]
    with_login_shell = [client.title for client in clients if client.uses_login_shell]
    if with_login_shell and not on_login_path():
        message = f"a login shell cannot find feedback-hooks, and {listed(with_login_shell, 'and')} gives its agent one"
        return [warning("not-on-path", f"{message}, so the commands in AGENTS.md will fail there", hint)]
    return []
