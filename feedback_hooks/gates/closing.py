"""Closing a gate: record the answer once, then delete the files. A kill at any step is mended by closing again."""

from __future__ import annotations

from feedback_hooks.formats.diagnostics import EnvironmentFaultError, error
from feedback_hooks.formats.limits import GATE_BYTES
from feedback_hooks.gates.ledger import Ledger, Receipt, digest
from feedback_hooks.gates.plan_files import front_matter_files
from feedback_hooks.gates.reading import Gate, no_such_gate, read_gate
from feedback_hooks.gates.record import answer_lines, record_files
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import Writer

_ATTEMPTS = 20


def close_gate(project: Project, path: str, context: str = "", changes_suggested: bool = False) -> Gate:
    """The gate as it was read. One that is unfinished or invalid is left as it is."""
    ledger = Ledger(project, path)
    source = Source(project)
    if source.read(path, GATE_BYTES) is None:
        if ledger.last_answer() is None:
            raise no_such_gate(path)
    elif not (gate := read_gate(source, path)).done:
        return gate
    with ledger.locked() as writer:
        for _ in range(_ATTEMPTS):
            if closed := close_under_lock(Source(project), ledger, writer, context, changes_suggested):
                return closed
    raise EnvironmentFaultError(error("busy", f"something keeps changing {path}", "Try again."))


def close_under_lock(
    source: Source, ledger: Ledger, writer: Writer, context: str, changes_suggested: bool
) -> Gate | None:
    """None if a file changed meanwhile."""
    text = source.read(ledger.path, GATE_BYTES)
    if text is None:
        answer = ledger.last_answer()
        if answer is None:
            raise no_such_gate(ledger.path)
        finish_closing(source, ledger, writer)
        return answer
    gate = read_gate(source, ledger.path)
    if not gate.done:
        return gate
    log = source.read(ledger.log_path) if ledger.log_path else None
    ticket, receipt, contents = ledger.ticket_or_new(writer), ledger.receipt(), digest(text)
    if not (receipt and (receipt.token, receipt.contents) == (ticket.token, contents)):
        record = record_files(source, ledger, f"{ticket.token} {contents}", "answered", answer_lines(gate))
        plan_files, warnings = front_matter_files(source, ledger, ticket, gate, context, changes_suggested)
        gate.diagnostics += warnings
        receipt = Receipt(ticket.token, contents, digest(log), gate)
        if not writer.write([ledger.ticket_file(ticket), *record, *plan_files, ledger.receipt_file(receipt)], source):
            return None
    if not source.still_stands(ledger.path):
        return None
    writer.delete(ledger.path)
    finish_closing(Source(ledger.project), ledger, writer)
    return receipt.gate


def finish_closing(source: Source, ledger: Ledger, writer: Writer) -> None:
    """Once the gate's file is gone. A log that has changed since it was kept stays."""
    receipt = ledger.receipt()
    if receipt and ledger.log_path and digest(source.read(ledger.log_path)) == receipt.log:
        writer.delete(ledger.log_path)
    ledger.drop_ticket(writer)
