"""The checks before a commit. Tracked files are judged as they are staged."""

from __future__ import annotations

from feedback_hooks.channel.checks import UNPROCESSED
from feedback_hooks.channel.files import HISTORY, Channel, channel_paths
from feedback_hooks.gates.paths import gates_folder, yaml_paths
from feedback_hooks.githooks.runners import CHECK_FEEDBACK, CHECK_GATES, CHECK_REPORTS
from feedback_hooks.overview import discovery
from feedback_hooks.overview.validation import ValidationResult
from feedback_hooks.repo.sources import staged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    from feedback_hooks.repo.root import Project
    from feedback_hooks.repo.sources import GitSource


def check_commit(project: Project, checks: Collection[str], strict: bool = False) -> ValidationResult:
    pathspecs = [discovery.gate_pathspec(project), discovery.report_pathspec(project)]
    source = staged(project, [*_judged_as_staged(project), gates_folder(project)], pathspecs)
    tracked = discovery.from_git_paths(project, source.blobs)
    result = ValidationResult(strict, project.settings.guard)
    if CHECK_FEEDBACK in checks:
        result.check_channel(Channel(source))
        # Bringing unprocessed entries is what this commit is for.
        result.diagnostics = [each for each in result.diagnostics if each.code != UNPROCESSED]
    if CHECK_GATES in checks:
        gates = [*yaml_paths(source), *filter(discovery.is_gate, tracked)]
        _check_what_is_new(result, source, gates, CHECK_GATES, _check_gate)
    if CHECK_REPORTS in checks:
        reports = [path for path in tracked if discovery.is_report(project, path)] + discovery.reports_on_disk(project)
        _check_what_is_new(result, source, reports, CHECK_REPORTS, ValidationResult.check_report)
    return result


def _judged_as_staged(project: Project) -> list[str]:
    """Outside a merge, HISTORY.md only informs warnings, and git might hash all of it to compare it with the index."""
    repository = project.repository
    is_merging = repository and (repository.has("MERGE_HEAD") or repository.is_mid_operation())
    return [path for path in channel_paths(project) if is_merging or not path.endswith(HISTORY)]


def _distinct(source: GitSource, paths: list[str]) -> list[str]:
    """A symlinked folder gives a file two names."""
    return list({source.project.git_path(path) or path: path for path in paths}.values())


def _check_gate(result: ValidationResult, source: GitSource, path: str) -> None:
    known = len(result.diagnostics)
    result.check_gate(source, path)
    if source.blob_id(path) is None:  # Someone's draft must not stop another's commit.
        result.diagnostics[known:] = [each.as_warning() for each in result.diagnostics[known:]]


def _check_what_is_new(
    result: ValidationResult,
    source: GitSource,
    paths: list[str],
    job: str,
    check: Callable[[ValidationResult, GitSource, str], None],
) -> None:
    """A committed file that had no diagnostic is not checked again, which spares most commits the libraries."""
    if not paths:
        return
    from feedback_hooks.repo.passed_files import keep_passed, passed_before

    before, passed = passed_before(job), set()
    for path in _distinct(source, paths):
        known, blob = len(result.diagnostics), source.blob_id(path)
        key = f"{blob} {path!a}"  # A gate's name says which rules apply.
        if key not in before:
            check(result, source, path)
        if blob and len(result.diagnostics) == known:
            passed.add(key)
    keep_passed(job, passed)
