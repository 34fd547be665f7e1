"""Kills, races, a full disk and a dead lock holder: nothing is lost, and nothing is repeated."""

import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from fault_support import KILL, at_every_step
from fix_support import assert_sound, conflicted_paths, deliver, merge_by_hand, on_branch
from support import (
    COMMAND,
    FEEDBACK,
    GATES,
    HISTORY,
    LOOP_RESULT,
    RECORD,
    STATE,
    Repo,
    entry,
    issues_by_lines,
)

from feedback_hooks.channel.loop_result import state_hash
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo import writing
from feedback_hooks.repo.root import open_project

pytestmark = pytest.mark.usefixtures("unmeasured")

WITH_A_FULL_DISK = """
import resource, sys
from feedback_hooks.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
sys.exit(main())
"""
HOLD_THE_LOCK = """
from feedback_hooks.repo import root, writing
with writing.locked(root.open_project(), ".vibe"):
    input("held\\n")
"""


def contents(repo):
    return {file.relative_to(repo.root): data for file, data in repo.snapshot().items()}


@pytest.mark.slow
@pytest.mark.parametrize("command", ["inject", "ack"])
def test_a_kill_at_every_step_then_a_rerun(repo, command):
    repo.write(FEEDBACK, entry(1) + entry(2))
    if command == "ack":
        repo.ok("inject")
    repo.write(LOOP_RESULT, {"result": "resolved", "state_sha256": state_hash(TextFile("", repo.read(STATE).encode()))})
    undisturbed = Repo(shutil.copytree(repo.root, repo.root.parent / "undisturbed"))
    undisturbed.ok(command)
    for copy in at_every_step(repo, KILL, command):
        assert "feedback-hooks" not in copy.git("status", "--porcelain").out
        copy.ok(command)
        assert contents(copy) == contents(undisturbed)


@pytest.mark.slow
@pytest.mark.parametrize("merging", [True, False])
def test_a_kill_at_every_step_of_fix(repo, merging):
    if merging:
        with on_branch(repo, "topic"):
            deliver(repo, "Theirs")
        deliver(repo, "Ours")
        repo.git("merge", "topic", check=False)
    else:
        merge_by_hand(repo, "Ours", "Theirs")
    for copy in at_every_step(repo, KILL, "fix"):
        copy.ok("fix")
        assert_sound(copy, ["Ours", "Theirs"])
        assert conflicted_paths(copy) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("gate_type", "mark_in_prompt", "logs"),
    [("review_questions", "total_questions", []), ("testing", "status: tested", ["Pasted log\n"])],
)
def test_a_kill_at_every_step_of_closing_a_gate(folder, gate_type, mark_in_prompt, logs):
    gate = f"1_{gate_type}.yaml"
    folder.write(".vibe/plan/prompts/1.md", "---\nreviews:\n  - earlier: 1\n---\n")
    folder.write(f"{GATES}/{gate}", "thoughts: Typed words\ndone: true\n")
    for log in logs:
        folder.write(f"{GATES}/1_testing_logs.md", log)

    for closed_again in at_every_step(folder, KILL, "gate", "close", gate):
        asked_again = Repo(shutil.copytree(closed_again.root, f"{closed_again.root}-asked"))
        assert closed_again.data("gate", "close", gate)["data"]["thoughts"] == "Typed words"
        assert os.listdir(closed_again.root / GATES) == []
        # A restarted agent either gets the answer, or asks afresh once it is on record.
        asked_again.ok("gate", "open", gate_type, "--id", "1")
        asked_again.run("gate", "close", gate)

        for copy in (closed_again, asked_again):
            assert copy.read(RECORD).count("Typed words") == 1
            assert copy.read(RECORD).count("\n## ") == 1
            assert copy.read(".vibe/plan/prompts/1.md").count(mark_in_prompt) == 1
            assert [file.read_text() for file in copy.root.glob(".vibe/plan/logs/*")] == logs


