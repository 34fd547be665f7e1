"""`setup` and `setup --remove`. A step that is refused does not stop the others."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from feedback_hooks.actions.add import init
from feedback_hooks.actions.staging import untracked_among
from feedback_hooks.agents.client_config import clients_in_use, with_our_hooks
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.clients.vocabulary import Client
from feedback_hooks.channel.files import FEEDBACK, STATE, channel_path, left_out_by_sparse_checkout
from feedback_hooks.formats.diagnostics import InvalidInputError, error, raise_errors, warning
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import listed, quoted
from feedback_hooks.installation import frameworks
from feedback_hooks.installation import install as plain_hooks
from feedback_hooks.installation.client_files import (
    file_turning_hooks_off,
    has_client_hooks,
    main_top,
    read_client_config,
    with_client_hooks,
    with_local_hooks,
    without_client_hooks,
)
from feedback_hooks.installation.doctor import UNDER_JJ, path_warnings, will_fire
from feedback_hooks.installation.edits import (
    ATTRIBUTES_FILE,
    Edit,
    EditedFile,
    SetupChange,
    SetupResult,
    make_edits,
    make_unlocked_edit,
    with_attributes,
    without_attributes,
)
from feedback_hooks.installation.framework_verdicts import listed_configs
from feedback_hooks.installation.instructions import AGENTS_FILE, own_file, with_instructions, without_instructions
from feedback_hooks.installation.verdicts import replacement_warnings
from feedback_hooks.installation.versions import require_supported_git, revision_warnings
from feedback_hooks.ledger.load import note_command
from feedback_hooks.ledger.places import Places
from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.settings import settings_file
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import rewrite
from feedback_hooks.runners.frameworks import PRE_COMMIT, PREK
from feedback_hooks.runners.jobs import GIT_HOOKS
from feedback_hooks.runners.scripts import HooksFolder, find_hooks_folder

PLAIN = "plain"
RUNNERS = (PLAIN, PRE_COMMIT, PREK)
# What a change is for, as it is reported.
FOR_GIT_HOOKS = "the git hooks"
FOR_ATTRIBUTES = "shared threads are folded away in pull requests"
FOR_INSTRUCTIONS = "instructions for agents"
FOR_FRAMEWORK = "our hook ids"


def _start(project: Project, runner: str | None, clients: list[Client]) -> SetupResult:
    """Refuses, before anything is written, what no step could get past."""
    if runner not in (None, *RUNNERS):
        message = f"there is no runner called {quoted(str(runner))}"
        raise InvalidInputError(error("usage", message, f"Choose {listed(RUNNERS)}."))
    require_supported_git(project.require_repository())
    raise_errors(left_out_by_sparse_checkout(project))
    return SetupResult(runner or PLAIN, [client.name for client in clients])


def _named_clients(names: Sequence[str]) -> list[Client]:
    for name in names:
        if name not in CLIENTS:
            message = f"there is no client called {quoted(name)}"
            raise InvalidInputError(error("usage", message, f"Choose {listed(CLIENTS)}."))
    return [CLIENTS[name] for name in dict.fromkeys(names)]


def _hooks_of(client: Client) -> str:
    return f"hooks for {client.title}"


@contextmanager
def _noting_refusal(result: SetupResult) -> Iterator[None]:
    try:
        yield
    except InvalidInputError as exception:
        result.diagnostics += exception.diagnostics


def _edit_files(project: Project, edits: list[Edit], result: SetupResult, dry_run: bool) -> list[EditedFile]:
    edited = make_edits(project, edits, dry_run)
    result.diagnostics += edited.errors
    result.left_alone += edited.left_alone
    for file in edited.files:
        _note_change(project, result, SetupChange(file.action, file.new.path, file.purpose))
    return edited.files


def _note_change(project: Project, result: SetupResult, change: SetupChange) -> None:
    result.changes.append(change)
    git = project.require_repository().git
    git_path = project.git_path(change.path)
    if git_path is None:
        return
    is_tracked = bool(git.index_entries([literal(git_path)]))
    if is_tracked or (change.action != "delete" and not git.is_ignored(git_path)):
        result.to_commit.append(project.relative(git.top / git_path))


def set_up(project: Project, client_names: Sequence[str], runner: str | None, dry_run: bool) -> SetupResult:
    clients = _named_clients(client_names) or clients_in_use(project.root)
    result = _start(project, runner, clients)
    _create_channel(project, result, dry_run)
    edits = [Edit(ATTRIBUTES_FILE, FOR_ATTRIBUTES, partial(with_attributes, project))]
    if result.runner != PLAIN:
        path = frameworks.config_path(project, result.runner)
        edits.append(Edit(path, FOR_FRAMEWORK, partial(frameworks.with_framework_hooks, project)))
    edits += [Edit(client.config_path, _hooks_of(client), partial(with_client_hooks, client)) for client in clients]
    for path in [AGENTS_FILE, *_own_instructions(project, clients)]:
        edits.append(Edit(path, FOR_INSTRUCTIONS, partial(with_instructions, project)))
    edited = _edit_files(project, edits, result, dry_run)
    for client in clients:
        if client.local_config_path and client.config_path not in result.left_alone:
            shared = with_our_hooks(client, read_client_config(project, client, client.config_path))
            _edit_local_config(project, client, partial(with_local_hooks, client, shared), result, dry_run)
    folder = find_hooks_folder(project)
    with _noting_refusal(result):
        if result.runner != PLAIN:
            _install_framework(folder, result, edited, dry_run)
        elif runner or not _is_run_by_framework(folder):
            _install_plain_hooks(folder, result, GIT_HOOKS, dry_run)
        else:
            _install_beside_framework(folder, result, dry_run)
    if not dry_run:
        note_command(Places(project))
    if result.to_commit:  # `init` may have made the channel earlier.
        untracked = untracked_among(project, [channel_path(project, FEEDBACK), channel_path(project, STATE)])
        paths = [project.relative(folder.top / git_path) for git_path in untracked]
        result.to_commit = list(dict.fromkeys([*paths, *result.to_commit]))
    _add_advice(project, result, clients, edited)
    if folder.is_under_jj:
        result.diagnostics.append(warning("runner", UNDER_JJ.detail, f"Instead, {UNDER_JJ.fix}."))
    result.diagnostics += revision_warnings(folder.top, listed_configs(folder))
    result.diagnostics += replacement_warnings(folder)
    result.diagnostics += path_warnings(clients)
    return result


def _own_instructions(project: Project, clients: list[Client]) -> list[str]:
    paths = [own_file(project, client) for client in clients]
    return [path for path in paths if path]


def _edit_local_config(
    project: Project, client: Client, new_text: Callable[[TextFile], str], result: SetupResult, dry_run: bool
) -> None:
    """Edit the client's local config, unless git tracks it: it is then the team's."""
    top, path = main_top(project), client.local_config_path
    if top is None or path is None or top.require_repository().git.index_entries([literal(path)]):
        return
    edited = make_unlocked_edit(top, Edit(path, f"{_hooks_of(client)}, in every folder and tree", new_text), dry_run)
    shown = project.relative(top.absolute(path))
    result.diagnostics += edited.errors
    result.left_alone += [shown for _ in edited.left_alone]
    result.changes += [SetupChange(file.action, shown, file.purpose) for file in edited.files]
    if not dry_run and not edited.errors:
        _keep_ignored(top, path)


def _keep_ignored(top: Project, path: str) -> None:
    """List the file in git's info/exclude, for as long as it has our hooks."""
    repository = top.require_repository()
    exclude_file = repository.common_dir / "info/exclude"
    excluded = inputs.read_bytes(exclude_file) or b""
    ours = f"\n# Added by feedback-hooks\n/{path}\n".encode()
    if not has_client_hooks(Source(top).text_file(path)):
        if ours in excluded:
            rewrite(exclude_file, excluded.replace(ours, b""))
    elif ours not in excluded and not repository.git.is_ignored(top.git_path(path) or path):
        rewrite(exclude_file, excluded + ours)


