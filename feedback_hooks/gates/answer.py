"""Writing a person's answer into a gate, field by field, so that they need not edit its YAML."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import EnvironmentFaultError, InvalidInputError, error, errors_in
from feedback_hooks.formats.masking import Masker
from feedback_hooks.formats.schema import KeyPath, load_schema
from feedback_hooks.formats.textfile import GATE_BYTES, UTF8, TextFile
from feedback_hooks.formats.wording import listed, quoted, with_suggestion
from feedback_hooks.formats.yaml_tree import parse_yaml
from feedback_hooks.gates.gate_types import Fields, GateType, Rules, member_rules, takes_flag, what_is_asked
from feedback_hooks.gates.parse import parse_gate, read_gate
from feedback_hooks.gates.store import Gate, GateStore, digest
from feedback_hooks.gates.template import (
    GateComments,
    bare_text,
    classify_comments,
    in_written_order,
    is_for_a_tool,
    opened_at,
    template_text,
)
from feedback_hooks.gates.user_input import USER_INPUT, answer_lines, ignoring_logs, labelled_lines, record_files
from feedback_hooks.gates.values import choice_meant, flag_meant
from feedback_hooks.repo.inputs import check_size
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import Writer

Value = str | bool | None
LOGS = "logs"
DONE = "done"
_KEYS_IN_A_HINT = 12


class FormField(NamedTuple):
    path: KeyPath
    label: str
    rules: Rules
    value: Value

    @property
    def key(self) -> str:
        """What `--set` calls it, such as `variants.A.decision`. Questions count from 1, as in diagnostics."""
        parts = [str(part + 1) if isinstance(part, int) else part for part in self.path]
        return ".".join(parts)

    @property
    def is_flag(self) -> bool:
        return takes_flag(self.rules)

    @property
    def choices(self) -> list[str]:
        return [choice for choice in self.rules.get("enum", []) if choice is not None]


def form_fields(gate_type: GateType, data: Fields) -> list[FormField]:
    """The fields in the file's order, with the log before `thoughts` and `done`."""
    schema = load_schema(gate_type.schema)
    fields = []
    for name in in_written_order(data):
        if name == "thoughts" and gate_type.has_log:
            fields.append(FormField((LOGS,), "Paste any output for the log.", {"type": "string"}, ""))
        rules = member_rules(schema, name)
        if gate_type.items and name == gate_type.items.field:
            for item_name, item in data[name].items():
                subject = f"{gate_type.items.label} {item_name}: "
                fields += _fields_in(item, member_rules(rules, item_name), (name, item_name), subject)
        else:
            fields += _fields_in(data[name], rules, (name,), "")
    return fields


def checked_values(fields: list[FormField], given: Mapping[str, Value]) -> dict[KeyPath, Value]:
    """The given values by their fields' paths, each as the type that its field takes."""
    values = {}
    for key, value in given.items():
        field = _field_called(fields, key)
        if field.path in values:
            raise InvalidInputError(error("repeated-key", f"`{field.key}` is given twice", "Keep one of the two."))
        values[field.path] = _converted(field, value)
    return values


def keys_hint(fields: list[FormField]) -> str:
    keys = [field.key for field in fields]
    if len(keys) > _KEYS_IN_A_HINT:
        keys = [*keys[:_KEYS_IN_A_HINT], f"{len(keys) - _KEYS_IN_A_HINT} more"]
    return f"This gate's keys are {listed(keys, 'and')}."


def _fields_in(value: Any, rules: Rules, path: KeyPath, subject: str) -> Iterator[FormField]:
    if isinstance(value, list):
        for index, asked in enumerate(value):
            answer_rules = member_rules(rules["items"], "answer")
            yield FormField((*path, index, "answer"), subject + asked["question"], answer_rules, asked["answer"])
    elif isinstance(value, dict):
        for name, member in rules["properties"].items():
            if name in value:
                yield from _fields_in(value[name], member, (*path, name), subject)
            elif takes_flag(member):  # An optional flag, which is off until it is set.
                yield from _fields_in(False, member, (*path, name), subject)
    else:
        # A description may go on to say how to write the value in YAML.
        label = rules["description"].partition(" Write ")[0]
        yield FormField(path, subject + label, rules, value)


def _field_called(fields: list[FormField], key: str) -> FormField:
    """The field with this key or, failing that, the only one whose key ends so."""
    matches = [field for field in fields if field.key == key]
    if not matches:
        matches = [field for field in fields if field.key.endswith(f".{key}")]
    if len(matches) == 1:
        return matches[0]
    if matches:
        hint = f"Name one, such as `{matches[0].key}`."
        raise InvalidInputError(error("unknown-key", f"{len(matches)} fields are called {quoted(key)}", hint))
    hint = with_suggestion(keys_hint(fields), key, [field.key for field in fields], "`")
    raise InvalidInputError(error("unknown-key", f"unknown key {quoted(key)}", hint))


def _converted(field: FormField, value: Value) -> Value:
    if field.is_flag:
        flag = flag_meant(str(value))
        if flag is None:
            raise _bad_value(field, value, "Write true or false.")
        return flag
    if field.choices:
        if value is None:
            return None
        choice = choice_meant(str(value))
        if choice not in field.choices:
            raise _bad_value(field, value, f"Write {listed(field.choices)}.")
        return choice
    if not isinstance(value, str):
        raise _bad_value(field, value, "Give text.")
    if re.search("[\ud800-\udfff]", value):  # It is what Python makes of an argument that is not UTF-8.
        raise _bad_value(field, value, "Pass the text as UTF-8.")
    return value


def _bad_value(field: FormField, value: Value, hint: str) -> InvalidInputError:
    return InvalidInputError(error("bad-value", f"`{field.key}` cannot be {quoted(str(value))}", hint))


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


def draft_answer(form: GateForm, given: Mapping[str, Value]) -> Draft:
    """The gate with the given values in it, and done unless they say otherwise. It may still have diagnostics."""
    values = checked_values(form.fields, given)
    masker = Masker(form.store.project.root)
    log = masker.text(str(values.pop((LOGS,), "")))
    data = deepcopy(form.data) | {DONE: True}
    for path, value in values.items():
        if isinstance(value, str):  # It may be pasted output. Its paths stay, since the agent may need them.
            value = masker.without_secrets(value)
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


def read_form(source: Source, store: GateStore) -> GateForm:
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
        latest = read_form(source, form.store)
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
        lines += labelled_lines("Log", draft.log)
    writer.write(record_files(source, store, f"{digest(draft.file.data)} late", "answered too late", lines))
    message = "the gate was closed or changed while you answered, so the agent does not have your answer"
    hint = f"It is kept in {store.in_plan(USER_INPUT)}. See `feedback-hooks gate list`."
    return InvalidInputError(error("gate-replaced", message, hint, store.path))


def _log_files(source: Source, store: GateStore, addition: str) -> list[TextFile]:
    if store.log_path is None or not addition.strip():
        return []
    log = source.text_file(store.log_path)
    end = len(log.lines)
    return [*ignoring_logs(source, store), log.edited([(end, end, addition.rstrip("\r\n") + log.newline)])]
