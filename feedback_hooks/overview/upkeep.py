"""Keeping the local store true and small, as a by-product of looking at a tree."""

from collections.abc import Sequence

from feedback_hooks.channel.fields import Impact
from feedback_hooks.channel.files import STATE, Channel
from feedback_hooks.channel.kept import change_kept_entries, keep_entry
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.threads.rules import State
from feedback_hooks.overview.assessment import Subject
from feedback_hooks.overview.item import Item
from feedback_hooks.overview.losses import remember_settled
from feedback_hooks.overview.versions import UNREADABLE, version_at
from feedback_hooks.overview.viewpoint import Viewpoint, viewpoint_of_channel
from feedback_hooks.repo.sources import Source

# So many closed entries stay, so that agents can be told of a withdrawal, and a person can reopen them.
_CLOSED_ENTRIES_KEPT = 20


def tidy_store(viewpoint: Viewpoint, subjects: Sequence[Subject], items: Sequence[Item]) -> None:
    if viewpoint.base or viewpoint.own.revision:
        return
    note_settled_issues(viewpoint)
    finished, closed, committed = [], [], []
    for subject, item in zip(subjects, items, strict=True):
        entry = viewpoint.kept.get(item.key)
        if entry is None:
            continue
        if _is_finished_at_home(viewpoint, subject, item):
            finished.append(item.key)
        elif item.state is State.CLOSED:
            closed.append(item.key)
        elif viewpoint.was_written_here(entry):
            is_on_another_branch = subject.kept is not None and item.is_open and not item.lost
            if is_on_another_branch and (item.impact is Impact.BLOCKER or item.link.deliver_to):
                committed.append(item.key)
            elif is_on_another_branch:  # It neither travels nor can be lost any more.
                finished.append(item.key)
    change_kept_entries(viewpoint.project, finished + closed[:-_CLOSED_ENTRIES_KEPT], committed)


def note_settled_issues(viewpoint: Viewpoint) -> None:
    """Note which issues are settled on disk. What is staged, or was committed, may lag behind that."""
    try:
        state_file = viewpoint.own.channel.file(STATE)
        if viewpoint.own.revision or state_file.data != Source(viewpoint.project).read(state_file.path):
            return
    except UNREADABLE:
        return
    settled, unsettled = [], set()
    for link in viewpoint.own.current_links():
        if link.issue and link.issue.status.is_settled:
            settled.append(link.key)
        elif link.issue:
            unsettled.add(link.key)
    remember_settled(viewpoint.project, settled, unsettled)


def _is_finished_at_home(viewpoint: Viewpoint, subject: Subject, item: Item) -> bool:
    """Home then says all that there is to say of it. A resolution still awaits a person."""
    if subject.home is None or item.is_open:
        return False
    if item.state is State.CLOSED:
        return True
    is_homes_word = subject.here is None or subject.here.version is viewpoint.home.tree
    return is_homes_word and item.deciding_event is None


def keep_entries_that_head_removed(channel: Channel) -> None:
    """Run after an agent's commit, since a revert or `--no-verify` passes no guard. An open one then counts as lost."""
    viewpoint = viewpoint_of_channel(channel)
    project = viewpoint.project
    written_here = [entry for entry in viewpoint.kept.values() if viewpoint.was_written_here(entry)]
    gone = [entry for entry in written_here if viewpoint.own.link(entry.key, entry.id) is None]
    if not gone:
        return
    parent = version_at(project, viewpoint.own.name, "HEAD^")
    for entry in gone:
        if parent and _is_unsettled(parent.link(entry.key, entry.id)):
            # Commits up to its `head` do not count as having it.
            keep_entry(project, entry._replace(head=project.require_repository().git.commit_id("HEAD") or ""))


def _is_unsettled(link: Link | None) -> bool:
    if link is None:
        return False
    return link.unprocessed or (link.issue is not None and link.issue.is_unsettled)
