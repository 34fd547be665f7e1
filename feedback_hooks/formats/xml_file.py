"""Parsing XML that another program wrote, with positioned errors and no entities."""

from __future__ import annotations

import re
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from feedback_hooks.formats.diagnostics import InvalidInputError, raise_errors
from feedback_hooks.formats.textfile import NESTING, TextFile, too_deep

# XML forbids these, but Node's test runner copies them from a coloured error message. NUL still marks a bad file.
_CONTROL_CHARACTER = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,20}m")


class XmlDocument(NamedTuple):
    root: Element
    comments: list[str]


def parse_xml(file: TextFile) -> XmlDocument:
    """Raises InvalidInputError for bad syntax, too deep a nesting, or a declaration of entities."""
    raise_errors(file.problems())
    parser = expat.ParserCreate()
    builder = TreeBuilder()
    open_tags: list[str] = []
    comments: list[str] = []

    def start_element(tag: str, attributes: dict[str, str]) -> None:
        open_tags.append(tag)
        if len(open_tags) > NESTING:
            raise InvalidInputError(too_deep(file, parser.CurrentLineNumber - 1, parser.CurrentColumnNumber))
        builder.start(tag, attributes)

    def end_element(tag: str) -> None:
        open_tags.pop()
        builder.end(tag)

    def refuse_declaration(*_: object) -> NoReturn:
        message = "the file declares entities or attributes, which could expand without limit or read other files"
        hint = "Give the report as the test runner wrote it, with no <!DOCTYPE>."
        raise InvalidInputError(file.error("xml-syntax", parser.CurrentLineNumber - 1, 0, message, hint))

    parser.buffer_text = True
    parser.StartElementHandler = start_element
    parser.EndElementHandler = end_element
    parser.CharacterDataHandler = builder.data
    parser.CommentHandler = comments.append
    parser.EntityDeclHandler = refuse_declaration
    parser.AttlistDeclHandler = refuse_declaration
    try:
        parser.Parse(_CONTROL_CHARACTER.sub(" ", _COLOUR_CODE.sub("", file.text)), True)
    except expat.ExpatError as failure:
        cause = expat.ErrorString(failure.code)
        if not file.text.strip():
            cause = "the file is empty"
        hint = "If the test run was cut short, or other output went into this file, run the tests again."
        diagnostic = file.error("xml-syntax", failure.lineno - 1, failure.offset, f"not valid XML: {cause}", hint)
        raise InvalidInputError(diagnostic) from None
    return XmlDocument(builder.close(), comments)
