"""The notes in force in a tree: home's, and those that the tree has added itself."""

import re

from feedback_hooks.ledger.places import UNREADABLE, Place, Places

_BEFORE_LIST_ITEM = re.compile(r"\n(?=[-*+] |[0-9]{1,9}[.)] )")


def notes_in_force(places: Places) -> str:
    """Home's notes replace those that a branch inherited, by paragraph and by list item."""
    paragraphs = _at_home(places)
    if paragraphs is None:
        return "\n\n".join(_paragraphs(places.own))
    own = _paragraphs(places.own)
    if places.own is not places.home.files and _additions(own, paragraphs):
        paragraphs += _additions(own, paragraphs + _paragraphs(places.ancestor_of(places.own)))
    return "\n\n".join(paragraphs)


def _at_home(places: Places) -> list[str] | None:
    """The newest commit's, with what the local branch and its work tree have changed since. None if it has none."""
    home = places.home
    commits = [commit for commit in home.commits if commit.has_feedback_file]
    files = home.files
    if files and not files.has_feedback_file:
        files = None
    if not commits and files is None:
        return None
    if not commits:
        return _paragraphs(files)
    paragraphs = _paragraphs(commits[-1])
    if len(commits) > 1:
        paragraphs = _with_change(paragraphs, _paragraphs(places.ancestor_of(commits[0])), _paragraphs(commits[0]))
    if files is None or files in commits:
        return paragraphs
    before, after = _paragraphs(home.local_tip), _paragraphs(files)
    if files is not places.own and not _additions(after, before):  # A mere deletion speaks once it is committed.
        return paragraphs
    return _with_change(paragraphs, before, after)


def _with_change(paragraphs: list[str], before: list[str], after: list[str]) -> list[str]:
    if paragraphs == before:
        return after
    removed = _additions(before, after)
    return _additions(paragraphs, removed) + _additions(after, before + paragraphs)


def _paragraphs(place: Place | None) -> list[str]:
    if place is None:
        return []
    try:
        return [paragraph for paragraph in place.channel.feedback.notes.split("\n\n") if paragraph]
    except UNREADABLE:
        return []


def _additions(paragraphs: list[str], known: list[str]) -> list[str]:
    """What is left of each paragraph without the parts that are known."""
    known_parts = {part for paragraph in known for part in _parts(paragraph)}
    remainders = ["\n".join(part for part in _parts(paragraph) if part not in known_parts) for paragraph in paragraphs]
    return [remainder for remainder in remainders if remainder]


def _parts(paragraph: str) -> list[str]:
    if paragraph.startswith(("```", "~~~")):
        return [paragraph]
    return _BEFORE_LIST_ITEM.split(paragraph)
