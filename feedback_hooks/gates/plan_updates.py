"""What each type of answer adds to the front matter of plan.md and of the prompts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

_SOLUTION_BY_DECISION = {"accepted": "accept", "rejected": "discard", "feature-flag": "feature-flag"}


class ClosedAnswer(NamedTuple):
    """A gate's answer, with what the agent added when it closed the gate."""

    gate_id: str | None
    fields: Mapping[str, Any]
    context: str
    changes_suggested: bool


class PlanUpdate(NamedTuple):
    path: str  # From the plan's folder.
    key: str
    value: str | dict[str, object]  # Text replaces the key's value. A record is appended to its list.


def mark_tested(answer: ClosedAnswer) -> Iterator[PlanUpdate]:
    if answer.fields["test_passed"] and not answer.fields["user_required_changes"].strip():
        yield PlanUpdate(f"prompts/{answer.gate_id}.md", "status", "tested")


def record_decisions(answer: ClosedAnswer) -> Iterator[PlanUpdate]:
    for letter, variant in answer.fields["variants"].items():
        # The person may have typed any key, and this one becomes part of a path.
        if variant["decision"] and re.fullmatch("[A-Za-z]", letter):
            path = f"prompts/{answer.gate_id}_{letter.upper()}.md"
            yield PlanUpdate(path, "variant_solution", _SOLUTION_BY_DECISION[variant["decision"]])


def record_audit(answer: ClosedAnswer) -> Iterator[PlanUpdate]:
    yield PlanUpdate("plan.md", "audits", _question_record(answer, "needs_clarification"))


def record_review(answer: ClosedAnswer) -> Iterator[PlanUpdate]:
    if answer.gate_id == "full":
        path = "plan.md"
    else:
        path = f"prompts/{answer.gate_id}.md"
    yield PlanUpdate(path, "reviews", _question_record(answer, "needs_changes"))


def _question_record(answer: ClosedAnswer, decision: str) -> dict[str, object]:
    suggestions = answer.fields.get("suggested_changes", "").strip()
    return {
        "review_context": answer.context,
        "decision": decision,
        "total_questions": len(answer.fields["questions"]),
        "were_changes_suggested": answer.changes_suggested or bool(suggestions),
    }
