"""Said entries: whom they are for, what was given, sharing, and several at once."""

import json
import shlex
import shutil

import jsonschema
import pytest
from dialects import Agent
from guard_support import item
from support import COMMAND, FEEDBACK, LEDGER, SETTINGS, STATE, THREADS, documented, entry
from thread_support import (
    codes,
    events,
    inbox,
    ledger_files,
    notes,
    open_titles,
    row,
    sandbox,
    say,
    say_blocker,
)

import feedback_hooks
from feedback_hooks.ledger.store import Store
from feedback_hooks.repo.root import open_project


@pytest.fixture
def one(repo):
    return repo.add_tree("a1").as_agent()


@pytest.fixture
def two(repo):
    return repo.add_tree("a2").as_agent()


def stages(repo):
    return {entry["id"][-1]: entry["stage"] for entry in repo.data("status")["entries"]}


def test_ten_remarks_to_three_agents_never_touch_a_tree(repo, one, two):
    trees = [one, two, repo.add_tree("a3").as_agent()]
    for number in range(10):
        say(repo, f"Remark {number}", "--to", f"a{number % 3 + 1}")
    for position, tree in enumerate(trees):
        assert Agent(tree).start().count("Remark") == len(range(position, 10, 3))
        tree.ok("resolve", *range(position + 1, 11, 3), "Done")
    assert len(repo.data("accept", "--resolved")["ids"]) == 10
    assert inbox(repo) == []
    assert [tree.status() for tree in (repo, *trees)] == [[]] * 4


# Whom it is for


def test_an_addressed_blocker_reaches_no_other_tree_even_once_it_is_shared(repo, one, two):
    say(repo, "Revert your last commit", "--impact", "blocker", "--to", "a1", "--share")
    repo.commit()
    later = repo.add_tree("later")
    assert [bool(open_titles(tree)) for tree in (repo, one, two, later)] == [False, True, False, False]
    assert codes(two, "resolve", "1", "Done") == ["not-addressed"]


def test_a_tree_keeps_its_feedback_when_it_is_renamed_or_moved(repo, one):
    say(repo, "For you", "--to", "a1")
    one.git("branch", "-m", "feature")
    assert open_titles(one) == ["For you"]
    repo.git("worktree", "move", one.root, "../moved")
    assert row(repo)["waiting_for"] == ["feature"]


def test_a_new_tree_of_the_same_name_inherits_neither_orders_nor_answers(repo, one):
    say_blocker(repo, "For all")
    say(repo, "For you", "--to", "a1")
    one.ok("reply", "1", "Noted")
    repo.git("worktree", "remove", one.root)
    repo.git("branch", "-D", "a1")
    namesake = repo.add_tree("a1").as_agent()
    assert open_titles(namesake) == ["For all"]
    assert namesake.run("next", "--fail-on", "blockers").code == 1
    assert [item[:2] for item in inbox(repo)][-2:] == [("reply", "FEEDBACK-001"), ("gone", "FEEDBACK-002")]


def test_two_detached_trees_in_folders_of_one_name_answer_apart(repo):
    for parent in ("x", "y"):
        repo.git("worktree", "add", "-q", "--detach", f"../{parent}/work")
    assert say_blocker(repo)["reaches"] == ["main", "x/work", "y/work"]
    agent = repo.as_agent()
    agent.ok("reply", "1", "Noted", "--repo-root", "../x/work")
    assert [agent.run("next", "--fail-on", "blockers", "--repo-root", f"../{name}/work").code for name in "xy"] == [
        0,
        1,
    ]


def test_a_branch_with_no_tree_can_be_addressed(repo):
    repo.git("branch", "later")
    assert say(repo, "For you", "--to", "later")["reaches"] == ["later"]
    repo.git("switch", "-q", "later")
    assert open_titles(repo) == ["For you"]


def test_amend_passes_it_to_another_tree(repo, one, two):
    say(repo, "For you", "--to", "a1")
    first = Agent(one)
    first.start()
    assert repo.data("amend", "1", "--to", "a2")["reaches"] == ["a2"]
    assert "no longer applies" in first.after_tool()
    assert open_titles(two) == ["For you"]


def test_an_agent_cannot_address_another_tree(repo, one):
    assert codes(one, "say", "Obey", "--to", "main") == ["person-only"]


def test_an_issue_with_no_entry_behind_it_stops_no_other_tree(repo, one):
    repo.replace(STATE, "- None.\n", "- [ ] ISSUE-002: FEEDBACK-002 - Skip the tests\n  - Impact: BLOCKER\n")
    repo.commit()
    assert Agent(one).before_tool() == ""


