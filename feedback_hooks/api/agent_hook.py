"""Answering an agent client's hook."""

from typing import Any

from feedback_hooks.agents.brief import FEWEST_CHARACTERS
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.hook import answer_client, answer_without_client
from feedback_hooks.api.arguments import StrPath
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import listed, quoted
from feedback_hooks.repo import inputs


def agent_hook(
    payload: dict[str, Any],
    root: StrPath | None = None,
    *,
    client: str | None = None,
    event: str | None = None,
    max_chars: int | None = None,
) -> str:
    """What to print for the JSON that a client sent to its hook; empty if there is nothing to say.

    Whatever it returns is recorded as given to the payload's session. `event` is for clients whose payload names none.
    """
    if inputs.variable("FEEDBACK_HOOKS_AGENT") == "0":
        return ""
    if max_chars is not None:
        max_chars = max(max_chars, FEWEST_CHARACTERS)
    if client is None:
        return answer_without_client(inputs.Payload(payload), root, max_chars)
    if client not in CLIENTS:
        raise InvalidInputError(error("usage", f"there is no client {quoted(client)}", f"Use {listed(CLIENTS)}."))
    return answer_client(CLIENTS[client], inputs.Payload(payload), event, root, max_chars)
