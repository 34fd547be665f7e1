"""What agents are told."""

from feedback_hooks.agents.brief import brief as write_brief
from feedback_hooks.api.arguments import StrPath
from feedback_hooks.repo.root import open_project


def brief(root: StrPath | None = None, *, max_chars: int = 8000) -> str:
    """What an agent must know now; empty if there is nothing."""
    return write_brief(open_project(root), max_chars).text
