"""`reply`, `resolve`, `reopen`, `amend`, `withdraw` and `accept`: each adds one event to each thread that it names.

An ID is 3, FEEDBACK-003, ISSUE-004, TREE:3, a key or a question's ID. Where several may be given, so may a range.
"""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from feedback_hooks.actions.checking import CHECK_FAILED, run_check
from feedback_hooks.actions.excerpts import end_of
from feedback_hooks.actions.say import Ids
from feedback_hooks.actions.speaking import (
    addresses,
    can_share,
    checked_command,
    load_for_speaking,
    new_event,
    record,
    stage_events,
    write_into_tree,
)
from feedback_hooks.channel.fields import Impact, Owner, checked_impact
from feedback_hooks.channel.identifiers import highest_number, with_plain_newlines
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, errors_in, raise_errors, warning
from feedback_hooks.formats.wording import listed
from feedback_hooks.ledger.events import (
    ANSWER_KINDS,
    OPENING_KINDS,
    PAST_TENSE,
    Event,
    Kind,
    after_seeing,
    shared_file,
    title_in_event,
)
from feedback_hooks.ledger.feedback import LEDGER, Feedback
from feedback_hooks.ledger.load import Ledger
from feedback_hooks.ledger.lookup import find_each
from feedback_hooks.ledger.places import Scope, outer_project, project_with_feedback
from feedback_hooks.ledger.receipts import NotGiven
from feedback_hooks.ledger.remember import vouch_for
from feedback_hooks.ledger.standing import Reason, Standing, State, unread_by_person
from feedback_hooks.ledger.store import SAID, TYPED
from feedback_hooks.repo.notifier import Notification, notify
from feedback_hooks.repo.roles import Role, current_role, require_person
from feedback_hooks.repo.root import Project, StrPath, as_list, open_project
from feedback_hooks.repo.trees import EVERY_TREE, Address, project_in
from feedback_hooks.reports.presence import AgentStatus, presence_in
from feedback_hooks.reports.rows import ThreadEvent, is_merged, thread_event

NOT_GIVEN = "not-given"
_NEED_TEXT = (Kind.REPLY, Kind.RESOLVE, Kind.REOPEN)
_what_it_says = attrgetter(
    "kind", "text", "role", "tree", "tree_id", "evidence", "impact", "to", "check", "not_given", "entry_checksum"
)


class ThreadResult(NamedTuple):
    """`ids` has every entry that it was for. `id`, `title`, `event`, `open` and `reaches` are about the first.

    `open` is how the entry now stands, and `reaches` names the trees that it is for. `files` are the paths that were
    written in the work tree, and `commit` is the command that commits them. `unseen` has the words that the caller
    had not been given or shown. If `accept_resolved` found nothing resolved, `id` is empty and `event` is None. If a
    check failed, `event` is None and `check_output` has the end of its output. `agents` is as for `say`.
    """

    id: str
    title: str
    event: ThreadEvent | None
    open: bool
    reaches: list[str]
    files: list[str]
    commit: str | None
    diagnostics: Sequence[Diagnostic] = ()
    ids: Sequence[str] = ()
    unseen: Sequence[str] = ()
    check_output: str | None = None
    agents: Sequence[AgentStatus] = ()


class Response(NamedTuple):
    """What a command has to say. An `amend` with nothing but its kind sends the entry as it has been edited."""

    kind: Kind
    text: str = ""
    evidence: str | None = None
    impact: Impact | None = None
    to: tuple[Address, ...] | None = None
    check: str | None = None


def reply(id: Ids, text: str, *, root: StrPath | None = None) -> ThreadResult:
    """Answer, or remark. An agent's reply counts as its tree's answer, and leaves the entry open."""
    return _respond_to_ids(root, id, Response(Kind.REPLY, _clean(text)))


def resolve(id: Ids, text: str, *, evidence: str | None = None, root: StrPath | None = None) -> ThreadResult:
    """Settle entries. `evidence` is output that shows the work is done; its end is kept, in the ledger alone."""
    return _respond_to_ids(root, id, Response(Kind.RESOLVE, _clean(text), end_of(evidence or "")))


