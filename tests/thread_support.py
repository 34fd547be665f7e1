"""Saying things, and looking at how they stand."""

import errno
import json
import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import LEDGER, STATE, THREADS

from feedback_hooks.ledger.load import load
from feedback_hooks.ledger.notes import notes_in_force
from feedback_hooks.ledger.places import Places
from feedback_hooks.repo.root import open_project


def say(repo, text, *flags):
    return repo.ok("--format", "json", "say", text, *flags).data


def say_blocker(repo, text="Keep off billing"):
    return say(repo, text, "--impact", "blocker")


def row(repo, entry_id="FEEDBACK-001"):
    """The entry's row in this tree's `status`."""
    (found,) = [entry for entry in repo.data("status")["entries"] if entry["id"] == entry_id]
    return found


def add_blocker(repo, text="Keep off billing"):
    return repo.add_injected(text, "blocker")


def items(repo):
    """The standing of each entry that is for this tree, by title."""
    standings = load(Places(open_project(repo.root))).standings()
    return {found.title: found for found in standings if found.is_for_tree}


def words_of(repo, title):
    return dict(items(repo)[title].terms.words.fields)


def open_titles(repo):
    return sorted(title for title, item in items(repo).items() if item.is_open)


def notes(repo):
    return notes_in_force(Places(open_project(repo.root)))


def fails_on_blockers(repo, *flags):
    code = repo.run("next", "--fail-on", "blockers", *flags).code
    assert code in (0, 1)
    return code == 1


def event_files(repo):
    return sorted((repo.root / THREADS).glob("*/*.json"), key=lambda path: path.name)


def events(repo):
    return [json.loads(path.read_bytes()) for path in event_files(repo)]


def codes(repo, *command, **options):
    return [code for code, _ in repo.problems(*command, **options)]


def set_status(repo, status, old="OPEN"):
    repo.replace(STATE, f"Status: {old}", f"Status: {status}")


def inbox(repo, *flags):
    """The kind, ID and tree of each item."""
    return [(item["kind"], item["id"], item["tree"]) for item in repo.data("inbox", *flags)["items"]]


def ledger_files(repo):
    return sorted((repo.root / LEDGER).glob("said/*.json"), key=lambda path: path.name.split(".")[1])


@contextmanager
def sandbox(repo):
    """Git's folder can be read, but not written. Permissions do not bind root, so the system calls refuse instead."""

    def refusing(function):
        def call(path, *arguments, **options):
            writes = function is not os_open or arguments[0] & (os.O_WRONLY | os.O_RDWR)
            if writes and not isinstance(path, int) and Path(os.fsdecode(path)).is_relative_to(repo.root / ".git"):
                raise OSError(errno.EROFS, os.strerror(errno.EROFS))
            return function(path, *arguments, **options)

        return call

    os_open = os.open
    with pytest.MonkeyPatch.context() as patch:
        for name in ("open", "mkdir", "replace", "utime"):
            patch.setattr(os, name, refusing(getattr(os, name)))
        yield
