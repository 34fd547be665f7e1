"""Making this tree's Markdown say what the ledger does: after a command on a typed entry, and in `fix`."""

from collections.abc import Mapping, Sequence
from itertools import count

from feedback_hooks.actions.ack import archive_entries, archive_issues, set_unsettled
from feedback_hooks.actions.inject import inject_entries
from feedback_hooks.channel.entry_edits import replace_keys, set_entry_impact, withdraw_entry
from feedback_hooks.channel.fields import IssueStatus
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import feedback_id, feedback_number, highest_number, issue_id, plain_words
from feedback_hooks.channel.issue_edits import (
    append_to_issue,
    rerender_issue,
    restore_issues,
    set_issue_impact,
    set_statuses,
)
from feedback_hooks.channel.lines import processed_marker
from feedback_hooks.channel.new_entry import restore_entry, with_missing_files
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.ledger.events import Event, Kind, shared_file
from feedback_hooks.ledger.feedback import Kept
from feedback_hooks.ledger.load import is_in_doubt, load
from feedback_hooks.ledger.places import Places, Scope
from feedback_hooks.ledger.repairs import Edits, repairs
from feedback_hooks.ledger.standing import Standing
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import update

_LABELS = {
    Kind.REPLY: "A person replied",
    Kind.REOPEN: "A person reopened it",
    Kind.AMEND: "A person added",
    Kind.WITHDRAW: "A person withdrew it",
}


def bring_into_step(project: Project, events: Sequence[Event]) -> tuple[list[str], list[Diagnostic]]:
    """The paths written for these new events. Files that cannot be changed, as in a conflict, are left to `fix`."""

    def plan(source: Source) -> tuple[list[str], list[TextFile]]:
        files = _after_events(Channel(source), {event.key: event for event in events}).planned_files()
        return [file.path for file in files], files

    try:
        return update(project, project.settings.channel_dir, plan), []
    except InvalidInputError as fault:
        return [], [problem.as_warning() for problem in fault.diagnostics]


def _after_events(channel: Channel, events: Mapping[str, Event]) -> Channel:
    """The threads are read anew, since a person may have opened an entry again while the command ran."""
    scope = Scope.THIS_TREE
    if any(event.opens for event in events.values()):
        scope = Scope.WORK_TREES  # Opening an entry that no tree or branch has any more brings it back here.
    standings = _standings(channel, events, scope)
    gone = [found for found in standings if found.has_lost_entry or found.feedback.is_nowhere]
    channel = _with_entries(channel, [found for found in gone if events[found.feedback.key].opens])
    if gone:
        standings = _standings(channel, events, scope)
    prepared = _prepared(channel, [(found, events[found.feedback.key]) for found in standings if found.copy])
    if prepared is not channel:
        standings = _standings(prepared, events, scope)
    held = {found.copy.key: (found, events[found.feedback.key]) for found in standings if found.copy}
    accepted = [key for key, (found, event) in held.items() if event.kind is Kind.ACCEPT and not found.is_open]
    edits = {key: repairs(found.feedback, found) for key, (found, _) in held.items()}
    for key in accepted:  # The issue goes to HISTORY.md as it is.
        edits[key] = edits[key]._replace(status=None)
    channel = _with_edits(prepared, edits)
    for key, (found, event) in held.items():
        channel = _with_words(channel, key, [event])
        if event.opens or event.closes:
            channel = set_unsettled(channel, key, found.is_open)
    return archive_issues(archive_entries(channel, accepted), accepted)


def _standings(channel: Channel, events: Mapping[str, Event], scope: Scope) -> list[Standing]:
    places = Places(channel.source.project, scope, channel)
    ledger = load(places, only=lambda _, match: not events.keys().isdisjoint(match.keys))
    ledger.fetch({key: event.entry_id for key, event in events.items()})
    return [ledger.here(ledger.by_key[key]._replace(keys=(key,))) for key in events if key in ledger.by_key]


def _prepared(channel: Channel, events: Sequence[tuple[Standing, Event]]) -> Channel:
    """What only a command does: it stores the thread's key, injects, and writes the entry into its issue anew."""
    for found, event in events:
        assert found.copy is not None
        key = found.copy.key
        if channel.link(key).stored_key != event.key:
            keyed = replace_keys(channel, {key: event.key})
            if keyed.links.by_key(event.key, found.id):  # A bare checkbox or an issue alone has no place for it.
                channel, key = keyed, event.key
        if event.opens or event.kind is Kind.RESOLVE:
            channel = inject_entries(channel, [key])
        if event.opens and found.is_open:
            channel = set_statuses(restore_issues(channel, [key]), {key: IssueStatus.OPEN})
        if event.kind is Kind.AMEND:
            channel = rerender_issue(channel, key)
    return channel


