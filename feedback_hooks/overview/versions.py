"""The channel as other work trees and branches hold it, and home: the versions of the default branch."""

from collections.abc import Mapping
from typing import NamedTuple

from feedback_hooks.channel.files import FEEDBACK, Channel
from feedback_hooks.channel.identifiers import feedback_number
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.threads.files import Thread, is_event_name, read_thread, threads_folder
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.repo.objects import ObjectReader
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source, StoredFolder
from feedback_hooks.repo.trees import (
    REMOTE_BRANCHES,
    DefaultBranch,
    Tree,
    default_branch,
    main_work_tree,
    project_in,
    this_tree,
    tree_at,
)

# What a file that is too large, or not ours to read, raises. The commands of its own tree report it.
UNREADABLE = (InvalidInputError, OSError)


class Version(NamedTuple):
    """The channel in one place. `revision` is the commit that it is read from, or empty for a work tree."""

    name: str
    channel: Channel
    revision: str = ""

    @property
    def project(self) -> Project:
        return self.channel.source.project

    @property
    def threads_folder(self) -> str:
        return threads_folder(self.channel.folder)

    def current_links(self) -> list[Link]:
        try:
            return list(self.channel.links.current)
        except UNREADABLE:
            return []

    def link(self, key: str, entry_id: str) -> Link | None:
        """The entry with this key, archived or not."""
        try:
            return self.channel.links.by_key(key, entry_id)
        except UNREADABLE:
            return None

    def link_with_id(self, entry_id: str) -> Link | None:
        if not entry_id:
            return None
        try:
            return self.channel.links.by_feedback_number(feedback_number(entry_id))
        except UNREADABLE:
            return None

    def thread(self, key: str) -> Thread:
        try:
            return read_thread(self.channel.source, self.threads_folder, key)
        except OSError:
            return Thread()

    def event_files(self, key: str) -> list[str]:
        try:
            return list(filter(is_event_name, self.channel.source.names_in(f"{self.threads_folder}/{key}")))
        except OSError:
            return []

    def thread_keys(self) -> list[str]:
        try:
            return self.channel.source.names_in(self.threads_folder)
        except OSError:
            return []

    def has_feedback_file(self) -> bool:
        try:
            return self.channel.file(FEEDBACK).exists
        except UNREADABLE:
            return True


class Home(NamedTuple):
    """`versions` are in the order in which they speak. `tree` and `tip` are two of them: on disk, and the local tip."""

    name: str = ""
    versions: tuple[Version, ...] = ()
    tree: Version | None = None
    tip: Version | None = None
    refs: tuple[str, ...] = ()

    @property
    def committed(self) -> list[Version]:
        return [version for version in self.versions if version.revision]


def on_disk(project: Project, tree: Tree) -> Version:
    return Version(tree.name, Channel(Source(project_in(project, tree))))


def channel_trees(project: Project, revisions: list[str]) -> dict[str, str]:
    """The id of the channel's folder in each revision that has one. It changes only when the channel does."""
    folder = project.git_path(project.settings.channel_dir)
    if folder is None or project.repository is None:
        return {}
    if folder == ".":
        folder = ""
    trees = project.repository.git.object_ids([f"{revision}:{folder}" for revision in revisions])
    return {revision: tree for revision, tree in zip(revisions, trees, strict=True) if tree}


def committed_version(project: Project, name: str, revision: str, tree: str, objects: ObjectReader) -> Version:
    source = StoredFolder(project, project.settings.channel_dir, tree, objects)
    return Version(name, Channel(source), revision)


def version_at(project: Project, name: str, revision: str) -> Version | None:
    """None if the revision has no channel."""
    tree = channel_trees(project, [revision]).get(revision)
    if tree is None:
        return None
    return committed_version(project, name, revision, tree, project.require_repository().git.object_reader())


def home_at(project: Project, name: str, revision: str) -> Home:
    """Home as `--base` names it."""
    version = version_at(project, name, revision)
    if version is None:
        return Home(name, refs=(revision,))
    return Home(name, (version,), tip=version, refs=(revision,))


def find_home(own: Version) -> Home:
    """`own` stands for home's work tree if it is that tree, so that it is not read twice."""
    project = own.project
    if project.repository is None:
        return Home()
    branch = default_branch(project.repository) or DefaultBranch("", "", "", None)
    refs = [ref for ref in (branch.local, branch.fetched) if ref]
    trees = channel_trees(project, refs)
    objects = project.repository.git.object_reader()
    tips = {
        ref: committed_version(project, _short_name(branch, ref), ref, tree, objects) for ref, tree in trees.items()
    }
    tree = _home_tree(own, branch, tips)
    local_versions = [version for version in (tree, tips.get(branch.local)) if version]
    versions = local_versions
    if branch.fetched in tips and trees[branch.fetched] != trees.get(branch.local):
        versions = _with_fetched(project, branch, tips[branch.fetched], local_versions)
    name = branch.name
    if tree:
        name = tree.name
    return Home(name, tuple(versions), tree, tips.get(branch.local), tuple(refs))


def _short_name(branch: DefaultBranch, ref: str) -> str:
    if ref == branch.local:
        return branch.name
    return ref.removeprefix(REMOTE_BRANCHES)


def _with_fetched(project: Project, branch: DefaultBranch, fetched: Version, local: list[Version]) -> list[Version]:
    git = project.require_repository().git
    if not branch.local:
        return [*local, fetched]
    if git.is_ancestor(branch.local, branch.fetched):
        return [fetched, *local]
    if git.is_ancestor(branch.fetched, branch.local):  # It holds nothing that the local branch has not seen.
        return local
    return [*local, fetched]


def _home_tree(own: Version, branch: DefaultBranch, tips: Mapping[str, Version]) -> Version | None:
    project = own.project
    here = this_tree(project)
    tree = tree_at(project, branch.top)
    if branch.local and here.branch == branch.name:
        tree = here
    main_tree = main_work_tree(project)
    if main_tree and main_tree != tree and _keeps_ignored_channel(project, main_tree, tips):
        tree = main_tree
    if tree is None:
        return None
    if tree.top == here.top and not own.revision:
        return own
    return on_disk(project, tree)


def _keeps_ignored_channel(project: Project, tree: Tree, tips: Mapping[str, Version]) -> bool:
    """Branches say nothing about a channel that git ignores, so the main work tree is then its home."""
    if any(tip.has_feedback_file() for tip in tips.values()):
        return False
    version = on_disk(project, tree)
    if not version.has_feedback_file():
        return False
    git_path = version.project.git_path(f"{version.channel.folder}/{FEEDBACK}")
    return git_path is None or version.project.require_repository().git.is_ignored(git_path)
