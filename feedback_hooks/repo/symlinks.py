"""Keeping writes inside the repository."""

from pathlib import Path

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project


def safe_target(project: Project, path: str) -> Path:
    """Where `path` really leads. A symlink may lead out of the work tree only if git does not track it."""
    inputs.not_replayable()
    full = project.absolute(path)
    real = inputs.real_path(full)
    repository = project.repository
    if repository is None or project.holds(real):
        return real
    for link in _links_on_the_way(full):
        if not project.holds(link):
            continue
        name = link.relative_to(repository.top).as_posix()
        if repository.git.index_entries([f":(literal,icase){name}"]):
            message = f"{name} is a tracked symlink that leads out of the work tree, so nothing was written"
            hint = f"Put a real file or folder there. If the link is your own, `git rm --cached {name}`."
            raise InvalidInputError(error("unsafe-path", message, hint, path))
    return real


def _links_on_the_way(path: Path) -> set[Path]:
    """Every symlink that is followed on the way to `path`, those in other links' targets included."""
    links: set[Path] = set()
    pending = [path]
    while pending:
        current = pending.pop()
        if not current.name:
            continue
        pending.append(current.parent)
        link = inputs.real_path(current.parent) / current.name
        if link not in links and link.is_symlink():
            links.add(link)
            pending.append(link.parent / link.readlink())
    return links
