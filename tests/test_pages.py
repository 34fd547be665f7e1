"""The text of `status`, `show` and `inbox`."""

import os
import re
import shlex
import time

import pexpect
import pytest
from dialects import Agent
from support import COMMAND, STATE

from feedback_hooks.ledger.events import format_time
from feedback_hooks.output.phrases import age, short_age

NOT_MARKUP = "[bold]a[/] [/nothing] :smile: \x1b[2J\u202e"
AS_SHOWN = "[bold]a[/] [/nothing] :smile: [U+001B][2J[U+202E]"


@pytest.fixture
def agent(repo):
    """An agent in another work tree, which a BLOCKER said on `main` has reached."""
    tree = repo.add_tree("agent-1").as_agent()
    for side in (repo.as_agent(), tree):
        side.ok("brief")
    tree.commit()
    repo.ok("say", "Leave billing alone", "--impact", "blocker")
    return tree


def lines(repo, *arguments, **options):
    return repo.ok(*arguments, **options).out.splitlines()


def table(repo, **options):
    """The lines of `status`, below those on the agents."""
    return repo.ok("status", **options).out.partition("\n\n")[2].splitlines()


def test_status_says_what_each_agent_does_and_owes(repo, agent):
    session = Agent(agent)
    session.prompt()
    assert lines(repo, "status", env={"COLUMNS": "80"}) == [
        "main     -       without hooks           owes #1",
        "agent-1  claude  working, seen just now  owes #1",
        "",
        "ENTRY         IMPACT   STAGE     AGE  WAITING FOR    TITLE",
        "FEEDBACK-001  BLOCKER  injected  now  main, agent-1  Leave billing alone",
    ]
    session.runs("reply", "1", "Noted")
    session.stop()
    assert lines(repo, "status", "--tree", "agent-1")[:2] == ["agent-1  claude  idle, seen just now  owes nothing", ""]


def test_tree_leaves_out_what_is_for_others(repo, agent):
    repo.ok("say", "Only here")
    assert [row["title"] for row in repo.data("status", "--tree", "agent-1")["entries"]] == ["Leave billing alone"]


@pytest.mark.slow
def test_watch_shows_an_answer_as_it_comes(repo, agent):
    assert repo.run("status", "--watch").code == 2
    env = os.environ | {"TERM": "xterm"}
    child = pexpect.spawn(COMMAND[0], [*COMMAND[1:], "status", "--watch"], cwd=repo.root, env=env, timeout=60)
    child.expect("Leave billing alone")
    agent.ok("reply", "1", "Understood")
    child.expect("Understood")
    child.sendintr()
    child.read()
    assert child.wait() == 0


def test_status_shows_an_answer_under_its_entry(repo, agent):
    agent.ok("resolve", "1", "Used\na view")
    _, row, answer = table(repo)
    assert "  main, a person  " in row
    assert answer == "  agent-1 resolved it just now (not merged): Used a view"


def test_a_resolution_at_home_awaits_no_merge(repo, agent):
    repo.as_agent().ok("resolve", "1", "Used a view")
    assert "  main resolved it just now: Used a view" in lines(repo, "status")


def test_status_lists_a_typed_entry_of_another_tree_once(repo):
    tree = repo.add_tree("agent-1")
    repo.add_injected("Leave billing alone", "blocker")
    repo.add_tree("agent-2").as_agent().ok("reply", "1", "Noted")
    shown = table(tree)
    assert shown[:3] == ["No feedback in this tree.", "", "Elsewhere:"]
    assert [line.split()[-4] for line in shown if line.startswith("FEEDBACK-001")] == ["main"]


def test_many_trees_are_named_on_a_line_of_their_own(repo, agent):
    repo.add_tree("a-tree-with-a-long-name").as_agent().ok("brief")
    _, row, waiting = table(repo)
    assert "  3 answers  " in row
    assert re.split(", | and ", waiting.removeprefix("  waiting for ")).count("a-tree-with-a-long-name") == 1


