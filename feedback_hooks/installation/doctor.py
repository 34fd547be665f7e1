"""`doctor`: whether each git hook will fire, and whether each agent client is set up."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from feedback_hooks.agents.client_config import UnknownConfigShape, clients_in_use, missing_events, our_commands
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.clients.vocabulary import Client
from feedback_hooks.channel.files import FEEDBACK, channel_path, left_out_by_sparse_checkout
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, warning
from feedback_hooks.formats.wording import listed
from feedback_hooks.installation.client_files import file_turning_hooks_off, main_top, read_client_config
from feedback_hooks.installation.framework_verdicts import examine_launch, listed_configs, why_framework_is_idle
from feedback_hooks.installation.verdicts import (
    INSTALL,
    Verdict,
    cannot_tell,
    does_not_fire,
    examine_call,
    examine_lefthook,
    examine_our_script,
    husky_warnings,
    lefthook_warnings,
    why_husky_cannot_start,
    why_it_cannot_start,
)
from feedback_hooks.installation.versions import (
    FIRST_WITH_CONFIGURED_HOOKS,
    dotted,
    git_version,
    require_supported_git,
    revision_warnings,
)
from feedback_hooks.ledger.events import format_time
from feedback_hooks.ledger.places import Places
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.shell_command import on_login_path, shell_word
from feedback_hooks.repo.trees import all_trees, default_branch
from feedback_hooks.runners.calls import ConfiguredHook, configured_hooks, find_call
from feedback_hooks.runners.jobs import GIT_HOOKS
from feedback_hooks.runners.launches import Launch, configured_launches, find_launch
from feedback_hooks.runners.scripts import (
    FRAMEWORK_AUTHORS,
    Author,
    HooksFolder,
    author_of,
    find_hooks_folder,
    script_text,
)

# Files of these kinds only mention the command.
_WITHOUT_DOCS_AND_PYTHON = (":!*.md", ":!*.rst", ":!*.txt", ":!*.py")
_NO_HOME = warning(
    "no-home",
    "there is no default branch, so notes and entries that you type do not reach other work trees",
    "Name it: `git config feedback-hooks.home BRANCH`.",
)
UNDER_JJ = does_not_fire(
    "git's hooks are off for jj's commits and pushes, since jj runs none",
    "run `feedback-hooks inject` yourself, and add the CI job",
)


def will_fire(folder: HooksFolder, git_hook: str) -> bool:
    return _examine_git_hook(folder, git_hook)[0].fires


def _examine_git_hook(folder: HooksFolder, git_hook: str) -> list[Verdict]:
    """A verdict for each runner that fires the hook, or else one that says why none does."""
    configured = configured_hooks(folder.project.require_repository(), git_hook)
    launches = configured_launches(folder.project, git_hook)
    by_framework = [examine_launch(folder, launch, git_hook) for launch in launches]
    by_call = [_examine_hooks_folder(folder, git_hook)]
    by_call += [_examine_configured(folder, hook, git_hook) for hook in configured]
    # A plain hook leaves to a framework the jobs that the framework has.
    verdicts = list(filter(None, by_framework)) or list(filter(None, by_call))
    if not verdicts:
        return [_why_nothing_runs_us(folder, configured, git_hook)]
    return [verdict for verdict in verdicts if verdict.fires] or verdicts[:1]


def _examine_configured(folder: HooksFolder, hook: ConfiguredHook, git_hook: str) -> Verdict | None:
    """The verdict on a hook in git's config, or None if it has nothing to do with us."""
    call = find_call(folder.project, hook.command, git_hook)
    caller = f"hook.{hook.name} in git's config"
    if hook.will_run:
        if call is None:
            return None
        return examine_call(folder, call, caller, hook.command)
    if call is None and _examine_launch_in(folder, hook.command, git_hook) is None:
        return None
    repository = folder.project.require_repository()
    if git_version(repository) < FIRST_WITH_CONFIGURED_HOOKS:
        return does_not_fire(f"{caller} needs git {dotted(FIRST_WITH_CONFIGURED_HOOKS)} or newer", INSTALL)
    switch = f"hook.{hook.name}.enabled"
    if repository.git.config(f"hook.{git_hook}.enabled", "--type=bool") == "false":
        switch = f"hook.{git_hook}.enabled"
    return does_not_fire(f"{caller} is disabled", f"git config {switch} true")


def _examine_hooks_folder(folder: HooksFolder, git_hook: str) -> Verdict | None:
    """The verdict on the folder's script, or None if nothing there leads to us."""
    if folder.why_off:
        return does_not_fire(folder.why_off, folder.unset_command)
    script = folder.editable_script(git_hook)
    author = author_of(script)
    if author in (None, Author.LEFTHOOK):
        verdict = examine_lefthook(folder, git_hook)
    elif author is Author.OURS:
        verdict = examine_our_script(folder, script)
    else:
        verdict = _examine_other_script(folder, script, git_hook)
    if author is None:  # There is no script that could fail to start.
        return verdict
    if verdict is None and script.exists():  # It has nothing to do with us, and is no broken symlink.
        return None
    return why_husky_cannot_start(folder, git_hook) or why_it_cannot_start(folder, folder.script(git_hook)) or verdict