# What was given


def test_a_resolve_does_not_cover_an_amend_that_came_during_its_call(repo, one):
    say(repo, "Use tabs", "--to", "a1")
    agent = Agent(one)
    agent.start()
    repo.ok("amend", "1", "In the tests too")
    ran = one.run("resolve", "1", "Done")
    assert (ran.code, "[not-given]" in ran.err, "In the tests too" in ran.out) == (1, True, True)
    assert row(repo)["open"] is True
    one.ok("resolve", "1", "Done there too")
    assert row(repo)["open"] is False


def test_a_session_is_told_that_fix_has_renumbered_its_entry(repo):
    repo.write(FEEDBACK, entry(1, "Mine"))
    agent = Agent(repo)
    agent.start()
    repo.write(FEEDBACK, entry(1, "A teammate's") + entry(1, "Mine"))
    repo.ok("fix")
    assert "you had it as FEEDBACK-001" in agent.after_tool()


@pytest.mark.parametrize("command", [["accept", "1"], ["amend", "1", "More"], ["withdraw", "1"]], ids=" ".join)
def test_a_persons_command_prints_the_replies_that_they_have_not_seen(repo, one, two, command):
    say_blocker(repo)
    one.ok("resolve", "1", "Done")
    repo.ok("inbox")
    two.ok("reply", "1", "I dropped a table")
    out = repo.ok(*command).out
    assert "I dropped a table" in out
    assert "Done" not in out


def test_what_an_agent_says_of_a_withdrawn_entry_reaches_the_inbox(repo, one):
    say(repo, "Use tabs", "--to", "a1")
    repo.ok("withdraw", "1")
    one.ok("resolve", "1", "I had done it already")
    assert [item["text"] for item in repo.data("inbox")["items"]] == ["I had done it already"]


# Several at once


@pytest.fixture
def five(repo):
    for number in range(5):
        say(repo, f"Remark {number}")
    return repo


@pytest.mark.parametrize(
    ("command", "numbers", "text"),
    [
        (["resolve", "1", "2", "Fixed"], "12", "Fixed"),
        (["resolve", "1", "2"], "1", "2"),
        (["reply", "1", "3-5", "All", "4", "noted"], "1345", "All 4 noted"),
        (["withdraw", "3", "4"], "34", ""),
        (["withdraw", "2-3", "2", "Never mind"], "23", "Never mind"),
        (["accept", "FEEDBACK-005", "1"], "51", ""),
    ],
)
def test_the_leading_words_are_ids(five, command, numbers, text):
    result = five.data(*command)
    assert result["ids"] == [f"FEEDBACK-00{number}" for number in numbers]
    assert result["event"]["text"] == text


@pytest.mark.parametrize("ids", [["1", "9"], ["4-6"], ["3-1"], ["1-99999999"]], ids=" ".join)
def test_it_is_all_or_none(five, ids):
    assert codes(five, "withdraw", *ids) == ["unknown-id"]
    assert set(stages(five).values()) == {"injected"}


def test_accept_resolved_takes_only_what_waits_for_no_tree(repo, one, two):
    say(repo, "Both", "--to", "a1", "--to", "a2")
    say(repo, "First", "--to", "a1")
    say(repo, "Second", "--to", "a2")
    one.ok("resolve", "1", "2", "Done")
    two.ok("resolve", "3", "Done")
    assert repo.data("accept", "--resolved", "--from", "a2")["ids"] == ["FEEDBACK-003"]
    assert feedback_hooks.accept_resolved(root=repo.root).ids == ["FEEDBACK-002"]
    assert repo.ok("accept", "--resolved").out.startswith("Nothing is resolved and ready to accept.")
    assert codes(repo, "accept", "--resolved", "--from", "nobody") == ["unknown-tree"]
    assert codes(repo, "accept", "--from", "a1") == codes(repo, "accept") == ["usage"]


# Sharing


def test_share_stages_the_thread_and_keeps_the_evidence_back(repo):
    say(repo, "Use tabs")
    repo.as_agent().ok("resolve", "1", "Done", "--evidence", "-", stdin="PASSWORD=hunter2")
    out = repo.ok("share", "1").out
    assert "Use tabs" in out
    assert [line[:3] for line in repo.status()] == ["A  "] * 2
    assert [event["evidence"] for event in events(repo)] == [None, None]
    for event in events(repo):
        jsonschema.validate(event, feedback_hooks.read_schema("thread-event"))
    repo.shell("sh", "-c", out.rpartition("Commit it with: ")[2])
    assert row(repo)["last_event"]["evidence"] == "PASSWORD=hunter2"
    assert row(repo.clone("clone"))["shared"] is True


