"""The fast path: when a run is replayed, when it is not, and where its notes are kept."""

import gc
import os
import shutil
import sys
import weakref

import pytest
from replay_support import cache_files, run_cached
from support import CHECKOUT, FEEDBACK, GATES, SETTINGS, STATE, entry

from feedback_hooks.repo import inputs
from feedback_hooks.repo.cache import FOLDER_NAME, open_cache
from feedback_hooks.repo.git import Git
from feedback_hooks.repo.recording import HeadStart, Recording
from feedback_hooks.repo.replay import MOST_NOTES, Replayer

PROMPT = {"hook_event_name": "UserPromptSubmit"}
COMMANDS = ["next", "validate", "hook pre-commit", "hook post-commit", "hook check-feedback", "agent-hook"]


@pytest.fixture
def busy(repo):
    """A repository with settings and an injected entry, all committed."""
    repo.write(SETTINGS, 'guard = true\npost_commit = "stage"\n')
    repo.write(FEEDBACK, entry(1))
    repo.ok("inject")
    repo.commit()
    return repo


def settle(repo, *arguments, **options):
    """Run twice: the first run may write to the local store, and is then not kept."""
    run_cached(repo, *arguments, **options)
    return run_cached(repo, *arguments, **options)


@pytest.mark.parametrize("command", COMMANDS)
def test_an_unchanged_run_is_replayed(busy, command):
    before = settle(busy, *command.split(), stdin=PROMPT)
    again = run_cached(busy, *command.split(), stdin=PROMPT)
    assert again.replayed
    assert again.ran == before.ran


@pytest.mark.parametrize("head", ["main", "--detach"])
def test_a_commit_of_code_alone_leaves_the_notes_true(every_git, busy, head):
    busy.git("checkout", "-q", head)
    for command in COMMANDS:
        settle(busy, *command.split(), stdin=PROMPT)
    busy.write("code.py", "print()\n")
    busy.commit()
    assert [command for command in COMMANDS if not run_cached(busy, *command.split(), stdin=PROMPT).replayed] == []


def test_a_temporary_index_is_not_noted(busy):
    settle(busy, "hook", "pre-commit")
    index = shutil.copy(busy.root / ".git/index", busy.root / ".git/next-index-7.lock")
    assert run_cached(busy, "hook", "pre-commit", env={"GIT_INDEX_FILE": str(index)}).replayed


def test_a_temporary_index_is_what_a_replay_asks_about(busy):
    settle(busy, "hook", "pre-commit")
    other_index = {"GIT_INDEX_FILE": str(shutil.copy(busy.root / ".git/index", busy.root / ".git/other-index"))}
    valid = busy.read(FEEDBACK)
    busy.append(FEEDBACK, entry(2, impact="HUGE"))
    busy.git("add", FEEDBACK, env=other_index)
    busy.write(FEEDBACK, valid)
    assert run_cached(busy, "hook", "pre-commit", env=other_index).ran.code == 2


