"""Closing a gate: record the answer once, then delete the files. A kill at any step is mended by closing again."""

from feedback_hooks.formats.diagnostics import EnvironmentFaultError, error
from feedback_hooks.formats.textfile import GATE_BYTES
from feedback_hooks.gates.parse import no_such_gate, read_gate
from feedback_hooks.gates.plan_updates import ReviewNote, plan_edits
from feedback_hooks.gates.store import (
    Gate,
    GateReceipt,
    GateStage,
    GateStore,
    Ticket,
    closed_answer,
    digest,
    gate_store,
    stage_of,
)
from feedback_hooks.gates.user_input import answer_lines, record_files
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import Writer

_ATTEMPTS = 20


def close_gate(project: Project, path: str, note: ReviewNote) -> Gate:
    """Close a gate, and return it as it was read. One that is unfinished or invalid is left as it is."""
    store = gate_store(project, path)
    source = Source(project)
    # Taking the lock creates a folder, so first see whether there is anything to do.
    if source.read(path, GATE_BYTES) is not None:
        gate = read_gate(source, path)
        if not gate.done:
            return gate
    elif stage_of(source, store) is not GateStage.CLOSED:
        raise no_such_gate(path)

    with store.locked() as writer:
        for _ in range(_ATTEMPTS):
            closed = close_under_lock(Source(project), store, writer, note)
            if closed:
                return closed
    raise EnvironmentFaultError(error("busy", f"something keeps changing {path}", "Try again."))


def close_under_lock(source: Source, store: GateStore, writer: Writer, note: ReviewNote) -> Gate | None:
    """One attempt to close the gate that `source` holds. The result is None if a file changed meanwhile."""
    contents = source.read(store.path, GATE_BYTES)
    if contents is None:
        answer = closed_answer(source, store)
        if answer is None:
            raise no_such_gate(store.path)
        finish_closing(source, store, writer)
        return answer

    gate = read_gate(source, store.path)
    if not gate.done:
        return gate
    ticket = store.ensure_ticket(writer)
    if stage_of(source, store) is GateStage.RECORDED:
        receipt = store.receipt()
    else:
        receipt = _record_answer(source, store, writer, ticket, gate, note)
    if receipt is None or not source.still_stands(store.path):
        return None
    writer.delete(store.path)
    finish_closing(Source(store.project), store, writer)
    return receipt.gate


def finish_closing(source: Source, store: GateStore, writer: Writer) -> None:
    """Delete what is left once the gate's file is gone. A log that has changed since it was kept stays."""
    receipt = store.receipt()
    if receipt and store.log_path and digest(source.read(store.log_path)) == receipt.log_digest:
        writer.delete(store.log_path)
    store.delete_ticket_and_blank(writer)


def _record_answer(
    source: Source, store: GateStore, writer: Writer, ticket: Ticket, gate: Gate, note: ReviewNote
) -> GateReceipt | None:
    """Write the plan's records, and the receipt last. The result is None if a file changed meanwhile."""
    gate_digest = digest(source.read(store.path))
    log = None
    if store.log_path:
        log = source.read(store.log_path)
    record = record_files(source, store, f"{ticket.token} {gate_digest}", "answered", answer_lines(gate))
    edits = plan_edits(source, store, ticket, gate.data or {}, note)
    gate.diagnostics += edits.warnings

    ticket = ticket._replace(records_before=edits.records_before)
    receipt = GateReceipt(ticket.token, gate_digest, digest(log), gate)
    if writer.write([store.ticket_file(ticket), *record, *edits.files, store.receipt_file(receipt)], source):
        return receipt
    return None