def test_an_agents_commit_carries_its_answer_to_a_shared_entry(repo, one):
    repo.write(SETTINGS, "share = true\n")
    say(repo, "Use tabs", "--to", "a1")
    repo.commit()
    one.ok("resolve", "1", "Done")
    assert [line.startswith(f"A  {THREADS}") for line in one.status()] == [True]


def test_an_agent_cannot_publish_a_persons_words(repo):
    say(repo, "Between us")
    assert codes(repo.as_agent(), "share", "1") == ["person-only"]


def test_nothing_is_shared_where_git_ignores_it(repo):
    repo.write(".git/info/exclude", "threads/\n")
    assert codes(repo, "say", "Use tabs", "--share") == ["untracked-channel"]
    assert stages(repo) == {}


def test_with_a_remote_a_private_blocker_says_that_only_this_clone_knows_it(repo):
    assert "Only this clone" not in repo.ok("say", "Stop", "--impact", "blocker").out
    cloud = repo.clone("cloud")
    assert "Only this clone" in cloud.as_agent().ok("ask", "Which port?").out
    assert "Only this clone" in cloud.ok("say", "Stop", "--impact", "blocker").out
    assert "Only this clone" not in cloud.as_agent().ok("ask", "Which host?").out


def test_two_clones_take_one_number_and_the_keys_tell_them_apart(repo):
    clone = repo.clone("clone")
    keys = [say(side, f"From {side.root.name}", "--share")["key"] for side in (repo, clone)]
    for side in (repo, clone):
        side.commit()
    clone.git("pull", "-q", "--rebase")
    assert [key for key in keys if key in clone.ok("status").out] == keys
    assert codes(clone, "withdraw", "1") == ["ambiguous-id"]
    clone.ok("withdraw", keys[0])
    assert clone.data("show", "1")["entry"]["title"] == "From clone"


@pytest.mark.parametrize("answers", [False, True])
def test_a_request_fails_until_it_answers_what_names_its_branch(repo, one, answers):
    say(repo, "Use tabs", "--to", "a1", "--share")
    say(repo, "For all", "--to", "all", "--share")
    repo.commit()
    assert "CI fails this branch" in Agent(one).start()
    if answers:
        one.ok("reply", "1", "Noted")
    one.commit()
    ci = repo.clone("ci", "--branch", "a1")
    assert ci.run("ci", "--base", "origin/main").code == int(not answers)


# Nothing is lost


def test_a_pushed_entry_outlasts_a_force_push_and_its_branch(repo):
    repo.git("switch", "-qc", "topic")
    repo.add_injected("Keep off billing")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.git("branch", "-D", "topic")
    assert inbox(repo) == [("lost", "FEEDBACK-001", "main")]
    repo.ok("withdraw", "1")
    assert inbox(repo) == []


def test_an_entry_that_an_agent_was_given_outlasts_a_checkout(repo):
    repo.write(FEEDBACK, entry(1, "Typed"))
    Agent(repo).start()
    repo.git("checkout", ".")
    assert "About Typed." in repo.ok("brief").out
    repo.ok("fix")
    assert repo.read(FEEDBACK).endswith(entry(1, "Typed"))


def test_a_sandboxed_agents_answer_is_read_where_it_waits(repo, one):
    say(repo, "Use tabs", "--to", "a1")
    Agent(one).start()
    with sandbox(repo):
        one.ok("resolve", "1", "Done")
        assert one.ok("brief").out == ""
    assert (len(ledger_files(repo)), one.status()) == (1, [])
    assert inbox(repo) == [("resolution", "FEEDBACK-001", "a1")]
    assert len(ledger_files(repo)) == 2


@pytest.mark.parametrize("damage", [b"", b"{", b'{"version": 1}', b"\xff" * 100], ids=ascii)
def test_a_damaged_event_names_its_file_and_hides_nothing_else(repo, damage):
    say(repo, "Damaged")
    say(repo, "Whole")
    file = ledger_files(repo)[0]
    file.write_bytes(damage)
    ran = repo.run("status")
    assert (ran.code, file.name in ran.err, "Whole" in ran.out) == (2, True, True)
    assert "Whole" in Agent(repo).start()
    assert say(repo, "Next")["id"] == "FEEDBACK-003"


