"""Seeded random conversations in two clones that pull from each other. HISTORIES says how many."""

import os
import random

import pytest
from fix_support import deliver

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("HISTORIES", "4")))
ENTRIES = ("1", "2")
OPENING = ("reopen", "amend")
SETTLING = ("resolve", "withdraw", "accept")


class Clone:
    """A clone, and the test's own account of which commands it has heard of."""

    def __init__(self, repo):
        self.repo = repo
        # The commands that each one had heard of, by (entry, kind, text).
        self.heard = {}

    def run(self, entry, kind, text, chance):
        repo = self.repo
        if kind in ("reply", "resolve") and chance.random() < 0.7:
            repo = repo.as_agent()
        arguments = [kind, entry, text]
        if kind == "accept":
            arguments.remove(text)
        if kind == "amend" and chance.random() < 0.5:
            arguments += ["--impact", chance.choice(["BLOCKER", "MINOR"])]
        events_before = self.state()[entry]["events"]
        repo.ok(*arguments)
        repo.commit(kind)
        is_repeat = kind == "accept" and events_before[-1:] == [("accept", "")] and not self.should_be_open(entry)
        if not (is_repeat and self.state()[entry]["events"] == events_before):  # That is recorded once.
            self.heard[entry, kind, text] = set(self.heard)

    def pull(self, other, how):
        step = self.repo.git("pull", how, "--no-edit", other.repo.root, "main", check=False)
        while step.code:
            assert "CONFLICT" in step.said, step.said
            self.repo.ok("fix")
            operation = "rebase" if how == "--rebase" else "merge"
            step = self.repo.git(operation, "--continue", check=False)
        self.repo.ok("fix")
        if self.repo.status():
            self.repo.commit("Fix")
        self.heard |= other.heard

    def should_be_open(self, entry):
        """It is open unless something that settles it had heard of every `reopen` and `amend`."""
        commands = {command: heard for command, heard in self.heard.items() if command[0] == entry}
        persons_words = {command for command in commands if command[1] in OPENING}
        return not any(command[1] in SETTLING and persons_words <= heard for command, heard in commands.items())

    def state(self):
        """What `show` says of each entry."""
        state = {}
        for entry in ENTRIES:
            shown = self.repo.data("show", entry)
            row = shown["entry"]
            events = [(event["kind"], event["text"]) for event in shown["events"]]
            state[entry] = {
                "open": row["open"],
                "impact": row["impact"],
                "status": row["issue_status"],
                "events": events,
            }
        return state

    def assert_nothing_is_closed_unseen(self):
        for entry, state in self.state().items():
            assert state["open"] == self.should_be_open(entry)
            assert (state["status"] == "OPEN") == state["open"]
            assert len(state["events"]) == len([command for command in self.heard if command[0] == entry])
        assert self.repo.problems() == []


@pytest.mark.parametrize("seed", SEEDS)
def test_two_clones_reach_one_state_and_close_no_word_unseen(repo, seed):
    chance = random.Random(seed)
    deliver(repo, "First")
    repo.add_injected("Second")
    repo.commit()
    clones = [Clone(repo), Clone(repo.clone("other"))]

    for step in range(20):
        clone, other = chance.sample(clones, 2)
        if chance.random() < 0.25:
            clone.pull(other, chance.choice(["--rebase", "--no-rebase"]))
            clone.assert_nothing_is_closed_unseen()
        else:
            kind = chance.choice(["reply", *OPENING, *SETTLING, "resolve"])
            clone.run(chance.choice(ENTRIES), kind, f"Word {step}.", chance)

    one, other = clones
    one.pull(other, "--no-rebase")
    other.pull(one, "--no-rebase")
    one.assert_nothing_is_closed_unseen()
    assert one.state() == other.state()
