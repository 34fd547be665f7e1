"""init, add, inject and ack."""

import hashlib
import json
import os
import re
import stat

import pytest
from support import FEEDBACK, HISTORY, LOOP_RESULT, STATE, STATE_TEXT, entry

from feedback_hooks.channel.identifiers import derived_key

ISSUE = """\
- [ ] ISSUE-001: FEEDBACK-001 - Title 1
  - Impact: MAJOR
  - Status: OPEN
  - Owner: agent
  - Unblock Condition: It works.
  - Evidence Needed: Output that shows the expected behaviour. (Key 0e03533c)
  - Notes: Bug: About Title 1.
  - Proposed action: Mend it.
"""


def test_init_gives_a_clean_channel_and_never_overwrites(folder):
    folder.write(STATE, "mine")
    assert folder.data("init")["created"] == [FEEDBACK]
    assert folder.read(STATE) == "mine"
    assert not re.search(r"FEEDBACK-\d", folder.read(FEEDBACK))
    folder.ok("validate", "--strict")
    folder.ok("next")
    assert folder.data("init")["created"] == []


@pytest.mark.parametrize("command", ["validate", "inject", "ack", "next", "fix", "status", "brief", "ci"])
def test_without_feedback_md_nothing_happens(folder, command):
    folder.write(STATE, "<<<<<<< broken\n")
    folder.ok(command)
    assert os.listdir(folder.root / ".vibe") == ["STATE.md"]


def test_add_numbers_above_all_three_files(channel):
    channel.write(FEEDBACK, "<!--\n" + entry(900) + "-->\n" + entry(2).rstrip())
    assert channel.add("First") == "FEEDBACK-003"
    channel.append(STATE, "- See FEEDBACK-010.\n")
    assert channel.add("Second") == "FEEDBACK-011"
    channel.write(HISTORY, "- 2026-01-01 FEEDBACK-1200 -> ISSUE-001: Old\n")
    assert channel.add("Third", "minor", None, "--owner", "Human") == "FEEDBACK-1201"
    written = re.sub("key: [0-9a-f]{8}", "key: KEY", channel.read(FEEDBACK))
    assert written.endswith(entry(1201, "Third", "MINOR", more="  - Owner: human <!-- key: KEY -->\n"))


def test_add_refuses_and_writes_nothing(channel):
    missing = channel.run("add", "Title", "--impact", "MAJOR")
    assert missing.code == 2
    assert "--type, --description, --expected and --action must be given" in missing.err
    flags = ["--type", "bug", "--description", "a", "--expected", "b", "--action", "c"]
    assert "Did you mean MAJOR?" in channel.run("add", "Title", "--impact", "MAJR", *flags).err
    assert channel.read(FEEDBACK) == ""


@pytest.mark.parametrize(("text", "line"), [("<!-- left open\n", 1), (entry(more="    ```\n    left open\n"), 7)])
def test_add_never_writes_into_a_comment_or_a_fence_that_was_left_open(channel, text, line):
    channel.write(FEEDBACK, text)
    flags = ["--impact", "MAJOR", "--type", "bug", "--description", "a", "--expected", "b", "--action", "c"]
    assert channel.problems("add", "Title", *flags) == [("left-open", line)]
    assert channel.read(FEEDBACK) == text


def test_inject_writes_the_issue_and_the_marker_and_nothing_else(channel):
    channel.write(FEEDBACK, entry())
    os.chmod(channel.root / STATE, 0o640)
    assert "Would inject FEEDBACK-001 as ISSUE-001" in channel.ok("feedback", "inject", "--dry-run").out
    assert channel.read(STATE) == STATE_TEXT
    channel.ok("feedback", "inject")
    assert channel.read(STATE) == STATE_TEXT.replace("- None.\n", ISSUE)
    assert channel.read(FEEDBACK) == entry(issue=1)
    assert stat.S_IMODE(os.stat(channel.root / STATE).st_mode) == 0o640
    assert channel.ok("inject").out == "Nothing to inject.\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, f"# STATE\n\n## Active issues\n\n{ISSUE}"),
        ("# S", f"# S\n\n## Active issues\n\n{ISSUE}"),
        ("## Active issues", f"## Active issues\n\n{ISSUE}"),
        ("## Active issues\n(None)\n## Next\n", f"## Active issues\n\n{ISSUE}\n## Next\n"),
        ("## Active issues\n\n(No active issues)\n\n---\n\n# Next\n", f"## Active issues\n\n{ISSUE}\n---\n\n# Next\n"),
        ("## Active issues\n\nProse.\n### Sub\n", f"## Active issues\n\nProse.\n### Sub\n\n{ISSUE}"),
        ("- a\n  ```\n  open\n\n## Active issues\n", f"- a\n  ```\n  open\n\n## Active issues\n\n{ISSUE}"),
        ("## Active issues\n\n## Log\n```\nopen\n", f"## Active issues\n\n{ISSUE}\n## Log\n```\nopen\n"),
        (
            "## Active issues\n\n- [ ] ISSUE-47.5-R1: Odd\n  - None.\n",
            f"## Active issues\n\n- [ ] ISSUE-47.5-R1: Odd\n  - None.\n{ISSUE}",
        ),
    ],
)
def test_where_the_issue_goes(folder, before, after):
    folder.write(FEEDBACK, entry())
    if before is not None:
        folder.write(STATE, before)
    assert folder.problems("inject") == []
    assert folder.read(STATE) == after


