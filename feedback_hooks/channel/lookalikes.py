"""Errors for lines that look like an entry's header, but are not a valid one."""

import re
from typing import NamedTuple

from feedback_hooks.channel.lines import Form, Line, skip_spaces
from feedback_hooks.formats.wording import nearest, quoted

_HEADER_FORM = "`- [ ] FEEDBACK-001: A short title`"
_PLACEHOLDER_ID = re.compile(r"(?i)[*_`]{0,3}(FEEDBACK(?:-(?:N{1,4}|X{1,4}|\?{1,4}|#{1,4})?)?)[*_`]{0,3}(?=:| - )")
_ATTEMPTED_ID = re.compile(r"[*_`]{0,3}(([A-Za-z][A-Za-z-]{1,12}?)[\W_]{0,2}[0-9][\w.-]{0,30})")


class Lookalike(NamedTuple):
    """The error for such a line. `id_span` is where `fix` could put an ID."""

    code: str
    column: int
    message: str
    hint: str
    id_span: tuple[int, int] | None = None


def explain_lookalike(line: Line, has_fields: bool, in_announced_list: bool) -> Lookalike:
    """`in_announced_list` is for a line that may be an item of a list that the entry above it announced."""
    if line.form is not Form.CHECKBOX:
        message = "this looks like an entry, but it has no header with a `- [ ]` checkbox"
        return Lookalike("no-checkbox", skip_spaces(line.text), message, f"Start the entry with {_HEADER_FORM}.")

    start = line.content_column
    placeholder = _PLACEHOLDER_ID.match(line.text, start)
    attempt = _ATTEMPTED_ID.match(line.text, start)
    if placeholder:
        id_span = placeholder.span(1)
    elif attempt and _resembles_feedback(attempt[2]):
        message = f"{quoted(attempt[1])} is not a feedback ID"
        hint = f"Write FEEDBACK, a hyphen and a number, as in {_HEADER_FORM}, or run `feedback-hooks fix`."
        return Lookalike("bad-id", attempt.start(1), message, hint, attempt.span(1))
    elif in_announced_list:
        hint = (
            "If it is part of the text above, indent it under that field. "
            "If not, put a blank line above it and run `feedback-hooks fix`."
        )
        return Lookalike("missing-id", start, "this checkbox is read as an entry, but has no ID or fields", hint)
    elif not has_fields and not line.text[start:].strip():
        return Lookalike("missing-id", start, "this checkbox is empty", "Write your feedback after it, or delete it.")
    else:
        id_span = (start, start)

    if has_fields:
        hint = f"Run `feedback-hooks fix` to number it, or write it as {_HEADER_FORM}."
        return Lookalike("missing-id", start, "this entry has no ID", hint, id_span)
    hint = "Run `feedback-hooks fix` to make it a whole entry."
    return Lookalike("missing-id", start, "this entry has no ID or fields", hint, id_span)


def _resembles_feedback(prefix: str) -> bool:
    return prefix.upper() == "FB" or nearest(prefix, ["FEEDBACK"]) is not None
