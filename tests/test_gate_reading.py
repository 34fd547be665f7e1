"""Gate files as people write them, beyond the table in tests/data."""

import json
from functools import partial

import pytest
import yaml
from replay_support import run_cached
from support import GATES

TESTING = "1_testing.yaml"
PLAN = "plan_gate.yaml"
VARIANTS = "1_variants.yaml"
FINDINGS = "findings_gate.yaml"


def read(folder, name, text):
    """Save a gate, and run `gate read` on it."""
    return folder.run("--format", "json", "gate", "read", folder.write(f"{GATES}/{name}", text))


def findings(ran):
    """(severity, code, line) of each diagnostic."""
    return [(found["severity"], found["code"], found["line"]) for found in ran.data["diagnostics"]]


@pytest.mark.parametrize(
    ("text", "thoughts"),
    [
        ("thoughts: 10_000", "10_000"),
        ("thoughts: !!str 42\ntest_passed: !!bool false", "42"),
        ("thoughts:\tC# and F#", "C# and F#"),
        ("\t\nthoughts: a\n \t", "a"),
        ("thoughts: |-\n  # A heading\n  done: no\n  a: b #1", "# A heading\ndone: no\na: b #1"),
        ('thoughts: "One.\\nTwo.\\n\\nthree \\"q\\" C:\\\\new"', 'One.\nTwo.\n\nthree "q" C:\\new'),
        ("thoughts: 'C:\\new #1'", "C:\\new #1"),
        ('thoughts: "a\n  b"', "a b"),
        ("thoughts: 😀 é\n#", "😀 é"),
    ],
)
def test_clean_text(folder, text, thoughts):
    ran = read(folder, TESTING, f"{text}\ndone: true\n")
    assert ran.code == 0
    assert findings(ran) == []
    assert ran.data["data"]["thoughts"] == thoughts


@pytest.mark.parametrize(
    ("name", "text", "code", "line"),
    [
        (TESTING, 'thoughts: "a\nb"', "not-portable", 3),
        (PLAN, "prompt_feedback: {\n1: {}}", "not-portable", 3),
        (TESTING, 'thoughts: "x"#c', "not-portable", 2),
        (TESTING, "thoughts: a\r", "not-portable", 2),
        (TESTING, "thoughts: a\x85b", "not-portable", 2),
        (TESTING, "thoughts: a\u2028b", "not-portable", 2),
        (PLAN, "prompt_feedback:\n  01: {}", "not-portable", 3),
        (PLAN, "prompt_feedback:\n  0: &a {}\n" + "".join(f"  {n}: *a\n" for n in range(1, 102)), "not-portable", 104),
        (TESTING, "thoughts: |\n  a\n\t\n  b", "not-portable", 4),
        ("audit_questions.yaml", "questions:\n-\tquestion: a", "not-portable", 3),
        (TESTING, "thoughts: a\n\ufeff", "not-portable", 3),
        (TESTING, "thoughts:\n|\n  a", "not-portable", 3),
        (PLAN, 'prompt_feedback: {?"1": {}}', "not-portable", 2),
        (TESTING, "thoughts: null", "spelling", 2),
        (PLAN, "prompt_feedback:\n  1:", "spelling", 3),
        ("audit_questions.yaml", "questions:", "spelling", 2),
        (VARIANTS, "variants: {A: {decision: Feature Flag}}", "spelling", 2),
        (TESTING, "thoughts: | # my words\n  a", "comment", 2),
        (TESTING, "thoughts: |\n  a\n# my words", "comment", 4),
        (TESTING, "thoughts: a\n  # my words", "comment", 3),
        (TESTING, "thoughts: # my words\n  a", "comment", 2),
        (TESTING, "test_passed: false", "unexplained-failure", 2),
    ],
    ids=lambda value: str(value)[:30],
)
def test_warnings(folder, name, text, code, line):
    ran = read(folder, name, f"done: true\n{text}")
    assert ran.code == 0
    assert ("warning", code, line) in findings(ran)


