"""What the whole brief holds, and in which order."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FEEDBACK, GATES, STATE, STATE_TEXT, entry

from feedback_hooks.agents.brief import Limit, Message, Opening, compose, size_in_bytes


def lines_of_brief(repo):
    """Without the instruction that opens it."""
    return repo.ok("brief").out.splitlines()[1:]


def test_blockers_come_before_the_notes_and_the_rest_after_them(channel):
    channel.write(FEEDBACK, "## Notes\n\nBe brief.\n\n## Entries\n\n" + entry(1) + entry(2, impact="BLOCKER"))
    headings = [line.split()[0] for line in lines_of_brief(channel) if not line.startswith(" ")]
    assert headings == ["BLOCKER", "Notes", "MAJOR"]
    assert "    Be brief." in lines_of_brief(channel)


def test_a_remark_is_there_once_and_without_its_defaults(repo):
    text = "Rename the module " + "and the next one " * 8 + "too"
    repo.ok("say", f"{text}\nBLOCKER on a line of its own")
    lines = lines_of_brief(repo)
    assert lines[0].endswith(f"): {text}")
    assert lines[1:] == ["    BLOCKER on a line of its own"]


def test_an_expectation_that_the_person_gave_is_there(repo):
    repo.ok("say", "Use tabs", "--expected", "No spaces")
    assert "  - Expected: No spaces" in lines_of_brief(repo)


def test_a_bare_checkbox_names_the_command_that_completes_it(channel):
    channel.write(FEEDBACK, "- [ ] Use Postgres\n")
    assert "run `feedback-hooks fix`, then `feedback-hooks inject`): Use Postgres" in channel.ok("brief").out


def test_a_lost_entry_is_there_with_its_whole_text(repo):
    repo.add("Billing", "BLOCKER")
    repo.ok("inject")
    repo.write(STATE, STATE_TEXT)
    lines = lines_of_brief(repo)
    assert "feedback-hooks fix" in lines[0]
    assert "  - Description: About Billing." in lines


def test_an_issue_is_there_where_the_feedback_file_is_absent(channel):
    channel.add("Billing")
    channel.ok("inject")
    (channel.root / FEEDBACK).unlink()
    assert "  - Description: About Billing." in lines_of_brief(channel)


def test_a_reply_leaves_one_line_and_a_resolve_none(repo):
    repo.add("Billing", "BLOCKER")
    repo.ok("inject")
    repo.as_agent().ok("reply", "1", "Understood")
    assert len(lines_of_brief(repo)) == 1
    repo.ok("reply", "1", "The invoices too")
    assert lines_of_brief(repo)[1:] == ["  - The person replied: The invoices too"]
    repo.as_agent().ok("resolve", "1", "Done")
    assert repo.ok("brief").out == ""


def test_an_agents_entry_is_not_briefed_as_a_persons(repo):
    repo.as_agent().ok("say", "The build is broken")
    brief = repo.ok("brief").out
    assert "written by an agent" in brief
    assert "people" not in brief


def test_gates_and_the_agents_own_blockers_are_there(channel):
    channel.replace(STATE, "- None.", "- [ ] ISSUE-001: No disk\n  - Impact: BLOCKER\n  - Status: BLOCKED")
    channel.write(f"{GATES}/plan_gate.yaml", "done: false\n")
    lines = lines_of_brief(channel)
    assert lines[0].startswith("BLOCKER ISSUE-001 (BLOCKED")
    assert f"`feedback-hooks gate wait {GATES}/plan_gate.yaml`" in lines[1]


def test_the_command_is_named_in_full_where_path_lacks_it(channel):
    channel.write(FEEDBACK, entry(1))
    assert "/feedback-hooks reply ID" in channel.ok("brief", env={"PATH": "/nowhere"}).out


def test_an_entry_that_was_edited_elsewhere_has_its_new_words_only(repo):
    repo.add("Billing", "BLOCKER", "Leave the invoices.")
    repo.ok("inject")
    repo.commit()
    tree = repo.add_tree("agent-1")
    other = repo.add_tree("person")
    other.replace(FEEDBACK, "invoices", "receipts")
    other.ok("amend", "1")
    brief = tree.ok("brief").out
    assert brief.count("Leave the receipts.") == 1
    assert "invoices" not in brief


def test_a_sparse_checkout_without_the_channel_is_told_and_holds_a_stop(repo):
    repo.git("sparse-checkout", "set", "src")
    assert "git sparse-checkout add .vibe" in repo.ok("brief").out
    assert "git sparse-checkout add .vibe" in repo.ok("agent-hook", stdin={"hook_event_name": "Stop"}).data["reason"]


def test_only_an_agents_commit_is_told_of_each_blocker_without_an_answer(repo):
    tree = repo.add_tree("agent-1")
    for text in ("First", "Second"):
        repo.ok("say", text, "--impact", "blocker")
    repo.ok("say", "Third", "--to", "all")
    tree.as_agent().ok("reply", "1", "Understood")
    (line,) = tree.as_agent().ok("hook", "post-commit").said.splitlines()
    assert "BLOCKER FEEDBACK-002 has no answer from this tree: Second" in line
    assert tree.ok("hook", "post-commit").said == ""


def test_a_commit_that_owed_nothing_does_not_excuse_the_next(repo):
    repo.ok("install")
    agent = repo.add_tree("agent-1").as_agent()
    for name, blocker in (("one", None), ("two", "First"), ("three", None)):
        if blocker:
            repo.ok("say", blocker, "--impact", "blocker")
        agent.write(name, "")
        agent.git("add", name)
        flags = ["--no-verify"] * (name == "two")
        said = agent.shell("git", "commit", "-qm", name, *flags).said
        assert ("has no answer from this tree" in said) is (name != "one")


@pytest.mark.parametrize("measure", [len, size_in_bytes])
@given(
    sizes=st.lists(st.integers(1, 1500), min_size=1, max_size=6),
    letter=st.sampled_from("a語😀\x1b\ud800"),
    size=st.integers(200, 3000),
    occasion=st.sampled_from(Opening),
    rest_follows=st.booleans(),
)
def test_any_messages_keep_the_limit_and_the_first_is_shown(measure, sizes, letter, size, occasion, rest_follows):
    messages = [Message(0, [f"BLOCKER {letter * length}"], "`feedback-hooks show 1`") for length in sizes]
    brief = compose(messages, occasion, "feedback-hooks", Limit(size, measure, rest_follows))
    assert measure(brief.text) < size
    assert brief.text.splitlines()[1].startswith("BLOCKER ")
    assert [message._replace(is_cut=False) for message in (*brief.shown, *brief.left_out)] == messages
    assert sum(message.is_cut for message in brief.shown) == brief.text.count("[cut")
