"""The part of `fix` that puts back what was lost, and makes STATE.md match the threads."""

from typing import NamedTuple

from feedback_hooks.channel.add import restore_entry, with_missing_files
from feedback_hooks.channel.choices import Status
from feedback_hooks.channel.entry_edits import withdraw_entry
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.issue_edits import restore_issues, set_statuses
from feedback_hooks.channel.threads.issue_words import with_words_in_issue
from feedback_hooks.formats.textfile import split_lines
from feedback_hooks.overview.assessment import assess, own_subject
from feedback_hooks.overview.item_checks import doubtful_items, status_differs
from feedback_hooks.overview.items import lost_entries
from feedback_hooks.overview.viewpoint import viewpoint_of_channel


class Repairs(NamedTuple):
    """`channel` has the changes planned. The rest are the keys of the entries that each kind of change touched."""

    channel: Channel
    restored_entries: list[str]
    restored_issues: list[str]
    statuses: dict[str, Status]


def with_lost_entries(channel: Channel) -> tuple[Channel, list[str]]:
    """Put back the entries that only the local store has. Their IDs may have been taken since."""
    viewpoint = viewpoint_of_channel(channel)
    keys = [item.key for item in lost_entries(viewpoint)]
    for key in keys:
        lines = [line.rstrip("\r\n") for line in split_lines(viewpoint.kept[key].text)]
        channel = restore_entry(with_missing_files(channel), lines)
    return channel, keys


def repairs(channel: Channel, restore: bool = True) -> Repairs:
    """During a merge, an issue may only seem to be missing, so `restore` is then off."""
    restored_entries: list[str] = []
    if restore:
        channel, restored_entries = with_lost_entries(channel)
    items = doubtful_items(viewpoint_of_channel(channel))
    lost = [item for item in items if item.lost and restore]
    channel = restore_issues(channel, [item.link.key for item in lost])
    for item in lost:
        channel = with_words_in_issue(channel, item.link.key, item.persons_events)

    statuses = {}
    for item in filter(status_differs, items):
        if item.is_open:
            statuses[item.link.key] = Status.OPEN
        else:
            statuses[item.link.key] = Status.RESOLVED
            channel = withdraw_entry(channel, item.link.key)
    return Repairs(set_statuses(channel, statuses), restored_entries, [item.link.key for item in lost], statuses)


def open_keys(channel: Channel) -> set[str]:
    """The keys of this tree's entries that are still open, which `ack` notes in their records."""
    viewpoint = viewpoint_of_channel(channel)
    items = assess(viewpoint, [own_subject(viewpoint, link) for link in channel.links.current if link.entry])
    return {item.link.key for item in items if item.is_open}
