"""The job summary that `ci` writes on GitHub Actions."""

import pytest
from markdown_it import MarkdownIt
from support import FEEDBACK, entry

MARKUP = r"a | b \| `c` **d** _e_ ~~f~~ [g](h) ![i](j) <img src=x> &amp; $k$ https://example.com www.example.com"


def summary_of(repo, *flags):
    """What `ci` adds to a summary that an earlier step began."""
    file = repo.write("../summary.md", "Earlier")
    repo.run("ci", *flags, env={"GITHUB_STEP_SUMMARY": str(file)})
    earlier, _, added = file.read_text(encoding="utf-8").partition("\n")
    assert earlier == "Earlier"
    return added


def tables_in(markdown):
    """Each table's rows as a reader sees them. A cell that holds any markup fails the test."""
    tables = []
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "table_open":
            tables.append([])
        elif token.type == "tr_open":
            tables[-1].append([])
        elif before and before.type in ("th_open", "td_open"):
            assert {child.type for child in token.children} <= {"text"}
            tables[-1][-1].append("".join(child.content for child in token.children))
    return tables


@pytest.fixture
def topic(repo):
    """A branch of a `main` that has an entry, with a person's reply."""
    repo.add_injected("Leave billing alone", "blocker")
    repo.ok("reply", "1", "Said on main")
    repo.commit()
    repo.git("checkout", "-qb", "topic")
    return repo


def test_the_summary_has_the_status_table(topic):
    assert tables_in(summary_of(topic)) == [
        [
            ["Entry", "Impact", "Stage", "Issue", "Status", "Waiting for", "Title"],
            ["FEEDBACK-001", "BLOCKER", "injected", "ISSUE-001", "OPEN", "", "Leave billing alone"],
        ]
    ]


def test_it_lists_only_the_persons_events_that_the_branch_adds(topic):
    topic.as_agent().ok("reply", "1", "An agent's")
    topic.ok("withdraw", "1", "No longer needed")
    topic.commit()
    _, (_, *rows) = tables_in(summary_of(topic, "--base", "main"))
    assert [(row[0], row[1], row[-1]) for row in rows] == [("FEEDBACK-001", "withdraw", "No longer needed")]
    assert [event["kind"] for event in topic.data("ci", "--base", "main")["persons_events"]] == ["withdraw"]


def test_peoples_text_stays_text(topic):
    topic.add(MARKUP)
    topic.ok("reply", "1", f"{MARKUP}\n\n# Heading")
    topic.commit()
    summary = summary_of(topic, "--base", "main")
    entries, events = tables_in(summary)
    assert entries[-1][-1] == MARKUP
    assert events[-1][-1] == f"{MARKUP} # Heading"
    assert "https://" not in summary
    assert "www." not in summary


def test_it_gives_the_verdict(topic):
    assert "**Passed.**" in summary_of(topic)
    assert "**Failed.** This tree has not answered FEEDBACK-001" in summary_of(topic, "--fail-on", "blockers")
    topic.write(FEEDBACK, b"\0\0\0a\0")
    assert "**Failed**, with 1 error" in summary_of(topic)


def test_a_long_summary_stays_within_githubs_limit(channel):
    channel.write(FEEDBACK, "".join(entry(number, "&" * 2000, description="a") for number in range(1, 152)))
    summary = summary_of(channel)
    assert len(summary.encode()) < 2**20
    assert "And 1 more row." in summary


def test_a_summary_that_cannot_be_written_does_not_fail_the_job(channel):
    ran = channel.run("ci", "--strict", "--format", "json", env={"GITHUB_STEP_SUMMARY": str(channel.root)})
    assert ran.code == 0
    assert [found["code"] for found in ran.data["diagnostics"]] == ["system"]
