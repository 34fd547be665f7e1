"""A person at an interactive Claude Code, under tmux. It runs inside the namespace, and writes down what it sees."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

HOME = Path.home()
SCRATCH = HOME.parent
CLAUDE = sys.argv[1]


def run(*command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True).stdout


def tmux(*arguments):
    return run("tmux", "-S", "../claude-run/tmux", *arguments)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, tmux("capture-pane", "-p")
        time.sleep(0.05)


def requests_with(words):
    with suppress(FileNotFoundError):
        requests = json.loads((SCRATCH / "requests.json").read_text())
        return [text for texts in requests.values() for text in texts if words in text]
    return []


def waiters():
    """The namespace has no processes but this run's."""
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [file.parent] * file.read_bytes().endswith(b"\0agent-wait\0")
    return found


def is_idle():
    agents = json.loads(run("feedback-hooks", "status", "--format", "json"))["agents"]
    return any(agent["can_be_woken"] for agent in agents)


def type_in(text):
    tmux("send-keys", "-l", text)
    time.sleep(0.5)
    tmux("send-keys", "Enter")


def start_and_go_idle():
    tmux("new-session", "-d", "-x", "120", "-y", "40", f"exec {CLAUDE}")
    wait_for(lambda: "❯" in tmux("capture-pane", "-p"))
    go_idle()


def go_idle():
    type_in("Tidy the project.")
    wait_for(is_idle)


def wake(words, *command):
    """How long the request took to come, and how many came."""
    run("feedback-hooks", *command, words)
    started = time.monotonic()
    wait_for(lambda: requests_with(words))
    seconds = time.monotonic() - started
    wait_for(is_idle)
    time.sleep(2)
    return seconds, len(requests_with(words))


def waiters_left():
    with suppress(AssertionError):
        wait_for(lambda: not waiters(), 10)
    return len(waiters())


def cpu_seconds(process):
    fields = (process / "stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main():
    project = {os.getcwd(): {"hasTrustDialogAccepted": True}}
    approved = {"approved": [os.environ["ANTHROPIC_API_KEY"][-20:]], "rejected": []}
    config = {"hasCompletedOnboarding": True, "customApiKeyResponses": approved, "projects": project}
    (HOME / ".claude.json").write_text(json.dumps(config))
    question = json.loads(run("feedback-hooks", "ask", "Which?", "--format", "json", FEEDBACK_HOOKS_ROLE="agent"))["id"]
    start_and_go_idle()
    answer = wake("Take Postgres", "reply", question)
    # The scripted model never answers, so the entry blocks one stop as well.
    seconds, requests = wake("Mind the totals", "say")
    seen = {"seconds to wake": [answer[0], seconds], "requests for each wake": [answer[1], requests - 1]}
    seen["waiters when idle"] = len(waiters())
    before = cpu_seconds(waiters()[0])
    time.sleep(5)
    seen["share of a core"] = (cpu_seconds(waiters()[0]) - before) / 5

    type_in("/clear")
    left = {"clear": waiters_left()}
    go_idle()
    type_in("/exit")
    left["exit"] = waiters_left()
    wait_for(lambda: not tmux("list-panes"))
    start_and_go_idle()
    os.kill(int(tmux("list-panes", "-F", "#{pane_pid}")), signal.SIGKILL)
    left["kill"] = waiters_left()
    (SCRATCH / "attended.json").write_text(json.dumps(seen | {"waiters left": left}))


if __name__ == "__main__":
    main()
