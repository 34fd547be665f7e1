"""Findings as a GitLab Code Quality report."""

import hashlib
from collections import Counter
from collections.abc import Iterable

from feedback_hooks.channel.choices import Impact
from feedback_hooks.formats.diagnostics import ERROR
from feedback_hooks.formats.wording import printable
from feedback_hooks.overview.findings import Finding


def code_quality_report(findings: Iterable[Finding]) -> list[dict[str, object]]:
    report: list[dict[str, object]] = []
    times_seen: Counter[tuple[str, str, str]] = Counter()
    for finding in findings:
        diagnostic = finding.diagnostic
        # GitLab matches findings between branches by fingerprint, and shows one of each. So the line, which moves,
        # is left out of it, and findings that are alike are counted.
        identity = (finding.git_path, diagnostic.code, diagnostic.message)
        times_seen[identity] += 1
        fingerprint = hashlib.sha256(ascii((identity, times_seen[identity])).encode()).hexdigest()
        report.append(
            {
                "description": _description(finding),
                "check_name": diagnostic.code,
                "fingerprint": fingerprint,
                "severity": _severity(finding),
                "location": {"path": finding.git_path, "lines": {"begin": diagnostic.line}},
            }
        )
    return report


def _description(finding: Finding) -> str:
    diagnostic = finding.diagnostic
    if not diagnostic.hint:
        return printable(diagnostic.message)
    return printable(f"{diagnostic.message.removesuffix('.')}. {diagnostic.hint}")


def _severity(finding: Finding) -> str:
    if finding.diagnostic.severity != ERROR:
        return "minor"
    if finding.impact is Impact.BLOCKER:
        return "blocker"
    return "major"
