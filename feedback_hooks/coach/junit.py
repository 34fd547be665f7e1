"""`coach junit`: writing a task's next coach report from a test run."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Any

from feedback_hooks.coach.report import APPROVE, SEND_BACK, ReportFolder, read_folder, turn_of
from feedback_hooks.coach.runs import TestRun, read_test_run
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error
from feedback_hooks.formats.textfile import MIB, REPORT_BYTES, TextFile
from feedback_hooks.formats.wording import counted
from feedback_hooks.repo.root import Project, StrPath, as_list, open_project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import update

_DEFAULT_FILE_PATTERN = "coach_turn_*.json"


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


def write_next_turn(
    project: Project, xml_paths: Sequence[str], task_id: str, out: str | None, exit_code: int | None
) -> JunitResult:
    if not task_id.strip():
        raise InvalidInputError(error("usage", "the task's ID is empty", "Give one, such as --task TASK-7."))
    run = read_test_run(Source(project), xml_paths, exit_code)
    verdict = _verdict(run, exit_code)

    def plan(source: Source) -> tuple[JunitResult, list[TextFile]]:
        folder = _folder_of_task(source, task_id, out)
        turn = max(map(turn_of, folder.reports.values()), default=0) + 1
        while source.read(_report_path(project, folder.path, turn)) is not None:  # One that cannot be read is kept.
            turn += 1
        file = _report_file(_report_path(project, folder.path, turn), {"task_id": task_id, "turn": turn, **verdict})
        warnings = [problem.as_warning() for problem in folder.problems]
        result = JunitResult(file.path, task_id, turn, verdict["decision"], verdict["rationale"], run.failed, warnings)
        return result, [file]

    return update(project, project.settings.channel_dir, plan)


def _verdict(run: TestRun, exit_code: int | None) -> dict[str, Any]:
    """A report's decision, rationale and issues."""
    rationale = f"{len(run.failed)} failed, {run.passed} passed, {run.skipped} skipped."
    if run.failed:
        issue = {
            "description": f"{counted(len(run.failed), 'test')} failed",
            "missing_criteria": run.failed,
            "failures": run.explanations,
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
    elif exit_code:
        rationale = f"The test command exited {exit_code}; {run.passed} passed, {run.skipped} skipped."
        issue = {
            "description": f"The test command exited {exit_code}, but its report names no failed test",
            "suggestion": "Run it, and read its output: a file may not load, or a hook or a coverage check may fail.",
        }
    else:
        return {"decision": APPROVE, "rationale": rationale, "issues": []}
    return {"decision": SEND_BACK, "rationale": rationale, "issues": [{"severity": "must_fix", **issue}]}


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


def coach_junit(
    path: StrPath | Iterable[StrPath],
    *,
    task: str,
    out: StrPath | None = None,
    root: StrPath | None = None,
    exit_code: int | None = None,
) -> JunitResult:
    """Write the task's next coach report: one missing criterion for each failed test, or an approval.

    `path` is a JUnit file, a folder of them, or several of either. A run whose `exit_code` is not 0 is never approved.
    """
    project = open_project(root)
    folder = None if out is None else project.relative(out)
    return write_next_turn(project, [project.relative(given) for given in as_list(path)], task, folder, exit_code)
