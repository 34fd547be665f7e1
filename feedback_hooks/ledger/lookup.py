"""Finding the entries or questions that someone means by some IDs."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from feedback_hooks.channel.identifiers import KEY_PATTERN, feedback_id, issue_id
from feedback_hooks.channel.links import Link
from feedback_hooks.formats.diagnostics import InvalidInputError, error, errors_in
from feedback_hooks.formats.wording import listed, one_line, quoted, shorten
from feedback_hooks.ledger.events import QUESTION_PREFIX
from feedback_hooks.ledger.feedback import HOME, LEDGER, Feedback
from feedback_hooks.ledger.load import Ledger
from feedback_hooks.ledger.places import Place
from feedback_hooks.ledger.standing import State
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.trees import Tree, tree_named

LONGEST_RANGE = 1000
_REFERENCE = (
    rf"(?i)(?:(?P<tree>[^\s:]+|[^:]*/[^:]*):)?"
    rf"(?:q-(?P<question>[0-9a-f]{{1,32}})|(?P<key>{KEY_PATTERN})|issue[-_ ]?(?P<issue>[0-9]{{1,18}})"
    rf"|(?:feedback[-_ ]?|#)?(?P<first>[0-9]{{1,18}})(?:-(?P<last>[0-9]{{1,18}}))?)"
)


class _Reference(NamedTuple):
    """One ID. Eight digits may be a key or a number, and so set both."""

    typed: str
    tree: str = ""
    key: str = ""
    number: int | None = None
    issue: str = ""

    def names(self, entry_id: str, issue: str = "") -> bool:
        if self.issue:
            return issue == self.issue
        digits = entry_id.removeprefix("FEEDBACK-")
        return digits.isdecimal() and int(digits) == self.number


def looks_like_id(word: str) -> bool:
    return re.fullmatch(_REFERENCE, word.strip()) is not None


def find_each(ledger: Ledger, typed_ids: Iterable[str], to_reopen: bool = False) -> list[Feedback]:
    """Each once, in the order given. If any is unknown or ambiguous, that is an error."""
    found = [_find(ledger, reference, to_reopen) for typed in typed_ids for reference in _references(typed.strip())]
    return list({feedback.key: feedback for feedback in found}.values())


def _references(typed: str) -> list[_Reference]:
    parts = re.fullmatch(_REFERENCE, typed)
    if parts is None:
        hint = "Give an ID first: 3, FEEDBACK-003, ISSUE-004, TREE:3, a range such as 3-7, a key, or a question's ID."
        raise InvalidInputError(error("unknown-id", f"{quoted(typed)} is not an ID", hint))
    reference = _Reference(typed, parts["tree"] or "")
    if parts["question"]:
        return [reference._replace(key=QUESTION_PREFIX + parts["question"].lower())]
    if parts["issue"]:
        return [reference._replace(issue=issue_id(int(parts["issue"])))]
    if parts["key"] and parts["key"].isdecimal():
        return [reference._replace(key=parts["key"], number=int(parts["key"]))]
    if parts["key"]:
        return [reference._replace(key=parts["key"].lower())]
    numbers = range(int(parts["first"]), int(parts["last"] or parts["first"]) + 1)
    if not 0 < len(numbers) <= LONGEST_RANGE:
        hint = f"Put the lower number first. A range may have {LONGEST_RANGE:,} entries."
        raise InvalidInputError(error("unknown-id", f"{quoted(typed)} is not a range of entries", hint))
    return [reference._replace(number=number) for number in numbers]


def _find(ledger: Ledger, reference: _Reference, to_reopen: bool) -> Feedback:
    if reference.key and (
        reference.key in ledger.by_key or reference.number is None or ledger.threads.has(reference.key)
    ):
        ledger.fetch({reference.key: ""})
        if reference.key in ledger.by_key:
            return ledger.by_key[reference.key]
        raise _unknown(ledger, reference)
    candidates = _unclosed(ledger, _named(ledger, reference))
    if to_reopen and any(ledger.here(feedback).is_open for feedback in candidates):  # A closed one may well be meant.
        _fetch_finished(ledger, reference)
        candidates = _named(ledger, reference)
    if len(candidates) > 1:
        candidates = _likeliest(ledger, candidates)
    if len(candidates) > 1:
        choices = [f"{found.key} ({shorten(one_line(ledger.here(found).title), 50)})" for found in candidates[:5]]
        message = f"the ID {reference.typed} names {len(candidates)} different entries"
        raise InvalidInputError(
            error("ambiguous-id", message, f"Give its key, or TREE:ID. They are {listed(choices, 'and')}.")
        )
    if not candidates:
        _fetch_finished(ledger, reference)
        candidates = _named(ledger, reference)
    if not candidates:
        if reference.tree:
            tree_named(ledger.places.trees, reference.tree)  # It raises the error that lists the trees.
        raise _unknown(ledger, reference)
    return candidates[-1]


def _named(ledger: Ledger, reference: _Reference) -> list[Feedback]:
    """With a tree: what that tree holds under the ID, or else what was said there."""
    if not reference.tree:
        return [feedback for feedback in ledger.feedback if _goes_by(ledger, feedback, reference)]
    trees = _trees_called(ledger, reference.tree)
    held, said = [], []
    for feedback in ledger.feedback:
        copies = [feedback.copies[tree.place] for tree in trees if tree.place in feedback.copies]
        if any(reference.names(copy.id, copy.issue_id) for copy in copies):
            held.append(feedback)
        elif _goes_by(ledger, feedback, reference) and _comes_from(feedback, reference.tree, trees):
            said.append(feedback)
    return held + said


def _goes_by(ledger: Ledger, feedback: Feedback, reference: _Reference) -> bool:
    place = ledger.places.here.place
    copy = feedback.copies.get(place) or next(iter(feedback.copies.values()), None)
    return reference.names(feedback.id_in(place), copy.issue_id if copy else "")


def _trees_called(ledger: Ledger, name: str) -> list[Tree]:
    trees = ledger.places.trees
    return [tree for tree in trees if tree.name == name] or [tree for tree in trees if name in tree.names]


def _comes_from(feedback: Feedback, name: str, trees: Sequence[Tree]) -> bool:
    first = feedback.first_event
    origin = (first and first.address) or (feedback.kept and feedback.kept.tree)
    if origin is None:
        return False
    if origin.name == name and not any(tree.top for tree in trees):  # That work tree has gone.
        return True
    return any(tree.is_at(origin) or (first and feedback.is_held(first, tree.place) and not tree.top) for tree in trees)


def _unclosed(ledger: Ledger, candidates: list[Feedback]) -> list[Feedback]:
    return [feedback for feedback in candidates if ledger.here(feedback).state is not State.CLOSED]


def _likeliest(ledger: Ledger, candidates: list[Feedback]) -> list[Feedback]:
    """An agent means what is for its own tree. Nobody means a mere branch's, if a work tree has that ID too."""
    if current_role() is Role.AGENT:
        candidates = [feedback for feedback in candidates if ledger.here(feedback).is_for_tree] or candidates
    near = {LEDGER, HOME, *(tree.place for tree in ledger.places.work_trees)}

    def is_near(feedback: Feedback) -> bool:
        first = feedback.first_event
        return not near.isdisjoint(feedback.copies) or (first is not None and feedback.is_held(first, *near))

    return list(filter(is_near, candidates)) or candidates


