"""The gates in the plan's folder. With none there, this loads no YAML."""

from __future__ import annotations

import os

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.gates.kinds import GATES_FOLDER, identify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from feedback_hooks.gates.reading import Gate
    from feedback_hooks.repo.root import Project, StrPath
    from feedback_hooks.repo.sources import Source


def gates_folder(project: Project) -> str:
    return f"{project.plan_dir}/{GATES_FOLDER}".removeprefix("./")


def yaml_paths(source: Source) -> list[str]:
    """Every file there that is, or seems meant to be, a gate. Editors' swap and backup files are not."""
    folder = gates_folder(source.project)
    names = (name for name in source.names_in(folder) if not name.startswith("."))
    return [f"{folder}/{name}" for name in names if name.lower().removesuffix(".txt").endswith((".yaml", ".yml"))]


def list_gates(source: Source) -> list[Gate]:
    gates = []
    for path in filter(identify, yaml_paths(source)):
        from feedback_hooks.gates.reading import read_gate

        try:
            gates.append(read_gate(source, path, with_log=False))
        except InvalidInputError:  # It was closed a moment ago.
            continue
    return gates


def gate_path(project: Project, given: StrPath) -> str:
    """A path that someone gave. The bare name of a file that is not here means the one in the plan's folder."""
    name = os.fspath(given)
    if name == os.path.basename(name) and not os.path.exists(name) and os.path.basename(os.getcwd()) != GATES_FOLDER:
        return f"{gates_folder(project)}/{name}"
    return project.relative(given)
