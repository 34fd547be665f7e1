"""`load`: all the reading that a verdict needs. It writes nothing but the index."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from feedback_hooks.channel.identifiers import highest_number
from feedback_hooks.channel.links import Link
from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.ledger.events import CLOSING_KINDS, SUFFIX, Event, Kind, current_events, event_name, parse_time
from feedback_hooks.ledger.feedback import HOME, HOME_FILES, LEDGER, Copy, Feedback, Form, Progress
from feedback_hooks.ledger.kept import KeptEntries, settled_in_history, since, some_commit_had
from feedback_hooks.ledger.matching import Match, Matcher, copy_in
from feedback_hooks.ledger.places import UNREADABLE, Place, Places, Scope
from feedback_hooks.ledger.receipts import BY_COMMAND
from feedback_hooks.ledger.standing import Overall, Standing, State, overall, standing, unread_by_person
from feedback_hooks.ledger.threads import Summary, Thread, Threads, read_event
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.trees import Address

_NO_THREAD = Thread((), {}, frozenset(), ())
_NUMBERS_BY_COMMIT = "highest"


class Ledger:
    """All the feedback in some places. What is finished is only summed up, until `fetch` is asked for it."""

    def __init__(self, places: Places) -> None:
        self.places = places
        self.threads = Threads(places)
        self.feedback: list[Feedback] = []
        self.by_key: dict[str, Feedback] = {}
        # What is wrong with the files that were read: those of threads, and the ledger's own.
        self.problems: list[Diagnostic] = []

    @cached_property
    def kept(self) -> KeptEntries:
        kept = KeptEntries(self.places.store, self.places.here)
        self.problems += kept.problems
        return kept

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.places, self.threads, self.kept)

    def here(self, feedback: Feedback) -> Standing:
        return standing(feedback, self.places.here)

    def overall(self, feedback: Feedback) -> Overall:
        return overall(feedback, self.places.trees)

    def standings(self) -> list[Standing]:
        """How everything stands in this tree."""
        return [self.here(feedback) for feedback in self.feedback]

    @property
    def rules(self) -> list[Feedback]:
        return [
            feedback for feedback in self.feedback if feedback.first_event and feedback.first_event.rule is not None
        ]

    def ref(self, found: Standing) -> str:
        """What to type for it: its ID, or its key if another entry that is not closed has that ID too."""
        own_use = 0 if found.state is State.CLOSED else 1
        if not found.id or self._uses_of_ids[found.id] > own_use:
            return found.feedback.key
        return found.id

    def label(self, found: Standing) -> str:
        """What to call it: its ID, with its key if that is what to type."""
        if self.ref(found) == found.id:
            return found.id
        return f"{found.id} [key {found.feedback.key}]".lstrip()

    @cached_property
    def _uses_of_ids(self) -> Counter[str]:
        place = self.places.here.place
        uses = Counter(feedback.id_in(place) for feedback in self.feedback)
        repeated = [feedback for feedback in self.feedback if uses[feedback.id_in(place)] > 1]
        return Counter(found.id for found in map(self.here, repeated) if found.state is not State.CLOSED)

    def summaries(self) -> dict[str, Summary]:
        """By key, the finished threads that are not in `feedback`."""
        return {key: Summary(*fields) for key, fields in self.threads.finished.items() if key not in self.by_key}

    def summary(self, key: str) -> Summary:
        return Summary(*self.threads.finished[key])

    def said_and_finished(self) -> list[str]:
        """The keys of the said entries that are only summed up, the oldest first."""
        time, is_said = Summary._fields.index("time"), Summary._fields.index("is_said")
        times = {key: fields[time] for key, fields in self.threads.finished.items() if fields[is_said]}
        return sorted(times.keys() - self.by_key.keys(), key=times.__getitem__)

    def link_of(self, feedback: Feedback, place: Place) -> Link | None:
        """Where a place's Markdown has it."""
        match = self.matcher.by_key.get(feedback.key)
        if match is None:
            return None
        return match.links.get(place)

    def fetch(self, ids_by_key: Mapping[str, str]) -> None:
        """Add these to `feedback`, finished or not. An entry's ID, where it is known, shortens the search."""
        wanted = {
            self.matcher.match_for(key): entry_id for key, entry_id in ids_by_key.items() if key not in self.by_key
        }
        self.add(_build(self, wanted))

    def add(self, loaded: Iterable[Feedback]) -> None:
        for feedback in loaded:
            self.feedback.append(feedback)
            self.by_key |= dict.fromkeys(feedback.keys, feedback)
        self.__dict__.pop("_uses_of_ids", None)

    def highest_number(self) -> int:
        """The highest that the ledger, a tree or a branch has given to an entry."""
        ids = [feedback.id_in(LEDGER) for feedback in self.feedback] + self.kept.ids()
        ids += [fields[0] for fields in self.threads.finished.values()]
        on_disk = [_highest_in_markdown(place) for place in self.places.all if not place.revision]
        # Most branches do not move between two commands.
        recalled = self.places.store.recall(_NUMBERS_BY_COMMIT) or {}
        on_branches = {
            place.id: recalled[place.id] if place.id in recalled else self._highest_on(place)
            for place in self.places.every_branch
        }
        if on_branches.keys() - recalled.keys():
            self.places.store.remember(_NUMBERS_BY_COMMIT, on_branches)
        return max([highest_number("FEEDBACK", " ".join(ids)), *on_disk, *on_branches.values()])

    def _highest_on(self, branch: Place) -> int:
        highest = _highest_in_markdown(branch)
        for key in branch.thread_keys.difference(self.by_key, self.threads.finished):
            for path in branch.event_paths(key)[:1]:
                event, _ = read_event(branch.reader_of(path), key, event_name(path))
                if event:
                    highest = max(highest, highest_number("FEEDBACK", event.entry_id))
        return highest


