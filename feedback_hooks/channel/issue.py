"""An issue of STATE.md: reading one, writing an entry as one, and whether one holds an entry's words."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from feedback_hooks.channel.fields import (
    CHOICE_FIELDS,
    CORE_FIELDS,
    EXTRA_FIELDS,
    FIELDS,
    TYPES,
    Field,
    Impact,
    IssueStatus,
    Owner,
    names_an_agent,
    read_impact,
    read_status,
    tree_names,
)
from feedback_hooks.channel.identifiers import KEY_PATTERN, feedback_number, plain_words, without_key
from feedback_hooks.channel.lines import Line, LineForm, classify
from feedback_hooks.channel.quoting import AS_QUOTED_BELOW, field_lines, quoted_lines, read_body, text_lines, unquoted
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.formats.markdown import Outline, without_comments

EVIDENCE_LABEL = "Evidence Needed"
AS_THE_FEEDBACK_PUT_IT = " (as the feedback put it)"

_IDS = re.compile(r"[*`~]*(ISSUE-[\w.-]*\w)[*`~]*:?\s*(?:(FEEDBACK-[0-9]{1,18})\b(?:\s-\s)?)?")
# What may be left of a header's bullet and checkbox. People's own text is quoted with `>`, and never matches.
_DAMAGED_START = r"[^\w>\[]{0,12}(?:[0-9]{1,9}[.)] {0,4})?(?:\[[^\]]{0,12}\][^\w>]{0,8})?(?=ISSUE-)"
_KEY = re.compile(rf"\(Key ({KEY_PATTERN})\)")
_WORD = re.compile(r"[^\W_]+")
_STATUS_IF_PUT_OFF = {IssueStatus.DEFERRED.value: IssueStatus.DEFERRED}
_TYPE_IN_NOTES = re.compile(r"(Bug|Feature|Concern|Question):\s*")


class Issue(NamedTuple):
    """An issue on rows `start` up to `end`. `feedback_id` is that of the entry it came from, if it came from one.

    `impact_text` and `status_text` are the first words of those fields, known or not.
    `in_section` says whether it stands under `## Active issues`. `stored_key` is its entry's, or empty.
    """

    id: str
    feedback_id: str
    title: str
    ticked: bool
    impact_text: str
    status_text: str
    owner: str
    fields: tuple[Field, ...]
    start: int
    title_end: int
    end: int
    has_checkbox: bool
    in_section: bool
    stored_key: str

    def __hash__(self) -> int:
        return self.start

    @property
    def feedback_number(self) -> int | None:
        if not self.feedback_id:
            return None
        return feedback_number(self.feedback_id)

    @property
    def impact(self) -> Impact | None:
        return read_impact(self.impact_text)

    @property
    def status(self) -> IssueStatus:
        """An issue that cannot be read is OPEN, since only a clear word settles one."""
        return self._clear_status() or IssueStatus.OPEN

    @property
    def unreadable(self) -> bool:
        return self._clear_status() is None

    def _clear_status(self) -> IssueStatus | None:
        if not self.has_checkbox:
            return None
        if self.is_put_off:
            return _STATUS_IF_PUT_OFF.get(self.status_text, IssueStatus.OPEN)
        if self.ticked:
            return IssueStatus.RESOLVED
        status = read_status(self.status_text or IssueStatus.OPEN)
        if status and status.is_settled:
            return None if self.has_contrary_status else status
        return status if self.in_section else None

    @property
    def is_put_off(self) -> bool:
        """Whether it is DEFERRED, or comes from feedback and is done with a qualifier, as in `DONE (partly)`."""
        status = read_status(self.status_text)
        if status is not IssueStatus.RESOLVED or not self.feedback_id:
            return status is IssueStatus.DEFERRED
        first_line = without_comments(_text_of(self.fields, "Status")[:200]).partition("\n")[0]
        return len(_WORD.findall(first_line)) > 1

    @property
    def has_contrary_status(self) -> bool:
        """Whether any of its Status lines leaves it open."""
        statuses = [read_status(_first_word(field.text)) for field in self.fields if field.label.lower() == "status"]
        return any(status and not status.is_settled for status in statuses)

    @property
    def is_unsettled(self) -> bool:
        return not self.status.is_settled

    @property
    def by_agent(self) -> bool:
        return names_an_agent(self.value("written_by"))

    @property
    def deliver_to(self) -> tuple[str, ...]:
        return tree_names(self.value("deliver_to"))

    def field(self, label: str) -> Field | None:
        return _field(self.fields, label)

    def value(self, key: str) -> str:
        """What the issue holds of its entry's field `key`, with whatever triage has added."""
        if key == "impact":
            return self.impact_text
        if key == "owner":
            return self.owner
        if key in ("type", "description"):
            return self._type_and_description()[key]
        text = _text_of(self.fields, FIELDS[key].label_in_issue)
        if key == "expected":
            return text.replace("&lt;", "<").replace(AS_THE_FEEDBACK_PUT_IT, "", 1)
        return text

    def _type_and_description(self) -> dict[str, str]:
        notes = _text_of(self.fields, FIELDS["description"].label_in_issue)
        prefix = _TYPE_IN_NOTES.match(notes)
        if prefix is None:
            return {"type": "", "description": notes}
        return {"type": prefix[1].lower(), "description": notes[prefix.end() :].removeprefix(f"{AS_QUOTED_BELOW}\n")}


