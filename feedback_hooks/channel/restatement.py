"""An entry's words on their own, as a brief or an `amend` event gives them."""

from feedback_hooks.channel.fields import FIELDS
from feedback_hooks.channel.identifiers import plain_words
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.new_entry import DEFAULT_ACTION, DEFAULT_EXPECTED

_TEXT_FIELDS = ("description", "expected", "proposed_action")
_DEFAULT_TEXTS = (plain_words(DEFAULT_EXPECTED), plain_words(DEFAULT_ACTION))


def written_fields(link: Link) -> tuple[tuple[str, str], ...]:
    """The label and text of all that the entry says beyond its title and its choices, but for `say`'s defaults."""
    fields = [(FIELDS[key].label, link.value(key)) for key in _TEXT_FIELDS]
    entry = link.as_entry()
    if entry:
        extra = [field for field in entry.all_fields if field.has_remark or not field.key]
        fields += [(field.label or "Note", field.text) for field in extra]
    return tuple((label, text) for label, text in fields if text and plain_words(text) not in _DEFAULT_TEXTS)


def restatement(link: Link) -> str:
    return "\n".join([link.title, *(f"{label}: {text}" for label, text in written_fields(link))])
