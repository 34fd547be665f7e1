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
from support import GATES, RECORD, eventually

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
    folder.replace(path, "done: false", "done: true")


def type_under(folder, path, key, lines):
    """As a person does: on the line that the template leaves under the key, indented deeper than the key."""
    text = folder.read(path).split("\n")
    row = next(row for row, line in enumerate(text) if line.strip() == f"{key}: |-") + 1
    margin = " " * (text[row - 1].index(key) + 2)
    text[row : row + 1] = [margin + line for line in lines]
    folder.write(path, "\n".join(text))


def start_waiting(folder, *arguments, env=None):
    process = folder.start("gate", *arguments, env=env)
    assert "Waiting for a person" in process.stderr.readline()
    return process


def result_of(process):
    out, err = process.communicate(timeout=60)
    assert "Traceback" not in err
    return process.returncode, json.loads(out) if out else err


@pytest.mark.parametrize("gate_type", TYPES)
def test_each_type_from_open_to_close(repo, gate_type):
    path = open_gate(repo, gate_type, *TYPES[gate_type])
    code, fresh = repo.json("gate", "read", path)
    assert (code, fresh["diagnostics"], fresh["comments"]) == (1, [], [])
    assert repo.read(path).endswith("\ndone: false\n")
    assert yaml.safe_load(repo.read(path)) == fresh["data"]
    schema = repo.json("schema", "export", "../schemas", gate_type)[1]["files"][0]
    repo.shell("check-jsonschema", "--schemafile", schema, path)
    assert repo.run("gate", "close", path).code == 1
    assert repo.ok("gate", "list").out.split()[:3] == ["open", gate_type, path]

    type_under(repo, path, "thoughts", TYPED)
    if "logs" in fresh:
        repo.append(path.replace(".yaml", "_logs.md"), "pasted output\n")
    finish(repo, path)
    assert repo.json("next")[1]["recommended_role"] == "close_gate"
    answer = json.loads(repo.ok("gate", "close", path).out)
    assert answer["data"]["thoughts"] == "\n".join(TYPED)
    assert all(line in repo.read(RECORD) for line in TYPED)
    assert os.listdir(repo.root / GATES) == []
    kept_logs = [file.read_text() for file in repo.root.glob(f"{PLAN_DIR}/logs/*")]
    assert kept_logs == ([f"{answer['logs']}\n"] if "logs" in fresh else [])
    assert len(repo.git("status", "--porcelain", "-uall").out.splitlines()) == 1 + len(kept_logs)
    for command in ("wait", "close"):
        assert json.loads(repo.ok("gate", command, path).out) == answer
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


@given(
    st.lists(st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=5).map("".join), min_size=1, max_size=3)
)
@example(["\U0010fffd\u2028"])
def test_any_question_reads_back_exactly(questions):
    with tempfile.TemporaryDirectory() as root:
        opened = feedback_hooks.open_gate("audit_questions", questions=questions, root=root)
        gate = feedback_hooks.read_gate(opened.path, root=root)
        assert [item["question"] for item in gate.data["questions"]] == questions
        assert (gate.diagnostics, gate.comments) == ([], [])
        with open(os.path.join(root, opened.path), encoding="utf-8") as file:
            assert yaml.safe_load(file) == gate.data


def test_a_slip_its_notification_the_mend_and_the_answer(folder):
    def events():
        return [json.loads(line) for line in folder.read("events").splitlines(keepends=True) if line.endswith("\n")]

    notify, path = {"FEEDBACK_HOOKS_NOTIFY": "cat >> events"}, f"{GATES}/3_testing.yaml"
    agents = [start_waiting(folder, "ask", "testing", "--id", "3", env=notify)]
    agents.append(start_waiting(folder, "wait", path, env=notify))
    folder.write(path, "test_pased: false\ndone: true\n")
    slip = eventually(lambda: events()[1:])[0]
    assert (slip["event"], slip["diagnostics"][0]["line"], "test_passed" in slip["message"]) == ("invalid", 1, True)
    time.sleep(1.5)
    assert [agent.poll() for agent in agents] == [None, None]
    folder.write(path, "test_passed: no\nuser_required_changes: It crashes\ndone: true\n")
    for code, answer in map(result_of, agents):
        assert (code, answer["data"]["test_passed"]) == (0, False)
    assert [event["event"] for event in events()] == ["opened", "invalid", "warning"]


