"""Reading the results of a test run from a JUnit XML report."""

from __future__ import annotations

import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from xml.etree.ElementTree import Element

from junitparser import Error, Failure, Skipped, TestCase

from feedback_hooks.coach.report import report_file
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import one_line, quoted, shorten
from feedback_hooks.formats.xml_file import XmlDocument, parse_xml
from feedback_hooks.repo.sources import Source

_SUITE_TAGS = ("testsuites", "testsuite")
# What pytest calls its one suite, and what Node calls the class of every test.
_FILLER_NAMES = ("", "pytest", "test")
_SUITES_IN_A_NAME = 6
_SUITE_NAME_CHARACTERS = 80
_NAME_CHARACTERS = 900
_TEMPORARY_FOLDERS = ("/private/var/folders", "/var/folders", "/var/tmp", "/tmp")
_NODE_SUMMARY = re.compile(r" (?:fail|cancelled) ([0-9]{1,9}) ")


class FailedTest(NamedTuple):
    name: str  # Unique in the run, and the same in the next run.
    message: str
    output: str


class TestRun(NamedTuple):
    passed: int
    skipped: int
    failed: list[FailedTest]
    # The runner's own count, which may take in failures that no test case shows.
    failures_counted: int
    is_cut_short: bool


def read_test_run(source: Source, path: str) -> TestRun:
    document = _read_document(source, path)
    passed = skipped = 0
    failed: list[FailedTest] = []
    names: Counter[str] = Counter()
    previous_failure = None
    is_cut_short = False
    for suites, element in _test_cases(document.root, ()):
        results = TestCase.fromelem(element).result  # type: ignore[no-untyped-call]
        problems = [result for result in results if isinstance(result, Failure | Error)]
        skips = [result for result in results if isinstance(result, Skipped)]
        if problems and not any(skip.type == "todo" for skip in skips):  # Node lets a test marked `todo` fail.
            name = _stable_name(_full_name(suites, element), source.project.root)
            # pytest lists a failed test a second time if its teardown fails too.
            if name == previous_failure and isinstance(problems[0], Error):
                continue
            names[name] += 1
            failed.append(_failed_test(name, names[name], problems[0]))
            if isinstance(problems[0], Failure):
                previous_failure = name
            else:
                previous_failure = None
        elif skips:
            skipped += 1
        elif element.get("name"):
            passed += 1
        else:  # pytest writes a test with no name when it is interrupted.
            is_cut_short = True
    return TestRun(passed, skipped, failed, _failures_counted(document), is_cut_short)


def _read_document(source: Source, path: str) -> XmlDocument:
    document = parse_xml(report_file(source, path))
    if document.root.tag not in _SUITE_TAGS:
        message = f"this is not a JUnit report: its root element is {quoted(document.root.tag)}"
        hint = "Write one with `pytest --junitxml FILE`, or `node --test --test-reporter junit`."
        raise InvalidInputError(error("bad-value", message, hint, path))
    return document


def _test_cases(suite: Element, outer_names: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Element]]:
    """The names of the suites around each test case, and the case. Node puts some straight under the root."""
    names = outer_names
    if suite.tag == "testsuite":
        names = (*outer_names, suite.get("name", "")[:_SUITE_NAME_CHARACTERS])[-_SUITES_IN_A_NAME:]
    for child in suite:
        if child.tag == "testcase":
            yield names, child
        elif child.tag in _SUITE_TAGS:
            yield from _test_cases(child, names)


def _full_name(suites: tuple[str, ...], case: Element) -> str:
    """The test's file, suites, class and name, leaving out what the class says already."""
    class_name = case.get("classname", "")
    file = PureWindowsPath(case.get("file", ""))  # It splits at either kind of slash.
    name = case.get("name", "")
    parts = [suite for suite in suites if suite not in class_name]
    if file.stem not in class_name and file.name not in name:
        parts.insert(0, file.name)
    groups = [part for part in [*parts, class_name] if part not in _FILLER_NAMES]
    return "::".join([*groups, name or "(no name)"])


def _stable_name(name: str, root: Path) -> str:
    """The name without the folders that differ from one run to the next."""
    name = shorten(one_line(name), _NAME_CHARACTERS).replace(f"{root}/", "")
    temporary_folders = [folder for folder in (*_TEMPORARY_FOLDERS, tempfile.gettempdir()) if folder in name]
    if not temporary_folders:
        return name
    temporary_path = "(?:" + "|".join(map(re.escape, temporary_folders)) + r")[/\\][^\s:'\"\])]*"
    return re.sub(rf"(?<![\w.]){temporary_path}", _without_temporary_folder, name)


def _without_temporary_folder(path: re.Match[str]) -> str:
    """A file's own name is kept, unless that is a temporary one too."""
    file = PureWindowsPath(path[0])
    if file.suffix and not file.name.startswith("tmp"):
        return f"<tmp>/{file.name}"
    return "<tmp>"


def _failed_test(name: str, occurrence: int, problem: Failure | Error) -> FailedTest:
    if occurrence > 1:
        name = f"{name} ({occurrence})"
    return FailedTest(name, (problem.message or "").strip(), (problem.text or "").strip())


def _failures_counted(document: XmlDocument) -> int:
    """Node shows a test that fails after its subtests have passed only in its closing comments."""
    summary = [_NODE_SUMMARY.fullmatch(comment) for comment in document.comments]
    counts = [int(line[1]) for line in summary if line]
    if counts:
        return sum(counts)
    totals = [suite.get(key, "") for suite in document.root.iter() for key in ("failures", "errors")]
    counts = [int(total) for total in totals if re.fullmatch("[0-9]{1,9}", total)]
    suites = [element for element in document.root.iter() if element.tag in _SUITE_TAGS]
    outside_tests = sum(child.tag in ("failure", "error") for suite in suites for child in suite)
    return max([outside_tests, *counts])
