"""Checks on a finished answer that is well formed, but may not be what the person meant to hand in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

_VARIANT_OF_AN_APPROACH = r"(.*_[0-9]{1,9})_[A-Z]"


class AnswerProblem(NamedTuple):
    code: str
    path: tuple[str | int, ...]  # The keys that lead to the field at fault.
    message: str
    hint: str
    is_error: bool = False


def check_questions(fields: Mapping[str, Any]) -> Iterator[AnswerProblem]:
    yield from _unanswered(fields["questions"], ("questions",))


def check_test_result(fields: Mapping[str, Any]) -> Iterator[AnswerProblem]:
    changes = fields["user_required_changes"].strip()
    if fields["test_passed"]:
        if changes:
            message = "the test passed, yet changes are required"
            hint = "If the changes are needed first, set `test_passed` to false."
            yield AnswerProblem("pass-with-changes", ("test_passed",), message, hint)
    elif not changes and not fields["thoughts"].strip():
        hint = "Say in `user_required_changes` what went wrong."
        yield AnswerProblem("unexplained-failure", ("test_passed",), "the test failed, but nothing says why", hint)


def check_variants(fields: Mapping[str, Any]) -> Iterator[AnswerProblem]:
    decisions = {letter: variant["decision"] for letter, variant in fields["variants"].items()}
    for letter, decision in decisions.items():
        if decision is None:
            message = f"the gate is done, but variant {letter[:40]} is undecided"
            hint = "Write accepted, rejected or feature-flag."
            yield AnswerProblem("undecided", ("variants", letter, "decision"), message, hint)
    if set(decisions.values()) == {"rejected"}:
        hint = "Accept one, or say what to try instead."
        yield AnswerProblem("all-rejected", ("variants",), "every variant is rejected", hint)


def check_findings(fields: Mapping[str, Any]) -> Iterator[AnswerProblem]:
    approaches = fields["approach_feedback"]
    variants_by_approach: dict[str, list[str]] = {}
    for name, approach in approaches.items():
        if not approach.get("rejected"):
            path = ("approach_feedback", name, "question_answers")
            yield from _unanswered(approach.get("question_answers", []), path)
        variant = re.fullmatch(_VARIANT_OF_AN_APPROACH, name, re.DOTALL)
        if variant:
            variants_by_approach.setdefault(variant[1], []).append(name)

    for approach_name, names in variants_by_approach.items():
        if all(approaches[name].get("rejected") for name in names):
            path = ("approach_feedback", names[-1], "rejected")
            message = f"every variant of {approach_name[:60]} is rejected"
            hint = "Keep one, and say under `user_required_changes` what must change in it."
            yield AnswerProblem("all-rejected", path, message, hint, is_error=True)


def _unanswered(questions: list[dict[str, str]], path: tuple[str, ...]) -> Iterator[AnswerProblem]:
    for index, question in enumerate(questions):
        if not question["answer"].strip():
            message = f"the gate is done, but question {index + 1} has no answer"
            hint = "Answer it, or say that you do not know."
            yield AnswerProblem("unanswered", (*path, index, "answer"), message, hint)
