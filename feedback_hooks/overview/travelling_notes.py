"""The notes in force in a tree: home's, and those that the tree has added itself."""

import re

from feedback_hooks.overview.versions import UNREADABLE, Version
from feedback_hooks.overview.viewpoint import Viewpoint

_BEFORE_LIST_ITEM = re.compile(r"\n(?=[-*+] |[0-9]{1,9}[.)] )")


def notes_in_force(viewpoint: Viewpoint) -> str:
    """Home's notes replace those that a branch inherited, by paragraph and by list item."""
    home = viewpoint.home
    speaker = next((version for version in home.versions if version.has_feedback_file()), viewpoint.own)
    paragraphs = _paragraphs(speaker)
    if home.tree and home.tree is not speaker:  # What was fetched speaks first, but cannot know these yet.
        paragraphs += _without(_paragraphs(home.tree), paragraphs + _paragraphs(home.tip))
    own = _without(_paragraphs(viewpoint.own), paragraphs)
    if own:
        paragraphs += _additions(own, paragraphs + _paragraphs(viewpoint.merge_base))
    return "\n\n".join(paragraphs)


def _paragraphs(version: Version | None) -> list[str]:
    if version is None:
        return []
    try:
        text = version.channel.feedback.notes
    except UNREADABLE:
        return []
    return [paragraph for paragraph in text.split("\n\n") if paragraph]


def _without(paragraphs: list[str], others: list[str]) -> list[str]:
    excluded = set(others)
    return [paragraph for paragraph in paragraphs if paragraph not in excluded]


def _additions(paragraphs: list[str], known: list[str]) -> list[str]:
    """What is left of each paragraph without the parts that are known."""
    known_parts = {part for paragraph in known for part in _parts(paragraph)}
    remainders = ["\n".join(part for part in _parts(paragraph) if part not in known_parts) for paragraph in paragraphs]
    return [remainder for remainder in remainders if remainder]


def _parts(paragraph: str) -> list[str]:
    if paragraph.startswith(("```", "~~~")):
        return [paragraph]
    return _BEFORE_LIST_ITEM.split(paragraph)
