"""Keeping writes inside the repository."""

from __future__ import annotations

import os

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.repo.root import Project


def safe_target(project: Project, path: str) -> str:
    """Where `path` really leads. A symlink may lead out of the work tree only if git does not track it."""
    full = project.absolute(path)
    real = os.path.realpath(full)
    if project.repository and not project.holds(real):
        top = project.repository.top
        for link in _links_on_the_way(full):
            name = os.path.relpath(link, top).replace(os.sep, "/")
            if project.holds(link) and project.repository.list_files("--", f":(literal,icase){name}"):
                message = f"{name} is a tracked symlink that leads out of the work tree, so nothing was written"
                hint = f"Put a real file or folder there. If the link is your own, `git rm --cached {name}`."
                raise InvalidInputError(error("unsafe-path", message, hint, path))
    return real


def _links_on_the_way(path: str) -> set[str]:
    links: set[str] = set()
    pending = [path]
    while pending:
        folder, name = os.path.split(pending.pop())
        if name:
            pending.append(folder)
            link = os.path.join(os.path.realpath(folder), name)
            if link not in links and os.path.islink(link):
                links.add(link)
                pending.append(os.path.join(os.path.dirname(link), os.readlink(link).rstrip("/")))
    return links
