"""A gate as YAML for a person to fill in, and telling the comments that we write from the person's own.

Any comment that is not known here counts as the person's. So a line that a release has written must stay known, even
after it is reworded.

The *stamp* is the comment that says when a gate was opened. An editor's buffer, `git stash` or a checkout can put an
answered gate back over a newer one of the same name, and for a retest only the stamp tells the two apart.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import printable
from feedback_hooks.formats.yaml_nodes import YamlComment, YamlDocument
from feedback_hooks.formats.yaml_writer import key_text, one_line_scalar, scalar_lines
from feedback_hooks.gates.gate_types import GATE_TYPES, Fields, GateType

STAMP = re.compile(r"# Opened at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}) UTC\.")


def time_now() -> str:
    return f"{datetime.now(timezone.utc):%Y-%m-%d %H:%M:%S.%f}"


def opened_at(file: TextFile) -> str:
    """The time in the file's stamp. It is empty if another tool wrote the gate, or the person deleted the line."""
    stamp = STAMP.search(file.text)
    if stamp is None:
        return ""
    return stamp[1]


def check_not_outdated(file: TextFile, blank: TextFile) -> list[Diagnostic]:
    """An error if `file` comes from an earlier opening than `blank`, the gate that is open now."""
    stamp = STAMP.search(file.text)
    current = opened_at(blank)
    if stamp is None or stamp[1] >= current:
        return []
    row, column = file.locate(stamp.start())
    message = f"this is the text of an earlier gate, put back over the one that was opened at {current[:19]} UTC"
    hint = f"Copy {blank.path} over it, and answer that. If this does answer the new gate, delete this line."
    return [file.error("gate-replaced", row, column, message, hint)]


HOW_TO_TYPE = (
    "# Type each answer on the lines under its `|-`, indented deeper than the key. Any text and",
    "# any number of lines will do, with no quotes. Leave a field empty if you have nothing to say.",
)
ABOVE_FIELD = {
    "approach_feedback": "# Say what must change in an approach, or set `rejected` to true. Keep one variant of each.",
    "user_required_plan_changes": "# What must change in the plan as a whole? Empty means that you approve.",
    "prompt_feedback": "# What must change in each prompt?",
    "test_passed": "# Did it work? true or false.",
    "user_required_changes": "# If it did not, what went wrong?",
    "variants": "# Replace each null with accepted, rejected or feature-flag (keep it, behind a flag).",
    "suggested_changes": "# Any changes that you suggest.",
    "thoughts": "# Anything else that the agent should know.",
    "done": "# Last of all, change false to true and save. The agent goes on a second later.",
}
IN_A_COMMENT = "these words are in a comment, not in the answer; they are recorded, but the agent may miss them"

_GUIDANCE = (*HOW_TO_TYPE, *ABOVE_FIELD.values(), *(gate_type.introduction for gate_type in GATE_TYPES.values()))
# What to test is written as comments, so that the gate's fields stay those that other tools know.
_INSTRUCTION = "# To test:"
_INSTRUCTION_CONTINUED = "#        :"
_FOR_TOOLS = ("yaml-language-server:", "$schema:", "yamllint ", "vim:", "-*-")


class GateComments(NamedTuple):
    own: list[YamlComment]  # The person's.
    instructions: list[str]  # What the agent wants tested.
    is_our_template: bool


def instruction_lines(instructions: Iterable[str]) -> list[str]:
    """The comments that tell the person what to test."""
    lines = []
    for instruction in instructions:
        prefix = _INSTRUCTION
        for line in instruction.strip().splitlines():
            lines.append(f"{prefix} {printable(line)}".rstrip())
            prefix = _INSTRUCTION_CONTINUED
    return lines


def read_instructions(lines: Iterable[str]) -> list[str]:
    """The reverse of `instruction_lines`. Other lines are skipped."""
    instructions: list[str] = []
    for line in lines:
        if line.startswith(_INSTRUCTION):
            instructions.append(line.removeprefix(_INSTRUCTION).strip())
        elif line.startswith(_INSTRUCTION_CONTINUED) and instructions:
            instructions[-1] += "\n" + line.removeprefix(_INSTRUCTION_CONTINUED).removeprefix(" ")
    return instructions


