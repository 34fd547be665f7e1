"""agentctl's LOOP_RESULT.json, whose dispatcher halts unless it holds the hash of STATE.md."""

from __future__ import annotations

from hashlib import sha256

from feedback_hooks.channel.identifiers import with_plain_newlines
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.json_edit import with_value
from feedback_hooks.formats.json_file import JsonFile, parse_json
from feedback_hooks.formats.textfile import TextFile

_HASH = "state_sha256"
_ACKNOWLEDGED = "triage_acknowledged_for_state"


def state_hash(state: TextFile) -> str:
    text = (state.data or b"").decode("utf-8", "replace")
    return sha256(with_plain_newlines(text).encode()).hexdigest()


def matching_result(loop_result: TextFile, state: TextFile) -> JsonFile | None:
    """LOOP_RESULT.json, parsed, if it describes this STATE.md."""
    try:
        result = parse_json(loop_result)
    except InvalidInputError:
        return None
    if isinstance(result.value, dict) and result.value.get(_HASH) == state_hash(state):
        return result
    return None


def for_new_state(result: JsonFile, new_state: TextFile, needs_triage: bool) -> TextFile:
    """LOOP_RESULT.json as it must be for `new_state`. Every other byte stays."""
    value = result.value | {_HASH: state_hash(new_state)}
    if needs_triage:
        value.pop(_ACKNOWLEDGED, None)
        if value.get("result") == "resolved":
            value["result"] = "feedback_injected"
    return result.file.with_text(with_value(result.file.text, value, result.file.newline))
