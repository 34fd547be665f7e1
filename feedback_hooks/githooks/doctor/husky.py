"""Verdicts on husky. Its advice never touches core.hooksPath, which all work trees share."""

import os
import re
from pathlib import Path

from feedback_hooks.formats.diagnostics import Diagnostic, warning
from feedback_hooks.githooks.doctor.verdict import Verdict, does_not_fire
from feedback_hooks.githooks.hooks_folder import HooksFolder
from feedback_hooks.githooks.jobs import GIT_HOOKS
from feedback_hooks.githooks.runners.calls import find_call
from feedback_hooks.githooks.runners.scripts import script_text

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