def reopen(id: str | int, text: str, *, root: StrPath | None = None) -> ThreadResult:
    """Open an entry again, archived or not, and deliver it again with `text`. For a person."""
    return _respond_to_ids(root, id, Response(Kind.REOPEN, _clean(text)))


def amend(
    id: str | int,
    text: str | None = None,
    *,
    impact: str | None = None,
    to: str | Iterable[str] = (),
    check: str | None = None,
    root: StrPath | None = None,
) -> ThreadResult:
    """Add `text`, or replace the impact, the trees or the check; with none, send a typed entry as it is edited."""
    if text is not None and not _clean(text):
        hint = "Give the text to add. To send a typed entry as you have edited it, give no text at all."
        raise InvalidInputError(error("empty-text", "the text is empty", hint))
    response = Response(Kind.AMEND, _clean(text or ""), check=checked_command(check))
    if impact is not None:
        response = response._replace(impact=checked_impact(impact))
    ledger = _load_for(project_with_feedback(root), response)
    response = response._replace(to=addresses(ledger.places, as_list(to)) or None)
    return respond(ledger, find_each(ledger, as_list(id)), response)


def allow(id: str | int, text: str = "", *, to: str | Iterable[str], root: StrPath | None = None) -> ThreadResult:
    """Lift a rule for some trees, and tell them so. For a person."""
    response = Response(Kind.ALLOW, _clean(text))
    ledger = _load_for(open_project(root), response)
    audience = addresses(ledger.places, as_list(to))
    if not audience or Address(EVERY_TREE) in audience:
        raise InvalidInputError(error("usage", "`allow` needs --to TREE", "To end the rule for all, `withdraw` it."))
    return respond(ledger, find_each(ledger, as_list(id)), response._replace(to=audience))


def withdraw(id: Ids, text: str = "", *, root: StrPath | None = None) -> ThreadResult:
    """Close entries everywhere, and tell the agents that had them. For a person."""
    return _respond_to_ids(root, id, Response(Kind.WITHDRAW, _clean(text)))


def accept(id: Ids, *, root: StrPath | None = None) -> ThreadResult:
    """Close entries everywhere. For a person."""
    return _respond_to_ids(root, id, Response(Kind.ACCEPT))


def accept_resolved(*, from_tree: str | None = None, root: StrPath | None = None) -> ThreadResult:
    """Close each entry that is resolved, by `from_tree` if that is given, and waits for no tree. For a person."""
    ledger = _load_for(project_with_feedback(root), Response(Kind.ACCEPT))
    threads = _resolved(ledger, from_tree)
    if not threads:
        return ThreadResult("", "", None, open=False, reaches=[], files=[], commit=None)
    return respond(ledger, threads, Response(Kind.ACCEPT))


def _resolved(ledger: Ledger, tree_name: str | None) -> list[Feedback]:
    """The entries that are ready to accept. As in `inbox`, a resolution on a fetched branch alone does not count."""
    found = []
    for feedback in ledger.feedback:
        verdict = ledger.overall(feedback)
        resolutions = [event for event in verdict.resolutions if ledger.places.is_local(feedback.holders[event.name])]
        if tree_name:
            resolutions = [event for event in resolutions if _is_from(ledger, event, tree_name)]
        if resolutions and not (verdict.waiting or verdict.is_coachs_turn or feedback.is_question):
            found.append(feedback)
    if tree_name and not found:
        ledger.places.tree_called(tree_name)  # It raises an error for a name that means nothing.
    return sorted(found, key=lambda feedback: highest_number("FEEDBACK", ledger.here(feedback).id))


def _is_from(ledger: Ledger, event: Event, tree_name: str) -> bool:
    return tree_name == event.tree or any(
        tree.is_at(event.address) for tree in ledger.places.work_trees if tree_name in tree.names
    )


def _clean(text: str) -> str:
    return with_plain_newlines(text).strip()


def _load_for(project: Project, response: Response) -> Ledger:
    if response.kind not in (Kind.REPLY, Kind.RESOLVE):
        require_person(response.kind.value)
    if response.kind in _NEED_TEXT and not response.text:
        hint = f'Give the text after the ID: feedback-hooks {response.kind.value} ID "..."'
        raise InvalidInputError(error("empty-text", f"`{response.kind.value}` needs some text", hint))
    if current_role() is Role.PERSON:  # They may be answering what `inbox --remote` showed them.
        return load_for_speaking(project, Scope.FETCHED_BRANCHES)
    return load_for_speaking(project)


