"""Scratch repositories in the states that are timed."""

import itertools

from benchmark.bench import measure

FEEDBACK = ".vibe/FEEDBACK.md"
STATE = ".vibe/STATE.md"
HISTORY = ".vibe/HISTORY.md"
GATE = ".vibe/plan/user_feedback/3_testing.yaml"
AS_AGENT = {"FEEDBACK_HOOKS_ROLE": "agent"}
NO_CACHE = {"FEEDBACK_HOOKS_NO_CACHE": "1"}

_changes = itertools.count()


def entry(number, title):
    return (
        f"- [ ] FEEDBACK-{number:03d}: {title} drops the last row\n"
        "  - Impact: MAJOR\n"
        "  - Type: bug\n"
        "  - Description: Seen on every table\n"
        "    with an odd row count.\n"
        "  - Expected: All rows are exported.\n"
        "  - Proposed action: Check the loop bound.\n\n"
    )


def entries(count, name="Export"):
    return "".join(entry(number, f"{name} {number}") for number in range(1, count + 1))


class Repository:
    """A work tree, and the installation whose command is run in it."""

    def __init__(self, folder, installation):
        self.folder = folder
        self.installation = installation

    def run(self, *arguments, **options):
        return measure(self.folder, [self.installation.command, *arguments], **options)

    def git(self, *arguments, **options):
        return measure(self.folder, ["git", *arguments], **options)

    def read(self, path):
        return (self.folder / path).read_text()

    def write(self, path, text):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def commit_all(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Work")

    def change_code(self):
        self.write("code.py", f"VERSION = {next(_changes)}\n")

    def change_state(self):
        """As an agent does when it notes its progress. No two versions are the same."""
        self.write(STATE, f"{self.read(STATE)}\nStep {next(_changes)} is done.\n")

    def settle_every_issue(self):
        settled = self.read(STATE).replace("- [ ] ISSUE", "- [x] ISSUE").replace("Status: OPEN", "Status: RESOLVED")
        self.write(STATE, settled)

    def add_tree(self, name):
        folder = self.folder.with_name(name)
        self.git("worktree", "add", "-q", "-b", name, folder)
        return Repository(folder, self.installation)


def new_repository(bench, name, installation, feedback="", inject=True):
    """A repository whose channel holds `feedback`, all committed."""
    repository = Repository(bench.new_folder(name) / "main", installation)
    repository.change_code()
    repository.git("init", "-q")
    repository.git("symbolic-ref", "HEAD", "refs/heads/main")
    repository.git("config", "gc.auto", "0")  # It would run in the background, while others are timed.
    repository.git("config", "maintenance.auto", "false")
    repository.run("init")
    repository.write(FEEDBACK, feedback)
    if inject:
        repository.run("inject")
    repository.commit_all()
    return repository


def repository_in_use(bench, name):
    """Every feature is on: `setup` has run, and there are notes, typed, said and shared entries, answers and rules."""
    repository = new_repository(bench, name, bench.ours, "# FEEDBACK\n\n## Notes\n\nKeep the audit table.\n\n")
    for number in range(20):
        repository.write(f"billing/part_{number}.py", "")
    repository.run("setup", "--client", "claude")
    repository.commit_all()
    repository.run("say", "The staging database is down", "--impact", "blocker", "--share")
    for number in range(2, 6):
        repository.run("say", f"Export {number} drops the last row")
    repository.write(FEEDBACK, repository.read(FEEDBACK) + "## Entries\n\n" + entry(6, "Import"))
    repository.run("inject")
    repository.run("rule", "Leave billing alone", "--protect", "/billing/", "--until", "7d")
    repository.run("rule", "Never push", "--forbid-command", "git push", "--share")
    repository.run("rule", "Skip no test", "--forbid-text", "@skip")
    repository.commit_all()
    repository.run("reply", "1", "Understood.", env=AS_AGENT)
    repository.run("resolve", "2", "Mended the loop bound.", env=AS_AGENT)
    repository.commit_all()
    return repository
