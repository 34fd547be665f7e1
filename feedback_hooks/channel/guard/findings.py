"""The guard's findings, and how each is worded. Each names the command that does the thing properly."""

import posixpath
from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple

from feedback_hooks.channel.archive import UNSETTLED_TEXT
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.guard.pairing import Pair, names_of
from feedback_hooks.channel.identifiers import feedback_number
from feedback_hooks.channel.links import Link
from feedback_hooks.formats.diagnostics import Diagnostic, warning
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import quoted

# The `names` of a finding that is about FEEDBACK.md as a whole.
_WHOLE_FILE: frozenset[Hashable] = frozenset([""])


class Act(Enum):
    """What a change did."""

    FILE_REMOVED = auto()
    ENTRY_REMOVED = auto()
    ISSUE_REMOVED = auto()
    TICKED = auto()
    MARKED_FINISHED = auto()
    SETTLED_BY_HAND = auto()
    WORDS_CHANGED = auto()
    IMPACT_LOWERED = auto()
    NOTES_CHANGED = auto()
    EVENT_CHANGED = auto()
    EVENT_REMOVED = auto()


class Finding(NamedTuple):
    """`names` say what it is about, in ways that hold on other branches too. Its `warning` is for people."""

    act: Act
    names: frozenset[Hashable]
    warning: Diagnostic


def _about(pair: Pair, act: Act, found: Diagnostic) -> Finding:
    link = pair.old or pair.latest
    found.impact = link.impact
    return Finding(act, names_of(link), found)


def file_removed(before: Channel) -> Finding:
    hint = "Put it back. To clear it, a person runs `feedback-hooks accept ID` or `feedback-hooks withdraw ID`."
    found = warning("feedback-removed", "this file is removed", hint, before.feedback.file.path)
    return Finding(Act.FILE_REMOVED, _WHOLE_FILE, found)


def entry_removed(before: Channel, pair: Pair) -> Finding:
    assert pair.old is not None
    link = pair.old
    message = f"{_id_and_title(link)} is removed, but nobody has answered for it"
    hint = f"Put it back. If `ack` archived it, add HISTORY.md to the commit. {_how_to_settle(link)}"
    file, row = _place_of_words(before, link)
    return _about(pair, Act.ENTRY_REMOVED, file.warning("feedback-removed", row, 0, message, hint))


def issue_removed(before: Channel, after: Channel, pair: Pair) -> Finding:
    link = pair.latest
    message = f"the issue of {_id_and_title(link)} is removed, but nobody has answered for it"
    if pair.new in after.links.missing:
        hint = f"Run `feedback-hooks fix` to put it back, and stage STATE.md. {_how_to_settle(link)}"
    else:
        hint = f"Put it back in STATE.md. {_how_to_settle(link)}"
    if pair.old and pair.old.issue:
        file, row = before.state.file, pair.old.issue.start
    else:
        file, row = _place_of_words(after, link)
    return _about(pair, Act.ISSUE_REMOVED, file.warning("feedback-removed", row, 0, message, hint))


def ticked(after: Channel, pair: Pair) -> Finding:
    link = pair.latest
    message = f"{_id_and_title(link)} is ticked or archived with no issue, so it would reach nobody"
    hint = f"Untick it and run `feedback-hooks inject`. {_how_to_drop(link)}"
    file, row = _place_of_words(after, link)
    return _about(pair, Act.TICKED, file.warning("feedback-removed", row, 0, message, hint))


def marked_finished(after: Channel, pair: Pair) -> Finding:
    link = pair.latest
    message = f"the record of {_id_and_title(link)} no longer says that it is unsettled"
    hint = f"Put back its line `{UNSETTLED_TEXT}`. {_how_to_settle(link)}"
    file, row = _place_of_words(after, link)
    return _about(pair, Act.MARKED_FINISHED, file.warning("feedback-removed", row, 0, message, hint))


