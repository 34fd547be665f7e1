"""A feedback entry, as the scanner found it."""

from collections.abc import Mapping
from typing import NamedTuple

from feedback_hooks.channel.choices import Impact, Owner, read_impact
from feedback_hooks.channel.fields import CORE_FIELDS, Field, names_an_agent, tree_names
from feedback_hooks.channel.ids import feedback_number
from feedback_hooks.channel.keys import key_in


class Entry(NamedTuple):
    """An entry on rows `start` up to `end`. Something that only looks like one has no `id`, and is `broken`.

    `fields` are those that the table of fields has, by key. `issue` is the ID in the processed marker, which stands
    at the columns `issue_span` of `issue_row`. `id_span` is where the entry's ID is, or where one could go.
    """

    id: str
    title: str
    fields: Mapping[str, Field]
    other_fields: tuple[Field, ...] = ()
    ticked: bool = False
    issue: str = ""
    broken: bool = False
    start: int = 0
    end: int = 0
    indent: int = 0
    box_column: int = 0
    id_span: tuple[int, int] | None = None
    issue_row: int = 0
    issue_span: tuple[int, int] = (0, 0)

    def __hash__(self) -> int:
        return hash((self.id, self.start))

    @property
    def number(self) -> int:
        return feedback_number(self.id)

    @property
    def name(self) -> str:
        return self.id or "this entry"

    @property
    def impact(self) -> Impact:
        """One that cannot be read might be the highest."""
        return read_impact(self.value("impact")) or Impact.BLOCKER

    @property
    def owner(self) -> Owner:
        if self.value("owner") == Owner.HUMAN:
            return Owner.HUMAN
        return Owner.AGENT

    @property
    def stored_key(self) -> str:
        if "owner" not in self.fields:
            return ""
        return key_in(self.fields["owner"].text)

    @property
    def by_agent(self) -> bool:
        return names_an_agent(self.value("written_by"))

    @property
    def deliver_to(self) -> tuple[str, ...]:
        texts = [field.text for field in self.all_fields if field.key == "deliver_to"]
        return tree_names(",".join(texts))

    @property
    def is_bare(self) -> bool:
        """Whether it is only a checkbox and a title, which `fix` can make into a whole entry."""
        has_fields = any(key in self.fields for key in CORE_FIELDS)
        return self.id_span is not None and bool(self.title) and not has_fields and not self.issue

    @property
    def all_fields(self) -> list[Field]:
        """Every field, in the order of the file."""
        return sorted([*self.fields.values(), *self.other_fields], key=lambda field: field.row)

    def value(self, key: str) -> str:
        if key not in self.fields:
            return ""
        return self.fields[key].value

    def as_object(self) -> dict[str, object]:
        """What the feedback-entry schema describes."""
        plain: dict[str, object] = {"id": self.id, "title": self.title}
        for key, field in self.fields.items():
            plain[key] = field.value
        if self.other_fields:
            plain["other_fields"] = [{"name": field.label, "text": field.text} for field in self.other_fields]
        return plain
