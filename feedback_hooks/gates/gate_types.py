"""The seven types of gate. Everything that differs from one type to another is in its record here."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import listed
from feedback_hooks.gates import answer_checks, plan_updates

PROMPT_ID = r"[0-9]{1,9}(?:_[A-Z])?"
_PROMPT_ID_HINT = "Give a prompt's number: --id 3, or --id 3_A for a variant."


class Items(NamedTuple):
    """The things that a gate asks about one by one, such as a plan's prompts."""

    field: str  # It maps each item's name to that item's own fields.
    label: str
    name_pattern: str
    example: str
    are_required: bool = False
    question_field: str = ""  # Where an item keeps its questions, if it can have any.
    rejectable_pattern: str = ""  # Items whose names match start with a `rejected` flag.


class GateType(NamedTuple):
    name: str
    stem: str  # The file's name, without its ID and `.yaml`.
    title: str  # For notifications and lists. It may hold {id}.
    introduction: str  # The template's first comment. See comments.py before rewording one.
    id_pattern: str = ""  # Empty if the type has no ID.
    id_hint: str = _PROMPT_ID_HINT
    default_id: str | None = None
    log_placeholder: str = ""  # Empty if the type has no log.
    items: Items | None = None
    question_field: str = ""
    has_instructions: bool = False  # Its questions say what to do, and have no answer of their own.
    check_answer: Callable[[Mapping[str, Any]], Iterator[answer_checks.AnswerProblem]] | None = None
    update_plan: Callable[[plan_updates.ClosedAnswer], Iterator[plan_updates.PlanUpdate]] | None = None

    @property
    def schema(self) -> str:
        return "gate-" + self.name.replace("_", "-")

    @property
    def has_log(self) -> bool:
        return bool(self.log_placeholder)

    def file_name(self, gate_id: str | None) -> str:
        if gate_id:
            return f"{gate_id}_{self.stem}.yaml"
        return f"{self.stem}.yaml"


_ALL_TYPES = (
    GateType(
        name="findings",
        stem="findings_gate",
        title="Findings are ready for your review",
        introduction="# The agent has found these approaches, and waits for your review.",
        items=Items(
            field="approach_feedback",
            label="Approach",
            name_pattern=rf"\w[\w -]{{0,99}}_{PROMPT_ID}",
            example="storage_1 or ui_2_A",
            question_field="question_answers",
            rejectable_pattern=r".*_[A-Z]",
        ),
        check_answer=answer_checks.check_findings,
    ),
    GateType(
        name="plan",
        stem="plan_gate",
        title="A plan is ready for your review",
        introduction="# The agent has written a plan, and waits for your review.",
        items=Items(field="prompt_feedback", label="Prompt", name_pattern=PROMPT_ID, example="3 or 3_A"),
    ),
    GateType(
        name="testing",
        stem="testing",
        title="Prompt {id} is ready for you to test",
        introduction=(
            "# The agent waits for you to test its work. Paste any output into the _logs.md file beside this one."
        ),
        id_pattern=PROMPT_ID,
        log_placeholder="<!-- Paste test logs here -->",
        has_instructions=True,
        check_answer=answer_checks.check_test_result,
        update_plan=plan_updates.mark_tested,
    ),
    GateType(
        name="variants",
        stem="variants",
        title="Choose between the variants of prompt {id}",
        introduction="# The agent has built several variants, and waits for you to choose.",
        id_pattern=r"[0-9]{1,9}",
        id_hint="Give a prompt's number: --id 3.",
        items=Items(field="variants", label="Variant", name_pattern="[A-Z]", example="A", are_required=True),
        check_answer=answer_checks.check_variants,
        update_plan=plan_updates.record_decisions,
    ),
    GateType(
        name="logging",
        stem="logging",
        title="Prompt {id} needs debug logs from you",
        introduction=(
            "# The agent added logging. Run the program, and paste its output into the _logs.md file beside this."
        ),
        id_pattern=PROMPT_ID,
        log_placeholder="<!-- Paste debug logs here -->",
    ),
    GateType(
        name="audit_questions",
        stem="audit_questions",
        title="The plan's audit has questions for you",
        introduction="# An audit of the plan raised these questions. The agent waits for your answers.",
        question_field="questions",
        check_answer=answer_checks.check_questions,
        update_plan=plan_updates.record_audit,
    ),
    GateType(
        name="review_questions",
        stem="review_questions",
        title="A review ({id}) has questions for you",
        introduction="# A review of the work raised these questions. The agent waits for your answers.",
        id_pattern=f"{PROMPT_ID}|full",
        default_id="full",
        question_field="questions",
        check_answer=answer_checks.check_questions,
        update_plan=plan_updates.record_review,
    ),
)
GATE_TYPES = {gate_type.name: gate_type for gate_type in _ALL_TYPES}


def identify(path: str) -> tuple[GateType, str | None] | None:
    """The type and the ID that a file's name gives, or None if it is not a gate's name."""
    name = posixpath.basename(path)
    for gate_type in _ALL_TYPES:
        if gate_type.id_pattern:
            gate_id = name.removesuffix(f"_{gate_type.stem}.yaml")
            if gate_id != name and re.fullmatch(gate_type.id_pattern, gate_id):
                return gate_type, gate_id
        elif name == gate_type.file_name(None):
            return gate_type, None
    return None


def names_hint() -> str:
    names = []
    for gate_type in GATE_TYPES.values():
        if gate_type.id_pattern:
            names.append(gate_type.file_name("ID"))
        else:
            names.append(gate_type.file_name(None))
    return f"A gate is called {listed(names)}, with an ID such as 3 or 3_A."


def require_gate_name(path: str) -> tuple[GateType, str | None]:
    """The type and the ID that the file's name gives."""
    identity = identify(path)
    if identity is None:
        raise InvalidInputError(error("gate-name", "this is not the name of a gate", names_hint(), path))
    return identity