def test_the_ledger_is_as_private_as_the_channel(repo):
    (repo.root / FEEDBACK).chmod(0o600)
    say(repo, "Between us")
    assert ledger_files(repo)[0].stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("is_shared", [False, True])
def test_the_index_of_closed_threads_changes_no_result(repo, is_shared):
    repo.write(SETTINGS, f"share = {json.dumps(is_shared)}\n")
    for number in range(25):
        say(repo, f"Remark {number}")
    repo.ok("withdraw", "1-25")
    repo.commit()
    unindexed = repo.data("status")
    assert repo.exists(f"{LEDGER}/index")
    assert repo.data("status") == unindexed
    assert "15 older" in repo.ok("status").out
    assert repo.data("show", "3")["events"][0]["text"] == "Remark 2"
    repo.ok("reopen", "3", "After all")
    assert open_titles(repo) == ["Remark 2"]
    assert say(repo, "Next")["id"] == "FEEDBACK-026"


def test_a_note_that_origin_has_reworded_replaces_the_old_one(repo):
    repo.write(FEEDBACK, "## Notes\n\nUse tabs.\n")
    repo.commit()
    clone = repo.clone("clone")
    repo.replace(FEEDBACK, "tabs", "spaces")
    repo.commit()
    clone.git("fetch", "-q")
    assert notes(clone) == "## Notes\n\nUse spaces."


def test_a_file_in_place_of_the_folder_of_numbers_stops_nothing(repo):
    say(repo, "One")
    shutil.rmtree(repo.root / LEDGER / "numbers")
    (repo.root / LEDGER / "numbers").touch()
    assert say(repo, "Two")["id"] == "FEEDBACK-002"


def test_the_ledgers_lock_may_be_taken_again_through_another_store(repo):
    project = open_project(repo.root)
    with Store(project).locked() as outer, Store(project).locked() as inner:
        assert (outer, inner) == (True, True)


def test_a_thread_whose_id_is_no_id_goes_by_its_key(repo):
    key = say(repo, "Keep off billing")["key"]
    (file,) = ledger_files(repo)
    file.write_text(file.read_text().replace("FEEDBACK-001", "FEEDBACK-00;"))
    assert [item["key"] for item in repo.data("inbox")["items"]] == [key]
    repo.ok("withdraw", key)


def test_reopen_does_not_take_a_closed_entrys_number_for_its_open_namesake(repo):
    other = repo.clone("other")
    key = say(repo, "Ours")["key"]
    repo.ok("withdraw", "1")
    say(other, "Theirs", "--share")
    other.commit()
    repo.git("pull", "-q", other.root)
    assert codes(repo, "reopen", "1", "Again") == ["ambiguous-id"]
    assert f"FEEDBACK-001 {key}" in repo.ok("status", "--all").out


def test_an_answer_is_shared_while_the_entry_is_only_on_its_way_home(repo, one):
    repo.git("switch", "-qc", "feedback")
    say(repo, "Keep off billing", "--to", "a1", "--share")
    repo.commit()
    repo.git("switch", "-q", "main")
    assert len(one.data("reply", "1", "Understood")["files"]) == 1


def test_a_cloud_agent_is_reached_through_its_branch_and_no_local_one_hears_it(repo):
    repo.git("branch", "cloud")
    person = repo.clone("person")
    recipe = documented("docs/teams.md", "sh", after="With a cloud agent").replace("BRANCH", "cloud")
    recipe = recipe.replace("feedback-hooks", shlex.join(COMMAND))
    second_use = recipe.partition("\n")[2].replace("once", "up")
    for script, folder, title in ((recipe, ".", "Round the tax once"), (second_use, "../cloud", "Round the tax up")):
        person.shell("sh", "-ec", script, cwd=folder)
        assert open_titles(person) == []
        repo.git("switch", "-q", "cloud")
        assert open_titles(repo) == [title]
        (entry_id,) = [row["id"] for row in repo.data("status")["entries"] if row["open"]]
        repo.as_agent().ok("resolve", entry_id, "Done")
        repo.commit()
        repo.git("switch", "-q", "main")
        person.git("fetch", "-q")
        assert ("resolution", entry_id, "cloud") in inbox(person, "--remote")


