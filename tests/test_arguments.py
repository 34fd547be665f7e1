"""The list of commands, and how a command line is read."""

import re

import pytest

import feedback_hooks
from feedback_hooks.commands.parser import COMMANDS


def test_help_lists_every_command_in_its_group(folder):
    shown = folder.ok("--help").out
    explained = re.findall(r"(?m)^  ([a-z]+)  +\w", shown)
    assert explained == ["setup", "say", "rule", "review", "status", "inbox", "accept"]
    groups = dict(re.findall(r"(?m)^(\S.*):\n  ([a-z -]+)$", shown))
    assert list(groups) == ["more for people", "for agents", "set-up", "files, hooks and CI"]
    assert sorted(explained + " ".join(groups.values()).split()) == sorted(command.name for command in COMMANDS)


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


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["1", "--impact", "minor", "More", "words"], "More words"),
        (["1", "More", "--impact", "minor", "words"], "More words"),
        (["--impact", "minor", "1", "--debug", "- A list item"], "- A list item"),
        (["1", "--impact", "minor", "--", "--force"], "--force"),
        (["1", "--impact", "minor", "-"], "From stdin"),
    ],
)
def test_text_may_follow_the_flags(repo, arguments, text):
    repo.ok("say", "Mend it")
    assert repo.data("amend", *arguments, stdin="From stdin")["event"]["text"] == text


def test_an_unknown_flag_is_not_taken_for_text(repo):
    (diagnostic,) = repo.data("say", "Mend it", "--impct", "minor")["diagnostics"]
    assert diagnostic["code"] == "usage"
    assert diagnostic["hint"].startswith("See `feedback-hooks say --help`.")
