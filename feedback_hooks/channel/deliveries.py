"""Which agents were given an entry, and when. This lives in the local store."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from feedback_hooks.channel.threads.event import format_time
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.store import Document, local_store
from feedback_hooks.repo.trees import this_tree

_FOLDER = "deliveries"
_KEPT_FOR_EACH_TREE = 20


class Receipt(NamedTuple):
    """An agent's session was given an entry, or a person's later words about it."""

    tree: str
    client: str
    session: str
    time: str


def record_deliveries(project: Project, keys: Iterable[str], client: str, session: str) -> None:
    store = local_store(project)
    keys = list(dict.fromkeys(keys))
    if store is None or not keys:
        return
    receipt = Receipt(this_tree(project).name, client, session, format_time(inputs.now()))
    with store.locked():
        for key in keys:
            store.update(f"{_FOLDER}/{key}.json", partial(_with_receipt, receipt))


def deliveries_of(project: Project, keys: Iterable[str]) -> list[Receipt]:
    """Oldest first."""
    store = local_store(project)
    if store is None:
        return []
    receipts = [receipt for key in keys for receipt in _receipts_in(store.read(f"{_FOLDER}/{key}.json"))]
    return sorted(receipts, key=lambda receipt: receipt.time)


def _with_receipt(receipt: Receipt, document: Document) -> Document:
    """A tree's first receipt is always kept, and then its latest."""
    receipts = _receipts_in(document)
    of_this_tree = [earlier for earlier in receipts if earlier.tree == receipt.tree]
    if len(of_this_tree) >= _KEPT_FOR_EACH_TREE:
        receipts.remove(of_this_tree[1])
    return {"receipts": [kept._asdict() for kept in [*receipts, receipt]]}


def _receipts_in(document: Document) -> list[Receipt]:
    try:
        return [Receipt(*(str(fields[name]) for name in Receipt._fields)) for fields in document.get("receipts", [])]
    except (KeyError, TypeError):
        return []
