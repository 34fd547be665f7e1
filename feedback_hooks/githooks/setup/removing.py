"""The steps of `setup --remove`."""

from collections.abc import Sequence
from functools import partial

from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.vocabulary import Client
from feedback_hooks.formats.wording import listed
from feedback_hooks.githooks import install as plain_hooks
from feedback_hooks.githooks.doctor.git_hooks import examine_git_hook
from feedback_hooks.githooks.doctor.verdict import Firing
from feedback_hooks.githooks.hooks_folder import find_hooks_folder
from feedback_hooks.githooks.jobs import GIT_HOOKS
from feedback_hooks.githooks.runners.frameworks import PRE_COMMIT, PREK
from feedback_hooks.githooks.setup import frameworks
from feedback_hooks.githooks.setup.client_files import has_client_hooks, without_client_hooks
from feedback_hooks.githooks.setup.file_edits import Edit, EditedFile
from feedback_hooks.githooks.setup.guard import without_guard
from feedback_hooks.githooks.setup.instructions import INSTRUCTIONS_FILE, without_instructions
from feedback_hooks.githooks.setup.result import SetupChange, SetupResult
from feedback_hooks.githooks.setup.steps import (
    FOR_FRAMEWORK,
    FOR_GIT_HOOKS,
    FOR_GUARD,
    FOR_INSTRUCTIONS,
    edit_files,
    hooks_of,
    named_clients,
    noting_refusal,
    settings_path,
    start,
)
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source


def take_down(project: Project, client_names: Sequence[str], runner: str | None, dry_run: bool) -> SetupResult:
    """What the clients share goes with the last of them. The channel stays."""
    clients = named_clients(client_names) or list(CLIENTS.values())
    result = start(project, runner, clients)
    edits = [Edit(client.config_path, hooks_of(client), partial(without_client_hooks, client)) for client in clients]
    remaining = [client.title for client in CLIENTS.values() if client not in clients and _is_set_up(project, client)]
    if remaining:
        edit_files(project, edits, result, dry_run)
        result.notes.append(f"The rest stays for {listed(remaining, 'and')}. To remove it all, name no client.")
        return result
    edits.append(Edit(settings_path(project), FOR_GUARD, without_guard))
    edits.append(Edit(INSTRUCTIONS_FILE, FOR_INSTRUCTIONS, without_instructions))
    for path in frameworks.config_paths(project):
        edits.append(Edit(path, FOR_FRAMEWORK, partial(frameworks.without_framework_hooks, project)))
    edited = edit_files(project, edits, result, dry_run)
    _uninstall_plain_hooks(project, result, dry_run)
    with noting_refusal(result):
        _uninstall_frameworks(project, result, edited, dry_run)
    if not dry_run and _any_hook_fires(project):
        result.notes.append("Hooks that `setup` did not add still call us. `feedback-hooks doctor` lists them.")
    if result.changes:
        result.notes.append(f"The feedback stays in {project.settings.channel_dir}/.")
    return result


def _is_set_up(project: Project, client: Client) -> bool:
    return has_client_hooks(Source(project).text_file(client.config_path))


def _any_hook_fires(project: Project) -> bool:
    folder = find_hooks_folder(project)
    return any(examine_git_hook(folder, git_hook).verdict.firing is Firing.YES for git_hook in GIT_HOOKS)


def _uninstall_plain_hooks(project: Project, result: SetupResult, dry_run: bool) -> None:
    if not plain_hooks.checks_root(project):
        return
    if not dry_run:
        plain_hooks.remove_root(project)
    folder = find_hooks_folder(project)
    result.changes.append(SetupChange("uninstall", folder.shown(folder.path), FOR_GIT_HOOKS))


def _uninstall_frameworks(project: Project, result: SetupResult, edited: list[EditedFile], dry_run: bool) -> None:
    configs = [file for file in edited if file.purpose == FOR_FRAMEWORK]
    unneeded = [git_hook for file in configs for git_hook in frameworks.hooks_to_uninstall(file.old, file.new)]
    for framework in (PRE_COMMIT, PREK):
        git_hooks = [git_hook for git_hook in unneeded if framework in frameworks.frameworks_at(project, git_hook)]
        if not git_hooks:
            continue
        if not dry_run:
            frameworks.run_framework(project, framework, "uninstall", git_hooks)
        result.changes.append(SetupChange("uninstall", framework, FOR_GIT_HOOKS))
