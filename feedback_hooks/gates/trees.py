"""Finding gates in every work tree of the clone."""

from pathlib import Path, PurePosixPath

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import listed, quoted
from feedback_hooks.gates.gate_types import identify
from feedback_hooks.gates.paths import gates_folder, yaml_paths
from feedback_hooks.gates.store import GateStore, gate_store
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project, find_root, open_project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.trees import all_trees, project_in, tree_named


def other_projects(project: Project) -> list[Project]:
    """The project in each of the other trees. Of those that share one gates folder, the first stands for all."""
    by_folder = {_real_gates_folder(project): project}
    for tree in all_trees(project):
        other = project_in(project, tree)
        by_folder.setdefault(_real_gates_folder(other), other)
    _, *others = by_folder.values()
    return others


def find_gate(project: Project, reference: str) -> GateStore:
    """The gate that `[TREE:]NAME` means. NAME is a gate's path or its stem.

    With no TREE it is this tree's gate, or else the only one of that name in the other trees.
    """
    tree_name, colon, name = reference.partition(":")
    if colon and not Path(reference).is_absolute():
        found = _gates_called(project_in(project, tree_named(all_trees(project), tree_name)), name)
    else:
        found = _gate_at(project, reference) or _gates_called(project, reference)
        if not found:
            found = [gate for other in other_projects(project) for gate in _gates_called(other, reference)]
    if not found:
        raise _not_found(project, reference)
    if len(found) > 1:
        hint = f"Name one: {listed(f'{gate.tree}:{gate.name}' for gate in found)}."
        raise InvalidInputError(error("usage", f"several work trees have a gate called {quoted(reference)}", hint))
    return found[0]


def _real_gates_folder(project: Project) -> Path:
    return inputs.real_path(project.absolute(gates_folder(project)))


def _gate_at(project: Project, given: str) -> list[GateStore]:
    """The gate at a path from the current folder, which may lead into another tree."""
    path = project.relative(given)
    if not identify(path) or not inputs.is_file(project.absolute(path)):
        return []
    if Path(path).is_absolute():
        project = open_project(find_root(Path(path).parent))
        path = project.relative(path)
    return [gate_store(project, path)]


def _gates_called(project: Project, name: str) -> list[GateStore]:
    """The tree's gate with this stem, file name or path from the root."""
    for gate in _plan_gates(project):
        if name in (gate.name, gate.file_name):
            return [gate]
    path = PurePosixPath(name).as_posix()
    if identify(path) and inputs.is_file(project.absolute(path)):
        return [gate_store(project, path)]
    return []


def _plan_gates(project: Project) -> list[GateStore]:
    return [gate_store(project, path) for path in yaml_paths(Source(project)) if identify(path)]


def _not_found(project: Project, reference: str) -> InvalidInputError:
    names = [gate.name for gate in _plan_gates(project)]
    names += [f"{gate.tree}:{gate.name}" for other in other_projects(project) for gate in _plan_gates(other)]
    if reference.upper().startswith("Q-"):
        hint = f"That is a question. Answer it with `feedback-hooks reply {reference} TEXT`."
    elif names:
        hint = f"Choose {listed(names)}."
    else:
        hint = "No gate is open in any work tree."
    return InvalidInputError(error("no-such-file", f"there is no gate called {quoted(reference)}", hint))
