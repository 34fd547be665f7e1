"""Telling the person. Text only ever travels as data: an argument, an environment variable or stdin."""

from __future__ import annotations

import html
import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress

from feedback_hooks.formats.diagnostics import Diagnostic, FeedbackHooksError, errors_in, warning
from feedback_hooks.formats.wording import counted, one_line, printable, shorten
from feedback_hooks.gates.ledger import Ledger
from feedback_hooks.repo.root import Project

_SECONDS = 5
_TITLES = {
    "findings": "Findings are ready for your review",
    "plan": "A plan is ready for your review",
    "testing": "Prompt {id} is ready for you to test",
    "variants": "Choose between the variants of prompt {id}",
    "logging": "Prompt {id} needs debug logs from you",
    "audit_questions": "The plan's audit has questions for you",
    "review_questions": "A review ({id}) has questions for you",
}
_APPLESCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")
_TOAST = r"""
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent('ToastText02')
$lines = $toast.GetElementsByTagName('text')
$null = $lines.Item(0).AppendChild($toast.CreateTextNode($env:FEEDBACK_HOOKS_TITLE))
$null = $lines.Item(1).AppendChild($toast.CreateTextNode($env:FEEDBACK_HOOKS_MESSAGE))
$sender = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$manager::CreateToastNotifier($sender).Show([Windows.UI.Notifications.ToastNotification]::new($toast))
"""


def announce(ledger: Ledger) -> list[Diagnostic]:
    """These return a warning for each notifier that failed."""
    title = _TITLES[ledger.kind.name].format(id=ledger.id)
    return _notify(ledger, "opened", title, f"Answer in {ledger.project.absolute(ledger.path)}", [])


def report_slips(ledger: Ledger, diagnostics: list[Diagnostic], is_taken: bool) -> list[Diagnostic]:
    errors = errors_in(diagnostics)
    shown = errors or diagnostics
    title = f"{ledger.name} has {counted(len(shown), 'error' if errors else 'warning')}"
    message = "\n".join(f"Line {each.line}: {each.message}. {each.hint}" for each in shown[:3])
    if is_taken:  # It is too late for the hints.
        slips = "".join(f"Line {each.line}: {each.message}.\n" for each in shown[:3])
        message = f"{slips}The agent has your answer as it stands. To correct it, run `feedback-hooks add`."
    return _notify(ledger, "invalid" if errors else "warning", title, message, diagnostics)


def _notify(ledger: Ledger, event: str, title: str, message: str, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    project, message = ledger.project, shorten(printable(message), 1000)
    failures = []
    if os.environ.get("FEEDBACK_HOOKS_DESKTOP") != "0":
        command = desktop_command(sys.platform, title, message)
        text = {"FEEDBACK_HOOKS_TITLE": title, "FEEDBACK_HOOKS_MESSAGE": message}
        is_present = shutil.which(command[0]) is not None
        if is_present and (failure := _run(command, project, b"", text)):
            failures.append(f"the desktop notification failed: {failure}")
        if failures or not is_present:
            _ring_bell()
    if own_command := _own_command(project):
        gate = {"type": ledger.kind.name, "id": ledger.id, "path": ledger.path, "root": str(project.root)}
        payload = {"event": event, **gate, "title": title, "message": message}
        data = json.dumps(payload | {"diagnostics": [each.as_json() for each in diagnostics]}) + "\n"
        if failure := _run(own_command, project, data.encode(), {}):
            failures.append(f"the notify command failed: {failure}")
    return [warning("notify", failure, "The gate works all the same.") for failure in failures]


def desktop_command(platform: str, title: str, message: str) -> list[str]:
    if platform == "darwin":
        return ["osascript", *(part for line in _APPLESCRIPT for part in ("-e", line)), "--", title, message]
    if platform == "win32":
        # By its full path, since Windows would look in the repository first.
        powershell = os.environ.get("SYSTEMROOT", r"C:\Windows") + r"\System32\WindowsPowerShell\v1.0\powershell.exe"
        return [powershell, "-NoProfile", "-NonInteractive", "-Command", ";".join(_TOAST.strip().splitlines())]
    # The body may be shown as markup, and notify-send expands backslashes in it.
    body = html.escape(message, quote=False).replace("\\", "\\\\")
    return ["notify-send", "--app-name=feedback-hooks", "--", title, body]


def _own_command(project: Project) -> str:
    """From the environment or git's config: never from a tracked file."""
    command = os.environ.get("FEEDBACK_HOOKS_NOTIFY")
    if command is None and project.repository:
        with suppress(FeedbackHooksError):
            command = project.repository.git.attempt("config", "--get", "feedback-hooks.notify")
    return command or ""


def _run(command: str | list[str], project: Project, stdin: bytes, env: dict[str, str]) -> str:
    """Why it failed, if it did. Files, not pipes: a child that lingers would hold a pipe open."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin)
        given.seek(0)
        try:
            status = subprocess.call(
                command,
                shell=isinstance(command, str),
                cwd=project.root,
                env=os.environ | env,
                timeout=_SECONDS,
                stdin=given,
                stdout=output,
                stderr=output,
            )
        except subprocess.TimeoutExpired:
            return f"it took over {_SECONDS} seconds"
        except OSError as fault:
            return str(fault)
        output.seek(0)
        return one_line(f"exit code {status}. {output.read(200).decode(errors='replace')}") if status else ""


def _ring_bell() -> None:
    # An agent's output is usually piped, so ring the terminal itself.
    with suppress(OSError):
        terminal = os.open("CON" if os.name == "nt" else "/dev/tty", os.O_WRONLY)
        try:
            os.write(terminal, b"\a")
        finally:
            os.close(terminal)
