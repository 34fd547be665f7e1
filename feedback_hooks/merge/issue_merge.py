"""Three-way merge of the lines of one issue."""

from feedback_hooks.channel.entry import Entry
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.issue import Issue
from feedback_hooks.channel.rendering import issue_lines
from feedback_hooks.channel.words import plain_words
from feedback_hooks.merge.identity import is_untouched
from feedback_hooks.merge.items import Item
from feedback_hooks.merge.line_merge import Hunk, merge_lines
from feedback_hooks.merge.sides import Sides


def merge_issue(sides: Sides, base: Item | None, kept: Item, moved: Item, newline: str) -> str | None:
    """The text of an issue that both sides have changed, or both have added; None if it stays a conflict."""
    assert isinstance(kept.scanned, Issue)
    assert isinstance(moved.scanned, Issue)
    if base:
        base_text = base.text
    elif is_as_injected(sides.mover, moved.scanned):
        return kept.text
    elif is_as_injected(sides.keeper, kept.scanned):
        return moved.text
    else:
        entry = _entry_of_issue(sides.keeper, kept.scanned)
        if entry is None:
            return None
        base_text = "".join(line + newline for line in issue_lines(entry, kept.scanned.id))

    if plain_words(moved.text) == plain_words(base_text):  # That side has only run a formatter.
        return kept.text
    if plain_words(kept.text) == plain_words(base_text):
        return moved.text
    lines = []
    for hunk in merge_lines(sides.git, base_text, kept.text, moved.text):
        merged = _merge_hunk(hunk, keeps_additions=kept.label in sides.issues_with_threads)
        if merged is None:
            return None
        lines += merged
    return "".join(lines)


def is_as_injected(channel: Channel, issue: Issue) -> bool:
    entry = _entry_of_issue(channel, issue)
    return entry is not None and is_untouched(channel.state.lines_of(issue), entry)


def _entry_of_issue(channel: Channel, issue: Issue) -> Entry | None:
    link = channel.links.by_issue_id(issue.id)
    if link is None or link.issue != issue:
        return None
    return link.as_entry()


def _merge_hunk(hunk: Hunk, keeps_additions: bool) -> list[str] | None:
    """With `keeps_additions`, fields that the two sides added in one place all stay."""
    if not hunk.is_conflict or _words(hunk.moved) in (_words(hunk.base), _words(hunk.kept)):
        return hunk.kept
    if _words(hunk.kept) == _words(hunk.base):
        return hunk.moved
    if not keeps_additions:
        return None
    base, kept, moved = map(split_into_fields, (hunk.base, hunk.kept, hunk.moved))
    if _has_all(moved, base):
        return hunk.kept + fields_not_in(moved, base + kept)
    if _has_all(kept, base):
        return hunk.moved + fields_not_in(kept, base + moved)
    return None


def split_into_fields(lines: list[str]) -> list[list[str]]:
    """The lines of each bullet. Within a field, a person's further lines are quoted, so none starts like one."""
    fields: list[list[str]] = []
    for line in lines:
        if not fields or line.lstrip().startswith(("- ", "* ", "+ ")):
            fields.append([])
        fields[-1].append(line)
    return fields


def fields_not_in(fields: list[list[str]], others: list[list[str]]) -> list[str]:
    """The lines of those `fields` that say something that none of `others` does."""
    known = set(map(_words, others))
    return [line for field in fields if _words(field) not in known for line in field]


def _has_all(fields: list[list[str]], wanted: list[list[str]]) -> bool:
    return not fields_not_in(wanted, fields)


def _words(lines: list[str]) -> str:
    return plain_words("\n".join(lines))
