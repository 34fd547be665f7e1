"""Every `console` example in the manual prints what the page shows. scripts/update-examples rewrites stale output."""

import sys
from xml.etree import ElementTree

import picture
import pytest
from examples import comparable, describe, matches, pages, run_page
from support import CHECKOUT

PAGE = """\
<!-- setup
echo hidden > note
-->

<!-- save as deep/file -->

```text
saved
```

```console
$ cat note deep/file
hidden
saved
$ cd deep && export COLOUR=red
$ cat <<END
$COLOUR in $(basename "$PWD")
END
red in deep
agent$ echo "$FEEDBACK_HOOKS_ROLE"
agent
$ echo one
two
$ false
```
"""


@pytest.mark.slow
@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_the_examples_are_true(page, tmp_path):
    report = "\n".join(describe(page, mismatch) for mismatch in run_page(page, tmp_path))
    assert not report, report


def text_of(svg):
    pieces = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return comparable(" ".join(piece.text for piece in pieces).replace("\xa0", " "))


@pytest.mark.slow
def test_the_picture_shows_what_status_prints(tmp_path):
    shown = text_of(picture.PICTURE.read_text(encoding="utf-8"))
    assert "FEEDBACK-001" in shown
    assert shown == text_of(picture.draw(tmp_path))


def test_the_runner_finds_wrong_output_and_a_failed_command(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(PAGE)
    assert [mismatch.step.command for mismatch in run_page(page, tmp_path)] == ["echo one", "false"]


@pytest.mark.parametrize(
    ("shown", "actual"),
    [("a\n...\nd\n", "a\nb\nc\nd\n"), ("a ... d\n", "a b c d\n"), ("[main 1a2b3c4] x\n", "[main 99ff00a]  x\n")],
)
def test_an_ellipsis_and_what_changes_between_runs_match_anything(shown, actual):
    assert matches(shown, actual)


@pytest.mark.parametrize(("shown", "actual"), [("a\n", "a\nb\n"), ("a ... d\n", "a\nd\n"), ("1 entry\n", "2 entry\n")])
def test_nothing_else_does(shown, actual):
    assert not matches(shown, actual)


@pytest.mark.slow
@pytest.mark.usefixtures("unmeasured")
def test_the_demo_runs_the_whole_loop_even_in_an_agents_shell(folder):
    out = folder.shell(sys.executable, CHECKOUT / "scripts/demo", env={"CLAUDECODE": "1"}).out
    for moment in ("[bad-field]", "as ISSUE-001", "call was not run", "[check-failed]", "Accepted FEEDBACK-003"):
        assert moment in out
