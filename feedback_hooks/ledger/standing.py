"""The one verdict: how a piece of feedback stands in a tree, and across trees. Nothing here reads a file."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from feedback_hooks.channel.fields import Impact, IssueStatus, Owner, impact_rank
from feedback_hooks.ledger.events import ANSWER_KINDS, Event, Kind, Rule, current_events, seen_by
from feedback_hooks.ledger.feedback import (
    HOME,
    HOME_FILES,
    LEDGER,
    Copy,
    Feedback,
    Form,
    Progress,
    Words,
    words_of_event,
)
from feedback_hooks.repo.trees import EVERY_TREE, Address, Tree

_ANSWERING_STATUSES = (IssueStatus.IN_PROGRESS, IssueStatus.BLOCKED, IssueStatus.DECISION_REQUIRED)


class State(str, Enum):
    OPEN = "open"
    RESOLVED = "resolved"
    CLOSED = "closed"


class Reason(Enum):
    """The rule that gave a standing its state."""

    NOTHING_SETTLES_IT = auto()
    CLOSED_BY_A_PERSON = auto()
    EXPIRED = auto()
    TICKED = auto()
    FORGOTTEN = auto()
    RESOLVED_HERE = auto()  # By a person, by this tree, or by the addressee that it is.
    RESOLVED_ELSEWHERE = auto()
    BY_HAND = auto()


_STATE_FOR_REASON = {
    Reason.NOTHING_SETTLES_IT: State.OPEN,
    Reason.CLOSED_BY_A_PERSON: State.CLOSED,
    Reason.EXPIRED: State.CLOSED,
    Reason.TICKED: State.CLOSED,
    Reason.FORGOTTEN: State.CLOSED,
    Reason.RESOLVED_HERE: State.RESOLVED,
    Reason.RESOLVED_ELSEWHERE: State.RESOLVED,
    Reason.BY_HAND: State.RESOLVED,
}


class Terms(NamedTuple):
    """What an entry says and asks, as a tree is to take it. `source` is the place whose words those are."""

    words: Words
    impact: Impact
    source: str = LEDGER
    # Other wordings, by place, that no `amend` has vouched for.
    edits: tuple[tuple[str, Words], ...] = ()
    to: tuple[Address, ...] = ()
    owner: Owner = Owner.AGENT
    by_agent: bool = False
    is_for_every_tree: bool = False
    rule: Rule | None = None
    # The event that names the command which a `resolve` must pass.
    check: Event | None = None


class Standing(NamedTuple):
    """How `feedback` stands in `tree`. `events` are those that count there, and `copy` is the tree's own."""

    feedback: Feedback
    tree: Tree
    terms: Terms
    is_for_tree: bool
    reason: Reason
    # The event that settled it, if one did.
    settled_by: Event | None
    events: tuple[Event, ...]
    copy: Copy | None
    # The last current `reply` or `resolve` of this tree's agent. With none, its issue's Status may answer.
    answer: Event | None
    is_answered: bool

    @property
    def id(self) -> str:
        return self.feedback.id_in(self.tree.place)

    @property
    def title(self) -> str:
        return self.terms.words.title

    @property
    def impact(self) -> Impact:
        return self.terms.impact

    @property
    def state(self) -> State:
        return _STATE_FOR_REASON[self.reason]

    @property
    def is_open(self) -> bool:
        return self.reason is Reason.NOTHING_SETTLES_IT

    @property
    def is_in_force(self) -> bool:
        return self.is_for_tree and self.is_open

    @property
    def is_rule(self) -> bool:
        return self.terms.rule is not None

    @property
    def is_lifted(self) -> bool:
        return _is_lifted(self.events)

    @property
    def grade(self) -> str:
        """Its impact, or RULE."""
        if self.is_rule:
            return "RULE"
        return self.impact.value

    @property
    def keeps_a_line(self) -> bool:
        """A BLOCKER that another tree has resolved still holds, until a person accepts that."""
        return self.is_for_tree and self.impact is Impact.BLOCKER and self.reason is Reason.RESOLVED_ELSEWHERE

    @property
    def is_unprocessed(self) -> bool:
        return self.is_open and self.copy is not None and self.copy.progress is Progress.UNPROCESSED

    @property
    def has_lost_issue(self) -> bool:
        return self.is_open and self.copy is not None and self.copy.issue is None and not self.is_unprocessed

    @property
    def has_lost_entry(self) -> bool:
        """Whether this tree was the last to have it, and no commit ever did."""
        has_entry = self.copy is not None and self.copy.form is not Form.ISSUE
        return self.is_open and not has_entry and _was_only_ever_in(self.feedback, self.tree)

    @property
    def is_lost(self) -> bool:
        return self.has_lost_issue or self.has_lost_entry

    @property
    def is_persons_to_settle(self) -> bool:
        """By its entry, or because triage has handed its issue over."""
        issue = self.copy and self.copy.issue
        return self.terms.owner is Owner.HUMAN or bool(issue and issue.owner == Owner.HUMAN)

    @property
    def asks_for_answer(self) -> bool:
        """Whether a person wants an answer from this tree's agent in particular."""
        if not self.is_for_tree or self.is_rule or self.terms.by_agent or self.terms.owner is Owner.HUMAN:
            return False
        first = self.feedback.first_event
        was_said_here = first is not None and self.tree.is_at(first.address)
        return self.impact is Impact.BLOCKER or bool(self.terms.to) or was_said_here

    @property
    def names_branch(self) -> bool:
        """CI knows no tree's identity, only its branch."""
        return any(address.name == self.tree.branch and self.tree.is_at(address) for address in self.terms.to)

    @property
    def owes_answer(self) -> bool:
        return self.is_open and self.asks_for_answer and not self.is_answered

    @property
    def awaits_reply(self) -> bool:
        """For a question: no person has answered it, and nobody has closed it."""
        return self.is_open and not any(event.text for event in self.later_words)

    @property
    def wordings(self) -> list[Words]:
        return [self.terms.words, *(words for _, words in self.terms.edits)]

    @property
    def later_words(self) -> list[Event]:
        """What a person has said since the entry itself."""
        return [event for event in self.events if event.is_persons and event is not self.feedback.first_event]


