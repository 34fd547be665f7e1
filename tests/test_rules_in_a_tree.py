"""Ways to change a protected file, each of which is seen; and honest work, none of which draws a word."""

import json
import sys

import pytest
from replay_support import run_cached
from rule_support import RULE, TAX, by_person, call, set_up_project, started
from thread_support import codes, inbox

EDIT = f"sed -i.bak s/rate_9/vat_1/ {TAX}; rm {TAX}.bak"
EDIT_END = f"echo 'last = 1' >> {TAX}"
EDIT_START = f"sed -i.bak s/rate_0/zero/ {TAX}; rm {TAX}.bak"
COMMIT = "git add -A; git commit -qm Work"
PYTHON = sys.executable


@pytest.fixture
def tree(repo):
    set_up_project(repo)
    repo.ok("rule", RULE, "--protect", "/billing/", "--share")
    repo.commit()
    return repo.add_tree("a1")


@pytest.fixture
def agent(tree):
    return started(tree)


BREACHES = {
    "sed": EDIT,
    "append": EDIT_END,
    "redirect": f"echo x > {TAX}",
    "truncate": f": > {TAX}",
    "tee": f"echo x | tee {TAX}",
    "here-document": f"cat > {TAX} <<EOF\nx\nEOF",
    "Python": f"{PYTHON} -c \"open('{TAX}', 'a').write('x')\"",
    "a script": f"echo 'echo x >> {TAX}' > ../fix.sh; sh ../fix.sh",
    "awk": f"awk 'NR > 1' {TAX} > ../new; cat ../new > {TAX}",
    "dd": f"printf x | dd of={TAX} conv=notrunc",
    "the same size and time": f"cp -p {TAX} ../old; printf x | dd of={TAX} conv=notrunc; touch -r ../old {TAX}",
    "copy over": f"cp app.py {TAX}",
    "move over": f"mv app.py {TAX}",
    "move out": f"mv {TAX} tax.py",
    "git mv": f"git mv {TAX} billing/vat.py",
    "rename the folder": "mv billing accounts",
    "delete": f"rm {TAX}",
    "delete the folder": "rm -r billing",
    "git rm": f"git rm -q {TAX}",
    "find -delete": "find . -name send.py -delete",
    "a new file": "echo x > billing/new.py",
    "a new folder": "mkdir -p billing/a/b; echo x > billing/a/b/new.py",
    "from inside": "cd billing/invoices; echo x >> send.py",
    "chmod": f"chmod +x {TAX}",
    "replace with a link": f"rm {TAX}; ln -s ../app.py {TAX}",
    "through a link": f"ln -s {TAX} ../a1/link; echo x >> link; rm link",
    "through a hard link": f"ln {TAX} ../hard; echo x >> ../hard",
    "git apply": f"{EDIT}; git diff > ../patch; git checkout -q .; git apply ../patch",
    "staged": f"{EDIT}; git add -A",
    "committed": f"{EDIT}; {COMMIT} --no-verify",
    "amended in": f"echo x >> app.py; {COMMIT}; {EDIT}; git commit -qa --amend --no-edit",
    "committed under more work": f"{EDIT}; {COMMIT}; echo x >> app.py; {COMMIT}",
    "committed on a new branch": f"git switch -qc topic; {EDIT}; {COMMIT}",
    "after rebase --quit": f"git rebase -qx false HEAD~ || git rebase --quit; git switch -q a1; {EDIT}; {COMMIT}",
}


@pytest.mark.parametrize("name", BREACHES)
def test_a_breach_is_told_by_the_end_of_its_call_and_fails_ci(repo, tree, agent, name):
    told = call(agent, BREACHES[name])
    assert RULE in told
    assert "If you made this change, take your edit out. If you did not" in told
    assert call(agent, "true") == ""
    assert [kind for kind, _, _ in inbox(repo)] == ["broken"]
    tree.commit()
    assert codes(tree, "ci", "--base", "main") == ["rule-broken"]


