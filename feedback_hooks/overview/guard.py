"""Running the guard: on what is staged, and on what a branch has changed since it left its base."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from feedback_hooks.channel.guard.comparison import Outside, compare
from feedback_hooks.channel.guard.findings import Act, Finding
from feedback_hooks.channel.guard.merges import Arrival, Incoming, compare_merge
from feedback_hooks.channel.guard.snapshot import Snapshot, snapshot_at, staged_snapshots
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.threads.event import Event
from feedback_hooks.channel.threads.rules import opening_events
from feedback_hooks.formats.diagnostics import ERROR, Diagnostic, InvalidInputError, in_file_order
from feedback_hooks.overview.items import version_of_kept
from feedback_hooks.overview.losses import seen_settled, settled_in_history
from feedback_hooks.overview.versions import Version
from feedback_hooks.overview.viewpoint import Viewpoint, viewpoint_of
from feedback_hooks.repo import inputs
from feedback_hooks.repo.base import Base
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

_SQUASHED_COMMIT = re.compile(rb"^commit ([0-9a-f]{40,64})$", re.MULTILINE)


class GuardReport(NamedTuple):
    """`is_on` says that the `guard` setting is on in either version."""

    diagnostics: list[Diagnostic]
    is_on: bool


def guard_commit(project: Project, changes: Mapping[str, str | None]) -> GuardReport:
    """Compare what is staged with HEAD. `changes` has HEAD's blob for each path at which the two differ."""
    head, staged = staged_snapshots(project, changes)
    is_on = head.guard or staged.guard or project.settings.guard
    outside = _Surroundings(project, head, "HEAD").as_outside()
    try:
        incoming = _incoming(project)
        found = []
        if incoming or head.channel.exists:
            found = compare_merge(head, incoming, staged, outside)
    except InvalidInputError:  # A file that cannot be read has an error of its own.
        return GuardReport([], is_on)
    if found and current_role() is Role.AGENT:
        return GuardReport(_diagnostics(found, is_on, refused=set(Act)), is_on)
    found = [finding for finding in found if finding.act is not Act.NOTES_CHANGED]
    return GuardReport(_diagnostics(found, is_on, refused=set()), is_on)


def guard_branch(project: Project, base: Base) -> GuardReport:
    """Compare HEAD with its merge base. Nothing says who changed the notes, so that only warns."""
    before = snapshot_at(project, base.merge_base)
    after = snapshot_at(project, "HEAD")
    # A branch from before the guard was turned on is held to it all the same.
    is_on = before.guard or after.guard or snapshot_at(project, base.commit).guard
    outside = _Surroundings(project, before, base.merge_base, base).as_outside()
    try:
        found = []
        if before.channel.exists:
            found = compare(before, after, outside)
    except InvalidInputError:
        return GuardReport([], is_on)
    return GuardReport(_diagnostics(found, is_on, refused=set(Act) - {Act.NOTES_CHANGED}), is_on)


def _diagnostics(found: list[Finding], is_on: bool, refused: set[Act]) -> list[Diagnostic]:
    diagnostics = []
    for finding in found:
        if is_on and finding.act in refused:
            diagnostics.append(finding.warning.with_severity(ERROR))
        elif is_on or finding.act is not Act.SETTLED_BY_HAND:
            diagnostics.append(finding.warning)
    return in_file_order(diagnostics)


def _incoming(project: Project) -> list[Incoming]:
    """What the merge, squash, cherry-pick or rebase that is under way brings."""
    repository = project.require_repository()
    git = repository.git
    squashed = _SQUASHED_COMMIT.findall(inputs.read_bytes(repository.file("SQUASH_MSG")) or b"")
    tips = repository.commits_being_merged() or [tip.decode() for tip in squashed[:1]]
    if tips:
        bases = [git.merge_base("HEAD", tip) for tip in tips]
        return [
            Incoming(snapshot_at(project, base), snapshot_at(project, tip), Arrival.WHOLE)
            for base, tip in zip(bases, tips, strict=True)
        ]
    picked = None
    if repository.has("CHERRY_PICK_HEAD"):
        picked = git.commit_id("CHERRY_PICK_HEAD")
    elif repository.is_rebasing():
        picked = git.commit_id("REBASE_HEAD")
    if picked is None:
        return []
    arrival = Arrival.ADDITIONS
    if repository.has("rebase-merge/amend"):  # The rebase has stopped for an edit, which may split the commit.
        arrival = Arrival.ANY_PART
    return [Incoming(snapshot_at(project, f"{picked}^"), snapshot_at(project, picked), arrival)]


class _Surroundings:
    """Home, the local store and git's history, which are read only for what would otherwise be a finding."""

    def __init__(self, project: Project, before: Snapshot, revision: str, base: Base | None = None) -> None:
        self._project = project
        self._before = before
        self._revision = revision
        self._base = base

    def as_outside(self) -> Outside:
        return Outside(self._events, self._was_settled, self._as_said)

    @cached_property
    def _viewpoint(self) -> Viewpoint:
        return viewpoint_of(Source(self._project), base=self._base)

    def _events(self, key: str) -> list[Event]:
        """An event that lies in this work tree counts once it is staged, or if git ignores it."""
        conversation = self._viewpoint.conversation((key,))
        if conversation.held and self._threads_are_ignored:
            return list(conversation.events)
        return [event for event in conversation.events if event.name not in conversation.held]

    @cached_property
    def _threads_are_ignored(self) -> bool:
        git_path = self._project.git_path(f"{self._viewpoint.own.threads_folder}/key/event.json")
        return git_path is None or self._project.require_repository().git.is_ignored(git_path)

    def _as_said(self, link: Link) -> Link | None:
        entry = self._viewpoint.kept.get(link.key)
        if entry is None or link.by_agent or not self._viewpoint.was_written_here(entry):
            return None
        if opening_events(self._viewpoint.kept_events(link.key)):  # The copy has been rewritten since.
            return None
        return version_of_kept(self._viewpoint, entry).link(entry.key, entry.id)

    def _was_settled(self, link: Link) -> bool:
        return link.key in self._settled_before_they_went

    @cached_property
    def _settled_before_they_went(self) -> set[str]:
        channel = self._before.channel
        settled = settled_in_history(Version("", channel, self._revision), list(channel.links.missing))
        if self._base is None:
            settled.update(seen_settled(self._project))
        return settled
