"""Tickets, blanks and receipts, those that version 0.1.0 wrote included."""

import json

import pytest
from support import CHECKOUT, GATES, RECORD

import feedback_hooks

STORED_BY_THE_RELEASE = json.loads((CHECKOUT / "tests/data/gates_of_0.1.0.json").read_bytes())
STORE = ".vibe/plan/.feedback-hooks"
REVIEW = f"{GATES}/full_review_questions.yaml"


def restore(folder, scenario):
    for path, text in STORED_BY_THE_RELEASE[scenario].items():
        folder.write(path, text)


def test_the_releases_templates_have_no_diagnostic_and_no_comment_of_a_persons(folder):
    restore(folder, "open")
    gates = feedback_hooks.list_gates(folder.root)
    assert [(gate.state, gate.diagnostics, gate.comments) for gate in gates] == [("open", [], [])] * 7


def test_the_releases_gate_is_resumed_with_its_token(folder):
    restore(folder, "open")
    before = folder.snapshot()
    opened = feedback_hooks.open_gate("review_questions", questions=["Why?"], root=folder.root)
    assert opened.resumed
    assert opened.token == json.loads(folder.read(f"{STORE}/full_review_questions.yaml.ticket"))["token"]
    assert folder.snapshot() == before


def test_the_releases_gate_is_answered_and_closed(folder):
    restore(folder, "open")
    folder.ok("answer", "3_testing", "--set", "thoughts=Fine")
    assert folder.problems("gate", "close", "3_testing.yaml") == []
    assert json.loads(folder.read(f"{STORE}/3_testing.yaml.receipt"))["version"] == 1


@pytest.mark.parametrize("scenario", ["killed while closing", "closed"])
def test_the_releases_receipt_gives_its_answer_and_nothing_is_recorded_twice(folder, scenario):
    restore(folder, scenario)
    gate = feedback_hooks.close_gate(folder.root / REVIEW, root=folder.root)
    assert gate.data["questions"] == [{"question": "Why?", "answer": "Because"}]
    assert gate.questions == ["Why?"]
    assert [warning.code for warning in gate.diagnostics] == ["spelling"]
    assert gate == feedback_hooks.wait_for_gate(folder.root / REVIEW, root=folder.root)
    assert not folder.exists(REVIEW)
    assert folder.read(RECORD).count(": answered") == 1
    assert folder.read(".vibe/plan/plan.md").count("total_questions") == 1


@pytest.mark.parametrize("damage", ["", "[1]", '{"token": "a"}', '{"version": "x"}'])
def test_a_damaged_ticket_is_replaced(folder, damage):
    restore(folder, "open")
    folder.write(f"{STORE}/plan_gate.yaml.ticket", damage)
    assert folder.data("gate", "open", "plan", "--item", "1")["resumed"]


def test_a_later_versions_ticket_is_left_alone(folder):
    restore(folder, "open")
    folder.write(f"{STORE}/plan_gate.yaml.ticket", {"version": 2})
    assert folder.problems("gate", "open", "plan", "--item", "1") == [("unreadable", 1)]
    assert json.loads(folder.read(f"{STORE}/plan_gate.yaml.ticket")) == {"version": 2}
