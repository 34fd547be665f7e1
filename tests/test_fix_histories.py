"""Seeded random histories, merged and rebased with `fix`. HISTORIES says how many of each kind."""

import os
import random
import re

import mdformat
import pytest
from fix_support import assert_sound, deliver, fix_conflicts, ids, merge, on_branch, rebase, rows, write_entry
from support import FEEDBACK, HISTORY, STATE, STATE_TEXT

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


class Team:
    """People and careless agents on a few branches. Each public method is something that one of them does."""

    def __init__(self, repo, chance):
        self.repo = repo
        self.chance = chance
        self.branch = "main"
        self.titles_by_branch = {"main": set()}
        self.commit_by_title = {}
        self.settled = set()

    @property
    def titles(self):
        return self.titles_by_branch[self.branch]

    def _other_branch(self):
        return self.chance.choice(sorted(self.titles_by_branch))

    def _new_title(self):
        title = f"Entry {len(self.commit_by_title)}x has a title that a formatter will wrap"
        self.titles.add(title)
        return title

    def _commit_entry(self, title):
        self.repo.commit(title)
        self.commit_by_title[title] = self.repo.git("rev-parse", "HEAD").out.strip()

    def _open_row(self):
        open_rows = [row for row in self.repo.data("status")["entries"] if row["issue_status"] == "OPEN"]
        if not open_rows:
            return None
        return self.chance.choice(open_rows)

    def write(self):
        title = self._new_title()
        write_entry(self.repo, title)
        self._commit_entry(title)

    def say(self):
        title = self._new_title()
        self.repo.add_injected(f"{title}\nAbout {title}.")
        self._commit_entry(title)

    def inject(self):
        self.repo.ok("inject")

    def ack(self):
        self.repo.ok("ack")

    def run_a_formatter(self):
        for path in filter(self.repo.exists, (FEEDBACK, STATE, HISTORY)):
            self.repo.write(
                path, mdformat.text(self.repo.read(path), options={"wrap": 60}).replace("\\[", "[").replace("\\]", "]")
            )

    def rewrite_state(self):
        self.repo.write(STATE, STATE_TEXT)
        self.repo.commit("Rewrite")
        self.assert_briefed()
        if self.chance.random() < 0.5:
            self.repo.ok("fix")

    def resolve(self):
        row = self._open_row()
        if row:
            self.repo.as_agent().ok("resolve", row["id"], "Done")
            self.settled.add(name_of(row["title"]))

    def settle_by_hand(self):
        row = self._open_row()
        if row:
            pattern = rf"(?s)({row['issue']}: .*?Status: )OPEN"
            self.repo.write(STATE, re.sub(pattern, r"\1RESOLVED", self.repo.read(STATE), count=1))
            self.settled.add(name_of(row["title"]))

    def switch(self):
        if len(self.titles_by_branch) < 3:
            new_branch = f"branch-{len(self.titles_by_branch)}"
            self.titles_by_branch[new_branch] = set(self.titles)
            self.repo.git("branch", new_branch)
        self.branch = self._other_branch()
        self.repo.git("checkout", "-q", self.branch)

    def merge(self, other=None):
        other = other or self._other_branch()
        self.repo.git("merge", "--no-commit", "--no-ff", other, check=False)
        self._finish(self.titles_by_branch[other])

    def squash(self):
        other = self._other_branch()
        self.repo.git("merge", "--squash", other, check=False)
        self._finish(self.titles_by_branch[other])

    def cherry_pick(self):
        elsewhere = sorted(self.commit_by_title.keys() - self.titles)
        if elsewhere:
            title = self.chance.choice(elsewhere)
            self.repo.git("cherry-pick", self.commit_by_title[title], check=False)
            self._finish({title})

    def rebase(self):
        other = self._other_branch()
        step = self.repo.git("rebase", other, check=False)
        while step.code:
            assert "CONFLICT" in step.said, step.said
            fix_conflicts(self.repo)
            step = self.repo.git("rebase", "--continue", check=False)
        self._finish(self.titles_by_branch[other])

    def _finish(self, new_titles):
        self.titles.update(new_titles)
        fix_conflicts(self.repo)
        self.repo.commit("Merge")
        self.repo.ok("fix")
        self.assert_briefed()
        self.assert_nothing_is_repeated()

    def assert_briefed(self):
        briefed = set(names_in(self.repo.ok("brief", "--max-chars", "1000000").out))
        assert set(map(name_of, self.titles)) - self.settled <= briefed

    def assert_nothing_is_repeated(self):
        """Every entry is there once. It has one issue if it is injected and open, and never has two."""
        entries = re.findall(r"(?m)^- (?:\[.\]|[\d-]+) (FEEDBACK-\d+)\b.*?Entry\s+(\d+)x", self._channel_text())
        assert sorted({name for _, name in entries}) == sorted(map(name_of, self.titles))
        assert len(set(entries)) == len(self.titles) == len({plain_id for plain_id, _ in entries})
        issues = re.findall(r"(?m)^- \[.\] ISSUE-\d+: (FEEDBACK-\d+) - Entry\s+(\d+)x", self.repo.read(STATE))
        assert len(issues) == len(set(issues))
        assert set(issues) <= set(entries)
        unprocessed = re.findall(r"(?m)^- \[ \] FEEDBACK-\d+: Entry\s+(\d+)x", self.repo.read(FEEDBACK))
        without_issue = {name for _, name in set(entries) - set(issues)}
        assert without_issue <= self.settled.union(unprocessed)

    def _channel_text(self):
        return self.repo.read(FEEDBACK) + self.repo.read(HISTORY)


def names_in(text):
    return re.findall(r"Entry\s+(\d+)x", text)


def name_of(title):
    return names_in(title)[0]


WEIGHTS = {
    Team.write: 5,
    Team.say: 2,
    Team.inject: 4,
    Team.ack: 2,
    Team.run_a_formatter: 1,
    Team.rewrite_state: 1,
    Team.resolve: 1,
    Team.settle_by_hand: 1,
    Team.switch: 5,
    Team.merge: 1,
    Team.squash: 2,
    Team.cherry_pick: 2,
    Team.rebase: 2,
}


# In 5 and 21, a picked commit injects an entry that it did not add. In 22, a branch is rebased again and again.
@pytest.mark.parametrize("seed", sorted({*SEEDS, 5, 21, 22}))
def test_random_rough_histories_leave_each_entry_open_or_settled_with_one_issue(repo, seed):
    team = Team(repo, random.Random(seed))
    for action in team.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=40):
        print(team.branch, action.__name__)
        action(team)
        if repo.status():
            repo.commit(action.__name__)
    for branch in team.titles_by_branch:
        team.merge(branch)
        repo.commit()  # Git refuses the next merge over what `fix` has put back.
