"""A text's words, in a form that a markdown formatter or a change of wrapping leaves the same."""

from __future__ import annotations

import re

from feedback_hooks.formats.wording import without_controls

# The quote marks and the list number that start a line.
_LINE_START = re.compile(r"^[ \t>]*(?:[0-9]{1,9}[.)](?!\S))?", re.MULTILINE)
# A bullet, a quote mark, a heading's marks, a rule or a table's border.
_MARKUP_WORD = re.compile(r"[-:]+|\+|>+|#+|={3,}")
# Escapes and emphasis, and what a formatter adds to code or takes from it.
_IGNORED = str.maketrans("|", " ", "\\*_`~'\";,()")
_AUTOLINK = re.compile(r"<([^\s<>.:@]{1,200}[.:@][^\s<>]{1,2000})>")


def plain_words(text: str) -> str:
    """The text without its markup and its spaces. It is for comparing, not for showing."""
    if not text.isprintable():
        text = "\n".join(without_controls(line) for line in text.splitlines())
    text = _LINE_START.sub("", text)
    if "&" in text:
        from html import unescape  # Its table takes milliseconds to load, and few texts need it.

        text = unescape(unescape(text))  # One formatter escapes an entity that another turns into its character.
    if "<" in text:
        text = _AUTOLINK.sub(r"\1", text)
    words = text.translate(_IGNORED).split()
    return "".join(word for word in words if word[0].isalnum() or not _MARKUP_WORD.fullmatch(word))
