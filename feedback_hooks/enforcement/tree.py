"""Who changed what a rule protects in a work tree. Nothing is ever undone.

A version of a file that appears while an agent's call is under way is *blamed*, and any other is *excused*. A file is
broken while its version on disk or in HEAD is blamed. Between two looks, a hook only compares some files' times.
"""

import os
import posixpath
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from feedback_hooks.enforcement.matcher import RuleMatcher
from feedback_hooks.enforcement.versions import Differences, Version, Versions
from feedback_hooks.ledger.calls import CallLog
from feedback_hooks.ledger.places import Places
from feedback_hooks.ledger.store import list_in, read_document, rules_record
from feedback_hooks.repo import inputs
from feedback_hooks.repo.reflog import moves_since

_VERSIONS_KEPT = 30  # Of each file.
_STASHES_READ = 10
_EMPTY_RECORD: dict[str, Any] = {
    "blamed": {},  # By rule and path, its versions.
    "broken": {},  # By rule, the paths.
    "conflicted": [],
    "excused": {},  # By path, its versions and patches.
    "originals": {},  # By path, the last version that was nobody's breach.
    "watched": [],
}


class BlameRecord:
    """What the last look at this tree found.

    When that was, by the files' times and the reflog, is in a *mark* of its own. An honest commit then leaves the
    record as it is, and hooks can still be replayed.
    """

    def __init__(self, places: Places) -> None:
        self._store = places.store
        self._name = rules_record(places.here)
        stored = {}
        if places.store.folder and places.here.id:
            stored = read_document(places.store.folder / self._name)
        if any(type(stored.get(name)) is not type(empty) for name, empty in _EMPTY_RECORD.items()):
            stored = {name: type(empty)() for name, empty in _EMPTY_RECORD.items()}
        self.blamed: dict[str, dict[str, list[Version]]] = stored["blamed"]
        self.broken: dict[str, list[str]] = stored["broken"]
        self.conflicted: list[str] = stored["conflicted"]
        self.excused: dict[str, list[str]] = stored["excused"]
        self.originals: dict[str, Version] = stored["originals"]
        self.watched: list[str] = stored["watched"]
        self.new_mark: dict[str, Any] = {}

    def is_blamed(self, path: str, version: Version) -> bool:
        return any(version in by_path.get(path, ()) for by_path in self.blamed.values())

    def excuse(self, path: str, *versions: str) -> None:
        self.excused[path] = list(dict.fromkeys([*self.excused.get(path, ()), *versions]))[-_VERSIONS_KEPT:]

    def clear(self, path: str) -> None:
        """A person has committed the file."""
        for by_path in self.blamed.values():
            by_path.pop(path, None)

    def save(self) -> None:
        self._store.save(self._name, {name: getattr(self, name) for name in _EMPTY_RECORD})
        if self.new_mark:
            self._store.save(f"{self._name}.mark", self.new_mark)

    @property
    def mark_file(self) -> Path:
        assert self._store.folder is not None
        return self._store.folder / f"{self._name}.mark"


def broken_files(
    places: Places, rules: Sequence[RuleMatcher], calls: CallLog, looks_everywhere: bool
) -> dict[str, list[str]]:
    """The broken paths of each rule, for a hook. It looks, and records that, only if something may have changed."""
    rules = [rule for rule in rules if rule.concerns_files]
    if places.store.folder is None or not places.here.id:
        return {}
    record = BlameRecord(places)
    has_same_rules = record.blamed.keys() == {rule.key for rule in rules}
    if has_same_rules and not rules:
        return {}
    if has_same_rules and not looks_everywhere and inputs.holds_stamp(record.mark_file, _files(places, record.watched)):
        return record.broken
    with places.store.locked():
        record = look(places, rules, calls)
        record.save()
    return record.broken


def look(places: Places, rules: Sequence[RuleMatcher], calls: CallLog) -> BlameRecord:
    """The record as it is now. This does not save it."""
    inputs.not_replayable()
    return _Look(places, [rule for rule in rules if rule.concerns_files], calls).take()


def _files(places: Places, paths: Iterable[str]) -> list[str]:
    """Those whose times show whether anything has moved."""
    repository, root = places.project.require_repository(), places.project.root
    logs = [repository.git_dir / "logs/HEAD", repository.git_dir / "reftable/tables.list"]
    logs.append(repository.common_dir / "logs/refs/stash")
    return [*map(str, logs), *(f"{root}/{path}" for path in paths)]


