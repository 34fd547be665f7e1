"""How `hook`, `agent-hook`, `next` and `validate` read the world.

While a run is being recorded, each look is noted with its answer. If every answer is the same next time, the run's
output is repeated without running it. So code on those paths reads through this module alone, and calls
`not_replayable` when it writes, defers work, or depends on anything else.
"""

import fnmatch
import gc
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, TypeVar, cast

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.textfile import MARKDOWN_BYTES, MIB
from feedback_hooks.repo import git_process, probes, tool_calls
from feedback_hooks.repo.git_process import Arguments, Locations
from feedback_hooks.repo.recording import Recording

StrPath = str | os.PathLike[str]
Answer = TypeVar("Answer")
_MOST_NAMES_LISTED_AGAIN = 500


def not_replayable() -> None:
    """This run must be made in full next time too."""
    if Recording.current:
        Recording.current.is_replayable = False


def _note(probe: Callable[..., object], arguments: tuple[object, ...], answer: object) -> None:
    if Recording.current:
        Recording.current.note((probe.__name__, arguments), answer)


def _look(probe: Callable[..., Answer], *arguments: object) -> Answer:
    """Until a run has written something, it need not ask a question twice."""
    recording = Recording.current
    question = probe.__name__, arguments
    if recording and recording.is_replayable and probe is not probes.contents and question in recording.answers:
        return cast(Answer, recording.answers[question])
    try:
        answer = probe(*arguments)
    except (OSError, ValueError):
        not_replayable()
        raise
    _note(probe, arguments, answer)
    return answer


def once(name: str, find: Callable[[], Answer]) -> Answer:
    """For what cannot change during one run of the command line."""
    if Recording.current is None:
        return find()
    if name not in Recording.current.found_once:
        Recording.current.found_once[name] = find()
    return cast(Answer, Recording.current.found_once[name])


def check_size(shown_path: str, size: int, limit: int) -> None:
    if size > limit:
        message = f"the file is larger than the limit of {limit // MIB} MiB"
        raise InvalidInputError(error("too-large", message, "Move some of it to another file.", shown_path))


def read_bytes(path: StrPath, shown_path: str = "", limit: int = MARKDOWN_BYTES) -> bytes | None:
    """The file's bytes, or None if there is no such file. Errors name it as `shown_path`."""
    found = _look(probes.contents, os.fspath(path), limit)
    if found is None or isinstance(found, bytes):
        return found
    shown_path = shown_path or os.fspath(path)
    if isinstance(found, int):
        check_size(shown_path, found, limit)
    hint = "Give the path of a text file."
    raise InvalidInputError(error("unreadable", "this is not a regular file", hint, shown_path))


def first_line(path: StrPath) -> str | None:
    """The first line of one of git's small files; None if there is no such file."""
    found = _look(probes.contents, os.fspath(path), MIB)
    if not isinstance(found, bytes):
        return None
    return os.fsdecode(found).partition("\n")[0].rstrip("\r")


def symbolic_ref(path: StrPath) -> str | None:
    """The ref that a HEAD file names; None if HEAD is detached."""
    return _look(probes.symbolic_ref, os.fspath(path))


def exists(path: StrPath) -> bool:
    return _look(probes.kind, os.fspath(path)) is not None


def is_file(path: StrPath) -> bool:
    return _look(probes.kind, os.fspath(path)) == probes.FILE


def is_dir(path: StrPath) -> bool:
    return _look(probes.kind, os.fspath(path)) == probes.FOLDER


def stamp(paths: Iterable[StrPath]) -> str:
    """A value that changes whenever one of these files does, or a name in one of these folders."""
    return _look(probes.stamp, tuple(map(str, paths)))


def holds_stamp(file: StrPath, paths: Iterable[StrPath]) -> bool:
    """Whether a small file has the present `stamp` of these paths. The stamp itself is not noted."""
    return _look(probes.holds_stamp, os.fspath(file), tuple(map(str, paths)))


def is_past(seconds: float) -> bool:
    """Whether this time has come. Unlike `now`, it leaves the run replayable."""
    return _look(probes.is_past, seconds)


def is_newer_than(path: StrPath, seconds: float) -> bool:
    """Whether the file was touched within this many seconds."""
    return _look(probes.is_newer_than, os.fspath(path), seconds)


def is_symlink(path: StrPath) -> bool:
    return _look(probes.is_symlink, os.fspath(path))


def is_executable(path: StrPath) -> bool:
    return _look(probes.is_executable, os.fspath(path))


def list_folder(path: StrPath) -> list[str]:
    """The names in a folder, sorted; none if there is no such folder."""
    return list(_look(probes.listing, os.fspath(path)))


def list_growing_folder(path: StrPath) -> list[str]:
    """As `list_folder`, for a folder of events. Once it is large, a replay goes by its time, and does not list it."""
    folder = os.fspath(path)
    stamp = probes.folder_stamp(folder)
    names = probes.listing(folder)
    if stamp and len(names) > _MOST_NAMES_LISTED_AGAIN:
        _note(probes.folder_stamp, (folder,), stamp)
    else:
        _note(probes.listing, (folder,), names)
    return names


def glob(folder: StrPath, pattern: str) -> list[str]:
    """The paths under `folder` that match, with forward slashes. Wildcards skip hidden names; `**` is any depth."""
    found = _matches(Path(folder), PurePosixPath(pattern).parts)
    return sorted({path.relative_to(folder).as_posix() for path in found})