@pytest.mark.slow
@pytest.mark.parametrize("command", ["inject", "ack"])
def test_an_editor_saving_at_every_step(channel, command):
    channel.write(FEEDBACK, entry(1))
    if command == "ack":
        channel.ok("inject")
    for copy in at_every_step(channel, f"open({FEEDBACK!r}, 'a').write({entry(2)!r})", command):
        copy.ok("inject")
        assert_sound(copy, ["Title 1", "Title 2"])


@pytest.mark.slow
def test_many_writers_at_once_with_an_editor_saving_in_between(channel):
    def work(number):
        flags = ["--impact=MINOR", "--type=bug", f"--description=About Entry {number}.", "--expected=a", "--action=b"]
        for arguments in (["add", f"Entry {number}", *flags], ["inject"], ["ack"]):
            channel.shell(*COMMAND, *arguments)
            # The test above puts a save at every step. Here it waits its turn, so that the result is no lottery.
            with writing.locked(open_project(channel.root), ".vibe"):
                channel.append(STATE, f"- Note {number} {arguments[0]}.\n")

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(work, range(10)))
    assert_sound(channel, [f"Entry {number}" for number in range(10)])
    assert len(issues_by_lines(channel.read(STATE))) == 10
    assert len(re.findall(r"- Note \d", channel.read(STATE))) == 30


@pytest.mark.parametrize("command", [["inject"], ["ack"], ["gate", "close", "plan_gate.yaml"]])
def test_a_full_disk_changes_nothing(channel, command):
    channel.write(FEEDBACK, "<!-- " + "padding " * 1000 + "-->\n" + entry(1) + entry(2, issue=9))
    channel.write(f"{GATES}/plan_gate.yaml", f"thoughts: {'word ' * 1000}\ndone: true\n")
    before = channel.snapshot()
    ran = channel.shell(sys.executable, "-B", "-c", WITH_A_FULL_DISK, *command, check=False)
    assert ran.code == 3
    assert "could not be written" in ran.err
    assert channel.snapshot() == before
    assert not list(channel.root.rglob("*.tmp"))
    channel.ok(*command)


@pytest.mark.parametrize(
    ("command", "path"), [("inject", FEEDBACK), ("inject", STATE), ("ack", FEEDBACK), ("ack", HISTORY)]
)
def test_a_read_only_file_changes_nothing(channel, command, path):
    channel.write(FEEDBACK, entry(1) + entry(2, issue=9))
    channel.write(HISTORY, "")
    os.chmod(channel.root / path, 0o444)
    before = channel.snapshot()
    ran = channel.run(command)
    assert ran.code == 3
    assert f"{path} is read-only" in ran.err
    assert channel.snapshot() == before


def test_a_fault_of_the_system_does_not_fail_a_commit_that_was_made(channel):
    channel.write(FEEDBACK, entry())
    channel.write(".vibe/.feedback-hooks", "A file, where the lock's folder goes.")
    ran = channel.ok("hook", "post-commit")
    assert ran.out == "Feedback was not injected.\n"
    assert "[system]" in ran.err


def test_a_lock_is_waited_for_and_dies_with_its_holder(channel, monkeypatch):
    channel.write(FEEDBACK, entry())
    holder = subprocess.Popen(
        [sys.executable, "-c", HOLD_THE_LOCK], cwd=channel.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    channel.started.append(holder)
    assert holder.stdout.readline() == b"held\n"
    monkeypatch.setattr(writing, "_LOCK_SECONDS", 0.1)
    assert channel.problems("inject") == [("busy", 1)]
    holder.send_signal(signal.SIGKILL)
    holder.wait()
    assert "Injected" in channel.ok("inject").out


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_what_root_writes_stays_the_owners(channel):
    channel.write(FEEDBACK, entry())
    channel.shell("chown", "-R", "4321:4321", ".vibe")
    channel.ok("inject")
    channel.ok("ack")
    assert {path.stat().st_uid for path in (channel.root / ".vibe").rglob("*")} == {4321}