def _examine_other_script(folder: HooksFolder, script: Path, git_hook: str) -> Verdict | None:
    text = script_text(script)
    call = find_call(folder.project, text, git_hook)
    if call:
        return examine_call(folder, call, folder.shown(script), text)
    verdict = _examine_launch_in(folder, text, git_hook)
    if verdict:
        return verdict
    legacy = folder.our_place(git_hook)
    if author_of(script) in FRAMEWORK_AUTHORS and author_of(legacy) is Author.OURS:
        return why_it_cannot_start(folder, legacy) or examine_our_script(folder, legacy)
    return None


def _examine_launch_in(folder: HooksFolder, script: str, git_hook: str) -> Verdict | None:
    """The verdict on the framework that the script starts, if it starts one that has our hooks."""
    launch = find_launch(script, git_hook)
    if launch is None:
        return None
    return examine_launch(folder, launch, git_hook)


def _why_nothing_runs_us(folder: HooksFolder, configured: list[ConfiguredHook], git_hook: str) -> Verdict:
    script = folder.editable_script(git_hook)
    commands = [script_text(script), *(hook.command for hook in configured if hook.will_run)]
    launches = [launch for launch in (find_launch(command, git_hook) for command in commands) if launch]
    if author_of(script) is Author.OTHER or (configured and not launches):
        files = _other_files_that_call_us(folder, git_hook)
        if files:
            return cannot_tell(f"feedback-hooks is called in {listed(files[:3], 'and')}, which this hook may run")
    return (
        _why_hooks_path_is_wrong(folder, git_hook)
        or _why_install_would_refuse(folder, git_hook)
        or why_framework_is_idle(folder, launches, git_hook)
        or _not_installed(folder, launches, git_hook)
    )


def _other_files_that_call_us(folder: HooksFolder, git_hook: str) -> list[str]:
    """Tracked files, and files beside the hook, where a runner that we do not know may keep our command."""
    git = folder.project.require_repository().git
    pattern = f"feedback[-_]hooks.* hook {git_hook}"
    output = git.attempt("grep", "-I", "-l", "-z", "-e", pattern, "--", *_WITHOUT_DOCS_AND_PYTHON) or ""
    tracked = [name for name in output.split("\0") if name]
    paths = [folder.top / name for name in tracked] + sorted(folder.path.glob(f"{git_hook}.d/*"))
    scripts_folder = folder.editable_script(git_hook).parent
    others = [path for path in paths if path.parent != scripts_folder and author_of(path) is Author.OTHER]
    return [folder.shown(path) for path in others if find_call(folder.project, script_text(path), git_hook)]


def _why_hooks_path_is_wrong(folder: HooksFolder, git_hook: str) -> Verdict | None:
    """Unsetting core.hooksPath is advised only where that would turn off no other hook."""
    if not folder.setting or folder.is_husky:
        return None
    repository = folder.project.require_repository()
    if not folder.path.is_dir():
        detail = f"core.hooksPath is {folder.setting}, which is not a folder"
        if folder.is_used_elsewhere:
            return does_not_fire(f"{detail} here", f"create {folder.shown(folder.path)}, as other work trees have it")
        return does_not_fire(detail, folder.unset_command)
    is_in_default_folder = author_of(repository.common_dir / "hooks" / git_hook) in (Author.OURS, *FRAMEWORK_AUTHORS)
    has_hooks = any("-" in path.name and not path.suffix for path in folder.path.iterdir())
    if is_in_default_folder and not has_hooks:
        return does_not_fire(f"core.hooksPath is {folder.setting}, which has no such hook", folder.unset_command)
    return None


def _why_install_would_refuse(folder: HooksFolder, git_hook: str) -> Verdict | None:
    reason = folder.why_not_ours
    if not reason:
        return None
    script = folder.shown(folder.editable_script(git_hook))
    fix = f"in {script}, add {folder.where_to_add}: {folder.line_to_add(git_hook)}"
    return does_not_fire(f"not installed, and {reason}", fix)


def _not_installed(folder: HooksFolder, launches: list[Launch], git_hook: str) -> Verdict:
    script = folder.script(git_hook)
    if launches:
        return does_not_fire(f"{launches[0].framework} runs, but has none of our hooks at this stage", INSTALL)
    if script.exists():
        return does_not_fire(f"{folder.shown(script)} does not call feedback-hooks", INSTALL)
    return does_not_fire("not installed", INSTALL)


