"""Saying things, and looking at how they stand."""

import json

from feedback_hooks.overview.items import in_force
from support import STATE, THREADS

from feedback_hooks.repo.root import open_project


def say(repo, text, *flags):
    return repo.ok("--format", "json", "say", text, *flags).data


def say_blocker(repo, text="Keep off billing"):
    return say(repo, text, "--impact", "blocker")


def row(repo, entry_id="FEEDBACK-001"):
    """The entry's row in this tree's `status`."""
    (found,) = [entry for entry in repo.data("status")["entries"] if entry["id"] == entry_id]
    return found


def items(repo):
    """What is in force in the tree, by title."""
    return {item.title: item for item in in_force(open_project(repo.root)).items}


def open_titles(repo):
    return sorted(title for title, item in items(repo).items() if item.is_open)


def notes(repo):
    return in_force(open_project(repo.root)).notes


def fails_on_blockers(repo, *flags):
    code = repo.run("next", "--fail-on", "blockers", *flags).code
    assert code in (0, 1)
    return code == 1


def event_files(repo):
    return sorted((repo.root / THREADS).glob("*/*.json"), key=lambda path: path.name)


def events(repo):
    return [json.loads(path.read_bytes()) for path in event_files(repo)]


def codes(repo, *command):
    return [code for code, _ in repo.problems(*command)]


def set_status(repo, status, old="OPEN"):
    repo.replace(STATE, f"Status: {old}", f"Status: {status}")


def inbox(repo, *flags):
    """The kind, ID and tree of each item."""
    return [(item["kind"], item["id"], item["tree"]) for item in repo.data("inbox", *flags)["items"]]
