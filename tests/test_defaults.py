"""Right by default: whose command it is, what counts as given, and which branch is home."""

import json
import os
import shlex
import subprocess

import pytest
from dialects import BEFORE_TOOL, START, Agent
from support import COMMAND, FEEDBACK, Repo, entry
from thread_support import codes, items, notes, open_titles, say, say_blocker

import feedback_hooks

# Roles


@pytest.mark.parametrize("variable", ["CURSOR_AGENT", "COPILOT_AGENT", "OPENCODE", "CLINE_ACTIVE", "AI_AGENT"])
def test_each_clients_shell_is_an_agents(repo, variable):
    say(repo, "Use tabs")
    assert codes(repo, "withdraw", "1", env={variable: "1"}) == ["person-only"]
    assert codes(repo, "withdraw", "1", env={variable: "0"}) == []


@pytest.mark.slow
@pytest.mark.parametrize(("session", "by_agent"), [("", False), ("session-1", True)])
def test_a_terminal_with_no_session_is_a_persons(repo, session, by_agent):
    pexpect = pytest.importorskip("pexpect")
    env = os.environ | {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session}
    pexpect.run(shlex.join([*COMMAND, "say", "Stop"]), cwd=repo.root, env=env)
    assert items(repo)["Stop"].terms.by_agent is by_agent


def test_an_agents_blocker_says_that_no_other_tree_gets_it(repo):
    out = repo.as_agent().ok("say", "Stop", "--impact", "blocker").out
    assert ("No other work tree gets it" in out, "will reach" in out) == (True, False)


# What counts as given


@pytest.mark.parametrize(
    ("client", "moment", "fields"),
    [
        ("gemini", "after_tool", {"tool_response": {"error": {"message": "No such file"}}}),
        ("gemini", "start", {"source": "clear"}),
        ("claude", "start", {"source": "fork"}),
        ("copilot", "after_tool", {"hookEventName": "PostToolUse"}),
    ],
)
def test_what_a_client_may_drop_is_not_sent_or_recorded(repo, client, moment, fields):
    say(repo, "Use tabs")
    agent = Agent(repo, client)
    assert getattr(agent, moment)(**fields) == ""
    assert repo.data("show", "1")["deliveries"] == []
    assert "Use tabs" in agent.after_tool()


@pytest.mark.parametrize("client", ["copilot", "cursor"])
def test_the_brief_comes_again_after_a_compaction(repo, client):
    say(repo, "Use tabs")
    agent = Agent(repo, client)
    agent.start()
    assert repo.ok("agent-hook", "--client", client, "--event", "preCompact", stdin=agent.event(START)).out == ""
    assert "Use tabs" in agent.after_tool()
    assert agent.after_tool() == ""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_what_could_not_be_printed_is_given_again(repo):
    say_blocker(repo)
    agent = Agent(repo)
    with open("/dev/full", "w") as full:
        event = json.dumps(agent.event(BEFORE_TOOL)).encode()
        assert subprocess.run([*COMMAND, "agent-hook"], cwd=repo.root, input=event, stdout=full).returncode == 0
    assert repo.data("show", "1")["deliveries"] == []
    assert "Keep off billing" in agent.before_tool()


@pytest.mark.parametrize("odd", [b"9" * 5000, b'{"a":[' * 20_000 + b"]}" * 20_000, b'"\xff\n"'], ids=len)
def test_no_tool_input_gets_a_call_past_a_blocker(repo, odd):
    say_blocker(repo)
    event = json.dumps({"tool_input": "ODD"} | Agent(repo).event(BEFORE_TOOL)).encode().replace(b'"ODD"', odd)
    assert '"deny"' in repo.ok("agent-hook", stdin=event).out


@pytest.mark.parametrize("has_channel", [False, True])
def test_an_agent_in_a_nested_repository_hears_and_answers_the_project(repo, monkeypatch, has_channel):
    nested = Repo(repo.root / "vendor")
    nested.git("init", "-q")
    if has_channel:
        nested.write(FEEDBACK, entry(7, "From the vendor"))
    say_blocker(repo)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))
    event = Agent(nested).event(BEFORE_TOOL, hook_event_name="PostToolBatch")
    assert "Keep off billing" in feedback_hooks.agent_hook(event)
    assert ("From the vendor" in feedback_hooks.agent_hook(event)) is has_channel
    nested.as_agent().shell(*COMMAND, "reply", "1", "Noted")
    assert items(repo)["Keep off billing"].is_answered


def test_gemini_is_told_where_angle_brackets_are_as_written(repo):
    say(repo, "Return a Vec<T>")
    assert "show FEEDBACK-001` has this as it was written" in Agent(repo, "gemini").start()


def test_an_entry_typed_over_the_example_is_an_error(folder):
    folder.ok("init")
    folder.replace(FEEDBACK, "FEEDBACK-NNN: A short title", "FEEDBACK-001: Use tabs")
    assert folder.run("validate").code == 2


def test_at_does_not_quote_what_a_nested_repository_ignores(repo):
    nested = Repo(repo.root / "sub")
    nested.git("init", "-q")
    nested.write(".gitignore", ".env\n")
    nested.write(".env", "SECRET=1\n")
    assert codes(repo, "say", "Look", "--at", "sub/.env:1") == ["bad-place"]


# Home


def push_a_blocker(origin):
    origin.write(FEEDBACK, "## Notes\n\nUse tabs.\n\n## Entries\n\n" + entry(1, "Stop", "BLOCKER"))
    origin.commit()


def assert_reached(tree):
    assert (open_titles(tree), "Use tabs" in notes(tree)) == (["Stop"], True)


def test_home_is_what_main_tracks(repo):
    clone = repo.clone("fork").clone("clone")
    clone.git("remote", "add", "upstream", repo.root)
    push_a_blocker(repo)
    clone.git("fetch", "-q", "upstream")
    clone.git("branch", "-q", "--set-upstream-to", "upstream/main")
    assert_reached(clone.add_tree("a1"))


@pytest.mark.parametrize("flags", [[], ["--prune"]])
def test_origins_head_may_name_a_branch_that_was_renamed(repo, flags):
    repo.git("branch", "-m", "master")
    clone = repo.clone("clone")
    tree = clone.add_tree("a1")
    repo.git("branch", "-m", "main")
    clone.git("branch", "-m", "main")
    push_a_blocker(repo)
    clone.git("fetch", "-q", *flags)
    assert_reached(tree)


@pytest.mark.parametrize("is_bare", [False, True])
def test_the_last_resort_is_the_main_trees_branch(repo, is_bare):
    repo.git("branch", "-m", "trunk")
    push_a_blocker(repo)
    if is_bare:
        repo = repo.clone("bare.git", "--bare")
    assert_reached(repo.add_tree("a1", "trunk~"))


def test_gits_config_overrides(repo):
    tree = repo.add_tree("a1")
    push_a_blocker(repo.add_tree("develop"))
    assert open_titles(tree) == []
    repo.git("config", "feedback-hooks.home", "develop")
    assert_reached(tree)


def test_a_submodules_linked_tree(repo):
    outer = repo.clone("outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", repo.root, "sub")
    sub = Repo(outer.root / "sub")
    tree = sub.add_tree("a1")
    sub.write(FEEDBACK, "## Notes\n\nUse tabs.\n\n## Entries\n\n" + entry(1, "Stop", "BLOCKER"))
    assert_reached(tree)
