"""`fix`: merge the channel if git is in the middle of that, then mend missing and repeated IDs."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache, partial

from feedback_hooks.channel.files import FEEDBACK, STATE, Channel, channel_paths
from feedback_hooks.channel.lines import classify
from feedback_hooks.formats.diagnostics import (
    ERROR,
    Diagnostic,
    InvalidInputError,
    error,
    errors_in,
    in_file_order,
    warning,
)
from feedback_hooks.formats.markdown import read_outline
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import one_line, quoted
from feedback_hooks.merge.channel_merge import Merged, merge_channel
from feedback_hooks.merge.identity import ANY_ID, Move, title_key
from feedback_hooks.merge.operation import MergeState, sides_of
from feedback_hooks.merge.renumbering import Renumbering, Seniority
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source, at_revision
from feedback_hooks.repo.writing import update


@dataclass(frozen=True)
class Renumbered:
    """`old` is None for an entry that had no ID. `places` are the path:line of each mention of `new`."""

    old: str | None
    new: str
    title: str
    places: list[str]


@dataclass(frozen=True)
class FixResult:
    """`files` were written, and `staged` were merged and staged; in a dry run, they would be."""

    renumbered: list[Renumbered] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    staged: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not errors_in(self.diagnostics)


def fix(project: Project, dry_run: bool = False, keep: str | None = None) -> FixResult:
    """`keep` is "ours" or "theirs": whose numbers stay in a merge. By default, those that others already have."""
    if keep not in (None, "ours", "theirs"):
        raise InvalidInputError(error("usage", "the side to keep is ours or theirs"))
    state = MergeState(project, channel_paths(project)[:3]) if project.repository else None
    state = state if state and state.is_under_way and state.tracked else None
    keeper_is_ours = keep == "ours" if keep else not state or state.ours_is_established()
    result = update(project, project.settings.channel_dir, partial(_plan, state, keeper_is_ours), dry_run)
    if result.staged and not dry_run:
        names = [project.git_path(path) or path for path in result.staged]
        project.require_repository().git.output("update-index", "--add", "--", *names)
    return result


def _plan(state: MergeState | None, keeper_is_ours: bool, source: Source) -> tuple[FixResult, list[TextFile]]:
    project = source.project
    on_disk = {path: source.text_file(path) for path in channel_paths(project)[:3]}
    if not on_disk[channel_paths(project)[0]].exists and not (state and state.unmerged):
        return FixResult(), []
    merged = _merge(source, state, keeper_is_ours, on_disk) if state else Merged()
    files = on_disk | merged.files
    conflicts = [fault for file in files.values() for fault in _conflicts(file, state)]
    diagnostics = conflicts + errors_in(fault for file in files.values() for fault in file.problems())
    moves = merged.moves
    if not diagnostics:
        mended = Renumbering(_channel_of(project, files), _seniority(project, bool(state), keeper_is_ours))
        files |= {file.path: file for file in mended.files}
        moves, diagnostics = moves + mended.moves, mended.doubts
        del mended
        diagnostics += errors_in(_channel_of(project, files).feedback.diagnostics)

    tracked = state.tracked if state else []
    # FEEDBACK.md goes after the files that it points into, and untracked ones last, so that a rerun plans the same.
    order = sorted(files, key=lambda path: (path not in tracked, path.endswith(FEEDBACK)))
    writes = []
    for file in (files[path] for path in order if files[path].data != on_disk[path].data):
        writes += Channel(source).with_loop_result(file, needs_triage=False) if file.path.endswith(STATE) else [file]
    unresolved = {fault.path for fault in conflicts}
    staged = [
        path
        for path in tracked
        if state
        and path not in unresolved
        and (path in state.unmerged or files[path].data != on_disk[path].data)
        and (path in merged.files or (path not in state.unmerged and state.is_as_git_left_it(on_disk[path])))
    ]
    renumbered = _with_places(moves, files) if writes or staged else []
    diagnostics += _mentions_still_to_come(state, renumbered) if state else []
    return FixResult(renumbered, [file.path for file in writes], staged, in_file_order(diagnostics)), writes


def _channel_of(project: Project, files: dict[str, TextFile]) -> Channel:
    return Channel(Source(project, {path: file.data for path, file in files.items()}))


def _merge(source: Source, state: MergeState, keeper_is_ours: bool, on_disk: dict[str, TextFile]) -> Merged:
    """The merged files, unless writing them would undo what someone has done by hand."""
    merged = merge_channel(source, state, keeper_is_ours)
    edited = []
    for path in state.tracked:
        file = merged.files[path]
        if path not in state.unmerged and (not file.text or _says_the_same(file, state.gits_own_merge(path))):
            del merged.files[path]
        elif file.data != on_disk[path].data and not state.is_as_git_left_it(on_disk[path]):
            edited.append(path)
    if edited and any(_conflicts(file, state) for file in on_disk.values()):
        raise InvalidInputError(*(_would_overwrite(path, path in state.unmerged) for path in edited))
    return Merged() if edited else merged


def _would_overwrite(path: str, is_unmerged: bool) -> Diagnostic:
    reset = f"git checkout {'-m ' * is_unmerged}-- {path}"
    hint = (
        f"Copy the file aside, run `{reset}` and `fix`, then redo your edits. Or resolve every conflict by hand first."
    )
    return error("edited-merge", "this file has edits of yours, which merging it would overwrite", hint, path)


def _says_the_same(file: TextFile, other: tuple[list[str], list[str]]) -> bool:
    return list(filter(None, sides_of(file.text)[0])) == list(filter(None, other[0]))


def _conflicts(file: TextFile, state: MergeState | None) -> list[Diagnostic]:
    found = read_outline(file).conflicts() if "<<<<<<<" in file.text or ">>>>>>>" in file.text else []
    # Markers in a code fence are a quotation only if a side of the merge had them already.
    from_this_merge = bool(state and found and state.has_new_markers(file))
    found = found if from_this_merge else errors_in(found)
    for fault in found:
        fault.severity = ERROR
        if from_this_merge:
            fault.message = "both sides changed this, so it stays a conflict"
            fault.hint = "Keep what should stay and delete the markers, then `git add` the file."
        else:
            fault.message = "this conflict is not from a merge that is under way, so its base is unknown"
            fault.hint = "Keep both sides and delete the markers, then run `feedback-hooks fix` again."
    return found


def _mentions_still_to_come(state: MergeState, renumbered: list[Renumbered]) -> list[Diagnostic]:
    """Git applies a rebase's later commits without asking us, unless they conflict."""
    new_ids = {each.old: each.new for each in renumbered}
    found = []
    for line in state.lines_still_to_be_added() if new_ids else []:
        is_header = classify(line).box_column or " -> " in line  # These do conflict, and are renumbered then.
        old = next((each[0] for each in ANY_ID.finditer(line) if each[0] in new_ids), None)
        if old and not is_header:
            message = f"a later commit of this rebase adds {quoted(line)}, but that {old} is now {new_ids[old]}"
            found.append(warning("ambiguous-id", message, "Check that line once the rebase is done."))
    return found


