"""The fast path: repeating an earlier run's output when nothing that it looked at has changed.

A full run is recorded as a note: each question that it asked of the world with a fingerprint of the answer, and what
it printed and returned. A later run of the same command line asks the questions again. If all the answers match, it
is done before the application has been imported. Any doubt means the full run.
"""

import io
import marshal
import os
import sys

from feedback_hooks.repo import git_process, probes, tool_calls
from feedback_hooks.repo.cache import Cache, fingerprint
from feedback_hooks.repo.recording import Question, Recording

REPLAYABLE = ("hook", "agent-hook", "next", "validate")
MOST_NOTES = 32
_MOST_BYTES = 2 * 1024 * 1024  # Of all the notes for one command line.
_EXIT_CODES = (0, 1, 2)  # A fault may be gone next time, with no change that we could see.

# The probes, in the order of asking. Those first are the quickest, and the likeliest to rule a note out.
_PROBES = {
    "variable": probes.variable,
    "variable_names": probes.variable_names,
    "event_is_object": probes.event_is_object,
    "event_field": probes.event_field,
    "event_has": probes.event_has,
    "event_field_is": probes.event_field_is,
    "event_field_has": probes.event_field_has,
    "event_summary": tool_calls.event_summary,
    "is_past": probes.is_past,
    "is_newer_than": probes.is_newer_than,
    "contents": probes.contents,
    "listing": probes.listing,
    "folder_stamp": probes.folder_stamp,
    "kind": probes.kind,
    "symbolic_ref": probes.symbolic_ref,
    "is_symlink": probes.is_symlink,
    "is_executable": probes.is_executable,
    "real_path": probes.real_path,
    "stamp": probes.stamp,
    "holds_stamp": probes.holds_stamp,
    "git_result": git_process.git_result,
}

_ACTIONS = {"touch": probes.touch, "remove": probes.remove, "log_time": probes.log_time}

# Each question with its answer's fingerprint.
Checks = list[tuple[Question, bytes]]


class Replayer:
    """Repeats, and keeps, the runs of one command line. `recording` is for the full run, if one is needed."""

    def __init__(self, cache: Cache, arguments: list[str], recording: Recording) -> None:
        self._cache = cache
        self._arguments = arguments
        self._recording = recording
        self._fingerprints: dict[Question, bytes] = {}
        self._event: object = None
        self._has_read_event = False

    def replay(self) -> int | None:
        """Repeat a run whose note still holds, and return its exit code; None if there is no such note."""
        try:
            for note in self._load_notes():
                checks, actions, output, code = marshal.loads(note)
                if self._holds(checks):
                    _repeat(actions, output)
                    return int(code)
        except (OSError, ValueError, RecursionError):  # The full run meets the same trouble, and reports it.
            return None
        return None

    def keep(self, code: int) -> None:
        """Store the recording of the full run, if it may be repeated."""
        recording = self._recording
        if not recording.is_replayable or code not in _EXIT_CODES:
            return
        if recording.output and (sys.stdout.isatty() or sys.stderr.isatty()):
            return  # What a terminal is shown depends on its size and its kind.
        runs = [recording.answers]
        if recording.answers_of_idle_run and code == 0 and not recording.output:
            runs.insert(0, recording.answers_of_idle_run)
        try:
            notes = [marshal.dumps((_checks(answers), recording.actions, recording.output, code)) for answers in runs]
        except ValueError:  # An event's field may be nested too deeply for marshal.
            return
        if sum(map(len, notes)) > _MOST_BYTES:
            return
        notes += self._load_notes()[: MOST_NOTES - len(notes)]
        while sum(map(len, notes)) > _MOST_BYTES:
            notes.pop()
        situation = self._situation()
        self._cache.save(_file_name(situation), (situation, notes))

    def _situation(self) -> object:
        """What a run depends on without asking."""
        terminals = [stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)]
        return self._arguments, os.getcwd(), terminals, sys.executable, sys.argv[0]

    def _load_notes(self) -> list[bytes]:
        """The newest first."""
        situation = self._situation()
        saved = self._cache.load(_file_name(situation))
        if isinstance(saved, tuple) and saved[0] == situation:
            return list(saved[1])
        return []

    def _holds(self, checks: Checks) -> bool:
        # Git answers while we read the files or, if the note fails, while the application is imported.
        if not self._fingerprints:
            self._start_git(checks)
        for question, expected in checks:
            if question not in self._fingerprints:
                if question[0] == "git_result":
                    self._start_git(checks)
                self._fingerprints[question] = fingerprint(self._answer(question))
            if self._fingerprints[question] != expected:
                return False
        return True

    def _start_git(self, checks: Checks) -> None:
        for (probe, arguments), _ in checks:
            if probe == "git_result":
                self._recording.early_queries.start(*arguments)

    def _answer(self, question: Question) -> object:
        probe, arguments = question
        if probe == "git_result":
            return self._recording.early_queries.result(*arguments)
        if probe.startswith("event_"):
            arguments = (self._read_event(), *arguments)
        return _PROBES[probe](*arguments)  # type: ignore[operator]

    def _read_event(self) -> object:
        """The JSON on stdin. A full run finds stdin as it was."""
        if not self._has_read_event:
            self._has_read_event = True
            data = sys.stdin.buffer.read()
            sys.stdin = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", errors="replace")
            self._event = probes.event_from(data)
        return self._event


def _checks(answers: dict[Question, object]) -> Checks:
    order = list(_PROBES)
    questions = sorted(answers, key=lambda question: order.index(question[0]))
    return [(question, fingerprint(answers[question])) for question in questions]


def _file_name(situation: object) -> str:
    return f"runs-{fingerprint(situation).hex()}"


def _repeat(actions: list[tuple[str, ...]], output: list[tuple[str, str]]) -> None:
    for action, *arguments in actions:
        _ACTIONS[action](*arguments)  # type: ignore[operator]
    for stream_name, text in output:
        stream = getattr(sys, stream_name)
        stream.write(text)
        stream.flush()
