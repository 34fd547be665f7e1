"""What an agent gets at each moment, given what its session has had. It is the same for every client."""

from typing import NamedTuple

from feedback_hooks.agents.brief import INSTRUCTION, TOLD, Limit, Message, Opening, compose
from feedback_hooks.agents.clients.vocabulary import Action, Client, HookCall, Moment, Payload, Reply
from feedback_hooks.agents.session import Denial, Session
from feedback_hooks.agents.situation import Situation
from feedback_hooks.formats.wording import listed
from feedback_hooks.repo import inputs

# A denial cannot loop: past these, a call passes even if the client never says that the batch is over.
LONGEST_BATCH_SECONDS = 120
LARGEST_BATCH = 30


class Hook(NamedTuple):
    """One run of the hook, and the situation that it finds."""

    client: Client
    payload: Payload
    call: HookCall
    situation: Situation
    limit: Limit
    # Why the call may not run, if it would break a rule.
    refusal: str = ""


class Decision(NamedTuple):
    """`reply` may be sent only once `session` has been recorded."""

    session: Session
    reply: Reply | None = None
    shown: tuple[Message, ...] = ()


def decide(hook: Hook, session: Session) -> Decision:
    call = hook.call
    session = session._replace(given=hook.situation.caught_up(session.given)).without_past_holds()
    if call.moment is Moment.COMPACTION or (call.moment is Moment.START and not call.is_heard):
        return Decision(session._replace(lacks_brief=True))
    if call.moment is Moment.BEFORE_TOOL:
        decision = _before_tool(hook, session)
        if call.runs_subagent and decision.reply is None:
            return Decision(decision.session.entering_subagent())
        return decision
    if call.moment is Moment.AFTER_TOOL:
        if call.runs_subagent:
            session = session.leaving_subagent()
        if hook.client.call_time is None:  # This event is how it reports the end of a batch.
            session = session._replace(denial=None)
        return _add_text(hook, session)
    # No tool call is under way at the other moments.
    session = (session.parent or session)._replace(denial=None)
    if call.moment is Moment.STOP:
        return _at_stop(hook, session)
    return _add_text(hook, session)


def decide_without_record(hook: Hook) -> Decision:
    """With no record, the brief is repeated, only a rule denies a call, and only a turn's first stop is blocked."""
    call = hook.call
    if hook.refusal:
        return Decision(Session(), Reply(Action.DENY_CALL, hook.refusal))
    if call.moment in (Moment.START, Moment.PROMPT):
        return give_whole_brief(hook, Session())
    if call.moment is Moment.STOP and not call.is_continuing and may_be_held(call):
        return give(hook, Session(), hook.situation.untriaged(), Opening.STOP, Action.BLOCK_STOP)
    return Decision(Session())


def _add_text(hook: Hook, session: Session) -> Decision:
    is_opening = hook.call.moment in (Moment.START, Moment.PROMPT) and not session.was_briefed
    if is_opening and hook.client.starts_beside_first_prompt and hook.call.subagent is None:
        return _share_opening_brief(hook, session)
    if _needs_whole_brief(hook.call, session):
        return give_whole_brief(hook, session)
    news = hook.situation.news(session.given, hook.call.session)
    return give(hook, session, news, Opening.NEWS, Action.ADD_TEXT)


def _share_opening_brief(hook: Hook, session: Session) -> Decision:
    """Either hook may come first. The prompt's gives what is new, and the start's gives the rest of the brief."""
    briefed = _being_briefed(hook, session)
    if hook.call.moment is Moment.PROMPT:
        session = session._replace(given=briefed.given)
        news = hook.situation.news(session.given, hook.call.session)
        return give(hook, session, news, Opening.NEWS, Action.ADD_TEXT)
    rest = [message for message in hook.situation.whole_brief(briefed.given) if not session.has_had(message)]
    return give(hook, briefed, rest, Opening.BRIEF, Action.ADD_TEXT)


def give_whole_brief(hook: Hook, session: Session) -> Decision:
    if not hook.call.is_heard:
        return Decision(session)
    if session.was_briefed:  # Its context has been compacted, and may have lost how to answer.
        session = session._replace(given={**session.given, INSTRUCTION: ""})
    session = _being_briefed(hook, session)
    return give(hook, session, hook.situation.whole_brief(session.given), Opening.BRIEF, Action.ADD_TEXT)


