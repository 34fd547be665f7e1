"""A note in git's folder of the staged files that have passed a check. Losing it only costs time."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from feedback_hooks.repo.root import Project


class PassedFiles:
    """`before` holds the keys that were saved last, unless the package has been installed anew since."""

    def __init__(self, project: Project, job: str) -> None:
        self._path = project.repository.file(f"feedback-hooks-{job}") if project.repository else ""
        self._release = f"{os.stat(__file__).st_mtime_ns} {__file__!a}"
        self.now: set[str] = set()
        try:
            with open(self._path, encoding="ascii") as file:
                release, *keys = file.read().splitlines()
        except (OSError, ValueError):
            release, keys = "", []
        self.before = set(keys if release == self._release else ())

    def save(self) -> None:
        try:
            if self.now != self.before:
                with open(self._path, "w", encoding="ascii") as file:
                    file.write("\n".join([self._release, *self.now]))
        except OSError:  # Agents' sandboxes often make git's folder read-only.
            pass