@pytest.mark.parametrize(
    "typed",
    [
        r"src\new\table.py",
        r"bin\x64",
        r"C:\new",
        r".\new",
        r"..\node_modules",
        r"lib\a.py",
        r"a\_b",
        r"a\New",
        r"ends\b",
    ],
)
def test_a_backslash_that_double_quotes_would_swallow_is_an_error(folder, typed):
    ran = read(folder, TESTING, f'done: true\nthoughts: "{typed}"\n')
    assert ran.code == 2
    (found,) = ran.data["diagnostics"]
    assert (found["code"], found["line"], found["column"]) == ("escape", 2, 12 + typed.index("\\"))


@pytest.mark.parametrize("text", ["It fails.\nsee below", "Steps:\r\n1. Save\n\tat é", "C:\\new " * 20 + " é"])
@pytest.mark.parametrize("dump", [json.dumps, partial(yaml.safe_dump, default_style='"', width=30)])
def test_text_that_a_program_quoted_is_read_as_it_was(folder, text, dump):
    ran = read(folder, TESTING, f"done: true\nthoughts: {dump(text)}\n")
    assert (ran.code, findings(ran), ran.data["data"]["thoughts"]) == (0, [], text)


def test_yaml_1_1_is_not_obeyed(folder):
    ran = read(folder, TESTING, "%YAML 1.1\n---\ndone: true\nthoughts: no\n")
    assert findings(ran) == [("warning", "not-portable", 1)]
    assert ran.data["data"]["thoughts"] == "no"