def _respond_to_ids(root: StrPath | None, ids: Ids, response: Response) -> ThreadResult:
    if not as_list(ids):
        hint = "`feedback-hooks status` lists them."
        raise InvalidInputError(error("usage", f"`{response.kind.value}` needs an ID", hint))
    project = project_with_feedback(root)
    ledger = _load_for(project, response)
    try:
        threads = find_each(ledger, as_list(ids), to_reopen=response.kind is Kind.REOPEN)
    except InvalidInputError:
        # An agent may have changed into a submodule, which has feedback of its own, since it was given the entry.
        outer = root is None and current_role() is Role.AGENT and outer_project(project)
        if not outer:
            raise
        return _respond_to_ids(outer.root, ids, response)
    return respond(ledger, threads, response)


class _Answer(NamedTuple):
    """The events for one thread, and what their author had not had of it."""

    found: Standing
    events: list[Event]
    unseen: list[str]
    not_given: NotGiven | None = None


def respond(ledger: Ledger, threads: Sequence[Feedback], response: Response) -> ThreadResult:
    """Everything is checked before anything is written. The ledger comes first, so a rerun finishes the files."""
    if response.kind in OPENING_KINDS and len(threads) > 1:
        raise InvalidInputError(error("usage", f"`{response.kind.value}` takes one ID", "Run it for each entry."))
    for found in map(ledger.here, threads):
        _refuse_if_unfitting(ledger, found, response)
    if current_role() is Role.AGENT:
        answers = [_agents_answer(ledger, ledger.here(feedback), response) for feedback in threads]
    else:
        answers = [_persons_answer(ledger, ledger.overall(feedback).nearest, response) for feedback in threads]
    diagnostics = _warnings(ledger, answers, response)
    if response.kind is Kind.RESOLVE and any(answer.not_given for answer in answers):
        answers = [_as_reply(answer) for answer in answers if answer.not_given]
        diagnostics = [_not_given_error(ledger, answers)]
    elif response.kind is Kind.RESOLVE:
        answers, failure = _checked(ledger, answers)
        if failure:
            return failure
    answers = _without_repeats(ledger, answers)
    for answer in answers:
        _record(ledger, answer)
    files, problems = _write_files(ledger, answers)
    return _result(ledger, answers, files, problems + diagnostics)


def _refuse_if_unfitting(ledger: Ledger, found: Standing, response: Response) -> None:
    label = ledger.label(found)
    if response.kind is Kind.RESOLVE and found.is_rule:
        hint = "Keep to it. It lasts until its time is up, or a person withdraws it."
        raise InvalidInputError(error("is-a-rule", f"{label} is a rule, so nobody resolves it", hint))
    if response.kind is Kind.AMEND and response.to and found.terms.by_agent:
        hint = 'Say it yourself: feedback-hooks say "..." --to TREE'
        raise InvalidInputError(error("usage", f"an agent wrote {label}, so it stays in that agent's tree", hint))
    if response.kind is Kind.ALLOW and not found.is_rule:
        hint = "`feedback-hooks rules` lists the rules. `amend --to` changes whom an entry is for."
        raise InvalidInputError(error("not-a-rule", f"{label} is not a rule", hint))


def _checked(ledger: Ledger, answers: list[_Answer]) -> tuple[list[_Answer], ThreadResult | None]:
    """The answers with their checks' evidence, or else the result for the first check that fails."""
    checked = []
    for answer in answers:
        found, event = answer.found, answer.events[-1]
        if found.terms.check and event.kind is Kind.RESOLVE:
            run = run_check(ledger.places, found.terms.check)
            if run and not run.passed:
                message = (
                    f"the check of {ledger.label(found)} failed, so nothing was resolved: {found.terms.check.check}"
                )
                fault = error(CHECK_FAILED, message, "Mend that and run this again. If the check is wrong, `reply`.")
                return [], ThreadResult(
                    found.id, found.title, None, True, [], [], None, [fault], check_output=run.output
                )
            if run:
                event = event._replace(evidence=run.output or event.evidence)
            answer = answer._replace(events=[event._replace(checked=run is not None)])
        checked.append(answer)
    return checked, None


