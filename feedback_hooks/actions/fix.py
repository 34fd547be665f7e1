"""`fix`: merge the channel if git has stopped in the middle of that, then mend entries, IDs and issues."""

from dataclasses import dataclass, field
from typing import NamedTuple

from feedback_hooks.actions.markdown import restore
from feedback_hooks.actions.staging import stage_new_files
from feedback_hooks.channel.entry_rules import misspelt_fields
from feedback_hooks.channel.files import LOOP_RESULT, STATE, Channel, channel_path
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.new_entry import NewEntry, entry_lines, remark_values
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, errors_in, in_file_order
from feedback_hooks.formats.markdown import indent_of
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import one_line
from feedback_hooks.ledger.events import event_key
from feedback_hooks.merge.channel_merge import merge_channel
from feedback_hooks.merge.copies import without_copies
from feedback_hooks.merge.identity import ANY_ID, PUBLISHED_FIRST, Move, Seniority
from feedback_hooks.merge.items import MERGED_FILES
from feedback_hooks.merge.line_merge import resolutions
from feedback_hooks.merge.operation import (
    Operation,
    conflicts_in,
    find_operation,
    mentions_still_to_come,
    would_overwrite,
)
from feedback_hooks.merge.renumbering import renumber
from feedback_hooks.repo.root import Project, StrPath, open_project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import update


@dataclass(frozen=True)
class Renumbered:
    """`old` is None for an entry that had no ID. `places` are the path:line of each mention of `new`."""

    old: str | None
    new: str
    title: str
    places: list[str]


@dataclass(frozen=True)
class Repair:
    """A change to one entry or its issue, other than to their IDs. `status` is the issue's Status afterwards."""

    kind: str
    id: str
    issue: str | None
    title: str
    status: str | None


@dataclass(frozen=True)
class FixResult:
    """`files` were written, and `staged` were merged and staged; in a dry run, they would be."""

    renumbered: list[Renumbered] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    staged: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    repairs: list[Repair] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not errors_in(self.diagnostics)


def repair_of(kind: str, link: Link) -> Repair:
    status = None
    if link.issue:
        status = link.issue.status.value
    return Repair(kind, link.id, link.issue_id or None, one_line(link.title), status)


def bare_checkboxes(channel: Channel) -> list[Entry]:
    """One with a field such as `Impakt` is not among them: that was meant to have a value of its own."""
    return [entry for entry in channel.feedback.entries if entry.is_bare and not misspelt_fields(entry)]


def with_fields(channel: Channel, entries: list[Entry]) -> Channel:
    """Each of these entries gains the fields that `say` would give its text, and keeps the lines that it has.

    None gains a key, so that two branches that complete the same checkbox write the same.
    """
    if not entries:
        return channel
    file = channel.feedback.file
    edits = []
    for entry in entries:
        new_entry = NewEntry(remark_values(entry.title), description_last=True)
        _, *fields = entry_lines(entry.id, new_entry)
        margin = " " * _field_indent(channel, entry)
        lines = [(margin + line.removeprefix("  ")).rstrip() for line in fields]
        edits.append((entry.end, entry.end, file.joined(lines)))
    return channel.with_files([file.edited(edits)])


def _field_indent(channel: Channel, entry: Entry) -> int:
    """Beside the bullets that it has, or else under its checkbox."""
    lines = channel.feedback.outline.lines
    if entry.all_fields:
        return indent_of(lines[entry.all_fields[-1].row])
    return max(lines[entry.start].index("["), entry.indent + 2)


class _Job(NamedTuple):
    """What stays the same if `fix` has to plan again. The keeper is the side of a merge that keeps its numbers."""

    operation: Operation | None
    keeper_is_ours: bool
    seniority: Seniority


class _Plan(NamedTuple):
    """`merged_paths` are the files that come from the three-way merge, rather than from the disk."""

    channel: Channel
    moves: list[Move]
    repairs: list[Repair]
    diagnostics: list[Diagnostic]
    merged_paths: frozenset[str] = frozenset()


def fix(root: StrPath | None = None, *, dry_run: bool = False, keep: str | None = None) -> FixResult:
    """Merge the channel's files, mend IDs and bare checkboxes, put back what was lost, and match issues to threads.

    `keep` is "ours" or "theirs": whose numbers stay in a merge. By default, those that others already have.
    """
    if keep not in (None, "ours", "theirs"):
        raise InvalidInputError(error("usage", f"the side to keep cannot be {keep!r}", "Write ours or theirs."))
    project = open_project(root)
    job = _find_job(project, keep)
    result = update(project, project.settings.channel_dir, lambda source: _plan_writes(job, source), dry_run)
    if result.staged and not dry_run:
        git_paths = [project.git_path(path) or path for path in result.staged]
        project.require_repository().git.output("update-index", "--add", "--", *git_paths)
    if not dry_run:
        stage_new_files(project, [path for path in result.files if event_key(path)])
    return result


def _find_job(project: Project, keep: str | None) -> _Job:
    operation = find_operation(project, [channel_path(project, name) for name in MERGED_FILES])
    if operation is None:
        keeper_is_ours, revisions = True, PUBLISHED_FIRST
    elif keep == "ours" or (keep is None and operation.ours_is_established()):
        keeper_is_ours, revisions = True, ("HEAD",)
    else:
        keeper_is_ours, revisions = False, ("MERGE_HEAD",)
    return _Job(operation, keeper_is_ours, Seniority(project, revisions))


