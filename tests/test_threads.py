"""The commands of a thread, in one work tree."""

import hashlib
import json
import re

import jsonschema
import pytest
from dialects import Agent
from support import FEEDBACK, HISTORY, LOOP_RESULT, STATE, STATE_TEXT, THREADS, entry
from thread_support import codes, event_files, events, items, row, sandbox, set_status

import feedback_hooks


@pytest.fixture
def person(repo):
    """With FEEDBACK-001 added, injected and committed."""
    repo.add_injected("Use Postgres")
    repo.commit()
    return repo


@pytest.fixture
def agent(person):
    return person.as_agent()


@pytest.fixture
def by_hand(repo):
    """With FEEDBACK-001 written by hand, so with no stored key, and injected."""
    repo.write(FEEDBACK, entry(1))
    repo.ok("inject")
    repo.commit()
    return repo


def evidence(repo):
    return row(repo)["last_event"]["evidence"]


def test_an_event_is_a_staged_file_that_matches_the_schema(person, agent):
    agent.ok("reply", "1", "Noted")
    agent.ok("resolve", "1", "Done", "--evidence", "-", stdin="3 passed\n")
    first, second = events(person)
    for event in (first, second):
        jsonschema.validate(event, feedback_hooks.read_schema("thread-event"))
    assert second["entry"] == {"id": "FEEDBACK-001", "title": "Use Postgres"}
    assert second["role"] == "agent"
    assert second["tree"] == "main"
    assert second["head"] == person.git("rev-parse", "HEAD").out.strip()
    assert second["after"] == [event_files(person)[0].stem]
    assert second["evidence"] is None
    assert evidence(person) == "3 passed"
    assert sum(line.startswith(f"A  {THREADS}") for line in person.status()) == 2


def test_an_agents_reply_is_triage_and_leaves_state_md_alone(person, agent):
    before = person.read(STATE)
    assert person.run("next", "--fail-on", "issues").code == 1
    agent.ok("reply", "1", "Noted")
    assert person.read(STATE) == before
    assert person.run("next", "--fail-on", "issues").code == 0
    assert row(person)["stage"] == "triaged"
    assert row(person)["open"] is True


def test_a_persons_reply_is_no_triage_and_goes_at_the_issues_end(person):
    person.ok("reply", "1", "Version 16,\n## not 15")
    assert "  - A person replied: Version 16,\n    > ## not 15\n\n## Decisions" in person.read(STATE)
    assert person.run("next", "--fail-on", "issues").code == 1


def test_resolve_sets_the_status_and_nothing_else(person, agent):
    before = person.read(STATE)
    agent.ok("resolve", "1", "Done")
    assert person.read(STATE) == before.replace("Status: OPEN", "Status: RESOLVED")
    assert row(person)["open"] is False
    assert row(person)["last_event"]["kind"] == "resolve"
    assert row(person)["waiting_for"] == ["person"]


def test_resolve_keeps_loop_result_in_step(person, agent):
    person.write(LOOP_RESULT, {"state_sha256": hashlib.sha256(person.read(STATE).encode()).hexdigest()})
    agent.ok("resolve", "1", "Done")
    assert person.data("next")["recommended_role"] == "proceed"


def test_resolving_an_unprocessed_entry_gives_it_its_issue(repo):
    repo.write(FEEDBACK, entry(1))
    repo.as_agent().ok("resolve", "1", "Done")
    assert row(repo)["issue_status"] == "RESOLVED"
    assert repo.run("next").code == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_evidence_is_the_end_of_the_output(person, agent, encoding):
    person.write("log", ("\x1b[32mcafé\x1b[0m\r\n" * 5000 + "9 passed\r\n").encode(encoding))
    agent.ok("resolve", "1", "Done", "--evidence", "log")
    assert evidence(person).startswith("[...]\ncafé\n")
    assert evidence(person).endswith("café\n9 passed")
    assert len(evidence(person)) < 8100


def test_evidence_of_any_length_is_taken(person, agent):
    agent.ok("resolve", "1", "Done", "--evidence", "-", stdin="é line\n" * 600_000 + "end")
    assert evidence(person).endswith("é line\nend")