def _event(ledger: Ledger, found: Standing, response: Response, after: Iterable[str]) -> Event:
    feedback = found.feedback
    project = ledger.places.project
    return new_event(
        ledger.places,
        feedback.key,
        response.kind,
        found.id,
        found.title,
        response.text,
        after=tuple(sorted(after)),
        evidence=response.evidence,
        impact=response.impact,
        to=response.to,
        check=response.check,
        was_shared=project.repository is not None and _is_in_git(ledger, feedback) and can_share(project),
    )


def _is_in_git(ledger: Ledger, feedback: Feedback) -> bool:
    """Its files may be on a branch alone, while a pull request takes them home."""
    return feedback.is_shared or any(feedback.key in branch.thread_keys for branch in ledger.places.every_branch)


def _agents_answer(ledger: Ledger, found: Standing, response: Response) -> _Answer:
    """An agent's event. It comes after only the events that the agent was given."""
    feedback = found.feedback
    if response.kind is Kind.RESOLVE:
        if not found.is_for_tree:
            message = f"{ledger.label(found)} is not for this work tree, so it cannot be resolved here"
            raise InvalidInputError(error("not-addressed", message, "Leave it. If you have something to say, `reply`."))
        raise_errors(problem for problem in feedback.problems if feedback.unreadable)
        if found.terms.owner is Owner.HUMAN:
            response = response._replace(kind=Kind.REPLY)
    not_given = ledger.places.receipts.not_given(found)
    seen = [event for event in found.events if event not in not_given.events]
    # An event that this release cannot know was never going to be given.
    unknown = [name for name in feedback.unreadable if not errors_in(feedback.problems)]
    event = _event(ledger, found, response, after_seeing(seen) + unknown)._replace(not_given=bool(not_given.wordings))
    if event.kind is Kind.RESOLVE:
        event = event._replace(was_uncommitted=ledger.places.has_uncommitted_work)
    label = ledger.label(found)
    unseen = [f"{label} reads: {words.in_short}" for words in not_given.wordings]
    unseen += [_line_about(label, "The person", later) for later in not_given.events]
    if not unseen:
        return _Answer(found, [event], [])
    return _Answer(found, [event], unseen, not_given)


def _persons_answer(ledger: Ledger, found: Standing, response: Response) -> _Answer:
    """A person's events, which come after those of every tree, and the replies that they have not been shown."""
    feedback = found.feedback
    after = [*after_seeing(feedback.events), *feedback.unreadable]
    events = [_event(ledger, found, response, after)]
    if response.kind is Kind.AMEND:
        events = _amendments(ledger, found, response, after)
    label = ledger.label(found)
    unseen = [
        _line_about(label, event.author if event.is_persons else ledger.places.name_of(event.address), event)
        for event in unread_by_person(feedback, ledger.places.receipts.shown(feedback))
        if event.kind in ANSWER_KINDS
    ]
    return _Answer(found, events, unseen)


def _who_did_what(speaker: str, kind: Kind, label: str) -> str:
    if kind is Kind.REPLY:
        return f"{speaker} replied to {label}"
    return f"{speaker} {PAST_TENSE[kind].removesuffix(' it')} {label}"


def _line_about(label: str, speaker: str, event: Event) -> str:
    line = _who_did_what(speaker, event.kind, label)
    if event.impact:
        line += f", as {event.impact}"
    if event.text:
        return f"{line}: {event.text}"
    return f"{line}."


