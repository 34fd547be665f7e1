"""`ask`: an agent's question, and the person's reply."""

import json
import re

import pytest
from dialects import Agent
from fault_support import KILL, at_every_step
from support import THREADS, eventually
from thread_support import sandbox

import feedback_hooks

QUESTION = "Which database?"
NOTIFY = "cat >> ../events"


@pytest.fixture
def agent(repo):
    """An agent in a work tree of its own."""
    return repo.add_tree("agent-1").as_agent().with_env(FEEDBACK_HOOKS_NOTIFY=NOTIFY)


def ask(tree, *flags, text=QUESTION):
    return tree.ok("--format", "json", "ask", text, *flags).data


def notifications(tree):
    return [json.loads(line) for line in tree.read("../events").splitlines()]


def open_questions(repo):
    return [item for item in repo.data("inbox")["items"] if item["kind"] == "question"]


def test_the_same_text_resumes_until_its_answer_has_been_returned(repo, agent):
    first = ask(agent)
    assert re.fullmatch("Q-[0-9a-f]{4}", first["id"])
    assert first["answer"] is None
    assert ask(agent, text=" Which\ndatabase? ")["id"] == first["id"]

    repo.ok("reply", first["id"], "SQLite")
    repo.ok("reply", first["id"], "With WAL")
    assert agent.ok("ask", QUESTION).out == f"{first['id']} is answered:\nSQLite\n\nWith WAL\n"
    again = ask(agent)
    assert again["id"] != first["id"]
    assert again["answer"] is None


def test_a_shared_question_is_staged_valid_and_in_the_inbox(repo, agent):
    question_id = ask(agent, "--share", "--option", "Postgres", "--option", "SQLite")["id"]
    (staged,) = agent.status()
    assert staged.startswith(f"A  {THREADS}/{question_id}/")
    assert agent.problems() == []
    (item,) = open_questions(repo)
    assert (item["id"], item["tree"], item["text"]) == (question_id, "agent-1", QUESTION)
    assert item["options"] == ["Postgres", "SQLite"]


def test_another_text_or_another_tree_is_another_question(repo, agent):
    first = ask(agent)["id"]
    agent.commit()
    other_tree = repo.add_tree("agent-2", "agent-1").as_agent()
    assert len({first, ask(agent, text="Which cache?")["id"], ask(other_tree)["id"]}) == 3


def test_the_person_is_notified_once_with_the_words(agent):
    text = "Is $(touch ran) <b>safe</b>?\x1b[2J"
    for _ in range(2):
        question_id = ask(agent, "--option", "Yes", text=text)["id"]
    (notification,) = notifications(agent)
    assert (notification["event"], notification["id"]) == ("ask", question_id)
    assert notification["message"].startswith("Is $(touch ran) <b>safe</b>?[U+001B][2J\nOptions: Yes\n")
    assert not agent.exists("ran")


def test_a_question_outlasts_a_reset_and_a_switch(repo, agent):
    question_id = ask(agent)["id"]
    agent.git("reset", "-q", "--hard")
    agent.git("switch", "-qc", "other-work")
    repo.ok("reply", question_id, "SQLite")
    assert ask(agent)["answer"] == "SQLite"


def test_a_withdrawn_question_ends_the_wait(repo, agent):
    repo.ok("withdraw", ask(agent)["id"])
    result = ask(agent, "--wait", "1h")
    assert result["closed"]
    assert result["answer"] is None


def test_an_agents_own_reply_is_no_answer(agent):
    agent.ok("reply", ask(agent)["id"], "For the cache, I mean")
    assert ask(agent)["answer"] is None


def test_a_wait_that_times_out_exits_1_and_leaves_the_question_open(repo, agent):
    assert agent.run("ask", QUESTION, "--wait", "10ms").code == 1
    assert agent.problems("ask", QUESTION, "--wait", "0") == [("timeout", 1)]
    assert len(open_questions(repo)) == 1


@pytest.mark.slow
def test_agents_that_ask_at_once_share_one_question_and_get_its_answer(repo, agent):
    processes = [agent.start("ask", QUESTION, "--wait", "60s", "--format", "json") for _ in range(2)]
    (item,) = eventually(lambda: open_questions(repo))
    for process in processes:  # Neither may still be starting when the answer is returned to the other.
        assert "Waiting" in process.stderr.readline()
    repo.ok("reply", item["id"], "SQLite")
    assert [json.loads(process.communicate(timeout=60)[0])["answer"] for process in processes] == ["SQLite"] * 2
    assert len(notifications(agent)) == 1


def test_it_works_where_gits_folder_cannot_be_written(repo, agent):
    Agent(agent).start()
    with sandbox(repo):
        first = ask(agent)
        assert ask(agent)["id"] == first["id"]
    assert agent.status() == []
    repo.ok("reply", open_questions(repo)[0]["id"], "SQLite")
    with sandbox(repo):
        assert ask(agent)["answer"] == "SQLite"
        assert ask(agent)["id"] != first["id"]


def test_the_api_works_with_no_git_and_no_channel(folder):
    asked = feedback_hooks.ask(QUESTION, options=["SQLite"], root=folder.root)
    feedback_hooks.reply(asked.id, "SQLite", root=folder.root)
    assert feedback_hooks.ask(QUESTION, root=folder.root).answer == "SQLite"


def test_the_text_may_come_from_stdin(repo, agent):
    agent.ok("ask", "-", stdin="Two\r\nlines?\r\n")
    assert open_questions(repo)[0]["text"] == "Two\nlines?"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [([], "empty-text"), ([" "], "empty-text"), (["x", "--wait", "soon"], "usage"), (["x" * 2**20], "too-large")],
    ids=["none", "blank", "bad time", "long"],
)
def test_bad_input_writes_nothing(repo, arguments, code):
    assert repo.problems("ask", *arguments) == [(code, 1)]
    assert repo.status() == []


@pytest.mark.slow
@pytest.mark.usefixtures("unmeasured")
def test_a_kill_at_any_step_leaves_one_question_after_a_rerun(repo):
    for copy in at_every_step(repo, KILL, "ask", QUESTION):
        ask(copy)
        assert len(open_questions(copy)) == 1


def test_options_that_come_too_late_are_not_dropped_in_silence(agent):
    ask(agent, "--option", "Postgres")
    assert ask(agent, "--option", "Postgres")["diagnostics"] == []
    assert [found["code"] for found in ask(agent, "--option", "MySQL")["diagnostics"]] == ["options-ignored"]