def standing(feedback: Feedback, tree: Tree) -> Standing:
    events = tuple(event for event in feedback.events if _counts_in(tree, feedback, event))
    copy = feedback.copies.get(tree.place)
    terms = _terms(feedback, tree, events)
    unreadable = feedback.unreadable
    if copy and copy.progress is Progress.SETTLED:  # No `reopen` can have come since, or the issue would be open.
        unreadable = frozenset()
    current = current_events(events, unreadable)
    answers = [event for event in current if _is_answer_of(tree, terms, event)]
    reason, settled_by = _verdict(feedback, tree, terms, events, current)
    is_answered = bool(answers) or _is_answered_by_status(feedback, tree, events)
    is_for_tree = _is_for(feedback, tree, terms, events)
    return Standing(feedback, tree, terms, is_for_tree, reason, settled_by, events, copy, _last(answers), is_answered)


def _counts_in(tree: Tree, feedback: Feedback, event: Event) -> bool:
    """What only another tree's files hold does not, so that a stranger's branch speaks to nobody else."""
    if event.kind is Kind.ALLOW and not (event.is_persons and any(map(tree.is_at, event.to or ()))):
        return False
    if feedback.is_held(event, tree.place, HOME):
        return True
    return feedback.is_held(event, LEDGER) and event.name not in feedback.undone


def _last(events: Sequence[Event]) -> Event | None:
    if not events:
        return None
    return events[-1]


# What it says


def _terms(feedback: Feedback, tree: Tree, events: Sequence[Event]) -> Terms:
    amendments = [event for event in events if event.opens and event.kind is Kind.AMEND]
    if feedback.copies:
        terms = _terms_of_typed(feedback, tree, amendments)
    else:
        terms = _terms_of_said(feedback, amendments)
    check = _last([event for event in (feedback.first_event, *amendments) if event and event.check is not None])
    if check and check.check:
        terms = terms._replace(check=check)
    to = next((event.to for event in reversed(amendments) if event.to is not None), terms.to)
    if terms.by_agent:  # Nothing that an agent says is for another tree.
        return terms._replace(to=(), is_for_every_tree=False, rule=None)
    if to:
        return terms._replace(to=to, is_for_every_tree=Address(EVERY_TREE) in to)
    return terms._replace(to=()) if terms.to else terms


