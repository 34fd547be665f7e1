"""Parsing XML that another program wrote, with positioned errors and no entities."""

import re
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from feedback_hooks.formats.diagnostics import InvalidInputError, raise_errors
from feedback_hooks.formats.textfile import NESTING, TextFile, too_deep

# A test's output may be coloured. Each runner has its own way to write the escape character, which XML forbids.
_COLOUR_CODE = re.compile(r"(?i)(?:\x1b|\ufffd|#x1b|&(?:amp;?)?#(?:x0{0,6}1b|0{0,6}27);)\[[0-9;]{0,40}[mK]")
# The other characters that XML forbids, as they are or as references. A raw NUL still marks a bad file.
_FORBIDDEN_CHARACTER = re.compile(
    r"(?i)[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#x0{0,6}(?:[0-8bcef]|1[0-9a-f]|d[89a-f][0-9a-f]{2}|fff[ef]);|&#0{0,6}(?:[0-8]|1[124-9]|2[0-9]|3[01]);"
)


class XmlDocument(NamedTuple):
    root: Element
    comments: list[str]


def parse_xml(file: TextFile) -> XmlDocument:
    """Raises InvalidInputError for bad syntax, too deep a nesting, or a declaration of entities."""
    file = file.mended()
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
        parser.Parse(_FORBIDDEN_CHARACTER.sub(" ", _COLOUR_CODE.sub("", file.text)), True)
    except expat.ExpatError as failure:
        cause = expat.ErrorString(failure.code)
        if not file.text.strip():
            cause = "the file is empty"
        hint = "If the test run was cut short, or other output went into this file, run the tests again."
        diagnostic = file.error("xml-syntax", failure.lineno - 1, failure.offset, f"not valid XML: {cause}", hint)
        raise InvalidInputError(diagnostic) from None
    return XmlDocument(builder.close(), comments)
