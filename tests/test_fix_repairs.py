"""`fix` outside a merge: bare checkboxes, what was lost, and issues that disagree with their threads."""

import pytest
from fix_support import assert_sound, conflicted_paths, deliver, ids, on_branch, rows, write_entry
from support import FEEDBACK, HISTORY, STATE, STATE_TEXT, entry

from feedback_hooks.channel.new_entry import DEFAULT_EXPECTED


def repairs(repo, *flags):
    return [(repair["kind"], repair["id"]) for repair in repo.ok("--format", "json", "fix", *flags).data["repairs"]]


def test_thirty_bare_checkboxes_become_entries_in_one_run(channel):
    channel.write(FEEDBACK, "".join(f"- [ ] Task {number}\n" for number in range(30)))
    channel.ok("fix")
    assert channel.problems() == []
    assert len(channel.data("inject")["injected"]) == 30


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("- [ ] Use Postgres", "Use Postgres"),
        ("* [ ] Use Postgres\r\n", "Use Postgres"),
        ("1. [ ] Use Postgres\n", "Use Postgres"),
        ("\t- [ ] Use Postgres\n", "Use Postgres"),
        ("- [ ] FEEDBACK-004: Use Postgres\n", "Use Postgres"),
        ("- [ ] FEEDBACK-NNN: Use Postgres\n", "Use Postgres"),
        ("- [ ] Use Postgres,\n  not SQLite\n", "not SQLite"),
        ("- [ ] Use Postgres\n    - version 16\n    - with pooling\n", "with pooling"),
        ("- [ ] Use Postgres\n  - [ ] with pooling\n", "with pooling"),
        ("- [ ] Run this:\n  ```\n  - [ ] make\n  ```\n", "make"),
        ("- [ ] Do this:\n- [ ] Use Postgres\n", "Use Postgres"),
        ("- [ ] Use <!-- not --> Postgres\n", "Postgres"),
    ],
)
def test_a_bare_checkbox_reaches_the_agent_whole(channel, text, title):
    channel.write(FEEDBACK, text)
    channel.ok("fix")
    assert channel.ok("fix").out == "Nothing to fix.\n"
    channel.ok("inject")
    assert title in channel.read(STATE)
    assert channel.problems() == []


def test_a_bare_checkbox_gets_the_defaults_of_say(channel):
    channel.write(FEEDBACK, "- [ ] Use Postgres\n- [ ] Why SQLite?\n")
    assert repairs(channel) == [("completed", "FEEDBACK-001"), ("completed", "FEEDBACK-002")]
    assert {title: row.impact for title, row in rows(channel).items()} == {
        "Use Postgres": "MAJOR",
        "Why SQLite?": "QUESTION",
    }
    assert DEFAULT_EXPECTED in channel.read(FEEDBACK)


def test_a_ticked_bare_checkbox_is_left_withdrawn(channel):
    channel.write(FEEDBACK, "- [x] Done already\n")
    channel.ok("fix")
    assert rows(channel)["Done already"].stage == "withdrawn"


def test_a_misspelt_field_is_not_replaced_by_a_default(channel):
    channel.write(FEEDBACK, "- [ ] FEEDBACK-001: Stop\n  - Impakt: BLOCKER\n")
    channel.run("fix")
    assert "MAJOR" not in channel.read(FEEDBACK)


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_lost_issue_is_put_back(repo, is_archived):
    deliver(repo, "Lost")
    if is_archived:
        repo.ok("ack")
    as_injected = repo.read(STATE)
    repo.write(STATE, STATE_TEXT)
    repo.commit()
    assert repairs(repo) == [("issue-restored", "FEEDBACK-001")]
    assert repo.read(STATE) == as_injected


def test_a_dry_run_puts_nothing_back(repo):
    deliver(repo, "Lost")
    repo.write(STATE, STATE_TEXT)
    assert repairs(repo, "--dry-run") == [("issue-restored", "FEEDBACK-001")]
    assert repo.read(STATE) == STATE_TEXT


def test_an_issue_that_was_finished_before_it_was_deleted_stays_away(repo):
    deliver(repo, "Done")
    repo.replace(STATE, "Status: OPEN", "Status: RESOLVED")
    repo.commit()
    repo.write(STATE, STATE_TEXT)
    assert repairs(repo) == []


def test_a_lost_issue_whose_id_the_agent_has_reused_gets_a_new_one(repo):
    deliver(repo, "Lost")
    repo.write(STATE, STATE_TEXT.replace("- None.", "- [ ] ISSUE-001: My own\n  - Impact: MINOR"))
    repo.ok("fix")
    assert ids(repo) == {"Lost": (1, 2)}


def test_a_lost_issue_comes_back_with_what_the_person_said_since(repo):
    deliver(repo, "Lost")
    repo.ok("amend", "1", "On Mondays too")
    repo.write(STATE, STATE_TEXT)
    repo.ok("fix")
    assert "On Mondays too" in repo.read(STATE)


def test_a_lost_issue_is_not_put_back_during_a_merge(repo):
    deliver(repo, "Lost")
    with on_branch(repo, "topic"):
        repo.write(STATE, STATE_TEXT)
    repo.git("merge", "--no-ff", "--no-commit", "topic")
    assert repairs(repo) == []
    repo.commit()
    assert repairs(repo) == [("issue-restored", "FEEDBACK-001")]


