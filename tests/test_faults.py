"""Kills, races, a full disk and a dead lock holder: nothing is lost, and nothing is repeated."""

import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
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
from test_fix import assert_sound, deliver, keep_both, on_branch

from feedback_hooks.channel.loop_result import state_hash
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo import writing
from feedback_hooks.repo.root import open_project

pytestmark = pytest.mark.usefixtures("unmeasured")

# Runs the command, and does ACTION just before its Nth change to a file of the repository.
AT_STEP = """
import os, signal, sys
from feedback_hooks.cli import main
steps = 0
def watch(event, arguments):
    global steps
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    changes = (writes or event in ("os.rename", "os.remove")) and ".vibe" in str(arguments[0])
    if changes or (event == "subprocess.Popen" and "update-index" in arguments[1]):
        steps += 1
        if steps == {step}:
            {action}
sys.addaudithook(watch)
sys.exit(main())
"""
KILL = "os.kill(os.getpid(), signal.SIGKILL)"


def at_every_step(repo, action, *arguments):
    """A copy of the repository for each step, after `action` was done there."""
    for step in itertools.count(1):
        copy = Repo(shutil.copytree(repo.root, repo.root.parent / f"step{step}"))
        script = AT_STEP.format(step=step, action=f"print('ACTED', flush=True); {action}")
        if "ACTED" not in copy.shell(sys.executable, "-c", script, *arguments, check=False).out:
            assert step > 4
            return
        yield copy


def contents(repo):
    return {file.relative_to(repo.root): data for file, data in repo.snapshot().items()}


@pytest.mark.parametrize("command", ["inject", "ack"])
def test_a_kill_at_every_step_then_a_rerun(repo, command):
    repo.write(FEEDBACK, entry(1) + entry(2))
    if command == "ack":
        repo.ok("inject")
    repo.write(LOOP_RESULT, {"result": "resolved", "state_sha256": state_hash(TextFile("", repo.read(STATE).encode()))})
    undisturbed = Repo(shutil.copytree(repo.root, repo.root.parent / "undisturbed"))
    undisturbed.ok(command)
    for copy in at_every_step(repo, KILL, command):
        assert not [line for line in copy.status() if "feedback-hooks" in line]
        copy.ok(command)
        assert contents(copy) == contents(undisturbed)


@pytest.mark.parametrize("merging", [True, False])
def test_a_kill_at_every_step_of_fix(repo, merging):
    if merging:
        on_branch(repo, "topic", lambda: deliver(repo, "Theirs"))
        deliver(repo, "Ours")
        repo.git("merge", "topic", check=False)
    else:
        keep_both(repo, "Ours", "Theirs")
    for copy in at_every_step(repo, KILL, "fix"):
        copy.ok("fix")
        assert_sound(copy, ["Ours", "Theirs"])
        assert not [line for line in copy.status() if line.startswith("UU")]


@pytest.mark.parametrize("gate", ["1_review_questions.yaml", "1_testing.yaml"])
def test_a_kill_at_every_step_of_closing_a_gate(folder, gate):
    folder.write(".vibe/plan/prompts/1.md", "---\nreviews:\n  - earlier: 1\n---\n")
    folder.write(f"{GATES}/{gate}", "thoughts: Typed words\ndone: true\n")
    if "testing" in gate:
        folder.write(f"{GATES}/1_testing_logs.md", "Pasted log\n")
    for killed, rerun in itertools.product(at_every_step(folder, KILL, "gate", "close", gate), ["close", "ask"]):
        copy = Repo(shutil.copytree(killed.root, f"{killed.root}-{rerun}"))
        if rerun == "close":
            assert copy.json("gate", "close", gate)[1]["data"]["thoughts"] == "Typed words"
            assert os.listdir(copy.root / GATES) == []
        else:  # A restarted agent either gets the answer, or asks afresh once it is on record.
            copy.ok("gate", "open", gate[2:-5], "--id", "1")
            copy.run("gate", "close", gate)
        assert copy.read(RECORD).count("Typed words") == copy.read(RECORD).count("\n## ") == 1
        front_matter = copy.read(".vibe/plan/prompts/1.md")
        assert front_matter.count("total_questions") + front_matter.count("status: tested") == 1
        assert [file.read_text() for file in copy.root.glob(".vibe/plan/logs/*")] == ["Pasted log\n"] * (
            "testing" in gate
        )


@pytest.mark.parametrize("command", ["inject", "ack"])
def test_an_editor_saving_at_every_step(channel, command):
    channel.write(FEEDBACK, entry(1))
    if command == "ack":
        channel.ok("inject")
    for copy in at_every_step(channel, f"open({FEEDBACK!r}, 'a').write({entry(2)!r})", command):
        copy.ok("inject")
        assert_sound(copy, ["Title 1", "Title 2"])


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
    script = "import resource, sys; from feedback_hooks.cli import main"
    script += "; resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)); sys.exit(main())"
    ran = channel.shell(sys.executable, "-B", "-c", script, *command, check=False)
    assert (ran.code, "could not be written" in ran.err) == (3, True)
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
    assert (ran.code, f"{path} is read-only" in ran.err) == (3, True)
    assert channel.snapshot() == before


def test_a_fault_of_the_system_does_not_fail_a_commit_that_was_made(channel):
    channel.write(FEEDBACK, entry())
    channel.write(".vibe/.feedback-hooks", "A file, where the lock's folder goes.")
    ran = channel.ok("hook", "post-commit")
    assert (ran.out, "[system]" in ran.err) == ("Feedback was not injected.\n", True)


def test_a_lock_is_waited_for_and_dies_with_its_holder(channel, monkeypatch):
    channel.write(FEEDBACK, entry())
    script = "from feedback_hooks.repo import root, writing\n"
    script += "with writing.locked(root.open_project(), '.vibe'): input('held\\n')"
    holder = subprocess.Popen(
        [sys.executable, "-c", script], cwd=channel.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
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
