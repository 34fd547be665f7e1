"""Kills and races in `say` and the thread commands: no word is lost, and none is said twice."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from fault_support import KILL, at_every_step
from fix_support import assert_sound, deliver, rows
from support import COMMAND, FEEDBACK, HISTORY, STATE, STATE_TEXT, THREADS, entry

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("unmeasured")]


def events_on_disk(repo):
    documents = [json.loads(file.read_bytes()) for file in (repo.root / THREADS).glob("*/*.json")]
    return sorted((document["kind"], document["text"]) for document in documents)


def texts(repo):
    return [repo.read(path) for path in (FEEDBACK, STATE, HISTORY)]


@pytest.mark.parametrize("flags", [[], ["--share"]])
def test_a_kill_at_every_step_of_say_leaves_all_or_nothing(repo, flags):
    outcomes = set()
    for copy in at_every_step(repo, KILL, "say", "Said", *flags):
        was_said = "Said" in copy.ok("brief").out
        outcomes.add(was_said)
        if not was_said or (flags and not events_on_disk(copy)):
            copy.ok("say", "Said", *flags)
        assert [row["title"] for row in copy.data("status")["entries"]] == ["Said"]
        assert len(events_on_disk(copy)) == len(flags)
        assert copy.problems() == []
    assert False in outcomes


def test_a_kill_at_every_step_of_closing_several_then_a_rerun(repo):
    for text in ("First", "Second"):
        repo.ok("say", text)
    for copy in at_every_step(repo, KILL, "withdraw", "1", "2"):
        if copy.ok("brief").out:
            copy.ok("withdraw", "1", "2")
        assert [len(copy.data("show", number)["events"]) for number in (1, 2)] == [2, 2]


@pytest.mark.parametrize(
    "command",
    [
        ("reply", "1", "Words"),
        ("resolve", "1", "Words"),
        ("reopen", "1", "Words"),
        ("amend", "1", "Words", "--impact", "BLOCKER"),
        ("withdraw", "1", "Words"),
        ("accept", "1"),
    ],
    ids=lambda command: command[0],
)
def test_a_kill_at_every_step_of_a_thread_command_then_a_rerun(repo, command):
    deliver(repo, "Shared")
    if command[0] == "reopen":
        repo.replace(STATE, "Status: OPEN", "Status: RESOLVED")
        repo.ok("ack")
        repo.write(STATE, STATE_TEXT)
        repo.commit()
    undisturbed = repo.clone("undisturbed")
    undisturbed.ok(*command)
    for copy in at_every_step(repo, KILL, *command):
        if texts(copy) != texts(undisturbed):
            copy.ok(*command)
        assert texts(copy) == texts(undisturbed)
        assert events_on_disk(copy) == events_on_disk(undisturbed)


@pytest.mark.parametrize("command", ["resolve", "withdraw"])
def test_fix_finishes_a_thread_command_that_was_killed(repo, command):
    deliver(repo, "Shared")
    for copy in at_every_step(repo, KILL, command, "1", "Words"):
        copy.ok("fix")
        is_recorded = events_on_disk(copy) == [(command, "Words")]
        assert (rows(copy)["Shared"].issue_status == "RESOLVED") == is_recorded
        assert copy.problems() == []


def test_a_kill_at_every_step_of_putting_an_entry_back(repo):
    repo.add_injected("Said\nAbout Said.")
    repo.git("stash")
    deliver(repo, "Other")
    for copy in at_every_step(repo, KILL, "fix"):
        copy.ok("fix")
        assert_sound(copy, ["Other", "Said"])


def test_an_editor_saving_at_every_step(repo):
    deliver(repo, "Shared")
    save = f"open({FEEDBACK!r}, 'a').write({entry(7, 'Typed')!r})"
    for copy in at_every_step(repo, save, "amend", "1", "Words"):
        copy.ok("inject")
        assert_sound(copy, ["Shared", "Typed"])
        assert len(events_on_disk(copy)) == 1


def test_people_in_three_trees_say_things_at_once(repo):
    trees = [repo, repo.add_tree("one"), repo.add_tree("two")]

    def say(number):
        return trees[number % 3].shell(*COMMAND, "--format", "json", "say", f"Said {number}").data

    with ThreadPoolExecutor(9) as pool:
        said = list(pool.map(say, range(9)))
    assert len({result["id"] for result in said}) == 9
    assert len(repo.data("status")["entries"]) == 9


def test_a_person_and_agents_write_in_one_thread_at_once(repo):
    deliver(repo, "Shared")
    commands = [(kind, f"{kind} {number}") for kind in ("reply", "resolve", "amend") for number in range(3)]

    def run(command):
        kind, text = command
        speaker = repo.as_agent()
        if kind == "amend":
            speaker = repo
        speaker.shell(*COMMAND, kind, "1", text)

    with ThreadPoolExecutor(len(commands)) as pool:
        list(pool.map(run, commands))
    assert events_on_disk(repo) == sorted(commands)
    assert [repo.read(STATE).count(f"amend {number}") for number in range(3)] == [1, 1, 1]
    assert repo.problems() == []
