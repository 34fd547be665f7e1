"""A hash that is the same for two reports when nothing was mended between them.

Imported entries hold it, so that a report is imported once. A change to the masks would import old reports again.
"""

from __future__ import annotations

import json
import re
from hashlib import md5

from feedback_hooks.coach.report import Report, ReportIssue, criteria_of, other_criteria, ranked_issues, text_of
from feedback_hooks.formats.wording import one_line

_UNIT = r"(?:[mµμun]?s|m|h|(?i:m?secs?|(?:milli)?seconds?|mins?|minutes?|hours?))"
_NUMBER = r"\d{1,9}(?:[.,]\d{1,20}){0,3}"
_DURATION = rf"{_NUMBER} ?{_UNIT}"
_CODE_FRAME_MARGIN = r"(?m)^[ >]{0,12}\d{1,7} \|"  # > 12 | expect(x)

# What changes from run to run, with what stands in for it. The order matters.
_MASKS = (
    # A work tree's name, and then the path that leads to it.
    (r"(?i)(worktrees?[/\\])[^/\\\s]+", r"\1<tree>"),
    (r"(?<![^\s\"'(\[=])[^\s\"'(\[=]{0,500}?(?i:worktrees?)[/\\]<tree>", "<tree>"),
    # pytest's temporary folder.
    (r"pytest-of-[^/\\\s]{1,64}[/\\]pytest-\d+", "<tree>"),
    # 2m 5s, or 61.20s (0:01:01)
    (rf"(?<![\w.]){_DURATION}(?: ?{_DURATION}){{0,2}}\b(?: \(\d{{1,3}}:\d\d:\d\d\))?", "<duration>"),
    # 00:01:02.50
    (r"(?<![\w.:])\d{1,3}:\d\d(?::\d\d)?\.\d{1,9}(?![\w:])", "<duration>"),
    # duration_ms: 2.48, or Elapsed: 00:00:09
    (rf"(?i)\b((?:duration|elapsed|time)(?:_m?s)?\"?(?:[:=] ?| ))(?:\d{{1,3}}:){{0,2}}{_NUMBER}", r"\1<duration>"),
    # A banner's padding, which shrinks as its duration grows.
    (r"={4,}", "===="),
    # Line numbers: 12:5 error, line 3, a.py:10:4 and a.cs(10,4).
    (r"(?<!\S)\d{1,7}:\d{1,4}(?= (?:error|warning)\b)", "<n>"),
    (r"(?i)\b(lines? )\d+(?:-\d+)?", r"\1<n>"),
    (r"(\.[A-Za-z]\w{0,9})(?::\d+(?::\d+)?|\(\d+,\d+\))", r"\1:<n>"),
)


def signature(report: Report) -> str:
    """The MD5 of the uncut feedback, whatever the order of its issues and criteria."""
    issues = sorted(_stable_parts(issue) for issue in ranked_issues(report))
    feedback = issues or _masked(text_of(report, "rationale"))
    signed = json.dumps([feedback, sorted(other_criteria(report))])
    return md5(signed.encode(), usedforsecurity=False).hexdigest()


def _stable_parts(issue: ReportIssue) -> tuple[str, str, list[str]]:
    return _masked(text_of(issue, "description")), _masked(text_of(issue, "test_output")), sorted(criteria_of(issue))


def _masked(text: str) -> str:
    text = one_line(re.sub(_CODE_FRAME_MARGIN, "|", text))
    for pattern, mask in _MASKS:
        text = re.sub(pattern, mask, text)
    return text