def test_an_edit_that_keeps_size_and_time_is_seen(repo):
    file = repo.write(FEEDBACK, entry(1, impact="MAJOR"))
    status = file.stat()
    settle(repo, "validate")
    repo.write(FEEDBACK, entry(1, impact="MAJRO"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert run_cached(repo, "validate").ran.code == 2


def test_saving_the_same_content_again_is_no_change(busy):
    settle(busy, "next")
    busy.write(STATE, busy.read(STATE))
    assert run_cached(busy, "next").replayed


def test_a_new_gate_is_seen(repo):
    settle(repo, "next")
    repo.write(f"{GATES}/1_testing.yaml", "done: false\n")
    assert "1_testing.yaml" in run_cached(repo, "next").ran.out


def test_only_the_variables_that_were_read_count(repo):
    repo.write(FEEDBACK, entry(1, impact="HUGE"))
    settle(repo, "validate")
    assert run_cached(repo, "validate", env={"UNRELATED": "1"}).replayed
    assert not run_cached(repo, "validate", env={"GITHUB_ACTIONS": "true"}).replayed


def test_only_the_event_fields_that_were_read_count(busy):
    settle(busy, "agent-hook", stdin=PROMPT | {"prompt": "One"})
    assert run_cached(busy, "agent-hook", stdin=PROMPT | {"prompt": "Two"}).replayed


def test_a_miss_gets_the_event_that_the_replay_read(busy):
    settle(busy, "agent-hook", stdin={"hook_event_name": "Notification"})
    assert "Title 1" in run_cached(busy, "agent-hook", stdin=PROMPT).ran.out


@pytest.mark.parametrize("stdin", [b"", b"[]", b"{", b"\xff", b"[" * 100_000], ids=range(5))
def test_a_bad_event_gets_the_full_runs_answer(busy, stdin):
    settle(busy, "agent-hook", stdin=PROMPT)
    assert settle(busy, "agent-hook", stdin=stdin) == (busy.run("agent-hook", stdin=stdin), False)


@pytest.mark.parametrize("arguments", [["status"], ["validate", "--help"], ["gate", "close", "next"]], ids=" ".join)
def test_nothing_else_is_replayed(busy, arguments):
    settle(busy, *arguments)
    assert not run_cached(busy, *arguments).replayed


def test_a_fault_is_not_kept(busy):
    assert settle(busy, "hook", "pre-commit", env={"PATH": ""}).ran.code == 3
    assert run_cached(busy, "hook", "pre-commit").ran.code == 0


def test_a_deferred_injection_is_tried_again(repo):
    repo.write(FEEDBACK, entry(1))
    repo.commit()
    repo.append(STATE, "An unstaged edit.\n")
    assert not settle(repo, "hook", "post-commit").replayed


def test_a_run_that_wrote_is_not_kept(repo):
    repo.write(FEEDBACK, entry(1))
    repo.commit()
    run_cached(repo, "hook", "post-commit")
    repo.git("reset", "-q", "--hard")
    run_cached(repo, "hook", "post-commit")
    assert "ISSUE-001" in repo.read(STATE)


def record(repo, look):
    """Record a run that does only `look()`, and return a replayer for the next."""
    cache = open_cache(str(repo.root))
    with Recording(cache, is_replayable=True) as recording:
        look()
    Replayer(cache, ["next"], recording).keep(1)
    return Replayer(cache, ["next"], Recording(cache, is_replayable=True))


@pytest.mark.parametrize("clock", [inputs.now, inputs.started_at])
def test_a_run_that_read_the_clock_is_not_kept(repo, clock):
    assert record(repo, clock).replay() is None


def test_a_run_under_which_a_file_changed_is_not_kept(repo):
    def read_twice():
        inputs.read_bytes(repo.root / FEEDBACK)
        repo.write(FEEDBACK, "Changed")
        inputs.read_bytes(repo.root / FEEDBACK)
        repo.write(FEEDBACK, "")

    assert record(repo, read_twice).replay() is None


def test_a_replay_touches_what_the_run_touched(repo):
    mark = repo.root / ".git/marks/last-run"
    replayer = record(repo, lambda: inputs.touch(mark))
    os.utime(mark, (0, 0))
    assert replayer.replay() == 1
    assert mark.stat().st_mtime > 0


def test_output_for_a_terminal_is_not_kept(repo):
    repo.write(FEEDBACK, entry(1, impact="HUGE"))
    assert not settle(repo, "validate", terminal=True).replayed


def test_silence_on_a_terminal_is_kept(busy):
    settle(busy, "hook", "pre-commit", terminal=True)
    assert run_cached(busy, "hook", "pre-commit", terminal=True).replayed


def test_the_variable_turns_the_cache_off(busy):
    settle(busy, "next", env={"FEEDBACK_HOOKS_NO_CACHE": "1"})
    assert cache_files(busy) == []
    settle(busy, "next")
    assert not run_cached(busy, "next", env={"FEEDBACK_HOOKS_NO_CACHE": "1"}).replayed


def test_outside_git_nothing_is_kept(channel):
    before = sorted(channel.root.rglob("*"))
    assert not settle(channel, "next").replayed
    assert sorted(channel.root.rglob("*")) == before


@pytest.mark.skipif(os.name == "nt", reason="needs users' ids")
def test_nothing_is_kept_or_trusted_in_someone_elses_repository(busy, monkeypatch):
    settle(busy, "next")
    files = cache_files(busy)
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert not run_cached(busy, "next").replayed
    settle(busy, "validate")
    assert cache_files(busy) == files


def test_a_cache_that_cannot_be_written_is_no_fault(busy):
    busy.write(f".git/{FOLDER_NAME}", "A file in the folder's place")
    assert settle(busy, "next") == (busy.run("next"), False)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-1], lambda data: data.replace(b"ISSUE", b"ISSUF"), lambda data: data * 2],
    ids=["emptied", "cut", "altered", "doubled"],
)
def test_damaged_notes_are_ignored_and_replaced(busy, damage):
    expected = settle(busy, "next").ran
    for file in cache_files(busy):
        file.write_bytes(damage(file.read_bytes()))
    assert run_cached(busy, "next") == (expected, False)
    assert run_cached(busy, "next") == (expected, True)


