"""`coach junit`, on the reports that real test runners write."""

import json
import sys

import pytest
from support import FEEDBACK, SETTINGS, report

import feedback_hooks

PASSING = '<testsuite><testcase classname="a" name="ok"/></testsuite>'
PYTEST_CASES = """
import pytest

@pytest.fixture
def broken():
    raise RuntimeError("no database")

@pytest.fixture
def untidy():
    yield
    raise RuntimeError("teardown")

def test_passes(): pass
def test_fails(): assert 1 + 1 == 3
def test_errs(broken): pass
def test_fails_twice(untidy): assert False
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_expected(): assert False
class TestGroup:
    @pytest.mark.parametrize("sign", ["<", "é"])
    def test_sign(self, sign): assert sign == "<"
"""
NODE_CASES = r"""
import { describe, it, test } from "node:test";
test("passes", () => {});
test("fails", () => { throw new Error("\x1b[31min red\x1b[0m"); });
test("fails", () => { throw new Error("again"); });
test("skipped", { skip: true }, () => {});
test("to do", { todo: true }, () => { throw new Error("not yet"); });
describe("outer", () => { describe("inner", () => { it("deep", () => { throw new Error("down here"); }); }); });
"""


def run_pytest(folder, source):
    folder.write("test_it.py", source)
    plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    folder.shell(sys.executable, "-m", "pytest", "--junitxml=junit.xml", check=False, env=plugins)


def run_node(folder, source):
    folder.write("it.test.mjs", source)
    folder.shell("node", "--test", "--test-reporter=junit", "--test-reporter-destination=junit.xml", check=False)


def failing(*names, message="no"):
    cases = (f'<testcase classname="a" name="{name}"><failure message="{message}"/></testcase>' for name in names)
    return f"<testsuite>{''.join(cases)}</testsuite>"


def next_turn(folder, xml=None, task="T-1", flags=("--out", "run")):
    if xml is not None:
        folder.write("junit.xml", xml)
    return folder.ok("--format", "json", "coach", "junit", "junit.xml", "--task", task, *flags).data


@pytest.mark.slow
@pytest.mark.usefixtures("unmeasured")
class TestRealRunners:
    def test_pytest_gives_one_criterion_for_each_failure_or_error(self, folder):
        run_pytest(folder, PYTEST_CASES)
        turn = next_turn(folder)
        assert turn["missing_criteria"] == [
            "test_it::test_fails",
            "test_it::test_errs",
            "test_it::test_fails_twice",
            r"test_it.TestGroup::test_sign[\xe9]",
        ]
        assert turn["rationale"] == "4 failed, 2 passed, 2 skipped."
        assert "no database" in folder.ok("coach", "text", turn["path"]).out
        assert "def test_fails()" in folder.ok("coach", "text", turn["path"], "--full").out
        assert folder.problems() == []

    @pytest.mark.parametrize(
        ("source", "decision"),
        [
            ("import pytest\ndef test_a(): pass\ndef test_b(): pytest.skip()", "approve"),
            ("", "feedback"),
            ("import pytest\ndef test_a(): pytest.skip()", "feedback"),
            ("raise RuntimeError", "feedback"),
            ("def test_a(): pass\ndef test_b(): raise KeyboardInterrupt", "feedback"),
        ],
        ids=["passed", "no tests", "all skipped", "not collected", "interrupted"],
    )
    def test_only_a_pytest_run_in_which_tests_passed_is_approved(self, folder, source, decision):
        run_pytest(folder, source)
        assert next_turn(folder)["decision"] == decision

    def test_three_failing_pytest_runs_become_one_blocker_for_a_person(self, repo):
        for _ in range(3):
            run_pytest(repo, "import time\ndef test_a(tmp_path): assert not (tmp_path, time.time(), object())")
            repo.ok("coach", "import", next_turn(repo)["path"])
        assert repo.read(FEEDBACK).count("Impact: BLOCKER") == 1
        assert repo.read(FEEDBACK).count("Owner: human") == 1

    def test_node_with_nested_suites_colours_and_a_repeated_name(self, use_tool, folder):
        use_tool("node")
        run_node(folder, NODE_CASES)
        turn = next_turn(folder)
        assert turn["missing_criteria"] == [
            "it.test.mjs::fails",
            "it.test.mjs::fails (2)",
            "it.test.mjs::outer.inner::deep",
        ]
        assert turn["rationale"] == "3 failed, 1 passed, 2 skipped."
        assert "    in red\n" in folder.ok("coach", "text", turn["path"]).out

    @pytest.mark.parametrize(
        ("source", "decision"),
        [
            ('test("a", () => {});', "approve"),
            ('test("a", async (t) => { await t.test("b", () => {}); throw new Error("late"); });', "feedback"),
            ("not javascript", "feedback"),
        ],
        ids=["passed", "only the parent fails", "syntax error"],
    )
    def test_only_a_node_run_that_passed_is_approved(self, use_tool, folder, source, decision):
        use_tool("node")
        run_node(folder, f'import {{ test }} from "node:test";\n{source}')
        assert next_turn(folder)["decision"] == decision