def test_half_a_save_and_a_save_by_rename(folder):
    path = open_gate(folder, "testing", "--id", "1")
    agent = start_waiting(folder, "wait", path)
    folder.write(path, "done: true\n")  # A valid pass, were it all.
    time.sleep(0.3)
    os.rename(folder.root / path, folder.root / "backup")
    time.sleep(0.3)
    os.rename(folder.write("new", "done: true\ntest_passed: false\nuser_required_changes: a\n"), folder.root / path)
    code, answer = result_of(agent)
    assert (code, answer["data"]["test_passed"]) == (0, False)


@pytest.mark.parametrize("ending", ["timeout", "interrupt", "kill"])
def test_an_agent_that_stops_waiting_costs_no_typing(folder, ending):
    ask = ("ask", "audit_questions", "--question", "Why?")
    path = open_gate(folder, *ask[1:])
    type_under(folder, path, "answer", ["Because"])
    folder.append(path, "a slip: [\n")
    typed = folder.read(path)
    agent = start_waiting(folder, *ask, env={"BLOCKING_GATE_TIMEOUT_MS": "200"} if ending == "timeout" else None)
    if ending != "timeout":
        agent.send_signal(signal.SIGINT if ending == "interrupt" else signal.SIGKILL)
    assert result_of(agent)[0] == {"timeout": 1, "interrupt": 130, "kill": -9}[ending]
    assert folder.read(path) == typed
    folder.replace(path, "done: false\na slip: [", "done: true")
    assert json.loads(folder.ok("gate", *ask, "--timeout", "0").out)["data"]["questions"][0]["answer"] == "Because"


def test_a_gate_deleted_by_hand(folder):
    path = open_gate(folder, "logging", "--id", "1")
    type_under(folder, path, "thoughts", ["Half a thought"])
    folder.append(f"{GATES}/1_logging_logs.md", "a log line\n")
    agent = start_waiting(folder, "wait", path, "--format", "json")
    os.unlink(folder.root / path)
    code, result = result_of(agent)
    assert (code, result["diagnostics"][0]["code"]) == (2, "gate-deleted")
    assert "Half a thought" in folder.read(RECORD)
    open_gate(folder, "logging", "--id", "1")
    assert folder.json("gate", "read", path)[1]["logs"] == ""
    assert [file.read_text() for file in folder.root.glob(f"{PLAN_DIR}/logs/*")] == ["a log line\n"]
    for command in ("wait", "close"):
        assert folder.problems("gate", command, "plan_gate.yaml") == [("no-such-file", 1)]


def test_three_agents_on_one_gate_all_get_the_answer_recorded_once(folder):
    for letter in "ABC":
        folder.write(f"{PLAN_DIR}/prompts/2_{letter}.md", "---\nstatus: tested\n---\nBody\n")
    ask = ("ask", "variants", "--id", "2", "--item", "A", "--item", "B", "--item", "C")
    agents = [start_waiting(folder, *ask) for _ in range(3)]
    path = f"{GATES}/2_variants.yaml"
    for decision in ("accepted", "rejected", "feature-flag"):
        folder.replace(path, "decision: null", f"decision: {decision}")
    finish(folder, path)
    results = list(map(result_of, agents))
    assert results == [(0, results[0][1])] * 3
    assert folder.read(RECORD).count("Decision: rejected") == 1
    for letter, solution in zip("ABC", ("accept", "discard", "feature-flag"), strict=True):
        assert (
            folder.read(f"{PLAN_DIR}/prompts/2_{letter}.md")
            == f"---\nstatus: tested\nvariant_solution: {solution}\n---\nBody\n"
        )


def test_an_old_answer_is_never_replayed(folder):
    path = open_gate(folder, "audit_questions", "--question", "First?")
    type_under(folder, path, "answer", ["Old answer"])
    finish(folder, path)
    assert folder.json("gate", "open", "audit_questions", "--question", "First?")[1]["resumed"]
    assert folder.problems("gate", "open", "audit_questions", "--question", "Second?") == [("gate-open", 1)]
    open_gate(folder, "audit_questions", "--question", "Second?", "--replace")
    assert "Old answer" in folder.read(RECORD)
    finish(folder, path)
    folder.ok("gate", "close", path)
    code, again = folder.json("gate", "ask", "audit_questions", "--question", "Second?", "--timeout", "0s")
    assert (code, again["done"], again["diagnostics"][0]["code"]) == (1, False, "timeout")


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
    code, result = result_of(agent)
    if answered:
        assert (code, result["data"]["questions"][0]["question"]) == (0, "First?")
    else:
        assert (code, result["diagnostics"][0]["code"]) == (2, "gate-replaced")
    assert "Second?" in folder.read(path)


