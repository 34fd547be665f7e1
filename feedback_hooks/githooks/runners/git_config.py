"""Hooks that are set in git's config, as `hook.NAME.command`. Git runs them before the hooks folder's."""

from typing import NamedTuple

from feedback_hooks.repo.repository import Repository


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