def classify_comments(document: YamlDocument, blank_lines: Sequence[str]) -> GateComments:
    """Tell the template's comments from the person's. `blank_lines` are the gate's as it was opened, if known."""
    own = []
    instructions = []
    is_our_template = False
    for comment in document.comments():
        if not comment.text.strip("# "):
            continue
        if _guidance_at_start(comment.text) == comment.text:
            is_our_template = True
        elif is_our_template and _is_instruction(comment.text, blank_lines):
            instructions.append(comment.text)
        else:
            own.append(comment)
    return GateComments(own, read_instructions(instructions), is_our_template)


def typed_after_guidance(document: YamlDocument, comments: GateComments) -> list[Diagnostic]:
    """Errors for lines such as `# If it did not, what went wrong? It crashes`, which must not count as a pass."""
    message = "these words follow a comment of the template, so they are no answer"
    errors = []
    for comment in comments.own:
        guidance = _guidance_at_start(comment.text)
        if guidance:
            offset = comment.start + len(guidance)
            errors.append(document.error("lost-words", offset, message, "Move them to the field below."))
    return errors


def typed_as_comments(document: YamlDocument, comments: GateComments) -> list[Diagnostic]:
    """Warnings for comments added to our template, where `# It crashes` may be the only sign of a failure."""
    if not comments.is_our_template:
        return []
    hint = "If it is part of your answer, move it into a field, without the #."
    return [
        document.warning("comment", comment.start, IN_A_COMMENT, hint)
        for comment in comments.own
        if not is_for_a_tool(comment.text)
    ]


def is_for_a_tool(comment: str) -> bool:
    """Whether the comment is a directive to an editor or a linter."""
    return comment.lstrip("# ").startswith(_FOR_TOOLS)


def _guidance_at_start(comment: str) -> str:
    """The line of the template that this comment starts with, or an empty string."""
    stamp = STAMP.match(comment)
    if stamp:
        return stamp[0]
    for line in _GUIDANCE:
        if comment.startswith(line):
            return line
    return ""


def _is_instruction(comment: str, blank_lines: Sequence[str]) -> bool:
    if not comment.startswith((_INSTRUCTION, _INSTRUCTION_CONTINUED)):
        return False
    # One that differs from the blank's has the person's words in it.
    return not blank_lines or comment in blank_lines


# `done` comes last, so that half a save is never a finished answer.
_LAST_FIELDS = ("thoughts", "done")


def template_text(gate_type: GateType, fields: Fields, instructions: Sequence[str], opened_at: str) -> str:
    """The whole file. `opened_at` is the time for its stamp, or empty for none."""
    heading = [gate_type.introduction, *HOW_TO_TYPE]
    if opened_at:
        heading.append(f"# Opened at {opened_at} UTC.")
    paragraphs = [heading]
    if instructions:
        paragraphs.append(instruction_lines(instructions))
    for name in in_written_order(fields):
        lines = _member_lines(name, fields[name])
        if name in ABOVE_FIELD:
            lines.insert(0, ABOVE_FIELD[name])
        paragraphs.append(lines)
    return "\n\n".join("\n".join(lines).rstrip("\n") for lines in paragraphs) + "\n"


def bare_text(fields: Fields, comments: Sequence[str]) -> str:
    """The whole file, under the given comments and with none of ours."""
    lines = [line for name in in_written_order(fields) for line in _member_lines(name, fields[name])]
    return "\n".join([*comments, *lines]) + "\n"


def in_written_order(fields: Fields) -> list[str]:
    """The names of the gate's own fields, in the order in which the person meets them."""
    first = [name for name in fields if name not in _LAST_FIELDS]
    return first + [name for name in _LAST_FIELDS if name in fields]


def _member_lines(name: str, value: object) -> list[str]:
    key = f"{key_text(name)}:"
    if value == "" and name != "question":
        return [f"{key} |-", ""]  # The empty line is the one to type on.
    if isinstance(value, str):
        first, *further = scalar_lines(value)
        return [f"{key} {first}", *_indented(further)]
    if isinstance(value, dict) and value:
        return [key, *_indented(_mapping_lines(value))]
    if isinstance(value, list) and value:
        return [key, *_indented([line for item in value for line in _list_item_lines(item)])]
    return [f"{key} {one_line_scalar(value)}"]


def _mapping_lines(fields: Fields) -> list[str]:
    return [line for name, value in fields.items() for line in _member_lines(name, value)]


def _list_item_lines(fields: Fields) -> list[str]:
    first, *further = _mapping_lines(fields)
    return [f"- {first}", *_indented(further)]


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]
