"""Run a real client against a scripted model, cut off from the network and from this machine's settings."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from makers import MAKERS, NODE_PROGRAMS, PROMPT
from support import Repo

# New network and process namespaces: nothing but loopback is reachable, and no process outlives the run.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
STAND_IN = Path(__file__).with_name("stand_in.py")
SECONDS_FOR_A_RUN = 180
GIT_IDENTITY = "[user]\nname = Test\nemail = test@example.com\n"


class Step(NamedTuple):
    """The model's answer to one request."""

    shell: tuple = ()
    """Commands that it asks for, all in one batch. COMMAND stands for the command that the hook has named."""
    tools: tuple = ()
    """Other calls, as (tool, arguments)."""
    meanwhile: tuple = ()
    """What a person runs while the request is open, as (repository, shell command)."""
    text: str = "Done."
    input_tokens: int = 100


class Conversation(NamedTuple):
    """The requests that the model received, each as all the text in it."""

    requests: list
    subagent: "Conversation | None" = None

    def counts(self, words):
        """How often the words occur in each request. A request repeats the conversation so far."""
        return [request.count(words) for request in self.requests]


def skip_unless_it_can_run(client):
    maker = MAKERS[client]
    if not maker.command[0].exists():
        pytest.skip(f"{maker.package} is not installed: run `scripts/test --clients`")
    if os.path.exists(maker.system_settings):
        pytest.skip(f"{maker.system_settings} would apply to the run")
    if shutil.which("unshare") is None:
        pytest.skip("no network namespace can be made: unshare is missing")
    attempt = subprocess.run([*UNSHARE, "true"], capture_output=True, text=True)
    if attempt.returncode:
        pytest.skip(f"no network namespace can be made: {attempt.stderr.strip()}")


def run_client(client, tree, steps, subagent_steps=(), is_installed=True, flags=(), subfolder=".", command=None):
    """Start the client in `tree`, answer its requests with `steps`, and return the conversation.

    `command` takes the place of the client's own.
    """
    maker = MAKERS[client]
    scratch = tree.root.parent / f"{client}-run"
    env = _new_environment(scratch, maker, tree)
    if is_installed:
        env["PATH"] = os.path.dirname(sys.executable) + os.pathsep + env["PATH"]
    job = {
        "command": [str(word) for word in [*(command or maker.command), *flags]],
        "folder": str(tree.root / subfolder),
        "env": env | maker.env,
        "prompt": PROMPT,
        "scripts": {
            "agent": [_step_as_json(maker, step) for step in steps],
            "subagent": [_step_as_json(maker, step) for step in subagent_steps],
        },
    }
    (scratch / "job.json").write_text(json.dumps(job))
    done = subprocess.run(
        [*UNSHARE, sys.executable, STAND_IN, scratch / "job.json"],
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=SECONDS_FOR_A_RUN,
    )
    print(done.stdout.decode(errors="replace"))
    assert done.returncode == 0
    requests = json.loads((scratch / "requests.json").read_text())
    return Conversation(requests["agent"], Conversation(requests["subagent"]))


def _new_environment(scratch, maker, tree):
    home = Repo(scratch / "home")
    home.write(".gitconfig", GIT_IDENTITY)
    listing = tree.git("worktree", "list", "--porcelain").out.splitlines()
    trees = [line.removeprefix("worktree ") for line in listing if line.startswith("worktree ")]
    for path, content in maker.home_files(trees).items():
        home.write(path, content)
    (scratch / "tmp").mkdir()
    return {
        "HOME": str(home.root),
        "TMPDIR": str(scratch / "tmp"),
        "PATH": os.pathsep.join([str(NODE_PROGRAMS), "/usr/bin", "/bin"]),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "FEEDBACK_HOOKS_DESKTOP": "0",
    }


def _step_as_json(maker, step):
    return {
        "calls": [*map(maker.shell_call, step.shell), *step.tools],
        "meanwhile": [(str(repo.root), command) for repo, command in step.meanwhile],
        "text": step.text,
        "input_tokens": step.input_tokens,
    }
