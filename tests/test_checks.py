"""`say --check`: a "done" that is proved, and whose checks may run."""

import pytest
from dialects import Agent
from thread_support import codes, events, row, sandbox, say

CHECK = "echo checking; touch ran; test -f fixed"


@pytest.fixture
def tree(repo):
    return repo.add_tree("a1").as_agent()


def test_it_cannot_be_resolved_until_its_check_passes(repo, tree):
    say(repo, "It crashes", "--to", "a1", "--check", CHECK)
    assert CHECK in Agent(tree).start()
    ran = tree.run("resolve", "1", "Done")
    assert (ran.code, ran.out, "[check-failed]" in ran.err) == (1, "checking\n", True)
    assert row(repo)["open"] is True
    assert "The check last failed in a1, just now:\n  | checking" in repo.ok("show", "1").out
    tree.write("fixed", "")
    event = tree.data("resolve", "1", "Done")["event"]
    assert (event["checked"], event["evidence"]) == (True, "checking")
    assert "last failed" not in repo.ok("show", "1").out


def test_a_persons_resolve_runs_it_too_but_accept_does_not(repo):
    say(repo, "It crashes", "--check", "read line")
    assert codes(repo, "resolve", "1", "Done", stdin="a line\n") == ["check-failed"]
    assert repo.data("accept", "1")["open"] is False


def test_amend_replaces_it_and_one_failure_stops_several(repo, tree):
    for text in ("First", "Second"):
        say(repo, text, "--to", "a1", "--check", "true")
    repo.ok("amend", "2", "--check", "false")
    assert tree.run("resolve", "1", "2", "Done").code == 1
    assert row(repo)["open"] is True
    repo.ok("amend", "2", "--check", "")
    assert tree.data("resolve", "2", "Done")["event"]["checked"] is None


def from_another_clone(repo):
    other = repo.clone("other")
    say(other, "It crashes", "--to", "all", "--check", CHECK, "--share")
    other.commit()
    repo.git("pull", "-q", other.root, "main")
    repo.ok("reopen", "1", "A person's word here does not vouch for the check")


def from_a_sandbox(repo):
    with sandbox(repo):
        say(repo, "It crashes", "--check", CHECK)
    repo.ok("status")


@pytest.mark.parametrize(
    "make", [from_another_clone, from_a_sandbox, lambda repo: say(repo.as_agent(), "It crashes", "--check", CHECK)]
)
def test_any_other_check_is_shown_and_never_run(repo, make):
    make(repo)
    assert "does not run" in repo.ok("brief").out
    assert "Not checked" in repo.as_agent().ok("resolve", "1", "Done").out
    assert not repo.exists("ran")
    assert "(not checked)" in repo.ok("show", "1").out


def test_an_edited_file_cannot_change_the_check(repo):
    say(repo, "It crashes", "--check", "false", "--share")
    (path,) = repo.root.glob(".vibe/threads/*/*.json")
    repo.write(path, events(repo)[0] | {"check": "true"})
    assert repo.as_agent().run("resolve", "1", "Done").code == 1
