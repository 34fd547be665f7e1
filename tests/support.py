"""A scratch repository, and the texts that most tests start from."""

import io
import json
import os
import re
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from feedback_hooks.channel.new_entry import remark_values
from feedback_hooks.cli import main

CHECKOUT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "feedback_hooks"]
FEEDBACK = ".vibe/FEEDBACK.md"
STATE = ".vibe/STATE.md"
HISTORY = ".vibe/HISTORY.md"
THREADS = ".vibe/threads"
LEDGER = ".git/feedback-hooks/ledger"
LOOP_RESULT = ".vibe/LOOP_RESULT.json"
GATES = ".vibe/plan/user_feedback"
RECORD = ".vibe/plan/user_input.md"
SETTINGS = ".feedback-hooks.toml"
STATE_TEXT = "# STATE\n\n## Focus\n\n- Stage: 1\n\n## Active issues\n\n- None.\n\n## Decisions\n\n- One process.\n"
UNMEASURED = {"COVERAGE_PROCESS_START": ""}  # Starting coverage takes longer than most commands do.


def entry(number=1, title=None, impact="MAJOR", description=None, issue=None, more=""):
    """The text of an entry. With `issue`, it is marked as injected."""
    title = title or f"Title {number}"
    description = description or f"About {title}."
    header = f"- [ ] FEEDBACK-{number:03d}: {title}"
    if issue:
        header = f"- [x] FEEDBACK-{number:03d}: {title} <!-- processed: ISSUE-{issue:03d} -->"
    return (
        f"{header}\n"
        f"  - Impact: {impact}\n"
        "  - Type: bug\n"
        f"  - Description: {description}\n"
        "  - Expected: It works.\n"
        "  - Proposed action: Mend it.\n"
        f"{more}"
    )


def report(turn=1, issues=None, task="TASK-1", **more):
    """The content of a coach report."""
    return {"task_id": task, "turn": turn, "decision": "feedback", "rationale": "", "issues": issues or [], **more}


def documented(page, language, after=""):
    """The first code block in that language on a page of the manual, after some text such as a heading."""
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    rest = text[text.index(after) :]
    return re.search(rf"(?s)```{language}\n(.*?)```", rest).group(1)


def words(text):
    return set(re.findall(r"\w+", text.replace("&lt;", "<")))


def issues_by_lines(state):
    """The active issues as a reader that knows only lines, such as agentctl, finds them."""
    lines = state.splitlines()
    heading = [line.strip() for line in lines].index("## Active issues")
    issues = []
    for line in lines[heading + 1 :]:
        if re.match(r"\s*##\s+\S", line):
            break
        if re.match(r"\s*-\s*\[\s*[xX ]?\s*\]", line):
            issues.append("")
        if issues:
            issues[-1] += line + "\n"
    return issues


