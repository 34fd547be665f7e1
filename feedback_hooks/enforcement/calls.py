"""A tool call against the rules: before it runs, whether to deny it, and after it, which paths it has touched."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from feedback_hooks.enforcement.matcher import Change, RuleMatcher
from feedback_hooks.enforcement.shell_lines import commands_in
from feedback_hooks.enforcement.versions import LARGEST_FILE, Versions
from feedback_hooks.gates.paths import GATES_FOLDER, gates_folder
from feedback_hooks.ledger.places import Places
from feedback_hooks.repo.tool_calls import ANY_PATH, COMMAND, TEXT, WRITTEN_PATH, Clues, FileEdit, ToolCall


def clues_to_breaches(rules: Sequence[RuleMatcher]) -> Clues:
    clues: list[tuple[str, ...]] = [(WRITTEN_PATH, GATES_FOLDER)]
    for rule in rules:
        clues += [(WRITTEN_PATH, clue) for clue in rule.protected.clues]
        clues += [(TEXT, text) for text in rule.rule.forbid_text]
        clues += [(COMMAND, *words) for words in rule.commands]
    return tuple(dict.fromkeys(clues))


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
            conflicted = Versions(places).conflicted()
            paths = [path for path in paths if path not in conflicted]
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


def rules_touched(call: ToolCall, places: Places, rules: Sequence[RuleMatcher]) -> set[str]:
    """The keys of those whose paths the call has read or changed. Any word of a command may be a path."""
    files = [*call.read_paths, *(edit.path for edit in call.edits)]
    words = {word for line in call.command_lines for command in commands_in(line) for word in command[1:]}
    files += filter(os.path.isfile, map(call.absolute, words))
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
    if not os.path.isfile(edit.path):
        return ""
    with open(edit.path, "rb") as file:
        return file.read(LARGEST_FILE).decode(errors="replace")


def _answers_gate(places: Places, path: str, edit: FileEdit) -> bool:
    """An agent may write a new gate by hand, as long as it leaves it open."""
    if not (path.startswith(f"{gates_folder(places.project)}/") and path.endswith(".yaml")):
        return False
    return os.path.exists(edit.path) or re.search(r"(?im)^done: *(true|yes)", edit.new) is not None
