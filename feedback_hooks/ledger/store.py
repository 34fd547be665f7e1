"""The ledger's files, in git's common folder, which every work tree shares and no commit holds.

    said/KEY.NAME.json    an event of a said entry or a question
    typed/KEY.NAME.json   an event of a typed entry; apart, so that the commit hook need not read the others
    kept/NAME.json        copies of typed entries, and what became of them
    numbers/N             a number that has been taken
    sources/NAME.json     a file as it was when someone pointed at its lines
    checks/, failures/    the checks that may run, and how each last failed
    reviews/              drafts
    deliveries/, shown/, seen/, calls/, sessions/, waiters/    who has had what, and when
    heads/, rules/        what each tree was like when a hook last looked
    index/                only saves time

A sandbox often makes git's folder read-only. A file then waits in the tree, under the same name, until a hook or a
person's command moves it. Version 0.2.0's local store is read as part of the ledger, and is never written.
"""

import json
import os
import stat
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from feedback_hooks.channel.files import FEEDBACK, channel_path
from feedback_hooks.formats.diagnostics import EnvironmentFaultError, FeedbackHooksError, error
from feedback_hooks.ledger.events import SUFFIX, THREADS, Event, format_time, is_event_name
from feedback_hooks.repo import inputs
from feedback_hooks.repo.cache import Cache, fingerprint
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.trees import IDENTITY_FILE, Tree
from feedback_hooks.repo.writing import (
    PRIVATE_FOLDER,
    holding,
    make_folder,
    make_private_folder,
    replace_in,
    replace_whole,
    safe_target,
)

Document = dict[str, Any]

SAID = "said"
TYPED = "typed"
KEPT = "kept"
DELIVERIES = "deliveries"
SHOWN = "shown"
FAILURES = "failures"
_NUMBERS = "numbers"
_INDEX_FORMAT = 1
_LOCK_SECONDS = 5  # A hook would rather do without its record than hold up an agent.
# Those whose lock this thread holds, through whichever Store.
_locked_folders: ContextVar[tuple[Path, ...]] = ContextVar("locked_folders", default=())


