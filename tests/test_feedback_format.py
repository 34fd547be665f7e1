"""FEEDBACK.md as people write it."""

import pytest
from support import FEEDBACK, STATE, STATE_TEXT, entry, issues_by_lines, words

from feedback_hooks.channel.fields import FIELDS, IMPACTS
from feedback_hooks.channel.notes import FEEDBACK_TEMPLATE
from feedback_hooks.formats.schema import load_schema

CLEAN = entry()
FIELD_LINES = CLEAN.partition("\n")[2]


def changed(old, new, text=CLEAN):
    assert old in text
    return text.replace(old, new)


@pytest.mark.parametrize(
    "text",
    [
        changed("- [ ]", "* [ ]"),
        changed("- [ ]", "12) [ ]"),
        changed("- [ ] ", "-[ ]"),
        changed("- [ ] ", "-\xa0[\xa0]\xa0"),
        changed("- [ ]", "\u200b- [ ]"),
        changed("FEEDBACK-001:", "`feedback-001`:"),
        changed("FEEDBACK-001:", "**FEEDBACK-001:**"),
        changed("FEEDBACK-001: Title 1", "**FEEDBACK-001: Title 1**"),
        changed("FEEDBACK-001:", "FEEDBACK-001 —"),
        changed("FEEDBACK-001:", "FEEDBACK-001"),
        changed("Impact: MAJOR", "**Impact:** major"),
        changed("Impact: MAJOR", "__IMPACT__ : **Major**"),
        changed("Impact: MAJOR", "Impact:MAJOR <!-- BLOCKER | MAJOR -->"),
        changed("Impact: MAJOR", "Impact：\n    MAJOR"),
        changed("Impact: MAJOR\n", "Impact: MAJOR\n  <!-- - Owner: human -->\n"),
        changed("Proposed action", "proposed_action"),
        changed("  - ", "- "),
        changed("  - ", "   1. "),
        changed("  - Type", "   - Type"),
        changed("  - Type", "\t- Type"),
        changed("\n", "\n\n"),
        changed("\n", "\r"),
        "".join(f"    {line}\n" for line in CLEAN.splitlines()),
        CLEAN + "---\n",
        CLEAN + "<!-- a note to myself -->\n",
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
    ],
)
def test_reads_as_the_clean_form(channel, text):
    channel.write(FEEDBACK, CLEAN)
    channel.ok("inject")
    expected = channel.read(STATE)
    channel.write(STATE, STATE_TEXT)
    channel.write(FEEDBACK, text)
    assert channel.problems() == []
    channel.ok("inject")
    assert channel.read(STATE) == expected
    assert channel.problems() == []


TAILS = [
    "\nTraceback (most recent call last):\n  File x\nKeyError: total",
    "\n\n    A second paragraph.",
    "\n```\nunindented fence\n\n- [ ] FEEDBACK-009: quoted\n```",
    "\n\n```text\nannounced fence\n```",
    "\n    ```\npasted flush left\n\nafter blank\n    ```",
    "\n  ```\npasted under a shallow fence\n  ```",
    " ```\n    opened on the label line\n    ```",
    " ```sh\nmake lint\n\n# then\n```",
    "\n    File x\n      ~~~~~~^^^^^^\n    KeyError",
    "\n    ~~~~\n    ```\n    ~~~\n    ~~~~",
    "\n  - bare bullet\n  - see https://example.com/a",
    "\n- unindented bullet",
    "\n=====\nFAILED test_total\n-----\n# a shell comment",
    "\n    - FEEDBACK-009: is related\n    > - [ ] FEEDBACK-008: quoted",
    "\n    <details>\n    ```\n    one\n\n    two\n    ```\n    </details>",
    "\n    <!-- hidden words -->",
    "\n    ```\n    <<<<<<< HEAD\n    quoted conflict\n    =======\n    >>>>>>> topic\n    ```",
    " a\u2028- [ ] ISSUE-9: b\x0c## c\x85d",
    " \x1b[31m red",
]


@pytest.mark.parametrize("field", ["About Title 1.", "Mend it."])
@pytest.mark.parametrize("tail", TAILS)
def test_text_under_a_field_is_delivered_whole(channel, field, tail):
    channel.write(FEEDBACK, changed(field, "Like this:" + tail) + "\n" + entry(2))
    assert channel.problems() == []
    assert len(channel.data("inject")["injected"]) == 2
    assert words(tail) <= words(channel.read(STATE))
    assert "\x1b" not in channel.read(STATE)
    assert channel.problems() == []


