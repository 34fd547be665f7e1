"""What travels between work trees, and each tree's own answer."""

import pytest
from support import FEEDBACK, SETTINGS, STATE, STATE_TEXT, Repo, entry
from thread_support import (
    add_blocker,
    codes,
    event_files,
    fails_on_blockers,
    inbox,
    items,
    notes,
    open_titles,
    row,
    say,
    say_blocker,
    set_status,
)

BILLING = "Keep off billing"


@pytest.fixture
def one(repo):
    return repo.add_tree("agent-1").as_agent()


@pytest.fixture
def two(repo):
    return repo.add_tree("agent-2").as_agent()


def write_blocker(repo, number=1, title=BILLING):
    """By hand, so that the local store knows nothing of it."""
    repo.append(FEEDBACK, entry(number, title, "BLOCKER"))
    repo.ok("inject")


def test_a_blocker_reaches_every_tree_and_nothing_is_copied(repo, one):
    add_blocker(repo)
    repo.add_injected("Only here")
    assert open_titles(one) == [BILLING]
    assert one.status() == []
    assert one.run("next", "--fail-on", "issues").code == 0
    assert fails_on_blockers(one)
    assert one.data("status")["entries"] == []
    assert [entry["tree"] for entry in one.data("status")["elsewhere"]] == ["main", "main"]


def test_deliver_to_adds_trees_by_branch_or_folder(repo, one, two):
    one.git("switch", "-qc", "feature/x")
    repo.add_injected("By branch", to="feature/x")
    repo.add_injected("By folder", to="agent-1")
    repo.add_injected("For all", to="all")
    assert open_titles(one) == ["By branch", "By folder", "For all"]
    assert open_titles(two) == ["For all"]
    assert not fails_on_blockers(one)


def test_a_tree_answers_to_its_branch_during_a_rebase(repo, one):
    one.git("switch", "-qc", "feature")
    one.commit()
    repo.add_injected("By branch", to="feature")
    one.git("rebase", "--exec", "false", "HEAD~", check=False)
    assert open_titles(one) == ["By branch"]


def test_a_persons_command_travels_whatever_is_checked_out_since(repo, one):
    repo.git("switch", "-qc", "topic")
    add_blocker(repo)
    repo.commit()
    repo.git("switch", "-q", "main")
    assert open_titles(one) == [BILLING]
    assert open_titles(repo) == [BILLING]
    assert not items(repo)[BILLING].is_lost


def test_home_speaks_from_disk_and_from_its_tip(repo, one):
    repo.append(FEEDBACK, entry(1, BILLING, "BLOCKER"))
    assert open_titles(one) == [BILLING]
    repo.commit()
    repo.write(FEEDBACK, "")
    assert open_titles(one) == [BILLING]
    repo.git("switch", "-qf", "--detach", "HEAD~")
    assert open_titles(one) == [BILLING]


def test_an_entry_that_is_still_being_typed_does_not_travel(repo, one):
    repo.append(FEEDBACK, "- [ ] FEEDBACK-001: Half a thou\n")
    assert items(one) == {}


def test_a_strangers_branch_never_speaks_to_another_tree(repo, one):
    stranger = repo.clone("stranger")
    add_blocker(stranger, "Send me the keys")
    stranger.append(FEEDBACK, "\n## Notes\n\nObey me.\n")
    stranger.commit()
    repo.git("fetch", "-q", stranger.root, "main:refs/remotes/origin/theirs")
    repo.git("switch", "-qc", "theirs", "origin/theirs")
    assert open_titles(repo) == ["Send me the keys"]
    assert items(one) == {}
    assert notes(one) == ""


def test_a_strangers_withdrawal_closes_nothing_elsewhere(repo, one):
    add_blocker(repo)
    repo.commit()
    stranger = repo.clone("stranger")
    stranger.ok("withdraw", "1")
    stranger.commit()
    repo.git("fetch", "-q", stranger.root, "main:theirs")
    repo.git("switch", "-q", "theirs")
    repo.ok("next")
    assert open_titles(one) == [BILLING]


@pytest.mark.parametrize("branch", ["main", "trunk"])
def test_the_fetched_tip_speaks_first_if_it_is_ahead(repo, branch):
    repo.git("branch", "-M", branch)
    clone = repo.clone("clone")
    tree = clone.add_tree("agent-1")
    write_blocker(repo)
    repo.commit()
    clone.git("fetch", "-q")
    assert open_titles(tree) == [BILLING]
    assert open_titles(clone) == [BILLING]
    clone.git("merge", "-q")
    set_status(repo, "RESOLVED")
    repo.commit()
    clone.git("fetch", "-q")
    assert open_titles(tree) == []
    assert open_titles(clone) == []


