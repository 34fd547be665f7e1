"""Reading a gate and its log: the answer, or everything that is wrong with it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import (
    Diagnostic,
    InvalidInputError,
    error,
    errors_in,
    in_file_order,
    raise_errors,
    warning,
)
from feedback_hooks.formats.masking import Masker
from feedback_hooks.formats.schema import KeyPath, load_schema, violations
from feedback_hooks.formats.textfile import GATE_BYTES, MIB, TextFile
from feedback_hooks.formats.wording import nearest
from feedback_hooks.formats.yaml_nodes import YamlDocument
from feedback_hooks.formats.yaml_portability import portability_warnings
from feedback_hooks.formats.yaml_tree import parse_yaml
from feedback_hooks.gates.gate_types import GateType, identify, questions_in, require_gate_name, rules_at
from feedback_hooks.gates.paths import log_path, yaml_paths
from feedback_hooks.gates.store import Gate, blank_path
from feedback_hooks.gates.template import check_not_outdated, classify_comments, typed_after_guidance, typed_as_comments
from feedback_hooks.gates.values import Values, read_values
from feedback_hooks.repo.sources import GitSource, Source

_EXCERPT_CHARACTERS = 40_000
_ROOM_FOR_NOTICE = 100  # The line that says how much was left out.


class Log(NamedTuple):
    """A log without its placeholder."""

    data: bytes
    text: str
    diagnostics: list[Diagnostic]

    def excerpt(self, masker: Masker) -> str:
        """The masked text or, if it is too long for an agent, its head and its tail."""
        # Masking takes time, so a huge log loses its middle first, far from what is kept.
        skipped = max(len(self.text) - 2 * MIB, 0)
        text = masker.text(self.text[:MIB] + self.text[MIB + skipped :])
        if len(text) <= _EXCERPT_CHARACTERS:
            return text
        kept = (_EXCERPT_CHARACTERS - _ROOM_FOR_NOTICE) // 2
        left_out = skipped + len(text) - 2 * kept
        return f"{text[:kept]}\n[... {left_out:,} characters left out ...]\n{text[-kept:]}"

    def masked_data(self, masker: Masker) -> bytes:
        """The original bytes, unless there is something to mask."""
        masked = masker.text(self.text)
        if masked == self.text:
            return self.data
        return f"{masked}\n".encode()


def read_log(source: Source, gate_type: GateType, gate_path: str) -> Log:
    path = log_path(gate_path)
    # The placeholder goes first, since what was appended to it may be in another encoding.
    placeholder_line = re.escape(gate_type.log_placeholder.encode()) + rb"(\r?\n)?"
    data = re.sub(placeholder_line, b"", source.read(path) or b"", count=1)
    file = TextFile(path, data)

    diagnostics = []
    if file.has_legacy_encoding or "\0" in file.text:
        message = "the log is not all UTF-8, so some of it may be misread"
        diagnostics.append(warning("encoding", message, "If it is garbled, ask for it again as UTF-8.", path))
    text = file.mended().text.replace(gate_type.log_placeholder, "", 1).replace("\0", "").replace("\r\n", "\n")
    return Log(data, text.lstrip("\n").rstrip(), diagnostics)


def no_such_gate(path: str) -> InvalidInputError:
    return InvalidInputError(error("no-such-file", "there is no such gate", "See `feedback-hooks gate list`.", path))


def read_gate(source: Source, path: str, with_log: bool = True) -> Gate:
    """Read a gate. What is wrong inside the file comes back as diagnostics; a wrong name or a missing file raises."""
    gate_type, gate_id = require_gate_name(path)
    gate = Gate(path, gate_type.name, gate_id)
    try:
        file = source.text_file(path, GATE_BYTES)
        if file.exists:
            gate = parse_gate(file, _blank_lines(source, file))
            if with_log and gate_type.has_log:
                log = read_log(source, gate_type, path)
                gate.logs = log.excerpt(Masker(source.project.root))
                gate.diagnostics += log.diagnostics
            return gate
    except InvalidInputError as refusal:
        gate.data = None
        gate.diagnostics += refusal.diagnostics
        return gate
    raise no_such_gate(path)


def read_gates(source: Source) -> list[Gate]:
    """The gates in the plan's folder, without their logs."""
    gates = []
    for path in filter(identify, yaml_paths(source)):
        with suppress(InvalidInputError):  # It was closed a moment ago.
            gates.append(read_gate(source, path, with_log=False))
    return gates


