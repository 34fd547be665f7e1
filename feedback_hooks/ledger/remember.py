"""Telling the ledger what a run has seen of typed entries, so that a reset or a deletion cannot hide them."""

from collections.abc import Iterable
from contextlib import suppress

from feedback_hooks.channel.fields import Impact
from feedback_hooks.channel.links import Link
from feedback_hooks.formats.diagnostics import FeedbackHooksError
from feedback_hooks.ledger.events import format_time
from feedback_hooks.ledger.feedback import HOME, LEDGER, Feedback, Kept, Progress
from feedback_hooks.ledger.kept import KeptChange
from feedback_hooks.ledger.load import Ledger
from feedback_hooks.ledger.matching import copy_in
from feedback_hooks.ledger.places import Place
from feedback_hooks.ledger.standing import Standing
from feedback_hooks.ledger.store import SAID
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import shell_session

_ENTRIES_IN_A_RECORD = 1000  # It keeps each file well within what may be read.
_SET_ONCE = ("time", "author", "session", "came_in_commit")
_OVER = (Progress.SETTLED, Progress.TICKED, Progress.FORGOTTEN)


def keep_entries(ledger: Ledger, place: Place, links: Iterable[Link], is_vouched_for: bool = False) -> None:
    """Copy entries that have just been added, given or injected. `place` is a work tree's files.

    One that a command has just written `is_vouched_for`: it is its author's word in this clone, and no stranger's.
    """
    places = ledger.places
    if places.store.folder is None:
        return
    unkept = []
    for link in links:
        match = ledger.matcher.by_key.get(link.key)
        earlier = ledger.kept.get(link.key) or (match and match.kept) or None
        text = link.entry_text(place.channel.feedback.file)
        if text and not (earlier and (earlier.issue_id or earlier.text == text)):
            unkept.append((link, text, earlier))
    if not unkept:
        return
    places.give_identities([places.tree_of(place)])
    head = place.project.require_repository().git.commit_id(place.revision or "HEAD") or ""
    committed = head and places.at(head)
    entries = []
    for link, text, earlier in unkept:
        is_committed = bool(committed and committed.link(link.key, link.id))
        kept = Kept(
            link.key,
            link.id,
            link.title,
            link.issue_id,
            text,
            places.tree_of(place).address,
            head,
            is_for_others=not link.by_agent and (link.impact is Impact.BLOCKER or bool(link.deliver_to)),
            came_in_commit=is_committed and not is_vouched_for,
            was_committed=is_committed,
        )
        if earlier:
            kept = kept._replace(**{name: getattr(earlier, name) for name in _SET_ONCE})
        elif is_vouched_for and not is_committed:
            kept = kept._replace(time=format_time(inputs.now()), author=places.author, session=shell_session())
        entries.append(kept)
    replaced = [earlier.key for link, _, earlier in unkept if earlier and earlier.key != link.key]
    for start in range(0, len(entries), _ENTRIES_IN_A_RECORD):
        ledger.kept.record(KeptChange(entries[start : start + _ENTRIES_IN_A_RECORD], replaced))


def keep_given(ledger: Ledger, given: Iterable[Standing]) -> None:
    """Copy the typed entries that an agent has just been given from this tree's files, or from home's."""
    places = ledger.places
    feedback_given = [found.feedback for found in given if found.feedback.copies]
    for place in filter(None, (places.home.files, places.own)):
        links = [ledger.link_of(feedback, place) for feedback in feedback_given]
        feedback_given = [feedback for feedback, link in zip(feedback_given, links, strict=True) if link is None]
        with suppress(FeedbackHooksError):  # The agent has them all the same.
            keep_entries(ledger, place, filter(None, links))


def vouch_for(ledger: Ledger, feedback: Feedback) -> None:
    """What a person reopens or amends is their word in this clone, whichever branch it came from."""
    first = feedback.first_event
    if first and not feedback.is_held(first, LEDGER) and ledger.places.store.folder:
        ledger.places.store.add_events(SAID, [first])
    elif feedback.kept and feedback.kept.came_in_commit:
        ledger.kept.record(KeptChange([feedback.kept._replace(came_in_commit=False)]))
    elif feedback.copies and not feedback.kept:
        for place, link in ledger.matcher.by_key[feedback.key].links.items():
            if link.entry:
                keep_entries(ledger, place, [link], is_vouched_for=True)
                break


def note_progress(ledger: Ledger) -> None:
    """Record which issues are settled, since agents often delete a finished one before any commit has shown it so."""
    places = ledger.places
    if places.store.folder is None or places.own.revision:
        return
    if any(link.issue is None or not link.issue.is_unsettled for link in places.own.current_links if link.issue_id):
        places.give_identities([places.here])
    settled, unsettled = [], []
    witnesses = {places.own: places.here.id} | dict.fromkeys(places.home.commits[:1], HOME)
    for match in ledger.matcher.matches:
        for place, link in match.links.items():
            witness = witnesses.get(place)
            if not witness:
                continue
            progress = copy_in(place, link).progress
            is_noted = witness in ledger.kept.witnesses(link.key)
            if progress in _OVER and not is_noted:
                settled.append((link.key, witness))
            elif progress in (Progress.ACTIVE, Progress.UNPROCESSED) and is_noted:
                unsettled.append((link.key, witness))
    with suppress(FeedbackHooksError):  # Nobody asked for this, so it must not fail their command.
        ledger.kept.record(KeptChange(committed=_newly_committed(ledger), settled=settled, unsettled=unsettled))


def _newly_committed(ledger: Ledger) -> list[str]:
    found = [feedback.kept for feedback in ledger.feedback if feedback.kept and feedback.kept.was_committed]
    return [kept.key for kept in found if not (ledger.kept.get(kept.key) or kept).was_committed]
