"""The list of commands, and a command line that names none."""

import re

import pytest

import feedback_hooks
from feedback_hooks.commands.table import COMMANDS


def test_help_lists_every_command_in_its_group(folder):
    shown = folder.ok("--help").out
    assert re.findall(r"(?m)^(\S.*):$", shown)[:4] == ["for people", "for agents", "set-up", "other commands"]
    assert sorted(re.findall(r"(?m)^  ([a-z][a-z-]*)  ", shown)) == sorted(command.name for command in COMMANDS)


def test_help_fits_a_terminal(folder):
    assert [line for line in folder.ok("--help").out.splitlines() if len(line) > 80] == []


def test_no_command_shows_the_help_and_is_still_a_usage_error(folder):
    ran = folder.run()
    assert ran.code == 2
    assert ran.out == folder.ok("--help").out


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_each_command_has_its_own_help(folder, command):
    assert folder.ok(command.name, "--help").out.startswith(f"usage: feedback-hooks {command.name} ")


def test_a_mistyped_command_gets_the_nearest(folder):
    (diagnostic,) = folder.data("stauts")["diagnostics"]
    assert diagnostic["code"] == "usage"
    assert diagnostic["hint"].startswith("Did you mean `status`?")


def test_the_version(folder):
    assert folder.ok("--version").out == f"feedback-hooks {feedback_hooks.__version__}\n"


def test_git_feedback_is_the_same_command(repo):
    assert repo.git("feedback", "next").out == repo.ok("next").out