def issue_ids_in(line: Line) -> re.Match[str] | None:
    """The issue's ID, and its entry's if it follows, where they start the line's text."""
    if line.form is LineForm.CHECKBOX:
        return _IDS.match(line.text, line.content_column)
    start = re.match(_DAMAGED_START, line.text)
    if start is None:
        return None
    return _IDS.match(line.text, start.end())


def is_header_of_feedback(line: Line) -> bool:
    """Whether it starts an issue from feedback, whatever became of its checkbox."""
    ids = issue_ids_in(line)
    return ids is not None and ids[2] is not None


def read_issue(outline: Outline, start: int, end: int, in_section: bool) -> Issue:
    header = classify(outline.file.line(start))
    if header.form is not LineForm.CHECKBOX:  # Terminal colours may hide it.
        header = classify(outline.lines[start])
    body = read_body(outline.lines[start + 1 : end], start + 1, outline.is_prose)
    issue_id = feedback_id = ""
    title = header.content.strip()
    ids = issue_ids_in(header)
    if ids:
        issue_id, feedback_id = ids.groups(default="")
        title = header.text[ids.end() :].strip()
    if feedback_id:
        title = unquoted(title, outline.lines[start + 1 : body.title_end])
    texts = {field.label.lower(): field.text for field in reversed(body.fields)}  # The first of a label counts.
    key = _KEY.search(texts.get(EVIDENCE_LABEL.lower(), ""))
    return Issue(
        id=issue_id,
        feedback_id=feedback_id,
        title=title.replace("&lt;", "<"),
        ticked=header.is_ticked,
        impact_text=_first_word(texts.get("impact") or texts.get("severity", "")),
        status_text=_first_word(texts.get("status", "")),
        owner=_first_word(texts.get("owner", "")).lower() or Owner.AGENT.value,
        fields=body.fields,
        start=start,
        title_end=body.title_end,
        end=end,
        has_checkbox=header.form is LineForm.CHECKBOX,
        in_section=in_section,
        stored_key=key[1] if key else "",
    )


def _field(fields: Iterable[Field], label: str) -> Field | None:
    label = label.lower()
    for field in fields:
        if field.label.lower() == label:
            return field
    return None


def _text_of(fields: Iterable[Field], label: str) -> str:
    field = _field(fields, label)
    if field is None:
        return ""
    return field.text


@lru_cache(maxsize=32)
def _first_word(text: str) -> str:
    """In upper case, with `in progress` and `decision required` as one word."""
    words = text[:80].partition("<!--")[0].upper().replace("-", "_").replace("\\", "").split()
    if not words:
        return ""
    word = words[0]
    if word in ("DECISION", "IN"):
        word = "_".join(words[:2])
    return word.strip("*_`.,;:")


_AGENTCTL_TAKES_FOR_EMPTY = ("none", "none.", "tbd", "todo", "unknown", "n/a")


def issue_lines(entry: Entry, issue_id: str, key: str = "") -> list[str]:
    lines = header_lines(entry, issue_id)
    for lines_of_field in issue_fields(entry, key).values():
        lines += lines_of_field
    return lines


def header_lines(entry: Entry, issue_id: str) -> list[str]:
    """agentctl takes text in angle brackets for a placeholder, here and in the Unblock Condition."""
    title, *more_title = text_lines(entry.title)
    return [f"- [ ] {issue_id}: {entry.id} - {title.replace('<', '&lt;')}", *quoted_lines(more_title, "  ")]


def issue_fields(entry: Entry, key: str = "") -> dict[str, list[str]]:
    """The lines of each field of a new issue, by label and in order."""
    fields = {
        "Impact": field_lines("Impact", entry.impact),
        "Status": field_lines("Status", IssueStatus.OPEN),
        "Owner": field_lines("Owner", entry.owner),
        FIELDS["expected"].label_in_issue: _unblock_condition(entry),
        EVIDENCE_LABEL: field_lines(EVIDENCE_LABEL, _evidence_needed(key)),
        FIELDS["description"].label_in_issue: _notes(entry),
    }
    for name in ("proposed_action", *EXTRA_FIELDS):
        if name in entry.fields:
            label = FIELDS[name].label_in_issue
            fields[label] = field_lines(label, entry.fields[name].text)
    return fields