def test_accept_closes_and_archives(person, agent):
    agent.ok("resolve", "1", "Done")
    assert person.problems("accept", "1") == []
    assert "FEEDBACK-001" not in person.read(FEEDBACK)
    assert "FEEDBACK-001 -> ISSUE-001" in person.read(HISTORY)
    assert f"A  {HISTORY}" in person.status()
    assert row(person)["last_event"]["kind"] == "accept"
    assert person.problems("validate", "--strict") == []


@pytest.mark.parametrize("issue_was_deleted", [False, True])
def test_reopen_opens_an_archived_entry_with_its_one_issue(person, agent, issue_was_deleted):
    agent.ok("resolve", "1", "Done")
    person.ok("accept", "1")
    if issue_was_deleted:
        person.write(STATE, STATE_TEXT)
    person.ok("reopen", "1", "Still MySQL")
    assert row(person)["open"] is True
    assert row(person)["issue_status"] == "OPEN"
    assert person.read(STATE).count("ISSUE-001") == 1
    assert "Still MySQL" in person.read(STATE)
    assert person.run("next", "--fail-on", "issues").code == 1


def test_after_a_reopen_only_resolve_settles_it(person, agent):
    person.ok("reopen", "1", "Again")
    set_status(person, "RESOLVED")
    assert row(person)["open"] is True
    assert person.run("next", "--fail-on", "issues").code == 1
    assert codes(person) == ["thread-differs"]
    agent.ok("resolve", "1", "Now done")
    assert codes(person) == []
    assert row(person)["open"] is False


def test_a_reply_from_before_an_amend_does_not_answer_it(person, agent):
    agent.ok("reply", "1", "Noted")
    person.ok("amend", "1", "Version 16", "--impact", "blocker")
    assert row(person)["stage"] == "injected"
    assert row(person)["impact"] == "BLOCKER"
    assert "Impact: BLOCKER" in person.read(FEEDBACK)
    assert person.problems("validate", "--strict") == []
    assert person.run("next", "--fail-on", "blockers").code == 1


def test_amend_with_no_text_sends_the_edited_entry(by_hand):
    by_hand.replace(FEEDBACK, "About Title 1.", "Quite another thing.")
    assert codes(by_hand) == ["not-delivered"]
    by_hand.ok("amend", "1")
    assert codes(by_hand) == []
    assert by_hand.read(STATE).count("Quite another thing.") == 1
    assert "About Title 1." not in by_hand.read(STATE)
    assert "Quite another thing." in events(by_hand)[0]["text"]


@pytest.mark.parametrize("is_injected", [False, True])
def test_withdraw_closes_it_and_reopen_brings_it_back(repo, is_injected):
    repo.write(FEEDBACK, entry(1))
    if is_injected:
        repo.ok("inject")
    repo.ok("withdraw", "1")
    assert row(repo)["stage"] == "withdrawn"
    assert repo.problems("validate", "--strict") == []
    assert repo.run("next", "--fail-on", "issues").code == 0
    repo.ok("reopen", "1", "After all")
    assert row(repo)["issue_status"] == "OPEN"
    assert repo.problems("validate", "--strict") == []


def test_a_reply_to_what_is_settled_says_how_to_reopen_it(person, agent):
    agent.ok("resolve", "1", "Done")
    assert codes(person, "reply", "1", "No, it is not") == ["not-open"]
    person.ok("accept", "1")
    assert codes(agent, "reply", "1", "Thanks") == ["not-open"]


@pytest.mark.parametrize("command", [["reopen", "1", "x"], ["amend", "1", "x"], ["withdraw", "1"], ["accept", "1"]])
@pytest.mark.parametrize("variable", ["CLAUDECODE", "CODEX_THREAD_ID"])
def test_an_agent_cannot_run_a_persons_command(person, command, variable):
    shell = person.with_env(**{variable: "1"})
    ran = shell.run(*command)
    assert ran.code == 2
    assert "[person-only]" in ran.err
    assert "FEEDBACK_HOOKS_ROLE" not in ran.said
    assert person.status() == []
    shell.with_env(FEEDBACK_HOOKS_ROLE="person").ok(*command)


