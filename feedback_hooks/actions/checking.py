"""Running the command that an entry's "done" is tied to."""

from typing import NamedTuple

from feedback_hooks.actions.excerpts import end_of, read_end
from feedback_hooks.ledger.checks import may_run, note_failure
from feedback_hooks.ledger.events import Event
from feedback_hooks.ledger.places import Places

CHECK_FAILED = "check-failed"


class CheckRun(NamedTuple):
    passed: bool
    output: str


def run_check(places: Places, event: Event) -> CheckRun | None:
    """Run the event's check. The result is None if it may not run here."""
    if not (event.check and may_run(places, event)):
        return None
    import subprocess
    import tempfile

    # A file, since a process that the check leaves running would hold a pipe open.
    with tempfile.TemporaryFile() as log:
        root = places.project.root
        status = subprocess.call(event.check, shell=True, cwd=root, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        log.seek(0)
        output = end_of(read_end(log)) or ""
    if status:
        note_failure(places, event.key, output)
    return CheckRun(status == 0, output)
