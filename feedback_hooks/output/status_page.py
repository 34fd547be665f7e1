"""The text of `status`: a line for each entry, and under it what was last said."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rich.cells import cell_len
from rich.text import Text

from feedback_hooks.formats.wording import counted, listed
from feedback_hooks.ledger.calls import AT_WORK
from feedback_hooks.ledger.events import Kind
from feedback_hooks.output.page import (
    IMPACT_STYLES,
    STAGE_STYLES,
    aligned,
    entry_label,
    event_heading,
    fitted,
    page_width,
    words,
)
from feedback_hooks.output.phrases import age, short_age, waited_for
from feedback_hooks.reports.presence import AgentStatus
from feedback_hooks.reports.rows import PERSON, EntryStatus, ThreadEvent
from feedback_hooks.reports.status import GateStatus, Status

_DROPPED_WHEN_NARROW = ("STATUS", "ISSUE", "AGE", "WAITING FOR")
_LEFT_OUT_WHEN_EMPTY = ("ISSUE", "STATUS", "AGE", "WAITING FOR")
_WIDEST_CELL = 24
_NARROWEST_TITLE = 20
_LONGEST_TEXT = 1000
_EMPTY = "-"


def status_page(status: Status) -> list[Text]:
    width = page_width()
    elsewhere = status.only_elsewhere
    if status.entries:
        lines = _table(status.entries, width, with_tree=False)
    elif elsewhere:
        lines = [Text("No feedback in this tree.")]
    else:
        lines = [Text("No feedback.")]
    if status.agents:
        lines = [*aligned(list(map(_agent_cells, status.agents))), Text(), *lines]
    if status.hidden:
        lines.append(Text(f"{counted(status.hidden, 'older finished entry', 'older finished entries')}: see --all."))
    lines += [_gate_line(gate, gate.path) for gate in status.gates]

    if elsewhere or status.gates_elsewhere:
        lines += [Text(), Text("Elsewhere:", style="bold")]
    if elsewhere:
        lines += _table(elsewhere, width, with_tree=True)
    lines += [_gate_line(gate, f"{gate.tree}:{gate.path}") for gate in status.gates_elsewhere]
    return [fitted(line, width) for line in lines]


def _agent_cells(agent: AgentStatus) -> list[Text]:
    state = words(agent.state, {AT_WORK: "green"}.get(agent.state, ""))
    if agent.last_seen:
        state.append(f", seen {age(agent.last_seen)}", style="dim")
    owes = words("owes nothing", "dim")
    if agent.owes:
        owes = words(f"owes {', '.join(re.sub('^FEEDBACK-0*', '#', ref) for ref in agent.owes)}", "yellow")
    return [_cell(agent.tree, "bold"), _cell(agent.client), state, owes]


def _table(entries: Sequence[EntryStatus], width: int, with_tree: bool) -> list[Text]:
    cells = [_cells(entry, with_tree) for entry in entries]
    headings = _headings_that_fit(cells, width)
    rows = [[Text(heading, style="bold") for heading in [*headings, "TITLE"]]]
    for entry, row in zip(entries, cells, strict=True):
        rows.append([*(row[heading] for heading in headings), _title(entry)])
    heading_line, *entry_lines = aligned(rows)

    lines = [heading_line]
    for entry, line in zip(entries, entry_lines, strict=True):
        lines.append(line)
        lines += [_event_line(event) for event in _last_words(entry)]
        if len(entry.waiting_for) > 1 and ("WAITING FOR" not in headings or not _all_fit(entry.waiting_for)):
            lines.append(Text("  ").append(words(f"waiting for {listed(waited_for(entry.waiting_for), 'and')}", "dim")))
    return lines


def _title(entry: EntryStatus) -> Text:
    title = words(entry.title[:_LONGEST_TEXT])
    if entry.settled_by_hand:
        title.append(" (no evidence)", style="yellow")
    return title


def _cells(entry: EntryStatus, with_tree: bool) -> dict[str, Text]:
    cells = {
        "ENTRY": _cell(entry_label(entry)),
        "IMPACT": _cell(entry.impact, IMPACT_STYLES.get(entry.impact, "")),
        "STAGE": _cell(entry.stage, STAGE_STYLES.get(entry.stage, "")),
        "ISSUE": _cell(entry.issue),
        "STATUS": _cell(entry.issue_status),
        "AGE": _cell(short_age(entry.written), "dim"),
        "WAITING FOR": _waiting_cell(entry.waiting_for),
    }
    if with_tree:
        cells["TREE"] = _cell(entry.tree)
    return cells


@lru_cache(maxsize=256)  # Most cells of a column are alike.
def _cell(text: str | None, style: str = "") -> Text:
    return fitted(words((text or _EMPTY)[:_LONGEST_TEXT], style), _WIDEST_CELL)


def _waiting_cell(names: Sequence[str]) -> Text:
    style = ""
    if PERSON in names:
        style = "bold cyan"
    if len(names) == 1 or _all_fit(names):
        return _cell(", ".join(waited_for(names)), style)
    return _cell(f"{len(names)} answers", style)


def _all_fit(names: Sequence[str]) -> bool:
    return words(", ".join(waited_for(names))).cell_len <= _WIDEST_CELL


def _headings_that_fit(cells: list[dict[str, Text]], width: int) -> list[str]:
    widths = {}
    for heading in cells[0]:
        texts = {row[heading].plain for row in cells}
        if heading not in _LEFT_OUT_WHEN_EMPTY or texts != {_EMPTY}:
            widths[heading] = max(map(cell_len, [heading, *texts])) + 2
    for heading in _DROPPED_WHEN_NARROW:
        if sum(widths.values()) + _NARROWEST_TITLE > width:
            widths.pop(heading, None)
    return list(widths)


def _last_words(entry: EntryStatus) -> list[ThreadEvent]:
    """Each tree's last answer, and whatever was said after those."""
    if entry.is_finished:
        return []
    events = {event.name: event for event in entry.answers}
    if entry.last_event and entry.last_event.kind != Kind.SAY:
        events[entry.last_event.name] = entry.last_event
    return list(events.values())


def _event_line(event: ThreadEvent) -> Text:
    line = Text("  ").append(event_heading(event))
    if event.text:
        line.append(": ").append(words(event.text[:_LONGEST_TEXT]))
    return line


def _gate_line(gate: GateStatus, name: str) -> Text:
    line = words(f"Gate {gate.state}: {name}")
    if gate.question and gate.state == "open":
        line.append("  ").append(words(gate.question[:_LONGEST_TEXT], "dim"))
    return line
