"""A reviewing agent's reports."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from feedback_hooks.api.arguments import StrPath, as_list
from feedback_hooks.coach.report import read_report as read_checked_report
from feedback_hooks.coach.stall import DEFAULT_TURNS, StallResult, signature
from feedback_hooks.coach.text import feedback_text
from feedback_hooks.conversation import coach_import
from feedback_hooks.conversation.coach_import import ImportResult
from feedback_hooks.overview.coach_stalls import check_for_stall
from feedback_hooks.repo.root import open_project
from feedback_hooks.repo.sources import Source


def read_report(path: StrPath) -> Mapping[str, Any]:
    """A coach report, checked against its schema."""
    return read_report_in(None, path)


def read_report_in(root: StrPath | None, path: StrPath) -> Mapping[str, Any]:
    project = open_project(root)
    return read_checked_report(Source(project), project.relative(path))


def extract_feedback(report: Mapping[str, Any] | StrPath, *, full: bool = False) -> str:
    """What the working agent must mend, from a report or its path. The text is bounded unless `full`."""
    return feedback_text(_loaded(report), full)


def feedback_signature(report: Mapping[str, Any] | StrPath) -> str:
    """An MD5 in hex that is the same for two reports when nothing moved between them."""
    return signature(_loaded(report))


def detect_stall(
    paths: StrPath | Iterable[StrPath], *, turns: int = DEFAULT_TURNS, root: StrPath | None = None
) -> StallResult:
    """Whether any task's last `turns` reports gave the same feedback. A path is a report or a folder of them."""
    project = open_project(root)
    return check_for_stall(project, map(project.relative, as_list(paths)), turns)


def import_report(path: StrPath, *, turns: int = DEFAULT_TURNS, root: StrPath | None = None) -> ImportResult:
    """Add a report to FEEDBACK.md, once. On a stall it is a BLOCKER for a person.

    The entries of the task's earlier turns are resolved.
    """
    project = open_project(root)
    return coach_import.import_report(project, project.relative(path), turns)


def _loaded(report: Mapping[str, Any] | StrPath) -> Mapping[str, Any]:
    if isinstance(report, str | os.PathLike):
        return read_report(report)
    return report
