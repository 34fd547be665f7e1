"""Importing one turn after another."""

import json

import pytest
from support import FEEDBACK, STATE, report

STUCK = [{"severity": "must_fix", "description": "Tests fail", "missing_criteria": ["Add tests"]}]


def import_turn(repo, turn, issues=STUCK, task="TASK_1", **more):
    path = repo.write(f"runs/{task}/coach_turn_{turn}.json", report(turn, issues, task, **more))
    return repo.ok("--format", "json", "coach", "import", path).data


def open_ids(repo):
    return [row["id"] for row in repo.data("status")["entries"] if row["open"]]


@pytest.mark.parametrize("steps", [[], ["inject"], ["inject", "ack"]], ids=["written", "injected", "archived"])
def test_a_later_turn_resolves_the_earlier_ones_of_its_own_task(repo, steps):
    import_turn(repo, 1)
    import_turn(repo, 1, task="TASK_2")
    for step in steps:
        repo.ok(step)
    assert import_turn(repo, 2)["resolved"] == ["FEEDBACK-001"]
    assert import_turn(repo, 3, [], decision="approve")["resolved"] == ["FEEDBACK-003"]
    assert open_ids(repo) == ["FEEDBACK-002"]
    assert repo.problems() == []


def test_an_earlier_turn_resolves_no_later_one(repo):
    import_turn(repo, 2)
    assert import_turn(repo, 1)["resolved"] == []


def test_a_stall_is_one_blocker_and_one_notification_until_a_person_settles_it(repo):
    repo.git("config", "feedback-hooks.notify", "cat >> ../events")
    agent = repo.as_agent()
    added = [import_turn(agent, turn)["id"] for turn in (1, 2, 3, 3, 4)]
    assert added == ["FEEDBACK-001", "FEEDBACK-002", "FEEDBACK-003", None, None]
    (notification,) = map(json.loads, repo.read("../events").splitlines())
    assert (notification["event"], notification["id"]) == ("stall", "FEEDBACK-003")
    assert "Add tests" in notification["message"]
    assert [(item["kind"], item["id"]) for item in repo.data("inbox")["items"]] == [("stall", "FEEDBACK-003")]

    import_turn(agent, 5, [], decision="approve")
    assert open_ids(repo) == ["FEEDBACK-003"]


def test_an_entry_that_a_person_took_over_or_reopened_stays_open(repo):
    import_turn(repo, 1)
    repo.ok("inject")
    repo.replace(STATE, "Owner: agent", "Owner: human")
    import_turn(repo, 2, rationale="Other", issues=[])
    repo.ok("resolve", "2", "Done")
    repo.ok("reopen", "2", "Not quite")
    assert import_turn(repo, 3, [], decision="approve")["resolved"] == []


def test_a_deferred_turn_is_neither_an_approval_nor_a_stall(repo):
    import_turn(repo, 1)
    for turn in (2, 3, 4):
        imported = import_turn(repo, turn, [], decision="deferred")
    assert (imported["id"], imported["resolved"]) == (None, [])
    (task,) = repo.ok("--format", "json", "coach", "stall", "runs").data["tasks"]
    assert not task["approved"]
    assert "deferred" in repo.ok("coach", "stall", "runs").out
    assert repo.ok("coach", "text", "runs/TASK_1/coach_turn_4.json").out.startswith("Deferred")


@pytest.mark.slow
def test_a_formatter_hides_no_earlier_import(repo):
    task = "_a rather long task's name, which has to be wrapped somewhere_"
    import_turn(repo, 1, task=task)
    repo.shell("mdformat", "--wrap", "40", FEEDBACK)
    assert import_turn(repo, 1, task=task)["id"] is None
    assert import_turn(repo, 2, task=task)["resolved"] == ["FEEDBACK-001"]


def test_a_stall_is_known_by_its_issue_alone(repo):
    for turn in (1, 2, 3):
        import_turn(repo, turn)
    repo.ok("inject")
    (repo.root / FEEDBACK).unlink()
    assert "stall" in [item["kind"] for item in repo.data("inbox")["items"]]


def test_a_report_takes_no_number_that_is_in_force_from_another_tree(repo):
    tree = repo.add_tree("agent-1").as_agent()
    repo.add_injected("Keep off billing", "blocker")
    assert import_turn(tree, 1)["id"] == "FEEDBACK-002"


def test_two_trees_give_one_report_the_same_number(repo):
    tree = repo.add_tree("agent-1")
    assert import_turn(repo, 1)["id"] == import_turn(tree, 1)["id"]


def test_a_turn_that_a_later_one_replaced_waits_for_nobody(repo):
    for turn in (1, 2):
        import_turn(repo.as_agent(), turn)
    assert [row["waiting_for"] for row in repo.data("status")["entries"] if not row["open"]] == [[]]
