"""`say`: one remark becomes one event in the ledger. `share` puts threads into git."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from feedback_hooks.actions.excerpts import quote
from feedback_hooks.actions.speaking import (
    addresses,
    can_share,
    checked_command,
    has_remote,
    load_for_speaking,
    new_event,
    record,
    stage_events,
    write_into_tree,
)
from feedback_hooks.channel.fields import Impact, checked_impact, checked_type
from feedback_hooks.channel.identifiers import feedback_id, new_key, with_plain_newlines
from feedback_hooks.channel.new_entry import remark_values
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, warning
from feedback_hooks.ledger.events import Event, Kind, format_time, shared_file, threads_folder
from feedback_hooks.ledger.feedback import LEDGER, Feedback
from feedback_hooks.ledger.load import Ledger
from feedback_hooks.ledger.lookup import find_each
from feedback_hooks.ledger.places import Places, Scope, has_feedback, project_with_feedback
from feedback_hooks.ledger.store import SAID
from feedback_hooks.repo.roles import is_from_prompt, refuse_in_prompt, require_person
from feedback_hooks.repo.root import Project, StrPath, as_list, open_project
from feedback_hooks.repo.trees import Address, project_in
from feedback_hooks.repo.writing import safe_target
from feedback_hooks.reports.presence import AgentStatus, presence_in
from feedback_hooks.reports.rows import ThreadEvent, thread_event

Ids = str | int | Iterable[str | int]


class SayResult(NamedTuple):
    """`reaches` and `not_reached` name trees. `last_seen` says when an agent's hook last ran in each work tree.

    `issue` is always None, since a said entry has none. `commit` is the command that commits a shared entry.
    `only_this_clone` says that it matters beyond this clone, which has a remote, and yet is not shared.
    `agents` says how each work tree that it is for will get it.
    """

    id: str
    issue: str | None
    title: str
    impact: str
    reaches: list[str]
    not_reached: list[str]
    by_agent: bool
    commit: str | None
    last_seen: Mapping[str, str] = MappingProxyType({})
    diagnostics: Sequence[Diagnostic] = ()
    key: str = ""
    shared: bool = False
    only_this_clone: bool = False
    to: Sequence[str] = ()
    agents: Sequence[AgentStatus] = ()


class ShareResult(NamedTuple):
    """`events` are those that `files` now make public. `commit` is the command that commits them."""

    ids: list[str]
    events: list[ThreadEvent]
    files: list[str]
    commit: str | None
    diagnostics: Sequence[Diagnostic] = ()


def say(
    text: str,
    *,
    impact: str | None = None,
    type: str | None = None,
    expected: str | None = None,
    action: str | None = None,
    at: str | Iterable[str] = (),
    to: str | Iterable[str] = (),
    check: str | None = None,
    share: bool = False,
    root: StrPath | None = None,
) -> SayResult:
    """Say something to agents. `at` is FILE:LINE[-LINE]. `to` names the only trees that get it, or is "all".

    `check` is a shell command that must pass before the entry can be resolved.
    """
    text = with_plain_newlines(text).strip()
    if not text:
        raise InvalidInputError(
            error("empty-text", "there is nothing to say", 'Give the text: feedback-hooks say "..."')
        )
    values = remark_values(text, impact, type)
    fields = {
        "impact": checked_impact(values["impact"]),
        "type": checked_type(values["type"]),
        "expected": (expected or "").strip(),
        "action": (action or "").strip(),
        "check": checked_command(check) or None,
    }
    project = project_with_feedback(root)
    is_shared, problems = wants_sharing(project, share)
    if project.repository is None and not has_feedback(project):
        message = f"{project.root} is not in git, so only an agent that works in this folder gets this"
        problems.append(warning("not-a-repository", message, "If you are in the wrong folder, say it again there."))
    ledger = load_for_speaking(project)
    places = ledger.places
    audience = addresses(places, as_list(to))
    quotes = tuple(quote(places, _project_to_quote(places, audience), place) for place in as_list(at))
    event = new_event(places, new_key(), Kind.SAY, "", values["title"], text, at=quotes, to=audience or None, **fields)
    (event,), commit = begin_threads(ledger, [event], is_shared)
    return result_of_saying(ledger, event, commit, problems)


def wants_sharing(project: Project, is_asked_for: bool) -> tuple[bool, list[Diagnostic]]:
    """Whether a new thread goes into git. The setting gives way where it cannot, but the flag does not."""
    if is_asked_for:
        refuse_in_prompt("--share")
    if is_from_prompt():
        return False, []
    if not (is_asked_for or project.settings.share) or can_share(project):
        return is_asked_for or project.settings.share, []
    refusal = _cannot_share(project)
    if is_asked_for:
        raise InvalidInputError(refusal)
    return False, [refusal.as_warning()]


def _cannot_share(project: Project) -> Diagnostic:
    if project.repository is None:
        return error("not-a-repository", f"{project.root} is not in git, so nothing is shared", "Run `git init` first.")
    message = f"git ignores {project.settings.channel_dir}/threads, so nothing is shared"
    return error("untracked-channel", message, "Take that folder out of .gitignore.")


def begin_threads(ledger: Ledger, events: Sequence[Event], is_shared: bool) -> tuple[list[Event], str | None]:
    """Number said entries, record them and perhaps share them. It returns them, and the commit to make."""
    places = ledger.places
    if is_shared:  # A refusal must come before anything has been said.
        safe_target(places.project, threads_folder(places.project.settings.channel_dir))
    earlier = _left_by_a_killed_run(ledger, events[0])
    if earlier and is_shared and len(events) == 1:
        numbered = [earlier]
    else:
        number = ledger.highest_number()
        is_at_home = places.here.branch == places.default_branch.name and bool(places.here.branch)
        numbered = []
        for event in events:
            number = places.store.take_number(number + 1)
            numbered.append(
                event._replace(entry_id=feedback_id(number), on_default_branch=is_at_home, was_shared=is_shared)
            )
        record(places, SAID, numbered)
    if not is_shared:
        return numbered, None
    paths = write_into_tree(places.project, numbered)
    return numbered, stage_events(places.project, paths, "Share", [event.entry_id for event in numbered])


def _left_by_a_killed_run(ledger: Ledger, event: Event) -> Event | None:
    """The same words, if they reached the ledger just now, but never the tree that they were to be shared in."""
    said = [feedback for feedback in ledger.feedback if feedback.first_event and not feedback.is_question]
    last = max(said, key=lambda feedback: feedback.events[0].time, default=None)
    if last is None or len(last.events) > 1 or last.is_shared or not last.events[0].was_shared:
        return None
    fields = ("text", "role", "tree_id", "impact", "type", "expected", "action", "at", "to", "rule", "check")
    if all(getattr(last.events[0], name) == getattr(event, name) for name in fields):
        return last.events[0]
    return None


def _project_to_quote(places: Places, audience: Sequence[Address]) -> Project:
    """A remark for one tree is about that tree's copy of the file."""
    tree = None
    if len(audience) == 1:
        tree = places.work_tree_at(audience[0])
    return project_in(places.project, tree or places.here)


