"""What outlasts a typed entry's files: the ledger's copy of it, a record that it was settled, and git's history."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from feedback_hooks.channel.files import FEEDBACK, STATE
from feedback_hooks.channel.state import scan_state
from feedback_hooks.formats.diagnostics import Diagnostic, error
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.ledger.events import SUFFIX, is_event_name
from feedback_hooks.ledger.feedback import Copy, Kept, comparable
from feedback_hooks.ledger.places import UNREADABLE, Place
from feedback_hooks.ledger.store import KEPT, Document, Store, earlier_id, list_in, read_document
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.trees import Address, Tree

_VERSION = 1
_PLAIN_FIELDS = tuple(name for name in Kept._fields if name != "tree")
_FEW_FILES = 20  # More are read once, and then recalled from the index.
_MOST_COMMITS = 5_000
# A stash is no commit of the entry. Git gives its two or three commits such subjects.
_NOT_A_STASH = (
    "--invert-grep",
    "--extended-regexp",
    "--grep=^(WIP on|On|index on|untracked files on) [^ :]+( branch.)?: ",
)


class KeptChange(NamedTuple):
    """One file of `kept/`. `settled` and `unsettled` pair a key with HOME, or with a tree's identity."""

    entries: Sequence[Kept] = ()
    replaced: Sequence[str] = ()
    committed: Sequence[str] = ()
    settled: Sequence[tuple[str, str]] = ()
    unsettled: Sequence[tuple[str, str]] = ()


class KeptEntries:
    """All the changes so far, applied in order. They may be thousands, so they stay plain values until asked for."""

    def __init__(self, store: Store, here: Tree) -> None:
        self._store = store
        self.problems: list[Diagnostic] = []
        self._entries: dict[str, dict[str, Any]] = {}
        self._settled: dict[str, list[str]] = {}
        files = store.files_in(KEPT)
        self._names = sorted(filter(is_event_name, files))
        applied: list[str] = []
        if len(self._names) > _FEW_FILES:
            recalled = store.recall(KEPT)
            if recalled and recalled[0] == self._names[: len(recalled[0])]:
                applied, self._entries, self._settled = recalled
        for name in self._names[len(applied) :]:
            self._apply(str(files[name] / name), read_document(files[name] / name))
        if len(self._names) > len(applied) + _FEW_FILES and not self.problems:
            store.remember(KEPT, (self._names, self._entries, self._settled))
        if store.earlier and store.has_earlier:
            self._take_in_earlier(store.earlier, here)

    def _apply(self, path: str, document: Document) -> None:
        try:
            for key in document["replaced"]:
                self._entries.pop(key, None)
            self._entries |= {fields["key"]: _checked(fields) for fields in document["entries"]}
            for key in self._entries.keys() & document["committed"]:
                self._entries[key]["was_committed"] = True
            for key, witness in document["settled"]:
                self._settled[key] = [*self.witnesses(key), witness]
            for key, witness in document["unsettled"]:
                self._settled[key] = [other for other in self.witnesses(key) if other != witness]
        except (KeyError, TypeError, ValueError):
            hint = "It holds copies of typed entries. Restore it, or delete it."
            self.problems.append(error("bad-event", "this file of the ledger is damaged", hint, path))

    def _take_in_earlier(self, folder: Any, here: Tree) -> None:
        """Version 0.2.0's copies, and the issues that it saw settled in this tree."""
        earlier = {}
        for key, fields in read_document(folder / "entries.json").items():
            try:
                tree = Address(fields["tree"])
                if fields["tree_id"] == earlier_id(here):
                    tree = here.address
                copied = {name: fields[name] for name in ("id", "issue_id", "text", "head", "time", "session")}
                kept = Kept(key, title="", tree=tree, was_committed=not fields["is_uncommitted"], **copied)
                earlier[key] = _checked(kept._asdict())
            except (KeyError, TypeError):
                continue
        self._entries = earlier | self._entries
        for key in list_in(read_document(folder / f"settled/{earlier_id(here)}.json"), "keys"):
            self._settled.setdefault(str(key), [here.id])

    def keys(self) -> Iterable[str]:
        return self._entries.keys()

    def get(self, key: str) -> Kept | None:
        fields = self._entries.get(key)
        if fields is None:
            return None
        return Kept(**{**fields, "tree": Address(*fields["tree"])})

    def ids(self) -> list[str]:
        """Those of the entries, and of their issues."""
        return [fields[name] for fields in self._entries.values() for name in ("id", "issue_id")]

    def is_for_others(self, key: str) -> bool:
        return bool(self._entries[key]["is_for_others"])

    def witnesses(self, key: str) -> list[str]:
        """Where its issue was settled when it was last seen."""
        return self._settled.get(key, [])

    def record(self, change: KeptChange) -> None:
        if not any(change) or self._store.folder is None:
            return
        document = {"version": _VERSION, **change._asdict(), "entries": [kept._asdict() for kept in change.entries]}
        name = f"{len(self._names):08d}-{os.urandom(4).hex()}{SUFFIX}"
        self._store.add(KEPT, {name: json.dumps(document).encode()})
        self._names.append(name)


