"""Finding the entry or question that someone means by an ID."""

import re
from typing import NamedTuple

from feedback_hooks.channel.identifiers import KEY_PATTERN, feedback_id, feedback_number
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.questions import Question
from feedback_hooks.channel.threads.event import QUESTION_PREFIX
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error
from feedback_hooks.formats.wording import listed, one_line, quoted, shorten
from feedback_hooks.overview.items import travels_here
from feedback_hooks.overview.survey import Survey, Topic
from feedback_hooks.overview.versions import UNREADABLE, Version
from feedback_hooks.overview.viewpoint import Holding
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.trees import tree_named

_ENTRY = re.compile(r"(?i)(?:feedback[-_ ]?|#)?([0-9]{1,18})")
_ISSUE = re.compile(r"(?i)issue[-_ ]?([0-9]{1,18})")
_QUESTION = re.compile(r"(?i)q-([0-9a-f]{1,32})")


class Reference(NamedTuple):
    """An ID as it was typed. `tree` is empty unless it began with `TREE:`."""

    typed: str
    tree: str
    number: int | None = None
    issue_number: int | None = None
    key: str = ""

    def names(self, link: Link) -> bool:
        if self.key == link.key:
            return True
        if self.number is not None:
            return bool(link.id) and feedback_number(link.id) == self.number
        issue = _ISSUE.fullmatch(link.issue_id)
        return issue is not None and int(issue[1]) == self.issue_number


def find(survey: Survey, typed: str) -> Topic | Question:
    tree, _, name = typed.strip().rpartition(":")
    question_id = _QUESTION.fullmatch(name)
    if question_id:
        return _find_question(survey, QUESTION_PREFIX + question_id[1].lower())
    reference = _read_reference(typed.strip(), tree, name)
    if tree:
        candidates = _in_named_tree(survey, reference)
    else:
        candidates = _anywhere(survey, reference)
    if not candidates:
        raise InvalidInputError(_unknown(survey, reference))
    if len(candidates) > 1:
        raise InvalidInputError(_ambiguous(reference, candidates))
    return candidates[0]


def reference_to(topic: Topic, topics: list[Topic]) -> str:
    """The shortest ID that names `topic` and none of the other `topics`."""
    namesakes = [other for other in topics if other.item.id == topic.item.id and other.item.key != topic.item.key]
    if not topic.item.id or any(other.item.tree == topic.item.tree for other in namesakes):
        return topic.item.key
    number = feedback_number(topic.item.id)
    if namesakes:
        return f"{topic.item.tree}:{number}"
    return str(number)


def _find_question(survey: Survey, key: str) -> Question:
    question = survey.question(key)
    if question is None:
        hint = "`feedback-hooks inbox` lists the open questions."
        raise InvalidInputError(error("unknown-id", f"there is no question {key}", hint))
    return question


def _read_reference(typed: str, tree: str, name: str) -> Reference:
    reference = Reference(typed, tree)
    if re.fullmatch(KEY_PATTERN, name):
        reference = reference._replace(key=name)
    entry, issue = _ENTRY.fullmatch(name), _ISSUE.fullmatch(name)
    if entry:
        return reference._replace(number=int(entry[1]))
    if issue:
        return reference._replace(issue_number=int(issue[1]))
    if not reference.key:
        hint = "Give an ID first: 3, FEEDBACK-003, ISSUE-004, TREE:3, or a question's, such as Q-3f9a."
        raise InvalidInputError(error("unknown-id", f"{quoted(typed)} is not an ID", hint))
    return reference


def _anywhere(survey: Survey, reference: Reference) -> list[Topic]:
    """Work trees come before branches. For an agent, what is in force in its own tree comes first of all."""
    named = [topic for topic in survey.topics if _is_named(topic, reference)]
    if current_role() is Role.AGENT:
        in_force = [topic for topic in named if topic.is_here or _is_in_force_here(survey, topic)]
        if in_force:
            return in_force
    in_trees = [topic for topic in named if not _is_only_on_branches(survey, topic)]
    if not any(topic.is_here for topic in in_trees):
        archived_here = _archived_in(survey, [survey.viewpoint.own], reference)
        keys = {topic.item.key for topic in archived_here}
        in_trees = archived_here + [topic for topic in in_trees if topic.item.key not in keys]
    return in_trees or named or _archived_in(survey, survey.versions, reference)


def _in_named_tree(survey: Survey, reference: Reference) -> list[Topic]:
    versions = [version for tree, version in survey.trees.items() if tree.branch == reference.tree]
    versions = versions or [version for tree, version in survey.trees.items() if reference.tree in tree.names]
    versions = versions or survey.versions_named(reference.tree)
    held_there = [
        topic
        for topic in survey.topics
        if any(holding.version in versions and reference.names(holding.link) for holding in topic.holdings)
    ]
    # The local store remembers the name of the tree that an entry was written in, even once that has gone.
    written_there = [
        topic for topic in survey.topics if topic.item.tree == reference.tree and reference.names(topic.item.link)
    ]
    candidates = held_there or written_there or _archived_in(survey, versions, reference)
    if not candidates and not versions:
        tree_named(survey.project, reference.tree)  # It raises the error that lists the trees.
    return candidates


def _is_named(topic: Topic, reference: Reference) -> bool:
    if reference.key in topic.item.keys:
        return True
    return reference.names(topic.item.link) or reference.names(topic.item.speaker)


def _is_in_force_here(survey: Survey, topic: Topic) -> bool:
    return (topic.item.is_at_home or topic.item.key in survey.viewpoint.kept) and travels_here(topic.item)


def _is_only_on_branches(survey: Survey, topic: Topic) -> bool:
    if topic.item.is_at_home or topic.item.key in survey.viewpoint.kept or not topic.holdings:
        return False
    return all(holding.version.revision for holding in topic.holdings)


def _archived_in(survey: Survey, versions: list[Version], reference: Reference) -> list[Topic]:
    """The entry in the first of `versions` that has it."""
    for version in versions:
        link = _link_in(version, reference)
        if link:
            current = [topic for topic in survey.topics if link.key in topic.item.keys]
            return current or survey.archived_topics([Holding(version, link)])
    return []


def _link_in(version: Version, reference: Reference) -> Link | None:
    try:
        links = version.channel.links
        if reference.number is not None:
            return links.by_feedback_number(reference.number)
        if reference.issue_number is not None:
            return links.by_issue_id(f"ISSUE-{reference.issue_number:03d}")
        return links.by_key(reference.key)
    except UNREADABLE:
        return None


def _unknown(survey: Survey, reference: Reference) -> Diagnostic:
    name = reference.typed
    if reference.number is not None:
        name = feedback_id(reference.number)
    place = "any work tree or branch"
    if reference.tree:
        place = reference.tree
    message = f"there is no {name} in {place}"
    if reference.issue_number is not None:
        message = f"no feedback in {place} has the issue {name.rpartition(':')[2].upper()}"
    _ = survey.viewpoint.own.channel.links.current  # If this tree's files cannot be read, that is the cause.
    hint = "`feedback-hooks status` lists the entries. `show --remote` looks on fetched branches too."
    return error("unknown-id", message, hint)


def _ambiguous(reference: Reference, candidates: list[Topic]) -> Diagnostic:
    choices = [
        f"{reference_to(topic, candidates)} ({shorten(one_line(topic.item.title), 50)})" for topic in candidates[:5]
    ]
    message = f"the ID {reference.typed} names {len(candidates)} different entries"
    return error("ambiguous-id", message, f"Say which: {listed(choices)}.")