class Store:
    """The ledger of one root. `folder` is None outside git, and for a command that must not read it."""

    def __init__(self, project: Project, is_used: bool = True) -> None:
        self.project = project
        self.folder: Path | None = None
        self.earlier: Path | None = None
        self.waiting: list[Path] = []
        if project.repository and is_used:
            root_name = ""
            if project.git_prefix:  # One repository may hold several roots.
                root_name = f"-{_short_hash(project.git_prefix)}"
            self.folder = project.repository.common_dir / f"feedback-hooks/ledger{root_name}"
            self.earlier = self.folder.with_name(f"store{root_name}")
        if is_used:
            self.also_read_from(project)

    def also_read_from(self, project: Project) -> None:
        """Take in what waits in another tree."""
        folder = _waiting_folder(project)
        if folder not in self.waiting and inputs.is_dir(folder):
            self.waiting.append(folder)

    @property
    def exists(self) -> bool:
        return self.folder is not None and any(inputs.is_dir(self.folder / name) for name in (SAID, "seen"))

    @cached_property
    def has_earlier(self) -> bool:
        return self.earlier is not None and inputs.is_dir(self.earlier)

    def _folders(self, with_earlier: bool = False) -> list[Path]:
        folders = [self.folder, *self.waiting]
        if with_earlier and self.has_earlier:
            folders.append(self.earlier)
        return [folder for folder in folders if folder]

    # Files that never change

    def files_in(self, kind: str) -> dict[str, Path]:
        """The folder that holds each file of SAID, TYPED or KEPT, by the file's name."""
        found: dict[str, Path] = {}
        for folder in reversed(self._folders()):
            found |= dict.fromkeys(inputs.list_growing_folder(folder / kind), folder / kind)
        return found

    def earlier_threads(self) -> Path | None:
        """The folder in which version 0.2.0 kept a folder of events for each key."""
        if self.earlier and self.has_earlier:
            return self.earlier / THREADS
        return None

    def add_events(self, kind: str, events: Sequence[Event]) -> None:
        if events:
            self.add(kind, {f"{event.key}.{event.name}{SUFFIX}": event.as_bytes() for event in events})

    def add(self, kind: str, files: Mapping[str, bytes]) -> None:
        """They have reached the disk on return."""
        try:
            self._in_ledger_or_tree(kind, partial(replace_in, data_by_name=files, is_durable=True, mode=self._mode))
        except OSError as fault:
            message = f"the ledger could not be written ({fault.strerror}), so nothing was said"
            raise EnvironmentFaultError(error("cannot-write", message, "Mend that and try again.")) from fault

    def take_number(self, lowest: int) -> int:
        """The first number from `lowest` on that no other command has taken, even at this very moment."""
        inputs.not_replayable()
        number = lowest
        while not self._take(f"{_NUMBERS}/{number}"):
            number += 1
        return number

    def _take(self, name: str) -> bool:
        def create(path: Path) -> None:
            with suppress(FileExistsError):  # A file in the folder's place is no number that is taken.
                make_folder(path.parent)
            path.touch(exist_ok=False)

        try:
            self._in_ledger_or_tree(name, create)
        except FileExistsError:
            return False
        return True

    # Documents that are replaced

    def documents(self, name: str) -> list[Document]:
        """Each readable version of a document: the ledger's, any that waits, and version 0.2.0's."""
        found = (read_document(folder / name) for folder in self._folders(with_earlier=True))
        return [document for document in found if document]

    def names_of_documents(self, kind: str) -> set[str]:
        return {name for folder in self._folders(with_earlier=True) for name in inputs.list_folder(folder / kind)}

    def save(self, name: str, document: Document, is_durable: bool = False) -> bool:
        """Replace a document in the ledger itself, and say whether that worked."""
        if self.folder is None:
            return False
        try:
            replace_whole(self.folder / name, json.dumps(document).encode(), is_durable, self._mode)
        except OSError:
            return False
        return True

    def append(self, name: str, field: str, items: list[Any], trim: Callable[[list[Any]], list[Any]] = list) -> None:
        """Add to a list in a document. Such a record only spares someone a repetition, so this never fails."""
        with self.locked(), suppress(OSError, FeedbackHooksError):
            self._in_ledger_or_tree(name, partial(_extend, field=field, items=items, trim=trim))

    @contextmanager
    def locked(self) -> Iterator[bool]:
        """Hold the lock on the documents, and say whether that worked. Its holder may take it again."""
        if self.folder is None or self.folder in _locked_folders.get():
            yield self.folder is not None
            return
        with ExitStack() as stack:
            with suppress(OSError, EnvironmentFaultError):
                make_folder(self.folder)
                stack.enter_context(holding(self.folder.with_name("lock"), _LOCK_SECONDS))
                stack.callback(_locked_folders.reset, _locked_folders.set((*_locked_folders.get(), self.folder)))
            yield self.folder in _locked_folders.get()

    # Writing, in a sandbox too

    def _in_ledger_or_tree(self, name: str, write: Callable[[Path], None]) -> Path:
        if self.folder:
            try:
                write(self.folder / name)
                return self.folder / name
            except FileExistsError:
                raise
            except OSError:
                pass
        channel_dir = self.project.settings.channel_dir
        make_private_folder(self.project, channel_dir)
        path = safe_target(self.project, str(_waiting_folder(self.project) / name))
        write(path)
        self.also_read_from(self.project)
        return path

    @cached_property
    def _mode(self) -> int:
        """The ledger is as private as FEEDBACK.md."""
        try:
            feedback_file = self.project.absolute(channel_path(self.project, FEEDBACK))
            return stat.S_IMODE(feedback_file.stat().st_mode) & 0o666 | 0o600
        except OSError:
            return 0o666

    def gather(self) -> None:
        """Move what waits in the trees into the ledger, if that can be written."""
        for waiting in self.waiting:
            names = [
                f"{kind}/{name}"
                for kind in (SAID, TYPED, KEPT, DELIVERIES, SHOWN, FAILURES)
                for name in _json_in(waiting / kind)
            ]
            if self.folder and names:
                with self.locked() as is_held, suppress(OSError, FeedbackHooksError):
                    if is_held:
                        self._move(waiting, self.folder, names)

    def _move(self, waiting: Path, ledger: Path, names: Iterable[str]) -> None:
        for name in names:
            path = waiting / name
            if path.resolve() != path or not path.is_file():  # A symlink would lead the deletion elsewhere.
                continue
            if name.startswith((DELIVERIES, SHOWN, FAILURES)):
                for field, items in read_document(path).items():
                    _extend(ledger / name, field, list_in({field: items}, field), list)
            elif not (ledger / name).exists():
                replace_whole(ledger / name, inputs.read_bytes(path) or b"", is_durable=True, mode=self._mode)
            path.unlink()

    # Identities

    @cached_property
    def tree_ids(self) -> frozenset[str]:
        """Every identity that this clone has given to a tree."""
        if self.folder is None:
            return frozenset()
        return frozenset(inputs.list_folder(self.folder.with_name("trees")))

    def give_identities(self, trees: Iterable[Tree]) -> bool:
        """Give one to each work tree that has none, and say whether there was such a tree."""
        files = [tree.repository.git_dir / IDENTITY_FILE for tree in trees if tree.repository and not tree.id]
        if not files or self.folder is None:
            return False
        with self.locked() as is_held, suppress(OSError):
            for file in files:
                if is_held and " " not in (inputs.first_line(file) or ""):  # Another command may have come first.
                    tree_id = os.urandom(6).hex()
                    replace_whole(self.folder.with_name("trees") / tree_id, b"", is_durable=False)
                    replace_whole(file, f"{tree_id} {format_time(inputs.now())}\n".encode(), is_durable=True)
        self.__dict__.pop("tree_ids", None)
        return True

    # The index

    def recall(self, name: str) -> Any:
        return self._index and self._index.load(name)

    def remember(self, name: str, value: object) -> None:
        """A run that had to read what the index will now hold would leave too large a note for a replay."""
        inputs.not_replayable()
        if self._index:
            with suppress(OSError):
                make_folder(self._index_folder)
            self._index.save(name, value)

    @cached_property
    def _index(self) -> Cache | None:
        if self.folder is None:
            return None
        return Cache(str(self._index_folder), fingerprint(_INDEX_FORMAT))

    @property
    def _index_folder(self) -> Path:
        assert self.folder is not None
        return self.folder / "index"