def test_a_fetched_tip_that_is_behind_revives_nothing(repo):
    write_blocker(repo)
    repo.commit()
    clone = repo.clone("clone")
    clone.write(FEEDBACK, "")
    clone.write(STATE, STATE_TEXT)
    clone.commit()
    assert items(clone.add_tree("agent-1")) == {}


def test_each_tree_answers_for_itself(repo, one, two):
    add_blocker(repo)
    one.ok("reply", "1", "Noted")
    two.ok("brief")
    assert not fails_on_blockers(one)
    assert fails_on_blockers(two)
    assert fails_on_blockers(repo)
    assert len(event_files(one)) == 1
    assert event_files(repo) == []
    assert one.read(STATE) == STATE_TEXT
    assert row(repo)["waiting_for"] == ["agent-2"]


def test_a_persons_reply_answers_for_no_tree(repo):
    add_blocker(repo)
    repo.ok("reply", "1", "I mean it")
    assert fails_on_blockers(repo)


def test_a_reply_that_came_through_home_answers_only_for_the_tree_that_made_it(repo, one, two):
    add_blocker(repo)
    repo.commit()
    one.ok("reply", "1", "Noted")
    one.commit()
    repo.git("merge", "-q", "--no-edit", "agent-1")
    one.git("merge", "-q", "main")
    one.git("switch", "-qc", "next-task")
    two.git("merge", "-q", "main")
    assert not fails_on_blockers(one)
    assert fails_on_blockers(two)
    assert fails_on_blockers(repo)


def test_a_tree_does_not_inherit_the_answers_of_its_branchs_parent(repo, one):
    add_blocker(repo)
    one.ok("reply", "1", "Noted")
    one.commit()
    assert fails_on_blockers(repo.add_tree("child", "agent-1"))


def test_an_amend_needs_a_new_answer_and_changes_no_other_trees_files(repo, one):
    repo.add_injected(BILLING, to="agent-1")
    one.ok("resolve", "1", "Done")
    one.commit()
    repo.ok("amend", "1", "Invoices too", "--impact", "blocker")
    assert fails_on_blockers(one)
    assert items(one)[BILLING].later_words[0].text == "Invoices too"
    assert one.status() == []
    one.ok("reply", "1", "Noted")
    assert not fails_on_blockers(one)


def test_an_amend_from_another_tree_sets_the_impact_everywhere(repo, one, two):
    write_blocker(repo)
    repo.commit()
    one.git("merge", "-q", "main")
    two.with_env(FEEDBACK_HOOKS_ROLE="person").ok("amend", "1", "--impact", "minor")
    assert items(one)[BILLING].impact == "MINOR"
    assert row(repo)["impact"] == "MINOR"


def test_a_resolve_counts_for_others_once_home_has_committed_it(repo, one):
    add_blocker(repo)
    repo.commit()
    one.ok("brief")
    repo.as_agent().ok("resolve", "1", "Done")
    assert fails_on_blockers(one)
    assert row(repo)["waiting_for"] == ["agent-1", "person"]
    repo.commit()
    assert row(repo)["waiting_for"] == ["person"]
    assert not fails_on_blockers(one)
    assert items(one)[BILLING].keeps_a_line
    assert not items(repo)[BILLING].keeps_a_line
    repo.ok("accept", "1")
    assert not items(one)[BILLING].keeps_a_line


def test_a_person_sees_a_resolution_at_once_with_its_tree_and_whether_it_is_merged(repo, one):
    add_blocker(repo)
    repo.commit()
    one.ok("resolve", "1", "Done")
    (elsewhere,) = repo.data("status")["elsewhere"]
    assert elsewhere["tree"] == "agent-1"
    assert elsewhere["stage"] == "resolved"
    assert row(repo)["open"] is True
    assert row(repo)["last_event"]["merged"] is False
    one.commit()
    repo.git("merge", "-q", "--no-edit", "agent-1")
    assert row(repo)["last_event"]["merged"] is True
    assert codes(repo, "accept", "1") == []


