"""What a hook loads. Most of its time goes on imports, so each addition here is a choice."""

import json
import sys

import pytest
from support import FEEDBACK, STATE

SCRIPT = """
import sys
before = set(sys.modules)
from feedback_hooks.cli import main
assert main() == 0
print("\\n", *sys.modules.keys() - before)
"""
COMMANDS = ["next", "validate", "hook pre-commit", "hook post-commit", "hook check-all", "agent-hook --client claude"]
FAST_PATH = {
    "feedback_hooks",
    "feedback_hooks.cli",
    "feedback_hooks.repo",
    "feedback_hooks.repo.cache",
    "feedback_hooks.repo.git_process",
    "feedback_hooks.repo.probes",
    "feedback_hooks.repo.recording",
    "feedback_hooks.repo.replay",
    "feedback_hooks.repo.tool_calls",
    "feedback_hooks.schemas",
}
SLOW_FOR_A_REPLAY = {"argparse", "pathlib", "subprocess", "typing"}
LIBRARIES = {"charset_normalizer", "git", "jsonschema", "junitparser", "questionary", "rich", "yaml"}
NOT_FOR_A_COMMIT = {"actions", "agents", "installation", "merge"}
SLOW_FOR_A_COMMIT = {"dataclasses", "inspect", "logging", "subprocess", "tempfile"}


@pytest.fixture
def in_use(repo):
    """The guard is on, a BLOCKER has an answer, and the agent's session has been briefed."""
    repo.ok("setup", "--client", "claude")
    repo.ok("say", "Do not touch the billing tables", "--impact", "blocker")
    repo.as_agent().ok("reply", "1", "Noted")
    repo.commit()
    modules_loaded_by(repo, "agent-hook --client claude")
    return repo


def modules_loaded_by(repo, command):
    event = json.dumps({"hook_event_name": "PostToolBatch", "session_id": "one"})
    ran = repo.shell(sys.executable, "-c", SCRIPT, *command.split(), stdin=event)
    return set(ran.out.splitlines()[-1].split())


def our_modules(loaded):
    return {name for name in loaded if name.partition(".")[0] == "feedback_hooks"}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_run_loads_no_library_and_a_replay_only_the_fast_path(in_use, command):
    in_use.append(FEEDBACK, "\n<!-- A change -->\n")
    in_use.git("add", FEEDBACK)
    in_full = modules_loaded_by(in_use, command)
    assert "feedback_hooks.channel.scanner" in in_full
    assert in_full & LIBRARIES == set()

    replayed = modules_loaded_by(in_use, command)
    assert our_modules(replayed) == FAST_PATH
    assert replayed & SLOW_FOR_A_REPLAY == set()


def test_a_commit_that_changes_the_state_loads_only_what_it_runs(in_use):
    in_use.append(STATE, "\nStep 1 is done.\n")
    in_use.git("add", STATE)
    loaded = modules_loaded_by(in_use, "hook pre-commit")
    assert {name.split(".")[1] for name in our_modules(loaded) if "." in name} & NOT_FOR_A_COMMIT == set()
    assert loaded & (LIBRARIES | SLOW_FOR_A_COMMIT) == set()
    assert "feedback_hooks.reports.guard" not in loaded
