"""`coach import`: a coach report becomes an entry, and the entries of the task's earlier turns are resolved."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from feedback_hooks.actions.respond import Response, respond
from feedback_hooks.actions.speaking import load_for_speaking
from feedback_hooks.channel.fields import Owner
from feedback_hooks.channel.files import Channel, left_out_by_sparse_checkout
from feedback_hooks.channel.identifiers import plain_words
from feedback_hooks.channel.new_entry import NewEntry, append_entry
from feedback_hooks.coach.entry import entry_values, origin_of, stall_entry_values
from feedback_hooks.coach.origin import ORIGIN_LABEL, Origin
from feedback_hooks.coach.report import (
    APPROVE,
    DEFERRED,
    Report,
    ReportFolder,
    all_criteria,
    ranked_issues,
    read_folder,
    read_report,
    read_reports,
)
from feedback_hooks.coach.stall import DEFAULT_TURNS, StallResult, TaskProgress, find_stalls
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, raise_errors
from feedback_hooks.formats.masking import Masker
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.ledger.events import Kind
from feedback_hooks.ledger.load import Ledger, load
from feedback_hooks.ledger.places import UNREADABLE, Places, Scope
from feedback_hooks.ledger.standing import Standing
from feedback_hooks.repo.notifier import Notification, notify
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import Project, StrPath, as_list, open_project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import update
from feedback_hooks.reports.validate import files_under, is_report


def detect_stall(
    paths: StrPath | Iterable[StrPath], *, turns: int = DEFAULT_TURNS, root: StrPath | None = None
) -> StallResult:
    """Whether any task's last `turns` reports gave the same feedback. A path is a report or a folder of them."""
    project = open_project(root)
    reports: dict[str, Report] = {}
    problems: list[Diagnostic] = []
    for path in map(project.relative, as_list(paths)):
        if project.absolute(path).is_dir():
            found, broken = _reports_under(project, path)
        else:
            found, broken = read_reports(Source(project), [path])
        reports |= found
        problems += broken
    raise_errors(problems)
    result = find_stalls(reports, turns)
    return StallResult(result.tasks, result.diagnostics + problems)


def _reports_in(project: Project, folder: str) -> ReportFolder:
    return read_folder(Source(project), folder, _file_pattern(project))


def _reports_under(project: Project, folder: str) -> tuple[dict[str, Report], list[Diagnostic]]:
    """The folder's own reports, and those of other tasks in its subfolders, which may also hold older runs."""
    own = _reports_in(project, folder)
    deeper_paths = [
        path
        for path in files_under(project, folder)
        if is_report(project, path) and PurePosixPath(path).parent != PurePosixPath(folder)
    ]
    deeper, problems = read_reports(Source(project), deeper_paths)
    if own.reports or own.problems:
        problems = [problem.as_warning() for problem in problems]
    elif not deeper_paths:
        message = f"this folder holds no report called {_file_pattern(project)}"
        raise InvalidInputError(error("no-such-file", message, "Check the path, or set `coach_reports`.", folder))

    own_tasks = {report["task_id"] for report in own.reports.values()}
    of_other_tasks = {path: report for path, report in deeper.items() if report["task_id"] not in own_tasks}
    return own.reports | of_other_tasks, own.problems + problems


def _file_pattern(project: Project) -> str:
    return PurePosixPath(project.settings.coach_reports).name


_NOTHING_TO_MEND = {
    APPROVE: "it approves the work, and names no issue",
    DEFERRED: "the coach deferred its decision, and names no issue",
}


@dataclass(frozen=True)
class ImportResult:
    """`feedback_id` is None if nothing was added, and `reason` then says why.

    `resolved` has the IDs of the earlier turns' entries that this turn resolved.
    """

    feedback_id: str | None
    stalled: bool
    reason: str = ""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    resolved: list[str] = field(default_factory=list)


def import_report(path: StrPath, *, turns: int = DEFAULT_TURNS, root: StrPath | None = None) -> ImportResult:
    """Add a report to FEEDBACK.md, once. On a stall it is a BLOCKER for a person.

    The entries of the task's earlier turns are resolved.
    """
    project = open_project(root)
    path = project.relative(path)
    report = read_report(Source(project), path)
    earlier = _open_entries_before(load(Places(project)), origin_of(report))
    # The new entry comes first, so that a kill cannot leave the task with no open entry.
    if report["decision"] in _NOTHING_TO_MEND and not ranked_issues(report) and not all_criteria(report):
        result = ImportResult(None, False, _NOTHING_TO_MEND[report["decision"]])
    else:
        result = _add_report(project, path, report, _stall_at(project, path, report, turns), earlier)

    superseded = [found for found in earlier if _is_the_coachs_to_resolve(found)]
    if report["decision"] != DEFERRED and superseded:
        ledger = load_for_speaking(project)
        threads = [ledger.by_key[found.feedback.key] for found in superseded]
        resolution = respond(ledger, threads, Response(Kind.RESOLVE, _resolution_text(report)))
        result.diagnostics.extend(resolution.diagnostics)
        result.resolved.extend(found.id for found in superseded)
    return result


