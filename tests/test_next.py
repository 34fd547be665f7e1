"""`next`: the role that it recommends, and when it fails."""

import pytest
from support import FEEDBACK, GATES, STATE, entry

import feedback_hooks

SENTENCE = "Unprocessed human feedback: 2 entries (top impact: MAJOR). Run feedback-hooks inject."


def issue(number, impact="MAJOR", status="OPEN", owner="agent", title="Own", box=" "):
    fields = f"  - Impact: {impact} <!-- a | b -->\n  - Status: {status}\n  - Owner: {owner}\n"
    return f"- [{box}] ISSUE-{number}: {title}\n{fields}"


def test_the_sentence_in_next_validate_and_python(channel):
    channel.write(FEEDBACK, entry(1, impact="QUESTION") + entry(2))
    expected = {"recommended_role": "issues_triage", "reason": SENTENCE, "unprocessed": 2, "top_impact": "MAJOR"}
    code, result = channel.json("next")
    assert code == 1
    assert expected.items() <= result.items()
    assert result["diagnostics"] == []
    assert channel.data("validate", "--strict")["warnings"] == [f"{FEEDBACK}: {SENTENCE}"]
    assert f"{FEEDBACK}: {SENTENCE}" in channel.ok("validate", "--strict").err
    assert feedback_hooks.has_unprocessed_feedback(channel.root) == (True, SENTENCE)


def test_has_unprocessed_feedback_without_a_file_and_with_an_unreadable_one(folder):
    assert feedback_hooks.has_unprocessed_feedback(folder.root) == (False, "")
    folder.write(FEEDBACK, b"\xff\xfe\x00")
    assert feedback_hooks.has_unprocessed_feedback(folder.root)[0] is True
    assert folder.run("next").code == 2


@pytest.mark.parametrize(
    ("issues", "gate", "role", "kind"),
    [
        (issue(1, status="DECISION_REQUIRED"), None, "stop", "stop"),
        (f"\x1b[32m{issue(1, 'BLOCKER', owner='human')}\x1b[0m", None, "stop", "stop"),
        (issue(1, status="decision required"), None, "stop", "stop"),
        (issue(1, "BLOCKER", owner="Human") + issue(2, "BLOCKER", box="x"), None, "stop", "stop"),
        (issue(1, "BLOCKER", owner="human") + issue(2, "BLOCKER"), None, "proceed", None),
        (issue(1, "BLOCKER", "RESOLVED", "human"), None, "proceed", None),
        (issue(1, "BLOCKER", owner="human", title="<short title>"), None, "proceed", None),
        (issue(1) + "    - Status: DECISION_REQUIRED\n", None, "proceed", None),
        (issue(1, title="FEEDBACK-001 - a"), None, "issues_triage", "issues"),
        (issue(1, status="IN_PROGRESS", title="FEEDBACK-001 - a"), "done: true", "close_gate", "gates"),
        ("", "done: false", "wait_for_gate", "gates"),
        ("", "done: ture", "wait_for_gate", "gates"),
    ],
)
def test_roles(channel, issues, gate, role, kind):
    channel.replace(STATE, "- None.\n", issues)
    if gate:
        channel.write(f"{GATES}/plan_gate.yaml", gate)
    code, result = channel.json("next")
    assert code == 0
    assert result["recommended_role"] == role
    exit_codes = {"stop": 0, "issues": 0, "gates": 0}
    if kind:
        exit_codes[kind] = 1
    for condition, exit_code in exit_codes.items():
        assert channel.run("next", "--fail-on", condition).code == exit_code


def test_unprocessed_feedback_fails_whatever_the_role(channel):
    channel.replace(STATE, "- None.\n", issue(1, status="DECISION_REQUIRED"))
    channel.write(FEEDBACK, "".join(map(entry, range(1, 13))))
    ran = channel.run("next")
    assert ran.code == 1
    assert ran.out.startswith("stop:")
    assert ran.out.endswith("... and 2 more\n")


@pytest.mark.parametrize(("impact", "code"), [("MINOR", 0), ("MAJOR", 1), ("huge", 1), ("", 1)])
def test_min_impact(channel, impact, code):
    channel.write(FEEDBACK, entry(impact=impact))
    assert channel.run("next", "--min-impact", "major").code == code


def test_a_broken_state_md_warns(channel):
    channel.write(STATE, b"\xff\xfe\x00")
    assert channel.run("next").code == 0
    assert channel.problems("next") == [("nul-bytes", 1)]


def test_rev_judges_the_commit_and_reads_untracked_files_from_disk(repo):
    repo.write(FEEDBACK, entry())
    repo.write(f"{GATES}/plan_gate.yaml", "done: true")
    repo.commit()
    repo.ok("inject")
    repo.write(f"{GATES}/1_logging.yaml", "done: false")
    assert repo.run("next").code == 0
    assert repo.run("next", "--rev", "HEAD").code == 1
    assert repo.run("next", "--rev", "HEAD~").code == 0
    assert repo.data("next", "--rev", "HEAD~")["recommended_role"] == "wait_for_gate"


@pytest.mark.parametrize("rev", ["nothing", "--all"])
def test_a_rev_that_is_no_commit_is_refused(repo, rev):
    assert repo.run("next", f"--rev={rev}").code == 2


def test_a_commit_from_before_the_channel_passes(folder):
    folder.git("init", "-q")
    folder.commit()
    folder.write(FEEDBACK, entry())
    assert folder.run("next", "--rev", "HEAD").code == 1
    folder.commit()
    assert folder.run("next", "--rev", "HEAD~").code == 0


def test_a_commit_whose_entry_is_injected_since_is_not_told_to_inject(repo):
    repo.write(FEEDBACK, entry())
    repo.commit()
    assert "Run feedback-hooks inject" in repo.run("next", "--rev", "HEAD").out
    repo.ok("inject")
    ran = repo.run("next", "--rev", "HEAD", "--format", "github")
    assert ran.code == 1
    assert "feedback-hooks inject" not in ran.out


def test_issues_to_triage_are_named_in_the_order_of_state_md(channel):
    channel.add("Archived")
    channel.ok("inject")
    channel.ok("ack")
    channel.add("Injected")
    channel.ok("inject")
    assert "ISSUE-001, ISSUE-002." in channel.data("next")["reason"]