def eventually(condition, seconds=30):
    """Wait until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while True:
        result = condition()
        if result:
            return result
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def as_bytes(content):
    """Bytes as they are, text as UTF-8, and anything else as JSON."""
    if isinstance(content, bytes):
        return content
    if isinstance(content, str):
        return content.encode()
    return json.dumps(content).encode()


class Ran(NamedTuple):
    """What a command did."""

    code: int
    out: str
    err: str

    @property
    def said(self):
        return self.out + self.err

    @property
    def data(self):
        """The output, read as JSON."""
        return json.loads(self.out)


class Repo:
    """A folder to run commands in. Every command, git included, gets the variables in `env`."""

    def __init__(self, root, env=None):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.env = env or {}
        self.started = []

    # Other views of the repository

    def with_env(self, **variables):
        """The same folder, with more variables."""
        return self._view(self.root, self.env | variables)

    def as_agent(self):
        """The same folder, as an agent uses it."""
        return self.with_env(FEEDBACK_HOOKS_ROLE="agent")

    def add_tree(self, name, start="HEAD"):
        """A linked work tree beside this one. Its folder and its new branch are both called `name`."""
        root = self.root.parent / name
        self.git("worktree", "add", "-q", "-b", name, root, start)
        return self._view(root, self.env)

    def clone(self, name, *flags):
        """A clone beside this repository, which is its `origin`."""
        root = self.root.parent / name
        self.git("clone", "-q", *flags, self.root.as_uri(), root)
        return self._view(root, self.env)

    def add_remote(self):
        """Make an empty, bare repository beside this one its `origin`."""
        remote = self.root.parent / "remote.git"
        self.git("init", "-q", "--bare", remote)
        self.git("remote", "add", "origin", remote)

    def _view(self, root, env):
        view = Repo(root, env)
        view.started = self.started
        return view

    # Files

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(as_bytes(content))
        return file

    def read(self, path):
        """The file's text, with its own line endings; empty if there is no such file."""
        if not self.exists(path):
            return ""
        return (self.root / path).read_bytes().decode()

    def exists(self, path):
        return (self.root / path).exists()

    def append(self, path, text):
        self.write(path, self.read(path) + text)

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new, 1))

    def script(self, path, body):
        file = self.write(path, f"#!/bin/sh\n{body}\n")
        file.chmod(0o755)
        return file

    def snapshot(self):
        """The content of every file, but for git's and the package's own."""
        contents = {}
        for file in self.root.rglob("*"):
            if file.is_file() and {".git", ".feedback-hooks"}.isdisjoint(file.relative_to(self.root).parts):
                contents[file] = file.read_bytes()
        return contents

    # The command, in this process

    def run(self, *arguments, stdin=b"", env=None):
        out = io.StringIO()
        err = io.StringIO()
        environment = dict(os.environ)
        with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
            patch.chdir(self.root)
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_bytes(stdin)), encoding="utf-8"))
            os.environ.update(self.env | (env or {}))
            try:
                code = main(["--repo-root", str(self.root), "--debug", *map(str, arguments)])
            finally:
                restore_environment(environment)
        assert "Traceback" not in err.getvalue(), err.getvalue()
        return Ran(code, out.getvalue(), err.getvalue())

    def ok(self, *arguments, **options):
        """Run the command, which must exit 0."""
        ran = self.run(*arguments, **options)
        assert ran.code == 0, ran.said
        return ran

    def data(self, *arguments, **options):
        """The command's JSON, whatever its exit code."""
        return self.run("--format", "json", *arguments, **options).data

    def json(self, *arguments, **options):
        """The command's exit code and its JSON."""
        ran = self.run("--format", "json", *arguments, **options)
        return ran.code, ran.data

    def problems(self, *arguments, **options):
        """(code, line) of each diagnostic, but for the one on unprocessed entries. The default command is validate."""
        diagnostics = self.data(*(arguments or ["validate"]), **options)["diagnostics"]
        return [(found["code"], found["line"]) for found in diagnostics if found["code"] != "unprocessed"]

    def add(self, title, impact="MAJOR", description=None, *more):
        """Add an entry with the command, and return its ID."""
        text = f"--description={description or f'About {title}.'}"
        flags = ["--impact", impact, "--type", "bug", text, "--expected", "It works.", "--action", "Mend it."]
        return self.ok("--format", "json", "add", *flags, *more, "--", title).data["id"]

    def add_injected(self, text, impact=None, to=None):
        """Add a remark as a typed entry, inject it, and return its ID."""
        values = remark_values(text, impact)
        flags = [f"--{name}={values[name]}" for name in ("impact", "type", "description", "expected")]
        entry_id = self.data("add", *flags, f"--action={values['proposed_action']}", "--", values["title"])["id"]
        if to:
            self.append(FEEDBACK, f"  - Deliver to: {to}\n")
        self.ok("inject")
        return entry_id

    # Other processes

    def shell(self, *command, check=True, cwd=".", env=None, stdin=""):
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.root / cwd,
            env=os.environ | self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=400,
        )
        ran = Ran(done.returncode, done.stdout, done.stderr)
        if check:
            assert ran.code == 0, f"{command}: {ran.said}"
        assert "Traceback" not in ran.said, ran.said
        return ran

    def start(self, *arguments, env=None):
        """Start the command in a process of its own, which is killed when the test ends."""
        process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            cwd=self.root,
            env=os.environ | self.env | (env or {}),
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.started.append(process)
        return process

    def git(self, *arguments, **options):
        return self.shell("git", *arguments, **options)

    def commit(self, message="Work", *flags):
        """Commit everything."""
        self.git("add", "-A")
        return self.git("commit", "-qm", message, "--allow-empty", *flags)

    def status(self):
        return self.git("status", "--porcelain").out.splitlines()


def restore_environment(saved):
    """Undo what a test or an in-process command did to the environment."""
    for name in os.environ.keys() - saved.keys():
        del os.environ[name]
    for name, value in saved.items():
        if os.environ.get(name) != value:
            os.environ[name] = value
