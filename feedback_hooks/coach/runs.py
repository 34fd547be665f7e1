"""Reading what a test run did from its JUnit XML files, which every runner writes in its own way."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple
from xml.etree.ElementTree import Element

from junitparser import Error, Failure, Skipped, TestCase

from feedback_hooks.coach.report import report_file
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.masking import Masker
from feedback_hooks.formats.wording import one_line, quoted, shorten, shorten_middle
from feedback_hooks.formats.xml_file import XmlDocument, parse_xml
from feedback_hooks.repo import inputs
from feedback_hooks.repo.sources import Source

_SUITE_TAGS = ("testsuites", "testsuite")
_PROBLEM_TAGS = ("failure", "error")
# What GoogleTest, CTest and others put in `status` or `result`, with no <skipped>.
_NOT_RUN = {"notrun", "disabled", "suppressed", "skipped", "ignored", "pending", "untested"}
# What pytest calls its one suite, Node the class of every test, and jest a file with no `describe`.
_FILLER_NAMES = ("", "pytest", "test", "undefined")
_JAVASCRIPT_RUNS = ("jest tests", "vitest tests", "Mocha Tests")
_NODE_SUMMARY = re.compile(r" (?:fail|cancelled) ([0-9]{1,9}) ")
_SUITES_IN_A_NAME = 6
_SUITE_NAME_CHARACTERS = 80
_NAME_CHARACTERS = 900
_EXPLAINED_FAILURES = 100


class TestRun(NamedTuple):
    """All its text is masked."""

    passed: int
    skipped: int
    failed: list[str]  # Each name is unique in the run, and the same in the next run.
    explanations: dict[str, str]  # For the first of those: the reason on one line, and then the output.
    failures_counted: int  # Those that the runner counts, but that no test case shows.
    is_cut_short: bool


class _Case(NamedTuple):
    """One attempt at a test."""

    name: str
    element: Element
    problem: Failure | Error | None
    is_skipped: bool


def read_test_run(source: Source, paths: Sequence[str], exit_code: int | None) -> TestRun:
    """The run that these files and folders record together."""
    documents = _read_documents(source, paths)
    tests = [attempts for document in documents for attempts in _tests(document, has_succeeded=exit_code == 0)]
    cases = [attempts[-1] for attempts in tests]
    if exit_code and all(case.problem is None for case in cases):  # The runner did not forgive what passed later.
        cases = [next((case for case in attempts if case.problem is not None), attempts[-1]) for attempts in tests]

    masker = Masker(source.project.root)
    names: Counter[str] = Counter()
    failed = []
    explanations: dict[str, str] = {}
    passed = skipped = 0
    is_cut_short = False
    for case in cases:
        if case.problem is not None:
            name = shorten_middle(one_line(masker.text(case.name)), _NAME_CHARACTERS)
            names[name] += 1
            if names[name] > 1:
                name = f"{name} ({names[name]})"
            failed.append(name)
            if len(explanations) < _EXPLAINED_FAILURES:
                explanations[name] = _explanation(case.element, case.problem, masker)
        elif case.is_skipped:
            skipped += 1
        elif case.element.get("name"):
            passed += 1
        else:  # pytest writes a test with no name when it is interrupted.
            is_cut_short = True
    return TestRun(passed, skipped, failed, explanations, sum(map(_unnamed_failures, documents)), is_cut_short)


def _read_documents(source: Source, paths: Sequence[str]) -> list[XmlDocument]:
    """Each file once. A folder may hold other XML too, as Maven's do."""
    hint = "Write one with `pytest --junitxml FILE`, or `node --test --test-reporter junit`."
    if not paths:
        raise InvalidInputError(error("usage", "no JUnit report is named", hint))
    reports: dict[str, XmlDocument] = {}
    for path in paths:
        folder = source.project.absolute(path)
        files = [path]
        if inputs.is_dir(folder):
            files = [str(PurePosixPath(path, name)) for name in sorted(inputs.glob(folder, "**/*.xml"))]
        documents = {file: parse_xml(report_file(source, file)) for file in files}
        found = {file: document for file, document in documents.items() if document.root.tag in _SUITE_TAGS}
        if not found and path in documents:
            message = f"this is not a JUnit report: its root element is {quoted(documents[path].root.tag)}"
            raise InvalidInputError(error("bad-value", message, hint, path))
        if not found:
            raise InvalidInputError(error("no-such-file", "this folder holds no JUnit report", hint, path))
        reports |= found
    return list(reports.values())


def _tests(document: XmlDocument, has_succeeded: bool) -> list[list[_Case]]:
    """Each test's attempts, in order. gotestsum and Gradle write a rerun as another case of the same name."""
    is_javascript = document.root.get("name") in _JAVASCRIPT_RUNS or bool(_node_counts(document))
    tests: list[list[_Case]] = []
    by_name: dict[tuple[str, str | None, str | None], list[_Case]] = {}
    for case in _cases(document.root, ()):
        key = (case.name, case.element.get("file"), case.element.get("line"))
        previous = by_name[key][-1] if key in by_name else None
        # pytest lists a failed test a second time if its teardown fails too.
        if previous and isinstance(previous.problem, Failure) and isinstance(case.problem, Error):
            continue
        # Two tests can share a title, unlike a function's name. Only the runner's success then shows a rerun.
        is_title = is_javascript or " " in case.element.get("name", "")
        if previous and _may_be_rerun(previous, case) and (has_succeeded or not is_title):
            by_name[key].append(case)
        else:
            by_name[key] = [case]
            tests.append(by_name[key])
    return tests


