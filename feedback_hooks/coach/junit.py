"""`coach junit`: reading a test run's JUnit XML, and writing the task's next coach report from it."""

from __future__ import annotations

import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from junitparser import Error, Failure, Skipped, TestCase

from feedback_hooks.coach.report import APPROVE, FEEDBACK, ReportFolder, read_folder, report_file, turn_of
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error
from feedback_hooks.formats.textfile import MIB, REPORT_BYTES, TextFile
from feedback_hooks.formats.wording import counted, one_line, quoted, shorten
from feedback_hooks.formats.xml_file import XmlDocument, parse_xml
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import update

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


_DEFAULT_FILE_PATTERN = "coach_turn_*.json"
_EXPLAINED_FAILURES = 100
_MESSAGE_CHARACTERS = 500
_OUTPUT_LINES = 30
_OUTPUT_CHARACTERS = 2000


@dataclass(frozen=True)
class JunitResult:
    """The coach report that was written at `path`. `missing_criteria` are the names of the tests that failed."""

    path: str
    task_id: str
    turn: int
    decision: str
    rationale: str
    missing_criteria: list[str]
    diagnostics: list[Diagnostic] = field(default_factory=list)


def write_next_turn(project: Project, xml_path: str, task_id: str, out: str | None) -> JunitResult:
    if not task_id.strip():
        raise InvalidInputError(error("usage", "the task's ID is empty", "Give one, such as --task TASK-7."))
    run = read_test_run(Source(project), xml_path)
    verdict = _verdict(run)

    def plan(source: Source) -> tuple[JunitResult, list[TextFile]]:
        folder = _folder_of_task(source, task_id, out)
        turn = max(map(turn_of, folder.reports.values()), default=0) + 1
        while source.read(_report_path(project, folder.path, turn)) is not None:  # One that cannot be read is kept.
            turn += 1
        file = _report_file(_report_path(project, folder.path, turn), {"task_id": task_id, "turn": turn, **verdict})
        criteria = [test.name for test in run.failed]
        warnings = [problem.as_warning() for problem in folder.problems]
        result = JunitResult(file.path, task_id, turn, verdict["decision"], verdict["rationale"], criteria, warnings)
        return result, [file]

    return update(project, project.settings.channel_dir, plan)


def _verdict(run: TestRun) -> dict[str, Any]:
    """A report's decision, rationale and issues. Its signature depends only on which tests failed."""
    rationale = f"{len(run.failed)} failed, {run.passed} passed, {run.skipped} skipped."
    if run.failed:
        issue = {
            "description": f"{counted(len(run.failed), 'test')} failed",
            "missing_criteria": [test.name for test in run.failed],
            "failures": {test.name: _explanation(test) for test in run.failed[:_EXPLAINED_FAILURES]},
        }
    elif run.failures_counted:
        rationale = f"{run.failures_counted} failed, {run.passed} passed, {run.skipped} skipped."
        issue = {
            "description": f"The test runner counted {counted(run.failures_counted, 'failure')}, but named no test",
            "suggestion": "Run the tests, and read the runner's own output.",
        }
    elif run.is_cut_short:
        rationale = f"Interrupted after {run.passed} passed."
        issue = {"description": "The test run was interrupted", "suggestion": "Let it run to its end."}
    elif not run.passed:
        rationale = "No test ran."
        if run.skipped:
            rationale = f"No test ran; {run.skipped} skipped."
        issue = {
            "description": "No test ran",
            "suggestion": "Check that the test command finds the tests, and that they are not all skipped.",
        }
    else:
        return {"decision": APPROVE, "rationale": rationale, "issues": []}
    return {"decision": FEEDBACK, "rationale": rationale, "issues": [{"severity": "must_fix", **issue}]}


def _explanation(test: FailedTest) -> str:
    """The failure's message on one line, and then the end of its output."""
    message = shorten(one_line(test.message), _MESSAGE_CHARACTERS)
    last_lines = test.output[-_OUTPUT_CHARACTERS:].splitlines()[-_OUTPUT_LINES:]
    return "\n".join([message, *last_lines]).strip()


def _folder_of_task(source: Source, task_id: str, out: str | None) -> ReportFolder:
    """Where the task's reports go. Turns of two tasks would share file names, so a second task gets a subfolder."""
    project = source.project
    path = PurePosixPath(out or f"{project.settings.channel_dir}/coach")
    if project.absolute(path).is_file():
        raise InvalidInputError(error("usage", f"{path} is a file", "Give --out a folder."))
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", task_id)[:80]
    hashed_name = f"{name}-{sha256(task_id.encode(errors='replace')).hexdigest()[:8]}"
    candidates = [path / name, path / hashed_name]
    if out:
        candidates.insert(0, path)

    folders = [read_folder(source, str(candidate), _file_pattern(project)) for candidate in candidates]
    for folder in folders:
        own = {report_path: report for report_path, report in folder.reports.items() if report["task_id"] == task_id}
        if own:
            return folder._replace(reports=own)
    return next((folder for folder in folders if not folder.reports), folders[-1])


def _file_pattern(project: Project) -> str:
    """The `coach_reports` setting's file name if a turn's number fits into it, so that the other commands find it."""
    pattern = PurePosixPath(project.settings.coach_reports).name
    if re.fullmatch(r"[^*?[]*\*[^*?[]*", pattern):
        return pattern
    return _DEFAULT_FILE_PATTERN


def _report_path(project: Project, folder: str, turn: int) -> str:
    return str(PurePosixPath(folder, _file_pattern(project).replace("*", str(turn))))


def _report_file(path: str, report: dict[str, Any]) -> TextFile:
    data = f"{json.dumps(report, indent=2, ensure_ascii=False)}\n".encode(errors="backslashreplace")
    if len(data) > REPORT_BYTES:
        message = f"so many tests failed that the coach report would be over the limit of {REPORT_BYTES // MIB} MiB"
        raise InvalidInputError(error("too-large", message, "Run fewer tests, or stop at the first failures."))
    return TextFile(path, data)
