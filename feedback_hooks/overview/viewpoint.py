"""What counts in one tree: its own channel, what home holds, and what a person's commands wrote in this clone."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from feedback_hooks.channel.fields import Impact
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import plain_words
from feedback_hooks.channel.kept import KeptEntry, kept_entries, kept_events, kept_thread_keys
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.channel.threads.rules import in_order
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.overview.former_keys import UnclaimedThreads
from feedback_hooks.overview.versions import Home, Version, find_home, home_at, version_at
from feedback_hooks.repo.base import Base
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.store import tree_id
from feedback_hooks.repo.trees import this_tree

# For more entries than this, listing all threads is quicker than looking for each one's.
_FEW_ENTRIES = 100


class Holding(NamedTuple):
    """An entry in one version of the channel."""

    version: Version
    link: Link


class Conversation(NamedTuple):
    """A thread as one tree sees it.

    `events` count there. `held` names those that its own files hold, and `at_home` those that home has committed.
    """

    events: tuple[Event, ...] = ()
    held: frozenset[str] = frozenset()
    at_home: frozenset[str] = frozenset()
    problems: tuple[Diagnostic, ...] = ()


class Viewpoint:
    """Each part is read when it is first needed. Under `base`, home is that revision and the store plays no part."""

    def __init__(self, own: Version, base: Base | None = None, home: Home | None = None) -> None:
        self.own = own
        self.project = own.project
        self.base = base
        self._home = home

    @property
    def home(self) -> Home:
        if self._home is None:
            if self.base:
                self._home = home_at(self.project, self.base.name, self.base.commit)
            else:
                self._home = find_home(self.own)
        return self._home

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What `Deliver to` may call this tree."""
        if self.own.revision and self.own.name != this_tree(self.project).name:
            return (self.own.name,)
        return this_tree(self.project).names

    @cached_property
    def kept(self) -> dict[str, KeptEntry]:
        if self.base or self.own.channel.folder != self.project.settings.channel_dir:
            return {}
        return kept_entries(self.project)

    @cached_property
    def merge_base(self) -> Version | None:
        """The channel as this tree inherited it from home."""
        if self.base:
            return version_at(self.project, self.base.name, self.base.merge_base)
        if self.home.tree is self.own and self.own.name == self.home.name and self.home.tip:
            return self.home.tip
        refs = [ref for ref in self.home.refs if ref != self.own.revision]
        if not refs:
            return None
        # Unlike HEAD's id, this one outlasts a commit.
        commit = self.project.require_repository().git.attempt("merge-base", self.revision, *refs)
        if commit is None:
            return None
        return version_at(self.project, self.home.name, commit)

    @property
    def revision(self) -> str:
        return self.own.revision or "HEAD"

    def at_home(self, key: str, entry_id: str) -> Holding | None:
        """The entry in the first of home's versions that has it."""
        for version in self.home.versions:
            link = version.link(key, entry_id)
            if link:
                return Holding(version, link)
        return None

    def counterpart_at_home(self, link: Link) -> Holding | None:
        """Home's copy of one of this tree's entries. Editing an entry that stores no key changes its key."""
        for version in self.home.versions:
            found = version.link(link.key, link.id) or self._edited_copy(version, link)
            if found:
                return Holding(version, found)
        return None

    def _edited_copy(self, version: Version, link: Link) -> Link | None:
        """The same ID and issue are one entry if the merge base has them."""
        copy = _with_same_ids(version, link)
        if copy is None or _has_renumbered(version, link, copy):
            return None
        is_checkout_of_own = self.own is self.home.tip and version is self.home.tree
        if is_checkout_of_own or (self.merge_base and _with_same_ids(self.merge_base, link)):
            return copy
        return None

    def former_keys(self, link: Link) -> tuple[str, ...]:
        """Only an entry that travels can have been answered from a tree that lacks it."""
        may_travel = link.impact is Impact.BLOCKER or bool(link.deliver_to)
        if link.original.stored_key or not may_travel:
            return ()
        return self._unclaimed_threads.keys_for(link)

    @cached_property
    def _unclaimed_threads(self) -> UnclaimedThreads:
        return UnclaimedThreads([self.own, *self.home.versions], set(self.kept))

    def keys_with_threads(self, keys: list[str]) -> set[str]:
        """Those of `keys` that may have a thread."""
        if len(keys) <= _FEW_ENTRIES:
            return set(keys)
        known = set(kept_thread_keys(self.project))
        for version in (self.own, *self.home.versions):
            known.update(version.thread_keys())
        return known.intersection(keys)

    def keys_with_local_threads(self, links: Sequence[Link]) -> set[str]:
        """The keys of those `links` that have a thread in this tree or in the store. Home is not looked at."""
        if len(links) <= _FEW_ENTRIES:
            return {link.key for link in links if any(map(self._has_local_thread, link.keys))}
        known = {*self.own.thread_keys(), *kept_thread_keys(self.project)}
        if not known:
            return set()
        return {link.key for link in links if not known.isdisjoint(link.keys)}

    def _has_local_thread(self, key: str) -> bool:
        return bool(self.own.event_files(key) or self.kept_events(key))

    def conversation(self, keys: tuple[str, ...]) -> Conversation:
        """A person's words count wherever they were said. An agent's count here if it is this tree that holds them.

        The one exception is a `resolve` that home has committed, which settles the entry for every tree.
        """
        events: dict[str, Event] = {}
        held: set[str] = set()
        at_home: set[str] = set()
        problems: list[Diagnostic] = []
        for key in keys:
            for version in self.home.versions:
                for event in version.thread(key).events:
                    if version.revision:
                        at_home.add(event.name)
                    if event.is_persons or (version.revision and event.kind is Kind.RESOLVE):
                        events[event.name] = event
            own = self.own.thread(key)
            held.update(event.name for event in own.events)
            events.update((event.name, event) for event in own.events)
            problems += own.problems
            # The store's copy comes last, since nobody has edited it.
            for event in self.kept_events(key):
                if event.is_persons or event.name in held:
                    events[event.name] = event
        return Conversation(in_order(events.values()), frozenset(held), frozenset(at_home), tuple(problems))

    def kept_events(self, key: str) -> list[Event]:
        if self.base:
            return []
        return kept_events(self.project, key)

    def is_own_word(self, event: Event, conversation: Conversation) -> bool:
        """Whether an event answers for this tree: an agent made it here, or it came since the merge base with home."""
        if event.name not in conversation.held:
            return False
        if self.base:
            return self.merge_base is None or event not in self.merge_base.thread(event.key).events
        if event.is_persons:
            return False
        if event.origin and not self.home.committed:  # With no history to go by, only the store can tell.
            return self.was_made_here(event)
        return self.was_made_here(event) or event.name not in conversation.at_home

    def was_written_here(self, entry: KeptEntry) -> bool:
        """Whether its absence from this tree would be a loss."""
        return entry.is_uncommitted and not self.own.revision and entry.tree_id == tree_id(self.project)

    def was_made_here(self, event: Event) -> bool:
        return event.tree == self.own.name or (not self.own.revision and event.origin == tree_id(self.project))


def viewpoint_of(source: Source, revision: str = "", base: Base | None = None) -> Viewpoint:
    """This tree's viewpoint. `revision` names the commit that `source` reads, if it reads one."""
    return Viewpoint(Version(this_tree(source.project).name, Channel(source), revision), base)


def viewpoint_of_channel(channel: Channel) -> Viewpoint:
    """This tree's viewpoint on a channel that has been read already, or has changes planned."""
    return Viewpoint(Version(this_tree(channel.source.project).name, channel))


def _with_same_ids(version: Version, link: Link) -> Link | None:
    """An entry that is not injected yet goes by its ID alone, unless its stored key says that it is another."""
    found = version.link_with_id(link.id)
    if found is None:
        return None
    if found.issue_id and link.issue_id:
        is_same = found.issue_id == link.issue_id
    else:
        is_same = bool(found.entry and link.entry) and not (found.original.stored_key and link.original.stored_key)
    if is_same:
        return found
    return None


def _has_renumbered(version: Version, link: Link, with_same_id: Link) -> bool:
    """Whether the version has the entry's title under another ID, and has given its ID to a different entry."""
    title = plain_words(link.title)
    return title != plain_words(with_same_id.title) and title in version.channel.links.titles
