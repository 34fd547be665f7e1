"""All that is in force in one tree: its own feedback, and what travels to it from home and from a person's commands."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from feedback_hooks.channel.fields import Impact, read_impact
from feedback_hooks.channel.files import FEEDBACK, HISTORY, STATE, Channel
from feedback_hooks.channel.kept import KeptEntry, keep_waiting_copies, recent_keys
from feedback_hooks.channel.questions import Question, is_question_key, question_from
from feedback_hooks.channel.threads.event import Kind
from feedback_hooks.channel.threads.rules import opening_events
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, errors_in
from feedback_hooks.overview.assessment import Subject, assess, own_subject
from feedback_hooks.overview.item import Item, Stage
from feedback_hooks.overview.losses import some_commit_has
from feedback_hooks.overview.travelling_notes import notes_in_force
from feedback_hooks.overview.upkeep import tidy_store
from feedback_hooks.overview.versions import Version
from feedback_hooks.overview.viewpoint import Holding, Viewpoint, viewpoint_of
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source


class InForce(NamedTuple):
    """`items` has settled ones too, so that an agent can be told of a withdrawal or a late remark.

    `channel` is this tree's. `problems` are the errors that kept some of it from being read. `not_for_here`
    has what is known of but does not travel here, such as a BLOCKER that a person has lowered.
    """

    channel: Channel
    items: list[Item]
    questions: list[Question]
    notes: str
    problems: list[Diagnostic]
    not_for_here: list[Item]


def in_force(project: Project) -> InForce:
    keep_waiting_copies(project)
    viewpoint = viewpoint_of(Source(project))
    assessed = _assessed(viewpoint)
    items = _with_distinct_refs([item for item in assessed if _is_in_force(item)])
    problems = _problems(viewpoint.own.channel) + [problem for item in items for problem in errors_in(item.problems)]
    return InForce(
        channel=viewpoint.own.channel,
        items=items,
        questions=questions_in_force(viewpoint),
        notes=notes_in_force(viewpoint),
        problems=problems,
        not_for_here=[item for item in assessed if not _is_in_force(item)],
    )


def items_in_force(viewpoint: Viewpoint) -> list[Item]:
    """This tree's own items come first, in the order of its files."""
    return _with_distinct_refs([item for item in _assessed(viewpoint) if _is_in_force(item)])


def _is_in_force(item: Item) -> bool:
    return item.own or travels_here(item)


def known_items(viewpoint: Viewpoint) -> list[Item]:
    """Also what home and the local store have that does not travel here."""
    return _with_distinct_refs(_assessed(viewpoint))


def _assessed(viewpoint: Viewpoint) -> list[Item]:
    subjects = list(_subjects(viewpoint))
    assessed = [
        _with_kept_details(viewpoint, subject, item)
        for subject, item in zip(subjects, assess(viewpoint, subjects), strict=True)
    ]
    tidy_store(viewpoint, subjects, assessed)
    return assessed


def lost_entries(viewpoint: Viewpoint) -> list[Item]:
    """The entries that were written in this tree, and taken away before any commit had them."""
    subjects = [
        subject_of_kept(viewpoint, entry)
        for entry in viewpoint.kept.values()
        if viewpoint.was_written_here(entry) and viewpoint.own.link(entry.key, entry.id) is None
    ]
    found = [subject for subject in subjects if subject]
    items = [
        _with_kept_details(viewpoint, subject, item)
        for subject, item in zip(found, assess(viewpoint, found), strict=True)
    ]
    return [item for item in items if item.lost]


def questions_in_force(viewpoint: Viewpoint) -> list[Question]:
    """The latest that the store knows of. Where it knows of none, those in this tree's files."""
    keys = list(filter(is_question_key, recent_keys(viewpoint.project))) or viewpoint.own.thread_keys()
    questions = [question_in(viewpoint, key) for key in keys if is_question_key(key)]
    return [question for question in questions if question]


def question_in(viewpoint: Viewpoint, key: str) -> Question | None:
    """A question outlasts a reset of the tree that asked it, so the store's copies all count."""
    conversation = viewpoint.conversation((key,))
    events = [*conversation.events, *viewpoint.kept_events(key)]
    asks = [event for event in events if event.kind is Kind.ASK]
    asked_here = any(viewpoint.was_made_here(ask) or viewpoint.is_own_word(ask, conversation) for ask in asks)
    return question_from(viewpoint.project, events, asked_here)


