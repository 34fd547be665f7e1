"""The guard's findings: how grave each is on each occasion, and how it is worded."""

from enum import Enum, auto
from typing import NamedTuple

from feedback_hooks.channel.archive import UNSETTLED_TEXT
from feedback_hooks.channel.identifiers import feedback_number
from feedback_hooks.channel.links import Link
from feedback_hooks.formats.diagnostics import ERROR, WARNING, Diagnostic, warning
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import quoted
from feedback_hooks.ledger.feedback import Feedback
from feedback_hooks.ledger.load import Ledger
from feedback_hooks.repo.roles import IF_NOT_YOURS
from feedback_hooks.repo.shell_command import shell_command
from feedback_hooks.reports.versions import Version
from feedback_hooks.runners.frameworks import is_run_by_framework


class Occasion(Enum):
    AGENTS_COMMIT = auto()
    PERSONS_COMMIT = auto()
    AGENTS_PUSH = auto()
    PERSONS_PUSH = auto()
    REQUEST = auto()


class _Gravity(NamedTuple):
    """A severity for each occasion, in their order. None passes."""

    agents_commit: str | None
    persons_commit: str | None
    agents_push: str | None
    persons_push: str | None
    request: str | None


_LOSS = _Gravity(ERROR, ERROR, ERROR, ERROR, ERROR)
_ALTERATION = _Gravity(ERROR, WARNING, ERROR, WARNING, ERROR)
_PERSONS_TO_EDIT = _Gravity(ERROR, None, WARNING, WARNING, WARNING)
_BY_HAND = _Gravity(WARNING, None, WARNING, WARNING, WARNING)
_ADDITION = _Gravity(WARNING, None, None, None, None)

_SETTLE = 'Settle it with `{command} resolve {ref} "what was done"`, or, as a person, `{command} withdraw {ref}`.'
_DROP = "A person drops it with `{command} withdraw {ref}`."
_UNDO = 'If you made this edit, take it back, and say why with `{command} reply {ref} "..."`.'
_AMEND = "A person sends the entry as it now reads with `{command} amend {ref}`. " + _UNDO
_PROPOSE = 'If you made this edit, take it back, and propose it with `{command} ask "..."`.'


class Act(Enum):
    """What a change did: its code, its gravity, what to say of it, and the command that does the thing properly."""

    ENTRY_REMOVED = (
        "feedback-removed",
        _LOSS,
        "{entry} is removed, but nobody has answered for it",
        "It must stay in the channel. If `ack` archived it, add HISTORY.md to the commit. " + _SETTLE,
    )
    ISSUE_REMOVED = (
        "feedback-removed",
        _LOSS,
        "the issue of {entry} is removed, but nobody has answered for it",
        "`{command} fix` puts it back; then stage STATE.md. " + _SETTLE,
    )
    MARKED_FINISHED = (
        "feedback-removed",
        _LOSS,
        "the record of {entry} no longer says that it is unsettled",
        f"It must keep its line `{UNSETTLED_TEXT}`. " + _SETTLE,
    )
    EVENT_REMOVED = (
        "thread-changed",
        _LOSS,
        "this event of {id} is a person's, and it is removed",
        "It must stay while the thread is open. " + _DROP,
    )
    REWORDED = ("feedback-changed", _ALTERATION, "the words of {id} have changed since it was injected", _AMEND)
    LOWERED = ("feedback-changed", _ALTERATION, "the Impact of {id} is lowered from {old} to {new}", _AMEND)
    ISSUE_LOWERED = (
        "feedback-changed",
        _ALTERATION,
        "the Impact of the issue of {id} is lowered from {old} to {new}",
        "A person does that with `{command} amend {ref} --impact {new}`. " + _UNDO,
    )
    EVENT_CHANGED = (
        "thread-changed",
        _ALTERATION,
        "this event of {id} is changed, and what was said must stand",
        'To correct what it says, run `{command} reply {ref} "..."`.',
    )
    DRAFT_REMOVED = ("feedback-removed", _PERSONS_TO_EDIT, "{entry} is removed before it was injected", _DROP)
    DRAFT_TICKED = (
        "feedback-removed",
        _PERSONS_TO_EDIT,
        "{entry} is ticked or archived with no issue, so it would reach nobody",
        "`{command} inject` ticks an entry properly. " + _DROP,
    )
    DRAFT_REWORDED = ("feedback-changed", _PERSONS_TO_EDIT, "the words of {id} are a person's, and have changed", _UNDO)
    DRAFT_LOWERED = ("feedback-changed", _PERSONS_TO_EDIT, "the Impact of {id} is lowered from {old} to {new}", _UNDO)
    NOTES_CHANGED = ("feedback-changed", _PERSONS_TO_EDIT, "a person's notes are reworded or removed", _PROPOSE)
    NOTES_ADDED = ("feedback-changed", _ADDITION, "this adds to the notes, which are a person's words", _PROPOSE)
    SETTLED_BY_HAND = (
        "no-evidence",
        _BY_HAND,
        "{issue}, the issue of {entry}, is settled by hand",
        'Run `{command} resolve {ref} "what was done" --evidence FILE`, and commit the event that it writes. ' + _DROP,
    )

    def __init__(self, code: str, gravity: _Gravity, message: str, hint: str) -> None:
        self.code = code
        self.gravity = gravity
        self.message = message
        self.hint = hint


