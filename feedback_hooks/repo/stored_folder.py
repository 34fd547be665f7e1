"""A folder as a commit holds it, read object by object, so that the cost does not grow with what is left unread."""

from feedback_hooks.formats.limits import MARKDOWN_BYTES
from feedback_hooks.repo.objects import ObjectReader
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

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
