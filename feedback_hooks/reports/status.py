"""`status` and `show`: what became of each entry, and one entry with its thread."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from feedback_hooks.channel.archive import Record
from feedback_hooks.channel.fields import Impact, impact_rank, read_impact
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, in_file_order
from feedback_hooks.formats.wording import one_line
from feedback_hooks.gates.paths import gate_summaries
from feedback_hooks.ledger.checks import CheckFailure, last_failure
from feedback_hooks.ledger.events import Kind
from feedback_hooks.ledger.load import Ledger, load_for_command
from feedback_hooks.ledger.lookup import find_each
from feedback_hooks.ledger.places import UNREADABLE, Place, Places, Scope, project_with_feedback
from feedback_hooks.ledger.quotes import Location, locations_of, words_as_placed
from feedback_hooks.ledger.receipts import Receipt
from feedback_hooks.ledger.remember import note_progress
from feedback_hooks.ledger.standing import Overall, State, standing, unread_by_person
from feedback_hooks.ledger.threads import Summary
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import StrPath, as_list, refuse_bare_repository
from feedback_hooks.repo.trees import Tree
from feedback_hooks.reports.channel_checks import STATUS_BEHIND, entry_warnings
from feedback_hooks.reports.presence import AgentStatus, presence_in
from feedback_hooks.reports.rows import PERSON, STAGE_AFTER, EntryStatus, Stage, ThreadEvent, entry_row, thread_events

# The threads of older finished entries are read only on request, so that time does not grow with them.
RECENTLY_FINISHED = 10
_STAGES = [stage.value for stage in Stage]


class GateStatus(NamedTuple):
    """`state` is open, answered or invalid."""

    path: str
    type: str
    state: str
    tree: str = ""
    question: str = ""


class Status(NamedTuple):
    """`entries` are the said entries and this tree's typed ones, highest impact first.

    `only_elsewhere` has the typed entries that only other trees hold. `elsewhere` has those, and a row for each answer
    that another tree has given. `hidden` counts the older finished entries that were left out. `agents` has a row
    for each work tree that has had one.
    """

    entries: list[EntryStatus]
    gates: list[GateStatus]
    diagnostics: list[Diagnostic]
    elsewhere: Sequence[EntryStatus] = ()
    gates_elsewhere: Sequence[GateStatus] = ()
    hidden: int = 0
    only_elsewhere: Sequence[EntryStatus] = ()
    agents: Sequence[AgentStatus] = ()


class ShowResult(NamedTuple):
    """`fields` has the entry's texts by label. For a question, it has the question and its options.

    `places` says where the lines that it quotes now are.
    """

    entry: EntryStatus
    fields: dict[str, str]
    events: list[ThreadEvent]
    deliveries: list[Receipt]
    by_agent: bool = False
    diagnostics: Sequence[Diagnostic] = ()
    places: Sequence[Location] = ()
    check_failure: CheckFailure | None = None


def load_with_branches(root: StrPath | None, remote: bool) -> Ledger:
    """Every work tree and local branch and, with `remote`, every fetched branch."""
    project = project_with_feedback(root)
    refuse_bare_repository(project)
    if remote:
        return load_for_command(Places(project, Scope.FETCHED_BRANCHES))
    return load_for_command(Places(project, Scope.LOCAL_BRANCHES))


def status(
    root: StrPath | None = None, *, hide_old: bool = False, all_threads: bool = False, tree: str | None = None
) -> Status:
    """What became of each entry, here and in other work trees, and the open gates.

    Of the entries that are finished, only the last ten come with their threads, unless `all_threads`. `hide_old`
    leaves the others out. `tree` leaves out all that is not for that work tree.
    """
    ledger = load_for_command(Places(project_with_feedback(root), Scope.WORK_TREES))
    note_progress(ledger)
    if tree is None:
        return status_of(ledger, hide_old, all_threads)
    return _narrowed(ledger, status_of(ledger, hide_old, all_threads), ledger.places.tree_called(tree))


def _narrowed(ledger: Ledger, whole: Status, tree: Tree) -> Status:
    def for_tree(rows: Sequence[EntryStatus]) -> list[EntryStatus]:
        return [
            row
            for row in rows
            if row.key in keys or (row.key not in ledger.by_key and tree.name in (row.to or [row.tree]))
        ]

    keys = {feedback.key for feedback in ledger.feedback if standing(feedback, tree).is_for_tree}
    return whole._replace(
        entries=for_tree(whole.entries),
        elsewhere=for_tree(whole.elsewhere),
        only_elsewhere=for_tree(whole.only_elsewhere),
        gates=[gate for gate in whole.gates if gate.tree == tree.name],
        gates_elsewhere=[gate for gate in whole.gates_elsewhere if gate.tree == tree.name],
        agents=[agent for agent in whole.agents if agent.tree == tree.name],
    )


def status_of(ledger: Ledger, hide_old: bool, all_threads: bool = False) -> Status:
    places = ledger.places
    places.receipts.expect_many(len(ledger.feedback))
    diagnostics = _diagnostics(ledger)
    old_rows, hidden = _fetch_finished(ledger, hide_old, all_threads)
    entries, only_elsewhere, answers = [], [], []
    for feedback in ledger.feedback:
        if feedback.is_question or not (feedback.copies or feedback.first_event):
            continue
        verdict = ledger.overall(feedback)
        row = entry_row(ledger, verdict)
        here = verdict.standings[0]
        if feedback.first_event or here.copy or here.has_lost_entry or (feedback.is_nowhere and row.open):
            entries.append(row)
        elif row.open or row.waiting_for:
            only_elsewhere.append(row)
        answers += _rows_of_other_trees(verdict, row)
    owed: dict[str, list[str]] = {}
    for row in sorted(entries + only_elsewhere, key=lambda row: (len(row.id), row.id)):
        for name in row.waiting_for:
            owed.setdefault(name, []).append(row.ref)
    agents = presence_in(places, (tree for tree in places.work_trees if tree.has_had_agent))
    return Status(
        agents=[agent._replace(owes=tuple(owed.get(agent.tree, ()))) for agent in agents],
        entries=_worst_first(old_rows + entries),
        gates=_gates(places.own, places.here.name),
        diagnostics=diagnostics,
        elsewhere=_worst_first(only_elsewhere + answers),
        gates_elsewhere=[
            gate for tree in places.work_trees[1:] for gate in _other_gates(places.files_of(tree), tree.name)
        ],
        hidden=hidden,
        only_elsewhere=_worst_first(only_elsewhere),
    )


def _diagnostics(ledger: Ledger) -> list[Diagnostic]:
    channel = ledger.places.own.channel
    found = [*channel.feedback.diagnostics]
    if channel.exists:
        found += channel.state.problems()
    found += [problem for problem in entry_warnings(ledger) if problem.code != STATUS_BEHIND]
    return in_file_order(found + ledger.problems)


def _fetch_finished(ledger: Ledger, hide_old: bool, all_threads: bool) -> tuple[list[EntryStatus], int]:
    """Add the latest finished entries to the ledger's. It returns a row for each older one, or else their number."""
    how_many = None if all_threads else RECENTLY_FINISHED
    said = ledger.said_and_finished()
    recent_keys = said[::-1][:how_many]
    ledger.fetch(dict.fromkeys(reversed(recent_keys), ""))
    old_keys = said[: len(said) - len(recent_keys)]
    own = ledger.places.own
    listed = {link.record for link in own.current_links if link.record}
    listed |= {link.record for feedback in ledger.feedback if (link := ledger.link_of(feedback, own)) and link.record}
    newest_first = (record for record in own.channel.archive.newest_first() if record not in listed)
    recent = [own.channel.links.of_record(record) for record in islice(newest_first, how_many)]
    ledger.fetch({link.key: link.id for link in reversed(recent)})
    if hide_old:
        return [], len(old_keys) + max(own.channel.archive.record_count - len(recent) - len(listed), 0)
    rows = [_row_of_record(record, own.name) for record in newest_first][::-1]
    return rows + [_row_of_summary(key, ledger.summary(key)) for key in old_keys], 0


