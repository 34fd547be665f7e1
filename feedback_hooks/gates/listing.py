"""The gates in a plan's folder. Hooks call this, so the parser and PyYAML load only if there is a gate."""

from __future__ import annotations

from typing import TYPE_CHECKING

from feedback_hooks.gates.paths import yaml_paths
from feedback_hooks.repo.sources import Source

if TYPE_CHECKING:
    from feedback_hooks.gates.store import Gate
    from feedback_hooks.gates.summary import GateSummary


def list_gates(source: Source) -> list[Gate]:
    """The gates, without their logs."""
    paths = yaml_paths(source)
    if not paths:
        return []
    from feedback_hooks.gates.parse import read_gates

    return read_gates(source, paths)


def gate_summaries(source: Source) -> list[GateSummary]:
    """What each gate asks, and whether it is answered."""
    paths = yaml_paths(source)
    if not paths:
        return []
    from feedback_hooks.gates.summary import summarise_gates

    return summarise_gates(source, paths)
