"""Diagnostics as a forge shows them: worst first, with paths from the repository's top."""

from collections.abc import Iterable
from typing import NamedTuple

from feedback_hooks.channel.files import Channel
from feedback_hooks.formats.diagnostics import ERROR, Diagnostic, InvalidInputError
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

# A diagnostic that is about no one entry, such as a broken file, may hide feedback of any impact.
_WORST_FIRST = ("BLOCKER", None, "MAJOR", "MINOR", "QUESTION")


class Finding(NamedTuple):
    """`impact` is that of the entry or issue in which the diagnostic lies.

    `git_path` is the diagnostic's file. If it has none, it is FEEDBACK.md, since a report must name one.
    """

    diagnostic: Diagnostic
    git_path: str
    impact: str | None = None


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Errors before warnings, and then by impact."""
    return sorted(findings, key=lambda found: (found.diagnostic.severity != ERROR, _WORST_FIRST.index(found.impact)))


def locate(project: Project, diagnostics: Iterable[Diagnostic]) -> list[Finding]:
    impacts = _impacts_by_line(Channel(Source(project)))
    prefix = project.git_prefix
    findings = []
    for diagnostic in diagnostics:
        path = diagnostic.path or f"{project.settings.channel_dir}/FEEDBACK.md".removeprefix("./")
        findings.append(Finding(diagnostic, prefix + path, impacts.get((diagnostic.path, diagnostic.line))))
    return findings


def _impacts_by_line(channel: Channel) -> dict[tuple[str, int], str]:
    try:
        spans = [
            (channel.feedback.file.path, entry.start, entry.end, str(entry.impact))
            for entry in channel.feedback.entries
        ]
        spans += [
            (channel.state.file.path, issue.start, issue.end, issue.impact_text) for issue in channel.state.issues
        ]
    except InvalidInputError:  # One of the diagnostics says why.
        return {}
    impacts = {}
    for path, start, end, impact in spans:
        if impact and impact in _WORST_FIRST:
            impacts.update({(path, row + 1): impact for row in range(start, end)})
    return impacts