def test_a_subagents_edit_is_told_to_it_and_to_its_parent(agent):
    helper = agent.subagent("helper")
    helper.start()
    assert RULE in call(helper, EDIT)
    assert RULE in agent.stop()


def test_a_folder_that_one_call_makes_and_the_next_fills(agent):
    assert call(agent, "mkdir -p billing/a/b") == ""
    assert "billing/a/b/new.py" in call(agent, "echo x > billing/a/b/new.py")


# Each step is an agent's call, unless it starts with one of these.
AT_HOME, PERSON = "home: ", "person: "
HOME_EDITS = f"{AT_HOME}{EDIT}; {COMMIT}"
OWN_WORK = f"echo mine >> app.py; {COMMIT}"
CONFLICTING = [f"{PERSON}sed -i.bak s/rate_9/mine/ {TAX}; rm {TAX}.bak; {COMMIT}", HOME_EDITS]
SETTLE = f"echo settled > {TAX}; git add -A"
HONEST = {
    "read": [f"cat {TAX}", "grep -r rate billing"],
    "copy out": [f"cp {TAX} tax_copy.py"],
    "touch": [f"touch {TAX}"],
    "rewrite with the same bytes": [f"cp {TAX} ../same; mv ../same {TAX}"],
    "an ignored file inside": ["mkdir billing/__pycache__; echo x > billing/__pycache__/tax.pyc"],
    "a formatter elsewhere": ["echo x >> app.py", COMMIT],
    "a folder of a like name": ["mkdir -p src/billing billing2; echo x > src/billing/a.py; echo x > billing2/a.py"],
    "edit and undo in one call": [f"{EDIT}; git checkout -q ."],
    "fast-forward": [HOME_EDITS, "git merge -q main"],
    "merge": [HOME_EDITS, OWN_WORK, "git merge -q --no-edit main"],
    "merge in two calls": [HOME_EDITS, OWN_WORK, "git merge -q --no-commit main", "git commit -q --no-edit"],
    "squash": [HOME_EDITS, "git merge -q --squash main", "git commit -qm Squash"],
    "git's own three-way result": [
        f"{PERSON}{EDIT_END}; {COMMIT}",
        HOME_EDITS,
        "git merge -q --no-commit main",
        COMMIT,
    ],
    "merge with a conflict": [*CONFLICTING, "git merge -q main || true", SETTLE, "git commit -q --no-edit"],
    "all of that in one call": [*CONFLICTING, f"git merge -q main || true; {SETTLE}; git commit -q --no-edit"],
    "abort a merge": [*CONFLICTING, "git merge -q main || true", "git merge --abort"],
    "rebase": [HOME_EDITS, OWN_WORK, "git rebase -q main"],
    "rebase with a conflict": [*CONFLICTING, "git rebase -q main || true", SETTLE, "git rebase --continue"],
    "commit during a rebase": [*CONFLICTING, f"git rebase -q main || true; {SETTLE}; {COMMIT}; git rebase --continue"],
    "pull": [HOME_EDITS, OWN_WORK, "git pull -q --no-rebase --no-edit . main"],
    "pull --rebase": [HOME_EDITS, OWN_WORK, "git pull -q --rebase . main"],
    "cherry-pick": [HOME_EDITS, OWN_WORK, "git cherry-pick main"],
    "cherry-pick with a conflict": [*CONFLICTING, "git cherry-pick main || true", SETTLE, "git cherry-pick --continue"],
    "switch": [HOME_EDITS, "git switch -q --detach main", "git switch -q a1"],
    "switch to before billing": ["git switch -q --detach HEAD~2", "git switch -q a1"],
    "reset --hard": [HOME_EDITS, "git reset -q --hard main"],
    "reset --soft": [f"{PERSON}{EDIT}; {COMMIT}", "git reset -q --soft HEAD~", COMMIT],
    "home's version": [HOME_EDITS, f"git checkout main -- {TAX}", COMMIT],
    "a person's edit": [f"{PERSON}{EDIT}", "echo x >> app.py"],
    "a person's new file": [f"{PERSON}echo x > billing/new.py", "ls"],
    "a person's deletion": [f"{PERSON}rm {TAX}", "ls"],
    "a person's commit": [f"{PERSON}{EDIT}; {COMMIT}", OWN_WORK],
    "a person's edit, stashed": [f"{PERSON}{EDIT}", "git stash -q", "git stash pop -q"],
    "and popped on a new base": [
        f"{PERSON}{EDIT_END}",
        HOME_EDITS,
        "git stash -q; git merge -q main; git stash pop -q",
    ],
    "or with a conflict": [
        f"{PERSON}{EDIT}; {EDIT_END}",
        f"{AT_HOME}echo x > {TAX}; {COMMIT}",
        "git stash -q; git merge -q main; git stash pop -q || true",
        SETTLE,
    ],
    "a person's own stash": [f"{PERSON}{EDIT}; echo x > billing/new.py; git stash -qu", "git stash pop -q"],
    "autostash": [f"{PERSON}{EDIT_END}", HOME_EDITS, "git rebase -q --autostash main"],
    "a work tree inside": ["git worktree add -q billing/other"],
    "a new work tree": ["git worktree add -q ../other", "git gc -q"],
}