def _terms_of_said(feedback: Feedback, amendments: list[Event]) -> Terms:
    first = feedback.first_event
    if first is None:  # The entry has gone, and only what was said about it is left.
        return Terms(Words(feedback.events[0].title), Impact.MAJOR)
    impacts = [event.impact for event in (first, *amendments) if event.impact] or [Impact.QUESTION]
    return Terms(
        words_of_event(first),
        impacts[-1],
        to=first.to or (),
        by_agent=not first.is_persons,
        is_for_every_tree=impacts[-1] is Impact.BLOCKER or first.rule is not None,
        rule=first.rule,
    )


def _terms_of_typed(feedback: Feedback, tree: Tree, amendments: list[Event]) -> Terms:
    """An edit can tighten. Only a person's command, or home's commit, can loosen."""
    copies = _copies_by_authority(feedback, tree)
    source, copy = next(iter(copies.items()))
    impact = _impact_of_typed(feedback, tree, copies, amendments)
    words = copy.words
    restatement = _last([event for event in amendments if event.restates_entry])
    edited = {place: other.words for place, other in copies.items() if place not in feedback.behind}
    if restatement:
        source, words = LEDGER, words_of_event(restatement)
        edited = {
            place: text for place, text in edited.items() if place != LEDGER and feedback.is_held(restatement, place)
        }
    elif not copy.issue_id:  # Until it is injected, the ledger only has what the entry said last time.
        edited.pop(LEDGER, None)
    return Terms(
        words,
        impact or Impact.BLOCKER,
        source,
        _distinct_wordings(words, edited),
        tuple(map(Address, _authority_on_audience(feedback, copy).deliver_to)),
        copy.owner,
        copy.by_agent,
        # An entry that is still being typed has no Impact yet, and must not stop every agent.
        is_for_every_tree=impact is Impact.BLOCKER,
    )


def _copies_by_authority(feedback: Feedback, tree: Tree) -> dict[str, Copy]:
    """The copies whose words count in a tree, the weightiest first. An issue alone counts only where it lies."""
    order = [HOME, HOME_FILES, tree.place, LEDGER]
    if feedback.kept and feedback.kept.issue_id:
        order = [HOME, LEDGER, HOME_FILES, tree.place]
    copies = {place: feedback.copies[place] for place in order if place in feedback.copies}
    whole = {place: copy for place, copy in copies.items() if copy.form is not Form.ISSUE}
    return whole or copies or dict([next(iter(feedback.copies.items()))])


def _authority_on_audience(feedback: Feedback, weightiest: Copy) -> Copy:
    return feedback.copies.get(HOME) or feedback.copies.get(LEDGER) or weightiest


def _impact_of_typed(feedback: Feedback, tree: Tree, copies: dict[str, Copy], amendments: list[Event]) -> Impact | None:
    """That of the last `amend`, of home's commit, or the ledger's. A file can raise it, but not to one it replaced."""
    vouched = [event.impact for event in reversed(amendments)]
    vouched += [copies[place].impact for place in (HOME, LEDGER) if place in copies]
    on_disk = [copies[place].impact for place in copies.keys() - {HOME, LEDGER} - feedback.behind]
    own = feedback.copies.get(tree.place)
    if own and own.issue and own.issue.impact is not own.impact:
        on_disk.append(own.issue.impact)
    in_force = [impact for impact in vouched if impact][:1]
    raised = [impact for impact in on_disk if impact and impact not in vouched]
    return min(in_force + raised, key=impact_rank, default=None)


def _distinct_wordings(words: Words, by_place: dict[str, Words]) -> tuple[tuple[str, Words], ...]:
    distinct: dict[str, Words] = {}
    for place, other in by_place.items():
        if other is not words and not any(map(other.reads_as, (words, *distinct.values()))):
            distinct[place] = other
    return tuple(distinct.items())


# Whom it is for


