"""The plans that commands combine. Each changes what it says, and no other byte."""

import re

import pytest
from support import FEEDBACK, HISTORY, STATE, entry, issues_by_lines

from feedback_hooks.actions.ack import archive_entries, set_unsettled
from feedback_hooks.actions.inject import inject_entries
from feedback_hooks.channel.entry_edits import set_entry_impact, store_keys
from feedback_hooks.channel.fields import Impact, IssueStatus
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.issue_edits import (
    append_to_issue,
    rerender_issue,
    restore_issues,
    set_issue_impact,
    set_statuses,
)
from feedback_hooks.channel.new_entry import NewEntry, append_entry
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.repo.root import open_project
from feedback_hooks.repo.sources import Source

VALUES = {"title": "T", "impact": "MINOR", "type": "bug", "description": "D", "expected": "E", "proposed_action": "A"}


def apply(repo, plan):
    """Write what `plan` makes of the channel and of the key of its first link, and return that key."""
    channel = Channel(Source(open_project(repo.root)))
    key = next((link.key for link in channel.links.all()), "")
    for file in plan(channel, key).planned_files():
        repo.write(file.path, file.data)
    return key


@pytest.fixture
def injected(channel):
    channel.write(FEEDBACK, entry())
    channel.ok("inject")
    return channel


def test_plans_chain_and_write_feedback_md_last(channel):
    planned = append_entry(Channel(Source(open_project(channel.root))), NewEntry(VALUES, "0123abcd"), number_floor=6)
    planned = inject_entries(planned, ["0123abcd"])
    planned = archive_entries(planned, ["0123abcd"])
    link = planned.link("0123abcd")
    assert (link.record.id, link.issue.id) == ("FEEDBACK-007", "ISSUE-001")
    assert [file.path for file in planned.planned_files()] == [HISTORY, STATE]
    assert not channel.exists(HISTORY)


@pytest.mark.parametrize(
    "description",
    ["One\n- [ ] two\n- Impact: BLOCKER", "```\ncode\n```", "Open\n```\nfence", "a ```\nb", "- [ ] FEEDBACK-009: x\ny"],
)
def test_a_description_that_comes_last_starts_beside_its_label(channel, description):
    new = NewEntry({**VALUES, "description": description}, description_last=True)
    apply(channel, lambda planned, _: append_entry(append_entry(planned, new), new))
    assert len(re.findall(r"(?m)^  - Proposed action: A\n  - Description: \S", channel.read(FEEDBACK))) == 2
    assert channel.problems("inject") == []
    assert len(issues_by_lines(channel.read(STATE))) == 2


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "  - Owner: agent <!-- key: KEY -->\n"),
        ("  - Owner: human # me\n", "  - Owner: human # me <!-- key: KEY -->\n"),
    ],
)
def test_a_stored_key_is_the_derived_one_and_warns_of_nothing(channel, before, after):
    channel.write(FEEDBACK, entry().replace("  - Proposed", f"{before}  - Proposed"))
    channel.ok("inject")
    key = apply(channel, lambda planned, key: store_keys(planned, [key]))
    assert channel.read(FEEDBACK) == entry(issue=1).replace("  - Proposed", f"{after.replace('KEY', key)}  - Proposed")
    assert channel.problems() == []


def test_a_key_that_is_stored_in_a_record_outlasts_renumbering(injected):
    injected.ok("ack")
    key = apply(injected, lambda planned, key: store_keys(planned, [key]))
    injected.replace(HISTORY, "FEEDBACK-001", "FEEDBACK-005")
    assert apply(injected, lambda planned, _: planned) == key


@pytest.mark.parametrize(
    ("before", "after"),
    [("MAJOR", "MINOR"), ("**major** # for now", "**MINOR** # for now"), ("very bad\n    indeed", "MINOR")],
)
def test_setting_an_entrys_impact(channel, before, after):
    channel.write(FEEDBACK, entry(impact=before))
    apply(channel, lambda planned, key: set_entry_impact(planned, key, Impact.MINOR))
    assert channel.read(FEEDBACK) == entry(impact=after)


def test_setting_the_impact_of_an_archived_entry_and_its_issue(injected):
    injected.ok("ack")
    before = injected.read(HISTORY), injected.read(STATE)
    apply(injected, lambda planned, key: set_entry_impact(planned, key, Impact.MINOR))
    apply(injected, lambda planned, key: set_issue_impact(planned, key, Impact.MINOR))
    assert (injected.read(HISTORY), injected.read(STATE)) == tuple(text.replace("MAJOR", "MINOR") for text in before)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Status: OPEN", "Status: in progress"),
        ("Status: OPEN", "Status: waiting for review"),
        ("[ ] ISSUE", "[x] ISSUE"),
        ("[ ] ISSUE", "[~] ISSUE"),
        ("- [ ] ISSUE", "- ISSUE"),
    ],
)
def test_opening_an_issue_mends_whatever_says_otherwise(injected, old, new):
    before = injected.read(STATE)
    injected.replace(STATE, old, new)
    apply(injected, lambda planned, key: set_statuses(planned, {key: IssueStatus.OPEN}))
    assert injected.read(STATE) == before