def _being_briefed(hook: Hook, session: Session) -> Session:
    session = session._replace(lacks_brief=False)
    if session.was_briefed:
        return session
    return session._replace(was_briefed=True, given={**hook.situation.given_at_first(), **session.given})


def _needs_whole_brief(call: HookCall, session: Session) -> bool:
    is_subagent = call.subagent is not None or session.parent is not None
    return call.moment is Moment.START or session.lacks_brief or (is_subagent and not session.was_briefed)


def _before_tool(hook: Hook, session: Session) -> Decision:
    news = hook.situation.news(session.given, hook.call.session)
    if any(message.new_blocker for message in news):
        return _deny(hook, session)
    if session.denial and _is_in_batch(hook, session.denial):
        return _deny_sibling(session, session.denial)
    session = session._replace(denial=None)
    if hook.refusal:
        return Decision(session, Reply(Action.DENY_CALL, hook.refusal))
    if hook.client.adds_text_before_tool and _needs_whole_brief(hook.call, session):
        return give_whole_brief(hook, session)
    return Decision(session)


def _deny(hook: Hook, session: Session) -> Decision:
    """The denial has all that is new, since most clients run no hook after a call that was denied."""
    rest = []
    if _needs_whole_brief(hook.call, session):
        session = _being_briefed(hook, session)
        rest = hook.situation.whole_brief(session.given)
    news = hook.situation.news(session.given, hook.call.session)
    subjects_of_news = {subject for message in news for subject in message.gives}
    messages = sorted(news, key=lambda message: not message.new_blocker)
    messages += [message for message in rest if subjects_of_news.isdisjoint(message.gives)]
    decision = give(hook, session, messages, Opening.DENIAL, Action.DENY_CALL)
    blockers = tuple(message.new_blocker for message in decision.shown if message.new_blocker)
    return decision._replace(session=decision.session._replace(denial=Denial(inputs.now(), blockers)))


def _is_in_batch(hook: Hook, denial: Denial) -> bool:
    """Whether the model asked for this call before it could have read the denial."""
    if denial.siblings >= LARGEST_BATCH or abs(inputs.now() - denial.time) > LONGEST_BATCH_SECONDS:
        return False
    if hook.client.call_time is None:
        return True
    call_time = hook.client.call_time(hook.payload) or inputs.started_at()
    return call_time < denial.time


def _deny_sibling(session: Session, denial: Denial) -> Decision:
    blockers = listed(denial.blockers[:5], "and")
    text = (
        f"This call was not run: you asked for it before you had read BLOCKER {blockers},"
        " which another call's result has. Repeat the call only if it still fits."
    )
    counted = denial._replace(siblings=denial.siblings + 1)
    return Decision(session._replace(denial=counted), Reply(Action.DENY_CALL, text))


def _at_stop(hook: Hook, session: Session) -> Decision:
    messages = [message for message in hook.situation.news(session.given, hook.call.session) if message.blocks_stop]
    if may_be_held(hook.call):
        messages += hook.situation.reminders(passed=[*session.held, *(message.holds for message in messages)])
    decision = give(hook, session, messages, Opening.STOP, Action.BLOCK_STOP)
    if not may_be_held(hook.call):
        return decision
    return decision._replace(session=decision.session.held_for(decision.shown))


def may_be_held(call: HookCall) -> bool:
    """An agent that is planning cannot run the commands, and a subagent's parent answers for it."""
    return not call.is_planning and call.subagent is None


def give(hook: Hook, session: Session, messages: list[Message], occasion: Opening, action: Action) -> Decision:
    if not hook.call.is_heard:
        return Decision(session)
    if hook.client.alters_angle_brackets:
        messages = list(map(_with_pointer_to_source, messages))
    instructs = session.given.get(INSTRUCTION) != TOLD and any(message.key for message in messages)
    brief = compose(messages, occasion, hook.situation.command, hook.limit, instructs)
    if not brief.text:
        return Decision(session)
    session = session.having(brief.shown)
    if instructs:
        session = session._replace(given={**session.given, INSTRUCTION: TOLD})
    if occasion is Opening.BRIEF:
        session = session.forgetting(brief.left_out)
    return Decision(session.pruned({INSTRUCTION, *hook.situation.subjects()}), Reply(action, brief.text), brief.shown)


def _with_pointer_to_source(message: Message) -> Message:
    if not any("<" in line or ">" in line for line in message.lines):
        return message
    pointer = f"  - Your client escapes angle brackets. {message.source} has this as it was written."
    return message._replace(lines=[*message.lines, pointer])
