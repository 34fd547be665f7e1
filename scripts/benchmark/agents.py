"""An agent's tool calls, and the commands with which a person steers many agents."""

import itertools
import json
import random
import sys
from functools import partial

from benchmark.bench import milliseconds
from benchmark.commits import add_files
from benchmark.repositories import AS_AGENT, FEEDBACK, repository_in_use

TREES = 20
BRANCHES = 200

_calls = itertools.count()
_chance = random.Random(0)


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
        "tool_input": {"command": f"git log -{number}", "file_path": f"src/{number}.py", "new_string": f"x = {number}"},
        "tool_use_id": f"toolu_{number}",
    }
    env = {"CLAUDECODE": "1", "CLAUDE_PROJECT_DIR": str(tree.folder)}
    return tree.run("agent-hook", "--client", "claude", stdin=json.dumps(event).encode(), env=env)


def idle_tool_call(tree):
    tree.change_code()
    if _chance.random() < 0.1:
        tree.git("commit", "-qm", "Work", "code.py", env=AS_AGENT)
    usage = send_event(tree, _chance.choice(["PreToolUse", "PostToolUse"]))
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
    idle = partial(idle_tool_call, alone)
    bench.row_of_interpreters("Nothing new, with three rules", idle, 2.3, rounds=60)
    for number in range(97):
        alone.run(
            "rule", f"Rule {number}", ("--protect", "--forbid-command", "--forbid-text")[number % 3], f"name{number}"
        )
    while send_event(alone, "PostToolUse").output:
        continue
    bench.row_of_interpreters("Nothing new, with 100 rules", idle, 3, rounds=60)
    large = repository_in_use(bench, "large-agent")
    add_files(large, 100_000)
    send_event(large, "SessionStart")
    bench.row_of_interpreters("Nothing new, at 100,000 files", partial(idle_tool_call, large), 3, rounds=60)

    repository = repository_in_use(bench, "many-agents")
    tree = add_agents(repository, TREES - 1)[0]
    send_event(tree, "PostToolUse")
    bench.row_of_interpreters(f"Nothing new, among {TREES} work trees", partial(idle_tool_call, tree), 3, rounds=60)
    bench.row_of_interpreters("A new BLOCKER from another work tree", partial(hand_over, repository, tree), 8.5, 12)


def add_branches(repository, count):
    """Branches that are not checked out. Each has a commit of its own, and one in ten changes the channel."""
    scratch = repository.add_tree("scratch")
    for number in range(count):
        scratch.git("checkout", "-q", "-b", f"topic-{number}", "main")
        scratch.change_code()
        if number % 10 == 0:
            scratch.run("reply", "1", f"Looked at it on topic {number}.", env=AS_AGENT)
            scratch.write(FEEDBACK, f"{scratch.read(FEEDBACK)}\n<!-- Topic {number} -->\n")
        scratch.git("-c", "core.hooksPath=no-hooks", "commit", "-qam", "Work")
    repository.git("worktree", "remove", "--force", scratch.folder)


def say(repository):
    return repository.run("say", f"Export {next(_calls)} is slow")


def on_a_new_entry(repository, command, *words, env=None):
    """Only `command` is timed. The entry is closed afterwards, so that what is open stays the same."""
    entry_id = json.loads(repository.run("say", f"Export {next(_calls)} is slow", "--format", "json").output)["id"]
    usage = repository.run(command, entry_id, *words, env=env)
    repository.run("withdraw", entry_id)
    return usage


def closed_afterwards(repository, *arguments, stdin=b""):
    usage = repository.run(*arguments, "--format", "json", stdin=stdin)
    result = json.loads(usage.output)
    repository.run("withdraw", *result.get("ids", [result.get("id")]))
    return usage


def peoples_commands(bench):
    repository = repository_in_use(bench, "say")
    saying = partial(closed_afterwards, repository, "say", "The export is slow")
    bench.table_of_interpreters("A command", with_release=False)
    bench.row_of_interpreters("`say`", saying, 8, rounds=12)
    bench.row_of_interpreters("`status`", partial(repository.run, "status"), 9, rounds=12)
    for command, words, env in (("reply", ["Noted"], AS_AGENT), ("resolve", ["Done"], AS_AGENT), ("accept", [], None)):
        bench.row_of_interpreters(f"`{command}`", partial(on_a_new_entry, repository, command, *words, env=env), 9, 10)
    ruling = partial(closed_afterwards, repository, "rule", "Leave the code", "--protect", "*.py")
    bench.row_of_interpreters("`rule`", ruling, 9, rounds=10)

    crowded = repository_in_use(bench, "inbox")
    for tree in add_agents(crowded, TREES - 1)[:3]:
        tree.run("ask", f"Which database for {tree.folder.name}?", env=AS_AGENT)
    bench.row_of_interpreters(f"`status`, over {TREES} work trees", partial(crowded.run, "status"), 12, rounds=10)
    add_branches(crowded, BRANCHES)
    among = f"over {TREES} work trees and {BRANCHES} branches"
    bench.row_of_interpreters(f"`inbox`, {among}", partial(crowded.run, "inbox"), 40, rounds=6)
    bench.row_of_interpreters(f"`say`, {among}", partial(say, crowded), None, rounds=6)

    repository.write("long.py", "".join(f"value = {number}\n" for number in range(500)))
    comments = "".join(f"long.py:{number * 5}: Name this\n" for number in range(1, 101)).encode()
    reviewing = partial(closed_afterwards, repository, "review", "--from", "-", stdin=comments)
    seconds = bench.seconds_of({"review": reviewing, "say": saying}, rounds=6, warm_up_rounds=1)
    name = "`review`, 100 comments"
    bench.table("A batch", "Time", "One `say`", "Ratio", "At most")
    bench.row(name, *map(milliseconds, seconds.values()), *bench.judged(name, seconds["review"] / seconds["say"], 2))
