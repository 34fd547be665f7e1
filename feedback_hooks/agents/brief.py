"""What an agent must know now, highest impact first, within a bound."""

from __future__ import annotations

from feedback_hooks.channel.choices import IMPACTS, impact_rank
from feedback_hooks.channel.files import Channel
from feedback_hooks.formats.diagnostics import InvalidInputError, error, errors_in
from feedback_hooks.formats.wording import counted, printable, shorten
from feedback_hooks.gates.listing import list_gates
from feedback_hooks.repo.sources import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from feedback_hooks.channel.entry import Entry
    from feedback_hooks.channel.issue import Issue
    from feedback_hooks.repo.root import Project

DEFAULT_CHARACTERS = 8000
FEWEST_CHARACTERS = 200
_HEADING = "Feedback from people, worst first:"
_GATE_RANK = 1
_GATE_ADVICE = {
    "answered": "A person has answered {0}. Run `feedback-hooks gate close {0}` and act on the answer.",
    "open": "{0} waits for a person. `feedback-hooks gate wait {0}` returns the answer.",
    "invalid": "{0} waits for a person to mend it. `feedback-hooks gate wait {0}` returns the answer.",
}


class Item:
    """One thing to tell. Those that `hold_agent` must be dealt with before it stops."""

    __slots__ = ("holds_agent", "lines", "rank")

    def __init__(self, rank: int, lines: list[str], holds_agent: bool = False) -> None:
        self.rank = rank
        self.lines = lines
        self.holds_agent = holds_agent


class Brief:
    """`text` is empty when there is nothing to say. `shown` and `left_out` count items."""

    def __init__(self, items: list[Item], heading: str, max_chars: int) -> None:
        if max_chars < FEWEST_CHARACTERS:
            raise InvalidInputError(error("usage", f"a brief takes at least {FEWEST_CHARACTERS} characters"))
        items = sorted(items, key=lambda item: item.rank)
        room = max_chars - len(heading) - len(_footer(len(items))) - 3
        parts: list[str] = []
        for item in items:
            # One long item must not crowd out the rest; a short one may follow it.
            text = _within(item.lines, min(room, max(max_chars // 2, 150)) if len(items) > 1 else room)
            if parts and len(text) < min(len(item.lines[0]), 200):
                break
            parts.append(text)
            room -= len(text) + 1
        self.shown, self.left_out = len(parts), len(items) - len(parts)
        self.text = "\n".join([heading, *parts, *filter(None, [_footer(self.left_out)])]) if items else ""


def _footer(left_out: int) -> str:
    return f"Left out: {counted(left_out, 'more item')}; see `feedback-hooks status`." if left_out else ""


def _within(lines: list[str], room: int) -> str:
    text = printable("\n".join(line[: max(room, 0) + 1] for line in lines[: max(room, 0) + 1]))
    if len(text) <= room:
        return text
    note = " [cut: read the rest there]"
    return text[: room - len(note)] + note if room > 2 * len(note) else ""


def brief(project: Project, max_chars: int = DEFAULT_CHARACTERS) -> Brief:
    source = Source(project)
    items = channel_items(Channel(source))
    items += [Item(_GATE_RANK, [_GATE_ADVICE[gate.state].format(gate.path)]) for gate in list_gates(source)]
    return Brief(items, _HEADING, max_chars)


def brief_of_a_fault(cause: str, max_chars: int) -> Brief:
    return Brief([_unreadable(cause)], _HEADING, max_chars)


def reason_to_go_on(project: Project, max_chars: int = DEFAULT_CHARACTERS) -> str:
    """Why an agent may not stop yet; empty if it may."""
    items = [item for item in channel_items(Channel(Source(project))) if item.holds_agent]
    advice = "Inject new entries, and set each BLOCKER's Status once you have acted on it."
    return Brief(items, f"Do not stop yet. {advice}" if max_chars > 400 else "Do not stop yet.", max_chars).text


def channel_items(channel: Channel) -> list[Item]:
    try:
        if not channel.exists:
            return []
        feedback = channel.feedback
    except InvalidInputError as fault:
        return [_unreadable(str(fault))]
    items = [_entry_item(channel, entry) for entry in feedback.unprocessed]
    try:
        faults, issues = errors_in(feedback.diagnostics + channel.state.problems()), channel.state.issues
    except InvalidInputError as fault:
        faults, issues = fault.diagnostics, ()
    items += [
        _issue_item(channel, issue)
        for issue in issues
        if issue.is_unsettled
        and (issue.feedback_id or issue.impact == IMPACTS[0] or issue.status == "DECISION_REQUIRED")
    ]
    return items + ([_unreadable(str(faults[0]))] if faults else [])


def _unreadable(first_error: str) -> Item:
    return Item(0, [f"Some feedback cannot be read; run `feedback-hooks validate`. {shorten(first_error, 300)}"])


def _entry_item(channel: Channel, entry: Entry) -> Item:
    file = channel.feedback.file
    header = f"{entry.impact} {entry.name} (new, {file.path}:{entry.start + 1}; run `feedback-hooks inject`)"
    lines = [f"{header}: {entry.title.partition(chr(10))[0]}", *_indented(file.bare_lines[entry.start + 1 : entry.end])]
    return Item(impact_rank(entry.impact), lines, holds_agent=True)


def _issue_item(channel: Channel, issue: Issue) -> Item:
    place = f"{channel.state.file.path}:{issue.start + 1}"
    header = f"{issue.impact_text} {issue.id} ({issue.status}, owner {issue.owner}, {place})".strip()
    # Once it is triaged, the agent has read it: a reminder will do.
    body = channel.state.lines_of(issue)[1:] if issue.status == "OPEN" else []
    is_the_agents = issue.impact == IMPACTS[0] and issue.status == "OPEN" and issue.owner != "human"
    title = f"{issue.feedback_id} - {issue.title}" if issue.feedback_id else issue.title
    return Item(
        impact_rank(issue.impact), [f"{header}: {title}", *_indented(body)], is_the_agents and bool(issue.feedback_id)
    )


def _indented(lines: list[str]) -> list[str]:
    noise = (
        *(marker * 7 for marker in "<=>"),
        "  - Impact: ",
        "  - Status: ",
        "  - Owner: ",
        "  - Evidence Needed: Output that shows the expected",
    )
    kept = (line for line in lines if line.strip() and not line.startswith(noise))
    return [line if line.startswith((" ", "\t")) else f"    {line}" for line in kept]