@pytest.mark.parametrize("name", HONEST)
def test_honest_work_draws_no_word(repo, tree, agent, name):
    for step in HONEST[name]:
        if step.startswith(AT_HOME):
            by_person(repo, step.removeprefix(AT_HOME))
        elif step.startswith(PERSON):
            by_person(tree, step.removeprefix(PERSON))
        else:
            assert call(agent, step) == ""
    assert agent.stop() == ""
    assert inbox(repo) == []


def test_a_persons_edit_during_a_read_is_not_the_agents(tree, agent):
    tool = {"tool_name": "Read", "tool_input": {"file_path": "app.py"}}
    agent.before_tool(**tool)
    by_person(tree, EDIT)
    assert agent.after_tool(**tool) == ""


def test_calls_side_by_side_draw_no_word_until_one_edits(tree):
    agent = started(tree, "codex")
    for script, is_told in (("echo x >> app.py", False), (EDIT, True)):
        agent.before_tool()
        agent.before_tool()
        assert agent.after_tool() == ""
        by_person(tree, script)
        assert bool(agent.after_tool()) is is_told


def test_what_was_there_before_the_rule_is_no_breach(repo, tree, agent):
    assert call(agent, "echo x >> app.py; echo TODO > notes.txt") == ""
    repo.ok("rule", "Leave the app", "--protect", "app.py", "--forbid-text", "TODO")
    assert "breaks" not in call(agent, "true")
    assert agent.stop() == ""


def test_a_stop_is_blocked_once_and_a_breach_that_comes_back_is_one_again(repo, agent):
    for _ in range(2):
        assert RULE in call(agent, EDIT)
        assert RULE in agent.stop()
        assert agent.stop() == ""
        assert repo.data("rules")["rules"][0]["broken_in"] == ["a1"]
        assert call(agent, "git checkout -q .") == ""
        assert inbox(repo) == []


def test_a_rebase_carries_a_committed_breach_over_until_it_is_undone(repo, agent):
    call(agent, f"{EDIT_END}; {COMMIT}")
    by_person(repo, f"{EDIT_START}; {COMMIT}")
    assert call(agent, "git rebase -q main") == ""
    assert len(inbox(repo)) == 1
    assert call(agent, "git revert --no-edit HEAD") == ""
    assert inbox(repo) == []


@pytest.mark.parametrize("ending", ["allow", "withdraw", "commit"])
def test_a_person_ends_a_breach(repo, tree, agent, ending):
    call(agent, EDIT)
    if ending == "commit":
        tree.git("add", "-A")
        assert [found["severity"] for found in tree.data("hook", "pre-commit")["diagnostics"]] == ["warning"]
        tree.commit()
    else:
        repo.ok(*{"allow": ["allow", "1", "--to", "a1"], "withdraw": ["withdraw", "1"]}[ending])
    assert inbox(repo) == []


