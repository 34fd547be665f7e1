"""All that an agent in this tree may be told, and the selections of it that the policy asks for."""

import re
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256

from feedback_hooks.agents.brief import (
    BLOCKER_RANK,
    DEFAULT_CHARACTERS,
    FEWEST_CHARACTERS,
    NOTES_RANK,
    STATE_PREFIX,
    TOLD,
    Brief,
    Given,
    Limit,
    Message,
    Opening,
    command_within,
    compose,
    indented,
    rank_of,
)
from feedback_hooks.agents.entries import BEFORE_ITS_TIME, ENDED, BriefedEntry, id_subject
from feedback_hooks.channel.fields import Impact, IssueStatus
from feedback_hooks.channel.files import FEEDBACK, Channel, left_out_by_sparse_checkout
from feedback_hooks.channel.identifiers import KEY_PATTERN, plain_words
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, errors_in
from feedback_hooks.formats.wording import one_line, shorten
from feedback_hooks.gates.paths import gate_summaries
from feedback_hooks.ledger.load import Ledger, load_for_command
from feedback_hooks.ledger.notes import notes_in_force
from feedback_hooks.ledger.places import Places, project_with_feedback
from feedback_hooks.ledger.remember import keep_given, note_progress
from feedback_hooks.ledger.standing import Standing, State
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import StrPath
from feedback_hooks.repo.shell_command import shell_command

_NOTES = "notes"
_NO_NOTES = ""
_LEFT_OUT = f"{STATE_PREFIX}left out"
_FAULT = f"{STATE_PREFIX}fault"
_THREAD = re.compile(rf"{KEY_PATTERN}|Q-[0-9a-f]+")
_WAITING_GATES = {"open": "waits for a person", "invalid": "waits for a person to mend it"}
_MOST_REMINDERS = 20  # Past this, they are only named, so that one block has room for them all.


