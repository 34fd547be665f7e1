"""A reviewing agent's reports."""

import os
from collections.abc import Mapping
from typing import Any

from feedback_hooks.coach.report import read_report as read_checked_report
from feedback_hooks.coach.stall import signature
from feedback_hooks.coach.text import feedback_text
from feedback_hooks.repo.root import StrPath, open_project
from feedback_hooks.repo.sources import Source


def read_report(path: StrPath) -> Mapping[str, Any]:
    """A coach report, checked against its schema."""
    project = open_project(None)
    return read_checked_report(Source(project), project.relative(path))


def extract_feedback(report: Mapping[str, Any] | StrPath, *, full: bool = False) -> str:
    """What the working agent must mend, from a report or its path. The text is bounded unless `full`."""
    return feedback_text(_loaded(report), full)


def feedback_signature(report: Mapping[str, Any] | StrPath) -> str:
    """An MD5 in hex that is the same for two reports when nothing moved between them."""
    return signature(_loaded(report))


def _loaded(report: Mapping[str, Any] | StrPath) -> Mapping[str, Any]:
    if isinstance(report, str | os.PathLike):
        return read_report(report)
    return report
