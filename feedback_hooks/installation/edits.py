"""The edits that `setup` makes in other people's files. Each file is edited whole or left alone."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, errors_in, raise_errors
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.ledger.events import threads_folder
from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import locked, rewrite, safe_target, update


@dataclass(frozen=True)
class SetupChange:
    """`action` is create, change or delete for a file, and install or uninstall for the git hooks."""

    action: str
    path: str
    purpose: str


@dataclass
class SetupResult:
    """`changes` were made, or in a dry run would be. What could not be done is among the errors in `diagnostics`."""

    runner: str
    clients: list[str]
    changes: list[SetupChange] = field(default_factory=list)
    to_commit: list[str] = field(default_factory=list)
    left_alone: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not errors_in(self.diagnostics)


BEGIN = "feedback-hooks: begin"
END = "feedback-hooks: end"


class MarkedBlock(NamedTuple):
    """Offsets into the file's text. They take in both marker lines, whole."""

    start: int
    end: int


def find_block(file: TextFile) -> MarkedBlock | None:
    begins, ends = _marker_lines(file, BEGIN), _marker_lines(file, END)
    if not begins and not ends:
        return None
    if len(begins) != 1 or len(ends) != 1 or ends[0].start() < begins[0].start():
        row, column = file.locate([*begins, *ends][0].start())
        hint = f"Keep one `{BEGIN}` line with one `{END}` line after it, or delete them all."
        raise InvalidInputError(file.error("bad-config", row, column, "the block's markers do not pair up", hint))
    return MarkedBlock(begins[0].start(), ends[0].end())


def _marker_lines(file: TextFile, marker: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?m)^[ \t]*(#|<!--) {marker}\b.*\n?", file.text))


def ended(text: str, newline: str) -> str:
    """The text, ready for another line."""
    if not text or text.endswith("\n"):
        return text
    return text + newline


def with_paragraph(file: TextFile, lines: list[str]) -> str:
    """The file's text, then a blank line, then `lines`."""
    if not file.text:
        return file.joined(lines)
    return ended(file.text, file.newline) + file.newline + file.joined(lines)


def without_paragraph(file: TextFile, block: MarkedBlock) -> str:
    """The reverse of `with_paragraph`."""
    before = file.text[: block.start]
    if before.endswith(file.newline * 2):
        before = before.removesuffix(file.newline)
    return before + file.text[block.end :]


class Edit(NamedTuple):
    """`new_text` gives what a file should hold. Empty text means that the file can go."""

    path: str
    purpose: str
    new_text: Callable[[TextFile], str]


class EditedFile(NamedTuple):
    purpose: str
    old: TextFile
    new: TextFile

    @property
    def action(self) -> str:
        if not self.old.exists:
            return "create"
        if not self.new.exists:
            return "delete"
        return "change"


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


def make_unlocked_edit(project: Project, edit: Edit, dry_run: bool) -> Edited:
    """For a folder that may have no channel to hold the lock."""
    edited, _ = _plan([edit], Source(project))
    if dry_run:
        return edited
    for file in edited.files:
        if file.new.data is None:
            _delete(project, file.new.path)
        else:
            rewrite(safe_target(project, file.new.path), file.new.data)
    return edited


_LINK_MODE = "120000"
_MOST_LINKS = 20


def past_link_files(project: Project, path: str) -> str:
    """Without `core.symlinks`, git checks a link out as a file that holds its target's name. This follows those."""
    for _ in range(_MOST_LINKS):
        steps = [step.as_posix() for step in (PurePosixPath(path), *PurePosixPath(path).parents)]
        link = next((step for step in steps if _is_link_file(project, step)), None)
        if link is None:
            return path
        target = inputs.first_line(project.absolute(link)) or ""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(link), target) + path.removeprefix(link))
    raise InvalidInputError(error("unsafe-path", "this link leads round in a circle", "Put a real file there.", path))


def _is_link_file(project: Project, path: str) -> bool:
    git_path = project.git_path(path)
    if git_path is None or not project.absolute(path).is_file():
        return False
    entries = project.require_repository().git.index_entries([literal(git_path)])
    return any(entry.mode == _LINK_MODE for entry in entries)


def _plan(edits: list[Edit], source: Source) -> tuple[Edited, list[TextFile]]:
    edited = Edited([], [], [])
    planned = set()
    for edit in edits:
        path = edit.path
        try:
            path = past_link_files(source.project, path)
            real = inputs.real_path(source.project.absolute(path))
            if real in planned:  # Two clients' instructions may be one file.
                continue
            planned.add(real)
            old = source.text_file(path)
            new = _new_file(source.project, edit, old)
        except InvalidInputError as exception:
            edited.errors.extend(exception.diagnostics)
            edited.left_alone.append(edit.path)
            source.seen.pop(path, None)
            continue
        if new.data != old.data:
            edited.files.append(EditedFile(edit.purpose, old, new))
    return edited, [file.new for file in edited.files if file.new.exists]


def _new_file(project: Project, edit: Edit, old: TextFile) -> TextFile:
    text = edit.new_text(old)
    if text == old.text:
        return old
    raise_errors(old.problems())
    target = safe_target(project, old.path)
    if not project.holds(target):
        message = f"this leads out of the work tree, to {target}, which other projects may share"
        raise InvalidInputError(error("unsafe-path", message, "Put a real file or folder there.", edit.path))
    if text:
        return old.with_text(text)
    if old.path == edit.path and not project.absolute(edit.path).is_symlink():
        return TextFile(edit.path, None)
    if edit.path.endswith(".json"):  # The link must still lead to something that its reader accepts.
        return old.with_text("{}\n")
    return old.with_text("")


def _delete(project: Project, path: str) -> None:
    """Delete a file and any folders that this leaves empty, since `setup` takes a client's folder for its use."""
    file = project.absolute(path)
    file.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in file.parents:
            if not folder.is_relative_to(project.root) or folder == project.root:
                break
            folder.rmdir()


ATTRIBUTES_FILE = ".gitattributes"


def _attributes_line(project: Project) -> str:
    pattern = re.sub(r"[\\*?[]", r"\\\g<0>", threads_folder(project.settings.channel_dir)).replace(" ", "[[:space:]]")
    return f"/{pattern}/** linguist-generated"


def with_attributes(project: Project, file: TextFile) -> str:
    line = _attributes_line(project)
    if line in file.bare_lines:
        return file.text
    end = len(file.lines)
    return file.edited([(end, end, file.joined([line]))]).text


def without_attributes(project: Project, file: TextFile) -> str:
    line = _attributes_line(project)
    return "".join(kept for kept in file.lines if kept.rstrip("\r\n") != line)