class Situation:
    """`command` is how the agent's shell starts this package. With no ledger, nothing could be read.

    `states` are gates, faults, and issues that are not from feedback. Those that give a subject can be news.
    `touched` has the keys of the rules whose paths the agent has just touched.
    """

    def __init__(
        self, command: str, ledger: Ledger | None, states: Sequence[Message] = (), touched: Collection[str] = ()
    ) -> None:
        self._touched = touched
        self.command = command
        self.ledger = ledger
        self.states = list(states)
        self._standings: dict[str, Standing] = {}
        self._notes = None
        if ledger:
            channel = ledger.places.own.channel
            self._notes = _notes_message(notes_in_force(ledger.places), channel)
            self.states += [
                *_own_issue_messages(channel),
                *_gate_messages(channel, command),
                *_fault_messages(ledger, command),
            ]

    def _entries(self, given: Given) -> list[BriefedEntry]:
        """New entries come first, and then the rest as they were loaded."""
        if self.ledger is None:
            return []
        for feedback in self.ledger.feedback[len(self._standings) :]:
            self._standings[feedback.key] = self.ledger.here(feedback)
        standings = sorted(self._standings.values(), key=lambda found: (not found.is_unprocessed, _order_of(found)))
        return [
            BriefedEntry(self.ledger, found, given, self.command, found.feedback.key in self._touched)
            for found in standings
        ]

    def caught_up(self, given: Given) -> Given:
        """Read the finished threads that a session has in mind, and drop from its record what no longer matters."""
        if self.ledger:
            in_mind = [key for key, version in given.items() if version != ENDED and _THREAD.fullmatch(key)]
            self.ledger.fetch({key: given.get(id_subject(key), "") for key in in_mind})
        states = self._state_subjects()
        current = {
            subject: version
            for subject, version in given.items()
            if subject in states or not subject.startswith(STATE_PREFIX)
        }
        for entry in self._entries(given):
            key = entry.found.feedback.key
            if key in given and entry.found.state is State.CLOSED and entry.as_news(None) is None:
                current[key] = ENDED
        return current

    def given_at_first(self) -> Given:
        """What a session that has just begun need not be told: the answers that this tree has had, and lifted rules."""
        given: dict[str, str] = {}
        for entry in self._entries({}):
            found = entry.found
            if found.feedback.is_question and found.later_words:
                givings = entry.ledger.places.receipts.givings(found.feedback, found.tree)
                had = [event for event in found.later_words if any(giving.gave(event) for giving in givings)]
                given |= {event.name: BEFORE_ITS_TIME for event in had}
            elif found.is_lifted:
                given |= {event.name: TOLD for event in found.later_words}
        return given

    def printed_brief(self) -> list[Message]:
        """What the `brief` command prints. A BLOCKER that another tree has resolved is one line there."""
        given = dict(self.given_at_first())
        for entry in self._entries({}):
            if entry.found.keeps_a_line:
                given |= entry.everything()
        return self.whole_brief(given)

    def whole_brief(self, given: Given) -> list[Message]:
        entries = [entry.in_whole_brief() for entry in self._entries(given)]
        return _present([*entries, self._notes or self._notes_news(given), *self.states])

    def news(self, given: Given, session: str | None) -> list[Message]:
        entries = [entry.as_news(session) for entry in self._entries(given)]
        return _present([*entries, self._notes_news(given), *(state for state in self.states if _is_new(state, given))])

    def is_worth_a_turn(self, given: Given, session: str | None) -> bool:
        return any(entry.is_worth_a_turn(session) for entry in self._entries(given))

    def reminders(self, passed: Iterable[str]) -> list[Message]:
        """For all that a stop is to be blocked for, but for those `holds` that have `passed`."""
        messages = _present([*(entry.as_reminder() for entry in self._entries({})), *self.states])
        excluded = {"", *passed}
        messages = [message for message in messages if message.holds not in excluded]
        if len(messages) <= _MOST_REMINDERS:
            return messages
        return [message._replace(lines=[message.lines[0].partition(" (")[0]]) for message in messages]

    def untriaged(self) -> list[Message]:
        """For a session with no record: what is not injected or not answered, and a channel that is not checked out."""
        entries = [entry.in_whole_brief() for entry in self._entries({}) if entry.as_reminder()]
        return _present([*entries, *(message for message in self.states if _LEFT_OUT in message.gives)])

    def subjects(self) -> set[str]:
        subjects = {_NOTES, *self._state_subjects()}
        for entry in self._entries({}):
            subjects.update(entry.found.feedback.keys, entry.everything())
        return subjects

    def standings_of(self, messages: Iterable[Message]) -> list[Standing]:
        return [self._standings[message.key] for message in messages if message.key and message.gives]

    def _state_subjects(self) -> set[str]:
        return {subject for message in self.states for subject in message.gives}

    def _notes_news(self, given: Given) -> Message | None:
        had_notes = given.get(_NOTES, _NO_NOTES) != _NO_NOTES
        news = None
        if self._notes and _is_new(self._notes, given):
            news = self._notes
        elif self._notes is None and had_notes and self._state_subjects().isdisjoint([_FAULT, _LEFT_OUT]):
            lines = ["Notes: those that you were given have been removed, and no longer apply."]
            news = Message(NOTES_RANK, lines, FEEDBACK, {_NOTES: _NO_NOTES})
        if news and had_notes and self.ledger and _has_hidden_edits(self.ledger.places):
            return None
        return news


def _has_hidden_edits(places: Places) -> bool:
    """While a framework runs a commit's hooks, FEEDBACK.md lacks its unstaged edits. They will be back in a moment."""
    from feedback_hooks.runners.hidden_edits import is_hidden_now  # Notes seldom change.

    channels = [place.channel for place in (places.own, places.home.files) if place]
    return any(is_hidden_now(channel.source.project, channel.file(FEEDBACK).path) for channel in channels)


def brief(root: StrPath | None = None, *, max_chars: int = DEFAULT_CHARACTERS) -> str:
    """What an agent must know now; empty if there is nothing. If an agent asks, that is then on record as given."""
    return whole_brief(root, max_chars).text


