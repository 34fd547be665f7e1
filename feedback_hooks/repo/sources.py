"""Where files are read from: the disk, the index or a commit."""

from collections.abc import Mapping
from functools import cached_property

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.textfile import MARKDOWN_BYTES, TextFile
from feedback_hooks.formats.wording import quoted
from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.objects import ObjectReader
from feedback_hooks.repo.root import Project


class Source:
    """The files on disk. It remembers what it read, so that a writer can tell whether that still stands."""

    def __init__(self, project: Project, assumed: Mapping[str, bytes | None] | None = None) -> None:
        self.project = project
        self.seen = dict(assumed or {})

    def read(self, path: str, limit: int = MARKDOWN_BYTES) -> bytes | None:
        if path not in self.seen:
            self.seen[path] = inputs.read_bytes(self.project.absolute(path), path, limit)
        return self.seen[path]

    def text_file(self, path: str, limit: int = MARKDOWN_BYTES) -> TextFile:
        return TextFile(path, self.read(path, limit))

    def still_stands(self, path: str) -> bool:
        return inputs.read_bytes(self.project.absolute(path), path) == self.seen[path]

    def names_in(self, folder: str) -> list[str]:
        return inputs.list_folder(self.project.absolute(folder))


class GitSource(Source):
    """Files as git holds them. `blobs` maps git's paths to objects, or to None for a file that does not exist.

    Any other file, such as an ignored or untracked one, is read from disk, unless `git_only` is set. With
    `lists_disk` off, it is at least in no listing.
    """

    def __init__(
        self, project: Project, blobs: Mapping[str, str | None], git_only: bool = False, lists_disk: bool = True
    ) -> None:
        super().__init__(project)
        self.blobs = dict(blobs)
        self._git_only = git_only
        self._lists_disk = lists_disk and not git_only
        self._contents: dict[str, bytes] = {}

    def blob_id(self, path: str) -> str | None:
        return self.blobs.get(self.project.git_path(path) or "")

    def read(self, path: str, limit: int = MARKDOWN_BYTES) -> bytes | None:
        git_path = self.project.git_path(path) or ""
        if git_path not in self.blobs and not self._git_only:
            return super().read(path, limit)
        blob = self.blobs.get(git_path)
        if blob is None:
            return None
        if path not in self._contents:
            self._contents[path] = self._read_blob(path, git_path, blob, limit)
        return self._contents[path]

    @cached_property
    def _objects(self) -> ObjectReader:
        return self.project.require_repository().git.object_reader()

    def _read_blob(self, path: str, git_path: str, blob: str, limit: int) -> bytes:
        """Git's filters take a process for each file. The copy on disk usually shows that none applies."""
        stored = self._objects.read(blob, path, limit)
        try:
            on_disk = super().read(path, limit)
        except (InvalidInputError, OSError):
            on_disk = None
        if stored is not None and on_disk is not None:
            if stored == on_disk:
                self._objects.unfiltered_paths.add(git_path)
            if git_path in self._objects.unfiltered_paths:
                return stored
            if stored == on_disk.replace(b"\r\n", b"\n"):  # Git has given it Windows line ends.
                return on_disk
        return self.project.require_repository().git.file_at(blob, git_path)

    def names_in(self, folder: str) -> list[str]:
        """The files and folders in `folder`."""
        in_git, deleted = self._folders.get(self.project.git_path(folder) or "", (set(), set()))
        if not self._lists_disk:
            return sorted(in_git)
        return sorted(in_git.union(super().names_in(folder)) - deleted)

    @cached_property
    def _folders(self) -> dict[str, tuple[set[str], set[str]]]:
        """By git's path of each folder, the names that git has in it, and those of the files that do not exist."""
        folders: dict[str, tuple[set[str], set[str]]] = {}
        for git_path, blob in self.blobs.items():
            folder, _, name = git_path.rpartition("/")
            if not blob:
                folders.setdefault(folder or ".", (set(), set()))[1].add(name)
            while blob and name:
                names = folders.setdefault(folder or ".", (set(), set()))[0]
                if name in names:
                    break
                names.add(name)
                folder, _, name = folder.rpartition("/")
        return folders


def literal_pathspecs(project: Project, paths: list[str]) -> list[str]:
    git_paths = [project.git_path(path) for path in paths]
    return [literal(git_path) for git_path in git_paths if git_path]


def staged(project: Project, paths: list[str], patterns: list[str] | None = None) -> GitSource:
    """What a commit would hold under `paths` and git's `patterns`. Git honours GIT_INDEX_FILE."""
    if project.repository is None:
        return GitSource(project, {})
    entries = project.repository.git.index_entries(literal_pathspecs(project, paths) + (patterns or []))
    blobs = {entry.path: entry.blob for entry in entries if entry.stage == 0 and entry.is_regular_file}
    return GitSource(project, blobs)


def at_revision(project: Project, revision: str, paths: list[str]) -> GitSource:
    """What `revision` holds under `paths`, and untracked files from disk. A file tracked only now does not exist."""
    files = project.require_repository().git.tree_files(revision, literal_pathspecs(project, paths))
    if files is None:
        hint = "Name a commit, branch or tag that this clone has."
        raise InvalidInputError(error("usage", f"{quoted(revision)} is not a commit", hint))
    tracked_now: dict[str, str | None] = dict.fromkeys(staged(project, paths).blobs)
    return GitSource(project, {**tracked_now, **files})


def committed(project: Project, revision: str, paths: list[str]) -> GitSource | None:
    """What `revision` holds under `paths`, and nothing from disk; None if there is no such commit."""
    files = project.require_repository().git.tree_files(revision, literal_pathspecs(project, paths))
    if files is None:
        return None
    return GitSource(project, files, git_only=True)


_FOLDER_MODE = b"40000"
_REGULAR_FILE_MODE = b"100"


class StoredFolder(Source):
    """The project's `folder`, as the tree object `tree` holds it. Nothing outside that folder exists."""

    def __init__(self, project: Project, folder: str, tree: str, objects: ObjectReader) -> None:
        super().__init__(project)
        self._folder = folder
        self._tree = tree
        self._objects = objects
        self._listings: dict[str, dict[str, tuple[bytes, str]]] = {}

    def read(self, path: str, limit: int = MARKDOWN_BYTES) -> bytes | None:
        folder, _, name = path.rpartition("/")
        mode, blob = self._listing(folder or ".").get(name, (b"", ""))
        if not mode.startswith(_REGULAR_FILE_MODE):
            return None
        return self._objects.read(blob, path, limit)

    def names_in(self, folder: str) -> list[str]:
        return sorted(self._listing(folder))

    def object_ids_in(self, folder: str) -> dict[str, str]:
        return {name: object_id for name, (_, object_id) in self._listing(folder).items()}

    def _listing(self, folder: str) -> dict[str, tuple[bytes, str]]:
        """The mode and object of each name in `folder`."""
        if folder not in self._listings:
            self._listings[folder] = {}
            tree = self._tree_of(folder)
            if tree:
                self._listings[folder] = self._objects.tree_entries(tree)
        return self._listings[folder]

    def _tree_of(self, folder: str) -> str | None:
        if folder == self._folder:
            return self._tree
        if folder == ".":
            return None
        parent, _, name = folder.rpartition("/")
        mode, tree = self._listing(parent or ".").get(name, (b"", ""))
        if mode != _FOLDER_MODE:
            return None
        return tree
