"""What `doctor` concludes about one way of running a hook: a script, husky or lefthook."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, warning
from feedback_hooks.formats.wording import listed
from feedback_hooks.runners.calls import Invocation, find_call, serves
from feedback_hooks.runners.configs import as_texts
from feedback_hooks.runners.jobs import GIT_HOOKS
from feedback_hooks.runners.lefthook import LefthookConfig, Step, find_step, read_lefthook_config, valid_lefthook_config
from feedback_hooks.runners.scripts import (
    SHARED_SCRIPT,
    Author,
    HooksFolder,
    assigned_value,
    author_of,
    exists_anywhere,
    roots_of,
    script_text,
)

INSTALL = "feedback-hooks install"


class Verdict(NamedTuple):
    """`detail` says what runs the hook, or why nothing does. `fix` is what mends it, or what would tell."""

    fires: bool
    detail: str
    fix: str = ""
    certain: bool = True


def fires(detail: str) -> Verdict:
    return Verdict(True, detail)


def does_not_fire(detail: str, fix: str) -> Verdict:
    return Verdict(False, detail, fix)


def cannot_tell(detail: str) -> Verdict:
    return Verdict(False, detail, "try the hook on a spare branch, with a new entry in FEEDBACK.md", certain=False)


# The manual's recipe for lefthook keeps the command's folder here, for git clients that have a bare PATH.
_PATH_SETTING = "feedback-hooks.path"
_MAY_CHANGE_PATH = re.compile(r"(?m)\bPATH=|^\s*(\.|source) (?!.*husky\.sh)")
_IMPORT_SECONDS = 30


def why_it_cannot_start(folder: HooksFolder, script: Path) -> Verdict | None:
    name = folder.shown(script)
    if not script.exists():
        return does_not_fire(f"{name} is a symlink to nothing", f"rm {shlex.quote(name)}")
    if not os.access(script, os.X_OK):
        return does_not_fire(f"{name} lacks its run bit", f"chmod +x {shlex.quote(name)}")
    if os.name == "posix" and re.match(r"#!.*\r\n", script_text(script)):
        return does_not_fire(f"{name} has Windows line ends", f"save {name} with LF line ends")
    return None


def examine_our_script(folder: HooksFolder, script: Path) -> Verdict:
    roots = roots_of(script)
    if not any(serves(folder.project, root) for root in roots):
        return does_not_fire(f"it checks {listed(roots, 'and')}, but not {folder.root}", INSTALL)
    for root in roots:
        if not exists_anywhere(folder.project.require_repository(), root):
            return does_not_fire(f"it is set to check {root} too, but no branch has that folder", INSTALL)
    pinned = assigned_value(script_text(script), "python")
    if not pinned or not folder.script(SHARED_SCRIPT).exists():
        command = shutil.which("feedback-hooks")
        if command is None:
            return does_not_fire("feedback-hooks is not on PATH", INSTALL)
        return fires(f"plain hook, with {command}")
    python = os.path.normpath(folder.path / pinned)
    if not can_import(python, "feedback_hooks.cli"):
        return does_not_fire(f"its interpreter is gone, or has lost the package: {python}", INSTALL)
    return fires("plain hook")


def examine_call(folder: HooksFolder, call: Invocation, caller: str, script: str) -> Verdict:
    """`caller` names the script or setting whose text is `script`."""
    if not call.is_certain:
        return cannot_tell(f"{caller} calls feedback-hooks, but only a shell could say for which hook and folder")
    if not call.needs_path or shutil.which("feedback-hooks") or _is_on_recorded_path(folder, script):
        return fires(f"run by {caller}")
    if _PATH_SETTING not in script and _MAY_CHANGE_PATH.search(script):
        return cannot_tell(f"{caller} calls feedback-hooks, which is not on PATH unless the script puts it there")
    return does_not_fire(f"{caller} calls feedback-hooks, which is not on PATH", "put feedback-hooks on PATH")


def _is_on_recorded_path(folder: HooksFolder, script: str) -> bool:
    recorded = folder.project.require_repository().git.config(_PATH_SETTING)
    return _PATH_SETTING in script and shutil.which("feedback-hooks", path=recorded or "") is not None


def can_import(python: str, module: str) -> bool:
    code = f"import sys; sys.path[:] = filter(None, sys.path); import {module}"
    try:
        return subprocess.run([python, "-c", code], capture_output=True, timeout=_IMPORT_SECONDS).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


_TURNS_OFF = re.compile(r"""(?m)^(export +)?HUSKY=["']?0\b""")


