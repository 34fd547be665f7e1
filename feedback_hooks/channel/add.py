"""Starting a channel, and adding an entry to it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from feedback_hooks.channel import syntax
from feedback_hooks.channel.entry import CHOICE_FIELDS, LABELS, feedback_id
from feedback_hooks.channel.entry_rules import SCHEMA
from feedback_hooks.channel.files import FEEDBACK, STATE, Channel, left_out_by_sparse_checkout
from feedback_hooks.channel.scanner import Feedback
from feedback_hooks.channel.templates import FEEDBACK_TEMPLATE, STATE_TEMPLATE
from feedback_hooks.formats.diagnostics import InvalidInputError, error, raise_errors
from feedback_hooks.formats.markdown import SPACES
from feedback_hooks.formats.schema import violations
from feedback_hooks.formats.textfile import TextFile, split_lines
from feedback_hooks.formats.wording import one_line
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import update

_TEMPLATES = {STATE: STATE_TEMPLATE, FEEDBACK: FEEDBACK_TEMPLATE}


def init(project: Project) -> list[str]:
    """Create the files that are missing, and return their paths."""

    def plan(source: Source) -> tuple[list[str], list[TextFile]]:
        files = {name: Channel(source).file(name) for name in _TEMPLATES}
        created = [file.with_text(_TEMPLATES[name]) for name, file in files.items() if not file.exists]
        return [file.path for file in created], created

    raise_errors(left_out_by_sparse_checkout(project))
    return update(project, project.settings.channel_dir, plan)


def clean_values(values: Mapping[str, str]) -> dict[str, str]:
    """The values of a new entry as they will be read back."""
    cleaned = {}
    for key, text in values.items():
        text = "\n".join(line.rstrip("\r\n") for line in split_lines(text.replace("\0", "[U+0000]")))
        text = text.strip().strip(SPACES + "\n")
        cleaned[key] = syntax.clean_choice(key, text) if key in CHOICE_FIELDS else text
    if "title" in cleaned:
        cleaned["title"] = one_line(cleaned["title"])
    return cleaned


def add(
    project: Project,
    values: Mapping[str, str],
    other_fields: Mapping[str, str] | None = None,
    unless: Callable[[Channel], bool] | None = None,
) -> str | None:
    """Append an entry and return its ID. `unless` is asked under the lock; if it holds, the result is None."""
    values = clean_values(values)
    found = violations(SCHEMA, {"id": feedback_id(1), **values})
    raise_errors(error("bad-field", violation.message, violation.hint) for violation in found)
    raise_errors(left_out_by_sparse_checkout(project))
    fields = {label: values[key] for key, label in LABELS.items() if key in values} | dict(other_fields or {})
    return update(project, project.settings.channel_dir, partial(_plan_add, values["title"], fields, unless))


def _plan_add(
    title: str, fields: dict[str, str], unless: Callable[[Channel], bool] | None, source: Source
) -> tuple[str | None, list[TextFile]]:
    channel = Channel(source)
    if unless and unless(channel):
        return None, []
    file = channel.feedback.file
    raise_errors(fault for fault in channel.feedback.faults if fault.code != "repeated-id")
    file = file if file.exists else file.with_text(_TEMPLATES[FEEDBACK])
    new_id = feedback_id(channel.highest_feedback_number() + 1)
    lines = [_header(new_id, title), *(line for label, text in fields.items() for line in _field_lines(label, text))]
    gap = [""] if file.lines and file.lines[-1].strip() else []
    new_file = file.edited([(len(file.lines), len(file.lines), file.joined(gap + lines))])
    if hidden_by := [fault for fault in Feedback(new_file).faults if fault.code == "left-open"]:
        raise InvalidInputError(*hidden_by)
    return new_id, [new_file]


def _header(new_id: str, title: str) -> str:
    line = f"- [ ] {new_id}: {title}"
    entry = syntax.read_header(line)
    return line.replace("<!--", "&lt;!--") if entry and entry.issue else line


def _field_lines(label: str, text: str) -> list[str]:
    """The plainest form that reads back as `text`. In a code fence, anything does."""
    lines = text.split("\n")
    indented = [f"    {line}" if line else "" for line in lines]
    beside, under = [f"  - {label}: {lines[0]}", *indented[1:]], [f"  - {label}:", *indented]
    for form in (under, beside) if text.startswith(("```", "~~~")) else (beside, under):
        if _reads_back(form, text):
            return form
    runs = (len(line) - len(line.lstrip("`")) for line in (line.strip(SPACES) for line in lines))
    fence = "    " + "`" * max(3, max(runs) + 1)
    return [f"  - {label}:", fence, *indented, fence]


def _reads_back(form: list[str], text: str) -> bool:
    if len(form) == 1:
        return True
    sample = "\n".join(["- [ ] FEEDBACK-1: Sample", *form, "  - Owner: agent"])
    feedback = Feedback(TextFile("", sample.encode(errors="replace")))
    texts = [field.text for entry in feedback.entries for field in (*entry.fields.values(), *entry.other_fields)]
    return not feedback.diagnostics and sorted(texts) == sorted([text, "agent"])
