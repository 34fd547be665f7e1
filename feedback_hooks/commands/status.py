"""status."""

from __future__ import annotations

import shutil
import sys
from dataclasses import asdict

from feedback_hooks.api.status import status
from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.columns import fitted, width
from feedback_hooks.formats.diagnostics import errors_in
from feedback_hooks.formats.wording import counted, printable
from feedback_hooks.output.outcome import CLEAR, INVALID, Call, Outcome
from feedback_hooks.overview.rows import EntryStatus

_FINISHED_SHOWN = 10
_NARROWEST_TITLE = 20


def define_status(parser: Parser) -> None:
    parser.add_argument("--all", action="store_true", help="hide no old entry")
    parser.set_handler(run_status)


def run_status(call: Call, all: bool = False) -> Outcome:
    result = status(call.repo_root, all_threads=all)
    columns = shutil.get_terminal_size((80, 24) if sys.stdout.isatty() else (120, 24)).columns
    finished = sorted((row for row in result.entries if row.is_finished), key=lambda row: (len(row.id), row.id))
    hidden = set() if all else set(map(id, finished[:-_FINISHED_SHOWN]))
    lines = _table([row for row in result.entries if id(row) not in hidden], columns) or ["No feedback."]
    if hidden:
        lines.append(f"{counted(len(hidden), 'older archived entry', 'older archived entries')}: see --all.")
    lines += [f"Gate {gate.state}: {printable(gate.path)}" for gate in result.gates]
    data = {
        "entries": list(map(asdict, result.entries)),
        "gates": [{"path": gate.path, "type": gate.type, "state": gate.state} for gate in result.gates],
        "elsewhere": list(map(asdict, result.elsewhere)),
        "gates_elsewhere": list(map(asdict, result.gates_elsewhere)),
    }
    code = INVALID if errors_in(result.diagnostics) else CLEAR
    return Outcome(code, [fitted(line, columns) for line in lines], data, result.diagnostics)


def _table(rows: list[EntryStatus], columns: int) -> list[str]:
    if not rows:
        return []
    cells = [["ENTRY", "IMPACT", "STAGE", "ISSUE", "STATUS"]]
    cells += [[row.id or "(no ID)", row.impact, row.stage, row.issue or "-", row.issue_status or "-"] for row in rows]
    cells = [[fitted(printable(cell), 20) for cell in row] for row in cells]
    widths = [max(map(width, column)) + 2 for column in zip(*cells, strict=True)]
    while len(widths) > 3 and sum(widths) + _NARROWEST_TITLE > columns:
        widths.pop()
    titles = ["TITLE", *(printable(row.title[: 4 * columns]) for row in rows)]
    return [
        "".join(cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=False)) + title
        for row, title in zip(cells, titles, strict=True)
    ]
