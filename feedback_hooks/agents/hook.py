"""One run of `agent-hook`: from a client's event to its reply, which is sent only once it is on record."""

import json
import posixpath
from pathlib import Path
from typing import Any

from feedback_hooks.agents.brief import FEWEST_CHARACTERS, Limit, command_within, size_in_bytes
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.clients.vocabulary import Client, HookCall, Moment, Payload, Reply, text_field
from feedback_hooks.agents.commits import CommitWatch
from feedback_hooks.agents.policy import Decision, Hook, decide, decide_without_record, may_be_held
from feedback_hooks.agents.session import Session, document_name, mark_as_running, read_session, write_session
from feedback_hooks.agents.situation import Situation, fault_message
from feedback_hooks.formats.diagnostics import FeedbackHooksError, InvalidInputError, error
from feedback_hooks.formats.wording import listed, quoted
from feedback_hooks.ledger.load import Ledger, load
from feedback_hooks.ledger.places import Places
from feedback_hooks.ledger.receipts import subjects_of
from feedback_hooks.ledger.remember import keep_given, note_progress
from feedback_hooks.ledger.store import Store
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project, StrPath, find_root, open_project
from feedback_hooks.repo.shell_command import shell_command
from feedback_hooks.repo.trees import all_trees, project_in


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
    if inputs.variable("FEEDBACK_HOOKS_AGENT") == "0":
        return ""
    client = client or "claude"
    if client not in CLIENTS:
        raise InvalidInputError(error("usage", f"there is no client {quoted(client)}", f"Use {listed(CLIENTS)}."))
    return _answer(CLIENTS[client], Payload(payload), event, root, max_chars)


def _answer(client: Client, payload: Payload, event: str | None, root: StrPath | None, max_bytes: int | None) -> str:
    if client.drops_reply and client.drops_reply(payload):
        return ""
    event = event or text_field(payload, "hook_event_name")
    if event is None or event not in client.moments:
        return ""
    call = client.read_call(payload, event)
    size = client.budget
    if max_bytes is not None:
        size = min(max(max_bytes, FEWEST_CHARACTERS), size)
    limit = Limit(size, size_in_bytes, rest_follows=call.session is not None)
    command = command_within(limit, shell_command(client.uses_login_shell))
    try:
        ledger = _load(project_of(client, call, root), client)
        watch = _watch_commits(ledger.places, client, call)
        hook = Hook(client, payload, call, Situation(command, ledger, watch.messages() if watch else ()), limit)
    except (FeedbackHooksError, OSError) as fault:
        situation = Situation(command, None, [fault_message(str(fault), command)])
        reply = decide_without_record(Hook(client, payload, call, situation, limit)).reply
    else:
        reply = _recorded_reply(ledger, hook)
        if watch and call.moment is Moment.STOP and may_be_held(call):
            watch.forget()
    if reply is None:
        return ""
    return json.dumps(client.write_reply(call, reply))


def _load(project: Project, client: Client) -> Ledger:
    places = Places(project)
    places.give_identities([places.here])
    places.store.gather()
    places.receipts.note_run(places.here, client.name)
    ledger = load(places)
    note_progress(ledger)
    return ledger


def _watch_commits(places: Places, client: Client, call: HookCall) -> CommitWatch | None:
    """A file marks each session's call as open, so that a hook can tell who moved HEAD. A replay keeps it too."""
    if places.store.folder is None or not places.here.id:
        return None
    open_calls = places.store.folder / "calls" / places.here.id
    watch = CommitWatch(places)
    if watch.has_moved:
        watch.catch_up(was_agent=call.moment is Moment.AFTER_TOOL or bool(inputs.list_folder(open_calls)))
    own_call = open_calls / posixpath.basename(document_name(client.name, call))
    if call.moment is Moment.BEFORE_TOOL:
        inputs.touch(own_call)
    elif call.moment is Moment.PROMPT and call.subagent is None:
        inputs.remove(open_calls)
    else:
        inputs.remove(own_call)
    return watch


def _recorded_reply(ledger: Ledger, hook: Hook) -> Reply | None:
    store = ledger.places.store
    if store.folder is None or hook.call.session is None:
        return _given(ledger, hook, decide_without_record(hook), Session())
    name = document_name(hook.client.name, hook.call)
    session = read_session(store, name)
    decision = decide(hook, session)
    if decision.session == session and decision.reply is None:
        mark_as_running(store, name)
        return None
    with store.locked() as is_held:
        latest = read_session(store, name)
        if latest != session:  # A hook that runs beside this one has come first.
            decision = decide(hook, latest)
        if not (is_held and write_session(store, name, decision.session)):
            return _given(ledger, hook, decide_without_record(hook), Session())
        return _given(ledger, hook, decision, latest)


def _given(ledger: Ledger, hook: Hook, decision: Decision, before: Session) -> Reply | None:
    """Put on record what the reply newly says about entries and questions."""
    news = [message for message in decision.shown if not before.has_had(message)]
    standings = hook.situation.standings_of(news)
    if hook.call.session is None:  # Each prompt repeats the brief, and one receipt will do.
        standings = [found for found in standings if any(ledger.places.receipts.not_given(found))]
    session = "/".join(dict.fromkeys(filter(None, [hook.call.session, hook.call.subagent])))
    subjects = {found.feedback.key: subjects_of(found) for found in standings}
    ledger.places.receipts.note_given(ledger.places.here, hook.client.name, session, subjects)
    keep_given(ledger, standings)
    return decision.reply


# Which project a hook speaks for. An agent may have changed into any folder.


def project_of(client: Client, call: HookCall, root: StrPath | None) -> Project:
    """That of the event's folder if it has a channel, or is a tree of one. Otherwise that of the client's project."""
    if root is not None:
        return open_project(root)
    clients_root = root_around(_project_folder(client, call))
    if call.folder:
        events_root = root_around(call.folder)
        if events_root != clients_root:
            project = open_project(events_root)
            if _has_channel_in_a_tree(project):
                return project
    return open_project(clients_root)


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


def _has_channel_in_a_tree(project: Project) -> bool:
    if _has_channel(project) or Store(project).exists:
        return True
    return any(_has_channel(project_in(project, tree)) for tree in all_trees(project))


def _has_channel(project: Project) -> bool:
    return inputs.is_dir(project.absolute(project.settings.channel_dir))
