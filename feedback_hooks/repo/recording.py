"""What one run of the command line has asked and printed. A replay loads this module, so it imports next to nothing."""

import sys
import time

from feedback_hooks.repo import git_process
from feedback_hooks.repo.cache import Cache
from feedback_hooks.repo.git_process import Arguments, Locations, Process

# The name of a probe, and its arguments.
Question = tuple[str, tuple]  # type: ignore[type-arg]
_Query = tuple[str, Locations, Arguments, bytes]

# How the queries about refs and settings start. They are quick, and no command of ours changes their answers.
_STABLE_QUERIES = ("cat-file --batch-check", "config --get", "for-each-ref", "rev-parse")
_MOST_EARLY_QUERIES = 8
_FRESH_SECONDS = 0.5


class EarlyQueries:
    """Git's queries, started before their answers are needed. A full run reuses those that a failed replay made."""

    def __init__(self) -> None:
        self._running: dict[_Query, Process] = {}
        self._results: dict[_Query, tuple[int, bytes]] = {}

    def start(self, top: str, locations: Locations, arguments: Arguments, stdin: bytes) -> None:
        query = top, locations, arguments, stdin
        if query in self._running or query in self._results:
            return
        if not git_process.is_query(arguments):
            raise ValueError(f"git {arguments[0]} is not a query")
        process = git_process.start(*query)
        if process:
            self._running[query] = process

    def result(self, top: str, locations: Locations, arguments: Arguments, stdin: bytes) -> tuple[int, bytes]:
        query = top, locations, arguments, stdin
        if query in self._running:
            self._results[query] = self._running.pop(query).finish()
        if query not in self._results:
            self._results[query] = git_process.git_result(*query)
        return self._results[query]

    def finish(self) -> None:
        """Leave no process behind."""
        while self._running:
            _, process = self._running.popitem()
            process.finish()


class HeadStart:
    """For a command that is never replayed: what it asked git last time is asked while Python loads it."""

    def __init__(self, cache: Cache | None, command: str) -> None:
        self._cache = cache
        self._name = f"queries-{command}"
        self._expected: list[_Query] = []
        self._asked: list[_Query] = []
        self._early = EarlyQueries()
        self._stale_at = time.monotonic() + _FRESH_SECONDS

    def start(self) -> None:
        self._expected = (self._cache and self._cache.load(self._name)) or []  # type: ignore[assignment]
        try:
            for query in self._expected:
                self._early.start(*query)
        except (OSError, ValueError):  # The command meets the same trouble, and reports it.
            return

    def result(self, query: _Query) -> tuple[int, bytes]:
        """An early answer serves once, and only at the start, since a command may go on to wait for a change."""
        is_early = time.monotonic() < self._stale_at and len(self._asked) < _MOST_EARLY_QUERIES
        if not (is_early and " ".join(query[2]).startswith(_STABLE_QUERIES)) or query in self._asked:
            return git_process.git_result(*query)
        self._asked.append(query)
        return self._early.result(*query)

    def finish(self) -> None:
        self._early.finish()
        if self._cache and self._asked and self._asked != self._expected:
            self._cache.save(self._name, self._asked)


class Recording:
    """While one is entered, `inputs` notes its answers in it, and it copies what is printed."""

    current: "Recording | None" = None

    def __init__(self, cache: Cache | None, is_replayable: bool, head_start: HeadStart | None = None) -> None:
        self.cache = cache
        self.head_start = head_start
        self.is_replayable = is_replayable
        self.started_at = time.time()
        self.early_queries = EarlyQueries()
        self.answers: dict[Question, object] = {}
        self.answers_of_idle_run: dict[Question, object] = {}
        self.found_once: dict[str, object] = {}
        self.actions: list[tuple[str, ...]] = []
        self.output: list[tuple[str, str]] = []

    def __enter__(self) -> "Recording":
        Recording.current = self
        self._streams = sys.stdout, sys.stderr
        if self.is_replayable:
            sys.stdout = _CopiedStream("stdout", sys.stdout, self)
            sys.stderr = _CopiedStream("stderr", sys.stderr, self)
        return self

    def __exit__(self, *_: object) -> None:
        sys.stdout, sys.stderr = self._streams
        Recording.current = None

    def note(self, question: Question, answer: object) -> None:
        if not self.is_replayable:
            return
        first_answer = self.answers.setdefault(question, answer)
        if first_answer != answer:  # The world changed under the run.
            self.is_replayable = False


class _CopiedStream:
    """A text stream that also gives what is written to a recording."""

    def __init__(self, name: str, stream: object, recording: Recording) -> None:
        self._name = name
        self._stream = stream
        self._recording = recording

    def write(self, text: str) -> object:
        if text:
            self._recording.output.append((self._name, text))
        return self._stream.write(text)  # type: ignore[attr-defined]

    def __getattr__(self, attribute: str) -> object:
        if attribute not in ("flush", "isatty", "encoding"):  # Output could get past us by any other.
            self._recording.is_replayable = False
        return getattr(self._stream, attribute)
