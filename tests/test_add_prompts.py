"""What `add` asks on a terminal, and what it reads from stdin."""

import os

import pexpect
import pytest
from support import COMMAND, FEEDBACK, entry

FIELDS = ["--impact", "MAJOR", "--type", "bug", "--expected", "It works.", "--action", "Mend it."]
LONG_LINE = "x" * 5000  # A terminal's own line editing would cut it.
TRACEBACK = f"Traceback:\n\tFile a\n\nDuring that:\n\n\n{LONG_LINE}\n\ntouch made"


def description_in(repo):
    text = repo.read(FEEDBACK).rpartition("- Description: ")[2].partition("\n  - Expected")[0]
    return text.replace("\n    ", "\n")


@pytest.fixture
def start(folder):
    """A function that starts `add` on a terminal."""
    started = []

    def start_add(*arguments):
        env = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        started.append(
            pexpect.spawn(COMMAND[0], [*COMMAND[1:], "add", *arguments], cwd=folder.root, env=env, timeout=10)
        )
        return started[-1]

    yield start_add
    for terminal in started:
        terminal.close(force=True)


def exit_code(terminal):
    terminal.expect(pexpect.EOF)
    return terminal.wait()


@pytest.mark.slow
@pytest.mark.parametrize(
    "paste",
    [TRACEBACK, TRACEBACK.replace("\n", "\r"), f"\x1b[200~{TRACEBACK}\x1b[201~"],
    ids=["line feeds", "returns", "bracketed"],
)
def test_a_paste_stays_in_its_field(folder, start, paste):
    terminal = start("Title 1", "--impact", "MAJOR", "--type", "bug", "--action", "Mend it.")
    terminal.expect("Description")
    terminal.send(paste)
    terminal.expect("made")
    terminal.send("\r\r")
    terminal.expect("Expected")
    terminal.send("It works.\r\r")
    assert exit_code(terminal) == 0
    assert description_in(folder) == TRACEBACK
    assert "  - Expected: It works.\n" in folder.read(FEEDBACK)


@pytest.mark.slow
def test_lines_pasted_as_the_title_are_all_the_title(folder, start):
    terminal = start(*FIELDS, "--description", "About it.")
    terminal.expect("Title")
    terminal.send("One\rtwo\r\rthree\r")
    assert exit_code(terminal) == 0
    assert entry(title="One two three", description="About it.") in folder.read(FEEDBACK)


@pytest.mark.slow
@pytest.mark.parametrize(("key", "code"), [("c", 130), ("d", 2)])
def test_leaving_writes_nothing(folder, start, key, code):
    terminal = start()
    terminal.expect("Title")
    terminal.sendcontrol(key)
    assert exit_code(terminal) == code
    assert not folder.exists(FEEDBACK)


@pytest.mark.slow
def test_a_bad_owner_is_refused_before_anything_is_typed(start):
    assert exit_code(start("--owner", "me")) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_dash_reads_the_description_from_stdin(folder, encoding):
    folder.ok("add", "Title 1", *FIELDS, "--description", "-", stdin="Café\r\n\r\nfails\r\n".encode(encoding))
    assert description_in(folder) == "Café\n\nfails"


@pytest.mark.parametrize("stdin", ["", "\n", " \n"])
def test_with_nothing_on_stdin_the_dash_stays(folder, stdin):
    folder.ok("add", "Title 1", *FIELDS, "--description", "-", stdin=stdin)
    assert description_in(folder) == "-"


def test_no_other_field_reads_stdin(folder):
    folder.ok("add", "Title 1", *FIELDS, "--expected", "-", "--description", "About it.", stdin="Not this")
    assert "  - Expected: -\n" in folder.read(FEEDBACK)