def test_a_gate_that_envoy_wrote_is_resumed_and_closed(folder):
    path = f"{GATES}/1_testing.yaml"
    folder.write(path, 'done: true\nthoughts: "" # my words\n')
    folder.write(RECORD, "```\nleft open")
    assert folder.json("gate", "open", "testing", "--id", "1")[1]["resumed"]
    folder.ok("gate", "close", path)
    assert folder.read(RECORD).startswith("```\nleft open\n```\n\n## ")
    assert "- Comments in the file: my words" in folder.read(RECORD)


ITEM = [
    '- review_context: "First: pass"',
    "  decision: needs_changes",
    "  total_questions: 1",
    "  were_changes_suggested: true",
]
FLOW_ITEM = "{" + ", ".join(line[2:] for line in ITEM) + "}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\n# Note\nb: 1  # why\na: 2\n---\n", "---\n# Note\nb: 1  # why\na: 2\nreviews:\n  @\n---\n"),
        ("---\nreviews: []  # none yet\na: 2\n---\n", "---\nreviews:  # none yet\n  @\na: 2\n---\n"),
        ("---\nreviews:\na: 2\n---\n", "---\nreviews:\n  @\na: 2\n---\n"),
        (
            "---\nreviews:\n- x: |\n    a\n# About b\nb: 1\n---\n",
            "---\nreviews:\n- x: |\n    a\n@\n# About b\nb: 1\n---\n",
        ),
        ("---\nreviews:\n    - x: 1 # c\n...\n", "---\nreviews:\n    - x: 1 # c\n    @\n...\n"),
        ("---\nreviews: [{x: 1}]\n---\n", f"---\nreviews: [{{x: 1}}, {FLOW_ITEM}]\n---\n"),
        ("", "---\nreviews:\n  @\n---\n"),
        *(
            (text, None)
            for text in ("---\nreviews: 3\n---\n", "---\n{a: 1}\n---\n", "---\n- a\n---\n", "---\na: [\n---\n")
        ),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_front_matter_keeps_every_other_byte(folder, before, after, newline):
    body = "# Plan  \n\n---\né\tno final newline"
    folder.write(f"{PLAN_DIR}/plan.md", "\ufeff" + (before + body).replace("\n", newline))
    path = open_gate(folder, "review_questions", "--question", "Why?")
    type_under(folder, path, "answer", ["Because"])
    type_under(folder, path, "suggested_changes", ["Rename it"])
    finish(folder, path)
    problems = folder.problems("gate", "close", path, "--context", "First: pass")
    assert [code for code, _ in problems] == ([] if after else ["front-matter"])
    lines = (after or before).split("\n")
    expected = [line.replace("@", each) for line in lines for each in (ITEM if "@" in line else [""])]
    assert folder.read(f"{PLAN_DIR}/plan.md") == "\ufeff" + ("\n".join(expected) + body).replace("\n", newline)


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
    assert folder.json("gate", "read", path)[1]["data"]["approach_feedback"] == {
        "db_1": {"user_required_changes": "", "question_answers": [{"question": "Which?", "answer": ""}]},
        "ui_1_A": {"user_required_changes": "", "rejected": False},
    }
    for bad in ({"done": True}, {"thougts": ""}, [], b"{"):
        assert folder.run("gate", "open", "plan", "--from", "-", stdin=bad).code == 2


def test_a_bad_default_timeout_is_named(folder, monkeypatch):
    monkeypatch.setenv("BLOCKING_GATE_TIMEOUT_MS", "12h")
    assert "BLOCKING_GATE_TIMEOUT_MS" in folder.run("gate", "ask", "plan").err


@pytest.mark.parametrize("correction", ["", "thoughts: A late correction\n"])
def test_an_answer_that_comes_back_after_its_close_is_not_replayed(folder, correction):
    path = open_gate(folder, "testing", "--id", "3")
    folder.write(path, "done: true\n")
    folder.ok("gate", "close", path)
    folder.write(path, f"{correction}done: true\n")
    assert folder.problems("gate", "open", "testing", "--id", "3") == [("gate-replaced", 1)] * bool(correction)
    assert folder.run("gate", "read", path).code == 1
    assert (correction in folder.read(RECORD), folder.read(RECORD).count(": answered")) == (True, 1)


