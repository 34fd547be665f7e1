"""What lefthook's configs say to run at a git hook."""

from collections.abc import Iterator
from glob import glob
from pathlib import Path
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.runners.calls import Invocation, find_call
from feedback_hooks.runners.configs import as_mapping, as_mappings, as_texts, parse_config, read_config
from feedback_hooks.runners.scripts import script_text

_SUFFIXES = ("yml", "yaml", "toml", "json", "jsonc")
_PREFIXES = ("", ".", ".config/")


class LefthookConfig(NamedTuple):
    """`settings` are those of all its files, merged. `path` is the main one, from the repository's top."""

    path: str
    settings: dict[str, Any]


class Step(NamedTuple):
    """A command, script or job that runs our hook. `script` is its file, or None for a `run:`."""

    call: Invocation
    script: Path | None
    settings: dict[str, Any]
    enclosing: list[dict[str, Any]]  # The settings of its hook, and of the groups that it is in.

    @property
    def levels(self) -> list[dict[str, Any]]:
        """All the settings that apply to it, outermost first."""
        return [*self.enclosing, self.settings]


def read_lefthook_config(top: Path) -> LefthookConfig | None:
    """Raises InvalidInputError if a file cannot be parsed."""
    main = inputs.variable("LEFTHOOK_CONFIG") or _first_config(top, "lefthook")
    paths = [path for path in (main, _first_config(top, "lefthook-local")) if path]
    if not paths:
        return None
    settings: dict[str, Any] = {}
    for path in paths:
        own = parse_config(read_config(top, path))
        settings = _merged(settings, own)
        for pattern in as_texts(own.get("extends")):
            for extension in sorted(glob(pattern, root_dir=top)):
                settings = _merged(settings, parse_config(read_config(top, extension)))
    return LefthookConfig(paths[0], settings)


def valid_lefthook_config(top: Path) -> LefthookConfig | None:
    try:
        return read_lefthook_config(top)
    except InvalidInputError:
        return None


def _first_config(top: Path, stem: str) -> str | None:
    names = (f"{prefix}{stem}.{suffix}" for suffix in _SUFFIXES for prefix in _PREFIXES)
    return next((name for name in names if inputs.is_file(top / name)), None)


def _merged(base: dict[str, Any], override: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in override.items():
        if isinstance(value, dict):
            merged[key] = _merged(as_mapping(base.get(key)), value)
        elif key == "jobs":
            merged[key] = _merged_jobs(as_mappings(base.get(key)), as_mappings(value))
        else:
            merged[key] = value
    return merged


def _merged_jobs(base: list[dict[str, Any]], override: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Jobs with the same name are one job."""
    jobs: dict[object, dict[str, Any]] = {}
    for position, job in enumerate([*base, *override]):
        name = str(job.get("name", position))
        jobs[name] = _merged(jobs.get(name, {}), job)
    return list(jobs.values())


def find_step(project: Project, config: LefthookConfig, git_hook: str) -> Step | None:
    """The step that runs our hook. A script is preferred to a `run:`, which lefthook may skip."""
    section = as_mapping(config.settings.get(git_hook))
    steps = []
    for settings, enclosing in _jobs_in(section, []):
        script = _script_path(project, config, git_hook, settings)
        if script:
            text = script_text(script)
        else:
            text = str(settings.get("run", ""))
        call = find_call(project, text, git_hook, str(settings.get("root", ".")))
        if call:
            steps.append(Step(call, script, settings, enclosing))
    return min(steps, key=lambda step: step.script is None, default=None)


def _jobs_in(
    section: dict[str, Any], outer: list[dict[str, Any]]
) -> Iterator[tuple[dict[str, Any], list[dict[str, Any]]]]:
    """Commands, scripts and jobs, all in the form of jobs."""
    enclosing = [*outer, section]
    for name, command in as_mapping(section.get("commands")).items():
        yield {**as_mapping(command), "name": name}, enclosing
    for name, script in as_mapping(section.get("scripts")).items():
        yield {**as_mapping(script), "name": name, "script": name}, enclosing
    for job in as_mappings(section.get("jobs")):
        if "group" in job:
            yield from _jobs_in(as_mapping(job["group"]), [*enclosing, job])
        else:
            yield job, enclosing


def _script_path(project: Project, config: LefthookConfig, git_hook: str, job: dict[str, Any]) -> Path | None:
    if "script" not in job:
        return None
    folders = (
        config.settings.get("source_dir_local", ".lefthook-local"),
        config.settings.get("source_dir", ".lefthook"),
        ".config/lefthook-local",
        ".config/lefthook",
    )
    top = project.require_repository().top
    paths = (top / str(folder) / git_hook / str(job["script"]) for folder in folders)
    return next((path for path in paths if inputs.is_file(path)), None)
