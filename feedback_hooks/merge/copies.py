"""Removing the second copy of an entry or an issue.

Git applies a commit cleanly even if a squash merge, a cherry-pick or `fix` has brought its entry already, under
another number or into the archive. The copy then has the original's key, which outlasts a renumbering. If one of
the two stores no key, it is known by having the same words, and an ID that is taken.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from feedback_hooks.channel.entry_edits import replace_keys
from feedback_hooks.channel.fields import impact_rank
from feedback_hooks.channel.files import FEEDBACK, HISTORY, STATE, Channel
from feedback_hooks.channel.identifiers import feedback_number
from feedback_hooks.channel.issue import Issue, holds_entry
from feedback_hooks.channel.links import MOST_CANDIDATES, Link, same_title
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.formats.textfile import LineEdit, TextFile
from feedback_hooks.merge.identity import (
    entry_words,
    have_different_keys,
    is_untouched,
    issue_words,
    masked,
    title_words,
    with_new_ids,
)
from feedback_hooks.merge.item_merge import fields_not_in, split_into_fields
from feedback_hooks.repo.sources import literal_pathspecs

_SINGLE_VALUED_FIELDS = ("Impact", "Status", "Owner")


class Duplicate(NamedTuple):
    removed: Link
    original: Link


def without_copies(channel: Channel) -> tuple[Channel, list[Duplicate]]:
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
            edits[HISTORY] += _absorb_finished_issues(channel, removed, original)
        if removed.issue:
            edits[STATE] += _absorb_issue(channel, removed.issue, original)
    channel = channel.with_files(channel.file(name).edited(edits[name]) for name in edits if edits[name])

    # An original with several copies has absorbed only one so far.
    channel, further_copies = without_copies(_with_keys_of_copies(channel, copies))
    return channel, copies + further_copies


def _find_copies(channel: Channel) -> list[Duplicate]:
    """At most one for each original."""
    links = [link for link in channel.links.all() if link.id]
    uses = Counter(feedback_number(link.id) for link in links)
    keys = {link: link.claimed_key for link in links}
    if len(uses) == len(set(keys.values())) == len(links):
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
                candidates = [
                    other for other in candidates if keys[other] == keys[link] or (other.entry and has_taken_id(other))
                ]
            original = next((other for other in candidates if _is_copy(channel, link, other)), None)
            if original:
                copies.append(Duplicate(link, original))
                originals.remove(original)
            else:
                originals.append(link)
    return copies


def _is_copy(channel: Channel, link: Link, original: Link) -> bool:
    original_entry = original.as_entry()
    entry = link.as_entry()
    if original_entry is None or have_different_keys(link.original, original.original):
        return False
    if entry is None:
        return link.issue is not None and bool(original.issue_id) and holds_entry(link.issue, original_entry)
    if _may_be_said_again(link, original) and not _was_replayed(channel, link, original):
        return False
    if link.claimed_key != original.claimed_key:
        return entry_words(entry) == entry_words(original_entry)
    if original_entry.stored_key and impact_rank(entry.impact) > impact_rank(original_entry.impact):
        entry, original_entry = _without_impact(entry), _without_impact(original_entry)  # It is from before an `amend`.
    return entry_words(entry, masked) == entry_words(original_entry, masked)


def _may_be_said_again(link: Link, original: Link) -> bool:
    """Whether someone may have pasted a finished entry back from the archive, to raise it anew."""
    if not link.unprocessed or link.original.stored_key or link.id != original.id:
        return False
    return _is_finished(original) and not (original.issue and original.issue.is_unsettled)


def _was_replayed(channel: Channel, link: Link, original: Link) -> bool:
    """Whether HEAD has it from a commit that was written before the original was archived, as after a rebase."""
    added = _time_of_addition(channel, FEEDBACK, link.original.start)
    archived = _time_of_addition(channel, HISTORY, original.original.start)
    return added is not None and archived is not None and added < archived


def _time_of_addition(channel: Channel, name: str, row: int) -> int | None:
    """The author's time of the commit that brought this line; None if HEAD lacks it."""
    project, file = channel.source.project, channel.file(name)
    if project.repository is None:
        return None
    git, line, pathspecs = project.repository.git, file.line(row), literal_pathspecs(project, [file.path])
    if not (pathspecs and git.attempt("grep", "--count", "--fixed-strings", "-e", line, "HEAD", "--", *pathspecs)):
        return None
    time = git.attempt("log", "-1", "--no-show-signature", "--format=%at", f"-S{line}", "HEAD", "--", *pathspecs)
    return int(time) if time else None


def _is_finished(link: Link) -> bool:
    return link.entry is None and link.record is not None and not link.record.unsettled


def _without_impact(entry: Entry) -> Entry:
    return entry._replace(fields={key: field for key, field in entry.fields.items() if key != "impact"})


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
    if is_untouched(state.lines_of(copy), entry) and (original.issue or _is_finished(original)):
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


def _absorb_finished_issues(channel: Channel, copy: Link, original: Link) -> Iterator[LineEdit]:
    """Edits of HISTORY.md, so that the copy's IDs, which may be another entry's, do not count as finished."""
    history = channel.history
    finished = [issue for issue in channel.archive.finished_issues if same_title(issue, copy.original)]
    seen = set()
    for issue in finished:
        words = issue_words(history.bare_lines[issue.start : issue.end])
        if (issue.id, issue.feedback_id) == (copy.issue_id, copy.id):
            header = with_new_ids(history.line(issue.start), {issue.id: original.issue_id, copy.id: original.id})
            if words in seen:
                yield _removal(history, issue.start, issue.end)
            else:
                yield history.line_edit(issue.start, header)
        seen.add(words)


def _with_keys_of_copies(channel: Channel, copies: list[Duplicate]) -> Channel:
    """A copy's thread becomes the original's."""
    new_keys = {}
    for removed, original in copies:
        key = removed.original.stored_key
        if key and not original.original.stored_key and channel.links.by_key(original.key):
            new_keys[original.key] = key
    return replace_keys(channel, new_keys)
