"""Who has answered an entry, and who is still waited for, across the trees of a clone."""

from feedback_hooks.channel.fields import Impact, IssueStatus, Owner
from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.channel.threads.rules import State, current_events, opening_events
from feedback_hooks.overview.assessment import EVERY_TREE
from feedback_hooks.overview.coach_entries import is_coachs_turn
from feedback_hooks.overview.survey import Survey, Topic
from feedback_hooks.repo.trees import Tree

PERSON = "person"


def latest_answers(topic: Topic) -> list[Event]:
    """Each tree's last `reply` or `resolve` by an agent that had seen every `reopen` and `amend`."""
    answers = current_events(topic.events, (Kind.REPLY, Kind.RESOLVE))
    return list({event.tree: event for event in answers if not event.is_persons}.values())


def resolutions_to_accept(topic: Topic) -> list[Event]:
    """The agents' resolutions, unless a person has closed or resolved the entry."""
    resolves = current_events(topic.events, (Kind.RESOLVE,))
    if topic.item.state is State.CLOSED or any(event.is_persons for event in resolves):
        return []
    return list({event.tree: event for event in resolves}.values())


def trees_reached(survey: Survey, topic: Topic, is_kept: bool = False) -> list[Tree]:
    """The work trees in which it is in force. `is_kept` says that the store has just been given it."""
    holders = {holding.version for holding in topic.holdings}
    if topic.is_here:
        holders.add(survey.viewpoint.own)
    is_kept = is_kept or topic.item.key in survey.viewpoint.kept
    may_travel = not topic.item.by_agent and (is_kept or topic.item.is_at_home)
    return [
        tree
        for tree, version in survey.trees.items()
        if version in holders or (may_travel and reaches(tree, topic.item.impact, topic.item.speaker.deliver_to))
    ]


def reaches(tree: Tree, impact: str, deliver_to: tuple[str, ...]) -> bool:
    """Whether a person's entry travels to a tree that does not hold it."""
    return impact == Impact.BLOCKER or not {EVERY_TREE, *tree.names}.isdisjoint(deliver_to)


def waiting_for(survey: Survey, topic: Topic) -> list[str]:
    """The names of the trees that have not answered, and PERSON if the next move is a person's."""
    item = topic.item
    resolutions = resolutions_to_accept(topic)
    has_resolution = bool(resolutions)
    is_for_a_person = item.is_open and (item.owner is Owner.HUMAN or item.lost)
    waiting = []
    # One resolution ends an ordinary entry. Every tree must answer a BLOCKER, or one that was addressed to it.
    each_must_answer = item.impact is Impact.BLOCKER or bool(item.speaker.deliver_to)
    # Until it is merged, an agent's resolution answers only for its own tree.
    is_open_somewhere = item.is_open or (
        has_resolution and not any(event.name in topic.merged for event in resolutions)
    )
    if is_open_somewhere and not is_for_a_person and (each_must_answer or not has_resolution):
        answered = {event.tree for event in latest_answers(topic)}
        if item.answer:
            answered.add(survey.viewpoint.own.name)
        waiting = [tree.name for tree in trees_reached(survey, topic) if tree.name not in answered]
    if is_for_a_person or (has_resolution and not is_coachs_turn(item.link)):
        waiting.append(PERSON)
    return waiting


def settled_by_hand_in(topic: Topic) -> str | None:
    """A place where a person's entry, not archived yet, is settled with no event to show for it. Home comes first."""
    if topic.item.by_agent or topic.item.deciding_event or opening_events(topic.events) or not topic.item.link.entry:
        return None
    trees = trees_with_status(topic, IssueStatus.RESOLVED)
    if topic.home in trees:
        return topic.home
    return next(iter(trees), None)


def trees_with_status(topic: Topic, status: IssueStatus) -> list[str]:
    """What a commit says is left out where a work tree has moved on from it."""
    on_disk = {version.name for version, _ in topic.holdings if not version.revision}
    holdings = [
        holding for holding in topic.holdings if not (holding.version.revision and holding.version.name in on_disk)
    ]
    return [version.name for version, link in holdings if link.issue and link.issue.status is status]
