import pytest
from support import FEEDBACK, GATES, STATE, entry
from thread_support import add_blocker, codes, inbox, say, set_status

DECISION = "- [ ] ISSUE-050: Which queue?\n  - Impact: MINOR\n  - Status: DECISION_REQUIRED\n"


@pytest.fixture
def tree(repo):
    return repo.add_tree("agent-1").as_agent()


def commands(repo):
    return [item["command"].removeprefix("feedback-hooks ") for item in repo.data("inbox")["items"]]


def test_what_only_awaits_an_agent_is_not_listed(repo):
    add_blocker(repo)
    assert inbox(repo) == []


def test_a_reply_leaves_once_the_person_has_been_shown_it(repo, tree):
    add_blocker(repo)
    tree.ok("reply", "1", "Noted")
    assert repo.data("inbox")["items"][0]["text"] == "Noted"
    tree.ok("show", "1")
    assert commands(repo) == ["show 1"]
    repo.ok("show", "1")
    assert inbox(repo) == []
    tree.ok("reply", "1", "One more thing")
    assert inbox(repo) == [("reply", "FEEDBACK-001", "agent-1")]
    repo.ok("reply", "1", "Fine")
    assert inbox(repo) == []


@pytest.mark.parametrize("command", [["accept", "1"], ["reopen", "1", "No"], ["withdraw", "1"]])
def test_a_resolution_stays_until_the_person_deals_with_it(repo, tree, command):
    add_blocker(repo)
    tree.ok("reply", "1", "On it")
    tree.ok("resolve", "1", "Done")
    repo.ok("show", "1")
    assert commands(repo) == ["accept 1"]
    repo.ok(*command)
    assert inbox(repo) == []


def test_an_issue_that_was_settled_by_hand_is_shown_as_having_no_evidence(repo):
    repo.add_injected("Use Postgres")
    repo.commit()
    set_status(repo.add_tree("agent-1"), "RESOLVED")
    assert inbox(repo) == [("resolution", "FEEDBACK-001", "agent-1")]
    assert "no evidence" in repo.data("inbox")["items"][0]["text"]


def test_an_answer_outlasts_archiving(repo):
    repo.add_injected("Use Postgres")
    repo.as_agent().ok("resolve", "1", "Done")
    repo.ok("ack")
    repo.write(STATE, "## Active issues\n")
    repo.commit()
    assert inbox(repo) == [("resolution", "FEEDBACK-001", "main")]


def test_an_answer_outlasts_its_work_tree_and_its_entry(repo, tree):
    tree.write(FEEDBACK, entry(1, "Written there"))
    tree.ok("resolve", "1", "Done")
    repo.git("worktree", "remove", "--force", tree.root)
    assert inbox(repo) == [("resolution", "FEEDBACK-001", "agent-1")]
    assert repo.data("show", "1")["entry"]["title"] == "Written there"
    repo.ok("accept", "1")
    assert inbox(repo) == []


def test_fetched_branches_count_only_with_remote_and_local_ones_always(repo):
    add_blocker(repo)
    repo.commit()
    clone = repo.clone("clone")
    clone.git("switch", "-qc", "cloud")
    clone.as_agent().ok("resolve", "1", "Done")
    clone.commit()
    repo.git("fetch", "-q", clone.root, "cloud:refs/remotes/origin/cloud")
    assert inbox(repo) == []
    assert repo.data("show", "1")["events"] == []
    assert inbox(repo, "--remote") == [("resolution", "FEEDBACK-001", "cloud")]
    assert repo.data("show", "1", "--remote")["events"][0]["merged"] is False
    repo.git("branch", "-q", "cloud", "origin/cloud")
    assert inbox(repo) == [("resolution", "FEEDBACK-001", "cloud")]


@pytest.mark.parametrize("command", [["accept", "1"], ["reopen", "1", "No"]])
def test_a_resolution_on_a_fetched_branch_can_be_dealt_with(repo, command):
    clone = repo.clone("clone")
    clone.add_injected("Said there")
    clone.as_agent().ok("resolve", "1", "Done")
    clone.commit()
    repo.git("fetch", "-q", clone.root, "main:refs/remotes/origin/cloud")
    repo.ok(*command)
    assert inbox(repo, "--remote") == []


def test_an_entry_for_a_tree_that_has_gone(repo, tree):
    say(repo, "For you", "--to", "agent-1")
    repo.git("worktree", "remove", tree.root)
    assert inbox(repo) == [("gone", "FEEDBACK-001", "agent-1")]
    assert commands(repo) == ["withdraw 1"]


def test_an_entry_that_went_with_its_tree(repo):
    tree = repo.add_tree("agent-1")
    say(tree, "Said there")
    repo.git("worktree", "remove", "--force", tree.root)
    assert inbox(repo) == [("gone", "FEEDBACK-001", "agent-1")]
    assert repo.data("show", "agent-1:1")["fields"] == {"Description": "Said there"}


def test_a_decision_on_an_entry_is_given_with_reply(repo):
    repo.add_injected("Use a queue")
    set_status(repo, "DECISION_REQUIRED")
    assert commands(repo) == ['reply 1 "..."']
    repo.ok("reply", "1", "Redis")
    assert inbox(repo) == []


def test_a_decision_on_an_agents_own_issue_is_listed_once(repo, tree):
    repo.replace(STATE, "- None.\n", DECISION)
    repo.commit()
    tree.git("merge", "-q", "main")
    assert inbox(repo) == [("decision", "ISSUE-050", "main")]
    assert codes(repo, "reply", "ISSUE-050", "Redis") == ["unknown-id"]


def test_an_entry_that_a_person_owns(repo):
    repo.add("Rotate the key", "MAJOR", None, "--owner", "human")
    assert commands(repo) == ['resolve 1 "..."']
    repo.ok("resolve", "1", "Rotated")
    assert inbox(repo) == []


def test_gates_of_every_tree(repo, tree):
    tree.ok("gate", "open", "audit_questions", "--question", "Which queue?")
    repo.write(f"{GATES}/plan_gate.yaml", "done: true\n")
    assert commands(repo) == ["answer agent-1:audit_questions"]
    assert "Which queue?" in repo.data("inbox")["items"][0]["text"]


def test_worst_then_oldest_first(repo, tree):
    repo.add_injected("Minor", "minor", to="all")
    add_blocker(repo, "First")
    add_blocker(repo, "Second")
    for number in (1, 3, 2):
        tree.ok("resolve", number, "Done")
    assert commands(repo) == ["accept 3", "accept 2", "accept 1"]