@pytest.mark.parametrize(
    ("state", "line"),
    [
        ("## Active issues (2)\n", 1),
        ("Active issues\n---\n", 1),
        ("```\n## Active issues\n```\n\n## Active issues\n", 2),
        ("## Active issues\n\n```\n## Quoted\n```\n", 4),
    ],
)
def test_a_warning_when_agentctl_would_not_see_the_issue(channel, state, line):
    channel.write(STATE, state)
    channel.write(FEEDBACK, entry())
    assert channel.problems("inject") == [("agentctl-blind", line)]
    assert channel.problems("validate") == [("agentctl-blind", line)]


@pytest.mark.parametrize(
    ("state", "code", "line"),
    [
        ("```\n## Active issues\n", "left-open", 1),
        ("## Active issues\n<!-- open\n", "left-open", 2),
        ("<<<<<<< HEAD\n", "conflict", 1),
        ("a\0b", "nul-bytes", 1),
        ("## Active issues\n- [ ] ISSUE-1: a\n- [ ] ISSUE-1: b\n", "repeated-issue", 3),
        ("café".encode("cp1252"), "cannot-encode", 1),
    ],
)
def test_a_fault_of_state_md_means_nothing_is_written(channel, state, code, line):
    channel.write(STATE, state)
    channel.write(FEEDBACK, entry(title="日本語"))
    before = channel.snapshot()
    assert (code, line) in channel.problems("inject")
    assert channel.run("inject").code == 2
    assert channel.snapshot() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_each_file_keeps_its_encoding_and_line_ends(channel, encoding):
    def saved(text):
        return text.replace("Title 1", "Café").replace("One", "Öne").replace("\n", "\r\n").encode(encoding)

    channel.write(FEEDBACK, saved(entry()))
    channel.write(STATE, saved(STATE_TEXT))
    channel.ok("inject")
    assert (channel.root / FEEDBACK).read_bytes() == saved(entry(issue=1))
    issue = ISSUE.replace("0e03533c", derived_key("FEEDBACK-001", "Café", "About Café."))
    assert (channel.root / STATE).read_bytes() == saved(STATE_TEXT.replace("- None.\n", issue))


@pytest.mark.parametrize("expected", ["TBD", "none.", "n/a", "```\n    code\n    ```", "a <b>"])
def test_the_unblock_condition_is_never_a_placeholder_to_agentctl(channel, expected):
    channel.write(FEEDBACK, entry(title="<short title>").replace("It works.", f"\n    {expected}"))
    channel.ok("inject")
    header, line = re.findall(r"(?m)^(?:- \[ \]|  - Unblock Condition:) (.*)$", channel.read(STATE))
    assert line.lower() not in ("", "tbd", "none.", "n/a")
    assert "<" not in header + line
    assert channel.problems() == []


def test_a_stale_save_heals_but_a_shortened_entry_is_sent_again(channel):
    channel.write(FEEDBACK, entry(description="Do not drop the table"))
    channel.ok("inject")
    state = channel.read(STATE)
    channel.write(FEEDBACK, entry(description="Do not drop the table"))
    channel.ok("inject")
    assert channel.read(STATE) == state
    channel.write(FEEDBACK, entry(description="drop the table"))
    assert channel.data("inject")["injected"][0]["issue_id"] == "ISSUE-002"


@pytest.mark.parametrize(
    ("old", "new"), [("\n    - drop", ""), ("\n    - back up", ""), ("Mend it.", "Mend it.\n  - Owner: human")]
)
def test_an_edited_entry_that_is_sent_again_makes_a_new_issue(channel, old, new):
    text = entry(description="Steps:\n    - back up\n    - drop")
    for version in (text, text.replace(old, new)):
        channel.write(FEEDBACK, version)
        channel.ok("inject")
    assert "ISSUE-002: FEEDBACK-001" in channel.read(STATE)


def test_an_entry_that_is_sent_again_into_its_resolved_issue_gets_a_warning(channel):
    channel.write(FEEDBACK, entry())
    channel.ok("inject")
    channel.replace(STATE, "OPEN", "RESOLVED")
    channel.write(FEEDBACK, entry())
    assert channel.problems("inject") == [("not-delivered", 1)]
    assert channel.read(STATE).count("FEEDBACK-001") == 1


@pytest.mark.parametrize(
    "text", ["- None\n  of the tests run\n", "Blockers left:\nnone\n", "### Blockers\n- None.\n\n### Minor\n"]
)
def test_words_that_only_look_like_a_placeholder_stay(channel, text):
    channel.replace(STATE, "- None.\n", text)
    channel.write(FEEDBACK, entry())
    channel.ok("inject")
    assert text in channel.read(STATE)