def test_the_oldest_notes_are_dropped(repo):
    for number in range(MOST_NOTES + 1):
        repo.write(STATE, f"Version {number}\n")
        run_cached(repo, "validate")
    repo.write(STATE, "Version 1\n")
    assert run_cached(repo, "validate").replayed
    repo.write(STATE, "Version 0\n")
    assert not run_cached(repo, "validate").replayed


def test_the_number_of_files_is_bounded(repo):
    cache = open_cache(str(repo.root))
    for number in range(100):
        cache.save(f"file-{number}", number)
    assert len(cache_files(repo)) == 64


def test_each_work_tree_has_its_own_notes(busy):
    tree = busy.add_tree("agent-1")
    settle(tree, "next")
    assert run_cached(tree, "next").replayed
    assert cache_files(busy) == []


@pytest.mark.usefixtures("unmeasured")
@pytest.mark.slow
def test_a_change_to_the_package_ends_its_notes(repo, tmp_path):
    package = shutil.copytree(CHECKOUT / "feedback_hooks", tmp_path / "site/feedback_hooks")
    shutil.copytree(CHECKOUT / "schemas", package / "schemas")
    command = (sys.executable, "-m", "feedback_hooks", "next")
    copy = repo.with_env(PYTHONPATH=str(package.parent))
    copy.shell(*command)
    copy.shell(*command)
    with (package / "commands/main.py").open("a") as module:
        module.write("print('Upgraded')\n")
    assert "Upgraded" in copy.shell(*command).out


def test_a_head_start_asks_anew_and_runs_no_filter(repo, tmp_path):
    log = tmp_path / "smudged"
    repo.write(".gitattributes", "a.txt filter=logged\n")
    repo.write("a.txt", "A\n")
    repo.commit()
    repo.git("config", "filter.logged.smudge", f"echo ran >> '{log}'; cat")
    git, cache = Git(repo.root), open_cache(str(repo.root))

    def run(command):
        head_start = HeadStart(cache, "fix")
        head_start.start()
        with Recording(cache, is_replayable=False, head_start=head_start):
            result = command()
        head_start.finish()
        return result

    assert run(lambda: (git.config("some.key"), git.file_at("HEAD:a.txt", "a.txt"))) == (None, b"A\n")
    repo.git("config", "some.key", "set")
    assert run(lambda: git.config("some.key")) == "set"
    assert log.read_text() == "ran\n"


def test_a_pause_collects_the_last_rounds_garbage():
    class Node:
        pass

    gc.disable()
    try:
        node = Node()
        node.itself = node
        reference = weakref.ref(node)
        del node
        assert reference() is not None
        inputs.pause(0)
        assert reference() is None
    finally:
        gc.enable()
