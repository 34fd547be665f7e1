"""What becomes of each entry, issue and record when two sides have each had their way with it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from feedback_hooks.channel.files import FEEDBACK, HISTORY, STATE
from feedback_hooks.channel.headers import read_header
from feedback_hooks.channel.lines import classify
from feedback_hooks.formats.textfile import split_lines
from feedback_hooks.merge.identity import number_in
from feedback_hooks.merge.version import PLACEHOLDER, Piece, Version

MARKER_SIZE = 31  # So that no marker of ours is mistaken for a line of the file.


@dataclass(frozen=True)
class Sides:
    """Three aligned versions. `merge_lines` is git's merge of (base, keeper, mover), in diff3 style."""

    base: Version
    keeper: Version
    mover: Version
    keeper_is_ours: bool
    merge_lines: Callable[[str, str, str], str]

    def conflict(self, kept: str, moved: str, newline: str) -> str:
        ours, theirs = (kept, moved) if self.keeper_is_ours else (moved, kept)
        return f"<<<<<<< ours{newline}{ours}======={newline}{theirs}>>>>>>> theirs{newline}"


def items_by_key(pieces: list[Piece]) -> dict[str, Piece]:
    """Repeats of a key are told apart by their order."""
    seen: Counter[str] = Counter()
    for piece in pieces:
        if piece.key:
            seen[piece.key] += 1
            piece.key += f" again {seen[piece.key]}" if seen[piece.key] > 1 else ""
    return {piece.key: piece for piece in pieces if piece.key}


class ItemMerge:
    """`survivors` holds each item that stays, by key. One that both sides changed holds conflict markers."""

    def __init__(self, sides: Sides, name: str, newline: str, git_merged_it: bool) -> None:
        self._sides, self._name, self._newline, self._git_merged_it = sides, name, newline, git_merged_it
        base, kept, moved = (items_by_key(side.pieces[name]) for side in (sides.base, sides.keeper, sides.mover))
        self._archived = {
            side: {(piece.key.partition(" ")[0], piece.content) for piece in side.pieces[HISTORY]}
            for side in (sides.keeper, sides.mover)
        }
        self._settled = (
            {side: self._settled_issues(side) for side in (sides.keeper, sides.mover)} if name == STATE else {}
        )
        merged = ((key, self._merge(base.get(key), kept.get(key), moved.get(key))) for key in kept | moved)
        self.survivors = {key: piece for key, piece in merged if piece}
        self.on_both_sides = kept.keys() & moved.keys()
        if len(self.survivors) > 1:
            self.survivors.pop(PLACEHOLDER, None)

    @staticmethod
    def _settled_issues(side: Version) -> set[int | None]:
        """The issues that a side's markers and records point at."""
        headers = (read_header(classify(piece.text.partition("\n")[0])) for piece in side.pieces[FEEDBACK] if piece.key)
        targets = (piece.key.split(" ")[1] for piece in side.pieces[HISTORY] if piece.key)
        return {number_in(issue) for issue in (*(header.issue for header in headers if header), *targets)} - {None}

    def _merge(self, base: Piece | None, kept: Piece | None, moved: Piece | None) -> Piece | None:
        was, one, other = (piece and _lines(piece.text) for piece in (base, kept, moved))
        if kept and moved:
            gap = moved.gap if base and base.gap == kept.gap else kept.gap
            text = kept.text if other in (one, was) else moved.text if one == was else self._both(base, kept, moved)
            text = moved.text if base and kept.text == base.text else text
            return replace(kept, text=text, gap=gap)
        left = kept or moved
        assert left
        if self._is_dealt_with(left, self._sides.mover if kept else self._sides.keeper, is_new=base is None):
            return None
        if base is None:
            return left
        if was == (one or other) or left.key == PLACEHOLDER or (self._name == FEEDBACK and _same_words(base, left)):
            return None
        return replace(
            left, text=self._sides.conflict(left.text if kept else "", left.text if moved else "", self._newline)
        )

    def _is_dealt_with(self, piece: Piece, other_side: Version, is_new: bool) -> bool:
        """Whether the side that lacks this item had it too, and has archived or resolved it."""
        if self._name == STATE:
            return is_new and self._is_as_injected(piece) and number_in(piece.key) in self._settled[other_side]
        return is_new and self._name == FEEDBACK and (piece.key, piece.content) in self._archived[other_side]

    def _is_as_injected(self, issue: Piece) -> bool:
        sides = self._sides
        return any(issue.content in side.as_injected for side in (sides.base, sides.keeper, sides.mover))

    def _both(self, base: Piece | None, kept: Piece, moved: Piece) -> str:
        if kept.key == PLACEHOLDER or (self._name == HISTORY and kept.content == moved.content):  # But for the date.
            return kept.text
        if self._name == FEEDBACK and _same_words(kept, moved):
            return max(kept, moved, key=_progress).text
        if base is None and self._name == STATE and (self._is_as_injected(kept) or self._is_as_injected(moved)):
            return kept.text if self._is_as_injected(moved) else moved.text
        if base and (self._name == STATE or self._git_merged_it):
            merged = self._sides.merge_lines(base.text, kept.text, moved.text)
            if "<" * MARKER_SIZE not in merged:
                return merged
        return self._sides.conflict(kept.text, moved.text, self._newline)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in split_lines(text)]


def _same_words(one: Piece, other: Piece) -> bool:
    """But for the tick and the marker."""

    def words(piece: Piece) -> list[str]:
        header, *body = split_lines(piece.text)
        bare = re.sub(r"<!--\s*[Pp]rocessed:\s*\S{1,60}\s*-->", "", re.sub(r"\[[xX]\]", "[ ]", header, count=1))
        return _lines("".join([bare, *body]))

    return words(one) == words(other)


def _progress(piece: Piece) -> tuple[bool, bool]:
    header = read_header(classify(split_lines(piece.text)[0]))
    return (bool(header.issue), header.ticked) if header else (False, False)
