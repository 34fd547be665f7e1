"""Arguments, output formats, settings and the schemas."""

import json
import os
import pty
import subprocess
import sys

import jsonschema
import pytest
from support import CHECKOUT, COMMAND, FEEDBACK, GATES, STATE, Ran, Repo, entry, report

from feedback_hooks.cli import main
from feedback_hooks.commands import next_step


def test_a_diagnostic_shows_its_line_and_its_fix(channel):
    channel.write(FEEDBACK, entry(impact="MAJR"))
    assert (
        '.vibe/FEEDBACK.md:2:13: error: FEEDBACK-001: Impact cannot be "MAJR" [bad-field]\n'
        "  2 |   - Impact: MAJR\n"
        "    |             ^\n"
        "  fix: Did you mean MAJOR? Write BLOCKER, MAJOR, MINOR or QUESTION.\n"
    ) in channel.run("validate").err


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["nothing"],
        ["next", "--bad"],
        ["gate"],
        ["hook", "x"],
        ["next", "--min-impact", "x"],
        ["schema", "show", "x"],
    ],
)
def test_usage_errors_come_as_json_too(folder, arguments):
    for line in (["--format", "json", *arguments], [*arguments, "--format=json"]):
        ran = folder.run(*line)
        assert ran.code == 2
        assert json.loads(ran.out)["diagnostics"][0]["code"] == "usage"


def test_a_bug_is_one_line_unless_debugging(folder, monkeypatch, capsys):
    monkeypatch.setattr(next_step, "run_next", lambda call: 1 / 0)
    assert main(["next"]) == 3
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert main(["next", "--debug"]) == 3
    assert "Traceback" in capsys.readouterr().err


def test_an_unusable_folder_is_the_environments_fault(folder):
    folder.write(".vibe", "a file")
    assert folder.problems("init") == [("system", 1)]
    assert folder.run("init").code == 3
    assert folder.run("--repo-root", "missing", "next").code == 2


def test_without_git_the_hook_says_so(repo):
    ran = repo.shell(*COMMAND, "hook", "pre-commit", env={"PATH": "/nowhere"}, check=False)
    assert ran.code == 3
    assert "git could not be started" in ran.err


def test_a_reader_that_leaves_early_is_no_fault(channel):
    channel.write(FEEDBACK, entry())
    process = channel.start("next")
    process.stdout.close()
    assert process.wait() == 1
    assert process.stderr.read() == ""


def test_the_root_is_found_from_a_subfolder(channel):
    channel.write(FEEDBACK, entry())
    channel.write("src/deep/pyproject.toml", '[project]\ndependencies = ["feedback-hooks"]\n')
    assert channel.shell(*COMMAND, "next", cwd="src/deep", check=False).code == 1
    assert "Checked 1 file" in channel.shell(*COMMAND, "validate", "../../.vibe/STATE.md", cwd="src/deep").out


def test_annotations_are_escaped_and_text_is_never_a_workflow_command(folder):
    folder.git("init", "-q")
    project = Repo(folder.root / "a,b:c")
    project.write(FEEDBACK, entry(impact="100%", title="##[error]x"))
    lines = project.run("ci", "--format", "github").out.splitlines()
    assert lines[0] == (
        "::error file=a%2Cb%3Ac/.vibe/FEEDBACK.md,line=2,col=13,title=bad-field::"
        'FEEDBACK-001: Impact cannot be "100%25"%0AWrite BLOCKER, MAJOR, MINOR or QUESTION.'
    )
    assert not any("##[" in line for line in lines if not line.startswith("::error"))
    project.write("r.json", report(rationale="::error::injected"))
    assert project.run("coach", "text", "r.json", "--format", "github").out == "> ::error::injected\n"