def why_husky_cannot_start(folder: HooksFolder, git_hook: str) -> Verdict | None:
    """husky's own files are ignored by git, so a new work tree or clone lacks them."""
    if folder.has_husky_wrappers:
        own_file, fix = folder.script(git_hook), "npx husky"
    elif "husky.sh" in script_text(folder.script(git_hook)):
        own_file, fix = folder.script("_/husky.sh"), "npx husky install"
    else:
        return None
    if not own_file.exists():
        return does_not_fire(f"husky is not set up in this work tree: there is no {folder.shown(own_file)}", fix)
    if _calls_us_before_husky(folder, git_hook):
        return None
    if os.environ.get("HUSKY") == "0":
        return does_not_fire("HUSKY=0 turns husky off", "unset HUSKY")
    init_script = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "husky/init.sh")
    if folder.has_husky_wrappers and _TURNS_OFF.search(script_text(init_script)):
        return does_not_fire(f"{init_script} turns husky off", f"take HUSKY=0 out of {init_script}")
    return None


def husky_warnings(folder: HooksFolder) -> list[Diagnostic]:
    warnings = []
    for git_hook in GIT_HOOKS:
        if _calls_us_before_husky(folder, git_hook):
            message = f"{folder.shown(folder.script(git_hook))} runs our line twice, since husky 8 starts it anew"
            warnings.append(warning("runner", message, "Move our line below the husky.sh line."))
    return warnings


def _calls_us_before_husky(folder: HooksFolder, git_hook: str) -> bool:
    before, husky_line, _ = script_text(folder.script(git_hook)).partition("husky.sh")
    return bool(husky_line) and find_call(folder.project, before, git_hook) is not None


_HOOKS_WITH_FILES = ("pre-commit", "pre-push")
_PINNED_PROGRAM = re.compile(r"(?m)^ *elif (/.*lefthook\S*) -h")


def examine_lefthook(folder: HooksFolder, git_hook: str) -> Verdict | None:
    """Whether lefthook runs our hook, or None if it has no part in this repository's hooks."""
    is_installed = author_of(folder.script(git_hook)) is Author.LEFTHOOK
    try:
        config = read_lefthook_config(folder.top)
    except InvalidInputError as exception:
        if not is_installed:
            return None
        return does_not_fire(f"lefthook cannot read {exception.diagnostics[0].path}", "lefthook validate")
    if config:
        step = find_step(folder.project, config, git_hook)
        if step and is_installed:
            return _examine_step(folder, config, step, git_hook)
        if step:
            return does_not_fire(f"{config.path} has it, but lefthook has not installed this hook", "lefthook install")
        if is_installed and (config.settings.get("remotes") or config.settings.get("remote")):
            return cannot_tell(f"{config.path} does not call feedback-hooks, but one of its remotes may")
    if is_installed:
        return does_not_fire("lefthook runs, but does not call feedback-hooks", _recipe(folder, git_hook))
    if any(author_of(folder.script(other)) is Author.LEFTHOOK for other in GIT_HOOKS):
        return does_not_fire("lefthook manages the hooks, but has nothing at this one", _recipe(folder, git_hook))
    return None


def _recipe(folder: HooksFolder, git_hook: str) -> str:
    return f"put `{folder.command(git_hook)}` in .lefthook/{git_hook}/feedback.sh, and list that under `scripts:`"