def _create_channel(project: Project, result: SetupResult, dry_run: bool) -> None:
    purposes = {
        channel_path(project, FEEDBACK): "where your feedback goes",
        channel_path(project, STATE): "the agent's working copy",
    }
    missing = [path for path in purposes if not project.absolute(path).exists()]
    if not dry_run:
        init(project.root)
    for path in missing:
        _note_change(project, result, SetupChange("create", path, purposes[path]))


def _is_run_by_framework(folder: HooksFolder) -> bool:
    """Whether a framework fires all of our hooks already, so that the plain ones are not needed."""
    if not listed_configs(folder):
        return False
    return all(frameworks.frameworks_at(folder.project, name) and will_fire(folder, name) for name in GIT_HOOKS)


def _install_plain_hooks(folder: HooksFolder, result: SetupResult, git_hooks: Iterable[str], dry_run: bool) -> None:
    if plain_hooks.is_installed(folder, git_hooks):
        return
    if not dry_run:
        plain_hooks.install(folder, git_hooks)
    result.changes.append(SetupChange("install", folder.shown(folder.path), FOR_GIT_HOOKS))


def _install_framework(folder: HooksFolder, result: SetupResult, edited: list[EditedFile], dry_run: bool) -> None:
    project = folder.project
    if frameworks.config_path(project, result.runner) in result.left_alone:
        return
    for file in edited:
        if file.purpose == FOR_FRAMEWORK:
            result.diagnostics += frameworks.new_block_warnings(project, file.old)
    plain_hooks.require_hooks_on(folder)
    git_hooks = frameworks.hooks_to_install(project, result.runner)
    if git_hooks:
        if not dry_run:
            frameworks.run_framework(project, result.runner, "install", git_hooks)
        result.changes.append(SetupChange("install", result.runner, FOR_GIT_HOOKS))
    _install_beside_framework(folder, result, dry_run)