@dataclass(frozen=True)
class ClientHealth:
    """`last_run` is when the client's hook last ran in any work tree, in ISO 8601; None if it never has."""

    client: str
    configured: bool
    detail: str
    fix: str = ""
    last_run: str | None = None


def _examine_clients(project: Project) -> list[ClientHealth]:
    """The health of each client that is set up, or that the repository or PATH shows."""
    in_use = clients_in_use(project.root)
    last_runs = {name: format_time(time) for name, time in Places(project).receipts.latest_runs().items()}
    found = []
    for client in CLIENTS.values():
        if client in in_use or project.absolute(client.config_path).exists():
            found.append(_examine_client(project, client, last_runs.get(client.name)))
    return found


def _examine_client(project: Project, client: Client, last_run: str | None) -> ClientHealth:
    path = client.config_path
    set_up = f"feedback-hooks setup --client {client.name}"
    try:
        config = read_client_config(project, client, path)
        missing = missing_events(client, config)
    except (InvalidInputError, UnknownConfigShape):
        return ClientHealth(client.name, False, f"{path} cannot be read", f"mend it, then: {set_up}", last_run)
    if not our_commands(config):
        return ClientHealth(client.name, False, f"{path} has none of our hooks", set_up, last_run)
    lack = f"{path} lacks our hook at {' and '.join(missing)}"
    if not set(missing) <= set(client.optional_events):
        return ClientHealth(client.name, False, lack, set_up, last_run)
    switch_file = file_turning_hooks_off(project, client)
    if switch_file and client.off_switch:
        fix = f"take {client.off_switch[0]} out of {switch_file}"
        return ClientHealth(client.name, False, f"{switch_file} turns all hooks off", fix, last_run)
    if missing:
        return ClientHealth(client.name, True, f"set up, but {lack}", set_up, last_run)
    return ClientHealth(client.name, True, f"set up in {path}", "", last_run)


def _local_config_warnings(project: Project, client: Client) -> list[Diagnostic]:
    top = main_top(project)
    if top is None or client.local_config_path is None:
        return []
    try:
        local = our_commands(read_client_config(top, client, client.local_config_path))
    except (InvalidInputError, UnknownConfigShape):
        return []
    shared = our_commands(read_client_config(project, client, client.config_path))
    if all(set(commands) <= set(shared.get(event, commands)) for event, commands in local.items()):
        return []
    message = f"{client.title} runs our hooks twice, since {client.local_config_path} has other commands for them"
    return [warning("runner", message, "Run `feedback-hooks setup` in this work tree.")]


def path_warnings(clients: list[Client]) -> list[Diagnostic]:
    """Clients find the command on PATH, and say nothing when they do not."""
    if not clients:
        return []
    folder = Path(sys.executable).parent
    hint = f"Install it with `pipx` or `uv tool`, or add {folder} to PATH in your shell's profile."
    if shutil.which("feedback-hooks") is None:
        return [warning("not-on-path", "feedback-hooks is not on PATH, so the clients' hooks deliver nothing", hint)]
    with_login_shell = [client.title for client in clients if client.uses_login_shell]
    if with_login_shell and not on_login_path():
        message = f"a login shell cannot find feedback-hooks, and {listed(with_login_shell, 'and')} gives its agent one"
        return [warning("not-on-path", f"{message}, so the commands in AGENTS.md will fail there", hint)]
    return []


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
    home: str | None = None
    """The default branch, through which notes and typed entries reach every work tree."""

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
        verdict, *others = _examine_git_hook(folder, git_hook)
        if folder.is_under_jj:
            verdict = UNDER_JJ
        hooks.append(HookHealth(git_hook, **verdict._asdict()))
        for other in others:
            message = f"the {git_hook} hook runs twice: {verdict.detail}; {other.detail}"
            warnings.append(warning("runner", message, "Keep one. `feedback-hooks uninstall` removes the plain hooks."))
    clients = _examine_clients(project)
    warnings += _channel_warnings(project)
    home = default_branch(project.require_repository())
    if home is None and len(all_trees(project)) > 1:
        warnings.append(_NO_HOME)
    warnings += husky_warnings(folder)
    warnings += lefthook_warnings(folder)
    warnings += revision_warnings(folder.top, listed_configs(folder))
    configured = [CLIENTS[health.client] for health in clients if health.configured]
    warnings += path_warnings(configured)
    for client in configured:
        warnings += _local_config_warnings(project, client)
    return DoctorResult(hooks, clients, warnings, home.name if home else None)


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
        message = f"{path} is not tracked yet, so CI cannot see it"
        return [warning("untracked-channel", message, f"git add {shell_word(channel_dir)}")]
    message = f"git ignores {path}, so CI cannot see it and `next` always passes there"
    hint = f"The hooks on this machine read it from disk. To check it in CI, track {channel_dir}/."
    return [warning("untracked-channel", message, hint)]
