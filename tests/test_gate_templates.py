"""What a new gate says, where it is put, and that formatters leave it as it is."""

import pytest
from support import GATES, RECORD, SETTINGS

TESTING = f"{GATES}/3_testing.yaml"
OPEN_TESTING = ("gate", "open", "testing", "--id", "3")
INSTRUCTIONS = ["Save offline:\n\n  1. Pull the cable # first\ndone: true", "Then reload"]
QUESTIONS = ["Why?", 'Is "it" safe?', "A long question that goes on " * 5 + "and on?", "Two\n\nlines", "It's C:\\new"]


def question_flags(questions):
    return [f"--question={question}" for question in questions]


@pytest.fixture
def gates(folder):
    """The path of an open gate of each type."""
    requests = [
        ["findings", "--item", "ui_2_A", *question_flags(QUESTIONS)],
        ["plan", "--item", "1", "--item", "2_E"],
        ["testing", "--id", "3", *question_flags(INSTRUCTIONS)],
        ["variants", "--id", "3", "--item", "A", "--item", "N"],
        ["logging", "--id", "3"],
        ["audit_questions", *question_flags(QUESTIONS)],
        ["review_questions"],
    ]
    return [folder.data("gate", "open", *request)["path"] for request in requests]


@pytest.mark.slow
@pytest.mark.parametrize("is_answered", [False, True])
def test_formatters_leave_gates_and_their_record_as_they_are(use_tool, folder, gates, is_answered):
    use_tool("prettier")
    if is_answered:
        for path in gates:
            verdict = ["--set", "test_passed=true"] if path == TESTING else []
            folder.ok("answer", path, *verdict, "--set", 'thoughts=A "long" thought ' + "that goes on " * 9 + "and on.")
        for path in (gates[1], gates[3], gates[4]):  # The others hold text that a markdown formatter rewrites.
            folder.ok("gate", "close", path)
    files = [file for file in folder.snapshot() if file.name != ".gitignore"]
    folder.shell("prettier", "--check", *files)
    folder.shell("trailing-whitespace-fixer", *files)
    folder.shell("end-of-file-fixer", *files)
    folder.shell("mdformat", "--check", *(file for file in files if file.suffix == ".md"))


def test_a_testing_gate_says_what_to_test(folder):
    folder.ok(*OPEN_TESTING, *question_flags(INSTRUCTIONS))
    gate = folder.data("gate", "read", TESTING)
    assert gate["data"] == {"test_passed": None, "user_required_changes": "", "thoughts": "", "done": False}
    assert gate["comments"] == []
    assert gate["diagnostics"] == []
    assert folder.data("gate", "list")["gates"][0]["questions"] == INSTRUCTIONS
    folder.ok("answer", TESTING, "--set", "test_passed=true")
    folder.ok("gate", "close", TESTING)
    assert "- To test: Then reload" in folder.read(RECORD)


@pytest.mark.parametrize("verdict", ["test_passed: null", "test_passed:", "# test_passed: false", ""])
def test_a_testing_gate_with_no_verdict_is_no_pass(folder, verdict):
    folder.ok(*OPEN_TESTING)
    folder.replace(TESTING, "test_passed: null", verdict)
    folder.replace(TESTING, "thoughts: |-", "thoughts: It crashes")
    folder.replace(TESTING, "done: false", "done: true")
    code, gate = folder.json("gate", "close", TESTING)
    assert (code, gate["data"]) == (2, None)
    assert [found["code"] for found in gate["diagnostics"] if found["severity"] == "error"] == ["bad-value"]


def test_neither_the_agent_nor_a_remark_gives_the_verdict(folder):
    folder.ok(*OPEN_TESTING, "--from", "-", stdin='{"test_passed": true}')
    assert folder.problems("answer", TESTING, "--set", "thoughts=It crashes") == [("bad-value", 1)]


def test_only_the_same_thing_to_test_resumes_a_gate(folder):
    folder.ok(*OPEN_TESTING, "--question", "Save offline")
    assert folder.data(*OPEN_TESTING, "--question", "Save offline")["resumed"]
    assert folder.problems(*OPEN_TESTING, "--question", "Save online") == [("gate-open", 1)]


def test_words_typed_after_what_to_test_are_the_persons(folder):
    folder.ok(*OPEN_TESTING, "--question", "Save offline")
    folder.replace(TESTING, "Save offline", "Save offline. It crashes")
    assert folder.problems("gate", "read", TESTING) == [("comment", 6)]


@pytest.mark.parametrize(
    ("existing", "used"),
    [([], "fix--"), (["fix---"], "fix---"), (["fix---", "fix--"], "fix--")],
    ids=["neither", "envoy's", "both"],
)
def test_an_existing_envoy_folder_is_found_for_a_branch_with_an_emoji(repo, existing, used):
    repo.write(SETTINGS, 'plan_dir = "plans/{branch}"\n')
    repo.git("switch", "-qc", "fix-🐛")
    for name in existing:
        repo.write(f"plans/{name}/plan.md", "# Plan\n")
    assert repo.data("gate", "open", "plan")["path"] == f"plans/{used}/user_feedback/plan_gate.yaml"
