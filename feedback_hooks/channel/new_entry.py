"""A new entry, written so that it reads back as it was given, and the files that it needs."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from feedback_hooks.channel.entry_rules import entry_violations
from feedback_hooks.channel.feedback_file import FeedbackFile, scan_feedback
from feedback_hooks.channel.fields import FIELDS, Owner, clean_value
from feedback_hooks.channel.files import FEEDBACK, STATE, Channel
from feedback_hooks.channel.identifiers import feedback_id, key_comment, with_plain_newlines
from feedback_hooks.channel.lines import find_marker
from feedback_hooks.channel.notes import FEEDBACK_TEMPLATE, STATE_TEMPLATE
from feedback_hooks.channel.quoting import AS_QUOTED_BELOW
from feedback_hooks.formats.diagnostics import error, raise_errors
from feedback_hooks.formats.markdown import SPACES
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import one_line

# They say only what is true of any remark. The brief leaves them out.
DEFAULT_EXPECTED = "The description is acted on, or answered."
DEFAULT_ACTION = "Read the description, then reply or resolve."
TITLE_LENGTH = 72


def is_default_text(text: str) -> bool:
    return text.startswith(("The ", "Read ")) and one_line(text) in (DEFAULT_EXPECTED, DEFAULT_ACTION)


def remark_values(text: str, impact: str | None = None, type: str | None = None) -> dict[str, str]:
    """The first line is the title, and all of the text is the description."""
    text = text.strip()
    default_impact, default_type = "MAJOR", "concern"
    if text.endswith(("?", "？")):
        default_impact, default_type = "QUESTION", "question"
    return {
        "title": title_of(text),
        "impact": impact or default_impact,
        "type": type or default_type,
        "description": text,
        "expected": DEFAULT_EXPECTED,
        "proposed_action": DEFAULT_ACTION,
    }


def title_of(text: str) -> str:
    """The first line, cut at a word if it is long."""
    line = one_line(text.strip().partition("\n")[0])
    if len(line) <= TITLE_LENGTH:
        return line
    start = line[: TITLE_LENGTH - 2]
    whole_words = start.rpartition(" ")[0]
    if len(whole_words) < TITLE_LENGTH // 2:
        whole_words = start[:-1]
    return f"{whole_words}..."


_FENCES = ("```", "~~~")


class NewEntry(NamedTuple):
    """`values` has the title and the fields of the table, by key. `other_fields` has any others, by label.

    With `description_last`, the Description comes last and starts beside its label. agentctl then reads the whole
    entry, although it ends one at any line with a checkbox.
    """

    values: Mapping[str, str]
    key: str = ""
    by_agent: bool = False
    deliver_to: tuple[str, ...] = ()
    other_fields: Mapping[str, str] = MappingProxyType({})
    description_last: bool = False


def clean_values(values: Mapping[str, str]) -> dict[str, str]:
    """The values of a new entry as they will be read back."""
    cleaned = {}
    for key, text in values.items():
        text = with_plain_newlines(text).replace("\0", "[U+0000]")
        cleaned[key] = clean_value(key, text.strip().strip(SPACES + "\n"))
    if "title" in cleaned:
        cleaned["title"] = one_line(cleaned["title"])
    return cleaned


def check_new_entry(entry: NewEntry) -> None:
    found = entry_violations({"id": feedback_id(1), **clean_values(entry.values)})
    raise_errors(error("bad-field", violation.message, violation.hint) for violation in found)


def entry_lines(new_id: str, entry: NewEntry) -> list[str]:
    values = clean_values(entry.values)
    if entry.key:
        values["owner"] = f"{values.get('owner', Owner.AGENT)} {key_comment(entry.key)}"
    if entry.deliver_to:
        values["deliver_to"] = ", ".join(entry.deliver_to)
    if entry.by_agent:
        values["written_by"] = "agent"
    last = []
    if entry.description_last:
        label = FIELDS["description"].label
        last = _beside_label(label, values.pop("description"))

    lines = [_header(new_id, values["title"])]
    for key, spec in FIELDS.items():
        if key in values:
            lines += _field_lines(spec.label, values[key])
    for label, text in entry.other_fields.items():
        lines += _field_lines(label, text)
    return lines + last


def _header(new_id: str, title: str) -> str:
    if find_marker(title, ticked=False):
        title = title.replace("<!--", "&lt;!--")
    return f"- [ ] {new_id}: {title}"


def _field_lines(label: str, text: str) -> list[str]:
    """The plainest form that reads back as `text`. In a code fence, anything does."""
    lines = text.split("\n")
    beside = [f"  - {label}: {lines[0]}", *_indented(lines[1:])]
    under = [f"  - {label}:", *_indented(lines)]
    forms = [beside, under]
    if text.startswith(_FENCES):
        forms.reverse()
    return next((form for form in forms if _reads_back(form, text)), [f"  - {label}:", *_fenced(lines)])


def _beside_label(label: str, text: str) -> list[str]:
    lines = text.split("\n")
    for first, further in _splits(lines):
        form = [f"  - {label}: {first}", *further]
        if _reads_back(form, "\n".join([first, *(line.removeprefix("    ") for line in further)])):
            return form
    return [f"  - {label}: {AS_QUOTED_BELOW}", *_fenced(lines)]


def _splits(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """The ways to start a text beside its label, plainest first: what stands there, and the lines under it."""
    if lines[0].startswith(_FENCES):
        yield AS_QUOTED_BELOW, _indented(lines)
    else:
        yield lines[0], _indented(lines[1:])
        yield lines[0], _fenced(lines[1:])


def _indented(lines: list[str]) -> list[str]:
    indented = []
    for line in lines:
        if line:
            line = f"    {line}"
        indented.append(line)
    return indented


def _fenced(lines: list[str]) -> list[str]:
    """The lines in a fence that none of them can close."""
    texts = [line.strip(SPACES) for line in lines]
    longest_run = max((len(text) - len(text.lstrip("`")) for text in texts), default=0)
    fence = "`" * max(3, longest_run + 1)
    return _indented([fence, *lines, fence])


def _reads_back(form: list[str], text: str) -> bool:
    if len(form) == 1:
        return True
    sample = "\n".join(["- [ ] FEEDBACK-1: Sample", *form, "  - Owner: agent"])
    feedback = scan_feedback(TextFile("", sample.encode(errors="replace")))
    texts = [field.text for entry in feedback.entries for field in entry.all_fields]
    return not feedback.diagnostics and texts == [text, "agent"]


def with_missing_files(channel: Channel) -> Channel:
    """Plan FEEDBACK.md and STATE.md from their templates, where they do not exist."""
    created = []
    for name, template in ((STATE, STATE_TEMPLATE), (FEEDBACK, FEEDBACK_TEMPLATE)):
        file = channel.file(name)
        if not file.exists:
            created.append(file.with_text(template))
    return channel.with_files(created)


def append_entry(channel: Channel, entry: NewEntry, number_floor: int = 0) -> Channel:
    """Plan a new last entry, numbered above the channel and above `number_floor`."""
    check_new_entry(entry)
    return restore_entry(channel, entry_lines(_id_for(channel, entry, number_floor), entry))


def _id_for(channel: Channel, entry: NewEntry, number_floor: int) -> str:
    for issue in channel.state.issues:
        # An earlier attempt at the same write got as far as STATE.md.
        if entry.key and issue.feedback_id and issue.stored_key == entry.key:
            return issue.feedback_id
    return feedback_id(max(channel.highest_feedback_number(), number_floor) + 1)


def restore_entry(channel: Channel, lines: Sequence[str]) -> Channel:
    """Plan a new last entry from its lines, as they are."""
    if not channel.exists:
        channel = channel.with_files([channel.file(FEEDBACK).with_text(FEEDBACK_TEMPLATE)])
    feedback = channel.feedback
    raise_errors(problem for problem in feedback.faults if problem.code != "repeated-id")
    if _needs_blank_line(feedback):
        lines = ["", *lines]
    end = len(feedback.file.lines)
    channel = channel.with_files([feedback.file.edited([(end, end, feedback.file.joined(lines))])])
    raise_errors(problem for problem in channel.feedback.faults if problem.code == "left-open")
    return channel


def _needs_blank_line(feedback: FeedbackFile) -> bool:
    """Entries follow each other directly, unless the file sets them apart: formatters rewrite a list with gaps."""
    lines = feedback.file.bare_lines
    if not lines or not lines[-1].strip():
        return False
    entries = feedback.entries
    if not entries or entries[-1].end < len(lines):
        return True
    if len(entries) > 1 and entries[-2].end < entries[-1].start:
        return True
    return not feedback.file.line(entries[-1].start + 1).strip()
