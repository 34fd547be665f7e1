"""A channel's file, cut into whole entries, issues or records, and the lines of prose between them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from feedback_hooks.channel.archive import Record
from feedback_hooks.channel.files import FEEDBACK, HISTORY, STATE, Channel
from feedback_hooks.channel.identifiers import plain_words
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.scanner import Entry

MERGED_FILES = (FEEDBACK, STATE, HISTORY)
PLACEHOLDER = "placeholder"


class ItemRows(NamedTuple):
    """Rows `start` up to `end`. `scanned` is None for a line such as `- None.`, which stands in an empty section."""

    start: int
    end: int
    label: str
    scanned: Entry | Issue | Record | None


class Item(NamedTuple):
    """`label` names it in every aligned version, and `gap` holds the blank lines above it."""

    label: str
    text: str
    gap: str
    scanned: Entry | Issue | Record | None


# Items, and single lines of prose.
Pieces = list[Item | str]


def item_spans(channel: Channel, name: str) -> list[ItemRows]:
    """The items of the file called `name`, from top to bottom."""
    if name == FEEDBACK:
        return [ItemRows(entry.start, entry.end, entry.id, entry) for entry in channel.feedback.entries]
    if name == HISTORY:
        records = channel.archive.records
        spans = [ItemRows(record.start, record.end, f"{record.id} {record.issue}", record) for record in records]
        # These are a log. With no label, each is known by its words, so a merge keeps every version of one.
        spans += [ItemRows(issue.start, issue.end, "", issue) for issue in channel.archive.finished_issues]
    else:
        spans = [ItemRows(issue.start, issue.end, issue.id, issue) for issue in channel.state.issues]
        spans += [ItemRows(row, row + 1, PLACEHOLDER, None) for row in channel.state.section.placeholder_rows()]
    return sorted(spans, key=lambda span: span.start)


def prose_rows(channel: Channel, name: str) -> Iterator[int]:
    next_row = 0
    for span in item_spans(channel, name):
        yield from range(next_row, span.start)
        next_row = max(next_row, span.end)
    yield from range(next_row, len(channel.file(name).bare_lines))


def cut_into_pieces(channel: Channel, name: str, newline: str) -> Pieces:
    lines = _ended_lines(channel, name, newline)
    pieces: Pieces = []
    uses: Counter[str] = Counter()
    next_row = 0
    for span in item_spans(channel, name):
        if span.start < next_row:
            continue
        gap_start = span.start
        while gap_start > next_row and not lines[gap_start - 1].strip():
            gap_start -= 1
        gap = "".join(lines[gap_start : span.start])
        if span.start == 0:  # The other side may put something above it.
            gap = newline
        text = "".join(lines[span.start : span.end])
        label = span.label or plain_words(text)
        uses[label] += 1
        if uses[label] > 1:
            label = f"{label} again {uses[label]}"
        pieces += lines[next_row:gap_start]
        pieces.append(Item(label, text, gap, span.scanned))
        next_row = span.end
    pieces += lines[next_row:]
    return pieces


def _ended_lines(channel: Channel, name: str, newline: str) -> list[str]:
    """The file's lines. The last one is ended, and `newline` replaces the line end that the file mostly uses."""
    file = channel.file(name)
    lines = list(file.lines)
    if newline != file.newline:
        for row, line in enumerate(file.bare_lines):
            if lines[row] == line + file.newline:
                lines[row] = line + newline
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += newline
    return lines


def items_by_label(pieces: Pieces) -> dict[str, Item]:
    return {piece.label: piece for piece in pieces if isinstance(piece, Item)}
