"""What the person is told of a gate. Each function returns a warning for every notifier that failed."""

from __future__ import annotations

from collections.abc import Sequence

from feedback_hooks.formats.diagnostics import Diagnostic, errors_in
from feedback_hooks.formats.wording import counted, shorten
from feedback_hooks.gates.store import Gate, GateStore
from feedback_hooks.repo.notifier import Notification, notify
from feedback_hooks.repo.shell_command import shell_word
from feedback_hooks.repo.trees import this_tree

_QUESTION_CHARACTERS = 500  # It leaves room in the message for where to answer.
_PROBLEMS_SHOWN = 3


def announce(store: GateStore, questions: Sequence[str]) -> list[Diagnostic]:
    title = store.type.title.format(id=store.id)
    name = store.file_name.removesuffix(".yaml")
    if store.project.repository:
        name = f"{this_tree(store.project).name}:{name}"
    message = f"Run `feedback-hooks answer {shell_word(name)}`, or edit {store.project.absolute(store.path)}"
    if questions:
        message = shorten("\n".join(questions), _QUESTION_CHARACTERS) + "\n" + message
    return notify(store.project, Notification("opened", title, message, store.id, store.type.name, store.path))


def report_problems(store: GateStore, gate: Gate) -> list[Diagnostic]:
    errors = errors_in(gate.diagnostics)
    if errors:
        event, title = "invalid", f"{store.file_name} has {counted(len(errors), 'error')}"
    else:
        event, title = "warning", f"{store.file_name} has {counted(len(gate.diagnostics), 'warning')}"

    shown = (errors or gate.diagnostics)[:_PROBLEMS_SHOWN]
    if gate.done:  # It is too late for the hints.
        lines = [f"Line {problem.line}: {problem.message}." for problem in shown]
        lines.append("The agent has your answer as it stands. To correct it, run `feedback-hooks say`.")
    else:
        lines = [f"Line {problem.line}: {problem.message}. {problem.hint}" for problem in shown]
    notification = Notification(event, title, "\n".join(lines), store.id, store.type.name, store.path, gate.diagnostics)
    return notify(store.project, notification)
