"""agentctl's LOOP_RESULT.json, whose dispatcher halts unless it holds the hash of STATE.md."""

from __future__ import annotations

from feedback_hooks.channel.files import LOOP_RESULT
from feedback_hooks.formats.diagnostics import InvalidInputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from feedback_hooks.channel.files import Channel
    from feedback_hooks.formats.json_file import JsonFile
    from feedback_hooks.formats.textfile import TextFile


def state_hash(state: TextFile) -> str:
    from hashlib import sha256

    text = (state.data or b"").decode("utf-8", "replace").replace("\r\n", "\n").replace("\r", "\n")
    return sha256(text.encode()).hexdigest()


def _matching_record(channel: Channel) -> JsonFile | None:
    from feedback_hooks.formats.json_file import parse_json

    try:
        record = parse_json(channel.file(LOOP_RESULT))
    except InvalidInputError:
        return None
    matches = isinstance(record.value, dict) and record.value.get("state_sha256") == state_hash(channel.state.file)
    return record if matches else None


def is_out_of_step(channel: Channel) -> bool:
    return channel.file(LOOP_RESULT).exists and _matching_record(channel) is None


def with_loop_result(channel: Channel, new_state: TextFile, needs_triage: bool) -> list[TextFile]:
    """The files to write for a new STATE.md. A record that did not match before is not ours to mend.

    The record goes first: after a crash between the two, the rerun writes the very state that it describes.
    """
    record = _matching_record(channel) if channel.file(LOOP_RESULT).exists else None
    if record is None:
        return [new_state]
    members = record.members()
    edits = [(*members["state_sha256"][1:], f'"{state_hash(new_state)}"')]
    if needs_triage and record.value.get("result") == "resolved":
        edits.append((*members["result"][1:], '"feedback_injected"'))
    if needs_triage and (dropped := members.get("triage_acknowledged_for_state")):
        spans = list(members.values())
        index = spans.index(dropped)
        edits.append((spans[index - 1][2], dropped[2], "") if index else (dropped[0], spans[1][0], ""))
    text = record.file.text
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return [record.file.with_text(text), new_state]
