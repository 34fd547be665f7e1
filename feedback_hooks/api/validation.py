"""Checking the channel, gates and coach reports."""

from collections.abc import Iterable

from feedback_hooks.api.arguments import StrPath, as_list
from feedback_hooks.channel.files import Channel
from feedback_hooks.overview import validation
from feedback_hooks.overview.validation import ValidationResult
from feedback_hooks.repo.root import open_project
from feedback_hooks.repo.sources import Source


def validate(
    root: StrPath | None = None, paths: StrPath | Iterable[StrPath] = (), *, strict: bool = False
) -> ValidationResult:
    """Check the files at `paths`; with none, the channel and every gate and coach report that can be found."""
    project = open_project(root)
    return validation.validate(project, map(project.relative, as_list(paths)), strict)


def validate_channel(root: StrPath | None = None, *, strict: bool = False) -> ValidationResult:
    """Check the channel alone, as agentctl's `feedback validate` does."""
    result = ValidationResult(strict)
    result.check_channel(Channel(Source(open_project(root))))
    return result
