"""Finding the git repository around a folder, and the state that it is in."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import Git, literal

DETACHED = "HEAD"
BRANCHES = "refs/heads/"
# What the HEAD file says when refs are not kept as files, as in the reftable format.
_NOT_A_BRANCH = "refs/heads/.invalid"
_MERGED_COMMIT = "GITHEAD_"
_REBASE_FOLDERS = ("rebase-merge", "rebase-apply")
# REBASE_HEAD is not among these, since it outlives its rebase.
_OPERATION_FILES = (*_REBASE_FOLDERS, "sequencer", "BISECT_LOG")
_OPERATION_REFS = ("CHERRY_PICK_HEAD", "REVERT_HEAD", "MERGE_AUTOSTASH")
# These are refs, so they are files only in the files format. MERGE_HEAD and FETCH_HEAD are always files.
_ROOT_REFS = (*_OPERATION_REFS, "AUTO_MERGE")


class Repository(NamedTuple):
    """`top` is a work tree, `git_dir` is its own git folder, and `common_dir` is the one that all work trees share."""

    top: Path
    git_dir: Path
    common_dir: Path

    @property
    def git(self) -> Git:
        locations = {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.top, "GIT_COMMON_DIR": self.common_dir}
        if not self._is_current():
            # In a hook, git's variables describe the commit that is being made in another work tree.
            locations["GIT_INDEX_FILE"] = self.git_dir / "index"
            locations["GIT_OBJECT_DIRECTORY"] = self.common_dir / "objects"
        return Git(self.top, tuple((name, str(path)) for name, path in locations.items()))

    def _is_current(self) -> bool:
        """Whether this is the work tree that a plain `git` would work on."""
        try:
            current = inputs.once("repository", lambda: find_repository(inputs.current_folder()))
        except FileNotFoundError:  # The current folder has been removed.
            return False
        return current is None or current.git_dir == self.git_dir

    def file(self, name: str) -> Path:
        return self.git_dir / name

    def has(self, name: str) -> bool:
        """Whether git holds the state that is called `name`, such as MERGE_HEAD, as a file or as a ref."""
        if name in _ROOT_REFS and not self._keeps_refs_as_files():
            return self._has_any_ref([name])
        return inputs.exists(self.file(name))

    def commits_being_merged(self) -> list[str]:
        """Git writes MERGE_HEAD only if a merge stops. While it commits one by itself, only variables name them."""
        merge_head = inputs.read_bytes(self.file("MERGE_HEAD"))
        if merge_head:
            return merge_head.decode(errors="replace").split()
        return [name.removeprefix(_MERGED_COMMIT).lower() for name in inputs.variable_names(_MERGED_COMMIT)]

    def squashed_commit(self) -> str | None:
        """The tip that `git merge --squash` has taken in, until that is committed."""
        found = re.search(rb"(?m)^commit ([0-9a-f]{40,64})$", inputs.read_bytes(self.file("SQUASH_MSG")) or b"")
        return found[1].decode() if found else None

    def tips_being_joined(self) -> list[str]:
        """Those of the merge or the squash that is under way."""
        return self.commits_being_merged() or list(filter(None, [self.squashed_commit()]))

    def commit_being_picked(self) -> str | None:
        """That of the cherry-pick, or of the step of a rebase, that is under way."""
        picked = None
        if self.has("CHERRY_PICK_HEAD") or not self._keeps_refs_as_files():
            picked = self.git.commit_id("CHERRY_PICK_HEAD")
        if picked is None and self.is_rebasing():
            return self.git.commit_id("REBASE_HEAD")
        return picked

    def is_rebasing(self) -> bool:
        return any(self.has(name) for name in _REBASE_FOLDERS)

    def is_mid_operation(self) -> bool:
        """Whether a rebase, cherry-pick, revert or bisect is under way, or a merge has put edits aside."""
        if any(self.has(name) for name in _OPERATION_FILES):
            return True
        if self._keeps_refs_as_files():
            return any(self.has(name) for name in _OPERATION_REFS)
        return self._has_any_ref(list(_OPERATION_REFS))

    def left_out_files(self, git_paths: list[str]) -> dict[str, str]:
        """The blob of each of these tracked files that a sparse checkout keeps off the disk."""
        if not self.has("info/sparse-checkout"):
            return {}
        absent = [literal(path) for path in git_paths if not inputs.exists(self.top / path)]
        return {entry.path: entry.blob for entry in self.git.index_entries(absent) if entry.tag in ("S", "s")}

    def branch(self) -> str:
        """The branch that is checked out or being rebased; else DETACHED."""
        return branch_of(self.git_dir, self.git)

    def _keeps_refs_as_files(self) -> bool:
        return _keeps_refs_as_files(self.git_dir)

    def _has_any_ref(self, names: list[str]) -> bool:
        return bool(self.git.ref_names("--include-root-refs", *names))


def branch_of(git_dir: Path, git: Git) -> str:
    """The branch of the work tree whose own git folder is `git_dir`. `git` may be that of any of its siblings."""
    ref = inputs.symbolic_ref(git_dir / "HEAD")
    if not _keeps_refs_as_files(git_dir):
        ref = git.symbolic_ref(_name_of_head(git_dir))
    for folder in _REBASE_FOLDERS:
        ref = ref or inputs.first_line(git_dir / folder / "head-name")
    if ref and ref.startswith(BRANCHES):
        return ref.removeprefix(BRANCHES)
    return DETACHED


def _keeps_refs_as_files(git_dir: Path) -> bool:
    if inputs.variable("GIT_REFERENCE_BACKEND"):
        return False
    return inputs.symbolic_ref(git_dir / "HEAD") != _NOT_A_BRANCH


def _name_of_head(git_dir: Path) -> str:
    """What every work tree calls this one's HEAD."""
    if inputs.exists(git_dir / "commondir"):
        return f"worktrees/{git_dir.name}/HEAD"
    return "main-worktree/HEAD"