def test_a_log_that_keeps_growing_does_not_hold_the_answer_back(folder):
    agent = start_waiting(folder, "ask", "logging", "--id", "1")
    finish(folder, f"{GATES}/1_logging.yaml")
    with open(folder.root / GATES / "1_logging_logs.md", "ab", buffering=0) as log:
        eventually(lambda: log.write(b"more\n") and agent.poll() is not None)
    code, answer = result_of(agent)
    assert (code, answer["logs"][:9], folder.read(RECORD).count(": answered")) == (0, "more\nmore", 1)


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
    assert (code, repo.json("next")[1]["recommended_role"]) == (2, "wait_for_gate")
    repo.write(path, repo.read(result["diagnostics"][0]["hint"].split()[1]))
    type_under(repo, path, "thoughts", ["New answer"])
    finish(repo, path)
    assert result_of(agent)[1]["data"]["thoughts"] == "New answer"

    open_gate(repo, *ask)
    repo.write(path, "".join(line for line in old.splitlines(keepends=True) if "Opened at" not in line))
    repo.ok("gate", "close", path)


def test_an_unanswered_gate_that_a_checkout_brings_back_is_resumed(folder):
    path = open_gate(folder, "testing", "--id", "3")
    earlier = f"# yaml-language-server: $schema=gate-testing.schema.json\n{folder.read(path)}"
    open_gate(folder, "testing", "--id", "3", "--replace")
    assert folder.problems("gate", "read", folder.write(f"{PLAN_DIR}/copies/3_testing.yaml", earlier)) == []
    folder.write(path, earlier)
    assert folder.json("gate", "open", "testing", "--id", "3")[1]["resumed"]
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
    assert folder.json("gate", "open", "plan", "--item", "2", "--item", "1")[1]["resumed"]
    folder.write(path, "prompt_feedback: {5: {}}\ndone: false\n")
    assert folder.json("gate", "open", "plan", "--item", "5")[1]["resumed"]
    folder.write(f"{GATES}/3_testing.yaml", "thoughts: a: b\n")
    assert folder.json("gate", "open", "testing", "--id", "3")[1]["resumed"]
    folder.write(f"{GATES}/audit_questions.yaml", "done: false\nthoughts: a: b\n")
    assert folder.problems("gate", "open", "audit_questions") == [("gate-open", 1), ("yaml-syntax", 2)]


@pytest.mark.parametrize(
    ("old", "new", "code", "fix"),
    [
        ("wrong?\n", "wrong?\n# It crashes\n", "comment", "into a field"),
        ("test_passed: true", "test_passed: true # no, it failed", "comment", "into a field"),
        ("test_passed: true", "#test_passed: false", "comment", "into a field"),
        ("UTC.", "UTC. It crashes", "lost-words", "field below"),
        ("test_passed: true", "test_passed false", "yaml-syntax", "a colon"),
        ("test_passed: true", "test_passed = false", "yaml-syntax", "a colon"),
        ("test_passed: true", "false", "yaml-syntax", "a colon"),
        ("test_passed: true", " test_passed: false", "yaml-syntax", "Line it up"),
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
    (found,) = folder.json("gate", "read", path)[1]["diagnostics"]
    assert (found["code"], found["line"], fix in found["hint"]) == (code, line, True)


@pytest.mark.parametrize(
    ("appended", "logs", "is_doubtful"),
    [
        ("\x1b[31m✗\x1b[0m ошибка\r\n".encode(), "\x1b[31m✗\x1b[0m ошибка", False),
        (b"caf\xe9\n", "café", True),
        ("PS> é\r\n".encode("utf-16-le"), "PS> é", True),
        (b"Typed: " + "PS> é\r\n".encode("utf-16-le"), "Typed: PS> é", True),
        ("PS> é\r\n".encode("utf-16"), "PS> é", False),
    ],
)
def test_a_log_in_any_encoding_is_read_and_kept(folder, appended, logs, is_doubtful):
    path = open_gate(folder, "logging", "--id", "1")
    folder.write(f"{GATES}/1_logging_logs.md", folder.read(f"{GATES}/1_logging_logs.md").encode() + appended)
    finish(folder, path)
    answer = folder.json("gate", "close", path)[1]
    assert (answer["logs"], [each["code"] for each in answer["diagnostics"]]) == (logs, ["encoding"] * is_doubtful)
    (kept,) = folder.root.glob(f"{PLAN_DIR}/logs/*")
    assert kept.read_bytes() == appended
