"""`coach junit`, on the reports that real test runners write."""

import json
import shutil
import sys
from xml.sax.saxutils import escape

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
JEST_CASES = """
const deep = (levels) => (levels ? [deep(levels - 1)] : expect(4).toBe(5));
test("adds", () => { Error.stackTraceLimit = 60; deep(45); });
test("adds", () => {});
"""
GO_CASES = """
package cart

import ("os"; "testing")

func TestPasses(t *testing.T) {}
func TestTotal(t *testing.T) {
    for range 20 { t.Log("adding an item") }
    t.Error("got 4, want 5")
}
func TestFlaky(t *testing.T) {
    if os.Mkdir("seen", 0o700) == nil { t.Fatal("the first time") }
}
"""


def run_pytest(folder, source):
    folder.write("test_it.py", source)
    plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    folder.shell(sys.executable, "-m", "pytest", "--junitxml=junit.xml", check=False, env=plugins)


def run_node(folder, source):
    folder.write("it.test.mjs", source)
    return folder.shell("node", "--test", "--test-reporter=junit", "--test-reporter-destination=junit.xml", check=False)


def failing(*names, message="no"):
    cases = (f'<testcase classname="a" name="{name}"><failure message="{message}"/></testcase>' for name in names)
    return f"<testsuite>{''.join(cases)}</testsuite>"


def next_turn(folder, xml=None, task="T-1", flags=("--out", "run")):
    if xml is not None:
        folder.write("junit.xml", xml)
    return folder.ok("--format", "json", "coach", "junit", "junit.xml", "--task", task, *flags).data


def turn_after(folder, ran):
    return next_turn(folder, flags=("--exit-code", ran.code))


def text_of(folder, turn, *flags):
    return folder.ok("coach", "text", turn["path"], *flags).out


@pytest.mark.slow
@pytest.mark.usefixtures("unmeasured")
class TestRealRunners:
    @pytest.fixture
    def run_jest(self, use_tool, folder):
        reporter = use_tool("jest").parent / "jest-junit"
        folder.write("package.json", "{}")
        return lambda: folder.shell("jest", f"--reporters={reporter}", "--cacheDirectory=../cache", check=False)

    def test_jest_gives_the_reason_above_its_stack_and_a_namesake_is_no_rerun(self, folder, run_jest):
        folder.write("it.test.js", JEST_CASES)
        assert run_jest().code == 1
        turn = next_turn(folder)
        assert (turn["missing_criteria"], turn["rationale"]) == (["adds"], "1 failed, 1 passed, 0 skipped.")
        assert "Expected: 5 Received: 4\n" in text_of(folder, turn)
        assert "(it.test.js:2:" in folder.read(turn["path"])
        assert str(folder.root) not in folder.read(turn["path"])

    def test_jest_is_not_approved_while_a_file_does_not_load(self, folder, run_jest):
        folder.write("it.test.js", 'test("a", () => {});')
        assert turn_after(folder, run_jest())["decision"] == "approve"
        folder.write("broken.test.js", "not javascript")
        assert turn_after(folder, run_jest())["decision"] == "feedback"

    def test_gotestsum_with_reruns(self, use_tool, folder):
        use_tool("go")
        if not shutil.which("gotestsum"):
            pytest.skip("needs gotestsum on PATH")
        folder.write("go.mod", "module example.com/cart\ngo 1.22\n")
        folder.write("cart_test.go", GO_CASES)
        command = ["gotestsum", "--junitfile=junit.xml", "--rerun-fails=1", "--packages=.", "--", "-vet=off"]
        turn = turn_after(folder, folder.shell(*command, check=False))
        assert turn["missing_criteria"] == ["example.com/cart::TestTotal"]
        assert turn["rationale"] == "1 failed, 2 passed, 0 skipped."
        assert "    cart_test.go:9: got 4, want 5\n" in text_of(folder, turn)

        (folder.root / "seen").rmdir()
        folder.replace("cart_test.go", "t.Error", "t.Log")
        ran = folder.shell(*command)
        assert "the first time" in folder.read("junit.xml")
        assert [turn_after(folder, ran)["decision"], next_turn(folder)["decision"]] == ["approve", "approve"]

    def test_node_is_not_approved_if_a_suites_hook_fails(self, use_tool, folder):
        use_tool("node")
        suite = 'describe("s", () => { it("a", () => {}); after(() => { throw new Error("late"); }); });'
        ran = run_node(folder, f'import {{ after, describe, it }} from "node:test";\n{suite}')
        assert turn_after(folder, ran)["decision"] == "feedback"

    def test_pytest_says_why_a_file_was_not_collected(self, folder):
        run_pytest(folder, "def set_up():\n" + "    rows = []\n" * 30 + "    absent()\n\nset_up()")
        assert "NameError: name 'absent' is not defined" in text_of(folder, next_turn(folder))

    def test_pytest_leaks_no_part_of_a_secret_that_it_shortens(self, folder, monkeypatch):
        monkeypatch.setenv("SHOP_TOKEN", "Zq" * 200)
        run_pytest(folder, "import os\ndef test_a(): assert len(os.environ['SHOP_TOKEN']) == 0")
        assert "ZqZq..." in folder.read("junit.xml").replace("Z...", "...")
        assert "Zq" not in folder.read(next_turn(folder)["path"])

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