def test_the_placeholder_above_a_subheading_goes(channel):
    channel.replace(STATE, "- None.\n", "- None.\n\n### Notes\n")
    channel.write(FEEDBACK, entry())
    channel.ok("inject")
    assert "None" not in channel.read(STATE)


def state_hash(channel):
    return hashlib.sha256(channel.read(STATE).replace("\r\n", "\n").encode()).hexdigest()


@pytest.mark.parametrize("dropped_key_comes_first", [False, True])
def test_a_loop_result_that_matched_is_kept_in_step(channel, dropped_key_comes_first):
    channel.write(STATE, "\ufeff" + STATE_TEXT.replace("\n", "\r\n"))
    channel.write(FEEDBACK, entry())
    kept = {"report": {"result": "resolved", "note": "é"}, "result": "resolved", "state_sha256": state_hash(channel)}
    dropped = {"triage_acknowledged_for_state": True}
    record = kept | dropped
    if dropped_key_comes_first:
        record = dropped | kept
    channel.write(LOOP_RESULT, json.dumps(record, indent=3))
    channel.ok("inject")
    expected = kept | {"result": "feedback_injected", "state_sha256": state_hash(channel)}
    assert channel.read(LOOP_RESULT) == json.dumps(expected, indent=3)
    assert channel.data("next")["recommended_role"] == "issues_triage"


@pytest.mark.parametrize("record", ['{"state_sha256": "other"}', "{broken", "[]"])
def test_a_loop_result_that_did_not_match_is_left_alone(channel, record):
    channel.write(FEEDBACK, entry())
    channel.write(LOOP_RESULT, record)
    channel.ok("inject")
    assert channel.read(LOOP_RESULT) == record
    assert channel.data("next")["recommended_role"] == "stop"


def test_ack_moves_whole_entries_and_keeps_the_rest(channel):
    first = entry(1, description="One\n    two", more="  - Owner: human\n  - Files: a.py\n")
    channel.write(FEEDBACK, f"# F\n\n{first}\n{entry(2).replace('[ ]', '[x]')}\n## Later\n\n")
    channel.ok("inject")
    channel.append(FEEDBACK, entry(3))
    channel.write(HISTORY, "# H\n\n## Feedback archive\n\n## Notes\n")
    assert channel.ok("ack", "--dry-run").out == "Would archive 2 feedback entries to HISTORY.md.\n"
    assert channel.ok("ack").out == "Archived 2 feedback entries to HISTORY.md.\n"
    assert channel.read(FEEDBACK) == f"# F\n\n## Later\n\n{entry(3)}"
    rest = "  - Expected: It works.\n  - Proposed action: Mend it.\n"
    assert re.sub("key: [0-9a-f]+", "KEY", re.sub(r"\d{4}-\d\d-\d\d", "DATE", channel.read(HISTORY))) == (
        "# H\n\n## Feedback archive\n\n- DATE FEEDBACK-001 -> ISSUE-001: Title 1 (Type: bug, Impact: MAJOR)\n"
        f"  - Description: One\n    > two\n{rest}  - Owner: human <!-- KEY -->\n  - Files: a.py\n"
        "  - When archived: unsettled\n"
        "- DATE FEEDBACK-002 -> withdrawn: Title 2 (Type: bug, Impact: MAJOR)\n"
        f"  - Description: About Title 2.\n  - Expected: It works.\n  - Owner: agent <!-- KEY -->\n"
        "  - Proposed action: Mend it.\n\n## Notes\n"
    )
    assert channel.ok("ack").out == "Nothing to archive.\n"


def test_ack_never_archives_an_entry_that_hides_another(channel):
    channel.write(FEEDBACK, entry(issue=1, more="    - [ ] FEEDBACK-002: Hidden\n"))
    assert channel.run("ack").code == 2
    assert not channel.exists(HISTORY)


def test_ack_never_joins_stray_text_to_another_entry(channel):
    channel.write(FEEDBACK, entry(1) + entry(2, issue=1, more="  - Owner: agent\n") + "\nStray\n  - Owner: human\n")
    assert channel.run("ack").code == 2
    assert not channel.exists(HISTORY)


def test_ack_leaves_a_conflicted_history_alone(channel):
    channel.write(FEEDBACK, entry(issue=1))
    channel.write(HISTORY, "<<<<<<< HEAD\n")
    assert channel.problems("ack") == [("conflict", 1)]
    assert channel.problems("validate") == [("conflict", 1)]
    assert channel.read(FEEDBACK) == entry(issue=1)


def test_an_id_that_the_archive_used_is_injected_with_a_warning(channel):
    channel.write(HISTORY, "- 2026-01-01 FEEDBACK-001 -> ISSUE-004: Old (Type: bug, Impact: MINOR)\n")
    channel.write(FEEDBACK, entry())
    assert channel.problems("inject") == [("reused-id", 1)]
    assert "ISSUE-005: FEEDBACK-001" in channel.read(STATE)


def test_writing_leaves_nothing_else_in_git_status(repo):
    repo.add("One")
    repo.ok("inject")
    repo.ok("ack")
    assert repo.status() == [f"A  {HISTORY}", f" M {STATE}"]
