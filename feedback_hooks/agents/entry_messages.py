"""How much an agent is told about an entry: in the whole brief, as news, and as a reminder."""

from feedback_hooks.agents.entry_text import event_lines, heading_line, show_command, whole_text
from feedback_hooks.agents.message import TOLD, Given, Message, rank_of
from feedback_hooks.channel.fields import Impact, IssueStatus, Owner
from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.channel.threads.rules import OPENING_KINDS
from feedback_hooks.formats.wording import one_line
from feedback_hooks.overview.coach_entries import coach_origin
from feedback_hooks.overview.item import Item, Stage

# The version of an entry that the session knows to be settled.
_TOLD_OF_END = "ended"

_ENDING_KINDS = (Kind.RESOLVE, Kind.WITHDRAW, Kind.ACCEPT)


def brief_message(item: Item, given: Given, command: str) -> Message | None:
    """The entry as the whole brief has it. Once the tree has taken it up, a line will do."""
    if not _is_in_brief(item):
        return _message_on_settled(item, given, _unanswered_replies(item), command)
    needs_whole_text = not is_taken_up(item)
    if item.is_standing:
        needs_whole_text = _version_given(item, given) is None
    if needs_whole_text:
        return _message(item, given, whole_text(item, command), command)
    heading = heading_line(item, command)
    if any(one_line(text) != one_line(item.title) for _, text in item.words):
        heading += f" [more in {show_command(item, command)}]"
    return _message(item, given, [heading, *event_lines(_events_to_repeat(item, given))], command)


def news_message(item: Item, given: Given, session: str | None, command: str) -> Message | None:
    """What the session has not had of the entry, if anything."""
    if not _is_in_brief(item):
        return _message_on_settled(item, given, [], command)
    events = _new_events(item, given)
    if _is_unread(item, given) and (events or not _is_own(item, session)):
        return _message(item, given, whole_text(item, command), command)
    if not events:
        return None
    return _message(item, given, [heading_line(item, command), *event_lines(events)], command)


def reminder_message(item: Item, command: str) -> Message | None:
    """One line on an entry that the agent has read, but must still inject or answer."""
    if not _asks_for_action(item):
        return None
    heading = heading_line(item, command)
    if item.needs_answer:
        heading += " [it has no answer yet]"
    return Message(rank_of(item.impact), [heading], show_command(item, command), key=item.key, asks_for_action=True)


def lifted_message(item: Item, given: Given, command: str) -> Message | None:
    """For a session that had an entry which no longer travels to its tree, since a person lowered its Impact."""
    events = _new_events(item, given)
    if not events or _version_given(item, given) in (None, _TOLD_OF_END):
        return None
    return _last_word(item, "it no longer applies to this tree, and needs no answer", event_lines(events), command)


def everything_of(item: Item) -> Given:
    """What a session has been given once it has read the entry and its thread."""
    return {item.key: TOLD} | {event.name: TOLD for event in item.persons_events}


def is_taken_up(item: Item) -> bool:
    """Whether this tree has replied, or moved the Status. Where it owes an answer, another tree's does not count."""
    if item.answer:
        return True
    issue = item.link.issue
    if item.needs_answer and (issue is None or issue.status is IssueStatus.OPEN):
        return False
    return item.triaged


def _version_given(item: Item, given: Given) -> str | None:
    return next((given[key] for key in item.keys if key in given), None)


def _is_in_brief(item: Item) -> bool:
    return item.is_open or (item.is_standing and not _is_resolved_here(item))


def _is_resolved_here(item: Item) -> bool:
    """A reply that follows this tree's `resolve` does not undo it."""
    answer = item.answer
    if answer is None or item.is_open:
        return False
    return any(
        event.kind is Kind.RESOLVE and event.tree == answer.tree and not event.is_persons for event in item.events
    )


def _asks_for_action(item: Item) -> bool:
    return item.owner != Owner.HUMAN and (item.needs_answer or (item.unprocessed and item.is_open))


def _is_own(item: Item, session: str | None) -> bool:
    """Whether the session may have written it. Not every client tells its shell which session it is.

    A coach's report is the coach's words, whoever imported it.
    """
    return item.by_agent and item.session in ("", session) and coach_origin(item.link) is None


def _new_events(item: Item, given: Given) -> list[Event]:
    return [event for event in item.persons_events if given.get(event.name) != TOLD]


def _is_unread(item: Item, given: Given) -> bool:
    """Whether the session has not had the entry, or not since a person amended or reopened it."""
    is_opened_again = any(event.kind in OPENING_KINDS for event in _new_events(item, given))
    return is_opened_again or _version_given(item, given) != TOLD


def _since_last_answer(item: Item) -> list[Event]:
    """The person's events that no agent of this tree had seen when it last answered."""
    if item.answer is None:
        return list(item.persons_events)
    return [event for event in item.persons_events if event.name not in item.answer.after]


def _events_to_repeat(item: Item, given: Given) -> list[Event]:
    """Those without an answer, and those that a session which knows the entry has missed."""
    events = _since_last_answer(item)
    if _version_given(item, given):
        events += _new_events(item, given)
    return [event for event in item.persons_events if event in events]


def _unanswered_replies(item: Item) -> list[Event]:
    """What a person said after this tree resolved the entry, unless they have closed it since."""
    events = _since_last_answer(item)
    if not _is_resolved_here(item) or any(event.kind in _ENDING_KINDS for event in events):
        return []
    return events


def _message_on_settled(item: Item, given: Given, repeated: list[Event], command: str) -> Message | None:
    """A settled entry is news only to a session that had it, or whose tree a person has written back to."""
    version = _version_given(item, given)
    candidates = _unanswered_replies(item)
    if version:
        candidates = list(item.persons_events)
    events = [event for event in candidates if event in repeated or given.get(event.name) != TOLD]
    if _is_resolved_here(item):  # To hear that its own work was accepted would only cost the agent a request.
        events = [event for event in events if event.kind not in (Kind.ACCEPT, Kind.RESOLVE)]
    if any(event.kind in _ENDING_KINDS for event in events):
        return _last_word(item, "closed: it no longer applies, and needs no answer", event_lines(events), command)
    if events:
        return _last_word(item, "settled", event_lines(events), command)
    if item.stage is Stage.WITHDRAWN and version not in (None, _TOLD_OF_END):
        line = "  - It was ticked before it was injected. Only a person may withdraw it, so untick it if that was you."
        return _last_word(item, "withdrawn", [line], command)
    return None


def _last_word(item: Item, standing: str, lines: list[str], command: str) -> Message:
    heading = f"{item.impact} {item.ref} ({standing}): {one_line(item.title)}"
    gives = {**everything_of(item), item.key: _TOLD_OF_END}
    return Message(rank_of(item.impact), [heading, *lines], show_command(item, command), gives, item.key)


def _message(item: Item, given: Given, lines: list[str], command: str) -> Message:
    new_blocker = ""
    if item.impact == Impact.BLOCKER and _is_unread(item, given):
        new_blocker = item.ref
    return Message(
        rank_of(item.impact),
        lines,
        show_command(item, command),
        gives=everything_of(item),
        key=item.key,
        from_person=not item.by_agent,
        new_blocker=new_blocker,
        asks_for_action=_asks_for_action(item),
    )
