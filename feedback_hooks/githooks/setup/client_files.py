"""Adding our hooks to an agent client's config file, and taking them out."""

from collections.abc import Callable

from feedback_hooks.agents.client_config import UnknownConfigShape, with_our_hooks, without_our_hooks
from feedback_hooks.agents.vocabulary import Client, JsonObject
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.json_edit import with_value
from feedback_hooks.formats.json_file import parse_json
from feedback_hooks.formats.textfile import TextFile


def with_client_hooks(client: Client, file: TextFile) -> str:
    return _edited(client, file, with_our_hooks)


def without_client_hooks(client: Client, file: TextFile) -> str:
    if not has_client_hooks(file):  # Then it does not matter whether it can be parsed.
        return file.text
    return _edited(client, file, without_our_hooks)


def has_client_hooks(file: TextFile) -> bool:
    return "agent-hook" in file.text


def _edited(client: Client, file: TextFile, edit: Callable[[Client, JsonObject], JsonObject]) -> str:
    config = {}
    if file.text.strip():
        config = parse_json(file).value
    try:
        edited = edit(client, config)
    except UnknownConfigShape as reason:
        message = f"this is not a config of {client.title}: {reason}"
        raise InvalidInputError(error("bad-config", message, "Mend the file.", file.path)) from None
    if not edited:
        return ""
    return with_value(file.text, edited, file.newline)
