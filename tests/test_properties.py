"""Seeded properties of the channel. EXAMPLES=5000 runs more of each."""

import re
import tempfile
from typing import NamedTuple

import commonmark
import pytest
from hypothesis import event, example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import FEEDBACK, HISTORY, STATE, STATE_TEXT, Repo, entry, issues_by_lines, words

import feedback_hooks
from feedback_hooks.formats.markdown import LineKind, read_outline
from feedback_hooks.formats.textfile import TextFile

pytestmark = pytest.mark.slow

AWKWARD = [
    *("\n", "\n\n", "\r\n", "\r", "\n  ", "\n    ", "\n\t", " ", "\xa0", "\u2028", "\x0c", "\x85", "\x1b", "\ufeff"),
    *("```", "~~~", "````", "<!--", "-->", "- ", "- [ ] ", "- [x] ", "> ", "## Active issues", "## Feedback archive"),
    *(
        "- [ ] FEEDBACK-001: a",
        "- [ ] ISSUE-001: b",
        "- Impact: BLOCKER",
        "- Status: DECISION_REQUIRED",
        "- Owner: human",
    ),
    *("<<<<<<< HEAD", "=======", "<!-- processed: ISSUE-001 -->", "none", "<", "&lt;", "**", ":", "---", "word", "é日"),
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=12).map("".join).filter(words)


@given(st.lists(st.tuples(texts, texts, texts, texts), min_size=1, max_size=2))
@example([("a", "b", "c", "d```\n- [ ] FEEDBACK-001: a")])
def test_any_text_survives_add_inject_and_ack(entries):
    with tempfile.TemporaryDirectory() as root:
        repo = Repo(root)
        repo.write(STATE, STATE_TEXT)
        for title, description, expected, action in entries:
            fields = {"description": description, "expected": expected, "action": action}
            feedback_hooks.add_entry(root, title, impact="MINOR", type="bug", **fields)
        assert repo.problems() == []
        assert len(feedback_hooks.inject(root).injected) == len(entries)
        assert repo.problems() == []
        assert feedback_hooks.next_step(root).recommended_role == "issues_triage"

        found = issues_by_lines(repo.read(STATE))
        assert len(found) == len(entries)
        for issue, written in zip(found, entries, strict=True):
            assert words(" ".join(written)) <= words(issue)
            labels = [line.split(":")[0].strip() for line in issue.splitlines()[1:] if line.strip().startswith("-")]
            assert len(labels) == 7
            assert len(set(labels)) == 7

        assert len(feedback_hooks.ack(root).archived) == len(entries)
        for written in entries:
            assert words(" ".join(written)) <= words(repo.read(HISTORY))
        assert [row.stage for row in feedback_hooks.status(root).entries] == ["archived"] * len(entries)
        assert repo.problems() == []


WORD = "unmistakable"
noise = st.lists(st.sampled_from([*AWKWARD, "\n" + entry(2)]), max_size=4).map("".join)
gaps = st.sampled_from([" ", "\n", "\n  ", "\n    ", "\n\n"])


def is_in_a_comment(text, line_number):
    """A comment is the one place for words that are meant for nobody."""
    if re.search(rf"<!--.*{WORD}.*-->", text):
        return True
    return read_outline(TextFile("", text.encode())).kinds[line_number - 1] is LineKind.COMMENT


@given(row=st.integers(0, 5), before=noise, gap=gaps, after=noise)
def test_a_word_typed_anywhere_is_delivered_or_gets_a_diagnostic(row, before, gap, after):
    lines = entry().splitlines()
    lines[row] += f"{before}{gap}{WORD} {after}"
    text = "\n".join(lines) + "\n"
    line_number = len(re.split(r"\r\n|\r|\n", text[: text.index(WORD)]))

    with tempfile.TemporaryDirectory() as root:
        repo = Repo(root)
        repo.write(FEEDBACK, text)
        code, result = repo.json("inject")
        assert WORD in repo.read(FEEDBACK)
        if WORD in repo.read(STATE):
            event("delivered")
        elif code == 2:
            event("refused")
            errors = [found for found in result["diagnostics"] if found["severity"] == "error"]
            assert errors
            for error in errors:
                assert error["path"] == FEEDBACK
                assert error["hint"]
            assert repo.run("next").code in (1, 2)
        elif is_in_a_comment(text, line_number):
            event("in a comment")
        else:
            event("warned of")
            warned_lines = [line for _, line in repo.problems()]
            assert warned_lines
            assert min(warned_lines) <= line_number


PREFIXES = ["", "", " ", "  ", "   ", "    ", "\t", "- ", "-   ", "* ", "1. ", "10) ", "> ", ">"]
CONTENTS = [
    "",
    "",
    "text",
    "```",
    "```py",
    "````",
    "``` a`b",
    "~~~",
    "<!--",
    "-->",
    "<!-- a -->",
    "## h",
    "---",
    "===",
    "-",
]
markdown_lines = st.tuples(st.lists(st.sampled_from(PREFIXES), max_size=2).map("".join), st.sampled_from(CONTENTS))


class Reading(NamedTuple):
    """What a parser makes of a document."""

    kinds: dict  # The kind of each row that is code or a comment.
    heading_rows: list

    def without_rows(self, rows):
        kinds = {row: kind for row, kind in self.kinds.items() if row not in rows}
        return Reading(kinds, self.heading_rows)


def by_the_scanner(text):
    outline = read_outline(TextFile("", text.encode()))
    kinds = {
        row: kind
        for row, kind in enumerate(outline.kinds)
        if kind in (LineKind.FENCED, LineKind.COMMENT, LineKind.INDENTED)
    }
    return Reading(kinds, [heading.start for heading in outline.headings])


def by_markdown_it(text):
    kind_of_token = {"fence": LineKind.FENCED, "html_block": LineKind.COMMENT, "code_block": LineKind.INDENTED}
    reading = Reading({}, [])
    for token in MarkdownIt("commonmark").parse(text):
        if token.type == "heading_open" and token.level == 0:
            reading.heading_rows.append(token.map[0])
        elif token.type in kind_of_token:
            for row in range(*token.map):
                reading.kinds[row] = kind_of_token[token.type]
    return reading


def kind_of_node(node):
    if node.t == "html_block":
        return LineKind.COMMENT
    if node.is_fenced:
        return LineKind.FENCED
    return LineKind.INDENTED


def by_the_reference_parser(text):
    document = commonmark.Parser().parse(text)
    reading = Reading({}, [])
    for node, entering in document.walker():
        if entering and node.t == "heading" and node.parent is document:
            reading.heading_rows.append(node.sourcepos[0][0] - 1)
        elif entering and node.t in ("code_block", "html_block"):
            (first_line, _), (last_line, _) = node.sourcepos
            for row in range(first_line - 1, last_line):
                reading.kinds[row] = kind_of_node(node)
    return reading


@given(st.lists(markdown_lines.map("".join), max_size=12))
@example(["> > text", "    ```"])
def test_the_scanner_agrees_with_markdown_it(lines):
    text = "".join(f"{line}\n" for line in lines).expandtabs(4)
    readings = [by_markdown_it(text)]
    # markdown-it departs from CommonMark on some lines that are indented by four, and there the reference decides.
    if "    " in text:
        readings.append(by_the_reference_parser(text))
    blank_rows = {row for row, line in enumerate(lines) if not line.strip(" \t>")}
    assert by_the_scanner(text).without_rows(blank_rows) in [reading.without_rows(blank_rows) for reading in readings]
