"""answer: a person fills in a gate, with flags or at prompts."""

from collections.abc import Mapping, Sequence

from feedback_hooks.api.gates import open_form
from feedback_hooks.commands.parser import Parser
from feedback_hooks.commands.typed_text import read_piped_text
from feedback_hooks.formats.diagnostics import CLEAR, InvalidInputError, error
from feedback_hooks.formats.textfile import MARKDOWN_BYTES
from feedback_hooks.formats.wording import quoted
from feedback_hooks.gates.answer import GateForm, Value, keys_hint, write_answer
from feedback_hooks.output.printing import Call, Outcome
from feedback_hooks.repo import inputs


def define_answer(parser: Parser) -> None:
    parser.add_argument("name", metavar="[TREE:]NAME", help="the gate's path, or its stem, such as 3_testing")
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        dest="settings",
        help="such as test_passed=false or questions.1.answer=Yes; a VALUE of - reads stdin; may be repeated",
    )
    parser.set_handler(run_answer)


def run_answer(call: Call, name: str, settings: Sequence[str] = ()) -> Outcome:
    form = open_form(name, call.repo_root)
    gate = write_answer(form, _values(form, settings))

    shown_name = form.store.name
    if form.store.project.root != call.project.root:
        shown_name += f" in {form.store.tree}"
    if gate.done:
        line = f"Answered {shown_name}."
    else:
        line = f"Saved {shown_name}. It is not done, so the agent still waits."
    return Outcome(CLEAR, [line], gate.as_json() | {"tree": form.store.tree}, gate.diagnostics)


def _values(form: GateForm, settings: Sequence[str]) -> Mapping[str, Value]:
    if settings:
        return _values_from_flags(form, settings)
    if not inputs.stdin_is_terminal():
        hint = f"Run it in a terminal, or give --set KEY=VALUE. {keys_hint(form.fields)}"
        raise InvalidInputError(error("usage", "there is no terminal to ask in, and no --set", hint))
    from feedback_hooks.commands.answer_prompts import ask_for_values  # It loads questionary.

    return ask_for_values(form)


def _values_from_flags(form: GateForm, settings: Sequence[str]) -> dict[str, str]:
    values = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InvalidInputError(error("usage", f"{quoted(setting)} is not KEY=VALUE", keys_hint(form.fields)))
        if key in values:
            raise InvalidInputError(error("repeated-key", f"{quoted(key)} is given twice", "Keep one of the two."))
        values[key] = value

    from_stdin = [key for key, value in values.items() if value == "-"]
    if len(from_stdin) > 1:
        raise InvalidInputError(error("usage", "only one value can come from stdin", "Give the others in full."))
    if from_stdin:
        values[from_stdin[0]] = read_piped_text(MARKDOWN_BYTES).replace("\r\n", "\n").strip("\n")
    return values
