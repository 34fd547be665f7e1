"""Whether each hook will fire, and what to type if it will not."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass

from feedback_hooks.channel.files import channel_paths, left_out_by_sparse_checkout
from feedback_hooks.formats.diagnostics import Diagnostic, warning
from feedback_hooks.formats.wording import listed
from feedback_hooks.githooks.hooks_folder import (
    FRAMEWORKS,
    LEFTHOOK,
    OURS,
    RUNNER,
    HooksFolder,
    assigned,
    author_of,
    roots_of,
    script_text,
)
from feedback_hooks.githooks.runners import JOBS, FrameworkConfig, serves
from feedback_hooks.repo.root import Project

_INSTALL = "feedback-hooks install"


@dataclass(frozen=True)
class HookHealth:
    """`detail` says what runs the hook, or why nothing does. `fix` is what mends it."""

    hook: str
    fires: bool
    detail: str
    fix: str = ""


def examine(project: Project) -> tuple[list[HookHealth], list[Diagnostic]]:
    folder = HooksFolder(project)
    config = FrameworkConfig(project)
    hooks = []
    for hook in JOBS:
        detail, fix = _examine_hook(folder, config, hook)
        hooks.append(HookHealth(hook, not fix, detail, fix))
    return hooks, _channel_warnings(project)


def _examine_hook(folder: HooksFolder, config: FrameworkConfig, hook: str) -> tuple[str, str]:
    script = folder.script(hook)
    author = author_of(script)
    if folder.setting and (not os.path.isdir(folder.path) or (author is None and _is_bypassed(folder, hook))):
        state = "has no such hook" if os.path.isdir(folder.path) else "is not a folder"
        scope = f"--{folder.scope} " if folder.scope in ("global", "system", "worktree") else ""
        return f"core.hooksPath is {folder.setting}, which {state}", f"git config {scope}--unset core.hooksPath"
    if author and (problem := _cannot_run(folder, script)):
        return problem
    if author == OURS:
        return _examine_ours(folder, script)
    if author in FRAMEWORKS:
        return _examine_framework(folder, config, hook, str(author))
    if author and (caller := folder.caller(hook)):
        return _examine_caller(folder, hook, caller, author == LEFTHOOK)
    return _not_installed(folder, config, hook, author)


def _examine_caller(folder: HooksFolder, hook: str, caller: str, by_lefthook: bool) -> tuple[str, str]:
    name = folder.shown(caller)
    if re.search(r"(?m)(^\s*(exec |run: )?|; )feedback-hooks ", script_text(caller)) and not shutil.which(
        "feedback-hooks"
    ):
        return f"{name} calls feedback-hooks, which is not on PATH", "put feedback-hooks on PATH"
    if by_lefthook and hook in ("pre-commit", "pre-push") and hook not in name:
        return "lefthook skips a `run:` command when it sees no changed files", _lefthook_script(folder, hook)
    return f"run by {name}", ""


def _lefthook_script(folder: HooksFolder, hook: str) -> str:
    return f"put `{folder.call(hook)}` in .lefthook/{hook}/feedback.sh, and list that under `scripts:`"


def _is_bypassed(folder: HooksFolder, hook: str) -> bool:
    """Whether the hook is installed in git's own folder, which core.hooksPath hides."""
    common = folder.project.require_repository().git.text("rev-parse", "--git-common-dir")
    return author_of(os.path.join(folder.top, common, "hooks", hook)) in (OURS, *FRAMEWORKS)


def _cannot_run(folder: HooksFolder, script: str) -> tuple[str, str] | None:
    name = folder.shown(script)
    if not os.path.exists(script):
        return f"{name} is a symlink to nothing", f"rm {shlex.quote(name)}"
    if not os.access(script, os.X_OK):
        return f"{name} lacks its run bit", f"chmod +x {shlex.quote(name)}"
    return None


def _examine_ours(folder: HooksFolder, script: str) -> tuple[str, str]:
    roots = roots_of(script)
    if not any(serves(folder.project, root) for root in roots):
        return f"it checks {listed(roots, 'and')}, but not {folder.root}", _INSTALL
    python = assigned(script, "python")
    if not python or not os.path.exists(folder.script(RUNNER)):
        found = shutil.which("feedback-hooks")
        return (f"plain hook, with {found}", "") if found else ("feedback-hooks is not on PATH", _INSTALL)
    python = os.path.normpath(os.path.join(folder.path, python))
    if not _can_import(python, "feedback_hooks.cli"):
        return f"its interpreter is gone, or has lost the package: {python}", _INSTALL
    return "plain hook", ""


