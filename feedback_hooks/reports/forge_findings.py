"""Diagnostics as a forge shows them: worst first, with paths from the repository's top."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from feedback_hooks.channel.fields import Impact, read_impact
from feedback_hooks.channel.files import FEEDBACK, Channel, channel_path
from feedback_hooks.formats.diagnostics import ERROR, Diagnostic, FeedbackHooksError, InvalidInputError
from feedback_hooks.repo.root import Project, StrPath, open_project
from feedback_hooks.repo.sources import Source

# A diagnostic that is about no one entry, such as a broken file, may hide feedback of any impact.
_WORST_FIRST = (Impact.BLOCKER, None, Impact.MAJOR, Impact.MINOR, Impact.QUESTION)


class Annotation(NamedTuple):
    """`impact` is that of the entry or issue in which the diagnostic lies.

    `git_path` is the diagnostic's file. If it has none, it is FEEDBACK.md, since a report must name one.
    """

    diagnostic: Diagnostic
    git_path: str
    impact: Impact | None = None


def worst_first(findings: Iterable[Annotation]) -> list[Annotation]:
    """Errors before warnings, and then by impact."""
    return sorted(findings, key=lambda found: (found.diagnostic.severity != ERROR, _WORST_FIRST.index(found.impact)))


def findings_of(diagnostics: Sequence[Diagnostic], root: StrPath | None) -> list[Annotation]:
    """Worst first. This never fails, since what would make it fail is what the diagnostics report."""
    try:
        findings = locate(open_project(root), diagnostics)
    except (FeedbackHooksError, OSError):
        findings = [Annotation(diagnostic, diagnostic.path or ".vibe/FEEDBACK.md") for diagnostic in diagnostics]
    return worst_first(findings)


def locate(project: Project, diagnostics: Iterable[Diagnostic]) -> list[Annotation]:
    impacts = _impacts_by_line(Channel(Source(project)))
    prefix = project.git_prefix
    findings = []
    for diagnostic in diagnostics:
        path = diagnostic.path or channel_path(project, FEEDBACK)
        impact = read_impact(diagnostic.impact) or impacts.get((diagnostic.path, diagnostic.line))
        findings.append(Annotation(diagnostic, prefix + path, impact))
    return findings


def _impacts_by_line(channel: Channel) -> dict[tuple[str, int], Impact | None]:
    """The impact at each path and line of an entry or an issue."""
    impacts = {}
    try:
        for scan, parts in ((channel.feedback, channel.feedback.entries), (channel.state, channel.state.issues)):
            for part in parts:
                impacts.update({(scan.file.path, row + 1): part.impact for row in range(part.start, part.end)})
    except InvalidInputError:  # One of the diagnostics says why.
        pass
    return impacts
