"""One run of `agent-hook`: from a client's event to its reply, which is sent only once it is on record."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from feedback_hooks.agents.brief import FEWEST_CHARACTERS, Limit, Message, command_within, size_in_bytes
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.clients.vocabulary import Client, HookCall, Moment, Payload, Reply, text_field
from feedback_hooks.agents.policy import Decision, Hook, decide, decide_without_record
from feedback_hooks.agents.prompts import run_prompt
from feedback_hooks.agents.session import Session, mark_as_running, read_session, session_name, write_session
from feedback_hooks.agents.situation import Situation, fault_message
from feedback_hooks.agents.watching import Watch
from feedback_hooks.formats.diagnostics import FeedbackHooksError, InvalidInputError, error
from feedback_hooks.formats.wording import listed, quoted
from feedback_hooks.ledger.calls import dismiss_waiter
from feedback_hooks.ledger.load import Ledger, load
from feedback_hooks.ledger.places import Places, has_feedback, outer_project
from feedback_hooks.ledger.receipts import subjects_of
from feedback_hooks.ledger.remember import keep_given, note_progress
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project, StrPath, find_root, open_project
from feedback_hooks.repo.shell_command import shell_command, shell_word


def agent_hook(
    payload: dict[str, Any],
    root: StrPath | None = None,
    *,
    client: str | None = None,
    event: str | None = None,
    max_chars: int | None = None,
) -> str:
    """What to print for the JSON that a client sent to its hook; empty if there is nothing to say.

    Whatever it returns is recorded as given to the payload's session. `client` is `claude` unless it is given, and
    `event` is for clients whose payload names none.
    """
    replies: list[str] = []
    answer_event(payload, root, client, event, max_chars, replies.append)
    return "".join(replies)


def answer_event(
    document: dict[str, Any],
    root: StrPath | None,
    client_name: str | None,
    event: str | None,
    max_bytes: int | None,
    send: Callable[[str], None],
) -> None:
    """If `send` raises OSError, nothing counts as given."""
    if inputs.variable("FEEDBACK_HOOKS_AGENT") == "0":
        return
    client = CLIENTS.get(client_name or "claude")
    if client is None:
        message = f"there is no client {quoted(str(client_name))}"
        raise InvalidInputError(error("usage", message, f"Use {listed(CLIENTS)}."))
    payload = Payload(document)
    event = event or text_field(payload, "hook_event_name")
    if event is None or event not in client.moments or (client.is_foreign and client.is_foreign(payload)):
        return
    call = client.read_call(payload, event)
    size = client.budget
    if max_bytes is not None:
        size = min(max(max_bytes, FEWEST_CHARACTERS), size)
    limit = Limit(size, size_in_bytes, rest_follows=call.session is not None)
    command = command_within(limit, shell_command(client.uses_login_shell))
    hook = Hook(client, payload, call, Situation(command, None), limit)

    def send_reply(reply: Reply | None) -> None:
        if reply:
            send(json.dumps(client.write_reply(call, reply)))

    try:
        *outer, project = projects_of(client, call, root)
        # The agent's commands would find the inner project, so the outer one's must be named.
        hooks = [
            _prepared(hook, other, f"{command} --repo-root {shell_word(other.root.as_posix())}") for other in outer
        ]
        hooks.append(_prepared(hook, project, command, run_prompt(project, payload, call)))
    except (FeedbackHooksError, OSError) as fault:
        situation = Situation(command, None, [fault_message(str(fault), command)])
        send_reply(decide_without_record(hook._replace(situation=situation)).reply)
        return
    reply = None
    for ledger, watch, hook in hooks:
        reply = reply or _send_on_record(ledger, hook, send_reply)
        watch.finish(reply)


def _prepared(
    hook: Hook, project: Project, command: str, messages: Sequence[Message] = ()
) -> tuple[Ledger, Watch, Hook]:
    client, call = hook.client, hook.call
    ledger = _load(project, client)
    store = ledger.places.store
    if call.moment is Moment.START and hook.payload.field_is("source", "clear"):
        dismiss_waiter(store)
    watch = Watch(
        ledger, client, hook.payload, call, command, read_session(store, session_name(client.name, call)).given
    )
    situation = Situation(command, ledger, [*messages, *watch.messages], watch.touched)
    return ledger, watch, hook._replace(situation=situation, refusal=watch.refusal)


def _load(project: Project, client: Client) -> Ledger:
    places = Places(project)
    places.give_identities([places.here])
    places.store.gather()
    places.receipts.note_run(places.here, client.name)
    ledger = load(places)
    note_progress(ledger)
    return ledger


def _send_on_record(ledger: Ledger, hook: Hook, send: Callable[[Reply | None], None]) -> Reply | None:
    """The session is recorded before a reply is sent, so that no denial can come twice."""
    store, name = ledger.places.store, session_name(hook.client.name, hook.call)
    if store.folder and hook.call.session is not None:
        session = read_session(store, name)
        decision = decide(hook, session)
        if decision.session == session and decision.reply is None:
            mark_as_running(store, name)
            return None
        with store.locked() as is_held:
            latest = read_session(store, name)
            if latest != session:  # A hook that runs beside this one has come first.
                decision = decide(hook, latest)
            if is_held and write_session(store, name, decision.session):
                try:
                    send(decision.reply)
                except OSError:
                    write_session(store, name, latest)
                    raise
                return _note_given(ledger, hook, decision, latest)
    decision = decide_without_record(hook)
    send(decision.reply)
    return _note_given(ledger, hook, decision, Session())


def _note_given(ledger: Ledger, hook: Hook, decision: Decision, before: Session) -> Reply | None:
    """Put on record what the reply newly says about entries and questions."""
    news = [message for message in decision.shown if not before.has_had(message)]
    standings = hook.situation.standings_of(news)
    if hook.call.session is None:  # Each prompt repeats the brief, and one receipt will do.
        standings = [found for found in standings if any(ledger.places.receipts.not_given(found))]
    session = "/".join(dict.fromkeys(filter(None, [hook.call.session, hook.call.subagent])))
    subjects = {found.feedback.key: subjects_of(found) for found in standings}
    subjects |= {message.key: [] for message in news if message.is_cut and message.key in subjects}
    ledger.places.receipts.note_given(ledger.places.here, hook.client.name, session, subjects)
    keep_given(ledger, standings)
    return decision.reply


# Which project a hook speaks for. An agent may have changed into any folder.


def projects_of(client: Client, call: HookCall, root: StrPath | None) -> list[Project]:
    """That of the event's folder if it has feedback, or else the client's. A submodule's comes after the client's."""
    if root is not None:
        return [open_project(root)]
    clients = open_project(root_around(_project_folder(client, call)))
    events_root = root_around(call.folder or clients.root)
    if events_root == clients.root:
        return [clients]
    project = open_project(events_root)
    if not has_feedback(project):
        return [clients]
    if events_root.is_relative_to(clients.root) and outer_project(project) == clients:
        return [clients, project]
    return [project]


def root_around(named: StrPath) -> Path:
    """The root for a folder that a client names. It may be gone, or have a name that no folder can have."""
    folder = Path(named)
    while not inputs.is_dir(folder) and folder != folder.parent:
        folder = folder.parent
    return find_root(folder)


def _project_folder(client: Client, call: HookCall) -> StrPath:
    """Clients that name it nowhere start their hooks in it."""
    named = call.workspace
    if client.project_variable:
        named = inputs.variable(client.project_variable) or named
    return named or inputs.current_folder()
