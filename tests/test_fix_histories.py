"""Seeded random histories, merged and rebased with `fix`. HISTORIES says how many of each kind."""

import os
import random

import pytest
from fix_support import assert_sound, deliver, ids, merge, on_branch, rebase, rows, write_entry

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("HISTORIES", "4")))


def work_at_random(repo, chance, name):
    """Make a few commits. Returns the titles of the entries that they add."""
    titles = []
    for step in range(chance.randint(1, 4)):
        action = chance.choice(["deliver", "deliver", "add", "inject", "ack", "ack"])
        title = f"{name} {step}"
        if action == "deliver":
            deliver(repo, title)
            titles.append(title)
        elif action == "add":
            write_entry(repo, title)
            titles.append(title)
        else:
            repo.ok(action)
        repo.commit(action)
    return titles


@pytest.mark.parametrize("seed", SEEDS)
def test_random_turns_of_a_team_that_pulls_by_rebase_or_merge(repo, seed):
    chance = random.Random(seed)
    titles = []
    for turn in range(3):
        branch = f"turn-{turn}"
        with on_branch(repo, branch):
            titles += work_at_random(repo, chance, f"Theirs {turn}")
        titles += work_at_random(repo, chance, f"Ours {turn}")
        published = {title: (number, issue) for title, (number, issue) in ids(repo).items() if issue}

        if chance.random() < 0.7:
            rebase(repo, branch)
            repo.git("checkout", "-qB", "main")
        else:
            repo.git("merge", "--no-edit", branch, check=False)
        repo.ok("fix")
        repo.commit()

        assert_sound(repo, titles)
        assert published.items() <= ids(repo).items()
        for row in rows(repo).values():
            if row.issue:
                assert row.issue_status == "OPEN"


@pytest.mark.parametrize("seed", SEEDS)
def test_random_histories_lose_no_word_and_deliver_nothing_twice(repo, seed):
    chance = random.Random(seed)
    actions = ["add"] * 4 + ["inject"] * 3 + ["ack", "branch", "switch", "switch", "merge", "merge"]
    titles_by_branch = {"main": set()}
    current = "main"
    for step in range(40):
        action = chance.choice(actions)
        other = chance.choice(sorted(titles_by_branch))
        if action == "add":
            write_entry(repo, f"Entry {step}")
            titles_by_branch[current].add(f"Entry {step}")
        elif action in ("inject", "ack"):
            repo.ok(action)
        elif action == "branch" and len(titles_by_branch) < 4:
            branch = f"branch-{step}"
            titles_by_branch[branch] = set(titles_by_branch[current])
            repo.git("checkout", "-qb", branch)
            current = branch
        elif action == "switch":
            repo.git("checkout", "-q", other)
            current = other
        elif action == "merge":
            merge(repo, other)
            titles_by_branch[current] |= titles_by_branch[other]
            assert_sound(repo, titles_by_branch[current])
        repo.commit(action)

    for branch in titles_by_branch:
        merge(repo, branch)
    repo.ok("inject")
    assert_sound(repo, set().union(*titles_by_branch.values()))
    assert {row.issue_status for row in rows(repo).values()} == {"OPEN"}