def _extend(path: Path, field: str, items: list[Any], trim: Callable[[list[Any]], list[Any]]) -> None:
    earlier = list_in(read_document(path), field)
    replace_whole(path, json.dumps({field: trim([*earlier, *items])}).encode(), is_durable=False)


def read_document(path: Path) -> Document:
    """An empty document if there is none, or if it is damaged."""
    try:
        document = json.loads(inputs.read_bytes(path) or b"{}")
    except (OSError, ValueError, RecursionError, FeedbackHooksError):
        return {}
    if not isinstance(document, dict):
        return {}
    return document


def list_in(document: Document, field: str) -> list[Any]:
    items = document.get(field)
    if not isinstance(items, list):
        return []
    return items


def rules_record(tree: Tree) -> str:
    """The name of the document on who has changed what the rules protect in a tree."""
    return f"rules/{tree.id}.json"


def earlier_id(tree: Tree) -> str:
    """What version 0.2.0's store calls a work tree."""
    if tree.repository is None or tree.repository.git_dir == tree.repository.common_dir:
        return "main"
    return _short_hash(tree.repository.git_dir.name)


def _waiting_folder(project: Project) -> Path:
    return inputs.real_path(project.absolute(project.settings.channel_dir)) / PRIVATE_FOLDER / "waiting"


def _json_in(folder: Path) -> list[str]:
    return list(filter(is_event_name, inputs.list_folder(folder)))


def _short_hash(text: str) -> str:
    return f"{zlib.crc32(os.fsencode(text)):08x}"
