"""Which of our hooks pre-commit or prek is set up to run."""

import posixpath
import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo.root import Project
from feedback_hooks.runners.calls import hook_run_by, root_named_in, serves
from feedback_hooks.runners.configs import as_mappings, as_texts, parse_config, read_config
from feedback_hooks.runners.frameworks import CONFIG_NAMES, PRE_COMMIT, PRE_COMMIT_CONFIG, PREK, folders_above
from feedback_hooks.runners.jobs import CHECK_ALL, GIT_HOOKS, HOOK_IDS, JOBS_BY_NAME
from feedback_hooks.runners.launches import OLD_STAGE_NAMES, Launch

_SYSTEM_LANGUAGES = ("system", "unsupported")


class ListedHook(NamedTuple):
    """One of our hooks in a framework's config. It runs in `folder`."""

    id: str
    alias: str
    jobs: tuple[str, ...]
    stages: Sequence[str]  # Empty if the config does not limit them.
    root: str | None
    always_runs: bool
    needs_path: bool  # It starts `feedback-hooks` from PATH, in no environment of its own.
    folder: str
    config_path: str
    repo: str
    rev: str

    def jobs_at(self, git_hook: str) -> list[str]:
        if self.stages and git_hook not in self.stages:
            return []
        return [job for job in self.jobs if job in GIT_HOOKS[git_hook]]


class FrameworkConfig(NamedTuple):
    path: str
    install_types: list[str]
    hooks: list[ListedHook]


def _config_files(project: Project, launch: Launch) -> dict[str, TextFile]:
    """The configs that this launch reads and that may concern the project, by the folder where their hooks run."""
    top = project.require_repository().top
    if launch.config or launch.framework == PRE_COMMIT:
        file = read_config(top, launch.config or PRE_COMMIT_CONFIG)
        if not file.exists:
            return {}
        return {".": file}
    # prek takes every config in its workspace for a project of its own.
    files = {}
    for folder in dict.fromkeys([launch.workspace, *folders_above(project)]):
        if _is_within(folder, launch.workspace):
            candidates = (read_config(top, posixpath.normpath(f"{folder}/{name}")) for name in CONFIG_NAMES)
            first = next((file for file in candidates if file.exists), None)
            if first:
                files[folder] = first
    if launch.workspace not in files:
        return {}
    return files


def read_configs(project: Project, launch: Launch) -> list[FrameworkConfig]:
    """The workspace's own config comes first. One that cannot be parsed raises InvalidInputError."""
    return [parse_framework_config(file, folder) for folder, file in _config_files(project, launch).items()]


def parse_framework_config(file: TextFile, folder: str = ".") -> FrameworkConfig:
    config = parse_config(file)
    install_types = as_texts(config.get("default_install_hook_types", ["pre-commit"]))
    return FrameworkConfig(file.path, install_types, list(_our_hooks(config, file.path, folder)))


def _our_hooks(config: dict[str, Any], config_path: str, folder: str) -> Iterator[ListedHook]:
    for repo in as_mappings(config.get("repos")):
        url = str(repo.get("repo", ""))
        is_local = url == "local"
        hooks = as_mappings(repo.get("hooks"))
        if not is_local and not _is_our_repo(url, [str(hook.get("id")) for hook in hooks]):
            continue
        for hook in hooks:
            command = f"{hook.get('entry', '')} {shlex.join(as_texts(hook.get('args')))}"
            stages = hook.get("stages")
            if is_local:  # It has no manifest to take its defaults from.
                name = hook_run_by(command)
                stages = stages or config.get("default_stages")
            else:
                name = str(hook.get("id"))
            if name in JOBS_BY_NAME:
                yield ListedHook(
                    id=str(hook.get("id")),
                    alias=str(hook.get("alias", "")),
                    jobs=JOBS_BY_NAME[name],
                    stages=[OLD_STAGE_NAMES.get(stage, stage) for stage in as_texts(stages)],
                    root=root_named_in(command),
                    always_runs=bool(hook.get("always_run", not is_local)),
                    needs_path=hook.get("language") in _SYSTEM_LANGUAGES and command.startswith("feedback-hooks "),
                    folder=folder,
                    config_path=config_path,
                    repo=url,
                    rev=str(repo.get("rev", "")),
                )


def _is_our_repo(url: str, hook_ids: list[str]) -> bool:
    """The URL may be any mirror's or path, so the ids tell. But other projects may have a `check-all` too."""
    if "feedback" in url.lower():
        return True
    return any(hook_id in HOOK_IDS and hook_id != CHECK_ALL for hook_id in hook_ids)


def hooks_for(project: Project, configs: Iterable[FrameworkConfig], git_hook: str) -> list[ListedHook]:
    """The listed hooks that do one of the git hook's jobs for this project."""
    hooks = [hook for config in configs for hook in config.hooks if hook.jobs_at(git_hook)]
    return [hook for hook in hooks if serves(project, hook.root, hook.folder)]


def is_selected(launch: Launch, hook: ListedHook) -> bool:
    if launch.only and not is_named(launch, hook, launch.only):
        return False
    return not is_named(launch, hook, launch.skipped)


def is_named(launch: Launch, hook: ListedHook, selectors: Iterable[str]) -> bool:
    """A selector is a hook's id or alias. Under prek it may also be `FOLDER/` or `FOLDER:ID`."""
    for selector in filter(None, selectors):
        if selector in (hook.id, hook.alias):
            return True
        if launch.framework != PREK:
            continue
        path, colon, name = selector.partition(":")
        folder = posixpath.normpath(posixpath.join(launch.workspace, path))
        if colon and name and name in (hook.id, hook.alias) and (not path or folder == hook.folder):
            return True
        if not colon and "/" in path and _is_within(hook.folder, folder):
            return True
    return False


def jobs_run_by(project: Project, launch: Launch, git_hook: str) -> set[str]:
    """The jobs that the launch is certain to run."""
    if launch.unknown_options:
        return set()
    hooks = hooks_for(project, read_configs(project, launch), git_hook)
    return {job for hook in hooks if hook.always_runs and is_selected(launch, hook) for job in hook.jobs_at(git_hook)}


def _is_within(folder: str, parent: str) -> bool:
    return parent == "." or f"{folder}/".startswith(f"{parent}/")
