"""`review`, and places that follow their code."""

import os
import shutil

import pexpect
import pytest
from dialects import Agent
from support import COMMAND
from thread_support import codes, events, say

import feedback_hooks
from feedback_hooks.ledger.quotes import follow

TEXT = "".join(f"line {number}\n" for number in range(1, 31))


@pytest.fixture
def tree(repo):
    for name in ("a.py", "old.py", "gone.py"):
        repo.write(name, TEXT.replace("line", name))
    repo.commit()
    tree = repo.add_tree("a1")
    tree.replace("a.py", "a.py 5\n", "changed\n")
    tree.commit()
    tree.replace("a.py", "a.py 20\n", "")
    return tree


def reviewed(repo, comments, keep=lambda line: True):
    """Type each comment under the quoted line that is its key. It returns the places and texts that were sent."""

    def edit(path):
        lines = [line for line in path.read_text().split("\n") if keep(line)]
        typed = [comments.get(None, "")]
        for line in lines:
            typed += [line.rstrip(), *filter(None, [comments.get(line)])]
        path.write_text("\r\n".join(typed))

    ids = feedback_hooks.review("a1", edit=edit, root=repo.root).ids
    shown = [repo.data("show", entry_id) for entry_id in ids]
    return [(*(f"{at['path']}:{at['line']}" for at in one["places"]), one["events"][0]["text"]) for one in shown]


def test_comments_arrive_in_order_and_the_index_is_untouched(repo, tree):
    tree.write("new.py", "fresh\n")
    index = repo.root / ".git/worktrees/a1/index"
    before = index.read_bytes()
    comments = {
        None: "In general",
        "> +changed": "Why?\n\n> Not the diff's\nMore",
        "> -a.py 20": "Back",
        "> +fresh": "Hm",
    }
    assert reviewed(repo, comments) == [
        ("In general",),
        ("a.py:5", "Why?\n\n> Not the diff's\nMore"),
        ("a.py:20", "Back"),
        ("new.py:1", "Hm"),
    ]
    assert index.read_bytes() == before
    brief = Agent(tree).start()
    assert brief.index("In general") < brief.index("Back") < brief.index("Hm")
    assert "where this was removed:\n    ```text\n    a.py 20" in brief
    assert repo.ok("brief").out == ""


def test_renames_deletions_binaries_crlf_and_odd_names(repo, tree):
    tree.git("mv", "old.py", "renamed.py")
    tree.append("renamed.py", "added\n")
    tree.git("rm", "-q", "gone.py")
    tree.write("b.png", b"\0\1")
    tree.write('cr "é" lf\t.txt', "one\r\n++ two")
    comments = {
        "> +added": "A",
        "> -gone.py 3": "B",
        "> Binary files /dev/null and b/b.png differ": "C",
        "> +++ two": "D",
    }
    assert reviewed(repo, comments) == [
        ("b.png:0", "C"),
        ('cr "é" lf\t.txt:2', "D"),
        ("gone.py:1", "B"),
        ("renamed.py:31", "A"),
    ]


def test_quoted_lines_may_be_deleted(repo, tree):
    tree.write("z.py", "same\nfirst\nsame\nsecond\n")
    kept = iter([False, True])
    comments = {"> +same": "Here"}
    assert reviewed(repo, comments, lambda line: line == "> +second" or (line == "> +same" and next(kept))) == [
        ("z.py:3", "Here")
    ]


@pytest.mark.parametrize("edited", ["> +changed Why?", "> +chan\nWhy?", "> changed\nWhy?"])
def test_a_quoted_line_may_be_trimmed_or_typed_on(repo, tree, edited):
    def edit(path):
        path.write_text(path.read_text().replace("> +changed", edited))

    (entry_id,) = feedback_hooks.review("a1", edit=edit, root=repo.root).ids
    shown = repo.data("show", entry_id)
    assert (shown["places"][0]["line"], shown["events"][0]["text"]) == (5, "Why?")


def test_a_question_keeps_its_place_among_the_comments(repo, tree):
    reviewed(repo, {"> +changed": "Why so?", "> -a.py 20": "Put it back"})
    brief = Agent(tree).start()
    assert brief.index("Why so?") < brief.index("Put it back")


def test_a_line_of_the_diff_may_be_quoted_in_a_comment(repo, tree):
    assert reviewed(repo, {"> +changed": "Compare:\n> -a.py 20\nwith this"}) == [
        ("a.py:5", "Compare:\n> -a.py 20\nwith this")
    ]


