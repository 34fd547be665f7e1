"""An issue of STATE.md."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from feedback_hooks.channel.choices import Impact, Owner, Status, read_impact, read_status
from feedback_hooks.channel.fields import FIELDS, Field, names_an_agent, tree_names
from feedback_hooks.channel.ids import feedback_number
from feedback_hooks.channel.keys import KEY_PATTERN
from feedback_hooks.channel.lines import Form, Line, classify
from feedback_hooks.channel.quoting import AS_QUOTED_BELOW, read_body, unquoted
from feedback_hooks.formats.markdown import Outline

EVIDENCE_LABEL = "Evidence Needed"
AS_THE_FEEDBACK_PUT_IT = " (as the feedback put it)"

_IDS = re.compile(r"[*`~]*(ISSUE-[\w.-]*\w)[*`~]*:?\s*(?:(FEEDBACK-[0-9]{1,18})\b(?:\s-\s)?)?")
# What may be left of a header's bullet and checkbox. People's own text is quoted with `>`, and never matches.
_DAMAGED_START = re.compile(r"[^\w>\[]{0,12}(?:[0-9]{1,9}[.)] {0,4})?(?:\[[^\]]{0,12}\][^\w>]{0,8})?(?=ISSUE-)")
_KEY = re.compile(rf"\(Key ({KEY_PATTERN})\)")
_TYPE_IN_NOTES = re.compile(r"(Bug|Feature|Concern|Question):\s*")


class Issue(NamedTuple):
    """An issue on rows `start` up to `end`. `feedback_id` is that of the entry it came from, if it came from one.

    `impact_text` and `status_text` are the first words of those fields, known or not.
    `in_section` says whether it stands under `## Active issues`.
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

    def __hash__(self) -> int:
        return hash((self.id, self.start))

    @property
    def feedback_number(self) -> int | None:
        if not self.feedback_id:
            return None
        return feedback_number(self.feedback_id)

    @property
    def impact(self) -> Impact | None:
        return read_impact(self.impact_text)

    @property
    def status(self) -> Status:
        """An issue that cannot be read is OPEN, since only a clear word settles one."""
        return self._clear_status() or Status.OPEN

    @property
    def unreadable(self) -> bool:
        return self._clear_status() is None

    def _clear_status(self) -> Status | None:
        if not self.has_checkbox:
            return None
        if self.ticked:
            return Status.RESOLVED
        status = read_status(self.status_text or Status.OPEN)
        if status and status.is_settled and self.has_contrary_status:
            return None
        if status and (self.in_section or status.is_settled):
            return status
        return None

    @property
    def has_contrary_status(self) -> bool:
        """Whether any of its Status lines leaves it open."""
        statuses = [read_status(_first_word(field.text)) for field in self.fields if field.label.lower() == "status"]
        return any(status and not status.is_settled for status in statuses)

    @property
    def is_unsettled(self) -> bool:
        return not self.status.is_settled

    @property
    def stored_key(self) -> str:
        key = _KEY.search(_text_of(self.fields, EVIDENCE_LABEL))
        if key is None:
            return ""
        return key[1]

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
    if line.form is Form.CHECKBOX:
        return _IDS.match(line.text, line.content_column)
    start = _DAMAGED_START.match(line.text)
    if start is None:
        return None
    return _IDS.match(line.text, start.end())


def is_header_of_feedback(line: Line) -> bool:
    """Whether it starts an issue from feedback, whatever became of its checkbox."""
    ids = issue_ids_in(line)
    return ids is not None and ids[2] is not None


def read_issue(outline: Outline, start: int, end: int, in_section: bool) -> Issue:
    header = classify(outline.file.line(start))
    if header.form is not Form.CHECKBOX:  # Terminal colours may hide it.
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
    return Issue(
        id=issue_id,
        feedback_id=feedback_id,
        title=title.replace("&lt;", "<"),
        ticked=header.is_ticked,
        impact_text=_first_word(_text_of(body.fields, "Impact") or _text_of(body.fields, "Severity")),
        status_text=_first_word(_text_of(body.fields, "Status")),
        owner=_first_word(_text_of(body.fields, "Owner")).lower() or Owner.AGENT.value,
        fields=body.fields,
        start=start,
        title_end=body.title_end,
        end=end,
        has_checkbox=header.form is Form.CHECKBOX,
        in_section=in_section,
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


def _first_word(text: str) -> str:
    """In upper case, with `in progress` and `decision required` as one word."""
    words = text[:80].partition("<!--")[0].upper().replace("-", "_").replace("\\", "").split()
    if not words:
        return ""
    word = words[0]
    if word in ("DECISION", "IN"):
        word = "_".join(words[:2])
    return word.strip("*_`.,;:")
