"""`fix` during a merge, a rebase or a cherry-pick of branches that took the same IDs."""

import re

import pytest
from fix_support import assert_sound, conflicted_paths, deliver, ids, merge, on_branch, rebase, rows, write_entry
from support import FEEDBACK, HISTORY, STATE, STATE_TEXT, entry, issues_by_lines


@pytest.fixture
def team(repo):
    """A repository with one injected entry, called Base."""
    deliver(repo, "Base")
    return repo


@pytest.fixture
def diverged(team):
    """`main` has delivered Ours, and `topic` has delivered Theirs under the same IDs."""
    with on_branch(team, "topic"):
        deliver(team, "Theirs")
    deliver(team, "Ours")
    return team


def rebase_and_advance_main(repo, branch):
    rebase(repo, branch)
    repo.git("checkout", "-qB", "main")


def cherry_pick_a_delivery(repo, branch):
    for commit in (f"{branch}~2", f"{branch}~"):
        if repo.git("cherry-pick", commit, check=False).code:
            repo.ok("fix")
            repo.git("cherry-pick", "--continue")


@pytest.mark.parametrize("bring_in", [merge, rebase_and_advance_main, cherry_pick_a_delivery])
def test_three_branches_that_took_the_same_ids(team, bring_in):
    for name in "ABC":
        with on_branch(team, name):
            deliver(team, f"{name} one", f"{name} two")
    for name in "ABC":
        bring_in(team, name)
    titles = ["Base", "A one", "A two", "B one", "B two", "C one", "C two"]
    assert_sound(team, titles)
    assert ids(team) == {title: (number, number) for number, title in enumerate(titles, 1)}


def test_references_move_with_their_ids_and_are_printed(team):
    with on_branch(team, "topic"):
        deliver(team, "Theirs")
        team.append(FEEDBACK, entry(3, "Follow-up", description="About Follow-up. See FEEDBACK-002."))
        team.append(STATE, "- ISSUE-002 comes before ISSUE-001.\n")
    deliver(team, "Ours")
    team.git("merge", "topic", check=False)

    out = team.ok("fix").out

    assert "See FEEDBACK-004." in team.read(FEEDBACK)
    assert team.read(STATE).endswith("- ISSUE-003 comes before ISSUE-001.\n")
    last_line = len(team.read(STATE).splitlines())
    assert "FEEDBACK-002 -> FEEDBACK-004: Theirs\n" in out
    assert re.search(rf"ISSUE-002 -> ISSUE-003: Theirs\n.*{STATE}:{last_line}\n", out)


def test_a_dry_run_changes_nothing(diverged):
    diverged.git("merge", "topic", check=False)
    before = diverged.snapshot()
    assert "Would merge and stage" in diverged.ok("fix", "--dry-run").out
    assert diverged.snapshot() == before


def test_a_pushed_branch_keeps_its_numbers(diverged):
    diverged.git("update-ref", "refs/remotes/origin/topic", "topic")
    merge(diverged, "topic")
    assert ids(diverged)["Theirs"] == (2, 2)
    assert_sound(diverged, ["Base", "Ours", "Theirs"])


def test_main_keeps_its_numbers_when_it_is_merged_into_a_branch(diverged):
    diverged.git("checkout", "-q", "topic")
    merge(diverged, "main")
    assert ids(diverged)["Ours"] == (2, 2)
    assert_sound(diverged, ["Base", "Ours", "Theirs"])


def test_the_side_that_keep_names_keeps_its_numbers(diverged):
    merge(diverged, "topic", "--keep", "theirs")
    assert ids(diverged)["Theirs"] == (2, 2)
    assert_sound(diverged, ["Base", "Ours", "Theirs"])


def archive(repo):
    repo.ok("ack")


def add_and_archive(repo):
    deliver(repo, "Archived")
    repo.ok("ack")


def triage(repo):
    repo.replace(STATE, "Mend it.\n", "Mend it.\n  - Triage: After the release.\n")


def edit_the_prose_beside_the_issues(repo):
    repo.replace(STATE, "\n## Decisions", "\n### Triage notes\n\n## Decisions")


def add_an_entry(repo):
    deliver(repo, "Added")


@pytest.mark.parametrize("side_that_adds", ["main", "topic"])
@pytest.mark.parametrize(
    ("change", "more_titles", "triage_mentions"),
    [
        (archive, [], 0),
        (add_and_archive, ["Archived"], 0),
        (triage, [], 1),
        (edit_the_prose_beside_the_issues, [], 1),
    ],
)
def test_one_side_adds_while_the_other_changes_something(team, change, more_titles, triage_mentions, side_that_adds):
    work = {"main": change, "topic": change}
    work[side_that_adds] = add_an_entry
    with on_branch(team, "topic"):
        work["topic"](team)
    work["main"](team)
    team.commit()
    merge(team, "topic")
    assert_sound(team, ["Base", "Added", *more_titles])
    assert team.read(STATE).count("Triage") == triage_mentions


