"""Checking the channel, the gates and the coach reports."""

from __future__ import annotations

import os

from feedback_hooks.channel.checks import UNPROCESSED, check_channel
from feedback_hooks.channel.files import NAMES, Channel
from feedback_hooks.formats.diagnostics import ERROR, InvalidInputError, error, warning
from feedback_hooks.gates.kinds import identify
from feedback_hooks.gates.listing import yaml_paths
from feedback_hooks.overview import discovery
from feedback_hooks.repo.sources import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from feedback_hooks.formats.diagnostics import Diagnostic
    from feedback_hooks.repo.root import Project


class ValidationResult:
    """`files` are the paths that were checked. Under `strict`, warnings fail, but for that on unprocessed entries."""

    def __init__(self, strict: bool = False) -> None:
        self.strict = strict
        self.files: list[str] = []
        self.diagnostics: list[Diagnostic] = []

    @property
    def ok(self) -> bool:
        return not any(
            each.severity == ERROR or (self.strict and each.code != UNPROCESSED) for each in self.diagnostics
        )

    @property
    def errors(self) -> list[str]:
        return [_sentence(each) for each in self.diagnostics if each.severity == ERROR]

    @property
    def warnings(self) -> list[str]:
        return [_sentence(each) for each in self.diagnostics if each.severity != ERROR]

    def check_channel(self, channel: Channel) -> None:
        try:
            if channel.exists:
                self.files.append(channel.feedback.file.path)
                self.diagnostics += check_channel(channel)
        except InvalidInputError as fault:
            self.diagnostics += fault.diagnostics

    def check_gate(self, source: Source, path: str) -> None:
        from feedback_hooks.gates.reading import NAMES_HINT, read_gate

        self.files.append(path)
        if identify(path) is None:
            message = "this is not the name of a gate, so no agent will read it"
            self.diagnostics.append(warning("gate-name", message, NAMES_HINT, path))
            return
        try:
            self.diagnostics += read_gate(source, path, with_log=False).diagnostics
        except InvalidInputError as fault:
            self.diagnostics += fault.diagnostics

    def check_report(self, source: Source, path: str) -> None:
        from feedback_hooks.coach.report import read_report

        self.files.append(path)
        try:
            read_report(source, path)
        except InvalidInputError as fault:
            self.diagnostics += fault.diagnostics


def _sentence(diagnostic: Diagnostic) -> str:
    position = "" if diagnostic.code == UNPROCESSED else f":{diagnostic.line}:{diagnostic.column}"
    return f"{diagnostic.path}{position}: {diagnostic.message}"


def validate(project: Project, paths: Iterable[str] = (), strict: bool = False) -> ValidationResult:
    """Check the files and folders at `paths`; with none, all that can be found."""
    result, source = ValidationResult(strict), Source(project)
    paths = list(dict.fromkeys(paths))
    if paths:
        _check_given(result, source, paths)
        return result
    result.check_channel(Channel(source))
    found = discovery.candidates(project)
    for path in dict.fromkeys([*yaml_paths(source), *filter(discovery.is_gate, found)]):
        result.check_gate(source, path)
    reports = [path for path in found if discovery.is_report(project, path)]
    for path in dict.fromkeys([*discovery.reports_on_disk(project), *reports]):
        result.check_report(Source(project), path)
    return result


def _check_given(result: ValidationResult, source: Source, paths: list[str]) -> None:
    project = source.project
    meant_as_gates = yaml_paths(source)
    files: dict[str, None] = {}
    for path in paths:
        if os.path.isdir(project.absolute(path)):
            files.update(
                (each, None)
                for each in discovery.files_under(project, path)
                if identify(each)
                or each in meant_as_gates
                or discovery.is_report(project, each)
                or each.endswith(NAMES[0])
            )
        else:
            files[path] = None
    channels = set()
    for path in files:
        folder, _, name = path.rpartition("/")
        if not os.path.exists(project.absolute(path)):
            result.diagnostics.append(error("no-such-file", "there is no such file", "Check the path.", path))
        elif name in NAMES:
            if folder not in channels:
                result.check_channel(Channel(source, folder or "."))
            channels.add(folder)
        elif identify(path) or path in meant_as_gates:
            result.check_gate(source, path)
        elif name.endswith(".json") or discovery.is_report(project, path):
            result.check_report(Source(project), path)
        elif not name.endswith("_logs.md") and path not in (".feedback-hooks.toml", "pyproject.toml"):
            hint = (
                "Give FEEDBACK.md, STATE.md, a gate such as plan_gate.yaml or 3_testing.yaml, or a JSON coach report."
            )
            result.diagnostics.append(error("unknown-file", "the name does not say what this file is", hint, path))
