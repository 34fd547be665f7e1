"""Seeded random histories. In one clone, every view gives one verdict. Between clones, plain git merges it all."""

import os
import random
import re

import pytest
from support import FEEDBACK, STATE, STATE_TEXT, entry
from thread_support import items, say

SEEDS = range(int(os.environ.get("HISTORIES", "4")))
IMPACTS = ["BLOCKER", "MAJOR", "MINOR"]


def assert_one_verdict(tree):
    in_force = {title: found for title, found in items(tree).items() if found.is_open and title.startswith("Entry")}
    status = tree.data("status")
    rows = {row["title"]: row for row in status["elsewhere"][::-1] + status["entries"] if row["title"] in in_force}
    headings = [line for line in tree.data("brief", "--max-chars", "1000000")["text"].splitlines() if line[0] != " "]
    briefed = {}
    for line in headings:
        match = re.match(r"(\w+) FEEDBACK.*?\((?:from|written)(?!.*resolved in another tree).*: (Entry \d+)", line)
        if match:
            briefed[match[2]] = match[1]
    assert briefed == {title: found.impact for title, found in in_force.items()}
    for title, found in in_force.items():
        shown = tree.data("show", found.feedback.key)["entry"]
        assert (shown["open"], shown["impact"]) == (True, found.impact)
        assert rows[title]["impact"] == found.impact
    for row in status["entries"]:
        if row["title"] in items(tree):
            assert row["open"] == (row["title"] in in_force)
    owed = [found for found in in_force.values() if found.impact == "BLOCKER" and found.asks_for_answer]
    waiting = tree.data("next", "--fail-on", "blockers", "--format", "gitlab")
    unanswered = [finding for finding in waiting if finding["check_name"] == "unanswered-blocker"]
    assert len(unanswered) == len([found for found in owed if found.answer is None])


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [(STATE, "BLOCKER", "MINOR"), (STATE, "OPEN", "DEFERRED"), (FEEDBACK, "BLOCKER", "BLOKER")],
)
def test_no_edit_hides_a_blocker_from_any_view(repo, path, old, new):
    repo.add_injected("Entry 1", "blocker")
    repo.commit()
    other = repo.add_tree("a1")
    repo.replace(path, old, new)
    for tree in (repo, other):
        assert items(tree)["Entry 1"].is_in_force
        assert items(tree)["Entry 1"].impact == "BLOCKER"
    assert_one_verdict(other)
    assert "BLOCKER FEEDBACK-001" in repo.ok("brief").out


def act_at_random(tree, chance, step):
    number = chance.randint(1, step // 3 + 1)
    impact = chance.choice(IMPACTS)
    agent = tree.as_agent()

    def edit(path, old, new):
        tree.write(path, tree.read(path).replace(old, new, 1))

    actions = [
        lambda: say(tree, f"Entry {step}", "--impact", impact, *chance.choice([[], ["--share"], ["--to", "a1"]])),
        lambda: tree.run("add", f"Entry {step}", "--impact", impact, "--type=bug", *FIELDS),
        lambda: tree.append(FEEDBACK, entry(100 + step, f"Entry {step}", impact)),
        lambda: tree.run("inject"),
        lambda: tree.run("inject"),
        lambda: tree.run(chance.choice(["ack", "fix"])),
        lambda: agent.run(chance.choice(["reply", "resolve"]), number, "Words"),
        lambda: tree.run(chance.choice(["reopen", "withdraw", "reply"]), number, "Words"),
        lambda: tree.run("amend", number, "--impact", impact),
        lambda: tree.run("accept", number),
        lambda: edit(STATE, "OPEN", chance.choice(["DONE", "DEFERRED", "IN_PROGRESS"])),
        lambda: edit(chance.choice([STATE, FEEDBACK]), chance.choice(IMPACTS), impact),
        lambda: tree.write(STATE, STATE_TEXT),
        tree.commit,
        tree.commit,
        lambda: tree.git(*chance.choice([["stash", "-u"], ["reset", "--hard"]])),
        lambda: tree.git("merge", "--no-edit", "-Xours", chance.choice(["main", "a1"]), check=False),
    ]
    chance.choice(actions[: 3 + 4 * step])()


FIELDS = ["--description=Words", "--expected=Words", "--action=Words"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_every_view_gives_one_verdict(repo, seed):
    chance = random.Random(seed)
    trees = [repo, repo.add_tree("a1")]
    for step in range(30):
        act_at_random(chance.choice(trees), chance, step)
        if step % 3 == 2:
            assert_one_verdict(chance.choice(trees))


def land(clone, how):
    """Bring a clone's branch into the remote's main, as a forge's button does. Any conflict fails the test."""
    clone.git("fetch", "-q")
    if how == "rebase":
        clone.git("rebase", "-q", "origin/main")
    elif how == "merge":
        clone.git("merge", "-q", "--no-edit", "origin/main")
    else:
        clone.git("switch", "-qC", "squashed", "origin/main")
        clone.git("merge", "-q", "--squash", "main")
        clone.commit("Squash")
    clone.git("push", "-q", "origin", "HEAD:main")
    clone.git("switch", "-q", "main")  # After a squash, the branch goes on with its own commits.


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_three_clones_merge_by_plain_git_with_no_conflict_and_no_loss(repo, seed):
    chance = random.Random(seed)
    remote = repo.clone("remote.git", "--bare")
    clones = [remote.clone(name) for name in ("one", "two", "three")]
    words = {}
    for turn in range(10):
        clone = chance.choice(clones)
        for step in range(chance.randint(1, 3)):
            text = f"Words {turn}.{step}"
            known = [row["key"] for row in clone.data("status")["entries"]]
            if not known or chance.random() < 0.4:
                key = say(clone, text, "--to", "all")["key"]
                clone.ok("share", key)
            else:
                key, command = chance.choice(known), chance.choice(["reply", "resolve", "amend", "reopen", "withdraw"])
                speaker = clone.as_agent() if command in ("reply", "resolve") else clone
                speaker.ok(command, key, text)
            words.setdefault(key, []).append(text)
            clone.commit()
        land(clone, chance.choice(["rebase", "merge", "squash"]))
    fresh = remote.clone("fresh")
    for key, texts in words.items():
        assert sorted(event["text"] for event in fresh.data("show", key)["events"]) == texts
    assert fresh.problems() == []