def _seniority(project: Project, is_merging: bool, keeper_is_ours: bool) -> Seniority:
    """An ID that is upstream, or was there before the last commit, is the one that others know."""
    revisions = (
        ["HEAD" if keeper_is_ours else "MERGE_HEAD"] if is_merging else ["@{upstream}", "origin/HEAD", "HEAD^", "HEAD"]
    )

    @cache
    def known_at(revision: str) -> set[tuple[str, str]]:
        if project.repository is None or project.repository.git.commit_id(revision) is None:
            return set()
        channel = Channel(at_revision(project, revision, channel_paths(project)))
        entries = {(entry.id, title_key(entry.title)) for entry in channel.feedback.entries}
        return entries | {(issue.id, title_key(issue.title)) for issue in channel.state.issues}

    return lambda *name: next((n for n, each in enumerate(revisions) if name in known_at(each)), len(revisions))


def _with_places(moves: list[Move], files: dict[str, TextFile]) -> list[Renumbered]:
    places: dict[str, dict[str, None]] = {move.new: {} for move in moves}
    for file in files.values() if moves else ():
        for row, line in enumerate(file.lines):
            for found in ANY_ID.finditer(line):
                places.get(found[0].upper(), {})[f"{file.path}:{row + 1}"] = None
    return [
        Renumbered(move.old or None, move.new, one_line(move.title), list(places[move.new]))
        for move in moves
        if places[move.new]
    ]
