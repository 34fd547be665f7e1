"""Merging one file. Git merges an outline in which each item is a single line, so that items never collide."""

from feedback_hooks.channel.identifiers import plain_words
from feedback_hooks.formats.textfile import line_end_of
from feedback_hooks.merge.item_merge import ItemMerge
from feedback_hooks.merge.items import Item, Pieces, cut_into_pieces, items_by_label
from feedback_hooks.merge.line_merge import Hunk, Sides, merge_lines

# In an outline, this and an item's label stand for the item.
_ITEM_PREFIX = "\x1f\x1eitem "


def merge_file(sides: Sides, name: str, git_merged_it: bool) -> str:
    """The merged text of the file called `name`, with markers round whatever stays a conflict."""
    if sides.keeper.file(name).text:
        newline = sides.keeper.file(name).newline
    else:
        newline = sides.mover.file(name).newline
    base, kept, moved = (cut_into_pieces(side, name, newline) for side in (sides.base, sides.keeper, sides.mover))
    base_items, kept_items, moved_items = map(items_by_label, (base, kept, moved))
    items = ItemMerge(sides, name, newline, git_merged_it).merge(base_items, kept_items, moved_items)

    # An item that stays although one side removed it must look to git like the other side's addition.
    on_both_sides = items.keys() & kept_items.keys() & moved_items.keys()
    staying = set(items)
    base_outline = _outline(base, on_both_sides)
    kept_outline = _outline(kept, staying)
    moved_outline = _outline(moved, staying)
    hunks = []
    for hunk in merge_lines(sides.git, base_outline, kept_outline, moved_outline):
        hunks += _narrowed(hunk)

    text = _filled_in(hunks, items, sides, newline)
    if kept_outline.startswith(_ITEM_PREFIX) or moved_outline.startswith(_ITEM_PREFIX):
        return text.lstrip("\r\n")  # The first item needs no gap.
    return text


def _outline(pieces: Pieces, labels: set[str]) -> str:
    lines = []
    for piece in pieces:
        if isinstance(piece, str):
            lines.append(piece)
        elif piece.label in labels:
            lines.append(f"{_ITEM_PREFIX}{piece.label}\n")
    return "".join(lines)


def _filled_in(hunks: list[Hunk], items: dict[str, Item], sides: Sides, newline: str) -> str:
    """An item that the sides put in different places goes in the first. Both sides of a conflict show theirs."""
    placed: set[str] = set()

    def text_of(lines: list[str], skipped: set[str]) -> str:
        parts = []
        for line in lines:
            if not _is_item(line):
                parts.append(line)
                continue
            item = items[line.removeprefix(_ITEM_PREFIX).removesuffix("\n")]
            if item.label not in skipped:
                parts += [item.gap, item.text]
            placed.add(item.label)
        return "".join(parts)

    texts = []
    for hunk in hunks:
        if hunk.is_conflict:
            texts.append(sides.conflict(text_of(hunk.kept, set()), text_of(hunk.moved, set()), newline))
        else:
            texts.append(text_of(hunk.kept, placed))
    return "".join(texts)


def _is_item(line: str) -> bool:
    return line.startswith(_ITEM_PREFIX)


def _is_prose(line: str) -> bool:
    return bool(line.strip()) and not _is_item(line)


def _prose(lines: list[str]) -> list[str]:
    return [line.rstrip() for line in lines if _is_prose(line)]


def _clean(lines: list[str]) -> Hunk:
    return Hunk(lines, [], [], is_conflict=False)


def _narrowed(hunk: Hunk) -> list[Hunk]:
    """The hunk, with a conflict only round prose that both sides changed."""
    if not hunk.is_conflict:
        return [hunk]
    base, kept, moved = _prose(hunk.base), _prose(hunk.kept), _prose(hunk.moved)
    if _adds_nothing(moved, base, kept):
        return [_clean(_with_items_of(hunk.kept, hunk.moved, items_first=False))]
    if _adds_nothing(kept, base, moved):
        return [_clean(_with_items_of(hunk.moved, hunk.kept, items_first=True))]

    head = _common_start(hunk.kept, hunk.moved)
    kept, moved = hunk.kept[len(head) :], hunk.moved[len(head) :]
    tail = _common_end(kept, moved)
    conflict = hunk._replace(kept=kept[: len(kept) - len(tail)], moved=moved[: len(moved) - len(tail)])
    return [_clean(head), conflict, _clean(tail)]


def _adds_nothing(prose: list[str], base: list[str], other_side: list[str]) -> bool:
    """Whether taking the other side's prose loses no change of this side's, other than to its formatting."""
    words = plain_words("\n".join(prose))
    if words in (plain_words("\n".join(base)), plain_words("\n".join(other_side))):
        return other_side != base or prose == base
    return not base and _is_subsequence(prose, other_side)


def _is_subsequence(some: list[str], lines: list[str]) -> bool:
    remaining = iter(lines)
    return all(line in remaining for line in some)  # Each `in` consumes the iterator up to its match.


def _common_start(one: list[str], other: list[str]) -> list[str]:
    common = []
    for line, other_line in zip(one, other, strict=False):
        if line != other_line:
            break
        common.append(line)
    return common


def _common_end(one: list[str], other: list[str]) -> list[str]:
    backwards = _common_start(one[::-1], other[::-1])
    return backwards[::-1]


def _with_items_of(layout: list[str], other: list[str], items_first: bool) -> list[str]:
    """`layout`, with each item of `other` under the line of prose that it stood under there.

    Where `layout` has items in that place too, those of `other` go after them, or with `items_first` before.
    """
    under = _items_by_line_above(other, known=set(_prose(layout)))
    # Items under no line that both sides have join the layout's first items, or else go at the top.
    unanchored = under.pop("", [])
    waiting: list[str] = []
    if not any(map(_is_item, layout)):
        waiting, unanchored = unanchored, []

    lines: list[str] = []
    for line in layout:
        if _is_item(line):
            waiting += unanchored
            unanchored = []
        if waiting and (items_first or not _is_item(line)):
            lines += waiting
            waiting = []
            if _is_prose(line):  # With no blank line above it, it would become the last item's text.
                lines.append(line_end_of(line))
        lines.append(line)
        waiting += under.pop(line.rstrip(), [])
    return lines + waiting


def _items_by_line_above(lines: list[str], known: set[str]) -> dict[str, list[str]]:
    """The items under each of the `known` lines of prose. Those above them all have the key ""."""
    under: dict[str, list[str]] = {}
    line_above = ""
    for line in lines:
        if _is_item(line):
            under.setdefault(line_above, []).append(line)
        elif line.rstrip() in known:
            line_above = line.rstrip()
    return under
