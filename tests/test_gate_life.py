"""A gate from open to close, with real processes."""

import json
import os
import signal
import tempfile
import time

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from support import GATES, RECORD, Ran, eventually

import feedback_hooks

PLAN_DIR = ".vibe/plan"
TYPES = {
    "findings": ["--item", "ui_2_A", "--question", "Which?"],
    "plan": ["--item", "1", "--item", "2_E"],
    "testing": ["--id", "3_A"],
    "variants": ["--id", "3", "--item", "N", "--item", "Y"],
    "logging": ["--id", "3"],
    "audit_questions": ["--question", "Why: #1?", "--question", "Two\nlines"],
    "review_questions": ["--question", "no"],
}
TYPED = ["It fails: see bug #41, 'here' and \"there\".", "", "- C:\\new\\table", "  # indented"]


def open_gate(folder, *arguments, **options):
    return folder.ok("gate", "open", *arguments, **options).out.strip()


def finish(folder, path):
    folder.write(path, folder.read(path).replace("test_passed: null", "test_passed: true"))
    folder.replace(path, "done: false", "done: true")


def type_under(folder, path, key, lines):
    """Type as a person does: on the line under the key, indented by two spaces more."""
    text = folder.read(path).split("\n")
    key_row = [line.strip() for line in text].index(f"{key}: |-")
    indent = " " * (text[key_row].index(key) + 2)
    text[key_row + 1 : key_row + 2] = [indent + line for line in lines]
    folder.write(path, "\n".join(text))


def start_waiting(folder, *arguments, env=None):
    process = folder.start("gate", *arguments, env=env)
    assert "Waiting for a person" in process.stderr.readline()
    return process


def result_of(process):
    """Wait for a process to end."""
    out, err = process.communicate(timeout=60)
    assert "Traceback" not in err
    return Ran(process.returncode, out, err)


def kept_logs(folder):
    return [file.read_text(encoding="utf-8") for file in folder.root.glob(f"{PLAN_DIR}/logs/*")]


@pytest.mark.parametrize("gate_type", TYPES)
def test_a_new_gate_is_open_and_has_no_diagnostic(folder, gate_type):
    path = open_gate(folder, gate_type, *TYPES[gate_type])
    code, fresh = folder.json("gate", "read", path)
    assert code == 1
    assert fresh["diagnostics"] == []
    assert fresh["comments"] == []
    assert folder.read(path).endswith("\ndone: false\n")
    assert yaml.safe_load(folder.read(path)) == fresh["data"]
    assert folder.run("gate", "close", path).code == 1
    (listed,) = folder.data("gate", "list")["gates"]
    assert listed["state"] == "open"
    assert listed["type"] == gate_type
    assert path in folder.ok("gate", "list").out


@pytest.mark.slow
@pytest.mark.usefixtures("unmeasured")
@pytest.mark.parametrize("gate_type", TYPES)
def test_a_new_gate_passes_check_jsonschema(folder, gate_type):
    path = open_gate(folder, gate_type, *TYPES[gate_type])
    (schema,) = folder.data("schema", "export", "../schemas", gate_type)["files"]
    assert "ok" in folder.shell("check-jsonschema", "--schemafile", schema, path).out


@pytest.mark.parametrize("gate_type", TYPES)
def test_each_type_from_open_to_close(repo, gate_type):
    path = open_gate(repo, gate_type, *TYPES[gate_type])
    type_under(repo, path, "thoughts", TYPED)
    expected_logs = []
    if gate_type in ("testing", "logging"):
        repo.append(path.replace(".yaml", "_logs.md"), "pasted output\n")
        expected_logs = ["pasted output\n"]
    finish(repo, path)
    assert repo.data("next")["recommended_role"] == "close_gate"

    answer = repo.ok("gate", "close", path).data
    assert answer["data"]["thoughts"] == "\n".join(TYPED)
    for line in TYPED:
        assert line in repo.read(RECORD)
    assert os.listdir(repo.root / GATES) == []
    assert kept_logs(repo) == expected_logs
    if expected_logs:
        assert answer["logs"] == "pasted output"
    assert repo.git("status", "--porcelain", "-uall").out.splitlines() == [f"?? {RECORD}"]

    for command in ("wait", "close"):
        assert repo.ok("gate", command, path).data == answer
    assert repo.read(RECORD).count("\n## ") == 1


