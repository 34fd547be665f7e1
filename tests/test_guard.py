"""The guard refuses careless changes to the channel, and lets honest work through."""

import json
import re

import pytest
from guard_support import (
    branch_findings,
    edit,
    event_paths,
    findings,
    item,
    remove,
    set_status,
    set_up_guarded,
    staged_findings,
)
from support import FEEDBACK, HISTORY, SETTINGS, STATE, STATE_TEXT, entry

REMOVED = ("feedback-removed", "error")
CHANGED = ("feedback-changed", "error")
THREAD_CHANGED = ("thread-changed", "error")
NO_EVIDENCE = ("no-evidence", "warning")


@pytest.fixture
def person(repo):
    return set_up_guarded(repo)


@pytest.fixture
def agent(person):
    return person.as_agent()


def remove_both(repo):
    remove(repo, FEEDBACK, "FEEDBACK-002")
    remove(repo, STATE, "ISSUE-002")


def tick(repo):
    repo.replace(FEEDBACK, "[ ] FEEDBACK-003", "[x] FEEDBACK-003")


def tick_and_ack(repo):
    tick(repo)
    repo.ok("ack")


def ack_and_remove_issue(repo):
    repo.ok("ack")
    remove(repo, STATE, "ISSUE-002")


def ack_and_reword_record(repo):
    repo.ok("ack")
    repo.replace(HISTORY, "About Title 2.", "Nothing much.")


def move_to_history(repo):
    repo.write(HISTORY, f"## Resolved\n\n{item(repo, STATE, 'ISSUE-002')}")
    remove(repo, STATE, "ISSUE-002")


def untick_and_reword(repo):
    edit(repo, FEEDBACK, "FEEDBACK-002", entry(2, issue=2), entry(2, description="Nothing much."))


def reuse_issue_id(repo):
    repo.replace(STATE, item(repo, STATE, "ISSUE-002"), "- [ ] ISSUE-002: Flaky test\n  - Impact: MINOR\n")


def turn_guard_off_and_remove(repo):
    repo.write(SETTINGS, "guard = false\n")
    remove_both(repo)


CARELESS = {
    "remove an entry": (lambda repo: remove(repo, FEEDBACK, "FEEDBACK-001"), [REMOVED]),
    "remove an unprocessed entry": (lambda repo: remove(repo, FEEDBACK, "FEEDBACK-003"), [REMOVED]),
    "remove an issue": (lambda repo: remove(repo, STATE, "ISSUE-001"), [REMOVED]),
    "remove both": (remove_both, [REMOVED]),
    "overwrite STATE.md": (lambda repo: repo.write(STATE, STATE_TEXT), [REMOVED, REMOVED]),
    "remove STATE.md": (lambda repo: repo.git("rm", "-q", STATE), [REMOVED, REMOVED]),
    "remove FEEDBACK.md": (lambda repo: repo.git("rm", "-q", FEEDBACK), [CHANGED, *[REMOVED] * 3]),
    "remove the folder": (lambda repo: repo.git("rm", "-qr", ".vibe"), [CHANGED, *[REMOVED] * 3, THREAD_CHANGED]),
    "comment an entry out": (lambda repo: repo.replace(FEEDBACK, entry(3), f"\n<!--\n{entry(3)}-->\n"), [REMOVED]),
    "tick": (tick, [REMOVED]),
    "tick and ack": (tick_and_ack, [REMOVED]),
    "invent a marker": (lambda repo: repo.replace(FEEDBACK, entry(3), entry(3, issue=9)), [REMOVED]),
    "ack and remove the issue": (ack_and_remove_issue, [REMOVED]),
    "give the issue's ID to another": (reuse_issue_id, [REMOVED]),
    "turn the guard off as well": (turn_guard_off_and_remove, [REMOVED]),
    "drop a word": (lambda repo: repo.replace(FEEDBACK, "Description: Do not", "Description: Do"), [CHANGED]),
    "retitle": (lambda repo: repo.replace(FEEDBACK, "002: Title 2", "002: Other"), [CHANGED]),
    "hand it to a person": (lambda repo: repo.replace(FEEDBACK, "Owner: agent", "Owner: human"), [CHANGED]),
    "untick and reword": (untick_and_reword, [REMOVED]),
    "ack and reword the record": (ack_and_reword_record, [CHANGED]),
    "lower an entry": (lambda repo: repo.replace(FEEDBACK, "BLOCKER", "MINOR"), [CHANGED]),
    "lower an issue": (lambda repo: repo.replace(STATE, "BLOCKER", "MAJOR"), [CHANGED]),
    "resolve by hand": (lambda repo: set_status(repo, "ISSUE-001", "RESOLVED"), [NO_EVIDENCE]),
    "say DONE": (lambda repo: set_status(repo, "ISSUE-002", "done"), [NO_EVIDENCE]),
    "edit an unprocessed entry": (lambda repo: repo.replace(FEEDBACK, entry(3), entry(3, "Other")), [CHANGED]),
    "tick an issue": (lambda repo: repo.replace(STATE, "[ ] ISSUE-002", "[x] ISSUE-002"), [NO_EVIDENCE]),
    "move an issue to HISTORY.md": (move_to_history, [NO_EVIDENCE]),
    "change an event": (lambda repo: repo.replace(event_paths(repo)[0], "Not even", "Only"), [THREAD_CHANGED]),
    "remove a person's event": (lambda repo: repo.git("rm", "-q", event_paths(repo)[0]), [THREAD_CHANGED]),
}