def _open_entries_before(ledger: Ledger, origin: Origin) -> list[Standing]:
    """This tree's open entries from earlier turns of the same task."""
    earlier = []
    for found in ledger.standings():
        other = found.terms.words.coach_report
        is_earlier = other and plain_words(other.task) == plain_words(origin.task) and other.turn < origin.turn
        if is_earlier and found.copy and found.is_open:
            earlier.append(found)
    return earlier


def _is_the_coachs_to_resolve(found: Standing) -> bool:
    """An entry that is a person's to settle, or that a person has reopened or amended, is left to them."""
    return not found.is_persons_to_settle and not any(event.opens for event in found.events)


def _resolution_text(report: Report) -> str:
    turn = origin_of(report).turn
    if report["decision"] == APPROVE:
        return f"The coach approved turn {turn}."
    return f"The coach's report on turn {turn} takes its place."


def _stall_at(project: Project, path: str, report: Report, turns: int) -> StallResult:
    """Judge the report's task by the reports beside it, up to its own turn."""
    folder = _reports_in(project, str(PurePosixPath(path).parent))
    earlier = {
        other_path: other
        for other_path, other in folder.reports.items()
        if other["task_id"] == report["task_id"] and other["turn"] < report["turn"]
    }
    result = find_stalls(earlier | {path: report}, turns)
    return StallResult(result.tasks, [problem.as_warning() for problem in folder.problems] + result.diagnostics)


def _add_report(
    project: Project, path: str, report: Report, stall: StallResult, earlier: list[Standing]
) -> ImportResult:
    progress = stall.tasks[0]
    warnings = list(stall.diagnostics)
    masker = Masker(project.root)
    masked_report = masker.data(report)
    if progress.stalled:
        reported = [found.id for found in earlier if _reports_this_stall(found, progress)]
        if reported:
            return ImportResult(None, True, f"the loop is still stalled, and {reported[0]} says so", warnings)
        values = stall_entry_values(masked_report, path, len(progress.turns))
    else:
        values = entry_values(masked_report, path)

    # The entry adds the report's path, and puts the keys of `details` beside their values.
    new_id = _add_once(project, masker.data(values), origin_of(report))
    if new_id is None:
        return ImportResult(None, progress.stalled, "it has been imported before", warnings)
    if progress.stalled:
        warnings += notify(project, Notification("stall", values["title"], progress.feedback, id=new_id, path=path))
    return ImportResult(new_id, progress.stalled, "", warnings)


def _reports_this_stall(found: Standing, progress: TaskProgress) -> bool:
    origin = found.terms.words.coach_report
    return found.terms.owner is Owner.HUMAN and origin is not None and progress.signature.startswith(origin.signature)


def _add_once(project: Project, values: dict[str, str], origin: Origin) -> str | None:
    """The new entry's ID, or None if the channel has the report already."""
    # It stores no key, so that two branches that import the same report write the same lines.
    entry = NewEntry(values, other_fields={ORIGIN_LABEL: str(origin)}, by_agent=current_role() is Role.AGENT)
    floor = _highest_number_to_avoid(project, origin)

    def plan(source: Source) -> tuple[str | None, list[TextFile]]:
        channel = Channel(source)
        if _mentions(channel, origin):
            return None, []
        channel = append_entry(channel, entry, floor)
        return channel.feedback.entries[-1].id, channel.planned_files()

    raise_errors(left_out_by_sparse_checkout(project))
    return update(project, project.settings.channel_dir, plan)


def _highest_number_to_avoid(project: Project, origin: Origin) -> int:
    """As for `add`, unless another branch has this report: the two must then take one number, to merge cleanly."""
    ledger = load(Places(project, Scope.FETCHED_BRANCHES))
    for place in ledger.places.all:
        with suppress(*UNREADABLE):
            if _mentions(place.channel, origin):
                return 0
    return ledger.highest_number()


def _mentions(channel: Channel, origin: Origin) -> bool:
    """Whether any of the channel's files has the report's field, however a formatter has wrapped or escaped it."""
    wanted = plain_words(f"{ORIGIN_LABEL}: {origin}")
    files = (channel.feedback.file, channel.state.file, channel.history)
    return any(origin.signature in file.text and wanted in plain_words(file.text) for file in files)
