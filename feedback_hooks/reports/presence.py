"""Whether each work tree has an agent, what that is doing, and whether feedback will get to it."""

from collections.abc import Iterable
from typing import NamedTuple

from feedback_hooks.ledger.calls import AT_WORK, IDLE, CallLog, has_waiter
from feedback_hooks.ledger.events import format_time
from feedback_hooks.ledger.places import UNREADABLE, Places
from feedback_hooks.repo import inputs
from feedback_hooks.repo.trees import Tree, main_work_tree, project_in

NOT_STARTED = "not started"
NO_CLIENT = "no client"
WITHOUT_HOOKS = "without hooks"


class AgentStatus(NamedTuple):
    """`state` is working, idle, without hooks (its agent has only run commands), not started, or no client.

    `owes` has the IDs that await its answer. An idle agent that `can_be_woken` gets feedback at once, and any other at
    its next prompt.
    """

    tree: str
    state: str
    client: str | None = None
    last_seen: str | None = None
    can_be_woken: bool = False
    owes: tuple[str, ...] = ()


def presence_in(places: Places, trees: Iterable[Tree]) -> list[AgentStatus]:
    """One for each of those that is a work tree."""
    return [_presence(places, tree) for tree in trees if tree.top]


def _presence(places: Places, tree: Tree) -> AgentStatus:
    runs = places.receipts.hook_runs_in(tree)
    if runs:
        client = max(runs, key=runs.__getitem__)
        # A subagent never reports that it is idle, so the tree's last mark decides.
        marks = CallLog(places.store, tree).marks
        status = AgentStatus(tree.name, AT_WORK, client, format_time(runs[client]))
        if marks and marks[-1].word != IDLE:
            return status
        return status._replace(state=IDLE, can_be_woken=has_waiter(places.store, tree))
    if places.receipts.runs_in(tree):
        return AgentStatus(tree.name, WITHOUT_HOOKS)
    if _has_client_config(places, tree):
        return AgentStatus(tree.name, NOT_STARTED)
    return AgentStatus(tree.name, NO_CLIENT)


def _has_client_config(places: Places, tree: Tree) -> bool:
    from feedback_hooks.agents.clients import CLIENTS  # Most trees have had an agent, and need none of them.

    root = project_in(places.project, tree).root
    paths = [root / client.config_path for client in CLIENTS.values()]
    main_tree = main_work_tree(places.project)
    if main_tree and main_tree.top:
        paths += [main_tree.top / client.local_config_path for client in CLIENTS.values() if client.local_config_path]
    try:
        return any(b"agent-hook" in (inputs.read_bytes(path) or b"") for path in paths)
    except UNREADABLE:
        return False
