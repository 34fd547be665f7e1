"""The events that a branch adds to its base."""

from feedback_hooks.channel.threads.event import Event
from feedback_hooks.channel.threads.files import event_key, read_event, threads_folder
from feedback_hooks.repo.base import Base
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import committed


def persons_events_since(project: Project, base: Base) -> list[Event]:
    """Those in HEAD that the merge base lacks or has with other contents, oldest first."""
    folder = threads_folder(project.settings.channel_dir)
    before = committed(project, base.merge_base, [folder])
    after = committed(project, "HEAD", [folder])
    if before is None or after is None:
        return []
    events: list[Event] = []
    prefix = project.git_prefix
    for git_path, blob in after.blobs.items():
        if event_key(git_path) and blob != before.blobs.get(git_path):
            events += read_event(after, git_path.removeprefix(prefix)).events
    return sorted((event for event in events if event.is_persons), key=lambda event: event.time)
