"""An issue is open until it clearly says otherwise. Absence and unreadability never settle one."""

import pytest
from support import FEEDBACK, HISTORY, SETTINGS, STATE, STATE_TEXT, entry

HEADER_LINE = 9
STATUS_LINE = 11


@pytest.fixture
def injected(channel):
    channel.write(FEEDBACK, entry(impact="BLOCKER"))
    channel.ok("inject")
    return channel


def is_open(repo):
    (row,) = repo.data("status")["entries"]
    return row["open"]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("- [ ] ISSUE", "- [~] ISSUE", HEADER_LINE),
        ("- [ ] ISSUE", "- [] ISSUE", HEADER_LINE),
        ("- [ ] ISSUE", "- [done] ISSUE", HEADER_LINE),
        ("- [ ] ISSUE", "- ✅ ISSUE", HEADER_LINE),
        ("- [ ] ISSUE", "- ISSUE", HEADER_LINE),
        ("- [ ] ISSUE", "ISSUE", HEADER_LINE),
        ("- [ ] ISSUE", "### ISSUE", HEADER_LINE),
        ("- [ ] ISSUE", "## ISSUE", HEADER_LINE),
        ("- [ ] ISSUE-001:", "- ~~ISSUE-001~~:", HEADER_LINE),
        ("## Active issues", "## Open issues", HEADER_LINE),
        ("## Active issues", "### Active issues", HEADER_LINE),
        ("Status: OPEN", "Status: REOPENED", STATUS_LINE),
        ("Status: OPEN", "Status: not fixed", STATUS_LINE),
    ],
)
def test_an_unreadable_issue_is_open_and_warns(injected, old, new, line):
    injected.replace(STATE, old, new)
    assert injected.problems() == [("unreadable-issue", line)]
    assert is_open(injected)
    assert "About Title 1." in injected.ok("brief").out


@pytest.mark.parametrize("settings", ["", "guard = false\n"])
def test_an_unreadable_issue_fails_the_strict_checks(injected, settings):
    injected.replace(STATE, "[ ] ISSUE", "[~] ISSUE")
    injected.write(SETTINGS, settings)
    assert injected.run("validate", "--strict").code == 2
    assert injected.run("next", "--fail-on", "issues").code == 1


@pytest.mark.parametrize("status", ["DEFERRED", "DONE (partly)", "**closed** by a1b2c3"])
def test_a_status_that_is_put_off_or_qualified_is_a_persons_to_decide(injected, status):
    injected.replace(STATE, "Status: OPEN", f"Status: {status}")
    assert is_open(injected)
    assert [item["kind"] for item in injected.data("inbox")["items"]] == ["decision"]


@pytest.mark.parametrize("status", ["RESOLVED", "DONE", "Fixed.", "**closed**"])
def test_a_status_that_settles(injected, status):
    injected.replace(STATE, "Status: OPEN", f"Status: {status}")
    assert injected.problems() == []
    assert not is_open(injected)


def test_a_ticked_issue_that_says_open_warns(injected):
    injected.replace(STATE, "[ ] ISSUE", "[x] ISSUE")
    assert injected.problems() == [("unreadable-issue", STATUS_LINE)]


def test_a_settled_issue_may_stand_under_another_heading(injected):
    injected.replace(STATE, "- [ ] ISSUE", "## Done\n\n- [ ] ISSUE")
    injected.replace(STATE, "Status: OPEN", "Status: RESOLVED")
    assert injected.problems() == []
    assert not is_open(injected)


def test_a_log_that_names_an_issue_is_no_second_issue(injected):
    injected.append(STATE, "- [x] ISSUE-001: FEEDBACK-001 - looked at it\n")
    assert injected.problems() == []
    assert is_open(injected)


def test_a_log_that_names_a_deleted_issue_does_not_settle_it(injected):
    injected.write(STATE, f"{STATE_TEXT}- Looked at ISSUE-001.\n")
    assert injected.problems() == [("lost-issue", 14)]


def test_the_unknown_status_of_an_agents_own_issue_is_its_own_business(injected):
    injected.replace(STATE, "Mend it.\n", "Mend it.\n- [ ] ISSUE-002: Mine\n  - Status: PONDERING\n")
    assert injected.problems() == []


def test_an_issue_is_read_where_feedback_md_is_absent(injected):
    (injected.root / FEEDBACK).unlink()
    injected.replace(STATE, "Status: OPEN", "Status: REOPENED")
    assert injected.problems() == [("unreadable-issue", STATUS_LINE)]
    assert is_open(injected)


def test_an_entry_that_was_archived_unsettled_can_be_lost(injected):
    injected.ok("ack")
    injected.write(STATE, STATE_TEXT)
    (lost,) = injected.data("validate")["diagnostics"]
    assert (lost["code"], lost["path"], lost["line"]) == ("lost-issue", HISTORY, 5)
    assert "`feedback-hooks fix`" in lost["hint"]


def test_a_reformatted_record_is_still_unsettled(injected):
    injected.ok("ack")
    injected.write(HISTORY, injected.read(HISTORY).replace("\n- ", "\n*   ").replace("\n  - ", "\n    * "))
    injected.write(STATE, STATE_TEXT)
    assert injected.problems() == [("lost-issue", 5)]


def test_a_record_from_the_first_release_stays_finished(injected):
    injected.ok("ack")
    injected.replace(HISTORY, "  - When archived: unsettled\n", "")
    injected.write(STATE, STATE_TEXT)
    assert injected.problems() == []


def test_a_changed_text_and_a_changed_impact_are_both_warned_of(injected):
    injected.replace(FEEDBACK, "BLOCKER", "MINOR")
    injected.replace(FEEDBACK, "About Title 1.", "Other words.")
    assert injected.problems() == [("not-delivered", 2), ("not-delivered", 4)]
