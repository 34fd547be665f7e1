"""What version 0.1.0 promised still holds: its API, flags, JSON, exit codes, hook ids and stored files.

The data is what that release really did, as scripts/record-release stored it. Additions are allowed.
"""

import json
import shutil
import subprocess
import sys

import contract
import pytest
import yaml
from support import CHECKOUT, FEEDBACK, STATE, Repo, entry

import feedback_hooks

RELEASE_COMMIT = "71d14c1f896548ff4a69566a26890460fc346d33"


def recorded(name):
    return json.loads((CHECKOUT / f"tests/data/release-0.1.0/{name}.json").read_bytes())


EXPORTS = recorded("exports")
COMMANDS = recorded("commands")
FUNCTIONS = recorded("functions")
FLAGS = recorded("flags")
HOOKS = recorded("hooks")


def losses(old, new, place="result"):
    """What `old` has and `new` lacks or has changed. A new key or list item is no loss."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, item in old.items():
            if key in new:
                yield from losses(item, new[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list):
        for item in old:
            if not any(is_kept(item, candidate) for candidate in new):
                yield f"{place} lacks {item}"
    elif old != new:
        yield f"{place} was {old!r}, and is {new!r}"


def is_kept(old, new):
    return not list(losses(old, new))


@pytest.fixture(scope="module")
def stored_repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("release")
    contract.restore_repository(root, recorded("files"))
    return root


@pytest.fixture
def upgraded(stored_repository, tmp_path):
    """A repository that the release filled, with its hooks installed."""
    return Repo(shutil.copytree(stored_repository, tmp_path.resolve() / "work"))


def test_the_comparison_finds_each_kind_of_loss():
    old = {"gone": 1, "changed": 1, "list": [{"a": 1}, {"a": 2}]}
    new = {"added": 1, "changed": 2, "list": [{"a": 1, "b": 1}]}
    assert list(losses(old, new)) == [
        "result.gone is gone",
        "result.changed was 1, and is 2",
        "result.list lacks {'a': 2}",
    ]


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_keeps_its_parameters_and_members(name):
    assert name in feedback_hooks.__all__
    assert list(losses(EXPORTS[name], contract.describe_export(name), name)) == []


@pytest.mark.parametrize("name", EXPORTS)
def test_a_new_parameter_is_optional(name):
    for parameter, described in contract.describe_export(name)["parameters"].items():
        if parameter not in EXPORTS[name]["parameters"] and not described["kind"].startswith("VAR_"):
            assert "optional" in described, parameter


@pytest.mark.parametrize(("name", "arguments"), contract.FUNCTION_CALLS, ids=list(FUNCTIONS))
def test_a_function_keeps_its_result(upgraded, name, arguments):
    result = getattr(feedback_hooks, name)(root=upgraded.root, **arguments)
    assert list(losses(FUNCTIONS[name], contract.fixed_part(contract.describe_result(result)))) == []


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags(folder, command):
    assert set(FLAGS[command]) <= set(contract.flags_in(folder.ok(*command.split(), "--help").out))


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_keeps_its_exit_code_and_its_json(upgraded, line):
    code, result = upgraded.json(*line.split())
    assert code == COMMANDS[line]["exit_code"]
    assert list(losses(COMMANDS[line]["json"], contract.fixed_part(result))) == []


def test_each_hook_id_keeps_its_stages():
    manifest = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_bytes())
    assert list(losses(HOOKS, {hook["id"]: hook["stages"] for hook in manifest})) == []


@pytest.mark.usefixtures("unmeasured")
def test_the_hook_scripts_of_the_release_still_refuse_inject_and_stop_a_push(upgraded):
    upgraded.add_remote()
    assert "Unprocessed human feedback" in upgraded.git("push", "origin", "main", check=False).said

    upgraded.append(FEEDBACK, entry(4, impact="HUGE"))
    assert "[bad-field]" in upgraded.git("commit", "-am", "Bad", check=False).said

    upgraded.git("checkout", FEEDBACK)
    upgraded.commit()
    assert "ISSUE-003: FEEDBACK-003 - Unprocessed" in upgraded.read(STATE)


@pytest.fixture
def run_release(tmp_path):
    """A function that runs the release's command, from this repository's history."""
    archive = subprocess.run(["git", "archive", RELEASE_COMMIT], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    source = tmp_path / "release"
    source.mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=source, check=True)
    for name in ("hooks", "schemas"):
        shutil.move(source / name, source / "feedback_hooks")

    def run(repo, *arguments):
        return repo.shell(sys.executable, "-m", "feedback_hooks", *arguments, env={"PYTHONPATH": str(source)})

    return run


@pytest.mark.slow
@pytest.mark.usefixtures("unmeasured")
def test_the_release_reads_a_channel_that_this_version_wrote(folder, run_release):
    assert "0.1.0" in run_release(folder, "--version").out
    folder.git("init", "-q")
    folder.commit()
    folder.ok("say", "Leave the billing tables\n\n- [ ] even this one", "--impact", "blocker", "--to", "all")
    folder.ok("say", "Why two queues?")
    folder.as_agent().ok("say", "The tests are slow")
    folder.ok("say", "Never mind")
    folder.ok("amend", "1", "And the invoices.")
    folder.as_agent().ok("resolve", "2", "One is for retries.")
    folder.ok("accept", "2")
    folder.ok("withdraw", "4")
    folder.ok("ack")
    folder.ok("say", "One more")

    assert run_release(folder, "validate", "--format", "json").data["errors"] == []
    entries = run_release(folder, "status", "--all", "--format", "json").data["entries"]
    assert sorted(row["id"] for row in entries) == [f"FEEDBACK-00{number}" for number in range(1, 6)]
