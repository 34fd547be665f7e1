"""Run the `console` examples of a page of the manual, in a scratch repository."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from environment import CHECKOUT

from feedback_hooks.agents.clients import CLIENTS

SHOWN_HOME = "/home/you"
GIT_CONFIG = """\
[user]
name = You
email = you@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
"""
FIRST_COMMIT = """\
git init -q
echo 'print("Hello")' > app.py
git add app.py
git commit -qm Start
"""
# A person's commands share their folder and variables, as in one shell.
IN_THE_PERSONS_SHELL = """\
. "$HOME/.shell-state"
cd "$PWD"
trap 'export -p > "$HOME/.shell-state"' EXIT
"""
IN_AN_AGENTS_SHELL = """\
. "$HOME/.shell-state"
cd "$PWD"
export FEEDBACK_HOOKS_ROLE=agent
"""
PROMPT = re.compile(r"(?P<who>agent[\w-]*)?\$ (?P<command>.*)")
HERE_DOCUMENT = re.compile(r"<<-? ?['\"]?(\w+)['\"]?")
FILE_DIRECTIVE = re.compile(r"<!-- (?P<action>save as|append to) (?P<path>\S+) -->")
QUESTION_ID = re.compile(r"\bQ-[0-9a-f]{4,}\b")
# What differs from one run to the next.
VOLATILE = [
    QUESTION_ID,
    re.compile(r"\d{4}-?\d\d-?\d\d(?:[T ]\d\d:?\d\d(?::?\d\d)?(?:\.?\d+)?Z?)?"),
    re.compile(r"\b[0-9a-f]{6,64}\b"),
    re.compile(r"just now|\d+ (?:second|minute)s? ago|\bnow\b|\b\d+m\b"),
]


class Step(NamedTuple):
    """A command of an example, or one that prepares for it unseen."""

    row: int
    command: str
    who: str = ""  # The prompt's name: none for the person, "agent", or the work tree of an agent.
    output_rows: range = range(0)
    is_hidden: bool = False


class Mismatch(NamedTuple):
    step: Step
    shown: str
    actual: str


def pages():
    """The pages that have examples."""
    manual = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
    return [page for page in manual if "```console\n" in page.read_text(encoding="utf-8")]


def end_of_command(lines, row):
    """The row after a command that may go on, after a backslash or in a here-document."""
    while lines[row].endswith("\\"):
        row += 1
    here_document = HERE_DOCUMENT.search(lines[row])
    if here_document:
        row = lines.index(here_document.group(1), row)
    return row + 1


def console_steps(lines, row, end):
    while row < end:
        prompt = PROMPT.fullmatch(lines[row])
        if prompt is None:
            raise ValueError(f"line {row + 1}: a console block must start with a command")
        output_start = end_of_command(lines, row)
        output_end = output_start
        while output_end < end and not PROMPT.fullmatch(lines[output_end]):
            output_end += 1
        command = "\n".join([prompt["command"], *lines[row + 1 : output_start]])
        yield Step(row, command, prompt["who"] or "", range(output_start, output_end))
        row = output_end


def file_step(row, directive, content):
    redirection = {"save as": ">", "append to": ">>"}[directive["action"]]
    path = directive["path"]
    write = f"cat {redirection} {path} <<'END OF FILE'"
    return Step(row, "\n".join([f'mkdir -p "$(dirname {path})"', write, *content, "END OF FILE"]), is_hidden=True)


def read_steps(lines):
    steps = []
    directive = None
    row = 0
    while row < len(lines):
        line = lines[row]
        end = row
        if line == "<!-- setup":
            end = lines.index("-->", row)
            steps.append(Step(row, "\n".join(["set -e", *lines[row + 1 : end]]), is_hidden=True))
        elif FILE_DIRECTIVE.fullmatch(line):
            directive = FILE_DIRECTIVE.fullmatch(line)
        elif line.startswith("```"):
            fence = re.match("`+", line).group()
            end = lines.index(fence, row + 1)
            if directive:
                steps.append(file_step(row, directive, lines[row + 1 : end]))
                directive = None
            elif line == f"{fence}console":
                steps.extend(console_steps(lines, row + 1, end))
        row = end + 1
    return steps


def link_system_programs(folder):
    """Git and the system's programs, but for agent clients, which `setup` would find and set up."""
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    taken = {"git"} | {client.program for client in CLIENTS.values()}
    for system_folder in ("/usr/bin", "/bin"):
        for name in set(os.listdir(system_folder)) - taken:
            (folder / name).symlink_to(Path(system_folder, name))
            taken.add(name)


