"""Bringing the base and the moving side onto the numbers of the side that keeps its own."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count

from feedback_hooks.merge.identity import ANY_ID, Move
from feedback_hooks.merge.version import Name, Version

Names = dict[int, Name]
Renames = dict[str, dict[int, int]]
Key = Callable[[int, Name], object]

# Ever weaker evidence that two IDs name the same thing. A false key matches nothing.
_SAME_CONTENT: list[Key] = [lambda number, name: name.content and (number, name.content), lambda _, name: name.content]
# Between a side and its base, the thing may also have been edited.
_SAME_LINEAGE: list[Key] = [
    *_SAME_CONTENT,
    lambda number, name: (number, name.title),
    lambda _, name: name.title,
    lambda number, _: (number,),
]


def align(base: Version, keeper: Version, mover: Version, floor: dict[str, int]) -> tuple[Renames, list[Move]]:
    """Renumber `base` and `mover` in place. Returns what moved in `mover`."""
    renames: dict[Version, Renames] = {base: {}, keeper: {}, mover: {}}
    moves = []
    for prefix in ("FEEDBACK", "ISSUE"):
        names = [_by_source(side.names[prefix], renames[side].get("FEEDBACK", {})) for side in (base, keeper, mover)]
        fresh = count(max(floor[prefix], *(side.highest[prefix] for side in renames)) + 1)
        renames[base][prefix], renames[mover][prefix] = _renames(names[0], names[1], names[2], fresh)
        for old, new in renames[mover][prefix].items():
            moves.append(Move(f"{prefix}-{old:03d}", f"{prefix}-{new:03d}", names[2][old].title))
    for side in (base, mover):
        _apply(side, renames[side], keeper)
    return renames[mover], moves


def _by_source(names: Names, feedback_renames: dict[int, int]) -> Names:
    """An issue from feedback is known by its entry, so two sides that injected one entry made one issue."""
    return {
        number: name
        if name.source is None
        else Name(name.title, f"from {feedback_renames.get(name.source, name.source)}")
        for number, name in names.items()
    }


def _renames(base: Names, keeper: Names, mover: Names, fresh: Iterator[int]) -> tuple[dict[int, int], dict[int, int]]:
    to_keeper, to_mover = _pairs(base, keeper, _SAME_LINEAGE), _pairs(base, mover, _SAME_LINEAGE)
    targets = _pairs(_without(mover, to_mover), _without(keeper, to_keeper), _SAME_CONTENT)
    targets |= {to_mover[number]: to_keeper[number] for number in to_mover if number in to_keeper}
    for number in sorted(mover):
        if number not in targets:
            targets[number] = next(fresh) if number in keeper else number
    taken = {*keeper, *targets.values()}
    for number in base:
        if number not in to_keeper:
            gone_from_both = next(fresh) if number in taken and number not in to_mover else number
            to_keeper[number] = targets[to_mover[number]] if number in to_mover else gone_from_both
    return _changes(to_keeper), _changes(targets)


def _without(names: Names, paired: dict[int, int]) -> Names:
    taken = set(paired.values())
    return {number: name for number, name in names.items() if number not in taken}


def _changes(targets: dict[int, int]) -> dict[int, int]:
    return {old: new for old, new in sorted(targets.items()) if old != new}


def _pairs(left: Names, right: Names, keys: list[Key]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    for key in keys:
        waiting: dict[object, list[int]] = {}
        for number, name in reversed(_without(right, pairs).items()):
            waiting.setdefault(key(number, name), []).append(number)
        for number, name in left.items():
            if number not in pairs and (wanted := key(number, name)) and waiting.get(wanted):
                pairs[number] = waiting[wanted].pop()
    return pairs


def renamed(text: str, renames: Renames) -> str:
    def new_id(prefix: str, digits: str) -> str:
        new = renames[prefix.upper()].get(int(digits))
        return f"{prefix}-{digits if new is None else format(new, '03d')}"

    return ANY_ID.sub(lambda found: new_id(found[1], found[2]), text)


def _apply(side: Version, renames: Renames, keeper: Version) -> None:
    for name, pieces in side.pieces.items() if any(renames.values()) else ():
        # A line that the other side has too, such as the example, is not about this side's entry.
        shared = {piece.text.rstrip() for piece in keeper.pieces[name] if not piece.key}
        for piece in pieces:
            if piece.key or piece.text.rstrip() not in shared:
                piece.text, piece.key = renamed(piece.text, renames), renamed(piece.key, renames)
