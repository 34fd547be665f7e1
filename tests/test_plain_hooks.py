"""What the hooks do around a commit and a push, in cases that do not depend on who runs them."""

import os
import re

import pytest
from hook_support import injects, refused
from support import FEEDBACK, SETTINGS, STATE, THREADS, Repo, entry

from feedback_hooks.runners import hidden_edits


def test_commit_mode_never_commits_what_the_user_staged(repo):
    repo.write(SETTINGS, 'post_commit = "commit"\n')
    repo.commit()
    repo.ok("install")
    repo.append(STATE, "- Staged for later.\n")
    repo.git("add", STATE)
    repo.write(FEEDBACK, entry())
    assert "Staged" in repo.git("commit", "-m", "Feedback", FEEDBACK).said
    assert "Staged for later" not in repo.git("show", f"HEAD:{STATE}").out


def test_after_a_commit_a_read_only_file_is_reported_without_failing(repo):
    repo.write(FEEDBACK, entry())
    repo.commit()
    (repo.root / STATE).chmod(0o444)
    assert "read-only" in repo.ok("hook", "post-commit").err


def test_after_a_commit_a_locked_index_does_not_stop_the_injection(repo):
    repo.write(FEEDBACK, entry())
    repo.commit()
    repo.write(".git/index.lock", "")
    assert "git commit -m" in repo.ok("hook", "post-commit").out
    assert "ISSUE-001" in repo.read(STATE)


def test_edits_that_git_is_told_to_overlook_are_never_staged(repo):
    repo.ok("install")
    repo.git("update-index", "--assume-unchanged", STATE)
    repo.append(STATE, "- Private.\n")
    assert injects(repo)
    assert "Private" not in repo.git("show", f":{STATE}").out


@pytest.mark.parametrize(
    ("patch", "expected"),
    [("patch1-{pid}", "not injected"), ("patches/1-{pid}.patch", "not injected"), ("patch1-99999999", "Injected")],
)
def test_only_this_runs_patch_defers_an_injection_after_a_merge(repo, tmp_path, patch, expected):
    repo.write(SETTINGS, 'channel_dir = "é"\n')
    repo.ok("init")
    repo.add("One")
    repo.commit()
    home = Repo(tmp_path / "home")
    home.write(patch.format(pid=os.getpid()), 'diff --git "a/\\303\\251/STATE.md" "b/\\303\\251/STATE.md"\n')
    env = {
        "PRE_COMMIT": "1",
        "PRE_COMMIT_IS_SQUASH_MERGE": "0",
        "PRE_COMMIT_HOME": str(home.root),
        "PREK_HOME": str(home.root),
    }
    assert expected in repo.shell("feedback-hooks", "hook", "inject-feedback", env=env).out


@pytest.mark.parametrize(
    ("starts_from_our_blob", "age", "expected"),
    [(True, 1, "not injected"), (False, 1, "Injected"), (True, -1, "Injected")],
    ids=["ours", "of another file", "written after our file"],
)
def test_where_no_process_tells_only_this_repositorys_patch_defers(
    repo, tmp_path, monkeypatch, starts_from_our_blob, age, expected
):
    monkeypatch.setattr(hidden_edits, "ancestor_process_ids", set)  # As on Windows.
    repo.add("One")
    repo.commit()
    blob = repo.git("rev-parse", "--short", f"HEAD:{STATE if starts_from_our_blob else FEEDBACK}").out.strip()
    patch = Repo(tmp_path).write("patch1-2", f"diff --git a/{STATE} b/{STATE}\nindex {blob}..1234567 100644\n")
    written = (repo.root / STATE).stat().st_mtime - age
    os.utime(patch, (written, written))
    env = {"PRE_COMMIT": "1", "PRE_COMMIT_HOME": str(tmp_path)}
    assert expected in repo.ok("hook", "inject-feedback", env=env).out


def test_a_new_event_is_checked_as_it_is_staged_and_only_once(repo):
    repo.add_injected("Mind the index")
    repo.commit()
    repo.ok("reply", "1", "And the view")
    (event,) = (repo.root / THREADS).glob("*/*.json")
    whole = event.read_bytes()
    repo.write(event, "{")
    repo.git("add", "-A")
    assert repo.problems("hook", "check-all") == [("json-syntax", 1)]
    repo.write(event, whole)
    assert repo.problems("hook", "check-all") == [("json-syntax", 1)]
    repo.git("add", "-A")
    assert repo.problems("hook", "check-all") == []


def test_an_agent_that_commits_is_told_of_each_unanswered_blocker(repo):
    tree = repo.add_tree("agent-1")
    agent = tree.as_agent()
    repo.ok("install")
    repo.add_injected("Keep the billing tables", "blocker")
    repo.add_injected("Keep the audit log", "blocker")
    repo.add_injected("A lesser thing")
    assert re.findall(r"(?m)^BLOCKER (\S+)", agent.commit().said) == ["FEEDBACK-001", "FEEDBACK-002"]
    assert tree.commit().said == ""
    agent.ok("reply", "1", "Understood")
    assert re.findall(r"(?m)^BLOCKER (\S+)", agent.commit().said) == ["FEEDBACK-002"]
    assert tree.status() == []


def test_a_refused_push_says_what_to_do_when_inject_has_nothing_to_do(repo):
    repo.add_remote()
    repo.ok("install")
    assert injects(repo)
    repo.git("tag", "v1")
    repo.git("branch", "old")
    repo.commit()
    assert "Move it to a later one" in refused(repo, "push", "origin", "v1")
    assert "That is in old" in refused(repo, "push", "origin", "old")


@pytest.fixture
def sparse(repo):
    """A sparse checkout that leaves out a channel with an unprocessed entry."""
    repo.write(FEEDBACK, entry())
    repo.commit()
    repo.ok("install")
    repo.git("sparse-checkout", "set", "src")
    return repo


@pytest.mark.parametrize(
    "command", ["init", "next", "doctor", "add Title --impact MAJOR --type bug --description a --expected b --action c"]
)
def test_a_command_says_that_a_sparse_checkout_leaves_the_channel_out(sparse, command):
    assert sparse.problems(*command.split()) == [("sparse-checkout", 1)]
    assert not sparse.exists(FEEDBACK)


def test_a_push_from_a_sparse_checkout_is_refused_with_the_command_that_brings_the_channel(sparse):
    sparse.add_remote()
    advice = re.search("`(git sparse.*)`", refused(sparse, "push", "origin", "main")).group(1)
    sparse.shell("sh", "-c", advice)
    assert "Injected" in sparse.ok("inject").out
