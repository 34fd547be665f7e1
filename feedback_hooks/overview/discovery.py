"""Finding gates and coach reports beyond the plan's folder."""

from __future__ import annotations

import os

from feedback_hooks.gates.kinds import GATES_FOLDER, identify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from feedback_hooks.repo.root import Project

_NOT_SEARCHED = (".git", ".feedback-hooks", "node_modules", "__pycache__")


def gate_pathspec(project: Project) -> str:
    return _pathspec(project, f"**/{GATES_FOLDER}/*.yaml")


def report_pathspec(project: Project) -> str:
    pattern = project.settings.coach_reports
    return _pathspec(project, pattern if "/" in pattern else f"**/{pattern}")


def _pathspec(project: Project, pattern: str) -> str:
    prefix = "".join(f"\\{each}" if each in "*?[\\" else each for each in project.git_prefix)
    return f":(glob){prefix}{pattern}"


def from_git_paths(project: Project, git_paths: Iterable[str]) -> list[str]:
    prefix = project.git_prefix
    return [path.removeprefix(prefix) for path in git_paths]


def is_gate(path: str) -> bool:
    return path.split("/")[-2:-1] == [GATES_FOLDER] and identify(path) is not None


def is_report(project: Project, path: str) -> bool:
    pattern = project.settings.coach_reports.rpartition("/")[2]
    if pattern[-1:].isalnum() and not path.endswith(pattern[-1]):  # Spares most commits the import.
        return False
    from fnmatch import fnmatchcase

    return fnmatchcase(path.rpartition("/")[2], pattern)


def reports_on_disk(project: Project) -> list[str]:
    """Those that git may be ignoring: under the pattern's own folder, or else in the channel's."""
    pattern = project.settings.coach_reports
    if "/" not in pattern:
        return [path for path in files_under(project, project.settings.channel_dir) if is_report(project, path)]
    from glob import glob

    return [path.replace(os.sep, "/") for path in glob(pattern, root_dir=project.root, recursive=True)]


def candidates(project: Project) -> list[str]:
    """Files on disk, anywhere that git does not ignore, that may be gates or reports."""
    if project.repository is None:
        by_name_alone = "/" not in project.settings.coach_reports
        return [path for path in files_under(project, ".") if by_name_alone or is_gate(path)]
    pathspecs = gate_pathspec(project), report_pathspec(project)
    listed = project.repository.list_files("--cached", "--others", "--exclude-standard", "--", *pathspecs)
    return [path for path in from_git_paths(project, listed) if os.path.isfile(project.absolute(path))]


def files_under(project: Project, folder: str) -> Iterator[str]:
    top = str(project.absolute(folder))
    for parent, folders, names in os.walk(top):
        folders[:] = [] if "pyvenv.cfg" in names else sorted(name for name in folders if name not in _NOT_SEARCHED)
        prefix = folder + parent[len(top) :].replace(os.sep, "/")
        yield from (f"{prefix}/{name}".removeprefix("./") for name in sorted(names))
