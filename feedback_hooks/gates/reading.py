"""Reading a gate: its answer, or everything that is wrong with it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from feedback_hooks.formats.diagnostics import (
    Diagnostic,
    InvalidInputError,
    error,
    errors_in,
    in_file_order,
    raise_errors,
)
from feedback_hooks.formats.limits import GATE_BYTES
from feedback_hooks.formats.schema import load_schema, violations
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import listed
from feedback_hooks.formats.yaml_portability import portability_warnings
from feedback_hooks.formats.yaml_tree import Comment, YamlDocument
from feedback_hooks.gates.guidance import TEMPLATE_COMMENTS
from feedback_hooks.gates.kinds import KINDS, Kind, identify, log_path
from feedback_hooks.gates.logs import Log
from feedback_hooks.gates.meaning import doubts
from feedback_hooks.gates.stamp import STAMP, blank_path, earlier_opening
from feedback_hooks.gates.values import IN_A_COMMENT, Values
from feedback_hooks.repo.sources import GitSource, Source

if TYPE_CHECKING:
    from feedback_hooks.formats.schema import KeyPath

_FOR_TOOLS = ("yaml-language-server:", "$schema:", "yamllint ", "vim:", "-*-")
_NAMES = listed(kind.file_name("ID" if kind.id_pattern else None) for kind in KINDS.values())
NAMES_HINT = f"A gate is called {_NAMES}, with an ID such as 3 or 3_A."


@dataclass
class Gate:
    """`data` holds the fields, defaults filled in; None if the gate is invalid. `comments` are the person's own."""

    path: str
    type: str
    id: str | None = None
    data: dict[str, Any] | None = None
    logs: str | None = None
    comments: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def done(self) -> bool:
        return bool(self.data and self.data["done"])

    @property
    def state(self) -> str:
        return "invalid" if self.data is None else "answered" if self.done else "open"

    def as_json(self) -> dict[str, Any]:
        answer = {"path": self.path, "type": self.type, "id": self.id, "done": self.done, "data": self.data}
        return answer | ({} if self.logs is None else {"logs": self.logs}) | {"comments": self.comments}


def kind_of(path: str) -> tuple[Kind, str | None]:
    if identity := identify(path):
        return identity
    raise InvalidInputError(error("gate-name", "this is not the name of a gate", NAMES_HINT, path))


def no_such_gate(path: str) -> InvalidInputError:
    return InvalidInputError(error("no-such-file", "there is no such gate", "See `feedback-hooks gate list`.", path))


def read_gate(source: Source, path: str, with_log: bool = True) -> Gate:
    """What is wrong inside the file comes back as diagnostics. A wrong name or a missing file raises."""
    kind, gate_id = kind_of(path)
    gate = Gate(path, kind.name, gate_id)
    try:
        file = source.text_file(path, GATE_BYTES)
        if file.exists:
            # What git holds may well be older than the gate that is open now.
            if not isinstance(source, GitSource):
                raise_errors(earlier_opening(file, source.text_file(blank_path(path))))
            _parse(gate, kind, file)
            if with_log and kind.log_placeholder:
                log = read_log(source, path)
                gate.logs, gate.diagnostics = log.head_and_tail(), gate.diagnostics + log.diagnostics
            return gate
    except InvalidInputError as fault:
        gate.data, gate.diagnostics = None, gate.diagnostics + fault.diagnostics
        return gate
    raise no_such_gate(path)


def read_log(source: Source, gate_path: str) -> Log:
    path = log_path(gate_path)
    return Log(path, source.read(path) or b"", kind_of(gate_path)[0].log_placeholder)


def _parse(gate: Gate, kind: Kind, file: TextFile) -> None:
    found = gate.diagnostics = file.problems()
    if errors_in(found):
        return
    document = YamlDocument(file)
    if document.root is None or document.root.is_null:
        hint = "Write your answer, and end with `done: true`."
        found.append(file.error("missing-key", 0, 0, "the gate is empty: `done` is missing", hint))
        return
    comments = [comment for comment in document.comments() if comment.text.strip("# ")]
    own_comments = [each for each in comments if _guidance_starting(each.text) != each.text]
    gate.comments = [comment.text[1:].strip() for comment in own_comments]
    values = Values(document, document.root, load_schema(kind.schema), own_comments)
    found += values.diagnostics + portability_warnings(document) + _typed_after_guidance(document, own_comments)
    if len(own_comments) < len(comments):
        found += _typed_as_comments(document, own_comments, {each.line for each in found})
    for violation in violations(kind.schema, values.data):
        if violation.path not in values.refused:
            offset = _offset(values, violation.path, of_key=violation.code != "bad-value")
            is_stranger = violation.code == "unknown-key" and not violation.hint.endswith("?")
            hint = violation.hint + " If this line is part of your text, indent it." * is_stranger
            found.append(document.error(violation.code, offset, violation.message, hint))
    if not errors_in(found) and values.data["done"]:
        for doubt in doubts(values.data):
            report = document.error if doubt.is_error else document.warning
            found.append(report(doubt.code, _offset(values, doubt.path, of_key=True), doubt.message, doubt.hint))
    gate.data = None if errors_in(found) else values.data
    gate.diagnostics = in_file_order(found)


def _guidance_starting(comment: str) -> str:
    """The line of our template that this comment starts with, if any."""
    stamp = STAMP.match(comment)
    return stamp[0] if stamp else next(filter(comment.startswith, TEMPLATE_COMMENTS), "")


def _typed_after_guidance(document: YamlDocument, comments: list[Comment]) -> list[Diagnostic]:
    """`# If it did not, what went wrong? It crashes` must not come out as a pass."""
    message, hint = (
        "these words follow a comment of the template, so they are no answer",
        "Move them to the field below.",
    )
    return [
        document.error("lost-words", comment.start + len(guidance), message, hint)
        for comment in comments
        if (guidance := _guidance_starting(comment.text))
    ]


def _typed_as_comments(document: YamlDocument, comments: list[Comment], lines_told: set[int]) -> list[Diagnostic]:
    """In our own template, every other comment is the person's: `# It crashes` may be all that stands for a failure."""
    hint = "If it is part of your answer, move it into a field, without the #."
    words = (comment for comment in comments if not comment.text.lstrip("# ").startswith(_FOR_TOOLS))
    found = (document.warning("comment", comment.start, IN_A_COMMENT, hint) for comment in words)
    return [each for each in found if each.line not in lines_told]


def _offset(values: Values, path: KeyPath, of_key: bool) -> int:
    while path not in values.places:
        path = path[:-1]
    return values.places[path][0 if of_key else 1].start