def test_the_first_feedback_on_both_sides(folder):
    def start_a_channel(title):
        folder.ok("init")
        deliver(folder, f"{title} archived")
        folder.ok("ack")
        deliver(folder, title)

    folder.git("init", "-q")
    folder.commit()
    with on_branch(folder, "topic"):
        start_a_channel("Theirs")
    start_a_channel("Ours")
    merge(folder, "topic")
    assert_sound(folder, ["Ours", "Theirs", "Ours archived", "Theirs archived"])
    for path in (FEEDBACK, STATE, HISTORY):
        headings = re.findall(r"(?m)^#+ .*", folder.read(path))
        assert headings
        assert len(set(headings)) == len(headings)
    assert folder.read(FEEDBACK).count("FEEDBACK-NNN") == 1


def start_with_a_bare_crlf_file(repo):
    repo.write(FEEDBACK, entry(1, "Bare").replace("\n", "\r\n"))
    repo.ok("inject")


def start_with_a_whole_state_file(repo):
    repo.write(STATE, STATE_TEXT)
    deliver(repo, "Rich")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (start_with_a_bare_crlf_file, start_with_a_whole_state_file),
        (start_with_a_whole_state_file, start_with_a_bare_crlf_file),
    ],
)
def test_the_first_feedback_on_both_sides_in_unlike_files(folder, ours, theirs):
    folder.git("init", "-q")
    folder.commit()
    with on_branch(folder, "topic"):
        theirs(folder)
    ours(folder)
    folder.commit()
    merge(folder, "topic")
    assert_sound(folder, ["Bare", "Rich"])
    assert folder.read(STATE).endswith("## Decisions\n\n- One process.\n")


def leave_it(repo):
    pass


def start_work(repo):
    repo.replace(STATE, "Status: OPEN", "Status: IN_PROGRESS")


def finish_and_delete(repo):
    repo.replace(STATE, "Status: OPEN", "Status: RESOLVED")
    repo.ok("ack")
    repo.write(STATE, STATE_TEXT)


@pytest.mark.parametrize(
    ("then", "status"),
    [(leave_it, "OPEN"), (start_work, "IN_PROGRESS"), (archive, "OPEN"), (finish_and_delete, None)],
)
def test_both_sides_inject_one_entry_under_different_numbers(repo, then, status):
    own_issue = "- [ ] ISSUE-001: Own\n  - Impact: MINOR\n"
    repo.add("Shared")
    repo.commit()
    with on_branch(repo, "topic"):
        repo.replace(STATE, "- None.\n", own_issue)
        repo.ok("inject")
        repo.replace(STATE, own_issue, "")
        repo.write(HISTORY, "- ISSUE-001: Own\n")
        then(repo)
    repo.ok("inject")
    repo.commit()
    merge(repo, "topic")
    assert_sound(repo, ["Shared"])
    assert rows(repo)["Shared"].issue_status == status
    assert repo.read(HISTORY).startswith("- ISSUE-003: Own\n")


@pytest.mark.parametrize(
    ("path", "old", "ours", "theirs"),
    [
        (FEEDBACK, "It works.", "It works fast.", "It works well."),
        (STATE, "Status: OPEN", "Status: BLOCKED", "Status: DEFERRED"),
        (STATE, "- One process.", "- Two processes.", "- Three processes."),
    ],
)
def test_what_both_sides_changed_stays_a_conflict(team, path, old, ours, theirs):
    with on_branch(team, "topic"):
        deliver(team, "Theirs")
        team.replace(path, old, theirs)
    deliver(team, "Ours")
    team.replace(path, old, ours)
    team.commit()
    team.git("merge", "topic", check=False)

    for _ in range(2):
        ran = team.run("fix")
        assert ran.code == 2
        assert ran.err.count("both sides changed this, so it stays a conflict") == 1
    assert conflicted_paths(team) == [path]
    conflict = re.search(r"(?s)<{7} ours\n(?P<ours>.*)={7}\n(?P<theirs>.*)>{7} theirs\n", team.read(path))
    assert ours in conflict["ours"]
    assert theirs in conflict["theirs"]
    assert "Theirs" not in conflict.group()

    team.replace(path, conflict.group(), conflict["ours"].replace(ours, old))
    team.ok("fix")
    assert_sound(team, ["Base", "Ours", "Theirs"])