def whole_brief(root: StrPath | None, max_chars: int) -> Brief:
    if max_chars < FEWEST_CHARACTERS:
        message = f"a brief takes at least {FEWEST_CHARACTERS} characters"
        raise InvalidInputError(error("usage", message, f"Give --max-chars {FEWEST_CHARACTERS} or more."))
    limit = Limit(max_chars)
    ledger = load_for_command(Places(project_with_feedback(root)))
    note_progress(ledger)
    situation = Situation(command_within(limit, shell_command()), ledger)
    composed = compose(situation.printed_brief(), Opening.BRIEF, situation.command, limit)
    if current_role() is Role.AGENT:
        whole = [message for message in composed.shown if not message.is_cut]
        ledger.places.receipts.note_given_by_command(situation.standings_of(whole))
        keep_given(ledger, situation.standings_of(composed.shown))
    return composed


def fault_message(cause: str, command: str) -> Message:
    """The agent is told, since it never sees the stderr of a hook that exits 0."""
    line = f"Some feedback cannot be read; run `{command} validate`. {shorten(one_line(cause), 300)}"
    return Message(BLOCKER_RANK, [line], f"`{command} validate`", {_FAULT: TOLD}, blocks_stop=False)


def _order_of(found: Standing) -> tuple[str, int, str]:
    """Typed entries stay in the order of the files. Said ones follow, as they were said."""
    first = found.feedback.first_event
    if first is None:
        return "", 0, ""
    return first.time, len(first.entry_id), first.entry_id


def _present(messages: Iterable[Message | None]) -> list[Message]:
    return [message for message in messages if message is not None]


def _is_new(message: Message, given: Given) -> bool:
    return any(given.get(subject) != version for subject, version in message.gives.items())


def _notes_message(notes: str, channel: Channel) -> Message | None:
    if not notes.strip():
        return None
    lines = ["Notes from people, which hold for all your work and need no answer:", *indented(notes)]
    version = sha256(plain_words(notes).encode(errors="replace")).hexdigest()[:16]
    return Message(NOTES_RANK, lines, f"{channel.folder}/{FEEDBACK}", {_NOTES: version})


def _own_issue_messages(channel: Channel) -> list[Message]:
    """Issues that do not come from feedback, but that stop the work."""
    try:
        state = channel.state
    except InvalidInputError:  # It is among the faults.
        return []
    messages = []
    for issue in state.issues:
        if issue.feedback_id or issue.status.is_settled or issue.is_put_off:
            continue
        if issue.impact == Impact.BLOCKER or issue.status == IssueStatus.DECISION_REQUIRED:
            place = f"{state.file.path}:{issue.start + 1}"
            heading = f"{issue.impact_text} {issue.id} ({issue.status}, owner {issue.owner}, {place}): {issue.title}"
            lines = [heading.strip()]
            if issue.status == IssueStatus.OPEN:
                lines += indented("\n".join(line.strip() for line in state.lines_of(issue)[1:]))
            messages.append(Message(rank_of(issue.impact or ""), lines, place, from_person=False))
    return messages


def _gate_messages(channel: Channel, command: str) -> list[Message]:
    messages = []
    for gate in gate_summaries(channel.source):
        path = gate.path
        if gate.done:
            heading = f"A person has answered {path}. Run `{command} gate close {path}` and act on the answer."
            lines = [heading, *(f"  {line}" for line in gate.answer.splitlines())]
            gives = {f"{STATE_PREFIX}{path}": gate.fingerprint}
            messages.append(Message(rank_of(Impact.MAJOR), lines, f"`{command} gate read {path}`", gives))
        else:
            line = f"{path} {_WAITING_GATES[gate.state]}. `{command} gate wait {path}` returns the answer."
            messages.append(Message(rank_of(Impact.MAJOR), [line], path, from_person=False))
    return messages


def _fault_messages(ledger: Ledger, command: str) -> list[Message]:
    channel = ledger.places.own.channel
    problems: list[Diagnostic]
    try:
        problems = errors_in([*channel.feedback.diagnostics, *channel.state.problems(), *ledger.problems])
        if channel.is_in_use:
            _ = channel.links.current
    except InvalidInputError as fault:
        problems = fault.diagnostics
    messages = [fault_message(str(problem), command) for problem in problems[:1]]
    for problem in left_out_by_sparse_checkout(ledger.places.project):
        line = f"You may be missing feedback, since the sparse checkout leaves out {problem.path}. {problem.hint}"
        messages.append(Message(BLOCKER_RANK, [line], problem.path, {_LEFT_OUT: TOLD}))
    return messages
