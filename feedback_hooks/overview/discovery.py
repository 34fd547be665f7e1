"""Finding gates and coach reports beyond the plan's folder."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.threads.files import event_key, threads_folder
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.gates.paths import GATES_FOLDER, has_gate_name
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project

_ARCHIVED_THREADS_CHECKED = 100  # The latest. Time must not grow with the archive.
_NOT_SEARCHED = (".git", ".feedback-hooks", "node_modules", "__pycache__")


def is_gate(path: str) -> bool:
    folder_name = posixpath.basename(posixpath.dirname(path))
    return folder_name == GATES_FOLDER and has_gate_name(path)


def is_report(project: Project, path: str) -> bool:
    name_pattern = posixpath.basename(project.settings.coach_reports)
    return fnmatchcase(posixpath.basename(path), name_pattern)


def gate_pathspec(project: Project) -> str:
    return _anywhere_pathspec(project, f"{GATES_FOLDER}/*.yaml")


def report_pathspec(project: Project) -> str:
    if _reports_may_be_anywhere(project):
        return _anywhere_pathspec(project, project.settings.coach_reports)
    return f":(glob){_escaped_prefix(project)}{project.settings.coach_reports}"


def from_git_paths(project: Project, git_paths: Iterable[str]) -> list[str]:
    prefix = project.git_prefix
    return [path.removeprefix(prefix) for path in git_paths]


def candidates(project: Project) -> list[str]:
    """Files on disk, anywhere that git does not ignore, that may be gates or reports."""
    if project.repository is None:
        files = files_under(project, ".")
        if _reports_may_be_anywhere(project):
            return list(files)
        return [path for path in files if is_gate(path)]
    pathspecs = [gate_pathspec(project), report_pathspec(project)]
    listed = project.repository.git.records("ls-files", "--cached", "--others", "--exclude-standard", "--", *pathspecs)
    return [path for path in from_git_paths(project, listed) if inputs.is_file(project.absolute(path))]


def reports_on_disk(project: Project) -> list[str]:
    """The reports that git may be ignoring: those at the setting's path, or else those in the channel's folder."""
    if _reports_may_be_anywhere(project):
        folder = project.settings.channel_dir
        files = files_under(project, folder, left_out=threads_folder(folder))  # Threads may be many, and hold none.
        return [path for path in files if is_report(project, path)]
    return list(inputs.glob(project.root, project.settings.coach_reports))


def events_on_disk(channel: Channel) -> list[str]:
    """Those of every thread, but for the threads that were finished and archived long ago."""
    project = channel.source.project
    folder = threads_folder(channel.folder)
    keys = inputs.list_folder(project.absolute(folder))
    if len(keys) > _ARCHIVED_THREADS_CHECKED:
        old_keys = _long_finished_keys(channel)
        keys = [key for key in keys if key not in old_keys]
    return [path for key in keys for path in files_under(project, f"{folder}/{key}") if event_key(path)]


def _long_finished_keys(channel: Channel) -> set[str]:
    try:
        archived = channel.archive.stored_keys()[:-_ARCHIVED_THREADS_CHECKED]
        return set(archived) - {link.key for link in channel.links.current}
    except InvalidInputError:  # The check of the channel reports that.
        return set()


def files_under(project: Project, folder: str, left_out: str = "") -> Iterator[str]:
    """A folder's own files, then those of its subfolders. Symlinks to folders are not followed."""
    names = inputs.list_folder(project.absolute(folder))
    subfolders = []
    for name in names:
        path = f"{folder}/{name}".removeprefix("./")
        if not inputs.is_dir(project.absolute(path)):
            yield path
        elif name not in _NOT_SEARCHED and path != left_out and not inputs.is_symlink(project.absolute(path)):
            subfolders.append(path)
    if "pyvenv.cfg" not in names:  # A virtual environment holds other projects' files.
        for subfolder in subfolders:
            yield from files_under(project, subfolder, left_out)


def _reports_may_be_anywhere(project: Project) -> bool:
    """Whether the setting is a file's name, and not a path from the root."""
    return "/" not in project.settings.coach_reports


def _anywhere_pathspec(project: Project, pattern: str) -> str:
    """It matches a few more paths than `:(glob)**/` would, but takes a large index less time."""
    return f":(top){_escaped_prefix(project)}*{pattern}"


def _escaped_prefix(project: Project) -> str:
    return re.sub(r"[*?[\\]", r"\\\g<0>", project.git_prefix)
