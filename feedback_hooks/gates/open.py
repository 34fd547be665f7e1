"""Opening a gate from what an agent asks, or resuming the one that is already open."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import (
    Diagnostic,
    EnvironmentFaultError,
    InvalidInputError,
    error,
    errors_in,
    raise_errors,
    warning,
)
from feedback_hooks.formats.schema import load_schema, violations
from feedback_hooks.formats.textfile import GATE_BYTES, TextFile
from feedback_hooks.formats.wording import listed, quoted, shorten
from feedback_hooks.gates.close import finish_closing
from feedback_hooks.gates.gate_types import GATE_TYPES, Fields, GateType, Items, what_is_asked, with_defaults
from feedback_hooks.gates.parse import parse_gate, read_gate
from feedback_hooks.gates.paths import gates_folder
from feedback_hooks.gates.store import (
    Gate,
    GateStage,
    GateStore,
    OpenedGate,
    blank_path,
    gate_store,
    new_ticket,
    stage_of,
)
from feedback_hooks.gates.template import (
    check_not_outdated,
    instruction_lines,
    opened_at,
    read_instructions,
    template_text,
    time_now,
)
from feedback_hooks.gates.user_input import USER_INPUT, ignoring_logs, record_files, unanswered_lines
from feedback_hooks.repo.inputs import check_size
from feedback_hooks.repo.notifier import Notification, notify
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.shell_command import shell_word
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import Writer

_QUESTION_CHARACTERS = 500  # It leaves room in a notification for where to answer.


class GateRequest(NamedTuple):
    type: GateType
    id: str | None
    fields: Fields  # Every field that the person will see, with its starting value.
    instructions: list[str]  # What to test, as it reads back from the gate.


def _usage_error(message: str, hint: str) -> InvalidInputError:
    return InvalidInputError(error("usage", message, hint))


def gate_request(
    type_name: str, gate_id: str | None, items: Sequence[str], questions: Sequence[str], given_fields: Mapping[str, Any]
) -> GateRequest:
    gate_type = GATE_TYPES.get(type_name.replace("-", "_"))
    if gate_type is None:
        raise _usage_error(f"there is no gate type called {quoted(type_name)}", f"Choose {listed(GATE_TYPES)}.")
    if gate_id is None:
        gate_id = gate_type.default_id
    _check_id(gate_type, gate_id)

    fields = _checked_fields(gate_type, given_fields)
    if gate_type.items:
        _add_items(gate_type, gate_type.items, fields, items)
    elif items:
        raise _usage_error(f"{gate_type.name} gates have no items", "Leave --item out.")

    instructions = []
    if gate_type.has_instructions:
        instructions = read_instructions(instruction_lines(questions))
    elif questions:
        _question_list(gate_type, fields).extend({"question": question} for question in questions)
    fields = with_defaults(fields, load_schema(gate_type.schema)) | dict.fromkeys(gate_type.verdicts)
    return GateRequest(gate_type, gate_id, fields, instructions)


def _check_id(gate_type: GateType, gate_id: str | None) -> None:
    if not gate_type.id_pattern:
        if gate_id is not None:
            raise _usage_error(f"{gate_type.name} gates have no ID", "Leave --id out.")
    elif not gate_id:
        raise _usage_error("this gate needs an ID", gate_type.id_hint)
    elif not re.fullmatch(gate_type.id_pattern, gate_id):
        raise _usage_error(f"{quoted(gate_id)} is not a prompt's ID", gate_type.id_hint)


def _checked_fields(gate_type: GateType, given_fields: Mapping[str, Any]) -> Fields:
    # Going through JSON gives a deep copy in which tuples are lists and keys are text.
    fields: Fields = {"done": False, **json.loads(json.dumps(dict(given_fields)))}
    if gate_type.items:
        fields.setdefault(gate_type.items.field, {})
    raise_errors(
        error(violation.code, f"in the given fields, {violation.message}", violation.hint)
        for violation in violations(gate_type.schema, fields)
    )
    if fields["done"]:
        raise _usage_error("a gate cannot start as done", "Leave `done` for the person to set.")
    return fields


def _add_items(gate_type: GateType, items: Items, fields: Fields, names: Sequence[str]) -> None:
    section = fields[items.field]
    for name in names:
        section.setdefault(name, {})
    if items.are_required and not section:
        raise _usage_error(
            f"this {gate_type.name} gate needs its {items.field}", "Give each letter: --item A --item B."
        )
    for name, item in section.items():
        if not re.fullmatch(items.name_pattern, name):
            message = f"{quoted(name)} cannot name an item of this {gate_type.name} gate"
            raise _usage_error(message, f"Use one like {items.example}.")
        if items.rejectable_pattern and re.fullmatch(items.rejectable_pattern, name):
            item.setdefault("rejected", False)


def _question_list(gate_type: GateType, fields: Fields) -> list[Fields]:
    """The list in `fields` that the agent's questions are added to."""
    if gate_type.question_field:
        holder, key = fields, gate_type.question_field
    elif gate_type.items and gate_type.items.question_field:
        items = list(fields[gate_type.items.field].values())
        if len(items) != 1:
            message = f"it is unclear which {gate_type.items.label.lower()} the question is about"
            raise _usage_error(message, "Give the fields with --from.")
        holder, key = items[0], gate_type.items.question_field
    else:
        hint = "Use `feedback-hooks ask`, or an audit_questions or review_questions gate."
        raise _usage_error(f"{gate_type.name} gates have no questions", hint)
    questions: list[Fields] = holder.setdefault(key, [])
    return questions