def _highest_in_markdown(place: Place) -> int:
    try:
        return place.channel.highest_feedback_number()
    except UNREADABLE:
        return 0


def load_for_command(places: Places) -> Ledger:
    """As `load`, for a command that someone typed. What a sandbox left waiting in the trees moves in first."""
    _ = places.all
    places.store.gather()
    note_command(places)
    return load(places)


def note_command(places: Places) -> None:
    """Record that an agent works in this tree, or that a person uses this clone."""
    if current_role() is Role.AGENT:
        places.give_identities([places.here])
        places.receipts.note_run(places.here, BY_COMMAND)
    else:
        places.receipts.note_person()


def load(places: Places, only: Callable[[Ledger, Match], bool] | None = None) -> Ledger:
    """With `only`, other entries are matched but not read."""
    ledger = Ledger(places)
    matcher, threads = ledger.matcher, ledger.threads
    for key in ledger.kept.keys():  # noqa: SIM118
        if key in matcher.by_key or not _is_over(ledger, key):
            matcher.take_in_kept(key)
    if places.scope > Scope.OWN_FILES:
        for key in threads.unfinished_keys():
            if key not in matcher.by_key:
                matcher.take_in_thread(key)
    matches = [match for match in matcher.matches if only is None or only(ledger, match)]
    current = {match.keys[0] for match in matches if match.links}
    loaded = _build(ledger, dict.fromkeys(matches, ""))
    ledger.add(
        feedback for feedback in loaded if not current.isdisjoint(feedback.keys) or not _finish(ledger, feedback)
    )
    threads.save_index()
    return ledger


def load_rules(places: Places) -> Ledger:
    """The rules alone. Unlike `load`, it reads none of the Markdown."""
    ledger = Ledger(places)
    for key in ledger.threads.unfinished_keys(skips_archived=False):
        thread = ledger.threads.thread((key,))
        if any(event.rule is not None for event in thread.events):
            feedback = Feedback((key,), *thread)
            if places.base:
                feedback = feedback._replace(events=tuple(_as_requests_own(places, feedback)))
            ledger.add([_with_expiry(feedback)])
    return ledger