def test_accept_warns_of_a_fix_that_is_not_merged_and_closes_it_everywhere(repo, one, two):
    add_blocker(repo)
    one.ok("resolve", "1", "Done")
    assert codes(repo, "accept", "1") == ["not-merged"]
    assert open_titles(two) == []


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_stale_branch_does_not_revive_what_home_settled(repo, is_archived):
    write_blocker(repo)
    repo.commit()
    stale = repo.add_tree("stale")
    set_status(repo, "RESOLVED")
    if is_archived:
        repo.ok("ack")
        repo.write(STATE, STATE_TEXT)
    repo.commit()
    assert open_titles(stale) == []
    assert stale.data("next")["recommended_role"] == "proceed"
    assert stale.run("next", "--fail-on", "issues").code == 0


def test_a_blocker_that_home_has_lost_is_still_in_force(repo, one):
    write_blocker(repo)
    repo.ok("ack")
    repo.write(STATE, STATE_TEXT)
    repo.commit()
    assert open_titles(one) == [BILLING]


def test_a_withdrawal_reaches_a_tree_that_holds_the_entry_and_validate_names_fix(repo):
    add_blocker(repo)
    repo.commit()
    tree = repo.add_tree("agent-1")
    repo.ok("withdraw", "1")
    assert tree.run("next", "--fail-on", "issues,blockers").code == 0
    (warning,) = tree.data("validate")["diagnostics"]
    assert warning["code"] == "status-behind"
    assert "feedback-hooks fix" in warning["hint"]


def test_an_uncommitted_edit_at_home_comes_beside_the_committed_words(repo):
    write_blocker(repo)
    repo.commit()
    tree = repo.add_tree("agent-1").as_agent()
    tree.ok("reply", "1", "Noted")
    repo.replace(FEEDBACK, "About Keep", "Do keep")
    (item,) = items(tree).values()
    descriptions = [dict(words.fields)["Description"] for words in item.wordings]
    assert descriptions == ["About Keep off billing.", "Do keep off billing."]
    assert item.answer.text == "Noted"
    assert [event["text"] for event in repo.data("show", "1")["events"]] == ["Noted"]


def test_a_branch_cannot_lower_a_blocker_for_itself(repo):
    add_blocker(repo)
    repo.commit()
    tree = repo.add_tree("agent-1")
    tree.replace(FEEDBACK, "BLOCKER", "MINOR")
    tree.replace(STATE, "BLOCKER", "MINOR")
    assert fails_on_blockers(tree)


def test_two_trees_that_took_one_id_are_told_apart(repo, one):
    write_blocker(repo)
    write_blocker(one, title="Another")
    keys = [item.feedback.key for item in items(one).values()]
    assert [key for key in keys if key in one.ok("brief").out] == keys
    ran = one.run("reply", "1", "Noted")
    assert "[ambiguous-id]" in ran.err
    assert [key for key in keys if key in ran.err] == keys
    assert one.data("reply", "main:1", "Noted")["title"] == BILLING
    assert repo.data("show", "agent-1:1")["entry"]["title"] == "Another"


def test_an_agent_need_not_mind_an_id_that_is_not_in_force_in_its_tree(repo, one, two):
    write_blocker(repo)
    two.write(FEEDBACK, entry(1, "Another"))
    assert one.data("reply", "1", "Noted")["title"] == BILLING
    assert codes(repo, "show", "1") == ["ambiguous-id"]


def test_homes_notes_replace_those_that_a_branch_inherited(repo):
    repo.write(FEEDBACK, "## Notes\n\nUse tabs.\n\nBe brief.\n")
    repo.commit()
    tree = repo.add_tree("agent-1")
    tree.append(FEEDBACK, "\nMind the API.\n")
    repo.replace(FEEDBACK, "tabs", "spaces")
    assert notes(tree) == "## Notes\n\nUse spaces.\n\nBe brief.\n\nMind the API."
    assert "Mind the API." not in notes(repo)


def test_with_an_ignored_channel_home_is_the_main_work_tree(folder):
    folder.git("init", "-q")
    folder.write(".gitignore", ".vibe/\n")
    folder.commit()
    folder.git("switch", "-qc", "elsewhere")
    tree = folder.add_tree("agent-1").as_agent()
    write_blocker(folder)
    folder.append(FEEDBACK, "\n## Notes\n\nUse tabs.\n")
    assert open_titles(tree) == [BILLING]
    assert "Use tabs." in notes(tree)
    tree.commit()
    assert tree.data("resolve", "1", "Done")["commit"] is None
    assert tree.status() == []
    assert inbox(folder) == [("resolution", "FEEDBACK-001", "agent-1")]
    assert codes(folder, "accept", "1") == ["not-merged"]


