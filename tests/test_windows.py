"""What goes wrong on Windows, as far as another system can show it."""

import os
import shlex
import sys
from pathlib import Path

import machine
import pytest
from support import CHECKOUT, FEEDBACK, STATE, entry

from feedback_hooks.repo import writing
from feedback_hooks.repo.shell_command import path_from_here, shell_word


@pytest.mark.parametrize("command", ["status", "agent-hook --client claude", "hook pre-commit"])
def test_a_git_in_the_repository_is_never_run(repo, command):
    repo.script("git", "touch ran; exit 1")
    event = {"hook_event_name": "SessionStart", "session_id": "s"}
    repo.ok(*command.split(), stdin=event, env={"PATH": os.pathsep.join([".", "", os.environ["PATH"]])})
    assert not repo.exists("ran")


@pytest.fixture
def hold_open(monkeypatch):
    """A function that makes that many replacements of each file fail, as they do while it is open elsewhere."""
    monkeypatch.setattr(writing.time, "sleep", lambda _: None)
    real_replace = os.replace

    def hold(times):
        refused = []

        def replace(copy, target):
            if refused.count(target) < times:
                refused.append(target)
                raise PermissionError(13, "Access is denied", str(copy))
            real_replace(copy, target)

        monkeypatch.setattr(os, "replace", replace)

    return hold


def test_a_file_that_is_open_for_a_moment_is_written(repo, hold_open):
    repo.write(FEEDBACK, entry())
    hold_open(6)
    repo.ok("inject")
    assert "ISSUE-001" in repo.read(STATE)


def test_a_file_that_stays_open_is_named(repo, hold_open):
    repo.write(FEEDBACK, entry())
    hold_open(1000)
    ran = repo.run("inject")
    assert ran.code == 3
    assert "another program has it open" in ran.err
    assert ".tmp" not in ran.err


def test_a_blocker_holds_a_call_though_the_sessions_file_was_open(repo, hold_open):
    event = {"session_id": "s", "cwd": str(repo.root)}
    repo.ok("agent-hook", stdin=event | {"hook_event_name": "SessionStart"})
    repo.ok("say", "Stop", "--impact", "blocker")
    hold_open(6)
    reply = repo.ok("agent-hook", stdin=event | {"hook_event_name": "PreToolUse"}).data
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_path_on_another_drive_is_given_in_full(monkeypatch):
    def refuse(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", refuse)
    assert path_from_here(Path("D:/work/.vibe")) == "D:/work/.vibe"


@pytest.mark.parametrize(
    ("text", "word"), [("../.vibe", "../.vibe"), ("größe", "größe"), ("my notes", '"my notes"'), ("a,b'", '"a,b\'"')]
)
def test_a_printed_word_has_only_quotes_that_cmd_knows(text, word):
    assert shell_word(text) == word
    assert shlex.split(word) == [text]


def test_a_printed_commit_is_joined_by_no_operator(repo):
    repo.add_injected("Mend the export")
    repo.commit()
    lock = repo.write(".git/index.lock", "")
    commands = repo.data("reply", "1", "It is urgent")["commit"]
    lock.unlink()
    assert [line.split()[:2] for line in commands.splitlines()] == [["git", "add"], ["git", "commit"]]
    repo.shell("sh", "-ec", commands)
    assert repo.status() == []


def test_the_test_files_that_need_posix_are_skipped_with_a_reason(folder):
    as_on_windows = "import machine, pytest, sys; machine.IS_WINDOWS = True; sys.exit(pytest.main(sys.argv[1:]))"
    files = [next(CHECKOUT.glob(f"tests/**/{name}")) for name in machine.NEEDS_POSIX]
    arguments = ["-rs", "-p", "no:cacheprovider", *files]
    ran = folder.shell(sys.executable, "-c", as_on_windows, *arguments, check=False, cwd=CHECKOUT / "tests")
    assert ran.out.count("which Windows lacks") == len(files)