def test_a_wrapped_title_and_unknown_fields_are_carried(channel):
    text = changed("Title 1\n", "Title 1\n  wraps here\n", entry(more="  - Files: a.py\n    b.py\n  - Files: c.py\n"))
    channel.write(FEEDBACK, changed("  - Type", "  - since Tuesday\n  - Type", text))
    channel.ok("inject")
    state = channel.read(STATE)
    assert "Title 1\n  > wraps here\n" in state
    assert "    > - since Tuesday\n    > Files: a.py\n    > b.py\n    > Files: c.py\n" in state
    assert channel.problems() == []


@pytest.mark.parametrize(
    ("text", "code", "line", "column"),
    [
        (changed("FEEDBACK-001: ", ""), "missing-id", 1, 7),
        (changed("001", "NNN"), "missing-id", 1, 7),
        (changed("FEEDBACK", "FEEDBAK"), "bad-id", 1, 7),
        (changed("FEEDBACK-", "FEEDBACK "), "bad-id", 1, 7),
        (changed("001", "00l"), "bad-id", 1, 7),
        (changed("001", "9" * 5000), "bad-id", 1, 7),
        (changed("[ ] ", ""), "no-checkbox", 1, 1),
        (changed("[ ]", "[]"), "no-checkbox", 1, 1),
        (changed("[ ]", "[✓]"), "no-checkbox", 1, 1),
        (changed("- [ ]", "• [ ]"), "no-checkbox", 1, 1),
        (changed("- [ ]", "###"), "no-checkbox", 1, 1),
        (changed("- [ ]", "> - [ ]"), "no-checkbox", 1, 1),
        (changed("[ ] FEEDBACK-001: ", ""), "no-checkbox", 1, 1),
        (CLEAN + changed("- [ ] FEEDBACK-001: ", "- "), "no-checkbox", 7, 1),
        (FIELD_LINES.replace("  -", "-"), "no-checkbox", 1, 1),
        ("- [x] FEEDBACK-9: Bare\n\n## Later\n\nNo header\n" + FIELD_LINES, "no-checkbox", 5, 1),
        (changed("Title 1\n", "\n"), "missing-title", 1, 7),
        (changed("MAJOR", "MAYOR"), "bad-field", 2, 13),
        (changed("MAJOR", "MAJOR, or worse"), "bad-field", 2, 13),
        (changed("It works.", ""), "bad-field", 5, 15),
        (CLEAN + "  - Owner: nobody\n", "bad-field", 7, 12),
        (CLEAN + "  - Onwer: human\n", "misspelt-field", 7, 5),
        (CLEAN + "  - Onwer: Human (me)\n", "misspelt-field", 7, 5),
        (changed("Proposed action", "Action"), "misspelt-field", 6, 5),
        (changed("Expected", "Expected behaviour"), "misspelt-field", 5, 5),
        (changed("  - Proposed action: Mend it.\n", ""), "missing-field", 1, 1),
        (changed("  - Expected", "    - Expected"), "missing-field", 1, 1),
        (CLEAN + "  - type: bug\n", "repeated-field", 7, 5),
        (CLEAN + changed("001", "1"), "repeated-id", 7, 7),
        (CLEAN + "  - [ ] FEEDBACK-002: Inside\n", "nested-entry", 7, 3),
        (CLEAN + "    - [ ] Inside\n      - Impact: BLOCKER\n", "nested-entry", 7, 5),
        (changed("Title 1\n", "Title 1 <!-- processed: ISSUE-1 -->\n"), "unticked-marker", 1, 45),
        ("```\n" + CLEAN, "left-open", 1, 1),
        (changed("Mend it.", "Run\n    ```\n    make") + entry(2), "left-open", 7, 5),
        (changed("About Title 1.", "Run\n    ```\n    make"), "left-open", 5, 5),
        ("<!-- old\n" + CLEAN + entry(2, issue=1), "left-open", 1, 1),
        ("<!-- old\n" + changed("Mend it.", "a --> b"), "left-open", 1, 1),
        ("<!-- new --> " + CLEAN, "left-open", 1, 1),
        ("```\n" + CLEAN + "```\ncode\n```\n", "left-open", 10, 1),
        (CLEAN + "    ```\n<<<<<<< HEAD\n    a\n=======\n    b\n>>>>>>> topic\n    ```\n", "conflict", 8, 1),
        (CLEAN + "```\n" + entry(2) + "```sh\nmake\n```\n", "left-open", 7, 1),
        ("".join(changed("Mend it.", "Run\n```\nmake```", entry(n)) for n in (1, 2)), "left-open", 7, 1),
        ("".join(changed("Mend it.", "Run\n    it ```\nmake\n\n```", entry(n)) for n in (1, 2)), "left-open", 10, 1),
        (
            "- Feedback 2: Export\n" + changed("MAJOR", "Critical", FIELD_LINES) + "\n" + CLEAN,
            "no-checkbox",
            1,
            1,
        ),
        ("Export\n" + changed("  - ", "", FIELD_LINES) + "\n" + CLEAN, "no-checkbox", 1, 1),
        (CLEAN + ">>>>>>> topic\n", "conflict", 7, 1),
        (CLEAN.encode("utf-16-le"), "nul-bytes", 1, 2),
        (CLEAN.encode("utf-16")[:-1], "nul-bytes", 1, 4),
    ],
    ids=lambda value: str(value)[:40],
)
def test_refused_with_position_and_fix(channel, text, code, line, column):
    channel.write(FEEDBACK, text)
    status, result = channel.json("validate")
    errors = [found for found in result["diagnostics"] if found["severity"] == "error"]
    assert status == 2
    assert (code, line, column) in [(error["code"], error["line"], error["column"]) for error in errors]
    for error in errors:
        assert error["hint"]
    assert channel.run("next").code in (1, 2)
    assert channel.run("inject").code == 2


