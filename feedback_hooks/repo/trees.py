"""The work trees of a clone, their names, and which of them is home."""

from pathlib import Path
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import listed, nearest, quoted
from feedback_hooks.repo import inputs
from feedback_hooks.repo.repository import DETACHED, Repository, repository_at
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.settings import read_settings

BRANCHES = "refs/heads/"
REMOTE_BRANCHES = "refs/remotes/"
_ORIGIN = f"{REMOTE_BRANCHES}origin/"
_USUAL_DEFAULT_BRANCHES = ("main", "master")
# A CI job checks out a bare commit, and names its branch in one of these.
_CI_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH")


class Tree(NamedTuple):
    """A work tree. `branch` is empty if none is checked out or being rebased."""

    top: Path
    branch: str

    @property
    def name(self) -> str:
        return self.branch or self.top.name

    @property
    def names(self) -> tuple[str, ...]:
        """All that it answers to."""
        return tuple(dict.fromkeys([self.name, self.top.name]))


class DefaultBranch(NamedTuple):
    """`local` and `fetched` are the full names of its refs, or empty. `top` is where it is checked out."""

    name: str
    local: str
    fetched: str
    top: Path | None


class _Ref(NamedTuple):
    target: str
    upstream: str
    work_tree: str


def this_tree(project: Project) -> Tree:
    if project.repository is None:
        return Tree(project.root, "")
    tree = _tree_of(project.repository)
    for variable in _CI_BRANCH_VARIABLES:
        tree = tree._replace(branch=tree.branch or inputs.variable(variable) or "")
    return tree


def all_trees(project: Project) -> list[Tree]:
    """Every work tree that is still on disk, the main one first. Hooks do not ask, since it could not be replayed."""
    here = this_tree(project)
    if project.repository is None:
        return [here]
    trees: list[Tree] = []
    for line in project.repository.git.text("worktree", "list", "--porcelain").splitlines():
        if not line.startswith("worktree "):
            if line == "bare":
                trees = []
            continue
        repository = _sibling_at(project, Path(line.removeprefix("worktree ")))
        if repository and repository.top == here.top:
            trees.append(here)
        elif repository:
            trees.append(_tree_of(repository))
    if here not in trees:  # Git misplaces the main work tree when its git folder is kept apart.
        trees.insert(0, here)
    return trees


def tree_named(project: Project, name: str) -> Tree:
    """The tree that has this branch checked out, or else the one in the folder of this name."""
    trees = all_trees(project)
    matches = [tree for tree in trees if tree.branch == name] or [tree for tree in trees if name in tree.names]
    if matches:
        return matches[0]
    names = [tree.name for tree in trees]
    hint = f"Name a work tree by its branch or its folder: {listed(names)}."
    meant = nearest(name, names)
    if meant:
        hint = f"Did you mean {meant}? {hint}"
    raise InvalidInputError(error("unknown-tree", f"there is no work tree called {quoted(name)}", hint))


def project_in(project: Project, tree: Tree) -> Project:
    """The same project in another work tree, under that tree's own root and settings."""
    if project.repository is None or tree.top == project.repository.top:
        return project
    root = tree.top / project.git_prefix
    repository = repository_at(tree.top)
    try:
        return Project(root, read_settings(root), repository)
    except InvalidInputError:  # Its own commands report that. It must not stop ours.
        return Project(root, project.settings, repository)


def tree_at(project: Project, top: Path | None) -> Tree | None:
    """The work tree of this clone whose top is `top`, if it is still there."""
    repository = top and _sibling_at(project, top)
    if not repository:
        return None
    return _tree_of(repository)


def main_work_tree(project: Project) -> Tree | None:
    if project.repository is None:
        return None
    if project.repository.git_dir == project.repository.common_dir:
        return this_tree(project)
    return tree_at(project, project.repository.common_dir.parent)


def default_branch(repository: Repository) -> DefaultBranch | None:
    """The branch that origin/HEAD names, else main, else master."""
    origin_head = f"{_ORIGIN}HEAD"
    names: tuple[str, ...] = _USUAL_DEFAULT_BRANCHES
    refs = _refs(repository, [origin_head, *_refs_of(names)])
    if origin_head in refs and refs[origin_head].target.startswith(_ORIGIN):
        names = (refs[origin_head].target.removeprefix(_ORIGIN),)
        if names[0] not in _USUAL_DEFAULT_BRANCHES:
            refs = _refs(repository, _refs_of(names))
    for name in names:
        local, fetched = _refs_of((name,))
        if local in refs:
            return _checked_out_branch(name, refs[local], has_origin=fetched in refs)
        if fetched in refs:
            return DefaultBranch(name, "", fetched, None)
    return None


def _checked_out_branch(name: str, ref: _Ref, has_origin: bool) -> DefaultBranch:
    fetched = ""
    if has_origin:
        fetched = _ORIGIN + name
    elif ref.upstream.startswith(REMOTE_BRANCHES):
        fetched = ref.upstream
    top = None
    if ref.work_tree:
        top = Path(ref.work_tree)
    return DefaultBranch(name, BRANCHES + name, fetched, top)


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


def _sibling_at(project: Project, top: Path) -> Repository | None:
    repository = repository_at(inputs.real_path(top))
    if repository and project.repository and repository.common_dir == project.repository.common_dir:
        return repository
    return None


def _tree_of(repository: Repository) -> Tree:
    branch = repository.branch()
    if branch == DETACHED:
        return Tree(repository.top, "")
    return Tree(repository.top, branch)
