"""What an agent is told when it commits, under any client or none."""

from feedback_hooks.agents.shell_command import shell_command
from feedback_hooks.channel.fields import Impact
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.kept import keep_waiting_copies
from feedback_hooks.formats.wording import one_line, printable, shorten
from feedback_hooks.overview.items import items_in_force
from feedback_hooks.overview.upkeep import keep_entries_that_head_removed
from feedback_hooks.overview.viewpoint import viewpoint_of_channel
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source


def unanswered_blocker_lines(project: Project) -> list[str]:
    channel = Channel(Source(project))
    keep_waiting_copies(project)
    keep_entries_that_head_removed(channel)
    items = items_in_force(viewpoint_of_channel(channel))
    blockers = [item for item in items if item.impact == Impact.BLOCKER and item.needs_answer]
    if not blockers:
        return []
    command = shell_command()
    return [
        f"BLOCKER {item.ref} has no answer from this tree: {printable(shorten(one_line(item.title), 200))}"
        f' (run `{command} show {item.ref}`, then `{command} reply {item.ref} "your answer"`)'
        for item in blockers
    ]