def _amendments(ledger: Ledger, found: Standing, response: Response, after: list[str]) -> list[Event]:
    """The events of an `amend`. One carries a typed entry's edited words, since other trees may hold the old ones."""
    feedback = found.feedback
    is_bare = response == Response(Kind.AMEND)
    if feedback.is_question:
        hint = f'To add to your answer, run `feedback-hooks reply {found.id} "..."`.'
        raise InvalidInputError(error("usage", f"{found.id} is a question, and has no entry to amend", hint))
    if not feedback.copies and is_bare:
        hint = "Give TEXT, --impact, --to or --check."
        raise InvalidInputError(error("empty-text", f"there is nothing to add to {found.id}", hint))
    if not feedback.copies:
        return [_event(ledger, found, response, after)]
    copy = found.copy or feedback.copies.get(found.terms.source) or next(iter(feedback.copies.values()))
    is_edited = any(copy.words.reads_as(words) for _, words in found.terms.edits)
    events = []
    if is_bare or is_edited:
        restatement = Response(Kind.AMEND, copy.words.text, impact=response.impact or copy.impact)
        if is_bare and copy.deliver_to != feedback.copies.get(found.terms.source, copy).deliver_to:
            restatement = restatement._replace(to=tuple(map(Address, copy.deliver_to)))
        event = _event(ledger, found, restatement, after)
        events.append(event._replace(title=title_in_event(copy.words.title), restates_entry=True))
    if not is_bare:
        events.append(_event(ledger, found, response, after + [event.name for event in events]))
    return [event._replace(entry_checksum=copy.words.checksum) for event in events]


def _as_reply(answer: _Answer) -> _Answer:
    """The words of a `resolve` that settles nothing are still the person's to read."""
    return answer._replace(events=[event._replace(kind=Kind.REPLY) for event in answer.events])


def _not_given_error(ledger: Ledger, answers: Sequence[_Answer]) -> Diagnostic:
    labels = listed((ledger.label(answer.found) for answer in answers), "and")
    message = f"you had not been given all that was said on {labels}, so nothing was resolved"
    return error(NOT_GIVEN, message, "Read it here. Once that is done too, run this again.")


def _without_repeats(ledger: Ledger, answers: list[_Answer]) -> list[_Answer]:
    """The answers, reusing the events that a killed run has recorded. After a finished run, all are said again."""
    earlier = [_earlier_run(answer) for answer in answers]
    if all(earlier) and not any(_has_files_to_write(ledger, answer) for answer in answers):
        return answers
    return [answer._replace(events=events or answer.events) for answer, events in zip(answers, earlier, strict=True)]


def _earlier_run(answer: _Answer) -> list[Event]:
    """The thread's last event, if it says the same and had seen as much."""
    event = answer.events[-1]
    for last in answer.found.feedback.events[-1:]:
        if _what_it_says(last) == _what_it_says(event) and {last.name, *last.after} >= set(event.after):
            return [last]
    return []


def _has_files_to_write(ledger: Ledger, answer: _Answer) -> bool:
    feedback = answer.found.feedback
    last = feedback.events[-1]
    return bool(feedback.copies) or (last.was_shared and not feedback.is_held(last, ledger.places.own.id))


def _record(ledger: Ledger, answer: _Answer) -> None:
    places, feedback = ledger.places, answer.found.feedback
    folder = SAID
    if feedback.copies:
        folder = TYPED
    if answer.events[-1].opens:
        vouch_for(ledger, feedback)
    record(places, folder, [event for event in answer.events if event.name not in feedback.holders])
    if answer.not_given:
        places.receipts.note_given_by_command([answer.found])


def _trees_to_write_in(ledger: Ledger, event: Event) -> list[Project]:
    """An exception to a shared rule must be on each branch that it is for, or CI would not see it."""
    places = ledger.places
    trees = [places.work_tree_at(address) for address in event.to or () if event.kind is Kind.ALLOW]
    return [project_in(places.project, tree) for tree in [*filter(None, trees)] or [places.here]]


def _write_files(ledger: Ledger, answers: Sequence[_Answer]) -> tuple[list[str], list[Diagnostic]]:
    project = ledger.places.project
    events = [event for answer in answers for event in answer.events]
    shared = [event for event in events if event.was_shared]
    written = [path for tree in _trees_to_write_in(ledger, events[0]) for path in write_into_tree(tree, shared)]
    files = list(dict.fromkeys(written))
    if project.repository is None:
        files = [shared_file(project.settings.channel_dir, event).path for event in events]
    typed = [answer.events[-1] for answer in answers if answer.found.feedback.copies]
    if not typed:
        return files, []
    from feedback_hooks.actions.markdown import bring_into_step  # A said entry needs none of the editors.

    changed, problems = bring_into_step(project, typed)
    return files + changed, problems


