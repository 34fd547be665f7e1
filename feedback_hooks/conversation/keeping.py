"""Giving the local store a copy of an entry."""

from feedback_hooks.channel.fields import FIELDS
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.kept import KeptEntry, keep_entry, kept_entries
from feedback_hooks.channel.lines import processed_marker
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.new_entry import NewEntry, entry_lines
from feedback_hooks.channel.threads.event import format_time
from feedback_hooks.channel.threads.writing import head_commit
from feedback_hooks.overview.item import Item
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import shell_session
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.store import tree_id
from feedback_hooks.repo.trees import this_tree


def keep_new_entry(project: Project, channel: Channel, key: str) -> None:
    link = channel.link(key)
    assert link.entry is not None
    lines = channel.feedback.file.bare_lines[link.entry.start : link.entry.end]
    keep_entry(project, _written_now(project, link, lines))


def keep_opened_entry(project: Project, item: Item, link: Link, impact: str | None) -> None:
    """What a person reopens or amends is their word in this clone, so it travels like what they say."""
    values = {key: link.value(key) for key in FIELDS if link.value(key) and key not in ("deliver_to", "written_by")}
    values |= {"title": link.title, "impact": impact or item.impact.value}
    lines = entry_lines(link.id, NewEntry(values, item.key, link.by_agent, link.deliver_to))
    if link.issue_id:
        lines[0] = f"{lines[0].replace('[ ]', '[x]', 1)} {processed_marker(link.issue_id)}"
    entry = _written_now(project, link._replace(key=item.key), lines)
    entry = entry._replace(is_uncommitted=False, tree=item.tree, time="")
    earlier = kept_entries(project).get(item.key)
    if earlier:
        entry = earlier._replace(id=entry.id, issue_id=entry.issue_id, text=entry.text)
    keep_entry(project, entry)


def _written_now(project: Project, link: Link, lines: list[str]) -> KeptEntry:
    return KeptEntry(
        key=link.key,
        id=link.id,
        issue_id=link.issue_id,
        text="".join(f"{line}\n" for line in lines),
        tree_id=tree_id(project),
        tree=this_tree(project).name,
        head=head_commit(project) or "",
        time=format_time(inputs.now()),
        session=shell_session(),
    )