def parse_gate(file: TextFile, blank_lines: Sequence[str] = ()) -> Gate:
    """The gate in `file`, without its log. `blank_lines` are the same gate's as it was opened, if known."""
    gate_type, gate_id = require_gate_name(file.path)
    gate = Gate(file.path, gate_type.name, gate_id, diagnostics=file.problems())
    if errors_in(gate.diagnostics):
        return gate
    try:
        document = parse_yaml(file)
    except InvalidInputError as refusal:
        gate.diagnostics += refusal.diagnostics
        return gate
    if document.root is None or document.root.is_null:
        hint = "Write your answer, and end with `done: true`."
        gate.diagnostics.append(file.error("missing-key", 0, 0, "the gate is empty: `done` is missing", hint))
        return gate

    comments = classify_comments(document, blank_lines)
    values = read_values(document, document.root, load_schema(gate_type.schema), comments.own)
    if comments.is_our_template and isinstance(values.data, dict):
        # Other tools take a missing verdict for a pass. In our template, its line was deleted or commented out.
        values.data.update({name: None for name in gate_type.verdicts if (name,) not in values.places})
    found = [
        *gate.diagnostics,
        *values.diagnostics,
        *portability_warnings(document),
        *typed_after_guidance(document, comments),
    ]
    reported_lines = {diagnostic.line for diagnostic in found}
    found += [warning for warning in typed_as_comments(document, comments) if warning.line not in reported_lines]
    found += _schema_errors(gate_type, document, values)
    if not errors_in(found) and values.data["done"]:
        found += _answer_problems(gate_type, document, values)

    gate.diagnostics = in_file_order(found)
    gate.comments = [comment.text.removeprefix("#").strip() for comment in comments.own]
    gate.questions = comments.instructions
    if not errors_in(found):
        gate.data = values.data
        gate.questions += questions_in(gate_type, values.data)
    return gate


def _blank_lines(source: Source, file: TextFile) -> list[str]:
    """The gate's lines as it was opened. Raises InvalidInputError if `file` belongs to an earlier opening."""
    if isinstance(source, GitSource):  # What git holds may well be older than the gate that is open now.
        return []
    blank = source.text_file(blank_path(file.path))
    raise_errors(check_not_outdated(file, blank))
    return blank.bare_lines


def _schema_errors(gate_type: GateType, document: YamlDocument, values: Values) -> list[Diagnostic]:
    errors = []
    for violation in violations(gate_type.schema, values.data):
        if violation.path in values.refused:
            continue
        place = values.nearest_place(violation.path)
        if violation.code == "bad-value":
            offset = place.value.start
        else:
            offset = place.key.start
        hint = violation.hint
        if violation.code == "unknown-key" and not _resembles_known_key(gate_type, violation.path):
            hint += " If this line is part of your text, indent it."
        errors.append(document.error(violation.code, offset, violation.message, hint))
    return errors


def _resembles_known_key(gate_type: GateType, path: KeyPath) -> bool:
    known_keys = rules_at(gate_type, path[:-1]).get("properties", {})
    return nearest(str(path[-1]), known_keys) is not None


def _answer_problems(gate_type: GateType, document: YamlDocument, values: Values) -> list[Diagnostic]:
    if gate_type.check_answer is None:
        return []
    diagnostics = []
    for problem in gate_type.check_answer(values.data):
        offset = values.nearest_place(problem.path).key.start
        report = document.error if problem.is_error else document.warning
        diagnostics.append(report(problem.code, offset, problem.message, problem.hint))
    return diagnostics
