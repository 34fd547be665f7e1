"""Recognising an entry or an issue by what it says, whatever its number and formatting."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from feedback_hooks.channel.choices import Owner
from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.fields import CHOICE_FIELDS, Field
from feedback_hooks.channel.ids import id_pattern
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.keys import without_key
from feedback_hooks.channel.record import Record
from feedback_hooks.channel.rendering import issue_lines
from feedback_hooks.channel.words import plain_words

ANY_ID = re.compile(id_pattern("((?i:FEEDBACK)|ISSUE)"))

_KEY_IN_ISSUE = re.compile(r"\(Key\s+[0-9a-f]+\)")

# What to put in place of an ID that a text mentions.
Mention = Callable[[re.Match[str]], str]


class Move(NamedTuple):
    """A change of ID. `old` is empty for an entry that had none."""

    old: str
    new: str
    title: str


def number_in(plain_id: str) -> int | None:
    match = ANY_ID.fullmatch(plain_id)
    if match is None:
        return None
    return int(match[2])


def with_new_ids(header: str, new_ids: Mapping[str, str]) -> str:
    """The header of an issue or a record with its own two IDs replaced, but none that its title mentions."""
    return ANY_ID.sub(lambda old: new_ids.get(old[0], old[0]), header, count=2)


def as_written(mention: re.Match[str]) -> str:
    return mention[0]


def masked(mention: re.Match[str]) -> str:
    return f"{mention[1].upper()}-N"


def title_words(title: str) -> str:
    """IDs are masked, since the title may mention one that has been renumbered."""
    return plain_words(ANY_ID.sub(masked, title))


def entry_words(entry: Entry | Record, mention: Mention = as_written) -> str:
    """What the person wrote. It is the same for an entry and for its record, with or without a marker and a key."""
    if isinstance(entry, Record):
        entry = entry.as_entry()
    fields = []
    for field in sorted(entry.all_fields, key=_field_name):
        text = field.text
        if field.key in CHOICE_FIELDS:
            text = without_key(text).lower()
        if field.key != "owner" or text != Owner.AGENT:
            fields.append(f"{_field_name(field)}: {text}")
    return plain_words(ANY_ID.sub(mention, "\n".join([entry.title, *fields])))


def _field_name(field: Field) -> str:
    return field.key or field.label


def issue_words(lines: list[str]) -> str:
    """An issue's text, checkbox and Status included, without its IDs and its key."""
    text = ANY_ID.sub("", lines[0], count=2) + "\n" + "\n".join(lines[1:])
    return plain_words(_KEY_IN_ISSUE.sub("", text))


def is_untouched(issue_text: list[str], entry: Entry) -> bool:
    """Whether an issue is still as `inject` would write it for this entry."""
    return issue_words(issue_text) == issue_words(issue_lines(entry, "ISSUE-0"))


def have_different_keys(one: Entry | Record | Issue, other: Entry | Record | Issue) -> bool:
    """Entries that store different keys are different entries, even if their words are the same."""
    return bool(one.stored_key and other.stored_key) and one.stored_key != other.stored_key