def _with_expiry(feedback: Feedback) -> Feedback:
    first = feedback.first_event
    end = first and first.rule and parse_time(first.rule.until)
    return feedback._replace(has_expired=bool(end and inputs.is_past(end.timestamp())))


def _is_over(ledger: Ledger, key: str) -> bool:
    """Whether a kept entry that no place lists any more needs no thought."""
    if key in ledger.threads.finished:
        return True
    witnesses = ledger.kept.witnesses(key)
    is_settled = HOME in witnesses or bool(witnesses and not ledger.kept.is_for_others(key))
    return is_settled and not ledger.threads.has(key)


def is_in_doubt(ledger: Ledger, match: Match) -> bool:
    """Whether this tree's files may not say it all of a typed entry: it has a thread, or something of it is missing."""
    link = match.links.get(ledger.places.own)
    if link is None:
        return match.kept is not None or (not match.links and ledger.places.scope > Scope.OWN_FILES)
    lacks_something = link.has_only_issue or (link.issue is None and not link.unprocessed)
    return lacks_something or any(map(ledger.threads.has, match.keys))


def _build(ledger: Ledger, ids_by_match: Mapping[Match, str]) -> list[Feedback]:
    loaded = []
    for match, entry_id in ids_by_match.items():
        keys = tuple(filter(ledger.threads.has, match.keys))
        thread = _NO_THREAD
        if keys:
            thread = ledger.threads.thread(keys)
            ledger.problems += thread.problems
        feedback = _feedback_of(ledger, match, thread, entry_id)
        is_about_something = feedback.copies or feedback.first_event
        if is_about_something or any(LEDGER in holders for holders in feedback.holders.values()):
            loaded.append(feedback)
    return _with_history(ledger, loaded)


def _feedback_of(ledger: Ledger, match: Match, thread: Thread, entry_id: str) -> Feedback:
    places = ledger.places
    # A stored key comes first, since a merge will keep it. Next is the one under which the thread began.
    preferred = [link.original.stored_key for link in match.links.values() if link.original.stored_key in match.keys]
    keys = tuple(dict.fromkeys([*preferred, *(event.key for event in thread.events[:1]), *match.keys]))
    feedback = Feedback(keys, *thread)
    if thread.events:
        feedback = feedback._replace(undone=frozenset(_undone_resolves(places, feedback)))
    if places.base:
        feedback = feedback._replace(events=tuple(_as_requests_own(places, feedback)))
    if feedback.first_event:
        return _with_expiry(feedback)
    ids = [link.id for link in match.links.values()] + [event.entry_id for event in thread.events]
    if match.kept:
        ids.append(match.kept.id)
    ledger.matcher.add_archived_copies(match, [*ids, entry_id][0])
    copies = ledger.matcher.copies_of(match)
    for commit in reversed(places.home.commits):
        if commit.id in copies:
            copies[HOME] = copies[commit.id]
    if places.home.files and places.home.files.id in copies:
        copies[HOME_FILES] = copies[places.home.files.id]
    if not copies:
        return feedback
    behind = frozenset(_places_behind_home(places, match, copies))
    return feedback._replace(
        copies=copies, kept=match.kept, behind=behind, is_in_tracked_channel=places.is_channel_tracked
    )


def _undone_resolves(places: Places, feedback: Feedback) -> Iterator[str]:
    for event in feedback.events:
        if event.kind is not Kind.RESOLVE or event.is_persons or not event.was_shared or feedback.is_held(event, HOME):
            continue
        tree = places.work_tree_at(event.address)
        files = tree and places.files_of(tree)
        if files and not feedback.is_held(event, files.id):
            path = f"{files.threads_folder}/{event.key}/{event.name}{SUFFIX}"
            if not (inputs.exists(files.project.absolute(path)) or _is_on_its_branch(places, event)):
                yield event.name


