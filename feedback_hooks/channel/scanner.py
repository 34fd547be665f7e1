"""One pass over FEEDBACK.md that finds its entries and their spans. Every edit of that file is driven by these."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from feedback_hooks.channel.fields import (
    CHOICE_FIELDS,
    CORE_FIELDS,
    FIELDS,
    Field,
    Impact,
    Owner,
    clean_value,
    names_an_agent,
    read_impact,
    read_owner,
    tree_names,
)
from feedback_hooks.channel.identifiers import feedback_number, key_in
from feedback_hooks.channel.lines import (
    Header,
    Line,
    LineForm,
    classify,
    explain_lookalike,
    find_marker,
    read_header,
    skip_spaces,
    without_marker,
)
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.markdown import SPACES, LineKind, Outline, indent_of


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
        return self.start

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
        return read_owner(self.value("owner"))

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
        if "deliver_to" not in self.fields:
            return ()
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


_NESTED = 2  # A line that is indented this much more than a list item lies inside it.


class Scan(NamedTuple):
    """`loose_rows` start the lines, fences and comments that belong to no entry."""

    entries: tuple[Entry, ...]
    loose_rows: tuple[int, ...]
    diagnostics: list[Diagnostic]


def scan_entries(outline: Outline) -> Scan:
    return _Scanner(outline).scan()


class _FieldStart(NamedTuple):
    line: Line
    row: int
    indent: int


class _Draft:
    """The entry that is being read. `first_rows` has the row of each core field that it has so far."""

    def __init__(self, header: Header, start: int, indent: int) -> None:
        self.header = header
        self.start = start
        self.end = start + 1
        self.indent = indent
        self.broken = False
        self.is_list_item = False
        self.field_starts: list[_FieldStart] = []
        self.first_rows: dict[str, int] = {}

    @property
    def name(self) -> str:
        return self.header.id or "this entry"

    @property
    def last_field(self) -> _FieldStart | None:
        if not self.field_starts:
            return None
        return self.field_starts[-1]

    def is_direct_child(self, indent: int) -> bool:
        """Whether a line with this indentation stands beside the last field, rather than inside it."""
        return not self.field_starts or indent < self.field_starts[-1].indent + _NESTED


class _Scanner:
    """Text goes to the last field begun, until a line that belongs to no entry detaches it."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.file = outline.file
        self.entries: list[Entry] = []
        self.diagnostics: list[Diagnostic] = []
        self.loose_rows: list[int] = []
        self.draft: _Draft | None = None
        self.detached = True

    @property
    def attached(self) -> _Draft | None:
        """The entry that the next line may continue."""
        if self.detached:
            return None
        return self.draft

    def scan(self) -> Scan:
        blocks, blank = self.outline.blocks, LineKind.BLANK
        block_end = 0
        for row, (text, kind) in enumerate(zip(self.file.bare_lines, self.outline.kinds, strict=True)):
            if row < block_end:
                continue
            if row in blocks:
                block_end = blocks[row].end
                self._read_text(row, block_end)
            elif kind is not blank:
                self._read_line(classify(text), row)
        self._finish_entry()
        return Scan(tuple(self.entries), tuple(self.loose_rows), self.diagnostics)

    def _read_line(self, line: Line, row: int) -> None:
        indent = indent_of(self.outline.lines[row])
        if line.key in CORE_FIELDS and self._take_core_field(line, row, indent):
            return
        if self._take_header(line, row, indent):
            return
        if self._take_other_field(line, row, indent):
            return
        self._read_text(row, row + 1)

    def _read_text(self, row: int, end: int) -> None:
        draft = self.attached
        if draft and self._continues(draft, row, end):
            while not self.outline.lines[end - 1].strip(" "):
                end -= 1
            draft.end = end
        else:
            self.detached = True
            self.loose_rows.append(row)

    def _line(self, row: int) -> Line:
        return classify(self.file.line(row))

    # Headers

    def _take_header(self, line: Line, row: int, indent: int) -> bool:
        header = read_header(line)
        has_id = header is not None and bool(header.id)
        looks_like_header = header is not None or line.starts_with_id
        outer = self.attached
        is_nested = outer is not None and indent >= outer.indent + _NESTED
        if is_nested:
            is_header = has_id or (looks_like_header and self._has_impact_under(row, indent))
        else:
            is_header = looks_like_header or self._starts_new_fields(line, row, indent)
        if not is_header:
            return False
        draft = _Draft(header or Header(), row, indent)
        if outer and is_nested:
            self._refuse_nested(draft, outer, line)
        elif not has_id:
            self._refuse_lookalike(draft, line)
        self._finish_entry()
        self.draft = draft
        self.detached = False
        return True

    def _refuse_nested(self, draft: _Draft, outer: _Draft, line: Line) -> None:
        outer.broken = True
        message = f"{draft.name} is indented inside {outer.name}"
        hint = "Move it to the left margin. If it is only quoted here, put it in a code fence."
        self._refuse(draft, "nested-entry", draft.start, skip_spaces(line.text), message, hint)

    def _refuse_lookalike(self, draft: _Draft, line: Line) -> None:
        has_fields = self._line(self.outline.next_written_row(draft.start + 1)).is_core_field
        outer = self.attached
        if outer and outer.end == draft.start and not has_fields:
            announces_list = bool(outer.first_rows) and self.file.line(outer.end - 1).rstrip().endswith(":")
            if announces_list:
                outer.broken = True  # It must not be sent without its list.
            draft.is_list_item = announces_list or outer.is_list_item
        lookalike = explain_lookalike(line, has_fields, draft.is_list_item)
        draft.header = draft.header._replace(id_span=lookalike.id_span)
        self._refuse(draft, lookalike.code, draft.start, lookalike.column, lookalike.message, lookalike.hint)

    def _starts_new_fields(self, line: Line, row: int, indent: int) -> bool:
        """Whether an Impact that the current entry cannot own is on or under this line."""
        if line.is_core_field:
            return self.detached and line.states_impact
        draft = self.attached
        if draft and row == draft.end and "impact" not in draft.first_rows:
            return False  # Text that runs on from an entry may come before its Impact.
        return self._has_impact_under(row, indent)

    def _has_impact_under(self, row: int, indent: int) -> bool:
        below = self.outline.next_written_row(row + 1)
        return self._line(below).states_impact and indent_of(self.outline.lines[below]) > indent

    # Fields

    def _take_core_field(self, line: Line, row: int, indent: int) -> bool:
        draft = self.draft
        if draft is None:
            return False
        is_repeat = line.key in draft.first_rows
        if self.detached and (is_repeat or indent <= draft.indent or "impact" not in draft.first_rows):
            return False
        if not draft.is_direct_child(indent):
            # One tab among fields that are indented with spaces is a typing mistake, not a nested list.
            indent = draft.field_starts[-1].indent
            if line.text[: skip_spaces(line.text)] != "\t" or indent < _NESTED or is_repeat:
                return False
        self._begin_field(draft, _FieldStart(line, row, indent))
        first_row = draft.first_rows.setdefault(line.key, row)
        if is_repeat:
            message = f"{draft.name} has a second {FIELDS[line.key].label}; the first is on line {first_row + 1}"
            hint = "Keep one. If this starts another entry, give that a header of its own."
            self._refuse(draft, "repeated-field", row, line.label_column, message, hint)
        return True

    def _take_other_field(self, line: Line, row: int, indent: int) -> bool:
        draft = self.attached
        if draft is None or not draft.is_direct_child(indent):
            return False
        previous = draft.last_field
        if indent <= draft.indent and (row > draft.end or (previous and previous.indent > indent)):
            return False
        if line.form is not LineForm.FIELD:
            # A bare bullet continues a text field, but it cannot be part of a choice.
            start = skip_spaces(line.text, line.bullet_end)
            if line.form is LineForm.TEXT or start == line.bullet_end:
                return False
            if previous and previous.line.key not in CHOICE_FIELDS:
                return False
            line = line._replace(content_column=start, label_column=start)
        self._begin_field(draft, _FieldStart(line, row, indent))
        return True

    def _begin_field(self, draft: _Draft, start: _FieldStart) -> None:
        """What lies between two fields of an entry belongs to the first, however it is indented."""
        while self.loose_rows and self.loose_rows[-1] > draft.start:
            self.loose_rows.pop()
        draft.field_starts.append(start)
        draft.end = start.row + 1
        self.detached = False

    # Further lines

    def _continues(self, draft: _Draft, row: int, end: int) -> bool:
        lines = self.outline.lines
        kind = self.outline.kinds[row]
        if indent_of(lines[row]) > draft.indent:
            return True
        if row > draft.end:  # After a blank line, only a fence that the text announced.
            return kind is LineKind.FENCED and lines[draft.end - 1].rstrip().endswith(":")
        if kind not in (LineKind.HEADING, LineKind.RULE, LineKind.COMMENT):
            return True
        if lines[row].strip().lower() == "## notes":
            return False
        # These may be lines of a log. They are the file's own layout if they lead up to an entry or stand alone.
        below = self.outline.next_written_row(end)
        if self._line(below).form is LineForm.CHECKBOX:
            return self._is_last_comment_of_a_script(row)
        return kind is LineKind.HEADING or below == end < len(lines)

    def _is_last_comment_of_a_script(self, row: int) -> bool:
        """Whether it is a `# line` straight under unindented text, rather than under a field or a fence."""
        lines = self.outline.lines
        above = row - 1
        if not lines[row].startswith("# ") or lines[above][:1].isspace():
            return False
        return self.outline.kinds[above] is not LineKind.FENCED and not self._line(above).is_header_or_core_field

    # The finished entry

    def _finish_entry(self) -> None:
        if self.draft is None:
            return
        entry = _finished(self.draft, self.file.bare_lines)
        if entry.id and entry.issue and not entry.ticked:
            message = f"{entry.id} is unticked, but marked as processed into {entry.issue}"
            hint = "To send it (again), delete the <!-- processed --> comment. Otherwise tick the box."
            self._refuse(self.draft, "unticked-marker", entry.issue_row, entry.issue_span[0], message, hint)
            entry = entry._replace(broken=True)
        self.entries.append(entry)

    def _refuse(self, draft: _Draft, code: str, row: int, column: int, message: str, hint: str) -> None:
        draft.broken = True
        self.diagnostics.append(self.file.error(code, row, column, message, hint))