def result_of_saying(ledger: Ledger, event: Event, commit: str | None, problems: list[Diagnostic]) -> SayResult:
    places = ledger.places
    feedback = Feedback((event.key,), (event,), {event.name: frozenset([LEDGER])})
    trees = ledger.overall(feedback).reaches
    reached = [tree.name for tree in trees]
    matters_to_all = (event.impact is Impact.BLOCKER or event.rule is not None) and event.is_persons
    agents = presence_in(places, trees)
    return SayResult(
        id=event.entry_id,
        issue=None,
        title=event.title,
        impact=str(event.impact),
        reaches=reached,
        not_reached=[tree.name for tree in places.work_trees if tree.name not in reached],
        by_agent=not event.is_persons,
        commit=commit,
        last_seen=last_seen(places),
        diagnostics=problems,
        key=event.key,
        agents=agents,
        to=[address.name for address in event.to or ()],
        shared=event.was_shared,
        only_this_clone=matters_to_all and not event.was_shared and has_remote(places.project),
    )


def last_seen(places: Places) -> dict[str, str]:
    """When an agent's hook last ran in each work tree that has had one."""
    runs = {tree.name: places.receipts.hook_runs_in(tree) for tree in places.work_trees}
    return {name: format_time(max(times.values())) for name, times in runs.items() if times}


def share(id: Ids, *, root: StrPath | None = None) -> ShareResult:
    """Write threads under this tree's `.vibe/threads/`, and stage them. Their evidence stays in the ledger."""
    project = open_project(root)
    wants_sharing(project, is_asked_for=True)
    ledger = load_for_speaking(project, Scope.LOCAL_BRANCHES)
    threads = find_each(ledger, as_list(id))
    events = [event for feedback in threads for event in feedback.events]
    if any(event.is_persons and not ledger.by_key[event.key].is_shared for event in events):
        require_person("share")  # Whether their words become public is theirs to say.
    ids = [ledger.here(feedback).id for feedback in threads]
    written = write_into_tree(project, events)
    paths = [shared_file(project.settings.channel_dir, event).path for event in events]
    public = [
        thread_event(ledger, event.shared_copy()) for event, path in zip(events, paths, strict=True) if path in written
    ]
    commit = stage_events(project, paths, "Share", ids)
    return ShareResult(ids, public, written, commit, [problem.as_warning() for problem in ledger.problems])
