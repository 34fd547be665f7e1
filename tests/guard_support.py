"""A guarded repository with feedback at several stages, and what the guard says of a change to it."""

import re

from support import FEEDBACK, STATE, THREADS, entry

GUARD_CODES = ("feedback-removed", "feedback-changed", "thread-changed", "no-evidence")


def set_up_guarded(repo):
    """FEEDBACK-001 was added, and has a person's reply. FEEDBACK-002 was typed and injected. FEEDBACK-003 waits."""
    repo.write(FEEDBACK, "# FEEDBACK\n\n## Notes\n\nKeep the audit table.\n\n## Entries\n")
    repo.add_injected("Do not touch the billing tables", "blocker")
    repo.ok("reply", "1", "Not even to read them.")
    repo.append(FEEDBACK, entry(2))
    repo.ok("inject")
    repo.append(FEEDBACK, entry(3))
    repo.commit("Give feedback")
    return repo


def findings_in(ran):
    """The code and the severity of each of the guard's findings."""
    diagnostics = ran.data["diagnostics"]
    return [(found["code"], found["severity"]) for found in diagnostics if found["code"] in GUARD_CODES]


def staged_findings(repo):
    return findings_in(repo.run("--format", "json", "hook", "check-feedback"))


def findings(repo):
    """Those on a commit of everything."""
    repo.git("add", "-A")
    return staged_findings(repo)


def branch_findings(repo, base="main"):
    return findings_in(repo.run("--format", "json", "ci", "--base", base))


def item(repo, path, name):
    """The text of the entry, issue or record whose first line has this ID."""
    return re.search(rf"(?m)^- .*{name}\b.*\n(?: .*\n)*", repo.read(path))[0]


def remove(repo, path, name):
    repo.replace(path, item(repo, path, name), "")


def edit(repo, path, name, old, new):
    text = item(repo, path, name)
    assert old in text
    repo.replace(path, text, text.replace(old, new))


def set_status(repo, issue_id, status):
    edit(repo, STATE, issue_id, "Status: OPEN", f"Status: {status}")


def event_paths(repo):
    """Oldest first."""
    files = sorted((repo.root / THREADS).glob("*/*.json"), key=lambda file: file.name)
    return [file.relative_to(repo.root).as_posix() for file in files]
