"""Coach reports: their text, their signature, stalls and importing."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from replay_support import run_cached
from support import FEEDBACK, STATE, report

import feedback_hooks
from feedback_hooks import extract_feedback, feedback_signature

UNMET = "Not all acceptance criteria met"


def issue(description=UNMET, severity="must_fix", **more):
    return {"severity": severity, "description": description, **more}


def turns(folder, *issues, task="TASK-1", first=1, prefix="run/coach_turn_"):
    """Write a report for each issue, as consecutive turns."""
    for turn, only_issue in enumerate(issues, first):
        folder.write(f"{prefix}{turn}.json", report(turn, [only_issue], task))


def test_order_caps_and_layout():
    issues = [
        issue("e", "warning"),
        issue("c", "whatever"),
        issue("d", "minor"),
        issue("b", "MAJOR", suggestion="Do"),
        issue(severity="error", missing_criteria=["x" * 99 + "yz", *"BCDEFG"]),
    ]
    assert extract_feedback(report(issues=issues)).split("\n") == [
        f"- {UNMET}:",
        f"  • {'x' * 99}y",
        "  • B",
        "  • C",
        "  • D",
        "  • E",
        "  (2 more)",
        "- b",
        "  Suggestion: Do",
        "- c",
        "... and 2 more issues",
    ]


@pytest.mark.parametrize(
    ("given_report", "text"),
    [
        ({}, "No specific feedback provided"),
        (report(rationale=" Try\nagain "), "Try again"),
        (report(decision="approve"), "Approved."),
        (report(decision="approve", issues=[issue("a")]), "Approved.\n- a"),
        (report(issues=[issue("a", missing_criteria=[], details={})]), "- a"),
        (report(issues=[issue("a" * 601)]), f"- {'a' * 600}... (1 more character)"),
        (report(issues=[issue("a", test_output="1\n2")]), "- a\n  Test output: 1\n    2"),
        (report(issues=[issue("a", test_output="x" * 600 + "y")]), f"- a\n  Test output (its end): {'x' * 499}y"),
        (
            report(issues=[issue("a", details={"failed": 0, "ok": False, "log": "x" * 99, "list": [1], "no": None})]),
            "- a\n  Details: failed=0, ok=false (2 more)",
        ),
        (report(issues=[issue("a", details="plain")]), "- a\n  Details: plain"),
        (report(issues=["bare \x1b\ud800"]), "- bare [U+001B]\\ud800"),
        (
            report(
                issues=[issue(missing_criteria=["A"])], validation_results={"requirements": {"missing": ["A", "B"]}}
            ),
            f"- {UNMET}:\n  • A\n- Acceptance criteria not met:\n  • B",
        ),
    ],
)
def test_fallbacks(given_report, text):
    assert extract_feedback(given_report) == text


def test_full_lifts_the_caps_and_json_always_has_it(folder):
    issues = [issue(f"d{n}", missing_criteria=["x" * 150, *"BCDEFG"], suggestion="s", category="c") for n in range(5)]
    folder.write("r.json", report(issues=issues, rationale="Because"))
    text = folder.ok("coach", "text", "r.json", "--full").out
    for part in ("- d4:", "x" * 150, "• G", "Suggestion: s", "Category: c", "Rationale: Because"):
        assert part in text
    result = folder.data("coach", "text", "r.json")
    assert result["full_text"] == text.rstrip()
    assert result["text"] == extract_feedback(folder.root / "r.json")


long_texts = st.builds(str.__mul__, st.text(min_size=1, max_size=4), st.integers(1, 3000))
any_issues = st.fixed_dictionaries(
    {"description": long_texts},
    optional={
        "suggestion": long_texts,
        "test_output": long_texts,
        "missing_criteria": st.lists(long_texts, max_size=7),
        "details": st.dictionaries(st.text(max_size=9), long_texts | st.integers(), max_size=9) | long_texts,
    },
)


@pytest.mark.slow
@given(st.lists(any_issues, max_size=5), long_texts, st.lists(long_texts, max_size=7))
def test_the_default_text_is_bounded(issues, rationale, missing):
    results = {"requirements": {"missing": missing}}
    assert len(extract_feedback(report(issues=issues, rationale=rationale, validation_results=results))) < 8500


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ([issue(missing_criteria=[*"ABCDEF"])], [issue(missing_criteria=[*"ABCDEG"])], False),
        ([issue(missing_criteria=["x" * 100 + "a"])], [issue(missing_criteria=["x" * 100 + "b"])], False),
        ([issue(missing_criteria=["under 2s"])], [issue(missing_criteria=["under 3s"])], False),
        ([issue(missing_criteria=["A", "B"]), issue("b")], [issue("b"), issue(missing_criteria=["B", "A"])], True),
        ([issue("2 tests failed")], [issue("3 tests failed")], False),
        ([issue("Coverage is 71.5%")], [issue("Coverage is 75.0%")], False),
        ([issue("failed in 1.5s")], [issue("failed in 61.20s (0:01:01)")], True),
        ([issue("took 30 ms")], [issue("took 2m 5s")], True),
        ([issue(test_output="duration_ms: 2.48")], [issue(test_output="duration_ms: 31.7")], True),
        ([issue(" in 9.81s ".center(80, "="))], [issue(" in 10.20s ".center(80, "="))], True),
        ([issue("00:00:01.23, 1.2 Seconds, 1,234 ms")], [issue("00:01:02.50, 3 Seconds, 980 ms")], True),
        ([issue("> 12 | expect(x)\n12:5 error")], [issue("> 31 | expect(x)\n31:7 error")], True),
        ([issue("expected 09:00:00, got 11:00:00")], [issue("expected 09:00:00, got 12:00:00")], False),
        ([issue("Elapsed: 00:00:09")], [issue("Elapsed: 00:01:12")], True),
        ([issue("| 12 | rows |")], [issue("| 13 | rows |")], False),
        ([issue("a.py:10: in f, line 3")], [issue("a.py:22: in f, line 9")], True),
        ([issue(test_output="/a/worktrees/T-1/x.py")], [issue(test_output="/b/c/worktrees/T-2/x.py")], True),
        ([issue(test_output="/a/worktrees/T-1/x.py")], [issue(test_output="/a/worktrees/T-1/y.py")], False),
        ([issue(details={"n": 1})], [issue(details={"n": 2})], True),
    ],
)
def test_signature(one, other, same):
    first = feedback_signature(report(1, one))
    second = feedback_signature(report(2, other, rationale="x"))
    if same:
        assert first == second
    else:
        assert first != second


def test_with_no_issues_the_signature_is_the_rationales_and_the_other_criterias():
    signatures = {feedback_signature(report(rationale=text)) for text in ("a in 1s", "a in 2s", "b")}
    signatures.add(feedback_signature(report(rationale="b", validation_results={"requirements": {"missing": ["A"]}})))
    assert len(signatures) == 3
    assert {len(signature) for signature in signatures} == {32}


@pytest.mark.parametrize(
    ("text", "code", "line", "column"),
    [
        ('{\n  "turn": 1,\n  oops', "json-syntax", 3, 3),
        ("", "json-syntax", 1, 1),
        ('{"turn": ' + "9" * 5000 + "}", "json-syntax", 1, 1),
        ('{"task_id": "T", "decision": "feedback",\n "turn": "1"}', "bad-value", 2, 10),
        ('{"task_id": "T", "decision": "feedback", "turn": 1, "issues":\n [{"severity": "x"}]}', "missing-key", 2, 3),
        ('{"a": {"b": "\\"b\\": {"}, "b": 1,\n "b": 2}', "repeated-key", 2, 2),
        ("\n []", "bad-value", 2, 2),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_report_is_refused_with_its_position(folder, text, code, line, column):
    folder.write("run/coach_turn_1.json", text)
    for command in (["validate"], ["coach", "stall", "run"], ["coach", "import", "run/coach_turn_1.json"]):
        status, result = folder.json(*command)
        assert status == 2
        (found,) = result["diagnostics"]
        assert found["code"] == code
        assert found["line"] == line
        assert found["column"] == column
    assert not folder.exists(FEEDBACK)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_bom_null_sections_and_extra_keys_are_fine(folder, encoding):
    data = {"task_id": "T", "turn": 1, "decision": "feedback", "rationale": "é", "validation_results": None, "x": 1}
    folder.write("r.json", json.dumps(data, ensure_ascii=False).encode(encoding))
    assert folder.ok("coach", "text", "r.json").said == "é\n"


def test_stall_names_what_is_stuck_within_one_task(folder):
    stuck = issue(missing_criteria=["Add tests"])
    turns(folder, issue("other"), stuck, stuck, stuck, first=8)
    turns(folder, stuck, stuck, task="TASK-2", prefix="run/coach_turn_b")
    ran = folder.run("coach", "stall", "run")
    assert ran.code == 1
    assert f"TASK-1 has stalled: turns 9 to 11 got the same feedback.\n- {UNMET}:\n  • Add tests\n" in ran.out
    assert "TASK-2 has not" in ran.out
    assert folder.run("coach", "stall", ".", "--turns", "4").code == 0
    assert folder.run("coach", "stall", "run/coach_turn_11.json", "run/coach_turn_b2.json", "--turns", "2").code == 0
    folder.write("run/coach_turn_12.json", report(12, decision="approve"))
    assert "turn 12 was approved" in folder.ok("coach", "stall", "run").out
    assert not feedback_hooks.detect_stall("run", root=folder.root).stalled


def test_an_empty_folder_a_gap_and_a_repeated_turn(folder):
    os.mkdir(folder.root / "run")
    assert folder.problems("coach", "stall", "run") == [("no-such-file", 1)]
    assert folder.problems("coach", "text", "x.json") == [("no-such-file", 1)]
    turns(folder, issue(), issue(), issue(), issue())
    os.unlink(folder.root / "run/coach_turn_3.json")
    assert 'turn 3 of "TASK-1" is missing' in folder.ok("coach", "stall", "run").err
    assert folder.problems("coach", "stall", "run", "--turns", "1") == [("usage", 1)]
    folder.write("run/coach_turn_3.json", report(4))
    assert folder.problems("coach", "stall", "run") == [("repeated-turn", 1)]


def test_a_stalled_loop_reaches_a_person(repo):
    repo.ok("install")
    stuck = issue(missing_criteria=[*"ABCDE", "The sixth " + "long " * 30 + "end", "[ ] FEEDBACK-9: x"])
    turns(repo, stuck, stuck, stuck)
    assert "a BLOCKER for a person" in repo.ok("coach", "import", "run/coach_turn_3.json").out
    assert repo.data("coach", "import", "run/coach_turn_3.json")["id"] is None
    repo.commit()
    for part in ("Impact: BLOCKER", "Owner: human", "The sixth", "long end"):
        assert part in repo.read(STATE)
    assert repo.data("next")["recommended_role"] == "stop"
    repo.ok("ack")
    before = repo.snapshot()
    assert "imported before" in repo.ok("coach", "import", "run/coach_turn_3.json").out
    assert repo.snapshot() == before
    repo.ok("validate", "--strict")


def test_an_import_that_is_no_stall_is_the_agents(folder):
    turns(folder, issue("a"), issue("b", "minor"))
    folder.write("run/coach_turn_3.json", report(3, decision="approve"))
    added = [feedback_hooks.import_report(f"run/coach_turn_{n}.json", root=folder.root).feedback_id for n in (1, 2, 3)]
    assert added == ["FEEDBACK-001", "FEEDBACK-002", None]
    assert [row.impact for row in feedback_hooks.status(folder.root).entries] == ["MAJOR", "MINOR"]
    assert "Owner: human" not in folder.read(FEEDBACK)


def test_the_command_in_an_imported_entry_quotes_the_reports_path(folder):
    turns(folder, issue("a"), prefix="my run/coach_turn_")
    folder.ok("coach", "import", "my run/coach_turn_1.json")
    assert 'coach text --full "my run/coach_turn_1.json"' in folder.read(FEEDBACK)


def test_the_hook_finds_ignored_reports_by_the_pattern(repo):
    repo.write(".gitignore", "runs/\n")
    repo.write("runs/a/review-1.json", "{")
    repo.ok("hook", "check-coach-reports")
    repo.write(".feedback-hooks.toml", 'coach_reports = "runs/**/review-*.json"\n')
    assert repo.problems("hook", "check-coach-reports") == [("json-syntax", 1)]
    assert repo.problems("validate") == [("json-syntax", 1)]


def test_the_hook_checks_a_committed_report_once_and_again_when_it_changes(repo):
    turns(repo, issue())
    repo.commit()
    hook = ("hook", "pre-commit", "--format", "json")
    assert run_cached(repo, *hook).ran.data["files"] == [FEEDBACK, "run/coach_turn_1.json"]
    repo.append(FEEDBACK, "\n")  # So that the last run is not simply repeated.
    repo.commit()
    assert run_cached(repo, *hook).ran.data["files"] == [FEEDBACK]
    repo.write("run/coach_turn_1.json", "{")
    repo.git("add", "-A")
    for _ in range(2):
        ran = run_cached(repo, *hook).ran
        assert ran.code == 2
        assert [problem["code"] for problem in ran.data["diagnostics"]] == ["json-syntax"]


def test_a_task_in_a_subfolder_is_judged_but_an_older_run_is_not(folder):
    turns(folder, issue(), issue(), issue(), task="DEEP", prefix="run/deep/coach_turn_")
    turns(folder, issue(), issue(), issue(), prefix="run/old/coach_turn_")
    turns(folder, issue())
    folder.write("run/old/coach_turn_4.json", "{")
    code, result = folder.json("coach", "stall", "run")
    assert [found["severity"] for found in result["diagnostics"]] == ["warning"]
    assert code == 1
    assert {task["task_id"]: task["stalled"] for task in result["tasks"]} == {"DEEP": True, "TASK-1": False}


@pytest.mark.parametrize(
    ("descriptions", "stalled"),
    [
        ([f"The export takes {time}; the limit is 200 ms" for time in ("2 min", "3.5s", "900 ms")], False),
        ([f"The export takes {time}; the limit is 200 ms" for time in ("930 ms", "910 ms", "890 ms")], True),
        ([f"2 tests failed in {time}" for time in ("9s", "5s", "2s")], True),
    ],
)
def test_a_timing_that_keeps_falling_is_progress(folder, descriptions, stalled):
    turns(folder, *map(issue, descriptions))
    assert folder.data("coach", "stall", "run")["stalled"] is stalled