@pytest.mark.parametrize(
    ("name", "text", "code", "line", "fix"),
    [
        (TESTING, "test_pased: false", "unknown-key", 2, "Did you mean `test_passed`?"),
        (TESTING, "test_passed:", "bad-value", 2, "true or false"),
        (TESTING, "test_passed: [false]", "bad-value", 2, "Write true"),
        (TESTING, "thoughts: it's bug #4", "lost-words", 2, "'it''s bug #4'"),
        (TESTING, "thoughts: ! is missing", "lost-words", 2, "'! is missing'"),
        (TESTING, "thoughts: *very*", "yaml-syntax", 2, "quotes"),
        (TESTING, "thoughts: *very slow", "yaml-syntax", 2, "quotes"),
        (TESTING, "thoughts: Error: 42", "yaml-syntax", 2, "thoughts: 'Error: 42'"),
        (TESTING, 'thoughts: "C:\\Users"', "yaml-syntax", 2, "single quotes"),
        (TESTING, "thoughts: 'open\n", "yaml-syntax", 2, "closing quote"),
        (TESTING, "thoughts: |- typed here\n", "yaml-syntax", 2, "next line"),
        (TESTING, "thoughts: |-\nnot indented\n\ntest_passed: true", "yaml-syntax", 3, "Indent it"),
        (TESTING, "thoughts: |-\n    deep\n  shallow\n", "yaml-syntax", 4, "Indent it"),
        (TESTING, "thoughts: |-\n\ttabbed\n", "yaml-syntax", 3, "spaces"),
        (TESTING, "thoughts: |-\n\xa0\xa0pasted\nx: 1", "yaml-syntax", 3, "ordinary spaces"),
        (TESTING, "\nthoughts: \x1b[31m", "yaml-syntax", 3, "log file"),
        (TESTING, "thoughts: |-\n  a\n  test_passed: false", "swallowed-key", 4, "Line it up"),
        (TESTING, 'thoughts: "a\ntest_passed: false\nuser_required_changes: b"', "swallowed-key", 3, "quote"),
        (TESTING, "test_passed:\xa0false\nthoughts: a", "yaml-syntax", 2, "ordinary space"),
        (TESTING, "```", "yaml-syntax", 2, "Delete the ```"),
        (TESTING, "!not test_passed: true", "bad-value", 2, "the !"),
        (TESTING, "test_passed:false\n\n# Next\nthoughts: a", "yaml-syntax", 2, "space after the colon"),
        (PLAN, "prompt_feedback: fine\n  1:\n    user_required_changes: a", "yaml-syntax", 2, "fields under it"),
        ("audit_questions.yaml", 'questions:\n- question: "Which?" This', "yaml-syntax", 3, "under `answer`"),
        (TESTING, "thoughts: |-\nError: it crashes", "unknown-key", 3, "indent it"),
        (TESTING, "thoughts: |-\n  \n one space\n", "yaml-syntax", 4, "by 2 spaces"),
        (VARIANTS, "variants:\n  A: accepted\n    decision: null", "yaml-syntax", 3, "fields under it"),
        (
            "audit_questions.yaml",
            "questions:\n  - question: a\n    answer: |-\n  Yes\n",
            "yaml-syntax",
            5,
            "by 6 spaces",
        ),
        (TESTING, "# If it did not, what went wrong? It crashes", "lost-words", 2, "field below"),
        (TESTING, "[a]: b", "bad-value", 2, "brackets"),
        (TESTING, "<<: {test_passed: false}", "unknown-key", 2, "The keys here"),
        (TESTING, "thoughts: &a [*a]", "yaml-syntax", 2, "quotes"),
        (TESTING, "thoughts: \0", "nul-bytes", 2, "UTF-8"),
        (VARIANTS, "variants: {A: {decision: accept}}", "bad-value", 2, "Did you mean accepted?"),
        (VARIANTS, "thoughts: a", "missing-key", 1, "Add it"),
        ("audit_questions.yaml", "questions:\n  - only text", "bad-value", 3, "`question`"),
        (
            FINDINGS,
            "approach_feedback:\n  a_1_A: {rejected: true}\n  a_1_B: {rejected: true}",
            "all-rejected",
            4,
            "Keep",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors(folder, name, text, code, line, fix):
    ran = read(folder, name, f"done: true\n{text}")
    assert ran.code == 2
    assert ran.data["done"] is False
    assert ran.data["data"] is None
    assert ("error", code, line) in findings(ran)
    position = findings(ran).index(("error", code, line))
    assert fix in ran.data["diagnostics"][position]["hint"]


def test_all_of_a_persons_comments_are_in_the_answer(folder):
    ran = read(folder, TESTING, "# at the top\ntest_passed: true # on a flag\ndone: true\n")
    assert findings(ran) == []
    assert ran.data["comments"] == ["at the top", "on a flag"]


def test_logs_come_without_the_placeholder_and_within_the_bound(folder):
    folder.write(f"{GATES}/1_testing_logs.md", "<!-- Paste test logs here -->\n  head" + "x" * 100_000 + "tail\n")
    logs = read(folder, TESTING, "done: false").data["logs"]
    assert logs.startswith("  head")
    assert logs.endswith("tail")
    assert len(logs) <= 40_000
    assert "left out" in logs
    assert "logs" not in read(folder, PLAN, "done: false").data


def test_the_answer_stays_exact_json_on_a_terminal(folder):
    folder.write(f"{GATES}/{PLAN}", 'done: true\nthoughts: "\\u009b \\u202e"')
    assert '"\\u009b \\u202e"' in folder.ok("gate", "read", PLAN).out


def test_a_wrong_name_and_a_missing_file(folder):
    assert findings(read(folder, "3A_testing.yaml", "done: true")) == [("error", "gate-name", 1)]
    assert folder.problems("gate", "read", PLAN) == [("no-such-file", 1)]
    folder.write(f"{GATES}/.#plan_gate.yaml", "an editor's lock")
    assert folder.problems() == [("gate-name", 1)]


def test_the_hook_checks_a_committed_gate_again_only_if_its_text_or_its_name_changes(repo):
    def check_gates():
        return run_cached(repo, "hook", "check-gates", "--format", "json").ran.data

    gate = f"{GATES}/3_testing.yaml"
    renamed = f"{GATES}/3_logging.yaml"
    repo.write(gate, "test_passed: true\ndone: false\n")
    repo.commit()
    assert check_gates()["files"] == [gate]
    repo.write(f"{GATES}/notes.txt", "So that the last run is not simply repeated.")
    assert check_gates()["files"] == []
    repo.git("mv", gate, renamed)
    assert [problem["code"] for problem in check_gates()["diagnostics"]] == ["unknown-key"]
    repo.write(renamed, "done: no\n")
    repo.git("add", "-A")
    for _ in range(2):
        assert [problem["code"] for problem in check_gates()["diagnostics"]] == ["spelling"]