def _plan_writes(job: _Job, source: Source) -> tuple[FixResult, list[TextFile]]:
    on_disk = Channel(source)
    operation = job.operation
    staged = []
    if operation and (on_disk.exists or operation.unmerged):
        plan = _merge_and_mend(job, operation, on_disk)
        staged = _paths_to_stage(operation, on_disk, plan)
        writes = _untracked_last(plan.channel, operation)
    else:
        plan = _mend(job, on_disk)
        writes = plan.channel.planned_files()
    if not (writes or staged):
        return FixResult(diagnostics=in_file_order(plan.diagnostics)), []

    diagnostics = list(plan.diagnostics)
    if operation:
        diagnostics += mentions_still_to_come(operation, plan.moves)
    paths = [file.path for file in writes]
    return FixResult(_with_places(plan), paths, staged, in_file_order(diagnostics), plan.repairs), writes


def _files(channel: Channel) -> list[TextFile]:
    return [channel.file(name) for name in MERGED_FILES]


def _mend(job: _Job, channel: Channel) -> _Plan:
    """All that `fix` does besides merging. Each step needs the one before it."""
    if not channel.is_in_use:
        channel, repairs = _restored(job, channel)
        return _Plan(channel, [], repairs, [])
    errors = [conflict for file in _files(channel) for conflict in conflicts_in(file, job.operation)]
    errors += errors_in(problem for file in _files(channel) for problem in file.problems())
    if errors:
        return _Plan(channel, [], [], errors)

    channel, copies = without_copies(channel)
    repairs = [repair_of("copy-removed", copy.original) for copy in copies]

    channel, moves, diagnostics = renumber(channel, job.seniority)

    checkboxes = bare_checkboxes(channel)
    repairs += [repair_of("completed", channel.links.of_entry(entry)) for entry in checkboxes]
    channel = with_fields(channel, checkboxes)

    diagnostics += errors_in(channel.feedback.diagnostics)
    if not channel.feedback.faults:
        try:
            channel, restored = _restored(job, channel)
            repairs += restored
        except InvalidInputError as refusal:  # The steps so far still hold.
            diagnostics += refusal.diagnostics
    return _Plan(channel, moves, repairs, diagnostics)


def _restored(job: _Job, channel: Channel) -> tuple[Channel, list[Repair]]:
    channel, kinds = restore(channel, is_merging=job.operation is not None)
    return channel, [repair_of(kind, channel.link(key)) for key, kind in kinds.items()]


def _merge_and_mend(job: _Job, operation: Operation, on_disk: Channel) -> _Plan:
    """The merge is left alone if writing it would undo what someone has done by hand."""
    merged = merge_channel(on_disk.source, operation, job.keeper_is_ours)
    files = [file for file in merged.files if _improves_on_git(file, operation)]
    merged_paths = frozenset(file.path for file in files if file.path in operation.tracked)
    edited = [file for file in _files(on_disk) if file.path in merged_paths and not operation.is_as_git_left_it(file)]
    plan = _mend(job, on_disk.with_files(files))
    planned = {file.path: file.data for file in _files(plan.channel)}
    edited_paths = [file.path for file in edited if file.data != planned[file.path]]
    if not edited_paths:
        return plan._replace(moves=merged.moves + plan.moves, merged_paths=merged_paths)
    if any(conflicts_in(file, operation) for file in _files(on_disk)):
        raise InvalidInputError(*(would_overwrite(path, operation) for path in edited_paths))
    return _mend(job, on_disk)


def _improves_on_git(file: TextFile, operation: Operation) -> bool:
    """A file that git has merged cleanly stays as it is, unless the merge by item differs in more than blank lines."""
    if file.path in operation.unmerged or file.path not in operation.tracked:
        return True
    is_deleted = not file.text and None in (operation.ours[file.path], operation.theirs[file.path])
    if is_deleted:
        return False
    merged_by_item = [line for line in resolutions(file.text).ours if line]
    merged_by_git = [line for line in operation.gits_own_merge(file.path).ours if line]
    return merged_by_item != merged_by_git


def _paths_to_stage(operation: Operation, on_disk: Channel, plan: _Plan) -> list[str]:
    """Never a file that still has a conflict, or one that holds someone's own edits."""
    paths = []
    for current, planned in zip(_files(on_disk), _files(plan.channel), strict=True):
        path = current.path
        if path not in operation.tracked or conflicts_in(planned, operation):
            continue
        if path in operation.unmerged:
            if path in plan.merged_paths:
                paths.append(path)
        elif planned.data != current.data and (path in plan.merged_paths or operation.is_as_git_left_it(current)):
            paths.append(path)
    return paths


def _untracked_last(channel: Channel, operation: Operation) -> list[TextFile]:
    """The files to write. The merge reads the untracked ones, so a rerun plans the same only if they go last."""

    def is_untracked(file: TextFile) -> bool:
        if file.path == channel.file(LOOP_RESULT).path:  # It goes just before STATE.md.
            return channel.file(STATE).path not in operation.tracked
        return file.path not in operation.tracked

    return sorted(channel.planned_files(), key=is_untracked)


def _with_places(plan: _Plan) -> list[Renumbered]:
    """The moves whose new ID is in the files, with each line that has it."""
    if not plan.moves:
        return []
    places: dict[str, list[str]] = {move.new: [] for move in plan.moves}
    for file in _files(plan.channel):
        for row, line in enumerate(file.bare_lines):
            if ANY_ID.search(line):  # Few lines have one.
                for plain_id in places.keys() & {mention[0].upper() for mention in ANY_ID.finditer(line)}:
                    places[plain_id].append(f"{file.path}:{row + 1}")
    moves = [move for move in plan.moves if places[move.new]]
    return [Renumbered(move.old or None, move.new, one_line(move.title), places[move.new]) for move in moves]
