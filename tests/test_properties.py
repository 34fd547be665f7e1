"""Seeded properties of the channel. EXAMPLES=5000 runs more of each."""

import tempfile

import commonmark
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import FEEDBACK, HISTORY, STATE, STATE_TEXT, Repo, entry, issues_by_lines, words

import feedback_hooks
from feedback_hooks.formats.markdown import Kind, read_outline
from feedback_hooks.formats.textfile import TextFile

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
            assert len(labels) == len(set(labels)) == 7

        assert len(feedback_hooks.ack(root).archived) == len(entries)
        assert words(" ".join(sum(entries, ()))) <= words(repo.read(HISTORY))
        assert [row.stage for row in feedback_hooks.status(root).entries] == ["archived"] * len(entries)
        assert repo.problems() == []


@given(
    st.lists(st.sampled_from([*AWKWARD, "\nlost{}\n", " lost{} ", "\n" + entry(2)]), max_size=10), st.integers(0, 200)
)
def test_a_word_typed_anywhere_is_delivered_or_spoken_of(parts, place):
    typed = "".join(part.format(number) if "{}" in part else part for number, part in enumerate(parts))
    lines = entry().splitlines(keepends=True)
    row = 3 + place % 3
    text = "".join(lines[:row]) + lines[row].rstrip() + typed + "\n" + "".join(lines[row + 1 :])
    with tempfile.TemporaryDirectory() as root:
        repo = Repo(root)
        repo.write(FEEDBACK, text)
        outline = read_outline(TextFile("", text.encode()))
        if not repo.problems("inject"):
            prose = [
                line
                for line, kind in zip(outline.lines, outline.kinds, strict=True)
                if "lost" in line and kind in (Kind.TEXT, Kind.INDENTED)
            ]
            assert {word for word in words(" ".join(prose)) if word.startswith("lost")} <= words(repo.read(STATE))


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


def by_markdown_it(text):
    kinds = {"fence": Kind.FENCED, "html_block": Kind.COMMENT, "code_block": Kind.INDENTED}
    tokens = MarkdownIt("commonmark").parse(text)
    headings = [token.map[0] for token in tokens if token.type == "heading_open" and token.level == 0]
    return {row: kinds[token.type] for token in tokens if token.type in kinds for row in range(*token.map)}, headings


def by_the_reference_parser(text):
    document, rows = commonmark.Parser().parse(text), {}
    nodes = [node for node, entering in document.walker() if entering]
    for node in (node for node in nodes if node.t in ("code_block", "html_block")):
        kind = Kind.COMMENT if node.t == "html_block" else Kind.FENCED if node.is_fenced else Kind.INDENTED
        rows |= dict.fromkeys(range(node.sourcepos[0][0] - 1, node.sourcepos[1][0]), kind)
    return rows, [node.sourcepos[0][0] - 1 for node in nodes if node.t == "heading" and node.parent is document]


@given(st.lists(markdown_lines.map("".join), max_size=12))
@example(["> > text", "    ```"])
def test_the_scanner_agrees_with_markdown_it(lines):
    text = "".join(f"{line}\n" for line in lines).expandtabs(4)
    outline = read_outline(TextFile("", text.encode()))

    def agrees(rows, headings):
        ours = [kind if kind in (Kind.FENCED, Kind.COMMENT, Kind.INDENTED) else None for kind in outline.kinds]
        same_kinds = all(ours[row] == rows.get(row) for row, line in enumerate(lines) if line.strip(" \t>"))
        return same_kinds and [heading.start for heading in outline.headings] == headings

    # markdown-it departs from CommonMark on some lines that are indented by four, and there the reference decides.
    assert agrees(*by_markdown_it(text)) or ("    " in text and agrees(*by_the_reference_parser(text)))
