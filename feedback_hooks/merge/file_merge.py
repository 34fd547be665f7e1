"""Merging one file. Git merges its lines, with each item standing in as a single line; items never collide."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from feedback_hooks.formats.textfile import split_lines
from feedback_hooks.merge.item_merge import MARKER_SIZE, ItemMerge, Sides
from feedback_hooks.merge.version import Piece, Version

_STAND_IN = "\x1f\x1eitem "
_OURS, _BASE, _THEIRS, _END = (character * MARKER_SIZE for character in "<|=>")


def merge_file(sides: Sides, name: str, git_merged_it: bool) -> str:
    newline = sides.keeper.newlines.get(name) or sides.mover.newlines.get(name, "\n")
    for side in (sides.base, sides.mover):
        _use_newline(side, name, newline)
    items = ItemMerge(sides, name, newline, git_merged_it)
    unplaced = dict(items.survivors)
    # An item that one side deleted but that stays must look to git like an addition.
    base = _skeleton(sides.base.pieces[name], {key: unplaced[key] for key in items.on_both_sides if key in unplaced})
    kept, moved = (_skeleton(side.pieces[name], unplaced) for side in (sides.keeper, sides.mover))

    def expanded(lines: list[str], once: bool) -> Iterator[str]:
        for line in lines:
            if not _is_item(line):
                yield line
            elif (key := line[len(_STAND_IN) : -1]) in unplaced or not once:
                unplaced.pop(key, None)
                yield from (items.survivors[key].gap, items.survivors[key].text)

    parts: list[str] = []
    for settled, clash in _regions(split_lines(sides.merge_lines(base, kept, moved))):
        parts += expanded(settled, once=True)
        if clash:
            one, other = ("".join(expanded(side, once=False)) for side in clash)
            parts.append(sides.conflict(one, other, newline))
    return (
        "".join(parts).lstrip("\r\n") if kept.startswith(_STAND_IN) or moved.startswith(_STAND_IN) else "".join(parts)
    )


def _use_newline(side: Version, name: str, newline: str) -> None:
    if (own := side.newlines.get(name, newline)) != newline:
        for piece in side.pieces[name]:
            piece.text, piece.gap = piece.text.replace(own, newline), piece.gap.replace(own, newline)


def _skeleton(pieces: list[Piece], items: dict[str, Piece]) -> str:
    wanted = (piece for piece in pieces if not piece.key or piece.key in items)
    return "".join(f"{_STAND_IN}{piece.key}\n" if piece.key else piece.text for piece in wanted)


def _is_item(line: str) -> bool:
    return line.startswith(_STAND_IN)


def _prose(lines: list[str]) -> list[str]:
    return [line.rstrip() for line in lines if not _is_item(line) and line.strip()]


def _regions(lines: list[str]) -> Iterator[tuple[list[str], tuple[list[str], list[str]] | None]]:
    """Runs of settled lines, each with the two sides of any conflict of prose that follows it."""
    runs: list[list[str]] = [[]]  # The settled lines, then ours, the base's and theirs as a conflict is read.
    for line in lines:
        marker = (_OURS, _BASE, _THEIRS, _END)[len(runs) - 1]
        if line.split()[:1] != [marker]:
            runs[-1].append(line)
        elif marker != _END:
            runs.append([])
        else:
            settled, kept, base, moved = runs
            if (union := _union(base, kept, moved)) is not None:
                runs = [settled]
                settled += union
                continue
            head = _common_start(kept, moved)
            tail = _common_start(kept[head:][::-1], moved[head:][::-1])
            yield settled + kept[:head], (kept[head : len(kept) - tail], moved[head : len(moved) - tail])
            runs = [kept[len(kept) - tail :]]
    yield runs[0], None


def _common_start(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _union(base: list[str], kept: list[str], moved: list[str]) -> list[str] | None:
    """Both sides' items, among the prose of the side that changed it. None if both did."""
    was, one, other = map(_prose, (base, kept, moved))
    if other in (one, was) or (not was and _is_part_of(other, one)):
        return _with_items_of(kept, moved, first=False)
    if one == was or (not was and _is_part_of(one, other)):
        return _with_items_of(moved, kept, first=True)
    return None


def _is_part_of(some: list[str], lines: list[str]) -> bool:
    remaining = iter(lines)
    return all(line in remaining for line in some)


def _with_items_of(layout: list[str], other: list[str], first: bool) -> list[str]:
    """Each of `other`'s items goes under the same line of prose as it stood under there."""
    known, anchor = set(_prose(layout)), ""
    under: dict[str, list[str]] = {}
    for line in other:
        if _is_item(line):
            under.setdefault(anchor, []).append(line)
        elif line.rstrip() in known:
            anchor = line.rstrip()
    lines: list[str] = []
    # Items under no line that both sides have go with the layout's own, if it has any.
    unanchored = under.pop("", [])
    pending, unanchored = ([], unanchored) if any(map(_is_item, layout)) else (unanchored, [])
    for line in layout:
        if _is_item(line):
            pending, unanchored = pending + unanchored, []
        if pending and (first or not _is_item(line)):
            # Prose straight under an entry would become its text.
            lines += pending + ([line[len(line.rstrip("\r\n")) :]] if _prose([line]) else [])
            pending = []
        lines.append(line)
        pending = pending or under.pop(line.rstrip(), [])
    return lines + pending
