"""`validate`: finding and checking the channel, the gates and the coach reports."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import PurePosixPath
from types import SimpleNamespace

from feedback_hooks.channel.checks import UNPROCESSED
from feedback_hooks.channel.files import FEEDBACK, NAMES, Channel, left_out_by_sparse_checkout
from feedback_hooks.formats.diagnostics import ERROR, Diagnostic, InvalidInputError, error, warning
from feedback_hooks.formats.textfile import EVENT_BYTES
from feedback_hooks.gates.paths import GATES_FOLDER, has_gate_name, yaml_paths
from feedback_hooks.ledger.events import event_key, event_name, threads_folder
from feedback_hooks.ledger.places import Scope
from feedback_hooks.ledger.threads import read_event
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project, StrPath, as_list, open_project
from feedback_hooks.repo.settings import SETTINGS_FILES
from feedback_hooks.repo.sources import Source
from feedback_hooks.reports.channel_checks import STATUS_BEHIND, channel_diagnostics

_THREADS_CHECKED = 100  # Time must not grow with what is finished.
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
    """Of many threads, those of the latest typed entries. The check of the channel reads each other that is open."""
    project = channel.source.project
    folder = threads_folder(channel.folder)
    keys = inputs.list_growing_folder(project.absolute(folder))
    if len(keys) > _THREADS_CHECKED:
        keys = list(_keys_in_use(channel).intersection(keys))
    return [path for key in sorted(keys) for path in files_under(project, f"{folder}/{key}") if event_key(path)]


def _keys_in_use(channel: Channel) -> set[str]:
    try:
        return {*channel.archive.stored_keys()[-_THREADS_CHECKED:], *(link.key for link in channel.links.current)}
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


# Unprocessed entries are for `next` to judge. An entry that only the ledger holds is in no commit. An issue that its
# thread has settled is settled, whatever its Status.
_NEVER_FAIL = frozenset({UNPROCESSED, "lost-entry", STATUS_BEHIND})
_GUARDS_CODES = frozenset({"feedback-removed", "feedback-changed", "thread-changed", "no-evidence"})
_KNOWN_FILES = "Give FEEDBACK.md, STATE.md, a gate such as plan_gate.yaml or 3_testing.yaml, or a JSON coach report."


class ValidationResult(SimpleNamespace):  # Hooks do not load dataclasses. This gives it == and repr.
    """`files` are the paths that were checked. Under `strict` warnings fail too, but with `guard` off not its own."""

    strict: bool
    guard: bool
    files: list[str]
    diagnostics: list[Diagnostic]

    def __init__(self, strict: bool = False, guard: bool = True) -> None:
        super().__init__(strict=strict, guard=guard, files=[], diagnostics=[])

    @property
    def ok(self) -> bool:
        if self.errors:
            return False
        spared = _NEVER_FAIL
        if not self.guard:
            spared |= _GUARDS_CODES
        return not self.strict or all(diagnostic.code in spared for diagnostic in self.diagnostics)

    @property
    def errors(self) -> list[str]:
        return [_sentence(diagnostic) for diagnostic in self.diagnostics if diagnostic.severity == ERROR]

    @property
    def warnings(self) -> list[str]:
        return [_sentence(diagnostic) for diagnostic in self.diagnostics if diagnostic.severity != ERROR]

    def check_channel(self, channel: Channel, scope: Scope = Scope.THIS_TREE, uses_ledger: bool = True) -> None:
        try:
            if channel.is_in_use:
                self.files.append(_main_file(channel))
            self.diagnostics += channel_diagnostics(channel, scope, uses_ledger)
        except InvalidInputError as fault:
            self.diagnostics += fault.diagnostics

    def check_event(self, source: Source, path: str) -> None:
        self.files.append(path)
        # The check of the channel reads the open threads too.
        _, problems = read_event(partial(source.text_file, path, EVENT_BYTES), event_key(path) or "", event_name(path))
        self.diagnostics += [found for found in problems if found not in self.diagnostics]

    def check_gate(self, source: Source, path: str) -> None:
        # Most commits have no gate to check.
        from feedback_hooks.gates.gate_types import names_hint
        from feedback_hooks.gates.parse import read_gate

        self.files.append(path)
        if not has_gate_name(path):
            message = "this is not the name of a gate, so no agent will read it"
            self.diagnostics.append(warning("gate-name", message, names_hint(), path))
            return
        try:
            self.diagnostics += read_gate(source, path, with_log=False).diagnostics
        except InvalidInputError as fault:
            self.diagnostics += fault.diagnostics

    def check_report(self, source: Source, path: str) -> None:
        from feedback_hooks.coach.report import read_report  # Most commits have no report to check.

        self.files.append(path)
        try:
            read_report(source, path)
        except InvalidInputError as fault:
            self.diagnostics += fault.diagnostics


def _main_file(channel: Channel) -> str:
    if channel.exists:
        return channel.feedback.file.path
    return channel.state.file.path


def _sentence(diagnostic: Diagnostic) -> str:
    if not diagnostic.path:
        return diagnostic.message
    if diagnostic.code == UNPROCESSED:  # As agentctl says it.
        return f"{diagnostic.path}: {diagnostic.message}"
    return f"{diagnostic.path}:{diagnostic.line}:{diagnostic.column}: {diagnostic.message}"


def validate(
    root: StrPath | None = None, paths: StrPath | Iterable[StrPath] = (), *, strict: bool = False
) -> ValidationResult:
    """Check the files at `paths`; with none, the channel and every gate and coach report that can be found."""
    project = open_project(root)
    given = [project.relative(path) for path in as_list(paths)]
    if given:
        return validate_paths(project, given, strict)
    return validate_all(project, strict)


def validate_channel(root: StrPath | None = None, *, strict: bool = False) -> ValidationResult:
    """Check the channel alone, as agentctl's `feedback validate` does."""
    return _validate_channel(open_project(root), strict)