AWKWARD = [
    "no",
    "1e3",
    "09",
    "a: b #1",
    "null",
    "~",
    "\n",
    " ",
    "\t",
    "\\n",
    '"',
    "'",
    "- ",
    "|",
    "# ",
    "answer: x",
    "\x85",
]


awkward_texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=5).map("".join)


@pytest.mark.slow
@given(st.lists(awkward_texts, min_size=1, max_size=3))
@example(["\U0010fffd\u2028"])
def test_any_question_reads_back_exactly(questions):
    with tempfile.TemporaryDirectory() as root:
        opened = feedback_hooks.open_gate("audit_questions", questions=questions, root=root)
        gate = feedback_hooks.read_gate(opened.path, root=root)
        assert [item["question"] for item in gate.data["questions"]] == questions
        assert gate.diagnostics == []
        assert gate.comments == []
        with open(os.path.join(root, opened.path), encoding="utf-8") as file:
            assert yaml.safe_load(file) == gate.data


@pytest.mark.slow
def test_a_slip_its_notification_the_mend_and_the_answer(folder):
    def events():
        whole_lines = folder.read("events").split("\n")[:-1]
        return [json.loads(line) for line in whole_lines]

    notify = {"FEEDBACK_HOOKS_NOTIFY": "cat >> events"}
    path = f"{GATES}/3_testing.yaml"
    agents = [
        start_waiting(folder, "ask", "testing", "--id", "3", env=notify),
        start_waiting(folder, "wait", path, env=notify),
    ]
    folder.write(path, "test_pased: false\ndone: true\n")
    eventually(lambda: len(events()) > 1)
    complaint = events()[1]
    assert complaint["event"] == "invalid"
    assert complaint["diagnostics"][0]["code"] == "unknown-key"
    assert complaint["diagnostics"][0]["line"] == 1
    assert "test_passed" in complaint["message"]
    time.sleep(1.5)
    for agent in agents:
        assert agent.poll() is None

    folder.write(path, "test_passed: no\nuser_required_changes: It crashes\ndone: true\n")
    for agent in agents:
        result = result_of(agent)
        assert result.code == 0
        assert result.data["data"]["test_passed"] is False
    assert [event["event"] for event in events()] == ["opened", "invalid", "warning"]


@pytest.mark.slow
def test_half_a_save_and_a_save_by_rename(folder):
    path = open_gate(folder, "testing", "--id", "1")
    agent = start_waiting(folder, "wait", path)
    folder.write(path, "done: true\n")  # A valid pass, were it all.
    time.sleep(0.3)
    os.rename(folder.root / path, folder.root / "backup")
    time.sleep(0.3)
    os.rename(folder.write("new", "done: true\ntest_passed: false\nuser_required_changes: a\n"), folder.root / path)
    result = result_of(agent)
    assert result.code == 0
    assert result.data["data"]["test_passed"] is False


@pytest.mark.parametrize(
    ("env", "sent_signal", "exit_code"),
    [({"BLOCKING_GATE_TIMEOUT_MS": "200"}, None, 1), ({}, signal.SIGINT, 130), ({}, signal.SIGKILL, -9)],
    ids=["timeout", "interrupt", "kill"],
)
def test_an_agent_that_stops_waiting_costs_no_typing(folder, env, sent_signal, exit_code):
    request = ["audit_questions", "--question", "Why?"]
    path = open_gate(folder, *request)
    type_under(folder, path, "answer", ["Because"])
    folder.append(path, "a slip: [\n")
    typed = folder.read(path)

    agent = start_waiting(folder, "ask", *request, env=env)
    if sent_signal:
        agent.send_signal(sent_signal)
    assert result_of(agent).code == exit_code
    assert folder.read(path) == typed

    folder.replace(path, "done: false\na slip: [", "done: true")
    answer = folder.ok("gate", "ask", *request, "--timeout", "0").data
    assert answer["data"]["questions"][0]["answer"] == "Because"


@pytest.mark.slow
def test_a_gate_deleted_by_hand(folder):
    path = open_gate(folder, "logging", "--id", "1")
    type_under(folder, path, "thoughts", ["Half a thought"])
    folder.append(f"{GATES}/1_logging_logs.md", "a log line\n")
    agent = start_waiting(folder, "wait", path, "--format", "json")
    os.unlink(folder.root / path)
    result = result_of(agent)
    assert result.code == 2
    assert result.data["diagnostics"][0]["code"] == "gate-deleted"
    assert "Half a thought" in folder.read(RECORD)
    open_gate(folder, "logging", "--id", "1")
    assert folder.data("gate", "read", path)["logs"] == ""
    assert kept_logs(folder) == ["a log line\n"]
    for command in ("wait", "close"):
        assert folder.problems("gate", command, "plan_gate.yaml") == [("no-such-file", 1)]


