"""Notifying the person, on the desktop and through their own command.

People's text only ever travels as data: an argument, an environment variable or stdin.
"""

from __future__ import annotations

import html
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic, FeedbackHooksError, warning
from feedback_hooks.formats.wording import one_line, printable, shorten
from feedback_hooks.repo.root import Project

_TIMEOUT_SECONDS = 5
_TITLE_CHARACTERS = 200
_MESSAGE_CHARACTERS = 1000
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


class Notification(NamedTuple):
    event: str  # opened, invalid or warning for a gate; else ask, reply, resolve or stall.
    title: str
    message: str
    id: str | None = None
    type: str | None = None  # A gate's type.
    path: str | None = None
    diagnostics: Sequence[Diagnostic] = ()


def notify(project: Project, notification: Notification) -> list[Diagnostic]:
    """Send a notification, and return a warning for each notifier that failed."""
    title = shorten(printable(one_line(notification.title)), _TITLE_CHARACTERS)
    message = shorten(printable(notification.message), _MESSAGE_CHARACTERS)
    notification = notification._replace(title=title, message=message)

    failures = {
        "the desktop notification": _notify_desktop(project, notification),
        "the notify command": _run_own_command(project, notification),
    }
    hint = "Everything else was done."
    return [warning("notify", f"{name} failed: {cause}", hint) for name, cause in failures.items() if cause]


def desktop_command(platform: str, title: str, message: str) -> list[str]:
    if platform == "darwin":
        script = [part for line in _APPLESCRIPT for part in ("-e", line)]
        return ["osascript", *script, "--", title, message]
    if platform == "win32":
        # By its full path, since Windows would look in the repository first.
        powershell = os.environ.get("SYSTEMROOT", r"C:\Windows") + r"\System32\WindowsPowerShell\v1.0\powershell.exe"
        return [powershell, "-NoProfile", "-NonInteractive", "-Command", ";".join(_TOAST.strip().splitlines())]
    # The body may be shown as markup, and notify-send expands backslashes in it.
    body = html.escape(message, quote=False).replace("\\", "\\\\")
    return ["notify-send", "--app-name=feedback-hooks", "--", title, body]


def _notify_desktop(project: Project, notification: Notification) -> str | None:
    """Show the notification or, failing that, ring the terminal's bell. The result is the cause of a failure."""
    if os.environ.get("FEEDBACK_HOOKS_DESKTOP") == "0":
        return None
    command = desktop_command(sys.platform, notification.title, notification.message)
    if shutil.which(command[0]) is None:
        _ring_bell()
        return None
    variables = {"FEEDBACK_HOOKS_TITLE": notification.title, "FEEDBACK_HOOKS_MESSAGE": notification.message}
    failure = _run(command, project, b"", variables)
    if failure:
        _ring_bell()
    return failure


def _run_own_command(project: Project, notification: Notification) -> str | None:
    """Hand the notification to the person's command, if they have one. The result is the cause of a failure."""
    command = _own_command(project)
    if not command:
        return None
    payload = {
        "event": notification.event,
        "type": notification.type,
        "id": notification.id,
        "path": notification.path,
        "root": str(project.root),
        "title": notification.title,
        "message": notification.message,
        "diagnostics": [diagnostic.as_json() for diagnostic in notification.diagnostics],
    }
    return _run(command, project, f"{json.dumps(payload)}\n".encode(), {})


def _own_command(project: Project) -> str | None:
    """From the environment or git's config: never from a tracked file."""
    command = os.environ.get("FEEDBACK_HOOKS_NOTIFY")
    if command is None and project.repository:
        with suppress(FeedbackHooksError):
            command = project.repository.git.attempt("config", "--get", "feedback-hooks.notify")
    return command


def _run(command: str | list[str], project: Project, stdin: bytes, variables: dict[str, str]) -> str | None:
    """Run a notifier. The result is the cause of its failure, or None."""
    try:
        # Files, not pipes: a child that lingers would hold a pipe open.
        with tempfile.TemporaryFile() as input_file, tempfile.TemporaryFile() as output_file:
            input_file.write(stdin)
            input_file.seek(0)
            exit_code = subprocess.call(
                command,
                shell=isinstance(command, str),
                cwd=project.root,
                # Without this variable, cmd looks for a program in the repository first.
                env=os.environ | variables | {"NoDefaultCurrentDirectoryInExePath": "1"},
                timeout=_TIMEOUT_SECONDS,
                stdin=input_file,
                stdout=output_file,
                stderr=output_file,
            )
            output_file.seek(0)
            output = output_file.read(200).decode(errors="replace")
    except subprocess.TimeoutExpired:
        return f"it took over {_TIMEOUT_SECONDS} seconds"
    except (OSError, UnicodeEncodeError) as failure:
        return str(failure)
    if exit_code:
        return one_line(f"exit code {exit_code}. {output}")
    return None


def _ring_bell() -> None:
    # An agent's output is usually piped, so ring the terminal itself.
    device = "CON" if os.name == "nt" else "/dev/tty"
    with suppress(OSError), open(os.open(device, os.O_WRONLY), "wb") as terminal:
        terminal.write(b"\a")
