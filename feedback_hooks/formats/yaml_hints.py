"""The YAML parser's errors, in words for someone who was only typing an answer."""

import re
from typing import NamedTuple

import yaml

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.formats.markdown import indent_of
from feedback_hooks.formats.pasted import known_mistake, row_above
from feedback_hooks.formats.textfile import TextFile, too_deep
from feedback_hooks.formats.wording import counted

BLOCK_HINT = "Write `|-` after the key's colon, and put the text on the lines below, indented deeper than the key."

_CODE = "yaml-syntax"
_KEY_AND_TEXT = re.compile(r"(?P<key>[ -]{0,80}[\w\"'-]{1,60}:)[ \t]+(?P<text>\S.*)")
_UNTOUCHED_KEY = re.compile(r"[ -]{0,80}[\w\"]{1,60}:( \|-| null| true| false| \"\")? *")
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
# While it reads one of these, the parser only fails some way past the mistake, which is where it began.
_LOOK_AHEAD_CONTEXTS = ("simple key", "quoted scalar", "flow")
_LONGEST_SAMPLE = 200


class _Explanation(NamedTuple):
    cause: str
    hint: str


def quoting_hint(text: str, key: str = "") -> str:
    """A hint that shows `text` in quotes. People paste it, so a text too long to show whole gets another hint."""
    if len(text) > _LONGEST_SAMPLE:
        return BLOCK_HINT
    escaped = text.strip().replace("'", "''")
    line = f"{key} '{escaped}'"
    return f"Put the text in quotes: {line.lstrip()}"


def explain_syntax_error(file: TextFile, failure: yaml.YAMLError) -> Diagnostic:
    if not isinstance(failure, yaml.MarkedYAMLError) or failure.problem_mark is None:
        return _control_character(file)
    context = failure.context or ""
    problem = failure.problem or ""
    mark = failure.problem_mark
    if "nesting depth" in problem:  # libyaml looked ahead, and met its own limit before we met ours.
        return too_deep(file, mark.line, mark.column)
    looked_ahead = any(words in context for words in _LOOK_AHEAD_CONTEXTS) and "escape" not in problem
    if looked_ahead and failure.context_mark:
        mark = failure.context_mark

    row = min(mark.line, max(len(file.lines) - 1, 0))
    likelier_cause = known_mistake(file, _CODE, row) or _before_untouched_key(file, row) or _shallow_text(file, row)
    if likelier_cause:
        return likelier_cause
    explanation = _explain_line(file.line(row), mark.column, context, problem)
    return file.error(_CODE, row, mark.column, f"not valid YAML: {explanation.cause}", explanation.hint)


def _control_character(file: TextFile) -> Diagnostic:
    character = _CONTROL_CHARACTER.search(file.text)
    row, column = file.locate(character.start() if character else 0)
    hint = "Delete it. Terminal output with colours belongs in a log file."
    return file.error(_CODE, row, column, "YAML cannot hold this control character", hint)


def _shallow_text(file: TextFile, row: int) -> Diagnostic | None:
    """An error for a line of text that is indented too little to continue what is above it."""
    line = file.line(row)
    if _KEY_AND_TEXT.fullmatch(line) or line.rstrip().endswith(":"):
        return None
    above = row_above(file, row)
    margin = max(indent_of(file.line(between)) for between in range(above, row + 1))
    if file.line(above).rstrip().endswith(("|", "|-")):
        margin = max(margin, _key_column(file.line(above)) + 2)
        message = "this line is indented no deeper than its key"
    else:
        message = "this line is indented less than the one above it"
    if 0 < indent_of(line) < margin:
        return file.error(_CODE, row, indent_of(line), message, f"Indent it by {counted(margin, 'space')}.")
    return None


def _key_column(line: str) -> int:
    return len(line) - len(line.lstrip(" -"))


def _before_untouched_key(file: TextFile, row: int) -> Diagnostic | None:
    """If the parser failed on a key that looks as the template left it, the mistake is most likely before it."""
    above = row_above(file, row)
    if above >= row or not _UNTOUCHED_KEY.fullmatch(file.line(row)):
        return None
    typed = _KEY_AND_TEXT.fullmatch(file.line(above))
    is_nested = _key_column(file.line(row)) > _key_column(file.line(above))
    if typed and is_nested and not typed["text"].startswith(("|", ">")):
        message = "a key that has keys under it cannot take text"
        return file.error(_CODE, above, typed.start("text"), message, "Move the text to one of the fields under it.")

    content_rows = [earlier for earlier in range(above + 1) if _has_content(file.line(earlier))]
    if not content_rows:
        return None
    for content_row in content_rows[1:]:
        if file.line(content_row).startswith("--- "):
            message = "`---` at the margin starts a second YAML document"
            return file.error(_CODE, content_row, 0, message, "Indent what you pasted deeper than its key.")
    return _bad_first_line(file, content_rows[0], key_indent=indent_of(file.line(row)))


def _has_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _bad_first_line(file: TextFile, row: int, key_indent: int) -> Diagnostic | None:
    line = file.line(row)
    if line.startswith(("---", "%")):
        return None
    if not re.search(r":(\s|$)", line):
        hint = "Write the key, a colon, a space and the value. Free text goes under a key that ends in `|-`."
        return file.error(_CODE, row, indent_of(line), "this line is not a key and its value", hint)
    if indent_of(line) > key_indent:
        hint = "Line it up with the keys below it."
        return file.error(_CODE, row, indent_of(line), "the first key is indented", hint)
    return None


def _explain_line(line: str, column: int, context: str, problem: str) -> _Explanation:
    """`context` and `problem` are the parser's words, since it has no error codes."""
    indentation = line.removesuffix(line.lstrip())
    if "\t" in indentation:
        return _Explanation("this line is indented with a tab", "Indent with spaces.")
    if indentation.strip(" "):
        return _Explanation("this line is indented with no-break spaces", "Indent with ordinary spaces.")
    if "escape" in problem or "hex" in problem:
        hint = "Use single quotes, or write each backslash twice."
        return _Explanation("in double quotes, a backslash starts an escape", hint)
    if "quoted scalar" in context:
        return _Explanation("this quote is never closed", f"Add the closing quote. Or: {BLOCK_HINT}")

    typed = _KEY_AND_TEXT.fullmatch(line)
    if typed and column >= typed.start("text"):
        return _explain_value(typed["key"], typed["text"], problem)
    if typed or line.rstrip().endswith(":"):
        hint = f"Line a key up with those beside it. If it is part of your text: {BLOCK_HINT}"
        return _Explanation("this line's indentation fits nothing above it", hint)
    if "block" in context or "simple key" in context or "token" in context:
        hint = f"Indent it deeper than the key that it answers. {BLOCK_HINT}"
        return _Explanation("this line belongs to no key", hint)
    return _Explanation(problem, f"Check the indentation and the colons here. For free text: {BLOCK_HINT}")


def _explain_value(key: str, text: str, problem: str) -> _Explanation:
    if text.startswith("|"):
        hint = "Move it to the next line, indented under the key."
        return _Explanation("there is text on the same line as the `|`", hint)
    if key.endswith("question:"):
        return _Explanation("there is text after the question", "Type your answer under `answer`, on the lines below.")
    hint = quoting_hint(text.removeprefix('""'), key)
    if "mapping values" in problem:
        return _Explanation("a colon in this text is read as YAML", hint)
    return _Explanation("a quote or a symbol in this text is read as YAML", hint)