@pytest.mark.parametrize(
    "typed", ["1", "001", "FEEDBACK-001", "feedback-1", "ISSUE-001", "issue-1", "main:1", "work:1"]
)
def test_the_ways_to_write_an_id(person, typed):
    assert person.data("show", typed)["entry"]["id"] == "FEEDBACK-001"


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (["reply", "2", "x"], "unknown-id"),
        (["reply", "ISSUE-9", "x"], "unknown-id"),
        (["reply", "Q-12ab", "x"], "unknown-id"),
        (["reply", "main:2", "x"], "unknown-id"),
        (["reply", "the text comes first"], "empty-text"),
        (["reply", "../x", "y"], "unknown-id"),
        (["reply", "nowhere:1", "x"], "unknown-tree"),
        (["reply", "1", " "], "empty-text"),
        (["resolve", "1", "-"], "empty-text"),
        (["amend", "1", ""], "empty-text"),
        (["amend", "1", "--impact", "huge"], "bad-field"),
        (["reply", "1", "x" * 2**20], "too-large"),
        (["resolve", "1", "x", "--evidence", "none.log"], "no-such-file"),
        (["resolve", "1", "-", "--evidence", "-"], "usage"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_writes_nothing(person, command, code):
    assert codes(person, *command) == [code]
    assert person.status() == []


def test_an_issue_stores_the_key_so_a_typo_can_be_mended(by_hand):
    assert "key:" not in by_hand.read(FEEDBACK)
    by_hand.as_agent().ok("reply", "1", "Noted")
    assert f"(Key {event_files(by_hand)[0].parent.name})" in by_hand.read(STATE)
    by_hand.replace(FEEDBACK, "About Title", "About title number")
    assert row(by_hand)["last_event"]["text"] == "Noted"


def test_a_copied_key_stays_with_its_first_holder(person, agent):
    agent.ok("resolve", "1", "Done")
    copy = copy_of_the_entry(person)
    person.ok("accept", "1")
    person.write(FEEDBACK, copy)
    assert row(person, "FEEDBACK-002")["open"] is True
    assert row(person, "FEEDBACK-002")["last_event"] is None


def copy_of_the_entry(repo):
    copy = repo.read(FEEDBACK).replace("[x] FEEDBACK-001", "[ ] FEEDBACK-002").replace("Postgres", "Redis")
    return copy.replace(" <!-- processed: ISSUE-001 -->", "")


def test_a_copy_above_its_original_does_not_take_its_thread(person):
    person.ok("withdraw", "1")
    person.write(FEEDBACK, copy_of_the_entry(person) + person.read(FEEDBACK))
    assert row(person, "FEEDBACK-002")["open"] is True
    person.ok("inject")
    assert row(person, "FEEDBACK-002")["open"] is True
    assert row(person)["stage"] == "withdrawn"


@pytest.mark.parametrize("command", [["withdraw", "1"], ["resolve", "1", "Done"]])
def test_an_entry_typed_over_a_finished_one_is_open_and_has_a_thread_of_its_own(person, agent, command):
    person.ok(*command)
    person.write(FEEDBACK, copy_of_the_entry(person))
    assert row(person, "FEEDBACK-002")["open"] is True
    agent.ok("reply", "2", "Noted")
    assert row(person, "FEEDBACK-002")["open"] is True
    assert [event["text"] for event in person.data("show", "2")["events"]] == ["Noted"]


def test_a_thread_outlasts_a_new_number_and_a_new_title_together(person, agent):
    agent.ok("reply", "1", "Noted")
    person.replace(FEEDBACK, "FEEDBACK-001: Use Postgres", "FEEDBACK-007: Use PostgreSQL")
    person.replace(STATE, "FEEDBACK-001", "FEEDBACK-007")
    assert row(person, "FEEDBACK-007")["last_event"]["text"] == "Noted"


def test_an_issue_whose_entry_is_gone_can_be_answered(person, agent):
    (person.root / FEEDBACK).unlink()
    agent.ok("resolve", "ISSUE-001", "Done")
    person.git("checkout", "--", FEEDBACK)
    assert row(person)["last_event"]["kind"] == "resolve"


def test_a_conflict_in_state_md_does_not_cost_the_answer(person, agent):
    person.append(STATE, "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    assert codes(agent, "resolve", "1", "Done") == ["conflict"]
    assert not items(person)["Use Postgres"].is_open


@pytest.mark.parametrize("change", [{"version": 2}, {"kind": "vanish"}])
def test_an_unknown_event_warns_and_settles_nothing(person, change):
    clone = person.clone("clone")
    clone.as_agent().ok("resolve", "1", "Done")
    (path,) = event_files(clone)
    person.write(path.relative_to(clone.root), json.loads(path.read_bytes()) | change)
    assert codes(person) == ["unknown-event"]
    assert row(person)["open"] is True


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda text: text[:40], "json-syntax"),
        (lambda text: "[]", "bad-event"),
        (lambda text: text.replace('"after": []', '"after": "none"'), "bad-event"),
        (lambda text: text.replace('"time": "20', '"time": "2026-02-31T00:00:00Z", "was": "'), "bad-event"),
    ],
)
def test_a_damaged_event_is_an_error_and_hides_nothing(person, agent, damage, code):
    agent.ok("reply", "1", "Noted")
    (path,) = event_files(person)
    path.write_text(damage(path.read_text()))
    for command in (["validate"], ["status"], ["show", "1"]):
        assert person.run(*command).code == 2
        assert codes(person, *command) == [code]
    assert row(person)["last_event"]["text"] == "Noted"
    assert codes(person, "resolve", "1", "Done") == [code]
    assert row(person)["open"] is False


