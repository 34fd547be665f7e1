"""Putting back what was lost, and making issues match their threads. `fix` does this last."""

from itertools import count

from feedback_hooks.channel.ack import set_unsettled
from feedback_hooks.channel.entry_edits import withdraw_entry
from feedback_hooks.channel.fields import IssueStatus
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import feedback_id, feedback_number, issue_id, plain_words
from feedback_hooks.channel.issue_edits import restore_issues, set_statuses
from feedback_hooks.channel.kept import KeptEntry, recent_keys
from feedback_hooks.channel.lines import processed_marker
from feedback_hooks.channel.new_entry import restore_entry, with_missing_files
from feedback_hooks.channel.threads.issue_words import with_words_in_issue
from feedback_hooks.channel.threads.writing import event_file
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.merge.fix import Repair, RepairKind, repair_of
from feedback_hooks.overview.assessment import assess, own_subject
from feedback_hooks.overview.item import Item
from feedback_hooks.overview.item_checks import doubtful_items, status_differs
from feedback_hooks.overview.items import lost_entries
from feedback_hooks.overview.losses import some_commit_has
from feedback_hooks.overview.viewpoint import Viewpoint, viewpoint_of_channel


def restore(channel: Channel, is_merging: bool) -> tuple[Channel, list[Repair]]:
    """During a merge nothing is put back, since it may only seem to be missing."""
    kinds: dict[str, RepairKind] = {}
    if not is_merging:
        entries = _entries_taken_away(viewpoint_of_channel(channel))
        channel = _with_entries(channel, entries)
        kinds = {entry.key: "entry-restored" for entry in entries}

    viewpoint = viewpoint_of_channel(channel)
    items = doubtful_items(viewpoint) + _archived_with_new_words(viewpoint)
    if not is_merging:
        lost = [item for item in items if item.lost]
        channel = _with_issues(channel, lost)
        for item in lost:
            kinds.setdefault(item.link.key, "issue-restored")

    out_of_step = [item for item in items if status_differs(item)]
    channel = _matching_threads(channel, out_of_step)
    for item in out_of_step:
        if item.link.unprocessed:
            kinds.setdefault(item.link.key, "entry-closed")
        else:
            kinds.setdefault(item.link.key, "status-set")
    if not is_merging:
        channel = _with_lost_events(channel, viewpoint, [item for item in items if item.link.key in kinds])
    return channel, [repair_of(kind, channel.link(key)) for key, kind in kinds.items()]


def _entries_taken_away(viewpoint: Viewpoint) -> list[KeptEntry]:
    """Those that no commit has, and that FEEDBACK.md has lost, whether or not STATE.md still has their issue."""
    keys = {item.key for item in lost_entries(viewpoint)}
    for link in viewpoint.own.current_links():
        entry = viewpoint.kept.get(link.key)
        has_only_its_issue = link.issue is not None and link.original is link.issue and link.issue.is_unsettled
        was_said_here = entry is not None and viewpoint.was_written_here(entry)
        if entry and has_only_its_issue and was_said_here and not some_commit_has(viewpoint.project, entry):
            keys.add(link.key)
    return [entry for entry in viewpoint.kept.values() if entry.key in keys]


def _with_entries(channel: Channel, entries: list[KeptEntry]) -> Channel:
    """Each has its old IDs, unless something has taken one since."""
    if not entries:
        return channel
    old_numbers = [feedback_number(entry.id) for entry in entries]
    entry_numbers = count(max(channel.highest_feedback_number(), *old_numbers) + 1)
    old_issue_numbers = [int(entry.issue_id.removeprefix("ISSUE-")) for entry in entries if entry.issue_id]
    issue_numbers = count(max([channel.highest_issue_number(), *old_issue_numbers]) + 1)

    lines = []
    for entry in entries:
        header, *fields = TextFile("", entry.text.encode(errors="replace")).bare_lines
        new_id, new_issue_id = entry.id, entry.issue_id
        left_behind = channel.links.by_key(entry.key, entry.id)
        if left_behind:
            new_id, new_issue_id = left_behind.id, left_behind.issue_id
        else:
            if channel.links.by_feedback_number(feedback_number(entry.id)):
                new_id = feedback_id(next(entry_numbers))
            if entry.issue_id and _is_issue_id_taken(channel, entry.issue_id):
                new_issue_id = issue_id(next(issue_numbers))
        header = header.replace(entry.id, new_id, 1)
        lines += [header.replace(processed_marker(entry.issue_id), processed_marker(new_issue_id)), *fields]
    return restore_entry(with_missing_files(channel), lines)


def _is_issue_id_taken(channel: Channel, plain_id: str) -> bool:
    is_in_use = plain_id in channel.state.by_id or channel.links.by_issue_id(plain_id) is not None
    return is_in_use or channel.archive.has_issue(plain_id)


def _archived_with_new_words(viewpoint: Viewpoint) -> list[Item]:
    """The files here say that these are finished, but a person may have reopened one from another tree."""
    current = {link.key for link in viewpoint.own.current_links()}
    recent = recent_keys(viewpoint.project)
    links = [viewpoint.own.link(key, entry_id) for key, entry_id in recent.items() if key not in current]
    return assess(viewpoint, [own_subject(viewpoint, link) for link in links if link])


def _with_issues(channel: Channel, items: list[Item]) -> Channel:
    channel = restore_issues(channel, [item.link.key for item in items])
    for item in items:
        channel = _with_persons_words(channel, item)
    return channel


def _matching_threads(channel: Channel, items: list[Item]) -> Channel:
    statuses = {}
    for item in items:
        if item.is_open:
            statuses[item.link.key] = IssueStatus.OPEN
            channel = _with_persons_words(channel, item)
        else:
            statuses[item.link.key] = IssueStatus.RESOLVED
            channel = withdraw_entry(channel, item.link.key)
    return set_statuses(channel, statuses)


def _with_lost_events(channel: Channel, viewpoint: Viewpoint, items: list[Item]) -> Channel:
    """A reset takes a person's event with its effect. The guard would refuse the effect without the event."""
    files = []
    for item in items:
        held = viewpoint.conversation(item.keys).held
        lost = [event for event in item.persons_events if event.name not in held and viewpoint.was_made_here(event)]
        files += [event_file(viewpoint.project, event) for event in lost]
    return channel.with_files(files)


def _with_persons_words(channel: Channel, item: Item) -> Channel:
    """For an open item: its issue gains what a person has said since, and its record says that it is unsettled."""
    if not item.persons_events:
        return channel
    link = channel.link(item.link.key)
    assert link.issue is not None
    held = plain_words("\n".join(channel.state.lines_of(link.issue)))
    missing = [event for event in item.persons_events if plain_words(event.text) not in held]
    return set_unsettled(with_words_in_issue(channel, link.key, missing), link.key, True)


def open_keys(channel: Channel) -> set[str]:
    """The keys of this tree's entries that are still open, which `ack` notes in their records."""
    viewpoint = viewpoint_of_channel(channel)
    items = assess(viewpoint, [own_subject(viewpoint, link) for link in channel.links.current if link.entry])
    return {item.link.key for item in items if item.is_open}
