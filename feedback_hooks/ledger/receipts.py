"""Who has had what: the words that agents were given, the replies that a person was shown, and where hooks have run."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from feedback_hooks.ledger.events import SUFFIX, Event, format_time, seen_by
from feedback_hooks.ledger.feedback import Feedback, Words
from feedback_hooks.ledger.standing import Standing
from feedback_hooks.ledger.store import DELIVERIES, SHOWN, Store, earlier_id, list_in
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import Role, current_role, shell_session
from feedback_hooks.repo.trees import Address, Tree

# In place of a client's name: `ask` returned the answer, or some other command of an agent's ran.
BY_ASK = "ask"
BY_COMMAND = "command"
_SEEN = "seen"
_PERSON = "used-by-a-person"
_MANY_ENTRIES = 200
_RECEIPTS_FOR_EACH_TREE = 20


class Receipt(NamedTuple):
    """An agent was given an entry, or a person's later words about it. `client` is `command` if it asked for them."""

    tree: str
    client: str
    session: str
    time: str


class Giving(NamedTuple):
    """A receipt, with the checksums of the wordings and the names of the events that were given.

    Version 0.2.0 recorded no `subjects`, and gave all that there was at the time.
    """

    receipt: Receipt
    tree_id: str
    subjects: tuple[str, ...] | None

    def gave_wording(self, words: Words) -> bool:
        return self.subjects is None or words.checksum in self.subjects

    def gave(self, event: Event) -> bool:
        if self.subjects is None:
            return event.time <= self.receipt.time
        return event.name in self.subjects


class NotGiven(NamedTuple):
    """The words of an entry, and a person's later events, that an agent has yet to read."""

    wordings: list[Words]
    events: list[Event]


def subjects_of(found: Standing) -> list[str]:
    """All that there is to give of an entry."""
    return [words.checksum for words in found.wordings] + [event.name for event in found.later_words]


