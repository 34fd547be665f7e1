"""What git has in hand during a merge, rebase, cherry-pick, revert or stash pop that touches the channel."""

from __future__ import annotations

import re

from feedback_hooks.formats.limits import MARKDOWN_BYTES
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo.inputs import read_bytes
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import GitSource, at_revision, literal_pathspecs

Contents = dict[str, bytes | None]


class MergeState:
    """`base`, `ours` and `theirs` hold each tracked file of `paths`. `unmerged` are those with index stages."""

    def __init__(self, project: Project, paths: list[str]) -> None:
        self._project = project
        self._repository = project.require_repository()
        self._git = self._repository.git
        self._paths = paths
        self._pathspecs = literal_pathspecs(project, paths)
        stages = self._stages()
        self.unmerged = list(stages)
        self._revisions = self._find_revisions() or (self._guess_revisions(stages) if stages else None)
        self.is_under_way = bool(stages or self._revisions)
        sides: list[Contents] = [{}, {}, {}]
        for number, side in enumerate(sides if self.is_under_way else []):
            side |= self._tracked_at(self._revisions and self._revisions[number])
            for path, blobs in stages.items():
                side[path] = GitSource(project, {project.git_path(path) or "": blobs.get(number + 1)}).read(path)
        self.tracked = [path for path in paths if any(side.get(path) is not None for side in sides)]
        self.base, self.ours, self.theirs = ({path: side.get(path) for path in paths} for side in sides)

    @property
    def local_side_is_ours(self) -> bool:
        """In a rebase, the user's own commits are "theirs"."""
        return not self._is_rebase()

    def _is_rebase(self) -> bool:
        return self._repository.has("rebase-merge") or self._repository.has("rebase-apply")

    def _stages(self) -> dict[str, dict[int, str]]:
        ours = {name: path for path in self._paths if (name := self._project.git_path(path))}
        stages: dict[str, dict[int, str]] = {}
        for record in self._git.records("ls-files", "--unmerged", "--", *self._pathspecs) if ours else []:
            details, name = record.split("\t", 1)
            _, blob, stage = details.split()
            stages.setdefault(ours[name], {})[int(stage)] = blob
        return stages

    def _find_revisions(self) -> tuple[str | None, str, str | None] | None:
        """Git keeps no stages for a file that it merged itself, so its versions come from the commits."""
        git = self._git
        if theirs := git.commit_id("MERGE_HEAD"):
            return git.attempt("merge-base", "HEAD", theirs), "HEAD", theirs
        picked = git.commit_id("CHERRY_PICK_HEAD") or (git.commit_id("REBASE_HEAD") if self._is_rebase() else None)
        if picked and not self._repository.has("rebase-merge/amend"):  # At an `edit` stop, it is applied already.
            return git.commit_id(f"{picked}^"), "HEAD", picked
        if reverted := git.commit_id("REVERT_HEAD"):
            return reverted, "HEAD", git.commit_id(f"{reverted}^")
        return None

    def _guess_revisions(self, stages: dict[str, dict[int, str]]) -> tuple[str | None, str, str] | None:
        """A conflicted `stash pop` or `merge --squash` names no head. A guess counts if its files are stage 3."""
        message = read_bytes(self._repository.file("SQUASH_MSG"), "SQUASH_MSG", MARKDOWN_BYTES) or b""
        squashed = re.findall(r"(?m)^commit ([0-9a-f]+)", message.decode(errors="replace"))[:1]
        for theirs in filter(self._git.commit_id, [*squashed, "refs/stash"]):
            files = at_revision(self._project, theirs, self._paths)
            if all(files.blob_id(path) == blobs.get(3) for path, blobs in stages.items()):
                return (
                    self._git.attempt("merge-base", "HEAD", theirs) if theirs in squashed else f"{theirs}^",
                    "HEAD",
                    theirs,
                )
        return None

    def _tracked_at(self, revision: str | None) -> Contents:
        source = at_revision(self._project, revision, self._paths) if revision else GitSource(self._project, {})
        return {path: source.read(path) for path in self._paths if source.blob_id(path)}

    def ours_is_established(self) -> bool:
        """Whether HEAD is the side that others already have."""
        if not (self._revisions and self._git.commit_id("MERGE_HEAD")):
            return True
        return self._reach("HEAD") >= self._reach("MERGE_HEAD")

    def _reach(self, revision: str) -> tuple[bool, bool]:
        """Whether its last change to the channel has been pushed, and whether it is on the main branch."""
        change = self._git.text("rev-list", "-1", revision, "--", *self._pathspecs) or revision
        refs = self._git.text("for-each-ref", "--format=%(refname)", "--contains", change).splitlines()
        is_on_main = any(ref.rpartition("/")[2] in ("main", "master", "HEAD") for ref in refs)
        return any(ref.startswith("refs/remotes/") for ref in refs), is_on_main

    def lines_still_to_be_added(self) -> list[str]:
        """By the commits that a rebase has yet to apply."""
        todo = read_bytes(self._repository.file("rebase-merge/git-rebase-todo"), "", MARKDOWN_BYTES) or b""
        commits = re.findall(r"(?m)^[a-z]+ ([0-9a-f]{7,})\b", todo.decode(errors="replace"))[:500]
        options = ("--no-walk", "--patch", "--format=", "--unified=0", "--no-color", "--no-ext-diff")
        patch = self._git.attempt("log", *options, *commits, "--", *self._pathspecs) if commits else ""
        return [line[1:] for line in (patch or "").split("\n") if line.startswith("+")]

    def has_new_markers(self, file: TextFile) -> bool:
        before = (TextFile(file.path, side[file.path]).text.count("<<<<<<<") for side in (self.ours, self.theirs))
        return file.text.count("<<<<<<<") > max(before)

    def is_as_git_left_it(self, file: TextFile) -> bool:
        """Whether nobody has edited the file since. Markers come in several styles, so compare the sides."""
        found = sides_of(file.text)
        if found == self.gits_own_merge(file.path):
            return True
        recorded = self._git.attempt(
            "rev-parse", "--quiet", "--verify", f"AUTO_MERGE:{self._project.git_path(file.path)}"
        )
        source = GitSource(self._project, {self._project.git_path(file.path) or "": recorded})
        return bool(recorded) and found == sides_of(source.text_file(file.path).text)

    def gits_own_merge(self, path: str) -> tuple[list[str], list[str]]:
        if self.ours[path] is None or self.theirs[path] is None:  # Git leaves the one that exists.
            return sides_of(TextFile(path, self.ours[path] or self.theirs[path]).text)
        base, ours, theirs = (TextFile(path, side[path]).text for side in (self.base, self.ours, self.theirs))
        return sides_of(self._git.merge_texts(base, ours, theirs))


def sides_of(text: str) -> tuple[list[str], list[str]]:
    """The text's lines with every conflict settled for ours, and for theirs."""
    ours: list[str] = []
    theirs: list[str] = []
    part = ""
    for line in text.splitlines():
        marker = line[0] if line.partition(" ")[0] in ("<" * 7, "|" * 7, "=" * 7, ">" * 7) else ""
        if marker == "<" or (part and marker):
            part = marker.strip(">")
        else:
            ours += [line] if part in ("", "<") else []
            theirs += [line] if part in ("", "=") else []
    return ours, theirs
