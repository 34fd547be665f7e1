"""Neither secrets nor this machine's paths reach the work tree from a test's output or a log."""

import time
from pathlib import Path

import pytest
from support import FEEDBACK, GATES, RECORD, report

from feedback_hooks.formats.masking import Masker

RANDOM = "a1B2c3D4" * 5
TOKEN = "gh" + "p_" + RANDOM
PASSWORD = "correct horse/battery"
KEY_LINE = "-----{} RSA PRIVATE" + " KEY-----"


@pytest.fixture(autouse=True)
def secret_variable(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)


@pytest.fixture
def mask(monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, "/srv/sam")
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    monkeypatch.setenv("MAX_TOKENS", "128000000")
    return Masker(Path("/srv/sam/my shop")).text


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        *[("got ", prefix + RANDOM, ".") for prefix in ("gh" + "s_", "github" + "_pat_", "gl" + "pat-", "xo" + "xb-")],
        *[("'", prefix + RANDOM, "'") for prefix in ("sk" + "-", "sk" + "-ant-api03-", "sk" + "_live_", "AI" + "za")],
        ("\x1b[31m", TOKEN, "\x1b[0m"),
        ("a\\n", TOKEN, ""),
        ("'", f"{TOKEN[:12]}...{TOKEN[-12:]}", "'"),
        ("", "AK" + "IA" + "A1B2" * 4, ""),
        ("", ".".join(["ey" + "J" + RANDOM] * 3), ""),
        ("", f"{KEY_LINE.format('BEGIN')}\n{RANDOM}\nab==\n{KEY_LINE.format('END')}", "\nafter"),
        ("", f"{KEY_LINE.format('BEGIN')}\n{RANDOM}", "\ncut short"),
        ("postgres://sam:", "p@ss", "@db/shop"),
        ("{'Authorization': 'Basic ", RANDOM, "'}"),
        ("GET /rows?api_key=", RANDOM, "&page=2"),
        ("OTHER_SECRET=", "nodigitsatall", "\n"),
        ("login(", PASSWORD, ")"),
        ("?p=", "correct%20horse%2Fbattery", ""),
    ],
    ids=lambda text: f"{len(text)} characters",
)
def test_a_secret_is_masked(mask, before, secret, after):
    assert mask(before + secret + after) == f"{before}[masked]{after}"


@pytest.mark.parametrize(
    ("text", "portable"),
    [
        ('File "/srv/sam/my shop/src/a.py", line 3', 'File "src/a.py", line 3'),
        ("at file:///srv/sam/my%20shop/a.mjs:3:1", "at a.mjs:3:1"),
        ("rootdir: /srv/sam/my shop", "rootdir: ."),
        ("\x1b[1m/srv/sam/my shop/a.py", "\x1b[1ma.py"),
        ("/srv/sam/my shop-2/a.py", "~/my shop-2/a.py"),
        ("/home/kim/a.py and C:\\Users\\kim\\a.py", "~/a.py and ~\\a.py"),
        ("/opt/venv/lib/site-packages/x/a.py:3", ".../site-packages/x/a.py:3"),
        ("open('/tmp/pytest-of-sam/pytest-3/rows.csv')", "open('<tmp>/rows.csv')"),
    ],
)
def test_a_path_is_made_portable(mask, text, portable):
    assert mask(text) == portable
    assert mask(portable) == portable