class Receipts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._delivered: set[str] | None = None

    # What agents were given

    def expect_many(self, count: int) -> None:
        """For many entries, listing those that have been delivered is quicker than looking for each one's document."""
        if count > _MANY_ENTRIES:
            self._delivered = self._store.names_of_documents(DELIVERIES)

    def of(self, feedback: Feedback) -> list[Receipt]:
        return [giving.receipt for giving in self.givings(feedback)]

    def givings(self, feedback: Feedback, tree: Tree | None = None) -> list[Giving]:
        """Oldest first: in every tree, or in one."""
        names = [f"{key}{SUFFIX}" for key in feedback.keys]
        if self._delivered is not None:
            names = [name for name in names if name in self._delivered]
        documents = [document for name in names for document in self._store.documents(f"{DELIVERIES}/{name}")]
        found = [_giving(fields) for document in documents for fields in list_in(document, "receipts")]
        givings = sorted((giving for giving in found if giving), key=lambda giving: giving.receipt.time)
        return [
            giving for giving in givings if tree is None or tree.is_at(Address(giving.receipt.tree, giving.tree_id))
        ]

    def note_given(self, tree: Tree, client: str, session: str, subjects_by_key: Mapping[str, Iterable[str]]) -> None:
        if not subjects_by_key:
            return
        receipt = Receipt(tree.address.name, client, session, format_time(inputs.now()))
        with self._store.locked():
            for key, subjects in subjects_by_key.items():
                fields = {**receipt._asdict(), "tree_id": tree.id, "subjects": list(subjects)}
                self._store.append(f"{DELIVERIES}/{key}{SUFFIX}", "receipts", [fields], _first_and_latest)

    def note_given_by_command(self, given: Sequence[Standing]) -> None:
        """For what a command has printed, if an agent ran it."""
        if given and current_role() is Role.AGENT:
            subjects = {found.feedback.key: subjects_of(found) for found in given if any(self.not_given(found))}
            self.note_given(given[0].tree, BY_COMMAND, shell_session(), subjects)

    def not_given(self, found: Standing) -> NotGiven:
        """What the agent that runs this command lacks. Where no hook has ever run, it is taken to have read it all."""
        if not self.runs_in(found.tree).keys() - {BY_COMMAND}:
            return NotGiven([], [])
        givings = self.givings(found.feedback, found.tree)
        # Another session's are no use to this one, if its shell says which it is.
        givings = [
            giving for giving in givings if giving.receipt.session.partition("/")[0] == shell_session() != ""
        ] or givings
        wordings = [words for words in found.wordings if not any(giving.gave_wording(words) for giving in givings)]
        if found.terms.by_agent or found.terms.words.coach_report:
            wordings = []
        events = [event for event in found.later_words if event.text or event.opens]
        return NotGiven(wordings, [event for event in events if not any(giving.gave(event) for giving in givings)])

    def has_returned(self, question: Standing) -> bool:
        """Whether `ask` has returned the question's last answer, or its agent has written since."""
        key, last = question.feedback.key, (question.later_words or question.events)[-1]
        if last.name in seen_by((event for event in question.events if not event.is_persons), question.events):
            return True
        if not last.is_persons or any(
            document.get(key) == last.name for document in self._store.documents("collected.json")
        ):
            return True
        givings = self.givings(question.feedback, question.tree)
        return any(giving.receipt.client == BY_ASK and giving.gave(last) for giving in givings)

    # What a person was shown

    def shown(self, feedback: Feedback) -> set[str]:
        documents = self._store.documents(f"{SHOWN}/{feedback.key}{SUFFIX}")
        return {str(name) for document in documents for name in list_in(document, "events")}

    def note_shown(self, feedback: Feedback, events: Sequence[Event]) -> None:
        if events:
            self._store.append(f"{SHOWN}/{feedback.key}{SUFFIX}", "events", [event.name for event in events])

    # Where hooks and commands have run. That is the time of an empty file, which even a replay can set.

    def note_run(self, tree: Tree, client: str) -> None:
        if self._store.folder and tree.id:
            inputs.touch(self._store.folder / _SEEN / f"{tree.id}.{client}")

    def runs_in(self, tree: Tree) -> dict[str, Path]:
        """The file of each client that has run in a tree, and of BY_COMMAND."""
        return {**self._runs.get(earlier_id(tree), {}), **self._runs.get(tree.id, {})}

    def hook_runs_in(self, tree: Tree) -> dict[str, float]:
        """When each client's hook last ran in a tree, in seconds since the epoch."""
        inputs.not_replayable()
        files = self.runs_in(tree)
        return {client: files[client].stat().st_mtime for client in files.keys() - {BY_COMMAND}}

    def latest_runs(self) -> dict[str, float]:
        """When each client last ran in any tree, even one that has gone."""
        times = [(file.stat().st_mtime, client) for runs in self._runs.values() for client, file in runs.items()]
        return {client: time for time, client in sorted(times)}

    def note_person(self) -> None:
        if self._store.folder and not self.has_had_person():
            inputs.touch(self._store.folder / _PERSON)

    def has_had_person(self) -> bool:
        return self._store.folder is not None and inputs.exists(self._store.folder / _PERSON)

    @cached_property
    def _runs(self) -> dict[str, dict[str, Path]]:
        runs: dict[str, dict[str, Path]] = {}
        for folder in filter(None, (self._store.earlier, self._store.folder)):
            for name in inputs.list_folder(folder / _SEEN):
                tree_id, _, client = name.partition(".")
                runs.setdefault(tree_id, {})[client] = folder / _SEEN / name
        return runs


def _giving(fields: Any) -> Giving | None:
    try:
        receipt = Receipt(*(str(fields[name]) for name in Receipt._fields))
        subjects = None
        if "subjects" in fields:
            subjects = tuple(fields["subjects"])
        return Giving(receipt, str(fields.get("tree_id", "")), subjects)
    except (KeyError, TypeError):
        return None


def _first_and_latest(receipts: list[Any]) -> list[Any]:
    """The receipts to keep, of which the last is new: for its tree, the first and the latest."""
    receipts = [fields for fields in receipts if _giving(fields)]
    of_this_tree = [fields for fields in receipts if fields["tree"] == receipts[-1]["tree"]]
    if len(of_this_tree) > _RECEIPTS_FOR_EACH_TREE:
        receipts.remove(of_this_tree[1])
    return receipts
