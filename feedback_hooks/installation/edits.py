"""The edits that `setup` makes in other people's files. Each file is edited whole or left alone."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from feedback_hooks.agents.client_config import UnknownConfigShape, with_our_hooks, without_our_hooks
from feedback_hooks.agents.clients.vocabulary import Client, JsonObject
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, errors_in, raise_errors
from feedback_hooks.formats.json_edit import with_value
from feedback_hooks.formats.json_file import parse_json
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.ledger.events import threads_folder
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import locked, safe_target, update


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


def with_client_hooks(client: Client, file: TextFile) -> str:
    return _edited(client, file, with_our_hooks)


def without_client_hooks(client: Client, file: TextFile) -> str:
    if not has_client_hooks(file):  # Then it does not matter whether it can be parsed.
        return file.text
    return _edited(client, file, without_our_hooks)


def has_client_hooks(file: TextFile) -> bool:
    return "agent-hook" in file.text


def _edited(client: Client, file: TextFile, edit: Callable[[Client, JsonObject], JsonObject]) -> str:
    config = {}
    if file.text.strip():
        config = parse_json(file).value
    try:
        edited = edit(client, config)
    except UnknownConfigShape as reason:
        message = f"this is not a config of {client.title}: {reason}"
        raise InvalidInputError(error("bad-config", message, "Mend the file.", file.path)) from None
    if not edited:
        return ""
    return with_value(file.text, edited, file.newline)


INSTRUCTIONS_FILE = "AGENTS.md"
_BLOCK = f"""\
<!-- {BEGIN} -->

## Feedback from people

People steer your work through `feedback-hooks`. A BLOCKER comes first.

- Run `feedback-hooks brief` before you start, and again before you stop.
- To answer an entry: `feedback-hooks reply ID "TEXT"`.
- Once it is done: `feedback-hooks resolve ID "what you did" --evidence FILE`,
  where FILE holds output that shows it, such as the tests'.
- To ask a person: `feedback-hooks ask "QUESTION"`. Go on with other work.
- If one of these prints a commit to make, commit those files with your work.
- Never edit, tick or remove a person's entry, and never answer a gate yourself.
<!-- {END} -->
"""


def with_instructions(file: TextFile) -> str:
    block = find_block(file)
    if block is None:
        return with_paragraph(file, _BLOCK.splitlines())
    if file.text[block.start : block.end].split() == _BLOCK.split():  # A formatter may have wrapped it anew.
        return file.text
    return file.text[: block.start] + file.joined(_BLOCK.splitlines()) + file.text[block.end :]


def without_instructions(file: TextFile) -> str:
    block = find_block(file)
    if block is None:
        return file.text
    return without_paragraph(file, block)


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
