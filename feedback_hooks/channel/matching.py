"""How `links` pairs entries and records with issues. IDs alone will not do: merges and rewrites repeat them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from feedback_hooks.channel.comparison import holds_entry
from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.record import Record
from feedback_hooks.channel.words import plain_words

MOST_CANDIDATES = 8  # Of the things that share an ID, only so many are compared, which keeps linking linear.

Holder = Entry | Record  # What holds a person's words, and may have an issue.


class _Rule(NamedTuple):
    """An issue is a holder's if the two have the same `*_name`, and `confirms` holds."""

    holder_name: Callable[[Holder], Hashable]
    issue_name: Callable[[Issue], Hashable]
    confirms: Callable[[Holder, Issue], bool]


def same_title(one: Holder, other: Holder | Issue) -> bool:
    return one.title == other.title or plain_words(one.title) == plain_words(other.title)


def _same_id_and_title(holder: Holder, issue: Issue) -> bool:
    return holder.id == issue.feedback_id and same_title(holder, issue)


def _is_related(holder: Holder, issue: Issue) -> bool:
    """Triage may retitle an issue, but an agent that rewrites STATE.md may give its ID to something else."""
    if holder.id and holder.number == issue.feedback_number:
        return True
    text = "\n".join([issue.title, *(field.text for field in issue.fields)])
    if holder.id and holder.id in text:
        return True
    description = plain_words(holder.value("description"))
    return same_title(holder, issue) or (bool(description) and description in plain_words(text))


def _was_made_from(holder: Holder, issue: Issue) -> bool:
    """For an issue that has been renumbered, or whose entry a crash or a stale save left unmarked."""
    if holder.issue:
        return same_title(holder, issue)
    return isinstance(holder, Entry) and holds_entry(issue, holder)


def _number(holder: Holder) -> int:
    if not holder.id:
        return -1  # Not None, which would match every issue that is not from feedback.
    return holder.number


# The best evidence first.
_RULES = (
    _Rule(lambda holder: holder.issue, lambda issue: issue.id, _same_id_and_title),
    _Rule(lambda holder: holder.issue, lambda issue: issue.id, same_title),
    _Rule(lambda holder: holder.issue, lambda issue: issue.id, _is_related),
    _Rule(_number, lambda issue: issue.feedback_number, _was_made_from),
)
# An entry must not take, by its IDs alone, an issue that has the title of a record with the same IDs.
RULES_BY_TITLE = tuple(rule for rule in _RULES if rule.confirms is not _is_related)


def assign_issues(
    holders: Sequence[Holder], issues: Sequence[Issue], rules: Sequence[_Rule] = _RULES
) -> dict[Holder, Issue]:
    """Each holder's issue, if it has one. No issue is given to two."""
    assigned: dict[Holder, Issue] = {}
    for rule in rules:
        claimed = set(assigned.values())
        unclaimed: dict[Hashable, list[Issue]] = {}
        for issue in issues:
            if issue.id and issue not in claimed:
                unclaimed.setdefault(rule.issue_name(issue), []).append(issue)
        for holder in holders:
            if holder in assigned:
                continue
            candidates = unclaimed.get(rule.holder_name(holder), [])
            match = next((issue for issue in candidates[:MOST_CANDIDATES] if rule.confirms(holder, issue)), None)
            if match:
                assigned[holder] = match
                candidates.remove(match)
    return assigned