def _examine_framework(folder: HooksFolder, config: FrameworkConfig, hook: str, framework: str) -> tuple[str, str]:
    script, legacy = folder.script(hook), folder.our_place(hook)
    python, program = assigned(script, "INSTALL_PYTHON"), assigned(script, "PREK")
    # Its script turns to PATH only if the pinned file is missing.
    is_alive = _can_import(python, "pre_commit") if os.access(python, os.X_OK) else shutil.which(framework)
    if not is_alive and not os.access(program, os.X_OK):
        fix = f"install {framework} again, then: {framework} install --hook-type {hook}"
        return f"{framework}'s interpreter is gone: {python or program}", fix
    jobs = config.jobs_at(hook)
    skipped = jobs & set(os.environ.get("SKIP", "").replace(" ", "").split(","))
    if skipped:
        return f"SKIP names {listed(sorted(skipped), 'and')}", "unset SKIP"
    if jobs:
        return f"{framework} runs {listed(sorted(jobs), 'and')}", ""
    if author_of(legacy) == OURS:
        return _cannot_run(folder, legacy) or _examine_ours(folder, legacy)
    if config.jobs_at(hook, at_any_root=True):
        return _at_another_root(folder, config)
    fix = f"add `- id: {JOBS[hook][0]}` to {config.path}" if config.path else _INSTALL
    return f"{framework} runs, but has none of our hooks at this stage", fix


def _at_another_root(folder: HooksFolder, config: FrameworkConfig) -> tuple[str, str]:
    fix = f"give each of our hooks `args: [--repo-root, {folder.root}]` in {config.path}"
    return f"the hooks in {config.path} check another folder than {folder.root}", fix


def _not_installed(folder: HooksFolder, config: FrameworkConfig, hook: str, author: str | None) -> tuple[str, str]:
    if author == LEFTHOOK:
        return "lefthook runs, but does not call feedback-hooks", _lefthook_script(folder, hook)
    if reason := folder.why_not_ours:
        fix = f"add at the top of {folder.shown(folder.own_script(hook))}: {folder.line_to_add(hook)}"
        return f"not installed, and {reason}", fix
    if not config.path:
        return (
            f"{folder.shown(folder.script(hook))} does not call feedback-hooks" if author else "not installed",
            _INSTALL,
        )
    uses_prek = author_of(folder.script("pre-commit")) == "prek" or config.path == "prek.toml"
    install = f"{'prek' if uses_prek else 'pre-commit'} install"
    if not config.jobs_at(hook):
        if config.jobs_at(hook, at_any_root=True):
            return _at_another_root(folder, config)
        return f"{config.path} has none of our hooks at this stage", f"add `- id: {JOBS[hook][0]}`, then: {install}"
    if hook not in config.install_types:
        line = f"default_install_hook_types: [{', '.join(dict.fromkeys([*JOBS, *map(str, config.install_types)]))}]"
        return f"default_install_hook_types in {config.path} lacks it", f"write `{line}` there, then: {install}"
    return "not installed", install


def _can_import(python: str, module: str) -> bool:
    code = f"import sys; sys.path[:] = filter(None, sys.path); import {module}"
    try:
        return subprocess.run([python, "-c", code], capture_output=True, timeout=30, check=False).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def _channel_warnings(project: Project) -> list[Diagnostic]:
    path = channel_paths(project)[0]
    if absent := left_out_by_sparse_checkout(project):
        return [each.as_warning() for each in absent]
    if not os.path.exists(project.absolute(path)):
        return [warning("no-channel", f"there is no {path}, so nothing is injected", "Run `feedback-hooks init`.")]
    git, name = project.require_repository().git, project.git_path(path)
    if name and git.records("ls-files", "--", f":(literal){name}"):
        return []
    if name is None or git.attempt("check-ignore", "--quiet", "--", name) is not None:
        message = f"git ignores {path}, so CI cannot see it and `next` always passes there"
        hint = f"The hooks on this machine read it from disk. To check it in CI, track {project.settings.channel_dir}/."
    else:
        message, hint = f"{path} is not tracked yet, so CI cannot see it", f"git add {project.settings.channel_dir}"
    return [warning("untracked-channel", message, hint)]
