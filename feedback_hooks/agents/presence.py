"""When each client's hook last ran in each tree. That is the time of an empty file, which even a replay can set."""

from datetime import datetime, timezone
from pathlib import Path

from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.store import local_store, tree_id

_FOLDER = "seen"


def record_run(project: Project, client: str) -> None:
    store = local_store(project)
    if store is not None:
        inputs.touch(store.folder / _FOLDER / f"{tree_id(project)}.{client}")


def last_runs(project: Project) -> dict[str, datetime]:
    """By the client's name, in the project's own tree."""
    return _latest_by_client(project, f"{tree_id(project)}.*")


def last_runs_in_any_tree(project: Project) -> dict[str, datetime]:
    return _latest_by_client(project, "*.*")


def _latest_by_client(project: Project, pattern: str) -> dict[str, datetime]:
    store = local_store(project)
    if store is None:
        return {}
    inputs.not_replayable()
    files = sorted((store.folder / _FOLDER).glob(pattern), key=_time_of)
    return {file.suffix.removeprefix("."): _time_of(file) for file in files}


def _time_of(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, timezone.utc)
