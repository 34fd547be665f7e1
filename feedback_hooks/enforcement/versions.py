"""The versions of files that commits, the index and the disk hold, and those that git itself brings."""

import os
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path

from feedback_hooks.enforcement.matcher import Change
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.textfile import MIB
from feedback_hooks.ledger.places import Places
from feedback_hooks.repo.git import literal

# A file's mode and blob, with a space between.
Version = str
ABSENT = ""
# By path from the root: the version before, and the version after.
Differences = dict[str, tuple[Version, Version]]

LARGEST_FILE = 8 * MIB  # A larger one is told apart by its size and time, and is not searched.
_MOST_PATHSPECS = 200
_RAW = ("-z", "--raw", "--no-renames")


class Versions:
    """Those of one work tree."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._project = places.project
        self._repository = places.project.require_repository()
        self.git = self._repository.git
        self._prefix = places.project.git_prefix
        self._objects = self.git.object_reader()

    def from_root(self, git_paths: Iterable[str]) -> list[str]:
        return [path.removeprefix(self._prefix) for path in git_paths if path.startswith(self._prefix)]

    def at(self, revision: str, paths: Sequence[str]) -> dict[str, Version]:
        found = dict.fromkeys(paths, ABSENT)
        pathspecs = [literal(self._prefix + path) for path in paths]
        if len(paths) > _MOST_PATHSPECS:
            pathspecs = []
        listing = paths and self.git.attempt("ls-tree", "-r", "-z", revision, "--", *pathspecs)
        for record in str(listing or "").split("\0")[:-1]:
            details, git_path = record.split("\t", 1)
            mode, _, blob = details.split()
            found |= {path: f"{mode} {blob}" for path in self.from_root([git_path]) if path in found}
        return found

    def between(self, before: str, after: str) -> Differences:
        return self._differences(self.git.attempt("diff-tree", *_RAW, "-r", before, after))

    def staged(self, *limits: str) -> Differences:
        """What the index changes. `limits` are options or pathspecs."""
        listing = self.git.attempt("diff-index", *_RAW, "--cached", "HEAD", *limits)
        if listing is None:  # There is no commit yet.
            listing = self.git.attempt("diff-index", *_RAW, "--cached", self.git.empty_tree(), *limits)
        return self._differences(listing)

    def _differences(self, listing: str | None) -> Differences:
        records = (listing or "").split("\0")
        found: Differences = {}
        for details, git_path in zip(records[::2], records[1::2], strict=False):
            old_mode, new_mode, old_blob, new_blob, _ = details.removeprefix(":").split()
            versions = _version(old_mode, old_blob), _version(new_mode, new_blob)
            found |= dict.fromkeys(self.from_root([git_path]), versions)
        return found

    def dirty_paths(self) -> list[str]:
        """Those that differ from HEAD on disk or in the index, but for ignored ones."""
        records = self.git.records("status", "--porcelain", "--no-renames", "--untracked-files=all")
        git_paths = [record[3:] for record in records if not self._is_linked_tree(record)]
        return self.from_root(dict.fromkeys(git_path.removesuffix("/") for git_path in git_paths))

    def _is_linked_tree(self, record: str) -> bool:
        return record.startswith("??") and record.endswith("/") and Path(self.git.top, record[3:], ".git").is_file()

    def on_disk(self, paths: Sequence[str]) -> dict[str, Version]:
        """Git stores each, by way of an index of our own, so that it can still be read once the file has moved on."""
        found = dict.fromkeys(paths, ABSENT)
        files = []
        for path in paths:
            file = self._project.absolute(path)
            if not os.path.lexists(file) or (file.is_dir() and not file.is_symlink() and not (file / ".git").exists()):
                continue
            status = file.lstat()
            found[path] = f"unread {status.st_size}-{status.st_mtime_ns}"
            if file.is_symlink() or (file.is_file() and status.st_size <= LARGEST_FILE):
                files.append(self._prefix + path)
        if not files:
            return found
        import tempfile  # Most hooks find nothing changed, and need not load it.

        with tempfile.TemporaryDirectory() as folder:
            env = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
            names = os.fsencode("\0".join([*files, ""]))
            self.git.status_and_output("update-index", "--add", "--remove", "-z", "--stdin", env=env, stdin=names)
            listing = self.git.text("ls-files", "--stage", "-z", env=env)
        for record in listing.split("\0")[:-1]:
            details, git_path = record.split("\t", 1)
            found[git_path.removeprefix(self._prefix)] = details.rpartition(" ")[0]
        return found

    def text_of(self, version: Version) -> str:
        mode, _, blob = version.partition(" ")
        try:
            data = mode.startswith("100") and self._objects.read(blob, limit=LARGEST_FILE)
        except InvalidInputError:
            return ""
        return (data or b"").decode(errors="replace")

    def text_on_disk(self, path: str) -> str:
        return text_of_file(self._project.absolute(path))

    def change(self, path: str, before: Version, after: Version) -> Change:
        return Change(path, partial(self.text_of, before), partial(self.text_of, after))

    def patch_of(self, before: Version, after: Version) -> str:
        """A checksum of the lines that go and come. It stays the same when a stash brings them back on another base."""
        old, new = (set(self.text_of(version).splitlines()) for version in (before, after))
        return f"patch {zlib.crc32(ascii([sorted(old - new), sorted(new - old), old == new and after]).encode())}"

    def conflicted(self) -> set[str]:
        records = self.git.records("ls-files", "--unmerged")
        return set(self.from_root(record.partition("\t")[2] for record in records))

    def harmless(self, versions: dict[str, Version]) -> set[str]:
        """The paths whose version is home's, or is git's own work in a merge or a pick."""
        paths = list(versions)
        if not paths:
            return set()
        found = self.conflicted().intersection(paths) | self.as_at_home(versions)
        for base, tip in self._incoming():
            ours = self.at("HEAD", paths)
            for path, (old, new) in self.between(base, tip).items():
                if path in versions and (versions[path] == new or ours[path] != old):
                    found.add(path)
        for path, merged in self._gits_own_result(paths).items():
            if merged == versions[path] or "\n>>>>>>> " in self.text_of(merged):
                found.add(path)
        return found

    def _gits_own_result(self, paths: Sequence[str]) -> dict[str, Version]:
        """What git wrote for the merge or the pick that is under way, renames and all. Git 2.35 began to keep that."""
        repository = self._repository
        is_under_way = repository.is_rebasing() or repository.has("MERGE_MSG") or repository.has("SQUASH_MSG")
        if not is_under_way or repository.has("REVERT_HEAD") or not repository.has("AUTO_MERGE"):
            return {}
        at_head = self.at("HEAD", paths)
        return {path: version for path, version in self.at("AUTO_MERGE", paths).items() if version != at_head[path]}

    def as_at(self, versions: dict[str, Version], revisions: Iterable[str]) -> set[str]:
        """The paths whose version is that of one of `revisions`."""
        found: set[str] = set()
        for revision in set(revisions) if versions else ():
            if self.git.is_commit(revision):
                found |= {path for path, old in self.at(revision, list(versions)).items() if old == versions[path]}
        return found

    def as_at_home(self, versions: dict[str, Version]) -> set[str]:
        return self.as_at(versions, self._home)

    @cached_property
    def _home(self) -> list[str]:
        """Its tips, and where this branch left them. An agent's own commits do not make a version home's."""
        branch = self._places.default_branch
        tips = [ref for ref in (branch.local, branch.fetched) if ref]
        if self._places.here.branch == branch.name:
            tips = [ref for ref in tips if ref != branch.local]
        return [*tips, *filter(None, (self.git.merge_base("HEAD", tip) for tip in tips))]

    def _incoming(self) -> list[tuple[str, str]]:
        """The base and the tip of each change that git is in the middle of bringing in."""
        incoming = [(self.git.merge_base("HEAD", tip) or tip, tip) for tip in self._repository.tips_being_joined()]
        picked = self._repository.commit_being_picked()
        if picked:
            incoming.append((f"{picked}^", picked))
        return incoming


def text_of_file(path: str | Path) -> str:
    """Empty unless it is a file that can be read."""
    if not os.path.isfile(path):  # Opening a pipe would hang the hook.
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(LARGEST_FILE).decode(errors="replace")
    except OSError:
        return ""


def _version(mode: str, blob: str) -> Version:
    if not mode.strip("0"):
        return ABSENT
    return f"{mode} {blob}"
