"""Verdicts on pre-commit and prek."""

import os
import posixpath
import shutil

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.wording import listed
from feedback_hooks.installation.verdicts import Verdict, can_import, cannot_tell, does_not_fire, fires
from feedback_hooks.repo.root import Project
from feedback_hooks.runners.framework_config import (
    FrameworkConfig,
    ListedHook,
    hooks_for,
    is_named,
    is_selected,
    read_configs,
)
from feedback_hooks.runners.frameworks import PRE_COMMIT, PRE_COMMIT_CONFIG, PREK, folders_above
from feedback_hooks.runners.jobs import GIT_HOOKS, main_job
from feedback_hooks.runners.launches import Launch
from feedback_hooks.runners.scripts import Author, HooksFolder, assigned_value, author_of


def examine_launch(folder: HooksFolder, launch: Launch, git_hook: str) -> Verdict | None:
    """None if the framework has none of our hooks for this project and stage."""
    framework = launch.framework
    try:
        configs = read_configs(folder.project, launch)
    except InvalidInputError as exception:
        path = exception.diagnostics[0].path
        return does_not_fire(f"{framework} cannot read {path}", f"{framework} validate-config {path}")
    hooks = hooks_for(folder.project, configs, git_hook)
    if not hooks:
        return None
    obstacle = _why_framework_cannot_start(launch, git_hook) or _why_skipped(folder, launch, hooks, git_hook)
    return obstacle or fires(f"{framework} runs {_ids(hooks)}")


def _why_framework_cannot_start(launch: Launch, git_hook: str) -> Verdict | None:
    """None if it can start. A framework looks on PATH only if the program that it has pinned is missing."""
    framework = launch.framework
    pinned = assigned_value(launch.script, "INSTALL_PYTHON") or assigned_value(launch.script, "PREK")
    if os.access(pinned, os.X_OK):
        if framework == PREK or can_import(pinned, "pre_commit"):
            return None
    elif shutil.which(framework):
        return None
    if not pinned:
        return cannot_tell(f"the hook starts {framework}, which is not on this shell's PATH")
    fix = f"install {framework} again, then: {framework} install --hook-type {git_hook}"
    return does_not_fire(f"{framework}'s interpreter is gone: {pinned}", fix)


def _why_skipped(folder: HooksFolder, launch: Launch, hooks: list[ListedHook], git_hook: str) -> Verdict | None:
    framework = launch.framework
    if launch.unknown_options:
        return cannot_tell(f"{framework} is started with {listed(launch.unknown_options, 'and')}")
    left_out = [hook for hook in hooks if not is_selected(launch, hook)]
    if left_out:
        fix = f"{framework} install --hook-type {git_hook}"
        return does_not_fire(f"{framework} was installed with options that leave out {_ids(left_out)}", fix)
    variable = _skip_variable(launch)
    if variable:
        selectors = [selector.strip() for selector in os.environ.get(variable, "").split(",")]
        skipped = [hook for hook in hooks if is_named(launch, hook, selectors)]
        if skipped:
            return does_not_fire(f"{variable} names {_ids(skipped)}", f"unset {variable}")
    for hook in hooks:
        if not hook.always_runs:
            detail = f"{framework} skips {hook.id} when it has no files for it"
            return does_not_fire(detail, f"give {hook.id} `always_run: true` in {hook.config_path}")
        if hook.needs_path and not shutil.which("feedback-hooks"):
            return does_not_fire(f"{hook.id} calls feedback-hooks, which is not on PATH", "put feedback-hooks on PATH")
        if hook.folder != launch.workspace and _may_be_ignored(folder.project, hook.folder):
            return cannot_tell(f"prek may not look for a config in {hook.folder}: it is hidden, or under a .prekignore")
    return None


def _skip_variable(launch: Launch) -> str | None:
    """prek heeds only the first that is given of --skip, PREK_SKIP and SKIP."""
    if launch.framework == PRE_COMMIT:
        return "SKIP"
    if launch.skipped:
        return None
    if os.environ.get("PREK_SKIP"):
        return "PREK_SKIP"
    return "SKIP"


def _may_be_ignored(project: Project, config_folder: str) -> bool:
    top = project.require_repository().top
    is_hidden = any(part.startswith(".") for part in config_folder.split("/"))
    return is_hidden or any((top / folder / ".prekignore").exists() for folder in folders_above(project))


def _ids(hooks: list[ListedHook]) -> str:
    return listed(sorted({hook.id for hook in hooks}), "and")


def listed_configs(folder: HooksFolder) -> list[FrameworkConfig]:
    """The configs that either framework could be installed for, if any of them has our hooks."""
    for workspace in folders_above(folder.project):
        try:
            configs = read_configs(folder.project, Launch(PREK, workspace=workspace))
        except InvalidInputError:
            continue
        if any(config.hooks for config in configs):
            return configs
    return []


def why_framework_is_idle(folder: HooksFolder, launches: list[Launch], git_hook: str) -> Verdict | None:
    """Why a config that has our hooks does not run them here. `launches` start a framework at this stage."""
    configs = listed_configs(folder)
    if not configs:
        return None
    hooks = hooks_for(folder.project, configs, git_hook)
    if not hooks:
        return _why_not_listed(folder, configs, launches, git_hook)
    main_config = configs[0]
    install = _install_command(folder, main_config, hooks[0].config_path)
    if launches:
        return does_not_fire(f"{launches[0].framework} runs, but does not read {hooks[0].config_path}", install)
    if git_hook not in main_config.install_types:
        types = ", ".join(dict.fromkeys([*GIT_HOOKS, *main_config.install_types]))
        fix = f"write `default_install_hook_types: [{types}]` there, then: {install}"
        return does_not_fire(f"default_install_hook_types in {main_config.path} lacks it", fix)
    return does_not_fire("not installed", install)


def _why_not_listed(
    folder: HooksFolder, configs: list[FrameworkConfig], launches: list[Launch], git_hook: str
) -> Verdict:
    ours = [hook for config in configs for hook in config.hooks]
    for hook in ours:
        if hook.jobs_at(git_hook):
            detail = f"the hooks in {hook.config_path} check another folder than {folder.root}"
            return does_not_fire(detail, _root_advice(folder, hook))
    path = ours[0].config_path
    fix = f"add `- id: {main_job(git_hook)}` to {path}"
    if not launches:
        fix += f", then: {_install_command(folder, configs[0], path)}"
    return does_not_fire(f"{path} has none of our hooks at this stage", fix)


def _root_advice(folder: HooksFolder, hook: ListedHook) -> str:
    root = posixpath.relpath(folder.root, hook.folder)
    if root == ".":
        return f"take --repo-root out of our hooks' `args` in {hook.config_path}: they run in that folder already"
    return f"give each of our hooks `args: [--repo-root, {root}]` in {hook.config_path}"


def _install_command(folder: HooksFolder, main_config: FrameworkConfig, our_config_path: str) -> str:
    git = folder.project.require_repository().git
    is_prek_installed = author_of(folder.script("pre-commit")) is Author.PREK or git.config("prek.managedHook")
    if our_config_path == PRE_COMMIT_CONFIG and not is_prek_installed:
        return "pre-commit install"
    workspace = posixpath.dirname(main_config.path)
    if workspace:
        return f"prek install (in {workspace})"
    return "prek install"
