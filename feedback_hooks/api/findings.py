"""Diagnostics, made ready for a forge."""

from collections.abc import Sequence

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.formats.diagnostics import Diagnostic, FeedbackHooksError
from feedback_hooks.overview.findings import Finding, locate, worst_first
from feedback_hooks.repo.root import open_project


def findings_of(diagnostics: Sequence[Diagnostic], *, root: StrPath | None = None) -> list[Finding]:
    """Worst first. This never fails, since what would make it fail is what the diagnostics report."""
    try:
        findings = locate(open_project(root), diagnostics)
    except (FeedbackHooksError, OSError):
        findings = [Finding(diagnostic, diagnostic.path or ".vibe/FEEDBACK.md") for diagnostic in diagnostics]
    return worst_first(findings)
