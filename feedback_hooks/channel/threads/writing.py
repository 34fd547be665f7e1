"""Making a new event."""

import os
import re
from collections.abc import Iterable, Sequence

from feedback_hooks.channel.threads.event import Event, Kind, format_time, title_in_event
from feedback_hooks.channel.threads.files import event_path, threads_folder
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.textfile import EVENT_BYTES, MIB, TextFile
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import Role, current_role, shell_client
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.trees import this_tree


def new_event(
    project: Project,
    key: str,
    kind: Kind,
    entry_id: str,
    title: str,
    text: str,
    seen: Iterable[Event] = (),
    evidence: str | None = None,
    impact: str | None = None,
    options: Sequence[str] = (),
) -> Event:
    """An event with the current time, this tree, and the role of whoever runs the command."""
    time = format_time(inputs.now())
    role = current_role()
    event = Event(
        name=f"{re.sub('[-:.]', '', time)}-{os.urandom(4).hex()}",
        key=key,
        kind=kind,
        entry_id=entry_id,
        title=title_in_event(title),
        text=text,
        role=role,
        author=author(project, role),
        tree=this_tree(project).name,
        time=time,
        head=head_commit(project),
        after=tuple(sorted({earlier.name for earlier in seen})),
        evidence=evidence,
        impact=impact,
        options=tuple(options),
    )
    if len(event.as_bytes()) > EVENT_BYTES:
        message = f"the text is too long: an event may take {EVENT_BYTES // MIB} MiB, so nothing was written"
        raise InvalidInputError(error("too-large", message, "Put it in a file, and name that file instead."))
    return event


def event_file(project: Project, event: Event) -> TextFile:
    """The file to write in this tree's channel."""
    return TextFile(event_path(threads_folder(project.settings.channel_dir), event), event.as_bytes())


def head_commit(project: Project) -> str | None:
    if project.repository is None:
        return None
    return project.repository.git.commit_id("HEAD")


def author(project: Project, role: Role) -> str:
    if role is Role.AGENT:
        return shell_client() or role.value
    name = inputs.variable("GIT_AUTHOR_NAME")
    if not name and project.repository:
        name = project.repository.git.config("user.name")
    return name or role.value