def open_or_resume(project: Project, request: GateRequest, replace: bool) -> OpenedGate:
    store = gate_store(project, f"{gates_folder(project)}/{request.type.file_name(request.id)}")
    template = _template(store, request)
    with store.locked() as writer:
        source = Source(project)
        if stage_of(source, store) is GateStage.RECORDED:
            writer.delete(store.path)
            source = Source(project)
        stage = stage_of(source, store)
        is_late_answer = stage is GateStage.RESTORED and read_gate(source, store.path, with_log=False).done
        resumed = stage in (GateStage.OPEN, GateStage.RESTORED) and not replace and not is_late_answer
        # A gate that another tool wrote, or that git brought, has no ticket, and nobody has been told of it here.
        is_announced = resumed and store.ticket() is not None
        if resumed:
            _resume(source, store, writer, request)
        else:
            if stage is GateStage.CLOSED:
                finish_closing(source, store, writer)
            # The gate stays as it was read, so that a save since then is noticed. The other files are read anew.
            fresh_source = Source(project, {store.path: source.read(store.path)})
            _start_afresh(fresh_source, store, writer, template)
        token = store.ensure_ticket(writer).token
        is_answered = resumed and read_gate(source, store.path, with_log=False).done

    opened = OpenedGate(store.path, request.type.name, request.id, store.log_path, resumed, token)
    if not is_announced and not is_answered:
        opened.diagnostics += _announce(store, parse_gate(template).questions)
    if is_late_answer:
        message = "an answer to the previous gate came back after that was closed, and was not taken for this one"
        hint = f"It is in {store.in_plan(USER_INPUT)}."
        opened.diagnostics.append(warning("gate-replaced", message, hint, store.path))
    return opened


def _announce(store: GateStore, questions: Sequence[str]) -> list[Diagnostic]:
    """Notify the person, and return a warning for each notifier that failed."""
    name = store.name
    if store.project.repository:
        name = f"{store.tree}:{name}"
    message = f"Run `feedback-hooks answer {shell_word(name)}`, or edit {store.project.absolute(store.path)}"
    if questions:
        message = shorten("\n".join(questions), _QUESTION_CHARACTERS) + "\n" + message
    return notify(store.project, Notification("opened", store.title, message, store.id, store.type.name, store.path))


def _template(store: GateStore, request: GateRequest) -> TextFile:
    """The new gate's file. One that would not read back as it was asked is refused."""
    text = template_text(request.type, request.fields, request.instructions, time_now())
    data = text.encode(errors="replace")
    check_size(store.path, len(data), GATE_BYTES)
    template = TextFile(store.path, data)
    if not _is_as_requested(parse_gate(template), request):
        raise _usage_error("the given text cannot be written as YAML", "Pass valid UTF-8, within a gate's limits.")
    return template


def _is_as_requested(untouched: Gate, request: GateRequest) -> bool:
    if request.type.has_instructions and untouched.questions != request.instructions:
        return False
    return (untouched.data or {}) | dict.fromkeys(request.type.verdicts) == request.fields


def _resume(source: Source, store: GateStore, writer: Writer, request: GateRequest) -> None:
    file = source.text_file(store.path)
    blank = store.blank()
    untouched = parse_gate(TextFile(store.path, blank.data))
    gate = read_gate(source, store.path, with_log=False)
    if not _asks_the_same(request, gate, untouched, has_stamp_of_blank=opened_at(file) == opened_at(blank)):
        raise _already_open(gate, "this gate is already open, and asks something else")
    if store.log_path and source.read(store.log_path) is None:
        writer.write(_empty_log(source, store), source)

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
    files = {file.path: file for file in [*record, *_empty_log(source, store)]}  # Both may have the .gitignore.
    is_recorded = writer.write(list(files.values()), source)
    if not is_recorded or (old.exists and not source.still_stands(old.path)):
        raise EnvironmentFaultError(error("busy", f"someone is editing {store.path}", "Try again."))
    # The old answer goes before the new ticket comes, so that no crash can pair the two.
    writer.delete(store.path)
    writer.write([store.ticket_file(ticket), TextFile(blank_path(store.path), template.data), template])


def _empty_log(source: Source, store: GateStore) -> list[TextFile]:
    if store.log_path is None:
        return []
    return [*ignoring_logs(source, store), TextFile(store.log_path, f"{store.type.log_placeholder}\n".encode())]
