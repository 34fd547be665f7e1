"""What an agent is told when it commits, under any client or none."""

from feedback_hooks.agents.shell_command import shell_command
from feedback_hooks.channel.choices import Impact
from feedback_hooks.formats.wording import one_line, printable, shorten
from feedback_hooks.overview.items import in_force
from feedback_hooks.repo.root import Project


def unanswered_blocker_lines(project: Project) -> list[str]:
    blockers = [item for item in in_force(project).items if item.impact == Impact.BLOCKER and item.needs_answer]
    if not blockers:
        return []
    command = shell_command()
    return [
        f"BLOCKER {item.ref} has no answer from this tree: {printable(shorten(one_line(item.title), 200))}"
        f' (run `{command} show {item.ref}`, then `{command} reply {item.ref} "your answer"`)'
        for item in blockers
    ]
