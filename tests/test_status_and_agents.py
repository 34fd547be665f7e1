"""`status`, `brief`, and `agent-hook` with no client."""

import json

import pytest
from rich.cells import cell_len
from support import COMMAND, FEEDBACK, GATES, HISTORY, STATE, UNMEASURED, entry

import feedback_hooks


@pytest.fixture
def busy(channel):
    """An entry at every stage."""
    channel.add("Archived", "MINOR")
    channel.ok("inject")
    channel.ok("ack")
    for number, title in enumerate(("Triaged", "Resolved", "Moved to history", "Deleted", "Injected"), start=2):
        channel.append(FEEDBACK, entry(number, title))
    channel.ok("inject")
    channel.replace(
        STATE, "Triaged\n  - Impact: MAJOR\n  - Status: OPEN", "Triaged\n  - Impact: MAJOR\n  - Status: BLOCKED"
    )
    channel.replace(STATE, "[ ] ISSUE-003", "[x] ISSUE-003")
    channel.replace(STATE, "- [ ] ISSUE-004: FEEDBACK-004 -", "- Done:")
    channel.append(HISTORY, "\n## Resolved\n\n- ISSUE-004: done\n")
    channel.replace(FEEDBACK, entry(5, "Deleted", issue=5), "")
    channel.append(FEEDBACK, entry(7, "Lost", issue=99) + entry(8, "Withdrawn").replace("[ ]", "[x]"))
    channel.append(FEEDBACK, entry(9, "日本語 ✅ e\u0301 " * 20, "BLOCKER"))
    channel.write(f"{GATES}/plan_gate.yaml", "done: true")
    return channel


def test_status_follows_each_entry_highest_impact_first(busy):
    result = busy.data("status")
    assert [(row["id"][-1], row["stage"], row["issue_status"]) for row in result["entries"]] == [
        ("9", "written", None),
        ("7", "lost", None),
        ("5", "injected", "OPEN"),
        ("6", "injected", "OPEN"),
        ("2", "triaged", "BLOCKED"),
        ("1", "archived", "OPEN"),
        ("3", "resolved", "RESOLVED"),
        ("4", "resolved", None),
        ("8", "withdrawn", None),
    ]
    assert result["gates"] == [{"path": f"{GATES}/plan_gate.yaml", "type": "plan", "state": "answered"}]


@pytest.mark.parametrize("columns", [2, 40, 61, 80, 81])
def test_the_table_fits_the_terminal(busy, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    lines = busy.ok("status").out.splitlines()
    assert len(lines) == 11
    assert max(map(cell_len, lines)) in (columns - 1, columns)
    assert columns < 60 or lines[0].index("TITLE") == lines[1].index("日") == lines[2].index("Lost")


def test_old_finished_entries_are_hidden_unless_asked_for(channel):
    channel.write(
        HISTORY, "## Feedback archive\n" + "".join(f"- 2026-01-01 FEEDBACK-{n} -> withdrawn: a\n" for n in range(12))
    )
    assert channel.ok("status").out.endswith("2 older finished entries: see --all.\n")
    assert len(channel.ok("status", "--all").out.splitlines()) == 13


def test_the_brief_has_the_words_of_what_is_new_and_nothing_settled(busy):
    text = feedback_hooks.brief(busy.root)
    heads = [line.split(" (")[0] for line in text.splitlines()[1:] if not line.startswith(" ")]
    assert heads[:4] == ["BLOCKER FEEDBACK-009", "MAJOR FEEDBACK-002", "MAJOR FEEDBACK-006", "MAJOR FEEDBACK-007"]
    assert heads[4] == "MAJOR FEEDBACK-005"  # Only its issue is left, so it follows the entries.
    assert "gate close" in heads[5]
    assert heads[6:] == ["MINOR FEEDBACK-001"]
    assert "About Injected." in text
    assert "About Triaged." not in text


@pytest.mark.slow
@pytest.mark.parametrize("limit", [200, 1000, 8000])
def test_the_brief_keeps_its_bound_and_leads_with_the_blocker(channel, limit):
    many = "".join(entry(number, impact="MINOR") for number in range(1, 10_000))
    channel.write(FEEDBACK, many + entry(10_000, "Stop", "BLOCKER", "long " * 5000))
    result = json.loads(channel.shell(*COMMAND, "brief", "--format=json", "--max-chars", limit, env=UNMEASURED).out)
    assert len(result["text"]) < limit
    assert result["text"].splitlines()[1].startswith("BLOCKER FEEDBACK-10000")
    assert result["shown"] + result["left_out"] == 10_000
    assert f"Left out: {result['left_out']} more items" in result["text"]
    assert channel.run("brief", "--max-chars", "5").code == 2


def added_text(reply):
    return json.loads(reply)["hookSpecificOutput"]["additionalContext"]


def hook(repo, event, *flags, **more):
    return repo.ok("agent-hook", *flags, stdin={"hook_event_name": event, "cwd": str(repo.root), **more}).out


def test_a_blocker_holds_the_agent_until_it_is_triaged_and_never_twice(channel):
    for event in ("SessionStart", "UserPromptSubmit", "Stop"):
        assert hook(channel, event) == ""
    channel.add("Minor", "MINOR")
    assert json.loads(hook(channel, "Stop"))["decision"] == "block"
    channel.ok("inject")
    assert hook(channel, "Stop") == ""
    channel.add("Theirs", "BLOCKER", None, "--owner", "human")
    channel.ok("inject")
    assert hook(channel, "Stop") == ""
    channel.add("Billing", "BLOCKER")
    channel.ok("inject")
    assert "About Billing." in json.loads(hook(channel, "Stop"))["reason"]
    assert hook(channel, "Stop", stop_hook_active=True) == ""
    assert hook(channel, "PreToolUse") == ""
    brief = channel.ok("brief").out.strip()
    assert added_text(hook(channel, "SessionStart")) == brief
    assert added_text(hook(channel, "UserPromptSubmit", "--bad")) == brief
    assert len(added_text(hook(channel, "SessionStart", "--max-chars=300"))) <= 300
    channel.write(STATE, channel.read(STATE).replace("OPEN", "IN_PROGRESS"))
    assert hook(channel, "Stop") == ""


def test_the_root_comes_from_the_events_cwd(channel):
    channel.add("Found")
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(channel.write("src/a", "").parent)})
    assert "Found" in channel.shell(*COMMAND, "agent-hook", cwd="..", stdin=event).out


@pytest.mark.parametrize(
    "stdin", [b"", b"{", b"[]", b"\xff\xfe\x00", b"[" * 100_000, b'{"hook_event_name": []}'], ids=len
)
@pytest.mark.parametrize("flags", [[], ["--nothing"], ["--format", "x"], ["--max-chars"], ["--repo-root", "gone"]])
def test_bad_input_never_fails_the_hook(channel, stdin, flags):
    assert channel.ok("agent-hook", *flags, stdin=stdin).out == ""


@pytest.mark.parametrize("path", [FEEDBACK, STATE, ".feedback-hooks.toml"])
@pytest.mark.parametrize("content", [b"\xff\xfe\x00", b"a\0b", b"<<<<<<< HEAD\n"])
def test_unreadable_feedback_is_told_but_does_not_hold_the_agent(channel, path, content):
    channel.write(path, content)
    assert "cannot be read" in hook(channel, "SessionStart")
    assert hook(channel, "Stop") == ""


def test_flags_before_the_command_cannot_fail_it_either(channel):
    assert channel.shell(*COMMAND, "--format", "bad", "--bad", "x", "agent-hook", stdin="{}").out == ""
    assert "usage" in channel.ok("agent-hook", "--help").out