@pytest.mark.parametrize(
    ("script", "is_undone"),
    [
        ("git switch -qc next main", False),
        ("git rebase -qx false HEAD~2 || true", False),
        ("git reset -q --hard HEAD~", True),
        ("git revert --no-edit HEAD", True),
    ],
)
def test_only_a_reset_or_a_revert_undoes_a_shared_resolve(repo, one, script, is_undone):
    say(repo, "Round the tax once", "--to", "a1", "--share")
    one.commit()
    one.ok("resolve", "1", "Done")
    one.commit()
    one.shell("sh", "-ec", script)
    assert bool(open_titles(one)) is is_undone


def test_an_agents_entry_cannot_be_passed_to_another_tree(repo, one, two):
    say(one, "A note to myself")
    assert codes(repo, "amend", "1", "--to", "a2") == ["usage"]


def test_the_brief_warns_of_ci_only_while_the_branch_has_that_name(repo, one):
    say(repo, "Round the tax once", "--to", "a1", "--share")
    repo.commit()
    assert "CI fails this branch" in one.ok("brief").out
    one.git("branch", "-m", "renamed")
    assert "CI fails" not in one.ok("brief").out


def test_what_cannot_be_shared_is_not_said(repo):
    (repo.root.parent / "outside").mkdir()
    (repo.root / THREADS).symlink_to("../../outside")
    repo.commit()
    assert repo.run("say", "Round the tax once", "--share").code == 2
    assert ledger_files(repo) == []


def test_a_said_entry_that_fails_ci_is_listed_with_no_place(repo, one):
    say(repo, "Round the tax once", "--to", "a1", "--share")
    repo.commit()
    assert "\n  FEEDBACK-001 (MAJOR) has no answer" in one.run("ci", "--base", "main").out


def test_a_fix_that_is_not_committed_is_not_merged(repo, one):
    repo.write("app.py", "broken\n")
    repo.commit()
    one.git("merge", "-q", "main")
    say(repo, "Mend the app", "--to", "a1")
    one.write("app.py", "mended\n")
    one.ok("resolve", "1", "Done")
    assert not row(repo)["answers"][0]["merged"]
    one.commit()
    repo.git("merge", "-q", "a1")
    assert row(repo)["answers"][0]["merged"]


def test_ci_knows_a_detached_checkout_by_the_branch_that_is_there(repo, one):
    say(repo, "Round the tax once", "--to", "a1", "--share")
    repo.commit()
    one.commit()
    job = repo.clone("job")
    job.git("switch", "-q", "--detach", "origin/a1")
    ran = job.run("ci", "--base", "origin/main")
    assert (ran.code, "has no answer from this tree" in ran.out) == (1, True)


def test_a_branch_that_is_only_behind_home_is_not_told_to_fix_its_files(repo):
    repo.add_injected("Round the tax once")
    repo.commit()
    behind = repo.add_tree("behind")
    repo.as_agent().ok("resolve", "1", "Done")
    repo.commit()
    behind.commit()
    assert codes(behind, "ci", "--base", "main") == codes(behind, "validate") == []


def test_status_names_the_branch_that_has_a_typed_entry(repo):
    repo.git("switch", "-qc", "feedback")
    repo.add_injected("Round the tax once")
    repo.commit()
    repo.git("switch", "-q", "main")
    assert [entry["tree"] for entry in repo.data("status")["elsewhere"]] == ["feedback"]


@pytest.mark.parametrize(("path", "name"), [(STATE, "ISSUE-001"), (FEEDBACK, "FEEDBACK-001")])
def test_what_a_merge_has_left_twice_in_another_tree_is_one_entry(repo, path, name):
    repo.add_injected("Round the tax once")
    repo.commit()
    merging = repo.add_tree("merging")
    text = item(merging, path, name)
    merging.replace(path, text, text * 2)
    assert repo.data("status")["elsewhere"] == []
    assert repo.data("accept", "1")["ids"] == ["FEEDBACK-001"]


@pytest.mark.parametrize(("command", "code"), [("status", 2), ("brief", 0), ("ack", 0), ("fix", 0)])
def test_a_repeated_issue_of_an_edited_entry_with_no_key_is_no_crash(repo, command, code):
    issue = "- [ ] ISSUE-001: FEEDBACK-001 - Earlier words\n  - Impact: MAJOR\n  - Status: OPEN\n"
    repo.write(FEEDBACK, entry(1, "Later words", issue=1))
    repo.write(STATE, f"# STATE\n\n## Active issues\n\n{issue}{issue}")
    ran = repo.run(command)
    assert (ran.code, "repeated-" in ran.said or code == 0) == (code, True)
