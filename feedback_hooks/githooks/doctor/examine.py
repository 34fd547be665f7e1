"""Everything that `doctor` reports."""

from dataclasses import dataclass

from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.channel.files import FEEDBACK, channel_path, left_out_by_sparse_checkout
from feedback_hooks.formats.diagnostics import Diagnostic, warning
from feedback_hooks.githooks.doctor.clients import ClientHealth, examine_clients, path_warnings
from feedback_hooks.githooks.doctor.frameworks import listed_configs
from feedback_hooks.githooks.doctor.git_hooks import examine_git_hook
from feedback_hooks.githooks.doctor.husky import husky_warnings
from feedback_hooks.githooks.doctor.lefthook import lefthook_warnings
from feedback_hooks.githooks.doctor.revisions import revision_warnings
from feedback_hooks.githooks.doctor.verdict import Firing
from feedback_hooks.githooks.git_version import require_supported_git
from feedback_hooks.githooks.hooks_folder import find_hooks_folder
from feedback_hooks.githooks.jobs import GIT_HOOKS
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.trees import all_trees, default_branch


@dataclass(frozen=True)
class HookHealth:
    """`detail` says what runs the hook, or why nothing does. Where that cannot be told, `certain` is False too."""

    hook: str
    fires: bool
    detail: str
    fix: str = ""
    certain: bool = True


@dataclass(frozen=True)
class DoctorResult:
    hooks: list[HookHealth]
    clients: list[ClientHealth]
    diagnostics: list[Diagnostic]

    @property
    def ok(self) -> bool:
        """Whether every git hook is known to fire."""
        return all(health.fires for health in self.hooks)


def examine(project: Project) -> DoctorResult:
    require_supported_git(project.require_repository())
    folder = find_hooks_folder(project)
    hooks = []
    warnings = []
    for git_hook in GIT_HOOKS:
        verdict, others = examine_git_hook(folder, git_hook)
        is_certain = verdict.firing is not Firing.UNKNOWN
        hooks.append(HookHealth(git_hook, verdict.firing is Firing.YES, verdict.detail, verdict.fix, is_certain))
        for other in others:
            message = f"the {git_hook} hook runs twice: {verdict.detail}; {other.detail}"
            warnings.append(warning("runner", message, "Keep one. `feedback-hooks uninstall` removes the plain hooks."))
    clients = examine_clients(project)
    warnings += _channel_warnings(project)
    warnings += _home_warnings(project)
    warnings += husky_warnings(folder)
    warnings += lefthook_warnings(folder)
    warnings += revision_warnings(folder.top, listed_configs(folder))
    warnings += path_warnings([CLIENTS[health.client] for health in clients if health.configured])
    return DoctorResult(hooks, clients, warnings)


def _channel_warnings(project: Project) -> list[Diagnostic]:
    left_out = left_out_by_sparse_checkout(project)
    if left_out:
        return [diagnostic.as_warning() for diagnostic in left_out]
    path = channel_path(project, FEEDBACK)
    if not project.absolute(path).exists():
        return [warning("no-channel", f"there is no {path}, so nothing is injected", "Run `feedback-hooks init`.")]
    git = project.require_repository().git
    git_path = project.git_path(path)
    if git_path and git.index_entries([literal(git_path)]):
        return []
    channel_dir = project.settings.channel_dir
    if git_path and not git.is_ignored(git_path):
        return [
            warning("untracked-channel", f"{path} is not tracked yet, so CI cannot see it", f"git add {channel_dir}")
        ]
    message = f"git ignores {path}, so CI cannot see it and `next` always passes there"
    hint = f"The hooks on this machine read it from disk. To check it in CI, track {channel_dir}/."
    return [warning("untracked-channel", message, hint)]


def _home_warnings(project: Project) -> list[Diagnostic]:
    if default_branch(project.require_repository()) or len(all_trees(project)) == 1:
        return []
    message = "there is no default branch, so notes and entries that you type do not reach other work trees"
    hint = "Name the branch main or master, or run `git remote set-head origin BRANCH`."
    return [warning("no-home", message, hint)]