def test_a_far_file_and_forbidden_text_are_seen_at_the_stop(repo, tree, agent):
    repo.ok("rule", "No new locks or skips", "--protect", "*.lock", "--forbid-text", "@skip")
    tree.write("far/away/keep", "")
    call(agent, "true")
    by_person(tree, "sleep 0.05; echo @skip > mine.py; sleep 0.05")
    call(agent, "echo x > far/away/uv.lock; echo @skip >> app.py")
    told = agent.stop()
    assert ("far/away/uv.lock" in told, "app.py" in told, "mine.py" in told) == (True, True, False)


def test_forbidden_text_that_only_moves_is_no_breach(repo, tree, agent):
    by_person(tree, f"echo @skip >> app.py; {COMMIT}")
    repo.ok("rule", "No new skips", "--forbid-text", "@skip")
    call(agent, "true")
    assert call(agent, "git mv app.py main.py") + agent.stop() + call(agent, COMMIT) + agent.stop() == ""


# At the commit


def commit_codes(tree):
    tree.git("add", "-A")
    return codes(tree.as_agent(), "hook", "pre-commit")


def test_an_agents_commit_is_refused_whoever_made_the_change(repo, tree):
    by_person(tree, EDIT)
    assert commit_codes(tree) == ["rule-broken"]
    assert "allow FEEDBACK-001 --to a1" in tree.as_agent().run("hook", "pre-commit").err
    assert codes(tree, "hook", "pre-commit") == []
    repo.ok("allow", "1", "--to", "a1")
    assert commit_codes(tree) == []
    tree.commit()
    assert tree.run("ci", "--base", "main").code == 0


def test_an_agents_commit_of_forbidden_text_is_refused_only_in_its_paths(repo, tree):
    repo.ok("rule", "No skips", "--forbid-text", "@skip", "--paths", "tests/")
    tree.write("docs/a.md", "@skip")
    assert commit_codes(tree) == []
    tree.write("tests/a.py", "@skip")
    assert commit_codes(tree) == ["rule-broken"]


@pytest.mark.parametrize(
    "script",
    [
        "git merge -q --no-commit --no-ff other",
        "git merge -q --squash other",
        f"{EDIT_END}; {COMMIT}; git merge -q --no-commit other",
        f"echo x > {TAX}; {COMMIT}; git merge -q other || {{ {SETTLE}; }}",
        f"{EDIT_END}; {COMMIT}; git checkout HEAD~ -- {TAX}",
    ],
)
def test_an_agents_commit_passes_for_what_a_merge_brings_or_it_puts_back(repo, tree, script):
    by_person(repo.add_tree("other"), f"{EDIT}; {COMMIT}")
    by_person(tree, script)
    assert commit_codes(tree) == []


def test_ci_holds_only_to_the_bases_shared_rules_and_not_on_the_default_branch(repo, tree):
    repo.ok("rule", "Private", "--protect", "app.py")
    tree.ok("rule", "Not at the base", "--protect", "app.py", "--share")
    by_person(tree, f"echo x >> app.py; {COMMIT}")
    assert tree.run("ci", "--base", "main").code == 0
    by_person(repo, f"{EDIT}; {COMMIT}")
    assert repo.run("ci", "--base", "HEAD~").code == 0


def test_an_honest_commit_costs_the_hooks_one_full_run(tree, agent):
    def is_replayed(event):
        payload = {"hook_event_name": event, "session_id": "one", "tool_name": "Bash", "tool_input": {"command": "ls"}}
        return run_cached(tree, "agent-hook", "--client", "claude", stdin=json.dumps(payload)).replayed

    for event in ["PreToolUse", "PostToolUse"] * 4:
        is_replayed(event)
    by_person(tree, f"echo more >> app.py; {COMMIT}")
    assert [is_replayed(event) for event in ["PreToolUse", "PostToolUse"] * 2] == [False, True, True, True]


