"""Giving entries their missing IDs and renumbering repeated ones, with the links between the files intact."""

from collections.abc import Callable, Hashable, Iterator
from itertools import count
from typing import NamedTuple, TypeVar

from feedback_hooks.channel.entry_edits import set_issue_ids, with_keys
from feedback_hooks.channel.files import FEEDBACK, HISTORY, Channel
from feedback_hooks.channel.identifiers import feedback_id, issue_id
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.links import Link, same_title
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.ledger.places import Places, Scope
from feedback_hooks.ledger.threads import Threads
from feedback_hooks.merge.identity import ANY_ID, Move, Seniority, title_words, with_new_ids
from feedback_hooks.merge.items import MERGED_FILES, item_spans

_Numbered = TypeVar("_Numbered", Entry, Issue)


class Renumbering(NamedTuple):
    """`warnings` point at free text that mentions a repeated ID, which could mean either of the two."""

    channel: Channel
    moves: list[Move]
    warnings: list[Diagnostic]


def renumber(channel: Channel, seniority: Seniority) -> Renumbering:
    links = channel.links.all()
    moving = [*map(channel.links.of_entry, _entries_to_move(channel, seniority)), *_records_to_move(channel)]
    entry_ids = _new_entry_ids(channel, moving)
    issue_ids = _new_issue_ids(channel, links, seniority)

    moves = [Move(link.id, new_id, link.title) for link, new_id in entry_ids.items()]
    moves += [Move(issue.id, new_id, issue.title) for issue, new_id in issue_ids.items()]
    source_ids: dict[Issue, str] = {}
    markers: dict[str, str] = {}
    moves_by_hand = []
    for link in links:
        if link.issue is None:
            continue
        if link in entry_ids:
            source_ids[link.issue] = entry_ids[link]
        elif link.entry and _was_renumbered_by_hand(link.entry, link.issue):
            source_ids[link.issue] = link.entry.id
            moves_by_hand.append(Move(link.issue.feedback_id, link.entry.id, link.title))
        holder = link.entry or link.record
        if holder and holder.issue:
            markers[link.key] = issue_ids.get(link.issue, link.issue.id)

    renumbered = _with_issue_headers(set_issue_ids(channel, markers), issue_ids, source_ids)
    renumbered = with_keys(_with_entry_ids(renumbered, entry_ids), _known_by_their_keys(channel, moving, seniority))
    return Renumbering(renumbered, moves + moves_by_hand, list(_ambiguous_mentions(channel, moves)))


def _known_by_their_keys(channel: Channel, moving: list[Link], seniority: Seniority) -> list[Link]:
    """A derived key changes with the ID, so it is stored if a thread, or another branch, may have it."""
    if not moving:
        return []
    threads = Threads(Places(channel.source.project, Scope.OWN_FILES))

    def may_be_on_a_branch(link: Link) -> bool:
        return bool(link.id) and link.key == link.claimed_key and seniority.is_committed(link)

    return [link for link in moving if threads.has(link.key) or may_be_on_a_branch(link)]


def _entries_to_move(channel: Channel, seniority: Seniority) -> list[Entry]:
    entries = channel.feedback.entries
    repeats = _repeats(
        [entry for entry in entries if entry.id],
        id_of=lambda entry: entry.number,
        rank=lambda entry: (seniority.rank(entry.id, entry.title), not entry.ticked),
    )
    return [entry for entry in entries if entry in repeats or _lacks_id(entry) or _has_archived_id(channel, entry)]


def _records_to_move(channel: Channel) -> Iterator[Link]:
    """Those that are still open, and have the ID of an earlier record. A finished one is left as history."""
    for link in channel.links.current:
        if link.record is None or link.entry or (link.issue and not link.issue.is_unsettled):
            continue
        if not same_title(channel.archive.with_number(link.record.number)[0], link.record):
            yield link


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


def _new_entry_ids(channel: Channel, moving: list[Link]) -> dict[Link, str]:
    if not moving:
        return {}
    numbers = count(channel.highest_feedback_number() + 1)
    return {link: feedback_id(next(numbers)) for link in moving}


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

    if not moving:
        return {}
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


def _with_entry_ids(channel: Channel, entry_ids: dict[Link, str]) -> Channel:
    files = {name: channel.file(name) for name in (FEEDBACK, HISTORY)}
    headers: dict[str, dict[int, str]] = {}
    for link, new_id in entry_ids.items():
        if link.entry:
            row = link.entry.start
            headers.setdefault(FEEDBACK, {})[row] = _header_with_id(files[FEEDBACK].line(row), link.entry, new_id)
        elif link.record:
            row = link.record.start
            headers.setdefault(HISTORY, {})[row] = files[HISTORY].line(row).replace(link.id, new_id, 1)
    return channel.with_files(files[name].with_lines(lines) for name, lines in headers.items())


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