class Session:
    """A home folder with one git repository, `shop`, and the shells that work in it."""

    def __init__(self, home):
        self.home = home
        self.question_ids = {}  # The real ID of each one that the page shows.
        self.env = {
            "HOME": str(home),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), str(home / ".bin")]),
            "LANG": "C.UTF-8",
            "COLUMNS": "100",
            "PYTHONUNBUFFERED": "1",  # Output and errors come in the order in which a terminal shows them.
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(home),
            "GIT_EDITOR": "true",
            "FEEDBACK_HOOKS_DESKTOP": "0",
        }

    def start(self):
        (self.home / "shop").mkdir(parents=True)
        (self.home / ".gitconfig").write_text(GIT_CONFIG)
        (self.home / ".shell-state").write_text("")
        link_system_programs(self.home / ".bin")
        self.run(Step(0, FIRST_COMMIT))

    def run(self, step):
        """The exit code and the output of a step."""
        command = QUESTION_ID.sub(lambda shown: self.question_ids.get(shown.group(), shown.group()), step.command)
        if not step.who:
            preamble = IN_THE_PERSONS_SHELL
        elif step.who == "agent":
            preamble = IN_AN_AGENTS_SHELL
        else:
            preamble = f"{IN_AN_AGENTS_SHELL}cd ~/{step.who} || exit\n"
        done = subprocess.run(
            [self.home / ".bin/bash", "-c", preamble + command],
            cwd=self.home / "shop",
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
        )
        return done.returncode, done.stdout.replace(str(self.home), SHOWN_HOME)

    def with_shown_question_ids(self, shown, actual):
        """Pair the IDs of new questions with those that the page shows, and write the page's in their place."""
        new_shown = [found for found in QUESTION_ID.findall(shown) if found not in self.question_ids]
        new_real = [found for found in QUESTION_ID.findall(actual) if found not in self.question_ids.values()]
        self.question_ids.update(zip(dict.fromkeys(new_shown), dict.fromkeys(new_real), strict=False))
        for shown_id, real_id in self.question_ids.items():
            actual = actual.replace(real_id, shown_id)
        return actual


def comparable(text):
    for pattern in VOLATILE:
        text = pattern.sub("*", text)
    return "".join(" ".join(line.split()) + "\n" for line in text.strip().splitlines())


def matches(shown, actual):
    """Whether the output is what the page shows, where `...` stands for any lines, or for any part of a line."""
    pattern = ""
    for line in comparable(shown).splitlines():
        if line == "...":
            pattern += r"(?:.*\n)*?"
        else:
            pattern += ".*".join(map(re.escape, line.split("..."))) + r"\n"
    return re.fullmatch(pattern, comparable(actual)) is not None


def run_page(page, home):
    """Run a page's examples. Returns the steps that did not do what the page shows."""
    lines = page.read_text(encoding="utf-8").splitlines()
    session = Session(home.resolve())
    session.start()
    mismatches = []
    for step in read_steps(lines):
        shown = "".join(f"{lines[row]}\n" for row in step.output_rows)
        exit_code, actual = session.run(step)
        actual = session.with_shown_question_ids(shown, actual)
        if shown.strip():
            is_right = matches(shown, actual)
        else:
            is_right = exit_code == 0
        if not is_right:
            mismatches.append(Mismatch(step, shown, actual))
    return mismatches


def describe(page, mismatch):
    place = f"{page.relative_to(CHECKOUT).as_posix()}:{mismatch.step.row + 1}"
    shown = mismatch.shown or "(success)\n"
    return f"{place}: $ {mismatch.step.command}\n--- the page shows\n{shown}--- it printed\n{mismatch.actual}"
