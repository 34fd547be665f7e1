"""Adding an entry whose number no other tree has, with a copy in the local store."""

from collections.abc import Iterator
from contextlib import contextmanager

from feedback_hooks.channel.files import Channel, left_out_by_sparse_checkout
from feedback_hooks.channel.inject import inject_entries
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.new_entry import NewEntry, append_entry, check_new_entry, entry_lines, with_missing_files
from feedback_hooks.conversation.keeping import keep_new_entry
from feedback_hooks.conversation.numbers import highest_elsewhere
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, raise_errors
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.store import local_store
from feedback_hooks.repo.writing import update

_Planned = tuple[tuple[Channel, str], list[TextFile]]


def add_entry(project: Project, entry: NewEntry) -> Link:
    check_new_entry(entry)
    raise_errors(left_out_by_sparse_checkout(project))
    with _numbers_held(project):
        floor = highest_elsewhere(project).entry

        def plan(source: Source) -> _Planned:
            channel = append_entry(Channel(source), entry, floor)
            return (channel, entry.key), channel.planned_files()

        channel, key = update(project, project.settings.channel_dir, plan)
        keep_new_entry(project, channel, key)
    return channel.link(key)


def add_and_inject(project: Project, entry: NewEntry) -> tuple[Link, list[Diagnostic]]:
    """The entry is written first, so that nothing is lost if it cannot be injected. The diagnostics then say why."""
    check_new_entry(entry)
    raise_errors(left_out_by_sparse_checkout(project))
    with _numbers_held(project):
        floors = highest_elsewhere(project)

        def plan_entry(source: Source) -> _Planned:
            channel = with_missing_files(Channel(source))
            key = _left_by_a_killed_run(channel, entry)
            if key is None:
                channel, key = append_entry(channel, entry, floors.entry), entry.key
            return (channel, key), channel.planned_files()

        def plan_issue(source: Source) -> _Planned:
            channel = Channel(source)
            if channel.links.by_key(key) is None:  # Something took it away at once. The store has it.
                return (written, key), []
            channel = inject_entries(channel, [key], floors.issue)
            return (channel, key), channel.planned_files()

        written, key = update(project, project.settings.channel_dir, plan_entry)
        keep_new_entry(project, written, key)
        try:
            injected, _ = update(project, project.settings.channel_dir, plan_issue)
        except InvalidInputError as fault:
            return written.link(key), fault.diagnostics
        keep_new_entry(project, injected, key)
    return injected.link(key), []


def _left_by_a_killed_run(channel: Channel, entry: NewEntry) -> str | None:
    """The key of an unprocessed entry that is line for line what this one would be."""
    for link in channel.links.current:
        if link.entry and link.unprocessed and link.entry.stored_key == link.key:
            lines = channel.feedback.file.bare_lines[link.entry.start : link.entry.end]
            if lines == entry_lines(link.id, entry._replace(key=link.key)):
                return link.key
    return None


@contextmanager
def _numbers_held(project: Project) -> Iterator[None]:
    """The channel's lock covers one tree. The store's keeps two trees from taking one number at the same moment."""
    store = local_store(project)
    if store is None:
        yield
        return
    with store.locked(patient=True):
        yield