def _warnings(ledger: Ledger, answers: Sequence[_Answer], response: Response) -> list[Diagnostic]:
    found = [problem.as_warning() for answer in answers for problem in answer.found.feedback.problems]
    if response.kind is Kind.ACCEPT:
        return found + _acceptance_warnings(ledger, [answer.found.feedback for answer in answers])
    for answer in answers:
        entry, label = answer.found, ledger.label(answer.found)
        is_persons = answer.events[-1].is_persons
        if entry.feedback.is_question or (entry.is_rule and entry.is_open):
            continue
        if response.kind is Kind.REPLY and is_persons and not ledger.overall(entry.feedback).is_open:
            hint = f'If there is more to do, run `feedback-hooks reopen {ledger.ref(entry)} "..."`.'
            found.append(warning("not-open", f"{label} is settled, and a reply does not open it again", hint))
        elif entry.state is State.CLOSED and not is_persons:
            found.append(warning("not-open", f"a person has closed {label} already", "Nothing more is needed."))
        elif answer.events[-1].kind is not response.kind:
            hint = "They will see your words in their inbox."
            found.append(warning("persons-entry", f"{label} is for a person to settle, so this is only a reply", hint))
    return found


def _acceptance_warnings(ledger: Ledger, threads: Sequence[Feedback]) -> list[Diagnostic]:
    found = []
    unmerged: dict[str, None] = {}
    for verdict in map(ledger.overall, threads):
        entry = verdict.nearest
        by_hand = [other.tree for other in verdict.standings if other.reason is Reason.BY_HAND]
        if verdict.is_open and not verdict.resolutions and not by_hand and not entry.feedback.is_question:
            hint = f'If it is still to be done, run `feedback-hooks reopen {ledger.ref(entry)} "..."`.'
            found.append(
                warning("not-resolved", f"nobody had resolved {ledger.label(entry)}, and it is now closed", hint)
            )
            continue
        if verdict.waiting and verdict.resolutions:
            names = listed((tree.name for tree in verdict.waiting), "and")
            hint = f'If there is more to do there, run `feedback-hooks reopen {ledger.ref(entry)} "..."`.'
            found.append(warning("still-owed", f"{ledger.label(entry)} was open in {names}, and is now closed", hint))
        if by_hand and not verdict.resolutions:
            if entry.tree not in by_hand:
                unmerged |= dict.fromkeys(tree.name for tree in by_hand)
        elif not any(is_merged(ledger, event) for event in verdict.resolutions):
            unmerged |= dict.fromkeys(ledger.places.name_of(event.address) for event in verdict.resolutions)
    if unmerged and ledger.places.home.branch:
        message = (
            f"that was resolved in {listed(unmerged, 'and')}, which is not merged into {ledger.places.home.branch}"
        )
        found.append(warning("not-merged", message, "Merge it, or the fix will not be there."))
    return found


def _result(
    ledger: Ledger, answers: Sequence[_Answer], files: list[str], diagnostics: list[Diagnostic]
) -> ThreadResult:
    project = ledger.places.project
    first = answers[0]
    event = first.events[-1]
    ids = [answer.found.id for answer in answers]
    verdict = ledger.overall(first.found.feedback.with_events(first.events, LEDGER))
    action = event.kind.value.capitalize()
    if event.kind is Kind.REPLY:
        action = "Reply to"
    if not (event.is_persons or verdict.is_coachs_turn):
        title = _who_did_what(ledger.places.here.name, event.kind, listed(ids, "and"))
        path = next(iter(files), None)
        diagnostics += notify(project, Notification(event.kind.value, title, event.text, id=ids[0], path=path))
    is_open = verdict.is_open
    if first.found.feedback.is_question:
        is_open = verdict.nearest.awaits_reply
    reaches = verdict.reaches
    if event.kind is Kind.ALLOW:
        reaches = [other.tree for other in verdict.standings if event in other.events]
    commits = [stage_events(tree, files, action, ids) for tree in _trees_to_write_in(ledger, event)]
    return ThreadResult(
        id=ids[0],
        title=event.title,
        event=thread_event(ledger, event),
        open=is_open,
        reaches=[tree.name for tree in reaches],
        files=files,
        commit="\n  ".join(filter(None, commits)) or None,
        agents=presence_in(ledger.places, reaches if event.is_persons else []),
        diagnostics=diagnostics,
        ids=ids,
        unseen=[line for answer in answers for line in answer.unseen],
    )
