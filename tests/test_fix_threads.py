"""Conflicts within an issue, which `fix` settles from the entry's thread."""

import pytest
from fix_support import conflicted_paths, deliver, merge, on_branch, rebase, rows
from support import HISTORY, STATE, STATE_TEXT


@pytest.fixture
def clones(repo):
    """Two clones of one entry. They share no local store, so neither has seen what the other does next."""
    deliver(repo, "Shared")
    return repo, repo.clone("other")


def pull(repo, other):
    repo.commit()
    other.commit()
    repo.git("fetch", "-q", other.root, "main:other")
    merge(repo, "other")


def test_a_reopen_wins_over_a_resolve_that_had_not_seen_it(clones):
    repo, other = clones
    repo.as_agent().ok("resolve", "1", "Done")
    other.ok("reopen", "1", "Not yet")
    pull(repo, other)
    assert rows(repo)["Shared"].issue_status == "OPEN"
    assert repo.problems() == []


def test_a_resolve_wins_over_a_status_that_was_set_by_hand(clones):
    repo, other = clones
    repo.replace(STATE, "Status: OPEN", "Status: BLOCKED")
    other.as_agent().ok("resolve", "1", "Done")
    pull(repo, other)
    assert rows(repo)["Shared"].issue_status == "RESOLVED"


@pytest.mark.parametrize("command", ["amend", "reply", pytest.param("reopen", marks=pytest.mark.slow)])
def test_the_words_that_both_sides_added_stay(clones, command):
    repo, other = clones
    repo.ok(command, "1", "Ours\nin two lines")
    other.ok(command, "1", "Theirs\nin two lines")
    pull(repo, other)
    assert [repo.read(STATE).count(words) for words in ("Ours", "Theirs", "in two lines")] == [1, 1, 2]


@pytest.mark.slow
@pytest.mark.parametrize("other_command", [("amend", "1", "--impact", "MINOR"), ("accept", "1"), ("resolve", "1", "x")])
def test_the_last_amend_gives_the_impact(clones, other_command):
    repo, other = clones
    other.ok(*other_command)
    repo.ok("amend", "1", "--impact", "BLOCKER")
    pull(repo, other)
    row = rows(repo)["Shared"]
    assert (row.impact, row.issue_status) == ("BLOCKER", "OPEN")
    assert repo.problems() == []


@pytest.mark.slow
def test_an_issue_that_one_side_deleted_and_the_other_reopened_stays(clones):
    repo, other = clones
    repo.as_agent().ok("resolve", "1", "Done")
    repo.write(STATE, STATE_TEXT)
    other.ok("reopen", "1", "Not yet")
    pull(repo, other)
    assert "Not yet" in repo.read(STATE)


def test_replies_do_not_decide_between_two_statuses(clones):
    repo, other = clones
    repo.as_agent().ok("reply", "1", "Looking")
    repo.replace(STATE, "Status: OPEN", "Status: BLOCKED")
    repo.commit()
    other.replace(STATE, "Status: OPEN", "Status: IN_PROGRESS")
    other.commit()
    repo.git("pull", "--no-rebase", other.root, check=False)
    assert [code for code, _ in repo.problems("fix")] == ["conflict"]
    assert conflicted_paths(repo) == [STATE]


@pytest.mark.slow
def test_a_rebase_of_a_resolve_onto_a_withdrawal(repo):
    deliver(repo, "Shared")
    with on_branch(repo, "topic"):
        repo.replace(STATE, "Status: OPEN", "Status: IN_PROGRESS")
        repo.commit()
        repo.as_agent().ok("resolve", "1", "Done")
    repo.ok("withdraw", "1", "Never mind")
    repo.commit()
    rebase(repo, "topic")
    assert rows(repo)["Shared"].issue_status == "RESOLVED"


def finished_issues(repo):
    return repo.read(HISTORY).partition("## Finished issues")[2].partition("## Feedback archive")[0]


@pytest.mark.parametrize("has_history", [False, True])
def test_issues_that_the_sides_accepted_under_one_id_are_both_kept(clones, has_history):
    repo, other = clones
    if has_history:
        repo.ok("accept", "1")
        repo.commit()
        other.git("pull", "-q")
    for clone, title in ((repo, "Ours"), (other, "Theirs")):
        deliver(clone, title)
        clone.ok("accept", "2")
    pull(repo, other)
    assert "ISSUE-002: FEEDBACK-002 - Ours\n" in finished_issues(repo)
    assert "ISSUE-003: FEEDBACK-003 - Theirs\n" in finished_issues(repo)
    assert finished_issues(repo).count("  - Proposed action: Mend it.\n") == 2 + has_history
    assert repo.read(HISTORY).count("## ") == 2


@pytest.mark.parametrize("words", [("Same", "Same"), ("Ours", "Theirs")])
def test_both_sides_accept_one_entry(clones, words):
    for clone, text in zip(clones, words, strict=True):
        clone.ok("reply", "1", text)
        clone.ok("accept", "1")
    repo, other = clones
    pull(repo, other)
    assert [finished_issues(repo).count(text) for text in words] == [1, 1]
    assert repo.read(HISTORY).count("-> ISSUE-001") == 1
    assert "Shared" not in repo.read(STATE)


def test_an_archive_on_one_side_and_an_accept_on_the_other(clones):
    repo, other = clones
    deliver(repo, "Ours")
    repo.ok("ack")
    deliver(other, "Theirs")
    other.ok("accept", "2")
    pull(repo, other)
    assert "ISSUE-003: FEEDBACK-003 - Theirs\n" in finished_issues(repo)
    assert repo.read(HISTORY).partition("## Feedback archive")[2].count(" -> ") == 3
