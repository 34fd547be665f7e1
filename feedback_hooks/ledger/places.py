"""The places that can hold feedback: work trees, home, branches and the ledger. A run finds each of them once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from feedback_hooks.channel.files import FEEDBACK, Channel
from feedback_hooks.channel.identifiers import feedback_number
from feedback_hooks.channel.links import Link, Links
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.textfile import EVENT_BYTES, TextFile
from feedback_hooks.ledger.events import is_event_name, threads_folder
from feedback_hooks.ledger.feedback import HOME, HOME_FILES, LEDGER
from feedback_hooks.ledger.receipts import Receipts
from feedback_hooks.ledger.store import Store
from feedback_hooks.repo import inputs
from feedback_hooks.repo.base import Base
from feedback_hooks.repo.repository import BRANCHES, find_repository
from feedback_hooks.repo.roles import Role, author_name, current_role
from feedback_hooks.repo.root import Project, StrPath, find_root, open_project
from feedback_hooks.repo.sources import Source, StoredFolder
from feedback_hooks.repo.trees import (
    REMOTE_BRANCHES,
    Address,
    DefaultBranch,
    Tree,
    all_trees,
    branch_name,
    default_branch,
    main_work_tree,
    named_by_refs,
    project_in,
    this_tree,
    tree_at,
    tree_named,
)

# What a file that is too large, or not ours to read, raises. The commands of its own tree report it.
UNREADABLE = (InvalidInputError, OSError)
_SQUASHES = "squashes"


class Place:
    """One version of the channel. `revision` is the commit that it is read from, or empty for a work tree."""

    def __init__(self, id: str, name: str, channel: Channel, revision: str = "") -> None:
        self.id = id
        self.name = name
        self.channel = channel
        self.revision = revision
        self.project = channel.source.project
        self.threads_folder = threads_folder(channel.folder)

    @cached_property
    def links(self) -> Links | None:
        """None if the files cannot be read, or do not exist."""
        try:
            if self.channel.is_in_use:
                _ = self.channel.links.current
                return self.channel.links
        except UNREADABLE:
            pass
        return None

    @property
    def current_links(self) -> tuple[Link, ...]:
        if self.links is None:
            return ()
        return self.links.current

    def link(self, key: str, entry_id: str | None) -> Link | None:
        """The entry with this key, archived or not."""
        if self.links is None:
            return None
        return self.links.by_key(key, entry_id)

    def link_with_id(self, entry_id: str) -> Link | None:
        if not (self.links and entry_id):
            return None
        return self.links.by_feedback_number(feedback_number(entry_id))

    @property
    def has_feedback_file(self) -> bool:
        try:
            return self.channel.file(FEEDBACK).exists
        except UNREADABLE:
            return True

    @cached_property
    def thread_keys(self) -> frozenset[str]:
        try:
            if type(self.channel.source) is Source:
                return frozenset(inputs.list_growing_folder(self.project.absolute(self.threads_folder)))
            return frozenset(self.channel.source.names_in(self.threads_folder))
        except OSError:
            return frozenset()

    @cached_property
    def thread_versions(self) -> frozenset[str]:
        """For a commit, `KEY.ID` for each thread, where ID is that of the thread's folder in git."""
        source = self.channel.source
        if not isinstance(source, StoredFolder):
            return frozenset()
        return frozenset(map(".".join, source.object_ids_in(self.threads_folder).items()))

    def event_paths(self, key: str) -> list[str]:
        if key not in self.thread_keys:
            return []
        folder = f"{self.threads_folder}/{key}"
        try:
            return [f"{folder}/{name}" for name in self.channel.source.names_in(folder) if is_event_name(name)]
        except OSError:
            return []

    def reader_of(self, path: str) -> Callable[[], TextFile]:
        return partial(self.channel.source.text_file, path, EVENT_BYTES)


class Home(NamedTuple):
    """The default branch. `commits` are its local and fetched tips, the newer first, and `files` is its work tree.

    With a channel that git ignores, `files` is the main work tree, which then stands for the commits too.
    """

    branch: str = ""
    refs: tuple[str, ...] = ()
    commits: tuple[Place, ...] = ()
    local_tip: Place | None = None
    files: Place | None = None


