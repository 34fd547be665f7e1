"""Draw docs/status.svg, the README's picture, from a real run of `status` on a terminal."""

import io

import pexpect
from environment import CHECKOUT
from examples import Session, Step
from rich.console import Console
from rich.text import Text

PICTURE = CHECKOUT / "docs/status.svg"
COLUMNS = 100
STORY = """
set -e
feedback-hooks setup --client claude
git add -A
git commit -qm "Set up"
git worktree add -q ../agent-1
git worktree add -q ../agent-2
feedback-hooks say "The export drops the last row" --to agent-1 --check true
feedback-hooks say "Why are there two queues?" --to agent-2
feedback-hooks say "Rename tmp2 to total" --impact minor --to agent-1
feedback-hooks rule "Leave billing alone this week" --until 7d
hook() { printf '{"hook_event_name": "%s", "session_id": "%s"}' "$1" "$2" | feedback-hooks agent-hook --client "$2"; }
(
export FEEDBACK_HOOKS_ROLE=agent
cd ../agent-1
hook UserPromptSubmit claude
git commit -q --allow-empty -m "Export the last row"
feedback-hooks resolve 1 "The loop stopped one row early."
cd ../agent-2
hook UserPromptSubmit codex
feedback-hooks reply 2 "The second one holds the retries."
hook Stop codex
)
"""
# rich's own template loads a font from the web.
SVG = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font-family: monospace; font-size: {char_height}px; }}
.{unique_id}-title {{ font-family: sans-serif; font-size: 18px; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}
<g class="{unique_id}-matrix">
{matrix}
</g>
</g>
</svg>
"""


def status_on_a_terminal(home):
    session = Session(home.resolve())
    session.start()
    exit_code, output = session.run(Step(0, STORY))
    if exit_code:
        raise RuntimeError(output)
    env = session.env | {"TERM": "xterm", "COLUMNS": str(COLUMNS)}
    return pexpect.run("feedback-hooks status", cwd=session.home / "shop", env=env, encoding="utf-8")


def draw(home):
    """The SVG's text. `home` is an empty folder to work in."""
    status = status_on_a_terminal(home).replace("\r\n", "\n").rstrip()
    console = Console(file=io.StringIO(), record=True, width=COLUMNS)
    console.print(Text("$ feedback-hooks status"))
    console.print(Text.from_ansi(status))
    console.line()
    return console.export_svg(title="", code_format=SVG, unique_id="status")
