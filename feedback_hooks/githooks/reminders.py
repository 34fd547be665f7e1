"""The BLOCKERs that an agent is told of when it commits, under any client or none.

The hook before the commit has the ledger loaded anyway. If nothing is owed it leaves a mark, and the hook after the
commit, which takes the mark away, need not load it all again.
"""

from pathlib import Path

from feedback_hooks.channel.fields import Impact
from feedback_hooks.formats.diagnostics import FeedbackHooksError
from feedback_hooks.formats.wording import one_line, printable, shorten
from feedback_hooks.ledger.load import Ledger, load
from feedback_hooks.ledger.places import Places
from feedback_hooks.ledger.standing import Standing
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.shell_command import shell_command
from feedback_hooks.runners.frameworks import is_run_by_framework

_MARK_SECONDS = 5  # An older one is from a commit that was never made.


def look_before_commit(places: Places) -> Ledger | None:
    """It returns the ledger, if it had cause to load it and could."""
    mark = _mark(places)
    if mark is None:
        return None
    ledger = _load(places)
    if ledger and not _owed(ledger):
        inputs.touch(mark)
    else:
        inputs.remove(mark)
    return ledger


def reminders_after_commit(project: Project) -> list[str]:
    places = Places(project)
    mark = _mark(places)
    if mark and inputs.is_newer_than(mark, _MARK_SECONDS):
        inputs.remove(mark)
        return []
    return _reminders(places)


def _mark(places: Places) -> Path | None:
    if not (places.store.folder and places.here.id):
        return None
    return places.store.folder / f"heads/{places.here.id}.owes-nothing"


def _load(places: Places) -> Ledger | None:
    try:
        places.store.gather()
        return load(places)
    except (FeedbackHooksError, OSError):
        inputs.not_replayable()
        return None


def _owed(ledger: Ledger) -> list[Standing]:
    return [found for found in ledger.standings() if found.impact is Impact.BLOCKER and found.owes_answer]


def _reminders(places: Places) -> list[str]:
    ledger = _load(places)
    if ledger is None:
        return ["The BLOCKERs could not be read. Run `feedback-hooks brief`."]
    lines = []
    for found in _owed(ledger):
        command, ref = shell_command(without_own_folder=is_run_by_framework()), ledger.ref(found)
        title = printable(shorten(one_line(found.title), 200))
        advice = f'run `{command} show {ref}`, then `{command} reply {ref} "your answer"`'
        lines.append(f"BLOCKER {ledger.label(found)} has no answer from this tree: {title} ({advice})")
    return lines
