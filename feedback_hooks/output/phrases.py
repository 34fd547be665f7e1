"""How events and those who are waited for are put into words, on a terminal and in a job summary."""

from collections.abc import Sequence

PAST_TENSE = {
    "reply": "replied",
    "resolve": "resolved it",
    "reopen": "reopened it",
    "amend": "amended it",
    "withdraw": "withdrew it",
    "accept": "accepted it",
    "ask": "asked",
}


def waited_for(names: Sequence[str]) -> list[str]:
    """The trees, and then the person."""
    return ["a person" if name == "person" else name for name in names]