def _row_of_record(record: Record, tree: str) -> EntryStatus:
    impact = read_impact(record.impact or "") or Impact.BLOCKER
    title, stage = one_line(record.title), Stage.ARCHIVED.value
    return EntryStatus(
        record.id, title, impact.value, stage, record.issue or None, None, None, tree=tree, ref=record.id
    )


def _row_of_summary(key: str, summary: Summary) -> EntryStatus:
    return EntryStatus(
        summary.id,
        summary.title,
        summary.impact,
        STAGE_AFTER[Kind(summary.ending)].value,
        issue=None,
        issue_status=None,
        owner=None,
        tree=summary.tree,
        key=key,
        ref=summary.id,
        written=summary.time,
        author=summary.author,
        to=summary.to,
        shared=summary.is_shared,
    )


def _rows_of_other_trees(verdict: Overall, row: EntryStatus) -> list[EntryStatus]:
    """How the entry stands in each other tree whose answer is not merged."""
    if verdict.nearest.state is State.CLOSED:
        return []
    rows = []
    for answer in row.answers:
        if answer.tree in (verdict.standings[0].tree.name, row.tree) or answer.merged:
            continue
        if answer.kind == Kind.RESOLVE:
            rows.append(row._replace(tree=answer.tree, last_event=answer, stage=Stage.RESOLVED.value, open=False))
        else:
            rows.append(row._replace(tree=answer.tree, last_event=answer, stage=Stage.TRIAGED.value))
    return rows


