"""What an agent's tool call does, under any client. A replay loads this, so it imports next to nothing."""

import os

from feedback_hooks.repo.probes import event_field, event_from

# What a tool does. One that its client's table lacks may do anything.
WRITE = "write"  # Its arguments are a path, and the whole new text.
EDIT = "edit"  # A path, the old text, and the new.
PATCH = "patch"
SHELL = "shell"
READ = "read"  # A path, if it has one.

# The event's keys for a tool's name and its arguments. Then, for each tool: its name, what it does, and its keys.
Dialect = tuple[str, str, tuple[tuple[str, ...], ...]]
# Each is a part of a call, and then words. A call that has them all in that part is worth a closer look.
Clues = tuple[tuple[str, ...], ...]
WRITTEN_PATH, ANY_PATH, TEXT, COMMAND = "written path", "any path", "text", "command"

_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


class FileEdit:
    """`new` replaces `old`, or all of the file if `old` is None. `path` is absolute."""

    def __init__(self, path: str, old: str | None, new: str) -> None:
        self.path = path
        self.old = old
        self.new = new


class ToolCall:
    """One call, or a batch of them."""

    def __init__(self, event: object, dialect: Dialect, folder: str) -> None:
        self.edits: list[FileEdit] = []
        self.read_paths: list[str] = []
        self.command_lines: list[str] = []
        self.can_write = False
        self._folder = folder
        name_key, arguments_key, rows = dialect
        tools = {row[0]: row[1:] for row in rows}
        batch = event_field(event, "tool_calls")
        if not isinstance(batch, list) or not batch:
            batch = [event]
        for call in batch:
            kind, *keys = tools.get(_text(call, name_key), ("",))
            arguments = event_field(call, arguments_key)
            if isinstance(arguments, str) and arguments.startswith("{"):
                arguments = _parsed(arguments)
            self.can_write |= kind != READ
            self._take_in(kind, keys, arguments)

    def _take_in(self, kind: str, keys: list[str], arguments: object) -> None:
        first = _text(arguments, *keys[:1])
        if kind == PATCH:
            self._take_in_patch(first or _text(arguments))
        elif kind == SHELL:
            self.command_lines.append(first)
        elif kind == READ and keys and first:
            self.read_paths.append(self.absolute(first))
        elif kind == WRITE and first:
            self.edits.append(FileEdit(self.absolute(first), None, _text(arguments, keys[1])))
        elif kind == EDIT and first:
            parts = event_field(arguments, "edits")
            if not isinstance(parts, list):
                parts = [arguments]
            self.edits += [FileEdit(self.absolute(first), _text(part, keys[1]), _text(part, keys[2])) for part in parts]

    def _take_in_patch(self, patch: str) -> None:
        sections: list[tuple[str, list[str]]] = []
        for line in patch.splitlines():
            if line.strip().startswith(_PATCH_HEADERS):
                sections.append((line.strip(), []))
            elif sections:
                sections[-1][1].append(line)
        for header, lines in sections:
            old: str | None = "\n".join(line[1:] for line in lines if line.startswith("-"))
            if header.startswith(("*** Add", "*** Delete")):
                old = None
            new = "\n".join(line[1:] for line in lines if line.startswith("+"))
            self.edits.append(FileEdit(self.absolute(header.partition(": ")[2].strip()), old, new))

    def absolute(self, path: str) -> str:
        return os.path.abspath(os.path.join(self._folder, os.path.expanduser(path.replace("\0", ""))))


def _text(value: object, *keys: str) -> str:
    """A command may come as a list of words."""
    text = event_field(value, *keys)
    if isinstance(text, list):
        import shlex

        return shlex.join(map(str, text))
    if isinstance(text, str):
        return text.encode(errors="replace").decode()
    return ""


def _parsed(arguments: str) -> object:
    try:
        return event_from(arguments.encode(errors="replace"))
    except ValueError:
        return arguments


def event_summary(event: object, dialect: Dialect, folder: str, root: str, clues: Clues) -> tuple[bool, bool]:
    """Whether the call can write, and whether it has any of the clues. Most calls give the same two answers."""
    call = ToolCall(event, dialect, folder)
    command = " ".join(call.command_lines).translate(str.maketrans("", "", "'\"\\"))
    written = [path for edit in call.edits for path in (edit.path, os.path.realpath(edit.path))]
    texts = {
        WRITTEN_PATH: "\n".join(path.removeprefix(root) for path in written),
        ANY_PATH: "\n".join(path.removeprefix(root) for path in (*written, *call.read_paths)),
        TEXT: "\n".join(edit.new for edit in call.edits),
        COMMAND: command,
    }
    if command:
        texts[ANY_PATH] += f"\n{folder.removeprefix(root)}\n{command}"
    has_clue = any(texts[part] and all(word in texts[part] for word in words) for part, *words in clues)
    return call.can_write, has_clue