def test_places_are_taken_when_the_editor_opens_and_a_failed_draft_is_resumed(repo, tree):
    typing = repo.script("../editor", "sed -i.bak 's/^> +changed$/&\\nMy comment/' \"$1\"; exit 1")
    assert codes(repo, "review", "a1", env={"GIT_EDITOR": str(typing)}) == ["usage", "draft"]
    tree.write("a.py", "on top\n" + tree.read("a.py"))
    assert repo.data("review", "a1")["ids"] == ["FEEDBACK-001"]
    assert "At a.py:6:" in Agent(tree).start()
    assert repo.ok("review", "a1").out == "No comment was sent.\n"


def test_a_large_diff_is_reviewed_and_a_huge_one_refused(repo, tree):
    tree.write("big.py", "".join(f"value = {number % 7}\n" for number in range(20_000)) + "the end\n")
    assert reviewed(repo, {"> +the end": "Here"}) == [("big.py:20001", "Here")]
    tree.write("huge.py", "x\n" * 100_000)
    assert codes(repo, "review", "a1") == ["too-large"]
    assert codes(repo, "review") == ["no-changes"]
    assert codes(repo.as_agent(), "review", "a1") == ["person-only"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("vi"), reason="needs vi")
def test_with_a_real_editor_in_a_terminal(repo, tree):
    env = os.environ | {"TERM": "xterm", "GIT_EDITOR": "vi"}
    child = pexpect.spawn(COMMAND[0], [*COMMAND[1:], "review", "a1"], cwd=repo.root, env=env, timeout=60)
    child.expect("changed")
    child.send("/+changed\roTyped in vi\x1b:wq\r")
    child.expect("1 comment")
    child.read()
    assert "At a.py:5:" in repo.data("show", "1")["fields"]["Description"]


def test_from_reads_a_linters_lines_once(repo, tree):
    tree.write(".gitignore", ".env\n")
    tree.write(".env", "SECRET=1\n")
    lines = (
        "./a.py:7:3: E1 Second\na.py:5: First\n.env:1: Rotate it\nnone.py:1: x\n../work/a.py:1: x\nFound 3 errors.\n"
    )
    result = repo.data("review", "a1", "--from", "-", "--share", stdin=lines)
    assert (len(result["ids"]), result["passed_over"]) == (3, 3)
    shared = sorted(events(repo), key=lambda event: event["entry"]["id"])
    assert [event["at"] for event in shared] == [
        [{"path": ".env", "line": 1, "text": ""}],
        [{"path": "a.py", "line": 5, "text": "changed"}],
        [{"path": "a.py", "line": 7, "text": "a.py 7"}],
    ]
    tree.write("a.py", "on top\n" + tree.read("a.py"))
    repo.write("../lint", "a.py:6: First\n")
    assert "1 comment is open already" in repo.ok("review", "a1", "--from", "../lint").out
    assert codes(repo, "review", "a1", "--from", "none") == ["no-such-file"]


def test_at_quotes_the_addressees_copy_and_follows_it(repo, tree):
    say(repo, "Look", "--at", "a.py:5", "--to", "a1")
    assert "changed" in repo.data("show", "1")["fields"]["Description"]
    tree.git("mv", "a.py", "b.py")
    tree.write("b.py", "one\ntwo\n" + tree.read("b.py"))
    assert "At b.py:7:" in repo.ok("show", "1").out
    tree.git("mv", "b.py", "a.py")
    tree.replace("a.py", "changed", "mended")
    assert "-changed\n  +mended" in repo.ok("show", "1").out
    assert "those lines have changed" in tree.ok("brief").out


def test_in_another_clone_the_quote_is_looked_for(repo):
    repo.write("a.py", TEXT)
    say(repo, "Look", "--at", "a.py:5-6", "--share")
    repo.write("a.py", "on top\n" + TEXT)
    repo.commit()
    assert "At a.py:6-7:" in repo.clone("clone").ok("show", "1").out


@pytest.mark.parametrize(
    ("old", "new", "line", "now"),
    [
        ("a b c", "x a b c", 2, 3),
        ("a b c d e", "d e a b c", 4, 1),
        ("a b c", "a x c", 2, None),
        ("a } b }", "b }", 2, None),
        ("a } b }", "b }", 4, 2),
        ("a } b", "x } y } z", 2, None),
    ],
)
def test_a_line_is_followed_or_said_to_have_changed(old, new, line, now):
    assert follow(old.split(), new.split(), line, 1)[0] == now


def test_comments_that_no_client_will_get_are_reported_as_such(repo, tree):
    sent = repo.run("review", "a1", "--from", "-", stdin=b"a.py:1: One\na.py:2: Two\n")
    assert "2 comments (FEEDBACK-001 to FEEDBACK-002) are for a1." in sent.said
    assert "No client is set up in a1" in sent.said
