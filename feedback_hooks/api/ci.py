"""The checks of a CI job."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.api.next_step import next_step
from feedback_hooks.channel.checks import UNPROCESSED
from feedback_hooks.channel.files import left_out_by_sparse_checkout
from feedback_hooks.channel.threads.event import Event
from feedback_hooks.overview.added_events import persons_events_since
from feedback_hooks.overview.guard import guard_branch
from feedback_hooks.overview.next_step import NextResult
from feedback_hooks.overview.validation import ValidationResult, validate_all
from feedback_hooks.repo.base import find_base
from feedback_hooks.repo.root import open_project

_INVALID = 2


@dataclass(frozen=True)
class CiResult:
    """`validation` has the guard's findings too. `next` is what `next_step` says.

    `persons_events` are those that HEAD adds to the base in a person's name.
    """

    validation: ValidationResult
    next: NextResult
    persons_events: list[Event] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        if not self.validation.ok:
            return _INVALID
        return self.next.exit_code


def ci(
    root: StrPath | None = None,
    *,
    strict: bool = False,
    min_impact: str = "QUESTION",
    fail_on: Iterable[str] = (),
    base: str | None = None,
) -> CiResult:
    """Validate everything, and say what awaits. With `base`, also judge what HEAD has changed since it left it."""
    project = open_project(root)
    validation = validate_all(project, strict)
    # `next` names the unprocessed entries itself. A channel that is not checked out cannot be said to pass.
    replaced = (UNPROCESSED, "sparse-checkout")
    validation.diagnostics = [found for found in validation.diagnostics if found.code not in replaced]
    validation.diagnostics += left_out_by_sparse_checkout(project)
    persons_events = []
    if base is not None:
        found_base = find_base(project, base)
        report = guard_branch(project, found_base)
        validation.diagnostics += report.diagnostics
        validation.guard = validation.guard or report.is_on
        persons_events = persons_events_since(project, found_base)
    next_result = next_step(project.root, min_impact=min_impact, fail_on=fail_on, base=base)
    return CiResult(validation, next_result, persons_events)
