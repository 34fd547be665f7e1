"""What every command that says something shares: a new event, and putting it into the ledger and into git."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from feedback_hooks.actions.staging import stage_for_commit, subject_for
from feedback_hooks.channel.files import left_out_by_sparse_checkout
from feedback_hooks.formats.diagnostics import InvalidInputError, error, raise_errors
from feedback_hooks.formats.textfile import EVENT_BYTES, MIB, TextFile
from feedback_hooks.ledger.checks import vouch_for_check
from feedback_hooks.ledger.events import Event, Kind, format_time, shared_file, threads_folder, title_in_event
from feedback_hooks.ledger.load import Ledger, load_for_command
from feedback_hooks.ledger.places import Places, Scope, is_ignored
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import Role, current_role, is_from_prompt, refuse_in_prompt, shell_session
from feedback_hooks.repo.root import Project, refuse_bare_repository
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.trees import EVERY_TREE, Address
from feedback_hooks.repo.writing import update


def load_for_speaking(project: Project, scope: Scope = Scope.WORK_TREES) -> Ledger:
    """Every tree gets its identity first, so that none of them passes for one that came after the event."""
    raise_errors(left_out_by_sparse_checkout(project))
    refuse_bare_repository(project)
    places = Places(project, scope)
    places.give_identities(places.work_trees)
    return load_for_command(places)


def new_event(places: Places, key: str, kind: Kind, entry_id: str, title: str, text: str, **fields: Any) -> Event:
    """An event with the current time, this tree, and the role of whoever runs the command."""
    time = format_time(inputs.now())
    role = current_role()
    session = ""
    if role is Role.AGENT:
        session = shell_session()
    event = Event(
        name=f"{re.sub('[-:.]', '', time)}-{os.urandom(4).hex()}",
        key=key,
        kind=kind,
        entry_id=entry_id,
        title=title_in_event(title),
        text=text,
        role=role,
        author=places.author,
        tree=places.here.address.name,
        tree_id=places.here.id,
        time=time,
        head=places.head_commit,
        session=session,
        from_prompt=is_from_prompt(),
        **fields,
    )
    if len(event.as_bytes()) > EVENT_BYTES - 1000:  # It may yet gain a number, or a flag.
        message = f"the text is too long: an event may take {EVENT_BYTES // MIB} MiB, so nothing was written"
        raise InvalidInputError(error("too-large", message, "Put it in a file, and name that file instead."))
    return event


def addresses(places: Places, names: Sequence[str]) -> tuple[Address, ...]:
    """What `--to` stores for each tree, branch or `all`."""
    if names and current_role() is Role.AGENT:
        message = "`--to` is a person's option, and this is an agent's shell"
        hint = "What an agent says stays in its own work tree. To reach another, `ask` a person."
        raise InvalidInputError(error("person-only", message, hint))
    if EVERY_TREE in names:
        return (Address(EVERY_TREE),)
    return tuple(dict.fromkeys(places.tree_called(name).address for name in names))


def record(places: Places, kind: str, events: Sequence[Event]) -> None:
    """Put events into the ledger, for good. Outside git, the channel's `threads/` is the ledger."""
    for event in events:
        vouch_for_check(places, event)
    if places.project.repository:
        places.store.add_events(kind, events)
    else:
        folder = places.project.settings.channel_dir
        _write(places.project, [TextFile(shared_file(folder, event).path, event.as_bytes()) for event in events])


def checked_command(check: str | None) -> str | None:
    if check is None:
        return None
    refuse_in_prompt("--check")
    if "\0" in check:
        raise InvalidInputError(error("usage", "--check holds a null character", "Give a shell command."))
    return check.strip()


def can_share(project: Project) -> bool:
    return not is_from_prompt() and not is_ignored(project, "threads/key/event.json")


def write_into_tree(project: Project, events: Iterable[Event]) -> list[str]:
    """Write the files that this tree lacks, and return their paths."""
    files = [shared_file(project.settings.channel_dir, event) for event in events]
    return _write(project, [file for file in files if not inputs.exists(project.absolute(file.path))])


def _write(project: Project, files: list[TextFile]) -> list[str]:
    def plan(source: Source) -> tuple[list[str], list[TextFile]]:
        return [file.path for file in files], files

    return update(project, project.settings.channel_dir, plan)


def stage_events(project: Project, paths: Sequence[str], action: str, ids: Sequence[str]) -> str | None:
    """Stage what is new among `paths`, and return the command that commits them."""
    folder = threads_folder(project.settings.channel_dir)
    if not all(path.startswith(f"{folder}/") for path in paths):
        folder = project.settings.channel_dir
    return stage_for_commit(project, paths, subject_for(project, action, ids), folder)


def has_remote(project: Project) -> bool:
    return project.repository is not None and bool(project.repository.git.config_matching(r"^remote\..*\.url$"))
