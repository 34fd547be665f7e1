"""Three-way merge of the channel's three files, from git's base, ours and theirs."""

from collections.abc import Iterator
from typing import NamedTuple

from feedback_hooks.channel.checks import reused_ids
from feedback_hooks.channel.entry_edits import with_keys
from feedback_hooks.channel.files import HISTORY, STATE, Channel
from feedback_hooks.channel.links import Link
from feedback_hooks.formats.diagnostics import raise_errors
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.merge.alignment import Renames, align
from feedback_hooks.merge.copies import without_copies
from feedback_hooks.merge.file_merge import merge_file
from feedback_hooks.merge.identity import ANY_ID, Move, Seniority, title_words, with_new_ids
from feedback_hooks.merge.items import MERGED_FILES, item_spans, prose_rows
from feedback_hooks.merge.line_merge import Sides
from feedback_hooks.merge.operation import Contents, Operation
from feedback_hooks.merge.renumbering import renumber
from feedback_hooks.merge.threads import settled_by_threads
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source


class Merged(NamedTuple):
    """The new files, and the IDs that changed on the way."""

    files: list[TextFile]
    moves: list[Move]


def merge_channel(source: Source, operation: Operation, keeper_is_ours: bool) -> Merged:
    project = source.project
    if keeper_is_ours:
        kept, moved = operation.ours, operation.theirs
    else:
        kept, moved = operation.theirs, operation.ours
    base, _ = _with_unique_ids(project, operation.base)
    keeper, keeper_moves = _with_unique_ids(project, kept)
    mover, mover_moves = _with_unique_ids(project, moved)
    untracked = _untracked_files(source, operation)

    alignment = align(base, keeper, mover, untracked)
    base = _renamed(base, alignment.base, keeper)
    mover = with_keys(_renamed(mover, alignment.mover, keeper), _deriving_other_keys(mover, alignment.mover))
    sides = Sides(base, keeper, mover, keeper_is_ours, operation.git)
    sides = settled_by_threads(_with_shared_keys(sides))

    files = []
    for name in MERGED_FILES:
        path = keeper.file(name).path
        if path in operation.tracked:
            text = merge_file(sides, name, git_merged_it=path not in operation.unmerged)
            files.append(TextFile(path, kept[path] or moved[path]).with_text(text))
    local_side_is_ours = not operation.is_rebase
    if keeper_is_ours != local_side_is_ours:
        files += _following_renames(untracked, alignment.moves)
    return Merged(files, keeper_moves + _chained(mover_moves, alignment.moves))


def _with_unique_ids(project: Project, contents: Contents) -> tuple[Channel, list[Move]]:
    """An earlier merge, or step of a rebase, may have applied cleanly and let a repeated ID through."""
    channel = Channel(Source(project, contents))
    raise_errors(problem for name in MERGED_FILES for problem in channel.file(name).problems())
    channel, _ = without_copies(channel)
    if not (channel.feedback.faults or channel.state.problems() or reused_ids(channel, channel.feedback.entries)):
        return channel, []
    renumbering = renumber(channel, Seniority(project, revisions=()))
    return renumbering.channel, renumbering.moves


def _untracked_files(source: Source, operation: Operation) -> Channel:
    contents: Contents = dict.fromkeys(operation.ours)
    for path in contents.keys() - operation.tracked:
        contents[path] = source.read(path)
    return Channel(Source(source.project, contents))


def _renamed(channel: Channel, renames: Renames, keeper: Channel) -> Channel:
    """A line of prose that the keeper has too, such as the example, is not about this side's entry, so it stays."""
    if not (renames.entries or renames.issues):
        return channel
    files = []
    for name in MERGED_FILES:
        file = channel.file(name)
        mentions = _prose_with_ids(channel, name)
        keepers_prose = set(_prose_with_ids(keeper, name).values()) if mentions else set()
        parts, offset = [], 0
        for row, line in mentions.items():
            if line in keepers_prose:
                parts += [renames.apply(file.text[offset : file.line_starts[row]]), file.lines[row]]
                offset = file.line_starts[row + 1]
        files.append(file.with_text("".join([*parts, renames.apply(file.text[offset:])])))
    return channel.with_files(files)


def _prose_with_ids(channel: Channel, name: str) -> dict[int, str]:
    """By row, the lines outside any item that mention an ID."""
    lines = channel.file(name).bare_lines
    return {row: lines[row].rstrip() for row in prose_rows(channel, name) if lines[row] and ANY_ID.search(lines[row])}


def _deriving_other_keys(channel: Channel, renames: Renames) -> Iterator[Link]:
    """The links whose derived key the renames would change. They must store the key that they have now."""
    for link in channel.links.all():
        derived_from = f"{link.id} {link.title} {link.value('description')}"
        if renames.apply(derived_from) != derived_from:
            yield link


def _with_shared_keys(sides: Sides) -> Sides:
    """A key that one side has stored goes into every version of that entry, so that the merge cannot drop it."""
    links = [*sides.mover.links.all(), *sides.keeper.links.all()]
    stored = {link.id: link for link in links if link.id and link.key == link.original.stored_key}

    def with_stored_keys(channel: Channel) -> Channel:
        keyless = [link for link in channel.links.all() if link.id in stored and not link.original.stored_key]
        # The ID alone will not do: the archive may have two entries under one.
        same = [link for link in keyless if title_words(link.title) == title_words(stored[link.id].title)]
        return with_keys(channel, [link._replace(key=stored[link.id].key) for link in same])

    base, keeper, mover = map(with_stored_keys, (sides.base, sides.keeper, sides.mover))
    return sides._replace(base=base, keeper=keeper, mover=mover)


def _chained(first: list[Move], second: list[Move]) -> list[Move]:
    """The two rounds of moves as one: an ID that only existed between them is not worth reporting."""
    final_ids = {move.old: move.new for move in second}
    interim_ids = {move.new for move in first}
    moves = [move._replace(new=final_ids.get(move.new, move.new)) for move in first]
    return moves + [move for move in second if move.old not in interim_ids]


def _following_renames(untracked: Channel, moves: list[Move]) -> list[TextFile]:
    """An untracked file belongs to the local side. A header in it follows a move if their titles are the same."""
    moves_by_title: dict[str, list[Move]] = {}
    for move in moves:
        moves_by_title.setdefault(title_words(move.title), []).append(move)

    files = []
    for name in (STATE, HISTORY):
        file = untracked.file(name)
        headers = {}
        for span in item_spans(untracked, name):
            if span.scanned:
                new_ids = {move.old: move.new for move in moves_by_title.get(title_words(span.scanned.title), [])}
                headers[span.start] = with_new_ids(file.line(span.start), new_ids)
        if headers:
            files.append(file.with_lines(headers))
    return files
