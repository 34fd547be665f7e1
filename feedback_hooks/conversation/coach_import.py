"""`coach import`: a coach report becomes an entry, and the entries of the task's earlier turns are resolved."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from feedback_hooks.channel.fields import Owner
from feedback_hooks.channel.files import Channel, left_out_by_sparse_checkout
from feedback_hooks.channel.identifiers import plain_words
from feedback_hooks.channel.new_entry import NewEntry, append_entry
from feedback_hooks.channel.threads.event import Kind
from feedback_hooks.channel.threads.rules import opening_events
from feedback_hooks.coach.entry import ORIGIN_LABEL, Origin, entry_values, origin_of, stall_entry_values
from feedback_hooks.coach.report import APPROVE, DEFERRED, Report, all_criteria, ranked_issues, read_report
from feedback_hooks.coach.stall import StallResult, TaskProgress, find_stalls
from feedback_hooks.conversation.numbers import highest_elsewhere
from feedback_hooks.conversation.responses import Response, respond
from feedback_hooks.formats.diagnostics import Diagnostic, raise_errors
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.overview.coach_entries import coach_origin, is_stall
from feedback_hooks.overview.coach_stalls import reports_in
from feedback_hooks.overview.item import Item
from feedback_hooks.overview.items import in_force
from feedback_hooks.overview.survey import survey_of_branches
from feedback_hooks.overview.versions import UNREADABLE
from feedback_hooks.repo.notifier import Notification, notify
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import update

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


def import_report(project: Project, path: str, turns: int) -> ImportResult:
    report = read_report(Source(project), path)
    earlier = _open_entries_before(project, origin_of(report))
    # The new entry comes first, so that a kill cannot leave the task with no open entry.
    if report["decision"] in _NOTHING_TO_MEND and not ranked_issues(report) and not all_criteria(report):
        result = ImportResult(None, False, _NOTHING_TO_MEND[report["decision"]])
    else:
        result = _add_report(project, path, report, _stall_at(project, path, report, turns), earlier)

    if report["decision"] != DEFERRED:
        for item in filter(_is_the_coachs_to_resolve, earlier):
            response = Response(Kind.RESOLVE, _resolution_text(report))
            result.diagnostics.extend(respond(project, item.key, response).diagnostics)
            result.resolved.append(item.id)
    return result


def _open_entries_before(project: Project, origin: Origin) -> list[Item]:
    """This tree's open entries from earlier turns of the same task."""
    earlier = []
    for item in in_force(project).items:
        other = coach_origin(item.link)
        is_earlier = other and plain_words(other.task) == plain_words(origin.task) and other.turn < origin.turn
        if is_earlier and item.own and item.is_open:
            earlier.append(item)
    return earlier


def _is_the_coachs_to_resolve(item: Item) -> bool:
    """An entry that is a person's to settle, or that a person has reopened or amended, is left to them."""
    return Owner.HUMAN not in (item.owner, item.link.owner) and not opening_events(item.events)


def _resolution_text(report: Report) -> str:
    turn = origin_of(report).turn
    if report["decision"] == APPROVE:
        return f"The coach approved turn {turn}."
    return f"The coach's report on turn {turn} takes its place."


def _stall_at(project: Project, path: str, report: Report, turns: int) -> StallResult:
    """Judge the report's task by the reports beside it, up to its own turn."""
    folder = reports_in(project, str(PurePosixPath(path).parent))
    earlier = {
        other_path: other
        for other_path, other in folder.reports.items()
        if other["task_id"] == report["task_id"] and other["turn"] < report["turn"]
    }
    result = find_stalls(earlier | {path: report}, turns)
    return StallResult(result.tasks, [problem.as_warning() for problem in folder.problems] + result.diagnostics)


def _add_report(project: Project, path: str, report: Report, stall: StallResult, earlier: list[Item]) -> ImportResult:
    progress = stall.tasks[0]
    warnings = list(stall.diagnostics)
    if progress.stalled:
        reported = [item.id for item in earlier if _reports_this_stall(item, progress)]
        if reported:
            return ImportResult(None, True, f"the loop is still stalled, and {reported[0]} says so", warnings)
        values = stall_entry_values(report, path, len(progress.turns))
    else:
        values = entry_values(report, path)

    new_id = _add_once(project, values, origin_of(report))
    if new_id is None:
        return ImportResult(None, progress.stalled, "it has been imported before", warnings)
    if progress.stalled:
        warnings += notify(project, Notification("stall", values["title"], progress.feedback, id=new_id, path=path))
    return ImportResult(new_id, progress.stalled, "", warnings)


def _reports_this_stall(item: Item, progress: TaskProgress) -> bool:
    origin = coach_origin(item.link)
    return is_stall(item.link) and origin is not None and progress.signature.startswith(origin.signature)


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
    for version in survey_of_branches(project, remote=True).versions:
        with suppress(*UNREADABLE):
            if _mentions(version.channel, origin):
                return 0
    return highest_elsewhere(project).entry


def _mentions(channel: Channel, origin: Origin) -> bool:
    """Whether any of the channel's files has the report's field, however a formatter has wrapped or escaped it."""
    wanted = plain_words(f"{ORIGIN_LABEL}: {origin}")
    files = (channel.feedback.file, channel.state.file, channel.history)
    return any(origin.signature in file.text and wanted in plain_words(file.text) for file in files)
