"""Reading git's objects one by one, through a single process."""

import os
import re
import weakref
from _thread import get_ident

from feedback_hooks.formats.textfile import MARKDOWN_BYTES
from feedback_hooks.repo import git_process, inputs
from feedback_hooks.repo.git_process import Locations

# The mode and the object's id.
TreeEntry = tuple[bytes, str]


class ObjectReader:
    """Git is started on first use. An id fixes an object's content, so nothing here is noted for a replay."""

    def __init__(self, top: str, locations: Locations) -> None:
        self._top = top
        self._locations = locations
        self._git: git_process.Dialogue | None = None
        self._contents: dict[str, bytes | None] = {}
        self._trees: dict[str, dict[str, TreeEntry]] = {}
        # Where the work tree has been seen to hold a blob byte for byte, so that git converts nothing.
        self.unfiltered_paths: set[str] = set()

    def read(self, object_id: str, shown_path: str = "", limit: int = MARKDOWN_BYTES) -> bytes | None:
        """None if this clone lacks the object."""
        if object_id not in self._contents:
            self._contents[object_id] = self.read_once(object_id, shown_path, limit)
        if self._contents[object_id] is None:
            inputs.not_replayable()  # A fetch may bring it.
        return self._contents[object_id]

    def tree_entries(self, tree: str) -> dict[str, TreeEntry]:
        if tree not in self._trees:
            id_bytes = len(tree) // 2
            records = re.findall(rb"(?s)([0-7]+) ([^\0]+)\0(.{%d})" % id_bytes, self.read(tree) or b"")
            self._trees[tree] = {os.fsdecode(name): (mode, raw_id.hex()) for mode, name, raw_id in records}
        return self._trees[tree]

    def read_once(self, name: str, shown_path: str = "", limit: int = MARKDOWN_BYTES) -> bytes | None:
        """As `read`, but it keeps no copy. `name` may also be a commit's id, a colon and a path."""
        if self._git is None:
            self._git = git_process.start_dialogue(self._top, self._locations, ("cat-file", "--batch"))
            weakref.finalize(self, self._git.close)
        self._git.requests.write(os.fsencode(f"{name}\n"))
        self._git.requests.flush()
        header = self._git.answers.readline().split()
        if not header:  # Git gives up on an object that a partial clone has not fetched.
            inputs.not_replayable()
            self._stop()
            return None
        if not header[-1].isdigit():  # "NAME missing"
            return None
        size = int(header[-1])
        if size > limit:
            self._stop()
            inputs.check_size(shown_path, size, limit)
        content = self._git.answers.read(size)
        self._git.answers.read(1)  # A newline follows each object.
        return content

    def _stop(self) -> None:
        if self._git:
            self._git.close()
            self._git = None


_in_use: weakref.WeakValueDictionary[object, ObjectReader] = weakref.WeakValueDictionary()


def shared_reader(top: str, locations: Locations) -> ObjectReader:
    """A work tree has one reader, and so one git, for as long as someone holds it. Each thread has its own."""
    return _in_use.setdefault((top, locations, os.getpid(), get_ident()), ObjectReader(top, locations))