def find_repository(start: Path) -> Repository | None:
    """The repository whose work tree holds `start`, a path without symlinks."""
    named = _named_by_environment()
    ceilings = _ceilings()
    for folder in (start, *start.parents):
        if named and named.top == folder:
            return named
        if folder != start and folder in ceilings and not named:
            return None
        found = repository_at(folder)
        if found or inputs.is_file(folder / ".git"):  # Git looks no further than a link, even a broken one.
            return found
    return None


def repository_at(folder: Path) -> Repository | None:
    """The repository that `folder`'s own `.git` stands for, if git would accept it."""
    git_dir = folder / ".git"
    if inputs.is_file(git_dir):
        link = inputs.first_line(git_dir) or ""
        git_dir = folder / link.removeprefix("gitdir: ")
    return _repository(folder, git_dir)


def _repository(top: Path, git_dir: Path, common_dir: Path | None = None) -> Repository | None:
    """None unless `git_dir` has what git requires of one. An empty `.git` folder does not."""
    head = git_dir / "HEAD"
    if not (inputs.is_file(head) or inputs.symbolic_ref(head)):
        return None
    git_dir = inputs.real_path(git_dir)
    if common_dir is None:
        common_dir = _common_dir_of(git_dir)
    has_objects = inputs.is_dir(common_dir / "objects") or inputs.variable("GIT_OBJECT_DIRECTORY")
    if not (has_objects and inputs.exists(common_dir / "refs")):
        return None
    return Repository(top, git_dir, common_dir)


def _common_dir_of(git_dir: Path) -> Path:
    link = inputs.first_line(git_dir / "commondir")
    if link is None:
        return git_dir
    return inputs.real_path(git_dir / link)


def _ceilings() -> list[Path]:
    """The folders into which git does not go up as it looks for a repository."""
    entries = (inputs.variable("GIT_CEILING_DIRECTORIES") or "").split(os.pathsep)
    return [inputs.real_path(entry) for entry in entries if Path(entry).is_absolute()]


def _named_by_environment() -> Repository | None:
    """The repository that git's variables name, unless a `.git` leads to it anyway, as in a linked tree's hooks."""
    git_dir = _path_in("GIT_DIR")
    if git_dir is None:
        return None
    top = _path_in("GIT_WORK_TREE")
    if top is None:
        here = inputs.current_folder()
        for folder in (here, *here.parents):
            found = repository_at(folder)
            if found and found.git_dir == git_dir:
                return None
        answer = Git(here).attempt("rev-parse", "--show-toplevel")  # The config may name it.
        if not answer:
            return None
        top = inputs.real_path(answer)
    return _repository(top, git_dir, _path_in("GIT_COMMON_DIR"))


def _path_in(variable: str) -> Path | None:
    value = inputs.variable(variable)
    if not value:
        return None
    return inputs.real_path(value)
