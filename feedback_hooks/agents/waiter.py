"""`agent-wait`: waking an idle Claude Code session. It gives nothing itself, since the wake runs the prompt hook."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from feedback_hooks.agents.clients.claude import CLIENT
from feedback_hooks.agents.clients.vocabulary import HookCall, Payload
from feedback_hooks.agents.hook import projects_of
from feedback_hooks.agents.session import read_session, session_name
from feedback_hooks.agents.situation import Situation
from feedback_hooks.channel.files import FEEDBACK, channel_path
from feedback_hooks.formats.diagnostics import FeedbackHooksError
from feedback_hooks.ledger.calls import IDLE, CallLog, waiter_file
from feedback_hooks.ledger.load import load
from feedback_hooks.ledger.places import Places
from feedback_hooks.ledger.store import KEPT, SAID, TYPED
from feedback_hooks.repo import inputs
from feedback_hooks.repo.processes import is_running
from feedback_hooks.repo.root import Project, StrPath
from feedback_hooks.repo.writing import replace_whole

_POLL_SECONDS = 0.25


def agent_wait(payload: dict[str, Any], root: StrPath | None = None) -> bool:
    """Wait until the session of this `Stop` event is idle and has something to answer, and say whether that came.

    It returns False at once unless a person attends the session, and later if its client ends or starts another waiter.
    """
    event = Payload(payload)
    is_attended = inputs.variable("CLAUDE_CODE_SESSION_ATTENDED") == "1"
    if not is_attended or inputs.variable("FEEDBACK_HOOKS_AGENT") == "0" or os.name == "nt":
        return False
    call = CLIENT.read_call(event, "Stop")
    places = Places(projects_of(CLIENT, call, root)[0])
    claim = waiter_file(places.store)
    if claim is None or call.session is None or (CLIENT.is_foreign and CLIENT.is_foreign(event)):
        return False
    token = f"{places.here.id} {os.getpid()}".encode()
    replace_whole(claim, token, is_durable=False)
    try:
        return _wait(places, call, claim, token)
    finally:
        if inputs.read_bytes(claim) == token:
            inputs.remove(claim)


def _wait(places: Places, call: HookCall, claim: Path, token: bytes) -> bool:
    """Each round only compares a few files' times."""
    watched, seen = _watched(places), None
    while inputs.read_bytes(claim) == token and is_running(int(claim.name)):
        stamp = inputs.stamp(watched)
        if stamp != seen:
            seen = stamp
            with suppress(FeedbackHooksError, OSError):  # A file may be half saved.
                if _has_news(places.project, call):
                    return True
        inputs.pause(_POLL_SECONDS)
    return False


def _watched(places: Places) -> list[Path]:
    ledger, repository = places.store.folder, places.project.require_repository()
    assert ledger is not None
    paths = [ledger / name for name in (SAID, TYPED, KEPT, f"calls/{places.here.id}")]
    paths += [repository.common_dir / "logs" / ref for ref in places.home.refs]
    for place in filter(None, (places.own, places.home.files)):
        paths.append(place.project.absolute(channel_path(place.project, FEEDBACK)))
    return paths


def _has_news(project: Project, call: HookCall) -> bool:
    """An agent that is at work gets it from its next hook."""
    places, name = Places(project), session_name(CLIENT.name, call)
    mark = CallLog(places.store, places.here).latest.get(name)
    if mark and mark.word != IDLE:
        return False
    situation = Situation("", load(places))
    return situation.is_worth_a_turn(situation.caught_up(read_session(places.store, name).given), call.session)
