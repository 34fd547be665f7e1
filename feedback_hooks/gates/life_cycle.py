"""Where a gate stands in its life, from which of its files exist.

    UNOPENED --open--> OPEN --close--> RECORDED --(the file is deleted)--> CLOSED --open--> OPEN

A gate that is removed by hand while it is open is DELETED. If git or an editor's late save brings a closed gate back,
it is RECORDED again if the bytes are the same, and RESTORED if they are not.
"""

from __future__ import annotations

from enum import Enum, auto

from feedback_hooks.gates.model import Gate
from feedback_hooks.gates.store import GateStore, digest
from feedback_hooks.repo.sources import Source


class Stage(Enum):
    UNOPENED = auto()
    OPEN = auto()
    DELETED = auto()
    RECORDED = auto()
    CLOSED = auto()
    RESTORED = auto()


def stage_of(source: Source, store: GateStore) -> Stage:
    contents = source.read(store.path)
    ticket = store.ticket()
    receipt = store.receipt()
    if receipt and ticket and ticket.token != receipt.token:
        receipt = None  # It belongs to an earlier opening.

    if contents is None:
        if receipt:
            return Stage.CLOSED
        if ticket:
            return Stage.DELETED
        return Stage.UNOPENED
    if receipt and receipt.gate_digest == digest(contents):
        return Stage.RECORDED
    if receipt and not ticket:
        return Stage.RESTORED
    return Stage.OPEN


def closed_answer(source: Source, store: GateStore) -> Gate | None:
    """The answer of a gate that is CLOSED, or None at any other stage."""
    receipt = store.receipt()
    if receipt and stage_of(source, store) is Stage.CLOSED:
        return receipt.gate
    return None
