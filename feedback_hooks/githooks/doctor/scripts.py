"""Verdicts on scripts: ours, and other people's that call us."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from feedback_hooks.formats.wording import listed
from feedback_hooks.githooks.doctor.verdict import INSTALL, Verdict, cannot_tell, does_not_fire, fires
from feedback_hooks.githooks.hooks_folder import SHARED_SCRIPT, HooksFolder, roots_of
from feedback_hooks.githooks.roots import exists_anywhere
from feedback_hooks.githooks.runners.calls import HookCall, serves
from feedback_hooks.githooks.runners.scripts import assigned_value, script_text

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


def examine_call(folder: HooksFolder, call: HookCall, caller: str, script: str) -> Verdict:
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
