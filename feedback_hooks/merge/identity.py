"""Recognising an entry or an issue by what it says, and deciding which of two with one ID keeps it."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from feedback_hooks.channel.archive import Record
from feedback_hooks.channel.fields import CHOICE_FIELDS, Field, Owner
from feedback_hooks.channel.files import Channel, channel_paths
from feedback_hooks.channel.identifiers import id_pattern, plain_words, without_key
from feedback_hooks.channel.issue import Issue, issue_lines
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import committed

# With its first letters spelt out, a search skips to them.
ANY_ID = re.compile(id_pattern("(F(?i:EEDBACK)|f(?i:EEDBACK)|ISSUE)"))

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


# Where an ID is looked for outside a merge, the most widely known first.
PUBLISHED_FIRST: tuple[str, ...] = ("@{upstream}", "origin/HEAD", "HEAD^", "HEAD")


class Seniority:
    """Ranks by the first of `revisions` that has the ID with that title. Each is read only if it is needed."""

    def __init__(self, project: Project, revisions: tuple[str, ...]) -> None:
        self._project = project
        self._revisions = revisions
        self._known_at: dict[str, set[tuple[str, str]]] = {}

    def rank(self, plain_id: str, title: str) -> int:
        """The lower, the more senior."""
        for rank, revision in enumerate(self._revisions):
            if revision not in self._known_at:
                self._known_at[revision] = self._ids_and_titles(revision)
            if (plain_id, title_words(title)) in self._known_at[revision]:
                return rank
        return len(self._revisions)

    def is_committed(self, link: Link) -> bool:
        """With no `revisions`, the files are themselves a commit's."""
        return not self._revisions or self.rank(link.id, link.title) < len(self._revisions)

    def _ids_and_titles(self, revision: str) -> set[tuple[str, str]]:
        if self._project.repository is None:
            return set()
        source = committed(self._project, revision, channel_paths(self._project))
        if source is None:
            return set()
        channel = Channel(source)
        entries = {(entry.id, title_words(entry.title)) for entry in channel.feedback.entries}
        return entries | {(issue.id, title_words(issue.title)) for issue in channel.state.issues}
