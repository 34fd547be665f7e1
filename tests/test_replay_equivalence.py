"""A replay says what the full run would say, whatever has been edited and whatever git has done."""

import os
import random
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from replay_support import run_cached
from support import FEEDBACK, GATES, HISTORY, SETTINGS, STATE, STATE_TEXT, entry, report

import feedback_hooks
from feedback_hooks import cli
from feedback_hooks.repo.cache import FOLDER_NAME
from feedback_hooks.repo.replay import Replayer

PACKAGE = Path(feedback_hooks.__file__).parent
HISTORIES = int(os.environ.get("HISTORIES", "6"))
STEPS = 25

COMMANDS = [
    ["next"],
    ["next", "--fail-on", "issues", "--format", "json"],
    ["validate"],
    ["validate", "--strict", "--format", "github"],
    ["hook", "pre-commit"],
    ["hook", "check-feedback", "--strict"],
    ["hook", "post-commit"],
    ["hook", "feedback-next"],
    ["agent-hook"],
]
ENVIRONMENTS = [{}, {}, {}, {"GITHUB_ACTIONS": "true"}, {"FEEDBACK_HOOKS_ROLE": "agent"}, {"PRE_COMMIT": "1"}]
EVENTS = ["SessionStart", "UserPromptSubmit", "Stop"]

CONTENTS = {
    FEEDBACK: ["", entry(1), entry(1, issue=1), entry(1, impact="HUGE"), "Keep the audit table.\n", b"\xff\xfe\x00"],
    STATE: [STATE_TEXT, "# STATE\n", "<<<<<<< ours\n=======\n>>>>>>> theirs\n"],
    HISTORY: ["- ISSUE-001: Resolved\n", "# History\n"],
    SETTINGS: ["guard = true\n", 'plan_dir = "plans/{branch}"\n', 'coach_reports = "runs/*.json"\n'],
    f"{GATES}/1_testing.yaml": ["done: false\n", "done: true\n", "done: [\n"],
    "plans/main/user_feedback/2_testing.yaml": ["done: false\n", "done: maybe\n"],
    "coach_turn_1.json": [report(), "{"],
    "runs/first.json": [report(), report(turn="one")],
    ".gitignore": [".vibe/\n", "*.json\n"],
    ".gitattributes": ["*.md text eol=crlf\n"],
    "code.py": ["one\n", "two\n"],
}
GIT_COMMANDS = [
    "add -A",
    "add .vibe/FEEDBACK.md",
    "commit -qam Work",
    "commit -q --amend --no-edit",
    "rm -qr --cached .vibe",
    "reset -q",
    "reset -q --hard",
    "reset -q --soft HEAD~",
    "stash -q",
    "stash pop -q",
    "checkout -q main",
    "checkout -q side",
    "checkout -q --detach",
    "merge -q --no-edit side",
    "merge -q --no-commit --no-ff main",
    "merge --abort",
    "rebase -q main",
    "rebase --abort",
    "cherry-pick side",
    "cherry-pick --abort",
    "revert --no-edit HEAD",
    "sparse-checkout set --cone runs",
    "sparse-checkout disable",
    "update-index --assume-unchanged .vibe/STATE.md",
    "pack-refs --all",
]
OUR_COMMANDS = [["inject"], ["ack"], ["fix"], ["gate", "open", "testing", "--id", "4"]]


def write_a_file(repo, chance):
    path = chance.choice(list(CONTENTS))
    repo.write(path, chance.choice(CONTENTS[path]))


def remove_a_file(repo, chance):
    (repo.root / chance.choice(list(CONTENTS))).unlink(missing_ok=True)


def link_a_file(repo, chance):
    link = repo.root / STATE
    if link.is_file() and not link.is_symlink():
        shutil.move(link, repo.root / "linked.md")
        link.symlink_to("../linked.md")


def add_an_entry(repo, chance):
    if repo.exists(FEEDBACK):
        with (repo.root / FEEDBACK).open("a") as file:
            file.write(entry(chance.randint(1, 9), impact=chance.choice(["BLOCKER", "MINOR"])))


def settle_an_issue(repo, chance):
    repo.write(STATE, repo.read(STATE).replace("OPEN", chance.choice(["RESOLVED", "IN_PROGRESS"]), 1))


def use_git(repo, chance):
    repo.git(*chance.choice(GIT_COMMANDS).split(), check=False)


def commit_everything(repo, chance):
    repo.git("add", "-A", check=False)
    repo.git("commit", "-qm", "Work", check=False)


def use_a_command(repo, chance):
    view = chance.choice([repo, repo, repo.as_agent()])
    view.run(*chance.choice(OUR_COMMANDS))


ACTIONS = {
    write_a_file: 8,
    remove_a_file: 2,
    link_a_file: 0.2,
    add_an_entry: 2,
    settle_an_issue: 1,
    use_git: 6,
    commit_everything: 3,
    use_a_command: 6,
}


