"""An entry and a person's later words, as the lines that an agent reads."""

from collections.abc import Sequence

from feedback_hooks.agents.message import indented, labelled
from feedback_hooks.channel.fields import IssueStatus, Owner
from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.channel.threads.rules import CLOSING_KINDS
from feedback_hooks.formats.wording import one_line
from feedback_hooks.overview.item import Item

# An entry of more characters may be cut, so a person's later words go before it.
_LONG_TEXT = 1000

_EVENT_LABELS = {
    Kind.REPLY: "The person replied",
    Kind.AMEND: "The person amended it",
    Kind.REOPEN: "The person reopened it",
    Kind.RESOLVE: "The person resolved it",
    Kind.WITHDRAW: "The person withdrew it",
    Kind.ACCEPT: "The person accepted the fix",
}


def show_command(item: Item, command: str) -> str:
    return f"`{command} show {item.ref}`"


def whole_text(item: Item, command: str) -> list[str]:
    """A remark's title is only the start of its description, which then takes the title's place."""
    restatements = [event for event in item.persons_events if event.restates_entry]
    if restatements:  # This tree's files may still have the old words.
        events = [event for event in item.persons_events if event not in restatements[:-1]]
        return [heading_line(item, command, one_line(restatements[-1].title)), *event_lines(events)]
    title = one_line(item.title)
    description: list[str] = []
    fields = []
    for label, text in item.words:
        first_line, _, rest = text.strip().partition("\n")
        if label == "Description" and one_line(first_line).startswith(title.removesuffix("...")):
            title = one_line(first_line)
            description = indented(rest)
        elif text.strip():
            fields += labelled(label, text)
    heading = heading_line(item, command, title)
    words = [*description, *fields]
    later_words = event_lines(item.persons_events)
    if later_words and sum(map(len, words)) > _LONG_TEXT:
        return [heading, *later_words, "  - The entry goes on:", *words]
    return [heading, *words, *later_words]


def heading_line(item: Item, command: str, title: str = "") -> str:
    title = title or one_line(item.title)
    issue = item.link.issue
    name = item.ref
    if item.unprocessed and item.link.entry and item.link.entry.is_bare:
        facts = f"new, {item.place}; run `{command} fix`, then `{command} inject`"
    elif item.unprocessed:
        facts = f"new, {item.place}; run `{command} inject`"
    elif item.is_only_in_store:
        facts = f"gone from the files, and still open; run `{command} fix`"
    elif item.lost:
        facts = f"its issue was lost, and is still open; run `{command} fix`"
    elif item.is_standing:
        facts = "resolved in another tree; it holds until a person accepts that, and needs no answer"
    elif item.own and issue:
        name, title = issue.id, f"{item.ref} - {title}"
        status = issue.status
        if item.is_open and status.is_settled:  # A person has opened it again, from another tree.
            status = IssueStatus.OPEN
        facts = f"{status}, owner {item.owner}, {item.place}"
    else:
        facts = f"from {item.tree}, owner {item.owner}"
    if item.is_open and item.speaker.owner is Owner.HUMAN:
        facts += "; a person settles this, so do not resolve it"
    if item.is_open and item.persons_events and item.persons_events[-1].kind in CLOSING_KINDS:
        facts += "; it still holds, since it was closed by someone who had not seen it reopened or amended"
    if item.answer:
        facts += "; answered"
    if item.by_agent:
        facts += "; written by an agent"
    return f"{item.impact} {name} ({facts}): {title}".strip()


def event_lines(events: Sequence[Event]) -> list[str]:
    lines = []
    for event in events:
        label = _EVENT_LABELS.get(event.kind, "The person wrote")
        if event.impact and not event.restates_entry:
            label += f" to {event.impact}"
        if event.restates_entry:  # Its first line is the title.
            lines += ["  - The person edited it, and it now reads:", *indented(event.text.partition("\n")[2])]
        elif event.text.strip():
            lines += labelled(label, event.text)
        else:
            lines.append(f"  - {label}.")
    return lines