def _subjects(viewpoint: Viewpoint) -> Iterator[Subject]:
    """Each entry that this tree has or that might travel to it, once."""
    taken: set[str] = set()
    for subject in _candidates(viewpoint, taken):
        if subject and taken.isdisjoint(subject.keys):
            taken.update(subject.keys)
            yield subject


def _candidates(viewpoint: Viewpoint, taken: set[str]) -> Iterator[Subject | None]:
    for link in viewpoint.own.current_links():
        yield own_subject(viewpoint, link)
    for version in viewpoint.home.versions:
        from_there = Viewpoint(version, viewpoint.base, viewpoint.home)
        for link in version.current_links():
            if link.key not in taken:
                # A version that speaks earlier may hold it with other words, and so with another key.
                latest = from_there.counterpart_at_home(link) or Holding(version, link)
                yield subject_by_key(viewpoint, latest.link.key, latest.link.id)
    for entry in viewpoint.kept.values():
        if entry.key not in taken:
            yield subject_of_kept(viewpoint, entry)
    if not viewpoint.base:
        for key, entry_id in recent_keys(viewpoint.project).items():
            if key not in taken and not is_question_key(key):
                yield subject_by_key(viewpoint, key, entry_id)


def subject_by_key(viewpoint: Viewpoint, key: str, entry_id: str) -> Subject | None:
    """None if neither this tree nor home has the entry, archived or not."""
    link = viewpoint.own.link(key, entry_id)
    if link:
        return own_subject(viewpoint, link)
    home = viewpoint.at_home(key, entry_id)
    if home:
        return Subject(home=home)
    return None


def subject_of_kept(viewpoint: Viewpoint, entry: KeptEntry) -> Subject | None:
    subject = subject_by_key(viewpoint, entry.key, entry.id)
    if subject:
        return subject
    version = version_of_kept(viewpoint, entry)
    link = version.link(entry.key, entry.id)
    if link is None:
        return None
    return Subject(kept=Holding(version, link))


def version_of_kept(viewpoint: Viewpoint, entry: KeptEntry) -> Version:
    """A channel that holds this entry alone."""
    folder = viewpoint.own.channel.folder
    contents = {FEEDBACK: entry.text.encode(errors="replace"), STATE: None, HISTORY: None}
    source = Source(viewpoint.project, {f"{folder}/{name}".removeprefix("./"): data for name, data in contents.items()})
    return Version(entry.tree, Channel(source))


def _with_kept_details(viewpoint: Viewpoint, subject: Subject, item: Item) -> Item:
    entry = viewpoint.kept.get(item.key)
    if entry is None:
        return item
    item = item._replace(session=entry.session)
    is_only_kept = subject.kept is not None and item.is_open
    if is_only_kept and viewpoint.was_written_here(entry) and not some_commit_has(viewpoint.project, entry):
        return item._replace(own=True, stage=Stage.LOST, tree=viewpoint.own.name, is_only_in_store=True)
    return item


def travels_here(item: Item) -> bool:
    """An entry that is still being typed has no Impact yet, and must not stop every agent as a BLOCKER."""
    if item.by_agent:
        return False
    is_stated = item.speaker.entry is None or read_impact(item.speaker.value("impact")) or opening_events(item.events)
    return item.addressed_here or (item.impact is Impact.BLOCKER and bool(is_stated))


def _with_distinct_refs(items: list[Item]) -> list[Item]:
    """Where two trees use one ID, the tree's name tells them apart; where one tree does, the key."""
    for qualify in (_with_tree_name, _with_key):
        uses = Counter(item.ref for item in items)
        items = [qualify(item) if uses[item.ref] > 1 else item for item in items]
    return items


def _with_tree_name(item: Item) -> Item:
    return item._replace(ref=f"{item.tree}:{item.ref}")


def _with_key(item: Item) -> Item:
    return item._replace(ref=item.key)


def _problems(channel: Channel) -> list[Diagnostic]:
    try:
        found = errors_in([*channel.feedback.diagnostics, *channel.state.problems()])
        _ = channel.links.current
    except InvalidInputError as fault:
        return fault.diagnostics
    return found
