"""The hooks that each client's config gets."""

import json
import subprocess

import pytest

from feedback_hooks.agents.client_config import (
    UnknownConfigShape,
    clients_in_use,
    config_entry,
    missing_events,
    our_commands,
    with_our_hooks,
    without_our_hooks,
)
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.clients.vocabulary import Moment, nested_config_entry

CLAUDE = CLIENTS["claude"]
LINTER = {"type": "command", "command": "make lint"}
FURTHER_AT_STOP = [entry for event, entry in CLAUDE.more_config_entries.items() if event == "Stop"]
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
def test_where_the_command_is_missing_every_hook_passes_and_the_start_says_so(client):
    for event, commands in our_commands(with_our_hooks(client, {})).items():
        for command in commands:
            done = subprocess.run(["/bin/sh", "-c", command], env={"PATH": "/nowhere"}, capture_output=True)
            assert done.returncode == 0
            if client.moments[event] is Moment.START:
                assert "feedback-hooks is not installed" in str(json.loads(done.stdout))
            else:
                assert done.stdout == b""


@every_client
def test_where_the_command_is_installed_a_hook_prints_only_its_reply(client, folder):
    programs = folder.script("bin/feedback-hooks", "echo reply").parent
    for command, *_ in our_commands(with_our_hooks(client, {})).values():
        done = subprocess.run(["/bin/sh", "-c", command], env={"PATH": str(programs)}, capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"reply\n", b"")


@every_client
def test_no_hook_has_an_operator_that_cmd_or_powershell_5_would_misread(client):
    commands = [command for found in our_commands(with_our_hooks(client, {})).values() for command in found]
    assert set("|&<>%^") & set("".join(command for command in commands if "agent-hook" in command)) == set()


def test_an_earlier_config_counts_as_set_up_and_is_brought_up_to_date():
    earlier = {"type": "command", "command": "feedback-hooks agent-hook --client claude || exit 0", "timeout": 5}
    config = {"hooks": {event: [{"hooks": [earlier]}] for event in CLAUDE.config_events}}
    assert missing_events(CLAUDE, config) == []
    updated = with_our_hooks(CLAUDE, config)
    assert our_commands(updated) == our_commands(with_our_hooks(CLAUDE, {}))
    assert updated["hooks"]["Stop"][0]["hooks"][0]["timeout"] == 5


def test_a_further_entry_is_added_once_and_removed():
    waiter = nested_config_entry("feedback-hooks agent-wait --client claude ; test $? = 75 && exit 2 ; exit 0")
    client = CLAUDE._replace(more_config_entries={"Stop": waiter})
    config = with_our_hooks(client, with_our_hooks(CLAUDE._replace(more_config_entries={}), {}))
    assert config["hooks"]["Stop"] == [config_entry(client, "Stop"), waiter]
    assert with_our_hooks(client, config) == config
    assert without_our_hooks(client, config) == {}
    assert "Stop" in missing_events(client, {"hooks": {"Stop": [waiter]}})


def test_a_hook_without_a_client_is_replaced_and_its_neighbour_kept():
    released = {"type": "command", "command": "feedback-hooks agent-hook"}
    config = with_our_hooks(CLAUDE, {"hooks": {"Stop": [{"hooks": [released, LINTER]}]}})
    assert config["hooks"]["Stop"] == [{"hooks": [LINTER]}, config_entry(CLAUDE, "Stop"), *FURTHER_AT_STOP]


def test_a_hook_that_a_person_adapted_is_kept():
    adapted = [{"hooks": [{"type": "command", "command": "uv run feedback-hooks agent-hook --client=claude"}]}]
    assert with_our_hooks(CLAUDE, {"hooks": {"Stop": adapted}})["hooks"]["Stop"] == adapted + FURTHER_AT_STOP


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