def _finished(draft: _Draft, lines: Sequence[str]) -> Entry:
    # Each part ends where the next one starts.
    boundaries = [start.row for start in draft.field_starts] + [draft.end]
    title_end, *field_ends = boundaries
    fields: dict[str, Field] = {}
    other_fields = []
    for start, end in zip(draft.field_starts, field_ends, strict=True):
        field = _finished_field(start, end, lines)
        if field.key and field.key not in fields:
            fields[field.key] = field
        elif field.key not in CORE_FIELDS:
            other_fields.append(field)
    header = draft.header
    entry = Entry(
        id=header.id,
        title=_joined(header.title, lines[draft.start + 1 : title_end], draft.indent + _NESTED),
        fields=fields,
        other_fields=tuple(other_fields),
        ticked=header.ticked,
        issue=header.issue,
        broken=draft.broken,
        start=draft.start,
        end=draft.end,
        indent=draft.indent,
        box_column=header.box_column,
        id_span=header.id_span,
        issue_row=draft.start,
        issue_span=header.issue_span,
    )
    if not entry.issue and title_end > entry.start + 1:
        return _with_wrapped_marker(entry, lines[entry.start : title_end])
    return entry


def _with_wrapped_marker(entry: Entry, title_lines: Sequence[str]) -> Entry:
    """A formatter that wraps a long header moves the marker to one of the title's further lines."""
    header_text = "\n".join(title_lines)
    marker = find_marker(header_text, entry.ticked)
    in_title = find_marker(entry.title, entry.ticked)
    if marker is None or in_title is None:
        return entry
    before = header_text[: marker.start(1)]
    column = len(before.rpartition("\n")[2])
    return entry._replace(
        title=without_marker(in_title),
        issue=marker[1],
        issue_row=entry.start + before.count("\n"),
        issue_span=(column, column + len(marker[1])),
    )


def _finished_field(start: _FieldStart, end: int, lines: Sequence[str]) -> Field:
    line = start.line
    text, value = _on_one_line(line.key, line.content)
    if end > start.row + 1:
        text = _joined(line.content, lines[start.row + 1 : end], start.indent + _NESTED)
        value = clean_value(line.key, text)
    return Field(line.key, line.label, text, value, start.row, end, line.label_column, line.content_column)


@lru_cache(maxsize=64)  # Many fields are the same few, and then share one text.
def _on_one_line(key: str, content: str) -> tuple[str, str]:
    """A field's text and its value."""
    text = content.rstrip(SPACES)
    return text, clean_value(key, text)


def _joined(first: str, further: Sequence[str], content_column: int) -> str:
    """A first line and its further lines, less the indentation that those share."""
    if not further:
        return first.rstrip(SPACES)
    indents = [skip_spaces(line) for line in further if line.strip(SPACES)]
    cut = min([content_column, *indents])
    text = "\n".join([first, *(line[cut:] for line in further)])
    return text.lstrip("\n").rstrip(SPACES + "\n")
