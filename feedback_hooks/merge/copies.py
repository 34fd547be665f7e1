"""Removing the second copy of an entry or an issue.

Git applies a commit cleanly even if a squash merge, a cherry-pick or `fix` has brought its entry already, under
another number or into the archive. The copy then has the same words as the original, and an ID that is taken.
"""

from collections import Counter
from typing import NamedTuple

from feedback_hooks.channel.entry_edits import replace_keys
from feedback_hooks.channel.files import FEEDBACK, HISTORY, STATE, Channel
from feedback_hooks.channel.identifiers import feedback_number
from feedback_hooks.channel.issue import Issue, holds_entry
from feedback_hooks.channel.links import MOST_CANDIDATES, Link
from feedback_hooks.formats.textfile import LineEdit, TextFile
from feedback_hooks.merge.identity import (
    entry_words,
    have_different_keys,
    is_untouched,
    masked,
    title_words,
    with_new_ids,
)
from feedback_hooks.merge.item_merge import fields_not_in, split_into_fields

_SINGLE_VALUED_FIELDS = ("Impact", "Status", "Owner")


class Copy(NamedTuple):
    removed: Link
    original: Link


def without_copies(channel: Channel) -> tuple[Channel, list[Copy]]:
    """No word is lost: what triage wrote in a copy's issue goes into the original's."""
    copies = _find_copies(channel)
    if not copies:
        return channel, []
    edits: dict[str, list[LineEdit]] = {FEEDBACK: [], STATE: [], HISTORY: []}
    for removed, original in copies:
        if removed.entry:
            edits[FEEDBACK].append(_removal(channel.feedback.file, removed.entry.start, removed.entry.end))
        if removed.record:
            edits[HISTORY].append(_removal(channel.history, removed.record.start, removed.record.end))
        if removed.issue:
            edits[STATE] += _absorb_issue(channel, removed.issue, original)
    channel = channel.with_files(channel.file(name).edited(edits[name]) for name in edits if edits[name])

    # An original with several copies has absorbed only one so far.
    channel, further_copies = without_copies(_with_keys_of_copies(channel, copies))
    return channel, copies + further_copies


def _find_copies(channel: Channel) -> list[Copy]:
    """At most one for each original."""
    links = [link for link in channel.links.all() if link.id]
    uses = Counter(feedback_number(link.id) for link in links)
    if len(uses) == len(links):
        return []

    def has_taken_id(link: Link) -> bool:
        return uses[feedback_number(link.id)] > 1

    def rank(link: Link) -> tuple[bool, ...]:
        """The original is the one that has come furthest, and then the one whose ID is its own."""
        was_never_injected = not link.issue_id
        is_unarchived = link.record is None
        return link.has_only_issue, was_never_injected, has_taken_id(link), is_unarchived

    by_title: dict[str, list[Link]] = {}
    for link in sorted(links, key=rank):
        by_title.setdefault(title_words(link.title), []).append(link)

    copies = []
    for with_same_title in by_title.values():
        originals: list[Link] = []
        for link in with_same_title:
            candidates = originals[-MOST_CANDIDATES:]
            if not has_taken_id(link):
                # The one whose ID clashes may have come further, and so be ranked as the original.
                candidates = [other for other in candidates if other.entry and has_taken_id(other)]
            original = next((other for other in candidates if _is_copy(link, other)), None)
            if original:
                copies.append(Copy(link, original))
                originals.remove(original)
            else:
                originals.append(link)
    return copies


def _is_copy(link: Link, original: Link) -> bool:
    original_entry = original.as_entry()
    entry = link.as_entry()
    if original_entry is None or have_different_keys(link.original, original.original):
        return False
    if entry is None:
        return link.issue is not None and bool(original.issue_id) and holds_entry(link.issue, original_entry)
    if entry.stored_key and entry.stored_key == original_entry.stored_key:
        return entry_words(entry, masked) == entry_words(original_entry, masked)
    # With no key to go by, an unprocessed entry that repeats an ID as well may have been pasted to say it again.
    is_said_again = link.unprocessed and entry.number == original_entry.number
    return not is_said_again and entry_words(entry) == entry_words(original_entry)


def _removal(file: TextFile, start: int, end: int) -> LineEdit:
    """Of two blank lines that would be left side by side, one goes too."""
    if start > 0 and not file.line(start - 1).strip() and not file.line(end).strip():
        start -= 1
    return start, end, ""


def _absorb_issue(channel: Channel, copy: Issue, original: Link) -> list[LineEdit]:
    """Edits of STATE.md that leave one issue, under the original's IDs."""
    state = channel.state
    entry = original.as_entry()
    assert entry is not None
    removal = _removal(state.file, copy.start, copy.end)
    is_finished = original.entry is None and original.record is not None and not original.record.unsettled
    if is_untouched(state.lines_of(copy), entry) and (original.issue or is_finished):
        return [removal]

    header, *body = state.file.lines[copy.start : copy.end]
    header = with_new_ids(header, {copy.id: original.issue_id, copy.feedback_id: original.id})
    issue = original.issue
    if issue is None:
        return [(copy.start, copy.start + 1, header)]
    if is_untouched(state.lines_of(issue), entry):
        return [removal, (issue.start, issue.end, state.file.joined(line.rstrip("\r\n") for line in (header, *body)))]

    notes = [field for field in copy.fields if field.label not in _SINGLE_VALUED_FIELDS]
    fields = split_into_fields([state.file.line(row) for field in notes for row in range(field.row, field.end)])
    added = fields_not_in(fields, split_into_fields(state.lines_of(issue)))
    return [removal, (issue.end, issue.end, state.file.joined(added))]


def _with_keys_of_copies(channel: Channel, copies: list[Copy]) -> Channel:
    """A copy's thread becomes the original's."""
    new_keys = {}
    for removed, original in copies:
        key = removed.original.stored_key
        if key and not original.original.stored_key and channel.links.by_key(original.key):
            new_keys[original.key] = key
    return replace_keys(channel, new_keys)