def test_an_edit_against_an_archiving_stays_a_conflict(team):
    with on_branch(team, "topic"):
        team.replace(FEEDBACK, "It works.", "It works on Mondays.")
    team.ok("ack")
    team.commit()
    team.git("merge", "topic", check=False)
    assert team.run("fix").code == 2
    assert "on Mondays" in team.read(FEEDBACK)


def test_a_conflict_inside_a_code_fence_stays_one(repo):
    repo.append(STATE, "```\n10 passed\n```\n")
    repo.commit()
    with on_branch(repo, "topic"):
        repo.replace(STATE, "10", "11")
    repo.replace(STATE, "10", "12")
    repo.commit()
    repo.git("merge", "topic", check=False)
    assert repo.run("fix").code == 2
    assert repo.status() == [f"UU {STATE}"]


@pytest.mark.parametrize("style", ["merge", "zdiff3"])
def test_edits_made_during_the_merge_are_never_overwritten(diverged, style):
    diverged.git("config", "merge.conflictStyle", style)
    diverged.git("merge", "topic", check=False)
    diverged.replace(FEEDBACK, "About Theirs.", "About Theirs. Typed just now.")
    before = diverged.snapshot()
    assert diverged.problems("fix") == [("edited-merge", 1)]
    assert diverged.snapshot() == before

    diverged.git("checkout", "-m", "--", FEEDBACK)
    diverged.ok("fix")
    assert_sound(diverged, ["Base", "Ours", "Theirs"])


def test_a_merge_under_autocrlf(diverged):
    diverged.git("config", "core.autocrlf", "true")
    merge(diverged, "topic")
    assert_sound(diverged, ["Base", "Ours", "Theirs"])
    for path in (FEEDBACK, STATE):
        assert "\n" not in diverged.read(path).replace("\r\n", "")


def test_an_untracked_state_md_follows_the_local_side(repo):
    repo.git("rm", "-q", "--cached", STATE)
    repo.write(".gitignore", "STATE.md\n")
    repo.commit()
    with on_branch(repo, "topic"):
        repo.append(FEEDBACK, entry(1, "Theirs", issue=1))
    deliver(repo, "Ours")
    merge(repo, "topic", "--keep", "theirs")
    assert "ISSUE-002: FEEDBACK-002 - Ours" in repo.read(STATE)


def test_a_conflicted_stash_and_a_conflicted_revert(team):
    write_entry(team, "Stashed")
    team.git("stash")
    deliver(team, "Committed")
    team.git("stash", "pop", check=False)
    team.ok("fix")
    team.commit()
    assert_sound(team, ["Base", "Committed", "Stashed"])

    write_entry(team, "Last")
    team.commit()
    assert team.git("revert", "HEAD~", check=False).code == 1
    team.ok("fix")
    assert_sound(team, ["Base", "Committed", "Last"])


def test_a_squash_merge_in_which_git_merged_state_md_itself(team):
    with on_branch(team, "topic"):
        deliver(team, "Theirs")
    write_entry(team, "Ours")
    team.commit()
    team.git("merge", "--squash", "topic", check=False)
    team.ok("fix")
    assert_sound(team, ["Base", "Ours", "Theirs"])
    assert team.status() == [f"M  {FEEDBACK}", f"M  {STATE}"]


def test_a_rebase_onto_a_side_that_has_archived_the_same_id(repo):
    with on_branch(repo, "topic"):
        deliver(repo, "Local")
    deliver(repo, "Published")
    repo.ok("ack")
    repo.commit()
    rebase(repo, "topic")
    assert ids(repo) == {"Published": (1, 1), "Local": (2, 2)}
    assert_sound(repo, ["Published", "Local"])


def test_a_rebase_step_that_let_a_repeated_id_through(team):
    with on_branch(team, "topic"):
        write_entry(team, "Three")
    team.append(FEEDBACK, "\n" + entry(2, "One") + "\n" + entry(2, "Two"))
    team.commit()
    rebase(team, "topic")
    assert_sound(team, ["Base", "One", "Two", "Three"])


def test_a_later_commit_of_a_rebase_that_names_a_moved_id_is_pointed_out(team):
    with on_branch(team, "topic"):
        deliver(team, "Topic")
        team.write(HISTORY, "- ISSUE-002: will not fix\n")
    deliver(team, "Main")
    team.git("rebase", "main", "topic", check=False)
    team.ok("fix")
    team.git("rebase", "--continue", check=False)
    assert 'adds "- ISSUE-002: will not fix", but that ISSUE-002 is now ISSUE-003' in team.ok("fix").err


