"""Checking the channel, gates and coach reports."""

from collections.abc import Iterable

from feedback_hooks.api.arguments import StrPath, as_list
from feedback_hooks.overview import validation
from feedback_hooks.overview.validation import ValidationResult
from feedback_hooks.repo.root import open_project


def validate(
    root: StrPath | None = None, paths: StrPath | Iterable[StrPath] = (), *, strict: bool = False
) -> ValidationResult:
    """Check the files at `paths`; with none, the channel and every gate and coach report that can be found."""
    project = open_project(root)
    given = [project.relative(path) for path in as_list(paths)]
    if given:
        return validation.validate_paths(project, given, strict)
    return validation.validate_all(project, strict)


def validate_channel(root: StrPath | None = None, *, strict: bool = False) -> ValidationResult:
    """Check the channel alone, as agentctl's `feedback validate` does."""
    return validation.validate_channel(open_project(root), strict)
