"""The person in the chat, and the waiter that wakes an idle Claude Code."""

import json
import os
import subprocess
import sys
import time

import pytest
from dialects import STOP, Agent
from support import COMMAND, LEDGER, SETTINGS, eventually
from thread_support import inbox, items, row, say

pytestmark = pytest.mark.usefixtures("unmeasured")


@pytest.fixture
def agent(repo):
    started = Agent(repo.with_env(CLAUDECODE="1"))
    started.start()
    return started


def test_a_prompt_that_is_a_command_runs_as_the_persons(repo, agent):
    repo.write(SETTINGS, "share = true\n")
    told = agent.prompt(prompt=' feedback-hooks say "Mind `this`; and $(that)" --impact blocker\n')
    assert ("Do not run it again" in told, "will reach main" in told, "from a prompt" in told) == (True, True, True)
    (found,) = items(repo).values()
    assert (found.title, found.terms.by_agent, found.feedback.is_shared) == ("Mind `this`; and $(that)", False, False)
    assert agent.after_tool() == ""


def test_geminis_first_prompt_comes_behind_its_context(repo):
    Agent(repo, "gemini").prompt(prompt="<hook_context>Old</hook_context>\n\nfeedback-hooks rule Never")
    assert items(repo)["Never"].is_rule


@pytest.mark.parametrize(
    "prompt",
    [
        "Please run feedback-hooks say Hello",
        "feedback-hooks say Hello && ls",
        "feedback-hooks say Hello\nThanks",
        "feedback-hooks say don't",
        "feedback-hooks setup",
    ],
)
def test_any_other_prompt_is_left_alone(repo, agent, prompt):
    assert agent.prompt(prompt=prompt) + agent.subagent("helper").prompt(prompt="feedback-hooks say Hello") == ""
    assert items(repo) == {}


@pytest.mark.parametrize("words", ["Hello --check true", "Hello --share", "-", "Hello --repo-root ."])
def test_a_prompt_runs_no_check_and_publishes_nothing(repo, agent, words):
    assert "cannot come from a prompt" in agent.prompt(prompt=f"feedback-hooks say {words}")
    assert items(repo) == {}


def test_what_a_prompt_loosens_is_in_the_inbox_until_it_is_shown(repo, agent):
    say(repo, "Use tabs")
    agent.prompt(prompt="feedback-hooks withdraw 1")
    assert row(repo)["stage"] == "withdrawn"
    assert inbox(repo) == [("prompt", "FEEDBACK-001", "main")]
    assert "(from a prompt)" in repo.ok("show", "1").out
    assert inbox(repo) == []


@pytest.fixture
def client(repo):
    """A process that stands for Claude Code's own."""
    process = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    repo.started.append(process)
    return process


def start_waiter(agent, client, attended="1", **fields):
    env = {"CLAUDE_PID": str(client.pid), "CLAUDE_CODE_SESSION_ATTENDED": attended, "COVERAGE_PROCESS_START": ""}
    with agent.tree.write("../event", json.dumps(agent.event(STOP, **fields))).open() as event:
        waiter = subprocess.Popen([*COMMAND, "agent-wait"], cwd=agent.tree.root, env=os.environ | env, stdin=event)
    agent.tree.started.append(waiter)
    claim = f"{LEDGER}/waiters/{client.pid}"
    eventually(lambda: waiter.poll() is not None or agent.tree.read(claim).endswith(f" {waiter.pid}"))
    return waiter


@pytest.mark.slow
@pytest.mark.parametrize("news", ["entry", "reply", "answer"])
def test_it_wakes_for_what_needs_the_agent_and_gives_nothing(repo, agent, client, news):
    say(repo, "First")
    agent.prompt()
    agent.runs("reply", "1", "Noted")
    question = agent.runs("--format", "json", "ask", "Which?").data["id"]
    agent.stop()
    waiter = start_waiter(agent, client)
    command = {"entry": ["say"], "reply": ["reply", "1"], "answer": ["reply", question]}[news]
    assert "next prompt" not in repo.ok(*command, "New words").out or waiter.poll()
    assert waiter.wait(30) == 75
    assert "New words" in agent.prompt()


@pytest.mark.slow
def test_it_sleeps_through_rules_withdrawals_and_an_agent_at_work(repo, agent, client):
    say(repo, "First")
    agent.prompt()
    waiter = start_waiter(agent, client)
    say(repo, "While it works")
    time.sleep(0.6)
    agent.stop()
    assert agent.stop() == ""
    repo.ok("rule", "Never")
    repo.ok("withdraw", "1", "Never mind")
    time.sleep(1)
    assert waiter.poll() is None


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["a newer waiter", "clear", "kill"])
def test_no_waiter_is_left(agent, client, ending):
    waiter = start_waiter(agent, client)
    if ending == "kill":
        client.kill()
        client.wait()
    elif ending == "clear":
        Agent(agent.tree.with_env(CLAUDE_PID=str(client.pid))).start(source="clear")
    else:
        start_waiter(agent, client)
    assert waiter.wait(30) == 0


@pytest.mark.parametrize("case", [{"attended": ""}, {"timestamp": "2026-01-01T00:00:00Z"}])
def test_it_does_not_wait_where_nobody_attends(agent, client, case):
    assert start_waiter(agent, client, **case).wait(30) == 0