def test_ci_on_a_shallow_detached_checkout(repo):
    repo.write(FEEDBACK, entry())
    repo.commit()
    clone = repo.clone("ci", "--depth=1")
    clone.git("checkout", "-q", "--detach")
    ran = clone.shell(*COMMAND, "ci", env={"GITHUB_ACTIONS": "true"}, check=False)
    assert ran.code == 1
    assert ran.out.startswith(f"::error file={FEEDBACK},line=1,col=1,title=unprocessed::FEEDBACK-001 (MAJOR)")
    clone.ok("inject")
    clone.ok("ci", "--strict")
    clone.write("docs/user_feedback/1_testing.yaml", "done: true\ntest_pased: false\n")
    assert clone.run("ci").code == 2


def on_a_terminal(repo, *arguments, typed="", env=None):
    leader, follower = pty.openpty()
    streams = {"stdin": follower, "stdout": follower, "stderr": follower}
    process = subprocess.Popen([*COMMAND, *arguments], cwd=repo.root, env=os.environ | (env or {}), **streams)
    os.close(follower)
    os.write(leader, typed.encode())
    shown = b""
    try:
        for chunk in iter(lambda: os.read(leader, 4096), b""):
            shown += chunk
    except OSError:  # Linux's way of saying that the terminal has closed.
        pass
    os.close(leader)
    return Ran(process.wait(), shown.decode(), "")


def test_colour_only_on_a_terminal_and_never_the_users_escape_codes(channel):
    channel.write(FEEDBACK, entry(impact="\x1b[2J\u202e"))
    assert "\x1b[1;31merror" in on_a_terminal(channel, "validate", env={"TERM": "xterm"}).out
    for shown in (on_a_terminal(channel, "validate", env={"NO_COLOR": "1"}).out, channel.run("validate").said):
        assert "\x1b" not in shown
        assert "[U+001B][2J[U+202E]" in shown


def test_add_asks_for_what_is_missing(folder):
    typed = "Title 1\nhuge\nmajor\nAbout\nTitle 1.\n\nIt works.\n\nMend it.\n\n"
    ran = on_a_terminal(folder, "add", "--type", "bug", "--impact", "slip", typed=typed)
    assert ran.code == 0
    assert 'Impact cannot be "HUGE"' in ran.out
    assert entry(description="About\n    Title 1.") in folder.read(FEEDBACK)
    assert on_a_terminal(folder, "add", typed="\x04").code == 2


@pytest.mark.slow
def test_waiting_shows_for_how_long_on_a_terminal(folder):
    ran = on_a_terminal(folder, "gate", "ask", "plan", "--timeout", "1s")
    assert ran.code == 1
    assert f"Waiting for a person to answer {GATES}/plan_gate.yaml" in ran.out
    assert "0:00:00 of 0:00:01" in ran.out


def test_validate_with_paths(repo):
    repo.write("elsewhere/FEEDBACK.md", entry(impact="x"))
    repo.write("elsewhere/coach_turn_1.json", "{")
    repo.write(f"{GATES}/plan.yml", "done: true")
    repo.write(f"{GATES}/1_testing_logs.md", "log")
    repo.write("notes.txt", "")
    assert repo.problems("validate", FEEDBACK, STATE, f"{GATES}/1_testing_logs.md") == []
    assert repo.problems("validate", "elsewhere") == [("bad-field", 2), ("json-syntax", 1)]
    assert repo.problems("validate", ".vibe") == [("gate-name", 1)]
    assert repo.problems("validate", "notes.txt", "gone.yaml") == [("unknown-file", 1), ("no-such-file", 1)]
    assert repo.problems() == [("gate-name", 1), ("json-syntax", 1)]
    assert repo.problems("feedback", "validate") == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".feedback-hooks.toml", '# Ours\nchannel_dir = "notes"\n'),
        (".feedback-hooks.toml", "\ufeffchannel_dir='./notes/'  # Ours\r\n"),
        (".feedback-hooks.toml", '[tool.feedback-hooks]\nchannel_dir = "notes"\n'),
        ("pyproject.toml", '[tool.feedback-hooks]\nchannel_dir = "notes"\n[tool.other]\nchannel_dir = "no"\n'),
        ("pyproject.toml", '[tool."feedback-hooks"]\nchannel_dir = "notes"\n'),
        ("pyproject.toml", '[tool]\nfeedback-hooks = { channel_dir = "notes" }\n'),
    ],
)
def test_settings_move_the_channel_and_the_plan(folder, name, text):
    folder.write(name, text)
    assert folder.data("init")["created"] == ["notes/STATE.md", "notes/FEEDBACK.md"]
    assert folder.ok("gate", "open", "plan").out == "notes/plan/user_feedback/plan_gate.yaml\n"


