"""`show`: one entry or question, who was given it, and its thread."""

from dataclasses import dataclass, field, replace

from feedback_hooks.channel.deliveries import Receipt, deliveries_of
from feedback_hooks.channel.fields import Impact
from feedback_hooks.channel.questions import Question
from feedback_hooks.channel.threads.event import Event
from feedback_hooks.conversation.lookup import find
from feedback_hooks.conversation.shown import mark_shown
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.overview.item import Stage
from feedback_hooks.overview.progress import PERSON
from feedback_hooks.overview.rows import EntryStatus, ThreadEvent, entry_row, thread_event, thread_events
from feedback_hooks.overview.survey import Survey, survey_of_branches
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import Project


@dataclass(frozen=True)
class ShowResult:
    """`fields` has the entry's texts by label. For a question, it has the question and its options."""

    entry: EntryStatus
    fields: dict[str, str]
    events: list[ThreadEvent]
    deliveries: list[Receipt]
    by_agent: bool = False
    diagnostics: list[Diagnostic] = field(default_factory=list)


def show(project: Project, typed_id: str, remote: bool = False) -> ShowResult:
    survey = survey_of_branches(project, remote)
    found = find(survey, typed_id)
    if isinstance(found, Question):
        _note_as_read(project, found.id, found.events)
        return _show_question(survey, found)
    item = found.item
    _note_as_read(project, item.key, found.events)
    fields: dict[str, str] = {}
    for label, text in item.words:
        fields[label] = f"{fields.get(label, '')}\n{text}".removeprefix("\n")
    return ShowResult(
        entry=entry_row(survey, found),
        fields=fields,
        events=list(thread_events(found, found.events)),
        deliveries=deliveries_of(project, item.keys),
        by_agent=item.by_agent,
        diagnostics=list(item.problems),
    )


def _note_as_read(project: Project, key: str, events: tuple[Event, ...]) -> None:
    if current_role() is Role.PERSON:
        mark_shown(project, key, events)


def _show_question(survey: Survey, question: Question) -> ShowResult:
    events = [thread_event(event, merged=False) for event in question.events]
    receipts = deliveries_of(survey.project, [question.id])
    row = EntryStatus(
        id=question.id,
        title=question.asked.title,
        impact=Impact.QUESTION.value,
        stage=Stage.RESOLVED.value,
        issue=None,
        issue_status=None,
        owner=None,
        delivered_to=tuple(dict.fromkeys(receipt.tree for receipt in receipts)),
        last_event=events[-1],
        tree=question.asked.tree,
        key=question.id,
        ref=question.id,
        written=question.asked.time,
    )
    if question.awaits_person:
        row = replace(row, stage=Stage.WRITTEN.value, open=True, waiting_for=(PERSON,))
    fields = {"Question": question.text}
    if question.options:
        fields["Options"] = "\n".join(question.options)
    problems = survey.viewpoint.own.thread(question.id).problems
    return ShowResult(row, fields, events, receipts, by_agent=True, diagnostics=list(problems))
