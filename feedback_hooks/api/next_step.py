"""Who should act now."""

from collections.abc import Iterable

from feedback_hooks.api.arguments import StrPath, as_list
from feedback_hooks.overview import next_step as advice
from feedback_hooks.overview.next_step import NextResult
from feedback_hooks.repo.root import open_project


def next_step(
    root: StrPath | None = None,
    *,
    min_impact: str = "QUESTION",
    fail_on: Iterable[str] = (),
    rev: str | None = None,
    base: str | None = None,
) -> NextResult:
    """Who should act now, and whether anything awaits. `base` stands for home, as in a pull request."""
    return advice.next_step(open_project(root), min_impact, as_list(fail_on), rev, base)


def has_unprocessed_feedback(root: StrPath | None = None) -> tuple[bool, str]:
    """Whether feedback awaits, and why. Feedback that cannot be read awaits too."""
    return advice.has_unprocessed_feedback(open_project(root))