def settled_by_hand(before: Channel, after: Channel, pair: Pair) -> Finding:
    link = pair.latest
    message = f"{link.issue_id}, the issue of {_id_and_title(link)}, is settled by hand"
    hint = (
        f'Run `feedback-hooks resolve {_typed_id(link)} "what was done" --evidence FILE`, and commit the event that it '
        f"writes. {_how_to_drop(link)}"
    )
    if pair.new and pair.new.issue:
        status = pair.new.issue.field("Status")
        file, row = after.state.file, pair.new.issue.start
        if status and not pair.new.issue.ticked:
            row = status.row
    elif pair.old and pair.old.issue:
        file, row = before.state.file, pair.old.issue.start
    else:
        file, row = _place_of_words(after, link)
    return _about(pair, Act.SETTLED_BY_HAND, file.warning("no-evidence", row, 0, message, hint))


def words_changed(after: Channel, pair: Pair) -> Finding:
    link = pair.latest
    message = f"the words of {link.id} have changed since it was injected"
    hint = (
        f"A person sends the edited entry with `feedback-hooks amend {_typed_id(link)}`. "
        f'An agent undoes the edit, and runs `feedback-hooks reply {_typed_id(link)} "..."`.'
    )
    file, row = _place_of_words(after, link)
    return _about(pair, Act.WORDS_CHANGED, file.warning("feedback-changed", row, 0, message, hint))


def impact_lowered(pair: Pair, file: TextFile, row: int, old: str, new: str) -> Finding:
    link = pair.latest
    message = f"the Impact of {link.id} is lowered from {old} to {new}"
    hint = (
        f"A person does that with `feedback-hooks amend {_typed_id(link)} --impact {new}`. "
        f'An agent undoes it, and says why with `feedback-hooks reply {_typed_id(link)} "..."`.'
    )
    return _about(pair, Act.IMPACT_LOWERED, file.warning("feedback-changed", row, 0, message, hint))


def notes_changed(file: TextFile, row: int) -> Finding:
    message = "the notes have changed, and they are a person's words"
    hint = (
        "If a person changed them, leave that for them to commit. "
        'An agent undoes the edit, and proposes it with `feedback-hooks ask "..."`.'
    )
    return Finding(Act.NOTES_CHANGED, _WHOLE_FILE, file.warning("feedback-changed", row, 0, message, hint))


def event_changed(path: str, entry_id: str) -> Finding:
    message = f"this event of {entry_id} is changed, and what was said must stand"
    hint = f'Put the file back as it was. To correct it, run `feedback-hooks reply {entry_id} "..."`.'
    return Finding(Act.EVENT_CHANGED, _event_names(path), warning("thread-changed", message, hint, path))


def event_removed(path: str, entry_id: str) -> Finding:
    message = f"this event of {entry_id} is a person's, and it is removed"
    hint = f'Put the file back. A person takes their words back with `feedback-hooks reply {entry_id} "..."`.'
    return Finding(Act.EVENT_REMOVED, _event_names(path), warning("thread-changed", message, hint, path))


def _event_names(path: str) -> frozenset[Hashable]:
    return frozenset([posixpath.basename(path)])


def _id_and_title(link: Link) -> str:
    return f"{link.id} {quoted(link.title)}".lstrip()


def _typed_id(link: Link) -> str:
    """How a command line names the entry."""
    if not link.id:
        return "ID"
    return str(feedback_number(link.id))


def _how_to_drop(link: Link) -> str:
    return f"A person drops it with `feedback-hooks withdraw {_typed_id(link)}`."


def _how_to_settle(link: Link) -> str:
    resolve = f'`feedback-hooks resolve {_typed_id(link)} "what was done"`'
    return f"Settle it with {resolve}, or, as a person, `feedback-hooks withdraw {_typed_id(link)}`."


def _place_of_words(channel: Channel, link: Link) -> tuple[TextFile, int]:
    if link.entry:
        return channel.feedback.file, link.entry.start
    if link.record:
        return channel.history, link.record.start
    return channel.state.file, link.original.start