@pytest.mark.parametrize(
    "xml", ["<testsuites/>", '<testsuite tests="0"/>', '<testsuite errors="1"><testcase name="a"/></testsuite>']
)
def test_no_tests_or_an_unnamed_error_is_no_approval(folder, xml):
    assert next_turn(folder, xml)["decision"] == "feedback"


def test_suites_tell_tests_of_one_name_apart(folder):
    suites = "".join(f'<testsuite name="{name}">{failing("x")}</testsuite>' for name in ("chrome", "firefox"))
    criteria = next_turn(folder, f"<testsuites>{suites}</testsuites>")["missing_criteria"]
    assert criteria == ["chrome::a::x", "firefox::a::x"]


def test_messages_and_temporary_paths_do_not_hide_a_stall(folder):
    for run in range(3):
        names = (f"reads[/tmp/tmp{run}x]", f"/var/folders/q{run}/T/it.test.mjs")
        next_turn(folder, failing(*names, message=f"took {run}.5 on port 4000{run}"))
    assert folder.data("coach", "stall", "run")["stalled"]


def test_a_shrinking_set_of_failures_is_no_stall(folder):
    for count in (103, 102, 101):
        next_turn(folder, failing(*(f"reads[/tmp/tmp{number}]" for number in range(count))))
    assert not folder.data("coach", "stall", "run")["stalled"]


def test_turns_count_on_from_the_tasks_last_report(folder):
    folder.write("run/coach_turn_7.json", report(7, task="T-1"))
    assert next_turn(folder, PASSING)["path"] == "run/coach_turn_8.json"


def test_a_second_task_in_one_folder_gets_a_subfolder(folder):
    paths = [next_turn(folder, PASSING, task)["path"] for task in ("T-1", "../T 2", "T-1", "../T 2")]
    assert paths[1::2] == ["run/-T-2/coach_turn_1.json", "run/-T-2/coach_turn_2.json"]
    assert [task["last_turn"] for task in folder.data("coach", "stall", "run")["tasks"]] == [2, 2]


def test_a_broken_report_is_never_overwritten(folder):
    folder.write("run/coach_turn_1.json", "{")
    turn = next_turn(folder, PASSING)
    assert turn["turn"] == 2
    assert [warning["code"] for warning in turn["diagnostics"]] == ["json-syntax"]


def test_the_default_folder_and_the_settings_file_name(folder):
    folder.write(SETTINGS, 'coach_reports = "review-*.json"\n')
    assert next_turn(folder, PASSING, flags=())["path"] == ".vibe/coach/T-1/review-1.json"


def test_the_api_reads_utf_16(folder):
    xml = folder.write("junit.xml", f'<?xml version="1.0" encoding="utf-16"?>{failing("é")}'.encode("utf-16"))
    result = feedback_hooks.coach_junit(xml, task="T-1", root=folder.root)
    assert json.loads(folder.read(result.path))["issues"][0]["missing_criteria"] == ["a::é"]


@pytest.mark.parametrize(
    ("xml", "code", "line"),
    [
        ("", "xml-syntax", 1),
        ("<testsuite>\n<testcase name=", "xml-syntax", 2),
        ('<?xml version="1.0"?>\n<!DOCTYPE a [<!ENTITY b "c">]><testsuite name="&b;"/>', "xml-syntax", 2),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "junit.xml">]><testsuite>&b;</testsuite>'.encode("utf-16"), "xml-syntax", 1),
        ("<html/>", "bad-value", 1),
        ("<testsuite>" * 100, "too-deep", 1),
        (PASSING + " " * 8 * 1024 * 1024, "too-large", 1),
    ],
    ids=["empty", "cut short", "entity", "external entity", "not JUnit", "deep", "large"],
)
def test_bad_xml_is_refused_and_nothing_is_written(folder, xml, code, line):
    folder.write("junit.xml", xml)
    before = folder.snapshot()
    assert folder.problems("coach", "junit", "junit.xml", "--task", "T-1") == [(code, line)]
    assert folder.snapshot() == before


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["missing.xml", "--task", "T-1"], "no-such-file"),
        (["junit.xml", "--task", " "], "usage"),
        (["junit.xml", "--task", "T-1", "--out", "junit.xml"], "usage"),
    ],
)
def test_bad_arguments(folder, arguments, code):
    folder.write("junit.xml", PASSING)
    assert folder.problems("coach", "junit", *arguments) == [(code, 1)]


@pytest.mark.parametrize("tag", ["error", "failure"])
def test_a_suite_that_fails_outside_its_tests_is_not_approved(folder, tag):
    folder.write("suite.xml", f'<testsuite><testcase name="ok"/><{tag} message="boom"/></testsuite>')
    assert folder.data("coach", "junit", "suite.xml", "--task", "T")["decision"] == "feedback"
