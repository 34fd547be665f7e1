"""Notes, and bare checkboxes: what people type into FEEDBACK.md without making an entry."""

import pytest
from support import FEEDBACK, entry

from feedback_hooks.channel.feedback_file import scan_feedback
from feedback_hooks.channel.notes import FEEDBACK_TEMPLATE
from feedback_hooks.formats.textfile import TextFile


def notes_in(text):
    return scan_feedback(TextFile(FEEDBACK, text.encode())).notes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FEEDBACK_TEMPLATE + entry(), ""),
        ("# Feedback\n\n## Open\n\n" + entry() + "\n---\n", ""),
        ("# FEEDBACK\n\n- Keep the audit table.\n  Always.\n\n" + entry(), "- Keep the audit table.\n  Always."),
        ("# Billing\n\n## Empty\n\n## Tables\n\nRead only.\n", "# Billing\n\n## Tables\n\nRead only."),
        ("One.\n\n" + entry() + "\nTwo.\n", "One.\n\nTwo."),
        (entry() + "## Notes\nStraight under it.\n", "## Notes\n\nStraight under it."),
        ("Run:\n```sh\n<!-- kept -->\nmake\n```\n", "Run:\n\n```sh\n<!-- kept -->\nmake\n```"),
        ("Copy this:\n\n```\n" + entry() + "```\n", "Copy this:"),
        (
            "<!-- hidden --> Shown <!-- hidden -->\nUse `<!-- this -->`, <!-- not\nthis --> ok",
            "Shown\nUse `<!-- this -->`, ok",
        ),
        ("An arrow <!-- that never closes", "An arrow <!-- that never closes"),
        ("Never deploy on Fridays.\n---\n", "Never deploy on Fridays."),
        ("Rules\r\n=====\r\n\r\nBe brief.\r\n", "# Rules\n\nBe brief."),
    ],
)
def test_the_notes(text, expected):
    assert notes_in(text) == expected


def test_add_inject_and_ack_leave_the_notes_alone(channel):
    channel.write(FEEDBACK, "# FEEDBACK\n\n## Notes\n\n- Keep the audit table.")
    channel.add("One")
    channel.append(FEEDBACK, "\nAnd the logs.\n")
    expected = "## Notes\n\n- Keep the audit table.\n\nAnd the logs."
    for command in ("validate", "inject", "ack"):
        assert channel.problems(command) == []
        assert notes_in(channel.read(FEEDBACK)) == expected


@pytest.mark.parametrize(
    ("heading", "problems"),
    [("## Notes", []), ("## notes:\n\n### Billing", []), ("## Notes\n\n## Other", [("stray-text", 12)])],
)
def test_only_prose_outside_the_notes_heading_warns(channel, heading, problems):
    channel.write(FEEDBACK, f"{entry()}\n{heading}\n\nKeep the audit table.\n")
    assert channel.problems() == problems


def test_the_warning_says_that_the_text_is_passed_on(channel):
    channel.write(FEEDBACK, "Keep the audit table.\n")
    (found,) = channel.data("validate")["diagnostics"]
    assert "passed to agents as notes" in found["message"]


@pytest.mark.parametrize(
    ("text", "problems"),
    [
        ("- [ ] Use Postgres\n", [("missing-id", 1)]),
        ("- [ ] One:\n- [x] Two\n- [ ] Three\n  - because\n", [("missing-id", line) for line in (1, 2, 3)]),
        ("- [ ] FEEDBACK-001: Use Postgres\n", [("missing-field", 1)]),
        (entry().replace("[ ]", "[x]") + "- [ ] Use Postgres\n", [("missing-id", 7)]),
    ],
)
def test_a_bare_checkbox_gets_one_diagnostic_that_names_fix(channel, text, problems):
    channel.write(FEEDBACK, text)
    found = [found for found in channel.data("validate")["diagnostics"] if found["code"] != "withdrawn"]
    assert [(diagnostic["code"], diagnostic["line"]) for diagnostic in found] == problems
    assert all("`feedback-hooks fix`" in diagnostic["hint"] for diagnostic in found)
