"""Where gates and their files are kept. Every hook asks this, so the parser loads only if there is a gate."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project, StrPath
from feedback_hooks.repo.sources import Source

if TYPE_CHECKING:
    from feedback_hooks.gates.summary import GateSummary

GATES_FOLDER = "user_feedback"


def gates_folder(project: Project) -> str:
    return f"{project.plan_dir}/{GATES_FOLDER}".removeprefix("./")


def yaml_paths(source: Source) -> list[str]:
    """The files in the gates' folder that are, or seem meant to be, gates. Editors' hidden files are left out."""
    folder = gates_folder(source.project)
    paths = []
    for name in source.names_in(folder):
        is_yaml = name.lower().removesuffix(".txt").endswith((".yaml", ".yml"))
        if is_yaml and not name.startswith("."):
            paths.append(f"{folder}/{name}")
    return paths


def has_gate_name(path: str) -> bool:
    if not path.endswith(".yaml"):
        return False
    from feedback_hooks.gates.gate_types import identify  # Most commits have no gate, and need not load the types.

    return identify(path) is not None


def gate_path(project: Project, given: StrPath) -> str:
    """The path from the root of a gate that someone named. A bare file name may mean the plan's gate."""
    name = Path(given).name
    here = inputs.current_folder()
    if name == str(given) and not inputs.exists(here / name) and here.name != GATES_FOLDER:
        return f"{gates_folder(project)}/{name}"
    return project.relative(given)


def log_path(path: str) -> str:
    return path.removesuffix(".yaml") + "_logs.md"


def gate_summaries(source: Source) -> list[GateSummary]:
    """What each gate asks, and whether it is answered."""
    if not yaml_paths(source):
        return []
    from feedback_hooks.gates.summary import summarise_gates

    return summarise_gates(source)
