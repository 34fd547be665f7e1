import os
import sys

import pytest
from dialects import Agent
from support import COMMAND, FEEDBACK, SETTINGS, STATE, entry
from thread_support import codes, events, inbox, items, row, say, say_blocker, words_of

import feedback_hooks


def test_it_leaves_the_tree_clean_and_outlasts_whatever_git_does(repo):
    said = say(repo, "Use Postgres")
    assert (said["id"], said["issue"], said["commit"], said["reaches"]) == ("FEEDBACK-001", None, None, ["main"])
    assert repo.git("status", "--porcelain", "--ignored").out == ""
    for arguments in (["reset", "--hard"], ["clean", "-fdx"], ["switch", "--orphan", "empty"], ["gc", "--prune=now"]):
        repo.git(*arguments)
        assert row(repo)["stage"] == "injected"


def test_an_unanswered_one_counts_as_an_open_issue_and_never_as_unprocessed(repo):
    say(repo, "Use Postgres")
    assert repo.json("next")[0] == 0
    assert repo.run("next", "--fail-on", "issues").code == 1
    assert repo.run("ci", "--fail-on", "issues").code == 0
    repo.as_agent().ok("reply", "1", "Noted")
    assert repo.run("next", "--fail-on", "issues").code == 0


def test_it_needs_no_channel_and_makes_none(folder):
    folder.git("init", "-q")
    say(folder, "First")
    assert "First" in Agent(folder).start()
    assert not folder.exists(".vibe")


def test_it_works_outside_git_and_names_no_commit(folder):
    said = say(folder, "First")
    assert said["commit"] is None
    assert said["reaches"] == ["work"]


def test_an_ignored_channel_is_not_staged(folder):
    folder.git("init", "-q")
    folder.write(".git/info/exclude", ".vibe/\n")
    assert "ommit" not in folder.ok("say", "First").out
    assert folder.status() == []


def test_the_printed_commit_follows_the_setting(repo):
    repo.write(SETTINGS, 'commit_message = "chore: feedback {ids}"\n')
    assert '"chore: feedback FEEDBACK-001"' in say(repo, "First", "--share")["commit"]


@pytest.mark.parametrize(
    ("text", "flags", "impact", "kind"),
    [
        ("Use Postgres", [], "MAJOR", "concern"),
        ("Why Postgres?\n", [], "QUESTION", "question"),
        ("Why Postgres?", ["--impact", "blocker", "--type", "Bug"], "BLOCKER", "bug"),
    ],
)
def test_the_defaults(channel, text, flags, impact, kind):
    say(channel, text, *flags)
    (event,) = events(channel)
    assert (event["impact"], event["type"]) == (impact, kind)


def test_the_title_is_the_first_line_shortened_and_the_description_is_all_of_it(channel):
    text = "word " * 40 + "end\n\n- [ ] FEEDBACK-009: not an entry\n```\nopen fence\n## Heading"
    said = channel.data("say", "-", stdin=text)
    assert said["title"] == "word " * 13 + "word..."
    assert "not an entry" in words_of(channel, said["title"])["Description"]
    assert channel.problems("validate", "--strict") == []
    assert say(channel, "Next")["id"] == "FEEDBACK-002"


def test_only_what_the_person_wrote_counts_as_their_words(channel):
    say(channel, "Plain")
    say(channel, "Full", "--expected", "Green tests.", "--action", "Run them.")
    assert words_of(channel, "Plain") == {"Description": "Plain"}
    assert list(words_of(channel, "Full").values()) == ["Full", "Green tests.", "Run them."]


def test_the_same_words_twice_are_two_entries(channel):
    say(channel, "Same")
    say(channel, "Same")
    first, second = channel.data("status")["entries"]
    assert first["key"] != second["key"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], "empty-text"),
        (["  \n"], "empty-text"),
        (["x", "--impact", "huge"], "bad-field"),
        (["x", "--to", "nobody"], "unknown-tree"),
        (["x" * (2**20 + 1)], "too-large"),
    ],
    ids=["none", "blank", "impact", "tree", "long"],
)
def test_bad_input_writes_nothing(repo, arguments, code):
    assert repo.run("say", *arguments).code == 2
    assert codes(repo, "say", *arguments) == [code]
    assert items(repo) == {}