def _is_on_its_branch(places: Places, event: Event) -> bool:
    """A switch, or a rebase that has paused, takes its file off the disk, but undoes nothing."""
    branch = places.local_branch(event.tree)
    return branch is not None and event.name in map(event_name, branch.event_paths(event.key))


def _as_requests_own(places: Places, feedback: Feedback) -> Iterator[Event]:
    """An answer or an `allow` that a pull request adds is for it, whatever its branch was called at the time."""
    inherited = places.ancestor_of(places.own)
    for event in feedback.events:
        is_added = inherited is None or event.name not in map(event_name, inherited.event_paths(event.key))
        if is_added and feedback.is_held(event, places.own.id):
            if not event.is_persons:
                event = event._replace(tree=places.here.name, tree_id="")
            elif event.kind is Kind.ALLOW:
                event = event._replace(to=(Address(places.here.name),))
        yield event


def _places_behind_home(places: Places, match: Match, copies: Mapping[str, Copy]) -> Iterator[str]:
    def says_the_same(one: Copy, other: Copy) -> bool:
        return one is other or (one.impact is other.impact and one.words.reads_as(other.words))

    if HOME not in copies:
        return
    for place, link in match.links.items():
        if (place.revision and place is not places.own) or places.compared:
            continue
        ancestor = None
        if not says_the_same(copies[place.id], copies[HOME]):
            ancestor = places.ancestor_of(place)
        inherited = ancestor and ancestor.link(link.key, link.id)
        if ancestor and inherited and says_the_same(copies[place.id], copy_in(ancestor, inherited)):
            yield place.id
            if place is places.home.files:
                yield HOME_FILES


# What became of that which the files lack


def _with_history(ledger: Ledger, loaded: list[Feedback]) -> list[Feedback]:
    """History is read last, and once for each place."""
    settled: dict[str, set[str]] = {feedback.key: set() for feedback in loaded}
    undecided = [feedback for feedback in loaded if feedback.copies and not _has_ending(feedback)]
    for name, place, witness in _places_that_can_settle(ledger.places):
        unexplained = {}
        for feedback in undecided:
            copy = feedback.copies.get(name)
            if copy and copy.progress is not Progress.MISSING:
                continue
            if witness and any(witness in ledger.kept.witnesses(key) for key in feedback.keys):
                settled[feedback.key].add(name)
            elif copy and place:
                unexplained[copy.key] = feedback
        if place and unexplained:
            for key in settled_in_history(place, [feedback.copies[name] for feedback in unexplained.values()]):
                settled[unexplained[key].key].add(name)
    return [_with_fate(ledger, feedback, settled[feedback.key]) for feedback in loaded]


def _has_ending(feedback: Feedback) -> bool:
    """Whether its thread makes a Status moot in every tree."""
    return any(
        event.opens or (event.is_persons and event.kind in (Kind.RESOLVE, *CLOSING_KINDS)) for event in feedback.events
    )


def _places_that_can_settle(places: Places) -> list[tuple[str, Place | None, str]]:
    """The name of each, its files, and what the ledger's records call it."""
    found: list[tuple[str, Place | None, str]] = [(HOME, next(iter(places.home.commits), None), HOME)]
    trees = [places.here]
    if places.scope >= Scope.WORK_TREES:
        trees = places.work_trees
    if places.compared:
        # What a hook saw on disk speaks for the last version, and for no earlier one.
        *earlier, last = places.compared
        return [*found, *((place.id, place, "") for place in earlier), (last.id, last, places.here.id)]
    return found + [(tree.place, places.files_of(tree), tree.id) for tree in trees]


