"""Applying an answer's updates to the front matter of plan.md and of the prompts."""

from __future__ import annotations

from typing import NamedTuple

from feedback_hooks.formats.diagnostics import WARNING, Diagnostic, InvalidInputError, raise_errors
from feedback_hooks.formats.front_matter import read_front_matter
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.gates.plan_updates import ClosedAnswer
from feedback_hooks.gates.store import GateStore, Ticket
from feedback_hooks.repo.sources import Source


class PlanEdits(NamedTuple):
    files: list[TextFile]
    warnings: list[Diagnostic]  # One for each file that had to be left as it was.
    # The length of each list before this gate's record. The ticket keeps it, so that a rerun appends only once.
    records_before: dict[str, int]


def plan_edits(source: Source, store: GateStore, ticket: Ticket, answer: ClosedAnswer) -> PlanEdits:
    edits = PlanEdits([], [], dict(ticket.records_before))
    if store.type.update_plan is None:
        return edits
    for update in store.type.update_plan(answer):
        path = store.in_plan(update.path)
        try:
            file = source.text_file(path)
            if not file.exists:
                continue
            raise_errors(file.problems())
            front_matter = read_front_matter(file)
            if isinstance(update.value, str):
                edits.files.append(front_matter.with_value(update.key, update.value))
            else:
                length = front_matter.length_of(update.key)
                if length <= edits.records_before.setdefault(path, length):
                    edits.files.append(front_matter.with_item(update.key, update.value))
        except InvalidInputError as refusal:
            edits.warnings.append(_not_recorded(path, update.key, refusal.diagnostics[0]))
    return edits


def _not_recorded(path: str, key: str, cause: Diagnostic) -> Diagnostic:
    message = f"`{key}` was not recorded here: {cause.message}"
    hint = f"The answer is in user_input.md. Mend the front matter, and add `{key}` by hand."
    return Diagnostic(WARNING, "front-matter", path, cause.line, cause.column, message, hint)
