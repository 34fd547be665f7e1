"""Giving entries their missing IDs and renumbering repeated ones, with the links between the files intact."""

from collections.abc import Callable, Hashable, Iterator
from itertools import count
from typing import NamedTuple, TypeVar

from feedback_hooks.channel.entry_edits import set_issue_ids
from feedback_hooks.channel.files import FEEDBACK, Channel
from feedback_hooks.channel.identifiers import feedback_id, issue_id
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.merge.identity import ANY_ID, Move, Seniority, title_words, with_new_ids
from feedback_hooks.merge.items import MERGED_FILES, item_spans
from feedback_hooks.merge.threads import with_keys_of_threads

_Numbered = TypeVar("_Numbered", Entry, Issue)


class Renumbering(NamedTuple):
    """`warnings` point at free text that mentions a repeated ID, which could mean either of the two."""

    channel: Channel
    moves: list[Move]
    warnings: list[Diagnostic]


def renumber(channel: Channel, seniority: Seniority) -> Renumbering:
    moving_links = [channel.links.of_entry(entry) for entry in _entries_to_move(channel, seniority)]
    channel = with_keys_of_threads(channel, moving_links)
    # Storing a key may add a line, so the entries are looked up again.
    links = channel.links.all()
    entry_ids = _new_entry_ids(channel, _entries_to_move(channel, seniority))
    issue_ids = _new_issue_ids(channel, links, seniority)

    moves = [Move(entry.id, new_id, entry.title) for entry, new_id in entry_ids.items()]
    moves += [Move(issue.id, new_id, issue.title) for issue, new_id in issue_ids.items()]
    source_ids: dict[Issue, str] = {}
    markers: dict[str, str] = {}
    moves_by_hand = []
    for link in links:
        if link.issue is None:
            continue
        if link.entry in entry_ids:
            source_ids[link.issue] = entry_ids[link.entry]
        elif link.entry and _was_renumbered_by_hand(link.entry, link.issue):
            source_ids[link.issue] = link.entry.id
            moves_by_hand.append(Move(link.issue.feedback_id, link.entry.id, link.title))
        holder = link.entry or link.record
        if holder and holder.issue:
            markers[link.key] = issue_ids.get(link.issue, link.issue.id)

    renumbered = _with_issue_headers(channel, issue_ids, source_ids)
    marked = set_issue_ids(channel, markers)
    renumbered = _with_entry_ids(renumbered.with_files([marked.feedback.file, marked.history]), entry_ids)
    return Renumbering(renumbered, moves + moves_by_hand, list(_ambiguous_mentions(channel, moves)))


def _entries_to_move(channel: Channel, seniority: Seniority) -> list[Entry]:
    entries = channel.feedback.entries
    repeats = _repeats(
        [entry for entry in entries if entry.id],
        id_of=lambda entry: entry.number,
        rank=lambda entry: (seniority.rank(entry.id, entry.title), not entry.ticked),
    )
    return [entry for entry in entries if entry in repeats or _lacks_id(entry) or _has_archived_id(channel, entry)]


def _lacks_id(entry: Entry) -> bool:
    return entry.id_span is not None and not entry.id


def _has_archived_id(channel: Channel, entry: Entry) -> bool:
    """An entry that a stale save or a killed `ack` brought back is the archived one itself, and keeps its ID."""
    if not entry.id:
        return False
    archived_titles = {title_words(record.title) for record in channel.archive.with_number(entry.number)}
    if not archived_titles:
        return False
    was_injected = entry.ticked or channel.links.of_entry(entry).issue is not None
    return not (was_injected and title_words(entry.title) in archived_titles)


def _was_renumbered_by_hand(entry: Entry, issue: Issue) -> bool:
    return bool(entry.id and entry.issue and issue.feedback_id) and issue.feedback_number != entry.number


def _new_entry_ids(channel: Channel, entries: list[Entry]) -> dict[Entry, str]:
    numbers = count(channel.highest_feedback_number() + 1)
    return {entry: feedback_id(next(numbers)) for entry in entries}


def _new_issue_ids(channel: Channel, links: list[Link], seniority: Seniority) -> dict[Issue, str]:
    issues = channel.state.issues
    moving = _repeats(
        [issue for issue in issues if issue.id],
        id_of=lambda issue: issue.id,
        rank=lambda issue: (seniority.rank(issue.id, issue.title),),
    )

    # The ID of an issue that has left STATE.md stays with its entry.
    retired = {link.issue_id: title_words(link.title) for link in links if link.issue_id and link.issue is None}
    for link in links:
        reuses_retired_id = link.issue_id in retired and retired[link.issue_id] != title_words(link.title)
        if link.issue and not link.has_only_issue and reuses_retired_id:
            moving.add(link.issue)

    numbers = count(channel.highest_issue_number() + 1)
    return {issue: issue_id(next(numbers)) for issue in issues if issue in moving}


def _repeats(
    items: list[_Numbered], id_of: Callable[[_Numbered], Hashable], rank: Callable[[_Numbered], tuple[int, ...]]
) -> set[_Numbered]:
    """Of the items that share an ID, all but the one with the lowest `rank`, which keeps it."""
    groups: dict[Hashable, list[_Numbered]] = {}
    for item in items:
        groups.setdefault(id_of(item), []).append(item)
    repeats: set[_Numbered] = set()
    for group in groups.values():
        if len(group) > 1:  # Ranking asks git, so an ID that is used once is not ranked.
            repeats.update(sorted(group, key=rank)[1:])
    return repeats


def _with_issue_headers(channel: Channel, issue_ids: dict[Issue, str], source_ids: dict[Issue, str]) -> Channel:
    file = channel.state.file
    headers = {}
    for issue in issue_ids.keys() | source_ids.keys():
        line = file.line(issue.start).replace(issue.id, issue_ids.get(issue, issue.id), 1)
        headers[issue.start] = with_new_ids(line, {issue.feedback_id: source_ids.get(issue, issue.feedback_id)})
    if not headers:
        return channel
    return channel.with_files([file.with_lines(headers)])


def _with_entry_ids(channel: Channel, entry_ids: dict[Entry, str]) -> Channel:
    if not entry_ids:
        return channel
    file = channel.file(FEEDBACK)
    headers = {entry.start: _header_with_id(file.line(entry.start), entry, new) for entry, new in entry_ids.items()}
    return channel.with_files([file.with_lines(headers)])


def _header_with_id(header: str, entry: Entry, new_id: str) -> str:
    assert entry.id_span is not None
    start, end = entry.id_span
    before, after = header[:start], header[end:]
    if start < end:
        return before + new_id + after
    if before.endswith("]"):
        before += " "
    return f"{before}{new_id}: {after}"


def _ambiguous_mentions(channel: Channel, moves: list[Move]) -> Iterator[Diagnostic]:
    new_ids = {move.old: move.new for move in moves if move.old}
    if not new_ids:
        return
    for name in MERGED_FILES:
        file = channel.file(name)
        header_rows = {span.start for span in item_spans(channel, name)}
        if name == FEEDBACK:
            header_rows.update(entry.issue_row for entry in channel.feedback.entries)
        for row, line in enumerate(file.bare_lines):
            mention = next((match for match in ANY_ID.finditer(line) if match[0] in new_ids), None)
            if mention and row not in header_rows:
                message = f"{mention[0]} named two things, and one is now {new_ids[mention[0]]}"
                hint = "If this line means that one, edit it."
                yield file.warning("ambiguous-id", row, mention.start(), message, hint)