@pytest.mark.slow
def test_three_agents_on_one_gate_all_get_the_answer_recorded_once(folder):
    for letter in "ABC":
        folder.write(f"{PLAN_DIR}/prompts/2_{letter}.md", "---\nstatus: tested\n---\nBody\n")
    ask = ("ask", "variants", "--id", "2", "--item", "A", "--item", "B", "--item", "C")
    agents = [start_waiting(folder, *ask) for _ in range(3)]
    path = f"{GATES}/2_variants.yaml"
    for decision in ("accepted", "rejected", "feature-flag"):
        folder.replace(path, "decision: null", f"decision: {decision}")
    finish(folder, path)
    results = [result_of(agent) for agent in agents]
    for result in results:
        assert result.code == 0
        assert result.data == results[0].data
    assert folder.read(RECORD).count("Decision: rejected") == 1
    for letter, solution in {"A": "accept", "B": "discard", "C": "feature-flag"}.items():
        prompt = folder.read(f"{PLAN_DIR}/prompts/2_{letter}.md")
        assert prompt == f"---\nstatus: tested\nvariant_solution: {solution}\n---\nBody\n"


def test_an_old_answer_is_never_replayed(folder):
    path = open_gate(folder, "audit_questions", "--question", "First?")
    type_under(folder, path, "answer", ["Old answer"])
    finish(folder, path)
    assert folder.data("gate", "open", "audit_questions", "--question", "First?")["resumed"]
    assert folder.problems("gate", "open", "audit_questions", "--question", "Second?") == [("gate-open", 1)]
    open_gate(folder, "audit_questions", "--question", "Second?", "--replace")
    assert "Old answer" in folder.read(RECORD)
    finish(folder, path)
    folder.ok("gate", "close", path)
    code, again = folder.json("gate", "ask", "audit_questions", "--question", "Second?", "--timeout", "0s")
    assert code == 1
    assert again["done"] is False
    assert again["diagnostics"][0]["code"] == "timeout"


@pytest.mark.slow
@pytest.mark.parametrize("answered", [True, False])
def test_a_slow_agent_never_gets_the_answer_to_a_later_question(folder, answered):
    agent = start_waiting(folder, "ask", "audit_questions", "--question", "First?", "--format", "json")
    agent.send_signal(signal.SIGSTOP)
    path = f"{GATES}/audit_questions.yaml"
    if answered:
        finish(folder, path)
        folder.ok("gate", "close", path)
    open_gate(folder, "audit_questions", "--question", "Second?", "--replace")
    finish(folder, path)
    agent.send_signal(signal.SIGCONT)
    result = result_of(agent)
    if answered:
        assert result.code == 0
        assert result.data["data"]["questions"][0]["question"] == "First?"
    else:
        assert result.code == 2
        assert result.data["diagnostics"][0]["code"] == "gate-replaced"
    assert "Second?" in folder.read(path)


def test_a_gate_that_envoy_wrote_is_resumed_and_closed(folder):
    path = f"{GATES}/1_testing.yaml"
    folder.write(path, 'done: true\nthoughts: "" # my words\n')
    folder.write(RECORD, "```\nleft open")
    assert folder.data("gate", "open", "testing", "--id", "1")["resumed"]
    folder.ok("gate", "close", path)
    assert folder.read(RECORD).startswith("```\nleft open\n```\n\n## ")
    assert "- Comments in the file: my words" in folder.read(RECORD)


REVIEW_FIELDS = [
    'review_context: "First: pass"',
    "decision: needs_changes",
    "total_questions: 1",
    "were_changes_suggested: true",
]
FLOW_REVIEW = "{" + ", ".join(REVIEW_FIELDS) + "}"
PLAN_BODY = "# Plan  \n\n---\né\tno final newline"


def review(indent):
    """The list item that closing a review adds to the plan's front matter."""
    margin = " " * indent
    return f"{margin}- " + f"\n{margin}  ".join(REVIEW_FIELDS) + "\n"


