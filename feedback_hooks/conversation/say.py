"""`say`: one remark becomes a whole entry and its issue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from feedback_hooks.channel.files import channel_paths
from feedback_hooks.channel.identifiers import new_key
from feedback_hooks.channel.new_entry import NewEntry
from feedback_hooks.conversation.adding import add_and_inject
from feedback_hooks.conversation.quotation import quotation
from feedback_hooks.conversation.staging import stage_new_files
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error
from feedback_hooks.formats.textfile import EVENT_BYTES, MIB
from feedback_hooks.overview.assessment import EVERY_TREE
from feedback_hooks.overview.progress import reaches
from feedback_hooks.repo.commits import subject_for
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.trees import all_trees, this_tree, tree_named


@dataclass(frozen=True)
class SayResult:
    """`reaches` and `not_reached` name work trees. `last_seen` says when an agent's hook last ran in each.

    `issue` is None if the entry could not be injected, and `diagnostics` then say why. `commit` is the command that
    commits it, or None where there is nothing to commit.
    """

    id: str
    issue: str | None
    title: str
    impact: str
    reaches: list[str]
    not_reached: list[str]
    by_agent: bool
    commit: str | None
    last_seen: dict[str, str] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)


def say(project: Project, values: Mapping[str, str], at: Sequence[str] = (), to: Sequence[str] = ()) -> SayResult:
    _check_text(values["description"])
    deliver_to = tuple(dict.fromkeys(_stored_name(project, name) for name in to))
    description = "\n\n".join([values["description"], *(quotation(project, place) for place in at)])
    by_agent = current_role() is Role.AGENT
    entry = NewEntry({**values, "description": description}, new_key(), by_agent, deliver_to, description_last=True)
    link, problems = add_and_inject(project, entry)

    here = this_tree(project)
    reached, not_reached = [here.name], []
    for tree in all_trees(project):
        if tree.top == here.top:
            continue
        if not by_agent and reaches(tree, link.impact, deliver_to):
            reached.append(tree.name)
        else:
            not_reached.append(tree.name)
    return SayResult(
        id=link.id,
        issue=link.issue_id or None,
        title=link.title,
        impact=link.impact.value,
        reaches=reached,
        not_reached=not_reached,
        by_agent=by_agent,
        commit=stage_new_files(project, channel_paths(project)[:2], subject_for(project, "Add", link.id)),
        diagnostics=[problem.as_warning() for problem in problems],
    )


def _check_text(text: str) -> None:
    if not text:
        raise InvalidInputError(
            error("empty-text", "there is nothing to say", 'Give the text: feedback-hooks say "..."')
        )
    if len(text.encode(errors="replace")) > EVENT_BYTES:
        message = f"the text is longer than the limit of {EVENT_BYTES // MIB} MiB"
        raise InvalidInputError(error("too-large", message, "Put it in a file, and name that file instead."))


def _stored_name(project: Project, name: str) -> str:
    """Commas separate the names in `Deliver to`, so a branch that has one goes by its folder."""
    if name == EVERY_TREE:
        return name
    tree = tree_named(project, name)
    if "," in name:
        return tree.top.name
    return name
