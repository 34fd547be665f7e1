"""Asking a person for a gate's answer, field by field. Nothing is written here."""

from feedback_hooks.commands.prompts import ask_choice, ask_line
from feedback_hooks.formats.diagnostics import errors_in
from feedback_hooks.formats.wording import printable
from feedback_hooks.gates.answer import DONE, FormField, GateForm, Value, draft_answer
from feedback_hooks.output.printing import tell

_YES = "yes"
_NO = "no"
_SEND = "Send it as it is"
_CHANGE = "Change my answers"


def ask_for_values(form: GateForm) -> dict[str, Value]:
    """The values that the person changed, by key."""
    tell(f"{form.store.title}. Ctrl-C changes nothing.")
    for instruction in form.comments.instructions:
        tell(f"To test: {instruction}")

    fields = [field for field in form.fields if field.key != DONE]
    answers = {field.key: field.value for field in fields}
    while True:
        for field in fields:
            answers[field.key] = _ask(field, answers[field.key])
        changed = {field.key: answers[field.key] for field in fields if answers[field.key] != field.value}
        if _is_ready_to_send(form, changed):
            return changed


def _ask(field: FormField, current: Value) -> Value:
    label = printable(field.label)
    if field.is_flag:
        default = _NO if current is False else _YES
        return ask_choice(label, [_YES, _NO], default) == _YES
    if field.choices:
        return ask_choice(label, field.choices, str(current or field.choices[0]))
    return ask_line(label.removesuffix("."), str(current))


def _is_ready_to_send(form: GateForm, values: dict[str, Value]) -> bool:
    """An answer with an error is asked for again. With a warning, the person decides."""
    problems = draft_answer(form, values).gate.diagnostics
    for problem in problems:
        tell(f"{problem.severity}: {problem.message}. {problem.hint}")
    if errors_in(problems):
        return False
    return not problems or ask_choice("What now?", [_SEND, _CHANGE]) == _SEND
