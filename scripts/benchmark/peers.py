"""Beside other tools that do part of the same work, each from its makers' package."""

import json
import os
from functools import partial

import tools

from benchmark.agents import closed_afterwards, idle_tool_call, send_event
from benchmark.bench import measure, milliseconds
from benchmark.repositories import new_repository, repository_in_use

ROUNDS = 30


def peers(bench):
    from_npm, hcom = tools.install("peers"), tools.install("hcom") / "hcom"
    folder = new_repository(bench, "peers", bench.ours).folder
    env = {
        "HOME": str(bench.new_folder("peers-home")),
        "PATH": tools.search_path("peers") + os.pathsep + os.environ["PATH"],
    }
    event = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(folder), "tool_name": "Bash"}
    event["tool_input"] = {"command": "git log -5"}

    def theirs(*command):
        return partial(measure, folder, command, stdin=json.dumps(event).encode(), env=env)

    backlog = from_npm / "backlog"
    theirs(backlog, "init", "shop", "--defaults", "--integration-mode=none", "--include-remote=false")()
    theirs(hcom, "start")()
    ours = repository_in_use(bench, "beside-peers")
    send_event(ours, "SessionStart")
    say = partial(closed_afterwards, ours, "say", "The export is slow")
    hook = partial(idle_tool_call, ours)

    bench.table("Beside a peer", "Time", "The peer's", "Ratio", "At most")
    for name, our_run, their_run, bar in (
        ("`say`; Backlog.md's `task create`", say, theirs(backlog, "task", "create", "The export is slow"), 0.5),
        ("`status`; its `task list`", partial(ours.run, "status"), theirs(backlog, "task", "list", "--plain"), 0.5),
        ("An idle hook; cc-safety-net's", hook, theirs(from_npm / "cc-safety-net", "hook", "--claude-code"), 0.5),
        ("An idle hook; hcom's, outside its sessions", hook, theirs(hcom, "pre"), None),
        ("`say`; hcom's `send`", say, theirs(hcom, "send", "-b", "--", "The export is slow"), None),
    ):
        our_time, their_time = bench.seconds_of({"ours": our_run, "theirs": their_run}, ROUNDS).values()
        bench.row(
            name, milliseconds(our_time), milliseconds(their_time), *bench.judged(name, our_time / their_time, bar)
        )