def _checked(fields: dict[str, Any]) -> dict[str, Any]:
    """Those that this release knows. It raises KeyError or TypeError if they make no `Kept`."""
    known = {name: fields[name] for name in _PLAIN_FIELDS}
    tree = tuple(Address(*fields["tree"]))
    if not {str, bool}.issuperset(map(type, (*tree, *known.values()))):
        raise TypeError
    known["tree"] = tree
    return known


# Git's history


def settled_in_history(place: Place, copies: Sequence[Copy], *revisions: str) -> set[str]:
    """The keys of those `copies` whose issue is settled in the last commit that has it."""
    unseen = {copy.key: copy for copy in copies if copy.issue_id}
    settled = set()
    for file in _versions(place, STATE, revisions or [place.revision or "HEAD"]) if unseen else ():
        if not any(copy.issue_id in file.text for copy in unseen.values()):
            continue
        issues = scan_state(file).by_id
        for copy in list(unseen.values()):
            issue = issues.get(copy.issue_id)
            if issue and issue.feedback_id in ("", copy.id):
                del unseen[copy.key]
                if not issue.is_unsettled:
                    settled.add(copy.key)
        if not unseen:
            break
    return settled


def some_commit_had(place: Place, kept: Kept, title: str) -> bool:
    """Whether any commit since it was kept has the entry, even one that only a reflog still leads to."""
    revisions = ["--full-history", "--all", "--reflog", *_NOT_A_STASH, *since(kept)]
    header = comparable(f"{kept.id}: {title}")
    return any(
        kept.key in file.text or _has_header(file, kept.id, header) for file in _versions(place, FEEDBACK, revisions)
    )


def _has_header(file: TextFile, entry_id: str, header: str) -> bool:
    return entry_id in file.text and header in comparable(file.text)


def since(kept: Kept) -> list[str]:
    """The arguments that keep a search to the commits which came after the entry."""
    if not kept.head.isalnum():
        return []
    return [f"^{kept.head}"]


def _versions(place: Place, name: str, revisions: Sequence[str]) -> Iterator[TextFile]:
    """A file of the channel as each commit that changed it left it, the newest first."""
    path = f"{place.channel.folder}/{name}"
    git_path = place.project.git_path(path)
    if git_path is None:
        return
    git = place.project.require_repository().git
    commits = git.attempt(
        "rev-list", f"--max-count={_MOST_COMMITS}", "--ignore-missing", *revisions, "--", literal(git_path)
    )
    objects = git.object_reader()
    for commit in (commits or "").split():
        try:
            yield TextFile(path, objects.read_once(f"{commit}:{git_path}"))
        except UNREADABLE:
            continue
