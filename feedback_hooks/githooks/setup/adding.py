"""The steps of `setup`."""

from collections.abc import Sequence
from functools import partial

from feedback_hooks.agents.client_config import clients_in_use
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.vocabulary import Client
from feedback_hooks.channel.add import init
from feedback_hooks.channel.files import FEEDBACK, STATE, channel_path
from feedback_hooks.formats.wording import listed
from feedback_hooks.githooks import install as plain_hooks
from feedback_hooks.githooks.doctor.clients import path_warnings
from feedback_hooks.githooks.doctor.frameworks import listed_configs
from feedback_hooks.githooks.doctor.git_hooks import examine_git_hook
from feedback_hooks.githooks.doctor.lefthook import replacement_warnings
from feedback_hooks.githooks.doctor.revisions import revision_warnings
from feedback_hooks.githooks.doctor.verdict import Firing
from feedback_hooks.githooks.hooks_folder import find_hooks_folder
from feedback_hooks.githooks.jobs import GIT_HOOKS
from feedback_hooks.githooks.setup import frameworks
from feedback_hooks.githooks.setup.client_files import with_client_hooks
from feedback_hooks.githooks.setup.file_edits import Edit, EditedFile
from feedback_hooks.githooks.setup.guard import with_guard
from feedback_hooks.githooks.setup.instructions import INSTRUCTIONS_FILE, with_instructions
from feedback_hooks.githooks.setup.result import SetupChange, SetupResult
from feedback_hooks.githooks.setup.steps import (
    FOR_FRAMEWORK,
    FOR_GIT_HOOKS,
    FOR_GUARD,
    FOR_INSTRUCTIONS,
    PLAIN,
    edit_files,
    hooks_of,
    named_clients,
    note_change,
    noting_refusal,
    settings_path,
    start,
)
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import literal_pathspecs


def set_up(project: Project, client_names: Sequence[str], runner: str | None, dry_run: bool) -> SetupResult:
    clients = named_clients(client_names) or clients_in_use(project.root)
    result = start(project, runner, clients)
    _create_channel(project, result, dry_run)
    edits = [Edit(settings_path(project), FOR_GUARD, with_guard)]
    if result.runner != PLAIN:
        path = frameworks.config_path(project, result.runner)
        edits.append(Edit(path, FOR_FRAMEWORK, partial(frameworks.with_framework_hooks, project)))
    edits += [Edit(client.config_path, hooks_of(client), partial(with_client_hooks, client)) for client in clients]
    edits.append(Edit(INSTRUCTIONS_FILE, FOR_INSTRUCTIONS, with_instructions))
    edited = edit_files(project, edits, result, dry_run)
    with noting_refusal(result):
        if result.runner != PLAIN:
            _install_framework(project, result, edited, dry_run)
        elif runner or not _is_run_by_framework(project):
            _install_plain_hooks(project, result, dry_run)
    if result.to_commit:
        _add_untracked_channel(project, result)
    _add_advice(project, result, clients, edited)
    return result


def _create_channel(project: Project, result: SetupResult, dry_run: bool) -> None:
    purposes = {
        channel_path(project, FEEDBACK): "where your feedback goes",
        channel_path(project, STATE): "the agent's working copy",
    }
    missing = [path for path in purposes if not project.absolute(path).exists()]
    if not dry_run:
        init(project)
    for path in missing:
        note_change(project, result, SetupChange("create", path, purposes[path]))


def _add_untracked_channel(project: Project, result: SetupResult) -> None:
    """`init` may have made it earlier."""
    repository = project.require_repository()
    pathspecs = literal_pathspecs(project, [channel_path(project, FEEDBACK), channel_path(project, STATE)])
    if not pathspecs:
        return
    untracked = repository.git.records("ls-files", "--others", "--exclude-standard", "--", *pathspecs)
    paths = [project.relative(repository.top / git_path) for git_path in untracked]
    result.to_commit = list(dict.fromkeys([*paths, *result.to_commit]))


def _is_run_by_framework(project: Project) -> bool:
    """Then a `setup` that names no runner has no need to add the plain hooks."""
    folder = find_hooks_folder(project)
    if not listed_configs(folder):
        return False
    return all(
        frameworks.frameworks_at(project, git_hook) and examine_git_hook(folder, git_hook).verdict.firing is Firing.YES
        for git_hook in GIT_HOOKS
    )


def _install_plain_hooks(project: Project, result: SetupResult, dry_run: bool) -> None:
    if plain_hooks.is_installed(project):
        return
    if not dry_run:
        plain_hooks.install(project)
    folder = find_hooks_folder(project)
    result.changes.append(SetupChange("install", folder.shown(folder.path), FOR_GIT_HOOKS))


def _install_framework(project: Project, result: SetupResult, edited: list[EditedFile], dry_run: bool) -> None:
    if frameworks.config_path(project, result.runner) in result.left_alone:
        return
    for file in edited:
        if file.purpose == FOR_FRAMEWORK:
            result.diagnostics += frameworks.new_block_warnings(project, file.old)
    git_hooks = frameworks.hooks_to_install(project, result.runner)
    if not git_hooks:
        return
    if not dry_run:
        frameworks.run_framework(project, result.runner, "install", git_hooks)
    result.changes.append(SetupChange("install", result.runner, FOR_GIT_HOOKS))


def _add_advice(project: Project, result: SetupResult, clients: list[Client], edited: list[EditedFile]) -> None:
    changed = {file.new.path for file in edited}
    git = project.require_repository().git
    for client in clients:
        if client.config_path not in changed:
            continue
        result.notes.append(client.trust)
        if git.is_ignored(project.git_path(client.config_path) or client.config_path):
            result.notes.append(f"Git ignores {client.config_path}, so run `feedback-hooks setup` in each work tree.")
    if not clients:
        result.notes.append(f"No agent client was found here or on PATH. Name one with --client: {listed(CLIENTS)}.")
    if settings_path(project) in changed:
        result.notes.append("Teammates and CI must upgrade feedback-hooks: earlier versions refuse the guard setting.")
    elif not project.settings.guard and settings_path(project) not in result.left_alone:
        result.notes.append(f"The guard stays off, since {settings_path(project)} says `guard = false`.")
    folder = find_hooks_folder(project)
    result.diagnostics += revision_warnings(folder.top, listed_configs(folder))
    result.diagnostics += replacement_warnings(folder)
    result.diagnostics += path_warnings(clients)
