"""`answer`: a person fills in a gate without opening its file."""

import os
import tempfile

import pexpect
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import COMMAND, GATES, RECORD

import feedback_hooks

TESTING = f"{GATES}/3_testing.yaml"
TRACEBACK = 'Traceback:\n  File "a.py", line 1\n\n\tKeyError: #41 \n\ntouch ran'
# For each type: how it is opened, its stem, what is set, and the fields that this gives.
ANSWERS = {
    "findings": (
        ["--item", "db_1", "--question", "Which?"],
        "findings_gate",
        ["db_1.question_answers.1.answer=Postgres", "user_required_changes=a\nrejected: b"],
        {
            "approach_feedback": {
                "db_1": {
                    "user_required_changes": "a\nrejected: b",
                    "question_answers": [{"question": "Which?", "answer": "Postgres"}],
                }
            }
        },
    ),
    "plan": (
        ["--item", "1"],
        "plan_gate",
        ["prompt_feedback.1.user_required_changes=no"],
        {"prompt_feedback": {"1": {"user_required_changes": "no"}}, "user_required_plan_changes": ""},
    ),
    "testing": (
        ["--id", "3", "--question", "Save offline"],
        "3_testing",
        ["test_passed=No", f"user_required_changes={TRACEBACK}"],
        {"test_passed": False, "user_required_changes": TRACEBACK},
    ),
    "variants": (
        ["--id", "3", "--item", "N", "--item", "Y"],
        "3_variants",
        ["variants.N.decision=accepted", "Y.decision=Feature flag", "Y.reason=a=b"],
        {"variants": {"N": {"decision": "accepted", "reason": ""}, "Y": {"decision": "feature-flag", "reason": "a=b"}}},
    ),
    "logging": (["--id", "3"], "3_logging", ["done=true"], {}),
    "audit_questions": (
        ["--question", "Why?", "--question", "When?"],
        "audit_questions",
        ["questions.1.answer=3.10", "2.answer=12:30"],
        {"questions": [{"question": "Why?", "answer": "3.10"}, {"question": "When?", "answer": "12:30"}]},
    ),
    "review_questions": (
        ["--question", "Why?"],
        "full_review_questions",
        ["answer=C:\\new"],
        {"questions": [{"question": "Why?", "answer": "C:\\new"}], "suggested_changes": ""},
    ),
}


def open_testing(tree, *flags):
    tree.ok("gate", "open", "testing", "--id", "3", *flags)


def read(tree, path=TESTING):
    return tree.data("gate", "read", path)


@pytest.mark.parametrize("gate_type", ANSWERS)
def test_each_type_is_answered_by_flags_with_no_diagnostic(folder, gate_type):
    flags, stem, assignments, fields = ANSWERS[gate_type]
    path = folder.data("gate", "open", gate_type, *flags)["path"]
    folder.ok("answer", stem, *(f"--set={assignment}" for assignment in assignments))
    gate = read(folder, path)
    assert gate["data"] == fields | {"thoughts": "", "done": True}
    assert gate["diagnostics"] == []
    assert yaml.safe_load(folder.read(path)) == gate["data"]


AWKWARD = ["no", "1e3", "a: b #1", "\n", "\r", " ", "\t", "\\n", '"', "- ", "|", "# ", "done: false", "\x85", "\xa0"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=6).map("".join))
def test_any_text_reads_back_exactly(text):
    with tempfile.TemporaryDirectory() as root:
        feedback_hooks.open_gate("plan", root=root)
        gate = feedback_hooks.answer("plan_gate", {"thoughts": text}, root=root)
    assert gate.data["thoughts"] == text
    assert gate.diagnostics == []


def test_what_was_typed_is_kept_and_its_warnings_go(folder):
    open_testing(folder, "--question", "Save offline")
    folder.replace(TESTING, "test_passed: null", "test_passed: no\n# On Windows only")
    folder.replace(TESTING, "thoughts: |-\n", "thoughts: |-\n  Typed before\n")
    folder.write(TESTING, "# vim: ts=2\r\n" + folder.read(TESTING).replace("\n", "\r\n"))
    folder.ok("answer", "3_testing", "--set", "user_required_changes=It crashes")
    gate = read(folder)
    assert gate["data"]["test_passed"] is False
    assert gate["data"]["thoughts"] == "Typed before\nOn Windows only"
    assert gate["diagnostics"] == []
    assert folder.read(TESTING).startswith("# vim: ts=2\r\n# The agent waits")
    assert folder.data("gate", "list")["gates"][0]["questions"] == ["Save offline"]


def test_another_tools_gate_keeps_its_comments(folder):
    folder.write(TESTING, '# Their heading\ndone: false\nthoughts: "" # my words\n')
    folder.ok("answer", TESTING, "--set", "test_passed=true")
    gate = read(folder)
    assert gate["comments"] == ["Their heading", "my words"]
    assert gate["diagnostics"] == []


