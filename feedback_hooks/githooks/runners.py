"""Which of our jobs belong to which git hook, and which of them pre-commit or prek is set up to run."""

from __future__ import annotations

import os
import re

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.limits import SETTINGS_BYTES
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo import inputs
from feedback_hooks.repo.inputs import read_bytes
from feedback_hooks.repo.root import Project, open_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CHECKS = CHECK_FEEDBACK, CHECK_GATES, CHECK_REPORTS = "check-feedback", "check-gates", "check-coach-reports"
JOBS = {
    "pre-commit": _CHECKS,
    "pre-merge-commit": _CHECKS,
    "post-commit": ("inject-feedback",),
    "post-merge": ("inject-feedback",),
    "pre-push": ("feedback-next",),
}
HOOK_IDS = (*_CHECKS, "inject-feedback", "feedback-next")
_CONFIG_NAMES = ("prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml")
_OLD_STAGE_NAMES = {"commit": "pre-commit", "merge-commit": "pre-merge-commit", "push": "pre-push"}


class FrameworkConfig:
    """The framework's config, if it names any of our hooks. One that cannot be read names none."""

    def __init__(self, project: Project) -> None:
        self._project, top = project, project.require_repository().top
        self.path = ""
        self.install_types: list[str] = []
        self._hooks: list[dict[str, Any]] = []
        for name in _CONFIG_NAMES:
            file = TextFile(name, read_bytes(os.path.join(top, name), name, SETTINGS_BYTES))
            if any(job in file.text for job in HOOK_IDS):
                try:
                    config = _parse(file)
                    self._hooks = [hook for repo in config["repos"] for hook in repo["hooks"] if hook["id"] in HOOK_IDS]
                    self.install_types = list(config.get("default_install_hook_types", ["pre-commit"]))
                except (InvalidInputError, ValueError, LookupError, TypeError):
                    continue
                self.path = name if self._hooks else ""
                break

    def jobs_at(self, git_hook: str, at_any_root: bool = False) -> set[str]:
        return {
            hook["id"]
            for hook in self._hooks
            if hook["id"] in JOBS[git_hook]
            and git_hook in [_OLD_STAGE_NAMES.get(str(stage), stage) for stage in hook.get("stages") or [git_hook]]
            and (at_any_root or serves(self._project, root_named_in(f"{hook.get('entry')} {hook.get('args')}")))
        }


def root_named_in(command: str) -> str:
    """Hooks run at the repository's top. `command` is a line of a script, or a list of arguments as text."""
    found = re.search(r"""--repo-root["',= ]+((?<=["'])[^"']+|[^"'\s]+)""", command)
    return found[1] if found else "."


def serves(project: Project, root: str) -> bool:
    """Whether a hook that is given this root, from the top, sees the project's channel."""
    folder = os.path.join(project.require_repository().top, root)
    if os.path.realpath(folder) == str(project.root) or root.startswith(("$", "`")):  # Only a shell could tell.
        return True
    try:
        other = open_project(folder)
    except InvalidInputError:
        return False
    return other.git_path(other.settings.channel_dir) == project.git_path(project.settings.channel_dir)


def _parse(file: TextFile) -> Any:
    if file.path.endswith(".toml"):
        from feedback_hooks.formats.toml_file import parse_toml

        return parse_toml(file)
    from feedback_hooks.formats.yaml_tree import parse_yaml

    root = parse_yaml(file).root
    return root.as_text() if root else {}


def jobs_left_to_framework(project: Project, git_hook: str) -> set[str]:
    """A framework runs our script first, as NAME.legacy, and then its own hooks."""
    if inputs.variable("PRE_COMMIT_RUNNING_LEGACY") or inputs.variable("PREK_RUNNING_LEGACY"):
        return FrameworkConfig(project).jobs_at(git_hook)
    return set()
