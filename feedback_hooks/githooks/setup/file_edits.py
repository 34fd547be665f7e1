"""Making `setup`'s edits. Each file is edited whole or left alone, whatever happens to the others."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, raise_errors
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.symlinks import safe_target
from feedback_hooks.repo.writing import locked, update


class Edit(NamedTuple):
    """`new_text` gives what a file should hold. Empty text means that the file can go."""

    path: str
    purpose: str
    new_text: Callable[[TextFile], str]


class EditedFile(NamedTuple):
    """A `new` that does not exist has been deleted."""

    purpose: str
    old: TextFile
    new: TextFile


class Edited(NamedTuple):
    files: list[EditedFile]
    errors: list[Diagnostic]
    left_alone: list[str]


def make_edits(project: Project, edits: list[Edit], dry_run: bool) -> Edited:
    channel_dir = project.settings.channel_dir
    edited = update(project, channel_dir, partial(_plan, edits), dry_run)
    deleted = [file.new.path for file in edited.files if not file.new.exists]
    if deleted and not dry_run:
        with locked(project, channel_dir):
            for path in deleted:
                _delete(project, path)
    return edited


def _plan(edits: list[Edit], source: Source) -> tuple[Edited, list[TextFile]]:
    edited = Edited([], [], [])
    for edit in edits:
        try:
            old = source.text_file(edit.path)
            new = _new_file(source.project, edit, old)
        except InvalidInputError as exception:
            edited.errors.extend(exception.diagnostics)
            edited.left_alone.append(edit.path)
            source.seen.pop(edit.path, None)
            continue
        if new.data != old.data:
            edited.files.append(EditedFile(edit.purpose, old, new))
    return edited, [file.new for file in edited.files if file.new.exists]


def _new_file(project: Project, edit: Edit, old: TextFile) -> TextFile:
    text = edit.new_text(old)
    if text == old.text:
        return old
    raise_errors(old.problems())
    target = safe_target(project, edit.path)
    if not project.holds(target):
        message = f"this leads out of the work tree, to {target}, which other projects may share"
        raise InvalidInputError(error("unsafe-path", message, "Put a real file or folder there.", edit.path))
    if text:
        return old.with_text(text)
    if not project.absolute(edit.path).is_symlink():
        return TextFile(edit.path, None)
    if edit.path.endswith(".json"):  # The link must still lead to something that its reader accepts.
        return old.with_text("{}\n")
    return old.with_text("")


def _delete(project: Project, path: str) -> None:
    """With the folders that this leaves empty, since `setup` takes a client's folder to show that it is in use."""
    file = project.absolute(path)
    file.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in file.parents:
            if not folder.is_relative_to(project.root) or folder == project.root:
                break
            folder.rmdir()
