"""What an agent is told, as messages, and those as one text: an instruction, then the worst first, within a limit."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from feedback_hooks.channel.fields import Impact, impact_rank
from feedback_hooks.formats.wording import counted, printable
from feedback_hooks.repo.shell_command import COMMAND_NAME

# What a session has been given: the version of each subject. A subject is an entry, an event, a gate or the notes.
Given = Mapping[str, str]
NOTHING: Given = {}
# The version of a subject that never changes.
TOLD = "told"
# Subjects with this prefix are states that come and go. One that comes back is new again.
STATE_PREFIX = "state:"

INSTRUCTION = "how to answer"

BLOCKER_RANK = 0
NOTES_RANK = 1


def rank_of(impact: str) -> int:
    """BLOCKERs come first, then the notes, then the rest by impact."""
    if impact == Impact.BLOCKER:
        return BLOCKER_RANK
    return NOTES_RANK + impact_rank(impact)


class Message(NamedTuple):
    rank: int
    lines: list[str]
    """A heading line, and indented lines under it."""
    source: str
    """Where the rest can be read if the message is cut."""
    gives: Given = NOTHING
    key: str = ""
    """The entry or question that it is about."""
    from_person: bool = True
    new_blocker: str = ""
    """The ID of a BLOCKER that the session has yet to read."""
    holds: str = ""
    """What a stop is blocked for, once in a session, if the message asks for an action."""
    blocks_stop: bool = True
    """While it is new, the agent may not stop without having read it."""
    is_cut: bool = False


def indented(text: str) -> list[str]:
    """People's words are indented, so that none of their lines can pass for a heading line."""
    return [f"    {line}" for line in text.splitlines() if line.strip()]


def labelled(label: str, text: str) -> list[str]:
    first, _, rest = text.strip().partition("\n")
    return [f"  - {label}: {' '.join(first.splitlines())}", *indented(rest)]


DEFAULT_CHARACTERS = 8000
FEWEST_CHARACTERS = 200
# Under this limit, the instruction would take the room of what it is about.
_ROOM_FOR_INSTRUCTION = 600


class Opening(Enum):
    """Why an agent is being told. The value opens the text; `{feedback}` says whose it is."""

    BRIEF = "{feedback}, worst first."
    NEWS = "{feedback}, just in."
    DENIAL = "This call was not run: read the new BLOCKER below first, and repeat the call only if it still fits."
    STOP = "Do not stop yet."


class Limit(NamedTuple):
    size: int
    measure: Callable[[str], int] = len
    rest_follows: bool = False
    """What is left out will be sent later, so a message need not be cut to make room for others."""


class Brief(NamedTuple):
    """`text` is empty when there is nothing to say."""

    text: str = ""
    shown: tuple[Message, ...] = ()
    left_out: tuple[Message, ...] = ()


def size_in_bytes(text: str) -> int:
    return len(text.encode())


def compose(
    messages: Sequence[Message], occasion: Opening, command: str, limit: Limit, instructs: bool = True
) -> Brief:
    """`command` is how the agent's shell starts this package. With `instructs`, the text says how to answer."""
    if not messages:
        return Brief()
    ordered = sorted(messages, key=lambda message: message.rank)
    heading = _heading(ordered, occasion, command, limit, instructs)
    # Each part costs a newline too, and the text is printed with one.
    room = limit.size - limit.measure(heading) - 1
    texts = _whole_texts(ordered, room, limit)
    if len(texts) < len(ordered):
        room -= limit.measure(_footer(len(ordered), command)) + 1
        texts = _texts_within(ordered, room, limit)
    shown = [
        message._replace(is_cut=text != _text(message, limit.size))
        for message, text in zip(ordered, texts, strict=False)
    ]
    left_out = ordered[len(texts) :]
    if left_out:
        texts.append(_footer(len(left_out), command))
    return Brief("\n".join([heading, *texts]), tuple(shown), tuple(left_out))


def command_within(limit: Limit, command: str) -> str:
    """A tight limit has no room for a full path."""
    if limit.size < _ROOM_FOR_INSTRUCTION + 4 * (len(command) - len(COMMAND_NAME)):
        return COMMAND_NAME
    return command


def _heading(messages: Sequence[Message], occasion: Opening, command: str, limit: Limit, instructs: bool) -> str:
    feedback = "Open items"
    if any(message.from_person for message in messages):
        feedback = "Feedback from people"
    opening: str = occasion.value.format(feedback=feedback)
    if limit.size < _ROOM_FOR_INSTRUCTION:
        if occasion is Opening.DENIAL:
            return "This call was not run."
        return opening
    opening += " This repository requires you to act on what follows."
    if not instructs:
        return opening
    return (
        f'{opening} To answer an entry, run `{command} reply ID "your answer"`;'
        f' once it is done, `{command} resolve ID "what you did" [--evidence FILE]`.'
    )


def _footer(left_out: int, command: str) -> str:
    return f"Left out: {counted(left_out, 'more item')}; see `{command} status`."


def _whole_texts(messages: Sequence[Message], room: int, limit: Limit) -> list[str]:
    """The text of as many messages as fit uncut."""
    texts = []
    for message in messages:
        text = _text(message, room)
        room -= limit.measure(text) + 1
        if room < 0:
            break
        texts.append(text)
    return texts


def _texts_within(messages: Sequence[Message], room: int, limit: Limit) -> list[str]:
    """The text of as many messages as fit, with those that are too long cut. The first is always there."""
    share = room - 1
    if len(messages) > 1 and limit.size >= _ROOM_FOR_INSTRUCTION:
        share = room // 2 - 1  # One long message must not crowd out the rest.
    longest_uncut = share
    if limit.rest_follows:
        longest_uncut = room - 1
    texts = []
    for message in messages:
        text = _text(message, limit.size)
        if limit.measure(text) > longest_uncut:
            text = _cut(text, message.source, share, limit)
        room -= limit.measure(text) + 1
        if room < 0:
            break
        texts.append(text)
    return texts


def _text(message: Message, characters: int) -> str:
    """The message, or enough of it to exceed `characters`."""
    text = "\n".join(message.lines)[: max(characters, 0) + 1]
    # A lone surrogate, which JSON can hold, would make a client drop the whole reply.
    return printable(text).encode(errors="replace").decode()


def _cut(text: str, source: str, size: int, limit: Limit) -> str:
    note = f" [cut: see {source} for the rest]"
    if limit.measure(note) > size // 2 + 10:
        note = " [cut]"
    room = size - limit.measure(note)
    start = text[:room]
    while limit.measure(start) > room:
        excess = limit.measure(start) - room
        start = start[: -max(excess // 4, 1)]  # A character takes at most four bytes.
    return start + note
