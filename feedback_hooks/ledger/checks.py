"""Whose checks may run: only one that a person's own command put straight into this clone's ledger."""

from typing import NamedTuple

from feedback_hooks.ledger.events import SUFFIX, Event, format_time
from feedback_hooks.ledger.places import Places
from feedback_hooks.ledger.store import FAILURES, list_in, read_document
from feedback_hooks.repo import inputs


class CheckFailure(NamedTuple):
    """The last time that a `resolve` failed its entry's check. `output` is the end of what that printed."""

    tree: str
    time: str
    output: str


def _voucher(event: Event) -> str:
    """No file from a tree or a sandbox is ever moved into this folder."""
    return f"checks/{event.key}.{event.name}{SUFFIX}"


def vouch_for_check(places: Places, event: Event) -> None:
    if event.check and event.is_persons and not event.from_prompt:
        places.store.save(_voucher(event), {"check": event.check}, is_durable=True)


def may_run(places: Places, event: Event) -> bool:
    folder = places.store.folder
    return folder is not None and read_document(folder / _voucher(event)).get("check") == event.check


def check_label(places: Places, event: Event) -> str:
    if may_run(places, event):
        return "`resolve` runs this check, which must pass"
    return "Its check, which `resolve` does not run in this clone"


def note_failure(places: Places, key: str, output: str) -> None:
    failure = CheckFailure(places.here.name, format_time(inputs.now()), output)
    places.store.append(f"{FAILURES}/{key}{SUFFIX}", "failures", [list(failure)], lambda failures: failures[-1:])


def last_failure(places: Places, key: str) -> CheckFailure | None:
    documents = places.store.documents(f"{FAILURES}/{key}{SUFFIX}")
    rows = [row for document in documents for row in list_in(document, "failures") if isinstance(row, list)]
    failures = [CheckFailure(*map(str, row)) for row in rows if len(row) == len(CheckFailure._fields)]
    return max(failures, key=lambda failure: failure.time, default=None)
