"""An entry that reaches a branch twice, by a squash merge or a cherry-pick and then by a rebase, stays one."""

import re

import pytest
from fix_support import assert_sound, deliver, ids, merge, on_branch, rebase, rows, write_entry
from support import FEEDBACK, HISTORY, STATE, STATE_TEXT, entry


def squash(repo, branch):
    repo.git("merge", "--squash", branch, check=False)
    repo.ok("fix")
    repo.commit(f"Squash {branch}")


def cherry_pick(repo, commit):
    repo.git("cherry-pick", commit, check=False)
    repo.ok("fix")
    repo.commit(f"Pick {commit}")


def add_topic(repo, has_key):
    """The entry takes the number that `main` is about to take."""
    if has_key:
        repo.append(FEEDBACK, "\n" + entry(1, "Topic", more="  - Owner: agent <!-- key: 0123abcd -->\n"))
    else:
        write_entry(repo, "Topic")
    repo.commit("Add")
    repo.ok("inject")


def rebase_and_fix(repo, branch):
    rebase(repo, branch)
    repo.ok("fix")
    repo.ok("inject")


@pytest.mark.parametrize("has_key", [False, True])
@pytest.mark.parametrize("acks", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_rebase_after_a_squash_merge_with_a_renumbering(repo, acks, has_key):
    with on_branch(repo, "topic"):
        add_topic(repo, has_key)
    deliver(repo, "Main")
    squash(repo, "topic")
    if acks:
        repo.ok("ack")
        repo.commit()
    rebase_and_fix(repo, "topic")
    assert_sound(repo, ["Main", "Topic"])
    assert ids(repo) == {"Main": (1, 1), "Topic": (2, 2)}


@pytest.mark.slow
@pytest.mark.parametrize("has_key", [False, True])
@pytest.mark.parametrize("then", ["nothing", "inject", "ack", "say"])
def test_a_rebase_after_a_cherry_pick_with_a_renumbering(repo, then, has_key):
    with on_branch(repo, "topic"):
        add_topic(repo, has_key)
    deliver(repo, "Main")
    cherry_pick(repo, "topic~")
    titles = ["Main", "Topic"]
    if then != "nothing":
        repo.ok("inject")
    if then == "ack":
        repo.ok("ack")
    if then == "say":
        deliver(repo, "Later")
        titles.append("Later")
    repo.commit()
    rebase_and_fix(repo, "topic")
    assert_sound(repo, titles)
    assert ids(repo)["Topic"] == (2, 2)


@pytest.mark.slow
@pytest.mark.parametrize("how", [rebase, merge])
def test_the_triage_and_the_thread_of_the_copy_survive(repo, how):
    with on_branch(repo, "topic"):
        deliver(repo, "Topic")
    deliver(repo, "Main")
    squash(repo, "topic")
    repo.ok("ack")
    repo.commit()
    repo.git("checkout", "-q", "topic")
    repo.replace(STATE, "Status: OPEN", "Status: IN_PROGRESS")
    repo.as_agent().ok("reply", "1", "On it")
    repo.commit()
    repo.git("checkout", "-q", "main")

    how(repo, "topic")
    repo.ok("fix")
    assert_sound(repo, ["Main", "Topic"])
    assert rows(repo)["Topic"].issue_status == "IN_PROGRESS"
    assert [event["text"] for event in repo.data("show", "2")["events"]] == ["On it"]


@pytest.mark.slow
@pytest.mark.parametrize("how", [rebase, merge])
def test_a_copy_is_known_although_an_id_in_its_text_was_renumbered(repo, how):
    with on_branch(repo, "topic"):
        repo.write(FEEDBACK, entry(1, "First") + entry(2, "Second", description="About Second. See FEEDBACK-001."))
        repo.ok("inject")
    repo.write(FEEDBACK, entry(1, "One") + entry(2, "Two"))
    repo.ok("inject")
    repo.commit()
    squash(repo, "topic")
    how(repo, "topic")
    assert_sound(repo, ["One", "Two", "First", "Second"])


def test_a_cherry_pick_does_not_bring_what_its_branch_did_before(repo):
    deliver(repo, "Shared")
    with on_branch(repo, "topic"):
        repo.ok("ack")
        repo.write(STATE, STATE_TEXT)
        repo.commit()
        write_entry(repo, "Topic")
    cherry_pick(repo, "topic")
    assert_sound(repo, ["Shared", "Topic"])
    assert rows(repo)["Shared"].issue_status == "OPEN"


def test_an_issue_that_one_side_put_back_survives_a_merge(repo):
    deliver(repo, "Lost")
    repo.write(STATE, STATE_TEXT)
    repo.commit()
    with on_branch(repo, "topic"):
        repo.ok("fix")
    deliver(repo, "Main")
    merge(repo, "topic")
    assert rows(repo)["Lost"].issue_status == "OPEN"


def test_a_renumbered_entry_keeps_its_key_when_its_issue_is_lost(repo):
    with on_branch(repo, "topic"):
        deliver(repo, "Topic")
        (key,) = re.findall(r"\(Key (\w+)\)", repo.read(STATE))
    deliver(repo, "Main")
    squash(repo, "topic")
    repo.write(STATE, STATE_TEXT)
    repo.ok("fix")
    assert f"(Key {key})" in repo.read(STATE).partition("FEEDBACK-002 - Topic")[2]


def test_a_copy_is_known_by_its_key_although_its_old_id_is_free(repo):
    with on_branch(repo, "topic"):
        write_entry(repo, "Topic")
    write_entry(repo, "Main")
    repo.commit()
    squash(repo, "topic")
    repo.replace(FEEDBACK, entry(1, "Main"), entry(1, "Topic"))
    repo.ok("fix")
    assert_sound(repo, ["Topic"])


@pytest.mark.slow
@pytest.mark.parametrize("command", [("amend", "2", "--impact", "BLOCKER"), ("accept", "2")])
def test_a_rebase_after_the_squashed_entry_has_moved_on(repo, command):
    with on_branch(repo, "topic"):
        deliver(repo, "Topic")
    deliver(repo, "Main")
    squash(repo, "topic")
    repo.ok(*command)
    repo.commit()
    rebase_and_fix(repo, "topic")
    assert ids(repo) == {"Main": (1, 1), "Topic": (2, 2)}
    assert (repo.read(STATE) + repo.read(HISTORY)).count(" - Topic\n") == 1


@pytest.mark.parametrize("more_words", ["", "  - Triage: In the copy.\n"])
def test_the_finished_issue_of_a_copy_gives_up_its_ids(repo, more_words):
    deliver(repo, "Once")
    repo.ok("accept", "1")
    issue, record = re.findall(r"(?m)^- .*\n(?:  .*\n)+", repo.read(HISTORY))
    repo.replace(HISTORY, issue, issue + issue.replace("-001", "-007") + more_words)
    repo.append(HISTORY, record.replace("-001", "-007"))
    repo.ok("fix")
    assert "-007" not in repo.read(HISTORY)
    assert repo.read(HISTORY).count(issue) == 1 + bool(more_words)
    assert more_words in repo.read(HISTORY)


def test_a_cherry_pick_brings_no_issue_without_its_entry(repo):
    with on_branch(repo, "topic"):
        write_entry(repo, "Left behind")
        repo.commit()
        write_entry(repo, "Picked")
        repo.ok("inject")
    cherry_pick(repo, "topic")
    assert_sound(repo, ["Picked"])


def test_a_rebase_does_not_raise_an_entry_again_that_was_squashed_and_accepted(repo):
    with on_branch(repo, "topic"):
        write_entry(repo, "Topic")
        repo.commit("Add", "--date=2020-01-01T00:00:00")
        repo.write("code.py", "")
    squash(repo, "topic")
    repo.ok("inject")
    repo.ok("accept", "1")
    repo.commit()
    rebase(repo, "topic")
    assert "Topic" in repo.read(FEEDBACK)
    repo.ok("fix")
    assert ids(repo) == {"Topic": (1, 1)}
    assert "Topic" not in repo.read(FEEDBACK)


@pytest.mark.parametrize("is_committed", [False, True])
def test_an_entry_that_is_typed_again_after_it_was_accepted_is_no_copy(repo, is_committed):
    write_entry(repo, "Again")
    repo.commit("Add", "--date=2020-01-01T00:00:00")
    repo.ok("inject")
    repo.commit("Inject", "--date=2020-01-02T00:00:00")
    repo.ok("accept", "1")
    repo.commit("Accept", "--date=2020-01-03T00:00:00")
    repo.append(FEEDBACK, entry(1, "Again"))
    if is_committed:
        repo.commit()
    repo.ok("fix")
    assert entry(2, "Again") in repo.read(FEEDBACK)
