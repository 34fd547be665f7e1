"""Saying something to the agents."""

from collections.abc import Iterable
from dataclasses import replace

from feedback_hooks.agents.presence import last_runs
from feedback_hooks.api.arguments import StrPath, as_list
from feedback_hooks.channel.new_entry import remark_values
from feedback_hooks.channel.threads.event import format_time
from feedback_hooks.conversation import say as saying
from feedback_hooks.conversation.say import SayResult
from feedback_hooks.repo.root import Project, open_project
from feedback_hooks.repo.trees import all_trees, project_in, this_tree


def say(
    text: str,
    *,
    impact: str | None = None,
    type: str | None = None,
    expected: str | None = None,
    action: str | None = None,
    at: str | Iterable[str] = (),
    to: str | Iterable[str] = (),
    root: StrPath | None = None,
) -> SayResult:
    """Add an entry and inject it. `at` is FILE:LINE[-LINE], and `to` names work trees, or is "all"."""
    project = open_project(root)
    values = remark_values(text, impact, type, expected, action)
    result = saying.say(project, values, as_list(at), as_list(to))
    return replace(result, last_seen=_last_seen(project))


def other_trees_with_agents(root: StrPath | None = None) -> dict[str, str]:
    """When an agent was last seen in each of the other work trees that has had one."""
    project = open_project(root)
    here = this_tree(project).name
    return {name: time for name, time in _last_seen(project).items() if name != here}


def _last_seen(project: Project) -> dict[str, str]:
    seen = {}
    for tree in all_trees(project):
        times = last_runs(project_in(project, tree)).values()
        if times:
            seen[tree.name] = format_time(max(times).timestamp())
    return seen
