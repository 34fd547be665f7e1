"""Text measured as a terminal shows it. These functions load rich, so no hook calls them."""

from __future__ import annotations

_ELLIPSIS = "..."


def width(text: str) -> int:
    from rich.cells import cell_len

    return cell_len(text)


def fitted(text: str, columns: int) -> str:
    """`text`, cut to at most `columns`, with an ellipsis if it was cut."""
    from rich.cells import set_cell_size

    if width(text) <= columns:
        return text
    ellipsis = _ELLIPSIS[:columns]
    return set_cell_size(text, columns - len(ellipsis)) + ellipsis