def plan_text(front_matter, newline):
    return "\ufeff" + (front_matter + PLAN_BODY).replace("\n", newline)


def close_a_review(folder):
    """Answer and close a review gate. Returns the codes of the diagnostics."""
    path = open_gate(folder, "review_questions", "--question", "Why?")
    type_under(folder, path, "answer", ["Because"])
    type_under(folder, path, "suggested_changes", ["Rename it"])
    finish(folder, path)
    return [code for code, _ in folder.problems("gate", "close", path, "--context", "First: pass")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\n# Note\nb: 1  # why\na: 2\n---\n", f"---\n# Note\nb: 1  # why\na: 2\nreviews:\n{review(2)}---\n"),
        ("---\nreviews: []  # none yet\na: 2\n---\n", f"---\nreviews:  # none yet\n{review(2)}a: 2\n---\n"),
        ("---\nreviews:\na: 2\n---\n", f"---\nreviews:\n{review(2)}a: 2\n---\n"),
        (
            "---\nreviews:\n- x: |\n    a\n# About b\nb: 1\n---\n",
            f"---\nreviews:\n- x: |\n    a\n{review(0)}# About b\nb: 1\n---\n",
        ),
        ("---\nreviews:\n    - x: 1 # c\n...\n", f"---\nreviews:\n    - x: 1 # c\n{review(4)}...\n"),
        ("---\nreviews: [{x: 1}]\n---\n", f"---\nreviews: [{{x: 1}}, {FLOW_REVIEW}]\n---\n"),
        ("", f"---\nreviews:\n{review(2)}---\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_front_matter_keeps_every_other_byte(folder, before, after, newline):
    folder.write(f"{PLAN_DIR}/plan.md", plan_text(before, newline))
    assert close_a_review(folder) == []
    assert folder.read(f"{PLAN_DIR}/plan.md") == plan_text(after, newline)


@pytest.mark.parametrize("content", ["reviews: 3", "{a: 1}", "- a", "a: ["])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_front_matter_that_cannot_take_a_review_is_left_alone(folder, content, newline):
    text = plan_text(f"---\n{content}\n---\n", newline)
    folder.write(f"{PLAN_DIR}/plan.md", text)
    assert close_a_review(folder) == ["front-matter"]
    assert folder.read(f"{PLAN_DIR}/plan.md") == text


@pytest.mark.parametrize(
    ("answer", "before", "after"),
    [
        ("", "status: draft # why", "status: tested # why"),
        ("", "status:", "status: tested"),
        ("", "status: [a]", "status: [a]"),
        ("test_passed: false", "status: draft", "status: draft"),
        ("user_required_changes: a", "status: draft", "status: draft"),
    ],
)
def test_only_a_plain_pass_marks_a_prompt_tested(folder, answer, before, after):
    folder.write(f"{PLAN_DIR}/prompts/3.md", f"---\n{before}\n---\n")
    folder.ok("gate", "close", folder.write(f"{GATES}/3_testing.yaml", f"{answer}\ndone: true\n"))
    assert folder.read(f"{PLAN_DIR}/prompts/3.md") == f"---\n{after}\n---\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["testing", "--id", "../../x"],
        ["testing", "--id", "3\n"],
        ["testing"],
        ["plan", "--id", "3"],
        ["nothing"],
        ["variants", "--id", "1", "--item", "../../A"],
        ["variants", "--id", "1"],
        ["findings", "--item", "../a_1"],
        ["findings", "--item", "a_1", "--item", "b_1", "--question", "Whose?"],
        ["logging", "--id", "1", "--item", "A"],
        ["logging", "--id", "1", "--question", "Why?"],
        ["audit_questions", "--question", "\udcff"],
        ["plan", "--from", "missing.json"],
        ["plan", "--timeout", "soon"],
    ],
)
def test_a_bad_request_writes_nothing(folder, arguments):
    assert folder.run("gate", "ask", *arguments).code == 2
    assert os.listdir(folder.root) == []


def test_a_key_that_the_person_typed_cannot_lead_out_of_the_plan(folder):
    folder.write(f"{PLAN_DIR}/prompts/1_/keep", "")
    folder.write("README.md", "mine")
    text = "variants:\n  /../../../../README: {decision: accepted}\ndone: true\n"
    folder.ok("gate", "close", folder.write(f"{GATES}/1_variants.yaml", text))
    assert folder.read("README.md") == "mine"
    assert folder.problems("gate", "close", folder.write("plan_gate.yaml", "done: true")) == [("gate-name", 1)]


