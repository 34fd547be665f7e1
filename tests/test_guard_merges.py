"""What a merge, a squash, a pick or a rebase brings is no finding. What it drops is."""

import pytest
from guard_support import branch_findings, findings, remove, set_status, set_up_guarded, staged_findings
from support import FEEDBACK, STATE, entry

pytestmark = pytest.mark.slow

REMOVED = ("feedback-removed", "error")


@pytest.fixture
def person(repo):
    set_up_guarded(repo)
    repo.ok("inject")
    repo.commit()
    repo.git("branch", "topic")
    return repo


@pytest.fixture
def agent(person):
    return person.as_agent()


def edit_by_hand(person):
    """All that a person may do with only a warning."""
    set_status(person, "ISSUE-001", "RESOLVED")
    remove(person, FEEDBACK, "FEEDBACK-002")
    remove(person, STATE, "ISSUE-002")
    person.replace(FEEDBACK, "Keep the audit table.", "Drop the audit table.")
    person.replace(FEEDBACK, "About Title 3.", "About something else.")
    person.commit("Edit by hand")


def add_on_both_sides(person):
    """Each side has a FEEDBACK-004 and an ISSUE-004 of its own. It ends on `topic`."""
    for branch in ("main", "topic"):
        person.git("switch", "-q", branch)
        person.append(FEEDBACK, entry(4, f"On {branch}"))
        person.ok("inject")
        person.commit()


@pytest.mark.parametrize("how", [["--no-ff", "--no-commit"], ["--squash"]], ids=["merge", "squash"])
@pytest.mark.parametrize("edited_side", ["main", "topic"])
def test_a_persons_edits_on_either_side_pass(person, agent, how, edited_side):
    for branch in ("main", "topic"):
        person.git("switch", "-q", branch)
        if branch == edited_side:
            edit_by_hand(person)
        else:
            person.write("code.py", "pass\n")
            person.commit()
    agent.git("merge", *how, "main")
    assert staged_findings(agent) == []


@pytest.mark.parametrize("how", [["--no-ff", "--no-commit"], ["--squash"]], ids=["merge", "squash"])
def test_a_branch_that_settled_an_issue_and_then_deleted_it_may_be_merged(person, agent, how):
    person.git("switch", "-q", "topic")
    set_status(person, "ISSUE-002", "RESOLVED")
    person.commit()
    remove(person, STATE, "ISSUE-002")
    person.commit()
    person.git("switch", "-q", "main")
    agent.git("merge", *how, "topic")
    assert staged_findings(agent) == []


def test_homes_files_may_be_taken_with_no_merge(person, agent):
    edit_by_hand(person)
    agent.git("switch", "-q", "topic")
    agent.git("checkout", "main", "--", ".vibe")
    assert staged_findings(agent) == []
    remove(agent, STATE, "ISSUE-003")
    assert findings(agent) == [REMOVED]


def test_a_careless_edit_during_a_merge_is_refused(person, agent):
    edit_by_hand(person)
    person.add_injected("Use Postgres")
    person.commit()
    agent.git("switch", "-q", "topic")
    agent.git("merge", "--no-ff", "--no-commit", "main")
    remove(agent, STATE, "ISSUE-004")
    assert findings(agent) == [REMOVED]


@pytest.mark.parametrize("operation", [["merge"], ["merge", "--squash"], ["rebase"], ["cherry-pick"]], ids=" ".join)
def test_a_conflict_that_fix_renumbers_passes(person, agent, operation):
    add_on_both_sides(person)
    agent.git(*operation, "main", check=False)
    agent.ok("fix")
    assert staged_findings(agent) == []
    agent.commit()
    assert branch_findings(agent) == []


@pytest.mark.parametrize("side", ["--ours", "--theirs"])
def test_taking_one_side_of_a_conflict_whole_is_refused(person, agent, side):
    add_on_both_sides(person)
    agent.git("merge", "main", check=False)
    agent.git("checkout", side, "--", FEEDBACK, STATE)
    assert findings(agent) == [REMOVED]


def test_a_pick_with_a_conflict_brings_a_persons_edits(person, agent):
    person.write("code.py", "one\n")
    edit_by_hand(person)
    agent.git("switch", "-q", "topic")
    agent.write("code.py", "two\n")
    agent.commit()
    agent.git("cherry-pick", "main", check=False)
    agent.write("code.py", "both\n")
    assert findings(agent) == []


def test_feedback_that_was_squashed_and_then_finished_may_be_merged_back(person, agent):
    person.git("switch", "-q", "topic")
    person.append(FEEDBACK, entry(4))
    person.ok("inject")
    person.commit()
    person.git("switch", "-q", "main")
    person.git("merge", "--squash", "topic")
    set_status(person, "ISSUE-004", "RESOLVED")
    person.ok("ack")
    remove(person, STATE, "ISSUE-004")
    person.commit()
    agent.git("switch", "-q", "topic")
    agent.git("merge", "main", check=False)
    agent.git("checkout", "main", "--", ".vibe")
    assert staged_findings(agent) == []


def test_what_the_base_has_done_since_is_not_the_branchs(person, agent):
    edit_by_hand(person)
    agent.git("switch", "-q", "topic")
    agent.ok("reply", "2", "On it.")
    agent.commit()
    assert branch_findings(agent) == []


def test_a_merge_that_git_commits_by_itself_may_bring_a_persons_edits(person, agent):
    edit_by_hand(person)
    agent.git("switch", "-q", "topic")
    agent.write("code.py", "pass\n")
    agent.commit()
    agent.ok("install")
    assert agent.git("merge", "--no-edit", "main", check=False).code == 0


@pytest.mark.parametrize("strategy", [["-X", "ours"], ["-s", "ours"]])
def test_a_merge_that_git_commits_by_itself_may_not_drop_a_side(person, agent, strategy):
    add_on_both_sides(person)
    agent.ok("install")
    merged = agent.git("merge", *strategy, "--no-edit", "main", check=False)
    assert merged.code == 1
    assert "[feedback-removed]" in merged.said


@pytest.mark.parametrize("operation", ["rebase", "cherry-pick"])
def test_keeping_only_heads_side_of_a_pick_is_refused(person, agent, operation):
    add_on_both_sides(person)
    agent.git(operation, "main", check=False)
    agent.git("checkout", "--ours", ".vibe")
    assert findings(agent) == [REMOVED]
