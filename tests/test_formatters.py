"""The real markdown formatters, over the channel."""

import pytest
from guard_support import findings
from support import FEEDBACK, HISTORY, SETTINGS, STATE, THREADS, entry

pytestmark = pytest.mark.slow

FILES = (FEEDBACK, STATE, HISTORY)
DEFAULTS = ["prettier --write", "mdformat", "markdownlint", "trailing-whitespace-fixer", "end-of-file-fixer"]
REWRITERS = [
    "prettier --write",
    "prettier --write --prose-wrap always --print-width 40",
    "prettier --write --prose-wrap never --tab-width 4",
    "mdformat",
    "mdformat --wrap 40 --number",
]
AWKWARD_TEXTS = [
    "A `List<String>` & a *b* __c__ snake_case 2*3 [link](https://example.com/a_b) and a line that runs on and on.",
    "Steps:\n1. one\n2. two\n\n* a bullet\n+ another\n\nHeading\n-------\n\n> quoted",
    "A table:\n\n| a | b |\n|---|:-:|\n| 1 | 2 |",
    "Code:\n\n~~~js\nconst a = {'b':1}\n~~~\n\n    indented\n\n***\n\n- [ ] a box",
    "```\nTraceback (most recent call last):\n  File \"x.py\", line 1\nKeyError: 'a'\n```",
]


def run_formatter(repo, use_tool, command):
    program, *flags = command.split()
    if program in ("prettier", "markdownlint"):
        use_tool(program)
    repo.shell(program, *flags, *FILES)


def keys_and_stages(repo):
    return {row["id"]: (row["key"], row["stage"], row["impact"], row["open"]) for row in repo.data("status")["entries"]}


@pytest.mark.parametrize("command", DEFAULTS)
def test_what_the_package_writes_is_left_as_it_is(folder, use_tool, command):
    folder.ok("init")
    folder.add("One", "MAJOR", "Two\nlines")
    folder.add_injected("Is it so?")
    folder.ok("inject")
    folder.ok("ack")
    folder.add_injected("Use Postgres", "blocker")
    folder.as_agent().add_injected("The tests are slow")
    folder.ok("amend", "3", "Version 16")
    folder.ok("resolve", "3", "Done")
    folder.add("Waiting")
    before = folder.snapshot()
    run_formatter(folder, use_tool, command)
    assert folder.snapshot() == before


def test_prettier_leaves_events_as_they_are(folder, use_tool):
    folder.add_injected("Use Postgres")
    for number in range(4):
        folder.ok("reply", "1", f"Remark {number}")
    for length in range(55, 70):
        folder.as_agent().ok("ask", f"Which of {length}?", "--option", "a" * length)
    use_tool("prettier")
    assert folder.shell("prettier", "--check", THREADS, check=False).code == 0


@pytest.mark.parametrize("command", REWRITERS)
def test_a_formatters_rewriting_changes_nothing_that_counts(repo, use_tool, command):
    repo.write(SETTINGS, "guard = true\n")
    repo.write(
        FEEDBACK, "# FEEDBACK\n\n## Notes\n\n* Keep the *audit* table, whatever else you do to the schema.\n\n## Open\n"
    )
    for number in (1, 11):
        for text in AWKWARD_TEXTS:
            repo.add_injected(text)
            typed = entry(number * 100 + len(text), "A List<String> with a title that is long enough to wrap", "MINOR")
            indented = text.replace("\n", "\n    ").replace("\n    \n", "\n\n")
            repo.append(FEEDBACK, typed.replace("Mend it.", f"Mend it.\n\n    {indented}"))
        repo.ok("inject")
        if number == 1:
            repo.ok("ack")
    repo.commit()
    before = keys_and_stages(repo)

    run_formatter(repo, use_tool, command)
    assert repo.problems() == []
    assert keys_and_stages(repo) == before
    assert findings(repo.as_agent()) == []
    assert repo.ok("inject").out == "Nothing to inject.\n"
    repo.ok("ack")
    assert findings(repo.as_agent()) == []
