"""What an event does to the files of the tree that it is written in. Doing it twice changes nothing more."""

from feedback_hooks.channel.ack import archive_entries, set_unsettled
from feedback_hooks.channel.entry_edits import set_entry_impact, withdraw_entry
from feedback_hooks.channel.fields import Impact, IssueStatus
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.inject import inject_entries
from feedback_hooks.channel.issue_edits import rerender_issue, restore_issues, set_issue_impact, set_statuses
from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.channel.threads.issue_words import with_words_in_issue
from feedback_hooks.channel.threads.rules import CLOSING_KINDS, OPENING_KINDS


def with_effect(channel: Channel, key: str, event: Event) -> Channel:
    """`key` is the entry's in `channel`."""
    if event.kind is Kind.RESOLVE:
        channel = inject_entries(channel, [key])
        channel = set_statuses(channel, {key: IssueStatus.RESOLVED})
    elif event.kind in OPENING_KINDS:
        channel = _opened(channel, key, event)
    elif event.kind in CLOSING_KINDS:
        channel = _closed(channel, key)
    channel = with_words_in_issue(channel, key, [event])
    if event.kind is Kind.ACCEPT:
        return archive_entries(channel, [key])
    return channel


def _opened(channel: Channel, key: str, event: Event) -> Channel:
    if event.impact:
        channel = set_entry_impact(channel, key, Impact(event.impact))
        channel = set_issue_impact(channel, key, Impact(event.impact))
    channel = inject_entries(channel, [key])
    channel = restore_issues(channel, [key])
    if event.kind is Kind.AMEND:
        channel = rerender_issue(channel, key)
    channel = set_statuses(channel, {key: IssueStatus.OPEN})
    return set_unsettled(channel, key, True)


def _closed(channel: Channel, key: str) -> Channel:
    channel = withdraw_entry(channel, key)
    channel = set_statuses(channel, {key: IssueStatus.RESOLVED})
    return set_unsettled(channel, key, False)
