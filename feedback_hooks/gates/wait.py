"""Waiting for an answer, by polling: file events are lost on network drives and in containers."""

import os
import re
import time
from dataclasses import dataclass

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, errors_in, warning
from feedback_hooks.formats.textfile import GATE_BYTES, TextFile
from feedback_hooks.formats.wording import counted, quoted
from feedback_hooks.gates.close import close_under_lock
from feedback_hooks.gates.parse import no_such_gate, read_gate
from feedback_hooks.gates.plan_updates import ReviewNote
from feedback_hooks.gates.store import (
    Gate,
    GateStage,
    GateStore,
    OpenedGate,
    closed_answer,
    digest,
    gate_store,
    stage_of,
)
from feedback_hooks.gates.user_input import USER_INPUT, record_files, unanswered_lines
from feedback_hooks.repo import inputs
from feedback_hooks.repo.notifier import Notification, notify
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

_DEFAULT_TIMEOUT_SECONDS = 12 * 3600.0
_POLL_SECONDS = 0.15
_SHORTEST_POLL_SECONDS = 0.05
_STEADY_SECONDS = 1.0  # A text must stand this long before it is read, since half a save can be a valid pass.
_LOG_SECONDS = 1.5  # A program may write to the log for ever, so it only holds an answer back for this long.
_GONE_SECONDS = 3.0  # An editor that saves by renaming leaves the name empty for a moment.
_PROBLEMS_SHOWN = 3


class WaitProgress:
    """Callbacks for a wait. These do nothing; the command line has a subclass that prints."""

    def show_time(self, path: str, waited: float, timeout: float) -> None:
        """Called at every poll, with both times in seconds."""

    def show_problems(self, diagnostics: list[Diagnostic]) -> None:
        """Called when the person saves an unfinished gate that has errors or warnings."""


def timeout_or_default(timeout: float | None) -> float:
    if timeout is not None:
        return timeout
    setting = os.environ.get("BLOCKING_GATE_TIMEOUT_MS", "").strip()
    if not re.fullmatch(r"[0-9]{0,15}", setting):
        message = f"BLOCKING_GATE_TIMEOUT_MS cannot be {quoted(setting)}"
        raise InvalidInputError(error("usage", message, "Give a whole number of milliseconds."))
    milliseconds = int(setting or 0)
    if milliseconds == 0:
        return _DEFAULT_TIMEOUT_SECONDS
    return milliseconds / 1000


def wait_for_answer(project: Project, path: str, timeout: float | None, progress: WaitProgress) -> Gate:
    """The answer of the gate that is open, or was closed last. After the time-out, the gate with `done` false."""
    timeout = timeout_or_default(timeout)
    started = time.monotonic()
    store = gate_store(project, path)
    if _is_unopened(store):
        time.sleep(_STEADY_SECONDS)  # An editor may be saving a gate that another tool wrote.
        if _is_unopened(store):
            raise no_such_gate(path)
    with store.locked() as writer:
        if _gate_bytes(store) is None:
            answer = closed_answer(Source(project), store)
            if answer:
                return answer
        token = store.ensure_ticket(writer).token
    return _Waiter(store, token, timeout, progress, started).wait()


def wait_and_close(
    project: Project, opened: OpenedGate, timeout: float, progress: WaitProgress, note: ReviewNote
) -> Gate:
    """Wait on this one opening of a gate, and close it with the very text that was read."""
    waiter = _Waiter(gate_store(project, opened.path), opened.token, timeout, progress, time.monotonic())
    while True:
        gate = waiter.wait()
        if not gate.done:
            return gate
        closed = waiter.close(gate, note)
        if closed:
            return closed