def test_fields_from_json(folder):
    fields = {"approach_feedback": {"db_1": {"question_answers": [{"question": "Which?"}]}, "ui_1_A": {}}}
    path = open_gate(folder, "findings", "--from", "-", stdin=fields)
    assert folder.data("gate", "read", path)["data"]["approach_feedback"] == {
        "db_1": {"user_required_changes": "", "question_answers": [{"question": "Which?", "answer": ""}]},
        "ui_1_A": {"user_required_changes": "", "rejected": False},
    }


@pytest.mark.parametrize("fields", [{"done": True}, {"thougts": ""}, [], b"{"])
def test_bad_fields_from_json_are_refused(folder, fields):
    assert folder.run("gate", "open", "plan", "--from", "-", stdin=fields).code == 2
    assert os.listdir(folder.root) == []


def test_a_bad_default_timeout_is_named(folder, monkeypatch):
    monkeypatch.setenv("BLOCKING_GATE_TIMEOUT_MS", "12h")
    assert "BLOCKING_GATE_TIMEOUT_MS" in folder.run("gate", "ask", "plan").err


@pytest.mark.parametrize(
    ("correction", "problems"), [("", []), ("thoughts: A late correction\n", [("gate-replaced", 1)])]
)
def test_an_answer_that_comes_back_after_its_close_is_not_replayed(folder, correction, problems):
    path = open_gate(folder, "testing", "--id", "3")
    folder.write(path, "done: true\n")
    folder.ok("gate", "close", path)
    folder.write(path, f"{correction}done: true\n")
    assert folder.problems("gate", "open", "testing", "--id", "3") == problems
    assert folder.run("gate", "read", path).code == 1
    assert correction in folder.read(RECORD)
    assert folder.read(RECORD).count(": answered") == 1


@pytest.mark.slow
def test_a_log_that_keeps_growing_does_not_hold_the_answer_back(folder):
    agent = start_waiting(folder, "ask", "logging", "--id", "1")
    finish(folder, f"{GATES}/1_logging.yaml")

    def has_ended_after_another_line():
        with (folder.root / GATES / "1_logging_logs.md").open("ab") as log:
            log.write(b"more\n")
        return agent.poll() is not None

    eventually(has_ended_after_another_line)
    result = result_of(agent)
    assert result.code == 0
    assert result.data["logs"].startswith("more\nmore")
    assert folder.read(RECORD).count(": answered") == 1


@pytest.mark.slow
@pytest.mark.parametrize("ask", [["testing", "--id", "3"], ["audit_questions", "--question", "Sure?"]])
def test_an_old_answer_saved_over_a_new_gate_is_refused(repo, ask):
    path = open_gate(repo, *ask)
    finish(repo, path)
    old = repo.read(path)
    repo.commit()
    repo.ok("gate", "close", path)
    agent = start_waiting(repo, "ask", *ask)
    repo.ok("hook", "pre-commit")  # The index still holds the old one.
    repo.git("stash")
    complaint = agent.stderr.readline()
    assert complaint.startswith(f"{path}:4:1: error: this is the text of an earlier gate")
    code, result = repo.json("gate", "close", path)
    assert code == 2
    assert repo.data("next")["recommended_role"] == "wait_for_gate"

    blank_copy = result["diagnostics"][0]["hint"].split()[1]
    repo.write(path, repo.read(blank_copy))
    type_under(repo, path, "thoughts", ["New answer"])
    finish(repo, path)
    assert result_of(agent).data["data"]["thoughts"] == "New answer"

    open_gate(repo, *ask)
    repo.write(path, "".join(line for line in old.splitlines(keepends=True) if "Opened at" not in line))
    repo.ok("gate", "close", path)


def test_an_unanswered_gate_that_a_checkout_brings_back_is_resumed(folder):
    path = open_gate(folder, "testing", "--id", "3")
    earlier = f"# yaml-language-server: $schema=gate-testing.schema.json\n{folder.read(path)}"
    open_gate(folder, "testing", "--id", "3", "--replace")
    assert folder.problems("gate", "read", folder.write(f"{PLAN_DIR}/copies/3_testing.yaml", earlier)) == []
    folder.write(path, earlier)
    assert folder.data("gate", "open", "testing", "--id", "3")["resumed"]
    finish(folder, path)
    assert folder.problems("gate", "close", path) == []