def _matches(path: Path, parts: tuple[str, ...]) -> Iterator[Path]:
    if not parts:
        if exists(path):
            yield path
        return
    part, rest = parts[0], parts[1:]
    if not any(wildcard in part for wildcard in "*?["):
        yield from _matches(path / part, rest)
        return
    try:
        names = list_folder(path)
    except OSError:  # As in a shell, a folder that cannot be read has no matches.
        return
    if not part.startswith("."):
        names = [name for name in names if not name.startswith(".")]
    if part == "**":
        yield from _matches(path, rest)
        for name in names:
            yield from _matches(path / name, parts)
    else:
        for name in fnmatch.filter(names, part):
            yield from _matches(path / name, rest)


def real_path(path: StrPath) -> Path:
    """The absolute path, without symlinks."""
    return Path(_look(probes.real_path, os.fspath(path)))


def current_folder() -> Path:
    """This needs no note, since runs are filed by their folder."""
    return Path.cwd()


def variable(name: str) -> str | None:
    return _look(probes.variable, name)


def variable_names(prefix: str) -> list[str]:
    """The names of the variables that start with `prefix`."""
    return list(_look(probes.variable_names, prefix))


def git_result(top: str, locations: Locations, arguments: Arguments, stdin: bytes) -> tuple[int, bytes]:
    """Git's exit status and output. Only `repo.git` calls this."""
    if not git_process.is_query(arguments):
        not_replayable()
    recording = Recording.current
    if recording and recording.head_start:
        return recording.head_start.result((top, locations, arguments, stdin))
    if not (recording and recording.is_replayable):  # The run may have changed something, so no early answer will do.
        return git_process.git_result(top, locations, arguments, stdin)
    try:
        result = recording.early_queries.result(top, locations, arguments, stdin)
    except (OSError, ValueError):
        not_replayable()
        raise
    _note(git_process.git_result, (top, locations, arguments, stdin), result)
    return result


def stdin_is_terminal() -> bool:
    """This needs no note, since runs are filed by which of their streams are terminals."""
    if sys.platform == "win32" and sys.stdin.isatty():  # pragma: no cover
        # Windows calls its null device a terminal too, but it is no console.
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return sys.stdin.isatty()


def has_terminal() -> bool:
    return any(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def read_stdin() -> bytes:
    not_replayable()
    return sys.stdin.buffer.read()


class Payload(NamedTuple):
    """The JSON object that an agent's client sends on stdin. Only the fields that are asked for are noted."""

    document: dict[str, Any]

    def get(self, *keys: str) -> Any:
        """The value that `keys` lead to, or None."""
        return self._look(probes.event_field, *keys)

    def has(self, *keys: str) -> bool:
        """Whether the field is there and not null. Its value is not noted."""
        return self._look(probes.event_has, *keys)

    def field_is(self, key: str, value: str | bool) -> bool:
        """Whether the field has this value. No other value is told apart in the notes."""
        return self._look(probes.event_field_is, key, value)

    def field_has(self, key: str, words: str) -> bool:
        """Whether the field is a text with these words in it."""
        return self._look(probes.event_field_has, key, words)

    def summary(
        self, dialect: tool_calls.Dialect, folder: str, root: str, clues: tool_calls.Clues
    ) -> tuple[bool, bool]:
        """Whether its tool call can write, and whether that has any of the clues."""
        return self._look(tool_calls.event_summary, dialect, folder, root, clues)

    def _look(self, probe: Callable[..., Answer], *arguments: object) -> Answer:
        answer = probe(self.document, *arguments)
        _note(probe, arguments, answer)
        return answer


def read_payload() -> Payload:
    """Raises ValueError unless stdin holds a JSON object."""
    try:
        document = probes.event_from(sys.stdin.buffer.read())
    except (ValueError, RecursionError) as fault:
        not_replayable()
        raise ValueError(f"stdin is not JSON ({fault})") from None
    if not isinstance(document, dict):
        not_replayable()
        raise ValueError("stdin is not a JSON object")
    _note(probes.event_is_object, (), True)
    return Payload(document)


def now() -> float:
    """Seconds since the epoch."""
    not_replayable()
    return time.time()


def pause(seconds: float) -> None:
    """Sleep between two rounds of a wait. That may last for days, so the last round's garbage is collected."""
    gc.collect(generation=0)
    time.sleep(seconds)


def started_at() -> float:
    """When this command began, in seconds since the epoch."""
    not_replayable()
    if Recording.current:
        return Recording.current.started_at
    return time.time()


def touch(path: StrPath) -> None:
    """Set a file's time to now, making it if need be and if that is allowed. A replay does so too."""
    _act(probes.touch, os.fspath(path))


def remove(path: StrPath) -> None:
    """Delete a file that `touch` or `log_time` made. A replay does so too."""
    _act(probes.remove, os.fspath(path))


def log_time(path: StrPath, words: str) -> None:
    """Add a line to a file: the time, and then `words`. A replay does so too."""
    _act(probes.log_time, os.fspath(path), words)


def _act(action: Callable[..., None], *arguments: str) -> None:
    action(*arguments)
    if Recording.current:
        Recording.current.actions.append((action.__name__, *arguments))


def passes_if_git_says_nothing(top: str, locations: Locations, arguments: Arguments) -> None:
    """Record a second, silent run: one that is like this one so far, but in which this git query prints nothing."""
    recording = Recording.current
    if recording and recording.is_replayable:
        question = git_process.git_result.__name__, (top, locations, arguments, b"")
        recording.answers_of_idle_run = {**recording.answers, question: (0, b"")}


def recall(name: str) -> Any:
    """What an earlier run of this installation asked to `remember`, or None. It must only ever save time."""
    if Recording.current and Recording.current.cache:
        return Recording.current.cache.load(name)
    return None


def remember(name: str, value: object) -> None:
    """Keep a value that is made of built-in types, if this run has a cache."""
    if Recording.current and Recording.current.cache:
        Recording.current.cache.save(name, value)