def _may_be_rerun(previous: _Case, case: _Case) -> bool:
    return not case.is_skipped and (previous.problem is not None or case.problem is not None)


def _cases(suite: Element, outer_names: tuple[str, ...]) -> Iterator[_Case]:
    """Node puts some cases straight under the root."""
    names = outer_names
    if suite.tag == "testsuite":
        names = (*outer_names, suite.get("name", ""))[-_SUITES_IN_A_NAME:]
    for child in suite:
        if child.tag == "testcase":
            yield _case(names, child)
        elif child.tag in _SUITE_TAGS:
            yield from _cases(child, names)


def _case(suites: tuple[str, ...], element: Element) -> _Case:
    name = _full_name(suites, element)
    results = TestCase.fromelem(element).result  # type: ignore[no-untyped-call]
    problems = [result for result in results if isinstance(result, Failure | Error)]
    skips = [result for result in results if isinstance(result, Skipped)]
    if problems and not any(skip.type == "todo" for skip in skips):  # Node lets a test marked `todo` fail.
        return _Case(name, element, problems[0], is_skipped=False)
    states = {element.get(key, "").lower() for key in ("status", "result")}
    return _Case(name, element, None, is_skipped=bool(skips or states & _NOT_RUN))


def _full_name(suites: tuple[str, ...], case: Element) -> str:
    """The test's file, suites, class and name, leaving out what a later part says already."""
    class_name = case.get("classname", "").strip()
    file = PureWindowsPath(case.get("file", ""))  # It splits at either kind of slash.
    name = case.get("name", "").strip()
    parts = [shorten_middle(suite, _SUITE_NAME_CHARACTERS) for suite in suites if suite not in class_name]
    if file.stem not in class_name and file.name not in name:
        parts.insert(0, file.name)
    if name != class_name and not name.startswith(f"{class_name}."):
        parts.append(class_name)
    return "::".join([*(part for part in parts if part not in _FILLER_NAMES), name or "(no name)"])


def _node_counts(document: XmlDocument) -> list[int]:
    """Node shows a test that fails after its subtests have passed only in its closing comments."""
    summary = [_NODE_SUMMARY.fullmatch(comment) for comment in document.comments]
    return [int(line[1]) for line in summary if line]


def _unnamed_failures(document: XmlDocument) -> int:
    counts = _node_counts(document)
    if counts:
        return sum(counts)
    for suite in document.root.iter():
        if suite.tag in _SUITE_TAGS:
            totals = [suite.get(key, "") for key in ("failures", "errors")]
            counted = sum(int(total) for total in totals if re.fullmatch("[0-9]{1,9}", total))
            shown = sum(child.tag in _PROBLEM_TAGS for case in suite.iter("testcase") for child in case)
            counts += [counted - shown, sum(child.tag in _PROBLEM_TAGS for child in suite)]
    return max(counts)


_REASON_CHARACTERS = 500
_SHORT_REASON_CHARACTERS = 160
_LINE_CHARACTERS = 1000
_LINES_AT_EACH_END = 15
_OUTPUT_CHARACTERS = 3000
_FRAME = re.compile(r"at \S.*(?:\)|:\d+|:line \d+)|stack backtrace:|goroutine \d+ \[.*")
# Lines that say only that a test failed, or where.
_NO_REASON = re.compile(
    r"(?i:(?:test |assertion |collection |build |runtime )?(?:failed|failure|error)\.?)"
    r"|=== [A-Z]+ .*|--- FAIL: .*|Error Trace:.*|note: run with .*"
    r"|(?:thread '.*' (?:\(\d+\) )?panicked at )?\S+\.\w+:\d+(?::\d+)?:?(?: Failure)?"
)
# Where the reason starts if other output comes before it: a Go test's last message, or a Python exception.
_LAST_WORD = re.compile(r"\S+\.go:\d+: |panic: |E {3}[\w.]+: |[\w.]+(?:Error|Exception): ")


def _explanation(case: Element, problem: Failure | Error, masker: Masker) -> str:
    """The reason on one line, and then both ends of the output, since runners put what matters at either."""
    printed = problem.text or case.findtext("system-err") or case.findtext("system-out") or ""
    output = masker.text(printed).strip()
    message = _telling_lines(masker.text(problem.message or ""), case)
    reason = one_line(" ".join(message or _reason_in_output(output, case)))
    lines = shorten_middle(output, _OUTPUT_CHARACTERS).splitlines()
    if len(lines) > 2 * _LINES_AT_EACH_END:
        lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END] = ["..."]
    return "\n".join([shorten(reason or "No reason is given.", _REASON_CHARACTERS), *lines])


def _reason_in_output(output: str, case: Element) -> list[str]:
    lines = _telling_lines(output, case)
    starts = [row for row, line in enumerate(lines) if _LAST_WORD.match(line)]
    if starts and sum(map(len, lines[: starts[-1] + 1])) > _SHORT_REASON_CHARACTERS:
        return lines[starts[-1] :]
    return lines


def _telling_lines(text: str, case: Element) -> list[str]:
    """The lines above the stack, without those that only name the test or a place."""
    own_name = case.get("name", "").partition(" with data set")[0]
    only_the_name = re.compile(rf"(?:\S*(?:::|\.))?{re.escape(own_name)}(?: with data set.*)?")
    lines = [line.strip()[:_LINE_CHARACTERS] for line in text.splitlines()]
    above_stack = takewhile(lambda line: not _FRAME.fullmatch(line), lines)
    return [
        line for line in above_stack if line and not _NO_REASON.fullmatch(line) and not only_the_name.fullmatch(line)
    ]
