"""The Python API, as an orchestrator would use it."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import FEEDBACK, GATES, eventually, report

import feedback_hooks as hooks

FIELDS = {"type": "bug", "description": "a", "expected": "b", "action": "c"}


def test_the_channel_from_init_to_ack(folder, monkeypatch, capsys):
    assert len(hooks.init(folder.root)) == 2
    monkeypatch.chdir(folder.root / ".vibe")
    assert hooks.add_entry(None, "Title", impact="minor", owner="human", **FIELDS) == "FEEDBACK-001"
    assert hooks.validate(paths=["FEEDBACK.md"], strict=True).ok
    assert hooks.next_step().exit_code == 1
    assert hooks.next_step(min_impact="MAJOR").exit_code == 0
    assert hooks.inject().injected == [hooks.Delivery("FEEDBACK-001", "ISSUE-001", "Title", "MINOR")]
    assert hooks.ack(dry_run=True).files == [".vibe/HISTORY.md", FEEDBACK]
    assert hooks.fix() == hooks.FixResult()
    assert capsys.readouterr() == ("", "")


def test_an_error_carries_its_diagnostics_across_processes(folder):
    with pytest.raises(hooks.InvalidInputError, match="Impact cannot be") as caught:
        hooks.add_entry(folder.root, "Title", impact="huge", **FIELDS)
    assert "[bad-field]" in repr(pickle.loads(pickle.dumps(caught.value)).diagnostics)
    with pytest.raises(hooks.InvalidInputError):
        hooks.fix(folder.root, keep="both")


def test_gates_from_threads(folder):
    path = folder.root / GATES / "3_logging.yaml"
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(hooks.ask_gate, "logging", id=3, root=folder.root, timeout=60)
        eventually(path.exists)
        assert [gate.state for gate in hooks.list_gates(folder.root)] == ["open"]
        waited = pool.submit(hooks.wait_for_gate, path, timeout=60)
        path.write_text("thoughts: Here\ndone: true\n")
        for future in (asked, waited):
            assert future.result().data == {"thoughts": "Here", "done": True}
    assert hooks.close_gate(path).done


def test_a_report_is_checked_when_it_is_read(folder):
    assert hooks.read_report(folder.write("r.json", report()))["turn"] == 1
    with pytest.raises(hooks.InvalidInputError, match="`turn`"):
        hooks.feedback_signature(folder.write("r.json", report(turn=-1)))


def test_a_lone_string_is_a_list_of_one(channel):
    asked = hooks.open_gate("audit_questions", questions="Why?", root=channel.root)
    assert hooks.read_gate(asked.path, root=channel.root).data["questions"] == [{"question": "Why?", "answer": ""}]
    planned = hooks.open_gate("plan", items="12", root=channel.root)
    assert list(hooks.read_gate(planned.path, root=channel.root).data["prompt_feedback"]) == ["12"]
    assert hooks.validate(channel.root, planned.path).files == [planned.path]
    assert hooks.next_step(channel.root, fail_on="gates").exit_code == 1
