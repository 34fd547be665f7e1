"""An entry's header: its checkbox, ID, title and processed marker."""

import re
from typing import NamedTuple

from feedback_hooks.channel.ids import id_pattern
from feedback_hooks.channel.lines import Form, Line, opening_emphasis
from feedback_hooks.formats.markdown import SPACES

_ID = re.compile(id_pattern("(?i:FEEDBACK)"))
_MARKER = re.compile(r"<!--\s*[Pp]rocessed:\s*(ISSUE-\w[\w.-]{0,40}?)\s*-->")


class Header(NamedTuple):
    """`id` is empty unless a well-formed one follows the checkbox. `issue` is the ID in the processed marker."""

    ticked: bool = False
    box_column: int = 0
    id: str = ""
    id_span: tuple[int, int] | None = None
    title: str = ""
    issue: str = ""
    issue_span: tuple[int, int] = (0, 0)


def read_header(line: Line) -> Header | None:
    """The header that a list item with a checkbox makes."""
    if line.form is not Form.CHECKBOX:
        return None
    header = Header(line.is_ticked, line.box_column)
    title = line.content
    marker = find_marker(line.text, line.is_ticked)
    if marker:
        header = header._replace(issue=marker[1], issue_span=marker.span(1))
        title = without_marker(marker)[line.content_column :]
    emphasis = opening_emphasis(title)
    found = _ID.match(title, len(emphasis))
    if found is None:
        return header._replace(title=title.strip(SPACES))
    return header._replace(
        id=f"FEEDBACK-{found[1]}",
        id_span=(line.content_column + found.start(), line.content_column + found.end()),
        title=_after_separator(title[found.end() :], closer=emphasis[::-1]).strip(SPACES),
    )


def find_marker(text: str, ticked: bool) -> re.Match[str] | None:
    """The processed marker. In the middle of an unticked entry's title, one is only being talked about."""
    markers = list(_MARKER.finditer(text))
    if markers and (ticked or not text[markers[-1].end() :].strip()):
        return markers[-1]
    return None


def without_marker(marker: re.Match[str]) -> str:
    """The text in which `marker` was found, less the marker."""
    return marker.string[: marker.start()].rstrip() + marker.string[marker.end() :]


def processed_marker(issue_id: str) -> str:
    return f"<!-- processed: {issue_id} -->"


def _after_separator(text: str, closer: str) -> str:
    """The title after the ID's colon or dash. `closer` ends emphasis that began before the ID, wherever it stands."""
    if text.startswith(closer):
        text = text.removeprefix(closer)
        closer = ""
    text = text.lstrip(SPACES)
    if text.startswith((":", "：", "–", "—")):
        text = text[1:]
    elif text[:2].rstrip(SPACES) == "-":
        text = text[2:]
    if text.startswith(closer):
        return text.removeprefix(closer)
    return text.rstrip().removesuffix(closer)
