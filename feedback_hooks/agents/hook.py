"""One run of `agent-hook`: from a client's event to its reply, which is sent only once it is on record."""

import json
from collections.abc import Callable

from feedback_hooks.agents import clientless
from feedback_hooks.agents.brief import DEFAULT_CHARACTERS, Limit, command_within, size_in_bytes
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.clients.vocabulary import Action, Client, HookCall, Payload, Reply, text_field
from feedback_hooks.agents.policy import Decision, Hook, decide, decide_without_record
from feedback_hooks.agents.presence import record_run
from feedback_hooks.agents.root import project_of, root_around
from feedback_hooks.agents.session import Session, document_name, mark_as_running, read_session, write_session
from feedback_hooks.agents.shell_command import shell_command
from feedback_hooks.agents.situation import read_situation, situation_of_fault
from feedback_hooks.channel.deliveries import record_deliveries
from feedback_hooks.formats.diagnostics import FeedbackHooksError
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project, StrPath
from feedback_hooks.repo.store import local_store

Policy = Callable[[Hook, Session], Decision]


def answer_client(
    client: Client, payload: Payload, event: str | None, root: StrPath | None, max_bytes: int | None
) -> str:
    """What the hook prints: the reply in the client's dialect, or nothing."""
    if client.drops_reply and client.drops_reply(payload):
        return ""
    event = event or text_field(payload, "hook_event_name")
    if event is None or event not in client.moments:
        return ""
    call = client.read_call(payload, event)
    size = min(max_bytes or client.budget, client.budget)
    limit = Limit(size, size_in_bytes, rest_follows=call.session is not None)
    reply = _reply(client, payload, call, root, limit, decide)
    if reply is None:
        return ""
    return json.dumps(client.write_reply(call, reply))


def answer_without_client(payload: Payload, root: StrPath | None, max_chars: int | None) -> str:
    """The hook for Claude Code configs that name no client. It prints the brief as plain text."""
    client = CLIENTS["claude"]
    event = text_field(payload, "hook_event_name")
    if event not in clientless.EVENTS:
        return ""
    call = client.read_call(payload, event)._replace(is_planning=False, subagent=None)
    if client.drops_reply and client.drops_reply(payload):
        call = call._replace(session=None)  # The text may be dropped, so it must not count as given.
    root = root or root_around(call.folder or inputs.current_folder())
    reply = _reply(client, payload, call, root, Limit(max_chars or DEFAULT_CHARACTERS), clientless.decide)
    if reply is None:
        return ""
    if reply.action is Action.ADD_TEXT:
        return reply.text
    return json.dumps(client.write_reply(call, reply))


def _reply(
    client: Client, payload: Payload, call: HookCall, root: StrPath | None, limit: Limit, policy: Policy
) -> Reply | None:
    command = command_within(limit, shell_command(client.uses_login_shell))
    try:
        project = project_of(client, call, root)
        situation = read_situation(project, command)
    except (FeedbackHooksError, OSError) as fault:
        return decide_without_record(Hook(client, payload, call, situation_of_fault(str(fault), command), limit))
    record_run(project, client.name)
    return _recorded_reply(project, Hook(client, payload, call, situation, limit), policy)


def _recorded_reply(project: Project, hook: Hook, policy: Policy) -> Reply | None:
    store = local_store(project)
    if store is None or hook.call.session is None:
        return decide_without_record(hook)
    name = document_name(hook.client.name, hook.call)
    session = read_session(store, name)
    decision = policy(hook, session)
    if decision.session == session and decision.reply is None:
        mark_as_running(store, name)
        return None
    with store.locked() as is_held:
        session = read_session(store, name)  # A hook that runs beside this one may have come first.
        decision = policy(hook, session)
        if not (is_held and write_session(store, name, decision.session)):
            return decide_without_record(hook)
        record_deliveries(project, _newly_given(decision, session), hook.client.name, _session_label(hook.call))
    return decision.reply


def _newly_given(decision: Decision, before: Session) -> list[str]:
    """The keys of the entries and questions that the reply says something new about."""
    return [message.key for message in decision.shown if message.key and message.gives.keys() - before.given.keys()]


def _session_label(call: HookCall) -> str:
    return "/".join(dict.fromkeys(filter(None, [call.session, call.subagent])))
