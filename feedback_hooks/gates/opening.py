"""Opening a gate, or resuming the one that is already open."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from feedback_hooks.formats.diagnostics import (
    Diagnostic,
    EnvironmentFaultError,
    InvalidInputError,
    error,
    errors_in,
    warning,
)
from feedback_hooks.formats.limits import GATE_BYTES
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import listed, quoted
from feedback_hooks.gates.closing import finish_closing
from feedback_hooks.gates.kinds import KINDS, Kind
from feedback_hooks.gates.ledger import Ledger, Ticket, digest
from feedback_hooks.gates.listing import gates_folder
from feedback_hooks.gates.notifying import announce
from feedback_hooks.gates.reading import read_gate
from feedback_hooks.gates.record import record_files, unanswered_lines
from feedback_hooks.gates.stamp import blank_path, earlier_opening, opened_at
from feedback_hooks.gates.template import initial_fields, template_text, usage_error, what_is_asked
from feedback_hooks.repo.inputs import check_size
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import Writer


@dataclass
class OpenedGate:
    """`resumed` says that the same gate was open already, and was left as it was."""

    path: str
    type: str
    id: str | None
    log_path: str | None
    resumed: bool
    token: str = field(repr=False)
    diagnostics: list[Diagnostic] = field(default_factory=list)


def open_gate(
    project: Project,
    gate_type: str,
    gate_id: str | None = None,
    items: Sequence[str] = (),
    questions: Sequence[str] = (),
    fields: Mapping[str, Any] | None = None,
    replace: bool = False,
) -> OpenedGate:
    kind, gate_id = _kind_and_id(gate_type, gate_id)
    ledger = Ledger(project, f"{gates_folder(project)}/{kind.file_name(gate_id)}")
    initial = initial_fields(kind, items, questions, fields)
    template = _template(ledger, initial)
    with ledger.locked() as writer:
        source = Source(project)
        exists = source.read(ledger.path) is not None
        if exists and _is_closed_already(source, ledger):
            writer.delete(ledger.path)
            source, exists = Source(project), False
        came_back = exists and _came_back_answered(source, ledger)
        resumed = exists and not replace and not came_back
        if resumed:
            _resume(source, ledger, writer, initial)
        else:
            _start_afresh(source, ledger, writer, template)
        token = ledger.ticket_or_new(writer).token
    opened = OpenedGate(ledger.path, kind.name, gate_id, ledger.log_path, resumed, token)
    if not (resumed and read_gate(Source(project), ledger.path, with_log=False).done):
        opened.diagnostics = announce(ledger)
    if came_back:
        message = (
            "an answer to the gate before this one came back after that was closed, and was not taken for this one"
        )
        opened.diagnostics.append(
            warning("gate-replaced", message, f"It is in {ledger.in_plan('user_input.md')}.", ledger.path)
        )
    return opened


def _kind_and_id(gate_type: str, gate_id: str | None) -> tuple[Kind, str | None]:
    kind = KINDS.get(gate_type.replace("-", "_"))
    if kind is None:
        raise usage_error(f"there is no gate type called {quoted(gate_type)}", f"Choose {listed(KINDS)}.")
    if gate_id is None and kind.name == "review_questions":
        gate_id = "full"
    if not kind.id_pattern and gate_id is not None:
        raise usage_error(f"a {kind.name} gate has no ID", "Leave --id out.")
    if kind.id_pattern and not re.fullmatch(kind.id_pattern, gate_id or ""):
        hint = "Give a prompt's number: --id 3" + ("." if kind.name == "variants" else ", or --id 3_A for a variant.")
        raise usage_error(f"{quoted(gate_id)} is not a prompt's ID" if gate_id else "this gate needs an ID", hint)
    return kind, gate_id


def _template(ledger: Ledger, initial: dict[str, Any]) -> TextFile:
    """Never write a gate that could not be read back."""
    template = TextFile(ledger.path, template_text(ledger.kind, initial).encode())
    check_size(ledger.path, len(template.data or b""), GATE_BYTES)
    if _fields_in(ledger, template) != initial:
        raise usage_error("the given text cannot be written as YAML", "Pass valid UTF-8, within a gate's limits.")
    return template


def _is_closed_already(source: Source, ledger: Ledger) -> bool:
    """A close was killed just short of deleting the file, or git or an editor has put the same bytes back."""
    receipt = ledger.receipt()
    return bool(receipt and ledger.last_answer() and receipt.contents == digest(source.read(ledger.path)))


def _came_back_answered(source: Source, ledger: Ledger) -> bool:
    """Nobody has opened the gate since it was closed, so this is a late save of the old answer."""
    return (
        ledger.ticket() is None and ledger.receipt() is not None and read_gate(source, ledger.path, with_log=False).done
    )


def _fields_in(ledger: Ledger, file: TextFile) -> dict[str, Any] | None:
    source = Source(ledger.project, {ledger.path: file.data, blank_path(ledger.path): None})
    return read_gate(source, ledger.path, with_log=False).data


def _resume(source: Source, ledger: Ledger, writer: Writer, initial: dict[str, Any]) -> None:
    file, blank = source.text_file(ledger.path), ledger.blank()
    first_fields = _fields_in(ledger, blank) if blank.exists else None
    _check_asks_the_same(source, ledger, initial, first_fields, opened_at(file) == opened_at(blank))
    if ledger.log_path and source.read(ledger.log_path) is None:
        writer.write(_empty_log(ledger), source)
    # A checkout has brought back an earlier gate that asks the same. Unanswered, it has nothing to replay.
    fields = _fields_in(ledger, file) if earlier_opening(file, blank) else None
    if fields and not fields["done"] and what_is_asked(fields) == what_is_asked(first_fields or {}):
        writer.write([blank.with_text(blank.text.replace(opened_at(blank), opened_at(file), 1))])


def _check_asks_the_same(
    source: Source, ledger: Ledger, initial: dict[str, Any], first_fields: dict[str, Any] | None, has_its_stamp: bool
) -> None:
    """`first_fields` are those of the blank, if we opened the gate."""
    gate = read_gate(source, ledger.path, with_log=False)
    asked = what_is_asked(gate.data or {})
    hint = "Have it answered and close it, or pass --replace to record its text and start afresh."
    # The person may be in the middle of a slip, or have added or deleted an item.
    if first_fields and (has_its_stamp or asked <= what_is_asked(first_fields)):
        is_same = first_fields == initial
    elif gate.data or ledger.log_path:  # The types that have a log have no questions or items.
        is_same = asked == what_is_asked(initial)
    else:
        refusal = error("gate-open", "this gate is already open, and its errors hide what it asks", hint, ledger.path)
        raise InvalidInputError(refusal, *errors_in(gate.diagnostics))
    if not is_same:
        message = "this gate is already open, and asks something else"
        raise InvalidInputError(error("gate-open", message, hint, ledger.path))


def _start_afresh(source: Source, ledger: Ledger, writer: Writer, template: TextFile) -> None:
    old = source.text_file(ledger.path)
    if not old.exists and ledger.last_answer():
        finish_closing(source, ledger, writer)
        source = Source(ledger.project)
    ticket = Ticket()
    # The old text, or a log that outlived its gate, is someone's typing.
    record = record_files(source, ledger, ticket.token, "replaced before it was closed", unanswered_lines(old))
    if not writer.write([*record, *_empty_log(ledger)], source) or (old.exists and not source.still_stands(old.path)):
        raise EnvironmentFaultError(error("busy", f"someone is editing {ledger.path}", "Try again."))
    # The old answer goes before the new ticket comes, so that no crash can pair the two.
    writer.delete(ledger.path)
    writer.write([ledger.ticket_file(ticket), TextFile(blank_path(ledger.path), template.data), template])


def _empty_log(ledger: Ledger) -> list[TextFile]:
    return [TextFile(ledger.log_path, f"{ledger.kind.log_placeholder}\n".encode())] if ledger.log_path else []
