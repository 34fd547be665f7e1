"""How ages, deliveries, and those who are waited for are put into words."""

from collections.abc import Sequence

from feedback_hooks.channel.identifiers import feedback_number
from feedback_hooks.formats.wording import counted, listed
from feedback_hooks.ledger.calls import IDLE
from feedback_hooks.ledger.events import parse_time
from feedback_hooks.repo import inputs
from feedback_hooks.reports.presence import NO_CLIENT, NOT_STARTED, WITHOUT_HOOKS, AgentStatus
from feedback_hooks.reports.rows import PERSON

_WHEN_IT_ARRIVES = {
    IDLE: "In {}, the agent is idle, and gets it at its next prompt.",
    NOT_STARTED: "In {}, no agent has started yet. One gets it when it does.",
    WITHOUT_HOOKS: "In {}, no hook has run yet. The agent gets it when it runs `brief`.",
}
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))


def age(time: str | None) -> str:
    """Such as "3 minutes ago". `time` is as an event has it."""
    elapsed = _elapsed(time)
    if elapsed is None:
        return "at an unknown time"
    number, unit = elapsed
    if number == 0:
        return "just now"
    return f"{counted(number, unit)} ago"


def short_age(time: str | None) -> str:
    """Such as "3m", for a table; empty if the time is not known."""
    elapsed = _elapsed(time)
    if elapsed is None:
        return ""
    number, unit = elapsed
    if number == 0:
        return "now"
    return f"{number}{unit[0]}"


def _elapsed(time: str | None) -> tuple[int, str] | None:
    """In the largest unit that fits. A time in the future, from another machine's clock, counts as now."""
    moment = parse_time(time or "")
    if moment is None:
        return None
    seconds = inputs.now() - moment.timestamp()
    for unit, length in _UNITS:
        if seconds >= length:
            return int(seconds // length), unit
    return 0, "minute"


def waited_for(names: Sequence[str]) -> list[str]:
    """The trees, and then the person."""
    return [{PERSON: "a person"}.get(name, name) for name in names]


def delivery_lines(subject: str, reaches: Sequence[str], agents: Sequence[AgentStatus], count: int = 1) -> list[str]:
    """Who will get something, and when. It promises no delivery that no hook will make."""
    unserved = [agent.tree for agent in agents if agent.state == NO_CLIENT]
    branches = [name for name in reaches if all(agent.tree != name for agent in agents)]
    served = [name for name in reaches if name not in unserved + branches]
    lines = [f"{subject} {'is' if count == 1 else 'are'} for {listed(reaches or ['nobody'], 'and')}."]
    if served:
        lines = [f"{subject} will reach {listed(served, 'and')}."]
    if unserved:
        lines.append(
            f"No client is set up in {listed(unserved)}, so no agent there gets it. Run `feedback-hooks setup` there."
        )
    if branches:
        lines.append(
            f"No work tree here has {listed(branches)}. It waits for one. "
            "To reach another clone, run `feedback-hooks share ID` on that branch, commit and push."
        )
    for state, meaning in _WHEN_IT_ARRIVES.items():
        names = [agent.tree for agent in agents if agent.state == state and not agent.can_be_woken]
        if names:
            lines.append(meaning.format(listed(names, "and")))
    return lines


def sharing_lines(entry_id: str, only_this_clone: bool, commit: str | None) -> list[str]:
    if commit:
        return [f"Commit it with: {commit}"]
    if only_this_clone:
        return [f"Only this clone knows it. For teammates and CI: feedback-hooks share {feedback_number(entry_id)}"]
    return []
