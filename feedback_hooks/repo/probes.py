"""The raw looks at the world that a run notes and a replay repeats.

A replay loads this module, so it imports only what the interpreter has loaded already. Other code uses `inputs`.
"""

import os
import stat
import sys

FILE = "file"
FOLDER = "folder"
SPECIAL = "special"

# An empty pipe takes this much on every system, so writing it cannot block.
_PIPE_BYTES = 4096


def kind(path: str) -> str | None:
    """FILE, FOLDER or SPECIAL, through any symlink; None if nothing can be found there."""
    try:
        mode = os.stat(path).st_mode
    except (OSError, ValueError):
        return None
    if stat.S_ISREG(mode):
        return FILE
    if stat.S_ISDIR(mode):
        return FOLDER
    return SPECIAL


def contents(path: str, limit: int) -> bytes | int | str | None:
    """The file's bytes; its size if that is past `limit`; SPECIAL if it is not a regular file; None if it is absent."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would hang the commit.
            return SPECIAL
        if status.st_size > limit:
            return status.st_size
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def symbolic_ref(path: str) -> str | None:
    """The ref that a HEAD file names. A detached HEAD gives None, so that its commit's id is not noted."""
    data = contents(path, _PIPE_BYTES)
    if isinstance(data, bytes) and data.startswith(b"ref:"):
        return os.fsdecode(data.removeprefix(b"ref:").strip())
    return None


def listing(path: str) -> list[str]:
    try:
        return sorted(os.listdir(path))
    except (FileNotFoundError, NotADirectoryError):
        return []


def is_symlink(path: str) -> bool:
    return os.path.islink(path)


def is_executable(path: str) -> bool:
    return os.access(path, os.X_OK)


def real_path(path: str) -> str:
    return os.path.realpath(path)


def variable(name: str) -> str | None:
    return os.environ.get(name)


def stdin_is_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def touch(path: str) -> None:
    """Set the file's time to now, making it if need be. Agents' sandboxes often forbid that, which is no fault."""
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab"):
            os.utime(path)
    except OSError:
        return


def event_field(event: object, keys: tuple[str, ...]) -> object:
    value = event
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def environment_with(replacements: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Our environment, with new values for those variables of `replacements` that are set."""
    environment = dict(os.environ)
    for name, value in replacements:
        if name in environment:
            environment[name] = value
    return environment


class Process:
    """A command that has been started. Several can run side by side."""

    def __init__(self, process_id: int, output_pipe: int) -> None:
        self._process_id = process_id
        self._output_pipe = output_pipe

    def finish(self) -> tuple[int, bytes]:
        """Its exit status and its output."""
        with open(self._output_pipe, "rb", buffering=0) as pipe:
            output = pipe.read()
        _, wait_status = os.waitpid(self._process_id, 0)
        return os.waitstatus_to_exitcode(wait_status), output


def can_spawn(stdin: bytes) -> bool:
    return hasattr(os, "posix_spawnp") and len(stdin) <= _PIPE_BYTES


def spawn(command: tuple[str, ...], replacements: tuple[tuple[str, str], ...], stdin: bytes) -> Process:
    """Start `command` without the subprocess module, which takes longer to load than git takes to answer."""
    input_reader, input_writer = os.pipe()
    os.write(input_writer, stdin)
    os.close(input_writer)
    output_reader, output_writer = os.pipe()
    actions = [
        (os.POSIX_SPAWN_DUP2, input_reader, 0),
        (os.POSIX_SPAWN_DUP2, output_writer, 1),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    try:
        process_id = os.posix_spawnp(command[0], command, environment_with(replacements), file_actions=actions)
    except OSError:
        os.close(output_reader)
        raise
    finally:
        os.close(input_reader)
        os.close(output_writer)
    return Process(process_id, output_reader)


def command_result(
    command: tuple[str, ...], replacements: tuple[tuple[str, str], ...], stdin: bytes
) -> tuple[int, bytes]:
    """A command's exit status and output."""
    if can_spawn(stdin):
        return spawn(command, replacements, stdin).finish()
    import subprocess

    done = subprocess.run(command, input=stdin, env=environment_with(replacements), capture_output=True, check=False)
    return done.returncode, done.stdout
