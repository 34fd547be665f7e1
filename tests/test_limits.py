"""Past a limit, a short refusal; below it, no blow-up. The caps on CPU and memory are far above linear cost."""

import json
import re
import sys

import pytest
from support import FEEDBACK, GATES, HISTORY, STATE, STATE_TEXT, UNMEASURED, Ran, entry, report

pytestmark = pytest.mark.slow

MIB = 1024 * 1024
# Runs each of its arguments as a command, within the caps, and prints what each did.
CAPPED = """
import contextlib, io, json, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
from feedback_hooks.cli import main
for command in sys.argv[1:]:
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        code = main(command.split())
    print(json.dumps([code, out.getvalue(), err.getvalue()]))
"""
GATE = f"{GATES}/1_testing.yaml"
LOG = f"{GATES}/1_testing_logs.md"
REPORT = "coach_turn_1.json"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 50))


def capped(repo, *commands):
    """What each command did, by command."""
    lines = repo.shell(sys.executable, "-c", CAPPED, *commands, env=UNMEASURED).out.splitlines()
    return {command: Ran(*json.loads(line)) for command, line in zip(commands, lines, strict=True)}


def assert_result(ran, error_code):
    """The command succeeded or, given a diagnostic's code, refused its input with that error alone."""
    errors = set(re.findall(r"(?m): error: .* \[([a-z-]+)\]$", ran.err))
    if error_code:
        assert errors == {error_code}
        assert ran.code == 2
    else:
        assert errors == set()
        assert ran.code == 0


def assert_refused(repo, command, code, limit):
    ran = capped(repo, command)[command]
    assert_result(ran, code)
    assert limit in ran.err
    assert len(ran.err) < 800


@pytest.mark.parametrize(
    ("path", "size", "command", "limit"),
    [
        (FEEDBACK, 32 * MIB + 1, "next", "32 MiB"),
        (STATE, 32 * MIB + 1, "inject", "32 MiB"),
        (HISTORY, 8 * 1024 * MIB, "inject", "32 MiB"),
        (LOG, 32 * MIB + 1, f"gate close {GATE}", "32 MiB"),
        (GATE, MIB + 1, "validate", "1 MiB"),
        (REPORT, 8 * MIB + 1, f"coach text {REPORT}", "8 MiB"),
    ],
)
def test_a_file_that_is_too_large(channel, path, size, command, limit):
    channel.write(FEEDBACK, entry())
    channel.write(GATE, "done: true")
    with channel.write(path, "").open("ab") as file:
        file.truncate(size)
    assert_refused(channel, command, "too-large", limit)


@pytest.mark.parametrize(
    ("path", "content", "code", "limit"),
    [
        (GATE, "thoughts: " + "[" * 500_000, "too-deep", "64 levels"),
        (GATE, "thoughts:\n" + "- " * 200_000, "too-deep", "64 levels"),
        (GATE, BOMB, "too-large", "100,000 YAML nodes"),
        (GATE, "thoughts: [" + "a," * 400_000 + "]", "too-large", "100,000 YAML nodes"),
        (REPORT, "[" * MIB, "too-deep", "64 levels"),
    ],
    ids=["flow nesting", "block nesting", "aliases", "nodes", "JSON nesting"],
)
def test_a_structure_that_is_too_large(channel, path, content, code, limit):
    channel.write(path, content)
    assert_refused(channel, "validate", code, limit)


def test_nesting_of_exactly_64_is_read(folder):
    folder.write(REPORT, json.dumps(report())[:-1] + ', "x": ' + "[" * 63 + "]" * 63 + "}")
    folder.write(GATE, "done: true\nthoughts: " + "[" * 63 + "]" * 63)
    assert folder.problems() == [("bad-value", 2)]


def test_a_pipe_in_place_of_a_file_cannot_hang_a_commit(folder):
    folder.write(STATE, "")
    folder.shell("mkfifo", FEEDBACK)
    assert folder.problems() == [("unreadable", 1)]


