"""Waiting for an answer, by polling: file events are lost on network drives and in containers."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, warning
from feedback_hooks.formats.limits import GATE_BYTES
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import quoted
from feedback_hooks.gates.closing import close_under_lock
from feedback_hooks.gates.ledger import Ledger, digest
from feedback_hooks.gates.notifying import report_slips
from feedback_hooks.gates.reading import Gate, no_such_gate, read_gate
from feedback_hooks.gates.record import record_files, unanswered_lines
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source

_DEFAULT_SECONDS = 12 * 3600.0
_POLL_SECONDS = 0.15
_STEADY_SECONDS = 1.0  # Half a save can be a valid pass.
_LOG_SECONDS = 1.5
_GONE_SECONDS = 3.0  # An editor that saves by renaming leaves the name empty for a moment.
_UNITS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600, "d": 86400}


def seconds_in(duration: str) -> float:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?|([0-9]{1,9}(\.[0-9]{1,9})?(ms|[smhd]) ?){1,4}", duration):
        raise InvalidInputError(error("usage", f"{quoted(duration)} is not a time", "Write one like 90s, 30m or 12h."))
    return sum(float(number) * _UNITS[unit] for number, unit in re.findall(r"([0-9.]+)([a-z]*)", duration))


def default_timeout() -> float:
    setting = os.environ.get("BLOCKING_GATE_TIMEOUT_MS", "").strip()
    if not re.fullmatch(r"[0-9]{0,15}", setting):
        message = f"BLOCKING_GATE_TIMEOUT_MS cannot be {quoted(setting)}"
        raise InvalidInputError(error("usage", message, "Give a whole number of milliseconds."))
    return int(setting or 0) / 1000 or _DEFAULT_SECONDS


class Waiter:
    """Waits on one opening of a gate. `on_slips` and `on_poll` let a caller show what is going on."""

    def __init__(self, project: Project, path: str, timeout: float | None = None, token: str | None = None) -> None:
        self.ledger = Ledger(project, path)
        self.timeout = default_timeout() if timeout is None else timeout
        self.on_slips: Callable[[list[Diagnostic]], None] = lambda _: None
        self.on_poll: Callable[[float], None] = lambda _: None
        self._started = time.monotonic()
        self._token = token
        self._source = Source(project)  # What was last judged.
        self._last_text: bytes | None = None
        self._told_of: bytes | None = None

    def wait(self) -> Gate:
        """The answer or, after the time-out, the gate as it stands with `done` false."""
        ledger = self.ledger
        if self._token is None and (answer := self._join()):
            return answer
        gate = Gate(ledger.path, ledger.kind.name, ledger.id)
        text, log, judged = self._text(), self._log_stamp(), False
        since = log_since = time.monotonic()
        while True:
            now = time.monotonic()
            if (latest := self._text()) != text:
                text, since, judged = latest, now, False
            if (stamp := self._log_stamp()) != log:
                # A program may write to the log for ever, so it can only hold things up for a while.
                log, log_since, judged = stamp, min(now, since + _LOG_SECONDS), judged and gate.data is not None
            if text is None:
                if answer := self._answer_from_another_agent():
                    return answer
                if now - since >= _GONE_SECONDS:
                    raise self._deleted()
            elif not judged and now - max(since, log_since) >= _STEADY_SECONDS and (steady := self._judge(text)):
                gate, judged = steady, True
                if gate.done:
                    return gate
            # A save that came in time still gets its second.
            if now - self._started >= self.timeout + (0 if judged else _GONE_SECONDS + _POLL_SECONDS):
                return self._timed_out(gate)
            self.on_poll(now - self._started)
            time.sleep(_POLL_SECONDS if judged else max(min(since + _STEADY_SECONDS - now, _POLL_SECONDS), 0.05))

    def wait_and_close(self, context: str, changes_suggested: bool) -> Gate:
        """Closes only the very text that stood for a second, and only this opening of the gate."""
        while (gate := self.wait()).done:
            with self.ledger.locked() as writer:
                if self._is_superseded():
                    return self._answer_from_another_agent() or gate
                if self._source.seen and self._source.still_stands(self.ledger.path):
                    closed = close_under_lock(self._source, self.ledger, writer, context, changes_suggested)
                else:
                    closed = self._answer_from_another_agent() if self._text() is None else None
            if closed:
                return closed
        return gate

    def _join(self) -> Gate | None:
        """Learn which opening is waited for. If it has been closed already, return its answer."""
        ledger = self.ledger
        if self._text() is None and not (ledger.ticket() or ledger.receipt()):
            time.sleep(_STEADY_SECONDS)
            if self._text() is None:
                raise no_such_gate(ledger.path)
        with ledger.locked() as writer:
            answer = ledger.last_answer() if self._text() is None else None
            if answer is None:
                self._token = ledger.ticket_or_new(writer).token
            return answer

    def _text(self) -> bytes | None:
        path = self.ledger.project.absolute(self.ledger.path)
        with suppress(FileNotFoundError, PermissionError), open(path, "rb") as file:
            text = file.read(min(os.fstat(file.fileno()).st_size, GATE_BYTES) + 1)
            self._last_text = text or self._last_text
            return text
        return None

    def _log_stamp(self) -> tuple[int, int] | None:
        with suppress(OSError):
            if self.ledger.log_path:
                status = os.stat(self.ledger.project.absolute(self.ledger.log_path))
                return status.st_size, status.st_mtime_ns
        return None

    def _judge(self, text: bytes) -> Gate | None:
        """None if the file moved on while it was being read."""
        source = Source(self.ledger.project)
        try:
            gate = read_gate(source, self.ledger.path)
        except InvalidInputError:
            return None
        if self._text() != text:
            return None
        if self._is_superseded():
            return self._answer_from_another_agent() or self._replaced()
        self._source = source
        if gate.diagnostics and (gate.done or text != self._told_of):
            self._told_of = text
            self._tell(gate, digest(text))
        return gate

    def _is_superseded(self) -> bool:
        ticket = self.ledger.ticket()
        return ticket.token != self._token if ticket else self._answer_from_another_agent() is not None

    def _answer_from_another_agent(self) -> Gate | None:
        receipt = self.ledger.receipt()
        return receipt.gate if receipt and receipt.token == self._token else None

    def _tell(self, gate: Gate, text_digest: str) -> None:
        """Once for each change, however many agents wait."""
        with self.ledger.locked() as writer:
            ticket = self.ledger.ticket()
            is_news = ticket is not None and ticket.notified != text_digest
            if ticket and is_news:
                ticket.notified = text_digest
                writer.write([self.ledger.ticket_file(ticket)])
        faults = report_slips(self.ledger, gate.diagnostics, gate.done) if is_news else []
        if gate.done:
            gate.diagnostics += faults
        else:
            self.on_slips(gate.diagnostics + faults)

    def _timed_out(self, gate: Gate) -> Gate:
        message = f"no answer within {self.timeout:g} seconds"
        gate.diagnostics.append(warning("timeout", message, "The file is kept. Wait again to go on.", gate.path))
        return gate

    def _replaced(self) -> Gate:
        message = "this gate was replaced by another while it was waited for"
        raise InvalidInputError(error("gate-replaced", message, "Ask again once that one is closed.", self.ledger.path))

    def _deleted(self) -> InvalidInputError:
        ledger, hint = self.ledger, "Open it again to ask again."
        with ledger.locked() as writer:
            if ledger.ticket() and self._last_text and self._last_text != ledger.blank().data:
                lines = unanswered_lines(TextFile(ledger.path, self._last_text))
                writer.write(record_files(Source(ledger.project), ledger, f"{self._token} deleted", "deleted", lines))
                hint += f" Its last text is in {ledger.in_plan('user_input.md')}."
        return InvalidInputError(error("gate-deleted", "the gate was deleted before it was closed", hint, ledger.path))