def _evidence_needed(key: str) -> str:
    """It names the entry's key, which later edits of the entry then cannot change.

    That is no comment, as it is in an entry, because agentctl would take one for a placeholder.
    """
    text = "Output that shows the expected behaviour."
    if not key:
        return text
    return f"{text} (Key {key})"


def _unblock_condition(entry: Entry) -> list[str]:
    expected = entry.value("expected")
    first, *further = field_lines(FIELDS["expected"].label_in_issue, expected)
    if text_lines(expected)[0].strip().lower() in _AGENTCTL_TAKES_FOR_EMPTY:
        first += AS_THE_FEEDBACK_PUT_IT
    return [first.replace("<", "&lt;"), *further]


def _notes(entry: Entry) -> list[str]:
    """The type and the description, then the remarks on choices and the fields that the table does not have."""
    label = f"{FIELDS['description'].label_in_issue}: {entry.value('type').capitalize()}"
    lines = field_lines(label, entry.value("description"))
    remarks = [entry.fields[key] for key in FIELDS if key in entry.fields and entry.fields[key].has_remark]
    for field in (*remarks, *entry.other_fields):
        lines += quoted_lines(text_lines(_with_label(field)))
    return lines


def _with_label(field: Field) -> str:
    if field.label:
        return f"{field.label}: {without_key(field.text)}"
    return f"- {field.text}"


_NOT_THE_PERSONS_WORDS = ("Impact", "Status", "Owner", EVIDENCE_LABEL)
_TITLES_FROM_AGENTCTL = TYPES


class Part(NamedTuple):
    """A piece of an entry's text, with its name and its row in FEEDBACK.md."""

    name: str
    row: int
    text: str


def holds_entry(issue: Issue, entry: Entry) -> bool:
    """Whether the issue has just what injecting the entry would write of its text.

    Whole fields are compared, because "drop the table" is contained in "do not drop the table".
    """
    if entry.value("owner") not in ("", issue.owner) or plain_words(entry.title) != plain_words(issue.title):
        return False
    held = {(field.label, plain_words(field.text)) for field in issue.fields}
    for label, lines in issue_fields(entry).items():
        if label not in _NOT_THE_PERSONS_WORDS:
            written = read_body(lines, 0).fields[0]
            if (label, plain_words(written.text)) not in held:
                return False
    return True


def first_part_missing(entry: Entry, issue: Issue, lines: list[str]) -> Part | None:
    """The first text of the entry that its issue, given with its `lines`, lacks. Triage may rewrap it or add to it."""
    text = "\n".join(lines).replace(AS_THE_FEEDBACK_PUT_IT, "")
    # Most texts stand there letter for letter, with their further lines quoted.
    if _first_missing(_texts_of(entry), text.replace("\n    > ", "\n")) is None:
        return None
    parts = _parts(entry, issue)
    index = _first_missing([plain_words(part.text) for part in parts], plain_words(text))
    if index is None:
        return None
    return parts[index]


def _texts_of(entry: Entry) -> list[str]:
    """All that it says beyond its plain choices."""
    fields = (*entry.fields.values(), *entry.other_fields)
    return [entry.title, *(field.text for field in fields if not _is_plain_choice(field))]


def _is_plain_choice(field: Field) -> bool:
    return field.key in CHOICE_FIELDS and field.value.isalpha() and not field.has_remark


def _first_missing(wanted: list[str], held: str) -> int | None:
    offset = 0
    for index, text in enumerate(wanted):
        offset = held.find(text, offset)  # They are mostly in order, which keeps this linear.
        if offset < 0:
            offset = held.find(text)
        if offset < 0:
            return index
    return None


def _parts(entry: Entry, issue: Issue) -> list[Part]:
    fields = [entry.fields[key] for key in FIELDS if key in entry.fields]
    texts = [field for field in fields if field.key not in CHOICE_FIELDS]
    if issue.title in _TITLES_FROM_AGENTCTL:  # It copied only the first lines of the core fields.
        return [_part(field, field.text.partition("\n")[0]) for field in texts if field.key in CORE_FIELDS]
    wordy_choices = [field for field in fields if field.key in CHOICE_FIELDS and not _is_plain_choice(field)]
    parts = [Part("title", entry.start, entry.title)]
    parts += [_part(field, field.text) for field in (*texts, *entry.other_fields)]
    parts += [_part(field, without_key(field.text)) for field in wordy_choices]
    return parts


def _part(field: Field, text: str) -> Part:
    if field.key:
        return Part(FIELDS[field.key].label, field.row, text)
    return Part(field.label or "text", field.row, text)