@pytest.mark.parametrize("choice", ["MINOR", "MINOR <!-- or MAJOR -->"])
def test_a_remark_after_a_choice_is_carried(channel, choice):
    channel.write(FEEDBACK, entry(impact=f"{choice} # but worse in production"))
    assert channel.data("inject")["injected"][0]["impact"] == "MINOR"
    assert "but worse in production" in channel.read(STATE)


def test_two_entries_that_each_open_a_fence_beside_a_label_stay_two(channel):
    channel.write(FEEDBACK, "\n".join(changed("Mend it.", f"```\nmake {n}\n\n```", entry(n)) for n in (1, 2)))
    assert channel.problems("inject") == []
    assert channel.problems() == []
    assert [issue.count("> make") for issue in issues_by_lines(channel.read(STATE))] == [1, 1]


def test_an_unindented_checklist_holds_its_entry_back_and_is_not_numbered(channel):
    channel.write(FEEDBACK, changed("Mend it.", "Steps:\n- [ ] one\n- [ ] two"))
    before = channel.snapshot()
    for command in ("inject", "fix"):
        assert channel.problems(command) == [("missing-id", 7), ("missing-id", 8)]
    assert channel.snapshot() == before
    assert "indent it" in channel.run("next").err


def test_every_error_is_reported(channel):
    channel.write(FEEDBACK, entry(1, impact="HUGE") + changed("Type: bug", "Type: wish", entry(2, impact="")))
    assert channel.problems() == [("bad-field", 2), ("bad-field", 8), ("bad-field", 9)]


