"""`fix` outside a merge: missing and repeated IDs."""

import pytest
from fix_support import assert_sound, deliver, ids, merge_by_hand
from support import FEEDBACK, HISTORY, LOOP_RESULT, STATE, entry

from feedback_hooks.channel.loop_result import state_hash
from feedback_hooks.formats.textfile import TextFile

HEADERS = [
    "- [ ] No ID",
    "- [ ]Tight",
    "- [ ] FEEDBACK-NNN: Copied",
    "- [ ] **FEEDBAK-1**: Misspelt",
    "- [ ] FEEDBACK-007: Kept",
]


@pytest.fixture
def missing_ids(channel):
    fields = entry().partition("\n")[2]
    channel.write(FEEDBACK, "".join(f"{header}\r\n{fields}" for header in HEADERS))
    return channel


def test_the_hint_for_a_missing_id_names_fix(missing_ids):
    diagnostics = missing_ids.data("next")["diagnostics"]
    assert [diagnostic["line"] for diagnostic in diagnostics] == [1, 7, 13, 19]
    for diagnostic in diagnostics:
        assert "feedback-hooks fix" in diagnostic["hint"]


def test_missing_ids_are_numbered_above_the_others(missing_ids):
    out = missing_ids.ok("fix").out
    assert "(no ID) -> FEEDBACK-008: No ID\n  at .vibe/FEEDBACK.md:1\n" in out
    assert ids(missing_ids) == {
        "No ID": (8, None),
        "Tight": (9, None),
        "Copied": (10, None),
        "Misspelt": (11, None),
        "Kept": (7, None),
    }
    assert missing_ids.read(FEEDBACK).count("\r\n") == len(HEADERS)


def test_repeated_ids_keep_their_links_and_the_published_side_its_numbers(repo):
    deliver(repo, "Published")
    merge_by_hand(repo, "Local", "Published")
    repo.append(STATE, "- ISSUE-001 is urgent.\n")
    last_line = len(repo.read(STATE).splitlines())
    digest = state_hash(TextFile("", repo.read(STATE).encode()))
    repo.write(LOOP_RESULT, {"result": "resolved", "state_sha256": digest})

    assert repo.problems("fix") == [("ambiguous-id", last_line)]
    assert ids(repo) == {"Published": (1, 1), "Local": (2, 2)}
    assert_sound(repo, ["Local", "Published"])
    assert repo.data("next")["recommended_role"] == "issues_triage"


def test_an_id_that_the_archive_has_is_renumbered(channel):
    live_entry = merge_by_hand(channel, "Archived", "Live")
    channel.replace(FEEDBACK, live_entry, "")
    channel.ok("ack")
    channel.write(FEEDBACK, live_entry)
    channel.ok("fix")
    assert_sound(channel, ["Archived", "Live"])


def test_an_issue_follows_an_entry_that_was_renumbered_by_hand(repo):
    deliver(repo, "Base")
    repo.replace(FEEDBACK, "FEEDBACK-001", "FEEDBACK-005")
    assert "FEEDBACK-001 -> FEEDBACK-005" in repo.ok("fix").out
    assert_sound(repo, ["Base"])


def test_markers_from_a_finished_merge_are_left_to_a_person(channel):
    channel.write(FEEDBACK, f"<<<<<<< HEAD\n{entry()}=======\n{entry()}>>>>>>> topic\n")
    before = channel.snapshot()
    assert channel.problems("fix") == [("conflict", 1)]
    assert channel.snapshot() == before


def test_an_entry_does_not_take_the_issue_of_a_record_with_the_same_ids(repo):
    deliver(repo, "Archived")
    repo.ok("ack")
    repo.write(FEEDBACK, entry(1, "Live", issue=1))
    repo.ok("fix")
    assert_sound(repo, ["Archived", "Live"])


def test_an_open_entry_that_was_archived_under_a_taken_id_is_renumbered(channel):
    merge_by_hand(channel, "First", "Second")
    channel.replace(FEEDBACK, "FEEDBACK-001: Second", "FEEDBACK-002: Second")
    channel.ok("fix")
    channel.ok("ack")
    for path in (STATE, HISTORY):
        channel.replace(path, "FEEDBACK-002", "FEEDBACK-001")
    assert "FEEDBACK-001 -> FEEDBACK-002: Second" in channel.ok("fix").out
    assert_sound(channel, ["First", "Second"])
