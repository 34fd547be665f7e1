"""The policy of `agent-hook` with no `--client`, whose config has only three of Claude Code's events."""

from feedback_hooks.agents.brief import Occasion
from feedback_hooks.agents.clients.vocabulary import Action, Moment
from feedback_hooks.agents.entry_messages import is_taken_up
from feedback_hooks.agents.policy import Decision, Hook, give, give_whole_brief
from feedback_hooks.agents.session import Session
from feedback_hooks.channel.fields import Owner
from feedback_hooks.overview.item import Item

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")


def decide(hook: Hook, session: Session) -> Decision:
    """Each prompt gets the whole brief. A turn's first stop is blocked for what is untriaged, and any for news."""
    situation = hook.situation
    session = situation.without_past_states(session)
    if hook.call.moment is not Moment.STOP:
        return give_whole_brief(hook, session)
    messages = []
    if not hook.call.is_continuing:
        messages = situation.untriaged()
    # No hook ran between the tool calls, so the agent may have met an entry in STATE.md, and taken it up.
    passed = {item.key for item in situation.items if _needs_no_telling(item)}
    news = situation.news(session.having(messages).given, hook.call.session)
    messages += [message for message in news if message.blocks_stop and message.key not in passed]
    return give(hook, session, messages, Occasion.STOP, Action.BLOCK_STOP)


def _needs_no_telling(item: Item) -> bool:
    return (is_taken_up(item) or item.owner == Owner.HUMAN) and not item.persons_events