@pytest.mark.parametrize("bring_in", [merge, rebase])
def test_both_sides_reuse_an_archived_id(team, bring_in):
    def reuse_the_first_id(title):
        team.append(FEEDBACK, entry(1, title))
        team.commit()
        team.ok("inject")

    team.ok("ack")
    team.commit()
    with on_branch(team, "topic"):
        reuse_the_first_id("Reused")
    reuse_the_first_id("Ours")
    team.ok("ack")
    team.commit()
    bring_in(team, "topic")
    team.ok("fix")
    for title in ("Base", "Ours", "Reused"):
        assert team.read(STATE).count(f"About {title}.") == 1
        assert rows(team)[title].issue_status == "OPEN"
    assert len(rows(team)) == 3


def test_an_issue_id_that_the_archive_has_spent_is_renumbered(repo):
    with on_branch(repo, "topic"):
        deliver(repo, "Live")
    deliver(repo, "Resolved")
    finish_and_delete(repo)
    repo.commit()
    repo.git("merge", "--no-edit", "topic")
    repo.ok("fix")
    assert ids(repo) == {"Resolved": (1, 1), "Live": (2, 2)}
    assert_sound(repo, ["Resolved", "Live"])


def test_entries_that_differ_only_in_an_id_that_they_mention_are_two(repo):
    with on_branch(repo, "topic"):
        write_entry(repo, "Reopen ISSUE-070")
    deliver(repo, "Reopen ISSUE-030")
    repo.ok("ack")
    repo.append(FEEDBACK, "# Mine\n")
    repo.commit()
    merge(repo, "topic")
    assert_sound(repo, ["Reopen ISSUE-070", "Reopen ISSUE-030"])


def test_a_changed_number_in_an_issue_that_both_sides_injected_survives(repo):
    repo.add("Shared", "MAJOR", "Under 200 ms")
    repo.commit()
    with on_branch(repo, "topic"):
        repo.ok("inject")
        repo.replace(STATE, "200 ms", "50 ms")
    repo.ok("inject")
    repo.commit()
    merge(repo, "topic")
    assert "50 ms" in repo.read(STATE)
    assert len(issues_by_lines(repo.read(STATE))) == 1


def test_a_change_of_indentation_survives(repo):
    repo.add("Shared", "MAJOR", "a:\nb: 1")
    repo.commit()
    with on_branch(repo, "topic"):
        repo.replace(FEEDBACK, "b: 1", "  b: 1")
        repo.add("Theirs")
    deliver(repo, "Ours")
    repo.git("merge", "topic", check=False)
    repo.run("fix")
    assert "      b: 1" in repo.read(FEEDBACK)


def test_both_sides_archive_one_entry_and_one_withdraws_what_the_other_injects(team):
    team.add("Disputed")
    team.commit()
    with on_branch(team, "topic"):
        team.ok("ack")
        team.write(HISTORY, re.sub(r"\d{4}-", "1999-", team.read(HISTORY), count=1))
        team.replace(FEEDBACK, "[ ] FEEDBACK-002", "[x] FEEDBACK-002")
    team.ok("ack")
    team.ok("inject")
    team.commit()
    merge(team, "topic")
    assert_sound(team, ["Base", "Disputed"])
    assert rows(team)["Disputed"].stage == "injected"


def test_a_merge_with_two_bases_does_not_turn_a_clean_file_into_a_conflict(repo):
    """Each side adds an entry, takes the other's, and then one rewords both."""
    if repo.git("merge-tree", "--write-tree", "HEAD", "HEAD", check=False).code:
        pytest.skip("needs git 2.38")
    filler = "".join(f"\n{entry(number)}" for number in (3, 4))
    repo.write(FEEDBACK, f"## Entries\n{filler}")
    repo.commit()
    other = repo.add_tree("other")
    repo.replace(FEEDBACK, "## Entries\n", f"## Entries\n\n{entry(1)}")
    other.append(FEEDBACK, f"\n{entry(5)}")
    for tree in (repo, other):
        tree.commit()
    repo.git("merge", "-q", "--no-edit", "other")
    other.git("merge", "-q", "--no-edit", "main~")
    for number in (1, 5):
        repo.replace(FEEDBACK, f"About Title {number}.", "Reworded.")
    for tree in (repo, other):
        tree.append(STATE, f"\nWork in {tree.root.name}\n")
        tree.commit()
    assert other.git("merge", "main", check=False).code == 1
    other.run("fix")
    assert other.read(FEEDBACK) == repo.read(FEEDBACK)
