"""An archive that ends in nothing but records is listed without its outline. That must change no result."""

from hypothesis import given
from hypothesis import strategies as st

from feedback_hooks.channel.archive import Archive
from feedback_hooks.formats.textfile import TextFile

RECORD = "- 2026-01-01 FEEDBACK-001 -> ISSUE-001: Title (Type: bug, Impact: MAJOR)"
LINES = [
    *[RECORD] * 6,
    *("  - Owner: agent <!-- key: 3f9a1c2e -->", "  ```", "  <!--", "  -->", "  ## Indented", "  ---", "", " "),
    *("## Feedback archive", "## Other", " ## Other", "```", "<!--", "-->", "Text", "===", f"x{RECORD}"),
]
lines = st.lists(st.sampled_from(LINES), max_size=5)


@given(lines, lines)
def test_the_records_are_those_that_the_outline_has_in_the_section(before, after):
    text = "\n".join([*before, "## Feedback archive", *after, RECORD, *after, ""])
    archive = Archive(TextFile("HISTORY.md", text.encode()))
    section = archive.section
    rows = [row for row, line in enumerate(text.split("\n")) if line == RECORD]
    expected = [row for row in rows if section.start <= row < section.end and section.outline.is_prose(row)]
    assert [record.start for record in archive.records] == expected
    assert [record.start for record in archive.newest_first()] == expected[::-1]
    assert archive.record_count == len(expected)