class Scope(IntEnum):
    """How far to look. Each takes in those before it."""

    OWN_FILES = 0  # This tree's files, and what the ledger has on its typed entries.
    THIS_TREE = 1  # Home, and all of the ledger: everything that counts in this tree.
    WORK_TREES = 2
    LOCAL_BRANCHES = 3
    FETCHED_BRANCHES = 4


class Places:
    """Each part is read when it is first needed.

    `channel` stands for this tree's files, if they are staged, planned or those of `revision`. Under `base`, home is
    that revision, and the ledger plays no part. With `needs_head`, git is asked for HEAD's channel along with home's.
    """

    def __init__(
        self,
        project: Project,
        scope: Scope = Scope.THIS_TREE,
        channel: Channel | None = None,
        revision: str = "",
        base: Base | None = None,
        uses_ledger: bool = True,
        needs_head: bool = True,
    ) -> None:
        self.project = project
        self.scope = scope
        self.base = base
        self._needs_head = needs_head
        self.store = Store(project, is_used=uses_ledger and base is None)
        self.receipts = Receipts(self.store)
        self._this_tree = this_tree(project)
        if base and not self._this_tree.branch:
            self._this_tree = named_by_refs(self._this_tree)
        place = self._this_tree.place
        if revision:
            place = f"commit {revision}"
        self.own = Place(place, self._this_tree.name, channel or Channel(Source(project)), revision)
        # Versions that the guard compares, and the version from which each of some places descends.
        self.compared: list[Place] = []
        self.ancestors: dict[str, Place | None] = {}
        self._trees_of_places: dict[str, Tree] = {}
        self._on_disk = {self.own.id: self.own}
        self._commits: dict[str, Place | None] = {}

    # Trees

    @cached_property
    def here(self) -> Tree:
        if self.scope >= Scope.WORK_TREES:
            return self.work_trees[0]
        return self._known_to_ledger(self._this_tree)._replace(place=self.own.id)

    @cached_property
    def work_trees(self) -> list[Tree]:
        """Every one, starting with this one."""
        trees = sorted(all_trees(self.project), key=lambda tree: tree.place != self._this_tree.place)
        trees = [self._known_to_ledger(tree) for tree in trees]
        trees = [tree._replace(has_had_agent=bool(self.receipts.runs_in(tree))) for tree in trees]
        return [trees[0]._replace(place=self.own.id), *trees[1:]]

    def _known_to_ledger(self, tree: Tree) -> Tree:
        if self.store.folder is None:
            return tree._replace(id="", first_seen="")
        return tree._replace(ids_in_clone=self.store.tree_ids | {tree.id} - {""})

    def work_tree_at(self, address: Address) -> Tree | None:
        if self.here.is_at(address):
            return self.here
        return next((tree for tree in self.work_trees if tree.is_at(address)), None)

    def tree_called(self, name: str) -> Tree:
        """A work tree by its branch, folder or path, or else a branch that has none."""
        if not any(name in tree.names for tree in self.work_trees):
            for branch in self.trees[len(self.work_trees) :]:
                if name in branch.names:
                    return self.work_tree_at(branch.address) or branch
        return tree_named(self.work_trees, name)

    def name_of(self, address: Address) -> str:
        """What to call the tree that an event names. One that has gone is not to be taken for its namesake."""
        if address.id not in self.here.ids_in_clone:
            return address.name
        tree = self.work_tree_at(address)
        if tree:
            return tree.name
        if any(address.name == other.name for other in self.work_trees):
            return f"{address.name} (removed)"
        return address.name

    def is_local(self, holders: Iterable[str]) -> bool:
        """Whether any of these places is more than a fetched branch."""
        fetched = {place.id for place in self._branch_places.values() if place.revision.startswith(REMOTE_BRANCHES)}
        return not fetched.issuperset(holders)

    @cached_property
    def author(self) -> str:
        return author_name(self.project)

    @cached_property
    def head_commit(self) -> str | None:
        return self.project.repository and self.project.repository.git.commit_id("HEAD")

    @cached_property
    def has_uncommitted_work(self) -> bool:
        """In tracked files outside the channel, in a tree whose work has yet to go home."""
        if not self.head_commit or self.is_on_default_branch:
            return False
        channel = self.project.git_path(self.project.settings.channel_dir)
        outside = [f":(exclude,literal){channel}"] if channel else []
        return not self.project.require_repository().git.succeeds("diff", "--quiet", "HEAD", "--", *outside)

    def tree_of(self, place: Place) -> Tree:
        """The work tree whose files `place` is; for a commit, this one."""
        if place is self.own or place.revision:
            return self.here
        if place.id not in self._trees_of_places:
            tree = tree_at(self.project, Path(place.id)) or Tree(place.name)
            self._trees_of_places[place.id] = self._known_to_ledger(tree)
        return self._trees_of_places[place.id]

    def is_files_of(self, place: Place, address: Address) -> bool:
        return not place.revision and self.tree_of(place).is_at(address)

    def give_identities(self, trees: Iterable[Tree]) -> None:
        if self.store.give_identities(trees):
            self._this_tree = this_tree(self.project)
            self._trees_of_places.clear()
            for name in ("here", "work_trees", "trees"):
                self.__dict__.pop(name, None)

    @cached_property
    def trees(self) -> list[Tree]:
        """The work trees, and then the branches that have none."""
        checked_out = {tree.branch for tree in self.work_trees}
        branches = []
        for ref in self._branch_refs:
            name = ref.removeprefix(BRANCHES).removeprefix(REMOTE_BRANCHES)
            branch = branch_name(ref)
            tree = self._known_to_ledger(Tree(name, branch, place=ref))
            if ref in self._branch_places:
                branches.append(tree._replace(place=self._branch_places[ref].id))
            elif branch != "HEAD" and branch not in checked_out:
                branches.append(tree)
        return [*self.work_trees, *branches]

    @cached_property
    def _branch_refs(self) -> list[str]:
        if self.project.repository is None:
            return []
        return self.project.repository.git.ref_names(BRANCHES, REMOTE_BRANCHES)

    # Versions of the channel

    @cached_property
    def all(self) -> list[Place]:
        """Every place in scope but the ledger, the nearest first."""
        if self.compared:
            return [*self.compared, *self.home.commits]
        places = [self.own, *self.home.commits, self.home.files]
        if self.scope >= Scope.WORK_TREES:
            places += map(self.files_of, self.work_trees)
        places += self._branch_places.values()
        return list({place.id: place for place in places if place}.values())

    def compare(self, versions: Sequence[Place], ancestors: Mapping[Any, Place]) -> None:
        """Take these versions in place of this tree's files. The last descends from the first."""
        for position, version in enumerate(versions):
            version.id = f"version {position}"
        self.compared = list(versions)
        self.ancestors = {version.id: ancestors.get(version) for version in versions}

    def label_of_edit(self, place: str) -> str:
        """What to call a wording that no `amend` has vouched for."""
        if place == LEDGER:
            return "It used to read"
        if place == HOME:
            return f"A commit on {self.home.branch} has reworded it to"
        if place == HOME_FILES and self.home.files is not self.own:
            return f"An edit in {self.home.branch}, which is not committed, has reworded it to"
        return "An edit in this tree, which may not be committed, has reworded it to"

    @property
    def is_on_default_branch(self) -> bool:
        if inputs.variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME") or inputs.variable("GITHUB_HEAD_REF"):
            return False  # A request may come from a fork's own main.
        name = inputs.variable("CI_DEFAULT_BRANCH") or self.default_branch.name
        if self.base and self.default_branch.is_guess:  # A CI job may have checked out nothing but the request.
            name = inputs.variable("CI_DEFAULT_BRANCH") or self.base.name.removeprefix("origin/")
        return bool(name) and self.here.branch == name

    def files_of(self, tree: Tree) -> Place:
        if tree.place not in self._on_disk:
            project = project_in(self.project, tree)
            self._on_disk[tree.place] = Place(tree.place, tree.name, Channel(Source(project)))
            if self.scope >= Scope.WORK_TREES and self.store.folder:
                self.store.also_read_from(project)
        return self._on_disk[tree.place]

    @cached_property
    def _branch_places(self) -> dict[str, Place]:
        """By ref, those that home has not merged and no work tree has checked out. Equal channels are one place."""
        if self.scope < Scope.LOCAL_BRANCHES:
            return {}
        prefixes: tuple[str, ...] = (BRANCHES,)
        if self.scope is Scope.FETCHED_BRANCHES:
            prefixes += (REMOTE_BRANCHES,)
        seen = {*self.home.refs, *(BRANCHES + tree.branch for tree in self.work_trees)}
        refs = [ref for ref in self._branch_refs if ref.startswith(prefixes) and ref not in seen]
        places = {ref: place for ref, place in self.at_each(refs).items() if place not in self.home.commits}
        return {ref: place for ref, place in places.items() if ref in self.unmerged_refs}

    @cached_property
    def unmerged_refs(self) -> frozenset[str]:
        """The branches that neither of home's tips has taken in."""
        git = self.project.require_repository().git
        refs = frozenset(self._branch_refs)
        return refs.intersection(
            *(git.ref_names(f"--no-merged={ref}", BRANCHES, REMOTE_BRANCHES) for ref in self.home.refs)
        )

    @cached_property
    def every_branch(self) -> list[Place]:
        """The channel of each local and fetched branch, whatever the scope."""
        return list(dict.fromkeys(self.at_each(self._branch_refs).values()))

    def local_branch(self, name: str) -> Place | None:
        if BRANCHES + name not in self._branch_refs:
            return None
        return self.at(BRANCHES + name)

    def at(self, revision: str) -> Place | None:
        """None if the revision has no channel."""
        return self.at_each([revision]).get(revision)

    def at_each(self, revisions: list[str]) -> dict[str, Place]:
        """It asks git for the id of each channel's folder, which changes only when the channel does."""
        folder = self.project.git_path(self.project.settings.channel_dir)
        if folder is None:
            return {}
        git = self.project.require_repository().git
        unknown = [revision for revision in revisions if revision not in self._commits]
        by_id = {place.id: place for place in self._commits.values() if place}
        names = [f"{revision}:{folder}".removesuffix(".") for revision in unknown]
        for revision, tree_id in zip(unknown, git.object_ids(names), strict=True):
            if tree_id and tree_id not in by_id:
                source = StoredFolder(self.project, self.project.settings.channel_dir, tree_id, git.object_reader())
                name = revision.removeprefix(BRANCHES).removeprefix(REMOTE_BRANCHES)
                by_id[tree_id] = Place(tree_id, name, Channel(source), revision)
            self._commits[revision] = by_id.get(tree_id or "")
        found = {revision: self._commits[revision] for revision in revisions}
        return {revision: place for revision, place in found.items() if place}

    @property
    def head(self) -> Place | None:
        _ = self.home  # One git process answers for both.
        return self.at(self.own.revision or "HEAD")

    def ancestor_of(self, place: Place) -> Place | None:
        """The channel as a place inherited it from home."""
        if place.id not in self.ancestors:
            self.ancestors[place.id] = self._merge_base_of(place)
        return self.ancestors[place.id]

    def _merge_base_of(self, place: Place) -> Place | None:
        if self.base:
            return self.at(self.base.merge_base)
        if place is self.home.files and self.home.local_tip:
            return self.home.local_tip
        refs = [ref for ref in self.home.refs if ref != place.revision]
        if not refs or place.project.repository is None:
            return None
        # Unlike HEAD's id, this one outlasts a commit.
        commit = place.project.repository.git.attempt("merge-base", place.revision or "HEAD", *refs)
        if commit is None:
            return None
        return self.at(commit)

    # Home

    @cached_property
    def home(self) -> Home:
        if self.scope is Scope.OWN_FILES or self.project.repository is None:
            return Home()
        if self.base:
            tip = self.at(self.base.commit)
            return Home(self.base.name, (self.base.commit,), tuple(filter(None, [tip])), tip)
        branch = self.default_branch
        refs = [ref for ref in (branch.local, branch.fetched) if ref]
        tips = self.at_each([*refs, self.own.revision or "HEAD"] if self._needs_head else refs)
        commits = [tips[ref] for ref in self._newer_first(refs, tips) if ref in tips]
        main_tree = self._tree_with_ignored_channel(commits)
        if main_tree:
            return Home(main_tree.name, tuple(refs), (main_tree,), files=main_tree)
        tree = tree_at(self.project, branch.top)
        if branch.top and tree is None:  # For a submodule's main tree, git names its git folder.
            tree = next((other for other in all_trees(self.project) if other.branch == branch.name), None)
        if branch.local and self._this_tree.branch == branch.name:
            tree = self._this_tree
        return Home(branch.name, tuple(refs), tuple(commits), tips.get(branch.local), tree and self.files_of(tree))

    @cached_property
    def default_branch(self) -> DefaultBranch:
        found = self.project.repository and default_branch(self.project.repository)
        return found or DefaultBranch("", "", "", None)

    def home_has_work(self, branch: str, head: str, was_uncommitted: bool) -> bool:
        """Whether home has taken in a branch, which may have gone, or what it had at the commit `head`."""
        git, tips = self.project.require_repository().git, self._tips
        tip = tips.get(BRANCHES + branch)
        if was_uncommitted and tip == head:
            return False
        if tip and BRANCHES + branch not in self.unmerged_refs:
            return True
        heads = [head] if head.isalnum() else []
        if not tip and any(git.is_ancestor(commit, ref) for commit in heads for ref in self.home.refs):
            return True
        pairs = [(tips[ref], commit) for ref in self.home.refs if ref in tips for commit in (tip, *heads) if commit]
        known = self.store.recall(_SQUASHES) or {}
        if not known.keys() >= set(pairs):
            from feedback_hooks.repo.squashes import was_squashed_into

            known = {pair: answer for pair, answer in known.items() if pair[0] in tips.values()}
            known |= {pair: was_squashed_into(git, *pair) for pair in set(pairs) - known.keys()}
            self.store.remember(_SQUASHES, known)
        return any(known[pair] for pair in pairs)

    @cached_property
    def _tips(self) -> dict[str, str]:
        return self.project.require_repository().git.commits_of_refs(BRANCHES, REMOTE_BRANCHES)

    def _newer_first(self, refs: list[str], tips: dict[str, Place]) -> list[str]:
        """The local and the fetched tip, without one that the other has left behind."""
        if len(refs) < 2 or tips.get(refs[0]) is tips.get(refs[1]):
            return refs[:1]
        local, fetched = refs
        git = self.project.require_repository().git
        if git.is_ancestor(local, fetched):
            return [fetched]
        if git.is_ancestor(fetched, local):
            return [local]
        return refs

    def _tree_with_ignored_channel(self, commits: list[Place]) -> Place | None:
        """Branches say nothing about a channel that git ignores, so the main work tree is then its home."""
        if any(commit.has_feedback_file for commit in commits):
            return None
        main_tree = main_work_tree(self.project)
        files = main_tree and self.files_of(main_tree)
        if files and files.has_feedback_file and is_ignored(files.project, FEEDBACK):
            return files
        return None

    @cached_property
    def is_channel_tracked(self) -> bool:
        """Whether git has this tree's channel, or would take it."""
        is_committed = any(commit.revision and commit.has_feedback_file for commit in self.home.commits)
        return is_committed or not is_ignored(self.project, FEEDBACK)