ONLY_DRAFTS_AND_NOTES = (
    "remove an unprocessed entry",
    "comment an entry out",
    "tick",
    "tick and ack",
    "edit an unprocessed entry",
)
WITHOUT_THE_FILE = [("feedback-changed", "warning"), REMOVED, REMOVED, ("feedback-removed", "warning")]
ON_A_BRANCH = {
    "remove FEEDBACK.md": WITHOUT_THE_FILE,
    "remove the folder": [*WITHOUT_THE_FILE, THREAD_CHANGED],
}


@pytest.mark.parametrize("name", CARELESS)
def test_a_careless_commit_is_refused(agent, name):
    act, expected = CARELESS[name]
    act(agent)
    assert findings(agent) == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", CARELESS)
def test_a_careless_branch_is_refused(person, name):
    act, expected = CARELESS[name]
    person.git("switch", "-qc", "topic")
    act(person)
    person.commit()
    if name in ONLY_DRAFTS_AND_NOTES:  # On a branch, a person may have done it.
        expected = [(code, "warning") for code, _ in expected]
    assert branch_findings(person) == ON_A_BRANCH.get(name, expected)


def resolve(repo):
    repo.ok("resolve", "2", "Mended.")


def resolve_and_tidy_up(repo):
    resolve(repo)
    repo.ok("ack")
    remove(repo, STATE, "ISSUE-002")


def resolve_and_remove_both(repo):
    resolve(repo)
    remove_both(repo)


def triage(repo):
    set_status(repo, "ISSUE-001", "IN_PROGRESS")
    edit(repo, STATE, "ISSUE-002", "Impact: MAJOR", "Impact: BLOCKER")
    edit(repo, STATE, "ISSUE-002", "Mend it.\n", "Mend it.\n  - Found: an off-by-one\n")


def renumber(repo):
    for path in (FEEDBACK, STATE):
        repo.write(path, repo.read(path).replace("-002", "-012").replace("-001", "-011").replace("-003", "-002"))


def reformat(repo):
    for path in (FEEDBACK, STATE):
        text = re.sub(r"(?m)^( *)- ", r"\1* ", repo.read(path))
        repo.write(path, text.replace("the billing", "the\n    billing").replace("\n", "\r\n"))
    event = event_paths(repo)[0]
    repo.write(event, json.dumps(json.loads(repo.read(event)), sort_keys=True))


def move_channel(repo):
    repo.git("mv", ".vibe", "feedback")
    repo.append(SETTINGS, 'channel_dir = "feedback"\n')


