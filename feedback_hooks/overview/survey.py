"""A person's view of a whole clone: each entry and question once, with what every tree and branch says of it."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from feedback_hooks.channel.identifiers import key_comment
from feedback_hooks.channel.kept import KeptEntry, answered_keys, keep_waiting_copies, kept_events, recent_keys
from feedback_hooks.channel.questions import Question, is_question_key, question_from
from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.channel.threads.files import SUFFIX, read_event
from feedback_hooks.channel.threads.ownership import events_about
from feedback_hooks.channel.threads.rules import in_order
from feedback_hooks.overview.assessment import Subject, assess, own_subject
from feedback_hooks.overview.former_keys import could_be_about
from feedback_hooks.overview.item import Item
from feedback_hooks.overview.items import known_items, subject_by_key, subject_of_kept
from feedback_hooks.overview.versions import Version, channel_trees, committed_version, on_disk, version_at
from feedback_hooks.overview.viewpoint import Holding, Viewpoint, viewpoint_of
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project, refuse_bare_repository
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.store import tree_id
from feedback_hooks.repo.trees import BRANCHES, REMOTE_BRANCHES, Tree, all_trees


class Topic(NamedTuple):
    """An entry across the clone.

    `item` is as this tree sees it or, if it knows nothing of it, as the first of `holdings` does. `events` are all
    that were found anywhere, and `merged` names those that the default branch has. `home` is that branch's
    tree, and `in_homes_tree` names those that it holds on disk.
    """

    item: Item
    is_here: bool
    holdings: tuple[Holding, ...]
    events: tuple[Event, ...]
    merged: frozenset[str]
    home: str
    in_homes_tree: frozenset[str]

    def needs_no_merge(self, event: Event) -> bool:
        return event.name in self.merged or event.name in self.in_homes_tree


class _Found(NamedTuple):
    item: Item
    is_here: bool
    holdings: list[Holding]
    keys: list[str]


class Survey:
    """Each part is read when it is first needed. `refs` are the prefixes of the branches to take in."""

    def __init__(self, project: Project, refs: tuple[str, ...] = ()) -> None:
        self.project = project
        self.viewpoint = viewpoint_of(Source(project))
        self._refs = refs

    @cached_property
    def trees(self) -> dict[Tree, Version]:
        """Every work tree's channel."""
        known = [version for version in (self.viewpoint.home.tree, self.viewpoint.own) if version]
        by_root = {version.project.root: version for version in known}
        return {
            tree: by_root.get(tree.top / self.project.git_prefix) or on_disk(self.project, tree)
            for tree in all_trees(self.project)
        }

    @cached_property
    def versions(self) -> list[Version]:
        """This tree's, home's, the other trees', and those of the branches that home has not merged."""
        found = [self.viewpoint.own, *self.viewpoint.home.versions, *self.trees.values(), *self._branches()]
        return list(dict.fromkeys(found))

    def _branches(self) -> Iterator[Version]:
        if not self._refs or self.project.repository is None:
            return
        git = self.project.repository.git
        unmerged = [f"--no-merged={ref}" for ref in self.viewpoint.home.refs[:1]]
        objects = git.object_reader()
        first_ref_of: dict[str, str] = {}
        for ref, tree in channel_trees(self.project, git.ref_names(*unmerged, *self._refs)).items():
            first_ref_of.setdefault(tree, ref)
        for tree, ref in first_ref_of.items():
            name = ref.removeprefix(BRANCHES).removeprefix(REMOTE_BRANCHES)
            yield committed_version(self.project, name, ref, tree, objects)

    def versions_named(self, name: str) -> list[Version]:
        """Home's versions or a branch, merged or not."""
        found = [version for version in self.versions if version.name == name]
        if found or self.project.repository is None:
            return found
        refs = self.project.repository.git.ref_names(BRANCHES + name, REMOTE_BRANCHES + name)
        versions = [version_at(self.project, name, ref) for ref in refs if ref.endswith(f"/{name}")]
        return [version for version in versions if version]

    @cached_property
    def trees_by_id(self) -> dict[str, Version]:
        """The work trees' channels, by what the local store calls them."""
        return {tree_id(version.project): version for version in self.trees.values()}

    def viewpoint_in(self, version: Version) -> Viewpoint:
        if version is self.viewpoint.own:
            return self.viewpoint
        return Viewpoint(version, home=self.viewpoint.home)

    @cached_property
    def topics(self) -> list[Topic]:
        """Everything that is not both archived and finished."""
        keep_waiting_copies(self.project)
        by_key: dict[str, _Found] = {}
        for item in known_items(self.viewpoint):
            _file_under_keys(by_key, _Found(item, item.own, [], list(item.keys)))
        for version in self.versions:
            self._take_in(by_key, version)
        for key, entry_id in answered_keys(self.project).items():
            if key not in by_key and not is_question_key(key):
                self._take_in_answered(by_key, key, entry_id)
        distinct = {found.item.key: found for found in by_key.values()}
        return self._topics(list(distinct.values()))

    def _take_in(self, by_key: dict[str, _Found], version: Version) -> None:
        viewpoint = self.viewpoint_in(version)
        unknown = []
        for link in version.current_links():
            if link.key in by_key:
                by_key[link.key].holdings.append(Holding(version, link))
                continue
            subject = own_subject(viewpoint, link)
            same_entry = next((by_key[key] for key in subject.keys if key in by_key), None)
            if same_entry:
                same_entry.holdings.append(Holding(version, link))
                same_entry.keys.append(link.key)
                by_key[link.key] = same_entry
            else:
                unknown.append(subject)
        for subject, item in zip(unknown, assess(viewpoint, unknown), strict=True):
            _file_under_keys(by_key, _Found(item, False, [subject.nearest], list(item.keys)))

    def _take_in_answered(self, by_key: dict[str, _Found], key: str, entry_id: str) -> None:
        """An agent's answer is shown even if the entry has been archived since, or has gone with its work tree."""
        for version in self.versions:
            link = version.link(key, entry_id)
            if link:
                _file_under_keys(by_key, self._found(Holding(version, link)))
                return
        events = kept_events(self.project, key)
        for found in by_key.values():
            if events and could_be_about(events[0], found.item.speaker):
                found.keys.append(key)
                return
        subject = events and subject_of_kept(self.viewpoint, _stand_in_entry(events[0]))
        if subject:
            (item,) = assess(self.viewpoint, [subject])
            _file_under_keys(by_key, _Found(item, False, [], list(item.keys)))

    def archived_topics(self, holdings: list[Holding]) -> list[Topic]:
        """The topics of entries that are not among `topics`."""
        return self._topics([self._found(holding) for holding in holdings])

    def _found(self, holding: Holding) -> _Found:
        viewpoint = self.viewpoint_in(holding.version)
        subject = subject_by_key(viewpoint, holding.link.key, holding.link.id) or Subject(holding)
        (item,) = assess(viewpoint, [subject])
        return _Found(item, viewpoint is self.viewpoint, [holding], list(item.keys))

    def _topics(self, all_found: list[_Found]) -> list[Topic]:
        home = self.viewpoint.home
        homes_trees = [version for version in home.versions if not version.revision]
        topics = []
        for found in all_found:
            events = in_order([*found.item.events, *self._events(found.keys, found.item.events)])
            events = events_about(found.item.speaker, events)
            topic = Topic(
                item=found.item,
                is_here=found.is_here,
                holdings=tuple(found.holdings),
                events=events,
                merged=self._merged(events),
                home=home.name,
                in_homes_tree=_held_by(homes_trees, events),
            )
            topics.append(topic)
        return topics

    @cached_property
    def questions(self) -> list[Question]:
        keep_waiting_copies(self.project)
        keys = {*recent_keys(self.project), *answered_keys(self.project), *self._versions_by_key}
        found = [self.question(key) for key in sorted(filter(is_question_key, keys))]
        return [question for question in found if question]

    def question(self, key: str) -> Question | None:
        events = self._events([key])
        asked_here = any(event.kind is Kind.ASK and self.viewpoint.was_made_here(event) for event in events)
        return question_from(self.project, events, asked_here)

    @cached_property
    def _versions_by_key(self) -> dict[str, list[Version]]:
        """The versions that have a thread, for each key."""
        found: dict[str, list[Version]] = {}
        for version in self.versions:
            for key in version.thread_keys():
                found.setdefault(key, []).append(version)
        return found

    def _events(self, keys: list[str], known: tuple[Event, ...] = ()) -> list[Event]:
        """The events that any version or the store has, but for those that are `known`. Each is read once."""
        names = {event.name for event in known}
        events = []
        for key in keys:
            events += [event for event in kept_events(self.project, key) if event.name not in names]
            names.update(event.name for event in events)
            for version in self._versions_by_key.get(key, []):
                for file_name in version.event_files(key):
                    if file_name.removesuffix(SUFFIX) not in names:
                        read = read_event(version.channel.source, f"{version.threads_folder}/{key}/{file_name}")
                        events += read.events
                        names.update(event.name for event in read.events)
        return events

    def _merged(self, events: tuple[Event, ...]) -> frozenset[str]:
        home = self.viewpoint.home
        committed = [version for version in home.committed if version.has_feedback_file()]
        if not committed:
            return frozenset(event.name for event in events if self._is_work_merged(event))
        return _held_by(committed, events)

    def _is_work_merged(self, event: Event) -> bool:
        """No commit has an ignored channel's events, so the commit that a `resolve` was made on stands for it."""
        home = self.viewpoint.home
        if event.tree == home.name or not home.refs:
            return True
        if event.kind is not Kind.RESOLVE or not event.head or not event.head.isalnum():
            return False
        git = self.project.require_repository().git
        return any(git.is_ancestor(event.head, ref) for ref in home.refs)


def survey_of_branches(project: Project, remote: bool = False) -> Survey:
    """Every work tree and local branch and, with `remote`, every fetched branch."""
    if not inputs.is_dir(project.absolute(project.settings.channel_dir)):
        refuse_bare_repository(project)
    if remote:
        return Survey(project, (BRANCHES, REMOTE_BRANCHES))
    return Survey(project, (BRANCHES,))


def _held_by(versions: list[Version], events: tuple[Event, ...]) -> frozenset[str]:
    """The names of the events that these versions have, in the threads of `events`."""
    keys = {event.key for event in events}
    file_names = (name for version in versions for key in keys for name in version.event_files(key))
    return frozenset(name.removesuffix(SUFFIX) for name in file_names)


def _file_under_keys(by_key: dict[str, _Found], found: _Found) -> None:
    for key in found.keys:
        by_key.setdefault(key, found)


def _stand_in_entry(event: Event) -> KeptEntry:
    """An entry made of what an event says of it."""
    text = f"- [ ] {event.entry_id}: {event.title}\n  - Impact: MAJOR\n  - Owner: agent {key_comment(event.key)}\n"
    return KeptEntry(event.key, event.entry_id, "", text, "", event.tree, "", event.time, is_uncommitted=False)
