"""A person's later words at the end of an issue, for an agent that reads only STATE.md."""

from collections.abc import Iterable

from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import plain_words
from feedback_hooks.channel.issue_edits import append_to_issue
from feedback_hooks.channel.quoting import field_lines
from feedback_hooks.channel.threads.event import Event, Kind

_LABELS = {
    Kind.REPLY: "A person replied",
    Kind.REOPEN: "A person reopened it",
    Kind.AMEND: "A person added",
    Kind.WITHDRAW: "A person withdrew it",
}


def with_words_in_issue(channel: Channel, key: str, events: Iterable[Event]) -> Channel:
    """Words that the issue ends with already are not added again, so a rerun changes nothing."""
    for event in events:
        issue = channel.link(key).issue
        if issue is None or not _belongs_in_issue(event):
            continue
        label = _LABELS[event.kind]
        held = plain_words("\n".join(channel.state.lines_of(issue)))
        if not held.endswith(plain_words("\n".join(field_lines(label, event.text)))):
            channel = append_to_issue(channel, key, label, event.text)
    return channel


def _belongs_in_issue(event: Event) -> bool:
    return event.is_persons and event.kind in _LABELS and bool(event.text) and not event.restates_entry