@pytest.mark.parametrize(
    "text",
    [
        "postgres has 128000000 rows",
        "token = read_token(); login(password=password)",
        "GET /api/users, http://localhost:8000/tmp/a, src/tmp/a.py",
        "task-runs-when-the-queue-is-empty-and-the-lock-is-free",
        "commit " + "0123abcd" * 5,
    ],
)
def test_other_text_stays(mask, text):
    assert mask(text) == text


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["a", "/a", " /a", "eyJ-", "sk-", "://a:", "token=", KEY_LINE.format("BEGIN"), "..."])
def test_masking_a_megabyte_takes_seconds_at_most(mask, unit):
    started = time.process_time()
    mask(unit * (1_000_000 // len(unit)))
    assert time.process_time() - started < 10


def leaky(repo):
    return f"{TOKEN} and {PASSWORD} in {repo.root}/src/cart.py"


MASKED = "[masked] and [masked] in src/cart.py"


def leaks(repo, *spared):
    files = [file for file in repo.root.rglob("*") if file.is_file() and ".git" not in file.parts]
    texts = {file.name: file.read_bytes().replace(b"\0", b"").decode("latin-1") for file in files}
    needles = (TOKEN[:10], PASSWORD, str(repo.root))
    return [name for name, text in texts.items() if name not in spared and any(needle in text for needle in needles)]


def test_a_failed_test_leaks_into_neither_the_report_nor_the_entry(repo):
    failure = f'<failure message="{leaky(repo)}">{leaky(repo)}</failure>'
    repo.write("junit.xml", f'<testsuite><testcase name="logs_in[{TOKEN}]">{failure}</testcase></testsuite>')
    turn = repo.data("coach", "junit", "junit.xml", "--task", "T")
    assert MASKED in repo.read(turn["path"])
    repo.ok("coach", "import", turn["path"])
    assert "in src/cart.py" in repo.read(FEEDBACK)
    assert leaks(repo, "junit.xml") == []


def test_a_reviewers_report_is_masked_before_it_is_cut(repo):
    issue = {"severity": "must_fix", "description": "x" * 65 + f" {TOKEN}", "test_output": leaky(repo)}
    path = repo.root.parent / "coach_turn_1.json"
    repo.write("../coach_turn_1.json", report(1, [issue]))
    repo.ok("coach", "import", path)
    assert "in src/cart.py" in repo.read(FEEDBACK)
    assert str(path) not in repo.read(FEEDBACK)
    assert leaks(repo) == []
    assert repo.data("coach", "import", path)["id"] is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_a_pasted_log_is_ignored_by_git_and_kept_masked(repo, encoding):
    repo.ok("gate", "open", "logging", "--id", "1")
    repo.write(f"{GATES}/1_logging_logs.md", leaky(repo).encode(encoding))
    assert repo.git("status", "--porcelain", "-uall").out == f"?? {GATES}/1_logging.yaml\n"
    repo.ok("answer", "1_logging", "--set", f"thoughts={leaky(repo)}")
    assert TOKEN not in repo.read(f"{GATES}/1_logging.yaml")
    assert repo.data("gate", "close", "1_logging.yaml")["logs"] == MASKED
    assert repo.git("status", "--porcelain", "-uall").out == f"?? {RECORD}\n"
    assert MASKED in repo.read(RECORD)
    assert leaks(repo, "1_logging.yaml.receipt") == []  # It holds the answer for the agent, and git ignores it.


def test_the_cut_in_a_long_log_splits_no_secret(repo):
    repo.ok("gate", "open", "logging", "--id", "1")
    repo.write(f"{GATES}/1_logging_logs.md", f"{TOKEN} " * 5000)
    words = repo.data("gate", "read", "1_logging.yaml")["logs"].split()
    assert "[masked]" in words
    assert [word for word in words if "D4" in word] == []


def test_a_replaced_gate_is_masked_and_the_plans_own_gitignore_is_kept(repo):
    repo.write(".vibe/plan/.gitignore", "drafts/")
    repo.write(f"{GATES}/1_logging.yaml", f"thoughts: {leaky(repo)}\n")
    repo.write(f"{GATES}/1_logging_logs.md", leaky(repo))
    repo.ok("gate", "open", "logging", "--id", "1", "--replace")
    assert MASKED in repo.read(RECORD)
    assert leaks(repo) == []
    assert repo.read(".vibe/plan/.gitignore") == "drafts/\n/user_feedback/*_logs.md\n/logs/*_logs_*.md\n"
