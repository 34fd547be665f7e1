"""Three-way merge of entries, issues and archive records."""

from typing import NamedTuple

from feedback_hooks.channel.archive import Record
from feedback_hooks.channel.files import STATE, Channel
from feedback_hooks.channel.identifiers import plain_words
from feedback_hooks.channel.issue import Issue, issue_lines
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.merge.identity import entry_words, is_untouched
from feedback_hooks.merge.items import PLACEHOLDER, Item
from feedback_hooks.merge.line_merge import Hunk, Sides, merge_cleanly, merge_lines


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


class ItemMerge(NamedTuple):
    """The merge of the items of the file called `name`. `git_merged_it` says that git found no conflict in it."""

    sides: Sides
    name: str
    newline: str
    git_merged_it: bool

    def merge(self, base: dict[str, Item], kept: dict[str, Item], moved: dict[str, Item]) -> dict[str, Item]:
        """The items that stay, by label. One that cannot be merged holds conflict markers."""
        merged = {}
        for label, item in (kept | moved).items():
            if label in kept and label in moved:
                merged[label] = self._on_both_sides(base.get(label), kept[label], moved[label])
                continue
            survivor = self._on_one_side(base.get(label), item, is_in_keeper=label in kept)
            if survivor:
                merged[label] = survivor
        if len(merged) > 1:
            merged.pop(PLACEHOLDER, None)
        return merged

    def _on_both_sides(self, base: Item | None, kept: Item, moved: Item) -> Item:
        gap = kept.gap
        if base and base.gap == kept.gap:
            gap = moved.gap
        text = self._merged_text(base, kept, moved) or self.sides.conflict(kept.text, moved.text, self.newline)
        return kept._replace(text=text, gap=gap)

    def _merged_text(self, base: Item | None, kept: Item, moved: Item) -> str | None:
        if base and base.text == kept.text:
            return moved.text
        if _same_lines(kept, moved) or (base and _same_lines(base, moved)):
            return kept.text
        if base and _same_lines(base, kept):
            return moved.text
        if isinstance(kept.scanned, Entry):
            return self._merge_entry(base, kept, moved)
        if isinstance(kept.scanned, Record):
            return self._merge_record(base, kept, moved)
        if isinstance(kept.scanned, Issue) and self.name == STATE:
            return merge_issue(self.sides, base, kept, moved, self.newline)
        return kept.text

    def _merge_entry(self, base: Item | None, kept: Item, moved: Item) -> str | None:
        """Two edits of a person's words are theirs to combine, unless git has done it already."""
        have_same_words = _item_words(kept) == _item_words(moved)
        if base and (have_same_words or self.git_merged_it):
            merged = merge_cleanly(self.sides.git, base.text, kept.text, moved.text)
            if merged:
                return merged
        if have_same_words:
            return max(kept, moved, key=_progress).text
        for reformatted, edited in ((kept, moved), (moved, kept)):
            if base and _item_words(reformatted) == _item_words(base) and _progress(reformatted) <= _progress(edited):
                return edited.text
        return None

    def _merge_record(self, base: Item | None, kept: Item, moved: Item) -> str | None:
        if _item_words(kept) != _item_words(moved):
            if base and self.git_merged_it:
                return merge_cleanly(self.sides.git, base.text, kept.text, moved.text)
            return None
        # Only the date, the formatting or the word `unsettled` differs. The side that changed that word knows more.
        was_unsettled = base is None or _is_unsettled(base)
        if _is_unsettled(kept) == was_unsettled and _is_unsettled(moved) != was_unsettled:
            return moved.text
        return kept.text

    def _on_one_side(self, base: Item | None, item: Item, is_in_keeper: bool) -> Item | None:
        """What stays of an item that one side has added, or that the other has removed."""
        if is_in_keeper:
            own_side, other_side = self.sides.keeper, self.sides.mover
        else:
            own_side, other_side = self.sides.mover, self.sides.keeper

        if isinstance(item.scanned, Entry) and self._ends_up_archived(item.scanned):
            return None
        if base is None:
            if self.name == STATE and self._is_needless(item, own_side, other_side):
                return None
            return item
        if item.label in self.sides.reopened_issues:
            return item
        if _is_unchanged(base, item):
            return None
        if item.label in self.sides.issues_with_threads:
            return item
        if is_in_keeper:
            return item._replace(text=self.sides.conflict(item.text, "", self.newline))
        return item._replace(text=self.sides.conflict("", item.text, self.newline))

    def _ends_up_archived(self, entry: Entry) -> bool:
        """A record that the base has too is not brought in: a cherry-pick leaves its branch's earlier `ack` behind."""
        in_keeper = _has_archived(self.sides.keeper, entry)
        in_mover = _has_archived(self.sides.mover, entry)
        if _has_archived(self.sides.base, entry):
            return in_keeper and in_mover
        return in_keeper or in_mover

    def _is_needless(self, item: Item, own_side: Channel, other_side: Channel) -> bool:
        """Whether one side has only injected it, while the other has finished it or is without its entry."""
        issue = item.scanned
        if not isinstance(issue, Issue) or self.sides.base.links.by_issue_id(issue.id):
            return False
        if item.label in self.sides.reopened_issues:
            return False
        was_finished = other_side.links.by_issue_id(issue.id) is not None
        return (was_finished or self._lacks_inherited_entry(other_side, issue)) and is_as_injected(own_side, issue)

    def _lacks_inherited_entry(self, side: Channel, issue: Issue) -> bool:
        """That side has deleted it, or a cherry-pick has left behind the commit that added it."""
        number = issue.feedback_number
        if number is None or self.sides.base.links.by_feedback_number(number) is None:
            return False
        return side.links.by_feedback_number(number) is None


def _same_lines(one: Item, other: Item) -> bool:
    """Trailing spaces aside."""
    return [line.rstrip() for line in one.text.splitlines()] == [line.rstrip() for line in other.text.splitlines()]


def _item_words(item: Item) -> str:
    """An entry's or a record's words leave out its tick, its marker and its key."""
    if isinstance(item.scanned, Entry | Record):
        return entry_words(item.scanned)
    return plain_words(item.text)


def _is_unchanged(base: Item, item: Item) -> bool:
    return item.label == PLACEHOLDER or base.text == item.text or _item_words(base) == _item_words(item)


def _progress(item: Item) -> tuple[bool, bool]:
    """Orders entries from unprocessed, through withdrawn, to injected."""
    assert isinstance(item.scanned, Entry)
    return bool(item.scanned.issue), item.scanned.ticked


def _is_unsettled(item: Item) -> bool:
    return isinstance(item.scanned, Record) and item.scanned.unsettled


def _has_archived(side: Channel, entry: Entry) -> bool:
    if not entry.id:
        return False
    return any(entry_words(record) == entry_words(entry) for record in side.archive.with_number(entry.number))