class Finding(NamedTuple):
    """It is about an entry, one of its `event_file`s, or the notes at a `row`."""

    act: Act
    before: Version
    after: Version
    feedback: Feedback | None = None
    event_file: str = ""
    row: int = 0

    @property
    def key(self) -> str:
        if self.feedback is None:
            return "notes"
        return self.event_file or self.feedback.key

    @property
    def subject(self) -> str:
        """It is the same for the same act on the same thing, in any two versions."""
        if self.is_removal:
            return f"REMOVED {self.key}"
        return f"{self.act.name} {self.key}"

    @property
    def is_removal(self) -> bool:
        return self.act in (Act.ENTRY_REMOVED, Act.DRAFT_REMOVED)

    def is_in(self, version: Version) -> bool:
        return self.feedback is not None and version.id in self.feedback.copies

    def is_new_since(self, version: Version) -> bool:
        return self.feedback is not None and not self.is_in(version)


def severity_of(act: Act, occasion: Occasion) -> str | None:
    return act.gravity[occasion.value - 1]


def diagnostic_for(ledger: Ledger, finding: Finding, occasion: Occasion, is_on: bool) -> Diagnostic:
    act = finding.act
    # A framework puts its own environment on its hooks' PATH, but not on the shell's.
    values = {"command": shell_command(without_own_folder=is_run_by_framework())}
    old = new = None
    if finding.feedback:
        old, new = (ledger.link_of(finding.feedback, version) for version in (finding.before, finding.after))
        values |= _values(ledger, finding, old, new)
    hint = act.hint.format_map(values)
    if occasion is Occasion.AGENTS_COMMIT:
        hint += f" {IF_NOT_YOURS}"
    message = act.message.format_map(values)
    if finding.event_file:
        found = warning(act.code, message, hint, finding.before.path_of(finding.event_file))
    else:
        file, row = _position(finding, old, new)
        found = file.warning(act.code, row, 0, message, hint)
    if finding.feedback:
        found.impact = ledger.here(finding.feedback).impact
    if is_on:
        return found.with_severity(severity_of(act, occasion) or WARNING)
    return found


def _values(ledger: Ledger, finding: Finding, old: Link | None, new: Link | None) -> dict[str, str]:
    assert finding.feedback is not None
    found = ledger.here(finding.feedback)
    link = new or old
    entry_id, title, ref = found.id, found.title, ledger.ref(found)
    if link:
        entry_id, title = link.id, link.title
    if ref.startswith("FEEDBACK-"):
        ref = str(feedback_number(entry_id or ref))
    values = {"id": entry_id, "entry": f"{entry_id} {quoted(title)}".lstrip(), "ref": ref}
    if link:
        values |= {"issue": link.issue_id, "old": (old and old.impact) or found.impact, "new": link.impact}
    if new and new.issue and finding.act is Act.ISSUE_LOWERED:
        values |= {"old": (old and old.issue and old.issue.impact) or new.impact, "new": new.issue.impact_text}
    return values


def _position(finding: Finding, old: Link | None, new: Link | None) -> tuple[TextFile, int]:
    """Where the change is or, for what it removes, where that was."""
    act, before, after = finding.act, finding.before.channel, finding.after.channel
    if act is Act.NOTES_ADDED:
        return after.feedback.file, finding.row
    if act is Act.NOTES_CHANGED:
        return before.feedback.file, finding.row
    if new and new.issue and act in (Act.SETTLED_BY_HAND, Act.ISSUE_LOWERED):
        field = new.issue.field("Impact") or new.issue.field("Severity")
        if act is Act.SETTLED_BY_HAND:
            field = new.issue.field("Status")
        if field and not (act is Act.SETTLED_BY_HAND and new.issue.ticked):
            return after.state.file, field.row
        return after.state.file, new.issue.start
    if old and old.issue and act in (Act.SETTLED_BY_HAND, Act.ISSUE_REMOVED):
        return before.state.file, old.issue.start
    channel, link = after, new
    if finding.is_removal or new is None:
        channel, link = before, old
    assert link is not None
    entry = link.as_entry()
    row = link.original.start
    if entry and "impact" in entry.fields and act in (Act.LOWERED, Act.DRAFT_LOWERED):
        row = entry.fields["impact"].row
    if link.entry:
        return channel.feedback.file, row
    if link.record:
        return channel.history, row
    return channel.state.file, row