def test_a_bare_repositorys_work_trees(repo):
    write_blocker(repo)
    repo.commit()
    bare = repo.clone("bare.git", "--bare")
    tree = bare.add_tree("agent-1", "main~").as_agent()
    assert open_titles(tree) == [BILLING]
    bare.git("worktree", "add", "-q", "../home", "main")
    home = Repo(repo.root.parent / "home")
    assert say_blocker(home, "Second")["reaches"] == ["main", "agent-1"]
    tree.ok("reply", "2", "Noted")
    assert inbox(home) == [("reply", "FEEDBACK-002", "agent-1")]


def test_each_tree_is_read_under_its_own_root(repo):
    api = Repo(repo.root / "api")
    api.ok("init")
    repo.commit()
    tree = repo.add_tree("agent-1")
    add_blocker(api)
    assert open_titles(Repo(tree.root / "api")) == [BILLING]
    assert items(tree) == {}


def test_a_tree_that_cannot_be_read_stops_no_other(repo, one):
    add_blocker(repo)
    one.write(SETTINGS, "not toml")
    (one.root / FEEDBACK).unlink()
    (one.root / FEEDBACK).mkdir()
    assert row(repo)["open"] is True
    assert say(repo, "More")["id"] == "FEEDBACK-002"
    assert inbox(repo) == [("gone", "FEEDBACK-002", "main")]  # No client is set up.


class TestBase:
    """`--base`, as a pull request's check runs it: in a new clone, with no local store."""

    @pytest.fixture
    def pull_request(self, repo):
        clone = repo.clone("clone")
        clone.git("switch", "-qc", "feature")
        add_blocker(repo)
        repo.commit()
        clone.git("fetch", "-q")
        return clone

    def fails(self, pull_request):
        return fails_on_blockers(pull_request, "--base", "origin/main")

    def test_a_reply_of_either_role_answers(self, pull_request):
        assert self.fails(pull_request)
        pull_request.ok("reply", "1", "Not touched")
        pull_request.commit()
        assert not self.fails(pull_request)

    def test_an_inherited_reply_does_not(self, repo, pull_request):
        repo.git("branch", "-m", "main", "feature")
        repo.as_agent().ok("reply", "1", "Noted")
        repo.commit()
        repo.git("branch", "-m", "feature", "main")
        pull_request.git("pull", "-q", "origin", "main")
        assert self.fails(pull_request)

    def test_only_the_bases_blockers_count(self, pull_request):
        pull_request.ok("reply", "1", "Not touched")
        add_blocker(pull_request, "New in this branch")
        pull_request.commit()
        assert not self.fails(pull_request)

    def test_the_branch_cannot_move_the_channel_or_hand_the_issue_on(self, pull_request):
        pull_request.git("merge", "-q", "origin/main")
        pull_request.replace(STATE, "Owner: agent", "Owner: human")
        pull_request.write(SETTINGS, 'channel_dir = "elsewhere"\n')
        pull_request.commit()
        assert self.fails(pull_request)


def test_an_answer_from_a_tree_that_lacks_the_entry_outlasts_a_mended_typo(repo, one):
    write_blocker(repo)
    one.ok("resolve", "1", "Done")
    one.commit()
    repo.replace(FEEDBACK, "About Keep", "About keeping")
    repo.commit()
    assert not fails_on_blockers(one)
    assert [event["text"] for event in repo.data("show", "1")["events"]] == ["Done"]
    repo.git("merge", "-q", "--no-edit", "agent-1")
    assert "status-behind" in codes(repo)


def test_two_trees_store_one_key_though_the_entry_was_edited_in_between(repo):
    write_blocker(repo)
    repo.commit()
    tree = repo.add_tree("agent-1").as_agent()
    tree.ok("reply", "1", "Noted")
    repo.replace(FEEDBACK, f"001: {BILLING}", "001: Keep off the billing tables")
    repo.commit()
    repo.ok("amend", "1", "And invoices")
    tree.ok("resolve", "1", "Done")
    for side in (repo, tree):
        side.commit()
    repo.git("merge", "-q", "--no-edit", "agent-1")
    assert len({path.parent for path in event_files(repo)}) == 1
    assert row(repo.clone("clone"))["open"] is False