def _fetch_finished(ledger: Ledger, reference: _Reference) -> None:
    wanted = {key: summary.id for key, summary in ledger.summaries().items() if reference.names(summary.id)}
    places = ledger.places.all
    if reference.tree:
        named = {tree.place for tree in _trees_called(ledger, reference.tree)}
        places = [place for place in places if place.id in named]
    archived = next(filter(None, (_link_in(place, reference) for place in places)), None)
    if archived:
        wanted[archived.key] = archived.id
    ledger.fetch(wanted)


def _link_in(place: Place, reference: _Reference) -> Link | None:
    if place.links is None:
        return None
    if reference.number is None:
        return place.links.by_issue_id(reference.issue)
    return place.links.by_feedback_number(reference.number)


def _unknown(ledger: Ledger, reference: _Reference) -> InvalidInputError:
    place = reference.tree or "this clone"
    message = f"there is no {reference.key} in {place}"
    if reference.number is not None:
        message = f"there is no {feedback_id(reference.number)} in {place}"
    elif reference.issue:
        message = f"no feedback in {place} has the issue {reference.issue}"
    _ = ledger.places.own.channel.links.current  # If this tree's files cannot be read, that is the cause.
    hint = "`feedback-hooks status` lists the entries, and `inbox` the questions. `--remote` takes in fetched branches."
    return InvalidInputError(error("unknown-id", message, hint), *errors_in(ledger.problems))