def _is_for(feedback: Feedback, tree: Tree, terms: Terms, events: Sequence[Event]) -> bool:
    if not _reaches(feedback, tree, events) or _is_lifted(events):
        return False
    if terms.is_for_every_tree or terms.to:
        return terms.is_for_every_tree or any(map(tree.is_at, terms.to))
    first = feedback.first_event
    if first is None:
        return tree.place in feedback.copies or _was_only_ever_in(feedback, tree)
    if tree.is_at(first.address):
        return True
    is_inherited = feedback.is_held(first, tree.place) or _is_first_seen_after(tree, first)
    return first.on_default_branch and first.is_persons and is_inherited


def _is_lifted(events: Sequence[Event]) -> bool:
    """A person's `reopen` takes an exception to a rule back."""
    last = _last([event for event in events if event.is_persons and event.kind in (Kind.ALLOW, Kind.REOPEN)])
    return last is not None and last.kind is Kind.ALLOW


def _reaches(feedback: Feedback, tree: Tree, events: Sequence[Event]) -> bool:
    """Whether the entry is in this tree's files, or comes from a place that may speak to every tree."""
    if not feedback.copies:
        return feedback.first_event in events
    if tree.place in feedback.copies or (feedback.kept and not feedback.kept.came_in_commit):
        return True
    at_home = [feedback.copies[place] for place in (HOME, HOME_FILES) if place in feedback.copies]
    return any(copy.form is not Form.ISSUE for copy in at_home)


def _was_only_ever_in(feedback: Feedback, tree: Tree) -> bool:
    kept = feedback.kept
    return kept is not None and not kept.was_committed and tree.is_at(kept.tree)


def _is_first_seen_after(tree: Tree, event: Event) -> bool:
    """A work tree that has no identity yet will be first seen later than anything that has been said."""
    return tree.repository is not None and (not tree.first_seen or tree.first_seen > event.time)


# Whether it is over


def _verdict(
    feedback: Feedback, tree: Tree, terms: Terms, events: Sequence[Event], current: list[Event]
) -> tuple[Reason, Event | None]:
    """The first rule that holds decides."""
    closing = _last([event for event in current if event.closes])
    if closing:
        return Reason.CLOSED_BY_A_PERSON, closing
    if feedback.has_expired:
        return Reason.EXPIRED, None
    was_opened_again = any(event.opens for event in events)
    places = [place for place in (tree.place, HOME) if not was_opened_again]
    progress = {place: feedback.copies[place].progress for place in places if place in feedback.copies}
    if Progress.TICKED in progress.values():
        return Reason.TICKED, None
    resolves = [event for event in current if _is_resolve(terms, event)]
    if Progress.FORGOTTEN in progress.values() and not resolves:
        return Reason.FORGOTTEN, None
    own = _last([event for event in resolves if event.is_persons or _is_answer_of(tree, terms, event)])
    if own:
        return Reason.RESOLVED_HERE, own
    others = _last([event for event in resolves if _settles_for_others(feedback, tree, terms, event)])
    if others:
        return Reason.RESOLVED_ELSEWHERE, others
    if any(is_settled_by_hand(feedback, tree, place) for place in places):
        return Reason.BY_HAND, None
    return Reason.NOTHING_SETTLES_IT, None


def _is_resolve(terms: Terms, event: Event) -> bool:
    """Nothing resolves a rule. An agent's `resolve` of what is a person's to settle is only a reply."""
    return event.kind is Kind.RESOLVE and terms.rule is None and (event.is_persons or terms.owner is Owner.AGENT)


def _is_answer_of(tree: Tree, terms: Terms, event: Event) -> bool:
    """Whether an agent said it in this tree, or as an addressee that this tree is."""
    if event.is_persons or event.kind not in ANSWER_KINDS:
        return False
    if tree.is_at(event.address):
        return True
    as_branch = [address for address in terms.to if address.id not in tree.ids_in_clone]
    return any(address.name == event.tree and tree.is_at(address) for address in as_branch)


