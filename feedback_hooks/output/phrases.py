"""How events and those who are waited for are put into words, on a terminal and in a job summary."""

from collections.abc import Sequence

from feedback_hooks.overview.progress import PERSON

PAST_TENSE = {
    "reply": "replied",
    "resolve": "resolved it",
    "reopen": "reopened it",
    "amend": "amended it",
    "withdraw": "withdrew it",
    "accept": "accepted it",
    "ask": "asked",
}
_IN_WORDS = {PERSON: "a person"}


def waited_for(names: Sequence[str]) -> list[str]:
    """The trees, and then the person."""
    return [_IN_WORDS.get(name, name) for name in names]
