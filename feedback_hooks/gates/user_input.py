"""The plan's record of its gates: user_input.md, and the logs that are kept."""

from datetime import datetime, timezone

from feedback_hooks.formats.markdown import read_outline
from feedback_hooks.formats.masking import Masker
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import one_line, without_controls
from feedback_hooks.gates.gate_types import GATE_TYPES, Fields, Items
from feedback_hooks.gates.parse import read_log
from feedback_hooks.gates.paths import GATES_FOLDER
from feedback_hooks.gates.store import Gate, GateStore, digest
from feedback_hooks.repo.sources import Source

USER_INPUT = "user_input.md"
_LOG_PATTERNS = (f"/{GATES_FOLDER}/*_logs.md", "/logs/*_logs_*.md")


def answer_lines(gate: Gate, if_empty: str = "Done, with nothing to add.") -> list[str]:
    """A gate's answer as a markdown list."""
    gate_type = GATE_TYPES[gate.type]
    fields = dict(gate.data or {})
    fields.pop("done", None)
    thoughts = fields.pop("thoughts", "")

    lines = []
    if gate_type.has_instructions:
        for instruction in gate.questions:
            lines += labelled_lines("To test", instruction)
    for name, value in fields.items():
        if gate_type.items and name == gate_type.items.field:
            lines += _item_lines(gate_type.items, value)
        else:
            lines += _field_lines(name, value)
    lines += _field_lines("thoughts", thoughts)
    if gate.comments:
        lines += labelled_lines("Comments in the file", "\n".join(gate.comments))
    return lines or [f"- {if_empty}"]


def unanswered_lines(file: TextFile) -> list[str]:
    """The text of a gate that will never be closed, as a markdown list."""
    if not file.text.strip():
        return []
    return labelled_lines("The file as it stood", file.text)


def record_files(source: Source, store: GateStore, key: str, outcome: str, lines: list[str]) -> list[TextFile]:
    """The files that put `lines` and the gate's log on record. There are none if a record with `key` exists."""
    files = []
    masker = Masker(store.project.root)
    lines = masker.text("\n".join(lines)).splitlines()
    if store.type.has_log:
        log = read_log(source, store.type, store.path)
        if log.text:
            kept_path = f"logs/{store.name}_logs_{digest(log.data)[:8]}.md"
            files += [*ignoring_logs(source, store), TextFile(store.in_plan(kept_path), log.masked_data(masker))]
            lines = [*lines, f"- Log: {kept_path}"]

    user_input = source.text_file(store.in_plan(USER_INPUT))
    marker = f"<!-- gate {key} -->"
    if not lines or marker in user_input.text:
        return []
    now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    section = [*_lead_in(user_input), f"## {now} {store.file_name}: {outcome}", "", marker, "", *lines]
    end = len(user_input.lines)
    return [*files, user_input.edited([(end, end, user_input.joined(section))])]


def ignoring_logs(source: Source, store: GateStore) -> list[TextFile]:
    """The plan's .gitignore, unless it names the logs already. No masking knows every secret, so git gets no log."""
    file = source.text_file(store.in_plan(".gitignore"))
    patterns = [pattern for pattern in _LOG_PATTERNS if pattern not in file.bare_lines]
    if not patterns:
        return []
    if not file.exists and file.path != ".gitignore":  # One at the root is the project's own, to be committed.
        patterns.append("/.gitignore")
    end = len(file.lines)
    return [file.edited([(end, end, file.joined(patterns))])]


def _lead_in(user_input: TextFile) -> list[str]:
    """What must come before a new section: the title, or the end of a fence or comment that was left open."""
    if not user_input.text.strip():
        return ["# User input", ""]
    open_block = read_outline(user_input).open_block
    if open_block:
        return [open_block.closer, ""]
    return [""]


def _item_lines(items: Items, fields_by_name: dict[str, Fields]) -> list[str]:
    lines = []
    for item_name, fields in fields_by_name.items():
        heading = f"- {items.label} {without_controls(one_line(item_name))}"
        members = [line for name, value in fields.items() for line in _field_lines(name, value)]
        if members:
            lines += [heading, *_indented(members)]
        else:
            lines.append(f"{heading}: no changes")
    return lines


def _field_lines(name: str, value: object) -> list[str]:
    label = name.replace("_", " ").capitalize()
    if isinstance(value, list):
        return [line for asked in value for line in _question_lines(asked)]
    if value is None:
        return [f"- {label}: undecided"]
    if not isinstance(value, str):
        return [f"- {label}: {str(value).lower()}"]
    if value.strip():
        return labelled_lines(label, value)
    return []


def _question_lines(asked: Fields) -> list[str]:
    answer = asked["answer"].strip() or "(none given)"
    return [*labelled_lines("Question", asked["question"]), *_indented(labelled_lines("Answer", answer))]


def labelled_lines(label: str, text: str) -> list[str]:
    """Text of several lines is quoted, so that none of them can pass for a heading or a field of the record."""
    lines = [without_controls(line) for line in text.strip("\r\n").splitlines()]
    if len(lines) == 1:
        return [f"- {label}: {lines[0]}"]
    return [f"- {label}:", *(f"  > {line}".rstrip() for line in lines)]


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
