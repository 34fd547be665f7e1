"""The work trees of a clone, their names and identities, and the default branch."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import listed, quoted, with_suggestion
from feedback_hooks.repo import inputs
from feedback_hooks.repo.repository import BRANCHES, DETACHED, Repository, branch_of, repository_at
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.settings import read_settings

REMOTE_BRANCHES = "refs/remotes/"
EVERY_TREE = "all"
# In a tree's own git folder, so that it moves with the tree, and goes when the tree does.
IDENTITY_FILE = "feedback-hooks-tree"
_ORIGIN = f"{REMOTE_BRANCHES}origin/"
_ORIGIN_HEAD = f"{_ORIGIN}HEAD"
HOME_SETTING = "feedback-hooks.home"
_USUAL_DEFAULT_BRANCHES = ("main", "master")
# A CI job checks out a bare commit, and names its branch in one of these.
_CI_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH")


class Address(NamedTuple):
    """A tree as an event names it: by its branch or else its folder, and by its identity if it had one."""

    name: str
    id: str = ""


class Tree(NamedTuple):
    """A work tree or, with no `top`, a branch that has none.

    `place` names the version of the channel that is its files. `first_seen` is when it got its identity, `id`.
    `ids_in_clone` has every identity that this clone has given out.
    """

    name: str
    branch: str = ""
    top: Path | None = None
    repository: Repository | None = None
    place: str = ""
    id: str = ""
    first_seen: str = ""
    ids_in_clone: frozenset[str] = frozenset()
    has_had_agent: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        """All that it answers to."""
        names = [self.name, self.branch]
        if self.top:
            names.append(self.top.name)
        return tuple(name for name in dict.fromkeys(names) if name)

    @property
    def address(self) -> Address:
        return Address(self.branch or self.name, self.id)

    def is_at(self, address: Address) -> bool:
        """The identity decides. The branch does for another clone's identity, and any name if there is none."""
        if address.id in self.ids_in_clone:
            return address.id == self.id
        if address.id:
            return address.name == self.branch
        return address.name in self.names


class DefaultBranch(NamedTuple):
    """`local` and `fetched` are the full names of its refs, or empty. `top` is where it is checked out.

    It `is_guess` if it is only what the main tree happens to have checked out.
    """

    name: str
    local: str
    fetched: str
    top: Path | None
    is_guess: bool = False


class _Ref(NamedTuple):
    target: str
    upstream: str
    work_tree: str


def this_tree(project: Project) -> Tree:
    if project.repository is None:
        return Tree(project.root.name, top=project.root, place=str(project.root))
    tree = _tree_of(project.repository)
    for variable in _CI_BRANCH_VARIABLES:
        branch = tree.branch or inputs.variable(variable)
        if branch:
            return tree._replace(name=branch, branch=branch)
    return tree


def named_by_refs(tree: Tree) -> Tree:
    """A detached checkout in CI is of the one branch whose tip it is at, if there is just one."""
    refs = tree.repository.git.ref_names("--points-at=HEAD", BRANCHES, REMOTE_BRANCHES) if tree.repository else []
    names = set(map(branch_name, refs)) - {"HEAD"}
    if len(names) != 1:
        return tree
    (name,) = names
    return tree._replace(name=name, branch=name)


def branch_name(ref: str) -> str:
    """That of a local or a fetched branch, without its remote's."""
    if ref.startswith(REMOTE_BRANCHES):
        return ref.removeprefix(REMOTE_BRANCHES).partition("/")[2]
    return ref.removeprefix(BRANCHES)


def all_trees(project: Project) -> list[Tree]:
    """Every work tree that is still on disk, the main one first. No two have one name."""
    here = this_tree(project)
    if project.repository is None:
        return [here]
    tops = []
    for name in inputs.list_folder(project.repository.common_dir / "worktrees"):
        git_dir = project.repository.common_dir / "worktrees" / name
        link = inputs.first_line(git_dir / "gitdir")
        if link:
            tops.append(Path(os.path.normpath(git_dir / link)).parent)
    found = [main_work_tree(project), *(tree_at(project, top) for top in sorted(tops))]
    by_place = {tree.place: tree for tree in [*found, here] if tree}
    return _with_distinct_names(list(by_place.values()))


def _with_distinct_names(trees: list[Tree]) -> list[Tree]:
    """Trees that share a name go by as much of their paths as tells them apart."""
    for depth in range(2, max(len(Path(tree.place).parts) for tree in trees) + 1):
        uses = Counter(tree.name for tree in trees)
        for index, tree in enumerate(trees):
            if uses[tree.name] > 1:
                trees[index] = tree._replace(name=Path(*Path(tree.place).parts[-depth:]).as_posix())
    return trees


