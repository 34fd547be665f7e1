"""How a script, or a hook in git's config, starts pre-commit or prek."""

import argparse
import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.runners.calls import configured_hooks, reachable_part
from feedback_hooks.runners.frameworks import PRE_COMMIT, PREK
from feedback_hooks.runners.scripts import FRAMEWORK_AUTHORS, author_of, find_hooks_folder, script_text

OLD_STAGE_NAMES = {"commit": "pre-commit", "merge-commit": "pre-merge-commit", "push": "pre-push"}
_LAUNCH = re.compile(r"(?m)^[^#\n]*?(?P<command>hook-impl|(?:pre[-_]commit|prek) run)\b(?P<arguments>[^;&|)<>\n]*)")
_HARMLESS_SWITCHES = (
    "--skip-on-missing-config",
    "--all-files",
    "-a",
    "--verbose",
    "-v",
    "--quiet",
    "-q",
    "--show-diff-on-failure",
    "--no-progress",
)


class Launch(NamedTuple):
    """How a script or git's config starts a framework. Paths are from the repository's top."""

    framework: str
    script: str = ""
    config: str | None = None
    workspace: str = "."
    only: Sequence[str] = ()
    skipped: Sequence[str] = ()
    unknown_options: Sequence[str] = ()
    is_global: bool = False  # It is from `prek install --scope global`.


def find_launch(script: str, git_hook: str) -> Launch | None:
    """How `script` starts a framework at this stage, if it does."""
    for found in _LAUNCH.finditer(reachable_part(script)):
        try:
            options, others = _launch_parser().parse_known_args(shlex.split(found["arguments"]))
        except (ValueError, argparse.ArgumentError):
            continue
        if OLD_STAGE_NAMES.get(options.stage, options.stage) != git_hook:
            continue
        framework = PREK if PREK in found[0].lower() else PRE_COMMIT
        words = [word for word in others if word not in ("--", "$@", *_HARMLESS_SWITCHES)]
        selectors = [word for word in words if not word.startswith("-")]
        unknown = [word for word in words if word.startswith("-")]
        return Launch(
            framework,
            script,
            config=options.config,
            workspace=posixpath.normpath(options.cd),
            only=selectors,
            skipped=options.skip,
            unknown_options=unknown,
            is_global=options.from_global,
        )
    return None


def _launch_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--hook-type", "--hook-stage", "--stage", dest="stage", default="pre-commit")
    parser.add_argument("--config", "-c")
    parser.add_argument("--cd", "-C", default=".")
    parser.add_argument("--skip", action="append", default=[])
    parser.add_argument("--from-global", action="store_true")
    parser.add_argument("--hook-dir", "--script-version", "--color", dest="ignored")
    return parser


def installed_launch(project: Project, git_hook: str) -> Launch | None:
    """The launch in a framework's own script in the hooks folder."""
    script = find_hooks_folder(project).script(git_hook)
    if author_of(script) not in FRAMEWORK_AUTHORS or not inputs.is_executable(script):
        return None
    return find_launch(script_text(script), git_hook)


def configured_launches(project: Project, git_hook: str) -> list[Launch]:
    """The launches in git's config. prek's global one gives way to a framework's script in the repository."""
    launches = []
    for hook in configured_hooks(project.require_repository(), git_hook):
        launch = find_launch(hook.command, git_hook)
        if launch and hook.will_run and not (launch.is_global and installed_launch(project, git_hook)):
            launches.append(launch)
    return launches


def launches_beside_plain_hook(project: Project, git_hook: str) -> list[Launch]:
    """The launches in git's config, and in a framework's script that is running ours as NAME.legacy."""
    launches = configured_launches(project, git_hook)
    if inputs.variable("PRE_COMMIT_RUNNING_LEGACY") or inputs.variable("PREK_RUNNING_LEGACY"):
        installed = installed_launch(project, git_hook)
        if installed:
            launches.append(installed)
    return launches