def _gates(place: Place, tree: str) -> list[GateStatus]:
    return [
        GateStatus(gate.path, gate.type, gate.state, tree, gate.text) for gate in gate_summaries(place.channel.source)
    ]


def _other_gates(place: Place, tree: str) -> list[GateStatus]:
    try:
        return _gates(place, tree)
    except UNREADABLE:
        return []


def _worst_first(rows: Iterable[EntryStatus]) -> list[EntryStatus]:
    """What is open or waits for someone comes before the rest."""

    def order(row: EntryStatus) -> tuple[bool, int, int, str, int, str]:
        is_over = not (row.open or row.waiting_for)
        return is_over, impact_rank(row.impact), _STAGES.index(row.stage), row.written or "", len(row.id), row.id

    return sorted(rows, key=order)


def show(id: str | int, *, remote: bool = False, root: StrPath | None = None) -> ShowResult:
    """An entry or a question, who was given it, and its thread. A reply that a person is shown leaves the inbox."""
    ledger = load_with_branches(root, remote)
    feedback, *others = find_each(ledger, as_list(id))
    if others:
        raise InvalidInputError(error("usage", "`show` takes one ID", "`feedback-hooks status` lists several."))
    verdict = ledger.overall(feedback)
    found, receipts = verdict.nearest, ledger.places.receipts
    if current_role() is Role.PERSON:
        receipts.note_shown(feedback, unread_by_person(feedback, receipts.shown(feedback)))
    receipts.note_given_by_command([verdict.standings[0]])
    fields: dict[str, str] = {}
    for label, text in words_as_placed(ledger.places, found).fields:
        fields[label or "As amended"] = f"{fields.get(label, '')}\n{text}".removeprefix("\n")
    for place, words in found.terms.edits:
        fields[ledger.places.label_of_edit(place)] = words.text
    row = entry_row(ledger, verdict)
    if feedback.is_question and found.awaits_reply:
        row = row._replace(stage=Stage.WRITTEN.value, open=True, waiting_for=(PERSON,))
    elif feedback.is_question:
        row = row._replace(stage=Stage.RESOLVED.value, open=False, waiting_for=())
    events = list(thread_events(ledger, feedback.events))
    result = ShowResult(row, fields, events, receipts.of(feedback), found.terms.by_agent, list(feedback.problems))
    if verdict.is_open:
        result = result._replace(check_failure=last_failure(ledger.places, feedback.key))
    return result._replace(places=locations_of(ledger.places, found))
