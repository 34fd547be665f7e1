"""Whether an issue holds an entry's words."""

from __future__ import annotations

from typing import NamedTuple

from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.fields import CHOICE_FIELDS, CORE_FIELDS, FIELDS, Field
from feedback_hooks.channel.issue import AS_THE_FEEDBACK_PUT_IT, EVIDENCE_LABEL, Issue
from feedback_hooks.channel.keys import without_key
from feedback_hooks.channel.quoting import read_body
from feedback_hooks.channel.rendering import issue_fields
from feedback_hooks.channel.words import plain_words

_NOT_THE_PERSONS_WORDS = ("Impact", "Status", "Owner", EVIDENCE_LABEL)
_TITLES_FROM_AGENTCTL = ("bug", "feature", "concern", "question")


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
    parts = _parts(entry, issue)
    if _first_missing([part.text for part in parts], text) is None:  # Most texts stand there letter for letter.
        return None
    index = _first_missing([plain_words(part.text) for part in parts], plain_words(text))
    if index is None:
        return None
    return parts[index]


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
    choices = [field for field in fields if field.key in CHOICE_FIELDS]
    wordy_choices = [field for field in choices if field.has_remark or not field.value.isalpha()]
    parts = [Part("title", entry.start, entry.title)]
    parts += [_part(field, field.text) for field in (*texts, *entry.other_fields)]
    parts += [_part(field, without_key(field.text)) for field in wordy_choices]
    return parts


def _part(field: Field, text: str) -> Part:
    if field.key:
        return Part(FIELDS[field.key].label, field.row, text)
    return Part(field.label or "text", field.row, text)