def test_a_narrow_status_keeps_who_is_waited_for(repo, agent):
    repo.add_injected("Typed")
    heading = table(repo, env={"COLUMNS": "80"})[0]
    assert heading.split() == ["ENTRY", "IMPACT", "STAGE", "AGE", "WAITING", "FOR", "TITLE"]


def test_an_issue_that_was_settled_by_hand_has_no_evidence(repo):
    repo.add_injected("Mend it")
    repo.replace(STATE, "Status: OPEN", "Status: RESOLVED")
    assert lines(repo, "status")[1].endswith("Mend it (no evidence)")
    assert "no evidence" in lines(repo, "show", "1")[1]


def test_show_has_the_whole_thread(repo, agent):
    long_line = "word " * 200 + "end"
    agent.ok("resolve", "1", f"{long_line}\n\nMore", "--evidence", "-", stdin="3 passed\n")
    repo.ok("amend", "1", "And invoices", "--impact", "major")
    shown = lines(repo, "show", "1", env={"COLUMNS": "40"})
    resolved = shown.index(f"  {long_line}")
    assert shown[0] == "FEEDBACK-001: Leave billing alone"
    assert shown[resolved - 1].startswith("agent-1 resolved it just now (not merged), at ")
    assert shown[resolved + 1 :] == [
        "",
        "  More",
        "  Evidence:",
        "  | 3 passed",
        "",
        "Test amended it just now, as MAJOR",
        "  And invoices",
    ]


def test_an_empty_inbox(repo):
    assert lines(repo, "inbox") == ["Nothing awaits you."]


def test_an_inbox_command_can_be_copied_whole(repo, agent):
    agent.ok("resolve", "1", "\n".join(["A line that is wider than the terminal"] * 6))
    shown = lines(repo, "inbox", env={"COLUMNS": "20"})
    assert shown[-3:] == ["  > A line that i...", "  ... and 2 more lines", "  feedback-hooks accept 1"]
    repo.ok(*shlex.split(shown[-1])[1:])
    assert lines(repo, "inbox") == ["Nothing awaits you."]


@pytest.mark.parametrize("command", [["status"], ["show", "1"], ["inbox"]], ids=" ".join)
def test_an_answer_stays_text_in_a_pipe(repo, agent, command):
    agent.ok("reply", "1", NOT_MARKUP)
    shown = repo.ok(*command, env={"FORCE_COLOR": "1"}).out
    assert AS_SHOWN in shown
    assert "\x1b" not in shown


@pytest.mark.slow
@pytest.mark.parametrize("command", [["status"], ["show", "1"], ["inbox"]], ids=" ".join)
def test_a_terminal_gets_the_same_text_in_colour(repo, agent, command):
    agent.ok("reply", "1", NOT_MARKUP)

    def on_a_terminal(**variables):
        # As an agent, so that `show` leaves the reply in the inbox.
        env = os.environ | {"TERM": "xterm", "COLUMNS": "120", "FEEDBACK_HOOKS_ROLE": "agent"} | variables
        return pexpect.run(shlex.join([*COMMAND, *command]), cwd=repo.root, env=env, encoding="utf-8")

    coloured = on_a_terminal()
    plain = on_a_terminal(NO_COLOR="1")
    assert "\x1b[1;31mBLOCKER" in coloured
    assert re.sub(r"\x1b\[[0-9;]*m", "", coloured) == plain
    assert AS_SHOWN in plain


@pytest.mark.parametrize(
    ("seconds", "short", "in_words"),
    [
        (-500, "now", "just now"),
        (70, "1m", "1 minute ago"),
        (7300, "2h", "2 hours ago"),
        (900_000, "10d", "10 days ago"),
    ],
)
def test_an_age_is_in_its_largest_unit(seconds, short, in_words):
    then = format_time(time.time() - seconds)
    assert short_age(then) == short
    assert age(then) == in_words