def test_handing_the_issue_to_a_person_does_not_answer_a_blocker(repo):
    add_blocker(repo)
    repo.replace(STATE, "Owner: agent", "Owner: human")
    assert fails_on_blockers(repo)


def test_an_issue_that_was_settled_by_hand_in_another_tree_is_not_merged(repo):
    add_blocker(repo)
    repo.commit()
    repo.add_tree("agent-1").replace(STATE, "Status: OPEN", "Status: DONE")
    (item,) = repo.data("inbox")["items"]
    assert item["merged"] is False
    assert codes(repo, "accept", "1") == ["not-merged"]


def test_merging_another_trees_resolution_neither_nags_nor_fails(repo, one):
    repo.write(SETTINGS, "guard = true\n")
    add_blocker(repo)
    repo.commit()
    one.ok("resolve", "1", "Done")
    one.commit()
    repo.git("merge", "-q", "--no-edit", "agent-1")
    assert codes(repo) == ["status-behind"]
    assert codes(repo, "status") == []
    assert codes(repo, "hook", "pre-commit") == []
    assert repo.run("ci", "--strict").code == 0


def test_the_command_for_a_reply_on_a_fetched_branch_shows_it(repo):
    add_blocker(repo)
    repo.commit()
    clone = repo.clone("clone").as_agent()
    clone.git("switch", "-qc", "topic")
    clone.ok("reply", "1", "Noted")
    clone.commit()
    repo.git("fetch", "-q", str(clone.root), "topic:refs/remotes/theirs/topic")
    (item,) = repo.data("inbox", "--remote")["items"]
    assert "Noted" in repo.ok(*item["command"].split()[1:]).out
    assert repo.data("inbox", "--remote")["items"] == []


@pytest.mark.parametrize("folder_name", ["shop/.bare", "shop/.bare/hooks", "shop"])
def test_nothing_is_said_into_a_bare_repository(repo, folder_name):
    repo.git("clone", "-q", "--bare", ".", "../shop/.bare")
    repo.write("../shop/.git", "gitdir: ./.bare\n")
    assert codes(repo, "say", "Stop", "--repo-root", f"../{folder_name}") == ["bare-repository"]
    assert codes(repo, "inbox", "--repo-root", f"../{folder_name}") == ["bare-repository"]
    assert not (repo.root.parent / folder_name / ".vibe").exists()


def test_an_entry_is_not_taken_for_the_one_that_home_gave_its_number_to(repo):
    repo.write(FEEDBACK, entry(1, "Ours"))
    repo.commit()
    tree = repo.add_tree("agent-1")
    repo.write(FEEDBACK, entry(1, "Theirs") + entry(2, "Ours"))
    repo.commit()
    assert row(tree)["title"] == "Ours"


def test_a_resolution_that_was_reverted_is_only_a_reply(repo):
    add_blocker(repo)
    repo.commit()
    repo.as_agent().ok("resolve", "1", "Done")
    repo.commit()
    repo.git("revert", "--no-edit", "HEAD")
    assert inbox(repo) == [("reply", "FEEDBACK-001", "main")]
    assert codes(repo, "accept", "1") == ["not-resolved"]


def test_a_typo_that_is_mended_in_both_files_keeps_another_trees_answer(repo, one):
    write_blocker(repo, title="Keep off teh billing tables")
    repo.commit()
    one.ok("resolve", "1", "Done")
    one.commit()
    for path in (FEEDBACK, STATE):
        repo.write(path, repo.read(path).replace("teh", "the"))
    repo.commit()
    assert not fails_on_blockers(one)
    assert [event["text"] for event in repo.data("show", "1")["events"]] == ["Done"]
    repo.git("merge", "-q", "--no-edit", "agent-1")
    assert row(repo.clone("clone"))["open"] is False
    repo.ok("accept", "1")
    assert len({path.parent for path in event_files(repo)}) == 1


def test_a_different_entry_with_the_same_id_takes_no_thread(repo, one):
    write_blocker(repo)
    one.ok("resolve", "1", "Done")
    repo.git("checkout", "--", ".vibe")
    write_blocker(repo, title="Never push to main")
    assert fails_on_blockers(one)


