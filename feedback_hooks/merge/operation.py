"""The merge, rebase, cherry-pick, revert or stash pop that git has stopped in, and what `fix` cannot settle in it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from feedback_hooks.channel.lines import LineForm, classify
from feedback_hooks.formats.diagnostics import Diagnostic, error, errors_in, warning
from feedback_hooks.formats.markdown import read_outline
from feedback_hooks.formats.textfile import TextFile, decode
from feedback_hooks.formats.wording import quoted
from feedback_hooks.merge.identity import ANY_ID, Move
from feedback_hooks.merge.line_merge import Resolutions, resolutions
from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import Git
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import GitSource, committed, literal_pathspecs
from feedback_hooks.repo.trees import default_branch

# The bytes of each file, by path. None stands for a file that does not exist.
Contents = dict[str, bytes | None]
# The blob at each index stage of each unmerged file.
Stages = dict[str, dict[int, str]]

_BASE_STAGE, _OURS_STAGE, _THEIRS_STAGE = 1, 2, 3
_MOST_COMMITS_TO_PREVIEW = 500
_COMMIT_IN_TODO = re.compile(r"(?m)^[a-z]+ ([0-9a-f]{7,})\b")


class Operation(NamedTuple):
    """`tracked` are the files that any version has. `unmerged` are those of them that git could not merge."""

    project: Project
    base: Contents
    ours: Contents
    theirs: Contents
    tracked: list[str]
    unmerged: list[str]
    is_rebase: bool

    @property
    def git(self) -> Git:
        return self.project.require_repository().git

    def ours_is_established(self) -> bool:
        """Whether HEAD is the side that others already have."""
        if not self.git.is_commit("MERGE_HEAD"):
            return True
        return self._publication("HEAD") >= self._publication("MERGE_HEAD")

    def _publication(self, revision: str) -> tuple[bool, bool]:
        """Whether its last change to the channel has been pushed, and whether that is on the default branch."""
        pathspecs = literal_pathspecs(self.project, list(self.ours))
        last_change = self.git.history("rev-list", "-1", revision, "--", *pathspecs) or revision
        refs = self.git.ref_names("--contains", last_change)
        is_pushed = any(ref.startswith("refs/remotes/") for ref in refs)
        home = default_branch(self.project.require_repository())
        return is_pushed, home is not None and (home.local in refs or home.fetched in refs)

    def lines_still_to_be_added(self) -> list[str]:
        """The lines that the remaining commits of a rebase add to the channel."""
        todo = _text_in_git_folder(self.project, "rebase-merge/git-rebase-todo")
        commits = _COMMIT_IN_TODO.findall(todo)[:_MOST_COMMITS_TO_PREVIEW]
        if not commits:
            return []
        options = ("--no-walk", "--patch", "--format=", "--unified=0", "--no-color", "--no-ext-diff")
        patch = self.git.attempt("log", *options, *commits, "--", *literal_pathspecs(self.project, list(self.ours)))
        return [line.removeprefix("+") for line in (patch or "").split("\n") if line.startswith("+")]

    def has_new_markers(self, file: TextFile) -> bool:
        """Whether `file` has more conflict markers than either side had."""
        sides = [TextFile(file.path, side[file.path]) for side in (self.ours, self.theirs)]
        return all(file.text.count("<<<<<<<") > side.text.count("<<<<<<<") for side in sides)

    def is_as_git_left_it(self, file: TextFile) -> bool:
        """Whether nobody has edited the file since git stopped."""
        on_disk = resolutions(file.text)
        return on_disk == self.gits_own_merge(file.path) or on_disk == self._recorded_merge(file.path)

    def gits_own_merge(self, path: str) -> Resolutions:
        base, ours, theirs = (TextFile(path, side[path]) for side in (self.base, self.ours, self.theirs))
        if not (ours.exists and theirs.exists):  # Git leaves the one that exists.
            return resolutions(ours.text or theirs.text)
        return resolutions(self.git.merge_texts(base.text, ours.text, theirs.text))

    def _recorded_merge(self, path: str) -> Resolutions | None:
        """What git wrote, if it kept a record. With several merge bases, that may differ from a merge of our three."""
        git_path = self.project.git_path(path) or ""
        (blob,) = self.git.object_ids([f"AUTO_MERGE:{git_path}"])
        if blob is None:
            return None
        return resolutions(decode(self.git.file_at(blob, git_path)).text)


class _Revisions(NamedTuple):
    """The commits that are being merged into HEAD. None stands for one with no files."""

    base: str | None
    theirs: str | None


def find_operation(project: Project, paths: list[str]) -> Operation | None:
    """None if git is not in the middle of one, or if it tracks none of `paths`."""
    if project.repository is None:
        return None
    stages = _unmerged_stages(project, paths)
    revisions = _named_revisions(project) or _guessed_revisions(project, stages)
    if not (stages or revisions):
        return None

    # Git keeps no stages for a file that it merged itself, so that file's versions come from the commits.
    commits: dict[int, str | None] = {}
    if revisions:
        commits = {_BASE_STAGE: revisions.base, _OURS_STAGE: "HEAD", _THEIRS_STAGE: revisions.theirs}
    merged_paths = [path for path in paths if path not in stages]
    base, ours, theirs = (
        _committed_files(project, commits.get(stage), merged_paths) | _staged_files(project, stages, stage)
        for stage in (_BASE_STAGE, _OURS_STAGE, _THEIRS_STAGE)
    )
    base |= _base_of_criss_cross(project, merged_paths)
    tracked = [path for path in paths if any(side[path] is not None for side in (base, ours, theirs))]
    if not tracked:
        return None
    return Operation(project, base, ours, theirs, tracked, list(stages), project.repository.is_rebasing())


def _base_of_criss_cross(project: Project, paths: list[str]) -> Contents:
    """Where a merge has two bases, git merges those first. Before git 2.38 it cannot tell us the result."""
    git = project.require_repository().git
    bases = (git.attempt("merge-base", "--all", "HEAD", "MERGE_HEAD") or "").split()
    if len(bases) != 2:
        return {}
    status, output, _ = git.status_and_output("merge-tree", "--write-tree", *bases)
    if status not in (0, 1) or not output:
        return {}
    tree, git_paths = output.split()[0].decode(), [project.git_path(path) or "" for path in paths]
    blobs = git.object_ids([f"{tree}:{git_path}" for git_path in git_paths])
    source = GitSource(project, dict(zip(git_paths, blobs, strict=True)), git_only=True)
    files = {path: source.read(path) for path in paths}
    return {path: data for path, data in files.items() if data and b"\n<<<<<<< " not in data}


def _unmerged_stages(project: Project, paths: list[str]) -> Stages:
    paths_by_git_path = {project.git_path(path): path for path in paths}
    stages: Stages = {}
    for entry in project.require_repository().git.index_entries(literal_pathspecs(project, paths)):
        if entry.stage:
            stages.setdefault(paths_by_git_path[entry.path], {})[entry.stage] = entry.blob
    return stages


def _named_revisions(project: Project) -> _Revisions | None:
    repository = project.require_repository()
    git = repository.git
    merged = git.commit_id("MERGE_HEAD")
    if merged:
        return _Revisions(git.merge_base("HEAD", merged), merged)

    picked = repository.commit_being_picked()
    is_applied_already = repository.has("rebase-merge/amend")  # A rebase has stopped for an `edit`.
    if picked and not is_applied_already:
        return _Revisions(git.commit_id(f"{picked}^"), picked)

    reverted = git.commit_id("REVERT_HEAD")
    if reverted:
        return _Revisions(reverted, git.commit_id(f"{reverted}^"))
    return None


def _guessed_revisions(project: Project, stages: Stages) -> _Revisions | None:
    """A conflicted `merge --squash` or `stash pop` names no commit. A guess counts if git staged its files."""
    if not stages:
        return None
    git = project.require_repository().git
    squashed = project.require_repository().squashed_commit()
    if squashed and _is_their_side(project, squashed, stages):
        return _Revisions(git.merge_base("HEAD", squashed), squashed)
    if _is_their_side(project, "refs/stash", stages):
        return _Revisions("refs/stash^", "refs/stash")
    return None


def _is_their_side(project: Project, revision: str, stages: Stages) -> bool:
    source = committed(project, revision, list(stages))
    if source is None:
        return False
    return all(source.blob_id(path) == blobs.get(_THEIRS_STAGE) for path, blobs in stages.items())


def _committed_files(project: Project, revision: str | None, paths: list[str]) -> Contents:
    if revision is None:
        return dict.fromkeys(paths)
    source = committed(project, revision, paths)
    if source is None:
        return dict.fromkeys(paths)
    return {path: source.read(path) for path in paths}


def _staged_files(project: Project, stages: Stages, stage: int) -> Contents:
    blobs = {project.git_path(path) or "": by_stage.get(stage) for path, by_stage in stages.items()}
    source = GitSource(project, blobs)
    return {path: source.read(path) for path in stages}


def _text_in_git_folder(project: Project, name: str) -> str:
    return decode(inputs.read_bytes(project.require_repository().file(name), name) or b"").text


def conflicts_in(file: TextFile, operation: Operation | None) -> list[Diagnostic]:
    if "<<<<<<<" not in file.text and ">>>>>>>" not in file.text:
        return []
    markers = read_outline(file).conflicts()
    if operation and operation.has_new_markers(file):
        message = "both sides changed this, so it stays a conflict"
        hint = "Keep what should stay and delete the markers, then `git add` the file."
    else:
        markers = errors_in(markers)  # Those in a code fence are only quoted.
        message = "this conflict is not from a merge that is under way, so its base is unknown"
        hint = "Keep both sides and delete the markers, then run `feedback-hooks fix` again."
    return [file.error("conflict", marker.line - 1, marker.column - 1, message, hint) for marker in markers]


def would_overwrite(path: str, operation: Operation) -> Diagnostic:
    reset = f"git checkout -- {path}"
    if path in operation.unmerged:
        reset = f"git checkout -m -- {path}"
    hint = (
        f"Copy the file aside, run `{reset}` and `fix`, then redo your edits. Or resolve every conflict by hand first."
    )
    return error("edited-merge", "this file has edits of yours, which merging it would overwrite", hint, path)


def mentions_still_to_come(operation: Operation, moves: list[Move]) -> Iterator[Diagnostic]:
    """Git applies a rebase's later commits by itself unless they conflict, so they may bring back an old ID."""
    new_ids = {move.old: move.new for move in moves}
    if not new_ids:
        return
    for line in operation.lines_still_to_be_added():
        # The header of an entry, an issue or a record does conflict, and is renumbered then.
        is_header = classify(line).form is LineForm.CHECKBOX or " -> " in line
        old_ids = [mention[0] for mention in ANY_ID.finditer(line) if mention[0] in new_ids]
        if old_ids and not is_header:
            old = old_ids[0]
            message = f"a later commit of this rebase adds {quoted(line)}, but that {old} is now {new_ids[old]}"
            yield warning("ambiguous-id", message, "Check that line once the rebase is done.")