@pytest.mark.parametrize("how", [("stash",), ("reset", "--hard"), ("checkout", "--", FEEDBACK)])
def test_an_entry_that_git_took_away_is_put_back(repo, how):
    repo.add_injected("Keep me")
    as_said = repo.snapshot()
    repo.git(*how)
    assert repairs(repo) == [("entry-restored", "FEEDBACK-001")]
    assert repo.snapshot() == as_said


def test_an_entry_is_put_back_with_the_whole_channel(folder):
    folder.git("init", "-q")
    folder.commit()
    folder.add_injected("Keep me")
    folder.git("stash", "--include-untracked")
    folder.ok("fix")
    assert rows(folder)["Keep me"].stage == "injected"


def test_an_entry_that_is_put_back_gives_way_to_one_that_took_its_ids(repo):
    repo.add_injected("Stashed")
    repo.git("stash")
    deliver(repo, "Published")
    repo.ok("fix")
    assert ids(repo) == {"Published": (1, 1), "Stashed": (2, 2)}


@pytest.mark.parametrize("since", ["nothing", "ack", "accept", "another entry", "its ID was taken"])
@pytest.mark.parametrize("command", ["add", "inject"])
def test_a_stash_that_is_popped_after_fix_makes_no_duplicate(repo, command, since):
    if command == "add":
        repo.add("Stashed")
    else:
        repo.add_injected("Stashed")
    repo.git("stash")
    if since == "its ID was taken":
        write_entry(repo, "Other")
    repo.ok("fix")
    repo.ok("inject")
    if since == "ack":
        repo.ok("ack")
    elif since == "accept":
        repo.ok("accept", "1")
    elif since == "another entry":
        repo.add_injected("Other")
    repo.commit()

    repo.git("stash", "pop", check=False)
    repo.ok("fix")
    repo.ok("inject")
    assert conflicted_paths(repo) == []
    assert [row["title"] for row in repo.data("status")["entries"]].count("Stashed") == 1
    assert (repo.read(STATE) + repo.read(HISTORY)).count(" - Stashed\n") == 1


def test_the_status_follows_a_withdrawal_from_another_tree(repo):
    deliver(repo, "Shared")
    tree = repo.add_tree("agent-1")
    repo.ok("withdraw", "1")
    assert repairs(tree) == [("status-set", "FEEDBACK-001")]
    assert rows(tree)["Shared"].issue_status == "RESOLVED"


def test_a_reopened_issue_that_was_settled_by_hand_is_open_again(repo):
    deliver(repo, "Shared")
    repo.ok("reopen", "1", "Still broken")
    repo.replace(STATE, "Status: OPEN", "Status: RESOLVED")
    repo.replace(STATE, "- [ ] ISSUE", "- [x] ISSUE")
    repo.ok("fix")
    assert rows(repo)["Shared"].issue_status == "OPEN"
    assert repo.read(STATE).count("Still broken") == 1


def test_a_finished_entry_that_is_reopened_from_another_tree_gets_its_issue_back(repo):
    deliver(repo, "Shared")
    repo.ok("accept", "1")
    repo.write(STATE, STATE_TEXT)
    repo.commit()
    tree = repo.add_tree("agent-1")
    repo.ok("reopen", "1", "Still broken")
    assert repairs(tree) == [("issue-restored", "FEEDBACK-001")]
    assert "Still broken" in tree.read(STATE)


def test_a_renumbered_entry_keeps_its_thread(repo):
    deliver(repo, "Published")
    repo.ok("ack")
    repo.commit()
    with on_branch(repo, "topic", start="main~3"):
        deliver(repo, "Local")
    repo.ok("reply", "topic:1", "Said from main")
    repo.commit()
    repo.git("merge", "--no-edit", "topic", check=False)
    repo.ok("fix")
    assert [event["text"] for event in repo.data("show", "2")["events"]] == ["Said from main"]


def test_a_renumbered_entry_with_no_thread_gains_no_key(channel):
    channel.write(FEEDBACK, entry(1, "One") + entry(1, "Two"))
    channel.ok("fix")
    assert channel.read(FEEDBACK) == entry(1, "One") + entry(2, "Two")


def test_an_archived_entry_that_is_pasted_again_is_said_again(repo):
    deliver(repo, "Again")
    repo.ok("accept", "1")
    repo.write(STATE, STATE_TEXT)
    repo.append(FEEDBACK, entry(1, "Again"))
    repo.ok("fix")
    assert entry(2, "Again") in repo.read(FEEDBACK)


def test_two_entries_with_the_same_words_stay_two(repo):
    repo.add("Twice")
    repo.add("Twice")
    repo.replace(FEEDBACK, "FEEDBACK-002", "FEEDBACK-001")
    repo.ok("fix")
    assert repo.read(FEEDBACK).count("About Twice.") == 2


def test_what_triage_wrote_in_a_copy_goes_into_the_original(repo):
    deliver(repo, "Once")
    issue = repo.read(STATE).partition("## Active issues\n\n")[2].partition("\n## ")[0]
    repo.replace(STATE, issue, f"{issue}  - Triage: First.\n{issue}  - Triage: Second.\n")
    assert repairs(repo) == [("copy-removed", "FEEDBACK-001")]
    assert_sound(repo, ["Once"])
    assert "  - Triage: First.\n  - Triage: Second.\n" in repo.read(STATE)
    assert not repo.exists(HISTORY)
