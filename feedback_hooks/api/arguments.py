"""The kinds of argument that the API's functions share."""

import os
from collections.abc import Iterable

StrPath = str | os.PathLike[str]


def as_list(given: StrPath | Iterable[StrPath]) -> list[str]:
    """A lone string is one item. Iterated, `questions="Why?"` would ask four."""
    if isinstance(given, str | os.PathLike):
        return [os.fspath(given)]
    return [str(item) for item in given]
