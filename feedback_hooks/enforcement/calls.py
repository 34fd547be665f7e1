"""A tool call against the rules: before it runs, whether to deny it, and after it, which paths it has touched."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from feedback_hooks.enforcement.matcher import Change, RuleMatcher
from feedback_hooks.enforcement.shell_lines import commands_in, possible_paths_in
from feedback_hooks.enforcement.versions import Versions, text_of_file
from feedback_hooks.gates.paths import GATES_FOLDER, gates_folder
from feedback_hooks.ledger.places import Places
from feedback_hooks.repo.tool_calls import ANY_PATH, COMMAND, TEXT, WRITTEN_PATH, Clues, FileEdit, ToolCall


def clues_to_breaches(rules: Sequence[RuleMatcher]) -> Clues:
    clues: list[tuple[str, ...]] = [(WRITTEN_PATH, GATES_FOLDER)]
    for rule in rules:
        clues += [(WRITTEN_PATH, clue) for clue in rule.protected.clues]
        clues += [(TEXT, text) for text in rule.rule.forbid_text]
        clues += [(COMMAND, *words) for words in rule.commands]
        if rule.concerns_files:
            clues.append((COMMAND, "git", "stash"))
    return tuple(dict.fromkeys(clues))


def may_stash(call: ToolCall) -> bool:
    return any("stash" in line for line in call.command_lines)


def clues_to_paths(rules: Sequence[RuleMatcher]) -> Clues:
    return tuple((ANY_PATH, clue) for rule in rules for clue in rule.scope.clues)


def denial_of(
    call: ToolCall, places: Places, rules: Sequence[RuleMatcher], broken: Collection[str], command: str
) -> str:
    """What to tell an agent in place of running this call; empty if it may run."""
    edits = [(path, edit) for edit in call.edits for path in _from_a_root(places, edit.path)]
    for path, edit in edits:
        if _answers_gate(places, path, edit):
            return f"This call was not run: only a person fills in {path}. Run `{command} gate wait {path}`."
    commands = [words for line in call.command_lines for words in commands_in(line)]
    changes = [
        Change(path, partial(_replaced_text, edit), partial(str, edit.new))
        for path, edit in edits
        if path not in broken
    ]
    for rule in rules:
        paths = rule.broken_by(changes)
        if paths and places.project.repository:
            paths = _still_at_fault(Versions(places), rule, changes, paths)
        forbidden = rule.forbidden_among(commands)
        if not (paths or forbidden):
            continue
        fault = f"runs `{forbidden}`"
        if paths:
            fault = rule.fault_in(paths)
        return (
            f"This call was not run: it {fault}. That breaks a person's rule, {rule.name}. Do not get round it another"
            f' way. If the work needs an exception, run `{command} ask "..."`, and go on with something else.'
        )
    return ""


def _still_at_fault(versions: Versions, rule: RuleMatcher, changes: list[Change], paths: list[str]) -> list[str]:
    """A file in conflict may be edited. Text that an earlier call has taken out may be put in elsewhere."""
    if not all(map(rule.protects, paths)):
        dirty = list(filter(rule.forbids_text_in, versions.dirty_paths()))
        earlier = [
            Change(path, partial(versions.text_of, version), partial(versions.text_on_disk, path))
            for path, version in versions.at("HEAD", dirty).items()
        ]
        at_fault = rule.broken_by(earlier + changes)
        paths = [path for path in paths if path in at_fault]
    conflicted = versions.conflicted()
    return [path for path in paths if path not in conflicted]


def rules_touched(call: ToolCall, places: Places, rules: Sequence[RuleMatcher]) -> set[str]:
    """The keys of those whose paths the call has read or changed."""
    files = [*call.read_paths, *(edit.path for edit in call.edits)]
    for line in call.command_lines:
        named = {call.absolute(word): word for word in possible_paths_in(line)}
        # One with a slash may be a wildcard, or a file that the command has deleted.
        files += [path for path, word in named.items() if os.path.isfile(path) or "/" in word]
    files = [file for file in files if not os.path.isdir(file)]
    paths = [path for file in files for path in _from_a_root(places, file)]
    return {rule.key for rule in rules if any(map(rule.scope.match, paths))}


def _from_a_root(places: Places, file: str) -> Iterator[str]:
    """Its path in whichever work tree holds it, as it was named and through any symlinks."""
    roots = _deepest_first(tree.top / places.project.git_prefix for tree in places.work_trees if tree.top)
    for path in dict.fromkeys([Path(file), Path(os.path.realpath(file))]):
        root = next((root for root in roots if path.is_relative_to(root)), None)
        if root and ".git" not in path.relative_to(root).parts:
            yield path.relative_to(root).as_posix()


def _deepest_first(folders: Iterable[Path]) -> list[Path]:
    return sorted(folders, key=lambda folder: len(folder.parts), reverse=True)


def _replaced_text(edit: FileEdit) -> str:
    if edit.old is not None:
        return edit.old
    return text_of_file(edit.path)


def _answers_gate(places: Places, path: str, edit: FileEdit) -> bool:
    """An agent may write a new gate by hand, as long as it leaves it open."""
    if not (path.startswith(f"{gates_folder(places.project)}/") and path.endswith(".yaml")):
        return False
    return os.path.exists(edit.path) or re.search(r"(?im)^done: *(true|yes)", edit.new) is not None