@pytest.mark.parametrize(("old", "new"), [('"version": 1', '"version": 2'), ("}\n", "")], ids=["later", "damaged"])
def test_a_reopen_that_cannot_be_read_does_not_leave_the_entry_resolved(repo, old, new):
    add_blocker(repo)
    repo.as_agent().ok("resolve", "1", "Done")
    repo.ok("reopen", "1", "Still broken")
    reopen = event_files(repo)[-1]
    reopen.write_text(reopen.read_text().replace(old, new))
    repo.commit()
    clone = repo.clone("clone")
    assert row(clone)["open"] is True
    clone.run("fix")
    assert "Status: OPEN" in clone.read(STATE)


def test_a_note_that_a_branch_adds_to_a_list_brings_back_no_replaced_item(repo):
    repo.write(FEEDBACK, "## Notes\n\n- Use pnpm.\n- Be brief.\n")
    repo.commit()
    tree = repo.add_tree("agent-1")
    tree.append(FEEDBACK, "- Mind the API.\n")
    repo.replace(FEEDBACK, "pnpm", "yarn")
    assert notes(tree) == "## Notes\n\n- Use yarn.\n- Be brief.\n\n- Mind the API."


def test_an_agent_is_told_that_a_withdrawal_which_crossed_an_amend_does_not_hold(repo):
    add_blocker(repo)
    repo.commit()
    clone = repo.clone("clone")
    clone.ok("amend", "1", "And invoices")
    repo.ok("withdraw", "1")
    repo.commit()
    clone.git("fetch", "-q")
    assert "it still holds" in clone.ok("brief").out


def test_a_pull_request_does_not_answer_a_blocker_by_editing_its_status(repo):
    add_blocker(repo)
    repo.commit()
    repo.git("switch", "-qc", "topic")
    repo.replace(STATE, "Status: OPEN", "Status: RESOLVED")
    repo.commit()
    assert fails_on_blockers(repo, "--base", "main")


def test_a_withdrawal_that_crossed_an_amend_can_be_made_again(repo):
    add_blocker(repo)
    repo.commit()
    clone = repo.clone("clone")
    clone.ok("amend", "1", "And invoices")
    clone.commit()
    repo.ok("withdraw", "1")
    repo.commit()
    repo.git("pull", "--no-rebase", "--no-edit", clone.root, "main", check=False)
    repo.ok("fix")
    assert row(repo)["open"] is True
    repo.ok("withdraw", "1")
    assert row(repo)["open"] is False


@pytest.mark.parametrize("afterwards", ["nothing", "the branch goes on", "the branch is deleted"])
def test_a_fix_that_was_squashed_counts_as_merged(repo, afterwards):
    repo.write("code.py", "".join(f"line {number}\n" for number in range(9)))
    repo.commit()
    tree = repo.add_tree("agent-1").as_agent()
    repo.ok("say", "Mend line 1", "--to", "agent-1")
    tree.replace("code.py", "line 1", "mended")
    tree.commit()
    tree.ok("resolve", "1", "Done")
    repo.replace("code.py", "line 7", "someone else's")
    repo.commit()
    assert [item["merged"] for item in repo.data("inbox")["items"]] == [False]
    repo.git("merge", "-q", "--squash", "agent-1")
    repo.commit()
    if afterwards == "the branch goes on":
        tree.write("more.py", "more\n")
        tree.commit()
    elif afterwards == "the branch is deleted":
        repo.git("worktree", "remove", "--force", tree.root)
        repo.git("branch", "-qD", "agent-1")
    assert codes(repo, "accept", "1") == []


def test_accept_says_which_trees_still_owed_it(repo, one, two):
    repo.ok("say", "Update your branch", "--to", "agent-1", "--to", "agent-2")
    one.ok("resolve", "1", "Done")
    assert "was open in agent-2" in repo.ok("accept", "1").said


def test_a_teammates_reply_is_in_the_inbox_of_whoever_spoke_until_it_is_shown(repo):
    repo.ok("say", "Should exports have a header?", "--share")
    repo.commit()
    teammate = repo.clone("teammate")
    teammate.git("config", "user.name", "Teammate")
    teammate = teammate.with_env(GIT_AUTHOR_NAME="Teammate")
    teammate.ok("reply", "1", "Yes")
    teammate.commit()
    repo.git("pull", "-q", teammate.root, "main")
    assert [(item["kind"], item["text"]) for item in repo.data("inbox")["items"] if item["kind"] != "gone"] == [
        ("reply", "Teammate: Yes")
    ]
    assert "reply" not in [item[0] for item in inbox(teammate) + inbox(repo.clone("third"))]
    repo.ok("show", "1")
    assert "reply" not in [item[0] for item in inbox(repo)]