def _examine_step(folder: HooksFolder, config: LefthookConfig, step: Step, git_hook: str) -> Verdict:
    obstacle = _why_turned_off(config, step) or _why_skipped(folder, config, step, git_hook)
    if obstacle:
        return obstacle
    if not _is_lefthook_found(folder, git_hook):
        return cannot_tell("lefthook is not on PATH, and its hook passes in silence if it finds no other copy")
    if step.script:
        return examine_call(folder, step.call, folder.shown(step.script), script_text(step.script))
    return examine_call(folder, step.call, config.path, step.call.line)


def _why_turned_off(config: LefthookConfig, step: Step) -> Verdict | None:
    if os.environ.get("LEFTHOOK") in ("0", "false"):
        return does_not_fire(f"LEFTHOOK={os.environ['LEFTHOOK']} turns lefthook off", "unset LEFTHOOK")
    names = {name for level in step.levels for name in _tags(level.get("tags")) + as_texts(level.get("name"))}
    if names & set(_tags(os.environ.get("LEFTHOOK_EXCLUDE", ""))):
        return does_not_fire("LEFTHOOK_EXCLUDE names our step", "unset LEFTHOOK_EXCLUDE")
    if any(names & set(_tags(level.get("exclude_tags"))) for level in step.levels):
        return does_not_fire("lefthook's exclude_tags names our step", f"take it out of {config.path} or its -local")
    return None


def _why_skipped(folder: HooksFolder, config: LefthookConfig, step: Step, git_hook: str) -> Verdict | None:
    if any(level.get("skip") is True for level in step.levels):
        return does_not_fire("lefthook's config has `skip: true` for it", f"take it out of {config.path} or its -local")
    if step.script is None and git_hook in _HOOKS_WITH_FILES:
        detail = "lefthook skips a `run:` command when it sees no changed files"
        return does_not_fire(detail, _recipe(folder, git_hook))
    if any(level.get("skip") or level.get("only") for level in step.levels):
        return cannot_tell("lefthook's config has `skip` or `only` conditions for it")
    return None


def _tags(value: object) -> list[str]:
    return [tag for text in as_texts(value) for tag in text.replace(",", " ").split()]


def _is_lefthook_found(folder: HooksFolder, git_hook: str) -> bool:
    pinned = _PINNED_PROGRAM.findall(script_text(folder.script(git_hook)))
    programs = [os.environ.get("LEFTHOOK_BIN") or "lefthook", *pinned, str(folder.top / "node_modules/.bin/lefthook")]
    return any(shutil.which(program) for program in programs)


def replacement_warnings(folder: HooksFolder) -> list[Diagnostic]:
    """Our plain hooks run lefthook's first, but lefthook does not know of them."""
    displaced = [hook for hook in GIT_HOOKS if author_of(folder.earlier_script(hook)) is Author.LEFTHOOK]
    if not any(author_of(folder.script(hook)) is Author.OURS for hook in displaced):
        return []
    message = "lefthook will write over the plain hooks when its config next changes"
    hint = "Run `feedback-hooks uninstall`, and follow the lefthook recipe in the manual's page on hooks."
    return [warning("runner", message, hint)]


def lefthook_warnings(folder: HooksFolder) -> list[Diagnostic]:
    config = valid_lefthook_config(folder.top)
    if config is None:
        return []
    warnings = replacement_warnings(folder)
    for git_hook in GIT_HOOKS:
        step = find_step(folder.project, config, git_hook)
        if step and step.script and not os.access(step.script, os.X_OK):
            name = folder.shown(step.script)
            message = f"{name} lacks its run bit, and lefthook will leave a change in the tree by setting it"
            warnings.append(warning("runner", message, f"Run `chmod +x {shlex.quote(name)}`, and commit that."))
        if step and git_hook == "pre-push" and not step.settings.get("use_stdin"):
            message = "lefthook does not tell our pre-push step what is pushed, so it may judge HEAD instead"
            warnings.append(warning("runner", message, f"Give the step `use_stdin: true` in {config.path}."))
    return warnings
