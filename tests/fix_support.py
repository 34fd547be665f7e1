"""Branches that meet in a merge or a rebase, and the check that nothing was lost or repeated."""

import re
from contextlib import contextmanager

from support import FEEDBACK, HISTORY, STATE, STATE_TEXT, entry, issues_by_lines

import feedback_hooks


def rows(repo):
    """The rows of `status`, by title."""
    return {row.title: row for row in feedback_hooks.status(repo.root).entries}


def ids(repo):
    """The numbers of each entry and of its issue, by title."""
    numbers = {}
    for title, row in rows(repo).items():
        issue_number = None
        if row.issue:
            issue_number = int(row.issue.removeprefix("ISSUE-"))
        numbers[title] = (int(row.id.removeprefix("FEEDBACK-")), issue_number)
    return numbers


def assert_sound(repo, titles):
    """Each entry is there once, with IDs of its own and the issue that holds its words."""
    listed = feedback_hooks.status(repo.root).entries
    assert sorted(row.title for row in listed) == sorted(titles)
    assert len({row.id for row in listed}) == len(listed)

    injected = [row for row in listed if row.issue]
    assert len({row.issue for row in injected}) == len(injected)

    headers = [issue.splitlines()[0].removeprefix("- [ ] ") for issue in issues_by_lines(repo.read(STATE))]
    expected_headers = [f"{row.issue}: {row.id} - {row.title}" for row in injected if row.issue_status]
    assert sorted(headers) == sorted(expected_headers)

    for row in listed:
        description = f"About {row.title}."
        assert (repo.read(FEEDBACK) + repo.read(HISTORY)).count(description) == 1
        if row.issue_status:
            assert repo.read(STATE).count(description) == 1
        else:
            assert description not in repo.read(STATE)
    repo.ok("validate", "--strict")


def write_entry(repo, title):
    """Add an entry by hand, with the next number in this tree. `add` would avoid the numbers of other branches."""
    taken = re.findall(r"(?m)^- (?:\[.\]|[\d-]+) FEEDBACK-(\d+)", repo.read(FEEDBACK) + repo.read(HISTORY))
    number = max(map(int, taken), default=0) + 1
    repo.append(FEEDBACK, "\n" + entry(number, title))


def deliver(repo, *titles):
    """Add entries as a person with the hooks does: one commit brings them, and the next their injection."""
    for title in titles:
        write_entry(repo, title)
    repo.commit(f"Add {titles}")
    repo.ok("inject")
    repo.commit(f"Inject {titles}")


@contextmanager
def on_branch(repo, name, start="main"):
    """Commit the block's work on a new branch, then go back to `main`."""
    repo.git("checkout", "-qb", name, start)
    yield
    repo.commit(name)
    repo.git("checkout", "-q", "main")


def merge(repo, branch, *flags):
    """Merge with `fix`, which must stage all that it does and have nothing to do the second time."""
    repo.git("merge", "--no-commit", "--no-ff", branch, check=False)
    ran = repo.ok("fix", *flags)
    unstaged = [line for line in repo.status() if line[1] != " "]
    assert unstaged == []
    assert repo.ok("fix", *flags).out == "Nothing to fix.\n"
    repo.git("commit", "-qm", f"Merge {branch}", "--allow-empty")
    return ran.out


def conflicted_paths(repo):
    return [line[3:] for line in repo.status() if line.startswith(("UU", "AA"))]


def rebase(repo, branch, onto="main"):
    """Rebase, with `fix` at each conflict."""
    step = repo.git("rebase", onto, branch, check=False)
    while step.code:
        repo.ok("fix")
        step = repo.git("rebase", "--continue", check=False)
        if step.code:
            assert conflicted_paths(repo), step.said


def inject_alone(repo, title):
    """The entry and the issue that a channel gets when this is its only feedback."""
    repo.write(FEEDBACK, entry(1, title))
    repo.write(STATE, STATE_TEXT)
    repo.ok("inject")
    (issue,) = issues_by_lines(repo.read(STATE))
    return repo.read(FEEDBACK), issue.rstrip() + "\n"


def merge_by_hand(repo, first_title, second_title):
    """Keep both of two entries with the same IDs, their issues in the other order. Returns the second entry."""
    first_entry, first_issue = inject_alone(repo, first_title)
    second_entry, second_issue = inject_alone(repo, second_title)
    repo.write(FEEDBACK, first_entry + second_entry)
    repo.write(STATE, STATE_TEXT.replace("- None.\n", second_issue + first_issue))
    return second_entry


def fix_conflicts(repo):
    """Run `fix`. Where it leaves a conflict in STATE.md, do as a person in a hurry does, and keep both sides."""
    ran = repo.run("--format", "json", "fix")
    if ran.code:
        assert {
            (found["code"], found["path"]) for found in ran.data["diagnostics"] if found["severity"] == "error"
        } == {("conflict", STATE)}
        repo.write(STATE, re.sub(r"(?m)^(<{7} ours|={7}|>{7} theirs)\n", "", repo.read(STATE)))
        repo.ok("fix")
    repo.git("add", "-A")
