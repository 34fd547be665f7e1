"""The highest entry and issue numbers that a clone has used, so that two trees do not take the same ones."""

import re
from typing import NamedTuple

from feedback_hooks.channel.kept import kept_entries
from feedback_hooks.overview.versions import UNREADABLE, Version, channel_trees, committed_version, on_disk
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.store import local_store
from feedback_hooks.repo.trees import BRANCHES, REMOTE_BRANCHES, all_trees, this_tree

# Most branches do not move between two commands, so their numbers are remembered by the id of their channel.
_BY_BRANCH = "numbers.json"


class Numbers(NamedTuple):
    entry: int = 0
    issue: int = 0


def highest_elsewhere(project: Project) -> Numbers:
    """Over the other work trees, every local and fetched branch, and the local store."""
    here = this_tree(project)
    found = [_highest_in(on_disk(project, tree)) for tree in all_trees(project) if tree.top != here.top]
    found += _on_branches(project)
    found += [Numbers(_number_in(entry.id), _number_in(entry.issue_id)) for entry in kept_entries(project).values()]
    return Numbers(*map(max, zip(Numbers(), Numbers(), *found, strict=True)))


def _on_branches(project: Project) -> list[Numbers]:
    store = local_store(project)
    if store is None:
        return []
    git = project.require_repository().git
    objects = git.object_reader()
    remembered = store.read(_BY_BRANCH)
    by_tree: dict[str, Numbers] = {}
    for ref, tree in channel_trees(project, git.ref_names(BRANCHES, REMOTE_BRANCHES)).items():
        if tree not in by_tree:
            by_tree[tree] = _as_numbers(remembered.get(tree)) or _highest_in(
                committed_version(project, ref, ref, tree, objects)
            )
    if by_tree.keys() != remembered.keys():
        store.write(_BY_BRANCH, dict(by_tree))
    return list(by_tree.values())


def _as_numbers(value: object) -> Numbers | None:
    match value:
        case [int(entry), int(issue)]:
            return Numbers(entry, issue)
    return None


def _highest_in(version: Version) -> Numbers:
    try:
        return Numbers(version.channel.highest_feedback_number(), version.channel.highest_issue_number())
    except UNREADABLE:
        return Numbers()


def _number_in(item_id: str) -> int:
    match = re.fullmatch(r"[A-Z]+-([0-9]{1,18})", item_id)
    if match is None:
        return 0
    return int(match[1])