def _validate_channel(project: Project, strict: bool, uses_ledger: bool = True) -> ValidationResult:
    result = ValidationResult(strict, project.settings.guard)
    result.diagnostics += [missing.as_warning() for missing in left_out_by_sparse_checkout(project)]
    channel = Channel(Source(project))
    result.check_channel(channel, uses_ledger=uses_ledger)
    for path in events_on_disk(channel):
        result.check_event(Source(project), path)
    return result


def validate_all(project: Project, strict: bool, uses_ledger: bool = True) -> ValidationResult:
    """Check the channel, and every gate and report that can be found."""
    result = _validate_channel(project, strict, uses_ledger)
    source = Source(project)
    listed = candidates(project)
    gates = [*yaml_paths(source), *filter(is_gate, listed)]
    for path in dict.fromkeys(gates):
        result.check_gate(source, path)
    reports = reports_on_disk(project)
    reports += [path for path in listed if is_report(project, path)]
    for path in dict.fromkeys(reports):
        # A source keeps what it has read, and reports may be many and large.
        result.check_report(Source(project), path)
    return result


def validate_paths(project: Project, paths: Iterable[str], strict: bool = False) -> ValidationResult:
    """Check these files, and what is ours in these folders. A file's name says what it is."""
    result = ValidationResult(strict, project.settings.guard)
    source = Source(project)
    in_gates_folder = yaml_paths(source)
    checked_channels = set()
    for path in _files_among(project, paths, in_gates_folder):
        file = PurePosixPath(path)
        if not inputs.exists(project.absolute(path)):
            result.diagnostics.append(error("no-such-file", "there is no such file", "Check the path.", path))
        elif file.name in NAMES:
            if file.parent not in checked_channels:
                checked_channels.add(file.parent)
                result.check_channel(Channel(source, str(file.parent)))
        elif event_key(path):
            result.check_event(Source(project), path)
        elif has_gate_name(path) or path in in_gates_folder:
            result.check_gate(source, path)
        elif file.suffix == ".json" or is_report(project, path):
            result.check_report(Source(project), path)
        elif not _needs_no_check(path):
            message = "the name does not say what this file is"
            result.diagnostics.append(error("unknown-file", message, _KNOWN_FILES, path))
    return result


def _files_among(project: Project, paths: Iterable[str], in_gates_folder: list[str]) -> list[str]:
    """`paths`, with each folder replaced by the files in it that are ours."""

    def is_ours(path: str) -> bool:
        is_named_gate = has_gate_name(path) or path in in_gates_folder
        return is_named_gate or event_key(path) is not None or is_report(project, path) or path.endswith(FEEDBACK)

    files: list[str] = []
    for path in paths:
        if inputs.is_dir(project.absolute(path)):
            files += filter(is_ours, files_under(project, path))
        else:
            files.append(path)
    return list(dict.fromkeys(files))


def _needs_no_check(path: str) -> bool:
    """A gate's log is free text, and the settings were checked when they were read."""
    return path.endswith("_logs.md") or path in SETTINGS_FILES