def test_a_reset_loses_none_of_a_persons_words(person, agent):
    agent.ok("resolve", "1", "Done")
    person.commit()
    person.ok("reopen", "1", "Not done")
    person.git("reset", "-q", "--hard")
    assert row(person)["open"] is True
    assert row(person)["last_event"]["text"] == "Not done"


def test_a_reset_of_an_agents_resolve_reopens_but_the_person_still_sees_it(person, agent):
    agent.ok("resolve", "1", "Done")
    person.git("reset", "-q", "--hard")
    assert row(person)["open"] is True
    assert [event["text"] for event in person.data("show", "1")["events"]] == ["Done"]


def test_where_the_ledger_cannot_be_written_the_next_hook_keeps_the_event(person):
    with sandbox(person):
        person.ok("withdraw", "1", "Never mind")
    Agent(person).start()
    person.git("reset", "-q", "--hard")
    person.git("clean", "-qfdx")
    assert row(person)["stage"] == "withdrawn"


def test_where_git_cannot_stage_the_printed_command_does(person, agent):
    lock = person.write(".git/index.lock", "")
    command = agent.data("reply", "1", "Noted")["commit"]
    lock.unlink()
    person.shell("sh", "-c", command)
    assert person.status() == []


def test_the_api_runs_the_whole_conversation_outside_git(channel):
    root = channel.root
    entry_id = feedback_hooks.say("Use Postgres", root=root).id
    assert feedback_hooks.reply(entry_id, "Noted", root=root).open
    assert not feedback_hooks.resolve(1, "Done", evidence="ok\n", root=root).open
    assert feedback_hooks.reopen(1, "No", root=root).open
    assert feedback_hooks.amend(1, impact="minor", root=root).open
    assert not feedback_hooks.withdraw(1, root=root).open
    assert feedback_hooks.accept(1, root=root).commit is None
    kinds = [event.kind for event in feedback_hooks.show(1, root=root).events]
    assert kinds == ["say", "reply", "resolve", "reopen", "amend", "withdraw", "accept"]
    assert feedback_hooks.inbox(root) == []


@pytest.mark.parametrize("steps", [[], ["ack"]])
def test_an_entry_whose_key_was_deleted_keeps_its_thread(person, agent, steps):
    agent.ok("reply", "1", "Noted")
    person.write(FEEDBACK, re.sub(" <!-- key.*", "", person.read(FEEDBACK)))
    for step in steps:
        person.ok(step)
    assert [event["text"] for event in person.data("show", "1")["events"]] == ["Noted"]


def test_accepting_what_nobody_resolved_warns(person):
    assert codes(person, "accept", "1") == ["not-resolved"]


def test_an_agent_is_told_to_leave_a_persons_entry_to_them(person, agent):
    person.add("Choose a database", "MAJOR", None, "--owner", "human")
    assert "a person settles this" in agent.ok("brief").out
    assert codes(agent, "resolve", "2", "Postgres") == ["persons-entry"]
