"""The seven types of gate: each one's record, the checks on its answer, and its fields as its schema gives them."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.schema import KeyPath, load_schema
from feedback_hooks.formats.wording import listed

Fields = dict[str, Any]
Rules = Mapping[str, Any]  # The part of a schema that describes one value.

_VARIANT_OF_AN_APPROACH = r"(.*_[0-9]{1,9})_[A-Z]"


class AnswerProblem(NamedTuple):
    code: str
    path: KeyPath  # The keys that lead to the field at fault.
    message: str
    hint: str
    is_error: bool = False


def check_questions(fields: Fields) -> Iterator[AnswerProblem]:
    return _unanswered(fields["questions"], ("questions",))


def check_test_result(fields: Fields) -> Iterator[AnswerProblem]:
    changes = fields["user_required_changes"].strip()
    if fields["test_passed"] is None:
        message = "the gate is done, but `test_passed` does not say whether the test passed"
        yield AnswerProblem("bad-value", ("test_passed",), message, "Set it to true or false.", is_error=True)
    elif fields["test_passed"]:
        if changes:
            message = "the test passed, yet changes are required"
            hint = "If the changes are needed first, set `test_passed` to false."
            yield AnswerProblem("pass-with-changes", ("test_passed",), message, hint)
    elif not changes and not fields["thoughts"].strip():
        hint = "Say in `user_required_changes` what went wrong."
        yield AnswerProblem("unexplained-failure", ("test_passed",), "the test failed, but nothing says why", hint)


def check_variants(fields: Fields) -> Iterator[AnswerProblem]:
    decisions = {letter: variant["decision"] for letter, variant in fields["variants"].items()}
    for letter, decision in decisions.items():
        if decision is None:
            message = f"the gate is done, but variant {letter[:40]} is undecided"
            hint = "Write accepted, rejected or feature-flag."
            yield AnswerProblem("undecided", ("variants", letter, "decision"), message, hint)
    if set(decisions.values()) == {"rejected"}:
        hint = "Accept one, or say what to try instead."
        yield AnswerProblem("all-rejected", ("variants",), "every variant is rejected", hint)


def check_findings(fields: Fields) -> Iterator[AnswerProblem]:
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


def _unanswered(questions: list[Fields], path: KeyPath) -> Iterator[AnswerProblem]:
    for index, question in enumerate(questions):
        if not question["answer"].strip():
            message = f"the gate is done, but question {index + 1} has no answer"
            hint = "Answer it, or say that you do not know."
            yield AnswerProblem("unanswered", (*path, index, "answer"), message, hint)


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
    introduction: str  # The template's first comment. See template.py before rewording one.
    id_pattern: str = ""  # Empty if the type has no ID.
    id_hint: str = _PROMPT_ID_HINT
    default_id: str | None = None
    log_placeholder: str = ""  # Empty if the type has no log.
    items: Items | None = None
    question_field: str = ""
    has_instructions: bool = False  # Its questions say what to do, and have no answer of their own.
    verdicts: tuple[str, ...] = ()  # The flags that our template leaves null, for only the person to set.
    check_answer: Callable[[Fields], Iterator[AnswerProblem]] | None = None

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
        check_answer=check_findings,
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
        verdicts=("test_passed",),
        check_answer=check_test_result,
    ),
    GateType(
        name="variants",
        stem="variants",
        title="Choose between the variants of prompt {id}",
        introduction="# The agent has built several variants, and waits for you to choose.",
        id_pattern=r"[0-9]{1,9}",
        id_hint="Give a prompt's number: --id 3.",
        items=Items(field="variants", label="Variant", name_pattern="[A-Z]", example="A", are_required=True),
        check_answer=check_variants,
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
        check_answer=check_questions,
    ),
    GateType(
        name="review_questions",
        stem="review_questions",
        title="A review ({id}) has questions for you",
        introduction="# A review of the work raised these questions. The agent waits for your answers.",
        id_pattern=f"{PROMPT_ID}|full",
        default_id="full",
        question_field="questions",
        check_answer=check_questions,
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
    names = [gate_type.file_name("ID" if gate_type.id_pattern else None) for gate_type in _ALL_TYPES]
    return f"A gate is called {listed(names)}, with an ID such as 3 or 3_A."


def require_gate_name(path: str) -> tuple[GateType, str | None]:
    """The type and the ID that the file's name gives."""
    identity = identify(path)
    if identity is None:
        raise InvalidInputError(error("gate-name", "this is not the name of a gate", names_hint(), path))
    return identity


def member_rules(rules: Rules, key: str | int) -> Rules:
    """The rules for one member of a list or mapping. They are empty for a member that is not allowed."""
    if isinstance(key, int):
        item_rules: Rules = rules.get("items", {})
        return item_rules
    return rules.get("properties", {}).get(key) or rules.get("additionalProperties") or {}


def takes_flag(rules: Rules) -> bool:
    return rules.get("type") in ("boolean", ["boolean", "null"])


def rules_at(gate_type: GateType, path: KeyPath) -> Rules:
    rules: Rules = load_schema(gate_type.schema)
    for key in path:
        rules = member_rules(rules, key)
    return rules


def with_defaults(value: Any, rules: Rules) -> Any:
    """A copy of a valid value with every default filled in, and its keys in the schema's order."""
    if isinstance(value, list):
        return [with_defaults(item, rules["items"]) for item in value]
    if not isinstance(value, dict):
        return value
    if "properties" not in rules:
        return {name: with_defaults(item, rules["additionalProperties"]) for name, item in value.items()}
    complete = {}
    for name, member in rules["properties"].items():
        if name in value or "default" in member:
            complete[name] = with_defaults(value.get(name, member.get("default")), member)
    return complete


def questions_in(gate_type: GateType, fields: Fields) -> list[str]:
    """The agent's questions, in order, those on the gate's items included."""
    return [question for _, question in _questions_by_item(gate_type, fields)]


def what_is_asked(gate_type: GateType, fields: Fields) -> set[tuple[str, str]]:
    """The items and the questions, which a person's answer leaves as they are."""
    asked = set(_questions_by_item(gate_type, fields))
    if gate_type.items:
        asked.update((name, "") for name in fields.get(gate_type.items.field, {}))
    return asked


def _questions_by_item(gate_type: GateType, fields: Fields) -> list[tuple[str, str]]:
    """Pairs of an item's name and a question. The name is empty for a question on the gate as a whole."""
    questions = [("", asked["question"]) for asked in fields.get(gate_type.question_field, [])]
    if gate_type.items:
        for name, item in fields.get(gate_type.items.field, {}).items():
            questions += [(name, asked["question"]) for asked in item.get(gate_type.items.question_field, [])]
    return questions
