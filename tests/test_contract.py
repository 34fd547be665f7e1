"""What each release promised still holds: its API, flags, JSON, exit codes, hook ids and stored files.

The data is what the releases really did, as scripts/record-release stored it. Additions are allowed.
"""

import json

import contract
import pytest
import yaml
from support import CHECKOUT, FEEDBACK, STATE, Repo, entry

import feedback_hooks

RELEASES = ["0.1.0", "0.2.0"]


def recorded(release, name):
    return json.loads((CHECKOUT / f"tests/data/release-{release}/{name}.json").read_bytes())


def each_recorded(name):
    """Run a test for each row of a table, in each release."""
    rows = [(release, key, value) for release in RELEASES for key, value in recorded(release, name).items()]
    return pytest.mark.parametrize(("release", "name", "old"), rows, ids=[f"{row[0]} {row[1]}" for row in rows])


def losses(old, new, place="result"):
    """What `old` has and `new` lacks or has changed. A new key or list item is no loss, unless the list was empty."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, item in old.items():
            if key in new:
                yield from losses(item, new[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is gone"
    elif old and isinstance(old, list) and isinstance(new, list):
        for item in old:
            if not any(is_kept(item, candidate) for candidate in new):
                yield f"{place} lacks {item}"
    elif old != new:
        yield f"{place} was {old!r}, and is {new!r}"


def is_kept(old, new):
    return not list(losses(old, new))


@pytest.fixture
def upgraded(release, folder):
    """A repository that the release filled, with its hooks installed."""
    contract.restore_repository(folder.root, recorded(release, "files"))
    folder.as_agent().ok("brief")  # Only a tree that has had an agent is waited for.
    return folder


@pytest.fixture
def clone(folder):
    """A clone in which 0.2.0 left threads, a local store, two sessions and every client's config."""
    contract.restore_clone(folder.root, recorded("0.2.0", "clone"))
    return folder


@pytest.fixture
def linked_tree(clone):
    return Repo(clone.root / contract.LINKED_TREE).as_agent()


def test_the_comparison_finds_each_kind_of_loss():
    old = {"gone": 1, "changed": 1, "list": [{"a": 1}, {"a": 2}], "empty": []}
    new = {"added": 1, "changed": 2, "list": [{"a": 1, "b": 1}], "empty": [1]}
    assert list(losses(old, new)) == [
        "result.gone is gone",
        "result.changed was 1, and is 2",
        "result.list lacks {'a': 2}",
        "result.empty was [], and is [1]",
    ]


@each_recorded("exports")
def test_an_export_keeps_its_parameters_and_members(release, name, old):
    assert name in feedback_hooks.__all__
    new = contract.describe_export(name)
    assert list(losses(old["parameters"], new["parameters"], name)) == []
    for part in old.keys() & {"members", "bases"}:
        assert set(old[part]) <= set(new[part])
    for parameter, described in new["parameters"].items():
        if parameter not in old["parameters"] and not described["kind"].startswith("VAR_"):
            assert "optional" in described, parameter


@each_recorded("functions")
def test_a_function_keeps_its_result(upgraded, name, old):
    result = getattr(feedback_hooks, name)(root=upgraded.root, **dict(contract.FUNCTION_CALLS)[name])
    assert list(losses(old, contract.fixed_part(contract.describe_result(result)))) == []


@each_recorded("flags")
def test_a_command_keeps_its_flags(folder, release, name, old):
    assert set(old) <= set(contract.flags_in(folder.ok(*name.split(), "--help").out))


@each_recorded("commands")
def test_a_command_keeps_its_exit_code_and_its_json(upgraded, name, old):
    code, result = upgraded.json(*name.split())
    assert code == old["exit_code"]
    assert list(losses(old["json"], contract.fixed_part(result))) == []


@each_recorded("hooks")
def test_a_hook_id_keeps_its_stages(release, name, old):
    manifest = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_bytes())
    assert list(losses({name: old}, {hook["id"]: hook["stages"] for hook in manifest})) == []


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.usefixtures("unmeasured")
def test_the_hook_scripts_of_a_release_still_refuse_inject_and_stop_a_push(upgraded):
    upgraded.add_remote()
    assert "Unprocessed human feedback" in upgraded.git("push", "origin", "main", check=False).said
    upgraded.append(FEEDBACK, entry(4, impact="HUGE"))
    assert "[bad-field]" in upgraded.git("commit", "-am", "Bad", check=False).said
    upgraded.git("checkout", FEEDBACK)
    upgraded.commit()
    assert "ISSUE-003: FEEDBACK-003 - Unprocessed" in upgraded.read(STATE)


@pytest.mark.parametrize(("line", "old"), recorded("0.2.0", "threads").items(), ids=contract.THREAD_COMMAND_LINES)
def test_a_command_on_stored_threads_keeps_its_exit_code_and_its_json(clone, line, old):
    code, result = clone.json(*line.split())
    assert code == old["exit_code"]
    assert list(losses(old["json"], contract.fixed_part(result, contract.FREE_THREAD_KEYS))) == []


@pytest.mark.parametrize(
    ("line", "stored_words"),
    [
        ("show 1", ["Keep the zebra", "It is understood"]),
        ("show 2", ["It is amended", "Only in the store"]),
        ("show 3", ["3 passed"]),
        ("show 5", ["An uncommitted remark"]),
        ("show 6", ["Never mind"]),
        ("inbox", ["Which port?", "It is understood", "Mended in a1", "An uncommitted remark"]),
    ],
)
def test_every_stored_word_is_shown(clone, line, stored_words):
    shown = clone.ok(*line.split()).out
    assert [words for words in stored_words if words not in shown] == []


def test_fix_puts_back_an_entry_that_only_the_store_has(clone):
    clone.ok("fix")
    assert "FEEDBACK-005: An uncommitted remark" in clone.read(FEEDBACK)
    assert "FEEDBACK-005 - An uncommitted remark" in clone.read(STATE)


def test_a_stored_session_is_not_told_again_and_can_resolve_what_it_was_given(linked_tree):
    event = {"hook_event_name": "PreToolUse", "session_id": "on-a1"}
    assert linked_tree.ok("agent-hook", "--client", "claude", stdin=event).out == ""
    assert "Keep the zebra" in linked_tree.ok("agent-hook", "--client", "claude", stdin=event | {"session_id": "b"}).out
    assert linked_tree.data("resolve", "1", "Done")["open"] is False


def test_a_stored_question_is_resumed_and_answered(clone, linked_tree):
    asked = linked_tree.data("ask", "Which port?")
    assert asked["resumed"]
    clone.ok("reply", asked["id"], "8080")
    assert linked_tree.data("ask", "Which port?")["answer"] == "8080"


def test_the_stored_configs_of_the_clients_are_still_set_up(clone):
    clients = clone.data("doctor")["clients"]
    assert [client["client"] for client in clients if client["configured"]] == [
        "claude",
        "codex",
        "gemini",
        "copilot",
        "cursor",
    ]