def _with_fate(ledger: Ledger, feedback: Feedback, settled_in: set[str]) -> Feedback:
    """For a kept entry that its own tree has lost: whether a commit ever had it, and whether anything still does."""
    places, kept = ledger.places, feedback.kept
    if kept and LEDGER in feedback.copies and not (settled_in or places.compared):
        if not kept.was_committed and _has_left_its_tree(places, feedback):
            is_committed = any(place.revision and place.id in feedback.copies for place in places.all)
            if is_committed or some_commit_had(places.own, kept, feedback.copies[LEDGER].words.title):
                kept = kept._replace(was_committed=True)
        feedback = feedback._replace(kept=kept)
        if feedback.copies.keys() == {LEDGER} and not _has_ending(feedback):
            settled_in = _settled_before_removal(places, feedback)
        if feedback.copies.keys() == {LEDGER} and places.scope >= Scope.WORK_TREES:
            is_on_a_branch = any(branch.link(kept.key, kept.id) for branch in places.every_branch)
            feedback = feedback._replace(is_nowhere=not is_on_a_branch)
    if settled_in:
        return feedback._replace(settled_in=frozenset(settled_in))
    return feedback


def _has_left_its_tree(places: Places, feedback: Feedback) -> bool:
    assert feedback.kept is not None
    for place in places.all:
        if places.is_files_of(place, feedback.kept.tree):
            return place.id not in feedback.copies or feedback.copies[place.id].form is Form.ISSUE
    return False


def _settled_before_removal(places: Places, feedback: Feedback) -> set[str]:
    kept = feedback.kept
    assert kept is not None
    if not (kept.is_for_others or places.scope >= Scope.WORK_TREES):  # It says nothing to this tree either way.
        return set()
    copies = [feedback.copies[LEDGER]]
    if places.home.refs and settled_in_history(places.own, copies, *places.home.refs, *since(kept)):
        return {HOME}
    if settled_in_history(places.own, copies, "HEAD", *since(kept)):
        return {places.own.id}
    return set()


# What is finished


def _finish(ledger: Ledger, feedback: Feedback) -> bool:
    """Sum up feedback that no place lists, if it has no more to say to anyone, and say whether that was so."""
    if not feedback.events or feedback.problems:
        return False
    found = ledger.here(feedback)
    ending = _last_word(ledger, found)
    if ending is None or not feedback.is_held(ending, LEDGER, HOME):
        return False
    if (
        ending.is_persons
        and unread_by_person(feedback, ())
        and unread_by_person(feedback, ledger.places.receipts.shown(feedback))
    ):
        return False
    first = feedback.first_event or ending
    summary = Summary(
        id=found.id,
        title=found.title,
        impact=found.impact.value,
        ending=ending.kind.value,
        time=first.time,
        author=first.author,
        tree=first.tree,
        to=tuple(address.name for address in found.terms.to),
        is_said=first.kind is Kind.SAY,
        is_shared=feedback.is_shared,
    )
    for key in feedback.keys:
        ledger.threads.finish(key, summary, is_ended_in_ledger=feedback.is_held(ending, LEDGER))
    return True


def _last_word(ledger: Ledger, found: Standing) -> Event | None:
    """The event after which no tree and no person has anything to do."""
    feedback = found.feedback
    current: Sequence[Event] = current_events(feedback.events)
    if feedback.is_question and found.later_words and not found.awaits_reply:
        return _answer_once_heard(ledger, found)
    is_coachs = found.terms.words.coach_report is not None
    endings = [
        event for event in current if event.closes or (event.kind is Kind.RESOLVE and (event.is_persons or is_coachs))
    ]
    return next(reversed(endings), None)


def _answer_once_heard(ledger: Ledger, question: Standing) -> Event | None:
    """The end of a question, once `ask` has returned it or the session that asked has been given it."""
    last, asker = question.later_words[-1], question.events[0].session
    receipts = ledger.places.receipts
    sessions = [giving.receipt.session for giving in receipts.givings(question.feedback) if giving.gave(last)]
    if not last.text or (asker and asker in sessions) or receipts.has_returned(question):
        return last
    return None
