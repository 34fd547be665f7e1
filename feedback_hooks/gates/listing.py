"""The gates in a plan's folder. Hooks call this, so the parser and PyYAML load only if there is a gate."""

from __future__ import annotations

from typing import TYPE_CHECKING

from feedback_hooks.gates.paths import yaml_paths
from feedback_hooks.repo.sources import Source

if TYPE_CHECKING:
    from feedback_hooks.gates.summary import GateSummary


def gate_summaries(source: Source) -> list[GateSummary]:
    """What each gate asks, and whether it is answered."""
    if not yaml_paths(source):
        return []
    from feedback_hooks.gates.summary import summarise_gates

    return summarise_gates(source)
