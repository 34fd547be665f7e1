"""Which issue, record and key are an entry's."""

import pytest
from support import FEEDBACK, HISTORY, STATE, entry

from feedback_hooks.channel.files import Channel
from feedback_hooks.repo.root import open_project
from feedback_hooks.repo.sources import Source

KEY = "3f9a1c2e"
OWNER = f"  - Owner: agent <!-- key: {KEY} -->\n"


def read(repo):
    return Channel(Source(open_project(repo.root)))


def keys(repo):
    return {link.id: link.key for link in read(repo).links.all()}


@pytest.mark.parametrize("more", ["", OWNER], ids=["derived", "stored"])
@pytest.mark.parametrize("description", ["Plain.", "\n    ```\n    a <b>\n\n    > c\n    ```", "Steps:\n    1. one"])
def test_the_entry_its_record_and_its_issue_have_one_key(channel, more, description):
    channel.write(FEEDBACK, entry(title="List<String>\n  wraps", description=description, more=more))
    written = keys(channel)
    channel.ok("inject")
    assert keys(channel) == written
    channel.ok("ack")
    assert keys(channel) == written
    (channel.root / HISTORY).unlink()
    assert keys(channel) == written


def test_a_derived_key_survives_formatting(channel):
    channel.write(FEEDBACK, entry(title="A *big* one", description="Steps:\n    1. one\n    2. a <b> \\_c"))
    written = keys(channel)
    channel.write(FEEDBACK, entry(title="A _big_\n  one", description="Steps:\n\n    1. one\n    1. a \\<b> _c"))
    assert keys(channel) == written


def test_entries_with_the_same_words_have_two_keys(channel):
    channel.write(FEEDBACK, entry(1, "Same") + entry(2, "Same"))
    assert len(set(keys(channel).values())) == 2


def test_inject_stores_no_key(channel):
    channel.write(FEEDBACK, entry())
    channel.ok("inject")
    assert channel.read(FEEDBACK) == entry(issue=1)


def test_a_copied_key_stays_its_first_holders(channel):
    channel.write(FEEDBACK, entry(1, more=OWNER) + entry(2, more=OWNER))
    written = keys(channel)
    assert written["FEEDBACK-001"] == KEY != written["FEEDBACK-002"]
    channel.replace(FEEDBACK, "[ ] FEEDBACK-002", "[x] FEEDBACK-002")
    channel.ok("ack")
    assert keys(channel) == written


def test_the_archive_holds_a_key_before_any_entry(channel):
    channel.write(FEEDBACK, entry(1, more=OWNER))
    channel.ok("inject")
    channel.ok("ack")
    channel.write(FEEDBACK, entry(2, more=OWNER))
    assert read(channel).links.by_key(KEY).id == "FEEDBACK-001"


def test_an_entry_that_a_stale_save_brought_back_is_its_record(channel):
    channel.write(FEEDBACK, entry())
    channel.ok("inject")
    channel.ok("ack")
    channel.write(FEEDBACK, entry(issue=1))
    (link,) = read(channel).links.all()
    assert None not in (link.entry, link.record, link.issue)


@pytest.mark.parametrize(
    ("old", "new", "issue_id"),
    [
        ("FEEDBACK-001 - Title 1", "Mend the export", "ISSUE-001"),
        ("ISSUE-001", "ISSUE-007", "ISSUE-007"),
        ("FEEDBACK-001", "FEEDBACK-009", "ISSUE-001"),
    ],
)
def test_an_issue_is_still_the_entrys_after_an_edit(channel, old, new, issue_id):
    channel.write(FEEDBACK, entry())
    channel.ok("inject")
    channel.replace(STATE, old, new)
    (link,) = read(channel).links.current
    assert link.issue.id == issue_id


def test_an_unrelated_issue_with_its_id_is_not_the_entrys(channel):
    channel.write(FEEDBACK, entry(issue=1))
    channel.replace(STATE, "- None.\n", "- [x] ISSUE-001: Flaky test\n")
    assert channel.problems() == [("lost-issue", 1)]


def test_only_the_records_that_matter_are_read(channel):
    channel.write(FEEDBACK, "".join(entry(number).replace("[ ]", "[x]") for number in range(1, 50)))
    channel.ok("ack")
    channel.write(FEEDBACK, entry(50))
    opened = read(channel)
    assert [link.id for link in opened.links.current] == ["FEEDBACK-050"]
    assert opened.links.by_feedback_number(7).title == "Title 7"
    assert "section" not in vars(opened.archive)


def test_who_wrote_it_and_where_it_goes_reach_the_issue_and_the_record(channel):
    channel.write(FEEDBACK, entry(more="  - Deliver to: agent-1, `fix/a_b`\n  - Written by: agent\n"))
    channel.ok("inject")
    channel.ok("ack")
    (link,) = read(channel).links.current
    assert link.issue.deliver_to == link.record.deliver_to == ("agent-1", "fix/a_b")
    assert link.issue.by_agent
    assert link.record.by_agent


@pytest.mark.parametrize("commands", [[], ["inject"], ["inject", "ack"]], ids=["written", "injected", "archived"])
def test_mentions_in_peoples_text_move_no_counter(channel, commands):
    channel.add("See FEEDBACK-7777", "MAJOR", "And ISSUE-8888.\n\nFEEDBACK-9999 too.")
    for command in commands:
        channel.ok(command)
    assert channel.add("Next") == "FEEDBACK-002"
    assert channel.data("inject")["injected"][-1]["issue_id"] == "ISSUE-002"