def has_feedback(project: Project) -> bool:
    """Whether anyone uses this package there, in any work tree."""
    if Store(project).exists or inputs.is_dir(project.absolute(project.settings.channel_dir)):
        return True
    others = (project_in(project, tree) for tree in all_trees(project))
    return any(inputs.is_dir(other.absolute(other.settings.channel_dir)) for other in others)


def outer_project(project: Project) -> Project | None:
    """For a submodule or a nested repository, the nearest project around it that has feedback."""
    while project.repository and find_repository(project.repository.top.parent):
        inner, project = project.repository, open_project(find_root(project.repository.top.parent))
        if project.repository and project.repository.common_dir == inner.common_dir:  # It is only a linked tree.
            return None
        if has_feedback(project):
            return project
    return None


def project_with_feedback(root: StrPath | None) -> Project:
    """An agent that has changed into a submodule with no feedback still speaks to the project around it."""
    project = open_project(root)
    if root is None and current_role() is Role.AGENT and not has_feedback(project):
        return outer_project(project) or project
    return project


def is_ignored(project: Project, name: str) -> bool:
    """Whether git leaves out the channel's file of this name, or cannot see it at all."""
    git_path = project.git_path(f"{project.settings.channel_dir}/{name}")
    return git_path is None or project.require_repository().git.is_ignored(git_path)
