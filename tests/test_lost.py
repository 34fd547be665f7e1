"""Feedback is open until something says that it is settled. Absence never does."""

import pytest
from support import FEEDBACK, HISTORY, SETTINGS, STATE, STATE_TEXT, entry
from thread_support import add_blocker, codes, inbox, items, open_titles, row, set_status, words_of


@pytest.fixture
def injected(repo):
    repo.write(FEEDBACK, entry(1, "Keep off billing", "BLOCKER"))
    repo.ok("inject")
    repo.commit()
    return repo


@pytest.mark.parametrize("is_archived", [False, True])
def test_an_overwritten_issue_is_lost_and_stays_open(injected, is_archived):
    if is_archived:
        injected.ok("ack")
    injected.write(STATE, STATE_TEXT)
    injected.commit()
    assert row(injected)["stage"] == "lost"
    assert row(injected)["open"] is True
    assert words_of(injected, "Keep off billing")["Description"] == "About Keep off billing."
    assert injected.data("next")["recommended_role"] == "issues_triage"
    assert codes(injected) == ["lost-issue"]
    assert inbox(injected) == [("lost", "FEEDBACK-001", "main")]


def test_a_lost_issue_fails_the_check(injected):
    injected.write(STATE, STATE_TEXT)
    assert injected.run("next", "--fail-on", "issues").code == 1


def test_a_mention_in_state_md_settles_nothing(injected):
    injected.write(STATE, STATE_TEXT + "\nWorking on ISSUE-001 today.\n")
    assert row(injected)["open"] is True
    assert codes(injected) == ["lost-issue"]


def test_an_issue_that_went_to_history_is_not_lost(injected):
    injected.write(STATE, STATE_TEXT)
    injected.write(HISTORY, "## Resolved\n\n- ISSUE-001: done\n")
    assert row(injected)["stage"] == "resolved"


def test_an_issue_that_its_thread_settles_is_not_lost(injected):
    injected.write(STATE, STATE_TEXT)
    injected.as_agent().ok("resolve", "1", "Done")
    assert row(injected)["stage"] == "resolved"
    assert codes(injected) == []


def test_an_issue_that_was_committed_as_settled_is_not_lost_even_in_a_new_clone(injected):
    set_status(injected, "RESOLVED")
    injected.commit()
    injected.write(STATE, STATE_TEXT)
    injected.commit()
    injected.append(STATE, "- More.\n")
    injected.commit()
    assert codes(injected.clone("clone")) == []


def test_it_is_the_last_sight_of_the_issue_that_counts(injected):
    set_status(injected, "RESOLVED")
    injected.commit()
    injected.ok("status")
    set_status(injected, "OPEN", old="RESOLVED")
    injected.commit()
    injected.ok("status")
    injected.write(STATE, STATE_TEXT)
    assert row(injected)["stage"] == "lost"


@pytest.mark.parametrize("command", [["status"], ["next"], ["validate"], ["brief"]])
def test_an_issue_that_a_command_saw_settled_is_not_lost(injected, command):
    set_status(injected, "DONE")
    injected.ok(*command)
    injected.write(STATE, STATE_TEXT)
    assert row(injected)["stage"] == "resolved"


def test_a_record_from_an_earlier_release_stays_finished(repo):
    repo.write(
        HISTORY, "## Feedback archive\n\n- 2026-01-01 FEEDBACK-001 -> ISSUE-001: Old (Type: bug, Impact: BLOCKER)\n"
    )
    assert row(repo)["stage"] == "archived"
    assert row(repo)["open"] is False


def test_ack_does_not_call_unsettled_what_a_thread_has_settled(injected):
    injected.write(STATE, STATE_TEXT)
    injected.ok("withdraw", "1")
    injected.ok("ack")
    assert "unsettled" not in injected.read(HISTORY)


def test_an_issue_is_listed_where_feedback_md_is_absent(injected):
    clone = injected.clone("clone")
    clone.git("rm", "-q", FEEDBACK)
    clone.commit()
    assert row(clone)["stage"] == "injected"


@pytest.mark.parametrize("take_away", [["stash", "-q"], ["reset", "-q", "--hard"], ["checkout", "--", "."]])
@pytest.mark.parametrize("command", ["inject", "add"])
def test_an_entry_that_no_commit_had_is_lost_and_changes_no_exit_code(repo, take_away, command):
    repo.write(SETTINGS, "guard = true\n")
    repo.commit()
    if command == "inject":
        repo.add_injected("Use Postgres")
    else:
        repo.add("Use Postgres")
    repo.git(*take_away)
    assert row(repo)["stage"] == "lost"
    assert open_titles(repo) == ["Use Postgres"]
    assert codes(repo) == ["lost-entry"]
    assert inbox(repo) == [("lost", "FEEDBACK-001", "main")]
    assert repo.run("ci", "--strict", "--fail-on", "issues,stop").code == 0