def test_a_state_file_in_conflict_does_not_cost_the_words(repo):
    repo.append(STATE, "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    said = say(repo, "Keep this")
    assert said["issue"] is None
    assert items(repo)["Keep this"].is_open


@pytest.mark.parametrize(("place", "quoted"), [("a.py:2", "two"), ("a.py:2-3", "two\n```"), ("a.py:2:7:", "two")])
def test_at_quotes_the_lines(repo, place, quoted):
    repo.write("a.py", "one\r\ntwo\r\n```\r\nfour\r\n")
    say(repo, "Look", "--at", place)
    description = words_of(repo, "Look")["Description"]
    assert "At a.py:2" in description
    assert f"text\n{quoted}\n```" in description
    assert "four" not in description
    assert repo.problems("validate", "--strict") == []


@pytest.mark.parametrize(
    "place",
    [
        "a.py",
        "a.py:0",
        "a.py:3-2",
        "a.py:9",
        "a.py:1-999",
        "none.py:1",
        ".env:1",
        "link:1",
        "../outside:1",
        ".git/HEAD:1",
    ],
)
def test_at_refuses_what_it_should_not_quote(repo, place):
    repo.write("a.py", "one\ntwo\nthree\n")
    repo.write(".env", "SECRET=1\n")
    repo.write(".gitignore", ".env\n")
    repo.write("../outside", "SECRET=2\n")
    (repo.root / "link").symlink_to(".env")
    assert codes(repo, "say", "Look", "--at", place) == ["bad-place"]
    assert items(repo) == {}


def test_it_says_which_trees_it_reaches(repo):
    repo.ok("setup", "--client", "claude")
    repo.add_tree("agent-1")
    repo.add_tree("agent-2")
    assert "FEEDBACK-001 (BLOCKER) will reach main, agent-1 and agent-2." in repo.ok("say", "a", "--impact=blocker").out
    assert say(repo, "b")["reaches"] == ["main"]
    assert say(repo, "c", "--to", "agent-2")["not_reached"] == ["main", "agent-1"]
    assert say(repo, "d", "--to", "all")["reaches"] == ["main", "agent-1", "agent-2"]
    assert row(repo, "FEEDBACK-003")["to"] == ["agent-2"]


def test_it_promises_no_delivery_that_no_hook_will_make(repo):
    repo.git("branch", "later")
    Agent(repo.add_tree("idle"), "codex").start()
    Agent(repo.add_tree("busy")).prompt()
    assert repo.ok("say", "Stop", "--impact", "blocker").out.splitlines() == [
        "FEEDBACK-001 (BLOCKER) will reach busy and idle.",
        "No client is set up in main, so no agent there gets it. Run `feedback-hooks setup` there.",
        "In idle, the agent is idle, and gets it at its next prompt.",
    ]
    assert inbox(repo) == []
    for name in ("main", "later"):
        assert "will reach" not in repo.ok("say", "For you", "--to", name).out
    assert inbox(repo) == [("gone", "FEEDBACK-002", "main")]


def test_what_an_agent_says_is_marked_and_stays_in_its_tree(repo):
    tree = repo.add_tree("agent-1")
    assert say_blocker(repo.as_agent(), "Mine")["reaches"] == ["main"]
    repo.commit()
    assert items(repo)["Mine"].terms.by_agent
    assert items(tree) == {}


def test_numbers_are_above_every_tree_and_branch(repo):
    other = repo.clone("other")
    other.write(FEEDBACK, entry(7, issue=20))
    other.commit()
    repo.git("fetch", "-q", other.root, "main:refs/remotes/other/main")
    assert say(repo, "After a fetched branch")["id"] == "FEEDBACK-008"
    tree = repo.add_tree("agent-1")
    assert tree.add("After an uncommitted entry") == "FEEDBACK-009"
    tree.append(FEEDBACK, entry(30))
    assert say(repo, "After one written by hand")["id"] == "FEEDBACK-031"


@pytest.mark.slow
@pytest.mark.usefixtures("unmeasured")
def test_trees_that_say_at_once_take_different_numbers(repo):
    trees = [repo, repo, repo.add_tree("a"), repo.add_tree("b"), repo.add_tree("c")]
    running = [tree.start("--format", "json", "say", f"Remark {number}") for number, tree in enumerate(trees)]
    outputs = [process.communicate()[0] for process in running]
    for number in range(1, 6):
        assert sum(f'"FEEDBACK-00{number}"' in output for output in outputs) == 1


def test_the_api(repo):
    result = feedback_hooks.say("Use Postgres", impact="minor", to="all", root=repo.root)
    assert result.id == "FEEDBACK-001"
    assert row(repo)["impact"] == "MINOR"


@pytest.fixture
def on_terminal(repo):
    pexpect = pytest.importorskip("pexpect")
    if sys.platform == "win32":
        pytest.skip("Windows has no pseudo-terminal")

    def start(*arguments, **variables):
        environment = os.environ | {"TERM": "xterm"} | variables
        return pexpect.spawn(COMMAND[0], [*COMMAND[1:], *arguments], cwd=repo.root, env=environment, timeout=60)

    return start


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "flags", "shown", "is_written"),
    [
        ('printf "# Typed\\n\\nMore\\n" | cat - "$1" > "$1.new" && mv "$1.new" "$1"', [], "is for main", True),
        ("true", [], "nothing to say", False),
        ("exit 3", [], "the editor failed", False),
        ('echo "Typed at length" > "$1"', ["--to", "nobody"], "Typed at length", False),
    ],
)
def test_with_no_text_a_terminal_opens_gits_editor(repo, on_terminal, script, flags, shown, is_written):
    editor = repo.script("../editor", script)
    output = on_terminal("say", *flags, GIT_EDITOR=str(editor)).read().decode()
    assert shown in output
    assert [words_of(repo, title) for title in items(repo)] == [{"Description": "# Typed\n\nMore"}] * is_written


@pytest.mark.slow
def test_a_terminal_asks_which_trees_when_agents_work_in_others(repo, on_terminal):
    tree = repo.add_tree("agent-1")
    Agent(tree).start()
    child = on_terminal("say", "Use tabs")
    child.expect("Only agent-1")
    child.send("\x1b[B\x1b[B\r")
    child.expect("will reach agent-1.")
    child.read()
    assert items(tree)["Use tabs"].is_in_force