def test_several_files_and_folders_are_one_turn(folder):
    folder.write("reports/TEST-a.xml", failing("ok"))
    folder.write("reports/more/TEST-b.xml", PASSING)
    folder.write("reports/failsafe-summary.xml", "<failsafe-summary/>")
    folder.write("reports/a.txt", "Tests run: 1")
    folder.write("other.xml", failing("y"))
    turn = folder.data("coach", "junit", "reports", "other.xml", "reports/TEST-a.xml", "--task", "T")
    assert (turn["turn"], turn["missing_criteria"]) == (1, ["a::ok", "a::y"])
    assert turn["rationale"] == "2 failed, 1 passed, 0 skipped."


def test_a_folder_with_no_report_or_a_broken_one_is_refused(folder):
    folder.write("reports/pom.xml", "<project/>")
    assert folder.problems("coach", "junit", "reports", "--task", "T") == [("no-such-file", 1)]
    folder.write("reports/a.xml", PASSING)
    folder.write("reports/b.xml", "<testsuite>\n<testcase")
    assert folder.problems("coach", "junit", "reports", "--task", "T") == [("xml-syntax", 2)]


def test_the_api_takes_several_paths_and_an_exit_code(folder):
    paths = [folder.write(name, PASSING) for name in ("a.xml", "b.xml")]
    result = feedback_hooks.coach_junit(paths, task="T", exit_code=-9, root=folder.root)
    assert (result.decision, result.rationale) == ("feedback", "The test command exited -9; 2 passed, 0 skipped.")
    with pytest.raises(feedback_hooks.InvalidInputError, match="no JUnit report"):
        feedback_hooks.coach_junit([], task="T", root=folder.root)


@pytest.mark.parametrize("state", ['status="notrun"', 'status="disabled"', 'status="run" result="suppressed"'])
def test_a_test_that_did_not_run_is_no_pass(folder, state):
    turn = next_turn(folder, f'<testsuite><testcase name="a" {state}/></testsuite>')
    assert (turn["decision"], turn["rationale"]) == ("feedback", "No test ran; 1 skipped.")