@pytest.mark.parametrize(
    ("text", "problems"),
    [
        ("# Feedback\n\nWrite below.\n\n" + CLEAN, []),
        ("Setext\n======\n\n***\n<!-- only\na comment -->\n", []),
        ("Copy this:\n\n```\n" + CLEAN + "```\n\nShip on Friday.\nReally.\n", [("stray-text", 12)]),
        (CLEAN + "\n```\nlog\n```\n", [("stray-text", 8)]),
        (CLEAN + "\n<!-- note --> and more\n", [("stray-text", 8)]),
        (CLEAN + "\n<!-- a --> and more <!-- b -->\n", [("stray-text", 8)]),
        (CLEAN + "\nNever deploy\non Fridays\n---\n", [("stray-text", 8)]),
        (CLEAN + "```\n<<<<<<< HEAD\n=======\n>>>>>>> quoted\n```\n", [("conflict", 8)]),
        ("If unsure:\n\nImpact: MINOR\nType: concern\nOwner: agent\n\n" + CLEAN, []),
        ("Copy this:\n\n```\n- [ ] <FEEDBACK-ID>: title\n```\n", []),
        (CLEAN + "\n```\n[ERROR] POST /api/feedback-form\n```\n", [("stray-text", 8)]),
        ("".join(changed("Mend it.", "Run\n```\nmake", entry(n)) for n in (1, 2)), [("left-open", 9)]),
        ("Fields:\n- Impact: MAJOR or MINOR\n- Type: category\n- Description: text\n\n" + CLEAN, []),
        (CLEAN + "  - Power: 5 W\n", []),
        (CLEAN + "## Next\n" + entry(2), []),
        (changed("[ ]", "[X]"), [("withdrawn", 1)]),
        (changed("MAJOR", "whatever", entry(issue=7)), [("lost-issue", 1)]),
        ("".join(entry(n, issue=n) for n in range(1, 11)), [("lost-issue", 6 * n + 1) for n in range(10)]),
    ],
)
def test_warnings(channel, text, problems):
    channel.write(FEEDBACK, text)
    assert channel.problems() == problems
    assert channel.run("validate").code == 0
    if problems:
        assert channel.run("validate", "--strict").code == 2
    else:
        channel.ok("validate", "--strict")


@pytest.mark.parametrize(
    ("path", "old", "new", "line"),
    [
        (FEEDBACK, "It works.", "It works on Mondays.", 5),
        (FEEDBACK, "-->", "--> and again", 1),
        (FEEDBACK, "Mend it.\n", "Mend it.\n  - Files: a.py\n", 7),
        (FEEDBACK, "MAJOR", "BLOCKER (was MAJOR), prod is down", 2),
        (FEEDBACK, "MAJOR", "CRITICAL", 2),
        (FEEDBACK, "MAJOR", "MAJOR # now losing data", 2),
        (FEEDBACK, "Mend it.\n", "Mend it.\n  - Owner: human\n", 7),
        (STATE, "Impact: MAJOR", "Impact: MINOR", 2),
    ],
)
def test_an_entry_that_differs_from_its_issue(channel, path, old, new, line):
    channel.write(FEEDBACK, CLEAN)
    channel.ok("inject")
    channel.replace(path, old, new)
    assert channel.problems() == [("not-delivered", line)]


@pytest.mark.parametrize(
    ("old", "new"), [("Status: OPEN", "Status: IN_PROGRESS"), ("About Title 1.", "About\n    Title 1. Triage agrees.")]
)
def test_triage_of_an_issue_is_no_difference(channel, old, new):
    channel.write(FEEDBACK, CLEAN)
    channel.ok("inject")
    channel.replace(STATE, old, new)
    assert channel.problems() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_marker_whose_issue_is_in_the_history(channel, encoding):
    channel.write(FEEDBACK, entry(1, issue=1) + entry(2, issue=2))
    channel.write(".vibe/HISTORY.md", "Done: ISSUE-001. Not ISSUE-0011, ISSUE-0021 or ISSUE-002.5".encode(encoding))
    assert channel.problems() == [("lost-issue", 7)]


def test_of_an_issue_from_agentctl_only_first_lines_are_compared(channel):
    channel.write(FEEDBACK, entry(description="First.\n    Second.", issue=1))
    issue = "- [ ] ISSUE-001: FEEDBACK-001 - bug\n  - Impact: MAJOR\n  - Unblock Condition: It works.\n"
    channel.replace(STATE, "- None.\n", issue + "  - Notes: Bug: First.\n  - Proposed action: Mend it.\n")
    assert channel.problems() == []
    channel.replace(FEEDBACK, "First.", "Changed.")
    assert channel.problems() == [("not-delivered", 4)]


def test_the_scanner_and_the_schema_know_the_same_names():
    properties = load_schema("feedback-entry")["properties"]
    assert list(IMPACTS) == properties["impact"]["enum"]
    assert properties.keys() - {"id", "title", "other_fields"} == FIELDS.keys()
    for key, field in FIELDS.items():
        assert properties[key]["title"] == field.label


def test_an_entry_typed_over_the_example_is_an_error(channel):
    channel.write(FEEDBACK, FEEDBACK_TEMPLATE.replace("NNN: A short title", "001: Prod is down"))
    assert channel.problems() == [("stray-text", 10)]
    assert channel.run("validate").code == 2
