"""The processes that this one descends from."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path


def ancestor_process_ids() -> set[int]:
    """Empty where the system will not say, as on Windows."""
    found: set[int] = set()
    if os.name != "posix":
        return found
    with suppress(OSError, ValueError, IndexError):
        process = os.getppid()
        while process > 0 and process not in found:
            parent = _parent_of(process)
            found.add(process)
            process = parent
    return found


def _parent_of(process: int) -> int:
    if Path("/proc/self/stat").exists():
        after_name = Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2]
        return int(after_name.split()[1])
    return int(subprocess.run(["ps", "-o", "ppid=", "-p", str(process)], capture_output=True, check=False).stdout)