class _Look:
    def __init__(self, places: Places, rules: Sequence[RuleMatcher], calls: CallLog) -> None:
        self._places = places
        self._rules = rules
        self._calls = calls
        self._versions = Versions(places)
        self._record = record = BlameRecord(places)
        # What was there before a rule is no breach of it.
        self._known_rules = [rule for rule in rules if rule.key in record.blamed]
        record.blamed = {rule.key: record.blamed.get(rule.key, {}) for rule in rules}
        self._was_watched = set(record.watched)
        self._earlier_commits: set[str] = set()  # What a reset has left of one of these is no new change.

    def take(self) -> BlameRecord:
        record = self._record
        self._follow_head()
        if not (self._calls.is_open and self._known_rules):
            self._excuse_stashes()
        dirty = [path for path in self._versions.dirty_paths() if self._may_matter(path)]
        blamed = {path for by_path in record.blamed.values() for path in by_path}
        at_head = self._versions.at("HEAD", sorted(blamed.union(dirty)))
        on_disk = at_head | self._versions.on_disk([path for path in dirty if self._matters(path, at_head[path])])
        changes = {path: (at_head[path], on_disk[path]) for path in dirty if on_disk[path] != at_head[path]}
        self._judge_edits(changes)
        self._forgive_moved_text(changes)

        record.conflicted = sorted(self._versions.conflicted())
        record.broken = {}
        for key, by_path in record.blamed.items():
            paths = [
                path for path, versions in by_path.items() if {at_head[path], on_disk[path]}.intersection(versions)
            ]
            if paths:
                record.broken[key] = sorted(paths)
        broken = {path for paths in record.broken.values() for path in paths}
        record.originals = {
            path: version for path, version in record.originals.items() if path in changes or path in broken
        }
        record.watched = sorted(broken | self._protected_paths(dirty))
        record.new_mark["stamp"] = inputs.stamp(_files(self._places, record.watched))
        return record

    def _may_matter(self, path: str) -> bool:
        return any(rule.protects(path) or rule.forbids_text_in(path) for rule in self._rules)

    def _matters(self, path: str, at_head: Version) -> bool:
        """Whether a rule protects the file, or it has or had a forbidden text."""
        if any(rule.protects(path) for rule in self._rules):
            return True
        text = self._versions.text_on_disk(path) + self._versions.text_of(at_head)
        return any(forbidden in text for rule in self._rules for forbidden in rule.rule.forbid_text)

    # Commits

    def _follow_head(self) -> None:
        last_seen = list_in(read_document(self._record.mark_file), "reflog")
        moves, self._record.new_mark["reflog"] = moves_since(self._versions.git, last_seen)
        for is_new_work, group in groupby(moves, lambda move: move.is_new_work):
            run = list(group)
            changes = self._versions.between(run[0].before, run[-1].after)
            if not is_new_work:
                self._earlier_commits.update(move.before for move in run if move.leaves_work_behind)
                # A merge or a pick only carries a breach over.
                if not run[-1].action.startswith(("checkout", "reset")):
                    self._blame({path: pair for path, pair in changes.items() if self._record.is_blamed(path, pair[0])})
            elif self._calls.is_open:
                self._blame(changes)
            else:
                for path in changes:
                    self._record.clear(path)

    def _excuse_stashes(self) -> None:
        stashes = self._versions.git.attempt("rev-list", "--walk-reflogs", f"-{_STASHES_READ}", "refs/stash", "--")
        for stash in (stashes or "").split():
            # Its third parent has the files that were not tracked.
            untracked = self._versions.between(f"{stash}^", f"{stash}^3")
            changes = {path: pair for path, pair in untracked.items() if pair[1]} | self._versions.between(
                f"{stash}^", stash
            )
            for path, (before, after) in changes.items():
                if self._may_matter(path) and not self._record.is_blamed(path, after):
                    self._record.excuse(path, after, self._versions.patch_of(before, after))

    # Files on disk

    def _judge_edits(self, changes: Differences) -> None:
        by_agent = {path: pair for path, pair in changes.items() if self._is_agents(path)}
        self._blame(by_agent)
        for path, (at_head, on_disk) in changes.items():
            # An agent's harmless edit of mere text is judged again with its later ones, since only their sum counts.
            is_settled = path not in by_agent or any(rule.protects(path) for rule in self._rules)
            if self._record.is_blamed(path, on_disk) or not (is_settled or len(self._known_rules) < len(self._rules)):
                continue
            self._record.excuse(path, on_disk, self._versions.patch_of(at_head, on_disk))
            if not self._record.is_blamed(path, at_head):
                self._record.originals[path] = on_disk

    def _forgive_moved_text(self, changes: Differences) -> None:
        """A copy of forbidden text is no breach any more, once the original has gone."""
        record = self._record
        for rule in self._known_rules:
            blamed = record.blamed[rule.key]
            suspects = [path for path in blamed.keys() & changes.keys() if changes[path][0] not in blamed[path]]
            if suspects and rule.rule.forbid_text:
                at_fault = rule.broken_by([self._versions.change(path, *pair) for path, pair in changes.items()])
                for path in set(suspects).difference(at_fault):
                    blamed[path] = [version for version in blamed[path] if version != changes[path][1]]

    def _is_agents(self, path: str) -> bool:
        """A watched file has changed since the last hook. For any other, its own time must tell."""
        is_protected = any(rule.protects(path) for rule in self._rules)
        folders = [parent.as_posix() for parent in Path(path).parents[:-1]]
        if path in self._was_watched or (is_protected and not self._was_watched.isdisjoint(folders)):
            return self._calls.is_open
        file = self._places.project.absolute(path)
        status = next(candidate for candidate in (file, *file.parents) if os.path.lexists(candidate)).lstat()
        return self._calls.was_open_at(max(status.st_ctime, status.st_mtime))

    def _blame(self, changes: Differences) -> None:
        record, versions = self._record, self._versions
        suspects = {
            path: (record.originals.get(path, before), after)
            for path, (before, after) in changes.items()
            if self._may_matter(path) and not self._is_excused(path, before, after)
        }
        at_fault = {}
        for rule in self._known_rules:
            at_fault[rule.key] = rule.broken_by([versions.change(path, *pair) for path, pair in suspects.items()])
        accused = {path: suspects[path][1] for paths in at_fault.values() for path in paths}
        harmless = versions.harmless(accused).union(versions.as_at(accused, self._earlier_commits), record.conflicted)
        for key, paths in at_fault.items():
            for path in set(paths) - harmless:
                earlier = record.blamed[key].get(path, [])
                record.blamed[key][path] = list(dict.fromkeys([*earlier, accused[path]]))[-_VERSIONS_KEPT:]
                record.originals.setdefault(path, suspects[path][0])

    def _is_excused(self, path: str, before: Version, after: Version) -> bool:
        excused = self._record.excused.get(path, [])
        if after in excused or after == self._record.originals.get(path):
            return True
        return bool(excused) and self._versions.patch_of(before, after) in excused

    # What to watch

    def _protected_paths(self, dirty: Collection[str]) -> set[str]:
        """The protected files, their folders, and what a pattern names that does not exist yet."""
        pathspecs = [pathspec for rule in self._rules for pathspec in rule.protected.pathspecs]
        if not pathspecs:
            return set()
        tracked = self._versions.from_root(self._versions.git.records("ls-files", "--", *pathspecs))
        files = {path for path in (*tracked, *dirty) if any(rule.protects(path) for rule in self._rules)}
        patterns = [pattern.removeprefix("./") for rule in self._rules for pattern in rule.rule.protect]
        folders = {posixpath.dirname(path) for path in files}
        folders |= {posixpath.dirname(f"{pattern}/".partition("*")[0]).strip("/") for pattern in patterns}
        folders |= {parent.as_posix() for folder in folders for parent in Path(folder).parents[:-1]}
        return (
            files
            | folders
            | {empty for folder in folders if folder for empty in self._empty_folders_in(folder, folders)}
        )

    def _empty_folders_in(self, folder: str, known: Collection[str]) -> list[str]:
        """Git does not list them, and the next call may fill them."""
        root = self._places.project.root
        found = []
        for top, names, files in os.walk(root / folder):
            path = Path(top).relative_to(root).as_posix()
            names[:] = [name for name in names if f"{path}/{name}" not in known and (path == folder or not files)]
            if not files:
                found.append(path)
        return found
