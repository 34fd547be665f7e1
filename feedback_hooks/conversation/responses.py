"""`reply`, `resolve`, `reopen`, `amend`, `withdraw` and `accept`: each writes one event, in this tree."""

from dataclasses import dataclass, field
from typing import NamedTuple

from feedback_hooks.channel.entry_edits import replace_keys
from feedback_hooks.channel.fields import Impact, Owner
from feedback_hooks.channel.files import Channel, left_out_by_sparse_checkout
from feedback_hooks.channel.guard.pairing import checksum_of_words
from feedback_hooks.channel.kept import keep_event
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.questions import Question
from feedback_hooks.channel.restatement import restatement
from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.channel.threads.files import read_thread, threads_folder
from feedback_hooks.channel.threads.ownership import events_about
from feedback_hooks.channel.threads.rules import CLOSING_KINDS, OPENING_KINDS, State, in_order, verdict
from feedback_hooks.channel.threads.writing import event_file, new_event
from feedback_hooks.conversation.effects import with_effect
from feedback_hooks.conversation.keeping import keep_opened_entry
from feedback_hooks.conversation.lookup import find
from feedback_hooks.conversation.staging import stage_new_files
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, raise_errors, warning
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import listed
from feedback_hooks.overview.progress import resolutions_to_accept, settled_by_hand_in, trees_reached
from feedback_hooks.overview.rows import ThreadEvent, thread_event
from feedback_hooks.overview.survey import Survey, Topic, survey_of_branches
from feedback_hooks.repo.commits import subject_for
from feedback_hooks.repo.roles import Role, current_role, require_person
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.trees import all_trees
from feedback_hooks.repo.writing import update

_FOR_EITHER_ROLE = (Kind.REPLY, Kind.RESOLVE)
_NEED_TEXT = (Kind.REPLY, Kind.RESOLVE, Kind.REOPEN)


@dataclass(frozen=True)
class ThreadResult:
    """`open` is how the entry now stands in this tree, and `reaches` names the work trees where it is in force.

    `files` are the paths that were written. `commit` is the command that commits them, or None where there is nothing
    to commit.
    """

    id: str
    title: str
    event: ThreadEvent
    open: bool
    reaches: list[str]
    files: list[str]
    commit: str | None
    diagnostics: list[Diagnostic] = field(default_factory=list)


class Response(NamedTuple):
    """What a command has to say. An `amend` with neither text nor impact sends the entry as it has been edited."""

    kind: Kind
    text: str = ""
    evidence: str | None = None
    impact: str | None = None


class _Written(NamedTuple):
    event: Event
    link: Link | None
    paths: list[str]
    problems: list[Diagnostic]


def respond(project: Project, typed_id: str, response: Response) -> ThreadResult:
    kind = response.kind
    if kind not in _FOR_EITHER_ROLE:
        require_person(kind.value)
    if kind in _NEED_TEXT and not response.text:
        hint = f'Give the text after the ID: feedback-hooks {kind.value} {typed_id} "..."'
        raise InvalidInputError(error("empty-text", f"`{kind.value}` needs some text", hint))
    raise_errors(left_out_by_sparse_checkout(project))
    survey = Survey(project)
    if current_role() is Role.PERSON:  # They may be answering what `inbox --remote` showed them.
        survey = survey_of_branches(project, remote=True)
    found = find(survey, typed_id)
    if isinstance(found, Question):
        return _respond_to_question(project, found, response)
    return _respond_to_entry(survey, found, response)


def _respond_to_question(project: Project, question: Question, response: Response) -> ThreadResult:
    if response.kind is Kind.AMEND:
        hint = f'To add to your answer, run `feedback-hooks reply {question.id} "..."`.'
        raise InvalidInputError(error("usage", f"{question.id} is a question, and has no entry to amend", hint))
    event = _event(project, question.id, question.id, question.asked.title, response, question.events)
    written = _write(project, event, None, question.events)
    is_open = question._replace(events=in_order([*question.events, event])).awaits_person
    reached = [tree.name for tree in all_trees(project) if question.asked.tree in tree.names]
    return _result(project, written, is_open, reached, [])


def _respond_to_entry(survey: Survey, topic: Topic, response: Response) -> ThreadResult:
    project, item = survey.project, topic.item
    # An agent has seen what counts in its own tree. A person sees every tree.
    seen = topic.events
    if current_role() is Role.AGENT:
        seen = events_about(item.speaker, survey.viewpoint.conversation(item.keys).events)
    own_link = None
    if topic.is_here and not item.is_only_in_store:
        own_link = item.link
    event = _event(project, _thread_key(topic), item.id, item.title, response, seen)
    if response == Response(Kind.AMEND):
        event = _restatement(project, event, own_link or item.speaker, seen)
    if event.kind is Kind.AMEND:
        event = event._replace(entry_checksum=checksum_of_words(own_link or item.speaker))
    written = _write(project, event, own_link, seen)
    if event.kind in OPENING_KINDS:
        keep_opened_entry(project, item._replace(keys=(event.key,)), written.link or item.speaker, event.impact)

    events = in_order([*item.events, written.event])
    is_open = verdict(events, settled_by_hand=not item.is_open).state is State.OPEN
    if event.impact:
        topic = topic._replace(item=item._replace(impact=Impact(event.impact)))
    reached = [tree.name for tree in trees_reached(survey, topic, is_kept=event.kind in OPENING_KINDS)]
    return _result(project, written, is_open, reached, _warnings(topic, event))