@pytest.mark.parametrize(
    "line",
    [
        'plan_dri = "a"',
        'post_commit = "amend"',
        "plan_dir = 3",
        "plan_dir = “a”",
        '[tool.feedback_hooks]\nplan_dir = "a"',
        *(
            f"plan_dir = '{path}'"
            for path in ("../a", "a/../../b", "/tmp", "C:\\a", "a\\..\\..", ".git/hooks", "~", "")
        ),
        'channel_dir = "../a"',
    ],
)
def test_bad_settings_are_refused_with_their_line(folder, line):
    folder.write(".feedback-hooks.toml", f"# Ours\n{line}\n")
    assert folder.problems("init") == [("settings", 2)]
    assert len(folder.snapshot()) == 1


def test_plan_dir_may_hold_the_branch(repo):
    repo.write(".feedback-hooks.toml", 'plan_dir = ".claude/plans/{branch}"\n')
    repo.git("checkout", "-qb", "feat/é.x")
    assert repo.ok("gate", "open", "plan").out == ".claude/plans/feat---x/user_feedback/plan_gate.yaml\n"


@pytest.mark.parametrize(
    ("link", "target"), [(".vibe", "../outside"), (STATE, "../../outside/STATE.md"), (STATE, "../.git/config")]
)
def test_only_an_untracked_symlink_leads_out_of_the_work_tree(folder, link, target):
    folder.git("init", "-q")
    outside = Repo(folder.root.parent / "outside")
    (folder.root / link).parent.mkdir(exist_ok=True)
    (folder.root / link).symlink_to(target)
    folder.write(FEEDBACK, entry())
    folder.git("add", link)
    files_outside = outside.snapshot()
    git_config = folder.read(".git/config")
    assert folder.problems("inject") == [("unsafe-path", 1)]
    assert outside.snapshot() == files_outside
    assert folder.read(".git/config") == git_config
    if "outside" in target:
        folder.git("rm", "-q", "--cached", link)
        folder.ok("inject")
        assert "ISSUE-001" in outside.read("STATE.md")
        assert (folder.root / link).is_symlink()


def assert_described(schema):
    assert "description" in schema
    for inner in [*schema.get("properties", {}).values(), schema.get("items"), schema.get("additionalProperties")]:
        if isinstance(inner, dict):
            assert_described(inner)


def test_the_schemas_stand_alone_and_describe_every_field(folder):
    names = folder.data("schema", "list")["schemas"]
    assert sorted(names) == sorted(path.name.split(".")[0] for path in CHECKOUT.glob("schemas/*.json"))
    folder.ok("schema", "export", "out")
    for name in names:
        schema = json.loads(folder.read(f"out/{name}.schema.json"))
        jsonschema.Draft202012Validator.check_schema(schema)
        assert_described(schema)
        assert "$ref" not in folder.read(f"out/{name}.schema.json")
        assert json.loads(folder.ok("schema", "show", name).out) == schema
    assert folder.data("schema", "show", "audit_questions")["name"] == "gate-audit-questions"


@pytest.mark.parametrize(("arguments", "code"), [(["--version"], 0), (["no-such-command"], 2)])
def test_the_quick_exit_runs_exit_handlers_and_loses_no_output(repo, arguments, code):
    program = "import atexit; atexit.register(print, 'last', end=''); from feedback_hooks.cli import *; main_and_exit()"
    ran = repo.shell(sys.executable, "-c", program, *arguments, check=False)
    assert ran.code == code
    assert ran.out.endswith("last")
