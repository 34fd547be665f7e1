"""An agent's tool calls, and the commands with which a person steers many agents."""

import itertools
import json
import sys
from functools import partial

from benchmark.repositories import AS_AGENT, FEEDBACK, repository_in_use

TREES = 20
BRANCHES = 200

_calls = itertools.count()


def send_event(tree, name):
    """Run the hook as Claude Code does. No two events are the same."""
    number = next(_calls)
    event = {
        "session_id": f"session-in-{tree.folder.name}",
        "transcript_path": str(tree.folder / "transcript.jsonl"),
        "cwd": str(tree.folder),
        "permission_mode": "default",
        "hook_event_name": name,
        "tool_name": ("Bash", "Read", "Edit")[number % 3],
        "tool_input": {"command": f"pytest -k case_{number}"},
        "tool_use_id": f"toolu_{number}",
    }
    env = {"CLAUDECODE": "1", "CLAUDE_PROJECT_DIR": str(tree.folder)}
    return tree.run("agent-hook", "--client", "claude", stdin=json.dumps(event).encode(), env=env)


def idle_tool_call(tree):
    tree.change_code()
    if next(_calls) % 5 == 0:
        tree.git("commit", "-qm", "Work", "code.py", env=AS_AGENT)
    usage = send_event(tree, ("PreToolUse", "PostToolUse")[next(_calls) % 2])
    if usage.output:
        sys.exit(f"An idle tool call was told something: {usage.output}")
    return usage


def hand_over(repository, tree):
    text = f"Leave table {next(_calls)} alone"
    entry_id = json.loads(repository.run("say", text, "--impact", "blocker", "--format", "json").output)["id"]
    usage = send_event(tree, "PreToolUse")
    if text not in usage.output:
        sys.exit(f"New feedback was not handed over: {usage.output}")
    repository.run("accept", entry_id)
    send_event(tree, "PostToolUse")
    return usage


def add_agents(repository, count):
    """Linked work trees. In each, an agent has been briefed, has answered the BLOCKER, and has committed."""
    trees = [repository.add_tree(f"agent-{number}") for number in range(1, count + 1)]
    for tree in trees:
        send_event(tree, "SessionStart")
        tree.run("reply", "1", f"Understood in {tree.folder.name}.", env=AS_AGENT)
        tree.commit_all()
    return trees


def tool_calls(bench):
    bench.table_of_interpreters("`agent-hook` on a tool call", with_release=False)
    alone = repository_in_use(bench, "one-agent")
    send_event(alone, "SessionStart")
    bench.row_of_interpreters("Nothing new", partial(idle_tool_call, alone), 3, rounds=40)

    repository = repository_in_use(bench, "many-agents")
    tree = add_agents(repository, TREES - 1)[0]
    send_event(tree, "PostToolUse")
    bench.row_of_interpreters(f"Nothing new, among {TREES} work trees", partial(idle_tool_call, tree), 4, rounds=40)
    bench.row_of_interpreters("A new BLOCKER from another work tree", partial(hand_over, repository, tree), 15, 12)


def add_branches(repository, count):
    """Branches that are not checked out. Each has a commit of its own, and one in ten changes the channel."""
    scratch = repository.add_tree("scratch")
    for number in range(count):
        scratch.git("checkout", "-q", "-b", f"topic-{number}", "main")
        scratch.change_code()
        if number % 10 == 0:
            scratch.run("reply", "3", f"Looked at it on topic {number}.", env=AS_AGENT)
            scratch.write(FEEDBACK, f"{scratch.read(FEEDBACK)}\n<!-- Topic {number} -->\n")
        scratch.git("-c", "core.hooksPath=no-hooks", "commit", "-qam", "Work")
    repository.git("worktree", "remove", "--force", scratch.folder)


def peoples_commands(bench):
    def say(repository):
        return repository.run("say", f"Export {next(_calls)} is slow")

    bench.table_of_interpreters("A person's command", with_release=False)
    bench.row_of_interpreters("`say`", partial(say, repository_in_use(bench, "say")), 25, rounds=12)

    repository = repository_in_use(bench, "inbox")
    for tree in add_agents(repository, TREES - 1)[:3]:
        tree.run("ask", f"Which database for {tree.folder.name}?", env=AS_AGENT)
    add_branches(repository, BRANCHES)
    among = f"over {TREES} work trees and {BRANCHES} branches"
    bench.row_of_interpreters(f"`inbox`, {among}", partial(repository.run, "inbox"), 40, rounds=10)
    bench.row_of_interpreters(f"`status`, {among}", partial(repository.run, "status"), None, rounds=6)
    bench.row_of_interpreters(f"`say`, {among}", partial(say, repository), None, rounds=6)
