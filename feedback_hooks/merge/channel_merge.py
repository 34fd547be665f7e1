"""Merging the channel's three files from the versions that git has in hand."""

from __future__ import annotations

from dataclasses import dataclass, field

from feedback_hooks.channel.checks import reused_ids
from feedback_hooks.channel.files import Channel
from feedback_hooks.formats.diagnostics import raise_errors
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.merge.alignment import Renames, align, renamed
from feedback_hooks.merge.file_merge import merge_file
from feedback_hooks.merge.identity import Move, number_in, title_key
from feedback_hooks.merge.item_merge import MARKER_SIZE, Sides
from feedback_hooks.merge.operation import Contents, MergeState
from feedback_hooks.merge.renumbering import Renumbering
from feedback_hooks.merge.version import Version
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source


@dataclass
class Merged:
    files: dict[str, TextFile] = field(default_factory=dict)
    moves: list[Move] = field(default_factory=list)


def merge_channel(source: Source, state: MergeState, keeper_is_ours: bool) -> Merged:
    project, git = source.project, source.project.require_repository().git
    merged = Merged()
    kept, moved = (state.ours, state.theirs) if keeper_is_ours else (state.theirs, state.ours)
    (base, _), (keeper, merged.moves), (mover, mended) = (_version(project, side) for side in (state.base, kept, moved))
    untracked = {path: source.read(path) for path in state.ours if path not in state.tracked}
    private = Channel(Source(project, dict.fromkeys(state.tracked) | untracked))
    floor = {"FEEDBACK": private.highest_feedback_number(), "ISSUE": private.highest_issue_number()}
    renames, moves = align(base, keeper, mover, floor)
    passing_ids = {move.new for move in mended}
    merged.moves += [move._replace(new=renamed(move.new, renames)) for move in mended]
    merged.moves += [move for move in moves if move.old not in passing_ids]

    def merge_lines(base: str, kept: str, moved: str) -> str:
        return git.merge_texts(base, kept, moved, "--diff3", f"--marker-size={MARKER_SIZE}")

    sides = Sides(base, keeper, mover, keeper_is_ours, merge_lines)
    for path in state.tracked:
        text = merge_file(sides, path.rpartition("/")[2], git_merged_it=path not in state.unmerged)
        merged.files[path] = TextFile(path, kept[path] or moved[path]).with_text(text)
    if keeper_is_ours != state.local_side_is_ours:
        merged.files |= {file.path: file for file in _follow_renames(private, mover, renames)}
    return merged


def _version(project: Project, contents: Contents) -> tuple[Version, list[Move]]:
    """A side in which each number names one thing, and what had to move for that.

    An earlier merge, or step of a rebase, may have applied cleanly and let a repeated ID through.
    """
    channel = Channel(Source(project, contents))
    feedback, state = channel.feedback, channel.state
    raise_errors(fault for file in (feedback.file, state.file, channel.history) for fault in file.problems())
    if not (feedback.faults or state.problems() or reused_ids(channel, feedback.entries)):
        return Version(channel), []
    mended = Renumbering(channel)
    return Version(Channel(Source(project, contents | {file.path: file.data for file in mended.files}))), mended.moves


def _follow_renames(private: Channel, mover: Version, renames: Renames) -> list[TextFile]:
    """An untracked file belongs to the local side. Its headers move where their titles show whose they are."""

    def moved_header(file: TextFile, row: int, title: str, ids: dict[str, str]) -> tuple[int, int, str]:
        key, own = title_key(title), {}
        for prefix, plain_id in ids.items():
            number = number_in(plain_id)
            is_movers = number in renames[prefix] and mover.names[prefix][number].title == key
            own[prefix] = {number: renames[prefix][number]} if number is not None and is_movers else {}
        return row, row + 1, renamed(file.lines[row], own)

    state, archive = private.state, private.archive
    issues = [(each.start, each.title, {"FEEDBACK": each.feedback_id, "ISSUE": each.id}) for each in state.issues]
    records = [(each.start, each.title, {"FEEDBACK": each.id, "ISSUE": each.issue}) for each in archive.records]
    pairs = ((state.file, issues), (archive.file, records))
    return [file.edited(moved_header(file, *header) for header in headers) for file, headers in pairs if headers]
