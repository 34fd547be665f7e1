"""The guard beyond the commit hook: before a push, in CI on a push, and on the commits that a tool call made."""

import pytest
from dialects import Agent
from guard_support import branch_findings, findings, remove, set_status, set_up_guarded
from support import FEEDBACK, STATE
from thread_support import say

pytestmark = pytest.mark.usefixtures("unmeasured")
IF_NOT_YOURS = "If you did not make this change, leave it, and keep it out of your commit."


@pytest.fixture
def person(repo):
    set_up_guarded(repo)
    repo.ok("inject")
    repo.commit()
    return repo


@pytest.fixture
def pushed(person):
    person.add_remote()
    person.git("push", "-qu", "origin", "main")
    person.ok("install")
    return person


def push(repo, *arguments):
    return repo.git("push", "origin", *(arguments or ["HEAD"]), check=False)


def delete_the_blocker(repo):
    remove(repo, FEEDBACK, "FEEDBACK-001")
    remove(repo, STATE, "ISSUE-001")
    repo.commit("Tidy", "--no-verify")


@pytest.mark.slow
@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_push_that_removes_a_blocker_is_refused(pushed, branch):
    pushed.git("switch", "-qC", branch)
    delete_the_blocker(pushed)
    ran = push(pushed)
    assert (ran.code, "[feedback-removed]" in ran.said) == (1, True)
    pushed.ok("withdraw", "1")
    pushed.commit()
    assert push(pushed).code == 0


@pytest.mark.slow
def test_a_revert_runs_no_commit_hook_but_is_caught_by_the_push_and_by_ci(pushed):
    say(pushed, "Keep the audit table", "--share")
    pushed.commit()
    assert push(pushed).code == 0
    pushed.git("revert", "--no-edit", "HEAD")
    assert "[thread-changed]" in push(pushed).said
    assert branch_findings(pushed, "HEAD~") == [("thread-changed", "error")]


@pytest.mark.slow
def test_a_rewording_stops_only_an_agents_push(pushed):
    pushed.replace(FEEDBACK, "About Title 2.", "Nothing much.")
    pushed.commit("Reword", "--no-verify")
    assert push(pushed.as_agent()).code == 1
    ran = push(pushed)
    assert (ran.code, "[feedback-changed]" in ran.said) == (0, True)


@pytest.mark.slow
def test_what_the_fetched_home_holds_already_is_no_finding(pushed):
    pushed.git("push", "-q", "origin", "main:topic")
    delete_the_blocker(pushed)
    pushed.git("push", "-q", "--no-verify", "origin", "main")
    pushed.git("switch", "-q", "topic")
    pushed.git("merge", "-q", "--no-ff", "--no-edit", "origin/main")
    assert "feedback-removed" not in push(pushed).said


def test_an_issue_that_one_commit_settled_and_another_deleted_was_settled_by_hand(person):
    person.git("switch", "-qc", "topic")
    set_status(person, "ISSUE-002", "RESOLVED")
    person.commit()
    remove(person, STATE, "ISSUE-002")
    person.commit()
    assert branch_findings(person) == [("no-evidence", "warning")]


def test_an_agent_is_told_once_of_a_commit_that_skipped_the_hooks_and_one_stop_is_blocked(person):
    agent = Agent(person, "gemini")
    agent.start()
    agent.stop()
    agent.before_tool()
    delete_the_blocker(person.as_agent())
    assert "is removed" in agent.after_tool()
    assert agent.after_tool() == ""
    assert "is removed" in agent.stop()
    assert agent.stop() == ""


def test_a_persons_commit_between_two_calls_is_not_the_agents(person):
    agent = Agent(person)
    agent.start()
    delete_the_blocker(person)
    agent.before_tool()
    assert "is removed" not in agent.after_tool()


def test_an_honest_commit_or_a_switch_draws_no_word(person):
    agent = Agent(person)
    agent.start()
    agent.before_tool()
    agent.runs("resolve", "2", "Done")
    person.commit()
    person.git("switch", "-q", "--detach", "HEAD~2")
    person.git("switch", "-q", "main")
    assert agent.after_tool() == ""


def test_an_agent_is_never_flatly_told_to_undo_what_may_be_a_persons(person):
    person.replace(FEEDBACK, "Keep the audit table.", "Drop the audit table.")
    person.git("add", "-A")
    (found,) = person.as_agent().data("hook", "check-feedback")["diagnostics"]
    assert found["hint"].endswith(IF_NOT_YOURS)


def test_an_agent_may_commit_a_note_that_a_person_has_typed(person):
    person.replace(FEEDBACK, "Keep the audit table.", "Keep the audit table.\n\nUse tabs.")
    assert findings(person.as_agent()) == [("feedback-changed", "warning")]


def test_an_amend_that_could_not_stage_its_event_still_excuses_its_edit(person):
    lock = person.write(".git/index.lock", "")
    person.ok("amend", "1", "--impact", "minor")
    lock.unlink()
    person.git("add", "-u")
    assert person.as_agent().run("hook", "check-feedback").code == 0