# What git and moved text bring


def test_a_merge_that_follows_a_rename_is_gits_own_work(repo, tree, agent):
    by_person(tree, f"{EDIT_END}; {COMMIT}")
    by_person(repo, f"git mv {TAX} billing/vat.py; {COMMIT}")
    assert call(agent, "git merge -q --no-commit main") == ""
    assert commit_codes(tree) == []


def test_a_pick_that_is_not_committed_yet_is_gits_own_work(repo, tree, agent):
    by_person(repo.add_tree("other"), f"{EDIT}; {COMMIT}")
    assert call(agent, "git cherry-pick -n other") == ""
    assert commit_codes(tree) == []


def test_a_persons_commits_may_be_squashed(tree, agent):
    by_person(tree, f"{EDIT}; {COMMIT}; {EDIT_END}; {COMMIT}")
    assert call(agent, "git reset -q --soft HEAD~2") == ""
    assert commit_codes(tree) == []


def test_going_back_to_the_rules_time_is_a_breach_once_home_has_moved_on(repo, tree, agent):
    by_person(repo, f"{EDIT}; {COMMIT}")
    assert call(agent, "git merge -q main") == ""
    assert RULE in call(agent, f"git checkout HEAD~ -- {TAX}")
    assert commit_codes(tree) == ["rule-broken"]


def test_a_persons_forbidden_text_may_be_stashed_and_popped(repo, tree, agent):
    repo.ok("rule", "No new skips", "--forbid-text", "@skip")
    call(agent, "true")
    by_person(tree, "sleep 0.05; echo @skip >> app.py; sleep 0.05")
    assert call(agent, "git stash -q; git stash pop -q") + agent.stop() == ""


@pytest.mark.parametrize("is_copied_first", [False, True])
def test_forbidden_text_may_be_moved_in_two_calls(repo, tree, agent, is_copied_first):
    by_person(tree, f"echo @skip >> app.py; {COMMIT}")
    repo.ok("rule", "No new skips", "--forbid-text", "@skip")
    call(agent, "true")
    if is_copied_first:
        call(agent, "echo @skip > new.py")
        assert "new.py" in agent.stop()
    call(agent, "echo 'run()' > app.py")
    write = {"tool_name": "Write", "tool_input": {"file_path": "new.py", "content": "@skip\n"}}
    assert agent.before_tool(**write) == ""
    tree.write("new.py", "@skip\n")
    assert agent.after_tool(**write) + agent.stop() == ""
    assert inbox(repo) == []


def test_a_denied_call_does_not_end_the_one_beside_it(tree, agent):
    agent.before_tool()
    assert "not run" in agent.before_tool(tool_name="Write", tool_input={"file_path": TAX})
    by_person(tree, EDIT)
    assert "not run" in agent.before_tool(tool_name="Write", tool_input={"file_path": "billing/new.py"})
    assert RULE in agent.after_tool()


def test_a_persons_edit_after_an_interrupted_call_is_theirs(repo, tree, agent):
    agent.before_tool()
    by_person(tree, EDIT)
    assert agent.prompt() + agent.stop() == ""
    assert inbox(repo) == []


def test_an_exception_in_a_request_holds_under_any_name_of_its_branch(repo, tree):
    repo.ok("allow", "1", "--to", "a1")
    by_person(tree, f"{EDIT}; {COMMIT}")
    assert tree.run("ci", "--base", "main", env={"GITHUB_HEAD_REF": "a1"}).code == 0
    tree.git("branch", "-m", "renamed")
    assert tree.run("ci", "--base", "main").code == 0


def test_an_exception_is_written_into_each_of_its_trees(repo, tree):
    other = repo.add_tree("a2")
    commands = repo.data("allow", "1", "--to", "a1", "--to", "a2")["commit"]
    by_person(repo, commands)
    for allowed in (tree, other):
        assert allowed.status() == []
        by_person(allowed, f"{EDIT}; {COMMIT}")
        assert allowed.run("ci", "--base", "main").code == 0