@dataclass
class _Waiter:
    """Watches one opening of a gate."""

    store: GateStore
    token: str
    timeout: float
    progress: WaitProgress
    started: float
    last_read: Source | None = None
    last_typed: bytes | None = None  # The last text that was seen, in case the gate is deleted.
    last_reported: bytes | None = None

    def wait(self) -> Gate:
        gate = Gate(self.store.path, self.store.type.name, self.store.id)
        contents = self._poll()
        log_status = _log_status(self.store)
        changed_at = log_changed_at = time.monotonic()
        is_read = False
        while True:
            now = time.monotonic()
            latest_contents = self._poll()
            if latest_contents != contents:
                contents = latest_contents
                changed_at = now
                is_read = False
            latest_log_status = _log_status(self.store)
            if latest_log_status != log_status:
                log_status = latest_log_status
                log_changed_at = min(now, changed_at + _LOG_SECONDS)
                if gate.data is None:  # The log may be what made it invalid.
                    is_read = False

            if contents is None:
                answer = self._answer_closed_by_another()
                if answer:
                    return answer
                if now - changed_at >= _GONE_SECONDS:
                    raise self._deleted()
            elif not is_read and now - max(changed_at, log_changed_at) >= _STEADY_SECONDS:
                steady = self._read(contents)
                if steady and steady.done:
                    return steady
                if steady:
                    gate = steady
                    is_read = True

            deadline = self.started + self.timeout
            pause = _POLL_SECONDS
            if not is_read:  # A save that came just before the deadline is still read.
                deadline += _GONE_SECONDS + _POLL_SECONDS
                pause = max(min(changed_at + _STEADY_SECONDS - now, pause), _SHORTEST_POLL_SECONDS)
            if now >= deadline:
                return self._timed_out(gate)
            self.progress.show_time(self.store.path, now - self.started, self.timeout)
            inputs.pause(pause)

    def close(self, gate: Gate, note: ReviewNote) -> Gate | None:
        """Close the gate that `wait` returned. The result is None if its file has changed since."""
        with self.store.locked() as writer:
            if self._is_superseded():
                return self._answer_closed_by_another() or gate
            if self.last_read and self.last_read.still_stands(self.store.path):
                return close_under_lock(self.last_read, self.store, writer, note)
            if self._poll() is None:
                return self._answer_closed_by_another()
            return None

    def _poll(self) -> bytes | None:
        """The gate's bytes now, which are remembered unless the file is empty or gone."""
        contents = _gate_bytes(self.store)
        if contents:
            self.last_typed = contents
        return contents

    def _read(self, contents: bytes) -> Gate | None:
        """The gate, or None if the file no longer holds `contents`."""
        source = Source(self.store.project)
        try:
            gate = read_gate(source, self.store.path)
        except InvalidInputError:
            return None
        if self._poll() != contents:
            return None
        if self._is_superseded():
            answer = self._answer_closed_by_another()
            if answer is None:
                raise self._replaced()
            return answer

        self.last_read = source
        if gate.diagnostics and gate.done:
            gate.diagnostics += self._notify_once(gate, contents)
        elif gate.diagnostics and contents != self.last_reported:
            self.last_reported = contents
            self.progress.show_problems(gate.diagnostics + self._notify_once(gate, contents))
        return gate

    def _is_superseded(self) -> bool:
        """Whether this opening has been closed or replaced by someone else."""
        ticket = self.store.ticket()
        if ticket:
            return ticket.token != self.token
        return self._answer_closed_by_another() is not None

    def _answer_closed_by_another(self) -> Gate | None:
        receipt = self.store.receipt()
        if receipt and receipt.token == self.token:
            return receipt.gate
        return None

    def _notify_once(self, gate: Gate, contents: bytes) -> list[Diagnostic]:
        """Tell the person of the gate's problems: once for each text, however many agents wait."""
        with self.store.locked() as writer:
            ticket = self.store.ticket()
            if ticket is None or ticket.notified == digest(contents):
                return []
            writer.write([self.store.ticket_file(ticket._replace(notified=digest(contents)))])
        return _notify_of_problems(self.store, gate)

    def _timed_out(self, gate: Gate) -> Gate:
        message = f"no answer within {self.timeout:g}s"
        gate.diagnostics.append(warning("timeout", message, "The file is kept. Wait again to go on.", gate.path))
        return gate

    def _replaced(self) -> InvalidInputError:
        message = "this gate was replaced by another while it was waited for"
        hint = "Ask again once that one is closed."
        return InvalidInputError(error("gate-replaced", message, hint, self.store.path))

    def _deleted(self) -> InvalidInputError:
        """The error for a gate that has gone. What the person had typed in it is put on record."""
        store = self.store
        hint = "Open it again to ask again."
        with store.locked() as writer:
            if store.ticket() and self.last_typed and self.last_typed != store.blank().data:
                lines = unanswered_lines(TextFile(store.path, self.last_typed))
                writer.write(record_files(Source(store.project), store, f"{self.token} deleted", "deleted", lines))
                hint += f" Its last text is in {store.in_plan(USER_INPUT)}."
        return InvalidInputError(error("gate-deleted", "the gate was deleted before it was closed", hint, store.path))


def _notify_of_problems(store: GateStore, gate: Gate) -> list[Diagnostic]:
    errors = errors_in(gate.diagnostics)
    if errors:
        event, title = "invalid", f"{store.file_name} has {counted(len(errors), 'error')}"
    else:
        event, title = "warning", f"{store.file_name} has {counted(len(gate.diagnostics), 'warning')}"

    shown = (errors or gate.diagnostics)[:_PROBLEMS_SHOWN]
    if gate.done:  # It is too late for the hints.
        lines = [f"Line {problem.line}: {problem.message}." for problem in shown]
        lines.append("The agent has your answer as it stands. To correct it, run `feedback-hooks say`.")
    else:
        lines = [f"Line {problem.line}: {problem.message}. {problem.hint}" for problem in shown]
    notification = Notification(event, title, "\n".join(lines), store.id, store.type.name, store.path, gate.diagnostics)
    return notify(store.project, notification)


def _is_unopened(store: GateStore) -> bool:
    return _gate_bytes(store) is None and stage_of(Source(store.project), store) is GateStage.UNOPENED


def _gate_bytes(store: GateStore) -> bytes | None:
    """The gate's bytes, up to just past the limit, so that a file that is too large can still be watched."""
    try:
        with store.project.absolute(store.path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            return file.read(min(size, GATE_BYTES) + 1)
    except (FileNotFoundError, PermissionError):
        return None


def _log_status(store: GateStore) -> tuple[int, int] | None:
    """The log's size and time, which show whether it is still being written."""
    if store.log_path is None:
        return None
    try:
        status = store.project.absolute(store.log_path).stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
