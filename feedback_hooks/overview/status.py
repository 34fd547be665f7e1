"""What became of each entry."""

from dataclasses import dataclass, field
from itertools import islice

from feedback_hooks.channel.fields import impact_rank
from feedback_hooks.channel.threads.rules import State
from feedback_hooks.formats.diagnostics import Diagnostic, in_file_order
from feedback_hooks.gates.listing import gate_summaries
from feedback_hooks.overview.item import Stage
from feedback_hooks.overview.item_checks import item_warnings
from feedback_hooks.overview.rows import EntryStatus, archived_row, entry_row, row_after_answer
from feedback_hooks.overview.survey import Survey, Topic
from feedback_hooks.overview.versions import UNREADABLE, Version
from feedback_hooks.overview.viewpoint import Holding
from feedback_hooks.repo.root import Project

# The threads of older finished entries are read only on request, so that time does not grow with the archive.
RECENTLY_FINISHED = 10
_STAGES = [stage.value for stage in Stage]


@dataclass(frozen=True)
class GateStatus:
    """`state` is open, answered or invalid."""

    path: str
    type: str
    state: str
    tree: str = field(default="", compare=False)
    question: str = field(default="", compare=False)


@dataclass(frozen=True)
class Status:
    """`entries` are this tree's, highest impact first.

    `only_elsewhere` has the entries that only other trees hold. `elsewhere` has those, and a row for each answer
    that another tree has given. `hidden` counts the older finished entries that were left out.
    """

    entries: list[EntryStatus]
    gates: list[GateStatus]
    diagnostics: list[Diagnostic]
    elsewhere: list[EntryStatus] = field(default_factory=list)
    gates_elsewhere: list[GateStatus] = field(default_factory=list)
    hidden: int = 0
    only_elsewhere: list[EntryStatus] = field(default_factory=list)


def status(project: Project, hide_old: bool = False, all_threads: bool = False) -> Status:
    survey = Survey(project)
    own = survey.viewpoint.own
    diagnostics = _diagnostics(survey)
    entries, only_elsewhere, answers = [], [], []
    for topic in survey.topics:
        row = entry_row(survey, topic)
        if topic.is_here:
            entries.append(row)
        elif row.open or row.waiting_for:
            only_elsewhere.append(row)
        answers += _rows_of_other_trees(topic, row, own.name)
    finished, hidden = _finished_rows(survey, hide_old, all_threads)
    gates_elsewhere = [
        gate for version in survey.trees.values() if version is not own for gate in _other_gates(version)
    ]
    return Status(
        entries=_worst_first(entries + finished),
        gates=_gates(own),
        diagnostics=diagnostics,
        elsewhere=_worst_first(only_elsewhere + answers),
        gates_elsewhere=gates_elsewhere,
        hidden=hidden,
        only_elsewhere=_worst_first(only_elsewhere),
    )


def _diagnostics(survey: Survey) -> list[Diagnostic]:
    channel = survey.viewpoint.own.channel
    found = [*channel.feedback.diagnostics]
    if channel.exists:
        found += channel.state.problems()
    found += item_warnings(survey.viewpoint)
    found += [problem for topic in survey.topics if topic.is_here for problem in topic.item.problems]
    return in_file_order(found)


def _rows_of_other_trees(topic: Topic, row: EntryStatus, this_tree: str) -> list[EntryStatus]:
    if topic.item.state is State.CLOSED:
        return []
    answers = [answer for answer in row.answers if answer.tree not in (this_tree, row.tree) and not answer.merged]
    return [row_after_answer(row, answer) for answer in answers]


def _finished_rows(survey: Survey, hide_old: bool, all_threads: bool) -> tuple[list[EntryStatus], int]:
    """The rows of the archived entries that are not among the topics, and how many were left out."""
    own = survey.viewpoint.own
    links = own.channel.links
    listed = {topic.item.link.record for topic in survey.topics if topic.is_here}
    archive = own.channel.archive
    newest_first = (record for record in archive.newest_first() if record not in listed)
    if all_threads:
        recent = list(newest_first)[::-1]
    else:
        recent = list(islice(newest_first, RECENTLY_FINISHED))[::-1]
    topics = survey.archived_topics([Holding(own, links.of_record(record)) for record in recent])
    rows = [entry_row(survey, topic) for topic in topics]
    if hide_old:
        return rows, max(archive.record_count - len(recent) - len(listed - {None}), 0)
    old = list(newest_first)[::-1]
    return [archived_row(record, own.name) for record in old] + rows, 0


def _gates(version: Version) -> list[GateStatus]:
    summaries = gate_summaries(version.channel.source)
    return [GateStatus(gate.path, gate.type, gate.state, version.name, gate.text) for gate in summaries]


def _other_gates(version: Version) -> list[GateStatus]:
    try:
        return _gates(version)
    except UNREADABLE:
        return []


def _worst_first(rows: list[EntryStatus]) -> list[EntryStatus]:
    return sorted(rows, key=lambda row: (impact_rank(row.impact), _STAGES.index(row.stage)))
