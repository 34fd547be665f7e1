"""The parts of the pages that people read: `status`, `show` and `inbox`. No hook loads this, since it needs rich."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from rich.cells import cell_len
from rich.text import Span, Text

from feedback_hooks.formats.wording import one_line, printable
from feedback_hooks.ledger.events import PAST_TENSE, Kind
from feedback_hooks.output.phrases import age
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import Role
from feedback_hooks.reports.rows import EntryStatus, ThreadEvent

IMPACT_STYLES = {"BLOCKER": "bold red", "MAJOR": "yellow", "QUESTION": "cyan"}
STAGE_STYLES = {"lost": "bold red", "written": "yellow", "resolved": "green", "withdrawn": "dim", "archived": "dim"}

_KIND_STYLES = {"resolve": "green", "accept": "green", "reopen": "yellow", "amend": "yellow"}
_WIDEST_NAME = 40
_WIDTH_OF_A_PIPE = 400
_ELLIPSIS = "..."


def page_width() -> int:
    """What is piped is cut only if it is very long, or if COLUMNS says so."""
    columns = shutil.get_terminal_size((80, 24)).columns
    if sys.stdout.isatty() or "COLUMNS" in os.environ:
        return columns
    return _WIDTH_OF_A_PIPE


def words(text: str, style: str = "") -> Text:
    """Someone's text on one line. Markup and control characters in it are shown, never obeyed."""
    return Text(printable(one_line(text)), style=style)


def paragraphs(text: str, indent: str, style: str = "") -> list[Text]:
    """Someone's text in full, a line for each of its own. The indent keeps it from passing for ours."""
    lines = printable(text.replace("\r\n", "\n").strip("\n")).expandtabs(4).split("\n")
    return [Text(f"{indent}{line}".rstrip(), style=style) for line in lines]


def fitted(line: Text, width: int) -> Text:
    if line.cell_len <= width:
        return line
    cut = line.copy()
    cut.truncate(max(width - len(_ELLIPSIS), 0))
    return cut.append(_ELLIPSIS[:width])


def aligned(rows: Sequence[Sequence[Text]]) -> list[Text]:
    """Rows as a table. rich's own Table takes seconds over the thousands of rows that an archive can have."""
    plain_rows = [[cell.plain for cell in row] for row in rows]
    lengths = {text: cell_len(text) for text in set().union(*plain_rows)}
    widths = [max(map(lengths.__getitem__, column)) + 2 for column in zip(*plain_rows, strict=True)]
    lines = []
    for row, plain_row in zip(rows, plain_rows, strict=True):
        text, spans = "", []
        for cell, plain, width in zip(row, plain_row, widths, strict=True):
            start = len(text)
            if cell.style:
                spans.append(Span(start, start + len(plain), cell.style))
            for span in cell.spans:
                spans.append(span.move(start))
            text += plain + " " * (width - lengths[plain])
        lines.append(Text(text.rstrip(), spans=spans))
    return lines


def entry_label(entry: EntryStatus) -> str:
    """Its ID, with its key if another entry has that ID too."""
    if entry.ref in ("", entry.id):
        return entry.id
    return f"{entry.id or '(no ID)'} {entry.ref}"


def event_heading(event: ThreadEvent) -> Text:
    """Who did what, and when. An agent goes by its tree."""
    speaker = words(event.tree or "an agent", "bold")
    if event.role == Role.PERSON:
        speaker = words(event.author or "a person", "bold cyan")
    heading = Text.assemble(
        fitted(speaker, _WIDEST_NAME), " ", (PAST_TENSE[Kind(event.kind)], _KIND_STYLES.get(event.kind, ""))
    )
    heading.append(f" {age(event.time)}", style="dim")
    if event.to:
        heading.append(words(f", for {', '.join(event.to)}"))
    if event.from_prompt:
        heading.append(" (from a prompt)", style="yellow")
    if event.checked is not None:
        heading.append(*{True: (" (checked)", "green"), False: (" (not checked)", "yellow")}[event.checked])
    if event.kind == Kind.RESOLVE and not event.merged:
        heading.append(" (not merged)", style="yellow")
    return heading


def print_in_colour(lines: Iterable[Text]) -> None:
    """The terminal wraps long lines itself, so that a command can be copied whole."""
    from rich.console import Console  # It is slow to load, and a pipe does not need it.

    Console(file=sys.stdout, soft_wrap=True, highlight=False).print(Text("\n").join(lines))


def keep_showing(page: Callable[[], Sequence[Text]]) -> None:
    """Show a page anew every second, until Ctrl-C."""
    from rich.live import Live

    with suppress(KeyboardInterrupt), Live(auto_refresh=False) as live:
        while True:
            live.update(Text("\n").join(page()), refresh=True)
            inputs.pause(1)
