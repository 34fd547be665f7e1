"""Checking the channel, the gates and the coach reports."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from types import SimpleNamespace

from feedback_hooks.channel.checks import UNPROCESSED
from feedback_hooks.channel.files import FEEDBACK, NAMES, Channel, left_out_by_sparse_checkout
from feedback_hooks.channel.threads.files import check_event, event_key
from feedback_hooks.formats.diagnostics import ERROR, Diagnostic, InvalidInputError, error, warning
from feedback_hooks.gates.paths import has_gate_name, yaml_paths
from feedback_hooks.overview import discovery
from feedback_hooks.overview.item_checks import channel_diagnostics
from feedback_hooks.overview.strictness import fails_when_strict
from feedback_hooks.overview.viewpoint import viewpoint_of_channel
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.settings import SETTINGS_FILES
from feedback_hooks.repo.sources import Source

_KNOWN_FILES = "Give FEEDBACK.md, STATE.md, a gate such as plan_gate.yaml or 3_testing.yaml, or a JSON coach report."


class ValidationResult(SimpleNamespace):  # Hooks do not load dataclasses. This gives it == and repr.
    """`files` are the paths that were checked. Under `strict` warnings fail too, and with `guard` more of them do."""

    strict: bool
    guard: bool
    files: list[str]
    diagnostics: list[Diagnostic]

    def __init__(self, strict: bool = False, guard: bool = False) -> None:
        super().__init__(strict=strict, guard=guard, files=[], diagnostics=[])

    @property
    def ok(self) -> bool:
        if self.errors:
            return False
        return not (self.strict and any(fails_when_strict(diagnostic, self.guard) for diagnostic in self.diagnostics))

    @property
    def errors(self) -> list[str]:
        return [_sentence(diagnostic) for diagnostic in self.diagnostics if diagnostic.severity == ERROR]

    @property
    def warnings(self) -> list[str]:
        return [_sentence(diagnostic) for diagnostic in self.diagnostics if diagnostic.severity != ERROR]

    def check_channel(self, channel: Channel) -> None:
        try:
            if channel.is_in_use:
                self.files.append(_main_file(channel))
            self.diagnostics += channel_diagnostics(viewpoint_of_channel(channel))
        except InvalidInputError as fault:
            self.diagnostics += fault.diagnostics

    def check_event(self, source: Source, path: str) -> None:
        self.files.append(path)
        # The check of the channel reads the open threads too.
        self.diagnostics += [found for found in check_event(source, path) if found not in self.diagnostics]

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


def validate_channel(project: Project, strict: bool = False) -> ValidationResult:
    result = ValidationResult(strict, project.settings.guard)
    result.diagnostics += [missing.as_warning() for missing in left_out_by_sparse_checkout(project)]
    channel = Channel(Source(project))
    result.check_channel(channel)
    for path in discovery.events_on_disk(channel):
        result.check_event(Source(project), path)
    return result


def validate_all(project: Project, strict: bool = False) -> ValidationResult:
    """Check the channel, and every gate and report that can be found."""
    result = validate_channel(project, strict)
    source = Source(project)
    candidates = discovery.candidates(project)
    gates = [*yaml_paths(source), *filter(discovery.is_gate, candidates)]
    for path in dict.fromkeys(gates):
        result.check_gate(source, path)
    reports = discovery.reports_on_disk(project)
    reports += [path for path in candidates if discovery.is_report(project, path)]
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
        elif file.suffix == ".json" or discovery.is_report(project, path):
            result.check_report(Source(project), path)
        elif not _needs_no_check(path):
            message = "the name does not say what this file is"
            result.diagnostics.append(error("unknown-file", message, _KNOWN_FILES, path))
    return result


def _files_among(project: Project, paths: Iterable[str], in_gates_folder: list[str]) -> list[str]:
    """`paths`, with each folder replaced by the files in it that are ours."""

    def is_ours(path: str) -> bool:
        is_gate = has_gate_name(path) or path in in_gates_folder
        return is_gate or event_key(path) is not None or discovery.is_report(project, path) or path.endswith(FEEDBACK)

    files: list[str] = []
    for path in paths:
        if inputs.is_dir(project.absolute(path)):
            files += filter(is_ours, discovery.files_under(project, path))
        else:
            files.append(path)
    return list(dict.fromkeys(files))


def _needs_no_check(path: str) -> bool:
    """A gate's log is free text, and the settings were checked when they were read."""
    return path.endswith("_logs.md") or path in SETTINGS_FILES
