"""The hooks that each client's config gets."""

import subprocess

import pytest

from feedback_hooks.agents.client_config import (
    UnknownConfigShape,
    clients_in_use,
    missing_events,
    our_commands,
    with_our_hooks,
    without_our_hooks,
)
from feedback_hooks.agents.clients import CLIENTS

CLAUDE = CLIENTS["claude"]
LINTER = {"type": "command", "command": "make lint"}
every_client = pytest.mark.parametrize("client", CLIENTS.values(), ids=CLIENTS)


@every_client
def test_adding_the_hooks_twice_changes_nothing(client):
    once = with_our_hooks(client, {})
    assert missing_events(client, once) == []
    assert with_our_hooks(client, once) == once


@every_client
def test_removing_the_hooks_restores_the_config(client):
    theirs = {**client.config_defaults, "model": "any", "hooks": {client.config_events[0]: [LINTER]}}
    assert without_our_hooks(client, with_our_hooks(client, theirs)) == theirs
    assert without_our_hooks(client, with_our_hooks(client, {})) == {}


@every_client
def test_a_hook_passes_where_the_command_is_missing(client):
    for (command,) in our_commands(with_our_hooks(client, {})).values():
        done = subprocess.run(["/bin/sh", "-c", command], env={"PATH": "/nowhere"}, capture_output=True)
        assert done.returncode == 0
        assert done.stdout == b""


def test_a_hook_without_a_client_is_replaced_and_its_neighbour_kept():
    released = {"type": "command", "command": "feedback-hooks agent-hook"}
    config = with_our_hooks(CLAUDE, {"hooks": {"Stop": [{"hooks": [released, LINTER]}]}})
    assert config["hooks"]["Stop"] == [{"hooks": [LINTER]}, CLAUDE.config_entry("Stop")]


def test_a_hook_that_a_person_adapted_is_kept():
    adapted = [{"hooks": [{"type": "command", "command": "uv run feedback-hooks agent-hook --client=claude"}]}]
    assert with_our_hooks(CLAUDE, {"hooks": {"Stop": adapted}})["hooks"]["Stop"] == adapted


@pytest.mark.parametrize("config", [[], {"hooks": []}, {"hooks": {"Stop": "make lint"}}])
def test_a_config_of_another_shape_is_refused(config):
    with pytest.raises(UnknownConfigShape):
        with_our_hooks(CLAUDE, config)


def test_the_repository_and_path_show_which_clients_are_in_use(folder, monkeypatch):
    folder.write("CLAUDE.md", "")
    folder.write(".cursor/rules", "")
    monkeypatch.setenv("PATH", str(folder.script("bin/gemini", "").parent))
    assert [client.name for client in clients_in_use(folder.root)] == ["claude", "gemini"]


@pytest.mark.parametrize("command", ["make lint && feedback-hooks agent-hook", "feedback-hooks agent-hook | tee log"])
def test_a_hook_that_runs_something_else_too_is_never_removed(command):
    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}
    assert without_our_hooks(CLAUDE, with_our_hooks(CLAUDE, theirs)) == theirs
