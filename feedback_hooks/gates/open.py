"""Opening a gate, or resuming the one that is already open."""

from __future__ import annotations

from feedback_hooks.formats.diagnostics import EnvironmentFaultError, InvalidInputError, error, errors_in, warning
from feedback_hooks.formats.limits import GATE_BYTES
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.gates.close import finish_closing
from feedback_hooks.gates.fields import what_is_asked
from feedback_hooks.gates.life_cycle import Stage, stage_of
from feedback_hooks.gates.model import Gate, OpenedGate
from feedback_hooks.gates.notifications import announce
from feedback_hooks.gates.parse import parse_gate, read_gate
from feedback_hooks.gates.paths import gates_folder
from feedback_hooks.gates.request import GateRequest, usage_error
from feedback_hooks.gates.stamp import check_not_outdated, opened_at, time_now
from feedback_hooks.gates.store import GateStore, blank_path, gate_store, new_ticket
from feedback_hooks.gates.template import template_text
from feedback_hooks.gates.user_input import USER_INPUT, record_files, unanswered_lines
from feedback_hooks.repo.inputs import check_size
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import Writer


def open_or_resume(project: Project, request: GateRequest, replace: bool = False) -> OpenedGate:
    store = gate_store(project, f"{gates_folder(project)}/{request.type.file_name(request.id)}")
    template = _template(store, request)
    with store.locked() as writer:
        source = Source(project)
        if stage_of(source, store) is Stage.RECORDED:
            writer.delete(store.path)
            source = Source(project)
        stage = stage_of(source, store)
        is_late_answer = stage is Stage.RESTORED and read_gate(source, store.path, with_log=False).done
        resumed = stage in (Stage.OPEN, Stage.RESTORED) and not replace and not is_late_answer
        # A gate that another tool wrote, or that git brought, has no ticket, and nobody has been told of it here.
        is_announced = resumed and store.ticket() is not None
        if resumed:
            _resume(source, store, writer, request)
        else:
            if stage is Stage.CLOSED:
                finish_closing(source, store, writer)
            # The gate stays as it was read, so that a save since then is noticed. The other files are read anew.
            fresh_source = Source(project, {store.path: source.read(store.path)})
            _start_afresh(fresh_source, store, writer, template)
        token = store.ensure_ticket(writer).token
        is_answered = resumed and read_gate(source, store.path, with_log=False).done

    opened = OpenedGate(store.path, request.type.name, request.id, store.log_path, resumed, token)
    if not is_announced and not is_answered:
        opened.diagnostics += announce(store, parse_gate(template).questions)
    if is_late_answer:
        message = "an answer to the previous gate came back after that was closed, and was not taken for this one"
        hint = f"It is in {store.in_plan(USER_INPUT)}."
        opened.diagnostics.append(warning("gate-replaced", message, hint, store.path))
    return opened


def _template(store: GateStore, request: GateRequest) -> TextFile:
    """The new gate's file. One that would not read back as it was asked is refused."""
    text = template_text(request.type, request.fields, request.instructions, time_now())
    data = text.encode(errors="replace")
    check_size(store.path, len(data), GATE_BYTES)
    template = TextFile(store.path, data)
    if not _is_as_requested(parse_gate(template), request):
        raise usage_error("the given text cannot be written as YAML", "Pass valid UTF-8, within a gate's limits.")
    return template


def _is_as_requested(untouched: Gate, request: GateRequest) -> bool:
    if request.type.has_instructions and untouched.questions != request.instructions:
        return False
    return untouched.data == request.fields


def _resume(source: Source, store: GateStore, writer: Writer, request: GateRequest) -> None:
    file = source.text_file(store.path)
    blank = store.blank()
    untouched = parse_gate(TextFile(store.path, blank.data))
    gate = read_gate(source, store.path, with_log=False)
    if not _asks_the_same(request, gate, untouched, has_stamp_of_blank=opened_at(file) == opened_at(blank)):
        raise _already_open(gate, "this gate is already open, and asks something else")
    if store.log_path and source.read(store.log_path) is None:
        writer.write(_empty_log(store), source)

    if check_not_outdated(file, blank):
        # A checkout has brought back an earlier gate. If it asks the same and is unanswered, it has nothing to replay.
        earlier = parse_gate(file)
        if earlier.state == "open" and _asked(request, earlier) == _asked(request, untouched):
            writer.write([blank.with_text(blank.text.replace(opened_at(blank), opened_at(file), 1))])


def _asks_the_same(request: GateRequest, gate: Gate, untouched: Gate, has_stamp_of_blank: bool) -> bool:
    """Whether `gate` is what `request` asks for. `untouched` is its blank, with no data if we did not open it."""
    # The blank is more reliable, since the person may be half-way through an edit, or have deleted an item.
    if untouched.data and (has_stamp_of_blank or _asked(request, gate) <= _asked(request, untouched)):
        return _is_as_requested(untouched, request)
    can_ask_anything = bool(request.type.items or request.type.question_field)
    if gate.data is None and can_ask_anything:
        raise _already_open(gate, "this gate is already open, and its errors hide what it asks")
    if request.type.has_instructions and gate.questions != request.instructions:
        return False
    return _asked(request, gate) == what_is_asked(request.type, request.fields)


def _asked(request: GateRequest, gate: Gate) -> set[tuple[str, str]]:
    return what_is_asked(request.type, gate.data or {})


def _already_open(gate: Gate, message: str) -> InvalidInputError:
    hint = "Have it answered and close it, or pass --replace to record its text and start afresh."
    return InvalidInputError(error("gate-open", message, hint, gate.path), *errors_in(gate.diagnostics))


def _start_afresh(source: Source, store: GateStore, writer: Writer, template: TextFile) -> None:
    old = source.text_file(store.path)
    ticket = new_ticket()
    # The old text, or a log that outlived its gate, is someone's typing.
    record = record_files(source, store, ticket.token, "replaced before it was closed", unanswered_lines(old))
    is_recorded = writer.write([*record, *_empty_log(store)], source)
    if not is_recorded or (old.exists and not source.still_stands(old.path)):
        raise EnvironmentFaultError(error("busy", f"someone is editing {store.path}", "Try again."))
    # The old answer goes before the new ticket comes, so that no crash can pair the two.
    writer.delete(store.path)
    writer.write([store.ticket_file(ticket), TextFile(blank_path(store.path), template.data), template])


def _empty_log(store: GateStore) -> list[TextFile]:
    if store.log_path is None:
        return []
    return [TextFile(store.log_path, f"{store.type.log_placeholder}\n".encode())]