def everything_stored(repo):
    """Every file of every work tree and of the local store, but not git's own files or the cache."""
    contents = {}
    for folder, folders, names in os.walk(repo.root.parent):
        if folder.endswith(".git"):
            folders[:] = [name for name in folders if name.startswith("feedback-hooks") and name != FOLDER_NAME]
            continue
        for name in names:
            if os.path.isfile(os.path.join(folder, name)):
                contents[folder, name] = Path(folder, name).read_bytes()
            if Path(folder).name == "calls":  # Each run logs its time, so only the last word must be the same.
                contents[folder, name] = contents[folder, name].splitlines()[-1].split()[1:]
    return contents


def random_event(repo, chance):
    return {
        "hook_event_name": chance.choice(EVENTS),
        "session_id": chance.choice(["one", "one", "two"]),
        "cwd": str(repo.root),
        "tool_use_id": str(chance.random()),
    }


def check_one_run(repo, command, options):
    """A run that is not replayed is the full run. One that is must equal a full run, which must change nothing."""
    cached = run_cached(repo, *command, **options)
    if not cached.replayed:
        return False
    before = everything_stored(repo)
    full = run_cached(repo.with_env(FEEDBACK_HOOKS_NO_CACHE="1"), *command, **options)
    assert cached.ran == full.ran, command
    assert everything_stored(repo) == before, command
    return True


def runs_in_a_history(repo, chance, commands, steps):
    """Act at random in two work trees. After each action, yield each tree with each command, and options."""
    repo.write(FEEDBACK, entry(1, impact="BLOCKER"))
    repo.ok("inject")
    repo.commit()
    repo.git("branch", "side")
    trees = [repo, repo.add_tree("agent-1")]
    for _ in range(steps):
        (action,) = chance.choices(list(ACTIONS), list(ACTIONS.values()))
        action(chance.choice(trees), chance)
        for tree in trees:
            for command in commands:
                yield tree, command, {"stdin": random_event(tree, chance), "env": chance.choice(ENVIRONMENTS)}


def count_checked_replays(repo, seed):
    chance = random.Random(seed)
    commands = chance.sample(COMMANDS, 4)  # A few, so that each is run often enough to be replayed.
    replayed = [check_one_run(*run) for run in runs_in_a_history(repo, chance, commands, STEPS)]
    return replayed.count(True)


def seeds():
    yield 0
    for seed in range(1, HISTORIES):
        yield pytest.param(seed, marks=pytest.mark.slow)


@pytest.mark.parametrize("seed", list(seeds()))
def test_a_replay_equals_the_full_run(repo, seed):
    assert count_checked_replays(repo, seed) >= 10


@pytest.mark.slow
def test_a_replay_equals_the_full_run_with_a_reftable(reftable, repo):
    assert count_checked_replays(repo, "reftable") >= 10


# What looks at the world, by the name that a profiler sees.
LOOKS = {
    *("open", "stat", "lstat", "listdir", "scandir", "access", "readlink", "getcwd"),
    *("posix_spawn", "posix_spawnp", "fork_exec", "getppid", "urandom", "time", "time_ns", "monotonic", "now"),
}
MAY_LOOK = {
    *("cli.py", "repo/cache.py", "repo/recording.py", "repo/replay.py"),
    *("repo/inputs.py", "repo/probes.py", "repo/git_process.py", "repo/git.py", "repo/objects.py"),
    "formats/resources.py",  # The package's own files.
    "commands/parser.py",  # argparse asks for the language and the terminal's width, which only --help uses.
    "commands/main.py",
}


def responsible_line(frame):
    """The package's innermost line on the stack; None during an import."""
    while frame:
        file = frame.f_code.co_filename
        if file.startswith("<frozen importlib"):
            return None
        if file.startswith(str(PACKAGE)):
            return Path(file).relative_to(PACKAGE).as_posix(), frame.f_lineno
        frame = frame.f_back
    return None


@contextmanager
def watching_for_looks(found):
    variable_readers = {type(os.environ).__getitem__.__code__, type(os.environ).__iter__.__code__}

    def profile(frame, event, function):
        calls_the_system = event == "c_call" and function.__name__ in LOOKS
        if calls_the_system or (event == "call" and frame.f_code in variable_readers):
            line = responsible_line(frame)
            if line and line[0] not in MAY_LOOK:
                found.add(line)

    sys.setprofile(profile)
    try:
        yield
    finally:
        sys.setprofile(None)


@pytest.mark.slow
@pytest.mark.parametrize("seed", ["first", "second"])
def test_a_run_that_is_kept_looked_at_the_world_through_inputs_alone(repo, monkeypatch, seed):
    looks_of_this_run = set()
    looks_of_kept_runs = []
    run_in_full = cli._run_in_full
    keep = Replayer.keep

    def watched_run(arguments):
        looks_of_this_run.clear()
        with watching_for_looks(looks_of_this_run):
            return run_in_full(arguments)

    def watched_keep(replayer, code):
        if replayer._recording.is_replayable:
            looks_of_kept_runs.append(set(looks_of_this_run))
        keep(replayer, code)

    monkeypatch.setattr(cli, "_run_in_full", watched_run)
    monkeypatch.setattr(Replayer, "keep", watched_keep)
    for tree, command, options in runs_in_a_history(repo, random.Random(seed), COMMANDS, steps=12):
        run_cached(tree, *command, **options)
    assert len(looks_of_kept_runs) >= 20
    assert set().union(*looks_of_kept_runs) == set()
