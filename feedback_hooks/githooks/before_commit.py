"""The checks before a commit. Tracked files are judged as they are staged."""

import posixpath
from collections.abc import Callable, Collection, Mapping

from feedback_hooks.channel.checks import UNPROCESSED
from feedback_hooks.channel.files import HISTORY, STATE, Channel, channel_path, channel_paths, guarded_paths
from feedback_hooks.formats.diagnostics import INVALID, Diagnostic, InvalidInputError
from feedback_hooks.gates.paths import gates_folder, yaml_paths
from feedback_hooks.githooks.run import HookResult
from feedback_hooks.ledger.events import event_key, threads_folder
from feedback_hooks.ledger.load import load_rules
from feedback_hooks.ledger.places import Places, Scope
from feedback_hooks.ledger.store import rules_record
from feedback_hooks.repo import inputs
from feedback_hooks.repo.repository import Repository
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import GitSource, literal_pathspecs, staged
from feedback_hooks.reports.channel_checks import STATUS_BEHIND
from feedback_hooks.reports.validate import (
    ValidationResult,
    from_git_paths,
    gate_pathspec,
    is_gate,
    is_report,
    report_pathspec,
    reports_on_disk,
)
from feedback_hooks.runners.frameworks import is_run_by_framework, jobs_left_to_framework
from feedback_hooks.runners.jobs import CHECK_FEEDBACK, CHECK_GATES, CHECK_REPORTS, HOOK_IDS, JOBS_BY_NAME

Blobs = Mapping[str, str | None]


def check_commit(project: Project, name: str, strict: bool) -> HookResult:
    """Run the checks of the git hook or hook id `name`."""
    result = _validate(project, name, strict)
    if result.ok:
        return HookResult(0, result, result.diagnostics)
    return HookResult(INVALID, result, result.diagnostics)


def _validate(project: Project, name: str, strict: bool) -> ValidationResult:
    jobs = set(JOBS_BY_NAME[name]) - jobs_left_to_framework(project, name)
    result = ValidationResult(strict, project.settings.guard)
    if not jobs:
        return result
    pathspecs = literal_pathspecs(project, [*_channel_paths_as_staged(project), gates_folder(project)])
    pathspecs += [gate_pathspec(project), report_pathspec(project)]
    source = staged(project, [], pathspecs)
    tracked = source.blobs
    if name in HOOK_IDS and is_run_by_framework():
        source = _with_unstaged_edits(source, pathspecs)
    if CHECK_FEEDBACK in jobs:
        _check_feedback(result, source)
    if CHECK_GATES in jobs:
        _check_gates(result, source, tracked)
    if CHECK_REPORTS in jobs:
        _check_reports(result, source, tracked)
    if CHECK_FEEDBACK in jobs:
        if project.repository and current_role() is Role.AGENT:
            result.diagnostics += _check_as_agents(Places(project, needs_head=False))
        elif project.repository:
            result.diagnostics += _check_as_persons(Places(project))
        _check_changes(result, project, tracked)
    return result


def _check_as_persons(places: Places) -> list[Diagnostic]:
    """Most repositories have no rule on files, and load none of the enforcement."""
    if not (places.store.folder and inputs.exists(places.store.folder / rules_record(places.here))):
        return []
    from feedback_hooks.enforcement.commits import check_persons_commit

    return check_persons_commit(places)


def _check_as_agents(places: Places) -> list[Diagnostic]:
    from feedback_hooks.githooks.reminders import look_before_commit

    ledger = look_before_commit(places) or load_rules(places)
    if not ledger.rules:
        return []
    from feedback_hooks.enforcement.commits import check_agents_commit

    return check_agents_commit(ledger)


def _channel_paths_as_staged(project: Project) -> list[str]:
    """Outside a merge, HISTORY.md only informs warnings, so it is spared the comparison with the index."""
    paths = channel_paths(project)
    repository = project.repository
    if repository and (repository.commits_being_merged() or repository.is_mid_operation()):
        return paths
    return [path for path in paths if path != channel_path(project, HISTORY)]


def _with_unstaged_edits(source: GitSource, pathspecs: list[str]) -> GitSource:
    """A framework checks the work tree. It hides unstaged edits in a commit, but not under --all-files."""
    if not source.blobs:
        return source
    edited = set(source.project.require_repository().git.records("diff-files", "--name-only", "--", *pathspecs))
    return GitSource(source.project, {path: blob for path, blob in source.blobs.items() if path not in edited})