@pytest.mark.parametrize(
    ("unit", "size"),
    [
        *((unit, 2 * MIB) for unit in (" ", "`", "<!--")),
        # Quadratic time breaks the cap at this size too.
        *((unit, MIB // 2) for unit in ("<!-- processed: ", "- ", "> ", "*", "[ ] ", "FEEDBACK-1 ", "9", "\t", "#")),
    ],
)
def test_very_long_lines(channel, unit, size):
    line = unit * (size // len(unit))
    long_title = entry(1, f"a{line}b")
    long_fields = entry(2, "c", description=f"{line}d", more=f"    {line}e\n")
    channel.write(FEEDBACK, f"{long_title}\n{long_fields}\n{line}f\n")
    channel.write(STATE, f"{STATE_TEXT}{line}g\n")
    for command, ran in capped(channel, "inject", "validate", "status", "brief", "fix", "ack").items():
        assert ran.code == 0, command
        assert len(ran.said) < 10_000, command
    assert f"a{line}b" in channel.read(HISTORY).replace("&lt;", "<")


@pytest.mark.parametrize(
    ("unit", "error_code"),
    [
        ("\n", None),
        ("- ```\nx\n", None),
        ("<!-- a -->\n", None),
        ("```\n", None),
        ("  - Other: a\n", None),
        ("# h\n", None),
        ("- [ ] a\n", "missing-id"),
        ("a\n---\n", None),
        ("  - Type: ```\n```\n", "repeated-field"),
    ],
)
def test_very_many_lines(channel, unit, error_code):
    lines = unit * (150_000 // len(unit))
    channel.write(FEEDBACK, entry(1) + lines)
    channel.replace(STATE, "- None.\n", lines)
    for ran in capped(channel, "inject", "validate", "ack", "next").values():
        assert_result(ran, error_code)


@pytest.mark.parametrize(
    ("unit", "error_when_unquoted"),
    [
        *((unit, None) for unit in (" ", "#", "\\n", "1", "\n# c", "worktree", "1s ", ".")),
        ("a: ", "yaml-syntax"),
        ("\n", "yaml-syntax"),
    ],
)
def test_the_largest_gates_and_long_reports(folder, unit, error_when_unquoted):
    text = unit * (1_000_000 // len(unit))
    folder.write(f"{GATES}/1_testing.yaml", f'done: true\nthoughts: "{text}"\n')
    folder.write(f"{GATES}/2_testing.yaml", f"done: true\nthoughts: 1{text}x\n")
    folder.write(REPORT, report(issues=[{"severity": "x", "description": text * 2, "test_output": text}]))
    commands = [f"validate {GATES}/1_testing.yaml", f"validate {GATES}/2_testing.yaml", f"coach text {REPORT}"]
    quoted, unquoted, coach_text = capped(folder, *commands).values()
    assert_result(quoted, None)
    assert_result(unquoted, error_when_unquoted)
    assert_result(coach_text, None)


def test_very_many_errors(folder):
    folder.write(GATE, "done: true\n" + "".join(f"k{n}: 1 # c\n" for n in range(20_000)))
    folder.write(REPORT, report(issues=[{"severity": n} for n in range(20_000)]))
    ran = capped(folder, "validate")["validate"]
    assert ran.code == 2
    assert "60000 errors" in ran.out


def test_a_long_log_that_is_not_utf_8_and_a_long_line_of_errors(folder):
    folder.write(GATE, "done: true")
    folder.write(LOG, b"caf\xe9\n" * 400_000)
    folder.write(f"{GATES}/audit_questions.yaml", "done: true\nquestions: [" + "{question: !a b}," * 30_000 + "]")
    long_log, many_errors = capped(folder, f"gate read {GATE}", "gate read audit_questions.yaml").values()
    assert_result(long_log, None)
    assert_result(many_errors, "lost-words")