def _settles_for_others(feedback: Feedback, tree: Tree, terms: Terms, resolve: Event) -> bool:
    if terms.is_for_every_tree and _is_first_seen_after(tree, resolve):
        return True
    if terms.to:  # Each addressee answers for itself. A tree that merely holds the entry goes by its files.
        is_addressee = terms.is_for_every_tree or any(map(tree.is_at, terms.to))
        return not is_addressee and feedback.is_held(resolve, tree.place)
    is_ordinary_remark = not feedback.copies and terms.impact is not Impact.BLOCKER
    return is_ordinary_remark or feedback.is_held(resolve, tree.place, HOME)


def is_settled_by_hand(feedback: Feedback, tree: Tree, place: str) -> bool:
    """Whether the issue is settled in `place`, which is the tree's or home's, and no `resolve` did that."""
    copy = feedback.copies.get(place)
    if place not in feedback.settled_in and not (copy and copy.progress is Progress.SETTLED):
        return False
    resolves = [event for event in feedback.events if event.kind is Kind.RESOLVE and event.name not in feedback.undone]
    if place == HOME and not feedback.is_in_tracked_channel:  # No file shows a private `resolve`.
        return not resolves
    made_here = place == tree.place and any(tree.is_at(event.address) for event in resolves)
    return not made_here and not any(feedback.is_held(event, place) for event in resolves)


def _is_answered_by_status(feedback: Feedback, tree: Tree, events: Sequence[Event]) -> bool:
    """A Status that was set before a person spoke again, from another tree, is no answer to them."""
    copy = feedback.copies.get(tree.place)
    if copy is None or copy.issue is None or copy.issue.status not in _ANSWERING_STATUSES:
        return False
    return all(feedback.is_held(event, tree.place) or tree.is_at(event.address) for event in events if event.opens)


# Across trees


class Overall(NamedTuple):
    """How feedback stands in a whole clone.

    `standings` has each work tree's, and those of the branches that have a say. `nearest` is the one to show: the
    first tree's, unless the feedback is neither for that tree nor in its files.
    """

    nearest: Standing
    standings: tuple[Standing, ...]
    # Each tree's last current answer, and the resolves that await a person.
    answers: tuple[Event, ...]
    resolutions: tuple[Event, ...]
    # The trees that it waits for, and the addressees that have gone without answering.
    waiting: tuple[Tree, ...]
    gone: tuple[Address, ...]
    is_open: bool

    @property
    def reaches(self) -> list[Tree]:
        return [found.tree for found in self.standings if found.is_for_tree]

    @property
    def is_lost(self) -> bool:
        return self.is_open and (self.nearest.feedback.is_nowhere or self.nearest.is_lost)

    @property
    def is_coachs_turn(self) -> bool:
        """Such an entry is no person's feedback, so nobody has to accept its resolution."""
        terms = self.nearest.terms
        return terms.owner is Owner.AGENT and terms.words.coach_report is not None

    @property
    def waits_for_person(self) -> bool:
        if self.resolutions:
            return not self.is_coachs_turn
        return self.is_lost or (self.is_open and self.nearest.is_persons_to_settle)


def overall(feedback: Feedback, trees: Sequence[Tree]) -> Overall:
    """`trees` are the work trees and the branches, starting with the tree from which the question is asked."""
    standings = _standings(feedback, trees)
    nearest = _nearest(standings)
    answers = _current_answers(nearest)
    resolves = [event for event in answers if _is_resolve(nearest.terms, event)]
    waiting = tuple(found.tree for found in standings if _is_waited_for(found, answers, resolves))
    is_settled_by_person = nearest.state is State.CLOSED or bool(nearest.settled_by and nearest.settled_by.is_persons)
    if is_settled_by_person:
        return Overall(nearest, standings, _last_of_each_tree(answers), (), waiting, (), is_open=False)
    here = standings[0]
    if here.is_for_tree:
        is_open = here.is_open
    else:
        is_open = bool(waiting) or not (resolves or any(found.reason is Reason.BY_HAND for found in standings))
    gone: tuple[Address, ...] = ()
    if is_open and not resolves:
        gone = _gone(nearest, trees)
    return Overall(
        nearest, standings, _last_of_each_tree(answers), _last_of_each_tree(resolves), waiting, gone, is_open
    )