def tree_named(trees: list[Tree], name: str) -> Tree:
    """The tree that has this branch checked out, or else the one with this name, folder or path."""
    matches = [tree for tree in trees if name in (tree.name, tree.branch)]
    matches = matches or [tree for tree in trees if name in tree.names]
    if name and not matches:
        matches = [tree for tree in trees if tree.top == Path(os.path.realpath(name))]
    if len(matches) == 1:
        return matches[0]
    if matches:
        hint = f"Say which: {listed(tree.name for tree in matches)}."
        raise InvalidInputError(error("unknown-tree", f"several work trees are called {quoted(name)}", hint))
    names = [tree.name for tree in trees if tree.top]
    hint = with_suggestion(f"Name a work tree by its branch, folder or path: {listed(names)}.", name, names)
    raise InvalidInputError(error("unknown-tree", f"there is no work tree called {quoted(name)}", hint))


def project_in(project: Project, tree: Tree) -> Project:
    """The same project in another work tree, under that tree's own root and settings."""
    if project.repository is None or tree.top is None or tree.top == project.repository.top:
        return project
    root = tree.top / project.git_prefix
    try:
        return Project(root, read_settings(root), tree.repository)
    except InvalidInputError:  # Its own commands report that. It must not stop ours.
        return Project(root, project.settings, tree.repository)


def tree_at(project: Project, top: Path | None) -> Tree | None:
    """The work tree of this clone whose top is `top`, if it is still there."""
    repository = top and repository_at(inputs.real_path(top))
    if repository and project.repository and repository.common_dir == project.repository.common_dir:
        return _tree_of(repository)
    return None


def main_work_tree(project: Project) -> Tree | None:
    """None in a bare clone."""
    repository = project.repository
    if repository is None:
        return None
    if repository.git_dir == repository.common_dir:
        return this_tree(project)
    top = repository.common_dir.parent
    if repository.common_dir.name != ".git":  # A submodule's git folder is kept apart, and its config names the tree.
        top = repository.common_dir / (repository.git.config("core.worktree") or "..")
    tree = tree_at(project, top)
    if tree and tree.repository and tree.repository.git_dir == repository.common_dir:
        return tree
    return None


def default_branch(repository: Repository) -> DefaultBranch | None:
    """Home: the branch that git's config names, else origin/HEAD's, else main or master, else the main tree's."""
    refs = _refs(repository, [_ORIGIN_HEAD, *_refs_of(_USUAL_DEFAULT_BRANCHES)])
    for name in _likely_homes(repository, refs):
        found = _branch_called(repository, name, refs)
        if found:
            return found
    last_resort = _branch_called(repository, branch_of(repository.common_dir, repository.git), refs)
    return last_resort and last_resort._replace(is_guess=True)


def _likely_homes(repository: Repository, refs: dict[str, _Ref]) -> Iterator[str]:
    git = repository.git
    # Few clones have the setting, and looking in the file spares every hook a process.
    if b"home" in (inputs.read_bytes(repository.common_dir / "config") or b"").lower():
        yield git.config(HOME_SETTING) or ""
    target = refs.get(_ORIGIN_HEAD, _Ref("", "", "")).target
    if target.startswith(_ORIGIN):
        # Git never updates origin/HEAD, so it may name a branch that has been renamed, or left behind.
        for name in _USUAL_DEFAULT_BRANCHES:
            local, fetched = _refs_of((name,))
            is_renamed_here = local in refs and refs[local].upstream == target
            is_other = fetched in refs and fetched != target
            if is_renamed_here or (
                is_other and git.is_ancestor(target, fetched) and not git.is_ancestor(fetched, target)
            ):
                yield name
        yield target.removeprefix(_ORIGIN)
    yield from _USUAL_DEFAULT_BRANCHES


def _branch_called(repository: Repository, name: str, refs: dict[str, _Ref]) -> DefaultBranch | None:
    local, fetched = _refs_of((name,))
    if name not in _USUAL_DEFAULT_BRANCHES:
        refs = _refs(repository, [local, fetched])
    if fetched not in refs:
        fetched = ""
    if local not in refs and fetched:
        return DefaultBranch(name, "", fetched, None)
    if local not in refs:
        return None
    _, upstream, work_tree = refs[local]
    if upstream.startswith(REMOTE_BRANCHES) and (not fetched or upstream.endswith(f"/{name}")):
        fetched = upstream
    top = None
    if work_tree:
        top = Path(work_tree)
    return DefaultBranch(name, local, fetched, top)


def _refs_of(names: tuple[str, ...]) -> list[str]:
    return [prefix + name for name in names for prefix in (BRANCHES, _ORIGIN)]


def _refs(repository: Repository, names: list[str]) -> dict[str, _Ref]:
    """It asks for no commit's id, so the answer outlasts a commit."""
    answer = repository.git.attempt("for-each-ref", "--format=%(refname) %(symref) %(upstream) %(worktreepath)", *names)
    refs = {}
    for line in (answer or "").split("\n"):
        name, *details = line.split(" ", 3)
        if name in names:
            refs[name] = _Ref(*details)
    return refs


def _tree_of(repository: Repository) -> Tree:
    branch = repository.branch()
    if branch == DETACHED:
        branch = ""
    tree_id, _, first_seen = (inputs.first_line(repository.git_dir / IDENTITY_FILE) or "").partition(" ")
    if not (tree_id.isalnum() and first_seen):
        tree_id = first_seen = ""
    top = repository.top
    return Tree(branch or top.name, branch, top, repository, str(top), tree_id, first_seen)
