"""Recording an answer in the front matter of plan.md and of the prompts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import WARNING, Diagnostic, InvalidInputError, raise_errors
from feedback_hooks.formats.front_matter import read_front_matter
from feedback_hooks.formats.masking import Masker
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.gates.gate_types import Fields
from feedback_hooks.gates.store import GateStore, Ticket
from feedback_hooks.repo.sources import Source

_SOLUTION_BY_DECISION = {"accepted": "accept", "rejected": "discard", "feature-flag": "feature-flag"}


class ReviewNote(NamedTuple):
    """What the agent adds to the plan's record of an audit or a review."""

    context: str
    changes_suggested: bool


class PlanUpdate(NamedTuple):
    path: str  # From the plan's folder.
    key: str
    value: str | dict[str, object]  # Text replaces the key's value. A record is appended to its list.


class PlanEdits(NamedTuple):
    files: list[TextFile]
    warnings: list[Diagnostic]  # One for each file that had to be left as it was.
    # The length of each list before this gate's record. The ticket keeps it, so that a rerun appends only once.
    records_before: dict[str, int]


def plan_edits(source: Source, store: GateStore, ticket: Ticket, answer: Fields, note: ReviewNote) -> PlanEdits:
    edits = PlanEdits([], [], dict(ticket.records_before))
    for update in _updates(store, answer, note):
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


def _updates(store: GateStore, answer: Fields, note: ReviewNote) -> Iterator[PlanUpdate]:
    prompt = f"prompts/{store.id}.md"
    match store.type.name:
        case "testing" if answer["test_passed"] and not answer["user_required_changes"].strip():
            yield PlanUpdate(prompt, "status", "tested")
        case "variants":
            for letter, variant in answer["variants"].items():
                # The person may have typed any key, and this one becomes part of a path.
                if variant["decision"] and re.fullmatch("[A-Za-z]", letter):
                    solution = _SOLUTION_BY_DECISION[variant["decision"]]
                    yield PlanUpdate(f"prompts/{store.id}_{letter.upper()}.md", "variant_solution", solution)
        case "audit_questions":
            yield PlanUpdate("plan.md", "audits", _question_record(store, answer, note, "needs_clarification"))
        case "review_questions":
            path = "plan.md" if store.id == "full" else prompt
            yield PlanUpdate(path, "reviews", _question_record(store, answer, note, "needs_changes"))


def _question_record(store: GateStore, answer: Fields, note: ReviewNote, decision: str) -> dict[str, object]:
    suggestions = answer.get("suggested_changes", "").strip()
    return {
        "review_context": Masker(store.project.root).text(note.context),
        "decision": decision,
        "total_questions": len(answer["questions"]),
        "were_changes_suggested": note.changes_suggested or bool(suggestions),
    }


def _not_recorded(path: str, key: str, cause: Diagnostic) -> Diagnostic:
    message = f"`{key}` was not recorded here: {cause.message}"
    hint = f"The answer is in user_input.md. Mend the front matter, and add `{key}` by hand."
    return Diagnostic(WARNING, "front-matter", path, cause.line, cause.column, message, hint)