def _standings(feedback: Feedback, trees: Sequence[Tree]) -> tuple[Standing, ...]:
    """A branch has a say if it is named, has done something with its issue, or has what no work tree knows of."""
    standings = [standing(feedback, tree) for tree in trees if tree.top]
    named = [address for address in standings[0].terms.to if not any(found.tree.is_at(address) for found in standings)]
    is_known = any(_reaches(feedback, found.tree, found.events) for found in standings)
    for branch in trees[len(standings) :]:
        copy = feedback.copies.get(branch.place)
        is_triaged = copy is not None and copy != feedback.copies.get(HOME) and copy.issue is not None
        is_only_holder = not is_known and _reaches(feedback, branch, _held_by(feedback, branch))
        if is_triaged or is_only_holder or any(map(branch.is_at, named)):
            standings.append(standing(feedback, branch))
            is_known = is_known or is_only_holder
            named = [address for address in named if not branch.is_at(address)]
    return tuple(standings)


def _held_by(feedback: Feedback, tree: Tree) -> list[Event]:
    return [event for event in feedback.events if feedback.is_held(event, tree.place)]


def _nearest(standings: Sequence[Standing]) -> Standing:
    def has_it(found: Standing) -> bool:
        return found.is_for_tree or found.copy is not None

    def knows_of_it(found: Standing) -> bool:
        return _reaches(found.feedback, found.tree, found.events)

    return next(filter(has_it, standings), None) or next(filter(knows_of_it, standings), standings[0])


def _current_answers(nearest: Standing) -> list[Event]:
    """The agents' answers from any place, but for a resolve that has been undone and that nothing holds any more."""
    feedback = nearest.feedback
    counted = {event.name for event in nearest.events}
    events = [
        event
        for event in feedback.events
        if event.name in counted or (not event.is_persons and feedback.holders[event.name] != {LEDGER})
    ]
    current = current_events(events, feedback.unreadable)
    return [event for event in current if event.kind in ANSWER_KINDS and not event.is_persons]


def _last_of_each_tree(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple({event.tree_id or event.tree: event for event in events}.values())


def _is_waited_for(found: Standing, answers: list[Event], resolves: list[Event]) -> bool:
    """Once one tree has resolved it, a reply no longer excuses the others."""
    is_named = any(map(found.tree.is_at, found.terms.to))
    if not found.is_in_force or not (is_named or found.tree.has_had_agent):
        return False
    if found.is_rule or found.is_persons_to_settle or found.is_lost:
        return False
    if found.tree.top is None:  # A branch answers wherever its events lie.
        return not any(_is_answer_of(found.tree, found.terms, event) for event in resolves or answers)
    return bool(resolves) or not found.is_answered


def _gone(nearest: Standing, trees: Sequence[Tree]) -> tuple[Address, ...]:
    feedback, terms = nearest.feedback, nearest.terms
    first = feedback.first_event
    addressees = terms.to
    if first and not terms.to and not first.on_default_branch:
        addressees = (first.address,)
    is_from_this_clone = feedback.kept is not None or (first is not None and feedback.is_held(first, LEDGER))
    if terms.is_for_every_tree or terms.by_agent or not is_from_this_clone:
        return ()
    return tuple(address for address in addressees if not any(tree.is_at(address) for tree in trees))


def unread_by_person(feedback: Feedback, shown: Iterable[str]) -> list[Event]:
    """What a person must see, unless it was `shown` or they have written after it.

    That is what agents have answered, what teammates have answered in a thread of theirs, and what a prompt has
    loosened, since an agent can write prompts too.
    """
    answers = [event for event in feedback.events if event.kind in ANSWER_KINDS]
    authors = {event.author for event in feedback.events if event.is_persons and feedback.is_held(event, LEDGER)}
    words = [event for event in answers if not event.is_persons or (authors and event.author not in authors)]
    words += [event for event in feedback.events if event.from_prompt and (event.closes or event.kind is Kind.ALLOW)]
    if not words:
        return []
    own = (event for event in feedback.events if event.is_persons and not event.from_prompt)
    read = seen_by(own, feedback.events).union(shown)
    return [event for event in words if event.name not in read]
