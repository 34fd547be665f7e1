"""Writing a person's answer into a gate, so that they need not edit its YAML."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from feedback_hooks.formats.decoding import UTF8
from feedback_hooks.formats.diagnostics import EnvironmentFaultError, InvalidInputError, error, errors_in
from feedback_hooks.formats.limits import GATE_BYTES
from feedback_hooks.formats.schema import KeyPath
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.yaml_tree import parse_yaml
from feedback_hooks.gates.comments import GateComments, classify_comments, is_for_a_tool
from feedback_hooks.gates.fields import Fields, what_is_asked
from feedback_hooks.gates.form import DONE, LOGS, FormField, Value, checked_values, form_fields
from feedback_hooks.gates.model import Gate
from feedback_hooks.gates.parse import parse_gate, read_gate
from feedback_hooks.gates.stamp import opened_at
from feedback_hooks.gates.store import GateStore, digest, gate_store
from feedback_hooks.gates.template import bare_text, template_text
from feedback_hooks.gates.trees import GateLocation
from feedback_hooks.gates.user_input import USER_INPUT, answer_lines, record_files, text_lines
from feedback_hooks.repo.inputs import check_size
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import Writer


class GateForm(NamedTuple):
    """A valid gate, as it stood when the person began to answer."""

    store: GateStore
    file: TextFile
    data: Fields
    comments: GateComments
    fields: list[FormField]


class Draft(NamedTuple):
    """An answer that is ready to be written."""

    gate: Gate
    file: TextFile
    log: str  # To add to the gate's log.


def read_form(location: GateLocation) -> GateForm:
    return _read_form(Source(location.project), gate_store(location.project, location.path))


def draft_answer(form: GateForm, given: Mapping[str, Value]) -> Draft:
    """The gate with the given values in it, and done unless they say otherwise. It may still have diagnostics."""
    values = checked_values(form.fields, given)
    log = str(values.pop((LOGS,), ""))
    data = deepcopy(form.data) | {DONE: True}
    for path, value in values.items():
        _set_value(data, path, value)

    text = _rewritten(form, data).replace("\n", form.file.newline)
    if form.file.encoding == UTF8:
        file = form.file.with_text(text)
    else:  # Any other encoding draws a warning.
        file = TextFile(form.file.path, text.encode())
    check_size(file.path, len(file.data or b""), GATE_BYTES)
    return Draft(parse_gate(file), file, log)


def write_answer(form: GateForm, given: Mapping[str, Value]) -> Gate:
    """Write the answer, and return the gate. What an editor has saved since the form was read is kept too."""
    store = form.store
    draft = _valid_draft(form, given)
    with store.locked() as writer:
        source = Source(store.project)
        if source.read(store.path) != form.file.data:
            latest = _same_opening(source, form)
            if latest is None:
                raise _record_late_answer(source, store, writer, draft)
            draft = _valid_draft(latest, given)
        # The gate comes last, since the agent goes on as soon as it is done.
        if not writer.write([*_log_files(source, store, draft.log), draft.file], source):
            raise EnvironmentFaultError(error("busy", f"someone is editing {store.path}", "Try again."))
        return read_gate(Source(store.project), store.path)


def _read_form(source: Source, store: GateStore) -> GateForm:
    gate = read_gate(source, store.path, with_log=False)
    if gate.data is None:
        message = "this gate has errors, so what was typed in it cannot be kept"
        hint = f"Mend them in {store.project.absolute(store.path)}, and answer again."
        raise InvalidInputError(error("gate-open", message, hint), *errors_in(gate.diagnostics))
    file = source.text_file(store.path)
    comments = classify_comments(parse_yaml(file), store.blank().bare_lines)
    return GateForm(store, file, gate.data, comments, form_fields(store.type, gate.data))


def _set_value(data: Fields, path: KeyPath, value: Value) -> None:
    holder: Any = data
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value


def _rewritten(form: GateForm, data: Fields) -> str:
    """The gate's new text, with every comment's words kept."""
    comments = [comment.text for comment in form.comments.own]
    if not form.comments.is_our_template:  # Nothing tells the other tool's comments from the person's.
        return bare_text(data, comments)

    # In our template a comment draws a warning, so the person's words move to where the agent reads them.
    words = [comment.lstrip("# ") for comment in comments if not is_for_a_tool(comment)]
    data = data | {"thoughts": "\n".join(filter(None, [data["thoughts"], *words]))}
    heading = "".join(f"{comment}\n" for comment in comments if is_for_a_tool(comment))
    return heading + template_text(form.store.type, data, form.comments.instructions, opened_at(form.file))


def _valid_draft(form: GateForm, given: Mapping[str, Value]) -> Draft:
    draft = draft_answer(form, given)
    problems = errors_in(draft.gate.diagnostics)
    if problems:  # Their lines are those of a file that is never written.
        raise InvalidInputError(*(error(problem.code, problem.message, problem.hint) for problem in problems))
    return draft


def _same_opening(source: Source, form: GateForm) -> GateForm | None:
    """The form as the gate now stands, or None if it has been closed, replaced or broken."""
    try:
        latest = _read_form(source, form.store)
    except InvalidInputError:
        return None
    asks_the_same = what_is_asked(form.store.type, latest.data) == what_is_asked(form.store.type, form.data)
    if asks_the_same and opened_at(latest.file) == opened_at(form.file):
        return latest
    return None


def _record_late_answer(source: Source, store: GateStore, writer: Writer, draft: Draft) -> InvalidInputError:
    """Save an answer whose gate has gone to user_input.md, and return the error to raise."""
    lines = answer_lines(draft.gate)
    if draft.log.strip():
        lines += text_lines("Log", draft.log)
    writer.write(record_files(source, store, f"{digest(draft.file.data)} late", "answered too late", lines))
    message = "the gate was closed or changed while you answered, so the agent does not have your answer"
    hint = f"It is kept in {store.in_plan(USER_INPUT)}. See `feedback-hooks gate list`."
    return InvalidInputError(error("gate-replaced", message, hint, store.path))


def _log_files(source: Source, store: GateStore, addition: str) -> list[TextFile]:
    if store.log_path is None or not addition.strip():
        return []
    log = source.text_file(store.log_path)
    end = len(log.lines)
    return [log.edited([(end, end, addition.rstrip("\r\n") + log.newline)])]