def test_an_answer_that_git_brings_back_is_recorded_once(repo):
    path = open_gate(repo, "plan")
    finish(repo, path)
    repo.commit()
    for _ in range(2):
        repo.ok("gate", "close", path)
        repo.git("checkout", "--", path)
    assert repo.read(RECORD).count(": answered") == 1


def test_what_counts_as_the_same_gate(folder):
    path = open_gate(folder, "plan", "--item", "1", "--item", "2")
    folder.replace(path, "prompt_feedback:\n", "prompt_feedback:\n  9: {user_required_changes: One more}\n")
    assert folder.data("gate", "open", "plan", "--item", "2", "--item", "1")["resumed"]
    folder.write(path, "prompt_feedback: {5: {}}\ndone: false\n")
    assert folder.data("gate", "open", "plan", "--item", "5")["resumed"]
    folder.write(f"{GATES}/3_testing.yaml", "thoughts: a: b\n")
    assert folder.data("gate", "open", "testing", "--id", "3")["resumed"]
    folder.write(f"{GATES}/audit_questions.yaml", "done: false\nthoughts: a: b\n")
    assert folder.problems("gate", "open", "audit_questions") == [("gate-open", 1), ("yaml-syntax", 2)]


@pytest.mark.parametrize(
    ("old", "new", "code", "fix"),
    [
        ("wrong?\n", "wrong?\n# It crashes\n", "comment", "into a field"),
        ("test_passed: null", "test_passed: true # no, it failed", "comment", "into a field"),
        ("test_passed: null", "#test_passed: false", "comment", "into a field"),
        ("UTC.", "UTC. It crashes", "lost-words", "field below"),
        ("test_passed: null", "test_passed false", "yaml-syntax", "a colon"),
        ("test_passed: null", "test_passed = false", "yaml-syntax", "a colon"),
        ("test_passed: null", "false", "yaml-syntax", "a colon"),
        ("test_passed: null", " test_passed: false", "yaml-syntax", "Line it up"),
        ("changes: |-\n\n", "changes: |-\n--- a/x\n", "yaml-syntax", "Indent what you pasted"),
        ("changes: |-", "changes: >5", "lost-words", "'>5'"),
        ("changes: |-", "changes: Note:" + " long" * 50, "yaml-syntax", "Write `|-`"),
        ("changes: |-\n\n", "changes: it crashes\n  see bug #41\n", "lost-words", "Write `|-`"),
    ],
)
def test_a_slip_in_the_template_is_blamed_on_its_own_line(folder, old, new, code, fix):
    path = open_gate(folder, "testing", "--id", "1")
    line = (folder.read(path).partition(old)[0] + new.rstrip("\n")).count("\n") + 1
    folder.replace(path, old, new)
    (found,) = folder.data("gate", "read", path)["diagnostics"]
    assert found["code"] == code
    assert found["line"] == line
    assert fix in found["hint"]


@pytest.mark.parametrize(
    ("appended", "logs", "is_doubtful"),
    [
        ("\x1b[31m✗\x1b[0m ошибка\r\n".encode(), "\x1b[31m✗\x1b[0m ошибка", False),
        (b"caf\xe9\n", "café", True),
        ("Größe ".encode() + b"\xff", "Größe \ufffd", True),
        ("PS> é\r\n".encode("utf-16-le"), "PS> é", True),
        (b"Typed: " + "PS> é\r\n".encode("utf-16-le"), "Typed: PS> é", True),
        ("PS> é\r\n".encode("utf-16"), "PS> é", False),
    ],
)
def test_a_log_in_any_encoding_is_read_and_kept(folder, appended, logs, is_doubtful):
    path = open_gate(folder, "logging", "--id", "1")
    log_path = f"{GATES}/1_logging_logs.md"
    folder.write(log_path, folder.read(log_path).encode() + appended)
    finish(folder, path)
    answer = folder.data("gate", "close", path)
    assert answer["logs"] == logs
    codes = [diagnostic["code"] for diagnostic in answer["diagnostics"]]
    (kept,) = folder.root.glob(f"{PLAN_DIR}/logs/*")
    if is_doubtful:
        assert codes == ["encoding"]
    else:
        assert codes == []
    assert kept.read_bytes() == appended
