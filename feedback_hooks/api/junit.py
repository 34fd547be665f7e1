"""A test run's JUnit report as a coach report. It is apart from the other coach functions, as it loads junitparser."""

from feedback_hooks.coach.junit import JunitResult, write_next_turn
from feedback_hooks.repo.root import StrPath, open_project


def coach_junit(path: StrPath, *, task: str, out: StrPath | None = None, root: StrPath | None = None) -> JunitResult:
    """Write the task's next coach report: one missing criterion for each failed test, or an approval."""
    project = open_project(root)
    folder = None if out is None else project.relative(out)
    return write_next_turn(project, project.relative(path), task, folder)