def _thread_key(topic: Topic) -> str:
    """An edit changes a derived key. The thread stays under the old one, so that two trees do not store two keys."""
    item = topic.item
    is_stored = item.key in (item.link.original.stored_key, item.speaker.original.stored_key)
    if is_stored or not topic.events:
        return item.key
    return topic.events[0].key


def _event(project: Project, key: str, entry_id: str, title: str, response: Response, seen: tuple[Event, ...]) -> Event:
    return new_event(
        project, key, response.kind, entry_id, title, response.text, seen, response.evidence, response.impact
    )


def _restatement(project: Project, event: Event, link: Link, seen: tuple[Event, ...]) -> Event:
    """The event carries the edited words, since other trees may still hold the old ones."""
    response = Response(Kind.AMEND, restatement(link), impact=link.impact.value)
    return _event(project, event.key, event.entry_id, link.title, response, seen)._replace(restates_entry=True)


def _write(project: Project, event: Event, link: Link | None, seen: tuple[Event, ...]) -> _Written:
    """The event goes first, since it is the record. If the run is killed after that, a rerun finishes the files."""

    def plan(source: Source) -> tuple[_Written, list[TextFile]]:
        thread = read_thread(source, threads_folder(project.settings.channel_dir), event.key)
        raise_errors(thread.problems)
        channel = Channel(source)
        problems: list[Diagnostic] = []
        if link and not _is_overtaken(event, events_about(link, thread.events)):
            channel, problems = _with_changes(channel, link, event)
        files = channel.planned_files()
        said = event
        if files and seen and _says_the_same(seen[-1], event):
            said = seen[-1]
        files.insert(0, event_file(project, said))
        changed_link = link and (channel.links.by_key(event.key, link.id) or channel.links.by_key(link.key, link.id))
        return _Written(said, changed_link, [file.path for file in files], problems), files

    written = update(project, project.settings.channel_dir, plan)
    keep_event(project, written.event)
    return written


def _is_overtaken(event: Event, thread: tuple[Event, ...]) -> bool:
    """Whether a person opened the entry again while this command ran. It then settles nothing."""
    is_settling = event.kind in (Kind.RESOLVE, *CLOSING_KINDS)
    return is_settling and any(other.kind in OPENING_KINDS and other.name not in event.after for other in thread)


def _with_changes(channel: Channel, link: Link, event: Event) -> tuple[Channel, list[Diagnostic]]:
    """Files that cannot be changed, as in a conflict, do not stop an answer. `fix` brings them into step later."""
    if channel.links.by_key(link.key, link.id) is None:
        return channel, []
    try:
        key = link.key
        if key != link.original.stored_key:
            keyed = replace_keys(channel, {key: event.key})
            if keyed.links.by_key(event.key, link.id):  # A bare checkbox or an issue alone has no place for it.
                channel, key = keyed, event.key
        return with_effect(channel, key, event), []
    except InvalidInputError as fault:
        if event.restates_entry:  # The entry is all that it has to say.
            raise
        return channel, [problem.as_warning() for problem in fault.diagnostics]


def _says_the_same(earlier: Event, event: Event) -> bool:
    """Whether `earlier` is this event, from a run that was killed. One that had seen less says less."""
    if not {*earlier.after, earlier.name}.issuperset(event.after):
        return False
    return all(
        getattr(earlier, name) == getattr(event, name)
        for name in ("key", "kind", "text", "role", "tree", "evidence", "impact")
    )


def _warnings(topic: Topic, event: Event) -> list[Diagnostic]:
    item = topic.item
    if event.kind is Kind.ACCEPT:
        return _acceptance_warnings(topic)
    if event.kind is Kind.REPLY and event.is_persons and not item.is_open:
        message = f"{item.id} is {item.state.value}, and a reply does not open it again"
        return [warning("not-open", message, f'If there is more to do, run `feedback-hooks reopen {item.ref} "..."`.')]
    if item.state is State.CLOSED and not event.is_persons:
        return [warning("not-open", f"a person has closed {item.id} already", "Nothing more is needed.")]
    if event.kind is Kind.RESOLVE and not event.is_persons and item.speaker.owner is Owner.HUMAN:
        message = f"{item.id} was for a person to settle"
        return [warning("persons-entry", message, "They will see your resolution in their inbox, and may reopen it.")]
    return []


def _acceptance_warnings(topic: Topic) -> list[Diagnostic]:
    item = topic.item
    resolutions = resolutions_to_accept(topic)
    trees = [event.tree for event in resolutions]
    settled_in = None
    if not resolutions:
        settled_in = settled_by_hand_in(topic)
    if settled_in:
        trees = [settled_in]
    if item.is_open and not trees:
        message = f"nobody had resolved {item.id}, and it is now closed"
        hint = f'If it is still to be done, run `feedback-hooks reopen {item.ref} "..."`.'
        return [warning("not-resolved", message, hint)]
    if not topic.home or not trees or settled_in == topic.home or any(map(topic.needs_no_merge, resolutions)):
        return []
    message = f"{item.id} was resolved in {listed(trees, 'and')}, and that is not merged into {topic.home}"
    return [warning("not-merged", message, "Merge it, or the fix will not be there.")]


def _result(
    project: Project, written: _Written, is_open: bool, reached: list[str], warnings: list[Diagnostic]
) -> ThreadResult:
    event = written.event
    action = event.kind.value.capitalize()
    if event.kind is Kind.REPLY:
        action = "Reply to"
    return ThreadResult(
        id=event.entry_id,
        title=event.title,
        event=thread_event(event, merged=False),
        open=is_open,
        reaches=reached,
        files=written.paths,
        commit=stage_new_files(project, written.paths, subject_for(project, action, event.entry_id)),
        diagnostics=written.problems + warnings,
    )