def _check_feedback(result: ValidationResult, source: GitSource) -> None:
    result.check_channel(Channel(source), Scope.OWN_FILES)
    # Bringing unprocessed entries is what this commit is for, and a Status that lags is not worth a word on each.
    unsaid = (UNPROCESSED, STATUS_BEHIND)
    result.diagnostics = [diagnostic for diagnostic in result.diagnostics if diagnostic.code not in unsaid]


def _check_changes(result: ValidationResult, project: Project, tracked: Blobs) -> None:
    """Most commits leave the channel alone. A replay then has only an empty diff to confirm."""
    if project.repository is None:
        return
    git = project.repository.git
    pathspecs = literal_pathspecs(project, guarded_paths(project.settings.channel_dir))
    brings_commits = _brings_commits(project.repository)
    if not brings_commits:
        git.expect_no_staged_changes(pathspecs)
    changes = git.blobs_before_staged_changes(pathspecs)
    if changes is None:  # There is no HEAD yet.
        _check_new_events(result, project, git.staged_changes(pathspecs))
    elif brings_commits or (changes and not _only_notes_progress(project, changes, tracked)):
        from feedback_hooks.reports.guard import guard_commit

        _check_new_events(result, project, list(changes))
        report = guard_commit(project, changes)
        result.diagnostics += report.diagnostics
        result.guard = report.is_on


def _only_notes_progress(project: Project, before: Blobs, after: Blobs) -> bool:
    """Whether STATE.md alone changes, and none of its issues does. The guard then has nothing to judge."""
    git_path = project.git_path(channel_path(project, STATE)) or ""
    if before.keys() != {git_path} or not (before[git_path] and after.get(git_path)):
        return False
    try:
        old, new = (Channel(GitSource(project, blobs)).state for blobs in (before, after))
    except InvalidInputError:
        return False
    return old.has_same_issues(new)


def _brings_commits(repository: Repository) -> bool:
    """A merge or a pick that changes nothing here may have dropped the other side's feedback."""
    return bool(repository.commits_being_merged()) or repository.is_mid_operation()


def _check_new_events(result: ValidationResult, project: Project, changed: list[str]) -> None:
    """An event never changes, so only the commit that adds it checks it."""
    changed_events = [git_path for git_path in changed if event_key(git_path)]
    if not changed_events:
        return
    folder = threads_folder(project.settings.channel_dir)
    source = staged(project, [folder])
    for git_path in changed_events:
        if git_path in source.blobs:
            path = posixpath.normpath(folder + git_path.removeprefix(project.git_path(folder) or ""))
            result.check_event(source, path)


def _check_gates(result: ValidationResult, source: GitSource, tracked: Collection[str]) -> None:
    project = source.project
    tracked_gates = [path for path in from_git_paths(project, tracked) if is_gate(path)]

    def check(path: str) -> None:
        first_new = len(result.diagnostics)
        result.check_gate(source, path)
        if project.git_path(path) not in tracked:  # Someone's draft must not stop another's commit.
            result.diagnostics[first_new:] = [found.as_warning() for found in result.diagnostics[first_new:]]

    _check_unless_passed(result, source, [*yaml_paths(source), *tracked_gates], CHECK_GATES, check)


def _check_reports(result: ValidationResult, source: GitSource, tracked: Collection[str]) -> None:
    project = source.project
    paths = [path for path in from_git_paths(project, tracked) if is_report(project, path)]
    paths += reports_on_disk(project)
    _check_unless_passed(result, source, paths, CHECK_REPORTS, lambda path: result.check_report(source, path))


def _check_unless_passed(
    result: ValidationResult, source: GitSource, paths: list[str], job: str, check: Callable[[str], None]
) -> None:
    """A staged file that had no diagnostic is not checked again, which spares most commits the libraries."""
    if not paths:
        return
    known = set(inputs.recall(f"passed-{job}") or ())
    passed = set()
    for path in _without_aliases(source.project, paths):
        diagnostics_before = len(result.diagnostics)
        blob = source.blob_id(path)
        key = f"{blob} {path!a}"  # A gate's name says which rules apply.
        if key not in known:
            check(path)
        if blob and len(result.diagnostics) == diagnostics_before:
            passed.add(key)
    if passed != known:
        inputs.remember(f"passed-{job}", sorted(passed))


def _without_aliases(project: Project, paths: list[str]) -> list[str]:
    """A symlinked folder gives a file two names."""
    by_git_path = {project.git_path(path) or path: path for path in paths}
    return list(by_git_path.values())
