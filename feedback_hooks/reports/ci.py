"""`ci`: the checks of a CI job. It never reads the ledger, so that every clone gives the same verdict."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from feedback_hooks.channel.checks import UNPROCESSED
from feedback_hooks.channel.files import FEEDBACK, left_out_by_sparse_checkout
from feedback_hooks.formats.diagnostics import INVALID, Diagnostic, InvalidInputError, error
from feedback_hooks.formats.wording import listed
from feedback_hooks.ledger.events import Event
from feedback_hooks.ledger.places import Places
from feedback_hooks.repo import inputs
from feedback_hooks.repo.base import Base, find_base
from feedback_hooks.repo.root import Project, StrPath, find_root, open_project
from feedback_hooks.reports.guard import guard_request
from feedback_hooks.reports.next_step import NextResult, checked_thresholds, judge
from feedback_hooks.reports.validate import ValidationResult, validate_all
from feedback_hooks.reports.versions import version_at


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
            return INVALID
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
    check = checked_thresholds(min_impact, fail_on)._replace(is_ci=True)
    project = open_project(root)
    validation = validate_all(project, strict, uses_ledger=False)
    # `next` names the unprocessed entries itself. A channel that is not checked out cannot be said to pass.
    replaced = (UNPROCESSED, "sparse-checkout")
    validation.diagnostics = [found for found in validation.diagnostics if found.code not in replaced]
    validation.diagnostics += left_out_by_sparse_checkout(project) or _channel_is_elsewhere(project)
    added = []
    if base is not None:
        found_base = find_base(project, base)
        check = check._replace(base=_base_for_answers(project, found_base))
        report = guard_request(project, found_base)
        validation.diagnostics += report.diagnostics
        validation.guard = report.is_on
        head = version_at(project, "HEAD")
        added = [head.event_at(path) for path in head.event_files_unlike(version_at(project, found_base.merge_base))]
    persons_events = sorted((event for event in added if event and event.is_persons), key=lambda event: event.time)
    return CiResult(validation, judge(project, check), persons_events)


def _base_for_answers(project: Project, base: Base) -> Base | None:
    """The tip before a push serves only the guard. A branch owes its answers to home, and not anew at each push."""
    is_push = "push" in (inputs.variable("GITHUB_EVENT_NAME"), inputs.variable("CI_PIPELINE_SOURCE"))
    if not is_push or base.name != base.commit:
        return base
    places = Places(project, uses_ledger=False)
    if places.is_on_default_branch:
        return None
    with suppress(InvalidInputError):  # Home was not fetched, or has another history.
        return find_base(project, places.default_branch.fetched)
    return base


def _channel_is_elsewhere(project: Project) -> list[Diagnostic]:
    """A job that looks in the wrong folder would pass for ever."""
    repository = project.repository
    if repository is None or project.absolute(project.settings.channel_dir).is_dir():
        return []
    tracked = repository.git.records("ls-files", "--", f":(glob)**/{FEEDBACK}", ":(glob)**/threads/*/*.json")
    folders = {path.removesuffix(f"/{FEEDBACK}").partition("/threads/")[0] for path in tracked}
    roots = set()
    for folder in folders:
        with suppress(InvalidInputError):
            other = open_project(find_root(repository.top / folder))
            if other.git_path(other.settings.channel_dir) == folder:
                roots.add(other.git_path(".") or ".")
    if not roots:
        return []
    message = f"there is no channel here, so nothing was checked, but there is one in {listed(sorted(roots), 'and')}"
    hint = f"Run this at the repository's top with `--repo-root {min(roots)}`. The action's input is `repo-root`."
    return [error("no-channel", message, hint)]