def test_a_popped_stash_ends_the_loss(repo):
    repo.add_injected("Use Postgres")
    repo.git("stash", "-q")
    assert row(repo)["stage"] == "lost"
    repo.git("stash", "pop", "-q")
    assert row(repo)["stage"] == "injected"


def test_it_is_lost_only_in_the_tree_where_it_was_written(repo):
    tree = repo.add_tree("agent-1")
    repo.add_injected("Use Postgres")
    repo.git("stash", "-q")
    assert items(tree) == {}
    assert inbox(tree) == [("lost", "FEEDBACK-001", "main")]


def test_withdraw_is_the_way_out(repo):
    add_blocker(repo)
    repo.git("reset", "-q", "--hard")
    repo.ok("withdraw", "1")
    assert open_titles(repo) == []
    assert codes(repo) == []


def test_an_entry_that_another_branch_has_is_not_lost(repo):
    repo.git("switch", "-qc", "topic")
    repo.add_injected("Use Postgres")
    repo.commit()
    repo.git("switch", "-q", "main")
    assert items(repo) == {}
    assert codes(repo) == []


def test_an_entry_that_was_settled_and_then_deleted_is_not_lost(repo):
    repo.git("switch", "-qc", "topic")
    repo.add_injected("Use Postgres")
    set_status(repo, "RESOLVED")
    repo.ok("status")
    repo.git("reset", "-q", "--hard")
    assert open_titles(repo) == []


@pytest.mark.parametrize("impact", ["major", "blocker"])
def test_an_entry_that_an_agents_revert_takes_away_is_lost(repo, impact):
    repo.ok("install")
    repo.add_injected("Use Postgres", impact)
    agent = repo.as_agent()
    agent.git("commit", "-qam", "Work")
    agent.git("revert", "--no-edit", "HEAD")
    assert row(repo)["stage"] == "lost"
    assert inbox(repo) == [("lost", "FEEDBACK-001", "main")]
    repo.ok("reopen", "1", "It is still wanted")
    assert row(repo)["stage"] == "injected"


def test_a_person_may_revert_their_own_entry(repo):
    repo.ok("install")
    repo.add_injected("Use Postgres")
    repo.git("commit", "-qam", "Add feedback")
    repo.git("revert", "--no-edit", "HEAD")
    repo.as_agent().git("commit", "-q", "--allow-empty", "-m", "Work")
    assert open_titles(repo) == []


def test_an_agent_may_delete_a_finished_entry(repo):
    repo.ok("install")
    repo.add_injected("Use Postgres")
    set_status(repo, "RESOLVED")
    repo.commit()
    repo.write(FEEDBACK, "")
    repo.write(STATE, STATE_TEXT)
    repo.as_agent().git("commit", "-qam", "Tidy")
    assert open_titles(repo) == []


def test_fix_puts_back_a_persons_event_with_its_effect(repo):
    repo.write(SETTINGS, "guard = true\n")
    repo.add_injected("Use Postgres")
    repo.commit()
    repo.ok("withdraw", "1")
    repo.git("reset", "-q", "--hard")
    repo.ok("fix")
    repo.git("commit", "-qam", "Fix")
    assert repo.problems("ci", "--base", "HEAD~1") == []


@pytest.mark.parametrize(
    ("history", "is_open"),
    [
        ("- Started work on ISSUE-001", True),
        ("Still to do: ISSUE-001 is not done.", True),
        ("- ISSUE-007: It is like ISSUE-001", True),
        ("- 2026-01-29 \N{EM DASH} ISSUE-001: Moved the tables", False),
        ("- [x] **ISSUE-001**: Moved the tables", False),
        ("- Fixed ISSUE-001 with a view", False),
        ("## Resolved issues\n\n- The tables, as ISSUE-001 asked", False),
    ],
)
def test_a_mention_in_the_history_is_not_a_move_there(injected, history, is_open):
    injected.write(STATE, STATE_TEXT)
    injected.write(HISTORY, f"# HISTORY\n\n{history}\n")
    assert row(injected)["open"] is is_open
    assert (codes(injected) == ["lost-issue"]) is is_open


def test_status_lines_that_disagree_settle_nothing(injected):
    injected.replace(STATE, "  - Status: OPEN\n", "  - Status: RESOLVED\n  - Status: OPEN\n")
    assert row(injected)["open"] is True
    assert codes(injected) == ["unreadable-issue"]


def test_fix_leaves_an_empty_checkbox_with_its_one_error(repo):
    repo.write(FEEDBACK, "- [ ] \n")
    assert codes(repo, "fix") == ["missing-id"]
    assert repo.read(FEEDBACK) == "- [ ] \n"
