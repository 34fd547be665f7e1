"""Other processes: whether one is running, and which ones started us."""

import os
from contextlib import suppress
from pathlib import Path

from feedback_hooks.repo import inputs


def is_running(process_id: int) -> bool:
    """One that has been killed, but that its parent has not collected, is not."""
    if os.name == "nt":  # pragma: no cover
        return False  # There, the question would end the process.
    try:
        os.kill(process_id, 0)
        return b") Z " not in (inputs.read_bytes(f"/proc/{process_id}/stat") or b"")
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False


def ancestor_process_ids() -> list[int]:
    """The nearest first. Empty where the system will not say, as on Windows."""
    found: list[int] = []
    if os.name != "posix":
        return found
    with suppress(OSError, ValueError, IndexError):
        process = os.getppid()
        while process > 0 and process not in found:
            parent = _parent_of(process)
            found.append(process)
            process = parent
    return found


def _parent_of(process: int) -> int:
    if Path("/proc/self/stat").exists():
        after_name = Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2]
        return int(after_name.split()[1])
    import subprocess  # It is slow to load, and Linux does without it.

    return int(subprocess.run(["ps", "-o", "ppid=", "-p", str(process)], capture_output=True, check=False).stdout)