@pytest.mark.parametrize(
    ("name", "attempts", "exit_code", "failed"),
    [
        ("saves", ["<failure/>", ""], None, 0),
        ("saves", ["<error/>", "<failure/>", ""], None, 0),
        ("saves", ["<flakyFailure/>"], None, 0),
        ("saves", ["<failure/>", ""], 1, 1),
        ("saves", ["", "<failure/>"], None, 1),
        ("saves", ["<failure/>", "<failure/>"], None, 1),
        ("saves", ["<failure/>", "<skipped/>"], None, 1),
        ("saves", ["<failure/>"], 0, 1),
        ("saves a draft", ["<failure/>", ""], None, 1),
        ("saves a draft", ["<failure/>", ""], 0, 0),
    ],
)
def test_a_rerun_decides(folder, name, attempts, exit_code, failed):
    cases = "".join(f'<testcase classname="a" name="{name}">{attempt}</testcase>' for attempt in attempts)
    xml = folder.write("junit.xml", f'<testsuite failures="{cases.count("<failure")}">{cases}</testsuite>')
    result = feedback_hooks.coach_junit(xml, task="T", exit_code=exit_code, root=folder.root)
    assert len(result.missing_criteria) == failed
    assert result.decision == ("feedback" if failed else "approve")


@pytest.mark.parametrize(
    ("message", "values", "stalled"),
    [
        ("{} rows differ", [40, 10, 1], False),
        ("{} rows differ", [400000, 390000, 380000], False),
        ("coverage is {}%", [61.5, 70.2, 78.9], False),
        ("{}", ["ImportError", "KeyError", "assert 4 == 5"], False),
        ("took {} ms, over 100 ms", [900, 500, 200], False),
        ("took {} ms, over 100 ms", [900, 880, 910], True),
        ("{} rows differ", [40, 40, 40], True),
        ("Cart at 0x7f3a{}c0 is empty", ["91", "e2", "ab"], True),
        ("Cart@{} is empty", ["1b6d35", "4554617c", "74a14"], True),
        ("refused by 127.0.0.1:{}", [40123, 51234, 39876], True),
        ("expired at 2026-03-01T10:{}Z", ["00:01", "02:13", "04:56"], True),
        ("no order {}-1111-2222-3333-444444444444", ["0a1b2c3d", "deadbeef", "12345678"], True),
    ],
)
def test_a_reason_that_moves_is_progress_unless_by_chance(folder, message, values, stalled):
    for value in values:
        next_turn(folder, failing("x", message=message.format(value)))
    assert folder.data("coach", "stall", "run")["stalled"] is stalled


@pytest.mark.parametrize(
    ("message", "body"),
    [
        ("Failed", "=== RUN   testTotal\n    4 is not 5\n--- FAIL: testTotal (0.00s)"),
        ("", "Shop\\CartTest::testTotal\n4 is not 5\n\n/app/tests/CartTest.php:12"),
        ("", "CartTest::testTotal with data set #0 (1, 3)\n4 is not 5"),
        ("", "thread 'testTotal' (71) panicked at src/lib.rs:19:5:\n4 is not 5\nnote: run with `RUST_BACKTRACE=1`"),
        ("thread 'testTotal' panicked at src/lib.rs:19:5", "4 is not 5"),
        ("cart_test.cc:12&#10;4 is not 5", ""),
        ("", "4 is not 5" + "\n    at run (lib/runner.js:10:3)" * 40),
        ("&#x1B;[31m4 is not 5&#27;[0m&#0;", ""),
        ("#x1B[1;31m4 is not 5\ufffd[0m", ""),
    ],
)
def test_the_reason_is_found(folder, message, body):
    case = f'<testcase name="testTotal"><failure message="{message}">{escape(body)}</failure></testcase>'
    turn = next_turn(folder, f"<testsuite>{case}</testsuite>")
    assert text_of(folder, turn).splitlines()[1:] == ["  • testTotal", "    4 is not 5"]


@pytest.mark.parametrize("repeats", [6, 90])
def test_long_names_keep_their_ends(folder, repeats):
    names = ["Company.Product." * repeats + ending for ending in ("WhenEmpty", "WhenFull")]
    shown = [line for line in text_of(folder, next_turn(folder, failing(*names))).splitlines() if "•" in line]
    assert [line.rpartition(".")[2] for line in shown] == ["WhenEmpty", "WhenFull"]


def test_a_stray_byte_in_a_report_spoils_only_itself(folder):
    xml = failing("Größe", message="@").encode().replace(b"@", b"\xff")
    assert next_turn(folder, xml)["missing_criteria"] == ["a::Größe"]