def restore(channel: Channel, is_merging: bool) -> tuple[Channel, dict[str, str]]:
    """What `fix` does last, and the kind of repair for each key. During a merge, what is missing may only seem so."""
    kinds: dict[str, str] = {}
    standings = _out_of_step(channel)
    lost = [found for found in standings if found.has_lost_entry and not is_merging]
    if lost:
        channel = _with_entries(channel, lost)
        standings = _out_of_step(channel)
        kinds = {found.feedback.key: "entry-restored" for found in lost if channel.links.by_key(found.feedback.key)}
    held = {found.copy.key: found for found in standings if found.copy}
    edits = {key: repairs(found.feedback, found) for key, found in held.items()}
    if is_merging:
        edits = {key: edit._replace(restore_issue=False) for key, edit in edits.items()}
    edits = {key: edit for key, edit in edits.items() if edit._replace(restore_entry=False) != Edits()}
    channel = _with_edits(channel, edits)
    for key, edit in edits.items():
        kinds.setdefault(key, _kind_of(edit))
        if held[key].is_open and held[key].later_words:
            channel = set_unsettled(_with_words(channel, key, held[key].later_words), key, True)
        if not is_merging:
            channel = channel.with_files(_lost_event_files(channel, held[key]))
    return channel, kinds


def _out_of_step(channel: Channel) -> list[Standing]:
    ledger = load(Places(channel.source.project, channel=channel), only=is_in_doubt)
    return [found for found in ledger.standings() if repairs(found.feedback, found) != Edits()]


def _kind_of(edits: Edits) -> str:
    if edits.restore_issue:
        return "issue-restored"
    if edits.tick:
        return "entry-closed"
    if edits.status:
        return "status-set"
    return "impact-set"


def _lost_event_files(channel: Channel, found: Standing) -> list[TextFile]:
    """A reset takes a person's event with its effect. In CI, the guard would refuse the effect without the event."""
    said_here = [event for event in found.later_words if event.was_shared and found.tree.is_at(event.address)]
    return [
        shared_file(channel.folder, event) for event in said_here if not found.feedback.is_held(event, found.tree.place)
    ]


def _with_edits(channel: Channel, edits: Mapping[str, Edits]) -> Channel:
    channel = restore_issues(channel, [key for key, edit in edits.items() if edit.restore_issue])
    for key, edit in edits.items():
        if edit.tick:
            channel = withdraw_entry(channel, key)
        if edit.impact:
            channel = set_issue_impact(set_entry_impact(channel, key, edit.impact), key, edit.impact)
    return set_statuses(channel, {key: edit.status for key, edit in edits.items() if edit.status})


def _with_words(channel: Channel, key: str, events: Sequence[Event]) -> Channel:
    """A person's later words go at the issue's end, for an agent that reads only STATE.md. None goes in twice."""
    for event in events:
        if not (event.is_persons and event.kind in _LABELS and event.text) or event.restates_entry:
            continue
        issue = channel.link(key).issue
        label = _LABELS[event.kind]
        if issue is None:
            break
        held = [plain_words(field.text) for field in issue.fields if field.label == label]
        if plain_words(event.text) not in held:
            channel = append_to_issue(channel, key, label, event.text)
    return channel


def _with_entries(channel: Channel, lost: Sequence[Standing]) -> Channel:
    """Each has its old IDs, unless something has taken one since."""
    entries: list[Kept] = [found.feedback.kept for found in lost if found.feedback.kept]
    if not entries:
        return channel
    old_ids = " ".join(f"{entry.id} {entry.issue_id}" for entry in entries)
    entry_numbers = count(max(channel.highest_feedback_number(), highest_number("FEEDBACK", old_ids)) + 1)
    issue_numbers = count(max(channel.highest_issue_number(), highest_number("ISSUE", old_ids)) + 1)
    lines = []
    for entry in entries:
        header, *fields = TextFile("", entry.text.encode(errors="replace")).bare_lines
        new_id, new_issue_id = entry.id, entry.issue_id
        left_behind = channel.links.by_key(entry.key, entry.id)
        if left_behind:
            new_id, new_issue_id = left_behind.id, left_behind.issue_id
        else:
            if entry.id and channel.links.by_feedback_number(feedback_number(entry.id)):
                new_id = feedback_id(next(entry_numbers))
            if entry.issue_id and _is_issue_id_taken(channel, entry.issue_id):
                new_issue_id = issue_id(next(issue_numbers))
        header = header.replace(entry.id, new_id, 1)
        lines += [header.replace(processed_marker(entry.issue_id), processed_marker(new_issue_id)), *fields]
    channel = restore_entry(with_missing_files(channel), lines)
    # A derived key changes with the ID, so it is stored where the entry has had to take another.
    restored = map(channel.links.of_entry, channel.feedback.entries[-len(entries) :])
    return replace_keys(
        channel, {link.key: entry.key for link, entry in zip(restored, entries, strict=False) if link.key != entry.key}
    )


def _is_issue_id_taken(channel: Channel, plain_id: str) -> bool:
    is_in_use = plain_id in channel.state.by_id or channel.links.by_issue_id(plain_id) is not None
    return is_in_use or channel.archive.names_issue(plain_id)
