"""Whether agentctl, which knows only lines, can see the active issues."""

from __future__ import annotations

from feedback_hooks.channel.state import State
from feedback_hooks.formats.diagnostics import Diagnostic


def unseen_by_agentctl(state: State) -> list[Diagnostic]:
    """It reads from the first exact heading to the next `## `, fenced or not."""
    heading = state.section.heading
    if heading is None:
        return []
    titles = _heading_lines(state.file.bare_lines)
    start = next((row for row, title in titles.items() if title == "active issues"), None)
    if start is None:
        return [_blind(state, heading.start, "this heading is not the one it looks for", "Write `## Active issues`.")]
    if start != heading.start:
        cause = f"it takes this line for the heading, not line {heading.start + 1}"
        return [_blind(state, start, cause, "Reword this line, or close the code fence or comment that hides it.")]
    end = next((row for row in titles if start < row < state.last_issue_end), None)
    if end is not None:
        return [_blind(state, end, "it takes this line for the section's end", "Put `> ` before it.")]
    return []


def _heading_lines(lines: list[str]) -> dict[int, str]:
    """The title, in lower case, of each line that starts with `## `, by row."""
    titles = {}
    for row, line in enumerate(lines):
        if line.lstrip().startswith("##"):
            marks, *words = line.lower().split()
            if marks == "##" and words:
                titles[row] = " ".join(words)
    return titles


def _blind(state: State, row: int, cause: str, hint: str) -> Diagnostic:
    return state.file.warning("agentctl-blind", row, 0, f"agentctl cannot see the injected issues: {cause}", hint)
