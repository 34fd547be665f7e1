"""Decoding, diagnostics and their excerpts."""

import codecs
import io
import typing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FEEDBACK, STATE, entry

from feedback_hooks import Diagnostic
from feedback_hooks.actions.excerpts import read_end
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.output.printing import excerpt


@pytest.mark.parametrize("text", ["\u200bx", "\x1b[31m✗\x1b[0m failed\n", "a → b\n", "10 °C ± 2\n"])
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    assert TextFile("a.md", text.encode()).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_file_keeps_its_byte_order_mark(encoding):
    file = TextFile("a.md", "\ufeffcafé\n".encode(encoding))
    assert file.with_text(file.text + "日本語\n").data == "\ufeffcafé\n日本語\n".encode(encoding)


def test_windows_1252_behind_a_utf8_mark_is_read_without_the_mark():
    assert TextFile("a.md", codecs.BOM_UTF8 + b"\x93caf\xe9\x94").text == "“café”"


def test_the_encoding_warning_points_at_the_first_accent():
    (warning,) = TextFile("a.md", b"one\ncaf\xe9\n").problems()
    assert (warning.code, warning.line, warning.column) == ("encoding", 2, 4)


@pytest.mark.parametrize("text", ["Größe", "„groß“", "«\xa0café\xa0»", "“CAFÉ”"])
def test_a_file_that_is_all_windows_1252_is_read_with_a_warning(text):
    file = TextFile("a.md", text.encode("cp1252"))
    assert (file.text, [problem.severity for problem in file.problems()]) == (text, ["warning"])


@pytest.mark.parametrize(
    ("data", "line", "column"),
    [
        ("Größe\né ".encode() + b"\x93a\x94", 2, 3),
        (b"caf\xe9\n" + "日本語".encode(), 1, 4),
        (codecs.BOM_UTF8 + b"caf\xe9", 1, 4),
    ],
)
def test_a_stray_byte_in_utf8_is_an_error_at_that_byte(data, line, column):
    (problem,) = TextFile("a.md", data).problems()
    assert (problem.severity, problem.code, problem.line, problem.column) == ("error", "encoding", line, column)


def test_an_entry_beside_a_stray_byte_is_never_delivered_garbled(channel):
    channel.write(FEEDBACK, entry(title="Größe", description="It@s wrong").encode().replace(b"@", b"\x92"))
    state = channel.read(STATE)
    assert channel.problems("inject") == [("encoding", 4)]
    assert channel.read(STATE) == state
    assert "GrÃ" not in channel.run("brief").said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_long_evidence_is_decoded_before_it_is_cut(encoding):
    log = "Größe 😀 ошибка\r\n" * 400_000
    assert read_end(io.BytesIO(log.encode(encoding)))[-8000:] == log[-8000:]


def test_a_stray_byte_in_evidence_spoils_only_itself():
    assert read_end(io.BytesIO("Größe ".encode() + b"\xff")) == "Größe \ufffd"


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE]), st.binary(max_size=12))
def test_any_bytes_open_and_are_written_back_as_they_were(mark, body):
    file = TextFile("a.md", mark + body)
    assert file.with_text(file.text).data == mark + body


def diagnostic_at(column, source):
    return Diagnostic("error", "bad-value", "a.md", 3, column, "wrong", "Mend it.", source)


def test_diagnostics_compare_by_value():
    assert len({diagnostic_at(1, "x"), diagnostic_at(1, "x"), diagnostic_at(2, "x")}) == 2


def test_the_type_hints_of_a_diagnostic_resolve():
    assert typing.get_type_hints(Diagnostic)["line"] is int


@pytest.mark.parametrize("before", ["Impact: ", "\tImpact: ", "日本語 is ", "e\u0301 ", "\x1b", "word " * 100])
def test_the_caret_stands_under_the_column_on_any_terminal(before):
    line, caret = excerpt(diagnostic_at(len(before) + 1, before + "@ and more"))
    assert line.encode().index(b"@") == caret.index("^")
