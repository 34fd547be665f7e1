"""Finding where someone's script, or a hook in git's config, runs `feedback-hooks hook`."""

import re
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.repo import inputs
from feedback_hooks.repo.repository import Repository
from feedback_hooks.repo.root import Project, find_root, open_project
from feedback_hooks.runners.jobs import JOBS_BY_NAME, main_job

_CALL = re.compile(r"(?m)^(?![ \t]*(?:echo|printf)\b)[^#\n]*feedback[-_]hooks\b[^#\n]* hook (?P<rest>.*)")
_ROOT_OPTION = re.compile(r"""--repo-root[= ]+(?:"([^"]+)"|'([^']+)'|([^\s;&|]+))""")
_ENDS_SCRIPT = re.compile(r"(?m)^(exit\b|exec +[^\d<>\s]).*")
_CHANGES_FOLDER = re.compile(r"(?m)(^|[;&(])\s*cd\s")
_BY_BARE_NAME = re.compile(r"(^|[;&|(])\s*(exec )?feedback-hooks ")
_EXPANDED_BY_SHELL = ("$", "`")


class Invocation(NamedTuple):
    """A line that runs our hook for this project. If a shell variable hides which hook or root, it is not certain."""

    line: str
    is_certain: bool

    @property
    def needs_path(self) -> bool:
        return bool(_BY_BARE_NAME.search(self.line))


def reachable_part(script: str) -> str:
    """The script up to its first `exit` or `exec PROGRAM` at the margin."""
    ending = _ENDS_SCRIPT.search(script)
    if ending:
        return script[: ending.end()]
    return script


def find_call(project: Project, script: str, git_hook: str, folder: str = ".") -> Invocation | None:
    """The line of `script` that does the git hook's main job. The script runs in `folder`, from the top."""
    script = reachable_part(script)
    uncertain = None
    for found in _CALL.finditer(script):
        line = found[0]
        name = _hook_named_in(found["rest"])
        root = root_named_in(line)
        if name and main_job(git_hook) not in JOBS_BY_NAME[name]:
            continue
        has_hidden_root = bool(root and root.startswith(_EXPANDED_BY_SHELL))
        if name and not has_hidden_root and serves(project, root, folder):
            return Invocation(line, is_certain=True)
        if not name or has_hidden_root or _CHANGES_FOLDER.search(script, 0, found.end()):
            uncertain = Invocation(line, is_certain=False)
    return uncertain


def hook_run_by(command: str) -> str | None:
    """The git hook or hook id that a command gives to `feedback-hooks hook`."""
    found = _CALL.search(command)
    if found is None:
        return None
    return _hook_named_in(found["rest"])


def _hook_named_in(arguments: str) -> str | None:
    return next((word for word in re.findall(r"[\w-]+", arguments) if word in JOBS_BY_NAME), None)


def root_named_in(command: str) -> str | None:
    found = _ROOT_OPTION.search(command)
    if found is None:
        return None
    return found[1] or found[2] or found[3]


def serves(project: Project, root: str | None, folder: str = ".") -> bool:
    """Whether a hook sees the project's channel, if it runs in `folder` and is given `root` as its --repo-root."""
    start = project.require_repository().top / folder
    try:
        if root is None:
            other_root = find_root(start)
        else:
            other_root = inputs.real_path(start / root)
        if other_root == project.root:
            return True
        other = open_project(other_root)
    except InvalidInputError:
        return False
    return other.git_path(other.settings.channel_dir) == project.git_path(project.settings.channel_dir)


class ConfiguredHook(NamedTuple):
    """`will_run` is False if it is disabled, or if this git is too old to know of such hooks."""

    name: str
    command: str
    will_run: bool


def configured_hooks(repository: Repository, git_hook: str) -> list[ConfiguredHook]:
    commands: dict[str, str] = {}
    names: list[str] = []
    for key, value in repository.git.config_matching(r"^hook\..+\.(command|event)$"):
        name, _, field = key.removeprefix("hook.").rpartition(".")
        if field == "command":
            commands[name] = value
        elif value == git_hook and name not in names:
            names.append(name)
    if not names:
        return []
    enabled = repository.git.hook_names(git_hook)
    return [ConfiguredHook(name, commands.get(name, ""), name in enabled) for name in names]