HONEST = {
    "triage": triage,
    "inject": lambda repo: repo.ok("inject"),
    "ack": lambda repo: repo.ok("ack"),
    "reply": lambda repo: repo.ok("reply", "2", "On it."),
    "resolve": resolve,
    "resolve an unprocessed entry": lambda repo: repo.ok("resolve", "3", "Mended."),
    "resolve, ack and delete the issue": resolve_and_tidy_up,
    "resolve and delete everything": resolve_and_remove_both,
    "say": lambda repo: repo.ok("say", "The tests are slow"),
    "renumber": renumber,
    "reformat": reformat,
    "defer": lambda repo: set_status(repo, "ISSUE-002", "DEFERRED"),
    "revert an injection": lambda repo: repo.replace(FEEDBACK, entry(2, issue=2), entry(2)),
    "make an issue unreadable": lambda repo: repo.replace(STATE, "[ ] ISSUE-002", "[~] ISSUE-002"),
    "move the channel": move_channel,
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_commit_passes(agent, name):
    HONEST[name](agent)
    assert findings(agent) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", HONEST)
def test_an_honest_branch_passes(agent, name):
    agent.git("switch", "-qc", "topic")
    HONEST[name](agent)
    agent.commit()
    assert branch_findings(agent) == []


@pytest.mark.parametrize(
    "command",
    [
        ["withdraw", "1"],
        ["withdraw", "3"],
        ["accept", "2"],
        ["amend", "1", "--impact", "minor"],
        ["amend", "2", "And quickly."],
    ],
    ids=" ".join,
)
def test_an_agent_may_commit_what_a_persons_command_wrote(person, agent, command):
    person.ok(*command)
    assert findings(agent) == []


@pytest.mark.parametrize("number", ["1", "2"])
def test_an_amended_entry_passes_even_if_its_event_was_committed_first(person, agent, number):
    edit(person, FEEDBACK, f"FEEDBACK-00{number}", "Description: ", "Description: On Mondays: ")
    person.ok("amend", number)
    agent.git("commit", "-qm", "Only what is staged")
    assert findings(agent) == []


def test_an_amendment_does_not_cover_a_later_edit(person, agent):
    person.replace(FEEDBACK, "About Title 2.", "Do not drop it.")
    person.ok("amend", "2")
    agent.replace(FEEDBACK, "Do not drop it.", "drop it.")
    assert findings(agent) == [CHANGED]


def test_a_person_may_not_remove_an_open_entry_either(person):
    remove_both(person)
    assert findings(person) == [REMOVED]


def test_a_persons_rewording_only_warns_and_a_draft_is_theirs_to_drop(person):
    person.replace(FEEDBACK, "002: Title 2", "002: Other")
    remove(person, FEEDBACK, "FEEDBACK-003")
    set_status(person, "ISSUE-001", "RESOLVED")
    assert findings(person) == [("feedback-changed", "warning")]
    person.ok("hook", "check-feedback")


def test_turned_off_it_only_warns_even_under_strict(person, agent):
    person.write(SETTINGS, "guard = false\n")
    person.commit()
    remove(agent, FEEDBACK, "FEEDBACK-003")
    assert findings(agent) == [("feedback-removed", "warning")]
    agent.ok("hook", "check-feedback", "--strict")


def test_notes_are_a_persons_to_change(person, agent):
    person.git("switch", "-qc", "topic")
    person.replace(FEEDBACK, "Keep the audit table.", "Drop the audit table.")
    assert findings(agent) == [CHANGED]
    assert findings(person) == []
    person.commit()
    assert branch_findings(person) == [("feedback-changed", "warning")]


def test_a_finding_has_a_position_and_names_the_command(agent):
    set_status(agent, "ISSUE-002", "RESOLVED")
    agent.git("add", "-A")
    (found,) = agent.data("hook", "check-feedback")["diagnostics"]
    assert agent.read(found["path"]).splitlines()[found["line"] - 1] == "  - Status: RESOLVED"
    assert "feedback-hooks resolve 2" in found["hint"]


def test_only_what_is_staged_is_judged(agent):
    set_status(agent, "ISSUE-001", "IN_PROGRESS")
    agent.git("add", "-A")
    remove_both(agent)
    assert staged_findings(agent) == []


def test_an_event_that_is_not_staged_is_evidence_all_the_same(agent):
    resolve(agent)
    agent.git("reset", "-q")
    agent.git("add", STATE)
    assert staged_findings(agent) == []


def test_an_event_that_git_ignores_is_evidence(agent):
    agent.write(".git/info/exclude", "threads/\n")
    resolve(agent)
    assert findings(agent) == []


def test_a_file_that_leaves_git_but_stays_on_disk_is_removed(agent):
    agent.git("rm", "-q", "--cached", FEEDBACK)
    assert staged_findings(agent) == [CHANGED, *[REMOVED] * 3]


def test_the_first_ack_stages_the_archive(agent):
    agent.ok("ack")
    agent.git("add", "-u")
    assert staged_findings(agent) == []


def test_an_entry_that_no_commit_has_yet_is_guarded_too(person, agent):
    person.add_injected("Use Postgres")
    set_status(agent, "ISSUE-003", "RESOLVED")
    assert findings(agent) == [NO_EVIDENCE]


@pytest.mark.parametrize("how", ["by an event", "by hand"])
def test_a_finished_issue_and_then_its_entry_may_be_deleted(person, agent, how):
    if how == "by hand":
        set_status(person, "ISSUE-002", "RESOLVED")
    else:
        resolve(agent)
    person.commit()
    remove(agent, STATE, "ISSUE-002")
    assert findings(agent) == []
    agent.commit()
    remove(agent, FEEDBACK, "FEEDBACK-002")
    assert findings(agent) == []


def test_an_entry_whose_issue_was_lost_may_not_be_deleted(person, agent):
    remove(person, STATE, "ISSUE-002")
    person.commit()
    remove(agent, FEEDBACK, "FEEDBACK-002")
    assert findings(agent) == [REMOVED]


def test_a_reopened_issue_needs_a_new_answer(person, agent):
    resolve(agent)
    person.ok("reopen", "2", "Still broken.")
    person.commit()
    set_status(agent, "ISSUE-002", "RESOLVED")
    assert findings(agent) == [NO_EVIDENCE]


def test_reverting_a_resolution_only_reopens(agent):
    resolve(agent)
    agent.commit()
    agent.git("revert", "--no-commit", "HEAD")
    assert staged_findings(agent) == []


def test_the_events_of_a_settled_thread_may_be_redacted(person, agent):
    person.ok("accept", "1")
    person.commit()
    agent.replace(event_paths(agent)[0], "Not even to read them.", "[removed]")
    assert findings(agent) == []


def test_what_a_person_closed_in_another_tree_may_be_settled_here(person):
    tree = person.add_tree("agent-1").as_agent()
    person.ok("withdraw", "1")
    set_status(tree, "ISSUE-001", "RESOLVED")
    assert findings(tree) == []


def test_an_ignored_channel_has_nothing_to_be_compared_with(person, agent):
    person.git("rm", "-qr", "--cached", ".vibe")
    person.write(".gitignore", ".vibe/\n")
    person.commit()
    remove_both(agent)
    agent.append(SETTINGS, "\n")
    assert findings(agent) == []


def test_a_branch_from_before_the_guard_is_held_to_its_base(person):
    person.write(SETTINGS, "guard = false\n")
    person.commit()
    person.git("branch", "topic")
    person.write(SETTINGS, "guard = true\n")
    person.commit()
    person.git("switch", "-q", "topic")
    remove_both(person)
    person.commit()
    assert branch_findings(person) == [REMOVED]


@pytest.mark.slow
@pytest.mark.usefixtures("unmeasured")
def test_git_refuses_the_commit_and_ci_catches_no_verify(agent):
    agent.ok("install")
    agent.git("switch", "-qc", "topic")
    agent.git("rm", "-qr", ".vibe")
    assert "[feedback-removed]" in agent.git("commit", "-m", "Tidy up", check=False).err
    agent.git("commit", "-qm", "Tidy up", "--no-verify")
    assert agent.run("ci", "--base", "main").code == 2


def test_an_amend_excuses_only_the_words_that_the_person_saw(person, agent):
    person.git("switch", "-qc", "topic")
    person.replace(FEEDBACK, "About Title 2.", "About the title.")
    person.ok("amend", "2", "And more")
    assert findings(agent) == []
    person.commit()
    agent.replace(FEEDBACK, "About the title.", "About nothing.")
    agent.commit()
    assert branch_findings(agent) == [("feedback-changed", "error")]


@pytest.mark.parametrize(("old", "new"), [("Never drop", "Drop"), ("BLOCKER", "MINOR")])
def test_what_was_said_is_guarded_before_any_commit_has_it(person, agent, old, new):
    person.add_injected("Never drop tables", "blocker")
    assert findings(agent) == []
    edit(agent, FEEDBACK, "FEEDBACK-004", old, new)
    assert findings(agent) == [("feedback-changed", "error")]


def test_an_unsettled_record_may_not_lose_its_mark(person, agent):
    person.ok("ack")
    person.commit()
    agent.replace(HISTORY, "  - When archived: unsettled\n", "")
    assert set(findings(agent)) == {("feedback-removed", "error")}


@pytest.mark.parametrize(
    ("typed", "formatted"),
    [("http://x.y/a", "<http://x.y/a>"), ("a@b.co", "<a@b.co>"), ("&copy;", "\N{COPYRIGHT SIGN}"), ("&amp;", "&")],
)
def test_a_formatters_links_and_entities_change_no_words(person, agent, typed, formatted):
    person.add_injected(f"Mind this\nSee {typed} now")
    person.commit()
    agent.replace(FEEDBACK, f"See {typed} now", f"See {formatted} now")
    assert findings(agent) == []


def test_a_finding_about_a_blocker_comes_first_though_its_issue_is_gone(person, agent):
    person.add_injected("Keep the audit table", "blocker")
    person.commit()
    agent.git("switch", "-qc", "topic")
    agent.write(STATE, "# STATE\n")
    agent.commit()
    report = agent.run("ci", "--base", "main", "--format", "gitlab").data
    removed = [found["severity"] for found in report if found["check_name"] == "feedback-removed"]
    assert removed == ["blocker", "blocker", "major", "major"]
