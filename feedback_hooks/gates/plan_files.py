"""What an answer adds to the front matter of plan.md and of the prompts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, raise_errors, warning
from feedback_hooks.formats.front_matter import FrontMatter
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.gates.ledger import Ledger, Ticket
from feedback_hooks.gates.reading import Gate
from feedback_hooks.repo.sources import Source

_SOLUTIONS = {"accepted": "accept", "rejected": "discard", "feature-flag": "feature-flag"}


def front_matter_files(
    source: Source, ledger: Ledger, ticket: Ticket, gate: Gate, context: str, changes_suggested: bool
) -> tuple[list[TextFile], list[Diagnostic]]:
    """The edited files, and a warning for each that had to be left. The ticket notes each list's length first."""
    files, warnings = [], []
    for name, key, value in _updates(gate, context, changes_suggested):
        path = ledger.in_plan(name)
        try:
            file = source.text_file(path)
            if not file.exists:
                continue
            raise_errors(file.problems())
            front = FrontMatter(file)
            if isinstance(value, str):
                files.append(front.with_value(key, value))
            elif front.count(key) <= ticket.records_before.setdefault(path, front.count(key)):
                files.append(front.with_item(key, value))
        except InvalidInputError as fault:
            cause = fault.diagnostics[0]
            hint = f"The answer is in user_input.md. Mend the front matter, and add `{key}` by hand."
            warnings.append(warning("front-matter", f"`{key}` was not recorded here: {cause.message}", hint, path))
            warnings[-1].line, warnings[-1].column = cause.line, cause.column
    return files, warnings


def _updates(gate: Gate, context: str, changes_suggested: bool) -> Iterator[tuple[str, str, str | dict[str, Any]]]:
    """The file, the key, and a value to set or a record to append."""
    data = gate.data or {}
    if "questions" in data:
        is_audit = gate.type == "audit_questions"
        record = {
            "review_context": context,
            "decision": "needs_clarification" if is_audit else "needs_changes",
            "total_questions": len(data["questions"]),
            "were_changes_suggested": changes_suggested or bool(data.get("suggested_changes", "").strip()),
        }
        name = "plan.md" if gate.id in (None, "full") else f"prompts/{gate.id}.md"
        yield name, "audits" if is_audit else "reviews", record
    if data.get("test_passed") and not data["user_required_changes"].strip():
        yield f"prompts/{gate.id}.md", "status", "tested"
    for letter, variant in data.get("variants", {}).items():
        # The person may have typed any key, and this one becomes part of a path.
        if variant["decision"] and re.fullmatch("[A-Za-z]", letter):
            yield f"prompts/{gate.id}_{letter.upper()}.md", "variant_solution", _SOLUTIONS[variant["decision"]]
