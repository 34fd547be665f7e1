"""What an agent is told about an entry or a question: in the whole brief, as news, and as a reminder."""

from collections.abc import Sequence
from typing import NamedTuple

from feedback_hooks.agents.brief import NOTES_RANK, TOLD, Given, Message, indented, labelled, rank_of
from feedback_hooks.channel.fields import Impact, IssueStatus, Owner
from feedback_hooks.channel.files import FEEDBACK, STATE
from feedback_hooks.formats.wording import listed, one_line, shorten
from feedback_hooks.ledger.checks import check_label
from feedback_hooks.ledger.events import PAST_TENSE, Event, Kind, parse_time, seen_by
from feedback_hooks.ledger.feedback import HOME, LEDGER, Words
from feedback_hooks.ledger.load import Ledger
from feedback_hooks.ledger.quotes import words_as_placed
from feedback_hooks.ledger.standing import Reason, Standing, State

# The version of an entry that the session knows to be over, and of an answer that had come before the session began.
ENDED = "ended"
BEFORE_ITS_TIME = "before its time"
# An entry of more characters may be cut, so a person's later words go before it.
_LONG_TEXT = 1000


def id_subject(key: str) -> str:
    """Its version is the ID under which the session knows the entry."""
    return f"{key}:id"


class BriefedEntry(NamedTuple):
    """A standing, as one session is to be told it. `command` is how the agent's shell starts this package."""

    ledger: Ledger
    found: Standing
    given: Given
    command: str
    # The agent has just touched one of the rule's paths.
    is_touched: bool = False

    # What to tell

    def in_whole_brief(self) -> Message | None:
        """Once the tree has answered, a line will do."""
        found = self.found
        if found.feedback.is_question:
            return self._answer(skipped=(BEFORE_ITS_TIME,))
        if not self.is_in_brief:
            return self._last_word(repeated=self._unanswered_replies())
        is_known = (found.is_answered and not found.is_rule) or (found.keeps_a_line and self._version is not None)
        if not is_known or (self._version and self._has_new_wording()):
            return self._message(self._whole_text())
        title = one_line(found.title)
        heading = self._heading(title)
        if one_line(found.terms.words.in_short) != title:
            heading += f" [more in {self._show_command}]"
        repeated = self._since_last_answer()
        if self._version:
            repeated = [event for event in found.later_words if event in repeated or event in self._new_events()]
        return self._message([heading, *_event_lines(repeated)])

    def as_news(self, session: str | None) -> Message | None:
        """What the session has not had, if anything."""
        if self.found.feedback.is_question:
            return self._answer(skipped=(BEFORE_ITS_TIME, TOLD))
        if not self.is_in_brief:
            return self._last_word(repeated=[])
        events = self._new_events()
        if self._is_unread() and (events or not self._is_own(session)):
            return self._message(self._whole_text())
        if events or self._former_id():
            return self._message([self._heading(one_line(self.found.title)), *_event_lines(events)])
        return None

    def as_reminder(self) -> Message | None:
        """One line on an entry that the agent has read, but must still inject or answer."""
        if not self._holds():
            return None
        heading = self._heading(one_line(self.found.title))
        if self.found.owes_answer:
            heading += " [it has no answer yet]"
        return Message(rank_of(self.found.impact), [heading], self._show_command, key=self._key, holds=self._holds())

    @property
    def _rank(self) -> int:
        """A comment that asks something stays among the others of its review, in the order of the files."""
        found, first = self.found, self.found.feedback.first_event
        if found.is_rule:
            return NOTES_RANK
        if found.impact is Impact.QUESTION and first and first.at:
            return rank_of(Impact.MAJOR)
        return rank_of(found.impact)

    @property
    def is_in_brief(self) -> bool:
        rule = self.found.terms.rule
        if rule is not None and rule.waits_for_path and not (self.is_touched or self._version):
            return False
        return self.found.is_in_force or self.found.keeps_a_line

    def is_worth_a_turn(self, session: str | None) -> bool:
        """Whether to wake an idle agent, which costs money."""
        found = self.found
        if found.is_rule or not found.is_for_tree or self.as_news(session) is None:
            return False
        has_later_words = any(event.opens or event.kind is Kind.REPLY for event in self._new_events())
        return found.feedback.is_question or found.owes_answer or (has_later_words and found.state is not State.CLOSED)

    def everything(self) -> dict[str, str]:
        """What a session has been given once it has read the entry and its thread."""
        given = {self._key: TOLD, id_subject(self._key): self.found.id}
        given |= {f"{self._key}:{words.checksum}": TOLD for words in self.found.wordings}
        if self.found.impact is Impact.BLOCKER:
            given[f"{self._key}:blocker"] = TOLD
        return given | {event.name: TOLD for event in self.found.later_words}

    # What the session has had

    @property
    def _key(self) -> str:
        return self.found.feedback.key

    @property
    def _version(self) -> str | None:
        return self._given("")

    def _given(self, suffix: str) -> str | None:
        return next((self.given[key + suffix] for key in self.found.feedback.keys if key + suffix in self.given), None)

    def _former_id(self) -> str:
        known_as = self._given(":id")
        if known_as in (None, self.found.id):
            return ""
        return known_as or ""

    def _new_events(self) -> list[Event]:
        return [event for event in self.found.later_words if self.given.get(event.name) != TOLD]

    def _has_new_wording(self) -> bool:
        """A session from version 0.2.0 has no ID on record, and no wording either."""
        return self._given(":id") is not None and any(
            self._given(f":{words.checksum}") != TOLD for words in self.found.wordings
        )

    def _is_unread(self) -> bool:
        """Whether the session has not had the entry as it now is: opened again, reworded, or raised to a BLOCKER."""
        is_raised = (
            self.found.impact is Impact.BLOCKER and self._given(":id") is not None and self._given(":blocker") != TOLD
        )
        is_opened_again = any(event.opens for event in self._new_events())
        return self._version != TOLD or is_raised or is_opened_again or self._has_new_wording()

    def _is_own(self, session: str | None) -> bool:
        """Not every client tells its shell which session it is. A coach's report is never its own."""
        terms, feedback = self.found.terms, self.found.feedback
        origin = feedback.first_event or feedback.kept
        return (
            terms.by_agent and (origin is None or origin.session in ("", session)) and terms.words.coach_report is None
        )

    def _since_last_answer(self) -> list[Event]:
        """The person's events that no agent of this tree had seen when it last answered."""
        seen = seen_by(filter(None, [self.found.answer]), self.found.events)
        return [event for event in self.found.later_words if event.name not in seen]

    def _unanswered_replies(self) -> list[Event]:
        """What a person said after this tree resolved the entry, unless they have closed it since."""
        settled_by = self.found.settled_by
        if self.found.reason is not Reason.RESOLVED_HERE or (settled_by and settled_by.is_persons):
            return []
        return self._since_last_answer()

    def _holds(self) -> str:
        """What a stop is blocked once for: the entry, since it was last opened. Empty if it asks for nothing."""
        found = self.found
        needs_injection = found.is_unprocessed and found.is_for_tree and found.terms.owner is Owner.AGENT
        if not (found.owes_answer or needs_injection):
            return ""
        return ":".join([self._key, *[event.name for event in found.events if event.opens][-1:]])

    # Messages

    @property
    def _show_command(self) -> str:
        return f"`{self.command} show {self.ledger.ref(self.found)}`"

    def _message(self, lines: list[str]) -> Message:
        found = self.found
        new_blocker = ""
        if found.impact is Impact.BLOCKER and self._is_unread():
            new_blocker = self.ledger.label(found)
        return Message(
            self._rank,
            lines,
            self._show_command,
            gives=self.everything(),
            key=self._key,
            from_person=not found.terms.by_agent,
            new_blocker=new_blocker,
            holds=self._holds(),
        )

    def _last_word(self, repeated: list[Event]) -> Message | None:
        """What is over is news only to a session that had it, or whose tree a person has written back to."""
        found = self.found
        events = self._unanswered_replies()
        is_exception = found.is_open and found.is_lifted  # A session may know the rule only from a denial.
        if self._version or is_exception:
            events = found.later_words
        events = [event for event in events if event in repeated or self.given.get(event.name) != TOLD]
        if any(
            event.kind is Kind.RESOLVE and found.tree.is_at(event.address) and not event.is_persons
            for event in found.events
        ):
            # To hear that its own work was accepted would only cost the agent a request.
            events = [event for event in events if event.kind not in (Kind.ACCEPT, Kind.RESOLVE)]
        lines, is_in_mind = _event_lines(events), self._version not in (None, ENDED)
        if any(event.closes or event.kind is Kind.RESOLVE for event in events):
            ending = "closed: it no longer applies, and needs no answer"
        elif events and found.is_open and (is_in_mind or is_exception) and not found.is_for_tree:
            ending = "it no longer applies to this tree, and needs no answer"
        elif events and not found.is_open:
            ending = "settled"
        elif is_in_mind and found.reason is Reason.EXPIRED:
            ending = "its time is up, so it no longer applies"
        elif is_in_mind and found.reason is Reason.TICKED:
            ending = "withdrawn"
            lines = [
                "  - It was ticked before it was injected. Only a person may withdraw it, so untick it if that was you."
            ]
        elif is_in_mind and found.reason is Reason.RESOLVED_ELSEWHERE and found.impact is not Impact.BLOCKER:
            ending = "resolved in another tree, so it needs nothing from you"
        else:
            return None
        heading = f"{found.grade} {self.ledger.label(found)} ({ending}): {one_line(found.title)}"
        gives = self.everything() | {self._key: ENDED}
        return Message(rank_of(found.impact), [heading, *lines], self._show_command, gives, self._key)

    def _answer(self, skipped: tuple[str, ...]) -> Message | None:
        found = self.found
        answers = [event for event in found.later_words if event.text and self.given.get(event.name) not in skipped]
        if not (answers and found.is_for_tree) or self.ledger.places.receipts.has_returned(found):
            return None
        lines = [f"Answer to {found.id}, which was asked in this tree: {shorten(one_line(found.events[0].text), 300)}"]
        for answer in answers:
            lines += labelled("The person answered", answer.text)
        return Message(rank_of(Impact.MAJOR), lines, self._show_command, self.everything(), self._key)

    # Text

    def _whole_text(self) -> list[str]:
        found = self.found
        first_line, *words = _lines_of(words_as_placed(self.ledger.places, found))
        if found.terms.check:
            words += labelled(check_label(self.ledger.places, found.terms.check), found.terms.check.check or "")
        for place, edited in [*found.terms.edits, *self._earlier_draft()]:
            words += labelled(self.ledger.places.label_of_edit(place), edited.in_short)
        heading = self._heading(first_line)
        later_words = _event_lines(found.later_words)
        if later_words and sum(map(len, words)) > _LONG_TEXT:
            return [heading, *later_words, "  - The entry goes on:", *words]
        return [heading, *words, *later_words]

    def _earlier_draft(self) -> list[tuple[str, Words]]:
        """What the session had of an entry that has been edited before its injection."""
        kept = self.found.feedback.copies.get(LEDGER)
        if kept and self._given(f":{kept.words.checksum}") and not any(map(kept.words.reads_as, self.found.wordings)):
            return [(LEDGER, kept.words)]
        return []

    def _heading(self, text: str) -> str:
        """An entry has this one spelling: its impact and ID, who wrote it, when and for whom, and how it stands."""
        facts = "; ".join([self._origin(), *self._facts()])
        return f"{self.found.grade} {self.ledger.label(self.found)} ({facts}): {text}".strip()

    def _origin(self) -> str:
        terms, feedback = self.found.terms, self.found.feedback
        origin = feedback.first_event or feedback.kept
        parts = [f"from {shorten(one_line((origin and origin.author) or 'a person'), 40)}"]
        if terms.by_agent:
            parts = ["written by an agent"]
        elif feedback.first_event and feedback.first_event.from_prompt:
            parts.append("from a prompt")
        time = origin and parse_time(origin.time)
        if time:
            parts.append(f"{time:%Y-%m-%d %H:%M %Z}")
        if terms.is_for_every_tree:
            return ", ".join([*parts, "for every tree"])
        if terms.to:
            return ", ".join([*parts, f"for {listed(map(self.ledger.places.name_of, terms.to), 'and')} only"])
        return ", ".join([*parts, "for this tree"])

    def _facts(self) -> list[str]:
        found = self.found
        facts = self._facts_of_files()
        if self._former_id():
            facts.append(f"you had it as {self._former_id()}, and it has been renumbered")
        if found.is_rule:
            facts.append("keep to it; it needs no answer")
        if found.keeps_a_line:
            facts.append("resolved in another tree; it holds until a person accepts that, and needs no answer")
        if found.is_open and found.terms.owner is Owner.HUMAN:
            facts.append("a person settles this, so do not resolve it")
        if found.is_open and found.later_words and found.later_words[-1].closes:
            facts.append("it still holds, since it was closed by someone who had not seen it reopened or amended")
        if found.answer:
            facts.append("answered")
        elif (
            found.is_open
            and found.asks_for_answer
            and found.names_branch
            and found.feedback.is_shared
            and not self.ledger.places.is_on_default_branch
        ):
            facts.append("CI fails this branch until you answer it, and commit the answer")
        return facts

    def _facts_of_files(self) -> list[str]:
        found, places = self.found, self.ledger.places
        channel, link = places.own.channel, self.ledger.link_of(found.feedback, places.own)
        facts = []
        if found.has_lost_entry:
            facts.append(f"gone from the files, and still open; run `{self.command} fix`")
        elif found.has_lost_issue:
            facts.append(f"its issue was lost, and is still open; run `{self.command} fix`")
        elif link and link.entry and found.is_unprocessed:
            advice = f"run `{self.command} inject`"
            if link.entry.is_bare:
                advice = f"run `{self.command} fix`, then `{self.command} inject`"
            facts.append(f"new, {channel.file(FEEDBACK).path}:{link.entry.start + 1}; {advice}")
        elif link and link.issue:
            status = link.issue.status
            if found.is_open and status.is_settled:  # A person has opened it again, from another tree.
                status = IssueStatus.OPEN
            facts.append(f"{link.issue.id} is {status}, {channel.file(STATE).path}:{link.issue.start + 1}")
        if found.feedback.is_in_tracked_channel and not self._is_committed():
            facts.append("from a file that is not committed")
        return facts

    def _is_committed(self) -> bool:
        feedback, head = self.found.feedback, self.ledger.places.head
        if HOME in feedback.copies or (feedback.kept and feedback.kept.was_committed):
            return True
        return head is not None and any(head.link(key, self.found.id) for key in feedback.keys)


def _lines_of(words: Words) -> list[str]:
    """The first is for the heading. A remark's title is only the start of its description, which takes its place."""
    words = words.without_repetition()
    first_line, _, rest = words.title.strip().partition("\n")
    lines = [one_line(first_line), *indented(rest)]
    for label, text in words.fields:
        if not label:
            lines += indented(text)
        elif text.strip():
            lines += labelled(label, text)
    return lines


def _event_lines(events: Sequence[Event]) -> list[str]:
    lines = []
    for event in events:
        label = f"The person {PAST_TENSE[event.kind]}"
        if event.restates_entry:  # The entry itself then has these words.
            lines.append("  - The person edited it.")
            continue
        if event.impact:
            label += f" to {event.impact}"
        if event.text.strip():
            lines += labelled(label, event.text)
        else:
            lines.append(f"  - {label}.")
    return lines
