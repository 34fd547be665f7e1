"""Recognising the entries that `coach import` added."""

from __future__ import annotations

from feedback_hooks.channel.fields import Owner
from feedback_hooks.channel.links import Link
from feedback_hooks.coach.entry import ORIGIN_LABEL, Origin, parse_origin


def coach_origin(link: Link) -> Origin | None:
    """The report that the entry came from, or None if it came from none."""
    entry = link.as_entry()
    if entry is None:  # Only its issue is left, whose notes end with the entry's other fields.
        _, label, text = link.value("description").rpartition(f"{ORIGIN_LABEL}: ")
        if not label:
            return None
        return parse_origin(text)
    for field in entry.other_fields:
        if field.label == ORIGIN_LABEL:
            return parse_origin(field.text)
    return None


def is_stall(link: Link) -> bool:
    """Whether this is the entry that tells a person of a stalled loop."""
    return link.owner is Owner.HUMAN and coach_origin(link) is not None


def is_coachs_turn(link: Link) -> bool:
    """Such an entry is no person's feedback, so nobody has to accept its resolution."""
    return coach_origin(link) is not None and not is_stall(link)