def test_the_log_is_added_to_from_stdin(folder):
    open_testing(folder)
    folder.append(f"{GATES}/3_testing_logs.md", "earlier")
    folder.ok("answer", "3_testing", "--set", "test_passed=true", "--set", "logs=-", stdin="✗ failed\n")
    assert read(folder)["logs"] == "earlier\n✗ failed"


def test_the_agent_is_told_that_there_may_be_a_log(folder):
    folder.ok("gate", "open", "logging", "--id", "3")
    folder.ok("answer", "3_logging", "--set", "logs=Started")
    assert "prints its log" in folder.ok("brief").out


def test_done_false_saves_a_part(folder):
    open_testing(folder)
    assert "still waits" in folder.ok("answer", "3_testing", "--set", "thoughts=Half", "--set", "done=false").out
    assert folder.run("gate", "read", TESTING).code == 1


def test_a_doubtful_answer_is_written_with_its_warning(folder):
    open_testing(folder)
    answered = folder.ok("--format", "json", "answer", "3_testing", "--set", "test_passed=false").data
    assert [warning["code"] for warning in answered["diagnostics"]] == ["unexplained-failure"]


@pytest.mark.parametrize(
    ("assignments", "code"),
    [
        ([], "usage"),
        (["thoughts"], "usage"),
        (["thoughts=-", "ui_1_A.user_required_changes=-"], "usage"),
        (["thougts=a"], "unknown-key"),
        (["rejected=true"], "unknown-key"),
        (["ui_1_A.rejected=maybe"], "bad-value"),
        (["thoughts=a", "thoughts=b"], "repeated-key"),
        (["ui_1_A.rejected=no", "approach_feedback.ui_1_A.rejected=yes"], "repeated-key"),
        (["ui_1_A.rejected=true", "ui_1_B.rejected=true"], "all-rejected"),
        (["thoughts=" + "x" * 1024 * 1024], "too-large"),
        (["thoughts=\udcff"], "bad-value"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_answer_changes_nothing(folder, assignments, code):
    folder.ok("gate", "open", "findings", "--item", "ui_1_A", "--item", "ui_1_B")
    before = folder.snapshot()
    flags = [f"--set={assignment}" for assignment in assignments]
    assert folder.problems("answer", "findings_gate", *flags) == [(code, 1)]
    assert folder.snapshot() == before


def test_a_gate_with_errors_is_not_written_over(folder):
    folder.write(TESTING, "done: false\nthoughts: Error: 42\n")
    assert folder.problems("answer", "3_testing", "--set", "done=true") == [("gate-open", 1), ("yaml-syntax", 2)]
    assert "Error: 42" in folder.read(TESTING)


def test_an_agent_may_not_answer(folder):
    open_testing(folder)
    assert folder.as_agent().problems("answer", "3_testing", "--set", "done=true") == [("person-only", 1)]


class TestOtherTrees:
    @pytest.fixture
    def tree(self, repo):
        tree = repo.add_tree("agent-1")
        open_testing(tree, "--question", "Save offline")
        return tree

    def test_gate_list_shows_them_apart(self, repo, tree):
        listed = repo.data("gate", "list")
        assert listed["gates"] == []
        assert [(gate["tree"], gate["questions"]) for gate in listed["elsewhere"]] == [("agent-1", ["Save offline"])]
        assert repo.ok("gate", "list").out.endswith(f"agent-1:{TESTING}\n  Save offline\n")
        assert feedback_hooks.list_gates(repo.root) == []

    @pytest.mark.parametrize("name", ["agent-1:3_testing", f"agent-1:{TESTING}", "3_testing", f"../agent-1/{TESTING}"])
    def test_a_gate_is_answered_from_the_main_tree(self, repo, tree, name):
        assert repo.ok("answer", name, "--set", "test_passed=true").out == "Answered 3_testing in agent-1.\n"
        assert tree.ok("gate", "close", TESTING).data["done"]
        assert repo.status() == []

    def test_this_trees_gate_comes_first(self, repo, tree):
        open_testing(repo)
        repo.ok("answer", "3_testing", "--set", "test_passed=true")
        assert not read(tree)["done"]

    @pytest.mark.parametrize(
        ("name", "code", "hint"),
        [
            ("3_testing", "usage", "agent-1:3_testing or agent-2:3_testing"),
            ("main:3_testing", "no-such-file", "agent-1:3_testing"),
            ("agent-9:3_testing", "unknown-tree", "agent-2"),
            ("Q-3f9a", "no-such-file", "reply Q-3f9a"),
        ],
    )
    def test_a_name_that_is_ambiguous_or_unknown(self, repo, tree, name, code, hint):
        open_testing(repo.add_tree("agent-2"))
        (refusal,) = repo.data("answer", name, "--set", "test_passed=true")["diagnostics"]
        assert refusal["code"] == code
        assert hint in refusal["hint"]


@pytest.mark.slow
class TestPrompts:
    ENTER = "\r"
    DOWN = "\x1b[B"

    @pytest.fixture
    def start(self, folder):
        terminals = []

        def start(name):
            variables = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
            arguments = [*COMMAND[1:], "answer", name]
            terminals.append(pexpect.spawn(COMMAND[0], arguments, cwd=folder.root, env=variables, encoding="utf-8"))
            return terminals[-1]

        yield start
        for terminal in terminals:
            terminal.close(force=True)

    def respond(self, terminal, label, *keys):
        terminal.expect_exact(label)
        for key in keys:
            terminal.send(key)

    def exit_code(self, terminal):
        terminal.expect(pexpect.EOF)
        return terminal.wait()

    @pytest.mark.parametrize("marks", [("\x1b[200~", "\x1b[201~"), ("", "")], ids=["bracketed", "unmarked"])
    def test_a_failed_test_with_a_pasted_traceback_and_a_log(self, folder, start, marks):
        pasted = "KeyError: total\n\n  in save()\n\ntouch ran"
        open_testing(folder, "--question", "Save offline")
        folder.replace(TESTING, "thoughts: |-\n", "thoughts: |-\n  Typed before\n")
        terminal = start("3_testing")
        terminal.expect_exact("To test: Save offline")
        self.respond(terminal, "Did the test pass?", self.DOWN, self.ENTER)
        self.respond(terminal, "What went wrong", pasted.replace("\n", "\r").join(marks), self.ENTER)
        self.respond(terminal, "for the log", "one\rtwo".join(marks), self.ENTER)
        self.respond(terminal, "Typed before", ", and after", self.ENTER)
        assert self.exit_code(terminal) == 0
        gate = read(folder)
        assert gate["data"] == {
            "test_passed": False,
            "user_required_changes": pasted,
            "thoughts": "Typed before, and after",
            "done": True,
        }
        assert gate["logs"] == "one\ntwo"

    def test_a_doubtful_decision_can_be_changed(self, folder, start):
        path = folder.data("gate", "open", "variants", "--id", "1", "--item", "A")["path"]
        terminal = start("1_variants")
        for next_step in ([self.DOWN, self.ENTER], []):
            self.respond(terminal, "feature-flag", self.DOWN, self.ENTER)
            self.respond(terminal, "The reason", self.ENTER)
            self.respond(terminal, "Anything else", self.ENTER)
            if next_step:
                terminal.expect_exact("every variant is rejected")
                self.respond(terminal, "Change my answers", *next_step)
                terminal.expect_exact("Variant A")
        assert self.exit_code(terminal) == 0
        assert read(folder, path)["data"]["variants"]["A"]["decision"] == "feature-flag"

    @pytest.mark.parametrize("typed", ["n", "no", "No"])
    def test_a_choice_can_be_typed(self, folder, start, typed):
        open_testing(folder)
        terminal = start("3_testing")
        self.respond(terminal, "Did the test pass?", typed, self.ENTER)
        self.respond(terminal, "What went wrong", "It hangs", self.ENTER)
        self.respond(terminal, "for the log", self.ENTER)
        self.respond(terminal, "Anything else", self.ENTER)
        assert self.exit_code(terminal) == 0
        assert read(folder)["data"]["test_passed"] is False

    def test_ctrl_c_changes_nothing(self, folder, start):
        open_testing(folder)
        before = folder.snapshot()
        terminal = start("3_testing")
        self.respond(terminal, "Did the test pass?", self.ENTER)
        self.respond(terminal, "What went wrong", self.ENTER)
        self.respond(terminal, "for the log", "a line", self.ENTER)
        self.respond(terminal, "Anything else", "half a tho", "\x03")
        assert self.exit_code(terminal) == 130
        assert folder.snapshot() == before

    def test_an_editors_save_during_the_prompts_is_kept(self, folder, start):
        path = folder.data("gate", "open", "audit_questions", "--question", "Why?")["path"]
        terminal = start("audit_questions")
        self.respond(terminal, "Why?", "Because", self.ENTER)
        folder.replace(path, "thoughts: |-\n", "thoughts: |-\n  From the editor\n")
        self.respond(terminal, "Anything else", self.ENTER)
        assert self.exit_code(terminal) == 0
        assert read(folder, path)["data"]["questions"][0]["answer"] == "Because"
        assert read(folder, path)["data"]["thoughts"] == "From the editor"

    def test_an_answer_to_a_gate_that_was_replaced_goes_on_record(self, folder, start):
        path = folder.data("gate", "open", "audit_questions", "--question", "First?")["path"]
        terminal = start("audit_questions")
        self.respond(terminal, "First?", "My answer", self.ENTER)
        folder.ok("gate", "open", "audit_questions", "--question", "Second?", "--replace")
        self.respond(terminal, "Anything else", self.ENTER)
        assert self.exit_code(terminal) == 2
        assert not read(folder, path)["done"]
        assert "Answer: My answer" in folder.read(RECORD)
