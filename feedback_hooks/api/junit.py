"""A test run's JUnit report as a coach report. It is apart from the other coach functions, as it loads junitparser."""

from collections.abc import Iterable

from feedback_hooks.coach.junit import JunitResult, write_next_turn
from feedback_hooks.repo.root import StrPath, as_list, open_project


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