def test_a_remark_that_would_qualify_the_new_status_goes(injected):
    injected.replace(STATE, "Status: OPEN", "**Status:** BLOCKED (on review)")
    apply(injected, lambda planned, key: set_statuses(planned, {key: IssueStatus.RESOLVED}))
    assert "  - **Status:** RESOLVED\n" in injected.read(STATE)


def test_an_issue_without_a_status_gets_one(injected):
    injected.replace(STATE, "  - Status: OPEN\n", "")
    apply(injected, lambda planned, key: set_statuses(planned, {key: IssueStatus.RESOLVED}))
    assert injected.data("status")["entries"][0]["issue_status"] == "RESOLVED"


def test_an_issue_that_opens_again_goes_back_to_the_active_issues(injected):
    injected.replace(STATE, "- [ ] ISSUE", "## Done\n\n- [x] ISSUE")
    apply(injected, lambda planned, key: set_statuses(planned, {key: IssueStatus.OPEN}))
    assert len(issues_by_lines(injected.read(STATE))) == 1
    assert injected.problems() == []


def test_an_issue_is_rendered_again_with_what_others_added(injected):
    injected.replace(STATE, "Status: OPEN", "Status: BLOCKED")
    injected.replace(STATE, "Mend it.\n", "Mend it.\n  - looked at the loop\n")
    apply(injected, lambda planned, key: append_to_issue(planned, key, "A person added", "Soon,\n- [ ] please."))
    before = injected.read(STATE)
    injected.replace(FEEDBACK, "About Title 1.", "New words.")
    apply(injected, rerender_issue)
    assert injected.read(STATE) == before.replace("About Title 1.", "New words.")
    assert len(issues_by_lines(before)) == 1


@pytest.mark.parametrize("commands", [[], ["ack"]], ids=["entry", "record"])
def test_an_issue_is_restored_as_it_was_injected(channel, commands):
    more = "  - Owner: human\n  - Files: a.py\n    b.py\n  - Deliver to: all\n"
    channel.write(
        FEEDBACK, entry(title="A <b>\n  c", impact="MINOR # for now", description="One\n\n    two", more=more)
    )
    empty = channel.read(STATE)
    channel.ok("inject")
    injected = channel.read(STATE)
    for command in commands:
        channel.ok(command)
    channel.write(STATE, empty)
    apply(channel, lambda planned, key: restore_issues(planned, [key]))
    assert channel.read(STATE) == injected


def test_a_restored_issue_whose_id_is_taken_gets_a_new_one(channel):
    channel.write(FEEDBACK, entry(issue=1))
    channel.replace(STATE, "- None.\n", "- [ ] ISSUE-001: Flaky test\n")
    apply(channel, lambda planned, key: restore_issues(planned, [key]))
    assert channel.read(FEEDBACK) == entry(issue=2)
    assert channel.problems() == []


def test_an_issue_is_restored_from_a_record_of_agentctls(channel):
    channel.write(
        HISTORY, "## Feedback archive\n\n- 2026-01-01 FEEDBACK-001 -> ISSUE-???: Slow (Type: bug, Impact: MINOR)\n"
    )
    apply(channel, lambda planned, key: restore_issues(planned, [key]))
    assert "- [ ] ISSUE-001: FEEDBACK-001 - Slow\n  - Impact: MINOR\n" in channel.read(STATE)
    assert "  - Unblock Condition: Slow\n" in channel.read(STATE)


def test_a_records_unsettled_line_is_cleared_and_set(injected):
    injected.ok("ack")
    unsettled = injected.read(HISTORY)
    apply(injected, lambda planned, key: set_unsettled(planned, key, False))
    assert "unsettled" not in injected.read(HISTORY)
    apply(injected, lambda planned, key: set_unsettled(planned, key, True))
    assert injected.read(HISTORY) == unsettled


def test_an_invalid_entry_is_not_injected(channel):
    channel.write(FEEDBACK, entry(impact="HUGE"))
    with pytest.raises(InvalidInputError, match="bad-field"):
        apply(channel, lambda planned, key: inject_entries(planned, [key]))