def _install_beside_framework(folder: HooksFolder, result: SetupResult, dry_run: bool) -> None:
    """A framework tells its hooks of one pushed ref at most. The plain hook judges the others."""
    if folder.path.is_dir() and not folder.why_not_ours:
        _install_plain_hooks(folder, result, ["pre-push"], dry_run)


def _add_advice(project: Project, result: SetupResult, clients: list[Client], edited: list[EditedFile]) -> None:
    changed = {file.new.path for file in edited}
    git = project.require_repository().git
    for client in clients:
        switch_file = file_turning_hooks_off(project, client)
        if switch_file and client.off_switch:
            message = f"{switch_file} turns all hooks off, so {client.title} will get no feedback"
            result.diagnostics.append(warning("runner", message, f"Take {client.off_switch[0]} out of it."))
        if client.config_path not in changed:
            continue
        result.notes.append(client.trust)
        if not client.local_config_path and git.is_ignored(project.git_path(client.config_path) or client.config_path):
            result.notes.append(f"Git ignores {client.config_path}, so run `feedback-hooks setup` in each work tree.")
    if not clients:
        result.notes.append(f"No agent client was found here or on PATH. Name one with --client: {listed(CLIENTS)}.")
    settings = settings_file(project.root)
    if settings and not project.settings.guard:
        result.notes.append(f"The guard stays off, since {settings.path} says `guard = false`.")


def take_down(project: Project, client_names: Sequence[str], runner: str | None, dry_run: bool) -> SetupResult:
    """Undo `set_up`, but keep the channel. What the clients share goes with the last of them."""
    clients = _named_clients(client_names) or list(CLIENTS.values())
    result = _start(project, runner, clients)
    edits = [Edit(client.config_path, _hooks_of(client), partial(without_client_hooks, client)) for client in clients]
    edits += [Edit(path, FOR_INSTRUCTIONS, without_instructions) for path in _own_instructions(project, clients)]
    for client in clients:
        _edit_local_config(project, client, partial(without_client_hooks, client), result, dry_run)
    others = [client for client in CLIENTS.values() if client not in clients]
    remaining = [client.title for client in others if has_client_hooks(Source(project).text_file(client.config_path))]
    if remaining:
        _edit_files(project, edits, result, dry_run)
        result.notes.append(f"The rest stays for {listed(remaining, 'and')}. To remove it all, name no client.")
        return result
    edits.append(Edit(ATTRIBUTES_FILE, FOR_ATTRIBUTES, partial(without_attributes, project)))
    for path in [AGENTS_FILE, *(client.own_instructions for client in clients if client.own_instructions)]:
        edits.append(Edit(path, FOR_INSTRUCTIONS, without_instructions))
    for path in frameworks.config_paths(project):
        edits.append(Edit(path, FOR_FRAMEWORK, partial(frameworks.without_framework_hooks, project)))
    edited = _edit_files(project, edits, result, dry_run)
    folder = find_hooks_folder(project)
    with _noting_refusal(result):
        plain_hooks.require_hooks_on(folder)
        if plain_hooks.checks_root(folder):
            if not dry_run:
                plain_hooks.remove_root(folder)
            result.changes.append(SetupChange("uninstall", folder.shown(folder.path), FOR_GIT_HOOKS))
        _uninstall_frameworks(project, result, edited, dry_run)
    if not dry_run and any(will_fire(folder, git_hook) for git_hook in GIT_HOOKS):
        result.notes.append("Hooks that `setup` did not add still call us. `feedback-hooks doctor` lists them.")
    if result.changes:
        result.notes.append(f"The feedback stays in {project.settings.channel_dir}/.")
    return result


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
